//! What can be known about the values of a function without running it, and constant folding.
//!
//! ```
//! use lapidary_ir::{ApInt, IntPredicate};
//! use lapidary_value_facts::Facts;
//!
//! let module = lapidary_text::parse(
//!     b"define i32 @f(i8 %x) {
//!        %wide = zext i8 %x to i32
//!        %scaled = shl i32 %wide, 2
//!        ret i32 %scaled
//!      }",
//! )?;
//! let (cx, body) = (&module.cx, module.body(module.cx.find_global("f").unwrap()).unwrap());
//! let result = body.operand(body.terminator(body.entry()).unwrap(), 0);
//!
//! let facts = Facts::new(cx, body);
//! assert_eq!(facts.known_bits(result).min_trailing_zeros(), 2);
//! assert_eq!(facts.range(result, false).unsigned_max(), ApInt::new(32, 1020));
//! assert_eq!(facts.compare(IntPredicate::Eq, result, cx.ap_int(ApInt::new(32, 7)).into()), Some(false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What always holds:
//! - A fact is true of every lane of a vector, unless that lane is poison.
//! - A query looks a bounded distance and keeps no cache, so the function may change between any two.

mod bits;
mod conditions;
mod facts;
pub mod float;
pub mod fold;
mod non_zero;
mod pointers;
mod poison;
mod range;
mod relations;
mod shapes;
mod sign_bits;

pub use bits::{KnownBits, low_mask};
pub use conditions::Conditions;
pub use facts::Facts;
pub use float::KnownFloat;
pub use pointers::{Gep, GepStep, strip_constant_offsets};
pub use poison::{propagates_poison, ub_if_poison};
pub use range::{ConstantRange, Overflow};
pub use shapes::{Comparison, Recurrence, min_max_predicate, overflow_operation, saturating_operation, shuffle_mask};
