//! The expression of each kind of instruction.

use lapidary_ir::{BlockId, Flags, InstId, IntPredicate, Intrinsic, Opcode, Value};

use super::ScalarEvolution;
use crate::{Atom, Expr};

/// How many instructions deep an extension is pushed into its operand.
const MAX_EXTENSION_DEPTH: u32 = 5;

impl ScalarEvolution<'_> {
    pub(super) fn operand(&mut self, inst: InstId, index: usize) -> Option<Expr> {
        self.get_in(self.body.operand(inst, index), self.body.block_of(inst))
    }

    fn operands(&mut self, inst: InstId) -> Option<(Expr, Expr)> {
        Some((self.operand(inst, 0)?, self.operand(inst, 1)?))
    }

    /// The amount of the shift `inst`, if it is a constant in range.
    fn shift_amount(&self, inst: InstId) -> Option<u32> {
        let amount = self.cx.as_u64(self.body.operand(inst, 1))?;
        (amount < self.body[inst].ty.int_width()?.into()).then_some(amount as u32)
    }

    pub(super) fn analyze(&mut self, inst: InstId, width: u32) -> Option<Expr> {
        let block = self.body.block_of(inst);
        match self.body[inst].opcode {
            Opcode::Phi => self.analyze_phi(inst),
            Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Gep => {
                let (delta, first) = (self.delta(inst, 0)?, self.operand(inst, 0)?);
                Some(self.exprs.add(first, delta))
            }
            Opcode::Mul => self.operands(inst).and_then(|(a, b)| self.exprs.multiply(a, b)),
            Opcode::Shl => {
                let (amount, operand) = (self.shift_amount(inst)?, self.operand(inst, 0)?);
                Some(self.exprs.scale(operand, 1 << amount))
            }
            Opcode::Xor if self.cx.as_i64(self.body.operand(inst, 1)) == Some(-1) => {
                self.operand(inst, 0).map(|operand| self.exprs.scale(operand, -1).plus(-1))
            }
            Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr => {
                let operand = self.operand(inst, 0).filter(|operand| operand.width() >= width)?;
                Some(self.exprs.truncate(operand, width))
            }
            Opcode::BitCast => self.operand(inst, 0),
            Opcode::SExt => self.extended_operand(inst, 0, true, width),
            Opcode::ZExt => self.analyze_zext(inst, width),
            Opcode::And => {
                let mask = self.cx.as_int(self.body.operand(inst, 1)).filter(|mask| mask.is_mask())?;
                let operand = self.operand(inst, 0)?;
                self.extend_low_bits(operand, mask.count_ones(), false, block)
            }
            Opcode::AShr => {
                let (amount, shl) =
                    (self.shift_amount(inst)?, self.body.defined_by(self.body.operand(inst, 0), Opcode::Shl)?);
                let shifted = self.body.operand(shl, 0);
                let is_sign_extension = self.shift_amount(shl)? == amount && !self.has_left_its_loop(shl.into(), block);
                let operand = self.get_in(shifted, block).filter(|_| is_sign_extension)?;
                self.extend_low_bits(operand, width - amount, true, block)
            }
            _ if self.focus.is_some() => None,
            _ => self.analyze_nonlinear(inst, width),
        }
    }

    fn analyze_nonlinear(&mut self, inst: InstId, width: u32) -> Option<Expr> {
        let scope = self.scope_of(self.body.block_of(inst));
        let order = match (self.body[inst].opcode, self.body.intrinsic(self.cx, inst)) {
            (Opcode::UDiv, _) => return self.operands(inst).map(|(a, b)| self.udiv(a, b, scope)),
            (Opcode::LShr, _) => {
                let (amount, operand) = (self.shift_amount(inst)?, self.operand(inst, 0)?);
                return Some(self.udiv(operand, Expr::int(width, 1 << amount), scope));
            }
            (_, Some(Intrinsic::Smax)) => IntPredicate::Sgt,
            (_, Some(Intrinsic::Smin)) => IntPredicate::Slt,
            (_, Some(Intrinsic::Umax)) => IntPredicate::Ugt,
            (_, Some(Intrinsic::Umin)) => IntPredicate::Ult,
            _ => return None,
        };
        self.operands(inst).map(|(a, b)| self.extreme(order, a, b, scope))
    }

    /// What `inst` adds to its operand `index`, if it is a sum of some kind.
    pub(super) fn delta(&mut self, inst: InstId, index: usize) -> Option<Expr> {
        match self.body[inst].opcode {
            Opcode::Add => self.operand(inst, 1 - index),
            Opcode::Sub if index == 0 => self.operand(inst, 1).map(|operand| self.exprs.scale(operand, -1)),
            Opcode::Or if self.is_sum(inst) => self.operand(inst, 1 - index),
            Opcode::Gep if index == 0 => self.gep_offset(inst),
            _ => None,
        }
    }

    /// Whether the operands of the `or` have no set bit in common.
    fn is_sum(&mut self, or: InstId) -> bool {
        if self.body[or].flags.contains(Flags::DISJOINT) && self.trusts_flags(self.body.block_of(or)) {
            self.known.rests_on_flags.insert(or);
            return true;
        }
        let Some(low_bits) = self.cx.as_u64(self.body.operand(or, 1)) else { return false };
        self.operand(or, 0).is_some_and(|operand| self.trailing_zeros(operand) >= u64::BITS - low_bits.leading_zeros())
    }

    fn gep_offset(&mut self, gep: InstId) -> Option<Expr> {
        let (offset, width) = (self.body.gep_offset(self.cx, gep)?, self.width_of(self.body[gep].ty)?);
        let mut sum = Expr::int(width, offset.constant);
        for (index, scale) in offset.scaled {
            let at = self.body.operands(gep).iter().position(|&operand| operand == index)?;
            let index = self.extended_operand(gep, at, true, width)?;
            sum = self.exprs.add_scaled(sum, index, scale);
        }
        Some(sum)
    }

    fn analyze_zext(&mut self, zext: InstId, width: u32) -> Option<Expr> {
        let unsigned = self.extended_operand(zext, 0, false, width)?;
        let is_stuck =
            self.exprs.any_atom(unsigned, &mut |atom| matches!(atom, Atom::Extend(inner, _) if self.evolves(inner)));
        if is_stuck && self.body[zext].flags.contains(Flags::NNEG) && self.trusts_flags(self.body.block_of(zext)) {
            self.known.rests_on_flags.insert(zext);
            return self.extended_operand(zext, 0, true, width);
        }
        Some(unsigned)
    }

    /// Whether `expr` depends on the iteration of some loop.
    fn evolves(&self, expr: Expr) -> bool {
        self.exprs.any_atom(expr, &mut |atom| matches!(atom, Atom::Iteration(..)))
    }

    fn extend_low_bits(&mut self, expr: Expr, bits: u32, signed: bool, block: BlockId) -> Option<Expr> {
        let low = self.exprs.truncate(expr, bits);
        let scope = self.scope_of(block);
        match self.focus {
            Some(_) if !self.evolves(low) => None,
            Some(_) => self.distribute_extension(low, signed, expr.width(), scope),
            None => Some(self.extend(low, signed, expr.width(), scope)),
        }
    }

    /// Operand `index` of `inst`, extended or truncated to `width` bits.
    fn extended_operand(&mut self, inst: InstId, index: usize, signed: bool, width: u32) -> Option<Expr> {
        let mut extension = Extension { signed, width, block: self.body.block_of(inst), used_flags: false };
        let expr = self.extended(self.body.operand(inst, index), &mut extension, 0);
        if extension.used_flags {
            self.known.rests_on_flags.insert(inst);
        }
        expr
    }

    fn extended(&mut self, value: Value, extension: &mut Extension, depth: u32) -> Option<Expr> {
        let Extension { signed, width, block, .. } = *extension;
        let (narrow, scope) = (self.get_in(value, block)?, self.scope_of(block));
        if narrow.width() < width && self.evolves(narrow) && depth < MAX_EXTENSION_DEPTH {
            if let Some(wide) = self.distribute_extension(narrow, signed, width, scope) {
                return Some(wide);
            }
            if let Some(wide) = value.as_inst().and_then(|inst| self.extended_by_flags(inst, extension, depth + 1)) {
                extension.used_flags = true;
                return Some(wide);
            }
        }
        Some(self.extend(narrow, signed, width, scope))
    }

    /// The extension of an operation that does not wrap is that operation on the extended operands.
    fn extended_by_flags(&mut self, inst: InstId, extension: &mut Extension, depth: u32) -> Option<Expr> {
        let Extension { signed, width, block, .. } = *extension;
        let (opcode, flags) = (self.body[inst].opcode, self.body[inst].flags);
        if opcode == Opcode::Phi {
            let id = self.loops.headed_by(self.body.block_of(inst)).filter(|_| self.wrap(inst.into()).holds(signed))?;
            let (expr, scope) = (self.get(inst)?, self.scope_of(block));
            let narrow = self.affine(expr, id)?;
            let start = self.extended(self.entry_value(inst, id)?, extension, depth)?;
            let step = self.extend(narrow.step, true, width, scope);
            return self.recurrence(start, step, id);
        }
        let is_exact = flags.intersects(Flags::DISJOINT | if signed { Flags::NSW } else { Flags::NUW });
        if !is_exact || !matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Mul | Opcode::Shl) {
            return None;
        }
        let home = self.body.block_of(inst);
        if self.body.operands(inst).iter().any(|&operand| self.has_left_its_loop(operand, home)) {
            return None;
        }
        let a = self.extended(self.body.operand(inst, 0), extension, depth)?;
        let b = self.extended(self.body.operand(inst, 1), extension, depth)?;
        match opcode {
            Opcode::Mul => self.exprs.multiply(a, b),
            Opcode::Shl => Some(self.exprs.scale(a, 1 << self.shift_amount(inst)?)),
            Opcode::Sub => Some(self.exprs.difference(a, b)),
            _ => Some(self.exprs.add(a, b)),
        }
    }
}

/// An extension that is being pushed into its operand.
struct Extension {
    signed: bool,
    width: u32,
    /// Where it happens.
    block: BlockId,
    used_flags: bool,
}
