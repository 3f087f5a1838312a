//! What is known about one field of a debug-info node.

use super::{dwarf, flags};

/// One named field of a kind of node.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its label in the text form.
    pub name: &'static str,
    /// What it holds.
    pub class: FieldClass,
    /// The number that an absent field stands for. Without one, absence differs from every number.
    pub default: Option<i64>,
    /// Whether the text form must spell it out. Then it is always printed, though LLVM omits a few such fields when they
    /// are empty and cannot read the result.
    pub required: bool,
    /// Whether `null`, or for a string the empty string, is refused.
    pub non_null: bool,
    /// When it is printed.
    pub shown: Shown,
}

/// What a field holds. Numbers are `i64` constants; unsigned ones are stored by their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldClass {
    /// Any metadata, or `null`.
    Node,
    /// A string. The empty string is stored as `None`.
    String,
    /// A string where empty and absent differ.
    OptionalString,
    /// A number from zero to the given maximum.
    Unsigned(u64),
    /// A signed number that fits in the given count of bits.
    Signed(u32),
    /// `false` or `true`, stored as 0 or 1.
    Bool,
    /// A number that is printed by name where it has one.
    Enum(Vocabulary),
    /// Names from the vocabulary, joined by `|`.
    Flags(Vocabulary),
    /// Like [`Node`](Self::Node), but an integer constant is printed as a bare signed number.
    SignedOrNode,
    /// Like [`Node`](Self::Node), but an integer constant is printed as a bare unsigned number.
    UnsignedOrNode,
    /// Like [`Node`](Self::Node), but a bare number is read as an `i64` constant, which is printed with its type.
    Bound,
    /// Like [`Node`](Self::Node), but a bare number `N` stands for `!DIExpression(DW_OP_consts, N)`.
    ExpressionOrNode,
    /// An integer constant of any size, read as signed: an `i64` if it fits, else a multiple of 64 bits wide.
    BigInteger,
    /// This and all later stored fields form a list, printed as `{a, b}`.
    Rest,
}

/// When a field that holds its default is printed. One that holds anything else always is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// Always; an absent node is `null` and an absent string `""`.
    Always,
    /// Never.
    UnlessDefault,
    /// When the subprogram is virtual.
    WhenVirtual,
    /// When the type's tag is `DW_TAG_LLVM_ptrauth_type`.
    WhenPointerAuthenticated,
    /// When the fixed-point type's kind is `Rational`.
    WhenRational,
}

/// A set of named numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    /// `DW_TAG_*`
    Tag,
    /// `DW_ATE_*`
    Encoding,
    /// `DW_LANG_*`
    Language,
    /// `DW_LNAME_*`
    LanguageName,
    /// `DW_CC_*`
    CallingConvention,
    /// `DW_VIRTUALITY_*`
    Virtuality,
    /// `DW_MACINFO_*`
    MacroKind,
    /// `DW_APPLE_ENUM_KIND_*`
    EnumKind,
    /// `DW_OP_*`
    Operator,
    /// `FullDebug` and its kin.
    EmissionKind,
    /// `GNU` and its kin.
    NameTableKind,
    /// `CSK_*`
    ChecksumKind,
    /// `Binary`, `Decimal` and `Rational`.
    FixedPointKind,
    /// `DIFlag*`
    Flag,
    /// `DISPFlag*`
    SubprogramFlag,
}

