//! How each integer operation acts on known bits. Where an operation gives poison, any answer is right.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use lapidary_ir::{Flags, Opcode};

use super::{KnownBits, low_mask};

impl Not for KnownBits {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { zero: self.one, one: self.zero, ..self }
    }
}

impl BitAnd for KnownBits {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self { zero: self.zero | other.zero, one: self.one & other.one, ..self }
    }
}

impl BitOr for KnownBits {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl BitXor for KnownBits {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        self & !other | !self & other
    }
}

impl KnownBits {
    /// The result of any integer binary operation.
    #[inline]
    pub fn binary(self, opcode: Opcode, flags: Flags, other: Self) -> Self {
        let (nuw, nsw, exact) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW), flags.contains(Flags::EXACT));
        match opcode {
            Opcode::And => self & other,
            Opcode::Or => self | other,
            Opcode::Xor => self ^ other,
            Opcode::Add => self.plus(other, nuw, nsw),
            Opcode::Sub => self.minus(other, nuw, nsw),
            Opcode::Mul => self.times(other, nsw),
            Opcode::UDiv => self.udiv(other, exact),
            Opcode::SDiv => self.sdiv(other, exact),
            Opcode::URem => self.urem(other),
            Opcode::SRem => self.srem(other),
            Opcode::Shl => self.shift_left(other, nuw, nsw),
            Opcode::LShr | Opcode::AShr => self.shift_right(other, opcode == Opcode::AShr, exact),
            _ => Self::unknown(self.width),
        }
    }

    /// Truncates, or extends with unknown bits.
    #[inline]
    pub fn resize(self, width: u32) -> Self {
        Self::new(width, self.zero, self.one)
    }

    /// Zero-extends or truncates.
    #[inline]
    pub fn zext_or_trunc(self, width: u32) -> Self {
        Self::new(width, self.zero | !low_mask(self.width), self.one)
    }

    /// Sign-extends or truncates.
    #[inline]
    pub fn sext_or_trunc(self, width: u32) -> Self {
        let extend = |bits: u128| if bits & self.sign_mask() == 0 { bits } else { bits | !self.mask() };
        Self::new(width, extend(self.zero), extend(self.one))
    }

    /// The bits of the smallest and largest sums agree wherever no unknown bit or carry reaches.
    #[inline]
    fn sum(self, other: Self, carry: bool) -> Self {
        let smallest = self.one.wrapping_add(other.one).wrapping_add(carry.into());
        let largest = (!self.zero).wrapping_add(!other.zero).wrapping_add(carry.into());
        let known = self.known() & other.known() & !(smallest ^ largest);
        Self { zero: !smallest & known, one: smallest & known, ..self }
    }

    /// The sum, given which ways it does not wrap.
    #[inline]
    pub fn plus(self, other: Self, nuw: bool, nsw: bool) -> Self {
        if self.is_unknown() && other.is_unknown() {
            return self;
        }
        let mut sum = self.sum(other, false);
        if nuw {
            sum = sum.both(self.at_least(self.one.saturating_add(other.one)));
        }
        if nsw { sum.with_sign_shared_by(self, other) } else { sum }
    }

    /// The difference, given which ways it does not wrap.
    #[inline]
    pub fn minus(self, other: Self, nuw: bool, nsw: bool) -> Self {
        if self.is_unknown() && other.is_unknown() {
            return self;
        }
        let mut difference = self.sum(!other, true);
        if nuw {
            difference = difference.both(self.at_most(self.possible().saturating_sub(other.one)));
        }
        if nsw { difference.with_sign_shared_by(self, !other) } else { difference }
    }

    #[inline]
    fn with_sign_shared_by(self, a: Self, b: Self) -> Self {
        let shared = a.either(b);
        self.with_zeros(shared.zero & self.sign_mask()).with_ones(shared.one & self.sign_mask())
    }

    /// Any number of this width up to `limit`.
    #[inline]
    fn at_most(self, limit: u128) -> Self {
        Self::between(self.width, 0, limit)
    }

    /// Any number of this width from `limit` on.
    #[inline]
    fn at_least(self, limit: u128) -> Self {
        Self::between(self.width, limit.min(self.mask()), self.mask())
    }

    /// The product, given whether it is free of signed wrapping.
    pub fn times(self, other: Self, nsw: bool) -> Self {
        // Writing each factor as its known low bits plus an unknown multiple of a power of two bounds the bits that
        // the unknown parts can reach.
        let (known, other_known) = (self.known().trailing_ones(), other.known().trailing_ones());
        let exact = low_mask((known + other.min_trailing_zeros()).min(other_known + self.min_trailing_zeros()));
        let low = (self.one & low_mask(known)).wrapping_mul(other.one & low_mask(other_known));
        let mut product = Self::new(self.width, !low & exact, low & exact);
        if let Some(largest) = self.possible().checked_mul(other.possible()) {
            product = product.both(self.at_most(largest));
        }
        let is_positive = |bits: Self| bits.is_non_negative() && bits.is_non_zero();
        if nsw && (self ^ other).is_non_negative() {
            product = product.with_zeros(self.sign_mask());
        } else if nsw && (self.is_negative() && is_positive(other) || other.is_negative() && is_positive(self)) {
            product = product.with_ones(self.sign_mask());
        }
        product
    }

    /// The unsigned quotient.
    pub fn udiv(self, other: Self, exact: bool) -> Self {
        self.at_most(self.possible() / other.one.max(1)).with_low_bits_of_quotient(self, other, exact)
    }

    /// The signed quotient.
    pub fn sdiv(self, other: Self, exact: bool) -> Self {
        if self.is_non_negative() && other.is_non_negative() {
            return self.udiv(other, exact);
        }
        let sign = if self.is_negative() && other.is_negative() { self.sign_mask() } else { 0 };
        Self::new(self.width, sign, 0).with_low_bits_of_quotient(self, other, exact)
    }

    fn with_low_bits_of_quotient(self, dividend: Self, divisor: Self, exact: bool) -> Self {
        if !exact {
            return self;
        }
        let zeros = dividend.min_trailing_zeros().saturating_sub(divisor.max_trailing_zeros());
        self.with_zeros(low_mask(zeros)).with_ones(dividend.one & 1)
    }

    /// A remainder keeps the bits of the dividend below the divisor's lowest one.
    fn low_bits_of_remainder(self, divisor: Self) -> Self {
        let kept = low_mask(divisor.min_trailing_zeros());
        Self::new(self.width, self.zero & kept, self.one & kept)
    }

    /// The unsigned remainder.
    pub fn urem(self, other: Self) -> Self {
        self.low_bits_of_remainder(other).both(self.at_most(self.possible().min(other.possible().saturating_sub(1))))
    }

    /// The signed remainder.
    pub fn srem(self, other: Self) -> Self {
        let low = self.low_bits_of_remainder(other);
        if other.is_constant() && other.one.is_power_of_two() {
            let high = !(other.one - 1);
            if low.zero == !high {
                return low.with_zeros(high);
            } else if self.is_negative() && low.is_non_zero() {
                return low.with_ones(high);
            }
        }
        match (self.is_non_negative(), other.is_non_negative()) {
            (true, true) => self.urem(other),
            (true, false) => low.both(self.at_most(self.possible())),
            _ => low,
        }
    }

    /// Shifts left by a known amount.
    #[inline]
    pub fn shl_by(self, amount: u32) -> Self {
        Self::new(self.width, !(!self.zero).unbounded_shl(amount), self.one.unbounded_shl(amount))
    }

    /// Shifts right by a known amount, bringing in zeros.
    #[inline]
    pub fn lshr_by(self, amount: u32) -> Self {
        Self::new(self.width, !self.possible().unbounded_shr(amount), self.one.unbounded_shr(amount))
    }

    /// Shifts right by a known amount, bringing in the sign.
    #[inline]
    pub fn ashr_by(self, amount: u32) -> Self {
        let Self { zero, one, .. } = self.sext_or_trunc(128);
        let shift = |bits: u128| (bits as i128 >> amount.min(127)) as u128;
        Self::new(self.width, shift(zero), shift(one))
    }

    /// What `shift` gives for every amount that these bits allow, up to `limit`.
    #[inline]
    fn for_every_amount(self, limit: u32, shift: impl Fn(u32) -> Self) -> Self {
        if self.is_constant() && self.one <= limit.min(self.width - 1).into() {
            return shift(self.one as u32);
        }
        let limit = self.possible().min(limit.min(self.width - 1).into()) as u32;
        let mut result: Option<Self> = None;
        for amount in self.one.min(128) as u32..=limit {
            if u128::from(amount) & self.known() == self.one {
                let shifted = shift(amount);
                result = Some(result.map_or(shifted, |so_far| so_far.either(shifted)));
                if result.is_some_and(Self::is_unknown) {
                    break;
                }
            }
        }
        result.unwrap_or(Self::exactly(self.width, 0))
    }

    /// The left shift, given which ways it does not wrap.
    pub fn shift_left(self, amount: Self, nuw: bool, nsw: bool) -> Self {
        let limit = if nuw { self.max_leading_zeros() } else { self.width };
        let shifted = amount.for_every_amount(limit, |amount| self.shl_by(amount));
        if nsw { shifted.with_sign_shared_by(self, self) } else { shifted }
    }

    /// The right shift that brings in the sign if `arithmetic`, given whether it drops only zeros.
    pub fn shift_right(self, amount: Self, arithmetic: bool, exact: bool) -> Self {
        let limit = if exact { self.max_trailing_zeros() } else { self.width };
        amount.for_every_amount(limit, |amount| if arithmetic { self.ashr_by(amount) } else { self.lshr_by(amount) })
    }

    /// The larger, as unsigned numbers.
    pub fn umax(self, other: Self) -> Self {
        if self.one >= other.possible() {
            self
        } else if other.one >= self.possible() {
            other
        } else {
            self.either(other).both(self.at_least(self.one.max(other.one)))
        }
    }

    /// The smaller, as unsigned numbers.
    pub fn umin(self, other: Self) -> Self {
        !(!self).umax(!other)
    }

    /// The larger, as signed numbers.
    pub fn smax(self, other: Self) -> Self {
        self.flip_sign().umax(other.flip_sign()).flip_sign()
    }

    /// The smaller, as signed numbers.
    pub fn smin(self, other: Self) -> Self {
        !(!self).smax(!other)
    }

    /// The absolute value, given whether that of the smallest number is poison.
    pub fn abs(self, min_is_poison: bool) -> Self {
        if self.is_non_negative() {
            return self;
        }
        let negated = Self::exactly(self.width, 0).minus(self, false, false);
        let result = if self.is_negative() { negated } else { negated.either(self) };
        let never_min = min_is_poison || self.one & !self.sign_mask() != 0;
        if never_min { result.with_zeros(self.sign_mask()) } else { result }
    }

    /// The bytes in reverse order.
    pub fn swap_bytes(self) -> Self {
        self.reversed(u128::swap_bytes)
    }

    /// The bits in reverse order.
    pub fn reverse_bits(self) -> Self {
        self.reversed(u128::reverse_bits)
    }

    fn reversed(self, reverse: fn(u128) -> u128) -> Self {
        let apply = |bits| reverse(bits).unbounded_shr(128u32.wrapping_sub(self.width));
        Self::new(self.width, apply(self.zero), apply(self.one))
    }
}
