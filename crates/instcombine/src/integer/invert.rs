//! Pushing a bitwise not into a tree, and into the users of a condition.

use lapidary_ir::{AttachmentKind, Detail, Flags, InstId, IntPredicate, Intrinsic, Opcode, Use, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, finished, replaced};

const MAX_DEPTH: u32 = 6;
/// Conditions with more users than this are left as they are.
const MAX_USERS: usize = 32;

/// A way to invert a value without adding an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Inversion {
    /// Whether a `not` goes away.
    pub removes_not: bool,
}

/// How the complement of an instruction follows from those of its operands.
enum Way {
    /// It is the operand.
    Not(Value),
    Compare,
    /// `~(a op b)` is `~a with b`.
    One(Opcode, Value, Value),
    /// It is the dual operation on the complements of these operands.
    All(std::ops::Range<usize>),
    /// The same for `a && b` or `a || b`, which has its second operand here.
    Logical(usize),
    /// Each incoming value is a constant or a `not`.
    Phi,
}

fn opposite_extreme(intrinsic: Intrinsic) -> Option<Intrinsic> {
    use Intrinsic::*;
    [(Umin, Umax), (Umax, Umin), (Smin, Smax), (Smax, Smin)].iter().find(|pair| pair.0 == intrinsic).map(|pair| pair.1)
}

