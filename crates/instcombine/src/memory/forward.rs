//! Finding the value of a load in an earlier load, store or `memset`.

use lapidary_alias::{Location, underlying_object};
use lapidary_ir::{ApInt, AttachmentKind, Flags, InstId, Intrinsic, Opcode, Type, Use, Value};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

/// How many instructions are looked back over, and how many of those may write.
const MAX_DISTANCE: usize = 16;
const MAX_WRITES: usize = 6;
/// The most uses of a variable that are looked through instead.
const MAX_USES: usize = 16;

type Writes = SmallVec<[InstId; MAX_WRITES]>;

/// For a load from an `alloca` that is only loaded and stored: the access before it in its block, if there is one.
fn last_access_to_variable(c: &Combiner, load: InstId) -> Option<Option<InstId>> {
    let (slot, block) = (c.defined_by(c.operand(load, 0), Opcode::Alloca)?, c.block_of(load));
    let mut last = None;
    for (seen, Use { user, index }) in c.uses(slot).enumerate() {
        let is_direct = match c[user].opcode {
            Opcode::Load | Opcode::Store => {
                index == usize::from(c[user].opcode == Opcode::Store) && c[user].access()?.is_simple()
            }
            _ => matches!(c.intrinsic(c.cx, user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)),
        };
        (is_direct && seen < MAX_USES).then_some(())?;
        if c.block_of(user) == block && c.comes_before(user, load) && last.is_none_or(|it| c.comes_before(it, user)) {
            last = Some(user);
        }
    }
    Some(last.filter(|&it| c[it].opcode != Opcode::Call))
}

/// The nearest access to the address of `load`. What may write memory in between goes to `writes`.
fn nearby_source(c: &Combiner, load: InstId, writes: &mut Writes) -> Option<InstId> {
    let address = c.operand(load, 0);
    for inst in c.insts_before(load).filter(|&inst| !c.is_annotation(inst)).take(MAX_DISTANCE) {
        let is_source = match c[inst].opcode {
            Opcode::Load => c.is_same_address(c.operand(inst, 0), address),
            Opcode::Store => c.is_same_address(c.operand(inst, 1), address),
            Opcode::Call => filled_value(c, inst, load).is_some(),
            _ => false,
        };
        if is_source {
            return Some(inst);
        }
        // Calls are asked later, and only if there is a source.
        if c[inst].opcode == Opcode::Call || c.may_write_memory(c.cx, inst) {
            (writes.len() < MAX_WRITES).then(|| writes.push(inst))?;
        }
    }
    None
}

pub(crate) fn forward_to_load(c: &mut Combiner, load: InstId) -> Folded {
    let access = c[load].access().filter(|access| access.is_unordered())?;
    let address = c.operand(load, 0);
    let mut writes = Writes::new();
    let source = match last_access_to_variable(c, load) {
        Some(last) => last?,
        None => nearby_source(c, load, &mut writes)?,
    };
    let is_atomic = c[source].access().is_some_and(|access| access.ordering.is_some());
    let location = Location::of(c.cx, c, load).filter(|_| is_atomic || access.ordering.is_none())?;
    if writes.iter().any(|&write| c.aliases().mod_ref(write, location).writes()) {
        return None;
    }
    let value = match c[source].opcode {
        Opcode::Load => reuse_load(c, source, load)?,
        Opcode::Store => reinterpret(c, c.operand(source, 0), c[load].ty)?,
        _ => filled_value(c, source, load)?,
    };
    // That may have been the last read of the object.
    c.queue(underlying_object(c.cx, c, address));
    replaced("forward-to-load", value)
}

/// What a load of `ty` gives right after a store of `value`.
fn reinterpret(c: &mut Combiner, value: Value, ty: Type) -> Option<Value> {
    let (cx, from) = (c.cx, c.type_of(value));
    if from == ty {
        return Some(value);
    }
    if let Some(constant) = value.as_constant() {
        return fold::load_from(cx, constant, 0, ty).map(Value::from);
    }
    let is_address = |pointer: Type, number| {
        let space = cx.scalar_type(pointer).address_space();
        space.is_some_and(|space| !cx.data_layout().is_non_integral(space)) && cx.pointer_int_type(pointer) == number
    };
    let opcode = match () {
        () if is_address(from, ty) => Opcode::PtrToInt,
        () if is_address(ty, from) => Opcode::IntToPtr,
        () if cx.is_valid_cast(Opcode::BitCast, from, ty) && from != Type::X86_AMX && ty != Type::X86_AMX => {
            Opcode::BitCast
        }
        () => return None,
    };
    Some(c.cast(opcode, value, ty))
}

fn reuse_load(c: &mut Combiner, first: InstId, second: InstId) -> Option<Value> {
    let (cx, from, ty) = (c.cx, c[first].ty, c[second].ty);
    // An integer has lost the provenance of a pointer, and a wider lane has spread the poison of a narrower.
    let keeps_all =
        !cx.scalar_type(ty).is_pointer() && (!ty.is_vector() || cx.element_count(from) == cx.element_count(ty));
    let value = (from == ty || keeps_all).then(|| reinterpret(c, first.into(), ty))??;
    let (own, other) = (c.attachments(first), c.attachments(second));
    if own != other && !own.has(cx, AttachmentKind::NOUNDEF) {
        let makes_poison =
            |kind| [AttachmentKind::RANGE, AttachmentKind::NONNULL, AttachmentKind::ALIGN].contains(&kind);
        c.set_attachments(
            first,
            own.filter(cx, |kind| !makes_poison(kind) || own.get(cx, kind) == other.get(cx, kind)),
        );
    }
    Some(value)
}

/// What `load` reads, if `call` is a `memset` of all those bytes to a constant.
fn filled_value(c: &Combiner, call: InstId, load: InstId) -> Option<Value> {
    let (cx, ty) = (c.cx, c[load].ty);
    (c.intrinsic(cx, call) == Some(Intrinsic::Memset)).then_some(())?;
    let [start, byte, length] = c.args(call);
    let [(base, from), (other, at)] = [start, c.operand(load, 0)].map(|it| c.facts().strip_constant_offsets(it, false));
    let size = cx.store_size(ty).filter(|size| (1..=64).contains(size))?;
    let end = u64::try_from(at.checked_sub(from)?).ok()?.checked_add(size)?;
    (base == other && end <= cx.as_u64(length)?).then_some(())?;
    let bytes = ApInt::from_le_bytes(8 * size as u32, &[cx.as_u64(byte)? as u8; 64][..size as usize]);
    match ty.is_pointer() && !bytes.is_zero() {
        true => fold::cast(cx, Opcode::IntToPtr, Flags::empty(), cx.ap_int(bytes), ty),
        false => fold::load_from(cx, cx.ap_int(bytes), 0, ty),
    }
    .map(Value::from)
}
