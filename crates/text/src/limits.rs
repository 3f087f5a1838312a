//! The bounds on what the reader accepts. Past one, it gives [`ErrorKind::Limit`](crate::ErrorKind::Limit).

/// How deeply types, constants, inline metadata nodes and summary entries can be nested in the text.
pub const NESTING: u32 = 256;

/// The widest integer type, as in LLVM.
pub const INTEGER_WIDTH: u32 = 1 << 23;

/// The highest address space, as in LLVM.
pub const ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// The largest alignment in bytes, as in LLVM.
pub const ALIGNMENT: u64 = 1 << 32;

/// How deeply types can be nested when named types are looked through.
pub const TYPE_DEPTH: u32 = 4096;

/// The most digits in an integer literal, which is enough for the widest type.
pub const LITERAL_DIGITS: u32 = 2_600_000;
