//! Whole tokens, whatever they are: for skipping, and for the spans and wording of errors.

use super::{Cursor, NAME};
use crate::error::{Error, ErrorKind, Span};

impl<'t> Cursor<'t> {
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
    pub(super) fn expected_text(&self, text: &[u8]) -> Error {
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
