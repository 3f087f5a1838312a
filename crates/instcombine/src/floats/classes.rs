//! Conditions that test the class of a float, however they are written.

use lapidary_ir::FloatPredicate::{self, *};
use lapidary_ir::Opcode::*;
use lapidary_ir::{ApFloat, Flags, FloatClasses as C, FloatFormat, InstId, IntPredicate, Intrinsic as I, Type, Value};
use lapidary_value_facts::float::{before_abs, classes_comparing};
use lapidary_value_facts::low_mask;

use crate::combiner::tree::{Def::*, Kind, Tree, t};
use crate::{Combiner, Folded};

/// The one value that `classes` hold, if they hold no more.
pub(crate) fn sole_member(c: &Combiner, classes: C, ty: Type) -> Option<Value> {
    let format = c.cx.scalar_type(ty).float_format()?;
    let magnitude = match classes {
        C::POS_ZERO | C::NEG_ZERO => ApFloat::zero(format),
        C::POS_INF | C::NEG_INF => ApFloat::infinity(format),
        _ => return classes.is_empty().then(|| c.cx.poison(ty).into()),
    };
    Some(c.cx.splat(ty, c.cx.float(if C::NEGATIVE.contains(classes) { -magnitude } else { magnitude })).into())
}

/// An operation whose result can be only one value.
pub(super) fn only_value(c: &Combiner, inst: InstId) -> Option<Tree> {
    let is_extreme =
        |&operand: &Value| matches!(c.def(operand), Num(number) if number.is_zero() || number.is_infinite());
    c.operands(inst).iter().any(is_extreme).then_some(())?;
    sole_member(c, c.facts().float_class(inst.into()).classes, c[inst].ty).map(t)
}

/// The float that `condition` tests, and exactly the classes for which it is true.
fn exact_test(c: &Combiner, condition: Value) -> Option<(Value, C)> {
    c.facts().class_test(condition).and_then(|(subject, [yes, no])| (!yes.intersects(no)).then_some((subject, yes)))
}

/// One comparison of `x` that is true for `classes`, as far as the classes in `possible` go.
fn as_comparison(c: &Combiner, x: Value, classes: C, possible: C) -> Option<Tree> {
    let (format, flushes) = (c.format(x)?, c.facts().flushes_subnormals());
    if !possible.intersects(classes) || classes.contains(possible) {
        return Some(t(possible.intersects(classes)));
    }
    let bounds = [ApFloat::zero(format), ApFloat::infinity(format), -ApFloat::infinity(format)];
    let predicates = [Uno, Ord, Oeq, Une, One, Ueq, Olt, Ogt, Ole, Oge, Ult, Ugt, Ule, Uge];
    bounds.into_iter().flat_map(|bound| predicates.map(|predicate| (predicate, bound))).find_map(
        |(predicate, bound)| {
            let [yes, no] = classes_comparing(predicate, bound, flushes);
            (yes & possible == classes & possible && !yes.intersects(no & possible))
                .then(|| t(x).fcmp(predicate, bound))
        },
    )
}

/// A test of `x` for `classes`, in one instruction.
fn test(c: &Combiner, x: Value, classes: C) -> Tree {
    let call = || {
        Tree::new(
            Kind::Call(I::IsFpclass, Some(c.cx.with_scalar_type(c.type_of(x), Type::I1))),
            [x, c.int(Type::I32, classes.bits().into())],
        )
    };
    as_comparison(c, x, classes, C::ALL).unwrap_or_else(call)
}

/// `llvm.is.fpclass`
pub(super) fn class_call(c: &Combiner, inst: InstId) -> Option<Tree> {
    let ((subject, classes), [operand, mask]) = (exact_test(c, inst.into())?, c.args(inst));
    let possible = c.facts().float_class(subject).classes;
    let narrowed = c.int(Type::I32, (classes & possible).bits().into());
    // A comparison may raise an exception, which a test of class never does.
    let is_strict = c.function_attributes(c.cx).has(c.cx, lapidary_ir::AttrKind::StrictFP);
    as_comparison(c, subject, classes, possible)
        .filter(|tree| !is_strict || matches!(tree, Tree::Int(_)))
        .or_else(|| (subject != operand || narrowed != mask).then(|| Tree::like(inst, [subject, narrowed])))
}

/// A comparison that tests a class through `fneg` or `fabs`, and can do without them.
pub(super) fn direct_comparison(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (subject, [yes, no]) = c.facts().class_test(inst.into())?;
    let [operand] = c.args(inst);
    let excluded = |flag, classes| if c.flags(operand).contains(flag) { classes } else { C::empty() };
    let possible =
        c.facts().float_class(subject).classes - excluded(Flags::NNAN, C::NAN) - excluded(Flags::NINF, C::INF);
    if !possible.intersects(yes) || !possible.intersects(no) {
        return Some(t(possible.intersects(yes)));
    }
    (subject != c.operand(inst, 0) && !yes.intersects(no)).then(|| as_comparison(c, subject, yes, C::ALL))?
}

