//! The numbers of blocks and records.

/// Blocks.
pub(crate) mod block {
    pub(crate) const MODULE: u32 = 8;
    pub(crate) const ATTRIBUTE_LISTS: u32 = 9;
    pub(crate) const ATTRIBUTE_GROUPS: u32 = 10;
    pub(crate) const CONSTANTS: u32 = 11;
    pub(crate) const FUNCTION: u32 = 12;
    pub(crate) const IDENTIFICATION: u32 = 13;
    pub(crate) const NAMES: u32 = 14;
    pub(crate) const METADATA: u32 = 15;
    pub(crate) const ATTACHMENTS: u32 = 16;
    pub(crate) const TYPES: u32 = 17;
    pub(crate) const USE_LISTS: u32 = 18;
    pub(crate) const BUNDLE_TAGS: u32 = 21;
    pub(crate) const ATTACHMENT_KINDS: u32 = 22;
    pub(crate) const STRING_TABLE: u32 = 23;
    pub(crate) const SYNC_SCOPES: u32 = 26;
}

/// Records of the blocks that have only one or two kinds.
pub(crate) mod record {
    pub(crate) const PRODUCER: u32 = 1;
    pub(crate) const EPOCH: u32 = 2;
    pub(crate) const ATTRIBUTE_LIST: u32 = 2;
    pub(crate) const ATTRIBUTE_GROUP: u32 = 3;
    pub(crate) const BUNDLE_TAG: u32 = 1;
    pub(crate) const SYNC_SCOPE: u32 = 1;
    pub(crate) const STRING_TABLE: u32 = 1;
    pub(crate) const VALUE_NAME: u32 = 1;
    pub(crate) const BLOCK_NAME: u32 = 2;
    pub(crate) const VALUE_USES: u32 = 1;
    pub(crate) const BLOCK_USES: u32 = 2;
    pub(crate) const ATTACHMENT_KIND: u32 = 6;
    pub(crate) const ATTACHMENT: u32 = 11;
}

/// Records of the module block.
pub(crate) mod module {
    pub(crate) const VERSION: u32 = 1;
    pub(crate) const TRIPLE: u32 = 2;
    pub(crate) const DATA_LAYOUT: u32 = 3;
    pub(crate) const ASM: u32 = 4;
    pub(crate) const SECTION_NAME: u32 = 5;
    pub(crate) const VARIABLE: u32 = 7;
    pub(crate) const FUNCTION: u32 = 8;
    pub(crate) const GC_NAME: u32 = 11;
    pub(crate) const COMDAT: u32 = 12;
    pub(crate) const NAMES_OFFSET: u32 = 13;
    pub(crate) const ALIAS: u32 = 14;
    pub(crate) const SOURCE_FILENAME: u32 = 16;
    pub(crate) const HASH: u32 = 17;
    pub(crate) const IFUNC: u32 = 18;
}

/// Records of the type block.
pub(crate) mod types {
    pub(crate) const COUNT: u32 = 1;
    pub(crate) const OPAQUE: u32 = 6;
    pub(crate) const INTEGER: u32 = 7;
    pub(crate) const TYPED_POINTER: u32 = 8;
    pub(crate) const ARRAY: u32 = 11;
    pub(crate) const VECTOR: u32 = 12;
    pub(crate) const X86_MMX: u32 = 17;
    pub(crate) const LITERAL_STRUCT: u32 = 18;
    pub(crate) const NAME: u32 = 19;
    pub(crate) const NAMED_STRUCT: u32 = 20;
    pub(crate) const FUNCTION: u32 = 21;
    pub(crate) const POINTER: u32 = 25;
    pub(crate) const TARGET: u32 = 26;
}

