//! Values: whatever an instruction can take as an operand, in four bytes.
//!
//! [`Constant`] and [`Metadata`] are subsets with the same encoding, so conversions are free.

use std::fmt;
use std::num::NonZeroU32;

use crate::{BlockId, GlobalId, InstId, NodeId, ParamId, Symbol, TrackingHandle};

pub(crate) const PAYLOAD_BITS: u32 = 28;
pub(crate) const PAYLOAD_MASK: u32 = (1 << PAYLOAD_BITS) - 1;

const INST: u32 = 0;
const PARAM: u32 = 1;
const BLOCK: u32 = 2;
const WRAPPED: u32 = 3;
const NODE: u32 = 4;
const STRING: u32 = 5;
const GLOBAL: u32 = 6;
const INTERNED: u32 = 7;
/// This tag and those above hold an integer of width 2<sup>tag - SMALL_INT</sup> in the payload.
const SMALL_INT: u32 = 8;

/// An operand. Equal values have equal handles; look inside with [`Value::kind`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

/// A constant. Look inside with [`Context::constant`](crate::Context::constant).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Constant(Value);

/// A field of a metadata node. Look inside with [`Metadata::kind`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata(Value);

/// What a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction.
    Inst(InstId),
    /// A parameter of the function.
    Param(ParamId),
    /// A label.
    Block(BlockId),
    /// A constant, which may be a global.
    Constant(Constant),
    /// `metadata !0`
    Node(NodeId),
    /// `metadata !"text"`
    String(Symbol),
    /// `metadata i32 %x`, which is no use of `%x`. Read it with [`Body::tracked`](crate::Body::tracked).
    Wrapped(TrackingHandle),
}

/// What a [`Metadata`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataKind {
    /// `!0`
    Node(NodeId),
    /// `!"text"`
    String(Symbol),
    /// `i32 1`, or a number in a debug-info node.
    Constant(Constant),
}

impl Value {
    #[inline]
    const fn pack(tag: u32, payload: u32) -> Self {
        Self(NonZeroU32::new(tag << PAYLOAD_BITS | payload).expect("ids are not zero"))
    }

    #[inline]
    const fn tag(self) -> u32 {
        self.0.get() >> PAYLOAD_BITS
    }

    #[inline]
    fn id(self, tag: u32) -> Option<NonZeroU32> {
        if self.tag() == tag { NonZeroU32::new(self.0.get() & PAYLOAD_MASK) } else { None }
    }

    /// The handle's bits, for hashing and caches. They vary from run to run.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0.get()
    }

    /// What the value is.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let id = NonZeroU32::new(self.0.get() & PAYLOAD_MASK).unwrap_or(NonZeroU32::MIN);
        match self.tag() {
            INST => ValueKind::Inst(InstId(id)),
            PARAM => ValueKind::Param(ParamId(id)),
            BLOCK => ValueKind::Block(BlockId(id)),
            WRAPPED => ValueKind::Wrapped(TrackingHandle(id)),
            NODE => ValueKind::Node(NodeId(id)),
            STRING => ValueKind::String(Symbol(id)),
            _ => ValueKind::Constant(Constant(self)),
        }
    }

    /// The instruction that defines this value.
    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        (self.tag() == INST).then_some(InstId(self.0))
    }

    /// The parameter that this value is.
    #[inline]
    pub fn as_param(self) -> Option<ParamId> {
        self.id(PARAM).map(ParamId)
    }

    /// The block that this label names.
    #[inline]
    pub fn as_block(self) -> Option<BlockId> {
        self.id(BLOCK).map(BlockId)
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        self.id(GLOBAL).map(GlobalId)
    }

    /// The metadata node that this operand passes.
    #[inline]
    pub fn as_node(self) -> Option<NodeId> {
        self.id(NODE).map(NodeId)
    }

    /// This value as a constant.
    #[inline]
    pub fn as_constant(self) -> Option<Constant> {
        self.is_constant().then_some(Constant(self))
    }

    /// This value as a field of a node: any constant, node or string.
    #[inline]
    pub fn as_metadata(self) -> Option<Metadata> {
        (self.tag() >= NODE).then_some(Metadata(self))
    }

    /// Whether this is a constant; globals are.
    #[inline]
    pub const fn is_constant(self) -> bool {
        self.tag() >= GLOBAL
    }

    /// Whether this is an instruction, parameter or block, and so has a use list.
    #[inline]
    pub const fn is_local(self) -> bool {
        self.tag() <= BLOCK
    }

    /// The width and signed value of an integer that is held in the handle: see [`Constant::small_int`].
    #[inline]
    pub const fn as_small_int(self) -> Option<(u32, i64)> {
        if self.tag() < SMALL_INT {
            return None;
        }
        let spare = 32 - PAYLOAD_BITS;
        Some((1 << (self.tag() - SMALL_INT), ((self.0.get() << spare) as i32 >> spare) as i64))
    }
}