impl Combiner<'_> {
    /// Whether `~value` is free, given that the one use of `value` goes away.
    pub fn inversion(&self, value: Value) -> Option<Inversion> {
        self.inversion_at(value, 0)
    }

    fn inversion_at(&self, value: Value, depth: u32) -> Option<Inversion> {
        if value.is_constant() {
            return self.is_immediate(value).then_some(Inversion { removes_not: false });
        }
        self.way_to_invert(value.as_inst()?, depth).map(|way| way.1)
    }

    fn way_to_invert(&self, inst: InstId, depth: u32) -> Option<(Way, Inversion)> {
        if let Some(operand) = self.as_not(inst.into()) {
            return Some((Way::Not(operand), Inversion { removes_not: true }));
        }
        if depth == MAX_DEPTH || !self.has_one_use(inst) {
            return None;
        }
        let operands = self.operands(inst);
        let one = |opcode, a, b| Some((Way::One(opcode, a, b), self.inversion_at(a, depth + 1)?));
        let all = |way, values: &[Value]| {
            let removes = |any, &value| Some(any | self.inversion_at(value, depth + 1)?.removes_not);
            Some((way, Inversion { removes_not: values.iter().try_fold(false, removes)? }))
        };
        match (self[inst].opcode, operands) {
            (Opcode::ICmp | Opcode::FCmp, _) => Some((Way::Compare, Inversion { removes_not: false })),
            (Opcode::Add, &[a, b]) => one(Opcode::Sub, b, a).or_else(|| one(Opcode::Sub, a, b)),
            (Opcode::Xor, &[a, b]) => one(Opcode::Xor, b, a).or_else(|| one(Opcode::Xor, a, b)),
            (Opcode::Sub, &[a, b]) => one(Opcode::Add, a, b),
            (Opcode::AShr, &[a, b]) => one(Opcode::AShr, a, b),
            (Opcode::And | Opcode::Or, _) => all(Way::All(0..2), operands),
            (Opcode::SExt | Opcode::Trunc, _) => all(Way::All(0..1), operands),
            (Opcode::Select, _) => match self.as_logical(inst.into()) {
                Some((opcode, a, b)) => all(Way::Logical(if opcode == Opcode::And { 1 } else { 2 }), &[a, b]),
                None => all(Way::All(1..3), &operands[1..]),
            },
            (Opcode::Call, &[_, _, _]) => {
                opposite_extreme(self.intrinsic(self.cx, inst)?).and_then(|_| all(Way::All(0..2), &operands[..2]))
            }
            (Opcode::Phi, _) => {
                let mut values = self.incoming(inst).map(|entry| entry.0);
                let is_leaf = |value| self.is_immediate(value) || self.as_not(value).is_some_and(|x| x != inst);
                let removes_not = values.clone().any(|value| !value.is_constant());
                values.all(is_leaf).then_some((Way::Phi, Inversion { removes_not }))
            }
            _ => None,
        }
    }

    /// The operands of `select a, b, false` as `and`, or of `select a, true, b` as `or`.
    pub fn as_logical(&self, value: Value) -> Option<(Opcode, Value, Value)> {
        let [a, then, other] = self.matches(value, Opcode::Select)?;
        match self.type_of(a) == self.type_of(value) {
            true if self.is_int(other, 0) => Some((Opcode::And, a, then)),
            true if self.is_int(then, 1) => Some((Opcode::Or, a, other)),
            _ => None,
        }
    }

    /// `~value`, pushed as deep as it goes for free.
    pub fn invert(&mut self, value: Value) -> Value {
        self.invert_at(value, 0)
    }

    fn invert_at(&mut self, value: Value, depth: u32) -> Value {
        let Some((inst, (way, _))) = value.as_inst().and_then(|inst| Some(inst).zip(self.way_to_invert(inst, depth)))
        else {
            return self.not(value);
        };
        let mut operands: SmallVec<[Value; 4]> = self.operands(inst).into();
        let mut operation = *self[inst];
        match way {
            Way::Not(operand) => return operand,
            Way::Compare => return self.insert(operation.with_detail(inverse(operation.detail)), &operands),
            Way::One(opcode, a, b) => {
                let inverted = self.invert_at(a, depth + 1);
                return self.binary(opcode, inverted, b);
            }
            Way::Logical(second) => {
                let (a, b) = (self.invert_at(operands[0], depth + 1), self.invert_at(operands[second], depth + 1));
                let decided = self.int(operation.ty, (second == 1).into());
                return if second == 1 { self.select(a, decided, b) } else { self.select(a, b, decided) };
            }
            Way::Phi => {
                operands.iter_mut().step_by(2).for_each(|value| *value = self.invert_at(*value, depth + 1));
                return self.building_at(lapidary_ir::Position::Before(inst), |c| c.insert(operation, &operands));
            }
            Way::All(range) => {
                operands[range].iter_mut().for_each(|operand| *operand = self.invert_at(*operand, depth + 1))
            }
        }
        if let Some(opposite) = self.intrinsic(self.cx, inst).and_then(opposite_extreme) {
            return self.call_intrinsic(opposite, &[operation.ty], &operands[..2]);
        }
        operation.flags = Flags::empty();
        operation.opcode = match operation.opcode {
            Opcode::And => Opcode::Or,
            Opcode::Or => Opcode::And,
            Opcode::Select => return self.rebuild(inst, &operands),
            same => same,
        };
        self.insert(operation, &operands)
    }

    /// Exchanges the arms of a select or the destinations of a branch, with their weights.
    pub fn swap_arms(&mut self, inst: InstId) {
        self.swap_operands(inst, 1, 2);
        let attachments = self.attachments(inst);
        let Some(profile) = attachments.get(self.cx, AttachmentKind::PROF) else { return };
        let mut fields = self.cx[profile].fields().to_vec();
        if let [name, .., first, second] = &mut fields[..]
            && self.cx.as_string(*name) == Some(b"branch_weights")
        {
            std::mem::swap(first, second);
            self.set_attachments(inst, attachments.with(self.cx, AttachmentKind::PROF, self.cx.tuple(&fields)));
        }
    }

    /// Whether every user of the condition `inst` can take its complement for free.
    fn users_take_complement(&self, inst: InstId) -> bool {
        self.uses(inst).enumerate().all(|(seen, Use { user, index })| {
            seen < MAX_USERS
                && match self[user].opcode {
                    Opcode::CondBr => true,
                    Opcode::Select => index == 0 && self.as_logical(user.into()).is_none(),
                    _ => self.as_not(user.into()).is_some(),
                }
        })
    }

    /// Has the users of `inst`, which [`Combiner::users_take_complement`], use its complement instead.
    fn give_users_complement(&mut self, inst: InstId, complement: Value) {
        for user in self.users(inst).collect::<SmallVec<[InstId; 4]>>() {
            if self[user].opcode == Opcode::Xor {
                self.replace(user, complement);
            } else {
                self.swap_arms(user);
                if complement != inst {
                    self.set_operand(user, 0, complement);
                    self.note_condition(user);
                }
            }
        }
    }
}

