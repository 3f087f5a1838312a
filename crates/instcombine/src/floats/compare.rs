//! `fcmp`.

use std::cmp::Ordering::{self, *};

use lapidary_ir::FloatPredicate::{self, *};
use lapidary_ir::Opcode::*;
use lapidary_ir::{
    ApFloat, ApInt, Flags, FloatClasses as C, FloatFormat, InstId, IntPredicate, Intrinsic as I, Rounding, Value,
};
use lapidary_value_facts::float::BELOW_ZERO;

use super::classes::direct_comparison;
use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(
        inst,
        &[
            ("fcmp-decided", decided),
            ("fcmp-class", direct_comparison),
            ("fcmp", of_values),
            ("fcmp-constant", with_constant),
        ],
    )
}

const LESS: u8 = Olt as u8;
const EQUAL: u8 = Oeq as u8;
const GREATER: u8 = Ogt as u8;
const UNORDERED: u8 = Uno as u8;

/// The ways in which `x` may compare with `y`, as the bits of a predicate, going by how `x` is made.
fn possible_orders(c: &Combiner, x: Value, y: Value) -> u8 {
    let any = True as u8;
    match (c.def(x), c.def(y)) {
        _ if x == y => EQUAL | UNORDERED,
        (_, Num(nan)) if nan.is_nan() => UNORDERED,
        (Intr(I::Floor, &[a]), _) if a == y => any - GREATER,
        (Intr(I::Ceil | I::Fabs, &[a]), _) if a == y => any - LESS,
        (
            Intr(id @ (I::Minnum | I::Minimum | I::Minimumnum | I::Maxnum | I::Maximum | I::Maximumnum), &[_, limit]),
            Num(bound),
        ) => {
            let Num(limit) = c.def(limit) else { return any };
            let (beyond, side) =
                if matches!(id, I::Minnum | I::Minimum | I::Minimumnum) { (Less, LESS) } else { (Greater, GREATER) };
            let nan = if matches!(id, I::Minimum | I::Maximum) { UNORDERED } else { 0 };
            match limit.compare(bound) {
                Some(order) if order == beyond => side | nan,
                Some(Equal) => side | EQUAL | nan,
                _ => any,
            }
        }
        (_, Num(bound))
            if bound.is_negative() && !bound.is_zero() && !bound.is_denormal() && c.is_never(x, BELOW_ZERO) =>
        {
            GREATER | UNORDERED
        }
        _ => any,
    }
}

fn decided(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (predicate, [x, y]) = (c[inst].float_predicate()?, c.args(inst));
    if c.cx.is_undef_or_poison(x) || c.cx.is_undef_or_poison(y) {
        return Some(if c.cx.is_poison(x) || c.cx.is_poison(y) {
            t(c.cx.poison(c[inst].ty))
        } else {
            t(predicate.holds(None))
        });
    }
    let mut possible = possible_orders(c, x, y) & FloatPredicate::from_bits(possible_orders(c, y, x)).swapped() as u8;
    let numbers = possible & !UNORDERED & predicate as u8;
    let hangs_on_nan = numbers == 0 || numbers == possible & !UNORDERED;
    if hangs_on_nan && (c.has(inst, Flags::NNAN) || c.is_never(y, C::NAN) && c.is_never(x, C::NAN)) {
        possible &= !UNORDERED;
    }
    match possible & predicate as u8 {
        0 => Some(t(false)),
        held if held == possible => Some(t(true)),
        _ if let Some(known) = c.facts().condition(inst.into()) => Some(t(known)),
        _ if !hangs_on_nan => None,
        // Only a NaN changes the answer.
        _ => {
            let subject = if x == y || y.is_constant() && c.is_never(y, C::NAN) {
                x
            } else {
                [x, y].into_iter().find(|&it| matches!(c.def(if it == x { y } else { x }), Intr(I::Floor | I::Ceil | I::Fabs, &[a]) if a == it))?
            };
            let canonical = if numbers == 0 { Uno } else { Ord };
            (predicate != canonical || !c.is_number(y, 0.0)).then(|| t(subject).fcmp(canonical, 0.0))
        }
    }
}

fn of_values(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (predicate, [x, y]) = (c[inst].float_predicate()?, c.args(inst));
    let is_exact = || !c.facts().flushes_subnormals();
    Some(match (c.def(x), c.def(y)) {
        (Op(FNeg, &[a]), _) if let Some(b) = c.free_negation(y) => t(a).fcmp(predicate.swapped(), b),
        (_, Op(FNeg, &[a])) if a == x => t(x).fcmp(predicate, 0.0),
        (Op(Select, &[p, a, b]), Op(Select, others)) if others == [p, b, a] && predicate == predicate.swapped() => {
            t(a).fcmp(predicate, b)
        }
        (Op(FNeg, &[a]), _) if a == y => t(y).fcmp(predicate.swapped(), 0.0),
        (Op(FpExt, &[a]), _)
            if let Some(b) = c.narrowed(y, c.type_of(a))
                && is_exact() =>
        {
            t(a).fcmp(predicate, b)
        }
        (Op(FAdd, &[a, zero]), _) if c.is_number(zero, 0.0) => t(a).fcmp(predicate, y),
        (_, Op(FAdd, &[b, zero])) if c.is_number(zero, 0.0) => t(x).fcmp(predicate, b),
        (Intr(I::Canonicalize, &[a]), _) if is_exact() => t(a).fcmp(predicate, y),
        (_, Intr(I::Canonicalize, &[b])) if is_exact() => t(x).fcmp(predicate, b),
        _ if !matches!(predicate, Ord | Uno) || y.is_constant() => return None,
        _ if c.is_never(y, C::NAN) => t(x).fcmp(predicate, 0.0),
        _ if c.is_never(x, C::NAN) => t(y).fcmp(predicate, 0.0),
        _ => return None,
    })
}

