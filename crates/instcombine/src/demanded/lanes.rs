//! Demanded lanes. The walk also finds which lanes are poison.

use lapidary_ir::Opcode::*;
use lapidary_ir::{Constant, InstId, Value};
use lapidary_value_facts::{fold, low_mask, shuffle_mask};

use super::{Found, Walk, apply, drop_promises, finish};
use crate::vectors::{is_lanewise, lane_count, mask_constant};
use crate::{Combiner, Folded};

const NAME: &str = "demanded-lanes";
/// Chains of insertions are long, and cheap to walk.
const MAX_DEPTH: u32 = 12;
/// The most users of a vector whose demands are added up.
const MAX_USERS: usize = 16;

/// A set of lanes.
type Lanes = u128;

fn all_lanes(c: &Combiner, vector: Value) -> Option<Lanes> {
    lane_count(c, vector).filter(|&count| count <= Lanes::BITS).map(low_mask)
}

/// Simplifies an insertion, shuffle or select, and the tree that only it uses.
pub(crate) fn simplify(c: &mut Combiner, inst: InstId) -> Folded {
    let all = all_lanes(c, inst.into())?;
    let walked = walk(c, inst, all, 0)
        .and_then(|poison| if poison == all { Err(Found::Value(c.cx.poison(c[inst].ty).into())) } else { Ok(()) });
    finish(NAME, walked)
}

/// Simplifies the vector that `inst` extracts from, by what all its users take.
pub(crate) fn simplify_source(c: &mut Combiner, inst: InstId) -> Folded {
    let [vector] = c.args(inst);
    let (all, source) =
        (all_lanes(c, vector)?, vector.as_inst().filter(|&source| c.uses(source).nth(MAX_USERS).is_none())?);
    let taken = |found: lapidary_ir::Use| match c[found.user].opcode {
        ExtractElement => Some(1u128.unbounded_shl(c.cx.as_int(c.operand(found.user, 1))?.limited(128))),
        ShuffleVector => Some(
            picked_lanes(&shuffle_mask(c.cx, c.operand(found.user, 2))?, Lanes::MAX, all.count_ones())[found.index],
        ),
        _ => None,
    };
    let demanded =
        c.uses(source).try_fold(0, |lanes, found| Some(lanes | taken(found)?)).filter(|&lanes| lanes != all)?;
    let walked = walk(c, source, demanded & all, 0).map_err(|found| {
        match found {
            Found::Value(value) => c.replace(source, value),
            Found::Edit => c.queue(source),
        }
        Found::Edit
    });
    finish(NAME, walked)
}

/// The lanes of each operand, of `count` lanes, that the `demanded` lanes of a shuffle come from.
fn picked_lanes(mask: &[Option<u32>], demanded: Lanes, count: u32) -> [Lanes; 2] {
    let mut picked = [0; 2];
    let lanes = mask.iter().zip(0..).filter(|&(_, at)| at >= Lanes::BITS || demanded >> at & 1 == 1);
    lanes.filter_map(|(&lane, _)| lane).for_each(|lane| picked[usize::from(lane >= count)] |= 1 << (lane % count));
    picked
}

fn demand(c: &mut Combiner, user: InstId, index: usize, demanded: Lanes, depth: u32) -> Walk<Lanes> {
    let (cx, value) = (c.cx, c.operand(user, index));
    let Some(all) = all_lanes(c, value) else { return Ok(0) };
    let ty = c.type_of(value);
    let walked = match (value.as_inst(), value.as_constant().and_then(|constant| fold::lanes(cx, constant))) {
        _ if cx.is_poison(value) => Ok(all),
        _ if demanded == 0 => Err(Found::Value(cx.poison(ty).into())),
        (_, Some(mut lanes)) => {
            lanes
                .iter_mut()
                .zip(0..)
                .filter(|(_, at)| demanded >> at & 1 == 0)
                .for_each(|(lane, _)| *lane = cx.poison(cx.scalar_type(ty)));
            let (new, poison): (Constant, _) = (
                cx.aggregate(ty, &lanes),
                lanes.iter().rev().fold(0, |set, &lane| set << 1 | Lanes::from(cx.is_poison(lane))),
            );
            if value == new { Ok(poison) } else { Err(Found::Value(new.into())) }
        }
        (Some(inst), _) if depth < MAX_DEPTH && c.has_one_use(inst) => walk(c, inst, demanded, depth + 1),
        (Some(_), _) => skip_insertion(c, value, demanded).map(|()| 0),
        _ => Ok(0),
    };
    apply(c, user, index, walked)
}

