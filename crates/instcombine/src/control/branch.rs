//! The conditions of branches and switches.

use lapidary_ir::{ApInt, Constant, Flags, InstId, Opcode, Type, Use, Value};
use lapidary_value_facts::ConstantRange;
use smallvec::SmallVec;

use crate::integer::conditions::Junction;
use crate::{Combiner, Folded, changed};

/// A condition with more uses than this is not replaced in the blocks that it decides.
const MAX_USES: usize = 64;

pub(crate) fn fold_branch(c: &mut Combiner, branch: InstId) -> Folded {
    let [condition, then, other] = c.args(branch);
    condition.is_local().then_some(())?;
    if then == other {
        c.set_operand(branch, 0, Constant::FALSE);
        return changed("irrelevant-condition");
    }
    if c.has_one_use(condition) {
        // `a && !b` has the same number of operations as `!a || b`, and a `not` in front is more often absorbed.
        let junction = Junction::of(c, condition).filter(|it| it.is_and && it.is_lazy)?;
        let [a, b] = junction.operands;
        let b = c.as_not(b).filter(|_| c.has_one_use(b))?;
        let a = c.not(a);
        let complement = Junction { is_and: false, ..junction }.build(c, a, b);
        c.set_operand(branch, 0, complement);
        c.swap_arms(branch);
        c.note_condition(branch);
        return changed("invert-branch");
    }
    let (block, arms) = (c.block_of(branch), [(then.as_block()?, true), (other.as_block()?, false)]);
    let outcome =
        |it: Use| arms.iter().find(|arm| c.dominators.edge_dominates_use(c, block, arm.0, it)).map(|arm| (it, arm.1));
    let decided: SmallVec<[(Use, bool); 4]> = c.uses(condition).take(MAX_USES).filter_map(outcome).collect();
    decided.first()?;
    decided.into_iter().for_each(|(it, holds)| c.set_operand(it.user, it.index, Constant::bool(holds)));
    changed("decided-by-branch")
}

/// Switches on `value`, with each case as `map` gives it.
fn rewrite_switch(c: &mut Combiner, switch: InstId, value: Value, map: impl Fn(ApInt) -> Option<ApInt>) -> Folded {
    let cases: Vec<Constant> =
        c.cases(switch).map(|case| Some(c.cx.ap_int(map(c.cx.as_int(case.0)?)?))).collect::<Option<_>>()?;
    c.set_operand(switch, 0, value);
    cases.into_iter().zip(1..).for_each(|(case, index)| c.set_operand(switch, 2 * index, case));
    c.note_condition(switch);
    changed("switch-on-operand")
}

/// A switch on an operation that can be undone switches on its operand.
pub(crate) fn undo_switched_operation(c: &mut Combiner, switch: InstId) -> Folded {
    let inst = c.operand(switch, 0).as_inst()?;
    let (&Some(&first), flags) = (&c.operands(inst).first(), c[inst].flags) else { return None };
    let (number, width) = (c.operands(inst).get(1).and_then(|&it| c.cx.as_int(it)), c.width(first));
    match (c[inst].opcode, number) {
        (Opcode::Add, Some(offset)) => rewrite_switch(c, switch, first, |case| Some(case.sub(&offset))),
        (Opcode::Xor, Some(mask)) => rewrite_switch(c, switch, first, |case| Some(case.xor(&mask))),
        (Opcode::Sub, _) => {
            let minuend = c.cx.as_int(first)?;
            rewrite_switch(c, switch, c.operand(inst, 1), |case| Some(minuend.sub(&case)))
        }
        (Opcode::Shl, Some(amount)) if !flags.is_empty() => {
            let amount = amount.limited(width);
            let shift = if flags.contains(Flags::NUW) { ApInt::lshr } else { ApInt::ashr };
            rewrite_switch(c, switch, first, |case| {
                (amount < width && case.trailing_zeros() >= amount).then(|| shift(&case, amount))
            })
        }
        (opcode @ (Opcode::ZExt | Opcode::SExt), _) => {
            let needed = if opcode == Opcode::ZExt { ApInt::active_bits } else { ApInt::significant_bits };
            rewrite_switch(c, switch, first, |case| (needed(&case) <= width).then(|| case.zext_or_trunc(width)))
        }
        (Opcode::Select, _) => skip_default_select(c, switch, inst),
        _ => None,
    }
}

/// `switch (x < C ? x : K)` is `switch x` if `K`, and every `x` that it stands for, goes to the default.
fn skip_default_select(c: &mut Combiner, switch: InstId, select: InstId) -> Folded {
    let [condition, then, other] = c.args(select);
    let (predicate, value, bound) = c.as_icmp(condition)?;
    let (predicate, fixed) =
        if then == value { (predicate, other) } else { (other == value).then_some((predicate.inverse(), then))? };
    let passed = ConstantRange::exact_region(predicate, &c.cx.as_int(bound)?);
    c.cx.as_int(fixed)?;
    let is_unaffected = |(case, to)| {
        c.operand(switch, 1) == to || (case != fixed && c.cx.as_int(case).is_some_and(|it| passed.contains(&it)))
    };
    if c.cases(switch).all(is_unaffected) { rewrite_switch(c, switch, value, Some) } else { None }
}

/// A switch is done in the narrowest good type that tells its cases apart.
pub(crate) fn narrow_switch(c: &mut Combiner, switch: InstId) -> Folded {
    let value = Some(c.operand(switch, 0)).filter(|value| value.is_local())?;
    let known = c.facts().known_bits(value);
    let (mut zeros, mut ones) = (known.min_leading_zeros(), known.min_leading_ones());
    for case in c.cases(switch).filter_map(|case| c.cx.as_int(case.0)) {
        (zeros, ones) = (zeros.min(case.leading_zeros()), ones.min(case.leading_ones()));
    }
    let (width, needed) = (c.width(value), c.width(value) - zeros.max(ones));
    if needed == 0 || needed == width || !c.should_change_width(width, needed) {
        return None;
    }
    let narrow = c.cast(Opcode::Trunc, value, Type::int(needed));
    rewrite_switch(c, switch, narrow, |case| Some(case.zext_or_trunc(needed)))
}
