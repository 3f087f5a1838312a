//! `shufflevector`.

use lapidary_ir::Opcode::{self, *};
use lapidary_ir::{Constant, Flags, InstId, Intrinsic as I, Type, Value};
use lapidary_value_facts::fold;

use super::{
    Mask, as_permutation, as_shuffle, inputs, insert_lane, is_blend, is_lanewise, keeps_places, lane_count,
    mask_constant, permute, shuffle,
};
use crate::combiner::tree::{Def::*, Kind, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(
        inst,
        &[
            ("shuffle-of-shuffles", of_shuffles),
            ("order-shuffle", canonical),
            ("shuffle-of-insertion", of_insertion),
            ("blend-of-operations", blend_of_operations),
            ("shuffle-of-operations", of_operations),
            ("shuffle-of-bitcast", of_bitcast),
            ("reorder-tree", reorder),
        ],
    )
}

fn canonical(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [left, right, whole] = c.args(inst);
    if c.cx.is_undef_or_poison(whole) {
        return Some(Tree::Poison);
    } else if let Some(lane) = c.facts().splat_of(inst.into()).and_then(Value::as_constant) {
        return Some(t(c.cx.splat(c[inst].ty, lane)));
    } else if c.cx.is_zero(whole) && c.matches(left, ShuffleVector).is_some_and(|[.., inner]: [_; 3]| inner == whole) {
        return Some(t(left));
    } else if c.cx.is_zero(whole) && !c.cx.is_poison(right) {
        return Some(permute(left, whole));
    }
    let (mask, count) = (as_shuffle(c, inst.into())?.2, lane_count(c, left)?);
    let first = mask.iter().copied().flatten().next()?;
    if left == right {
        return Some(shuffle(c, left, Tree::Poison, mask.iter().map(|lane| lane.map(|lane| lane % count))));
    }
    let swaps = c.cx.is_undef_or_poison(left) || first >= count && is_blend(&mask, count);
    (swaps && !c.cx.is_undef_or_poison(right))
        .then(|| shuffle(c, right, left, mask.iter().map(|lane| lane.map(|lane| (lane + count) % (2 * count)))))
}

/// Merges shuffles. A target may have no good way to do a new mask, so only simple ones come of it.
fn of_shuffles(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (left, right, outer) = as_shuffle(c, inst.into())?;
    let count = lane_count(c, left)?;
    let trace = |pick: (Value, u32), through: [bool; 2], depth: u32| {
        (0..depth).try_fold(pick, |(value, lane), step| {
            match as_shuffle(c, value).filter(|_| step > 0 || through[usize::from(value != left)]) {
                Some((a, b, mask)) => mask[lane as usize]
                    .zip(lane_count(c, a))
                    .map(|(lane, count)| (if lane < count { a } else { b }, lane % count)),
                None => Some((value, lane)),
            }
        })
    };
    let is_nested = [left, right].map(|operand| c.defined_by(operand, ShuffleVector).is_some());
    is_nested.contains(&true).then_some(())?;
    let attempts = [([true, true], 3), ([true, true], 2), ([true, true], 1), ([true, false], 1), ([false, true], 1)];
    attempts.into_iter().filter(|(through, _)| (0..2).any(|at| through[at] && is_nested[at])).find_map(
        |(through, depth)| {
            let picks = outer.iter().map(|lane| {
                trace(lane.map(|lane| (if lane < count { left } else { right }, lane % count))?, through, depth)
            });
            let picks: Vec<_> = picks.map(|pick| pick.filter(|&(source, _)| !c.cx.is_poison(source))).collect();
            let first = picks.iter().flatten().next()?.0;
            let second = picks.iter().flatten().map(|pick| pick.0).find(|&source| source != first);
            let stride =
                lane_count(c, first).filter(|_| second.is_none_or(|second| c.type_of(second) == c.type_of(first)))?;
            picks.iter().flatten().all(|&(source, _)| source == first || Some(source) == second).then_some(())?;
            let mask: Mask = picks
                .iter()
                .map(|pick| pick.map(|(source, lane)| lane + if source == first { 0 } else { stride }))
                .collect();
            if keeps_places(&mask) && mask.len() == stride as usize {
                return Some(t(first));
            }
            let is_splat = mask.iter().flatten().all(|&lane| Some(&lane) == mask.iter().flatten().next());
            let only_resizes =
                |mask: &Mask, count| keeps_places(mask) && mask.iter().flatten().all(|&lane| lane < count);
            let inner_only_resize = [left, right].iter().all(|&it| {
                as_shuffle(c, it).is_none_or(|(a, _, mask)| only_resizes(&mask, lane_count(c, a).unwrap_or(0)))
            });
            let is_simple = is_splat
                || as_shuffle(c, left).is_some_and(|(.., inner)| inner == mask)
                || is_blend(&mask, stride)
                || keeps_places(&mask);
            let is_same_mask = depth == 1 && (only_resizes(&outer, count) && c.has_one_use(left) || inner_only_resize);
            (is_simple || is_same_mask).then(|| shuffle(c, first, second.map_or(Tree::Poison, t), mask))
        },
    )
}

