//! The ways to compute each group from each candidate, and what they cost.

use lapidary_ir::{BlockId, IntPredicate, Opcode};
use lapidary_loops::{Affine, Atom, Exit, Expr};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::candidates::Candidate;
use crate::pressure::{Pressure, share};
use crate::study::Study;
use crate::target::Mode;
use crate::uses::{Group, Kind, Point, Test};

/// What an operation before the loop costs, with the copy that it often takes.
const SETUP: f32 = 1.25;
/// The cost of relying on a back end to move an increment below a use of its phi.
const REORDERED: f32 = 0.2;

/// `variable × multiplier × scale + invariant × invariant_scale + offset`, where at most one scale is not 1.
///
/// If the result is a pointer, then either `invariant` is its base, or the variable is and has no factor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Formula {
    pub multiplier: Expr,
    pub scale: i64,
    pub invariant: Expr,
    pub invariant_scale: i64,
    pub offset: i64,
}

impl Formula {
    fn mode(&self, point: &Point) -> Mode {
        let offset = self.offset.wrapping_add(point.offset);
        Mode { has_base: !self.invariant.is_zero(), scale: self.scale * self.invariant_scale, offset }
    }
}

/// How a group is computed.
#[derive(Clone, Copy)]
pub enum Recipe {
    /// By one formula where the variable is not yet incremented, and by the other where it is.
    Formulae { before: Option<Formula>, after: Option<Formula> },
    /// A test as `variable × multiplier == limit`.
    Limit { after: bool, multiplier: Expr, limit: Expr },
    /// After the loop, from how often it ran.
    Final(Expr),
    /// From the group with this number.
    Link { previous: usize, delta: Expr },
}

/// Something that is paid for once, however many groups need it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Register(Expr),
    Product(usize, bool, Expr, BlockId),
    /// Keeping a candidate's phi alive past its increment.
    Copy(usize),
}

#[derive(Clone, Copy)]
pub struct Resource {
    pub cost: f32,
    pub registers: f32,
}

/// A cost of its own, and resources that it may share.
#[derive(Clone)]
pub struct Price {
    pub cost: f32,
    /// Indices into [`Pricer::resources`].
    pub resources: SmallVec<[u32; 4]>,
}

impl Price {
    pub fn new(cost: f32) -> Self {
        Self { cost, resources: SmallVec::new() }
    }
}

/// One way to compute a group.
#[derive(Clone)]
pub struct Way {
    pub candidate: Option<usize>,
    pub recipe: Recipe,
    pub price: Price,
}

impl Way {
    pub fn new(candidate: Option<usize>, recipe: Recipe, cost: f32) -> Self {
        Self { candidate, recipe, price: Price::new(cost) }
    }
}

pub struct Pricer<'s, 'a> {
    pub study: &'s mut Study<'a>,
    pub resources: Vec<Resource>,
    pub pressure: &'s Pressure,
    numbers: FxHashMap<Key, u32>,
    /// The steps of addresses that are sure to be accessed in each iteration until a counted exit is taken.
    strides: Vec<Expr>,
}

impl Study<'_> {
    /// Whether the invariant needs no register of its own.
    pub fn is_at_hand(&self, expr: Expr, pressure: &Pressure) -> bool {
        let is_local =
            |base| self.body.defined_by(base, Opcode::Alloca).is_some() && expr.offset().as_constant().is_some();
        pressure.live.contains(&expr) || expr.base().is_some_and(is_local)
    }

    /// Whether the loop can end only at one exit, and never stalls on the way.
    fn is_steady(&self) -> bool {
        self.loops.children(self.id).next().is_none()
            && !self.loops.has_irreducible_cycle()
            && self.loops.exit_edges(self.body, self.id).count() == 1
            && self.insts().all(|inst| self.body.always_continues(self.cx, inst))
    }
}

impl<'s, 'a> Pricer<'s, 'a> {
    pub fn new(study: &'s mut Study<'a>, pressure: &'s Pressure, groups: &[Group]) -> Self {
        let is_sure = |point: &Point| {
            let access = study.body[point.before].access();
            point.bytes > 0
                && access.is_some_and(|it| !it.volatile)
                && study.runs_always(study.body.block_of(point.before))
        };
        let walks =
            groups.iter().filter(|group| matches!(group.kind, Kind::Address) && group.points.iter().any(is_sure));
        let mut strides: Vec<Expr> = walks.map(|group| group.value.step).collect();
        strides.dedup();
        if !strides.is_empty() && !study.is_steady() {
            strides.clear();
        }
        strides
            .retain(|&step| study.evolution.holds(IntPredicate::Ne, step, Expr::int(step.width(), 0), Some(study.id)));
        Self { study, resources: Vec::new(), pressure, numbers: FxHashMap::default(), strides }
    }

