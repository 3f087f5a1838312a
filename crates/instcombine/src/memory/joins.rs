//! Like accesses at the ends of the blocks that lead to a join, made once after it.

use lapidary_ir::{Access, AttachmentKind, BlockId, InstId, Opcode, Position, Value};

use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

/// How many instructions an access is moved past.
const MAX_DISTANCE: usize = 32;
/// The most entries of a phi that are merged.
const MAX_ENTRIES: usize = 64;

/// A phi of loads is a load from a phi of addresses.
pub(crate) fn merge_loads(c: &mut Combiner, phi: InstId) -> Folded {
    let input =
        |(value, _): (Value, _)| c.defined_by(value, Opcode::Load).filter(|&it| c.users(it).all(|user| user == phi));
    (c.operands(phi).len() <= 2 * MAX_ENTRIES).then_some(())?;
    let loads: SmallVec<[InstId; 4]> = c.incoming(phi).map(input).collect::<Option<_>>()?;
    let can_sink = |(&load, (_, from)): (&InstId, (Value, BlockId))| {
        let is_clear = |(seen, inst)| seen < MAX_DISTANCE && (!c.may_write_memory(c.cx, inst) || c.is_annotation(inst));
        c[load].access().is_some_and(|access| access.is_simple())
            && c.block_of(load) == from
            && c.type_of(c.operand(load, 0)) == c.type_of(c.operand(loads[0], 0))
            && !is_promotable(c, c.operand(load, 0))
            && c.insts_after(load).enumerate().all(is_clear)
    };
    loads.iter().zip(c.incoming(phi)).all(can_sink).then_some(())?;
    let position = c.first_insertion_point(c.block_of(phi))?;
    let align = loads.iter().filter_map(|&load| c[load].access()).map(|access| access.align).min()?;
    let address = crate::control::merge::phi_of(c, phi, |c, load| c.address(load.as_inst()?))?;
    let tags = c.shared_tags(&loads);
    replaced("phi-of-loads", c.building_at(position, |c| c.load(c[phi].ty, address, Access::plain(align), tags)))
}

/// Whether `address` is a slot that a later pass would turn into values, unless a phi hides it.
fn is_promotable(c: &Combiner, address: Value) -> bool {
    let base = c.constant_step(address).map_or(address, |(base, _)| base);
    let is_plain_use =
        |user| c.address(user) == Some(base) && !(c[user].opcode == Opcode::Store && c.operand(user, 0) == base);
    let is_error_slot =
        base.as_param().is_some_and(|it| c.param_attributes(c.cx, it).has(c.cx, lapidary_ir::AttrKind::SwiftError));
    is_error_slot
        || base.as_inst().and_then(|it| c[it].alloca()).is_some_and(|it| it.swift_error)
        || c.defined_by(base, Opcode::Alloca).is_some()
            && (base != address || c.users(base).take(MAX_DISTANCE).all(is_plain_use))
}

/// Stores to one address on both ways into a join become a store of a phi.
pub(crate) fn merge_stores(c: &mut Combiner, store: InstId) -> Folded {
    let branch = c.next_inst(store).filter(|&next| c[next].opcode == Opcode::Br)?;
    let access = c[store].access().filter(|access| access.is_unordered())?;
    let (home, join) = (c.block_of(store), c.operand(branch, 0).as_block()?);
    let other =
        c.predecessors(join).take(2).find(|&it| it != home).filter(|_| c.predecessors(join).nth(2).is_none())?;
    (home != join && other != join && c.is_live(other)).then_some(())?;
    let [value, address] = c.args(store);
    let is_quiet =
        |inst| !c.may_read_memory(c.cx, inst) && !c.may_write_memory(c.cx, inst) && c.always_continues(c.cx, inst);
    let other_branch = c.terminator(other)?;
    let twin = c.insts_before(other_branch).take(MAX_DISTANCE).find(|&inst| !is_quiet(inst))?;
    let is_twin =
        *c[twin] == *c[store] && c.operand(twin, 1) == address && c.type_of(c.operand(twin, 0)) == c.type_of(value);
    let is_overwritten_or_last = || match c[other_branch].opcode {
        Opcode::Br => true,
        // The other block goes on to this one or to the join, so its store is only ever seen after the join.
        Opcode::CondBr => {
            c.successors(other).any(|next| next == home)
                && c.insts_before(store).enumerate().all(|(seen, inst)| seen < MAX_DISTANCE && is_quiet(inst))
        }
        _ => false,
    };
    (is_twin && is_overwritten_or_last() && c.dominators.value_dominates_block(c, address, join)).then_some(())?;
    let position = Position::Before(c.inst_at(c.first_insertion_point(join)?)?);
    let entries = [(value, home), (c.operand(twin, 0), other)];
    let is_one_value = entries[1].0 == value && c.dominators.value_dominates_block(c, value, join);
    let ty = c.type_of(value);
    let merged = if is_one_value {
        value
    } else {
        c.building_at(Position::Start(join), |c| c.build(|b| b.phi(ty, &entries))).into()
    };
    let tags = c.shared_tags(&[store, twin]).without(c.cx, AttachmentKind::DI_ASSIGN_ID);
    let merged_store = c.building_at(position, |c| c.store(merged, address, access, tags));
    c.erase_write(twin);
    c.erase_write(store);
    c.queue_loads_after(merged_store);
    changed("merge-stores")
}
