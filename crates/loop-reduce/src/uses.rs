//! The induction values of a loop, and their uses by kind.

use lapidary_ir::{BlockId, InstId, IntPredicate, Intrinsic, Opcode, Use, Value};
use lapidary_loops::{Affine, Exit};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::study::Study;

/// A loop with more induction variables, uses of them or groups of uses is left alone.
const MAX_PHIS: usize = 64;
const MAX_USES: usize = 2000;
const MAX_GROUPS: usize = 100;
/// Addresses further apart do not share a group.
const MAX_SPREAD: u64 = 1 << 20;

/// The instructions that are affine in the loop. A rewrite replaces them all.
#[derive(Default)]
pub struct Family {
    pub members: Vec<InstId>,
    pub values: FxHashMap<Value, Affine>,
    /// The members that are phis of the header.
    pub phis: Vec<InstId>,
}

impl Family {
    pub fn contains(&self, value: impl Into<Value>) -> bool {
        self.values.contains_key(&value.into())
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// Addresses of memory accesses that differ by constants.
    Address,
    /// A comparison that can become one of equality with an invariant.
    Test(Test),
    /// Any other use in the loop.
    Inside,
    /// Any use after the loop.
    Outside,
}

#[derive(Clone, Copy)]
pub struct Test {
    pub compare: InstId,
    /// What the comparison is as `eq` or `ne`.
    pub predicate: IntPredicate,
    /// The difference of the operands, if they are compared for equality.
    pub distance: Option<Affine>,
    /// The exit that it decides, if every iteration passes that.
    pub exit: Option<Exit>,
}

/// A place where a group's value is computed.
pub struct Point {
    pub before: InstId,
    pub weight: f32,
    /// What is added to the group's value here.
    pub offset: i64,
    /// The size of the access at an address; zero if it may touch nothing.
    pub bytes: u64,
    /// The operands that get the result.
    pub uses: SmallVec<[Use; 2]>,
}

/// Uses that are computed in the same way.
pub struct Group {
    pub kind: Kind,
    pub value: Affine,
    /// In the order of the loop.
    pub points: Vec<Point>,
}

impl Group {
    pub fn weight(&self) -> f32 {
        self.points.iter().map(|point| point.weight).sum()
    }
}

impl Study<'_> {
    pub fn family(&mut self) -> Option<Family> {
        let mut family = Family::default();
        for phi in self.body.phis(self.header) {
            self.adopt(&mut family, phi);
        }
        family.phis = family.members.clone();
        let (mut done, mut uses) = (0, 0);
        while let Some(&member) = family.members.get(done) {
            done += 1;
            for user in self.body.users(member) {
                uses += usize::from(!self.retired.contains(user));
                self.adopt(&mut family, user);
            }
            if uses.max(done) > MAX_USES || family.phis.len() > MAX_PHIS {
                return None;
            }
        }
        (done > 0).then_some(family)
    }

    fn adopt(&mut self, family: &mut Family, inst: InstId) {
        if !family.contains(inst)
            && !self.retired.contains(inst)
            && self.loops.contains(self.id, self.body.block_of(inst))
            && let Some(value) = self.affine(inst.into()).filter(|value| !value.step.is_zero())
        {
            family.values.insert(inst.into(), value);
            family.members.push(inst);
        }
    }

    /// `value` as the loop's own blocks see it.
    pub fn affine(&mut self, value: Value) -> Option<Affine> {
        let is_inside = self.loops.defines(self.body, self.id, value);
        let expr = if is_inside { self.evolution.get(value) } else { self.evolution.get_in(value, self.header) }?;
        self.evolution.affine(expr, self.id)
    }

    /// The uses of the family by other instructions. `None` if there are too many, or one has no room for code.
    pub fn groups(&mut self, family: &Family) -> Option<Vec<Group>> {
        let body = self.body;
        let is_live = |it: &Use| {
            !family.contains(it.user)
                && !self.retired.contains(it.user)
                && self.dominators.is_reachable(body.use_block(*it))
        };
        let uses = family.members.iter().flat_map(|&member| body.uses(member)).filter(is_live);
        let mut placed: Vec<(InstId, Use)> = uses.map(|it| Some((self.place_for(it)?, it))).collect::<Option<_>>()?;
        placed
            .sort_by(|a, b| self.order(a.0, b.0).then(self.order(a.1.user, b.1.user)).then(a.1.index.cmp(&b.1.index)));

        let mut groups: Vec<Group> = Vec::new();
        for (mut before, operand) in placed {
            let is_tested = |group: &Group| matches!(group.kind, Kind::Test(test) if test.compare == operand.user);
            if groups.iter().any(is_tested) {
                continue;
            }
            let value = family.values[&body.operand(operand.user, operand.index)];
            let (kind, bytes) = self.classify(family, operand, before);
            if let Kind::Test(test) = kind {
                before = self.sole_branch(test.compare).unwrap_or(before);
            }
            let apart = |group: &Group| value.start.constant().wrapping_sub(group.value.start.constant());
            let takes = |group: &Group| match (group.kind, kind) {
                (Kind::Address, Kind::Address) => {
                    (group.value.start.symbolic(), group.value.step) == (value.start.symbolic(), value.step)
                        && apart(group).unsigned_abs() <= MAX_SPREAD
                }
                (Kind::Inside, Kind::Inside) => group.value == value,
                (Kind::Outside, Kind::Outside) => group.value == value && self.precedes(group.points[0].before, before),
                _ => false,
            };
            let at = groups.iter().position(takes).unwrap_or_else(|| {
                groups.push(Group { kind, value, points: Vec::new() });
                groups.len() - 1
            });
            let (offset, weight) = (apart(&groups[at]), self.weight(body.block_of(before)));
            let is_available =
                |point: &&mut Point| !matches!(kind, Kind::Address) && self.precedes(point.before, before);
            match groups[at].points.iter_mut().find(is_available) {
                Some(point) => point.uses.push(operand),
                None => groups[at].points.push(Point { before, weight, offset, bytes, uses: smallvec![operand] }),
            }
            if groups.len() > MAX_GROUPS {
                return None;
            }
        }
        groups.iter_mut().filter(|group| matches!(group.kind, Kind::Inside)).for_each(|group| self.merge_points(group));
        Some(groups)
    }