pub(crate) fn fold_logic(c: &mut Combiner, inst: InstId) -> Folded {
    let is_float_test =
        |&operand: &Value| c.defined_by(operand, FCmp).is_some() || c.intrinsic(c.cx, operand) == Some(I::IsFpclass);
    (c.width(inst) == 1 && c.operands(inst).iter().any(is_float_test)).then_some(())?;
    c.rewrite(inst, &[("join-float-comparisons", join_comparisons), ("join-class-tests", join_tests)])
}

/// Whether `inst` is a conjunction, and its operands, if it is bitwise logic or a select that is logic.
fn logic(c: &Combiner, inst: InstId) -> Option<(bool, [Value; 2])> {
    let facts = c.facts();
    match (facts.logic_operands(inst.into(), true), facts.logic_operands(inst.into(), false)) {
        (Some(operands), _) => Some((true, operands)),
        (_, Some(operands)) => Some((false, operands)),
        _ => Some((false, c.matches(inst.into(), Xor)?)),
    }
}

fn join_tests(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (is_and, [a, b]) = logic(c, inst)?;
    let sides = |test| c.facts().class_test(test).or_else(|| fraction_test(c, test));
    let (subject, [first, not_first]) = sides(a)?;
    let is_not = c.is_int(b, -1) && c.intrinsic(c.cx, a).is_some();
    let [second, not_second] = if is_not { [C::ALL, C::empty()] } else { sides(b).filter(|test| test.0 == subject)?.1 };
    let (classes, others) = match (c[inst].opcode, is_and) {
        (Xor, _) => (first & not_second | not_first & second, first & second | not_first & not_second),
        (_, true) => (first & second, not_first | not_second),
        (_, false) => (first | second, not_first & not_second),
    };
    if classes.intersects(others) {
        return None;
    } else if (classes, others) == (first, not_first) {
        return Some(t(a));
    }
    // Targets compare faster than they classify, so a test of the magnitude is kept where it is at hand.
    let is_magnitude = |&x: &Value| {
        c.facts().arguments_of(x, I::Fabs) == Some([subject])
            && x.as_inst().is_some_and(|fabs| !c.facts().has_poison_annotations(fabs))
    };
    let magnitude = [a, b].into_iter().filter_map(|test| c.matches(test, FCmp)).map(|[x]| x).find(is_magnitude);
    let on_magnitude =
        magnitude.filter(|_| before_abs(classes) == classes).and_then(|x| as_comparison(c, x, classes, !C::NEGATIVE));
    as_comparison(c, subject, classes, C::ALL)
        .or(on_magnitude)
        .or_else(|| (c.has_one_use(a) && (c.has_one_use(b) || b.is_constant())).then(|| test(c, subject, classes)))
}

/// A test of whether the fraction bits of a float are zero, as [`Facts::class_test`] would give it.
///
/// [`Facts::class_test`]: lapidary_value_facts::Facts::class_test
fn fraction_test(c: &Combiner, condition: Value) -> Option<(Value, [C; 2])> {
    let (predicate, masked, zero) = c.as_icmp(condition)?;
    let (bits, mask) = c.facts().with_constant(masked, And).filter(|_| predicate.is_equality() && c.is_int(zero, 0))?;
    let [float] = c.matches(bits, BitCast)?;
    c.format(float).filter(|&format| {
        is_interchange(format, mask.width()) && mask.low_u128() == low_mask(format.precision() - 1)
    })?;
    let (clear, set) = (C::ZERO | C::INF | C::NORMAL, !(C::ZERO | C::INF));
    Some((float, if predicate == IntPredicate::Eq { [clear, set] } else { [set, clear] }))
}

/// Whether `format` is a sign, an exponent and a fraction, in `width` bits.
fn is_interchange(format: FloatFormat, width: u32) -> bool {
    format.bits() == width && !matches!(format, FloatFormat::X87 | FloatFormat::PpcDouble)
}

