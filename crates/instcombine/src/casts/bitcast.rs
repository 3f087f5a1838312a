//! Bitcasts, and truncations that pick a lane out of one.

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApInt, FloatFormat, InstId, Intrinsic, Type, Value};
use lapidary_value_facts::shuffle_mask;

use crate::combiner::tree::{Def::*, Kind, Tree, either_order, t};
use crate::vectors::{insert_lane, lane_count, shuffle};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(
        inst,
        &[("bitcast", bitcast), ("bitcast-of-sign-logic", sign_logic), ("bitcast-of-parts", vector_of_parts)],
    )
}

pub(crate) fn fold_logic(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("logic-before-bitcast", logic_of_bitcasts)])
}

pub(crate) fn fold_truncation(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("truncate-to-lane", truncation_to_lane)])
}

fn bitcast(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (cx, ty, [source]) = (c.cx, c[inst].ty, c.args(inst));
    let from = c.type_of(source);
    let (lanes, source_lanes) = (lane_count(c, inst.into()), lane_count(c, source));
    let uncast = |value: Value| {
        c.matches(value, BitCast)
            .map(|[x]| x)
            .filter(|&x| c.type_of(x) == ty && !x.is_constant() && c.has_one_use(value))
    };
    let has_same_lanes = cx.with_scalar_type(from, Type::I1) == cx.with_scalar_type(ty, Type::I1);

    Some(match c.def(source) {
        _ if from == ty => t(source),
        _ if from == Type::X86_AMX || ty == Type::X86_AMX => return None,
        Op(BitCast, &[x]) if c.type_of(x) == ty => t(x),
        Op(BitCast, &[x]) if c.type_of(x) != Type::X86_AMX => t(x).bitcast(ty),
        Op(InsertElement, &[_, lane, _]) if source_lanes == Some(1) => t(lane).bitcast(ty),
        _ if source_lanes == Some(1) && !ty.is_vector() => {
            t(source).op(ExtractElement, cx.int(Type::I64, 0)).bitcast(ty)
        }
        _ if !c.has_one_use(source) => return None,
        Op(opcode @ (And | Or | Xor), &[a, b])
            if ty.is_vector() && from.is_vector() && cx.scalar_width(ty).is_some() =>
        {
            let constant = || c.is_immediate(b).then(|| t(a).bitcast(ty).op(opcode, t(b).bitcast(ty)));
            either_order([a, b], |a, b| Some(t(uncast(a)?).op(opcode, t(b).bitcast(ty)))).or_else(constant)?
        }
        Op(Select, &[condition, a, b])
            if has_same_lanes || !c.type_of(condition).is_vector() && ty.is_vector() == from.is_vector() =>
        {
            uncast(a).or(uncast(b))?;
            t(condition).select(t(a).bitcast(ty), t(b).bitcast(ty))
        }
        Op(ExtractElement, &[vector, index]) if !ty.is_vector() => {
            t(vector).bitcast(cx.with_scalar_type(c.type_of(vector), ty)).op(ExtractElement, index)
        }
        Op(ShuffleVector, &[a, b, mask])
            if has_same_lanes && c.type_of(a) == from && uncast(a).or(uncast(b)).is_some() =>
        {
            Tree::new(Kind::Op(ShuffleVector), [t(a).bitcast(ty), t(b).bitcast(ty), t(mask)])
        }
        Op(ShuffleVector, &[a, _, mask]) if ty.is_integer() && c.type_of(a) == from => {
            let is_reversal =
                shuffle_mask(cx, mask)?.into_iter().rev().zip(0..).all(|(lane, at)| lane.is_none_or(|lane| lane == at));
            let intrinsic = match c.width(source) {
                8 if source_lanes?.is_multiple_of(2) && cx.data_layout().is_legal_integer(c.width(inst)) => {
                    Intrinsic::Bswap
                }
                1 => Intrinsic::Bitreverse,
                _ => return None,
            };
            is_reversal.then(|| t(a).bitcast(ty).call(intrinsic))?
        }
        Op(InsertElement, &[vector, lane, index])
            if ty.is_integer() && c.type_of(lane).is_integer() && cx.data_layout().is_legal_integer(c.width(inst)) =>
        {
            let is_lowest = cx.as_u64(index)? == u64::from(c.lane_at(0, source_lanes?));
            let rest = t(uncast(vector).filter(|_| is_lowest)?) & ApInt::low_bits(c.width(inst), c.width(lane)).not();
            rest | t(lane).cast(ZExt, ty)
        }
        // Truncating or extending the bits of a vector drops or adds lanes.
        Op(opcode @ (Trunc | ZExt), &[bits]) if from.is_integer() => {
            let ([vector], count) = (c.matches(bits, BitCast)?, lanes?);
            let own =
                lane_count(c, vector).filter(|_| c.facts().width_of(vector) == c.facts().width_of(inst.into()))?;
            let recast = cx.vector_type(cx.scalar_type(ty), own);
            let mask = (0..count)
                .map(|at| c.lane_at(at, count))
                .map(|place| Some(if place < own { c.lane_at(place, own) } else { own }));
            shuffle(
                c,
                t(vector).bitcast(recast),
                if opcode == ZExt { cx.zero(recast) } else { cx.poison(recast) },
                mask,
            )
        }
        _ => return None,
    })
}

