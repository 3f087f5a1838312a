//! A function body as it is being read: flat lists that a thread reuses, from which a [`Body`] of exactly the right
//! size is built once every name is known.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use lapidary_ir::{
    Body, BodyLists, BundleSpan, DebugRecord, GlobalId, InstId, ParamId, TrackingHandle, Type, Value, ValueKind,
};
use rustc_hash::FxBuildHasher;

use super::cursor::Name;
use super::parser::Parser;
use crate::error::{Error, Result, Span};

/// A function's body, and what the rest of the module may need to know of its text.
pub(super) struct Definition {
    pub body: Box<Body>,
    /// The number of each block that has no name, in order.
    pub block_numbers: Box<[u32]>,
    /// Where each instruction stands, if that was asked for.
    pub spans: Vec<Span>,
}

/// A parameter, block or result.
#[derive(Clone, Copy)]
struct Local {
    value: Value,
    ty: Type,
    /// Where its definition stands.
    start: usize,
}

/// An operand that has no handle until the body is built. It stands in the lists as a [`TrackingHandle`] that gives
/// its position in [`Draft::deferred`].
enum Deferred {
    /// A name that is not yet defined, with the type that it is used at and where it stands.
    Forward(Key, Type, usize),
    /// `metadata i32 %x`
    Wrapped(Value),
}

enum Key {
    Number(u32),
    /// A part of [`Draft::text`].
    Text(Range<usize>),
}

/// `uselistorder i32 %x, { 1, 0 }`
pub(super) struct UseListOrder {
    pub value: Value,
    pub places: Vec<u32>,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Draft {
    pub lists: BodyLists,
    pub is_variadic: bool,
    pub bundles: Vec<(InstId, Vec<BundleSpan>)>,
    /// Each record, with the instruction that it stands before.
    pub records: Vec<(InstId, DebugRecord)>,
    /// The `!DIArgList` among the arguments of the call being read.
    pub argument_list: Option<(smallvec::SmallVec<[Value; 2]>, Span)>,
    pub orders: Vec<UseListOrder>,
    pub spans: Vec<Span>,
    /// In rising order of their numbers, which seldom have gaps.
    numbered: Vec<(u32, Local)>,
    block_numbers: Vec<u32>,
    named: Vec<(Range<usize>, Local)>,
    /// Positions in `named`, with their hashes.
    by_name: HashTable<(u32, u64)>,
    text: Vec<u8>,
    deferred: Vec<Deferred>,
    resolved: Vec<Value>,
}

impl Draft {
    pub fn clear(&mut self) {
        self.lists.clear();
        self.bundles.clear();
        self.records.clear();
        self.argument_list = None;
        self.orders.clear();
        self.numbered.clear();
        self.block_numbers.clear();
        // Clearing takes time in proportion to the capacity, which one huge function must not leave behind.
        if self.by_name.capacity() > 16 * self.named.len() + 1024 {
            self.by_name = HashTable::new();
        }
        self.by_name.clear();
        self.named.clear();
        self.text.clear();
        self.deferred.clear();
    }

    /// The id that the next instruction will have.
    #[inline]
    pub fn next_inst(&self) -> InstId {
        InstId::from_index(self.lists.insts.len())
    }

    #[inline(always)]
    fn find_number(&self, number: u32) -> Option<Local> {
        match self.numbered.get(number as usize) {
            Some(&(found, local)) if found == number => Some(local),
            _ if self.numbered.last().is_none_or(|last| last.0 < number) => None,
            _ => self.numbered.binary_search_by_key(&number, |entry| entry.0).ok().map(|at| self.numbered[at].1),
        }
    }

    #[inline]
    fn find_text(&self, name: &[u8]) -> Option<Local> {
        let hash = FxBuildHasher.hash_one(name);
        let is_it = |&(at, found): &(u32, u64)| found == hash && self.text[self.named[at as usize].0.clone()] == *name;
        self.by_name.find(hash, is_it).map(|&(at, _)| self.named[at as usize].1)
    }

    fn keep_text(&mut self, name: &[u8]) -> Range<usize> {
        self.text.extend_from_slice(name);
        self.text.len() - name.len()..self.text.len()
    }

