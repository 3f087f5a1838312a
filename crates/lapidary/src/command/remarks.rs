//! Remarks, resolved to names and source lines.

use std::fmt;

use lapidary_ir::Context;
use lapidary_ir::pass::Remark;
use serde::Serialize;

/// A remark that no longer needs its module.
#[derive(Serialize)]
pub(super) struct PlacedRemark {
    input: String,
    pass: &'static str,
    rule: &'static str,
    function: String,
    source: Option<Source>,
    message: String,
}

#[derive(Serialize)]
struct Source {
    file: String,
    line: u64,
    column: u64,
}

impl PlacedRemark {
    pub(super) fn new(cx: &Context, input: &str, pass: &'static str, remark: Remark) -> Self {
        let source = remark.location.or_else(|| cx.subprogram(remark.function)).and_then(|it| cx.source_location(it));
        Self {
            input: input.into(),
            pass,
            rule: remark.rule,
            function: String::from_utf8_lossy(cx.name_of(remark.function)).into(),
            source: source.map(|it| Source {
                file: String::from_utf8_lossy(it.file).into(),
                line: it.line,
                column: it.column,
            }),
            message: remark.message,
        }
    }
}

impl fmt::Display for PlacedRemark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Some(Source { file, line, column }) => write!(f, "remark: {file}:{line}:{column}: ")?,
            None => write!(f, "remark: {}: ", self.input)?,
        }
        write!(f, "in {}: {} [{}/{}]", self.function.escape_debug(), self.message, self.pass, self.rule)
    }
}
