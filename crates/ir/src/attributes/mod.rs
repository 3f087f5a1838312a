//! Attributes of functions, calls, parameters and results.
//!
//! [`AttrKind`] describes each of LLVM's attributes once, for the text format, bitcode and the verifier alike.
//! An [`AttrSet`] holds the attributes of one position and an [`AttrList`] those of a whole function or call.
//! Both are interned and immutable: equal contents give equal handles, and an edit returns a new handle.

mod attribute;
mod captures;
mod float_classes;
mod kind;
mod list;
mod memory;
mod set;

pub use attribute::{AllocKind, AllocSize, AttrRange, Attribute, UnwindTable, VScaleRange};
pub use captures::{CaptureComponents, CaptureInfo};
pub use float_classes::FloatClasses;
pub use kind::{AttrDomain, AttrKind, AttrPayload};
pub use list::AttrList;
pub use memory::{MemoryEffects, MemoryKind, ModRef};
pub use set::AttrSet;

use crate::intern::Interner;

/// The storage behind [`AttrSet`] and [`AttrList`]. A handle is an index plus one; zero is the empty one.
#[derive(Default)]
pub(crate) struct AttributeTables {
    sets: Interner<set::SetData>,
    lists: Interner<Box<[AttrSet]>>,
}

impl AttributeTables {
    pub(crate) fn settle(&mut self) {
        self.sets.settle();
        self.lists.settle();
    }
}
