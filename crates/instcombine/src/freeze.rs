//! `freeze`: dropped where it does nothing, and moved towards the value that needs it.

use lapidary_ir::{Constant, ConstantKind, Flags, InstId, Opcode, Position, Use, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

/// A freeze takes over at most so many other uses of its operand.
const MAX_USES: usize = 256;

pub(crate) fn simplify(c: &mut Combiner, freeze: InstId) -> Folded {
    let [value] = c.args(freeze);
    replaced("needless-freeze", c.facts().is_well_defined(value).then_some(value)?)
}

pub(crate) fn fold(c: &mut Combiner, freeze: InstId) -> Folded {
    let [value] = c.args(freeze);
    match value.as_constant() {
        Some(constant) => choose(c, freeze, constant),
        None => {
            push_into_operand(c, value).or_else(|| push_into_recurrence(c, value)).or_else(|| share(c, freeze, value))
        }
    }
}

/// Picks numbers for what is undefined: those that fold a sole user, or else zero.
fn choose(c: &Combiner, freeze: InstId, constant: Constant) -> Folded {
    let ty = c[freeze].ty;
    if let ConstantKind::Aggregate(lanes) = c.cx.constant(constant) {
        let defined =
            |&lane: &Constant| if c.cx.is_undef_or_poison(lane) { c.cx.zero(c.cx.type_of(lane)) } else { lane };
        let whole: Value = c.cx.aggregate(ty, &lanes.iter().map(defined).collect::<Vec<_>>()).into();
        return replaced("freeze-of-constant", c.facts().is_well_defined(whole).then_some(whole)?);
    }
    // As an input of a shuffle, a frozen poison stands for "any lanes", which costs nothing.
    if !c.cx.is_undef_or_poison(constant)
        || ty.is_target()
        || c.users(freeze).any(|user| c[user].opcode == Opcode::ShuffleVector)
    {
        return None;
    }
    let wants_ones = |it: Use| match c[it.user].opcode {
        Opcode::Or => true,
        Opcode::Select => it.index == 0 && c.operand(it.user, 1).is_constant(),
        _ => false,
    };
    replaced("freeze-of-constant", if c.uses(freeze).all(wants_ones) { c.int(ty, -1) } else { c.cx.zero(ty).into() })
}

/// Whether `inst` passes on only the poison of its operands, once [`strip`]ped.
fn is_transparent(c: &Combiner, inst: InstId) -> bool {
    !matches!(c[inst].opcode, Opcode::Phi | Opcode::Load) && !c.facts().can_create_undef_or_poison(inst, false)
}

fn strip(c: &mut Combiner, inst: InstId) {
    let operation = c.operation_mut(inst);
    operation.flags -= Flags::POISON;
    if let Some(call) = operation.call_info_mut() {
        call.attributes = lapidary_ir::AttrList::EMPTY;
        c.set_attachments(inst, lapidary_ir::Attachments::EMPTY);
    }
}

/// `freeze op(x, safe)` as `op(freeze x, safe)`.
fn push_into_operand(c: &mut Combiner, value: Value) -> Folded {
    let inst = value.as_inst().filter(|&inst| c.has_one_use(inst) && is_transparent(c, inst))?;
    let inputs = c.call(inst).map_or(c.operands(inst), |call| call.args);
    let mut doubtful = inputs.iter().copied().filter(|&operand| !c.facts().at(inst).is_well_defined(operand));
    let first = doubtful.next();
    if doubtful.any(|other| Some(other) != first)
        || first.is_some_and(|it| c.type_of(it) == lapidary_ir::Type::METADATA)
    {
        return None;
    }
    if let Some(operand) = first {
        let frozen =
            c.building_at(Position::Before(inst), |c| c.build(|b| b.unary(Opcode::Freeze, Flags::empty(), operand)));
        c.edit(inst, |body| body.replace_operand(inst, operand, frozen));
    }
    strip(c, inst);
    replaced("push-freeze", value)
}

/// A frozen induction variable only needs its start frozen.
fn push_into_recurrence(c: &mut Combiner, value: Value) -> Folded {
    let phi = c.defined_by(value, Opcode::Phi)?;
    let recurrence = c.facts().recurrence(phi)?;
    let is_safe = is_transparent(c, recurrence.update) && c.facts().anywhere().is_well_defined(recurrence.step);
    if !is_safe
        || recurrence.start == recurrence.entry
        || recurrence.start == recurrence.update
        || !c[phi].flags.is_empty()
    {
        return None;
    }
    let frozen = c.building_at(Position::Before(recurrence.entry), |c| {
        c.build(|b| b.unary(Opcode::Freeze, Flags::empty(), recurrence.start))
    });
    c.edit(phi, |body| body.replace_operand(phi, recurrence.start, frozen));
    strip(c, recurrence.update);
    replaced("push-freeze", value)
}

/// Has the other users of a value use its frozen form too, so that they agree.
fn share(c: &mut Combiner, freeze: InstId, value: Value) -> Folded {
    if c.has_one_use(value) {
        return None;
    }
    let position = match value.as_inst() {
        Some(inst) if c[inst].opcode.is_terminator() => return None,
        Some(phi) if c[phi].opcode == Opcode::Phi => c.first_insertion_point(c.block_of(phi))?,
        Some(inst) => Position::After(inst),
        None => Position::Before(c.insts(c.entry()).find(|&inst| c[inst].opcode != Opcode::Alloca)?),
    };
    let next = c.inst_at(position)?;
    let follows = |it: Use| it.user == next || c.dominators.dominates_use(c, next, it);
    let others: SmallVec<[Use; 4]> =
        c.uses(value).take(MAX_USES).filter(|&it| it.user != freeze && follows(it)).collect();
    others.first()?;
    if next != freeze {
        c.place(freeze, position);
    }
    others.into_iter().for_each(|it| c.set_operand(it.user, it.index, freeze));
    changed("share-freeze")
}
