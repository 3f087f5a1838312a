//! Calls of intrinsics on integers, beyond the rules; and the way to the folds of other intrinsics.

mod assume;
pub(crate) mod overflow;
pub(crate) mod permutation;

use lapidary_ir::{AttrKind, Constant, InstId, IntPredicate, Intrinsic as I, Opcode, Value};
use lapidary_value_facts::{ConstantRange, Overflow, min_max_predicate, overflow_operation, saturating_operation};

use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded, Mode, changed};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let intrinsic = c.intrinsic(c.cx, inst)?;
    if intrinsic == I::Assume {
        return if c.mode == Mode::Combine { assume::fold(c, inst) } else { None };
    }
    let call =
        c.call(inst).filter(|call| call.bundle_spans.is_empty() && !call.is_must_tail() && !c[inst].ty.is_void())?;
    let is_strict = call.has_function_attribute(c.cx, AttrKind::StrictFP);
    let operand = c.cx.scalar_type(c.type_of(*call.args.first()?));
    order_arguments(c, inst, intrinsic)
        .or_else(|| c.rewrite(inst, &[("intrinsic-of-undef", undefined_argument)]))
        .or_else(|| match intrinsic {
            _ if overflow_operation(intrinsic).is_some() => overflow::fold(c, inst),
            _ if intrinsic.name().starts_with("llvm.experimental.constrained") => {
                crate::floats::constrained::fold(c, inst)
            }
            _ if is_strict && intrinsic != I::IsFpclass => None,
            _ if operand.is_float() => crate::floats::intrinsics::fold(c, inst),
            _ => c.rewrite(inst, &[("intrinsic", integer)]),
        })
        .or_else(|| crate::vectors::intrinsics::fold(c, inst))
}

fn order_arguments(c: &mut Combiner, inst: InstId, intrinsic: I) -> Folded {
    let commutes = intrinsic.is_commutative()
        || min_max_predicate(intrinsic).is_some()
        || matches!(
            intrinsic,
            I::Fma
                | I::Fmuladd
                | I::UaddSat
                | I::SaddSat
                | I::UaddWithOverflow
                | I::SaddWithOverflow
                | I::UmulWithOverflow
                | I::SmulWithOverflow
        );
    let [left, right] = c.operands(inst).first_chunk().copied().filter(|_| commutes && c.mode == Mode::Combine)?;
    (left.is_constant() && !right.is_constant()).then_some(())?;
    c.swap_operands(inst, 0, 1);
    let cx = c.cx;
    let call = c.operation_mut(inst).call_info_mut()?;
    let (first, second) = (call.attributes.param(cx, 0), call.attributes.param(cx, 1));
    call.attributes = call.attributes.with_param(cx, 0, second).with_param(cx, 1, first);
    changed("order-operands")
}

fn undefined_argument(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(intrinsic, args) = c.def(inst.into()) else { return None };
    let index = args.iter().rposition(|&arg| c.cx.is_undef_or_poison(arg))?;
    let is_poison =
        |index: usize| c.cx.is_poison(args[index]) && lapidary_value_facts::propagates_poison(c.cx, c, inst, index);
    Some(match (intrinsic, saturating_operation(intrinsic).or(overflow_operation(intrinsic))) {
        _ if (0..args.len()).any(is_poison) => t(c.cx.poison(c[inst].ty)),
        (_, Some((opcode, _))) if c[inst].ty.is_struct() => {
            Tree::new(crate::combiner::tree::Kind::Struct(c[inst].ty), [-i64::from(opcode == Opcode::Add), 0])
        }
        (_, Some((opcode, _))) => t(-i64::from(opcode == Opcode::Add)),
        (I::Umin | I::Umax | I::Smin | I::Smax, _) => {
            let extreme = ConstantRange::full(c.width(inst)).bounds(matches!(intrinsic, I::Smin | I::Smax));
            t(extreme[usize::from(matches!(intrinsic, I::Umax | I::Smax))].clone())
        }
        (I::Ucmp | I::Scmp | I::SmulFix | I::SmulFixSat | I::UmulFix | I::UmulFixSat, _) => t(0),
        (I::Fshl | I::Fshr, _) if index == 2 => t(args[usize::from(intrinsic == I::Fshr)]),
        (I::Fshl | I::Fshr, _) => Tree::like(
            inst,
            args.iter().map(|&arg| if c.cx.is_undef_or_poison(arg) { c.int(c[inst].ty, 0) } else { arg }),
        ),
        _ => return None,
    })
}

