//! The `with.overflow` intrinsics, their fields, and code that amounts to them.

use lapidary_ir::Opcode::{self, *};
use lapidary_ir::{ApInt, Flags, InstId, IntPredicate::*, Intrinsic as I, Position, Type, Value};
use lapidary_value_facts::{ConstantRange, Overflow, overflow_operation};

use super::test_of_range;
use crate::combiner::tree::{Def::*, Kind, Tree, either_order, t};
use crate::{Combiner, Folded, Mode, replaced};

pub(super) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("known-overflow", known_overflow)])
}

pub(crate) fn fold_field(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("overflow-field", field)])
}

pub(crate) fn fold_user(c: &mut Combiner, inst: InstId) -> Folded {
    let may_concern = |&operand: &Value| matches!(c.facts().opcode_of(operand), Some(ExtractValue | Xor | UDiv | SDiv));
    c.operands(inst).iter().any(may_concern).then_some(())?;
    match c[inst].opcode {
        Select => c.rewrite(inst, &[("overflow-to-saturation", saturation), ("overflow-guard", redundant_guard)]),
        ICmp => c
            .rewrite(inst, &[("overflow-test", test_of_sum)])
            .or_else(|| (c.mode == Mode::Combine).then(|| checked_product(c, inst))?),
        _ => c.rewrite(inst, &[("overflow-guard", redundant_guard)]),
    }
}

fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

fn known_overflow(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(intrinsic, &[a, b]) = c.def(inst.into()) else { return None };
    let (opcode, signed) = overflow_operation(intrinsic)?;
    let pair = |result: Tree, overflows: bool| Some(Tree::new(Kind::Struct(c[inst].ty), [result, t(overflows)]));
    if opcode == Sub && a == b || opcode == Mul && c.is_int(b, 0) {
        return Some(t(c.cx.zero(c[inst].ty)));
    }
    match c.facts().overflow(opcode, signed, a, b) {
        Overflow::Never => return pair(t(a).op(opcode, b).flags(no_wrap(signed)), false),
        Overflow::AlwaysLow | Overflow::AlwaysHigh => return pair(t(a).op(opcode, b), true),
        Overflow::Maybe => {}
    }
    let constant = c.as_int(b)?;
    let call = |intrinsic, a: Value, b: ApInt| Tree::new(Kind::Call(intrinsic, Some(c[inst].ty)), [t(a), t(b)]);
    if opcode == Sub {
        return (signed && !constant.is_signed_min()).then(|| call(I::SaddWithOverflow, a, constant.neg()));
    }
    let (base, first) =
        c.facts().offset_of(a).filter(|_| opcode == Add && c.flags(a).intersects(no_wrap(signed) | Flags::DISJOINT))?;
    Some(call(intrinsic, base, lapidary_value_facts::fold::int_binary(Add, no_wrap(signed), &first, &constant)?))
}

fn field(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [pair, index] = c.args(inst);
    let Intr(intrinsic, &[a, b]) = c.def(pair) else { return None };
    let ((opcode, signed), constant) = (overflow_operation(intrinsic)?, c.as_int(b));
    let is_only_field = c.users(pair).take(8).all(|user| c.matches(user.into(), ExtractValue) == Some([pair, index]))
        && c.uses(pair).nth(8).is_none();
    if c.cx.is_zero(index) {
        let is_cheap = opcode == Mul && constant.is_some_and(|factor| factor.is_all_ones() || factor.is_power_of_two());
        return (is_only_field || is_cheap).then(|| t(a).op(opcode, b));
    }
    Some(match (opcode, signed, constant) {
        _ if !is_only_field => return None,
        (.., Some(constant)) => {
            test_of_range(a, &ConstantRange::no_wrap_region(opcode, &ConstantRange::single(constant), signed).inverse())
        }
        (Sub, false, _) => t(a).icmp(Ult, b),
        (Mul, ..) if c.width(a) == 1 => t(a) & if signed { t(b) } else { t(0) },
        (Mul, false, _) if a == b && c.width(a).is_multiple_of(2) => {
            t(a).icmp(Ugt, ApInt::low_bits(c.width(a), c.width(a) / 2))
        }
        _ => return None,
    })
}

/// `overflows ? limit : result`
fn saturation(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (facts, [overflows, limit, result]) = (c.facts(), c.args(inst));
    let operation @ (opcode, [a, b], signed) = facts.overflow_field(overflows, 1)?;
    (facts.overflow_field(result, 0) == Some(operation) && opcode != Mul).then_some(())?;
    if !signed {
        return c
            .is_int(limit, if opcode == Add { -1 } else { 0 })
            .then(|| t(a).call_with(if opcode == Add { I::UaddSat } else { I::UsubSat }, b));
    }
    // The limit must be the least number for every operand that can overflow downward, and else the greatest.
    let [condition, then, otherwise] = c.matches(limit, Select)?;
    let test = facts.comparison(condition)?.given(c.as_int(then)?.is_signed_min());
    let (then, width) = (c.as_int(then).filter(|then| then.is_signed_min() || then.is_signed_max())?, c.width(a));
    let region = ConstantRange::exact_region(
        test.predicate,
        &c.as_int(test.right).filter(|_| c.as_int(otherwise) == Some(then.not()))?,
    );
    let below = |bound| ConstantRange::exact_region(Slt, &ApInt::from_i64(width, bound));
    let (down, up) = match (opcode, test.left) {
        (_, left) if left == result => (below(0).inverse(), below(0)),
        (Add, left) if left == a || left == b => (below(0), below(1).inverse()),
        (_, left) if left == a => (below(-1), below(0).inverse()),
        (_, left) if left == b => (below(1).inverse(), below(0)),
        _ => return None,
    };
    (width > 1 && region.contains_range(&down) && region.inverse().contains_range(&up))
        .then(|| t(a).call_with(if opcode == Add { I::SaddSat } else { I::SsubSat }, b))
}

