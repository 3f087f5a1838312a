//! Numeric literals.

use super::{Cursor, DIGIT, LABEL, WORD, is, scan};
use crate::error::Result;

/// A numeric literal, before it is given a type.
#[derive(Clone, Copy)]
pub(crate) enum Number<'t> {
    /// `-12`
    Decimal(&'t str),
    /// `u0x1F` or `s0x1F`
    Hexadecimal { signed: bool, digits: &'t str },
    /// `1.5e3`
    Float(&'t str),
    /// `0x3FF0000000000000`, with a letter that names the format (`0xH3C00`), or in the type's own format (`f0x3C00`)
    FloatBits { format: Option<u8>, digits: &'t str },
    /// `-inf`, `+qnan`, `+nan(0x5)` or `+snan(0x1)`
    NotFinite { negative: bool, name: &'t str, payload: Option<&'t str> },
}

impl<'t> Cursor<'t> {
    /// The value of the digits at `start`, which saturates, and their end.
    #[inline(always)]
    pub(super) fn digits(&self, start: usize) -> (u64, usize) {
        match scan::digits(scan::window(self.text, start)) {
            Some((value, count)) => (value.into(), start + count),
            None => self.many_digits(start),
        }
    }

    fn many_digits(&self, start: usize) -> (u64, usize) {
        let (mut value, mut at) = (0u64, start);
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        if at - start > 19 {
            value = parse_digits(&self.text[start..at], 10).unwrap_or(u64::MAX);
        }
        (value, at)
    }

    /// Reads a decimal integer if it is short and plain, which nearly all are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_small_integer(&mut self) -> Option<i64> {
        let negative = self.peek() == b'-';
        let start = self.at + usize::from(negative);
        let (value, end) = self.digits(start);
        if !(1..=18).contains(&(end - start)) || is(self.byte(end), LABEL) {
            return None;
        }
        self.settle(end);
        Some(if negative { -(value as i64) } else { value as i64 })
    }

    /// Reads a number of any form, if one is next.
    pub fn eat_number(&mut self) -> Option<Number<'t>> {
        if self.at_label() {
            return None;
        }
        let hex_end = |start: usize| start + self.text[start..].iter().take_while(|b| b.is_ascii_hexdigit()).count();
        let text = |start: usize, end: usize| std::str::from_utf8(&self.text[start..end]).ok().filter(|_| end > start);
        let (number, end) = if self.starts_with("0x") {
            let format = Some(self.ahead(2)).filter(|format| b"KLMHR".contains(format));
            let start = self.at + 2 + usize::from(format.is_some());
            (Number::FloatBits { format, digits: text(start, hex_end(start))? }, hex_end(start))
        } else if self.starts_with("f0x") {
            let end = hex_end(self.at + 3);
            (Number::FloatBits { format: Some(b'f'), digits: text(self.at + 3, end)? }, end)
        } else if matches!(self.peek(), b'-' | b'+') && self.ahead(1).is_ascii_lowercase() {
            let mut end = self.run_end(self.at + 1, WORD);
            let (name, mut payload) = (text(self.at + 1, end)?, None);
            if self.text[end..].starts_with(b"(0x") && self.byte(hex_end(end + 3)) == b')' {
                (payload, end) = (text(end + 3, hex_end(end + 3)), hex_end(end + 3) + 1);
            }
            (Number::NotFinite { negative: self.peek() == b'-', name, payload }, end)
        } else if self.starts_with("u0x") || self.starts_with("s0x") {
            let end = hex_end(self.at + 3);
            (Number::Hexadecimal { signed: self.peek() == b's', digits: text(self.at + 3, end)? }, end)
        } else {
            let start = self.at + usize::from(matches!(self.peek(), b'-' | b'+'));
            let mut end = self.run_end(start, DIGIT);
            text(start, end)?;
            if self.byte(end) == b'.' {
                end = self.run_end(end + 1, DIGIT);
                let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'-' | b'+'));
                if matches!(self.byte(end), b'e' | b'E') && is(self.byte(exponent), DIGIT) {
                    end = self.run_end(exponent, DIGIT);
                }
                (Number::Float(text(self.at, end)?), end)
            } else if self.peek() == b'+' {
                return None;
            } else {
                (Number::Decimal(text(self.at, end)?), end)
            }
        };
        self.settle(end);
        Some(number)
    }

    /// Reads an unsigned integer that is at most `max`.
    #[inline]
    pub fn unsigned(&mut self, max: u64) -> Result<u64> {
        let (value, end) = self.digits(self.at);
        if end > self.at && value <= max && value != u64::MAX && !is(self.byte(end), LABEL) {
            self.settle(end);
            return Ok(value);
        }
        self.unusual_unsigned(max)
    }

    #[cold]
    fn unusual_unsigned(&mut self, max: u64) -> Result<u64> {
        let start = *self;
        let value = match self.eat_number() {
            Some(Number::Decimal(digits)) if !digits.starts_with('-') => parse_digits(digits.as_bytes(), 10),
            Some(Number::Hexadecimal { signed: false, digits }) => parse_digits(digits.as_bytes(), 16),
            _ => return Err(start.expected("an unsigned integer")),
        };
        value.filter(|&value| value <= max).ok_or_else(|| start.invalid(format!("this number can be at most {max}")))
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        Ok(self.unsigned(u32::MAX.into())? as u32)
    }

    #[inline]
    pub fn u64(&mut self) -> Result<u64> {
        self.unsigned(u64::MAX)
    }

    /// Reads a signed integer that fits in `bits` bits.
    pub fn signed(&mut self, bits: u32) -> Result<i64> {
        let start = *self;
        let value = match self.eat_number() {
            Some(Number::Decimal(digits)) => digits.parse().ok(),
            Some(Number::Hexadecimal { digits, .. }) => i64::from_str_radix(digits, 16).ok(),
            _ => return Err(start.expected("an integer")),
        };
        let (min, max) = (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits));
        value
            .filter(|value| (min..=max).contains(value))
            .ok_or_else(|| start.invalid(format!("this number must be between {min} and {max}")))
    }
}

#[cold]
fn parse_digits(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok()
}
