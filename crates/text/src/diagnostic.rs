//! Shows a message beside the source lines that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::error::Span;

/// A message about places in a text. Syntax errors make one; so can a verifier's error, with the help of a
/// [`SourceMap`](crate::SourceMap).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// The places, each with a remark that may be empty. The first is the fault itself.
    pub labels: Vec<(Span, String)>,
    /// Advice on how to put it right.
    pub help: Option<String>,
}

/// Bytes of a line that are shown on either side of a label's start. Generated lines can be megabytes long.
const CONTEXT: usize = 2000;

/// The line and column, both from 1, of the byte at `offset`. Columns count characters.
pub fn line_and_column(source: &[u8], offset: usize) -> (usize, usize) {
    let before = &source[..offset.min(source.len())];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let column = String::from_utf8_lossy(&before[line_start..]).chars().count();
    (memchr::memchr_iter(b'\n', before).count() + 1, column + 1)
}

/// The line on which a span starts, as printable text.
struct Excerpt {
    text: String,
    span: Span,
    line: usize,
    column: usize,
    /// Whether the start of the line is missing.
    cut: bool,
}

impl Excerpt {
    fn new(source: &[u8], span: &Span) -> Self {
        let start = span.start.min(source.len());
        let line_start = memchr::memrchr(b'\n', &source[..start]).map_or(0, |newline| newline + 1);
        let line_end = memchr::memchr2(b'\n', b'\r', &source[start..]).map_or(source.len(), |length| start + length);
        let (from, to) = (line_start.max(start.saturating_sub(CONTEXT)), line_end.min(start + CONTEXT));
        let end = span.end.clamp(start, to);
        let [before, inside, after] =
            [from..start, start..end, end..to].map(|part| String::from_utf8_lossy(&source[part]));
        let (line, column) = line_and_column(source, start);
        let span = before.len()..before.len() + inside.len();
        Self { text: format!("{before}{inside}{after}"), span, line, column, cut: from > line_start }
    }
}

impl Diagnostic {
    /// Renders the message, `path:line:column`, the source lines and carets, with ANSI colours if `colored`.
    pub fn render(&self, path: &str, source: &[u8], colored: bool) -> String {
        let excerpts: Vec<_> = self.labels.iter().map(|(span, label)| (Excerpt::new(source, span), label)).collect();
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        if excerpts.is_empty() {
            group = group.element(Origin::path(path));
        }
        for (index, (excerpt, label)) in excerpts.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let annotation = kind.span(excerpt.span.clone()).label((!label.is_empty()).then_some(label.as_str()));
            let snippet = Snippet::source(&excerpt.text).line_start(excerpt.line).annotation(annotation);
            group = if excerpt.cut {
                group.element(Origin::path(path).line(excerpt.line).char_column(excerpt.column)).element(snippet)
            } else {
                group.element(snippet.path(path))
            };
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]) + "\n"
    }
}
