//! Casts, beyond the rules for those between integers.

pub(crate) mod bitcast;
pub(crate) mod float;
pub(crate) mod pointer;
pub(crate) mod width;