/// Records of a constants block. Those that start with `OLD` are only read.
pub(crate) mod constant {
    pub(crate) const SET_TYPE: u32 = 1;
    pub(crate) const ZERO: u32 = 2;
    pub(crate) const UNDEF: u32 = 3;
    pub(crate) const INTEGER: u32 = 4;
    pub(crate) const WIDE_INTEGER: u32 = 5;
    pub(crate) const FLOAT: u32 = 6;
    pub(crate) const AGGREGATE: u32 = 7;
    pub(crate) const STRING: u32 = 8;
    pub(crate) const C_STRING: u32 = 9;
    pub(crate) const BINARY: u32 = 10;
    pub(crate) const CAST: u32 = 11;
    pub(crate) const OLD_GEP: u32 = 12;
    pub(crate) const OLD_SELECT: u32 = 13;
    pub(crate) const EXTRACT_ELEMENT: u32 = 14;
    pub(crate) const INSERT_ELEMENT: u32 = 15;
    pub(crate) const SHUFFLE: u32 = 16;
    pub(crate) const OLD_COMPARE: u32 = 17;
    pub(crate) const RESIZING_SHUFFLE: u32 = 19;
    pub(crate) const OLD_INBOUNDS_GEP: u32 = 20;
    pub(crate) const BLOCK_ADDRESS: u32 = 21;
    pub(crate) const DATA: u32 = 22;
    pub(crate) const OLD_IN_RANGE_GEP: u32 = 24;
    pub(crate) const OLD_UNARY: u32 = 25;
    pub(crate) const POISON: u32 = 26;
    pub(crate) const DSO_LOCAL_EQUIVALENT: u32 = 27;
    pub(crate) const NO_CFI: u32 = 29;
    pub(crate) const INLINE_ASM: u32 = 30;
    pub(crate) const IN_RANGE_GEP: u32 = 31;
    pub(crate) const GEP: u32 = 32;
    pub(crate) const OLD_PTR_AUTH: u32 = 33;
    pub(crate) const PTR_AUTH: u32 = 34;
}

/// Records of a metadata block, but for debug-info nodes.
pub(crate) mod metadata {
    pub(crate) const VALUE: u32 = 2;
    pub(crate) const TUPLE: u32 = 3;
    pub(crate) const NAME: u32 = 4;
    pub(crate) const DISTINCT_TUPLE: u32 = 5;
    pub(crate) const NAMED_NODES: u32 = 10;
    pub(crate) const STRINGS: u32 = 35;
    pub(crate) const GLOBAL_ATTACHMENT: u32 = 36;
    pub(crate) const INDEX_OFFSET: u32 = 38;
    pub(crate) const INDEX: u32 = 39;
    pub(crate) const ARG_LIST: u32 = 46;
}

