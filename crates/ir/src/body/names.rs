//! The names of instructions, parameters and blocks. They are distinct within a body.

use std::io::Write;

use rustc_hash::FxHashSet;

use crate::{BlockId, Body, IdMap, InstId, ParamId, Value, ValueKind};

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: u32,
    length: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    insts: IdMap<InstId, Span>,
    params: IdMap<ParamId, Span>,
    blocks: IdMap<BlockId, Span>,
    /// The hashes of all names given so far, gathered when one first has to be checked. A collision or a name that
    /// was since dropped only costs a needless suffix.
    taken: Option<FxHashSet<u64>>,
    last_suffix: u32,
}

fn hash(name: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name)
}

impl Names {
    #[inline]
    fn span(&self, value: Value) -> Span {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(param) => self.params[param],
            ValueKind::Block(block) => self.blocks[block],
            _ => Span::default(),
        }
    }

    #[inline]
    fn set_span(&mut self, value: Value, span: Span) {
        match value.kind() {
            _ if span.length == 0 && self.span(value).length == 0 => {}
            ValueKind::Inst(inst) => self.insts[inst] = span,
            ValueKind::Param(param) => self.params[param] = span,
            ValueKind::Block(block) => self.blocks[block] = span,
            _ => {}
        }
    }

    #[inline]
    fn bytes(&self, span: Span) -> &[u8] {
        &self.text[span.start as usize..][..span.length as usize]
    }

    fn claim(&mut self, name: &[u8]) -> bool {
        if self.taken.is_none() {
            let spans = self.insts.iter().map(|it| it.1);
            let spans = spans.chain(self.params.iter().map(|it| it.1)).chain(self.blocks.iter().map(|it| it.1));
            self.taken = Some(spans.filter(|span| span.length > 0).map(|&span| hash(self.bytes(span))).collect());
        }
        self.taken.get_or_insert_default().insert(hash(name))
    }

    pub(super) fn reserve(&mut self, bytes: usize) {
        self.text.reserve_exact(bytes);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.insts.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }
}

/// Names.
impl Body {
    /// The name of an instruction, parameter or block; empty if it has none, and so is numbered in text.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &[u8] {
        self.names.bytes(self.names.span(value.into()))
    }

    /// Whether anything in the body was ever named.
    #[inline]
    pub fn has_names(&self) -> bool {
        !self.names.text.is_empty()
    }

    /// Names `value`, with a number appended if the name is taken. An empty name makes it unnamed.
    #[inline]
    pub fn set_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) {
        let (value, name) = (value.into(), name.as_ref());
        if name.is_empty() {
            self.names.set_span(value, Span::default());
        } else if self.name(value) != name {
            self.set_distinct_name(value, name);
        }
    }

    fn set_distinct_name(&mut self, value: Value, stem: &[u8]) {
        let mut name = stem.to_vec();
        while !self.names.claim(&name) {
            self.names.last_suffix += 1;
            name.truncate(stem.len());
            write!(name, "{}", self.names.last_suffix).expect("a vector takes any bytes");
        }
        self.set_name_unchecked(value, &name);
    }

    /// Names `value`, for a reader that knows the name to be free.
    #[inline]
    pub fn set_name_unchecked(&mut self, value: impl Into<Value>, name: &[u8]) {
        let names = &mut self.names;
        let start = names.text.len() as u32;
        names.text.extend_from_slice(name);
        assert!(names.text.len() <= u32::MAX as usize, "the names of one function exceed 4 GiB");
        names.set_span(value.into(), Span { start, length: name.len() as u32 });
        if let Some(taken) = &mut names.taken {
            taken.insert(hash(name));
        }
    }

    /// Gives `to` the name of `from`, which becomes unnamed.
    #[inline]
    pub fn move_name(&mut self, from: impl Into<Value>, to: impl Into<Value>) {
        let from = from.into();
        let span = self.names.span(from);
        self.names.set_span(from, Span::default());
        self.names.set_span(to.into(), span);
    }
}
