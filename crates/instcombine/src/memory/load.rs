//! Loads: of known contents, at a better type, of aggregates, and through selects.

use lapidary_alias::underlying_object;
use lapidary_ir::{
    Access, Align, AttachmentKind, Attachments, AttrKind, Flags, InstId, Intrinsic, Opcode, Position, Type, Value,
};
use lapidary_value_facts::fold;

use crate::{Combiner, Folded, changed, replaced};

/// How far back an access is looked for that shows an address to be valid.
const MAX_DISTANCE: usize = 12;

/// A load from a constant that is the same throughout, or behind barriers.
pub(crate) fn simplify(c: &mut Combiner, load: InstId) -> Folded {
    let (cx, ty, address) = (c.cx, c[load].ty, c.operand(load, 0));
    let start = c.matches(address, Opcode::Gep).map_or(address, |[base]| base);
    // Most addresses are ruled out at a glance.
    (start.is_constant() || matches!(c[start.as_inst()?].opcode, Opcode::Gep | Opcode::Call)).then_some(())?;
    let global = underlying_object(cx, c, start).as_global()?;
    let is_constant = cx[global].as_variable()?.constant && c[load].access()?.is_unordered();
    let contents =
        cx.definitive_initializer(global).filter(|_| is_constant && !ty.is_target() && ty != Type::X86_AMX)?;
    let value = match () {
        () if cx.is_poison(contents) => cx.poison(ty),
        () if cx.is_undef(contents) => cx.undef(ty),
        () if cx.is_zero(contents) => cx.zero(ty),
        () => {
            let (base, offset) = c.facts().strip_constant_offsets(address, false);
            let base = lapidary_alias::strip_casts(cx, c, base);
            match base == global {
                true => fold::load_from(cx, contents, offset.try_into().ok()?, ty)?,
                false => repeated_entry(c, load, contents)?,
            }
        }
    };
    replaced("load-of-constant", value)
}

/// The one value that `load` can find in `contents`, given the stride of its variable index.
fn repeated_entry(c: &Combiner, load: InstId, contents: lapidary_ir::Constant) -> Option<lapidary_ir::Constant> {
    const MAX_BYTES: u64 = 1024;
    let (cx, ty) = (c.cx, c[load].ty);
    let (address, after) = c.facts().strip_constant_offsets(c.operand(load, 0), false);
    let gep = c.defined_by(address, Opcode::Gep).filter(|&gep| c.operands(gep).len() == 2)?;
    let (base, before) = c.facts().strip_constant_offsets(c.operand(gep, 0), false);
    let stride = cx.alloc_size(c[gep].source_type()?).filter(|stride| (1..=MAX_BYTES).contains(stride))?;
    let stride = if c[gep].flags.contains(Flags::NUSW) { stride } else { 1 << stride.trailing_zeros() };
    let size = cx.alloc_size(cx[base.as_global().filter(|&it| cx[it].as_variable().is_some())?].value_type)?;
    let last = size.checked_sub(cx.store_size(ty)?).filter(|_| size <= MAX_BYTES)?;
    let first = before.checked_add(after)?.rem_euclid(stride as i64) as u64;
    let mut entries = (first..=last).step_by(stride as usize).map(|at| fold::load_from(cx, contents, at, ty));
    let entry = entries.next()??;
    entries.all(|other| other == Some(entry)).then_some(entry)
}

pub(crate) fn fold(c: &mut Combiner, load: InstId) -> Folded {
    let (access, address) = (c[load].access().filter(|access| access.is_unordered())?, c.operand(load, 0));
    if c.is_invalid_address(address) {
        c.mark_unreachable();
        return replaced("load-of-nothing", c.cx.poison(c[load].ty));
    }
    retype(c, load, access)
        .or_else(|| unpack(c, load, access))
        .or_else(|| simplify_address(c, load, 0))
        .or_else(|| through_select(c, load, access))
}

/// Draws on the fact that operand `index` of `inst` is an address that can be accessed.
#[inline]
pub(super) fn simplify_address(c: &mut Combiner, inst: InstId, index: usize) -> Folded {
    let address = c.operand(inst, index).as_inst()?;
    match (c[address].opcode, c.operands(address)) {
        (Opcode::Select, _) => skip_null_arm(c, inst, index),
        (Opcode::Gep, &[base, _]) if c.defined_by(base, Opcode::Select).is_some() => skip_null_arm(c, inst, index),
        (Opcode::Gep, &[_, steps]) if steps.is_local() => skip_sole_index(c, inst, index),
        _ => None,
    }
}

/// An access to an element of an object that has room for just one is to the first.
fn skip_sole_index(c: &mut Combiner, inst: InstId, index: usize) -> Folded {
    let gep =
        c.defined_by(c.operand(inst, index), Opcode::Gep).filter(|&gep| c[gep].flags.contains(Flags::INBOUNDS))?;
    let base = c.operand(gep, 0);
    let size = lapidary_alias::object_size(c.cx, c, base)?;
    let is_filled = lapidary_alias::Location::of(c.cx, c, inst)?.extent.bound() > Some(0);
    (is_filled && size <= c.cx.alloc_size(c[gep].source_type()?)?).then(|| c.set_operand(inst, index, base))?;
    changed("sole-element")
}

