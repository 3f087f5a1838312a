//! Ranges as the solutions of comparisons and of the absence of overflow.

use lapidary_ir::{ApInt, IntPredicate, Opcode};

use super::ConstantRange;

/// Whether an operation overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// For no operands.
    Never,
    /// Perhaps.
    Maybe,
    /// Always, past the smallest number.
    AlwaysLow,
    /// Always, past the largest number.
    AlwaysHigh,
}

impl ConstantRange {
    /// Exactly the `x` for which `x predicate bound` holds.
    pub fn exact_region(predicate: IntPredicate, bound: &ApInt) -> Self {
        use IntPredicate::*;
        let smallest =
            || if predicate.is_signed() { ApInt::signed_min(bound.width()) } else { ApInt::zero(bound.width()) };
        match predicate {
            Eq => Self::single(bound.clone()),
            Ule | Sle => Self::inclusive(smallest(), bound),
            Uge | Sge => Self::new(bound.clone(), smallest()),
            Ne | Ult | Slt | Ugt | Sgt => Self::exact_region(predicate.inverse(), bound).inverse(),
        }
    }

    /// The `x` for which `x predicate y` holds for some `y` in `other`.
    pub fn allowed_region(predicate: IntPredicate, other: &Self) -> Self {
        use IntPredicate::*;
        match predicate {
            _ if other.is_empty() => other.clone(),
            Eq => other.clone(),
            Ne if other.single_element().is_some() => other.inverse(),
            Ne => Self::full(other.width()),
            Ult | Ule => Self::exact_region(predicate, &other.unsigned_max()),
            Ugt | Uge => Self::exact_region(predicate, &other.unsigned_min()),
            Slt | Sle => Self::exact_region(predicate, &other.signed_max()),
            Sgt | Sge => Self::exact_region(predicate, &other.signed_min()),
        }
    }

    /// The `x` for which `x predicate y` holds for every `y` in `other`.
    pub fn satisfying_region(predicate: IntPredicate, other: &Self) -> Self {
        Self::allowed_region(predicate.inverse(), other).inverse()
    }

    /// The result of comparing any member with any member of `other`, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        if let Some(bound) = other.single_element() {
            let region = Self::exact_region(predicate, bound);
            return if region.contains_range(self) {
                Some(true)
            } else {
                region.inverse().contains_range(self).then_some(false)
            };
        }
        let always = |predicate| Self::satisfying_region(predicate, other).contains_range(self);
        if always(predicate) { Some(true) } else { always(predicate.inverse()).then_some(false) }
    }

    /// `(predicate, bound, offset)` such that `x` is a member exactly when `x + offset predicate bound`. The offset is
    /// zero if it can be.
    pub fn as_compare(&self) -> (IntPredicate, ApInt, ApInt) {
        use IntPredicate::*;
        let zero = ApInt::zero(self.width());
        let (predicate, bound) = match (self.single_element(), self.single_missing_element()) {
            _ if self.is_full() => (Uge, zero.clone()),
            (Some(only), _) => (Eq, only.clone()),
            (_, Some(missing)) => (Ne, missing.clone()),
            _ if self.lower.is_signed_min() => (Slt, self.upper.clone()),
            _ if self.lower.is_zero() => (Ult, self.upper.clone()),
            _ if self.upper.is_signed_min() => (Sgt, self.lower.add_i64(-1)),
            _ if self.upper.is_zero() => (Ugt, self.lower.add_i64(-1)),
            _ => return (Ult, self.upper.sub(&self.lower), self.lower.neg()),
        };
        (predicate, bound, zero)
    }

    /// The `x` for which `x opcode y` does not wrap, read as `signed` or not, for any `y` in `other`. It is exact for
    /// `add`, `sub`, `mul` and `shl` when `other` has one member, and empty for other operations.
    pub fn no_wrap_region(opcode: Opcode, other: &Self, signed: bool) -> Self {
        let width = other.width();
        if other.is_empty() {
            return Self::full(width);
        }
        let (zero, all_ones, largest) = (ApInt::zero(width), ApInt::all_ones(width), other.unsigned_max());
        let (min, max) = (ApInt::signed_min(width), ApInt::signed_max(width));
        let (below, above) = (other.signed_min().smin(&zero), other.signed_max().smax(&zero));
        let multiplicands = |factor: &ApInt| match (min.sdiv(factor), max.sdiv(factor)) {
            _ if factor.is_all_ones() => Self::single(min.clone()).inverse(),
            (Some(low), Some(high)) => Self::inclusive(low.smin(&high), &low.smax(&high)),
            _ => Self::full(width),
        };
        match (opcode, signed) {
            (Opcode::Add, false) => Self::new(zero, largest.neg()),
            (Opcode::Add, true) => Self::inclusive(min.sub(&below), &max.sub(&above)),
            (Opcode::Sub, false) => Self::new(largest, zero),
            (Opcode::Sub, true) => Self::inclusive(min.add(&above), &max.add(&below)),
            (Opcode::Mul, false) => Self::inclusive(zero, &all_ones.udiv(&largest).unwrap_or(all_ones)),
            (Opcode::Mul, true) => multiplicands(&below).intersect_preferring(&multiplicands(&above), true),
            (Opcode::Shl, false) => Self::inclusive(zero, &all_ones.lshr(largest.limited(width - 1))),
            (Opcode::Shl, true) => {
                Self::inclusive(min.ashr(largest.limited(width - 1)), &max.ashr(largest.limited(width - 1)))
            }
            _ => Self::empty(width),
        }
    }

    /// Whether `add`, `sub` or `mul` of a member and a member of `other` overflows, read as `signed` or not.
    pub fn overflow(&self, opcode: Opcode, signed: bool, other: &Self) -> Overflow {
        let side = |a: &ApInt, b: &ApInt| {
            let (overflows, low) = match (opcode, signed) {
                (Opcode::Add, false) => (a.uadd_overflow(b).1, false),
                (Opcode::Add, true) => (a.sadd_overflow(b).1, a.is_negative()),
                (Opcode::Sub, false) => (a.ult(b), true),
                (Opcode::Sub, true) => (a.ssub_overflow(b).1, a.is_negative()),
                (Opcode::Mul, false) => (a.umul_overflow(b).1, false),
                (Opcode::Mul, true) => (a.smul_overflow(b).1, a.is_negative() != b.is_negative()),
                _ => return Overflow::Maybe,
            };
            match (overflows, low) {
                (false, _) => Overflow::Never,
                (true, true) => Overflow::AlwaysLow,
                (true, false) => Overflow::AlwaysHigh,
            }
        };
        // These operations take their extremes at the corners.
        let ([a, b], [c, d]) = (self.bounds(signed), other.bounds(signed));
        let first = side(&a, &c);
        if [(&b, &d), (&a, &d), (&b, &c)].iter().all(|(x, y)| side(x, y) == first) { first } else { Overflow::Maybe }
    }

    /// The smallest and largest members, read as `signed` or not.
    pub fn bounds(&self, signed: bool) -> [ApInt; 2] {
        if signed { [self.signed_min(), self.signed_max()] } else { [self.unsigned_min(), self.unsigned_max()] }
    }
}