/// A product that overflows has no factor of zero.
fn redundant_guard(c: &Combiner, inst: InstId) -> Option<Tree> {
    let facts = c.facts();
    let is_and = facts.logic_operands(inst.into(), true).is_some();
    let operands = facts.logic_operands(inst.into(), is_and).filter(|_| c.width(inst) == 1)?;
    either_order(operands, |guard, check| {
        let (_, factors, _) =
            facts.overflow_field(if is_and { check } else { c.as_not(check)? }, 1).filter(|it| it.0 == Mul)?;
        let test = facts.comparison(guard)?.given(is_and);
        let other = either_order(factors, |x, y| {
            (test.predicate == Ne && test.left == x && c.is_int(test.right, 0)).then_some(y)
        })?;
        if c[inst].opcode != Select || check == operands[0] || facts.is_never_poison(other) {
            return Some(t(check));
        }
        // The guard hid the other factor's poison.
        let [pair, index] = c.matches(if is_and { check } else { c.as_not(check)? }, ExtractValue)?;
        let frozen = [t(test.left), Tree::new(Kind::Op(Freeze), [other])];
        let overflows =
            Tree::new(Kind::Call(c.intrinsic(c.cx, pair)?, Some(c.type_of(pair))), frozen).op(ExtractValue, index);
        (c.has_one_use(pair) && c.has_one_use(check)).then(|| if is_and { overflows } else { !overflows })
    })
}

/// `a + b < a`, of a sum whose overflow is at hand; and `a - b == 0`.
fn test_of_sum(c: &Combiner, inst: InstId) -> Option<Tree> {
    let test = c.facts().comparison(inst.into())?;
    if let Some((Sub, [a, b], _)) = c.facts().overflow_field(test.left, 0) {
        return (test.predicate.is_equality() && c.is_int(test.right, 0) && c.has_one_use(test.left))
            .then(|| t(a).icmp(test.predicate, b));
    }
    [test, test.swapped()].into_iter().find_map(|test| {
        let (_, operands, _) =
            c.facts().overflow_field(test.left, 0).filter(|&(opcode, _, signed)| opcode == Add && !signed)?;
        let overflows = match test.predicate {
            Ult => operands.contains(&test.right),
            Eq => c.is_int(operands[1], 1) && c.is_int(test.right, 0),
            Ne => c.is_int(operands[1], -1) && c.is_int(test.right, -1),
            _ => false,
        };
        overflows
            .then(|| t(c.operand(test.left.as_inst()?, 0)).op(ExtractValue, c.cx.int(Type::I32, 1)).into())
            .flatten()
    })
}

/// `(x * y) / x != y` and `-1 / x < y` test whether a product overflows.
fn checked_product(c: &mut Combiner, inst: InstId) -> Folded {
    let test = c.facts().comparison(inst.into())?;
    let (opcode, [x, y], product, overflows): (Opcode, _, _, _) =
        [test, test.swapped()].into_iter().find_map(|test| {
            let Op(opcode @ (UDiv | SDiv), &[dividend, x]) = c.sole_def(test.left) else { return None };
            match test.predicate {
                Ult | Uge if opcode == UDiv && c.is_int(dividend, -1) => {
                    Some((opcode, [x, test.right], None, test.predicate == Ult))
                }
                Eq | Ne if c.facts().other_operand(dividend, Mul, x) == Some(test.right) => {
                    Some((opcode, [x, test.right], dividend.as_inst(), test.predicate == Ne))
                }
                _ => None,
            }
        })?;
    let intrinsic = if opcode == UDiv { I::UmulWithOverflow } else { I::SmulWithOverflow };
    let pair = c.building_at(Position::Before(product.unwrap_or(inst)), |c| {
        let pair = c.call_intrinsic(intrinsic, &[c.type_of(x)], &[x, y]);
        if let Some(product) = product.filter(|&product| !c.has_one_use(product)) {
            let result = c.build(|b| b.extract_value(pair, &[0]));
            c.replace_uses(product, result);
            c.queue(product);
        }
        pair
    });
    let flag = c.build(|b| b.extract_value(pair, &[1])).into();
    replaced("product-overflow-test", if overflows { flag } else { c.not(flag) })
}