fn join_comparisons(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (is_and, [a, b]) = logic(c, inst)?;
    let read = |value: Value| Some((c[value.as_inst()?].float_predicate()?, c.matches::<2>(value, FCmp)?));
    let ((first, [x, y]), (second, [z, w])) = (read(a)?, read(b)?);
    let flags = c.flags(a) & c.flags(b);
    if [x, y] == [z, w] || [x, y] == [w, z] {
        let second = if x == z { second } else { second.swapped() };
        let (p, q) = (first as u8, second as u8);
        return Some(
            match FloatPredicate::from_bits(if c[inst].opcode == Xor {
                p ^ q
            } else if is_and {
                p & q
            } else {
                p | q
            }) {
                False => t(false),
                True => t(true),
                same if same == first => t(a),
                predicate => t(x).fcmp(predicate, y).flags(flags),
            },
        );
    }
    // From here on, a disjunction is read as the conjunction of the inverses.
    let (given, hides_poison) =
        (|predicate: FloatPredicate| if is_and { predicate } else { predicate.inverse() }, c[inst].opcode == Select);
    (c[inst].opcode != Xor && c.type_of(x) == c.type_of(z)).then_some(())?;
    let is_number = |value| c.is_never(value, C::NAN);
    let strip = |value| c.magnitude_source(value).unwrap_or(value);
    let checks_nan = |predicate, [x, y]: [Value; 2], of: [Value; 2]| {
        given(predicate) == Ord && is_number(y) && of.iter().any(|&it| strip(it) == strip(x))
    };
    let is_ordered = |predicate| given(predicate) == given(predicate).ordered();
    let ordered = |predicate| given(given(predicate).ordered());
    Some(match (c.def(y), c.def(w)) {
        _ if checks_nan(second, [z, w], [x, y]) && is_ordered(first) => t(a),
        _ if checks_nan(second, [z, w], [x, x]) && is_number(y) => t(x).fcmp(ordered(first), y).flags(flags),
        _ if checks_nan(first, [x, y], [z, z])
            && is_number(w)
            && (!hides_poison || w.is_constant() && strip(z) == z) =>
        {
            t(z).fcmp(ordered(second), w).flags(flags)
        }
        _ if hides_poison && x != z => return None,
        _ if checks_nan(first, [x, y], [z, w]) && is_ordered(second) && !hides_poison => t(b),
        _ if given(first) == Ord && given(second) == Ord && is_number(y) && is_number(w) => {
            t(x).fcmp(first, z).flags(flags)
        }
        (Num(upper), Num(lower))
            if x == z && upper == -lower && first == second.swapped() && c.has_one_use(a) && c.has_one_use(b) =>
        {
            let is_below = |predicate| matches!(given(predicate).ordered(), Olt | Ole);
            let (predicate, bound) =
                if is_below(first) { (first, y) } else { is_below(second).then_some((second, w))? };
            t(x).abs().fcmp(predicate, bound).flags(flags)
        }
        _ => return None,
    })
}

pub(crate) fn fold_bit_test(c: &mut Combiner, inst: InstId) -> Folded {
    let [left] = c.args(inst);
    c.defined_by(c.matches(left, And).map_or(left, |[bits]| bits), BitCast)?;
    c.rewrite(inst, &[("float-bit-test", bit_test)])
}

/// An integer comparison on the encoding of a float.
fn bit_test(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (predicate, left, right) = c.as_icmp(inst.into())?;
    let (bits, mask) =
        c.facts().with_constant(left, And).map_or((left, None), |(bits, mask)| (bits, Some(mask.low_u128())));
    let ([float], bound) = (c.matches(bits, BitCast)?, c.as_int(right)?);
    let format = c.format(float).filter(|&format| is_interchange(format, bound.width()))?;
    if let Op(cast @ (SiToFp | UiToFp), &[number]) = c.def(float) {
        let is_sign_test = c.facts().sign_test(inst.into()).is_some() && cast == SiToFp;
        return (mask.is_none() && (is_sign_test || predicate.is_equality() && bound.is_zero()))
            .then(|| t(number).icmp(predicate, bound));
    }
    let (magnitude, bound) = (low_mask(format.bits() - 1), bound.low_u128());
    let exponent = magnitude & !low_mask(format.precision() - 1);
    let classes = match mask {
        _ if !predicate.is_equality() || !c.has_one_use(left) => return None,
        Some(mask) if mask == exponent && bound == exponent => C::INF | C::NAN,
        Some(mask) if mask == exponent && bound == 0 => C::ZERO | C::SUBNORMAL,
        Some(mask) if mask == magnitude && bound == exponent => C::INF,
        Some(mask) if mask == magnitude && bound == 0 => C::ZERO,
        Some(_) => return None,
        None => Some(lapidary_value_facts::float::class_of(ApFloat::from_bits(format, bound)))
            .filter(|&class| (C::ZERO | C::INF).contains(class))?,
    };
    let is_integer_only = c
        .function_attributes(c.cx)
        .has_any(c.cx, &[lapidary_ir::AttrKind::NoImplicitFloat, lapidary_ir::AttrKind::StrictFP]);
    (!is_integer_only).then(|| test(c, float, if predicate == IntPredicate::Eq { classes } else { !classes }))
}
