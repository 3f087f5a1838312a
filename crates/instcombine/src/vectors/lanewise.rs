//! Operations on vectors whose lanes were all moved alike: the move goes last, where it may meet another.

use lapidary_ir::Opcode::*;
use lapidary_ir::{InstId, Intrinsic as I, Value};
use lapidary_value_facts::{fold, shuffle_mask};

use super::{
    as_permutation, as_shuffle, inputs, insert_lane, is_blend, is_lanewise, keeps_places, lane_count, permute,
};
use crate::combiner::tree::{Def::*, Kind, Tree, either_order, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    (c[inst].ty.is_vector() && is_lanewise(c, inst)).then_some(())?;
    c.rewrite(
        inst,
        &[
            ("division-by-zero-lane", zero_divisor),
            ("reverse-last", through_reversal),
            ("permute-last", through_permutation),
            ("operation-of-shuffles", of_two_source_shuffles),
            ("cast-of-insertion", cast_of_insertion),
        ],
    )
}

/// Whether every lane of `value` is the same, and none is poison by construction.
pub(super) fn is_whole_splat(c: &Combiner, value: Value) -> bool {
    !c.type_of(value).is_vector()
        || c.cx.splat_lane(value).is_some()
        || c.matches(value, ShuffleVector).is_some_and(|[_, _, mask]| c.cx.as_splat_int(mask).is_some())
}

/// The operands of `inst` as they were before being reversed, and how many reversals would die.
pub(super) fn unreversed(c: &Combiner, inst: InstId) -> Option<(Vec<Value>, usize)> {
    let mut dying = Vec::new();
    let operands = inputs(c, inst).iter().map(|&operand| match c.def(operand) {
        Intr(I::VectorReverse, &[source]) => {
            dying.extend(c.users(operand).all(|user| user == inst).then_some(operand));
            Some(source)
        }
        _ => is_whole_splat(c, operand).then_some(operand),
    });
    Some((operands.collect::<Option<_>>()?, dying.len()))
}

fn through_reversal(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (operands, dying) = unreversed(c, inst)?;
    (dying > 0).then(|| Tree::like(inst, operands).call(I::VectorReverse).flags(Default::default()))
}

fn through_permutation(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (cx, opcode, operands) = (c.cx, c[inst].opcode, inputs(c, inst));
    let dies = |value: Value| c.users(value).all(|user| user == inst);
    let [source, mask] = operands.iter().find_map(|&operand| as_permutation(c, operand).filter(|_| dies(operand)))?;
    let shape = cx.as_vector(c.type_of(source))?;
    let same_length = cx.lanes(c.type_of(source)) == cx.lanes(c[inst].ty);
    let is_wanted = match opcode {
        Trunc => same_length && c.as_int(mask).is_some(),
        Select => same_length,
        _ if opcode.is_cast() => {
            same_length && c.facts().width_of(source) == c.facts().width_of(inst.into()) && opcode != BitCast
        }
        // Lanes that the mask drops must not trap.
        _ => !matches!(c.def(inst.into()), Op(FNeg, _) | Intr(I::Fabs, _)) && c.facts().is_safe_to_speculate(inst),
    };
    let unmoved = |&operand: &Value| {
        let ty = cx.with_scalar_type(c.type_of(source), cx.scalar_type(c.type_of(operand)));
        match (as_permutation(c, operand), operand.as_constant()) {
            _ if !c.type_of(operand).is_vector() => Some(operand),
            (Some([own, same]), _) => (same == mask && c.type_of(own) == ty).then_some(own),
            (_, Some(_))
                if shape.length > cx.as_vector(c[inst].ty)?.length && !opcode.is_compare() || opcode == Select =>
            {
                None
            }
            (_, Some(constant)) if let Some(lane) = cx.splat_lane(constant) => Some(cx.splat(ty, lane).into()),
            (_, Some(constant)) => {
                let mut lanes = fold::Lanes::from_elem(cx.poison(cx.scalar_type(ty)), lane_count(c, source)? as usize);
                for (from, lane) in shuffle_mask(cx, mask)?
                    .into_iter()
                    .zip(fold::lanes(cx, constant)?)
                    .filter(|(_, lane)| !cx.is_poison(*lane))
                {
                    let Some(slot) = from.and_then(|from| lanes.get_mut(from as usize)) else { continue };
                    (cx.is_poison(*slot) || *slot == lane).then(|| *slot = lane)?;
                }
                Some(cx.aggregate(ty, &lanes).into())
            }
            _ => None,
        }
    };
    is_wanted.then_some(())?;
    operands
        .iter()
        .map(unmoved)
        .collect::<Option<Vec<_>>>()
        .map(|operands| permute(Tree::like(inst, operands), mask))
        .or_else(|| regroup_splats(c, inst))
}

/// `splat(x) op (splat(y) op z)` is `splat(x op y) op z`.
fn regroup_splats(c: &Combiner, inst: InstId) -> Option<Tree> {
    let opcode = Some(c[inst].opcode).filter(|opcode| opcode.is_associative())?;
    either_order(c.args(inst), |splat, inner| {
        let [x, mask] = as_permutation(c, splat)
            .filter(|&[x, mask]| c.cx.as_splat_int(mask).is_some() && c.type_of(x) == c[inst].ty)?;
        either_order(c.matches(inner, opcode).filter(|_| c.has_one_use(inner))?, |other, z| {
            let [y, _] = as_permutation(c, other).filter(|&[y, same]| same == mask && c.type_of(y) == c[inst].ty)?;
            Some(permute(t(x).op(opcode, y), mask).op(opcode, z))
        })
    })
}

fn of_two_source_shuffles(c: &Combiner, inst: InstId) -> Option<Tree> {
    let &[x, y] = c.operands(inst) else { return None };
    let ((a, b, first), (p, q, second)) = (as_shuffle(c, x)?, as_shuffle(c, y)?);
    let count =
        lane_count(c, a).filter(|_| first == second && c.type_of(a) == c.type_of(p) && c[inst].opcode.is_binary())?;
    if (a, b) == (q, p) && c[inst].opcode.is_commutative() && is_blend(&first, count) {
        return Some(Tree::like(inst, [a, b]));
    }
    let concatenates = keeps_places(&first)
        && first.len() == 2 * count as usize
        && !first.contains(&None)
        && c.has_one_use(x)
        && c.has_one_use(y);
    concatenates
        .then(|| {
            Tree::new(
                Kind::Op(ShuffleVector),
                [Tree::like(inst, [a, p]), Tree::like(inst, [b, q]), t(c.operand(x.as_inst()?, 2))],
            )
            .into()
        })
        .flatten()
}

fn cast_of_insertion(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Op(Trunc | FpTrunc, &[source]) = c.def(inst.into()) else { return None };
    let Op(InsertElement, &[vector, lane, index]) = c.sole_def(source) else { return None };
    c.cx.is_undef_or_poison(vector).then(|| insert_lane(Tree::like(inst, [vector]), Tree::like(inst, [lane]), index))
}

fn zero_divisor(c: &Combiner, inst: InstId) -> Option<Tree> {
    let divisor = c.operands(inst).get(1).filter(|_| c[inst].opcode.is_division())?.as_constant()?;
    fold::lanes(c.cx, divisor)?
        .iter()
        .any(|&lane| c.cx.is_zero(lane) || c.cx.is_undef_or_poison(lane))
        .then_some(Tree::Poison)
}
