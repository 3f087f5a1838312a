//! Reads and writes LLVM bitcode.
//!
//! [`read`] takes what LLVM 15 to 22 write and upgrades it as LLVM 22 does; [`write()`] gives what LLVM 22 and lld
//! read. Function bodies are decoded and encoded in parallel, and the bytes never depend on the number of threads.
//!
//! ```
//! let module = lapidary_text::parse(b"define i32 @answer() { ret i32 42 }")?;
//! let mut bytes = Vec::new();
//! lapidary_bitcode::write(&module, &mut bytes)?;
//! assert!(lapidary_bitcode::is_bitcode(&bytes));
//!
//! let again = lapidary_bitcode::read(&bytes)?;
//! assert!(lapidary_text::to_string(&again).contains("ret i32 42"));
//!
//! let error = lapidary_bitcode::read(&bytes[..100]).unwrap_err();
//! assert_eq!(error.bit_offset, 800);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bitstream;
mod codes;
mod error;
pub mod limits;
mod node_layout;
mod reader;
#[cfg(test)]
mod tests;
mod vocabulary;
mod writer;

#[cfg(feature = "fuzzing")]
pub use bitstream::mutate;
pub use error::Error;
pub use reader::{is_bitcode, read};
pub use writer::write;
