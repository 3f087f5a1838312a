//! Arithmetic, logic and comparisons on [`ApInt`].

use num_bigint::BigInt;

use super::ApInt;

macro_rules! comparisons {
    ($($name:ident: $order:ident $test:ident, $doc:literal;)*) => {$(
        #[doc = $doc]
        #[inline]
        pub fn $name(&self, other: &Self) -> bool {
            self.$order(other).$test()
        }
    )*};
}

impl ApInt {
    comparisons! {
        ult: unsigned_cmp is_lt, "Unsigned `<`.";
        ule: unsigned_cmp is_le, "Unsigned `<=`.";
        ugt: unsigned_cmp is_gt, "Unsigned `>`.";
        uge: unsigned_cmp is_ge, "Unsigned `>=`.";
        slt: signed_cmp is_lt, "Signed `<`.";
        sle: signed_cmp is_le, "Signed `<=`.";
        sgt: signed_cmp is_gt, "Signed `>`.";
        sge: signed_cmp is_ge, "Signed `>=`.";
    }

    /// Applies an operation, given in three sizes. On two `i64` values, its result must fit an `i128`.
    #[inline(always)]
    fn combine(
        &self,
        other: &Self,
        word: impl Fn(i64, i64) -> i64,
        double_word: fn(i128, i128) -> i128,
        large: fn(BigInt, BigInt) -> BigInt,
    ) -> Self {
        debug_assert_eq!(self.width, other.width, "operands differ in width");
        if self.width <= 64 {
            Self::from_i64(self.width, word(self.word, other.word))
        } else {
            self.combine_wide(other, double_word, large)
        }
    }

    #[cold]
    fn combine_wide(&self, other: &Self, small: fn(i128, i128) -> i128, large: fn(BigInt, BigInt) -> BigInt) -> Self {
        if self.big.is_none() && other.big.is_none() {
            Self::from_i128(self.width, small(self.word.into(), other.word.into()))
        } else {
            Self::wrap(self.width, large(self.signed(), other.signed()))
        }
    }

    /// Keeps the big-number path of a shift out of its callers.
    #[cold]
    fn wide(&self, operation: impl FnOnce(&Self) -> BigInt) -> Self {
        Self::wrap(self.width, operation(self))
    }

    /// The wrapping sum.
    #[inline]
    pub fn add(&self, other: &Self) -> Self {
        self.combine(other, i64::wrapping_add, |a, b| a + b, |a, b| a + b)
    }

    /// The wrapping difference.
    #[inline]
    pub fn sub(&self, other: &Self) -> Self {
        self.combine(other, i64::wrapping_sub, |a, b| a - b, |a, b| a - b)
    }

    /// The wrapping product.
    #[inline]
    pub fn mul(&self, other: &Self) -> Self {
        self.combine(other, i64::wrapping_mul, |a, b| a * b, |a, b| a * b)
    }

