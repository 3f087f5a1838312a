//! Stores: those that change nothing, are overwritten or cannot happen, and the type that they are made at.

use lapidary_alias::{Alias, Location};
use lapidary_ir::{Access, AttachmentKind, Flags, InstId, Opcode, Type, Value};

use crate::{Combiner, Folded, changed};

/// How many instructions are looked back over.
const MAX_DISTANCE: usize = 12;

pub(crate) fn fold(c: &mut Combiner, store: InstId) -> Folded {
    let access = c[store].access().filter(|access| access.is_unordered())?;
    let [value, address] = c.args(store);
    if c.is_invalid_address(address) {
        return fold_invalid(c, store);
    }
    if c.cx.is_poison(value)
        || c.cx.is_undef(value) && is_uninitialized(c, store, Location::of(c.cx, c, store)?)
        || is_read_only(c, address)
    {
        c.erase_write(store);
        return changed("idle-store");
    }
    retype(c, store, access)
        .or_else(|| unpack(c, store, access))
        .or_else(|| look_back(c, store, access))
        .or_else(|| super::load::simplify_address(c, store, 1))
}

/// Whether nothing has written `location`, a part of an `alloca`, when `inst` runs. Only then is a write of undef idle:
/// other memory may hold poison, which is less defined.
pub(super) fn is_uninitialized(c: &Combiner, inst: InstId, location: Location) -> bool {
    const MAX_SEARCH: usize = 128;
    let object = lapidary_alias::underlying_object(c.cx, c, location.pointer);
    let location = Location::new(location.pointer, location.extent);
    let previous = |&it: &InstId| c.previous_inst(it).or_else(|| c.terminator(c.unique_predecessor(c.block_of(it))?));
    let is_birth = |it: InstId| {
        object == it
            || c.intrinsic(c.cx, it) == Some(lapidary_ir::Intrinsic::LifetimeStart) && c.operand(it, 0) == object
    };
    let may_write = |it: InstId| c.may_write_memory(c.cx, it) && c.aliases().mod_ref(it, location).writes();
    c.defined_by(object, Opcode::Alloca).is_some()
        && std::iter::successors(previous(&inst), previous)
            .take(MAX_SEARCH)
            .find(|&it| is_birth(it) || may_write(it))
            .is_some_and(is_birth)
}

/// Whether any write through `address` is undefined.
pub(super) fn is_read_only(c: &Combiner, address: Value) -> bool {
    let object = lapidary_alias::underlying_object(c.cx, c, address);
    object.as_inst().is_none()
        && !c.aliases().possible_access(Location::new(object, lapidary_alias::Extent::After)).writes()
}

/// A store to undef cannot be reached, and nor can what leads straight to it or follows it.
fn fold_invalid(c: &mut Combiner, store: InstId) -> Folded {
    let [value, address] = c.args(store);
    if !c.cx.is_undef_or_poison(address) {
        (!c.cx.is_poison(value)).then(|| c.set_operand(store, 0, c.cx.poison(c.type_of(value))))?;
        return changed("store-to-null");
    }
    let block = c.block_of(store);
    let is_next_to_end = c.next_inst(store).is_some_and(|next| c[next].opcode.is_terminator());
    let before = crate::control::reachability::erase_before_unreachable(c, store).is_some();
    let after = !is_next_to_end && c.clear_block(block, Some(store));
    (c.decide_branch(block, None) || before || after).then(|| changed("store-to-undef"))?
}

fn retype(c: &mut Combiner, store: InstId, access: Access) -> Folded {
    let value = c.operand(store, 0);
    let source = c.matches(value, Opcode::BitCast).map(|[source]| source).or_else(|| rebuilt_vector(c, value))?;
    (c.suits_access(c.type_of(source), access) && c.type_of(value) != Type::X86_AMX).then_some(())?;
    c.set_operand(store, 0, source);
    changed("retype-store")
}

