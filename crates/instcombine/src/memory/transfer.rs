//! `memcpy`, `memmove` and `memset`.

use lapidary_alias::{Alias, Extent, Location, is_volatile_call};
use lapidary_ir::{
    Access, Align, ApInt, AtomicOrdering, AttachmentKind, Attachments, AttrKind, Attribute, InstId, Intrinsic,
    Position, Type, Value,
};

use super::store::{is_read_only, is_uninitialized};
use crate::{Combiner, Folded, changed};

/// The most bytes that become a single load or store.
const MAX_SCALAR: u64 = 8;

/// One of these calls, taken apart.
struct Transfer {
    call: InstId,
    to: Value,
    /// The address that is copied from, or the byte that is stored.
    from: Value,
    length: Value,
    is_copy: bool,
    /// How its loads and stores are made, alignment aside.
    access: Access,
}

pub(crate) fn fold(c: &mut Combiner, call: InstId) -> Folded {
    use Intrinsic::*;
    let intrinsic = c.intrinsic(c.cx, call)?;
    let (is_copy, is_atomic) = match intrinsic {
        Memcpy | MemcpyInline | Memmove => (true, false),
        Memset | MemsetInline => (false, false),
        MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic => (true, true),
        MemsetElementUnorderedAtomic => (false, true),
        _ => return None,
    };
    let [to, from, length] = c.args(call);
    let (volatile, ordering) = (is_volatile_call(c.cx, &c.call(call)?), is_atomic.then_some(AtomicOrdering::Unordered));
    let transfer =
        Transfer { call, to, from, length, is_copy, access: Access { volatile, ordering, ..Access::default() } };
    if c.cx.is_zero(length) || !volatile && is_idle(c, &transfer) {
        c.erase_write(call);
        return changed("idle-transfer");
    }
    let is_invalid = |pointer: Value| pointer.is_constant() && c.is_invalid_address(pointer);
    if !volatile && (is_invalid(to) || is_copy && is_invalid(from)) {
        let is_empty = c.icmp(lapidary_ir::IntPredicate::Eq, length, c.int(c.type_of(length), 0));
        c.call_intrinsic(Assume, &[], &[is_empty]);
        c.erase(call);
        return changed("transfer-of-nothing");
    }
    let is_raised = raise_alignment(c, call, 0, to) | (is_copy && raise_alignment(c, call, 1, from));
    to_scalar(c, &transfer)
        .or_else(|| (intrinsic == Memmove && !volatile).then(|| to_copy(c, &transfer))?)
        .or_else(|| is_raised.then(|| changed("transfer-alignment"))?)
}

fn is_idle(c: &Combiner, &Transfer { call, to, from, length, is_copy, .. }: &Transfer) -> bool {
    let written = Location::new(to, c.cx.as_u64(length).map_or(Extent::After, Extent::Exactly));
    let fills_nothing = || c.cx.is_poison(from) || c.cx.is_undef(from) && is_uninitialized(c, call, written);
    (if is_copy { c.is_same_address(to, from) } else { fills_nothing() }) || is_read_only(c, to)
}

pub(super) fn alignment(c: &Combiner, call: InstId, index: usize) -> Align {
    let stated = c[call].call_info().and_then(|info| info.attributes.param(c.cx, index).alignment(c.cx));
    stated.and_then(Align::from_bytes).unwrap_or(Align::ONE)
}

fn raise_alignment(c: &mut Combiner, call: InstId, index: usize, pointer: Value) -> bool {
    let known = c.facts().alignment(pointer);
    let is_higher = known > alignment(c, call, index).bytes() && !c.cx.is_zero(pointer);
    if is_higher {
        c.add_param_attribute(call, index, Attribute::Int(AttrKind::Alignment, known));
    }
    is_higher
}

fn to_scalar(c: &mut Combiner, transfer: &Transfer) -> Folded {
    let &Transfer { call, to, from, length, is_copy, access } = transfer;
    let size = c.cx.as_u64(length).filter(|&size| size.is_power_of_two() && size <= MAX_SCALAR)?;
    let [write, read] = [0, 1].map(|index| Access { align: alignment(c, call, index), ..access });
    // A misaligned atomic access would become a library call.
    (access.ordering.is_none() || write.align.bytes() >= size && (!is_copy || read.align.bytes() >= size))
        .then_some(())?;
    let (ty, tags) = (Type::int(8 * size as u32), scalar_tags(c, call, size));
    let value = match c.cx.as_u64(from) {
        _ if is_copy => c.load(ty, from, read, tags),
        Some(byte) => {
            c.constant(ty, ApInt::from_le_bytes(8 * size as u32, &[byte as u8; MAX_SCALAR as usize][..size as usize]))
        }
        None if c.cx.is_undef(from) => c.cx.undef(ty).into(),
        None => Some(from).filter(|_| size == 1)?,
    };
    c.store(value, to, write, tags);
    c.erase(call);
    changed("scalar-transfer")
}

/// The metadata of `call` for one access of `size` bytes. A `!tbaa.struct` of just such a field gives it a type.
fn scalar_tags(c: &Combiner, call: InstId, size: u64) -> Attachments {
    let (cx, tags) = (c.cx, c.access_tags(call));
    match c.attachments(call).get(cx, AttachmentKind::TBAA_STRUCT).map(|node| cx[node].fields()) {
        Some(&[offset, length, Some(tag)]) if cx.as_number(offset) == Some(0) && cx.as_number(length) == Some(size) => {
            tag.as_node().map_or(tags, |tag| tags.with(cx, AttachmentKind::TBAA, tag))
        }
        _ => tags,
    }
}

/// A move whose two sides cannot overlap is a copy.
fn to_copy(c: &mut Combiner, &Transfer { call, to, from, length, .. }: &Transfer) -> Folded {
    let extent = c.cx.as_u64(length).map_or(Extent::After, Extent::Exactly);
    (is_read_only(c, from) || c.aliases().alias(Location::new(to, extent), Location::new(from, extent)) == Alias::No)
        .then_some(())?;
    let copy = c.cx.declare_intrinsic(Intrinsic::Memcpy, &[to, from, length].map(|argument| c.type_of(argument)));
    c.set_operand(call, c.operands(call).len() - 1, copy);
    changed("move-to-copy")
}

/// Puts before the copy `call` a `memset` of what it writes to `byte`.
pub(super) fn fill_instead(c: &mut Combiner, call: InstId, byte: Value) {
    let ([to, _, length], align) = (c.args(call), alignment(c, call, 0));
    c.queue(lapidary_alias::underlying_object(c.cx, c, to));
    let fill = c.building_at(Position::Before(call), |c| c.memset(to, byte, length));
    c.add_param_attribute(fill, 0, Attribute::Int(AttrKind::Alignment, align.bytes()));
}

impl Combiner<'_> {
    pub fn memset(&mut self, to: Value, byte: Value, length: Value) -> InstId {
        let (types, plain) = ([self.type_of(to), self.type_of(length)], self.int(Type::I1, 0));
        self.build(|b| b.intrinsic(Intrinsic::Memset, &types, &[to, byte, length, plain]))
    }

    /// A `memcpy` or `memmove`.
    pub fn copy(&mut self, intrinsic: Intrinsic, to: Value, from: Value, length: Value) {
        let types = [to, from, length].map(|argument| self.type_of(argument));
        self.call_intrinsic(intrinsic, &types, &[to, from, length, self.int(Type::I1, 0)]);
    }
}
