//! Pointers as `base + offset + Σ scale × index`, in the arithmetic of their index width.

use lapidary_ir::{Body, Context, Flags, InstId, Opcode, Value};
use smallvec::SmallVec;

use crate::object::{MAX_STEPS, step_back};

/// How many operations deep an index is taken apart.
const MAX_INDEX_DEPTH: u32 = 6;

/// The signed value of the low `width` bits, for a width up to 64.
pub(crate) fn wrap(value: i64, width: u32) -> i64 {
    value << (64 - width) >> (64 - width)
}

/// An integer that is either truncated, or sign-extended and then zero-extended, by so many bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Index {
    pub value: Value,
    pub trunc: u32,
    pub sext: u32,
    pub zext: u32,
    /// Whether the value is known not to be negative, so that both extensions mean the same.
    pub is_non_negative: bool,
}

impl Index {
    pub fn plain(value: Value) -> Self {
        Self { value, trunc: 0, sext: 0, zext: 0, is_non_negative: false }
    }

    pub fn is_cast_like(&self, other: &Self) -> bool {
        let agree = self.is_non_negative || other.is_non_negative || self.sext == other.sext;
        agree && self.trunc == other.trunc && self.sext + self.zext == other.sext + other.zext
    }

    /// The same casts applied to `constant`, which has `width` bits.
    fn apply(&self, constant: i64, width: u32) -> i64 {
        let signed_width = width - self.trunc + self.sext;
        let signed = wrap(constant, width - self.trunc);
        if self.zext == 0 { signed } else { signed & (u64::MAX >> (64 - signed_width)) as i64 }
    }

    /// The same number in terms of `source`, which the value extends by `bits`.
    fn through_extension(self, source: Value, bits: u32, is_signed: bool, is_non_negative: bool) -> Self {
        let Some(bits) = bits.checked_sub(self.trunc).filter(|&left| left > 0) else {
            return Self { value: source, trunc: self.trunc - bits, ..self };
        };
        if is_signed {
            Self { value: source, trunc: 0, sext: self.sext + bits, ..self }
        } else {
            Self { value: source, trunc: 0, sext: 0, zext: self.zext + self.sext + bits, is_non_negative }
        }
    }
}

/// `scale × index + offset`, modulo the index width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Linear {
    pub index: Index,
    pub scale: i64,
    pub offset: i64,
    /// Those of `nsw` and `nuw` that hold of the whole.
    pub flags: Flags,
}

impl Linear {
    fn times(self, factor: i64, flags: Flags) -> Self {
        let mut kept = if factor == 1 { self.flags } else { self.flags & flags };
        // That `(x + c) × f` does not overflow says nothing of `x × f`.
        if factor != 1 && self.offset != 0 || self.scale.checked_mul(factor).is_none() {
            kept -= Flags::NSW;
        }
        Self { scale: self.scale.wrapping_mul(factor), offset: self.offset.wrapping_mul(factor), flags: kept, ..self }
    }

    /// Takes `index` apart.
    pub fn of(cx: &Context, body: &Body, index: Index, depth: u32) -> Self {
        let whole = Self { index, scale: 1, offset: 0, flags: Flags::NSW | Flags::NUW };
        if let Some(constant) = cx.as_int(index.value).filter(|constant| constant.width() <= 64) {
            return Self { scale: 0, offset: index.apply(constant.low_u64() as i64, constant.width()), ..whole };
        }
        Self::of_operation(cx, body, index, depth).unwrap_or(whole)
    }

    fn of_operation(cx: &Context, body: &Body, index: Index, depth: u32) -> Option<Self> {
        let inst = index.value.as_inst().filter(|_| depth < MAX_INDEX_DEPTH)?;
        let (operation, operands) = (&body[inst], body.operands(inst));
        let width = operation.ty.int_width().filter(|&width| width <= 64)?;
        if let (opcode @ (Opcode::ZExt | Opcode::SExt), &[source]) = (operation.opcode, operands) {
            let bits = width - body.type_of(cx, source).int_width()?;
            let is_non_negative = operation.flags.contains(Flags::NNEG);
            let index = index.through_extension(source, bits, opcode == Opcode::SExt, is_non_negative);
            return Some(Self::of(cx, body, index, depth + 1));
        }
        let &[left, right] = operands else { return None };
        let raw = cx.as_i64(right)?;
        let mut flags = match operation.opcode {
            Opcode::Or if operation.flags.contains(Flags::DISJOINT) => Flags::NSW | Flags::NUW,
            Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl => operation.flags,
            _ => return None,
        };
        // An extension distributes only over an operation that does not wrap in its sense.
        if index.zext > 0 && !flags.contains(Flags::NUW) || index.sext > 0 && !flags.contains(Flags::NSW) {
            return None;
        }
        if index.trunc > 0 {
            flags = Flags::empty();
        }
        let keeps_sign = operation.opcode == Opcode::Shl && flags.contains(Flags::NSW) && index.is_non_negative;
        let inner = Self::of(cx, body, Index { value: left, is_non_negative: keeps_sign, ..index }, depth + 1);
        let constant = index.apply(raw, width);
        Some(match operation.opcode {
            Opcode::Mul => inner.times(constant, flags),
            Opcode::Shl if (0..i64::from(width - index.trunc) - 1).contains(&raw) => inner.times(1 << raw, flags),
            Opcode::Shl => return None,
            Opcode::Sub => {
                Self { offset: inner.offset.wrapping_sub(constant), flags: inner.flags & flags & Flags::NSW, ..inner }
            }
            _ => Self { offset: inner.offset.wrapping_add(constant), flags: inner.flags & flags, ..inner },
        })
    }
}

