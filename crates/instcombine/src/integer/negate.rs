//! Pushing a negation into a tree, which turns a subtraction into an addition.

use lapidary_ir::{Flags, InstId, Intrinsic, Opcode, Position, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

const MAX_DEPTH: u32 = 6;

/// How the negation of an instruction follows from its operands.
#[derive(Clone, Copy)]
enum Way {
    /// It is this value.
    Is(Value),
    /// The same operation, with the first two operands exchanged.
    Exchange,
    /// Another operation on the same operands.
    Opposite(Opcode),
    /// The same operation, with the operands in this set negated.
    Operands(u8),
    /// The same select, with its arms exchanged.
    ExchangeArms,
    /// `-(x + 1)` is `~x`.
    Increment,
    /// `-(x ^ C)` is `(x ^ ~C) + 1`.
    Xor,
    /// `-(a + b)` is `-a - b`, where `a` is this operand.
    Addend(usize),
    /// `-(x << C)` is `x * (-1 << C)`.
    Multiply,
    /// Every incoming value is negated where it is defined.
    Phi,
}

impl Combiner<'_> {
    /// Whether `-value` is free, given that the one use of `value` goes away.
    pub fn is_negatable(&self, value: Value) -> bool {
        self.negatable_at(value, 1)
    }

    fn negatable_at(&self, value: Value, depth: u32) -> bool {
        self.is_immediate(value) || value.as_inst().is_some_and(|inst| self.way_to_negate(inst, depth).is_some())
    }

    /// At depth zero the negation is an instruction that goes away, which pays for one more.
    fn way_to_negate(&self, inst: InstId, depth: u32) -> Option<Way> {
        use Opcode::*;
        if let Some(operand) = self.as_neg(inst.into()) {
            return Some(Way::Is(operand));
        }
        let (opcode, operands, one_use) = (self[inst].opcode, self.operands(inst), self.has_one_use(inst));
        if !one_use && depth > 0 {
            return None;
        }
        let is_sign_shift = |amount| self.is_int(amount, i64::from(self.width(inst)) - 1);
        let free = |value| depth < MAX_DEPTH && self.negatable_at(value, depth + 1);
        let is_sum = opcode == Add || (opcode == Or && self[inst].flags.contains(Flags::DISJOINT));
        Some(match (opcode, operands) {
            (_, &[_, one]) if is_sum && self.is_int(one, 1) => Way::Increment,
            (Xor, &[_, ones]) if self.is_int(ones, -1) => Way::Xor,
            (AShr, &[_, amount]) if is_sign_shift(amount) => Way::Opposite(LShr),
            (LShr, &[_, amount]) if is_sign_shift(amount) => Way::Opposite(AShr),
            (ZExt, &[bit]) if self.width(bit) == 1 => Way::Opposite(SExt),
            (SExt, &[bit]) if self.width(bit) == 1 => Way::Opposite(ZExt),
            (Select, &[_, a, b]) if self.is_immediate(a) && self.is_immediate(b) => Way::Operands(0b110),
            (Sub, &[a, _]) if one_use || self.is_immediate(a) => Way::Exchange,
            _ if !one_use => return None,
            (Call, &[_, _, _]) if matches!(self.intrinsic(self.cx, inst)?, Intrinsic::Ucmp | Intrinsic::Scmp) => {
                Way::Exchange
            }
            (SDiv, &[_, divisor]) if self.as_int(divisor).is_some_and(|it| !it.is_one() && !it.is_signed_min()) => {
                Way::Operands(0b10)
            }
            (Select, &[_, a, b]) if self.is_plain_negation(a, b) || self.is_plain_negation(b, a) => Way::ExchangeArms,
            (Select, &[_, a, b]) if free(a) && free(b) => Way::Operands(0b110),
            (Trunc | Shl | ExtractElement, &[a, ..]) if free(a) => Way::Operands(0b1),
            (InsertElement | ShuffleVector, &[a, b, _]) if free(a) && free(b) => Way::Operands(0b11),
            (Shl, &[_, amount]) if depth == 0 && self.is_immediate(amount) => Way::Multiply,
            (Xor, &[_, mask]) if depth == 0 && self.is_immediate(mask) => Way::Xor,
            (Mul, &[_, b]) if free(b) => Way::Operands(0b10),
            (Mul, &[a, _]) if free(a) => Way::Operands(0b1),
            (_, &[a, b]) if is_sum && free(a) && free(b) => Way::Operands(0b11),
            (_, &[a, b]) if is_sum && depth == 0 => Way::Addend([a, b].into_iter().position(free)?),
            (Phi, _) if self.incoming(inst).all(|(value, _)| self.is_negatable_input(inst, value)) => Way::Phi,
            _ => return None,
        })
    }

    fn is_plain_negation(&self, negation: Value, of: Value) -> bool {
        self.as_neg(negation) == Some(of)
            && negation.as_inst().is_some_and(|it| self[it].flags.is_empty() && self.cx.is_zero(self.operand(it, 0)))
    }

    /// Only constants and differences: anything deeper may lead around a loop.
    fn is_negatable_input(&self, phi: InstId, value: Value) -> bool {
        let is_difference = self.matches(value, Opcode::Sub).is_some_and(|[a, b]| a != phi && b != phi);
        self.is_immediate(value) || (is_difference && self.is_negatable(value))
    }

    /// `-value`, pushed as deep as it goes for free.
    pub fn negate(&mut self, value: Value) -> Value {
        self.negate_at(value, 1)
    }

    fn negate_at(&mut self, value: Value, depth: u32) -> Value {
        let Some((inst, way)) = value.as_inst().and_then(|inst| Some(inst).zip(self.way_to_negate(inst, depth))) else {
            return self.neg(value);
        };
        let mut operands: SmallVec<[Value; 4]> = self.operands(inst).into();
        let mut operation = *self[inst];
        operation.flags &= Flags::EXACT;
        match way {
            Way::Is(negation) => return negation,
            Way::Increment => return self.not(operands[0]),
            Way::Xor => {
                let mask = self.not(operands[1]);
                let flipped =
                    if self.is_int(mask, 0) { operands[0] } else { self.binary(Opcode::Xor, operands[0], mask) };
                return self.binary(Opcode::Add, flipped, self.int(operation.ty, 1));
            }
            Way::Addend(index) => {
                let negated = self.negate_at(operands[index], depth + 1);
                return self.binary(Opcode::Sub, negated, operands[1 - index]);
            }
            Way::Multiply => {
                let factor = self.binary(Opcode::Shl, self.int(operation.ty, -1), operands[1]);
                return self.binary(Opcode::Mul, operands[0], factor);
            }
            Way::Phi => {
                for operand in operands.iter_mut().step_by(2) {
                    let position = Position::Before(operand.as_inst().unwrap_or(inst));
                    *operand = self.building_at(position, |c| c.negate(*operand));
                }
                return self.building_at(Position::Before(inst), |c| c.insert(operation, &operands));
            }
            Way::Exchange => match self.intrinsic(self.cx, inst) {
                Some(order) => {
                    let overloads = [operation.ty, self.type_of(operands[0])];
                    return self.call_intrinsic(order, &overloads, &[operands[1], operands[0]]);
                }
                None => operands.swap(0, 1),
            },
            Way::ExchangeArms => operands.swap(1, 2),
            Way::Opposite(opcode) => operation.opcode = opcode,
            Way::Operands(set) => {
                for index in (0..operands.len()).filter(|index| set >> index & 1 == 1) {
                    operands[index] = self.negate_at(operands[index], depth + 1);
                }
                if operation.opcode == Opcode::Or {
                    operation.opcode = Opcode::Add;
                }
            }
        }
        self.insert(operation, &operands)
    }
}

/// `a - tree` as `a + -tree`.
pub(crate) fn fold_subtraction(c: &mut Combiner, inst: InstId) -> Folded {
    let [minuend, subtrahend] = c.args(inst);
    let is_negation = c.is_int(minuend, 0);
    let way = c.way_to_negate(subtrahend.as_inst()?, (!is_negation).into())?;
    // A select between this very negation and its operand is `abs` in the making.
    let feeds_abs = |user: InstId| c[user].opcode == Opcode::Select && c.operands(user)[1..].contains(&subtrahend);
    if is_negation && !matches!(way, Way::Is(_)) && c.users(inst).take(4).any(feeds_abs) {
        return None;
    }
    let negated = c.negate_at(subtrahend, (!is_negation).into());
    replaced("negate-tree", if is_negation { negated } else { c.binary(Opcode::Add, negated, minuend) })
}
