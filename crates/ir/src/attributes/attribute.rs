//! One attribute, and the small payloads that are packed into its integer.

use super::{AttrDomain, AttrKind, CaptureInfo, FloatClasses, MemoryEffects};
use crate::{ApInt, Context, Symbol, Type};

/// One attribute with its payload, which must be the one that [`AttrKind::payload`] names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// An attribute without a payload.
    Flag(AttrKind),
    /// A count of bytes for alignments and `dereferenceable`; otherwise the bits of a [`MemoryEffects`],
    /// [`CaptureInfo`], [`FloatClasses`], [`AllocKind`], [`AllocSize`], [`UnwindTable`] or [`VScaleRange`].
    Int(AttrKind, u64),
    /// `byval(ty)` and its like.
    Type(AttrKind, Type),
    /// `range(ty lower, upper)`.
    Range(Box<AttrRange>),
    /// `initializes((start, end), ...)`: half-open ranges of byte offsets, ascending and apart.
    RangeList(Box<[(i64, i64)]>),
    /// `"key"="value"`. A bare `"key"` has the empty value.
    String(Symbol, Symbol),
}

/// The integers from `lower` up to but excluding `upper`, wrapping around. Both bounds have one width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AttrRange {
    /// The first value in the range.
    pub lower: ApInt,
    /// The first value past the range.
    pub upper: ApInt,
}

impl Attribute {
    /// `range(lower, upper)`.
    pub fn range(lower: ApInt, upper: ApInt) -> Attribute {
        Attribute::Range(Box::new(AttrRange { lower, upper }))
    }

    /// `"key"="value"`.
    pub fn string(cx: &Context, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Attribute {
        Attribute::String(cx.symbol(key.as_ref()), cx.symbol(value.as_ref()))
    }

    /// The kind, or `None` for a string attribute.
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Attribute::Flag(kind) | Attribute::Int(kind, _) | Attribute::Type(kind, _) => Some(kind),
            Attribute::Range(_) => Some(AttrKind::Range),
            Attribute::RangeList(_) => Some(AttrKind::Initializes),
            Attribute::String(..) => None,
        }
    }

    /// Whether it may describe a parameter or result of type `ty`.
    pub fn suits(&self, cx: &Context, ty: Type) -> bool {
        match self {
            Attribute::Range(range) => cx.scalar_width(ty) == Some(range.lower.width()),
            _ => self.kind().is_none_or(|kind| kind.domain().contains(cx, ty)),
        }
    }
}

impl AttrDomain {
    /// Whether `ty` is one of these types.
    pub fn contains(self, cx: &Context, ty: Type) -> bool {
        match self {
            AttrDomain::Any => true,
            AttrDomain::Value => !ty.is_void(),
            AttrDomain::Integer => ty.is_integer(),
            AttrDomain::Integers => cx.scalar_type(ty).is_integer(),
            AttrDomain::Pointer => ty.is_pointer(),
            AttrDomain::Pointers => cx.scalar_type(ty).is_pointer(),
            AttrDomain::Floats => holds_floats(cx, ty),
        }
    }
}

fn holds_floats(cx: &Context, mut ty: Type) -> bool {
    if let Some(record) = cx.as_struct(ty) {
        let Some((&first, rest)) = record.fields().split_first() else { return false };
        return !ty.is_named_struct() && rest.iter().all(|&field| field == first) && cx.scalar_type(first).is_float();
    }
    while let Some(array) = cx.as_array(ty) {
        ty = array.element;
    }
    cx.scalar_type(ty).is_float()
}

impl From<AttrKind> for Attribute {
    fn from(kind: AttrKind) -> Attribute {
        Attribute::Flag(kind)
    }
}

macro_rules! packed {
    ($($payload:ident => $kind:ident),*) => {$(
        impl From<$payload> for Attribute {
            fn from(payload: $payload) -> Attribute {
                Attribute::Int(AttrKind::$kind, payload.bits().into())
            }
        }
    )*};
}

packed! {
    MemoryEffects => Memory, CaptureInfo => Captures, FloatClasses => NoFPClass, AllocKind => AllocKind,
    AllocSize => AllocSize, UnwindTable => UWTable, VScaleRange => VScaleRange
}

bitflags::bitflags! {
    /// What an allocation function does: the payload of `allockind`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AllocKind: u8 {
        /// Returns a new allocation.
        const ALLOC = 1;
        /// Resizes its `allocptr` argument.
        const REALLOC = 2;
        /// Frees its `allocptr` argument.
        const FREE = 4;
        /// New bytes are uninitialized.
        const UNINITIALIZED = 8;
        /// New bytes are zero.
        const ZEROED = 16;
        /// The result is aligned as its `allocalign` argument says.
        const ALIGNED = 32;
    }
}

impl AllocKind {
    /// The spelling of each flag, in the order of printing.
    pub const NAMES: [(&str, AllocKind); 6] = [
        ("alloc", Self::ALLOC),
        ("realloc", Self::REALLOC),
        ("free", Self::FREE),
        ("uninitialized", Self::UNINITIALIZED),
        ("zeroed", Self::ZEROED),
        ("aligned", Self::ALIGNED),
    ];
}

/// The parameters whose product is the size of an allocation: the payload of `allocsize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AllocSize {
    /// The index of the parameter that holds the size of an element.
    pub size: u32,
    /// The index of the parameter that holds the number of elements.
    pub count: Option<u32>,
}

impl AllocSize {
    /// The packed form.
    pub fn bits(self) -> u64 {
        u64::from(self.size) << 32 | u64::from(self.count.unwrap_or(u32::MAX))
    }

    /// Unpacks [`bits`](Self::bits).
    pub fn from_bits(bits: u64) -> AllocSize {
        AllocSize { size: (bits >> 32) as u32, count: Some(bits as u32).filter(|&count| count != u32::MAX) }
    }
}

/// The bounds of `vscale`: the payload of `vscale_range`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VScaleRange {
    /// The least value.
    pub min: u32,
    /// The greatest value, if there is one.
    pub max: Option<u32>,
}

impl VScaleRange {
    /// The packed form.
    pub fn bits(self) -> u64 {
        u64::from(self.min) << 32 | u64::from(self.max.unwrap_or(0))
    }

    /// Unpacks [`bits`](Self::bits).
    pub fn from_bits(bits: u64) -> VScaleRange {
        VScaleRange { min: (bits >> 32) as u32, max: Some(bits as u32).filter(|&max| max != 0) }
    }
}

/// How exact a function's unwind table is: the payload of `uwtable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnwindTable {
    /// Exact at calls.
    Sync = 1,
    /// Exact at every instruction; what a bare `uwtable` means.
    Async = 2,
}

impl UnwindTable {
    /// The packed form.
    pub fn bits(self) -> u8 {
        self as u8
    }
}
