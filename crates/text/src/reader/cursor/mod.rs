//! The lexical layer. There are no tokens: the parser asks a cursor for what it expects next.
//!
//! A cursor always rests on the first byte of a token, or at the end of its text.
//!
//! Some methods are forced inline only in release builds: unoptimized, they would swell the frames of the recursive
//! parts of the grammar until the nesting limit no longer fits in a thread's stack.

mod numbers;
mod tokens;

use std::borrow::Cow;

pub(crate) use self::numbers::Number;
use super::scan;
use crate::error::{Error, Result};

const DIGIT: u8 = 1;
const WORD: u8 = 2;
const NAME: u8 = 4;
const TRIVIA: u8 = 8;
/// Bytes after which a word may turn out to be longer, or to be a label.
const LABEL: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT | WORD | NAME | LABEL,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD | NAME | LABEL,
            other if scan::is_name_byte(other) => NAME | LABEL,
            b':' => LABEL,
            b' ' | b'\t' | b'\r' | b'\n' | 0 | b';' | b'/' => TRIVIA,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

/// What follows a sigil such as `%` or `@`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'t> {
    Number(u32),
    Text(Cow<'t, [u8]>),
}

impl Name<'_> {
    /// `""`, which stands for the next number.
    pub const NONE: Name<'static> = Name::Text(Cow::Borrowed(&[]));

    pub fn into_owned(self) -> Name<'static> {
        match self {
            Self::Number(number) => Name::Number(number),
            Self::Text(text) => Name::Text(Cow::Owned(text.into_owned())),
        }
    }

    /// The name as a message shows it.
    pub fn spelled(&self, sigil: char) -> String {
        match self {
            Self::Number(number) => format!("{sigil}{number}"),
            Self::Text(text) if text.iter().all(|&byte| is(byte, NAME)) => format!("{sigil}{}", text.escape_ascii()),
            Self::Text(text) => format!("{sigil}\"{}\"", String::from_utf8_lossy(text).escape_debug()),
        }
    }
}

/// A position in a part of the input.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t> {
    text: &'t [u8],
    at: usize,
    /// Where `text` starts in the whole input.
    base: usize,
}

impl<'t> Cursor<'t> {
    #[inline(always)]
    pub fn new(text: &'t [u8], base: usize) -> Self {
        let mut cursor = Self { text, at: 0, base };
        cursor.advance(0);
        cursor
    }

