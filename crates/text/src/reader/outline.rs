//! Cuts the input into runs of top-level definitions that can be parsed apart from each other, and lists the globals
//! and metadata nodes that they define, so that any reference finds its handle at once.
//!
//! [`Outline::by_lines`] guesses that definitions start lines, as they do in every producer's output, and so needs to
//! look at little else. The guess is safe: a run parses only if it holds whole definitions, and just those listed for
//! it. [`Outline::by_tokens`] takes any layout.

use lapidary_ir::parallel;

use super::cursor::{Cursor, Name, unclosed_string};
use super::scan;
use super::source::Source;
use crate::error::{Result, Span};

/// About how many bytes make a job for one thread.
const RUN_BYTES: usize = 1 << 16;
/// How many bytes one thread outlines at a time.
const BLOCK_BYTES: usize = 1 << 17;

/// What the definitions of a run are. Each section may refer to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    /// The triple, data layout, source name and module assembly, and whatever is not understood.
    Header,
    Types,
    Comdats,
    AttributeGroups,
    Nodes,
    NamedMetadata,
    Globals,
    UseListOrders,
    Summary,
}

/// Consecutive definitions of one section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub section: Section,
    pub span: Span,
    /// Which of the outline's globals or nodes it defines.
    pub defines: Span,
}

/// A global that the text defines or declares.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct GlobalHead {
    pub name: Name<'static>,
    /// Where the name stands.
    pub span: Span,
    pub is_function: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Outline {
    pub runs: Vec<Run>,
    /// The globals, in the order of the text.
    pub globals: Vec<GlobalHead>,
    /// The number of each `!N = ...`, in the order of the text.
    pub nodes: Vec<u32>,
}

#[inline(always)]
fn may_start_definition(first: u8) -> bool {
    matches!(first, b'@' | b'%' | b'$' | b'!' | b'^' | b'a' | b'd' | b'm' | b's'..=b'u')
}

impl Outline {
    pub fn by_lines(source: Source<'_>, start: usize) -> Result<Self> {
        let blocks: Vec<usize> = (start..source.len()).step_by(BLOCK_BYTES).collect();
        let parts = parallel::map_with(blocks, Vec::new, |buffer, block| Self::of_block(source, block, buffer));
        let mut outline = Self::starting_at(start);
        for part in parts {
            outline.append(part?);
        }
        Ok(outline.closed_at(source.len()))
    }

    /// Notes the definitions on lines that start in the block at `start`.
    fn of_block(source: Source<'_>, start: usize, buffer: &mut Vec<u8>) -> Result<Self> {
        // Enough for a function's name to be seen in a line that starts at the block's end.
        const OVERLAP: usize = 1 << 14;
        let from = start.saturating_sub(1);
        let text = source.read(from..source.len().min(start + BLOCK_BYTES + OVERLAP), buffer)?;
        let mut outline = Self::default();
        let mut note_line = |at: usize| match text[at..] {
            [b'!', b'0'..=b'9', ..] => _ = outline.note_node(Cursor::new(&text[at..], from + at)),
            [first, ..] if may_start_definition(first) => {
                outline.note(Cursor::new(&text[at..], from + at), true);
            }
            _ => {}
        };
        if start < BLOCK_BYTES {
            note_line(start - from);
        }
        scan::unindented_lines(&text[..text.len().min(start + BLOCK_BYTES - from)], note_line);
        Ok(outline)
    }

    pub fn by_tokens(text: &[u8], start: usize) -> Result<Self> {
        let mut outline = Self::starting_at(start);
        let mut input = Cursor::new(&text[start..], start);
        let starts_well = Self::default().note(input, true);
        let mut depth = 0usize;
        // A missing quote pairs all later ones wrongly. The first string that spans lines is the likely place.
        let mut long_string = None;
        while !input.at_end() && !input.starts_with("/*") {
            if may_start_definition(input.peek()) && outline.note(input, depth == 0) {
                depth = 0;
            }
            let at = input.offset();
            match input.skip_token() {
                b"{" => depth += 1,
                b"}" => depth = depth.saturating_sub(1),
                [b'"', rest @ ..] | [_, b'"', rest @ ..] => {
                    long_string = long_string.or(rest.contains(&b'\n').then_some(at));
                    // If not even the first token is in order, that is the better thing to report.
                    if input.at_end() && !rest.contains(&b'"') && starts_well {
                        return Err(unclosed_string(long_string.unwrap_or(at)));
                    }
                }
                _ => {}
            }
        }
        Ok(outline.closed_at(text.len()))
    }