fn integer(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(intrinsic, args) = c.def(inst.into()) else { return None };
    let facts = c.facts();
    Some(match (intrinsic, args) {
        (I::SmulFix | I::SmulFixSat | I::UmulFix | I::UmulFixSat, &[_, factor, _]) if c.is_int(factor, 0) => t(0),
        (I::SmulFix | I::SmulFixSat, &[x, factor, scale]) => {
            let one = c.as_int(factor).filter(|factor| factor.is_positive())?.exact_log2()?;
            (c.cx.as_u64(scale)? == one.into()).then(|| t(x))?
        }
        (I::Expect | I::ExpectWithProbability, &[x, ..]) if x.is_constant() => t(x),
        (I::Abs, &[x, poison])
            if poison == Constant::FALSE
                && !facts.range(x, true).contains(&lapidary_ir::ApInt::signed_min(c.width(x))) =>
        {
            Tree::like(inst, [x, Constant::TRUE.into()])
        }
        (I::Umin | I::Umax | I::Smin | I::Smax, &[x, bound]) if bound.is_constant() && c.as_int(bound).is_none() => {
            // Constants that differ by lane.
            let Intr(inner, &[y, first]) = c.def(x) else { return None };
            let merged = lapidary_value_facts::fold::intrinsic(
                c.cx,
                intrinsic,
                c[inst].ty,
                &[first.as_constant()?, bound.as_constant()?],
            )?;
            (inner == intrinsic).then(|| t(y).call_with(intrinsic, merged))?
        }
        (I::Smin | I::Smax, &[x, bound]) => return saturated_sum(c, intrinsic, x, bound),
        (_, &[a, b]) if let Some((opcode, signed)) = saturating_operation(intrinsic) => {
            let [least, greatest] = ConstantRange::full(c.width(a)).bounds(signed);
            match facts.overflow(opcode, signed, a, b) {
                Overflow::AlwaysLow => t(least),
                Overflow::AlwaysHigh => t(greatest),
                Overflow::Never | Overflow::Maybe => return None,
            }
        }
        _ => return None,
    })
}

/// A sum of narrow numbers that is clamped to their range.
fn saturated_sum(c: &Combiner, outer: I, clamped: Value, bound: Value) -> Option<Tree> {
    let Intr(inner @ (I::Smin | I::Smax), &[sum, other]) = c.sole_def(clamped) else { return None };
    let Op(opcode @ (Opcode::Add | Opcode::Sub), &[a, b]) = c.sole_def(sum) else { return None };
    let [low, high] = if outer == I::Smin { [other, bound] } else { [bound, other] }.map(|bound| c.as_int(bound));
    let high = high.filter(|high| inner != outer && low == Some(high.not()) && high.is_mask())?;
    let (width, ty) = (high.active_bits() + 1, c.type_of(sum));
    let fits = width < high.width()
        && c.should_change_width(high.width(), width)
        && [a, b].iter().all(|&x| c.facts().significant_bits(x) <= width);
    let narrow = |x| t(x).resize(true, c.cx.with_scalar_type(ty, lapidary_ir::Type::int(width)));
    fits.then(|| {
        narrow(a).call_with(if opcode == Opcode::Add { I::SaddSat } else { I::SsubSat }, narrow(b)).resize(true, ty)
    })
}

/// The test that `x` lies in `range`.
fn test_of_range(x: Value, range: &ConstantRange) -> Tree {
    match range.as_compare() {
        (IntPredicate::Uge, ..) => t(true),
        (predicate, bound, offset) if offset.is_zero() => t(x).icmp(predicate, bound),
        (predicate, bound, offset) => (t(x) + offset).icmp(predicate, bound),
    }
}
