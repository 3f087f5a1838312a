//! Removing a cast by computing the whole tree beneath it in the other width.

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApInt, Flags, InstId, Operation, Position, Type, Value};

use crate::{Combiner, Folded, replaced};

const MAX_DEPTH: u32 = 12;
const MAX_INCOMING: usize = 64;

pub(crate) fn evaluate_in_other_width(c: &mut Combiner, inst: InstId) -> Folded {
    let (opcode, ty, [source]) = (c[inst].opcode, c[inst].ty, c.args(inst));
    let (from, to) = (c.width(source), c.width(inst));
    let top = source.as_inst().filter(|&top| c.has_one_use(top) && !matches!(c[top].opcode, Load | Call | ICmp))?;
    if matches!(c[top].opcode, Trunc | ZExt | SExt)
        || !(if ty.is_vector() { opcode == Trunc } else { c.should_change_width(from, to) })
    {
        return None;
    }
    let tree = Resized { c, ty, from, to };
    match opcode {
        Trunc => {
            tree.can_narrow(source, 0).then_some(())?;
            replaced("narrow-tree", evaluate(c, source, ty, false))
        }
        // Better that the truncation and this extension meet.
        _ if c.sole_user(inst).is_some_and(|user| c[user].opcode == Trunc) => None,
        ZExt => {
            let kept = from - tree.stale_bits_when_widened(source, 0)?;
            let wide = evaluate(c, source, ty, false);
            replaced("widen-tree", c.binary(And, wide, c.constant(ty, ApInt::low_bits(to, kept))))
        }
        _ => {
            tree.can_widen(source, 0).then_some(())?;
            let (wide, spare) = (evaluate(c, source, ty, true), c.int(ty, (to - from).into()));
            if c.facts().sign_bits(wide) > to - from {
                return replaced("widen-tree", wide);
            }
            let raised = c.binary(Shl, wide, spare);
            replaced("widen-tree", c.binary_with(AShr, Flags::EXACT, raised, spare))
        }
    }
}

/// A tree of `from` bits that is wanted in `ty`, of `to` bits.
struct Resized<'c, 'a> {
    c: &'c Combiner<'a>,
    ty: Type,
    from: u32,
    to: u32,
}

impl Resized<'_, '_> {
    /// Whether `value` exists in the other width already.
    fn is_free(&self, value: Value) -> bool {
        let is_cast_from_there = |inst: InstId| {
            matches!(self.c[inst].opcode, Trunc | ZExt | SExt) && self.c.type_of(self.c.operand(inst, 0)) == self.ty
        };
        value.as_inst().map_or_else(|| self.c.is_immediate(value), is_cast_from_there)
    }

    /// The instruction that defines `value`, if it would die with the tree.
    fn movable(&self, value: Value, depth: u32) -> Option<InstId> {
        value.as_inst().filter(|&inst| {
            depth < MAX_DEPTH && self.c.has_one_use(inst) && self.c.operands(inst).len() <= 2 * MAX_INCOMING
        })
    }

    /// The operands of a select or phi that it chooses among.
    fn choices(&self, inst: InstId) -> impl Iterator<Item = Value> {
        let is_phi = self.c[inst].opcode == Phi;
        self.c.operands(inst).iter().copied().skip(usize::from(!is_phi)).step_by(1 + usize::from(is_phi))
    }