    /// Where code for `operand` goes: right before it, but never into another loop, unless that is around this one.
    fn place_for(&self, operand: Use) -> Option<InstId> {
        let home = self.body.use_block(operand);
        let block = self.outside_other_loops(home)?;
        let is_direct = block == home && self.body[operand.user].opcode != Opcode::Phi;
        let before = if is_direct { operand.user } else { self.body.terminator(block)? };
        (!self.body[before].opcode.is_pad()).then_some(before)
    }

    fn outside_other_loops(&self, mut block: BlockId) -> Option<BlockId> {
        while let Some(other) = self.loops.loop_of(block).filter(|&other| !self.loops.encloses(other, self.id)) {
            block = self.dominators.immediate_dominator(self.loops.header(other))?;
        }
        Some(block)
    }

    /// Computes a value once above its uses, unless they run less often than that.
    fn merge_points(&self, group: &mut Group) {
        let blocks = group.points.iter().map(|point| self.body.block_of(point.before));
        let above = blocks.reduce(|a, b| self.dominators.nearest_common_dominator(a, b).unwrap_or(a));
        if group.points.len() > 1
            && let Some(block) = above.and_then(|block| self.outside_other_loops(block))
            && let Some(before) = self.body.terminator(block).filter(|&end| !self.body[end].opcode.is_pad())
            && self.weight(block) <= group.weight()
        {
            let uses = group.points.drain(..).flat_map(|point| point.uses).collect();
            group.points.push(Point { before, weight: self.weight(block), offset: 0, bytes: 0, uses });
        }
    }

    fn classify(&mut self, family: &Family, Use { user, index }: Use, before: InstId) -> (Kind, u64) {
        let (body, opcode) = (self.body, self.body[user].opcode);
        let accessed = match opcode {
            _ if !self.owns(body.block_of(before)) => return (Kind::Outside, 0),
            _ if before != user => None,
            Opcode::Load if index == 0 => Some(user.into()),
            Opcode::Store if index == 1 => Some(body.operand(user, 0)),
            Opcode::AtomicRmw | Opcode::CmpXchg if index == 0 => Some(body.operand(user, 1)),
            Opcode::ICmp => return (self.test(family, user).map_or(Kind::Inside, Kind::Test), 0),
            _ => match (body.intrinsic(self.cx, user), index) {
                (Some(Intrinsic::Prefetch | Intrinsic::MaskedLoad), 0) | (Some(Intrinsic::MaskedStore), 1) => {
                    return (Kind::Address, 0);
                }
                _ => None,
            },
        };
        let bytes = accessed.and_then(|value| self.cx.store_size(body.type_of(self.cx, value)));
        bytes.map_or((Kind::Inside, 0), |bytes| (Kind::Address, bytes))
    }

    /// The branch of the loop that alone uses `compare`.
    fn sole_branch(&self, compare: InstId) -> Option<InstId> {
        self.body
            .sole_user(compare)
            .filter(|&user| self.body[user].opcode == Opcode::CondBr && self.owns(self.body.block_of(user)))
    }

    fn test(&mut self, family: &Family, compare: InstId) -> Option<Test> {
        let body = self.body;
        let operands = [body.operand(compare, 0), body.operand(compare, 1)];
        if operands.iter().any(|&it| !family.contains(it) && self.loops.defines(body, self.id, it)) {
            return None;
        }
        let branch_of = |exit: &Exit| body.terminator(exit.block).filter(|&end| body[end].opcode == Opcode::CondBr);
        let decides = |exit: &&Exit| branch_of(exit).is_some_and(|branch| body.operand(branch, 0) == compare);
        let exit = self.evolution.trip_count(self.id).exits.iter().find(decides).copied();
        let predicate = body[compare].int_predicate()?;
        if predicate.is_equality() {
            let (a, b, exprs) = (self.affine(operands[0])?, self.affine(operands[1])?, &mut self.evolution.exprs);
            let distance = Affine { start: exprs.difference(a.start, b.start), step: exprs.difference(a.step, b.step) };
            return (!distance.step.is_zero()).then_some(Test { compare, predicate, distance: Some(distance), exit });
        }
        let exit = exit.filter(|exit| exit.exact.is_some() && !operands.iter().all(|&it| family.contains(it)))?;
        let stays = self.loops.contains(self.id, body.operand(branch_of(&exit)?, 1).as_block()?);
        Some(Test {
            compare,
            predicate: if stays { IntPredicate::Ne } else { IntPredicate::Eq },
            distance: None,
            exit: Some(exit),
        })
    }
}
