//! Reads and writes LLVM 22's textual IR.
//!
//! ```
//! let module = lapidary_text::parse(b"define i32 @one() { ret i32 1 }")?;
//! assert!(module.cx.find_global("one").is_some());
//!
//! let source = b"define i32 @one() {\n  ret i32 %x\n}\n";
//! let error = lapidary_text::parse(source).unwrap_err();
//! assert_eq!(error.to_string(), "use of undefined value `%x`");
//! assert!(error.render("one.ll", source).contains("one.ll:2:11"));
//! # Ok::<(), lapidary_text::Error>(())
//! ```
//!
//! The reader checks the grammar, names, and the types that the text states for values. The other rules of the IR are
//! for `lapidary-verifier`, whose findings a [`SourceMap`] leads back to the text.

mod diagnostic;
mod error;
pub mod limits;
mod reader;
mod writer;

pub use diagnostic::{Diagnostic, line_and_column};
pub use error::{Error, ErrorKind, ForeignInput, Span};
pub use reader::{SourceMap, parse, parse_file, parse_named};
pub use writer::{
    function_to_string, instruction_to_string, print_function, to_string, type_to_string, value_to_string, write,
};
