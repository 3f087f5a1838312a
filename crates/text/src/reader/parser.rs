//! The state of one thread that parses one run. The grammar is in the other files of this folder.

use std::hash::{BuildHasher, Hash};

use lapidary_ir::{AttachmentKind, Attachments, AttrList, AttrSet, Attribute, Constant, Context, Metadata, NodeId};
use lapidary_ir::{Symbol, Type};
use rustc_hash::FxBuildHasher;

use super::cursor::Cursor;
use super::draft::Draft;
use super::names::Names;
use crate::error::{Error, ErrorKind, Result, Span};
use crate::limits;

pub(super) struct Parser<'p> {
    pub input: Cursor<'p>,
    pub cx: &'p Context,
    pub names: &'p Names,
    pub cache: &'p mut Cache,
    depth: u32,
}

/// What a thread keeps from run to run: stacks for lists under construction, and recent answers of the context's
/// interners, which take a lock.
#[derive(Default)]
pub(super) struct Cache {
    pub draft: Draft,
    pub attributes: Vec<Attribute>,
    pub elements: Vec<Constant>,
    pub fields: Vec<Option<Metadata>>,
    pub types: Memo<Type>,
    pub constants: Memo<Constant>,
    pub symbols: Memo<Symbol>,
    pub attribute_sets: Memo<AttrSet>,
    pub attribute_lists: Memo<AttrList>,
    pub nodes: Memo<NodeId>,
    pub empty_expression: Option<NodeId>,
    pub attachment_kinds: Memo<AttachmentKind>,
    pub attachments: Memo<Attachments>,
}

/// A cache of handles with one slot for each hash. It stores no keys: a handle is asked whether it is the right one.
pub(super) struct Memo<H>(Box<[Option<H>; Memo::SLOTS]>);

impl Memo<()> {
    const SLOTS: usize = 1024;
}

impl<H: Copy> Default for Memo<H> {
    fn default() -> Self {
        Self(Box::new([None; Memo::SLOTS]))
    }
}

impl<H: Copy> Memo<H> {
    #[inline]
    pub fn get(&mut self, key: &(impl Hash + ?Sized), is_it: impl FnOnce(H) -> bool, make: impl FnOnce() -> H) -> H {
        let slot = &mut self.0[FxBuildHasher.hash_one(key) as usize % Memo::SLOTS];
        match *slot {
            Some(handle) if is_it(handle) => handle,
            _ => *slot.insert(make()),
        }
    }
}

impl<'p> Parser<'p> {
    pub fn new(input: Cursor<'p>, cx: &'p Context, names: &'p Names, cache: &'p mut Cache) -> Self {
        Self { input, cx, names, cache, depth: 0 }
    }

    /// Runs `inner` one level deeper. Every recursion of the grammar passes through here.
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Error::limit(
                "the depth of nesting",
                limits::NESTING,
                self.input.token_span(self.input.offset()),
            ));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    #[inline]
    pub fn list(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.input.expect(open)?;
        if self.input.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.input.eat(close) {
                return Ok(());
            }
            if !self.input.eat(b',') {
                return Err(self.unclosed_list(close));
            }
        }
    }

    #[cold]
    fn unclosed_list(&self, close: u8) -> Error {
        let error = self.input.expected(&format!("`,` or `{}`", char::from(close)));
        error.suggesting(self.input.word(), Self::attribute_words())
    }

    #[inline]
    pub fn symbol(&mut self, bytes: &[u8]) -> Symbol {
        self.cache.symbols.get(bytes, |symbol| self.cx.bytes(symbol) == bytes, || self.cx.symbol(bytes))
    }

    /// Reads a string, and interns it.
    pub fn string_symbol(&mut self) -> Result<Symbol> {
        let text = self.input.string()?;
        Ok(self.symbol(&text))
    }

    /// The error for a value at `span` that has the type `found`.
    #[cold]
    pub fn mismatch(&self, expected: Type, found: Type, span: Span) -> Error {
        let [expected, found] = [expected, found].map(|ty| self.type_name(ty));
        Error::new(ErrorKind::TypeMismatch { expected, found }, span)
    }

    pub fn type_name(&self, ty: Type) -> String {
        lapidary_ir::display::type_to_string(self.cx, ty)
    }

    /// Fails unless what was read since `start`, of type `found`, has the type `expected`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn check_type(&self, expected: Type, found: Type, start: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(self.mismatch(expected, found, self.input.span_from(start))) }
    }
}
