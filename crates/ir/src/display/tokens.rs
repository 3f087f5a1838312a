//! Words, numbers, strings and names.

use super::Printer;

const HEX: &[u8; 16] = b"0123456789ABCDEF";

const EIGHT_DIGITS: u64 = 100_000_000;

/// The digits of a number below [`EIGHT_DIGITS`] as bytes of 0 to 9, the most significant in the lowest place.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    // Each step halves every lane at once, dividing by multiplication.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let high = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = high | ((fours - high * 100) << 16);
    let high = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    high | ((pairs - high * 10) << 8)
}

/// The text of a number below [`EIGHT_DIGITS`], and its length.
#[inline(always)]
fn decimal(number: u64) -> (u64, usize) {
    let digits = eight_digits(number);
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    ((digits | ZEROS) >> (8 * zeros), 8 - zeros as usize)
}

const ZEROS: u64 = u64::from_le_bytes(*b"00000000");

/// Whether `test` holds for all bytes. Without an early exit the loop is vectorized.
#[inline]
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(0, |failures, &byte| failures | u8::from(!test(byte))) == 0
}

#[inline]
const fn is_name_byte(byte: u8) -> bool {
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte.wrapping_sub(b'-') < 2) | (byte == b'_')
}

#[inline]
fn is_plain_name(name: &[u8]) -> bool {
    static IS_PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = is_name_byte(byte as u8);
            byte += 1;
        }
        table
    };
    // A name that needs quotes mostly shows it early.
    let (start, rest) = name.split_at(name.len().min(16));
    start.iter().all(|&byte| IS_PLAIN[usize::from(byte)]) && all(rest, is_name_byte)
}

#[inline]
fn is_string_byte(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\')
}

/// Tokens.
impl Printer<'_> {
    /// `text` as it is.
    #[inline(always)]
    pub fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.out.extend_from_slice(text.as_ref());
        self
    }

    /// `text` if `condition` holds.
    #[inline(always)]
    pub fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    /// Each of `items` through `print`, with `separator` between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            print(self.text_if(index > 0, separator), item);
        }
        self
    }

    /// A number in decimal.
    #[inline]
    pub fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        let number = number.into();
        if number >= EIGHT_DIGITS {
            return self.long_number(number);
        }
        let (text, length) = decimal(number);
        self.first_of(text.to_le_bytes(), length)
    }

    fn long_number(&mut self, number: u64) -> &mut Self {
        self.number(number / EIGHT_DIGITS).text((eight_digits(number % EIGHT_DIGITS) | ZEROS).to_le_bytes())
    }

    /// `sigil` and a number, as in `%7`.
    #[inline(always)]
    pub(super) fn numbered(&mut self, sigil: u8, number: u32) -> &mut Self {
        if number >= 10_000_000 {
            return self.text([sigil]).number(number);
        }
        let (text, length) = decimal(number.into());
        self.first_of((text << 8 | u64::from(sigil)).to_le_bytes(), length + 1)
    }

    /// The first `length` of `bytes`. Growing by a fixed amount and cutting back is cheaper than a copy of unknown length.
    #[inline(always)]
    pub(super) fn first_of<const N: usize>(&mut self, bytes: [u8; N], length: usize) -> &mut Self {
        let end = self.out.len() + length;
        self.out.extend_from_slice(&bytes);
        self.out.truncate(end);
        self
    }

    /// A signed number in decimal.
    #[inline]
    pub fn signed(&mut self, number: i64) -> &mut Self {
        self.text_if(number < 0, "-").number(number.unsigned_abs())
    }

    pub(super) fn hex(&mut self, number: u64, digits: u32) -> &mut Self {
        self.out.extend((0..digits).rev().map(|digit| HEX[(number >> (4 * digit)) as usize & 15]));
        self
    }

    /// `bytes` in quotes, with escapes.
    pub fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.text("\"");
        if all(bytes, is_string_byte) {
            return self.text(bytes).text("\"");
        }
        for &byte in bytes {
            match byte {
                b'\\' => self.text("\\\\"),
                _ if is_string_byte(byte) => self.text([byte]),
                _ => self.text("\\").hex(byte.into(), 2),
            };
        }
        self.text("\"")
    }

    /// The name of a value, type or comdat without its sigil, quoted if it must be.
    #[inline]
    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        let is_plain = name.first().is_some_and(|first| !first.is_ascii_digit()) && is_plain_name(name);
        if is_plain { self.text(name) } else { self.quoted(name) }
    }

    /// `!name`, for named metadata and kinds of attachments.
    pub fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        self.text("!");
        for (index, &byte) in name.iter().enumerate() {
            if (is_name_byte(byte) || byte == b'$') && !(index == 0 && byte.is_ascii_digit()) {
                self.out.push(byte);
            } else {
                self.text("\\").hex(byte.into(), 2);
            }
        }
        self
    }

    /// A number from a numbering, or the mark of something that it left out.
    #[inline]
    pub(super) fn slot(&mut self, number: Option<u32>) -> &mut Self {
        match number {
            Some(number) => self.number(number),
            None => self.text("<badref>"),
        }
    }
}
