//! `fmul`, `fdiv` and `frem`.

use lapidary_ir::Opcode::*;
use lapidary_ir::{Flags, FloatClasses as C, InstId, Intrinsic as I};

use crate::Combiner;
use crate::combiner::tree::{Def::*, Tree, either_order, t};

const FINITE_UNSIGNED: Flags = Flags::NNAN.union(Flags::NSZ);

/// What products and quotients have in common: signs come out of them.
fn signs(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ([x, y], opcode) = (c.args(inst), c[inst].opcode);
    Some(match (c.def(x), c.def(y)) {
        (_, Num(one)) if one.is_exactly(1.0) => t(x),
        (_, Num(one)) if one.is_exactly(-1.0) => -t(x),
        (Op(FNeg, _), _) | (_, Op(FNeg, _)) => c.free_negation(x)?.op(opcode, c.free_negation(y)?),
        (Intr(I::Fabs, &[a]), Intr(I::Fabs, &[b])) if a == b => t(a).op(opcode, a),
        (Intr(I::Fabs, &[a]), Intr(I::Fabs, &[b])) if c.has_one_use(x) || c.has_one_use(y) => t(a).op(opcode, b).abs(),
        _ => return None,
    })
}

pub(super) fn product(c: &Combiner, inst: InstId) -> Option<Tree> {
    let is_finite = |x| c.has(inst, Flags::NNAN) || c.is_never(x, C::NAN | C::INF);
    signs(c, inst).or_else(|| {
        either_order(c.args(inst), |x, y| {
            Some(match (c.def(x), c.def(y)) {
                (_, Num(zero)) if zero.is_zero() && c.has(inst, Flags::NSZ) && is_finite(x) => t(0.0),
                (_, Num(zero)) if zero.is_pos_zero() && is_finite(x) => t(y).call_with(I::Copysign, x),
                (Op(UiToFp, &[truth]), _) if c.width(truth) == 1 && c.has(inst, FINITE_UNSIGNED) => {
                    t(truth).select(y, 0.0)
                }
                (Op(Select, &[condition, a, b]), _)
                    if c.has_one_use(x)
                        && let (Num(a), Num(b)) = (c.def(a), c.def(b)) =>
                {
                    let times = |factor: lapidary_ir::ApFloat| match factor.abs() {
                        one if one.is_exactly(1.0) => Some(if factor.is_negative() { -t(y) } else { t(y) }),
                        zero => (zero.is_zero() && c.has(inst, FINITE_UNSIGNED)).then(|| t(0.0)),
                    };
                    t(condition).select(times(a)?, times(b)?)
                }
                (Intr(I::Maximum, &[a, b]), Intr(I::Minimum, others)) if others == [a, b] || others == [b, a] => {
                    (t(a) * b).flags(if c.has(inst, Flags::NNAN) { c[inst].flags } else { c[inst].flags - Flags::NINF })
                }
                _ => return None,
            })
        })
    })
}

pub(super) fn quotient(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ([x, y], never_nan) = (c.args(inst), c.has(inst, Flags::NNAN));
    let is_opposite = |a, b| {
        c.as_fneg(a) == Some(b) || c.matches(a, FSub).is_some_and(|[zero, of]| of == b && c.is_number(zero, 0.0))
    };
    signs(c, inst).or_else(|| {
        Some(match (c.def(x), c.def(y)) {
            (Num(zero), _) if zero.is_zero() && c.has(inst, FINITE_UNSIGNED) => t(0.0),
            _ if never_nan && x == y => t(1.0),
            _ if never_nan && (is_opposite(x, y) || is_opposite(y, x)) => t(-1.0),
            (_, Num(zero)) if zero.is_zero() && c.has(inst, Flags::NNAN | Flags::NINF) => t(c.cx.poison(c[inst].ty)),
            (_, Num(zero)) if never_nan && zero.is_pos_zero() => t(f64::INFINITY).call_with(I::Copysign, x),
            (_, Num(divisor)) if let Some(inverse) = divisor.exact_inverse() => t(x) * inverse,
            (_, Num(divisor)) if c.has(inst, Flags::ARCP) && divisor.is_normal() => {
                t(x) * Some(lapidary_ir::ApFloat::one(divisor.format()) / divisor)
                    .filter(|inverse| inverse.is_normal())?
            }
            (Intr(I::Fabs, &[a]), _) | (_, Intr(I::Fabs, &[a]))
                if (a == x || a == y) && c.has(inst, Flags::NNAN | Flags::NINF) =>
            {
                t(1.0).call_with(I::Copysign, a)
            }
            _ => return None,
        })
    })
}

pub(super) fn remainder(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [x, _] = c.args(inst);
    matches!(c.def(x), Num(zero) if zero.is_zero() && c.has(inst, Flags::NNAN)).then(|| t(x))
}
