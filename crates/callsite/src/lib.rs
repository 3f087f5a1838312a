//! Who calls whom, and how to change a signature together with its calls.
//!
//! ```
//! use lapidary_callsite::{CallGraph, CallIndex};
//! use lapidary_ir::{Builder, Module, Type};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::VOID, &[], false);
//! let main = module.define_function("main", signature)?;
//! let leaf = module.define_function("leaf", signature)?;
//! for (function, callee) in [(main, Some(leaf)), (leaf, None)] {
//!     let (cx, body) = module.edit(function).unwrap();
//!     let mut build = Builder::in_new_block(cx, body);
//!     callee.map(|callee| build.call(callee, &[]));
//!     build.ret_void();
//! }
//!
//! let index = CallIndex::new(&module);
//! assert_eq!(index.callers(leaf).next().unwrap().caller, main);
//! assert!(!index.is_address_taken(leaf));
//! assert_eq!(CallGraph::new(&module, &index).bottom_up(), [[leaf], [main]]);
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```
//!
//! Globals have no use lists, so a [`CallIndex`] is a snapshot: build it again after calls have changed.

mod callback;
mod components;
mod graph;
mod index;
mod print;
mod signature;

pub use callback::Callback;
pub use components::strongly_connected_components;
pub use graph::{CallGraph, Edge};
pub use index::{CallIndex, CallSite, Reference, ReferenceKind};
pub use lapidary_ir::Call;
pub use print::{DotCallGraph, PrintCallGraph};
pub use signature::{ByValue, ParamChange, ResultChange, Rewrite, clear_tail_markers, rewrite_signatures};