fn of_insertion(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (left, right, mask) = as_shuffle(c, inst.into())?;
    let count = lane_count(c, left)?;
    [(left, right, 0), (right, left, count)].into_iter().find_map(|(inserted, other, first)| {
        let [_, scalar, index] = c.matches(inserted, InsertElement)?;
        let lane = Some(c.cx.as_int(index)?.limited(count)).filter(|&lane| lane < count)? + first;
        let taking = || mask.iter().zip(0..).filter(|(picked, _)| **picked == Some(lane)).map(|(_, at)| at);
        let rest_stays = mask
            .iter()
            .zip(count - first..)
            .all(|(&picked, at)| picked.is_none_or(|picked| picked == lane || picked == at));
        if mask.len() == count as usize && rest_stays && taking().count() == 1 {
            return Some(insert_lane(other, scalar, c.int(Type::I64, taking().next()?)));
        }
        // A splat starts from lane 0.
        let moves = lane > 0 && c.has_one_use(inserted) && mask.iter().flatten().all(|&picked| picked == lane);
        let start = insert_lane(c.cx.poison(c.type_of(left)), scalar, c.int(Type::I64, 0));
        moves.then(|| shuffle(c, start, Tree::Poison, mask.iter().map(|lane| lane.map(|_| 0))))
    })
}

/// A binary operation with a constant operand.
#[derive(Clone, Copy)]
struct WithConstant {
    opcode: Opcode,
    flags: Flags,
    variable: Value,
    constant: Constant,
    constant_first: bool,
}

/// The ways to read `value` as an operation with a constant.
fn readings(c: &Combiner, value: Value) -> impl Iterator<Item = WithConstant> + Clone {
    let (cx, ty) = (c.cx, c.type_of(value));
    let own = match c.def(value) {
        Op(opcode, &[a, b]) if opcode.is_binary() && c.is_immediate(a) != c.is_immediate(b) => {
            let (variable, constant) = if c.is_immediate(a) { (b, a) } else { (a, b) };
            constant.as_constant().map(|constant| WithConstant {
                opcode,
                flags: c.flags(value),
                variable,
                constant,
                constant_first: variable != a,
            })
        }
        _ => None,
    };
    let other = own.and_then(|own| {
        let (opcode, constant) = match (own.opcode, own.constant_first) {
            (Shl, false) => (Mul, fold::binary(cx, Shl, Flags::empty(), cx.int(ty, 1), own.constant)?),
            (Or, false) if own.flags.contains(Flags::DISJOINT) => (Add, own.constant),
            (Sub, true) if cx.is_zero(own.constant) => (Mul, cx.int(ty, -1)),
            _ => return None,
        };
        Some(WithConstant { opcode, constant, flags: Flags::empty(), constant_first: false, ..own })
    });
    own.into_iter().chain(other)
}

