//! What a load finds in an object whose [`Accesses`] are all known.

use lapidary_ir::{AllocKind, Constant, InstId, Intrinsic, Opcode, Type, Value};
use lapidary_value_facts::{fold, strip_constant_offsets};

use super::{Access, AccessLists, Accesses, Origin, Origins, ValueSet, Values};
use crate::{Function, Lattice, Program, Query};

/// How many instructions may lie between a store and a load that others could write in between.
const MAX_GAP: usize = 32;

/// The place that `load` reads, if its address is an object's own value plus a constant.
pub(super) fn own_object(function: &Function<'_>, load: InstId) -> Option<Origin> {
    function.body[load].access().filter(|access| access.is_simple())?;
    let (base, offset) =
        strip_constant_offsets(function.cx, Some(function.body), function.body.operand(load, 0), false);
    Some(Origin { object: Accesses::object(function, base)?, offset })
}

/// The value that `load` is certain to find: what one store before it wrote.
pub(super) fn stored_value(
    function: &Function<'_>,
    load: InstId,
    origin: Origin,
    lists: &AccessLists,
) -> Option<Value> {
    let (body, write) = (function.body, last_write(function, load, origin, lists)?);
    let value = body.defined_by(write.inst.into(), Opcode::Store).map(|store| body.operand(store, 0))?;
    (write.offset == Some(origin.offset) && function.type_of(value) == body[load].ty).then_some(value)
}

/// The direct write in `function` that is certain to be the last to touch what `load` reads of its own object.
pub(super) fn last_write(function: &Function<'_>, load: InstId, origin: Origin, lists: &AccessLists) -> Option<Access> {
    let (body, size) = (function.body, function.cx.store_size(function.body[load].ty));
    let writes = || lists.writes.iter().filter(|write| write.overlaps(Some(origin.offset), size));
    // Another call of this function has other locals, but the same globals.
    let is_private = origin.object.owner() == function.id && writes().all(|write| write.is_direct);
    let is_earlier = |write: &&Access| {
        write.function == function.id
            && body.parent(write.inst) == body.parent(load)
            && body.comes_before(write.inst, load)
    };
    let later = |first: &'_ Access, second: &'_ Access| {
        if body.comes_before(first.inst, second.inst) { *second } else { *first }
    };
    if let Some(last) = writes().filter(is_earlier).copied().reduce(|first, second| later(&first, &second)) {
        let is_quiet = |inst: InstId| {
            !body[inst].opcode.is_call()
                && body[inst].access().is_none_or(|it| it.is_simple())
                && body[inst].opcode != Opcode::Fence
        };
        let gap_is_quiet =
            || body.insts_after(last.inst).take(MAX_GAP).find(|&it| it == load || !is_quiet(it)) == Some(load);
        return (last.is_direct && (is_private || gap_is_quiet())).then_some(last);
    }
    let mut writes = writes();
    let only = writes.next().filter(|_| is_private && writes.next().is_none())?;
    precedes(function, only.inst, load).then_some(*only)
}

fn precedes(function: &Function<'_>, write: InstId, load: InstId) -> bool {
    let (from, to) = (function.body.block_of(write), function.body.block_of(load));
    if from == to {
        function.body.comes_before(write, load)
    } else {
        from == function.body.entry() || function.dominators().dominates(from, to)
    }
}

/// All that `load` may find.
pub(super) fn values(query: &mut Query<'_>, function: &Function<'_>, load: InstId) -> ValueSet {
    let (cx, address, ty) = (function.cx, function.body.operand(load, 0), function.body[load].ty);
    let from_constant = |address| fold::load(cx, address, ty).map(|it| ValueSet::single(cx, it));
    if let Some(found) = address.as_constant().and_then(from_constant) {
        return found;
    }
    let found = match Origins::of(query, function, address).0 {
        Some(origins) => origins
            .into_iter()
            .try_fold(ValueSet::best(), |all, origin| Some(all.either(&values_at(query, function, load, origin)?, cx))),
        None => None,
    };
    found
        .or_else(|| {
            let addresses = Values::of(query, function, address).choices(cx, function.type_of(address))?;
            addresses
                .into_iter()
                .try_fold(ValueSet::best(), |all, address| Some(all.either(&from_constant(address)?, cx)))
        })
        .unwrap_or(ValueSet::Any)
}

fn values_at(query: &mut Query<'_>, function: &Function<'_>, load: InstId, origin: Origin) -> Option<ValueSet> {
    let (program, ty) = (query.program, function.body[load].ty);
    let (lists, size) = (query.get::<Accesses>(origin.object).0?, program.cx.store_size(ty)?);
    let is_own = own_object(function, load).is_some();
    if let Some(last) = is_own.then(|| last_write(function, load, origin, &lists)).flatten() {
        return written(query, &last, origin.offset, ty);
    }
    let (mut all, mut is_overwritten) = (ValueSet::best(), false);
    for write in lists.writes.iter().filter(|write| write.overlaps(Some(origin.offset), Some(size))) {
        let weaker = written(query, write, origin.offset, ty).map_or(ValueSet::Any, |set| all.either(&set, program.cx));
        if weaker != all && !(write.function == function.id && query.is_dead(function.id, write.inst)) {
            all = Some(weaker).filter(|set| *set != ValueSet::Any)?;
        }
        is_overwritten |=
            is_own && write.is_direct && write.function == function.id && precedes(function, write.inst, load);
    }
    if is_overwritten {
        Some(all)
    } else {
        Some(all.either(&ValueSet::single(program.cx, initial(program, origin, ty)?), program.cx))
    }
}

/// What `write` leaves in the `ty` at `offset`, if it covers all of that.
fn written(query: &mut Query<'_>, write: &Access, offset: i64, ty: Type) -> Option<ValueSet> {
    let function = query.program.function(write.function);
    let (cx, body) = (function.cx, function.body);
    let inside = u64::try_from(offset.checked_sub(write.offset?)?).ok()?;
    (inside.checked_add(cx.store_size(ty)?)? <= write.size?).then_some(())?;
    if body[write.inst].opcode != Opcode::Store {
        let clears =
            body.intrinsic(cx, write.inst) == Some(Intrinsic::Memset) && cx.is_zero(body.operand(write.inst, 1));
        return zero(query.program, ty).filter(|_| clears).map(|zero| ValueSet::single(cx, zero));
    }
    let value = body.operand(write.inst, 0);
    let (set, stored) = (Values::of(query, function, value), function.type_of(value));
    if stored == ty && inside == 0 {
        return Some(set);
    }
    set.choices(cx, stored)?.into_iter().try_fold(ValueSet::best(), |all, constant| {
        Some(all.either(&ValueSet::single(cx, fold::load_from(cx, constant, inside, ty)?), cx))
    })
}

/// The `ty` that an object holds at `origin` before any write.
fn initial(program: &Program<'_>, Origin { object, offset }: Origin, ty: Type) -> Option<Constant> {
    let cx = program.cx;
    let Some(inst) = object.inst() else {
        return fold::load_from(cx, cx.definitive_initializer(object.owner())?, offset.try_into().ok()?, ty);
    };
    let allocation = program.function(object.owner()).body.allocation(cx, inst);
    if allocation.is_some_and(|it| it.kind.contains(AllocKind::ZEROED)) {
        zero(program, ty)
    } else {
        Some(cx.undef(ty))
    }
}

/// The `ty` that zero bytes read as.
fn zero(program: &Program<'_>, ty: Type) -> Option<Constant> {
    let scalar = program.cx.scalar_type(ty);
    (scalar.is_integer() || scalar.is_float() || scalar == Type::PTR).then(|| program.cx.zero(ty))
}