/// The lane that `value` inserts into, as a set.
fn inserted_lane(c: &Combiner, value: Value) -> Option<Lanes> {
    let [_, _, index] = c.matches(value, InsertElement)?;
    Some(1u128.unbounded_shl(c.cx.as_int(index)?.limited(128)))
}

fn skip_insertion(c: &Combiner, value: Value, demanded: Lanes) -> Walk<()> {
    match (inserted_lane(c, value), c.matches(value, InsertElement)) {
        (Some(lane), Some([vector])) if demanded & lane == 0 => Err(Found::Value(vector)),
        _ => Ok(()),
    }
}

fn walk(c: &mut Combiner, inst: InstId, demanded: Lanes, depth: u32) -> Walk<Lanes> {
    match c[inst].opcode {
        InsertElement => {
            skip_insertion(c, inst.into(), demanded)?;
            let Some(lane) = inserted_lane(c, inst.into()) else {
                return demand(c, inst, 0, demanded, depth).map(|_| 0);
            };
            let [_, scalar, index] = c.args(inst);
            if let Some([source, from]) = c.matches(scalar, ExtractElement)
                && demanded == lane
                && c.type_of(source) == c[inst].ty
                && c.cx.as_u64(from) == c.cx.as_u64(index)
            {
                return Err(Found::Value(source));
            }
            Ok(demand(c, inst, 0, demanded & !lane, depth)? & !lane)
        }
        ShuffleVector => shuffle(c, inst, demanded, depth),
        Select => {
            let conditions =
                c.operand(inst, 0).as_constant().and_then(|constant| fold::lanes(c.cx, constant)).unwrap_or_default();
            let set_where = |truth| conditions.iter().rev().fold(0, |set, &lane| set << 1 | Lanes::from(lane == truth));
            demand(c, inst, 0, demanded, depth)?;
            let then = demand(c, inst, 1, demanded & !set_where(Constant::FALSE), depth)?;
            Ok(then & demand(c, inst, 2, demanded & !set_where(Constant::TRUE), depth)?)
        }
        BitCast => {
            let (Some(from), Some(to)) =
                (lane_count(c, c.operand(inst, 0)).filter(|&count| count <= Lanes::BITS), lane_count(c, inst.into()))
            else {
                return Ok(0);
            };
            let covering = |at: u32| low_mask(((at + 1) * from).div_ceil(to)) & !low_mask(at * from / to);
            let needed = (0..to).filter(|at| demanded >> at & 1 == 1).fold(0, |set, at| set | covering(at));
            demand(c, inst, 0, needed, depth).map(|_| 0)
        }
        // A poison divisor is undefined behaviour, and a uniform shift amount is cheaper.
        opcode if is_lanewise(c, inst) && !opcode.is_division() && !opcode.is_shift() => {
            let count = c.call(inst).map_or(c.operands(inst).len(), |call| call.args.len());
            for index in 0..count {
                demand(c, inst, index, demanded, depth).inspect_err(|_| {
                    if opcode == Call {
                        drop_promises(c, inst);
                    }
                })?;
            }
            Ok(0)
        }
        _ => Ok(0),
    }
}

fn shuffle(c: &mut Combiner, inst: InstId, demanded: Lanes, depth: u32) -> Walk<Lanes> {
    let [left, right, old] = c.args(inst);
    let (Some(mut mask), Some(all)) = (shuffle_mask(c.cx, old), all_lanes(c, left)) else { return Ok(0) };
    let count = all.count_ones();
    let picked = picked_lanes(&mask, demanded, count);
    let poison = [demand(c, inst, 0, picked[0], depth)?, demand(c, inst, 1, picked[1], depth)?];
    for (lane, at) in mask.iter_mut().zip(0..) {
        *lane = lane
            .filter(|&lane| demanded >> at & 1 == 1 && poison[usize::from(lane >= count)] >> (lane % count) & 1 == 0);
    }
    for (source, first) in [(left, 0), (right, count)] {
        if mask.len() == count as usize
            && mask.iter().zip(first..).all(|(&lane, at)| lane.is_none_or(|lane| lane == at))
        {
            return Err(Found::Value(source));
        }
    }
    // A whole splat is worth more than the knowledge that some lanes are idle.
    let new = mask_constant(c, mask.iter().copied());
    if new != old && !c.cx.is_zero(old) {
        c.set_operand(inst, 2, new);
        return Err(Found::Edit);
    }
    Ok(mask.iter().zip(0..).fold(0, |set, (lane, at)| set | Lanes::from(lane.is_none()) << at) & demanded)
}
