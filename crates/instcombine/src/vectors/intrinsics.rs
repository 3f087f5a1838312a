//! Intrinsics on whole vectors: reversals, subvectors and reductions.

use lapidary_ir::Opcode::*;
use lapidary_ir::{InstId, Intrinsic as I, Type, Value};

use super::lanewise::unreversed;
use super::{as_shuffle, is_lanewise, lane_count, mask_constant, permute, shuffle};
use crate::combiner::tree::{Def::*, Kind, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.operands(inst).iter().any(|&operand| c.type_of(operand).is_vector()).then_some(())?;
    c.rewrite(inst, &[("move-lanes", movement), ("reduction", reduction)])
}

fn movement(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(intrinsic, args) = c.def(inst.into()) else { return None };
    let (ty, position) = (c[inst].ty, || u32::try_from(c.cx.as_u64(*args.last()?)?).ok());
    Some(match (intrinsic, args, c.def(args[0])) {
        (I::VectorReverse, _, Intr(I::VectorReverse, &[source])) => t(source),
        (I::VectorReverse, &[x], Op(ShuffleVector, &[_, _, mask])) if c.cx.is_zero(mask) => t(x),
        (I::VectorReverse, &[x], _) => {
            let inner = x.as_inst().filter(|&inner| c.has_one_use(inner) && is_lanewise(c, inner))?;
            Tree::like(inner, unreversed(c, inner)?.0)
        }
        (I::VectorExtract, &[x, _], _) | (I::VectorInsert, &[_, x, _], _) if c.type_of(x) == ty => t(x),
        (I::VectorExtract, &[_, at], Intr(I::VectorInsert, &[_, part, same]))
            if at == same && c.type_of(part) == ty =>
        {
            t(part)
        }
        (I::VectorExtract, &[x, _], _) => {
            let (first, count) = (position()?, lane_count(c, inst.into())?);
            (first.checked_add(count)? <= lane_count(c, x)?)
                .then(|| permute(x, mask_constant(c, (first..first + count).map(Some))))?
        }
        (I::VectorInsert, &[whole, part, at], _)
            if let Intr(I::VectorExtract, &[source, same]) = c.def(part)
                && same == at
                && c.type_of(source) == ty =>
        {
            (whole == source || c.cx.is_poison(whole)).then(|| t(source))?
        }
        (I::VectorInsert, &[whole, part, _], _) => {
            let (first, count, own) = (position()?, lane_count(c, whole)?, lane_count(c, part)?);
            let padded = permute(part, mask_constant(c, (0..count).map(|at| (at < own).then_some(at))));
            let mask = (0..count)
                .map(|at| Some(at.checked_sub(first).filter(|&lane| lane < own).map_or(at, |lane| lane + count)));
            shuffle(c, whole, padded, mask)
        }
        _ => return None,
    })
}

/// The vector that `value` has all the lanes of, in another order.
fn before_reordering(c: &Combiner, value: Value) -> Option<Value> {
    if let Intr(I::VectorReverse, &[source]) = c.def(value) {
        return Some(source);
    }
    let (source, _, mut mask) = as_shuffle(c, value)?;
    mask.sort_unstable();
    mask.into_iter().eq((0..lane_count(c, source)?).map(Some)).then_some(source)
}

fn reduction(c: &Combiner, inst: InstId) -> Option<Tree> {
    use I::*;
    let Intr(intrinsic, args @ &[.., vector]) = c.def(inst.into()) else { return None };
    let ty = c[inst].ty;
    let is_idempotent = matches!(
        intrinsic,
        VectorReduceAnd | VectorReduceOr | VectorReduceUmin | VectorReduceUmax | VectorReduceSmin | VectorReduceSmax
    );
    let is_integer = is_idempotent || matches!(intrinsic, VectorReduceAdd | VectorReduceMul | VectorReduceXor);
    let is_loose =
        matches!(intrinsic, VectorReduceFadd | VectorReduceFmul) && c[inst].flags.contains(lapidary_ir::Flags::REASSOC);
    (is_integer || is_loose || matches!(intrinsic, VectorReduceFmin | VectorReduceFmax)).then_some(())?;
    let reduce = |intrinsic, vector: Value| {
        Tree::new(Kind::Call(intrinsic, Some(c.cx.scalar_type(c.type_of(vector)))), [vector])
    };
    Some(match (intrinsic, c.def(vector)) {
        _ if let Some(source) = before_reordering(c, vector) => {
            Tree::new(Kind::Call(intrinsic, Some(ty)), args[..args.len() - 1].iter().copied().chain([source]))
        }
        _ if is_idempotent && let Some(lane) = c.facts().splat_of(vector) => t(lane),
        (VectorReduceAdd, _) if let Some(lane) = c.facts().splat_of(vector) => {
            t(lane) * i64::from(lane_count(c, vector)?)
        }
        (
            VectorReduceAnd | VectorReduceOr | VectorReduceXor | VectorReduceUmin | VectorReduceUmax,
            Op(cast @ (ZExt | SExt), &[narrow]),
        )
        | (VectorReduceSmin | VectorReduceSmax, Op(cast @ SExt, &[narrow])) => reduce(intrinsic, narrow).cast(cast, ty),
        (VectorReduceUmin | VectorReduceSmax | VectorReduceMul, _) if ty == Type::I1 => reduce(VectorReduceAnd, vector),
        (VectorReduceUmax | VectorReduceSmin, _) if ty == Type::I1 => reduce(VectorReduceOr, vector),
        (VectorReduceAnd, _) if ty == Type::I1 => {
            t(vector).bitcast(Type::int(lane_count(c, vector)?)).icmp(lapidary_ir::IntPredicate::Eq, -1)
        }
        (VectorReduceOr, _) if ty == Type::I1 => {
            t(vector).bitcast(Type::int(lane_count(c, vector)?)).icmp(lapidary_ir::IntPredicate::Ne, 0)
        }
        _ => return None,
    })
}
