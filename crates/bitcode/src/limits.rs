//! The bounds on what the reader accepts. Bitcode can name a thing once and use it many times, so a small file could
//! otherwise stand for a module that no machine can hold or print.

/// How deeply constants, and types other than named structs, can be nested. The text reader has the same limit.
pub const NESTING: u32 = 256;

/// How many types one type can be made of when it is spelled out, counting a named struct as one.
pub const TYPE_SIZE: u64 = 1 << 24;

/// How many constants one constant can be made of when it is spelled out, counting a string as one.
pub const CONSTANT_SIZE: u64 = 1 << 30;

/// How many bytes can go to things whose size the file states without storing them, such as very wide integers and
/// the parameters of definitions. [`EXPANSION_PER_BYTE`] is added for each byte of the file.
pub const EXPANSION: u64 = 1 << 26;

/// See [`EXPANSION`].
pub const EXPANSION_PER_BYTE: u64 = 64;