    fn starting_at(start: usize) -> Self {
        Self { runs: vec![Run { section: Section::Header, span: start..start, defines: 0..0 }], ..Self::default() }
    }

    /// Notes the definition that starts at `input`, and tells whether there is one.
    fn note(&mut self, mut input: Cursor<'_>, outside_braces: bool) -> bool {
        let (start, first) = (input.offset(), input.peek());
        let section = match first {
            b'!' if !input.at_metadata_name() => return self.note_node(input),
            b'@' => {
                let span = input.token_span(start);
                let Some(name) = input.eat_name().filter(|_| input.peek() == b'=') else { return false };
                self.extend(Section::Globals, start, self.globals.len());
                self.globals.push(GlobalHead { name: name.into_owned(), span, is_function: false });
                return true;
            }
            b'd' if input.eat_keyword("define") || input.eat_keyword("declare") => {
                self.extend(Section::Globals, start, self.globals.len());
                input.skip_to_global_name();
                let span = input.token_span(input.offset());
                let name = if input.peek() == b'@' { input.eat_name() } else { None };
                let name = name.map_or(Name::NONE, Name::into_owned);
                self.globals.push(GlobalHead { name, span, is_function: true });
                return true;
            }
            b'%' | b'$' | b'!' | b'^' => {
                input.skip_token();
                match first {
                    _ if !input.eat(b'=') => return false,
                    b'%' if input.at_keyword("type") => Section::Types,
                    b'%' => return false,
                    b'$' => Section::Comdats,
                    b'!' => Section::NamedMetadata,
                    _ => Section::Summary,
                }
            }
            b'a' if input.eat_keyword("attributes") => Section::AttributeGroups,
            b'm' if input.eat_keyword("module") && input.at_keyword("asm") => Section::Header,
            b's' if input.eat_keyword("source_filename") => Section::Header,
            b't' if input.eat_keyword("target") && input.peek() != b'(' => Section::Header,
            b'u' if outside_braces && matches!(input.word(), b"uselistorder" | b"uselistorder_bb") => {
                Section::UseListOrders
            }
            _ => return false,
        };
        self.extend(section, start, 0);
        true
    }

    #[inline(always)]
    fn note_node(&mut self, mut input: Cursor<'_>) -> bool {
        let start = input.offset();
        let Some(number) = input.eat_node_number().filter(|_| input.peek() == b'=') else { return false };
        self.extend(Section::Nodes, start, self.nodes.len());
        self.nodes.push(number);
        true
    }

    /// Adds a definition to the last run, or starts a run with it.
    #[inline]
    fn extend(&mut self, section: Section, start: usize, index: usize) {
        match self.runs.last_mut() {
            Some(run) if run.section == section && start - run.span.start < RUN_BYTES => run.defines.end = index + 1,
            _ => self.runs.push(Run { section, span: start..start, defines: index..index + 1 }),
        }
    }

    fn append(&mut self, part: Self) {
        self.runs.extend(part.runs.into_iter().map(|run| {
            let before = if run.section == Section::Nodes { self.nodes.len() } else { self.globals.len() };
            Run { defines: run.defines.start + before..run.defines.end + before, ..run }
        }));
        self.globals.extend(part.globals);
        self.nodes.extend(part.nodes);
    }

    /// Lets each run reach to the next, and the last to `end`.
    fn closed_at(mut self, mut end: usize) -> Self {
        for run in self.runs.iter_mut().rev() {
            run.span.end = end;
            end = run.span.start;
        }
        self
    }

    pub fn runs_of(&self, section: Section) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |run| run.section == section)
    }
}
