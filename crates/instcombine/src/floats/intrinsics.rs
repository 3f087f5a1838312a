//! Calls of the intrinsics on floats that are exactly specified. Those of the math library are with its functions.

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApFloat, Flags, FloatClasses as C, InstId, Intrinsic as I, Value};
use lapidary_value_facts::fold;

use super::classes::class_call;
use super::special_operand;
use crate::combiner::tree::{Def::*, Kind, Tree, either_order, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    match c.intrinsic(c.cx, inst)? {
        I::IsFpclass => c.rewrite(inst, &[("is-fpclass", class_call)]),
        I::Fabs | I::Copysign => c.rewrite(inst, &[("float-sign", sign)]),
        I::Fma | I::Fmuladd => c.rewrite(inst, &[("float-special-operand", special_operand), ("fma", multiply_add)]),
        id if extremum_kind(id).is_some() => c.rewrite(inst, &[("float-min-max", extremum)]),
        _ => c.rewrite(inst, &[("float-intrinsic", other)]),
    }
}

fn sign(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(intrinsic, &[x, ..]) = c.def(inst.into()) else { return None };
    let sign_of = |value| c.facts().float_class(value).sign;
    if intrinsic == I::Fabs {
        return Some(match c.def(x) {
            _ if sign_of(x) == Some(false) => t(x),
            _ if let Some(source) = c.magnitude_source(x) => t(source).abs(),
            Op(Select, &[_, a, b]) if c.magnitude_source(a) == Some(b) => t(b).abs(),
            Op(Select, &[_, a, b]) if c.magnitude_source(b) == Some(a) => t(a).abs(),
            Op(FpExt, &[narrow]) if c.has_one_use(x) => t(narrow).abs().cast(FpExt, c[inst].ty),
            _ => return None,
        });
    }
    let y = c.operand(inst, 1);
    let tree = match c.def(y) {
        _ if x == y || c.as_fneg(x) == Some(y) || c.as_fneg(y) == Some(x) => t(y),
        _ if let Some(negative) = sign_of(y) => {
            if negative {
                -t(x).abs()
            } else {
                t(x).abs()
            }
        }
        Intr(I::Copysign, &[_, source]) => t(x).call_with(I::Copysign, source).flags(c[inst].flags & c.flags(y)),
        _ if let Some(source) = c.magnitude_source(x) => t(source).call_with(I::Copysign, y),
        _ if let Num(number) = c.def(x)
            && number.is_negative() =>
        {
            t(-number).call_with(I::Copysign, y)
        }
        _ => return None,
    };
    Some(tree)
}

fn multiply_add(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [x, y, z] = c.args(inst);
    Some(match (c.def(x), c.def(y), c.def(z)) {
        (Op(FNeg, &[a]), Op(FNeg, &[b]), _) => Tree::like(inst, [a, b, z]),
        (Intr(I::Fabs, &[a]), Intr(I::Fabs, &[b]), _) if a == b => Tree::like(inst, [a, a, z]),
        (_, Num(one), _) if one.is_exactly(1.0) => t(x) + z,
        (Num(one), ..) if one.is_exactly(1.0) => t(y) + z,
        (_, Num(one), _) if one.is_exactly(-1.0) => t(z) - x,
        (_, Num(zero), _) if zero.is_zero() && c.has(inst, Flags::NNAN | Flags::NSZ) => t(z),
        (.., Num(zero)) if zero.is_neg_zero() || zero.is_zero() && c.has(inst, Flags::NSZ) => t(x) * y,
        (Num(_), Num(_), _) if c.intrinsic(c.cx, inst) == Some(I::Fmuladd) => t(x) * y + z,
        (Intr(I::Sqrt, &[a]), ..) if x == y && c.has(inst, Flags::REASSOC | Flags::NNAN | Flags::NSZ) => t(a) + z,
        _ => return None,
    })
}

/// The intrinsic that goes the other way, and whether this one takes the larger operand.
fn extremum_kind(intrinsic: I) -> Option<(I, bool)> {
    let pairs = [(I::Minnum, I::Maxnum), (I::Minimum, I::Maximum), (I::Minimumnum, I::Maximumnum)];
    pairs.into_iter().find_map(|(min, max)| {
        if intrinsic == min { Some((max, false)) } else { (intrinsic == max).then_some((min, true)) }
    })
}

