//! Floating-point constants: in decimal where six digits are exact, and otherwise by their bits.

use num_bigint::BigUint;

use super::Printer;
use crate::{ApFloat, FloatFormat};

const DIGITS: usize = 6;

/// The `double` that equals a `float`. A NaN keeps its payload, which a cast would not promise.
fn widen(bits: u32) -> f64 {
    let (single, bits) = (f32::from_bits(bits), u64::from(bits));
    if single.is_nan() {
        f64::from_bits(bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
    } else {
        single.into()
    }
}

/// The leading digits of a positive number, and the power of ten of the first.
///
/// LLVM cuts the exact digits down by an estimate before it rounds them, so it finds no decimal form for some numbers
/// that have one, such as 0.7. Doing the same keeps the output identical.
fn leading_digits(value: f64) -> (u64, i64) {
    let (field, fraction) = ((value.to_bits() >> 52) as i64, value.to_bits() & ((1 << 52) - 1));
    let significand = if field == 0 { fraction } else { fraction | 1 << 52 };
    let twos = field.max(1) - 1075 + i64::from(significand.trailing_zeros());
    let odd = BigUint::from(significand >> significand.trailing_zeros());
    let exact = if twos >= 0 { odd << twos } else { odd * BigUint::from(5u8).pow(-twos as u32) };
    let cut = exact.bits().saturating_sub(20) * 59 / 196;
    let mut digits = u64::try_from(exact / BigUint::from(10u8).pow(cut as u32)).unwrap_or(u64::MAX / 2).max(1);
    let mut tens = twos.min(0) + cut as i64;
    let excess = (digits.ilog10() + 1).saturating_sub(DIGITS as u32);
    let unit = 10u64.pow(excess);
    digits = (digits + unit / 2) / unit;
    tens += i64::from(excess);
    (digits, tens + i64::from(digits.ilog10()))
}

fn decimal(value: f64) -> Option<String> {
    let (digits, exponent) = if value == 0.0 { (0, 0) } else { leading_digits(value.abs()) };
    let (sign, digits) = (if value.is_sign_negative() { "-" } else { "" }, digits.to_string());
    let text = format!("{sign}{}.{:0<DIGITS$}e{exponent:+03}", &digits[..1], &digits[1..]);
    (text.parse() == Ok(value)).then_some(text)
}

impl Printer<'_> {
    pub(super) fn float(&mut self, value: ApFloat) -> &mut Self {
        let (low, high) = (value.to_bits() as u64, (value.to_bits() >> 64) as u64);
        let double = match value.format() {
            FloatFormat::Half => return self.text("0xH").hex(low, 4),
            FloatFormat::BFloat => return self.text("0xR").hex(low, 4),
            FloatFormat::X87 => return self.text("0xK").hex(high, 4).hex(low, 16),
            FloatFormat::Quad => return self.text("0xL").hex(low, 16).hex(high, 16),
            FloatFormat::PpcDouble => return self.text("0xM").hex(low, 16).hex(high, 16),
            FloatFormat::Single => widen(low as u32),
            FloatFormat::Double => f64::from_bits(low),
        };
        match Some(double).filter(|double| double.is_finite()).and_then(decimal) {
            Some(text) => self.text(text),
            None => self.text("0x").hex(double.to_bits(), (64 - double.to_bits().leading_zeros()).div_ceil(4)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::decimal;

    #[test]
    fn decimal_forms_are_those_of_llvm() {
        assert_eq!(decimal(-0.0).unwrap(), "-0.000000e+00");
        assert_eq!(decimal(0.1).unwrap(), "1.000000e-01");
        assert_eq!(decimal(123456e100).unwrap(), "1.234560e+105");
        assert_eq!(decimal(1234567.0), None);
        assert_eq!(decimal(0.7), None);
    }
}
