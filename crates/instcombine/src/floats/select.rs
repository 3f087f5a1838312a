//! Selects between floats.

use std::cmp::Ordering::*;

use lapidary_ir::FloatPredicate::*;
use lapidary_ir::Opcode::*;
use lapidary_ir::{Constant, Flags, FloatClasses as C, InstId, Intrinsic as I, Value};
use lapidary_value_facts::fold;

use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let is_float = c.format(inst).is_some();
    (is_float || c.defined_by(c.operand(inst, 0), FCmp).is_some()).then_some(())?;
    c.rewrite(inst, &[("float-select-of-equals", of_equality)]).or_else(|| {
        is_float.then(|| c.rewrite(inst, &[("float-select", of_comparison), ("select-to-copysign", of_sign)]))?
    })
}

/// Whether nothing can tell which zero, or with `classes` which NaN, `inst` gives.
fn user_ignores(c: &Combiner, inst: InstId, classes: C) -> bool {
    c.sole_user(inst).is_some_and(|user| match c.def(user.into()) {
        Op(FCmp | FpToSi | FpToUi, _) => true,
        Intr(I::Fabs, _) => classes == C::ZERO,
        Intr(I::Canonicalize, _) => classes == C::NAN,
        Op(FAdd | FSub | FMul, _) | Intr(I::Minnum | I::Maxnum | I::Minimum | I::Maximum | I::Sqrt, _) => {
            classes == C::NAN || c.has(user, Flags::NSZ)
        }
        Op(FDiv | FRem | FpExt | FpTrunc, _) => classes == C::NAN,
        _ => false,
    })
}

fn of_comparison(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [condition, then, otherwise] = c.args(inst);
    let (predicate, [x, y]) = (c[condition.as_inst()?].float_predicate()?, c.matches(condition, FCmp)?);
    let any_zero = c.has(inst, Flags::NSZ) || user_ignores(c, inst, C::ZERO);
    let no_nan = |value| c.has(inst, Flags::NNAN) || c.has(condition, Flags::NNAN) || c.is_never(value, C::NAN);
    let is_exact = !c.facts().flushes_subnormals();
    [(predicate, then, otherwise), (predicate.inverse(), otherwise, then)].into_iter().find_map(
        |(predicate, then, otherwise): (_, Value, Value)| {
            let are_operands = [then, otherwise] == [x, y] || [then, otherwise] == [y, x];
            let bound = c.facts().float_constant(y);
            let equal_is_same = is_exact && (any_zero || bound.is_some_and(|bound| !bound.is_zero()));
            let is_less = matches!(predicate.ordered(), Olt | Ole);
            Some(match (c.def(then), c.def(otherwise)) {
                _ if predicate == Oeq && are_operands && equal_is_same => t(otherwise),
                // Equal to the identity of the operation.
                (Op(opcode @ (FAdd | FSub | FMul | FDiv), &[a, b]), _)
                    if predicate == Oeq && is_exact && (b == x || a == x && opcode.is_commutative()) =>
                {
                    let kept = if b == x { a } else { b };
                    let is_identity = if matches!(opcode, FMul | FDiv) {
                        bound?.is_exactly(1.0)
                    } else {
                        bound?.is_zero() && (any_zero || c.is_never(kept, C::NEG_ZERO))
                    };
                    is_identity.then(|| {
                        Tree::like(
                            inst,
                            if then == c.operand(inst, 1) {
                                [condition, kept, otherwise]
                            } else {
                                [condition, otherwise, kept]
                            },
                        )
                    })?
                }
                (Op(FSub, &[zero, a]), _)
                    if a == x && otherwise == x && c.is_number(zero, 0.0) && bound?.is_zero() && is_exact =>
                {
                    (predicate.ordered() == Ole && (no_nan(x) || user_ignores(c, inst, C::NAN))).then(|| t(x).abs())?
                }
                (Op(FNeg, &[a]), _) if a == x && otherwise == x && bound?.is_zero() && is_exact => {
                    let applies = any_zero
                        && predicate.holds(Some(Less)) != predicate.holds(Some(Greater))
                        && (no_nan(x) || user_ignores(c, inst, C::NAN));
                    applies.then(|| if is_less { t(x).abs() } else { -t(x).abs() })?
                }
                _ if are_operands && is_less && any_zero && no_nan(x) && no_nan(y) => t(x)
                    .call_with(if then == x { I::Minnum } else { I::Maxnum }, y)
                    .flags(c[inst].flags - Flags::NNAN - Flags::NINF),
                (_, Intr(I::Canonicalize, &[a]))
                    if predicate == Uno && a == x && then == x && bound.is_some_and(|bound| !bound.is_nan()) =>
                {
                    t(otherwise)
                }
                _ => return None,
            })
        },
    )
}

/// `sign(x) ? -C : C`, and `sign(x) ? -x : x`.
fn of_sign(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [condition, then, otherwise] = c.args(inst);
    let (x, if_set) = c.facts().sign_test(condition).filter(|&(x, _)| c.type_of(x) == c[inst].ty)?;
    let (negative, positive) = if if_set { (then, otherwise) } else { (otherwise, then) };
    let tree = match (c.def(negative), c.def(positive)) {
        (Num(a), Num(b)) if a == -b && c.has_one_use(condition) => {
            t(b.abs()).call_with(I::Copysign, if b.is_negative() { (-t(x)).flags(Flags::empty()) } else { t(x) })
        }
        (Op(FNeg, &[a]), _) if a == x && positive == x => t(x).abs(),
        (_, Op(FNeg, &[a])) if a == x && negative == x => -t(x).abs(),
        _ => return None,
    };
    Some(tree.flags(Flags::empty()))
}

/// What `value` comes to if `variable` is `constant`.
fn evaluate(c: &Combiner, value: Value, variable: Value, constant: Constant, depth: u32) -> Option<Constant> {
    if value == variable || value.is_constant() {
        return value.as_constant().or(Some(constant));
    }
    let inst = value
        .as_inst()
        .filter(|&inst| depth < 3 && crate::vectors::is_lanewise(c, inst) && !c.facts().has_poison_annotations(inst))?;
    let operands = c.operands(inst).iter().map(|&operand| evaluate(c, operand, variable, constant, depth + 1));
    fold::with_operands(c.cx, c, inst, &operands.collect::<Option<fold::Lanes>>()?)
}

/// Arms that agree whenever a float equals a constant.
fn of_equality(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [condition, then, otherwise] = c.args(inst);
    let ([x, y], predicate) = (c.matches(condition, FCmp)?, c[condition.as_inst()?].float_predicate()?);
    let (if_equal, kept) =
        if predicate == Oeq { (then, otherwise) } else { (predicate == Une).then_some((otherwise, then))? };
    let bound = c.facts().float_constant(y).filter(|_| !c.facts().flushes_subnormals())?;
    let agree = |number| {
        let constant = c.cx.splat(c.type_of(x), c.cx.float(number));
        let result = evaluate(c, kept, x, constant, 0).filter(|&result| c.facts().is_well_defined(result.into()));
        result.is_some_and(|result| !c.facts().float_class(result.into()).may_be(C::NAN) || c.format(result).is_none())
            && result == evaluate(c, if_equal, x, constant, 0)
    };
    (agree(bound) && (!bound.is_zero() || agree(-bound)) && c.flags(kept).intersection(Flags::FAST).is_empty())
        .then(|| t(kept))
}
