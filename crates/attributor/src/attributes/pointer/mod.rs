//! What is done through a pointer, and to it.

mod access;
mod captures;
mod no_alias;
mod no_free;

pub use access::ParamAccess;
pub use captures::Captures;
pub use no_alias::NoAlias;
pub use no_free::ParamNoFree;