    #[inline]
    fn defer(&mut self, deferred: Deferred) -> Value {
        self.deferred.push(deferred);
        TrackingHandle::from_index(self.deferred.len() - 1).into()
    }

    /// `value` as an operand of type `metadata`.
    pub fn wrap(&mut self, value: Value) -> Value {
        self.defer(Deferred::Wrapped(value))
    }

    /// What [`Self::wrap`] was given, or else `value`.
    pub fn unwrap(&self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Wrapped(handle) => match self.deferred[handle.index()] {
                Deferred::Wrapped(inner) => inner,
                Deferred::Forward(..) => value,
            },
            _ => value,
        }
    }
}

#[inline(always)]
fn resolve(resolved: &[Value], value: Value) -> Value {
    if let ValueKind::Wrapped(handle) = value.kind() { resolved[handle.index()] } else { value }
}

impl Parser<'_> {
    /// Reads `%name`, which is used as a value of type `ty`.
    #[inline(always)]
    pub(super) fn local(&mut self, ty: Type) -> Result<Value> {
        let start = self.input.offset();
        let Some(number) = self.input.eat_prefixed_number("%") else {
            return self.named_local(ty);
        };
        match self.cache.draft.numbered.get(number as usize) {
            Some(&(found, local)) if found == number && local.ty == ty => Ok(local.value),
            _ => self.find_local(Name::Number(number), ty, start),
        }
    }

    #[inline(never)]
    fn named_local(&mut self, ty: Type) -> Result<Value> {
        let start = self.input.offset();
        let name = self.input.name()?;
        self.find_local(name, ty, start)
    }

    fn find_local(&mut self, name: Name<'_>, ty: Type, start: usize) -> Result<Value> {
        let draft = &mut self.cache.draft;
        let found = match &name {
            Name::Number(number) => draft.find_number(*number),
            Name::Text(text) => draft.find_text(text),
        };
        match found {
            Some(local) if local.ty == ty => Ok(local.value),
            Some(local) => Err(self.mistyped_local(ty, local, start)),
            None => {
                let key = match &name {
                    Name::Number(number) => Key::Number(*number),
                    Name::Text(text) => Key::Text(draft.keep_text(text)),
                };
                Ok(draft.defer(Deferred::Forward(key, ty, start)))
            }
        }
    }

    /// Gives `value` the name that stood at `start`, or the next number.
    #[inline(always)]
    pub(super) fn define_local(&mut self, name: Option<Name<'_>>, start: usize, value: Value, ty: Type) -> Result<()> {
        let draft = &mut self.cache.draft;
        let next = draft.numbered.last().map_or(0, |last| u64::from(last.0) + 1);
        let number = match name {
            Some(Name::Number(number)) => number.into(),
            Some(Name::Text(text)) if !text.is_empty() => return self.define_named(&text, Local { value, ty, start }),
            _ => next,
        };
        match u32::try_from(number) {
            Ok(small) if number >= next => draft.numbered.push((small, Local { value, ty, start })),
            _ => return Err(self.misnumbered(next, start)),
        }
        if ty == Type::LABEL {
            draft.block_numbers.push(number as u32);
        }
        Ok(())
    }

    #[cold]
    fn mistyped_local(&self, expected: Type, local: Local, start: usize) -> Error {
        let error = self.mismatch(expected, local.ty, self.input.token_span(start));
        error.with_related(self.input.token_span(local.start), "defined here")
    }

    #[cold]
    fn misnumbered(&self, next: u64, start: usize) -> Error {
        let error = Error::invalid(format!("this must be numbered {next} or higher"), self.input.token_span(start));
        error.with_help("parameters, blocks and results without a name each take the next number".to_owned())
    }

    fn define_named(&mut self, name: &[u8], local: Local) -> Result<()> {
        let draft = &mut self.cache.draft;
        if let Some(earlier) = draft.find_text(name) {
            let error = Error::redefined(Name::Text(name.into()).spelled('%'), self.input.token_span(local.start));
            return Err(error.with_related(self.input.token_span(earlier.start), "first defined here"));
        }
        let (text, hash) = (draft.keep_text(name), FxBuildHasher.hash_one(name));
        draft.by_name.insert_unique(hash, (draft.named.len() as u32, hash), |entry| entry.1);
        draft.named.push((text, local));
        Ok(())
    }

    /// Adds a parameter, and reads its name if it has one.
    pub(super) fn define_parameter(&mut self, ty: Type) -> Result<()> {
        let start = self.input.offset();
        let name = (self.input.peek() == b'%').then(|| self.input.name()).transpose()?;
        let params = &mut self.cache.draft.lists.params;
        params.push(ty);
        let param = ParamId::from_index(params.len() - 1);
        self.define_local(name, start, param.into(), ty)
    }

    /// Finds what each deferred operand stands for, and gives the values that the body must track, in order.
    fn resolve_deferred(&mut self) -> Result<Vec<Value>> {
        let mut wrapped = Vec::new();
        let mut resolved = std::mem::take(&mut self.cache.draft.resolved);
        resolved.clear();
        let draft = &self.cache.draft;
        for deferred in &draft.deferred {
            resolved.push(match deferred {
                Deferred::Wrapped(inner) => {
                    wrapped.push(resolve(&resolved, *inner));
                    TrackingHandle::from_index(wrapped.len() - 1).into()
                }
                Deferred::Forward(key, ty, start) => {
                    let found = match key {
                        Key::Number(number) => draft.find_number(*number),
                        Key::Text(text) => draft.find_text(&draft.text[text.clone()]),
                    };
                    match found {
                        Some(local) if local.ty == *ty => local.value,
                        Some(local) => return Err(self.mistyped_local(*ty, local, *start)),
                        None => return Err(self.undefined_local(key, *ty, *start)),
                    }
                }
            });
        }
        self.cache.draft.resolved = resolved;
        Ok(wrapped)
    }

    #[cold]
    fn undefined_local(&self, key: &Key, ty: Type, start: usize) -> Error {
        let draft = &self.cache.draft;
        let spelled = |text: &Range<usize>| Name::Text(draft.text[text.clone()].into()).spelled('%');
        let name = match key {
            Key::Number(number) => format!("%{number}"),
            Key::Text(text) => spelled(text),
        };
        let what = if ty == Type::LABEL { "block" } else { "value" };
        let candidates = draft.named.iter().filter(|(_, local)| local.ty == ty).map(|(text, _)| spelled(text));
        Error::undefined(what, name.clone(), self.input.token_span(start)).suggesting(name.as_bytes(), candidates)
    }

    /// Builds the body that the draft describes.
    pub(super) fn finish_draft(&mut self, function: GlobalId) -> Result<Definition> {
        let wrapped = self.resolve_deferred()?;
        let draft = &mut self.cache.draft;
        draft.lists.operands.iter_mut().for_each(|operand| *operand = resolve(&draft.resolved, *operand));
        let mut body = Box::new(Body::from_lists(self.cx, function, &draft.lists));
        for value in wrapped {
            body.track(value);
        }
        body.reserve(draft.named.iter().map(|(text, _)| text.len()).sum(), draft.records.len());
        // Backwards, so that the tables of names grow only once.
        for (text, local) in draft.named.iter().rev() {
            body.set_name_unchecked(local.value, &draft.text[text.clone()]);
        }
        for (inst, spans) in &draft.bundles {
            body.set_bundle_spans(*inst, spans);
        }
        for (inst, mut record) in draft.records.drain(..) {
            record.all_values_mut().for_each(|value| *value = resolve(&draft.resolved, *value));
            body.insert_record(inst, record);
        }
        for order in &draft.orders {
            let value = resolve(&draft.resolved, order.value);
            // LLVM counts the `blockaddress` of a block among its uses, and constants have no use lists here.
            if value.is_local() && !body.permute_uses(value, &order.places) && value.as_block().is_none() {
                let message = format!("the value has {} uses, not {}", body.uses(value).count(), order.places.len());
                return Err(Error::invalid(message, order.span.clone()));
            }
        }
        let block_numbers = draft.block_numbers[..].into();
        Ok(Definition { body, block_numbers, spans: std::mem::take(&mut draft.spans) })
    }
}