/// Records of a function block.
pub(crate) mod inst {
    pub(crate) const DECLARE_BLOCKS: u32 = 1;
    pub(crate) const BINARY: u32 = 2;
    pub(crate) const CAST: u32 = 3;
    pub(crate) const EXTRACT_ELEMENT: u32 = 6;
    pub(crate) const INSERT_ELEMENT: u32 = 7;
    pub(crate) const SHUFFLE: u32 = 8;
    pub(crate) const RET: u32 = 10;
    pub(crate) const BR: u32 = 11;
    pub(crate) const SWITCH: u32 = 12;
    pub(crate) const INVOKE: u32 = 13;
    pub(crate) const UNREACHABLE: u32 = 15;
    pub(crate) const PHI: u32 = 16;
    pub(crate) const ALLOCA: u32 = 19;
    pub(crate) const LOAD: u32 = 20;
    pub(crate) const VA_ARG: u32 = 23;
    pub(crate) const EXTRACT_VALUE: u32 = 26;
    pub(crate) const INSERT_VALUE: u32 = 27;
    pub(crate) const COMPARE: u32 = 28;
    pub(crate) const SELECT: u32 = 29;
    pub(crate) const INDIRECT_BR: u32 = 31;
    pub(crate) const SAME_LOCATION: u32 = 33;
    pub(crate) const CALL: u32 = 34;
    pub(crate) const LOCATION: u32 = 35;
    pub(crate) const FENCE: u32 = 36;
    pub(crate) const RESUME: u32 = 39;
    pub(crate) const ATOMIC_LOAD: u32 = 41;
    pub(crate) const GEP: u32 = 43;
    pub(crate) const STORE: u32 = 44;
    pub(crate) const ATOMIC_STORE: u32 = 45;
    pub(crate) const CMPXCHG: u32 = 46;
    pub(crate) const LANDING_PAD: u32 = 47;
    pub(crate) const CLEANUP_RET: u32 = 48;
    pub(crate) const CATCH_RET: u32 = 49;
    pub(crate) const CATCH_PAD: u32 = 50;
    pub(crate) const CLEANUP_PAD: u32 = 51;
    pub(crate) const CATCH_SWITCH: u32 = 52;
    pub(crate) const BUNDLE: u32 = 55;
    pub(crate) const UNARY: u32 = 56;
    pub(crate) const CALL_BR: u32 = 57;
    pub(crate) const FREEZE: u32 = 58;
    pub(crate) const ATOMIC_RMW: u32 = 59;
    pub(crate) const BLOCK_ADDRESS_USERS: u32 = 60;
    pub(crate) const DEBUG_VALUE: u32 = 61;
    pub(crate) const DEBUG_DECLARE: u32 = 62;
    pub(crate) const DEBUG_ASSIGN: u32 = 63;
    pub(crate) const DEBUG_PLAIN_VALUE: u32 = 64;
    pub(crate) const DEBUG_LABEL: u32 = 65;
    pub(crate) const DEBUG_DECLARE_VALUE: u32 = 66;
}

/// What leads each attribute of a group.
pub(crate) mod attribute {
    pub(crate) const FLAG: u64 = 0;
    pub(crate) const INT: u64 = 1;
    pub(crate) const KEY: u64 = 3;
    pub(crate) const KEY_AND_VALUE: u64 = 4;
    pub(crate) const TYPE: u64 = 6;
    pub(crate) const RANGE: u64 = 7;
    pub(crate) const RANGE_LIST: u64 = 8;
    /// The position of a function's own attributes. The result is at 0, and parameters count from 1.
    pub(crate) const OF_FUNCTION: u64 = u32::MAX as u64;
    /// The top byte of a `memory` attribute gives the version of its layout.
    pub(crate) const MEMORY_VERSION_SHIFT: u32 = 56;
}

/// Bits of the second field of a `call` or `callbr`, which also holds the convention.
pub(crate) mod call {
    pub(crate) const TAIL: u64 = 1;
    pub(crate) const MUST_TAIL: u64 = 1 << 14;
    pub(crate) const HAS_TYPE: u64 = 1 << 15;
    pub(crate) const NO_TAIL: u64 = 1 << 16;
    pub(crate) const HAS_FLAGS: u64 = 1 << 17;
    /// An `invoke` has this in place of the others.
    pub(crate) const INVOKE_HAS_TYPE: u64 = 1 << 13;
    pub(crate) const MAX_CONVENTION: u64 = 1023;
    /// Marks an input of a bundle as metadata.
    pub(crate) const METADATA_INPUT: u64 = 1 << 31;
}

/// Bits of the field of an `alloca` that holds its alignment, in bits 0 to 4 and 8 to 10.
pub(crate) mod alloca {
    pub(crate) const IN_ALLOCA: u64 = 1 << 5;
    pub(crate) const HAS_TYPE: u64 = 1 << 6;
    pub(crate) const SWIFT_ERROR: u64 = 1 << 7;
}

/// The first bytes of a bitstream of LLVM IR.
pub(crate) const MAGIC: [u8; 4] = *b"BC\xc0\xde";
/// The first bytes of the header that Darwin puts before the bitstream.
pub(crate) const WRAPPER_MAGIC: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();
/// The version of the module block in which operands are relative and names are in the string table.
pub(crate) const MODULE_VERSION: u64 = 2;