    fn claim(&mut self, price: &mut Price, key: Key, resource: impl FnOnce(&Self) -> Resource) {
        let number = self.numbers.get(&key).copied().unwrap_or_else(|| {
            self.resources.push(resource(self));
            self.numbers.insert(key, self.resources.len() as u32 - 1);
            self.resources.len() as u32 - 1
        });
        if !price.resources.contains(&number) {
            price.resources.push(number);
        }
    }

    /// What it costs to compute `expr` once for each entry into the loop.
    fn setup_cost(&self, expr: Expr) -> f32 {
        SETUP * self.study.once * self.study.evolution.expansion_cost(expr) as f32
    }

    /// Adds to `price` what it takes to have the invariant `expr` as an operand.
    pub fn hold(&mut self, price: &mut Price, expr: Expr, weight: f32) {
        let is_immediate = expr.as_constant().is_some_and(|constant| self.study.target.is_legal_immediate(constant));
        if !is_immediate && !self.study.is_at_hand(expr, self.pressure) {
            self.claim(price, Key::Register(expr), |this| Resource {
                cost: this.setup_cost(expr),
                registers: share(weight),
            });
        }
    }

    fn multiply(&mut self, price: &mut Price, number: usize, after: bool, multiplier: Expr, point: &Point) {
        if multiplier != Expr::int(multiplier.width(), 1) {
            let cost = point.weight * self.study.target.multiply_cost(multiplier.as_constant());
            let key = Key::Product(number, after, multiplier, self.study.body.block_of(point.before));
            self.claim(price, key, |_| Resource { cost, registers: 0.0 });
        }
    }

    /// What a candidate costs by itself.
    pub fn variable(&mut self, candidate: &Candidate, groups: &[Group]) -> Price {
        let value = candidate.value;
        let is_own_address = |group: &Group| matches!(group.kind, Kind::Address) && group.value == value;
        let is_folded = value.step.as_constant().is_some_and(|step| self.study.target.folds_increment(step))
            && groups.iter().any(is_own_address);
        let setup = self.study.once.max(self.setup_cost(value.start));
        let mut price = Price::new(setup + if is_folded { 0.5 } else { 1.0 });
        self.hold(&mut price, value.step, 1.0);
        price
    }

    /// The ways that need no candidate.
    pub fn closed_ways(&mut self, group: &Group, ways: &mut Vec<Way>) {
        let study = &mut *self.study;
        let block = study.body.block_of(group.points[0].before);
        let count = study.evolution.trip_count(study.id);
        let leads_here = |exit: &&Exit| {
            let mut outside = study.body.successors(exit.block).filter(|&to| !study.loops.contains(study.id, to));
            outside.any(|to| study.dominators.edge_dominates(exit.block, to, block))
        };
        if let Kind::Outside = group.kind
            && let Some(exit) = count.exits.iter().find(leads_here)
            && let Some(last) = study.value_at_exit(group.value, exit)
        {
            let cost = group.weight() * (0.5 + study.evolution.expansion_cost(last) as f32);
            ways.push(Way::new(None, Recipe::Final(last), cost));
        }
    }

    /// The ways to compute `group` from candidate `number`.
    pub fn ways(&mut self, group: &Group, number: usize, candidate: &Candidate, ways: &mut Vec<Way>) {
        let is_after = |point: &Point| self.study.precedes(candidate.increment, point.before);
        let (any_after, all_after) = (group.points.iter().any(is_after), group.points.iter().all(is_after));
        let next = self.study.advanced(candidate.value);
        if let Kind::Test(test) = group.kind {
            ways.extend(self.test_way(group, &test, number, candidate, all_after.then_some(next)));
            if test.distance.is_some() {
                return;
            }
        }
        let before = self.formulae(group, candidate.value);
        let after = if any_after { self.formulae(group, next) } else { SmallVec::new() };
        for at in 0..before.len().max(after.len()) {
            let pick = |formulae: &[Formula]| formulae.get(at).or(formulae.first()).copied();
            let (before, after) = (pick(&before).filter(|_| !all_after), pick(&after));
            if (all_after || before.is_some()) && (!any_after || after.is_some()) {
                ways.push(self.priced(group, number, candidate, before, after));
            }
        }
        if let Some(&formula) = before.first().filter(|_| any_after && !matches!(group.kind, Kind::Address)) {
            let mut way = self.priced(group, number, candidate, Some(formula), None);
            way.price.cost += REORDERED;
            let increment = candidate.increment;
            let mut later = group.points.iter().filter(|point| self.study.precedes(increment, point.before));
            if later.any(|point| self.study.outlives_increment(group.kind, increment, point)) {
                self.claim(&mut way.price, Key::Copy(number), |_| Resource { cost: 1.0, registers: 0.0 });
            }
            ways.push(way);
        }
    }