/// Lanes taken in place from two operations of one kind, or from an operation and its own operand.
fn blend_of_operations(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (cx, ty, (left, right, mask)) = (c.cx, c[inst].ty, as_shuffle(c, inst.into())?);
    let count = lane_count(c, left).filter(|&count| is_blend(&mask, count))?;
    let unchanged = |like: WithConstant, value: Value| {
        let identity = match like.opcode {
            Add | Sub | Or | Xor | Shl | LShr | AShr => 0,
            Mul | UDiv | SDiv => 1,
            And => -1,
            _ => return None,
        };
        (like.variable == value && !like.constant_first)
            .then(|| WithConstant { constant: cx.int(ty, identity), ..like })
    };
    let (a, b) = readings(c, left)
        .flat_map(|a| readings(c, right).chain(unchanged(a, right)).map(move |b| (a, b)))
        .chain(readings(c, right).filter_map(|b| Some((unchanged(b, left)?, b))))
        .find(|(a, b)| (a.opcode, a.constant_first) == (b.opcode, b.constant_first))?;
    // An idle lane takes the first operation whole, which is known to be safe.
    let filled = mask_constant(c, mask.iter().zip(0..count).map(|(lane, at)| lane.or(Some(at))));
    let constant = t(fold::shuffle(cx, a.constant, b.constant, filled.as_constant()?)?);
    let variable = match a.variable == b.variable {
        true => t(a.variable),
        false => (c.has_one_use(left) || c.has_one_use(right))
            .then(|| Tree::new(Kind::Op(ShuffleVector), [a.variable, b.variable, filled]))?,
    };
    Some(
        if a.constant_first { constant.op(a.opcode, variable) } else { variable.op(a.opcode, constant) }
            .flags(a.flags & b.flags),
    )
}

/// A shuffle of the results of one unary operation, or of a select whose condition was padded.
fn of_operations(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [left, right, mask] = c.args(inst);
    let first = left.as_inst().filter(|&first| is_lanewise(c, first))?;
    let shuffled = |a: Value, b: Tree| Tree::new(Kind::Op(ShuffleVector), [t(a), b, t(mask)]);
    let length = |value| c.cx.as_vector(c.type_of(value)).map(|shape| shape.length);
    let is_sign = matches!(c.def(left), Op(FNeg, _) | Intr(I::Fabs, _));
    Some(match (inputs(c, first), right.as_inst()) {
        (&[x], None) if is_sign && c.has_one_use(left) && c.cx.is_poison(right) => {
            Tree::like(first, [shuffled(x, Tree::Poison)])
        }
        (&[x], Some(second))
            if c[first].opcode == c[second].opcode && c.intrinsic(c.cx, first) == c.intrinsic(c.cx, second) =>
        {
            let y = c.operand(second, 0);
            let shrinks = length(inst.into()) <= length(left) && c.facts().width_of(x) <= c.facts().width_of(left);
            let pays = c.type_of(x) == c.type_of(y)
                && (c.has_one_use(left) || c.has_one_use(right))
                && (is_sign || c[first].opcode.is_cast() && c[first].opcode != BitCast && shrinks);
            pays.then(|| Tree::like(first, [shuffled(x, t(y))]).flags(c[first].flags & c[second].flags))?
        }
        (&[condition, a, b], None) if c[first].opcode == Select && c.has_one_use(left) && c.cx.is_poison(right) => {
            let (narrow, _, padding) = as_shuffle(c, condition).filter(|_| c.has_one_use(condition))?;
            let undoes = length(narrow) == length(inst.into())
                && keeps_places(&padding)
                && keeps_places(&as_shuffle(c, inst.into())?.2);
            undoes.then(|| Tree::like(first, [t(narrow), permute(a, mask), permute(b, mask)]))?
        }
        _ => return None,
    })
}