fn with_constant(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (predicate, [x, y]) = (c[inst].float_predicate()?, c.args(inst));
    let Num(bound) = c.def(y) else { return None };
    let is_exact = || !c.facts().flushes_subnormals() && bound.format() != FloatFormat::PpcDouble;
    let holds = |order| predicate.holds(Some(order));
    let with_orders = |orders: [bool; 4]| {
        FloatPredicate::from_bits(
            [LESS, EQUAL, GREATER, UNORDERED].into_iter().zip(orders).map(|(bit, set)| bit * u8::from(set)).sum(),
        )
    };
    Some(match c.def(x) {
        _ if bound.is_neg_zero() => t(x).fcmp(predicate, 0.0),
        Op(cast @ (SiToFp | UiToFp), &[number]) => return of_integer(c, predicate, number, cast == SiToFp, bound),
        Op(FpExt, &[narrow]) if is_exact() => {
            // The bound lies strictly between two numbers of the narrow format.
            let near = bound.convert(c.format(narrow)?).0;
            let side = holds(near.convert(bound.format()).0.compare(bound)?);
            t(narrow)
                .fcmp(with_orders([holds(Less), side, holds(Greater), predicate.holds(None)]), near)
                .flags(c[inst].flags - Flags::NINF)
        }
        Op(Select, &[_, a, b])
            if bound.is_zero()
                && matches!(predicate.ordered(), Oeq | One)
                && (c.as_fneg(a) == Some(b) || c.as_fneg(b) == Some(a)) =>
        {
            t(if c.as_fneg(a) == Some(b) { b } else { a }).fcmp(predicate, y)
        }
        _ if !bound.is_zero() => return None,
        // Infinity less itself is a NaN, though the two are equal.
        Op(FSub, &[a, b]) if c.has_one_use(x) && is_exact() => {
            let is_finite =
                c.flags(x).intersects(Flags::NNAN | Flags::NINF) || c.is_never(a, C::INF) || c.is_never(b, C::INF);
            (is_finite || holds(Equal) == predicate.holds(None))
                .then(|| t(a).fcmp(predicate, b).flags(c[inst].flags - Flags::NINF))?
        }
        Op(FDiv, &[dividend, a])
            if c.has(x, Flags::NINF) && c.has(inst, Flags::NINF) && matches!(predicate, Olt | Ogt | Ole | Oge) =>
        {
            // A small dividend could round the quotient to zero.
            let Num(dividend) = c.def(dividend) else { return None };
            let is_large =
                dividend.abs().compare(ApFloat::one(dividend.format())).is_some_and(Ordering::is_ge) && is_exact();
            is_large.then(|| t(a).fcmp(if dividend.is_negative() { predicate.swapped() } else { predicate }, y))?
        }
        Intr(I::Sqrt, &[a]) => {
            let of_nan = predicate.holds(None);
            t(a).fcmp(with_orders([of_nan, holds(Equal), holds(Greater), of_nan]), y).flags(c[inst].flags - Flags::NINF)
        }
        _ => return None,
    })
}

/// Compares an integer itself, rather than its conversion.
fn of_integer(c: &Combiner, predicate: FloatPredicate, number: Value, signed: bool, bound: ApFloat) -> Option<Tree> {
    let (format, width) = (bound.format(), c.width(number));
    // Rounding moves no number across a bound that is small enough, or beyond them all.
    let exponent = bound.frexp().1;
    let is_clear = bound.is_finite()
        && (exponent <= format.precision() as i32
            || exponent > width as i32 + i32::from(!signed) && width as i32 <= format.max_exponent());
    (format != FloatFormat::PpcDouble && (is_clear || c.converts_exactly(number, signed, format))).then_some(())?;
    let holds = |order| predicate.holds(Some(order));
    let floor = bound.round_to_integral(Rounding::Down);
    let Some((limit, _)): Option<(ApInt, bool)> = floor.to_int(width, signed) else {
        return Some(t(holds(if bound.is_negative() { Greater } else { Less })));
    };
    let at_limit = holds(floor.compare(bound)?);
    let predicate = match (holds(Less), at_limit, holds(Greater)) {
        (true, true, true) | (false, false, false) => return Some(t(at_limit)),
        (false, true, false) => IntPredicate::Eq,
        (true, false, true) => IntPredicate::Ne,
        (true, false, false) => IntPredicate::Ult,
        (true, true, false) => IntPredicate::Ule,
        (false, false, true) => IntPredicate::Ugt,
        (false, true, true) => IntPredicate::Uge,
    };
    Some(t(number).icmp(if signed { predicate.signed() } else { predicate }, limit))
}