    /// `(ratio, rest)` such that `value = variable × ratio + rest`. The rest of a pointer is an integer only if the
    /// variable is a pointer into the same object.
    fn relate(&mut self, value: Affine, variable: Affine) -> Option<(Expr, Expr)> {
        let (exprs, width) = (&mut self.study.evolution.exprs, value.step.width());
        if variable.step.width() < width {
            return None;
        }
        if value.start.base().is_some() && (value.start.base(), value.step) == (variable.start.base(), variable.step) {
            return Some((Expr::int(width, 1), exprs.difference(value.start, variable.start)));
        }
        let step = exprs.truncate(variable.step, width);
        let ratio = exprs.divide(value.step, step)?;
        let start = exprs.truncate(variable.start, width);
        let covered = exprs.multiply(start, ratio)?;
        Some((ratio, exprs.add_scaled(value.start, covered, -1)))
    }

    fn formulae(&mut self, group: &Group, variable: Affine) -> SmallVec<[Formula; 3]> {
        let mut formulae = SmallVec::new();
        let Some((ratio, rest)) = self.relate(group.value, variable) else { return formulae };
        let (bytes, int) = (group.points[0].bytes, |value| Expr::int(ratio.width(), value));
        let scale = ratio.as_constant().map_or(1, |factor| self.study.split_factor(factor, bytes).1);
        let multiplier = self.study.evolution.exprs.divide(ratio, int(scale)).unwrap_or(ratio);
        let plain =
            Formula { multiplier, scale, invariant: rest.symbolic(), invariant_scale: 1, offset: rest.constant() };
        formulae.push(plain);
        if rest.constant() != 0 && !plain.invariant.is_zero() {
            formulae.push(Formula { invariant: rest, offset: 0, ..plain });
        }
        if scale == 1 && rest.base().is_none() && !matches!(group.kind, Kind::Outside) {
            let content = self.study.evolution.exprs.content(rest) as i64;
            for invariant_scale in [2, 4, 8].into_iter().filter(|&scale| content != 0 && content % scale == 0) {
                let mode = Mode { has_base: true, scale: invariant_scale, offset: 0 };
                if self.study.target.is_legal_address(mode, bytes)
                    && let Some(invariant) = self.study.evolution.exprs.divide(plain.invariant, int(invariant_scale))
                {
                    formulae.push(Formula { invariant, invariant_scale, ..plain });
                }
            }
        }
        formulae
    }

    fn priced(
        &mut self,
        group: &Group,
        number: usize,
        candidate: &Candidate,
        before: Option<Formula>,
        after: Option<Formula>,
    ) -> Way {
        let mut way = Way::new(Some(number), Recipe::Formulae { before, after }, 0.0);
        let (target, weight) = (self.study.target, group.weight());
        let mut summed_in = None;
        for point in &group.points {
            let is_after = after.is_some() && self.study.precedes(candidate.increment, point.before);
            let Some(formula) = (if is_after { after } else { before }) else { continue };
            let mode = formula.mode(point);
            self.multiply(&mut way.price, number, is_after, formula.multiplier, point);
            way.price.cost += point.weight
                * match group.kind {
                    Kind::Address => {
                        // Accesses in one block share what their addresses cannot hold.
                        let block = Some((self.study.body.block_of(point.before), is_after));
                        let is_shared = !target.is_legal_address(mode.normalized(), point.bytes)
                            && std::mem::replace(&mut summed_in, block) == block;
                        self.study.address_cost(
                            if is_shared { Mode { has_base: true, scale: 0, ..mode } } else { mode },
                            point.bytes,
                        )
                    }
                    Kind::Test(_) => 1.0 + target.sum_cost(mode),
                    _ if formula.multiplier.as_constant() != Some(1) => target.sum_cost(mode),
                    _ => target.sum_cost(mode).max(self.study.copy_cost(group.kind, point)),
                };
            for invariant in [formula.invariant, formula.multiplier] {
                match group.kind {
                    Kind::Outside => {
                        way.price.cost += point.weight * self.study.evolution.expansion_cost(invariant) as f32
                    }
                    _ => self.hold(&mut way.price, invariant, weight),
                }
            }
        }
        if let Kind::Test(test) = group.kind {
            let bound = self.study.body.operand(test.compare, 1 - group.points[0].uses[0].index);
            if let Some(bound) = self.study.affine(bound) {
                self.hold(&mut way.price, bound.start, weight);
            }
        }
        way
    }

