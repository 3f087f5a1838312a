//! Values by number: globals, then the module's constants, then a function's parameters, constants and results.

use lapidary_ir::{Constant, NodeId, Type, Value};
use rustc_hash::FxHashMap;

use super::constants::Recipe;
use super::nth;
use crate::error::{OrFault, Result, ensure};
use crate::limits;

/// How deep and how large a type or constant is when it is spelled out as a tree, not counting its root.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    depth: u32,
    size: u32,
}

impl Shape {
    pub(super) fn include(&mut self, part: Shape) {
        self.depth = self.depth.max(part.depth + 1);
        self.size = self.size.saturating_add(part.size).saturating_add(1);
    }

    pub(super) fn check(self, max_size: u64) -> Result {
        ensure(self.depth <= limits::NESTING, "a type or constant is nested too deeply")?;
        ensure(u64::from(self.size) <= max_size, "a type or constant is too large")
    }
}

/// The values that a module or one function defines.
#[derive(Default)]
pub(super) struct ValueTable {
    pub entries: Vec<(Value, Type)>,
    /// The shapes of the constants that have operands.
    pub shapes: FxHashMap<u64, Shape>,
    /// The constants that LLVM 22 no longer has. Each is turned into instructions where it is used.
    pub obsolete: FxHashMap<u64, Recipe>,
}

/// The entry of an [obsolete](ValueTable::obsolete) constant. No real entry is a node.
pub(super) fn obsolete_mark() -> Value {
    NodeId::from_index(0).into()
}

#[inline]
pub(super) fn is_obsolete(entry: Value) -> bool {
    entry.as_node().is_some()
}

impl ValueTable {
    #[inline]
    pub(super) fn push(&mut self, value: Value, ty: Type) {
        self.entries.push((value, ty));
    }
}

/// The values in sight: those of the module, and then a function's own.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub outer: &'a ValueTable,
    pub own: &'a ValueTable,
}

impl<'a> Scope<'a> {
    /// The number that the next value gets.
    #[inline]
    pub(super) fn len(self) -> u64 {
        (self.outer.entries.len() + self.own.entries.len()) as u64
    }

    #[inline]
    pub(super) fn get(self, id: u64) -> Option<(Value, Type)> {
        match id.checked_sub(self.outer.entries.len() as u64) {
            Some(index) => nth(&self.own.entries, index),
            None => nth(&self.outer.entries, id),
        }
    }

    pub(super) fn constant(self, id: u64) -> Result<Constant> {
        let (value, _) = self.get(id).or_fault("a constant is not defined")?;
        ensure(!is_obsolete(value), "LLVM 22 has no such constant expression, and it is not in a function")?;
        value.as_constant().or_fault("expected a constant")
    }

    pub(super) fn shape(self, id: u64) -> Shape {
        self.own.shapes.get(&id).or_else(|| self.outer.shapes.get(&id)).copied().unwrap_or_default()
    }

    pub(super) fn obsolete(self, id: u64) -> Option<&'a Recipe> {
        self.own.obsolete.get(&id).or_else(|| self.outer.obsolete.get(&id))
    }
}