impl Constant {
    /// `i1 true`
    pub const TRUE: Self = Self::bool(true);
    /// `i1 false`
    pub const FALSE: Self = Self::bool(false);
    /// `ptr null`
    pub const NULL: Self = Self::interned(0);

    /// An `i1`.
    #[inline]
    pub const fn bool(value: bool) -> Self {
        Self(Value::pack(SMALL_INT, if value { PAYLOAD_MASK } else { 0 }))
    }

    /// The integer, if it is one of those held in the handle: `width` is a power of two up to 128, and the signed
    /// `value` fits both that and 28 bits. [`Context::int`](crate::Context::int) makes any integer.
    #[inline]
    pub const fn small_int(width: u32, value: i64) -> Option<Self> {
        if !width.is_power_of_two() || width > 128 {
            return None;
        }
        let spare = 64 - if width < PAYLOAD_BITS { width } else { PAYLOAD_BITS };
        if value << spare >> spare != value {
            return None;
        }
        Some(Self(Value::pack(SMALL_INT + width.ilog2(), value as u32 & PAYLOAD_MASK)))
    }

    pub(crate) const fn interned(index: u32) -> Self {
        Self(Value::pack(INTERNED, index))
    }

    /// Where the constant stands among the [`Context::constant_count`](crate::Context::constant_count) stored ones,
    /// for side tables. Globals and small integers are not stored.
    #[inline]
    pub const fn stored_index(self) -> Option<u32> {
        if self.0.tag() == INTERNED { Some(self.0.to_bits() & PAYLOAD_MASK) } else { None }
    }

    /// The constant as an operand.
    #[inline]
    pub const fn value(self) -> Value {
        self.0
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        self.0.as_global()
    }
}

impl Metadata {
    /// What the metadata is.
    #[inline]
    pub fn kind(self) -> MetadataKind {
        match self.0.kind() {
            ValueKind::Node(node) => MetadataKind::Node(node),
            ValueKind::String(text) => MetadataKind::String(text),
            _ => MetadataKind::Constant(Constant(self.0)),
        }
    }

    /// The node that this is.
    #[inline]
    pub fn as_node(self) -> Option<NodeId> {
        self.0.as_node()
    }

    /// The string that this is.
    #[inline]
    pub fn as_string(self) -> Option<Symbol> {
        self.0.id(STRING).map(Symbol)
    }

    /// The constant that this is.
    #[inline]
    pub fn as_constant(self) -> Option<Constant> {
        self.0.as_constant()
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ty: |$name:ident| $make:expr;)*) => {$(
        impl From<$from> for $to {
            #[inline]
            fn from($name: $from) -> Self {
                $make
            }
        }
    )*};
}

conversions! {
    InstId => Value: |id| Value(id.0);
    ParamId => Value: |id| Value::pack(PARAM, id.0.get());
    BlockId => Value: |id| Value::pack(BLOCK, id.0.get());
    TrackingHandle => Value: |id| Value::pack(WRAPPED, id.0.get());
    NodeId => Value: |id| Value::pack(NODE, id.0.get());
    GlobalId => Value: |id| Value::pack(GLOBAL, id.0.get());
    Constant => Value: |constant| constant.0;
    Metadata => Value: |metadata| metadata.0;
    GlobalId => Constant: |id| Constant(id.into());
    NodeId => Metadata: |id| Metadata(id.into());
    Symbol => Metadata: |id| Metadata(Value::pack(STRING, id.0.get()));
    Constant => Metadata: |constant| Metadata(constant.0);
}

macro_rules! equalities {
    ($($other:ty),*) => {$(
        impl PartialEq<$other> for Value {
            #[inline]
            fn eq(&self, other: &$other) -> bool {
                *self == Value::from(*other)
            }
        }
    )*};
}

equalities!(InstId, ParamId, BlockId, GlobalId, Constant);

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            ValueKind::Inst(id) => id.fmt(f),
            ValueKind::Param(id) => id.fmt(f),
            ValueKind::Block(id) => id.fmt(f),
            ValueKind::Node(id) => id.fmt(f),
            ValueKind::String(id) => id.fmt(f),
            ValueKind::Wrapped(id) => id.fmt(f),
            ValueKind::Constant(_) => match (self.as_small_int(), self.as_global()) {
                (Some((width, value)), _) => write!(f, "i{width} {value}"),
                (_, Some(id)) => id.fmt(f),
                _ => write!(f, "constant{}", self.to_bits() & PAYLOAD_MASK),
            },
        }
    }
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
