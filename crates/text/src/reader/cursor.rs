//! The lexical layer. There are no tokens: the parser asks a cursor for what it expects next.
//!
//! A cursor always rests on the first byte of a token, or at the end of its text.

use std::borrow::Cow;

use super::scan;
use crate::error::{Error, ErrorKind, Result, Span};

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

    #[inline(always)]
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
    #[inline(always)]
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

    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_text(&[punctuation])) }
    }

    /// Moves over `text` whatever follows it.
    #[inline(always)]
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

    #[inline(always)]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.starts_with(keyword) && self.word_stops(self.at + keyword.len())
    }

    #[inline(always)]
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
    #[inline(always)]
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

    /// Moves from the keyword `define` or `declare` to the function's name, or failing that to the next such keyword.
    pub fn skip_to_global_name(&mut self) {
        let mut depth = 0usize;
        while !self.at_end() && (self.peek() != b'@' || depth > 0) {
            match self.skip_token() {
                b"{" | b"(" => depth += 1,
                b"}" | b")" => depth = depth.saturating_sub(1),
                b"define" | b"declare" => return self.at = self.text.len(),
                _ => {}
            }
        }
    }

    /// Moves to the next `%name =`, or to the end.
    pub fn skip_to_type_definition(&mut self) {
        while !self.at_end() {
            let before = *self;
            if self.skip_token()[0] == b'%' && self.peek() == b'=' {
                return *self = before;
            }
        }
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
        if matches!(text, Cow::Owned(_)) && text.contains(&0) {
            return Err(self.invalid("a name cannot hold a NUL byte"));
        }
        Ok((Name::Text(text), end))
    }

    /// The value of the digits at `start`, which saturates, and their end.
    #[inline(always)]
    fn digits(&self, start: usize) -> (u64, usize) {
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

    /// Reads a decimal integer if it is short and plain, which nearly all are.
    #[inline(always)]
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

    /// Moves over one token, and gives its text.
    pub fn skip_token(&mut self) -> &'t [u8] {
        let token = &self.text[self.at..self.token_end(self.at)];
        self.advance(token.len());
        token
    }

    fn token_end(&self, at: usize) -> usize {
        if matches!(self.byte(at), b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}') {
            return at + 1;
        }
        let start = at + usize::from(matches!(self.byte(at), b'%' | b'@' | b'$' | b'!' | b'#' | b'^'));
        let end = match self.byte(start) {
            b'"' => memchr::memchr(b'"', &self.text[start + 1..]).map_or(self.text.len(), |length| start + length + 2),
            0x80.. => start + self.text[start..].iter().take_while(|byte| !byte.is_ascii()).count(),
            _ => {
                let mut end = self.run_end(start, NAME);
                while self.byte(at) == b'!' && self.byte(end) == b'\\' {
                    end = self.run_end(end + 1, NAME);
                }
                end
            }
        };
        (end + usize::from(self.byte(end) == b':' && end > at)).max(at + 1).min(self.text.len())
    }

    /// The span of the token at the offset `start`.
    pub fn token_span(&self, start: usize) -> Span {
        start..self.base + self.token_end(start - self.base).max(start - self.base)
    }

    /// The span from the offset `start` to the end of the last token that was read.
    pub fn span_from(&self, start: usize) -> Span {
        let mut walker = Self { at: start - self.base, ..*self };
        let mut end = start;
        while walker.at < self.at {
            end = walker.offset() + walker.skip_token().len();
        }
        if end == start { self.token_span(start) } else { start..end.min(self.offset()) }
    }

    /// The error for a next token that is not `what`.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let expected = what.to_owned();
        if self.at_end() {
            let mut walker = Self::new(self.text, self.base);
            let mut end = self.base;
            while !walker.at_end() {
                end = walker.offset() + walker.skip_token().len();
            }
            return Error::new(ErrorKind::Expected { expected, found: None }, end..end);
        }
        if self.starts_with("/*") {
            return Error::invalid("this comment is never closed", self.offset()..self.offset() + 2);
        }
        let token = &self.text[self.at..self.token_end(self.at)];
        let shown = String::from_utf8_lossy(&token[..token.len().min(40)]).replace(char::is_control, "\u{fffd}");
        let found = Some(if token.len() > 40 { shown + "..." } else { shown });
        Error::new(ErrorKind::Expected { expected, found }, self.token_span(self.offset()))
    }

    #[cold]
    fn expected_text(&self, text: &[u8]) -> Error {
        self.expected(&format!("`{}`", text.escape_ascii()))
    }

    /// An error about the next token.
    #[cold]
    pub fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(message, self.token_span(self.offset()))
    }

    /// An error about all that was read since the offset `start`.
    #[cold]
    pub fn invalid_from(&self, start: usize, message: impl Into<String>) -> Error {
        Error::invalid(message, self.span_from(start))
    }
}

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

#[cold]
pub(crate) fn unclosed_string(quote: usize) -> Error {
    Error::invalid("this string is never closed", quote..quote + 1)
}

#[cold]
fn parse_digits(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok()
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
