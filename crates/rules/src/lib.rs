//! A language of peephole rewrites over LLVM's integer instructions.
//!
//! The compiler and the prover read the same [`RuleSet`], down to the [`table::Expr`]s that the matcher evaluates, so
//! what is proved is what runs.
//!
//! ```
//! let mut rules = lapidary_rules::RuleSet::new();
//! rules.read("add.rules", "(x + C1) + C2 => x + (C1 + C2)\n(a & b) + (a {|,^} b) => a {+,|} b")?;
//! assert_eq!(rules.rules()[2].text, "(a & b) + (a ^ b) => a | b");
//! let tables = rules.compile()?;
//! assert!(tables.source.contains("static RULES"));
//! # Ok::<(), lapidary_rules::Error>(())
//! ```

#[cfg(feature = "compiler")]
mod compiler;
#[cfg(feature = "prover")]
pub mod prover;
pub mod table;
mod vocabulary;

#[cfg(feature = "compiler")]
pub use compiler::{Compiled, Error, Node, Rule, RuleSet, Shape};
pub use vocabulary::{Fact, Flags, Op, Predicate, PredicateMap};