type Lookups = (fn(u64) -> Option<&'static str>, fn(&[u8]) -> Option<u64>);

impl Vocabulary {
    fn lookups(self) -> Lookups {
        match self {
            Self::Tag => (dwarf::tag_name, dwarf::tag_named),
            Self::Encoding => (dwarf::encoding_name, dwarf::encoding_named),
            Self::Language => (dwarf::language_name, dwarf::language_named),
            Self::LanguageName => (dwarf::source_language_name, dwarf::source_language_named),
            Self::CallingConvention => (dwarf::convention_name, dwarf::convention_named),
            Self::Virtuality => (dwarf::virtuality_name, dwarf::virtuality_named),
            Self::MacroKind => (dwarf::macro_kind_name, dwarf::macro_kind_named),
            Self::EnumKind => (dwarf::enum_kind_name, dwarf::enum_kind_named),
            Self::Operator => (dwarf::operator_name, dwarf::operator_named),
            Self::EmissionKind => (flags::emission_kind_name, flags::emission_kind_named),
            Self::NameTableKind => (flags::name_table_name, flags::name_table_named),
            Self::ChecksumKind => (flags::checksum_name, flags::checksum_named),
            Self::FixedPointKind => (flags::fixed_point_name, flags::fixed_point_named),
            Self::Flag => (flags::node::name, flags::node::named),
            Self::SubprogramFlag => (flags::subprogram::name, flags::subprogram::named),
        }
    }

    /// The name of `value`.
    pub fn name(self, value: u64) -> Option<&'static str> {
        self.lookups().0(value)
    }

    /// The number called `name`.
    pub fn value(self, name: &[u8]) -> Option<u64> {
        self.lookups().1(name)
    }

    /// The largest number that a field of this vocabulary holds.
    pub const fn max(self) -> u64 {
        match self {
            Self::Tag | Self::Language => 0xffff,
            Self::Encoding | Self::CallingConvention | Self::MacroKind => 0xff,
            Self::Virtuality | Self::FixedPointKind => 2,
            Self::EnumKind => 1,
            Self::EmissionKind | Self::NameTableKind | Self::ChecksumKind => 3,
            Self::LanguageName | Self::Flag | Self::SubprogramFlag => u32::MAX as u64,
            Self::Operator => u64::MAX,
        }
    }

    /// Calls `each` with the name of every flag in `bits`, in printing order, and returns the bits that have no name.
    pub fn split_flags(self, mut bits: u64, mut each: impl FnMut(&'static str)) -> u64 {
        let mut take = |bits: &mut u64, flag: u64| {
            if let Some(name) = self.name(flag).filter(|_| flag != 0) {
                each(name);
                *bits &= !flag;
            }
        };
        if self == Self::Flag {
            for group in [flags::node::ACCESS, flags::node::INHERITANCE] {
                let flag = bits & group;
                take(&mut bits, flag);
            }
            if bits & flags::node::INDIRECT_VIRTUAL_BASE == flags::node::INDIRECT_VIRTUAL_BASE {
                take(&mut bits, flags::node::INDIRECT_VIRTUAL_BASE);
            }
            // The top bit is outside the flags' range, and LLVM drops it when it splits off another flag.
            if bits != 1 << 31 {
                bits &= !(1 << 31);
            }
        }
        let mut left = bits;
        while left != 0 {
            take(&mut bits, 1 << left.trailing_zeros());
            left &= left - 1;
        }
        bits
    }
}

impl Field {
    /// Whether a node stores `number` in this field, rather than leaving it absent. LLVM tells a size or offset of
    /// zero from an absent one, though it prints neither.
    #[inline]
    pub fn stores(&self, number: u64) -> bool {
        self.default != Some(number as i64) || self.class == FieldClass::UnsignedOrNode
    }

    pub(super) const fn new(name: &'static str, class: FieldClass) -> Self {
        use FieldClass::*;
        let numeric =
            matches!(class, Unsigned(_) | Signed(_) | Bool | Enum(_) | Flags(_) | UnsignedOrNode | BigInteger);
        let default = if numeric { Some(0) } else { None };
        Self { name, class, default, required: false, non_null: false, shown: Shown::UnlessDefault }
    }

    pub(super) const fn required(self) -> Self {
        Self { required: true, ..self }.always()
    }

    pub(super) const fn non_null(self) -> Self {
        Self { non_null: true, ..self }
    }

    pub(super) const fn always(self) -> Self {
        self.shown(Shown::Always)
    }

    pub(super) const fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    pub(super) const fn default(self, value: u64) -> Self {
        Self { default: Some(value as i64), ..self }
    }

    pub(super) const fn optional(self) -> Self {
        Self { default: None, ..self }
    }
}

pub(super) const fn position(fields: &[Field], name: &str) -> Option<usize> {
    let mut index = 0;
    while index < fields.len() {
        if same(fields[index].name.as_bytes(), name.as_bytes()) {
            return Some(index);
        }
        index += 1;
    }
    None
}

const fn same(left: &[u8], right: &[u8]) -> bool {
    let mut index = 0;
    while index < left.len() && index < right.len() && left[index] == right[index] {
        index += 1;
    }
    index == left.len() && index == right.len()
}