    /// The test as a comparison of the candidate, or of its `next` value, with a limit.
    fn test_way(
        &mut self,
        group: &Group,
        test: &Test,
        number: usize,
        candidate: &Candidate,
        next: Option<Affine>,
    ) -> Option<Way> {
        let (variable, point) = (next.unwrap_or(candidate.value), &group.points[0]);
        let related = test.distance.and_then(|distance| self.relate(distance, variable));
        let (multiplier, limit) =
            match related.filter(|(ratio, _)| ratio.as_constant().is_some_and(|it| it.unsigned_abs() == 1)) {
                Some((sign, rest)) => {
                    (Expr::int(sign.width(), 1), self.study.evolution.exprs.scale(rest, -sign.constant()))
                }
                None => match test.exit.filter(|exit| self.never_repeats(variable.step, exit)) {
                    Some(exit) => (Expr::int(variable.step.width(), 1), self.study.value_at_exit(variable, &exit)?),
                    None => related.map(|(ratio, rest)| (ratio, self.study.evolution.exprs.scale(rest, -1)))?,
                },
            };
        let limit = self.typed_like(limit, variable.start, multiplier);
        let is_fresh =
            next.is_some() && self.study.body.block_of(candidate.increment) == self.study.body.block_of(point.before);
        let is_free = is_fresh
            && limit.is_zero()
            && limit.width() == variable.step.width()
            && self.study.target.tests_zero_for_free();
        let recipe = Recipe::Limit { after: next.is_some(), multiplier, limit };
        let mut way = Way::new(Some(number), recipe, if is_free { 0.0 } else { point.weight });
        self.multiply(&mut way.price, number, next.is_some(), multiplier, point);
        self.hold(&mut way.price, multiplier, point.weight);
        self.hold(&mut way.price, limit, point.weight);
        Some(way)
    }

    /// `limit` as a pointer if it is compared with one. Only its address matters, so it takes the nearest base.
    fn typed_like(&mut self, limit: Expr, start: Expr, multiplier: Expr) -> Expr {
        let (cx, body, exprs) = (self.study.cx, self.study.body, &mut self.study.evolution.exprs);
        let address = exprs.address(limit);
        let Some(own) = start.base().filter(|_| multiplier == Expr::int(start.width(), 1)) else { return address };
        let as_base = |&term: &lapidary_loops::Term| {
            let mut factors = exprs.factors(term);
            let (Some(Atom::Value(value, _)), None) = (factors.next(), factors.next()) else { return None };
            (term.coefficient == 1 && body.type_of(cx, value) == body.type_of(cx, own)).then_some(value)
        };
        exprs.terms(address).iter().find_map(as_base).map_or(address, |base| exprs.rebase(address, base))
    }

    /// Whether a variable with this step takes no value twice before `exit` leaves.
    fn never_repeats(&mut self, step: Expr, exit: &Exit) -> bool {
        let (evolution, scope) = (&mut self.study.evolution, Some(self.study.id));
        // An object is smaller than half the address space, so a walk through it cannot come round.
        if self
            .strides
            .iter()
            .any(|&stride| stride.width() == step.width() && evolution.exprs.divide(stride, step).is_some())
        {
            return true;
        }
        let Some(count) = exit.exact.map(|count| evolution.bounds(count, false, scope).1) else { return false };
        let stride = match (step.as_constant(), evolution.bounds(step, true, scope)) {
            (Some(constant), _) => 1 << constant.trailing_zeros(),
            (_, (low, high)) if low > 0 || high < 0 => high.max(-low),
            _ => return false,
        };
        count.checked_mul(stride).is_some_and(|span| span >> step.width() == 0)
    }
}
