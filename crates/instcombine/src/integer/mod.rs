//! Folds of integer arithmetic, logic and comparisons that look at whole trees or at what is known of values.

pub(crate) mod invert;
pub(crate) mod negate;