    /// The bits set in both.
    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b, |a, b| a & b)
    }

    /// The bits set in either.
    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b, |a, b| a | b)
    }

    /// The bits set in exactly one.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Every bit flipped.
    #[inline]
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width))
    }

    /// The wrapping negation.
    #[inline]
    pub fn neg(&self) -> Self {
        Self::zero(self.width).sub(self)
    }

    /// The wrapping absolute value.
    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The wrapping sum with a small signed number.
    #[inline]
    pub fn add_i64(&self, amount: i64) -> Self {
        self.add(&Self::from_i64(self.width, amount))
    }

    /// Whether some bit is set in both.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        !self.and(other).is_zero()
    }

    /// Whether every set bit is also set in `other`.
    #[inline]
    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.and(other) == *self
    }

    /// The unsigned quotient, unless `other` is zero.
    #[inline]
    pub fn udiv(&self, other: &Self) -> Option<Self> {
        if self.width <= 64 {
            return Some(Self::new(self.width, self.low_u64().checked_div(other.low_u64())?));
        }
        Some(Self::wrap(self.width, self.unsigned().checked_div(&other.unsigned())?))
    }

    /// The unsigned remainder, unless `other` is zero.
    #[inline]
    pub fn urem(&self, other: &Self) -> Option<Self> {
        Some(self.sub(&self.udiv(other)?.mul(other)))
    }

    /// The signed quotient, rounded toward zero, unless `other` is zero. The smallest value over -1 wraps.
    #[inline]
    pub fn sdiv(&self, other: &Self) -> Option<Self> {
        (!other.is_zero()).then(|| self.combine(other, i64::wrapping_div, |a, b| a / b, |a, b| a / b))
    }

    /// The signed remainder, with the sign of `self`, unless `other` is zero.
    #[inline]
    pub fn srem(&self, other: &Self) -> Option<Self> {
        (!other.is_zero()).then(|| self.combine(other, i64::wrapping_rem, |a, b| a % b, |a, b| a % b))
    }

    /// Shifts left. The width or more gives zero.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        if amount >= self.width {
            Self::zero(self.width)
        } else if self.width <= 64 {
            Self::from_i64(self.width, self.word << amount)
        } else {
            self.wide(|value| value.signed() << amount)
        }
    }

    /// Shifts zeros in from the left. The width or more gives zero.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        if self.width <= 64 {
            Self::new(self.width, self.low_u64().unbounded_shr(amount))
        } else {
            self.wide(|value| value.unsigned() >> amount)
        }
    }

    /// Shifts copies of the sign bit in from the left.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        match &self.big {
            None => Self::from_i64(self.width, self.word >> amount.min(63)),
            Some(_) => self.wide(|value| value.signed() >> amount),
        }
    }

    /// The high half of `self:low` shifted left by `amount` modulo the width.
    pub fn funnel_shl(&self, low: &Self, amount: u32) -> Self {
        let amount = amount % self.width.max(1);
        self.shl(amount).or(&low.lshr(self.width - amount))
    }

    /// The low half of `self:low` shifted right by `amount` modulo the width.
    pub fn funnel_shr(&self, low: &Self, amount: u32) -> Self {
        let amount = amount % self.width.max(1);
        self.shl(self.width - amount).or(&low.lshr(amount))
    }

    /// The `width` bits that start at bit `offset`.
    pub fn extract_bits(&self, offset: u32, width: u32) -> Self {
        self.lshr(offset).zext_or_trunc(width)
    }

    /// The bytes in reverse order. The width must be a multiple of 8.
    pub fn swap_bytes(&self) -> Self {
        let mut bytes = self.to_le_bytes();
        bytes.reverse();
        Self::from_le_bytes(self.width, &bytes)
    }

    /// The bits in reverse order.
    pub fn reverse_bits(&self) -> Self {
        let bytes: Vec<u8> = self.to_le_bytes().into_iter().rev().map(u8::reverse_bits).collect();
        let padded = self.width.next_multiple_of(8);
        Self::from_le_bytes(padded, &bytes).extract_bits(padded - self.width, self.width)
    }

    /// The smaller, as unsigned numbers.
    #[inline]
    pub fn umin(&self, other: &Self) -> Self {
        if self.ult(other) { self } else { other }.clone()
    }

    /// The larger, as unsigned numbers.
    #[inline]
    pub fn umax(&self, other: &Self) -> Self {
        if self.ugt(other) { self } else { other }.clone()
    }

    /// The smaller, as signed numbers.
    #[inline]
    pub fn smin(&self, other: &Self) -> Self {
        if self.slt(other) { self } else { other }.clone()
    }

    /// The larger, as signed numbers.
    #[inline]
    pub fn smax(&self, other: &Self) -> Self {
        if self.sgt(other) { self } else { other }.clone()
    }

    /// The wrapping sum, and whether it overflowed as unsigned.
    #[inline]
    pub fn uadd_overflow(&self, other: &Self) -> (Self, bool) {
        let sum = self.add(other);
        let overflow = sum.ult(other);
        (sum, overflow)
    }

    /// The wrapping sum, and whether it overflowed as signed.
    #[inline]
    pub fn sadd_overflow(&self, other: &Self) -> (Self, bool) {
        let sum = self.add(other);
        let overflow = self.is_negative() == other.is_negative() && sum.is_negative() != self.is_negative();
        (sum, overflow)
    }

    /// The wrapping difference, and whether it overflowed as unsigned.
    #[inline]
    pub fn usub_overflow(&self, other: &Self) -> (Self, bool) {
        (self.sub(other), self.ult(other))
    }

    /// The wrapping difference, and whether it overflowed as signed.
    #[inline]
    pub fn ssub_overflow(&self, other: &Self) -> (Self, bool) {
        let difference = self.sub(other);
        let overflow = self.is_negative() != other.is_negative() && difference.is_negative() != self.is_negative();
        (difference, overflow)
    }

    /// The wrapping product, and whether it overflowed as unsigned.
    #[inline]
    pub fn umul_overflow(&self, other: &Self) -> (Self, bool) {
        let overflow = if self.width <= 64 {
            (u128::from(self.low_u64()) * u128::from(other.low_u64())) >> self.width != 0
        } else {
            (self.unsigned() * other.unsigned()).bits() > self.width.into()
        };
        (self.mul(other), overflow)
    }

    /// The wrapping product, and whether it overflowed as signed.
    #[inline]
    pub fn smul_overflow(&self, other: &Self) -> (Self, bool) {
        let product = self.mul(other);
        let overflow = if self.width <= 64 {
            i128::from(self.word) * i128::from(other.word) != product.word.into()
        } else {
            self.signed() * other.signed() != product.signed()
        };
        (product, overflow)
    }

    /// The left shift, and whether it lost a set bit or went as far as the width.
    #[inline]
    pub fn ushl_overflow(&self, amount: u32) -> (Self, bool) {
        (self.shl(amount), amount >= self.width || amount > self.leading_zeros())
    }

    /// The left shift, and whether it changed the signed value's sign or lost a significant bit.
    #[inline]
    pub fn sshl_overflow(&self, amount: u32) -> (Self, bool) {
        (self.shl(amount), amount >= self.sign_bits())
    }

    /// The unsigned sum, clamped.
    pub fn uadd_sat(&self, other: &Self) -> Self {
        Self::clamp_unsigned(self.uadd_overflow(other))
    }

    /// The unsigned difference, clamped.
    pub fn usub_sat(&self, other: &Self) -> Self {
        self.umax(other).sub(other)
    }

    /// The signed sum, clamped.
    pub fn sadd_sat(&self, other: &Self) -> Self {
        self.clamp_toward_sign(self.sadd_overflow(other))
    }

    /// The signed difference, clamped.
    pub fn ssub_sat(&self, other: &Self) -> Self {
        self.clamp_toward_sign(self.ssub_overflow(other))
    }

    /// The unsigned left shift, clamped.
    pub fn ushl_sat(&self, amount: u32) -> Self {
        Self::clamp_unsigned(self.ushl_overflow(amount))
    }

    /// The signed left shift, clamped.
    pub fn sshl_sat(&self, amount: u32) -> Self {
        self.clamp_toward_sign(self.sshl_overflow(amount))
    }

    fn clamp_unsigned((value, overflow): (Self, bool)) -> Self {
        if overflow { Self::all_ones(value.width) } else { value }
    }

    fn clamp_toward_sign(&self, (value, overflow): (Self, bool)) -> Self {
        match (overflow, self.is_negative()) {
            (false, _) => value,
            (true, true) => Self::signed_min(self.width),
            (true, false) => Self::signed_max(self.width),
        }
    }

    /// The greatest common divisor of the unsigned values.
    pub fn gcd(&self, other: &Self) -> Self {
        let (mut a, mut b) = (self.clone(), other.clone());
        while let Some(remainder) = a.urem(&b) {
            (a, b) = (b, remainder);
        }
        a
    }

    /// The number whose wrapping product with this one is 1. Only odd numbers have one.
    pub fn multiplicative_inverse(&self) -> Option<Self> {
        if !self.bit(0) {
            return None;
        }
        // Each step of Newton's method doubles the number of correct low bits.
        let mut inverse = self.clone();
        while !self.mul(&inverse).is_one() {
            inverse = inverse.mul(&self.mul(&inverse).neg().add_i64(2));
        }
        Some(inverse)
    }
}
