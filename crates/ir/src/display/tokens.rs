//! Words, numbers, strings and names.

use super::Printer;

const HEX: &[u8; 16] = b"0123456789ABCDEF";

const DIGIT_PAIRS: [[u8; 2]; 100] = {
    let (mut pairs, mut index) = ([[0; 2]; 100], 0);
    while index < 100 {
        pairs[index] = [b'0' + index as u8 / 10, b'0' + index as u8 % 10];
        index += 1;
    }
    pairs
};

/// Whether `test` holds for all bytes. Without an early exit the loop is vectorized.
#[inline]
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}

#[inline]
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | matches!(byte, b'-' | b'.' | b'_')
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
        let mut number = number.into();
        if number < 10 {
            self.out.push(b'0' + number as u8);
            return self;
        }
        // Growing by a fixed amount and cutting back is cheaper than a copy of unknown length.
        let (start, length) = (self.out.len(), number.ilog10() as usize + 1);
        self.out.extend_from_slice(&[0; 20]);
        self.out.truncate(start + length);
        let mut pairs = self.out[start..].rchunks_exact_mut(2);
        for pair in &mut pairs {
            pair.copy_from_slice(&DIGIT_PAIRS[(number % 100) as usize]);
            number /= 100;
        }
        if let [digit] = pairs.into_remainder() {
            *digit = b'0' + number as u8;
        }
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
        let is_plain = name.first().is_some_and(|first| !first.is_ascii_digit()) && all(name, is_name_byte);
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
