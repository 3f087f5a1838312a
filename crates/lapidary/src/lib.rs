//! An LLVM middle end in pure Rust: all of lapidary's crates under one roof, with pipelines and statistics.
//!
//! ```
//! let mut module = lapidary::read(b"
//!     define i32 @next(i32 %x) {
//!       %unused = mul i32 %x, %x
//!       %sum = add i32 %x, 1
//!       ret i32 %sum
//!     }")?;
//! lapidary::verifier::verify(&module)?;
//!
//! let reports = "dce".parse::<lapidary::Pipeline>()?.run(&mut module)?;
//! assert_eq!(reports[0].report.counter("DCEEliminated"), 1);
//! assert!(!lapidary::text::to_string(&module).contains("%unused"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Turn off the default feature `command` to leave out the command and its libraries; `threads` alone keeps the
//! parallelism.

#[cfg(feature = "command")]
pub mod command;
mod format;
mod passes;
mod pipeline;
pub mod statistics;

pub use format::{Format, ReadError, read};
pub use lapidary_alias as alias;
pub use lapidary_attributor as attributor;
pub use lapidary_bitcode as bitcode;
pub use lapidary_callsite as callsite;
pub use lapidary_deadargelim as deadargelim;
pub use lapidary_dominators as dominators;
pub use lapidary_instcombine as instcombine;
pub use lapidary_ir as ir;
pub use lapidary_loop_reduce as loop_reduce;
pub use lapidary_loops as loops;
pub use lapidary_objc_arc_contract as objc_arc_contract;
pub use lapidary_text as text;
pub use lapidary_value_facts as value_facts;
pub use lapidary_verifier as verifier;
pub use passes::{PASSES, PassInfo};
pub use pipeline::{FunctionChange, MalformedModule, Observer, Pass, PassReport, Pipeline, Snapshot, SyntaxError};
