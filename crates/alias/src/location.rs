//! Stretches of memory, and the ones that instructions access.

use lapidary_ir::{
    Attachments, AttrKind, Body, Call, Context, InstId, Intrinsic, LibraryFunction, Opcode, Type, Value,
};

/// How far a [`Location`] reaches from its pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// This many bytes.
    Exactly(u64),
    /// Up to this many bytes.
    AtMost(u64),
    /// Any number of bytes from the pointer on.
    After,
    /// Any part of the object, before the pointer too.
    Anywhere,
}

impl Extent {
    /// The bytes that a load or store of `ty` touches.
    pub fn of_type(cx: &Context, ty: Type) -> Self {
        cx.store_size(ty).map_or(Self::After, Self::Exactly)
    }

    /// The most bytes that it covers, if it is bounded.
    pub fn bound(self) -> Option<u64> {
        if let Self::Exactly(size) | Self::AtMost(size) = self { Some(size) } else { None }
    }
}

/// A stretch of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Where it starts.
    pub pointer: Value,
    /// How far it reaches.
    pub extent: Extent,
    /// The metadata of the access: `!tbaa`, `!alias.scope` and `!noalias` count.
    pub tags: Attachments,
}

impl Location {
    /// A location without metadata.
    pub fn new(pointer: impl Into<Value>, extent: Extent) -> Self {
        Self { pointer: pointer.into(), extent, tags: Attachments::EMPTY }
    }

    /// What a `load`, `store`, `atomicrmw`, `cmpxchg` or `va_arg` accesses.
    pub fn of(cx: &Context, body: &Body, inst: InstId) -> Option<Self> {
        let pointer = body.address(inst)?;
        let extent = match body[inst].opcode {
            Opcode::Store => Extent::of_type(cx, body.type_of(cx, body.operand(inst, 0))),
            Opcode::CmpXchg => Extent::of_type(cx, body.type_of(cx, body.operand(inst, 1))),
            Opcode::VaArg => Extent::After,
            _ => Extent::of_type(cx, body[inst].ty),
        };
        Some(Self { pointer, extent, tags: body.attachments(inst) })
    }

    /// What `call` may access through its argument `index`.
    pub fn of_argument(cx: &Context, body: &Body, call: &Call<'_>, index: usize) -> Self {
        Self {
            pointer: call.args[index],
            extent: argument_extent(cx, body, call, index),
            tags: body.attachments(call.inst),
        }
    }
}

fn argument_extent(cx: &Context, body: &Body, call: &Call<'_>, index: usize) -> Extent {
    use Intrinsic::*;
    use LibraryFunction as C;
    let length = |at: usize| call.args.get(at).and_then(|&length| cx.as_u64(length));
    let exactly = |at| length(at).map_or(Extent::After, Extent::Exactly);
    let at_most = |at| length(at).map_or(Extent::After, Extent::AtMost);
    let lanes_of = |ty| cx.store_size(ty).map_or(Extent::After, Extent::AtMost);
    if let Some(copied) = call.param_attributes(cx, index).iter().find_map(|set| set.type_of(cx, AttrKind::ByVal)) {
        return cx.alloc_size(copied).map_or(Extent::After, Extent::Exactly);
    }
    match call.intrinsic(cx) {
        Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline) => return exactly(2),
        Some(MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic) => {
            return exactly(2);
        }
        Some(LifetimeStart | LifetimeEnd | ExperimentalMemsetPattern) => return Extent::After,
        Some(InvariantStart) => return at_most(0),
        Some(InvariantEnd) => return if index == 0 { Extent::Exactly(0) } else { at_most(1) },
        Some(MaskedLoad) => return lanes_of(body[call.inst].ty),
        Some(MaskedStore) => return lanes_of(body.type_of(cx, call.args[0])),
        _ => {}
    }
    match body.library_function(cx, call.inst) {
        Some(C::Memcpy | C::Memmove | C::Memset | C::Mempcpy | C::Bcopy) => exactly(2),
        Some(C::Memcmp | C::Bcmp | C::Memchr | C::Memrchr | C::Strncpy | C::Stpncpy | C::Strncmp) => at_most(2),
        Some(C::MemsetChk | C::MemcpyChk | C::MemmoveChk) => at_most(2),
        Some(C::MemsetPattern4 | C::MemsetPattern8 | C::MemsetPattern16) if index == 0 => exactly(2),
        Some(C::MemsetPattern4) => Extent::Exactly(4),
        Some(C::MemsetPattern8) => Extent::Exactly(8),
        Some(C::MemsetPattern16) => Extent::Exactly(16),
        Some(C::Memccpy) => at_most(3),
        Some(C::Strlen | C::Strcpy | C::Stpcpy | C::Strcat | C::Strncat | C::Strcmp | C::Strchr) => Extent::After,
        _ => Extent::Anywhere,
    }
}

/// Whether `call` is a volatile `memcpy`, `memmove` or `memset`.
pub fn is_volatile_call(cx: &Context, call: &Call<'_>) -> bool {
    use Intrinsic::*;
    matches!(
        call.intrinsic(cx),
        Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | ExperimentalMemsetPattern)
    ) && call.args.get(3).is_some_and(|&volatile| !cx.is_zero(volatile))
}
