//! Integers of any width and floats of every format, with exact arithmetic.

mod float;
mod int;
mod int_arithmetic;
#[cfg(test)]
mod tests;

pub use float::{ApFloat, FloatFormat, Rounding};
pub use int::ApInt;