    /// Whether the low bits of `value` can be had from the low bits of its operands.
    fn can_narrow(&self, value: Value, depth: u32) -> bool {
        let Some(inst) = self.movable(value, depth).filter(|_| !self.is_free(value)) else {
            return self.is_free(value);
        };
        let (operands, facts) = (self.c.operands(inst), self.c.facts().at(inst));
        let all = || operands.iter().all(|&operand| self.can_narrow(operand, depth + 1));
        let fits = |operand| facts.known_bits(operand).max_active_bits() <= self.to;
        let amount =
            || Some(facts.known_bits(operands[1]).unsigned_max().limited(self.to)).filter(|&most| most < self.to);
        match self.c[inst].opcode {
            Add | Sub | Mul | And | Or | Xor => all(),
            UDiv | URem => all() && fits(operands[1]) && fits(operands[0]),
            Shl => all() && amount().is_some(),
            LShr => {
                all()
                    && amount().is_some_and(|most| {
                        facts.masked_is_zero(operands[0], &ApInt::low_bits(self.from, most).shl(self.to))
                    })
            }
            AShr => all() && amount().is_some() && facts.significant_bits(operands[0]) <= self.to,
            Trunc | ZExt | SExt => true,
            Select | Phi => self.choices(inst).all(|choice| self.can_narrow(choice, depth + 1)),
            ShuffleVector => {
                self.c.type_of(operands[0]) == self.c[inst].ty
                    && operands[..2].iter().all(|&it| self.can_narrow(it, depth + 1))
            }
            opcode @ (FpToUi | FpToSi) => {
                let format = self.c.cx.scalar_type(self.c.type_of(operands[0])).float_format();
                format.is_some_and(|format| self.to as i32 > format.max_exponent() + i32::from(opcode == FpToSi))
            }
            _ => false,
        }
    }

    /// Whether computing `value` in more bits leaves its own bits as they are.
    fn can_widen(&self, value: Value, depth: u32) -> bool {
        let Some(inst) = self.movable(value, depth).filter(|_| !self.is_free(value)) else {
            return self.is_free(value);
        };
        match self.c[inst].opcode {
            Trunc | ZExt | SExt => true,
            Add | Sub | Mul | And | Or | Xor => {
                self.c.operands(inst).iter().all(|&operand| self.can_widen(operand, depth + 1))
            }
            Select | Phi => self.choices(inst).all(|choice| self.can_widen(choice, depth + 1)),
            _ => false,
        }
    }

    /// How many of the top bits of `value`, which are zeros, come out wrong if it is computed in more bits.
    fn stale_bits_when_widened(&self, value: Value, depth: u32) -> Option<u32> {
        let Some(inst) = self.movable(value, depth).filter(|_| !self.is_free(value)) else {
            return self.is_free(value).then_some(0);
        };
        let operands = self.c.operands(inst);
        let stale = |value| self.stale_bits_when_widened(value, depth + 1);
        let amount = || Some(self.c.as_int(operands[1])?.limited(self.from));
        match self.c[inst].opcode {
            Trunc | ZExt | SExt => Some(0),
            opcode @ (Add | Sub | Mul | And | Or | Xor) => match (stale(operands[0])?, stale(operands[1])?) {
                (0, 0) => Some(0),
                (count, 0)
                    if opcode.is_bitwise() && self.c.facts().known_bits(operands[1]).min_leading_zeros() >= count =>
                {
                    Some(if opcode == And { 0 } else { count })
                }
                _ => None,
            },
            Shl => Some(stale(operands[0])?.saturating_sub(amount()?)),
            LShr => Some((stale(operands[0])? + amount()?).min(self.from)),
            Select | Phi => self.choices(inst).map(stale).reduce(|a, b| a.filter(|_| a == b))?,
            _ => None,
        }
    }
}

/// Builds `value` in type `ty`, each instruction beside the one that it stands for.
fn evaluate(c: &mut Combiner, value: Value, ty: Type, signed: bool) -> Value {
    let Some(inst) = value.as_inst() else { return c.resize(value, ty, signed) };
    let (opcode, mut operands) = (c[inst].opcode, c.operands(inst).to_vec());
    let resized = match opcode {
        _ if opcode.is_cast() => 0..0,
        Select => 1..3,
        Phi => 0..operands.len(),
        _ => 0..2,
    };
    for operand in operands[resized].iter_mut().filter(|operand| operand.as_block().is_none()) {
        *operand = evaluate(c, *operand, ty, signed);
    }
    let first_new = c.inst_capacity();
    let new = c.building_at(Position::Before(inst), |c| match opcode {
        Trunc | ZExt | SExt => c.resize(operands[0], ty, opcode == SExt),
        _ => c.insert(Operation::new(opcode, ty), &operands),
    });
    if let Some(new) = new.as_inst().filter(|new| new.index() >= first_new) {
        c.edit(new, |body| {
            body.move_name(inst, new);
            body.set_location(new, body.location(inst));
            body.set_attachments(new, if opcode == Select { body.attachments(inst) } else { Default::default() });
        });
    }
    new
}
