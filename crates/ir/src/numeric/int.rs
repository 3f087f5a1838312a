//! The representation of [`ApInt`]: construction, inspection, resizing, parsing and printing.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use num_bigint::{BigInt, BigUint, Sign};

/// An integer of a fixed width, with no sign of its own: operations say how they read it.
///
/// Arithmetic wraps, and both operands must have the same width. A value between `i64::MIN` and `i64::MAX` lives
/// inline whatever its width.
#[derive(Eq)]
pub struct ApInt {
    pub(super) width: u32,
    /// The low 64 bits of the sign-extended value.
    pub(super) word: i64,
    /// The signed value, exactly when `word` cannot hold it.
    pub(super) big: Option<Box<BigInt>>,
}

impl ApInt {
    /// `value`, zero-extended or truncated to `width` bits.
    #[inline]
    pub fn new(width: u32, value: u64) -> Self {
        if width <= 64 { Self::from_i64(width, value as i64) } else { Self::from_i128(width, value.into()) }
    }

    /// `value`, sign-extended or truncated to `width` bits.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        let unused = 64u32.saturating_sub(width);
        Self { width, word: value.wrapping_shl(unused).wrapping_shr(unused), big: None }
    }

    /// `value`, zero-extended or truncated to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 128 { Self::from_i128(width, value as i128) } else { Self::wrap(width, value.into()) }
    }

    /// `value`, sign-extended or truncated to `width` bits.
    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width <= 64 { Self::from_i64(width, value as i64) } else { Self::wide_from_i128(width, value) }
    }

    #[cold]
    fn wide_from_i128(width: u32, value: i128) -> Self {
        let unused = 128u32.saturating_sub(width);
        let value = value << unused >> unused;
        let word = value as i64;
        Self { width, word, big: (i128::from(word) != value).then(|| Box::new(value.into())) }
    }

    /// An `i1`.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::new(1, value.into())
    }

    /// The value of `words`, least significant first, zero-extended or truncated to `width` bits.
    pub fn from_words(width: u32, words: &[u64]) -> Self {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Self::from_le_bytes(width, &bytes)
    }

    /// The value of `bytes`, least significant first, zero-extended or truncated to `width` bits.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if bytes.len() > 16 {
            return Self::wrap(width, BigInt::from_bytes_le(Sign::Plus, bytes));
        }
        Self::from_u128(width, bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte)))
    }

    /// Reads decimal digits after an optional `-`, wrapping to `width` bits.
    pub fn parse_decimal(width: u32, text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        if let Ok(value) = text.parse() {
            return Some(Self::from_i128(width, value));
        }
        let sign = if digits.len() < text.len() { Sign::Minus } else { Sign::Plus };
        Some(Self::wrap(width, BigInt::from_biguint(sign, decimal_value(digits.as_bytes())?)))
    }

    /// Reads hexadecimal digits, with no prefix or sign, wrapping to `width` bits.
    pub fn parse_hex(width: u32, digits: &str) -> Option<Self> {
        if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        Some(Self::wrap(width, BigInt::parse_bytes(digits.as_bytes(), 16)?))
    }

    /// No bit set.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self { width, word: 0, big: None }
    }

    /// The number 1.
    #[inline]
    pub fn one(width: u32) -> Self {
        Self::from_i64(width, 1)
    }

    /// Every bit set: -1, and the largest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The smallest signed value: only the sign bit set.
    #[inline]
    pub fn signed_min(width: u32) -> Self {
        Self::high_bits(width, 1)
    }

    /// The largest signed value.
    #[inline]
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    /// Only bit `index` set.
    #[inline]
    pub fn one_bit(width: u32, index: u32) -> Self {
        Self::one(width).shl(index)
    }

    /// The lowest `count` bits set.
    #[inline]
    pub fn low_bits(width: u32, count: u32) -> Self {
        Self::all_ones(width).shl(count).not()
    }

    /// The highest `count` bits set.
    #[inline]
    pub fn high_bits(width: u32, count: u32) -> Self {
        Self::all_ones(width).shl(width.saturating_sub(count))
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Whether the unsigned value is 1.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_i64() == Some(if self.width == 1 { -1 } else { 1 })
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.to_i64() == Some(-1)
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.big.as_ref().map_or(self.word < 0, |big| big.sign() == Sign::Minus)
    }

    /// Whether the signed value is above zero.
    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    /// Whether only the sign bit is set.
    #[inline]
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() + 1 == self.width
    }

    /// Whether every bit but the sign is set.
    #[inline]
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.trailing_ones() + 1 == self.width
    }

    /// Whether exactly one bit is set.
    #[inline]
    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    /// Whether the value is some ones followed by nothing but zeros, as `-8` is.
    #[inline]
    pub fn is_negated_power_of_two(&self) -> bool {
        self.is_negative() && self.leading_ones() + self.trailing_zeros() == self.width
    }

    /// Whether the set bits are one run that starts at bit 0.
    #[inline]
    pub fn is_mask(&self) -> bool {
        !self.is_zero() && self.leading_zeros() + self.trailing_ones() == self.width
    }

    /// Whether the set bits are one run.
    #[inline]
    pub fn is_shifted_mask(&self) -> bool {
        !self.is_zero() && self.leading_zeros() + self.count_ones() + self.trailing_zeros() == self.width
    }

    /// The index of the only set bit.
    #[inline]
    pub fn exact_log2(&self) -> Option<u32> {
        self.is_power_of_two().then(|| self.trailing_zeros())
    }

    /// Whether bit `index` is set.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        index < self.width && self.big.as_ref().map_or(self.word >> index.min(63) & 1 == 1, |big| big.bit(index.into()))
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        if self.is_negative() {
            self.width - self.not().count_ones_if_not_negative()
        } else {
            self.count_ones_if_not_negative()
        }
    }

    #[inline]
    fn count_ones_if_not_negative(&self) -> u32 {
        self.big.as_ref().map_or(self.word.count_ones(), |big| big.magnitude().count_ones() as u32)
    }

    /// The number of zeros above the highest set bit.
    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    /// The number of ones above the highest clear bit.
    #[inline]
    pub fn leading_ones(&self) -> u32 {
        self.not().leading_zeros()
    }

    /// The number of zeros below the lowest set bit.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        match &self.big {
            None if self.word == 0 => self.width,
            None => self.word.trailing_zeros(),
            Some(big) => big.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The number of ones below the lowest clear bit.
    #[inline]
    pub fn trailing_ones(&self) -> u32 {
        self.not().trailing_zeros()
    }

    /// The number of high bits that equal the sign bit, itself included.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    /// The fewest bits that hold the unsigned value.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        if self.is_negative() {
            return self.width;
        }
        self.big.as_ref().map_or(64 - self.word.leading_zeros(), |big| big.bits() as u32)
    }

    /// The fewest bits that hold the signed value.
    #[inline]
    pub fn significant_bits(&self) -> u32 {
        self.width - self.sign_bits() + 1
    }

    /// The lowest 64 bits, zero-extended.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        self.word as u64 & u64::MAX.unbounded_shr(64u32.saturating_sub(self.width))
    }

    /// The lowest 128 bits, zero-extended.
    #[inline]
    pub fn low_u128(&self) -> u128 {
        if self.width <= 64 { self.low_u64().into() } else { self.wide_low_u128() }
    }

    #[cold]
    fn wide_low_u128(&self) -> u128 {
        let extended = self.big.as_ref().map_or(self.word as u128, |big| {
            let mut digits = big.iter_u64_digits().map(u128::from);
            let magnitude = digits.next().unwrap_or(0) | digits.next().unwrap_or(0) << 64;
            if big.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
        });
        extended & u128::MAX >> 128u32.saturating_sub(self.width)
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        (self.width <= 64 || self.active_bits() <= 64).then(|| self.low_u64())
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.big.is_none().then_some(self.word)
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        (self.width <= 128 || self.active_bits() <= 128).then(|| self.low_u128())
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        self.big.as_deref().map_or(Some(self.word.into()), |big| big.try_into().ok())
    }

    /// The unsigned value, or `limit` if that is smaller.
    #[inline]
    pub fn limited(&self, limit: u32) -> u32 {
        self.to_u64().map_or(limit, |value| value.min(limit.into()) as u32)
    }

    /// The unsigned value in words, least significant first: at least one, and no high word that is zero.
    pub fn to_words(&self) -> Vec<u64> {
        self.to_u64().map_or_else(|| self.unsigned().to_u64_digits().1, |word| vec![word])
    }

    /// The unsigned value in as many bytes as the width needs, least significant first.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.to_words().into_iter().flat_map(u64::to_le_bytes).collect();
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// The unsigned value in decimal. [`Display`](fmt::Display) gives the signed one.
    pub fn to_unsigned_string(&self) -> String {
        self.unsigned().to_string()
    }

    /// Sign-extends or truncates to `width` bits.
    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        if self.big.is_none() || width <= 64 {
            Self::from_i64(width, self.word)
        } else {
            Self::wrap(width, self.signed())
        }
    }

    /// Zero-extends or truncates to `width` bits.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        if self.width <= 64 {
            Self::new(width, self.low_u64())
        } else if width <= self.width || !self.is_negative() {
            self.sext_or_trunc(width)
        } else {
            Self::wrap(width, self.unsigned())
        }
    }

    /// Compares as signed numbers.
    #[inline]
    pub fn signed_cmp(&self, other: &Self) -> Ordering {
        match (&self.big, &other.big) {
            (None, None) => self.word.cmp(&other.word),
            _ => self.cmp_big(other),
        }
    }

    #[cold]
    fn cmp_big(&self, other: &Self) -> Ordering {
        self.signed().cmp(&other.signed())
    }

    /// Compares as unsigned numbers.
    #[inline]
    pub fn unsigned_cmp(&self, other: &Self) -> Ordering {
        match (&self.big, &other.big) {
            (None, None) => (self.word as u64).cmp(&(other.word as u64)),
            _ => self.is_negative().cmp(&other.is_negative()).then_with(|| self.cmp_big(other)),
        }
    }

    #[cold]
    fn clone_big(&self) -> Self {
        Self { big: self.big.clone(), ..*self }
    }

    pub(super) fn signed(&self) -> BigInt {
        self.big.as_deref().map_or_else(|| self.word.into(), BigInt::clone)
    }

    pub(super) fn unsigned(&self) -> BigInt {
        if self.is_negative() { self.signed() + (BigInt::from(1) << self.width) } else { self.signed() }
    }

    /// `value` modulo 2 to the `width`.
    #[cold]
    pub(super) fn wrap(width: u32, mut value: BigInt) -> Self {
        if value.bits() >= width.into() && i128::try_from(&value).is_err() {
            let modulus = BigInt::from(1) << width;
            value &= &modulus - 1;
            if value.bit(width.saturating_sub(1).into()) {
                value -= modulus;
            }
        }
        if let Ok(small) = i128::try_from(&value) {
            return Self::from_i128(width, small);
        }
        let low = value.iter_u64_digits().next().unwrap_or(0) as i64;
        let word = if value.sign() == Sign::Minus { low.wrapping_neg() } else { low };
        Self { width, word, big: Some(Box::new(value)) }
    }
}

impl Clone for ApInt {
    #[inline]
    fn clone(&self) -> Self {
        if self.big.is_none() { Self { big: None, ..*self } } else { self.clone_big() }
    }
}

impl PartialEq for ApInt {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.word == other.word && self.width == other.width && self.signed_cmp(other).is_eq()
    }
}

impl Hash for ApInt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.width, self.word, &self.big).hash(state);
    }
}

/// Splits long numbers in halves, because reading digit by digit is quadratic.
fn decimal_value(digits: &[u8]) -> Option<BigUint> {
    if digits.len() <= 2000 {
        return BigUint::parse_bytes(digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(decimal_value(high)? * BigUint::from(10u8).pow(low.len().try_into().ok()?) + decimal_value(low)?)
}

/// The signed value in decimal.
impl fmt::Display for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.big {
            None => self.word.fmt(f),
            Some(big) => big.fmt(f),
        }
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.width)
    }
}

impl fmt::LowerHex for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::LowerHex::fmt(&self.unsigned(), f)
    }
}

impl fmt::UpperHex for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::UpperHex::fmt(&self.unsigned(), f)
    }
}
