//! The classes of floating-point values.

mod known;
mod query;

pub use known::{ABOVE_ZERO, BELOW_ZERO, KnownFloat, before_abs, class_of, classes_comparing, either_sign, negated};