    /// The offset of the next token in the whole input.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.base + self.at
    }

    #[inline(always)]
    pub fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The first byte of the next token, or zero at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.ahead(0)
    }

    #[inline(always)]
    pub fn ahead(&self, distance: usize) -> u8 {
        self.byte(self.at + distance)
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// Moves over `count` bytes and the white space and comments after them.
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.settle(self.at + count);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn settle(&mut self, mut at: usize) {
        if let Some(&[first, second]) = scan::chunk(self.text, at) {
            let is_space = first == b' ';
            at += usize::from(is_space);
            if !is(if is_space { second } else { first }, TRIVIA) {
                return self.at = at;
            }
        }
        self.at = skip_trivia(self.text, at);
    }

    /// The next eight bytes: see [`scan::window`].
    #[inline(always)]
    pub fn window(&self) -> u64 {
        scan::window(self.text, self.at)
    }

    /// Moves over `prefix` and a number of up to seven digits, if they are next, written just so. This is the quick way
    /// over what LLVM printed; a caller that gets nothing goes on token by token.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_prefixed_number(&mut self, prefix: &str) -> Option<u32> {
        if !self.starts_with(prefix) {
            return None;
        }
        let window = scan::window(self.text, self.at + prefix.len());
        let (number, count) = scan::digits(window)?;
        if count == 0 || is((window >> (8 * count)) as u8, LABEL) {
            return None;
        }
        self.advance(prefix.len() + count);
        Some(number)
    }

    #[inline(always)]
    fn run_end(&self, mut at: usize, class: u8) -> usize {
        if class == NAME {
            return scan::name_end(self.text, at);
        }
        while is(self.byte(at), class) {
            at += 1;
        }
        at
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_text(&[punctuation])) }
    }

    /// Moves over `text` whatever follows it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_bytes(&mut self, text: &str) -> bool {
        let found = self.starts_with(text);
        if found {
            self.advance(text.len());
        }
        found
    }

    #[inline(always)]
    pub fn starts_with(&self, text: &str) -> bool {
        scan::part(self.text, self.at, text.len()) == Some(text.as_bytes())
    }

    /// Whether the word that runs up to `end` stops there and is not the start of a label.
    #[inline(always)]
    fn word_stops(&self, end: usize) -> bool {
        let next = self.byte(end);
        !is(next, LABEL) || !is(next, WORD) && self.byte(self.run_end(end, NAME)) != b':'
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.starts_with(keyword) && self.word_stops(self.at + keyword.len())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.advance(keyword.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected_text(keyword.as_bytes())) }
    }

    /// The next token if it is a bare word and not a label, else nothing.
    #[inline]
    pub fn word(&self) -> &'t [u8] {
        let end = self.run_end(self.at, WORD);
        if self.word_stops(end) { &self.text[self.at..end] } else { &[] }
    }

    /// The next run of letters, digits and underscores, even if a colon follows it.
    #[inline]
    pub fn letters(&self) -> &'t [u8] {
        &self.text[self.at..self.run_end(self.at, WORD)]
    }

    /// Moves over the next word if `meaning` knows it.
    #[inline]
    pub fn eat_word<T>(&mut self, meaning: impl FnOnce(&'t [u8]) -> Option<T>) -> Option<T> {
        let word = self.word();
        let found = meaning(word)?;
        self.advance(word.len());
        Some(found)
    }

    /// Whether `label:` is next.
    #[inline(always)]
    pub fn at_field_label(&self, label: &str) -> bool {
        self.ahead(label.len()) == b':' && self.starts_with(label)
    }

    /// Whether a label (`name:`, `7:` or `"name":`) is next.
    pub fn at_label(&self) -> bool {
        let end = if self.peek() == b'"' { self.string_end().unwrap_or(self.at) } else { self.run_end(self.at, NAME) };
        end > self.at && self.byte(end) == b':'
    }

    /// Reads a label if one is next.
    pub fn label(&mut self) -> Result<Option<Name<'t>>> {
        let (name, end) = match self.peek() {
            b'"' => self.quoted_name(self.at)?,
            b'0'..=b'9' if self.byte(self.digits(self.at).1) == b':' => self.numbered_name(self.at)?,
            _ => self.bare_name(self.at),
        };
        if end == self.at || self.byte(end) != b':' {
            return Ok(None);
        }
        self.settle(end + 1);
        Ok(Some(name))
    }

    /// Reads the name whose sigil is next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn name(&mut self) -> Result<Name<'t>> {
        let start = self.at + 1;
        let (name, end) = match self.byte(start) {
            b'0'..=b'9' => self.numbered_name(start)?,
            b'"' => self.quoted_name(start)?,
            first if is(first, NAME) => self.bare_name(start),
            _ => return Err(self.expected("a name after the sigil")),
        };
        self.settle(end);
        Ok(name)
    }

    /// Like [`Self::name`], without the cost of an error.
    pub fn eat_name(&mut self) -> Option<Name<'t>> {
        let first = self.ahead(1);
        if is(first, NAME) || first == b'"' { self.name().ok() } else { None }
    }

    /// Reads `!7`, or `! 7`, if it is next.
    #[inline(always)]
    pub fn eat_node_number(&mut self) -> Option<u32> {
        self.eat_prefixed_number("!").or_else(|| self.eat_unusual_node_number())
    }

    fn eat_unusual_node_number(&mut self) -> Option<u32> {
        let start = if is(self.ahead(1), TRIVIA) { skip_trivia(self.text, self.at + 1) } else { self.at + 1 };
        let (number, end) = self.digits(start);
        let number = u32::try_from(number).ok().filter(|_| self.peek() == b'!' && end > start)?;
        self.settle(end);
        Some(number)
    }

    /// Reads `#7`, `!7` or `^7`, whose sigil is next.
    #[inline(always)]
    pub fn sigil_number(&mut self) -> Result<u32> {
        let (number, end) = self.digits(self.at + 1);
        match u32::try_from(number) {
            Ok(number) if end > self.at + 1 => {
                self.settle(end);
                Ok(number)
            }
            _ => Err(self.expected("a number below 2^32 after the sigil")),
        }
    }

    /// Whether `!name` is next, as opposed to `!7`, `!{` or `!"text"`.
    #[inline(always)]
    pub fn at_metadata_name(&self) -> bool {
        let first = self.ahead(1);
        self.peek() == b'!' && (is(first, NAME) && !is(first, DIGIT) || first == b'\\')
    }

    /// Reads the `!name` that [`Self::at_metadata_name`] saw.
    #[inline]
    pub fn metadata_name(&mut self) -> Cow<'t, [u8]> {
        let start = self.at + 1;
        let mut end = self.run_end(start, NAME);
        let plain = self.byte(end) != b'\\';
        while self.byte(end) == b'\\' {
            end = self.run_end(end + 1, NAME);
        }
        self.settle(end);
        if plain { Cow::Borrowed(&self.text[start..end]) } else { unescape(&self.text[start..end]) }
    }

    #[inline(always)]
    fn bare_name(&self, start: usize) -> (Name<'t>, usize) {
        let end = self.run_end(start, NAME);
        (Name::Text(Cow::Borrowed(&self.text[start..end])), end)
    }

    #[inline(always)]
    fn numbered_name(&self, start: usize) -> Result<(Name<'t>, usize)> {
        let (number, end) = self.digits(start);
        match u32::try_from(number) {
            Ok(number) => Ok((Name::Number(number), end)),
            Err(_) => Err(self.expected("a value number below 2^32")),
        }
    }

    fn quoted_name(&self, quote: usize) -> Result<(Name<'t>, usize)> {
        let (text, end) = self.quoted(quote)?;
        if memchr::memchr(0, &text).is_some() {
            return Err(self.invalid("a name cannot hold a NUL byte"));
        }
        Ok((Name::Text(text), end))
    }

    /// Moves over a type's name of up to six bytes, if it is plain that the type ends there.
    #[inline(always)]
    pub fn eat_plain_type(&mut self, length: usize) -> bool {
        let [first, second, ..] = (self.window() >> (8 * length)).to_le_bytes();
        let is_spaced = (first == b' ') & !is(second, TRIVIA) & !matches!(second, b'(' | b'*' | b'a');
        let ends = is_spaced | (first == b',') | (first == b')');
        if ends {
            self.at += length + usize::from(is_spaced);
        }
        ends
    }

    /// Reads `i32` and its kin, and gives the width, which saturates.
    #[inline(always)]
    pub fn eat_integer_type(&mut self) -> Option<u64> {
        let (width, end) = (self.peek() == b'i').then(|| self.digits(self.at + 1))?;
        if end == self.at + 1 || is(self.byte(end), LABEL) && self.at_label() {
            return None;
        }
        self.settle(end);
        Some(width)
    }

    /// Reads `(`, what `inner` reads, and `)`.
    #[inline]
    pub fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Whether a string is next, and is not a label.
    #[inline]
    pub fn at_string(&self) -> bool {
        self.peek() == b'"' && !self.at_label()
    }

    /// Reads a quoted string.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'t, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (text, end) = self.quoted(self.at)?;
        self.settle(end);
        Ok(text)
    }

    fn string_end(&self) -> Option<usize> {
        memchr::memchr(b'"', &self.text[self.at + 1..]).map(|length| self.at + length + 2)
    }

    /// The contents of the string whose quote is at `quote`, and its end.
    #[inline]
    fn quoted(&self, quote: usize) -> Result<(Cow<'t, [u8]>, usize)> {
        let rest = &self.text[quote + 1..];
        match memchr::memchr2(b'"', b'\\', rest) {
            Some(length) if rest[length] == b'"' => Ok((Cow::Borrowed(&rest[..length]), quote + length + 2)),
            _ => match memchr::memchr(b'"', rest) {
                Some(length) => Ok((unescape(&rest[..length]), quote + length + 2)),
                None => Err(unclosed_string(self.base + quote)),
            },
        }
    }
}

#[cold]
pub(crate) fn unclosed_string(quote: usize) -> Error {
    Error::invalid("this string is never closed", quote..quote + 1)
}

fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n' | 0) => at += 1 + scan::spaces(scan::window(text, at + 1)),
            Some(b';') => at = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length),
            Some(b'/') if text.get(at + 1) == Some(&b'*') => match memchr::memmem::find(&text[at + 2..], b"*/") {
                Some(length) => at += length + 4,
                None => return at,
            },
            _ => return at.min(text.len()),
        }
    }
}

/// Replaces `\\` and `\XX`. Any other backslash stands for itself.
fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    let hex = |at: usize| text.get(at).and_then(|&byte| char::from(byte).to_digit(16));
    let mut plain = Vec::with_capacity(text.len());
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let (byte, length) = match byte {
            b'\\' if text.get(at + 1) == Some(&b'\\') => (byte, 2),
            b'\\' => hex(at + 1).zip(hex(at + 2)).map_or((byte, 1), |(high, low)| ((high * 16 + low) as u8, 3)),
            _ => (byte, 1),
        };
        plain.push(byte);
        at += length;
    }
    Cow::Owned(plain)
}
