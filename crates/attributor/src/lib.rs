//! Deduces attributes and simplifies code across functions.
//!
//! ```
//! use lapidary_attributor::{Attributor, ModulePass};
//!
//! let mut module = lapidary_text::parse(b"
//!     define internal i32 @twice(i32 %x) {
//!       %sum = add i32 %x, %x
//!       ret i32 %sum
//!     }
//!     define i32 @answer() {
//!       %result = call i32 @twice(i32 21)
//!       ret i32 %result
//!     }")?;
//! let report = Attributor::default().run_on(&mut module);
//! assert_eq!(report.counter("NumFnDeleted"), 1);
//! assert!(lapidary_text::to_string(&module).contains("ret i32 42"));
//! # Ok::<(), lapidary_text::Error>(())
//! ```
//!
//! An [`AbstractAttribute`] holds a fact about a [`Position`]. Each [`Stage`] has three steps, and what a step may do
//! is fixed by the type that it is handed:
//!
//! | Step | Handed | May |
//! |---|---|---|
//! | [`initialize`](AbstractAttribute::initialize), in parallel | [`Program`] | read the IR |
//! | [`update`](AbstractAttribute::update), to a fixpoint | [`Query`] | also ask for facts, which creates attributes |
//! | [`manifest`](AbstractAttribute::manifest), in parallel | [`Manifest`] | read settled facts, and request edits |
//!
//! The module stays borrowed until the last step is over, so nothing can be deleted while an attribute refers to it.
//! `examples/cold.rs` adds an attribute from outside; those in [`attributes`] use no more than it can.

mod apply;
mod attribute;
pub mod attributes;
mod lattice;
mod manifest;
mod pass;
mod position;
mod program;
mod solver;

pub use attribute::{AbstractAttribute, Stage, Start};
pub use lapidary_ir::pass::ModulePass;
pub use lattice::{Lattice, State};
pub use manifest::{Doomed, Manifest};
pub use pass::{Attributor, BadParameter};
pub use position::Position;
pub use program::{Function, Program, Site};
pub use solver::Query;
