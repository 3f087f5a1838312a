//! `insertelement`.

use lapidary_ir::Opcode::*;
use lapidary_ir::{InstId, Type, Value};
use lapidary_value_facts::fold;

use super::{Mask, as_shuffle, insert_lane, is_blend, keeps_places, lane_count, mask_constant, permute, shuffle};
use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(
        inst,
        &[
            ("insert-lane", one_insertion),
            ("insertions-to-shuffle", chain_to_shuffle),
            ("insertions-to-splat", chain_to_splat),
            ("insert-halves", halves),
        ],
    )
}

fn position(c: &Combiner, index: Value) -> Option<u32> {
    c.cx.as_int(index).map(|index| index.limited(u32::MAX))
}

fn one_insertion(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ([vector, lane, index], ty, facts) = (c.args(inst), c[inst].ty, c.facts());
    let (at, shape) = (position(c, index), c.cx.as_vector(ty)?);
    Some(match (c.sole_def(vector), c.def(lane)) {
        _ if c.cx.is_undef_or_poison(index) || !shape.scalable && at >= Some(shape.length) => Tree::Poison,
        _ if c.cx.is_poison(lane) || c.cx.is_undef(lane) && facts.is_never_poison(vector) => t(vector),
        _ if c.cx.splat_lane(vector).map(Value::from).or_else(|| facts.lane_of(vector, at?.into())) == Some(lane) => {
            t(vector)
        }
        (_, Op(ExtractElement, from)) if from == [vector, index] => t(vector),
        _ if at < Some(shape.length) && at.is_some() && c.type_of(index) != Type::I64 => {
            insert_lane(vector, lane, c.int(Type::I64, at?.into()))
        }
        (Op(InsertElement, &[rest, _, same]), _) if same == index => insert_lane(rest, lane, index),
        // Constants go in first, where they may join a constant vector.
        (Op(InsertElement, &[rest, other, place]), _)
            if lane.is_constant() && !other.is_constant() && at? != position(c, place)? =>
        {
            insert_lane(insert_lane(rest, lane, index), other, place)
        }
        (Op(outer @ (BitCast | ZExt | SExt | FpExt), &[a]), Op(inner, &[b]))
            if inner == outer && c.type_of(a).is_vector() && c.cx.scalar_type(c.type_of(a)) == c.type_of(b) =>
        {
            insert_lane(a, b, index).cast(outer, ty)
        }
        (_, Op(BitCast, &[scalar]))
            if c.cx.is_undef_or_poison(vector)
                && c.has_one_use(lane)
                && !c.type_of(scalar).is_vector()
                && !ty.is_pointer() =>
        {
            insert_lane(t(vector).bitcast(c.cx.with_scalar_type(ty, c.type_of(scalar))), scalar, index).bitcast(ty)
        }
        _ if let Some((source, right, mut mask)) = as_shuffle(c, vector)
            && at.is_some() =>
        {
            // One more lane of a splat, or of a vector that was only shortened or padded.
            let copied = match c.def(lane) {
                _ if facts.splat_of(vector) == Some(lane) => mask.iter().copied().flatten().next()?,
                Op(ExtractElement, &[from, same])
                    if from == source && same == index && keeps_places(&mask) && at < lane_count(c, source) =>
                {
                    at?
                }
                _ => return None,
            };
            mask[at? as usize] = Some(copied);
            shuffle(c, source, right, mask)
        }
        _ => return None,
    })
}

/// The scalars that the insertions ending in `inst` leave in each lane, the vector beneath them, and their number.
fn chain(c: &Combiner, inst: InstId) -> Option<(Vec<Option<Value>>, Value, usize)> {
    let continues = c
        .sole_user(inst)
        .is_some_and(|user| c[user].opcode == InsertElement && position(c, c.operand(user, 2)).is_some());
    let mut lanes = vec![None; lane_count(c, inst.into()).filter(|_| !continues)? as usize];
    let (mut vector, mut length) = (Value::from(inst), 0);
    while let Some([rest, lane, index]) =
        c.matches(vector, InsertElement).filter(|_| length == 0 || c.has_one_use(vector))
        && let Some(slot) = position(c, index).and_then(|at| lanes.get_mut(at as usize))
    {
        slot.get_or_insert(lane);
        (vector, length) = (rest, length + 1);
    }
    Some((lanes, vector, length))
}