/// A load that is only cast becomes a load of that type.
fn retype(c: &mut Combiner, load: InstId, access: Access) -> Folded {
    let cast = c.sole_user(load).filter(|&user| c[user].opcode == Opcode::BitCast)?;
    let ty =
        Some(c[cast].ty).filter(|&ty| c.suits_access(ty, access) && c[load].ty != Type::X86_AMX && ty != c[load].ty)?;
    let retyped = c.load(ty, c.operand(load, 0), access, c.access_tags(load));
    c.replace(cast, retyped);
    c.erase(load);
    changed("retype-load")
}

fn unpack(c: &mut Combiner, load: InstId, access: Access) -> Folded {
    let members = (c[load].ty.is_aggregate() && access.is_simple()).then(|| c.members(c[load].ty))??;
    let tags = c.access_tags(load).without(c.cx, AttachmentKind::TBAA);
    let mut whole: Value = c.cx.poison(c[load].ty).into();
    for (index, (offset, ty)) in (0..).zip(members) {
        let address = c.step_bytes(Flags::INBOUNDS, c.operand(load, 0), offset as i64);
        let member = c.load(ty, address, Access::plain(access.align.at_offset(offset)), tags);
        whole = c.build(|b| b.insert_value(whole, member, &[index])).into();
    }
    replaced("unpack-load", whole)
}

/// A load of an aggregate of which one member is used becomes a load of that member.
pub(crate) fn narrow_to_member(c: &mut Combiner, extract: InstId) -> Folded {
    let load = c.defined_by(c.operand(extract, 0), Opcode::Load).filter(|&load| c.has_one_use(load))?;
    let access = c[load].access().filter(|access| access.is_simple())?;
    let indices = [c.int(Type::I32, 0)].into_iter().chain(c.operands(extract)[1..].iter().copied());
    let offset = c.cx.gep_offset(c[load].ty, indices)?.constant;
    let tags = c.access_tags(load).without(c.cx, AttachmentKind::TBAA);
    let member = c.building_at(Position::Before(load), |c| {
        let address = c.step_bytes(Flags::INBOUNDS, c.operand(load, 0), offset);
        c.load(c[extract].ty, address, Access::plain(access.align.at_offset(offset as u64)), tags)
    });
    replaced("load-one-member", member)
}

/// Operand `index` of `inst` cannot be null, so where a select offers null it takes the other arm.
pub(super) fn skip_null_arm(c: &mut Combiner, inst: InstId, index: usize) -> Folded {
    let mut holder = (inst, index);
    if let Some(gep) = c.defined_by(c.operand(inst, index), Opcode::Gep).filter(|&gep| c.has_one_use(gep)) {
        // An argument may be a step from null, but not one that stays in bounds.
        (c[gep].flags.contains(Flags::INBOUNDS) || c[inst].opcode != Opcode::Call).then_some(())?;
        holder = (gep, 0);
    }
    let [_, then, other] = c.matches(c.operand(holder.0, holder.1), Opcode::Select)?;
    let (_, valid) = [(then, other), (other, then)].into_iter().find(|arms| c.cx.is_zero(arms.0))?;
    (!c.facts().is_null_valid(c.type_of(valid))).then_some(())?;
    c.set_operand(holder.0, holder.1, valid);
    changed("skip-null-arm")
}

/// A load from one of two valid addresses becomes a choice between two loads.
fn through_select(c: &mut Combiner, load: InstId, access: Access) -> Folded {
    let select = c.defined_by(c.operand(load, 0), Opcode::Select).filter(|&select| c.has_one_use(select))?;
    let [condition, then, other] = c.args(select);
    let sanitizers =
        [AttrKind::SanitizeAddress, AttrKind::SanitizeHWAddress, AttrKind::SanitizeThread, AttrKind::SanitizeMemTag];
    let is_safe = !c.function_attributes(c.cx).has_any(c.cx, &sanitizers)
        && [then, other].iter().all(|&address| can_load_here(c, load, address, access.align));
    is_safe.then_some(())?;
    let [then, other] = [then, other].map(|address| c.load(c[load].ty, address, access, Attachments::EMPTY));
    replaced("load-of-select", c.rebuild_select(select, condition, then, other))
}

/// Whether `load` could as well read `address`: that is always valid, or was just accessed.
fn can_load_here(c: &Combiner, load: InstId, address: Value, align: Align) -> bool {
    let Some(size) = c.cx.store_size(c[load].ty) else { return false };
    let may_free = |inst: InstId| {
        c[inst].opcode == Opcode::Call
            && c.may_write_memory(c.cx, inst)
            && c.intrinsic(c.cx, inst) != Some(Intrinsic::LifetimeStart)
    };
    let covers = |inst: InstId| {
        let accessed = lapidary_alias::Location::of(c.cx, c, inst);
        c[inst].access().is_some_and(|access| !access.volatile && access.align >= align)
            && accessed.is_some_and(|it| c.is_same_address(it.pointer, address) && it.extent.bound() >= Some(size))
    };
    c.facts().is_dereferenceable(address, size, align.bytes())
        || c.insts_before(load).take(MAX_DISTANCE).take_while(|&inst| !may_free(inst)).any(covers)
}
