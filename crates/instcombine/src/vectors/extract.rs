//! `extractelement`.

use lapidary_ir::Opcode::*;
use lapidary_ir::{InstId, Intrinsic as I, Position, Type, Value};

use super::{as_shuffle, inputs, is_lanewise, lane_count};
use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded, Mode, replaced};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("extract-lane", known_lane), ("extract-from-bitcast", from_bitcast), ("scalarize", scalarize)])
        .or_else(|| (c.mode == Mode::Combine).then(|| scalarize_recurrence(c, inst))?)
}

fn known_lane(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ([vector, index], facts) = (c.args(inst), c.facts());
    let (shape, position) =
        (c.cx.as_vector(c.type_of(vector))?, c.cx.as_int(index).map(|index| index.limited(u32::MAX)));
    let is_inside = position.is_some_and(|position| position < shape.length);
    let at = |vector: Value, lane: u32| t(vector).op(ExtractElement, c.int(Type::I64, lane.into()));
    Some(match c.def(vector) {
        _ if c.cx.is_undef_or_poison(index) || position.is_some() && !is_inside && !shape.scalable => Tree::Poison,
        _ if let Some(lane) = facts.splat_of(vector).or_else(|| facts.lane_of(vector, position?.into())) => t(lane),
        Op(InsertElement, &[_, lane, same]) if same == index => t(lane),
        Op(InsertElement, &[rest, _, other]) if c.cx.as_int(other).is_some() && position.is_some() => {
            t(rest).op(ExtractElement, index)
        }
        Op(ShuffleVector, &[source, _, mask])
            if let Some(lane) = c.as_int(mask)
                && lane.limited(u32::MAX) < c.cx.as_vector(c.type_of(source))?.length =>
        {
            at(source, lane.limited(u32::MAX))
        }
        Op(ShuffleVector, _) if is_inside && let Some((left, right, mask)) = as_shuffle(c, vector) => {
            let (lane, count) = (mask[position? as usize]?, lane_count(c, left)?);
            at(if lane < count { left } else { right }, lane % count)
        }
        Intr(I::Stepvector, _) if is_inside => t(i64::from(position?)),
        _ if is_inside && c.type_of(index) != Type::I64 => at(vector, position?),
        _ => return None,
    })
}

/// Whether taking a lane out of `value` leaves no more instructions than there are now.
fn is_cheap(c: &Combiner, value: Value, index: Value, depth: u32) -> bool {
    let is_fixed = index.is_constant();
    match c.def(value) {
        _ if value.is_constant() => is_fixed || c.facts().splat_of(value).is_some(),
        Op(InsertElement, &[_, _, other]) => is_fixed && other.is_constant() || other == index,
        Intr(I::Stepvector, _) => is_fixed,
        _ if c.facts().splat_of(value).is_some() => true,
        _ if !c.has_one_use(value) || depth > 6 => false,
        Op(Load | FNeg, _) => true,
        Op(opcode, operands) if opcode.is_binary() || opcode.is_compare() => {
            operands.iter().any(|&operand| is_cheap(c, operand, index, depth + 1))
        }
        _ => false,
    }
}

/// Does for one lane what was done for all.
fn scalarize(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [vector, index] = c.args(inst);
    let source = vector
        .as_inst()
        .filter(|&source| c.has_one_use(source) && (is_lanewise(c, source) || c[source].opcode == Gep))?;
    let (opcode, operands) = (c[source].opcode, inputs(c, source));
    let vectors = || operands.iter().copied().filter(|&operand| c.type_of(operand).is_vector());
    // A lane that does not exist would be a poison divisor.
    let exists = c.facts().range(index, false).unsigned_max().limited(u32::MAX) < c.cx.as_vector(c[source].ty)?.length;
    let pays = match opcode {
        Call | BitCast => false,
        // The index of a field must stay a constant.
        Gep if !index.is_constant() || !exists => false,
        Gep | Select => vectors().filter(|&operand| !is_cheap(c, operand, index, 0)).count() <= 1,
        _ => opcode.is_cast() || is_cheap(c, vector, index, 0),
    };
    let lane = |&operand: &Value| {
        if c.type_of(operand).is_vector() { t(operand).op(ExtractElement, index) } else { t(operand) }
    };
    (pays && (exists || !opcode.is_division())).then(|| Tree::like(source, operands.iter().map(lane)))
}

fn from_bitcast(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ([vector, index], ty) = (c.args(inst), c[inst].ty);
    let ([source], count, width) = (c.matches(vector, BitCast)?, lane_count(c, vector)?, c.facts().width_of(vector));
    let position = u32::try_from(c.cx.as_u64(index)?).ok().filter(|_| !ty.is_pointer())?;
    let (scalar, ratio) = match lane_count(c, source) {
        Some(own) if count.is_multiple_of(own) => {
            (c.facts().lane_of(source, (position / (count / own)).into())?, count / own)
        }
        _ => (c.type_of(source).is_integer().then_some(source)?, count),
    };
    if ratio == 1 {
        return Some(t(scalar).bitcast(ty));
    }
    let shift = c.lane_at(position % ratio, ratio) * width;
    let cost =
        1 + usize::from(shift > 0) + usize::from(!ty.is_integer()) + usize::from(!c.type_of(scalar).is_integer());
    let dying = 1 + if c.has_one_use(vector) { 1 + usize::from(scalar != source && c.has_one_use(source)) } else { 0 };
    let is_native = shift == 0
        || scalar != source
        || c.should_change_width(width * ratio, width * ratio) && c.cx.data_layout().is_legal_integer(width * ratio)
        || width * ratio <= 32;
    let bits = t(scalar).bitcast(Type::int(width * ratio));
    (cost <= dying && is_native)
        .then(|| if shift > 0 { bits >> i64::from(shift) } else { bits }.cast(Trunc, Type::int(width)).bitcast(ty))
}

/// A vector that goes round a loop, of which only one lane is ever read.
fn scalarize_recurrence(c: &mut Combiner, inst: InstId) -> Folded {
    let [vector, index] = c.args(inst);
    let phi = c.defined_by(vector, Phi).filter(|&phi| index.is_constant() && c.uses(phi).nth(2).is_none())?;
    let recurrence =
        c.facts().recurrence(phi).filter(|it| c.has_one_use(it.update) && is_cheap(c, it.update.into(), index, 0))?;
    (c[recurrence.entry].opcode <= Switch && !c[recurrence.update].opcode.is_division() && recurrence.step != vector)
        .then_some(())?;
    let (ty, entries): (_, Vec<_>) = (c[inst].ty, c.incoming(phi).collect());
    let scalar = c.building_at(Position::Before(phi), |c| c.build(|b| b.phi(ty, &[])));
    for (value, from) in entries {
        let (before, tree) = match value == recurrence.update {
            true => {
                let lane = |&operand: &Value| {
                    if operand == vector { t(Value::from(scalar)) } else { t(operand).op(ExtractElement, index) }
                };
                (recurrence.update, Tree::like(recurrence.update, c.operands(recurrence.update).iter().map(lane)))
            }
            false => (recurrence.entry, t(value).op(ExtractElement, index)),
        };
        let lane = c.building_at(Position::Before(before), |c| c.emit(tree, ty, Default::default()));
        c.edit(scalar, |body| body.add_incoming(scalar, lane, from));
    }
    replaced("scalarize-recurrence", scalar)
}