/// Insertions of constants and of lanes of other vectors are a shuffle, if there are at most two sources.
fn chain_to_shuffle(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (cx, ty, (lanes, base, length)) = (c.cx, c[inst].ty, chain(c, inst)?);
    let count = lanes.len() as u32;
    let blend = as_shuffle(c, base)
        .filter(|(left, _, mask)| c.has_one_use(base) && is_blend(mask, lane_count(c, *left).unwrap_or(0)));
    // `None` stands for the vector of the constant lanes.
    let mut sources: Vec<Option<Value>> = Vec::new();
    let mut constants = fold::Lanes::from_elem(cx.poison(cx.scalar_type(ty)), lanes.len());
    let mut picks = Vec::new();
    for (lane, at) in lanes.iter().zip(0..) {
        let (source, from) = match (lane, &blend) {
            (Some(scalar), _) if scalar.is_constant() => (*scalar, at),
            (Some(scalar), _) => c.matches(*scalar, ExtractElement).and_then(|[source, from]| {
                Some((source, position(c, from).filter(|&from| Some(from) < lane_count(c, source))?))
            })?,
            (None, Some((left, right, mask))) => {
                (mask[at as usize].map_or(cx.poison(ty).into(), |lane| if lane < count { *left } else { *right }), at)
            }
            (None, None) => (base, at),
        };
        let (source, from) = match source.as_constant() {
            Some(constant) => {
                constants[at as usize] =
                    if cx.type_of(constant).is_vector() { cx.element(constant, from.into())? } else { constant };
                (None, at)
            }
            None => (Some(source), from),
        };
        let is_poison = source.is_none() && cx.is_poison(constants[at as usize]);
        if !is_poison && !sources.contains(&source) {
            sources.push(source);
        }
        picks.push((!is_poison).then_some((source, from)));
    }
    sources.sort_by_key(|&source| (source.is_none(), source != Some(base)));
    let extracts = lanes.iter().flatten().filter(|scalar| !scalar.is_constant()).count();
    let first =
        (*sources.first()?).filter(|_| sources.len() <= 2 && (extracts > 0 || length > 1 || blend.is_some()))?;
    let second = sources.get(1).map(|source| source.unwrap_or_else(|| cx.aggregate(ty, &constants).into()));
    let same_length = second.is_none_or(|second| c.type_of(second) == c.type_of(first));
    let stride = if same_length { lane_count(c, first)? } else { count };
    let mask: Mask = picks
        .into_iter()
        .map(|pick| pick.map(|(source, from)| from + if source == Some(first) { 0 } else { stride }))
        .collect();
    let Some(second) = second.filter(|_| !same_length) else {
        return Some(shuffle(c, first, second.map_or(Tree::Poison, t), mask));
    };
    // A shorter source is padded first.
    let own = lane_count(c, second).filter(|&own| own < count && c.type_of(first) == ty)?;
    Some(shuffle(c, first, permute(second, mask_constant(c, (0..count).map(|at| (at < own).then_some(at)))), mask))
}

fn chain_to_splat(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (lanes, base, length) = chain(c, inst)?;
    let scalar = c.operand(inst, 1);
    let is_splat = lanes.iter().all(|&lane| lane.map_or(c.cx.is_poison(base), |lane| lane == scalar));
    let first = || insert_lane(c.cx.poison(c[inst].ty), scalar, c.int(Type::I64, 0));
    (is_splat && length > 1).then(|| permute(first(), mask_constant(c, lanes.iter().map(|lane| lane.map(|_| 0)))))
}

/// The two halves of an integer, inserted side by side.
fn halves(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [vector, second, index] = c.args(inst);
    let [base, first, before] =
        c.matches::<3>(vector, InsertElement).filter(|&[base, ..]| c.cx.is_undef_or_poison(base))?;
    let (at, count) = (position(c, before)?, lane_count(c, vector)?);
    let (low, high) = if c.cx.data_layout().is_big_endian() { (second, first) } else { (first, second) };
    let ([whole], [shifted]) = (c.matches(low, Trunc)?, c.matches(high, Trunc)?);
    let is_split =
        c.matches(shifted, LShr).is_some_and(|[x, amount]| x == whole && c.is_int(amount, c.width(low).into()))
            && c.width(whole) == 2 * c.width(low);
    (is_split && at.is_multiple_of(2) && count.is_multiple_of(2) && position(c, index)? == at + 1).then(|| {
        insert_lane(
            t(base).bitcast(c.cx.vector_type(c.type_of(whole), count / 2)),
            whole,
            c.int(Type::I64, (at / 2).into()),
        )
        .bitcast(c[inst].ty)
    })
}
