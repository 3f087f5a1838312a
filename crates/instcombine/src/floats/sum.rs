//! `fneg`, `fadd` and `fsub`.

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApInt, Flags, FloatClasses as C, InstId, Intrinsic as I, Value};
use lapidary_value_facts::Overflow;

use crate::Combiner;
use crate::combiner::tree::{Def::*, Tree, either_order, t};

pub(super) fn negation(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [operand] = c.args(inst);
    // An infinite operand may give a NaN or a finite result, so `ninf` on the negation says nothing of it.
    let flags = c.flags(operand) | c[inst].flags & Flags::NNAN;
    let tree = match c.def(operand) {
        Op(FNeg, &[x]) => return Some(t(x)),
        _ if !c.has_one_use(operand) => return None,
        Op(opcode @ (FMul | FDiv), &[x, y]) => match (c.free_negation(x), c.free_negation(y)) {
            (_, Some(y)) => t(x).op(opcode, y),
            (Some(x), _) => x.op(opcode, y),
            _ if opcode == FMul => t(x) * (-t(y)).flags(Flags::empty()),
            _ => (-t(x)).flags(Flags::empty()) / y,
        },
        Op(FSub, &[x, y]) if c.has(inst, Flags::NSZ) || c.has(operand, Flags::NSZ) => t(y) - x,
        Op(FAdd, &[x, y]) if c.has(inst, Flags::NSZ) && c.is_immediate(y) => -t(y) - x,
        Op(Select, &[condition, x, y])
            if c.as_fneg(x).or(c.as_fneg(y)).is_some() || c.is_immediate(x) && c.is_immediate(y) =>
        {
            let negate = |arm| c.free_negation(arm).unwrap_or((-t(arm)).flags(Flags::empty()));
            t(condition).select(negate(x), negate(y))
        }
        Intr(I::Copysign, &[x, y]) => {
            t(x).call_with(I::Copysign, (-t(y)).flags(Flags::empty())).flags(c.flags(operand))
        }
        Intr(I::Ldexp, &[x, power]) => (-t(x)).flags(Flags::empty()).call_with(I::Ldexp, power),
        _ => return None,
    };
    Some(tree.flags(if c.intrinsic(c.cx, operand).is_some() { c.flags(operand) } else { flags }))
}

/// `-value`, if it is a product or quotient with a negated operand, or a rounding of a negation.
fn without_inner_negation(c: &Combiner, value: Value) -> Option<Tree> {
    let inst = value.as_inst()?;
    match c.sole_def(value) {
        Op(FMul | FDiv, &[x, y]) => {
            Some(Tree::like(inst, c.as_fneg(x).map(|x| [x, y]).or(c.as_fneg(y).map(|y| [x, y]))?))
        }
        Op(FpTrunc | FpExt, &[x]) => Some(Tree::like(inst, [c.as_fneg(x)?])),
        _ => None,
    }
}

pub(super) fn sum(c: &Combiner, inst: InstId) -> Option<Tree> {
    either_order(c.args(inst), |x, y| {
        Some(match (c.def(x), c.def(y)) {
            (_, Num(zero))
                if zero.is_zero() && (zero.is_negative() || c.has(inst, Flags::NSZ) || c.is_never(x, C::NEG_ZERO)) =>
            {
                t(x)
            }
            (_, Num(infinity)) if infinity.is_infinite() && c.has(inst, Flags::NNAN) => t(y),
            (_, Op(FNeg, &[z])) if z == x && c.has(inst, Flags::NNAN) => t(0.0),
            (_, Op(FSub, &[zero, z])) if z == x && c.has(inst, Flags::NNAN) && c.is_number(zero, 0.0) => t(0.0),
            (_, Op(FNeg, &[z])) => t(x) - z,
            (Intr(I::Maximum, &[a, b]), Intr(I::Minimum, others)) if others == [a, b] || others == [b, a] => {
                (t(a) + b).flags(if c.has(inst, Flags::NNAN) { c[inst].flags } else { c[inst].flags - Flags::NINF })
            }
            (_, Op(FMul | FDiv, _)) => t(x) - without_inner_negation(c, y)?,
            _ => return None,
        })
    })
}

pub(super) fn difference(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [x, y] = c.args(inst);
    let ignores_zero_sign = || c.has(inst, Flags::NSZ) || c.is_never(x, C::NEG_ZERO);
    Some(match (c.def(x), c.def(y)) {
        (_, Num(zero)) if zero.is_zero() && (!zero.is_negative() || ignores_zero_sign()) => t(x),
        _ if x == y && c.has(inst, Flags::NNAN) => t(0.0),
        (Num(infinity), _) if infinity.is_infinite() && c.has(inst, Flags::NNAN) => t(x),
        (Num(zero), _) if zero.is_zero() && (zero.is_negative() || c.has(inst, Flags::NSZ)) => {
            c.as_fneg(y).map_or(-t(y), t)
        }
        _ if let Some(negated) = c.free_negation(y).or_else(|| without_inner_negation(c, y)) => t(x) + negated,
        (_, Op(FSub, &[a, b])) if c.has_one_use(y) && a != x && ignores_zero_sign() => {
            t(x) + (t(b) - a).flags(c.flags(y) & c[inst].flags)
        }
        (Op(FNeg, &[a]), _) if c.has_one_use(x) && c.has(inst, Flags::NSZ) => -(t(a) + y),
        _ => return None,
    })
}

/// Arithmetic on converted integers that is exact, and so can be done before converting.
pub(super) fn of_integers(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ([x, y], facts, format) = (c.args(inst), c.facts(), c.format(inst)?);
    let Op(SiToFp | UiToFp, &[first]) = c.def(x) else { return None };
    let opcode = match c[inst].opcode {
        FAdd => Add,
        FSub => Sub,
        _ => Mul,
    };
    let ty = c.type_of(first);
    [false, true].into_iter().find_map(|signed| {
        let integer = |value: Value| {
            let integer = match c.def(value) {
                Op(cast @ (SiToFp | UiToFp), &[n])
                    if c.type_of(n) == ty && ((cast == SiToFp) == signed || facts.is_non_negative(n)) =>
                {
                    n
                }
                Num(number) if !number.is_neg_zero() => {
                    c.constant(ty, number.to_int(c.width(first), signed).filter(|it: &(ApInt, bool)| it.1)?.0)
                }
                _ => return None,
            };
            // Zero times a negative number is -0, which no integer gives.
            (c.converts_exactly(integer, signed, format) && (!signed || opcode != Mul || facts.is_non_zero(integer)))
                .then_some(integer)
        };
        let (a, b) = (integer(x)?, integer(y)?);
        let fits = |signed| facts.overflow(opcode, signed, a, b) == Overflow::Never;
        let signed = if fits(signed) {
            signed
        } else {
            (opcode == Sub && facts.is_non_negative(a) && facts.is_non_negative(b)).then_some(true)?
        };
        let exact = t(a).op(opcode, b).flags(if signed { Flags::NSW } else { Flags::NUW });
        Some(exact.cast(if signed { SiToFp } else { UiToFp }, c[inst].ty))
    })
}
