//! Floats of every IR format, computed in software so that results do not depend on the host.

use std::cmp::Ordering;
use std::fmt;

use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd, ieee, ppc};

use super::ApInt;

/// The encoding of a floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    /// `half`
    Half,
    /// `bfloat`
    BFloat,
    /// `float`
    Single,
    /// `double`
    Double,
    /// `x86_fp80`
    X87,
    /// `fp128`
    Quad,
    /// `ppc_fp128`: the sum of two doubles, the larger in the low 64 bits.
    PpcDouble,
}

/// Evaluates `$body` with `$F` naming the software float type of `$format`.
macro_rules! with_format {
    ($format:expr, $F:ident => $body:expr) => {
        with_format!(@each $format, $F, $body, Half ieee::Half, BFloat ieee::BFloat, Single ieee::Single,
            Double ieee::Double, X87 ieee::X87DoubleExtended, Quad ieee::Quad, PpcDouble ppc::DoubleDouble)
    };
    (@each $format:expr, $F:ident, $body:expr, $($variant:ident $ty:ty),*) => {
        match $format {
            $(FloatFormat::$variant => {
                type $F = $ty;
                $body
            })*
        }
    };
}

impl FloatFormat {
    /// The size of the encoding.
    pub fn bits(self) -> u32 {
        with_format!(self, F => F::BITS as u32)
    }

    /// The number of significand bits, the leading one included.
    pub fn precision(self) -> u32 {
        with_format!(self, F => F::PRECISION as u32)
    }

    /// The exponent of the largest finite value.
    pub fn max_exponent(self) -> i32 {
        with_format!(self, F => F::MAX_EXP)
    }

    /// The exponent of the smallest normal value.
    pub fn min_exponent(self) -> i32 {
        with_format!(self, F => F::MIN_EXP)
    }

    /// Whether `other` holds every value of this format exactly.
    pub fn fits_in(self, other: Self) -> bool {
        self == other
            || self != Self::PpcDouble
                && self.precision() <= other.precision()
                && self.max_exponent() <= other.max_exponent()
    }
}

/// How a value is rounded to an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest, and to the even one of two.
    NearestEven,
    /// To the nearest, and to the one of two that is farther from zero.
    NearestAway,
    /// Toward positive infinity.
    Up,
    /// Toward negative infinity.
    Down,
    /// Toward zero.
    TowardZero,
}

/// A floating-point value. `==` compares encodings; [`compare`](Self::compare) compares numbers.
///
/// Arithmetic rounds to nearest, and its operands must have the same format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ApFloat {
    format: FloatFormat,
    /// The low and high words: a `u128` would raise the alignment of every constant.
    words: [u64; 2],
}

macro_rules! class_tests {
    ($($name:ident: $doc:literal;)*) => {$(
        #[doc = $doc]
        pub fn $name(self) -> bool {
            with_format!(self.format, F => self.get::<F>().$name())
        }
    )*};
}

macro_rules! binary_operations {
    ($($trait:ident $name:ident $operator:tt,)*) => {$(
        impl std::ops::$trait for ApFloat {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                with_format!(self.format, F => self.with((self.get::<F>() $operator other.get::<F>()).value))
            }
        }
    )*};
}

binary_operations! { Add add +, Sub sub -, Mul mul *, Div div /, Rem rem %, }

/// Flips the sign, of a NaN too.
impl std::ops::Neg for ApFloat {
    type Output = Self;

    fn neg(self) -> Self {
        let signs = match self.format {
            FloatFormat::PpcDouble if self.words[1] << 1 != 0 => 1 << 63 | 1 << 127,
            FloatFormat::PpcDouble => 1 << 63,
            format => 1 << (format.bits() - 1),
        };
        Self::from_bits(self.format, self.to_bits() ^ signs)
    }
}