/// The vector whose lanes `aggregate` holds in order, if both are laid out alike.
fn rebuilt_vector(c: &Combiner, mut aggregate: Value) -> Option<Value> {
    c.defined_by(aggregate, Opcode::InsertValue)?;
    let (members, mut source) = (c.members(c.type_of(aggregate))?, None);
    for index in (0..members.len() as u64).rev() {
        let &[rest, member, at] = c.operands(c.defined_by(aggregate, Opcode::InsertValue)?) else { return None };
        let [vector, lane] = c.matches(member, Opcode::ExtractElement)?;
        let is_packed = c.cx.size_in_bits(c.type_of(member))? == 8 * c.cx.alloc_size(c.type_of(member))?;
        let fits = c.cx.as_u64(at) == Some(index) && c.cx.as_u64(lane) == Some(index) && is_packed;
        (fits && *source.get_or_insert(vector) == vector).then_some(())?;
        aggregate = rest;
    }
    source.filter(|&vector| c.cx.element_count(c.type_of(vector)) == Some(members.len() as u64))
}

fn unpack(c: &mut Combiner, store: InstId, access: Access) -> Folded {
    let [value, base] = c.args(store);
    let members = (c.type_of(value).is_aggregate() && access.is_simple()).then(|| c.members(c.type_of(value)))??;
    let tags = c.access_tags(store).without(c.cx, AttachmentKind::TBAA);
    for (index, (offset, _)) in (0..).zip(members) {
        let address = c.step_bytes(Flags::INBOUNDS, base, offset as i64);
        let member = c.build(|b| b.extract_value(value, &[index])).into();
        c.store(member, address, Access::plain(access.align.at_offset(offset)), tags);
    }
    c.erase(store);
    changed("unpack-store")
}

/// Erases an earlier store that this one overwrites unread, or this one if it puts back what was just loaded.
fn look_back(c: &mut Combiner, store: InstId, access: Access) -> Folded {
    let [value, address] = c.args(store);
    let earlier = || c.insts_before(store).filter(|&inst| !c.is_annotation(inst)).take(MAX_DISTANCE);
    let is_source = |inst: InstId| match c[inst].opcode {
        Opcode::Store => c.is_same_address(c.operand(inst, 1), address),
        Opcode::Load => value == inst && c.is_same_address(c.operand(inst, 0), address),
        _ => false,
    };
    let source = earlier().find(|&inst| is_source(inst))?;
    let (source_access, location) = (c[source].access()?, Location::of(c.cx, c, store)?);
    let between = || earlier().take_while(|&inst| inst != source);
    // Metadata says how this store may be reordered, not how the earlier access may.
    let untagged = Location::new(address, location.extent);
    let doomed = if c[source].opcode == Opcode::Load {
        let is_unchanged = between().all(|inst| !c.aliases().mod_ref(inst, untagged).writes());
        (is_unchanged && !source_access.volatile).then_some(store)?
    } else {
        let overwritten = Location::of(c.cx, c, source)?;
        let is_covered = c.type_of(c.operand(source, 0)) == c.type_of(value)
            || overwritten.extent.bound().zip(location.extent.bound()).is_some_and(|(old, new)| old <= new);
        let is_unseen = between().all(|inst| match c[inst].opcode {
            Opcode::Load if c[inst].access().is_some_and(|it| it.is_unordered()) => {
                Location::of(c.cx, c, inst).is_some_and(|read| c.aliases().alias(read, overwritten) == Alias::No)
            }
            _ => !c.may_read_memory(c.cx, inst) && c.always_continues(c.cx, inst),
        });
        let is_as_atomic = source_access.is_simple() || source_access.is_unordered() && access.ordering.is_some();
        (is_covered && is_unseen && is_as_atomic).then_some(source)?
    };
    c.erase_write(doomed);
    changed(if doomed == store { "store-of-load" } else { "overwritten-store" })
}