fn extremum(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(id, &[x, y]) = c.def(inst.into()) else { return None };
    let ((opposite, is_max), nan_wins) = (extremum_kind(id)?, matches!(id, I::Minimum | I::Maximum));
    let same_pair = |a: &[Value], b: &[Value]| a == b || a.iter().eq(b.iter().rev());
    either_order([x, y], |x, y| {
        Some(match (c.def(x), c.def(y)) {
            _ if x == y || c.cx.is_undef_or_poison(y) => t(x),
            (_, Num(nan)) if nan.is_signaling() && matches!(id, I::Minnum | I::Maxnum) => return None,
            (_, Num(nan)) if nan.is_nan() => {
                if nan_wins {
                    t(nan.quieted())
                } else {
                    t(x)
                }
            }
            (_, Num(end))
                if end.is_infinite() || c.has(inst, Flags::NINF) && end.abs() == ApFloat::largest(end.format()) =>
            {
                let wins = end.is_negative() != is_max;
                (wins != nan_wins || c.has(inst, Flags::NNAN) || c.is_never(x, C::NAN))
                    .then(|| t(if wins { y } else { x }))?
            }
            (Intr(inner, args), _) if inner == id && args.contains(&y) => t(x),
            (Intr(inner, a), Intr(other, b))
                if inner == id && (other == id || other == opposite) && same_pair(a, b) =>
            {
                t(x)
            }
            (Intr(inner, &[a, first]), Num(_)) if inner == id && first.is_constant() => {
                let bound = fold::intrinsic(c.cx, id, c[inst].ty, &[first.as_constant()?, y.as_constant()?])?;
                t(a).call_with(id, bound).flags(c[inst].flags & c.flags(x))
            }
            (Op(FNeg, &[a]), _) if a == y && (is_max || c.has_one_use(x)) => {
                if is_max {
                    t(y).abs()
                } else {
                    -t(y).abs()
                }
            }
            (Op(FNeg, &[a]), Op(FNeg, &[b])) if c.has_one_use(x) || c.has_one_use(y) => -t(a).call_with(opposite, b),
            (Op(FpExt, &[a]), Op(FpExt, &[b]))
                if c.has_one_use(x) && c.has_one_use(y) && c.type_of(a) == c.type_of(b) =>
            {
                t(a).call_with(id, b).cast(FpExt, c[inst].ty)
            }
            _ => return None,
        })
    })
}

fn is_rounding(intrinsic: I) -> bool {
    matches!(intrinsic, I::Floor | I::Ceil | I::Trunc | I::Rint | I::Nearbyint | I::Round | I::Roundeven)
}

fn other(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(id, args @ &[x, ..]) = c.def(inst.into()) else { return None };
    let power = || args[1];
    Some(match (id, c.def(x)) {
        (_, Op(SiToFp | UiToFp, _)) if is_rounding(id) => t(x),
        (_, Intr(inner, _)) if is_rounding(id) && is_rounding(inner) => t(x),
        (_, Op(FpExt, &[narrow])) if is_rounding(id) && c.has_one_use(x) => t(narrow).call(id).cast(FpExt, c[inst].ty),
        (I::Canonicalize | I::ArithmeticFence, Intr(inner, _)) if inner == id => t(x),
        (I::Sqrt, Op(FMul, &[a, b])) if c.has(inst, Flags::FAST) && c.has(x, Flags::FAST) => match a == b {
            true => t(a).abs(),
            false => either_order([a, b], |square, rest| {
                let [root, _] = c.matches(square, FMul).filter(|&[p, q]| p == q && c.has(square, Flags::FAST))?;
                Some(t(root).abs() * t(rest).call(I::Sqrt))
            })?,
        },
        (I::Powi, _) => match c.as_int(power())?.to_i64()? {
            0 => t(1.0),
            1 => t(x),
            -1 => t(1.0) / x,
            2 => t(x) * x,
            even => t(c.magnitude_source(x).filter(|_| even % 2 == 0)?).call_with(id, power()),
        },
        (I::Frexp, Op(ExtractValue, &[pair, index])) if c.intrinsic(c.cx, pair) == Some(id) && c.cx.is_zero(index) => {
            Tree::new(Kind::Struct(c[inst].ty), [t(x), t(0)])
        }
        (I::Ldexp, _) => return scale(c, inst, x, power()),
        _ => return None,
    })
}

fn scale(c: &Combiner, inst: InstId, x: Value, power: Value) -> Option<Tree> {
    let (facts, format) = (c.facts(), c.format(inst)?);
    Some(match (c.def(x), c.def(power)) {
        _ if c.cx.is_poison(x) || c.cx.is_poison(power) => t(c.cx.poison(c[inst].ty)),
        _ if c.cx.is_undef(x) => t(ApFloat::nan(format)),
        _ if c.cx.is_undef(power) || c.is_int(power, 0) => t(x),
        (Num(number), _) if !number.is_finite() || number.is_zero() => t(number.quieted()),
        // Two steps in one direction round alike only upward.
        (Intr(I::Ldexp, &[base, first]), _) if c.has_one_use(x) && c.type_of(first) == c.type_of(power) => {
            let is_allowed = c.has(inst, Flags::REASSOC) && c.has(x, Flags::REASSOC)
                || facts.is_non_negative(first) && facts.is_non_negative(power);
            is_allowed.then(|| {
                t(base).call_with(I::Ldexp, t(first).call_with(I::SaddSat, power)).flags(c[inst].flags & c.flags(x))
            })?
        }
        (_, Op(cast @ (ZExt | SExt), &[truth])) if c.width(truth) == 1 && c.has_one_use(power) => {
            t(x) * t(truth).select(if cast == ZExt { 2.0 } else { 0.5 }, 1.0)
        }
        _ => return None,
    })
}