impl Combiner<'_> {
    /// The lane, of `count`, that a bitcast puts `place` lanes up from the least significant end; and the converse.
    pub fn lane_at(&self, place: u32, count: u32) -> u32 {
        if self.cx.data_layout().is_big_endian() { count - 1 - place } else { place }
    }
}

/// Integer logic on the sign bit of a float.
fn sign_logic(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (ty, [source]) = (c[inst].ty, c.args(inst));
    c.format(inst).filter(|&format| format != FloatFormat::PpcDouble && format.bits() == c.width(source))?;
    let Op(opcode @ (And | Or | Xor), &[a, b]) = c.def(source) else { return None };
    let float = |bits: Value| c.matches(bits, BitCast).map(|[x]| x).filter(|&x| c.type_of(x) == ty);
    Some(match (opcode, c.as_int(b)) {
        (And, Some(mask)) if mask.is_signed_max() => t(float(a)?).abs(),
        (Xor, Some(mask)) if mask.is_signed_min() => -t(float(a)?),
        (Or, Some(mask)) if mask.is_signed_min() && c.has_one_use(source) => -t(float(a)?).abs(),
        (Or, _) => either_order([a, b], |sign, magnitude| {
            let (bits, mask) = c.facts().with_constant(sign, And)?;
            let sign = float(bits).filter(|_| mask.is_signed_min() && c.facts().is_non_negative(magnitude))?;
            Some(t(magnitude).bitcast(ty).call_with(Intrinsic::Copysign, sign))
        })?,
        _ => return None,
    })
}

/// A vector that was put together in an integer, by shifting and joining its lanes.
fn vector_of_parts(c: &Combiner, inst: InstId) -> Option<Tree> {
    fn collect(
        c: &Combiner,
        value: Value,
        place: u32,
        room: u32,
        width: u32,
        lanes: &mut [Option<Tree>],
        depth: u32,
    ) -> Option<()> {
        let mut put = |place: u32, lane| {
            lanes.get_mut(place as usize).filter(|_| place < room)?.replace(lane).is_none().then_some(())
        };
        if let Some(int) = c.cx.as_int(value) {
            let parts = (0..int.width() / width).map(|at| (at, int.extract_bits(at * width, width)));
            return parts
                .filter(|(_, part)| !part.is_zero())
                .try_for_each(|(at, part)| put(place + at, t(c.cx.ap_int(part))));
        } else if c.width(value) == width {
            return put(place, t(value));
        }
        let room = room.min(place + c.width(value) / width);
        match c.sole_def(value) {
            _ if depth > 32 || !c.width(value).is_multiple_of(width) => None,
            Op(ZExt, &[part]) => collect(c, part, place, room, width, lanes, depth + 1),
            Op(Or, parts) => parts.iter().try_for_each(|&part| collect(c, part, place, room, width, lanes, depth + 1)),
            Op(Shl, &[part, amount]) => {
                let amount =
                    Some(c.cx.as_int(amount)?.limited(c.width(value))).filter(|amount| amount.is_multiple_of(width))?;
                collect(c, part, place + amount / width, room, width, lanes, depth + 1)
            }
            _ => None,
        }
    }
    let (ty, [source]) = (c[inst].ty, c.args(inst));
    let count = lane_count(c, inst.into())
        .filter(|&count| count > 1 && c.type_of(source).is_integer() && !source.is_constant())?;
    let mut lanes = vec![None; count as usize];
    collect(c, source, 0, count, c.width(source) / count, &mut lanes, 0)?;
    let filled = lanes.into_iter().zip(0..).filter_map(|(lane, place)| Some((lane?, c.lane_at(place, count))));
    Some(filled.fold(t(c.cx.zero(ty)), |vector, (lane, at)| {
        insert_lane(vector, lane.bitcast(c.cx.scalar_type(ty)), c.cx.int(Type::I64, at.into()))
    }))
}

fn truncation_to_lane(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (ty, [source]) = (c[inst].ty, c.args(inst));
    let width = ty.int_width().filter(|&width| width > 1 && c.has_one_use(source))?;
    let (bits, amount) =
        c.facts().with_constant(source, LShr).map_or((source, 0), |(bits, amount)| (bits, amount.limited(u32::MAX)));
    let (vector, index) = match c.def(bits) {
        Op(BitCast, &[vector]) => (vector, 0),
        Op(ExtractElement, &[vector, index]) => (vector, u32::try_from(c.cx.as_u64(index)?).ok()?),
        _ => return None,
    };
    let (total, ratio) = (lane_count(c, vector)? * c.facts().width_of(vector), c.width(bits) / width);
    let is_aligned = c.width(bits).is_multiple_of(width)
        && amount.is_multiple_of(width)
        && amount < c.width(bits)
        && index < total / c.width(bits);
    let lane = is_aligned.then(|| index * ratio + c.lane_at(amount / width, ratio))?;
    Some(t(vector).bitcast(c.cx.vector_type(ty, total / width)).op(ExtractElement, c.cx.int(Type::I64, lane.into())))
}

fn logic_of_bitcasts(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [left, right] = c.args(inst);
    let ([a], [b]) = (c.matches(left, BitCast)?, c.matches(right, BitCast)?);
    let pays = c.type_of(a) == c.type_of(b) && c.width(a) > 0 && (c.has_one_use(left) || c.has_one_use(right));
    pays.then(|| t(a).op(c[inst].opcode, b).bitcast(c[inst].ty))
}