impl ApFloat {
    /// The value that the low bits of `bits` encode.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        let bits = bits & u128::MAX >> (128 - format.bits());
        Self { format, words: [bits as u64, (bits >> 64) as u64] }
    }

    /// The encoding.
    #[inline]
    pub fn to_bits(self) -> u128 {
        u128::from(self.words[0]) | u128::from(self.words[1]) << 64
    }

    /// The format.
    #[inline]
    pub fn format(self) -> FloatFormat {
        self.format
    }

    fn get<F: Float>(self) -> F {
        F::from_bits(self.to_bits())
    }

    fn with(self, value: impl Float) -> Self {
        Self::from_bits(self.format, value.to_bits())
    }

    /// Positive zero.
    pub fn zero(format: FloatFormat) -> Self {
        Self::from_bits(format, 0)
    }

    /// The number 1.
    pub fn one(format: FloatFormat) -> Self {
        Self::from_f64(format, 1.0)
    }

    /// Positive infinity.
    pub fn infinity(format: FloatFormat) -> Self {
        Self::from_bits(format, with_format!(format, F => F::INFINITY.to_bits()))
    }

    /// The positive quiet NaN with no payload.
    pub fn nan(format: FloatFormat) -> Self {
        Self::from_bits(format, with_format!(format, F => F::NAN.to_bits()))
    }

    /// The largest finite value.
    pub fn largest(format: FloatFormat) -> Self {
        Self::from_bits(format, with_format!(format, F => F::largest().to_bits()))
    }

    /// The smallest positive normal value.
    pub fn smallest_normal(format: FloatFormat) -> Self {
        Self::from_bits(format, with_format!(format, F => F::smallest_normalized().to_bits()))
    }

    /// The value nearest to `value`.
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        Self::from_bits(FloatFormat::Double, value.to_bits().into()).convert(format).0
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatFormat::Double).0.words[0])
    }

    /// Reads a decimal or C hexadecimal number, rounding to nearest.
    pub fn parse(format: FloatFormat, text: &str) -> Option<Self> {
        let bits = with_format!(format, F => F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits());
        Some(Self::from_bits(format, bits))
    }

    class_tests! {
        is_zero: "Whether this is a zero of either sign.";
        is_pos_zero: "Whether this is +0.";
        is_neg_zero: "Whether this is -0.";
        is_negative: "Whether the sign bit is set, as it may be in a zero or a NaN.";
        is_nan: "Whether this is a NaN.";
        is_signaling: "Whether this is a signaling NaN.";
        is_infinite: "Whether this is an infinity of either sign.";
        is_finite: "Whether this is neither an infinity nor a NaN.";
        is_denormal: "Whether this is subnormal.";
        is_normal: "Whether this is finite, and neither zero nor subnormal.";
        is_integer: "Whether this is a whole number.";
    }

    /// Whether this is exactly `value`, with the same sign.
    pub fn is_exactly(self, value: f64) -> bool {
        Self::from_bits(FloatFormat::Double, value.to_bits().into()).convert(self.format) == (self, true)
    }

    /// The numeric order, or `None` if either is a NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        with_format!(self.format, F => self.get::<F>().partial_cmp(&other.get()))
    }

    /// Clears the sign.
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// This magnitude with the sign of `other`.
    pub fn copy_sign(self, other: Self) -> Self {
        if self.is_negative() == other.is_negative() { self } else { -self }
    }

    /// A signaling NaN made quiet; any other value unchanged.
    pub fn quieted(self) -> Self {
        if self.is_signaling() { self + self } else { self }
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        with_format!(self.format, F => self.with(self.get::<F>().mul_add(factor.get(), addend.get()).value))
    }

    /// Rounds to a whole number.
    pub fn round_to_integral(self, rounding: Rounding) -> Self {
        let round = match rounding {
            Rounding::NearestEven => Round::NearestTiesToEven,
            Rounding::NearestAway => Round::NearestTiesToAway,
            Rounding::Up => Round::TowardPositive,
            Rounding::Down => Round::TowardNegative,
            Rounding::TowardZero => Round::TowardZero,
        };
        with_format!(self.format, F => self.with(self.get::<F>().round_to_integral(round).value))
    }

    /// The next value toward positive infinity.
    pub fn next_up(self) -> Self {
        with_format!(self.format, F => self.with(self.get::<F>().next_up().value))
    }

    /// `1 / self`, if that is exact and normal.
    pub fn exact_inverse(self) -> Option<Self> {
        with_format!(self.format, F => self.get::<F>().get_exact_inverse().map(|inverse| self.with(inverse)))
    }

    /// `self` times 2 to the `exponent`.
    pub fn scale(self, exponent: i32) -> Self {
        with_format!(self.format, F => self.with(self.get::<F>().scalbn(exponent)))
    }

    /// A fraction in `[0.5, 1)` and the exponent that scales it back. The exponent of a zero, an infinity or a NaN
    /// is 0.
    pub fn frexp(self) -> (Self, i32) {
        let mut exponent = 0;
        let fraction = with_format!(self.format, F => self.with(self.get::<F>().frexp(&mut exponent)));
        (fraction, if self.is_finite() { exponent } else { 0 })
    }

    /// The nearest value in `format`, and whether nothing was lost. A signaling NaN becomes quiet, which is a loss.
    pub fn convert(self, format: FloatFormat) -> (Self, bool) {
        if format == self.format {
            return (self, true);
        }
        if self.format == FloatFormat::PpcDouble {
            let [high, low] = self.words.map(|word| ieee::Double::from_bits(word.into()));
            let [high, low] = [high, low].map(|half| convert::<_, ieee::Quad>(half).0);
            let sum = if low.is_zero() { Status::OK.and(high) } else { high + low };
            let (value, exact) = Self::from_bits(FloatFormat::Quad, sum.value.to_bits()).convert(format);
            return (value, exact && sum.status == Status::OK);
        }
        // Quad holds every other format exactly, so the value is rounded only once.
        let (wide, widened_exactly): (ieee::Quad, bool) = match self.format {
            FloatFormat::Half => convert(self.get::<ieee::Half>()),
            FloatFormat::BFloat => convert(self.get::<ieee::BFloat>()),
            FloatFormat::Single => convert(self.get::<ieee::Single>()),
            FloatFormat::Double => convert(self.get::<ieee::Double>()),
            FloatFormat::X87 => convert(self.get::<ieee::X87DoubleExtended>()),
            FloatFormat::Quad | FloatFormat::PpcDouble => (self.get(), true),
        };
        let (bits, exact) = match format {
            FloatFormat::Half => narrow::<ieee::Half>(wide),
            FloatFormat::BFloat => narrow::<ieee::BFloat>(wide),
            FloatFormat::Single => narrow::<ieee::Single>(wide),
            FloatFormat::Double => narrow::<ieee::Double>(wide),
            FloatFormat::X87 => narrow::<ieee::X87DoubleExtended>(wide),
            FloatFormat::Quad => (wide.to_bits(), true),
            FloatFormat::PpcDouble => match convert::<_, ieee::Double>(wide) {
                (high, exact) if exact || !high.is_finite() => (high.to_bits(), exact),
                (high, _) => {
                    let (low, exact) = narrow::<ieee::Double>((wide - convert(high).0).value);
                    (high.to_bits() | low << 64, exact)
                }
            },
        };
        (Self::from_bits(format, bits), exact && widened_exactly)
    }

    /// The value nearest to an integer, and whether it is exact.
    pub fn from_int(format: FloatFormat, value: &ApInt, signed: bool) -> (Self, bool) {
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.neg() } else { value.clone() };
        // Bits beyond the first 128 matter to rounding only by being set or not.
        let dropped = magnitude.active_bits().saturating_sub(128);
        let kept = magnitude.lshr(dropped).low_u128() | u128::from(magnitude.trailing_zeros() < dropped);
        let StatusAnd { status, value: bits } = with_format!(format, F => F::from_u128(kept).map(Float::to_bits));
        let result = Self::from_bits(format, bits).scale(dropped as i32);
        (if negative { -result } else { result }, status == Status::OK && result.is_finite())
    }

    /// The integer toward zero and whether it is exact, or `None` if it does not fit `width` bits.
    pub fn to_int(self, width: u32, signed: bool) -> Option<(ApInt, bool)> {
        if !self.is_finite() {
            return None;
        }
        let dropped = (self.frexp().1 - 127).max(0);
        let mut exact = false;
        let scaled = self.abs().scale(-dropped);
        let kept = with_format!(self.format, F => scaled.get::<F>().to_u128_r(128, Round::TowardZero, &mut exact));
        let magnitude = ApInt::from_u128(129 + dropped as u32, kept.value).shl(dropped as u32);
        let value = if self.is_negative() { magnitude.neg() } else { magnitude };
        let fits = if signed {
            value.significant_bits() <= width
        } else {
            !value.is_negative() && value.active_bits() <= width
        };
        fits.then(|| (value.sext_or_trunc(width), exact))
    }
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> (To, bool) {
    let mut lost = false;
    let result = value.convert(&mut lost);
    (result.value, !lost && result.status == Status::OK)
}

fn narrow<To: Float>(value: ieee::Quad) -> (u128, bool)
where
    ieee::Quad: FloatConvert<To>,
{
    let (result, exact) = convert(value);
    (result.to_bits(), exact)
}

/// Decimal, honouring the formatter's precision, width and `#` as `rustc_apfloat` does.
impl fmt::Display for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_format!(self.format, F => fmt::Display::fmt(&self.get::<F>(), f))
    }
}

impl fmt::Debug for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {self}", self.format)
    }
}
