//! Looks at many bytes at once, without a branch for each.

const ONES: u64 = u64::MAX / 0xff;

/// The `N` bytes at `at`, if there are so many.
#[inline(always)]
pub(super) fn chunk<const N: usize>(text: &[u8], at: usize) -> Option<&[u8; N]> {
    part(text, at, N)?.first_chunk()
}

#[inline(always)]
pub(super) fn part(text: &[u8], at: usize, length: usize) -> Option<&[u8]> {
    // No offset has its top bit set. Saying so spares a test for overflow.
    let at = at & (usize::MAX >> 1);
    text.get(at..at + length)
}

/// The eight bytes at `at`, the first in the lowest place, with zeros past the end.
#[inline(always)]
pub(super) fn window(text: &[u8], at: usize) -> u64 {
    match chunk(text, at) {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => last_window(text, at),
    }
}

#[cold]
fn last_window(text: &[u8], at: usize) -> u64 {
    packed(text.get(at..).unwrap_or_default())
}

/// The first eight of `bytes` as a window.
pub(super) const fn packed(bytes: &[u8]) -> u64 {
    let (mut window, mut at) = (0, 0);
    while at < bytes.len() && at < 8 {
        window |= (bytes[at] as u64) << (8 * at);
        at += 1;
    }
    window
}

/// The value and count of the decimal digits that `window` starts with, if they end within it.
#[inline(always)]
pub(super) fn digits(window: u64) -> Option<(u32, usize)> {
    let values = window ^ (ONES * 0x30);
    let others = std::num::NonZeroU64::new((values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80))?;
    let count = others.trailing_zeros() / 8;
    // Each multiplication joins neighbours: digits into pairs, pairs into fours, fours into all eight.
    let value = values << 8 << (56 - 8 * count);
    let value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((value.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, count as usize))
}

/// How many spaces `window` starts with.
#[inline(always)]
pub(super) fn spaces(window: u64) -> usize {
    (window ^ (ONES * 0x20)).trailing_zeros() as usize / 8
}

/// `window` with its first space and all after it cleared.
#[inline(always)]
pub(super) fn up_to_space(window: u64) -> u64 {
    let others = window ^ (ONES * 0x20);
    let spaces = others.wrapping_sub(ONES) & !others & (ONES * 0x80);
    window & ((spaces & spaces.wrapping_neg()) >> 7).wrapping_sub(1)
}

/// One byte of all ones for each byte that passes `test`. The compiler turns this into vector instructions.
#[inline(always)]
fn marks(chunk: &[u8; 16], test: impl Fn(u8) -> bool) -> u128 {
    let mut marks = [0; 16];
    for (mark, &byte) in marks.iter_mut().zip(chunk) {
        *mark = if test(byte) { 0xff } else { 0 };
    }
    u128::from_le_bytes(marks)
}

#[inline(always)]
pub(super) const fn is_name_byte(byte: u8) -> bool {
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte.wrapping_sub(b'-') < 2) | (byte == b'$')
}

/// Where the run of bytes that a name can hold, which starts at `at`, ends.
pub(super) fn name_end(text: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = chunk(text, at) {
        let length = marks(chunk, |byte| !is_name_byte(byte)).trailing_zeros() as usize / 8;
        at += length;
        if length < 16 {
            return at;
        }
    }
    at + text.get(at..).unwrap_or_default().iter().take_while(|&&byte| is_name_byte(byte)).count()
}

/// Calls `each` with the position of every byte that follows a newline and is neither white space nor a digit.
#[inline(always)]
pub(super) fn unindented_lines(text: &[u8], mut each: impl FnMut(usize)) {
    let starts_line = |before: u8, byte: u8| (before == b'\n') & (byte > b' ') & (byte.wrapping_sub(b'0') > 9);
    let mut at = 0;
    while let Some(block) = text[at..].first_chunk::<65>() {
        if (0..64).fold(false, |any, index| any | starts_line(block[index], block[index + 1])) {
            for (chunk, start) in block.as_chunks::<16>().0.iter().zip((at + 1..).step_by(16)) {
                let mut newlines = marks(chunk, |byte| byte == b'\n');
                while newlines != 0 {
                    let bit = newlines.trailing_zeros();
                    let line = start + bit as usize / 8;
                    if starts_line(b'\n', text[line]) {
                        each(line);
                    }
                    newlines &= !(0xff << bit);
                }
            }
        }
        at += 64;
    }
    (at + 1..text.len()).filter(|&index| starts_line(text[index - 1], text[index])).for_each(each);
}

/// A table that finds a word by its window in one step. A word whose slot is taken is left out, so a miss means only
/// that the caller must look in the ordinary way.
pub(super) struct WordTable<T>([Option<(u64, T)>; 256]);

impl<T: Copy> WordTable<T> {
    pub const EMPTY: Self = Self([None; 256]);

    const fn slot(key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize
    }

    pub const fn insert(&mut self, key: u64, value: T) {
        if self.0[Self::slot(key)].is_none() {
            self.0[Self::slot(key)] = Some((key, value));
        }
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<T> {
        self.0[Self::slot(key)].filter(|entry| entry.0 == key).map(|entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_digits_that_end_within_the_window() {
        assert_eq!(digits(packed(b"1234567,")), Some((1_234_567, 7)));
        assert_eq!(digits(packed(b"09:1")), Some((9, 2)));
        assert_eq!(digits(packed(b"\xff1")), Some((0, 0)));
        assert_eq!(digits(packed(b"12345678")), None);
    }

    #[test]
    fn finds_names_and_lines_at_every_alignment() {
        for padding in 0..140 {
            let text = [&vec![b'x'; padding][..], b"\n@a\n  b\n7:\nc"].concat();
            let mut found = Vec::new();
            unindented_lines(&text, |at| found.push(at - padding));
            assert_eq!(found, [1, 11]);
            assert_eq!(name_end(&text, 0), padding);
        }
    }
}
