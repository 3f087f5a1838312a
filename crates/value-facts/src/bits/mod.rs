//! What is known of each bit of an integer.

mod query;
mod transfer;

use std::fmt;

use lapidary_ir::{ApInt, IntPredicate};

/// The bits of an integer that are known to be zero and known to be one.
///
/// It is two machine integers, so that the analysis never allocates. Nothing is known of an integer wider than
/// [`MAX_WIDTH`](Self::MAX_WIDTH). A bit known both ways means that the value is poison or unreachable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits known to be zero.
    pub zero: u128,
    /// The bits known to be one.
    pub one: u128,
    width: u32,
}

/// The lowest `count` bits.
#[inline]
pub fn low_mask(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

impl KnownBits {
    /// The widest integer of which anything can be known.
    pub const MAX_WIDTH: u32 = 128;

    /// These masks, cut to `width` bits.
    #[inline]
    pub fn new(width: u32, zero: u128, one: u128) -> Self {
        let mask = Self::unknown(width).mask();
        Self { zero: zero & mask, one: one & mask, width }
    }

    /// Nothing known.
    #[inline]
    pub fn unknown(width: u32) -> Self {
        Self { zero: 0, one: 0, width }
    }

    /// The low `width` bits of `value`.
    #[inline]
    pub fn exactly(width: u32, value: u128) -> Self {
        Self::new(width, !value, value)
    }

    /// Every bit of `value`.
    #[inline]
    pub fn of(value: &ApInt) -> Self {
        Self::exactly(value.width(), value.low_u128())
    }

    /// What all numbers from `low` up to `high` share.
    #[inline]
    pub fn between(width: u32, low: u128, high: u128) -> Self {
        let shared = !low_mask(128 - (low ^ high).leading_zeros());
        Self::new(width, !low & shared, low & shared)
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The bits that can be known: all of them, or none past [`MAX_WIDTH`](Self::MAX_WIDTH).
    #[inline]
    pub fn mask(self) -> u128 {
        u128::MAX.unbounded_shr(128u32.wrapping_sub(self.width))
    }

    /// The sign bit, if it can be known.
    #[inline]
    pub fn sign_mask(self) -> u128 {
        1u128.unbounded_shl(self.width.wrapping_sub(1))
    }

    /// The highest `count` bits, if they can be known.
    #[inline]
    pub fn high_mask(self, count: u32) -> u128 {
        self.mask() & !self.mask().unbounded_shr(count)
    }

    /// The bits that are known either way.
    #[inline]
    pub fn known(self) -> u128 {
        self.zero | self.one
    }

    /// The bits that may be one.
    #[inline]
    pub(crate) fn possible(self) -> u128 {
        !self.zero & self.mask()
    }

    /// Whether nothing is known.
    #[inline]
    pub fn is_unknown(self) -> bool {
        self.known() == 0
    }

    /// Whether some bit is known both ways.
    #[inline]
    pub fn has_conflict(self) -> bool {
        self.zero & self.one != 0
    }

    /// Whether every bit is known.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.known() == self.mask() && !self.is_unknown()
    }

    /// The value, if every bit is known.
    #[inline]
    pub fn constant(self) -> Option<ApInt> {
        self.is_constant().then(|| self.ones())
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.is_constant() && self.one == 0
    }

    /// Whether some bit is one.
    #[inline]
    pub fn is_non_zero(self) -> bool {
        self.one != 0
    }

    /// Whether the sign bit is one.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.one & self.sign_mask() != 0
    }

    /// Whether the sign bit is zero.
    #[inline]
    pub fn is_non_negative(self) -> bool {
        self.zero & self.sign_mask() != 0
    }

    /// The bits known to be zero.
    #[inline]
    pub fn zeros(self) -> ApInt {
        ApInt::from_u128(self.width, self.zero)
    }

    /// The bits known to be one.
    #[inline]
    pub fn ones(self) -> ApInt {
        ApInt::from_u128(self.width, self.one)
    }

    /// The smallest unsigned value.
    #[inline]
    pub fn unsigned_min(self) -> ApInt {
        self.ones()
    }

    /// The largest unsigned value.
    #[inline]
    pub fn unsigned_max(self) -> ApInt {
        self.zeros().not()
    }

    /// The smallest signed value.
    pub fn signed_min(self) -> ApInt {
        self.flip_sign().unsigned_min().xor(&ApInt::signed_min(self.width))
    }

    /// The largest signed value.
    pub fn signed_max(self) -> ApInt {
        self.flip_sign().unsigned_max().xor(&ApInt::signed_min(self.width))
    }

    /// Maps signed order onto unsigned order.
    #[inline]
    pub(crate) fn flip_sign(self) -> Self {
        self ^ Self::exactly(self.width, self.sign_mask())
    }

    #[inline]
    fn leading(self, bits: u128) -> u32 {
        bits.unbounded_shl(128u32.wrapping_sub(self.width)).leading_ones()
    }

    /// How many high bits are known to be zero.
    #[inline]
    pub fn min_leading_zeros(self) -> u32 {
        self.leading(self.zero)
    }

    /// How many high bits are known to be one.
    #[inline]
    pub fn min_leading_ones(self) -> u32 {
        self.leading(self.one)
    }

    /// How many low bits are known to be zero.
    #[inline]
    pub fn min_trailing_zeros(self) -> u32 {
        self.zero.trailing_ones()
    }

    /// How many high bits may be zero.
    #[inline]
    pub fn max_leading_zeros(self) -> u32 {
        self.width - (128 - self.one.leading_zeros())
    }

    /// How many low bits may be zero.
    #[inline]
    pub fn max_trailing_zeros(self) -> u32 {
        if self.one == 0 { self.width } else { self.one.trailing_zeros() }
    }

    /// How many high bits are known to equal the sign bit, itself included.
    #[inline]
    pub fn min_sign_bits(self) -> u32 {
        self.min_leading_zeros().max(self.min_leading_ones()).max(1)
    }

    /// The most bits that the unsigned value can need.
    #[inline]
    pub fn max_active_bits(self) -> u32 {
        self.width - self.min_leading_zeros()
    }

    /// How many bits may be one.
    #[inline]
    pub fn max_population(self) -> u32 {
        self.width - self.zero.count_ones()
    }

    /// What is known of a value that is either this one or `other`.
    #[inline]
    pub fn either(self, other: Self) -> Self {
        Self { zero: self.zero & other.zero, one: self.one & other.one, ..self }
    }

    /// What is known of a value of which both this and `other` are true.
    #[inline]
    pub fn both(self, other: Self) -> Self {
        Self { zero: self.zero | other.zero, one: self.one | other.one, ..self }
    }

    /// Adds that the bits of `mask` are zero.
    #[inline]
    pub fn with_zeros(self, mask: u128) -> Self {
        Self { zero: self.zero | mask & self.mask(), ..self }
    }

    /// Adds that the bits of `mask` are one.
    #[inline]
    pub fn with_ones(self, mask: u128) -> Self {
        Self { one: self.one | mask & self.mask(), ..self }
    }

    /// Forgets everything if some bit is known both ways.
    #[inline]
    pub fn without_conflict(self) -> Self {
        if self.has_conflict() { Self::unknown(self.width) } else { self }
    }

    /// The result of a comparison, if the bits decide it.
    pub fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        use IntPredicate::*;
        if self.width > Self::MAX_WIDTH {
            return None;
        }
        match predicate {
            Eq if self.one & other.zero != 0 || self.zero & other.one != 0 => Some(false),
            Eq => (self.is_constant() && other.is_constant()).then_some(true),
            Ult if self.possible() < other.one => Some(true),
            Ult => (self.one >= other.possible()).then_some(false),
            Slt => self.flip_sign().compare(Ult, other.flip_sign()),
            Ugt | Sgt => other.compare(predicate.swapped(), self),
            Ne | Uge | Ule | Sge | Sle => self.compare(predicate.inverse(), other).map(|holds| !holds),
        }
    }
}

impl fmt::Debug for KnownBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.width.min(Self::MAX_WIDTH)).rev().try_for_each(|bit| {
            f.write_str(["?", "0", "1", "!"][(self.zero >> bit & 1 | (self.one >> bit & 1) << 1) as usize])
        })
    }
}
