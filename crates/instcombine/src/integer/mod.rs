//! Folds of integer arithmetic, logic and comparisons that look at whole trees or at what is known of values.

pub(crate) mod algebra;
pub(crate) mod boolean_formula;
pub(crate) mod compare;
pub(crate) mod conditions;
pub(crate) mod flags;
pub(crate) mod invert;
pub(crate) mod linear;
pub(crate) mod logarithm;
pub(crate) mod negate;
pub(crate) mod substitute;
pub(crate) mod tabulate;
pub(crate) mod truth_table;
