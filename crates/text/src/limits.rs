//! The bounds on what the reader accepts. Past one, it gives [`ErrorKind::Limit`](crate::ErrorKind::Limit).

use lapidary_ir::{Align, Type};

/// How deeply types, constants, inline metadata nodes and summary entries can be nested in the text.
pub const NESTING: u32 = 256;

/// The widest integer type, as in LLVM.
pub const INTEGER_WIDTH: u32 = Type::MAX_INT_WIDTH;

/// The highest address space, as in LLVM.
pub const ADDRESS_SPACE: u32 = Type::MAX_ADDRESS_SPACE;

/// The largest alignment in bytes, as in LLVM.
pub const ALIGNMENT: u64 = Align::MAX.bytes();

/// How deeply types can be nested when named types are looked through.
pub const TYPE_DEPTH: u32 = 4096;

/// The most digits in an integer literal, which is enough for the widest type.
pub const LITERAL_DIGITS: u32 = 2_600_000;

/// How many types a type alias such as `%v = type <4 x i32>` can stand for, since every use is printed in full.
pub const ALIAS_SIZE: u32 = 1 << 16;

/// The most lanes in a `splat` of anything but a number, since each lane is printed.
pub const SPLAT_LANES: u32 = 1 << 16;

/// The most metadata attachments on one instruction.
pub const ATTACHMENTS: u32 = 1024;

/// The most attribute groups (`#0`) on one function, call or variable. LLVM prints one.
pub const ATTRIBUTE_GROUPS: u32 = 64;