fn of_bitcast(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (cx, ty, (left, right, mask)) = (c.cx, c[inst].ty, as_shuffle(c, inst.into())?);
    let ([source], count) = (c.matches(left, BitCast)?, lane_count(c, left)?);
    let from = c.type_of(source);
    if let Some([other]) = c.matches(right, BitCast) {
        let pays = c.type_of(other) == from
            && lane_count(c, source) == Some(count)
            && (c.has_one_use(left) || c.has_one_use(right));
        return pays.then(|| shuffle(c, source, other, mask).bitcast(ty));
    }
    cx.is_poison(right).then_some(())?;
    if let Some([_, scalar, index]) = c.matches(source, InsertElement)
        && cx.is_zero(index)
        && keeps_places(&mask)
        && cx.size_in_bits(c.type_of(scalar)) == cx.size_in_bits(ty)
        && !c.type_of(scalar).is_pointer()
    {
        return Some(t(scalar).bitcast(ty));
    }
    let own = lane_count(c, source)?;
    if own == mask.len() as u32 && count > own && count.is_multiple_of(own) && c.width(source) > 0 && c.width(left) > 0
    {
        let ratio = count / own;
        let takes_low_parts =
            mask.iter().zip(0..).all(|(lane, at)| lane.is_none_or(|lane| lane == at * ratio + c.lane_at(0, ratio)));
        return takes_low_parts.then(|| t(source).cast(Trunc, ty));
    }
    // Lanes that are cut from a splat, or as wide as its own, are all alike.
    if own >= count
        && mask.len() == count as usize
        && own.is_multiple_of(count)
        && super::lanewise::is_whole_splat(c, source)
    {
        return Some(t(left));
    }
    // Between two bitcasts, the shuffle can move the outer lanes.
    c.sole_user(inst).filter(|&user| c[user].opcode == BitCast && c[user].ty == from && own.is_multiple_of(count))?;
    let ratio = own / count;
    Some(
        shuffle(
            c,
            source,
            Tree::Poison,
            mask.iter().flat_map(|lane| (0..ratio).map(move |part| lane.map(|lane| lane * ratio + part))),
        )
        .bitcast(ty),
    )
}

/// Does without a permutation by building its operand with the lanes in the new order.
fn reorder(c: &Combiner, inst: InstId) -> Option<Tree> {
    fn rebuilt(c: &Combiner, value: Value, mask: &Mask, depth: u32) -> Option<Tree> {
        if !c.type_of(value).is_vector() {
            return Some(t(value));
        } else if let Some(constant) = value.as_constant() {
            return fold::shuffle(c.cx, constant, constant, mask_constant(c, mask.iter().copied()).as_constant()?)
                .map(t);
        }
        let inst = value.as_inst().filter(|&inst| depth < 8 && c.has_one_use(inst))?;
        if let Some([rest, scalar, index]) = c.matches(value, InsertElement) {
            let (lane, rest) = (c.cx.as_int(index)?.limited(u32::MAX), rebuilt(c, rest, mask, depth + 1)?);
            let mut places = mask.iter().zip(0..).filter(|(picked, _)| **picked == Some(lane));
            return match (places.next(), places.next()) {
                (None, _) => Some(rest),
                (Some((_, at)), None) => Some(insert_lane(rest, scalar, c.int(Type::I64, at))),
                _ => None,
            };
        }
        let is_safe = (is_lanewise(c, inst)
            || c[inst].opcode == Gep && c[inst].source_type().is_some_and(|ty| c.cx.element_count(ty).is_none()))
            && !(c[inst].opcode.is_division() && mask.contains(&None))
            && Some(mask.len() as u32) <= lane_count(c, value);
        let operands = inputs(c, inst).iter().map(|&operand| rebuilt(c, operand, mask, depth + 1).filter(|_| is_safe));
        Some(Tree::like(inst, operands.collect::<Option<Vec<_>>>()?))
    }
    let ([source, _], (_, _, mask)) = (as_permutation(c, inst.into())?, as_shuffle(c, inst.into())?);
    let count = lane_count(c, source)?;
    rebuilt(c, source, &mask.iter().map(|lane| lane.filter(|&lane| lane < count)).collect(), 0)
}
