//! The one description of every kind of metadata node.
//!
//! Readers, writers and the verifier all work from [`NodeKind::fields`]. A node stores its fields in the table's
//! order, which is the order in which they are printed. A field that holds its default is stored as `None`, so equal
//! nodes have equal fields. Tuples and expressions have no named fields: their elements are their fields.

pub mod dwarf;
mod field;
pub mod flags;
mod table;

pub use field::{Field, FieldClass, Shown, Vocabulary};
pub use table::NodeKind;

impl NodeKind {
    /// The position of the field called `name`.
    pub const fn field_index(self, name: &str) -> Option<usize> {
        field::position(self.fields(), name)
    }

    /// Whether the text form shows field `index` even when it holds its default. `number` gives the value of a
    /// numeric field of the same node, by position, with its default filled in.
    pub fn shows_default(self, index: usize, number: impl Fn(usize) -> i64) -> bool {
        let named = |name| self.field_index(name).map_or(0, &number) as u64;
        match self.fields()[index].shown {
            Shown::Always => true,
            Shown::UnlessDefault => false,
            Shown::WhenVirtual => named("spFlags") & flags::subprogram::VIRTUALITY != 0,
            Shown::WhenPointerAuthenticated => named("tag") == dwarf::DW_TAG_LLVM_ptrauth_type,
            Shown::WhenRational => named("kind") == flags::FIXED_POINT_RATIONAL,
        }
    }
}
