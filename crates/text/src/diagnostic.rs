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

/// The lines on which some spans start, as printable text.
struct Excerpt {
    text: String,
    /// Where each span is in `text`.
    spans: Vec<Span>,
    first_line: usize,
    /// Whether the start of the first line is missing.
    is_cut: bool,
}

impl Excerpt {
    fn new(source: &[u8], spans: &[Span]) -> Self {
        let starts = || spans.iter().map(|span| span.start.min(source.len()));
        let line_end =
            |at: usize| memchr::memchr2(b'\n', b'\r', &source[at..]).map_or(source.len(), |length| at + length);
        let (first, last) = (starts().min().unwrap_or(0), starts().max().unwrap_or(0));
        let line_start = memchr::memrchr(b'\n', &source[..first]).map_or(0, |newline| newline + 1);
        let (from, to) = (line_start.max(first.saturating_sub(CONTEXT)), line_end(last).min(last + CONTEXT));
        let text = String::from_utf8_lossy(&source[from..to]).into_owned();
        // Replacing bytes that are not UTF-8 moves what follows them.
        let position = |at: usize| text.floor_char_boundary(String::from_utf8_lossy(&source[from..at]).len());
        let within =
            |(span, start): (&Span, usize)| position(start)..position(span.end.clamp(start, line_end(start).min(to)));
        let spans = spans.iter().zip(starts()).map(within).collect();
        Self { spans, text, first_line: line_and_column(source, first).0, is_cut: from > line_start }
    }
}

impl Diagnostic {
    /// Renders the message, `path:line:column`, the source lines and carets, with ANSI colours if `colored`.
    pub fn render(&self, path: &str, source: &[u8], colored: bool) -> String {
        let near = self.labels.chunk_by(|a, b| a.0.start.abs_diff(b.0.start) < CONTEXT);
        let spans = |labels: &[(Span, String)]| labels.iter().map(|(span, _)| span.clone()).collect::<Vec<_>>();
        let excerpts: Vec<_> = near.map(|labels| (Excerpt::new(source, &spans(labels)), labels)).collect();
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        if excerpts.is_empty() {
            group = group.element(Origin::path(path));
        }
        let mut kind = AnnotationKind::Primary;
        for (excerpt, labels) in &excerpts {
            let annotations = excerpt.spans.iter().zip(*labels).map(|(span, (_, label))| {
                let kind = std::mem::replace(&mut kind, AnnotationKind::Context);
                kind.span(span.clone()).label((!label.is_empty()).then_some(label.as_str()))
            });
            let snippet = Snippet::source(&excerpt.text).line_start(excerpt.first_line).annotations(annotations);
            group = if excerpt.is_cut {
                let (line, column) = line_and_column(source, labels[0].0.start);
                group.element(Origin::path(path).line(line).char_column(column)).element(snippet)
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