fn inverse(detail: Detail) -> Detail {
    match detail {
        Detail::ICmp(predicate) => Detail::ICmp(predicate.inverse()),
        Detail::FCmp(predicate) => Detail::FCmp(predicate.inverse()),
        other => other,
    }
}

/// Inverts a comparison in place, and its users to make up for it.
fn invert_comparison(c: &mut Combiner, compare: InstId) {
    c.operation_mut(compare).detail = inverse(c[compare].detail);
    // A variable that held the comparison must not show its opposite.
    if c.has_records() {
        let unknown = c.cx.poison(c[compare].ty);
        c.edit(compare, |body| body.replace_debug_uses(compare, unknown));
    }
    c.give_users_complement(compare, compare.into());
}

/// `~tree`, where the tree or the users of a comparison absorb the `not`.
pub(crate) fn fold_not(c: &mut Combiner, inst: InstId) -> Folded {
    let operand = c.as_not(inst.into())?;
    if c.inversion(operand).is_some() {
        return replaced("invert-tree", c.invert(operand));
    }
    let compare = operand.as_inst().filter(|&it| c[it].opcode.is_compare() && c.users_take_complement(it))?;
    invert_comparison(c, compare);
    changed("invert-users")
}

/// Prefers `==` and strict predicates where the users do not mind.
pub(crate) fn prefer_strict_predicate(c: &mut Combiner, inst: InstId) -> Folded {
    use IntPredicate::*;
    if !matches!(c[inst].int_predicate()?, Ne | Ule | Uge | Sle | Sge) || !c.users_take_complement(inst) {
        return None;
    }
    invert_comparison(c, inst);
    finished("invert-predicate")
}

/// `~a & b` as `~(a | ~b)`, where `~b` is free and the users absorb the outer `not`.
pub(crate) fn sink_not_into_other_operand(c: &mut Combiner, inst: InstId) -> Folded {
    if c.width(inst) != 1 {
        return None;
    }
    let is_select = c[inst].opcode == Opcode::Select;
    let (opcode, a, b) =
        if is_select { c.as_logical(inst.into())? } else { (c[inst].opcode, c.operand(inst, 0), c.operand(inst, 1)) };
    let has_not = c.as_not(a).is_some() || c.as_not(b).is_some();
    if !has_not || a == b || c.inversion(a).is_none() || c.inversion(b).is_none() || !c.users_take_complement(inst) {
        return None;
    }
    let (a, b, decided) = (c.invert(a), c.invert(b), c.int(c[inst].ty, (opcode == Opcode::And).into()));
    let complement = match (opcode, is_select) {
        (Opcode::And, true) => c.select(a, decided, b),
        (_, true) => c.select(a, b, decided),
        (Opcode::And, false) => c.binary(Opcode::Or, a, b),
        (_, false) => c.binary(Opcode::And, a, b),
    };
    c.give_users_complement(inst, complement);
    changed("invert-logic")
}

/// A branch or a select on `~x` exchanges its arms instead.
pub(crate) fn absorb_not(c: &mut Combiner, inst: InstId) -> Folded {
    let condition = c.as_not(c.operand(inst, 0)).filter(|_| c.as_logical(inst.into()).is_none())?;
    c.set_operand(inst, 0, condition);
    c.swap_arms(inst);
    c.note_condition(inst);
    changed("swap-arms")
}
