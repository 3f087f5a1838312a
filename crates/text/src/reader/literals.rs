//! Gives numeric literals their values.

use lapidary_ir::{ApFloat, ApInt, Constant, FloatFormat, Type};

use super::cursor::Number;
use super::parser::Parser;
use crate::error::{Error, Result};
use crate::limits;

/// The value of an integer literal, in enough bits to be read as signed.
fn exact_integer(number: Number<'_>) -> Option<ApInt> {
    let width = |digits: &str| u32::try_from(digits.len().checked_mul(4)? + 1).ok();
    match number {
        Number::Decimal(digits) => ApInt::parse_decimal(width(digits)?, digits),
        Number::Hexadecimal { signed, digits } => {
            let value = ApInt::parse_hex(width(digits)?, digits)?;
            // The highest bit that is set is the sign of `s0x...`.
            Some(if signed && !value.is_zero() { value.zext_or_trunc(value.active_bits()) } else { value })
        }
        _ => None,
    }
}

/// A `double` in a narrower format, if nothing is lost. A signaling NaN stays one.
fn narrow(double: u64, format: FloatFormat) -> Option<ApFloat> {
    let fraction_bits = format.precision() - 1;
    if f64::from_bits(double).is_nan() {
        let (fraction, dropped) = (double & ((1 << 52) - 1), 52 - fraction_bits);
        let bits = u128::from(double >> 63 << (format.bits() - 1) | fraction >> dropped);
        let nan = ApFloat::from_bits(format, bits | ApFloat::infinity(format).to_bits());
        return (fraction.trailing_zeros() >= dropped).then_some(nan);
    }
    let (value, exact) = ApFloat::from_bits(FloatFormat::Double, double.into()).convert(format);
    exact.then_some(value)
}

/// The value of `0x` and `digits`, with the letter that names their format.
fn float_bits(letter: Option<u8>, digits: &str) -> Option<ApFloat> {
    let hex =
        |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok().map(u128::from) };
    let (format, bits) = match letter {
        None => (FloatFormat::Double, hex(digits)?),
        Some(b'H') => (FloatFormat::Half, hex(digits)? & 0xffff),
        Some(b'R') => (FloatFormat::BFloat, hex(digits)? & 0xffff),
        Some(b'K') => {
            let (high, low) = digits.split_at(digits.len().min(4));
            (FloatFormat::X87, hex(high)? << 64 | hex(low)?)
        }
        Some(letter) => {
            // The low half comes first.
            let (low, high) = digits.split_at(if digits.len() >= 16 { 16 } else { 0 });
            (if letter == b'L' { FloatFormat::Quad } else { FloatFormat::PpcDouble }, hex(high)? << 64 | hex(low)?)
        }
    };
    Some(ApFloat::from_bits(format, bits))
}

/// The value of a floating-point literal in `format`, if it has one. Rounding a decimal, `f0x` and the names of values
/// that are not finite came with LLVM 23.
fn float_value(number: Number<'_>, format: FloatFormat) -> Option<ApFloat> {
    let from_double = |value: ApFloat| match value.format() {
        written if written == format => Some(value),
        FloatFormat::Double if format.bits() < 64 => narrow(value.to_bits() as u64, format),
        _ => None,
    };
    match number {
        Number::Float(text) => from_double(ApFloat::from_bits(
            FloatFormat::Double,
            text.parse::<f64>().ok()?.to_bits().into(),
        ))
        .or_else(|| {
            ApFloat::parse(format, Some(text).filter(|text| text.len() < 1000)?).filter(|value| value.is_finite())
        }),
        Number::FloatBits { format: Some(b'f'), digits } => {
            let bits = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() * 4 == format.bits() as usize)?;
            Some(ApFloat::from_bits(format, bits))
        }
        Number::FloatBits { format, digits } => from_double(float_bits(format, digits)?),
        Number::NotFinite { negative, name, payload } => {
            let (infinity, nan) = (ApFloat::infinity(format).to_bits(), ApFloat::nan(format).to_bits());
            let fits = |payload: &u128| *payload < nan ^ infinity;
            let payload = payload.map(|digits| u128::from_str_radix(digits, 16).ok().filter(fits));
            let bits = match (name, payload) {
                ("inf", None) => infinity,
                ("qnan", None) => nan,
                ("nan", Some(payload)) => nan | payload?,
                ("snan", Some(Some(payload @ 1..))) => infinity | payload,
                _ => return None,
            };
            let value = ApFloat::from_bits(format, bits);
            Some(if negative { -value } else { value })
        }
        Number::Decimal(_) | Number::Hexadecimal { .. } => None,
    }
}

impl Parser<'_> {
    /// Reads an integer of any size, in enough bits to be read as signed.
    pub(super) fn big_integer(&mut self) -> Result<ApInt> {
        let start = self.input;
        let number = self.input.eat_number().ok_or_else(|| start.expected("an integer"))?;
        self.integer_value(number, start.offset())?.ok_or_else(|| start.expected("an integer"))
    }

    fn integer_value(&self, number: Number<'_>, start: usize) -> Result<Option<ApInt>> {
        if self.input.offset() - start > limits::LITERAL_DIGITS as usize
            && self.input.token_span(start).len() > limits::LITERAL_DIGITS as usize
        {
            return Err(Error::limit("the count of digits", limits::LITERAL_DIGITS, self.input.token_span(start)));
        }
        Ok(exact_integer(number))
    }

    /// Reads an integer that fits in `width` bits, as signed or as unsigned.
    pub(super) fn fitting_integer(&mut self, width: u32) -> Result<ApInt> {
        let start = self.input.offset();
        let value = self.big_integer()?;
        if (if value.is_negative() { value.significant_bits() } else { value.active_bits() }) > width {
            return Err(self.input.invalid_from(start, format!("this number does not fit in `i{width}`")));
        }
        Ok(value.sext_or_trunc(width))
    }

    /// The constant of the integer type `ty` that `value` wraps to.
    #[inline]
    pub(super) fn integer(&mut self, width: u32, value: i64) -> Constant {
        Constant::small_int(width, value).unwrap_or_else(|| {
            let value = ApInt::from_i64(width, value);
            let is_it = |constant| self.cx.as_int(constant).is_some_and(|it| it.width() == width && it == value);
            self.cache.constants.get(&value, is_it, || self.cx.ap_int(value.clone()))
        })
    }

    /// The constant of type `ty` that `number`, which stands at `start`, spells.
    pub(super) fn numeric_constant(&mut self, number: Number<'_>, ty: Type, start: usize) -> Result<Constant> {
        let unfit = |parser: &Self, what: &str| {
            parser.input.invalid_from(start, format!("{what} cannot have the type `{}`", parser.type_name(ty)))
        };
        if let Some(value) = self.integer_value(number, start)? {
            let help = ty.is_float().then(|| "a floating-point number has a point, as in `1.0`".to_owned());
            let width = ty.int_width().ok_or_else(|| unfit(self, "an integer").with_help(help))?;
            return Ok(self.cx.ap_int(value.sext_or_trunc(width)));
        }
        let format = ty.float_format().ok_or_else(|| unfit(self, "a floating-point number"))?;
        let value = float_value(number, format).ok_or_else(|| unfit(self, "this number"))?;
        Ok(self.cache.constants.get(&value, |it| self.cx.as_float(it) == Some(value), || self.cx.float(value)))
    }
}