/// `scale × index`
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub index: Index,
    pub scale: i64,
    /// Whether the product is that of the true integers, up to its sign.
    pub is_exact: bool,
    /// The `getelementptr` that it comes from, where conditions on the index hold.
    pub origin: Option<InstId>,
}

/// A pointer taken apart.
#[derive(Clone, Debug)]
pub(crate) struct Decomposed {
    pub base: Value,
    pub offset: i64,
    pub terms: SmallVec<[Term; 3]>,
    /// The index width, at most 64.
    pub width: u32,
    /// Those of `inbounds` and `nuw` that hold of the whole.
    pub flags: Flags,
}

impl Decomposed {
    /// `None` for a pointer whose index type is wider than 64 bits.
    pub fn of(cx: &Context, body: &Body, pointer: Value) -> Option<Self> {
        let index_width = |pointer| cx.index_type(body.type_of(cx, pointer)).int_width();
        let width = index_width(pointer).filter(|&width| width <= 64)?;
        let flags = Flags::INBOUNDS | Flags::NUW;
        let mut parts = Self { base: pointer, offset: 0, terms: SmallVec::new(), width, flags };
        for _ in 0..MAX_STEPS {
            let Some((base, is_same)) = step_back(cx, body, parts.base) else { break };
            if index_width(base) != Some(width) || (!is_same && parts.add_step(cx, body).is_none()) {
                break;
            }
            parts.base = base;
        }
        parts.offset = wrap(parts.offset, width);
        Some(parts)
    }

    /// Adds the offset of the `getelementptr` that is the base so far.
    fn add_step(&mut self, cx: &Context, body: &Body) -> Option<()> {
        let (step, flags) = match self.base.as_inst() {
            Some(inst) => (body.gep_offset(cx, inst)?, body[inst].flags),
            None => {
                let expr = cx.as_expr(self.base)?;
                (cx.gep_offset(expr.source_type?, expr.operands[1..].iter().map(|index| index.value()))?, expr.flags)
            }
        };
        self.flags &= flags;
        self.offset = self.offset.wrapping_add(step.constant);
        let mut promised = flags & Flags::NUW;
        promised.set(Flags::NSW, flags.contains(Flags::NUSW));
        for (value, stride) in step.scaled {
            let bits = body.type_of(cx, value).int_width().unwrap_or(self.width);
            let (trunc, sext) = (bits.saturating_sub(self.width), self.width.saturating_sub(bits));
            let is_non_negative = promised == Flags::NSW | Flags::NUW && stride > 0;
            let index = Index { value, trunc, sext, zext: 0, is_non_negative };
            let linear = Linear::of(cx, body, index, 0).times(stride, promised);
            self.offset = self.offset.wrapping_add(linear.offset);
            if !linear.flags.contains(Flags::NUW) {
                self.flags -= Flags::NUW;
            }
            let scale = wrap(linear.scale, self.width);
            let is_exact = linear.flags.contains(Flags::NSW) && scale == linear.scale;
            self.add_term(Term { index: linear.index, scale, is_exact, origin: self.base.as_inst() }, |a, b| a == b);
        }
        Some(())
    }

    /// Adds `term`, and returns the scale of the term that it was merged with.
    fn add_term(&mut self, mut term: Term, is_same: impl Fn(Value, Value) -> bool) -> Option<i64> {
        let is_like = |old: &Term| is_same(old.index.value, term.index.value) && old.index.is_cast_like(&term.index);
        let merged = self.terms.iter().position(is_like).map(|at| self.terms.remove(at).scale);
        if let Some(scale) = merged {
            term = Term { scale: wrap(term.scale.wrapping_add(scale), self.width), is_exact: false, ..term };
        }
        if term.scale != 0 {
            self.terms.push(term);
        }
        merged
    }

    /// Makes this the distance from `other`. `nuw` stays only if no part of the difference is negative.
    pub fn subtract(&mut self, other: &Self, is_same: impl Fn(Value, Value) -> bool + Copy) {
        let mut borrows = (self.offset as u64) < other.offset as u64;
        self.offset = wrap(self.offset.wrapping_sub(other.offset), self.width);
        for term in &other.terms {
            let negated = Term { scale: wrap(term.scale.wrapping_neg(), self.width), ..*term };
            borrows |= self.add_term(negated, is_same).is_none_or(|scale| (scale as u64) < term.scale as u64);
        }
        if borrows {
            self.flags -= Flags::NUW;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lapidary_ir::Constant;

    #[test]
    fn casts_apply_in_order() {
        let index = Index::plain(Constant::NULL.into());
        assert_eq!(Index { sext: 8, zext: 48, ..index }.apply(-1, 8), 0xffff);
        assert_eq!(Index { sext: 56, ..index }.apply(-1, 8), -1);
        assert_eq!(Index { trunc: 32, ..index }.apply(0x1_8000_0000, 64), -0x8000_0000);
    }
}
