//! ThinLTO summary entries.

use lapidary_ir::summary::{SummaryEntry, SummaryValue};

use super::cursor::Number;
use super::parser::Parser;
use crate::error::Result;

const KINDS: [&str; 6] = ["module", "gv", "typeid", "typeidCompatibleVTable", "flags", "blockcount"];

impl Parser<'_> {
    /// Reads `^0 = kind: value`.
    pub(super) fn summary_entry(&mut self) -> Result<SummaryEntry> {
        let id = self.input.sigil_number()?;
        self.input.expect(b'=')?;
        let word = self.input.letters();
        let Some(kind) = KINDS.into_iter().find(|kind| kind.as_bytes() == word) else {
            return Err(self.input.expected("a kind of summary entry, such as `gv`").suggesting(word, KINDS));
        };
        self.input.advance(word.len());
        self.input.expect(b':')?;
        let value = match kind {
            "flags" | "blockcount" => SummaryValue::Number(self.input.u64()?.into()),
            _ => SummaryValue::List(self.summary_list(b'(', b')')?),
        };
        Ok(SummaryEntry { id, kind: kind.to_owned(), value })
    }

    fn summary_list(&mut self, open: u8, close: u8) -> Result<Vec<SummaryValue>> {
        let mut items = Vec::new();
        self.input.expect(open)?;
        // LLVM checks an entry's commas only when it links.
        while !self.input.eat(close) {
            items.push(self.nested(Self::summary_value)?);
            while self.input.eat(b',') {}
        }
        Ok(items)
    }

    fn summary_value(&mut self) -> Result<SummaryValue> {
        let start = self.input;
        Ok(match self.input.peek() {
            b'(' => SummaryValue::List(self.summary_list(b'(', b')')?),
            b'[' => SummaryValue::Range(self.summary_list(b'[', b']')?),
            b'^' => SummaryValue::Reference(self.input.sigil_number()?),
            b'"' => SummaryValue::String(self.input.string()?.into_owned()),
            b'a'..=b'z' | b'A'..=b'Z' => {
                let word = String::from_utf8_lossy(self.input.letters()).into_owned();
                self.input.advance(word.len());
                if self.input.eat(b':') {
                    SummaryValue::Labelled(word, Box::new(self.nested(Self::summary_value)?))
                } else if matches!(self.input.peek(), b',' | b')' | b']') {
                    SummaryValue::Keyword(word)
                } else {
                    SummaryValue::Qualified(word, Box::new(self.nested(Self::summary_value)?))
                }
            }
            _ => match self.input.eat_number() {
                Some(Number::Decimal(digits)) => {
                    SummaryValue::Number(digits.parse().map_err(|_| start.invalid("this number is too large"))?)
                }
                _ => return Err(start.expected("a part of a summary entry")),
            },
        })
    }
}
