//! Alias analysis, capture tracking and object provenance.
//!
//! ```
//! use lapidary_alias::{Alias, AliasAnalysis, Extent, Location, captures};
//! use lapidary_ir::{Builder, Flags, Module, Type};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::VOID, &[Type::PTR], false);
//! let function = module.define_function("example", signature)?;
//! let (cx, body) = module.edit(function).unwrap();
//! let outside = body.params()[0];
//! let mut build = Builder::in_new_block(cx, body);
//! let slot = build.alloca(Type::I64);
//! let upper = build.gep(Flags::INBOUNDS, Type::I32, slot, &[cx.int(Type::I64, 1).into()]);
//! build.ret_void();
//!
//! let analysis = AliasAnalysis::new(cx, body);
//! let [word, half] = [8, 4].map(Extent::Exactly);
//! assert_eq!(analysis.alias(Location::new(slot, half), Location::new(upper, half)), Alias::No);
//! assert_eq!(analysis.alias(Location::new(slot, word), Location::new(upper, half)), Alias::Partial(Some(4)));
//! assert_eq!(analysis.alias(Location::new(slot, word), Location::new(outside, word)), Alias::No);
//! assert!(captures(cx, body, slot).is_none());
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```
//!
//! Nothing is kept between queries and each does a bounded amount of work, so a pass can ask while it edits. Past a
//! bound, the answer is the one that promises least.

mod assumption;
mod capture;
mod decompose;
mod distance;
mod evaluate;
mod location;
mod mod_ref;
mod object;
mod provenance;
mod query;
mod tags;

pub use capture::{UseCapture, captures, captures_with, use_capture};
pub use evaluate::AaEval;
pub use lapidary_ir::pass::ModulePass;
pub use location::{Extent, Location, is_volatile_call};
pub use object::{
    is_function_local, is_identified_object, is_null_valid, object_size, strip_casts, underlying_object,
    underlying_objects,
};
pub use provenance::{forwarded_object, identity_root};

use lapidary_ir::{Attachments, AttrKind, Body, Context};
use lapidary_value_facts::Facts;

/// How two locations relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// No access to one can conflict with an access to the other.
    No,
    /// Nothing is known.
    May,
    /// They overlap. If one lies within the other, this may say how many bytes after the first the second starts.
    Partial(Option<i32>),
    /// They start at the same address.
    Must,
}

impl Alias {
    /// The answer for the locations in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        if let Self::Partial(offset) = self { Self::Partial(offset.and_then(i32::checked_neg)) } else { self }
    }

    /// The answer that holds if either of the two does.
    fn merge(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Partial(_) | Self::Must, Self::Partial(_) | Self::Must) => Self::Partial(None),
            _ => Self::May,
        }
    }
}

/// Answers queries about the memory of one function. It costs nothing to make.
#[derive(Clone, Copy)]
pub struct AliasAnalysis<'a> {
    cx: &'a Context,
    body: &'a Body,
    facts: Facts<'a>,
}

impl<'a> AliasAnalysis<'a> {
    /// The analysis of `body`.
    pub fn new(cx: &'a Context, body: &'a Body) -> Self {
        Self { cx, body, facts: Facts::new(cx, body) }
    }

    /// The analysis with `facts` of the same body, whose dominators and conditions bound indices further.
    #[must_use]
    pub fn with_facts(self, facts: Facts<'a>) -> Self {
        Self { facts, ..self }
    }

    /// How `a` and `b` relate. A value that both depend on is taken to be from the same iteration of any loop.
    pub fn alias(&self, a: Location, b: Location) -> Alias {
        if !self.body.type_of(self.cx, a.pointer).is_pointer() || !self.body.type_of(self.cx, b.pointer).is_pointer() {
            return Alias::May;
        }
        match query::Query::new(self).alias((a.pointer, a.extent), (b.pointer, b.extent)) {
            Alias::May if self.differ_in_tags(a.tags, b.tags) || self.are_assumed_separate(a.pointer, b.pointer) => {
                Alias::No
            }
            answer => answer,
        }
    }

    fn differ_in_tags(&self, a: Attachments, b: Attachments) -> bool {
        !a.is_empty()
            && !b.is_empty()
            && (tags::differ_in_scope(self.cx, a, b) || tags::differ_in_type(self.cx, a, b) && self.trusts_types())
    }

    /// The type sanitizer is there to see the accesses that break the rules.
    fn trusts_types(&self) -> bool {
        !self.body.function_attributes(self.cx).has(self.cx, AttrKind::SanitizeType)
    }
}
