//! Address arithmetic: `getelementptr`, and differences and comparisons of pointers.

pub(crate) mod compare;
pub(crate) mod gep;
pub(crate) mod integers;
pub(crate) mod masks;
pub(crate) mod merge;
mod offset;
pub(crate) mod table;
