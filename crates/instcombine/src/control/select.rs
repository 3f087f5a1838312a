//! Selects of any type: decided ones, those with an undefined arm, and those that a phi can make.

use lapidary_ir::{BlockId, Constant, ConstantKind, InstId, IntPredicate, Opcode, Position, Use, Value};
use lapidary_value_facts::fold;

use crate::{Combiner, Folded, changed, replaced};

/// A select with more uses than this is not replaced in the blocks where its arm is known.
const MAX_USES: usize = 32;

/// The constant vector that two are, but for lanes where one is poison.
fn merge_lanes(c: &Combiner, a: Value, b: Value) -> Option<Constant> {
    let (first, second) = (a.as_constant()?, b.as_constant()?);
    let ty = Some(c.cx.type_of(first)).filter(|ty| ty.is_vector())?;
    let merge = |(x, y)| if c.cx.is_poison(x) { Some(y) } else { (x == y || c.cx.is_poison(y)).then_some(x) };
    let lanes: Option<Vec<Constant>> =
        fold::lanes(c.cx, first)?.into_iter().zip(fold::lanes(c.cx, second)?).map(merge).collect();
    Some(c.cx.aggregate(ty, &lanes?))
}

pub(crate) fn simplify(c: &mut Combiner, select: InstId) -> Folded {
    let ([condition, then, other], facts) = (c.args(select), c.facts());
    if c.cx.is_poison(condition) {
        return replaced("undefined-operand", c.cx.poison(c[select].ty));
    }
    if c.cx.is_undef(condition) {
        return replaced("undefined-operand", if other.is_constant() { other } else { then });
    }
    for (arm, rest) in [(then, other), (other, then)] {
        let is_arbitrary =
            c.has_one_use(arm) && c.matches(arm, Opcode::Freeze).is_some_and(|[it]| c.cx.is_undef_or_poison(it));
        if is_arbitrary && facts.is_well_defined(rest) {
            return replaced("select-of-one-value", rest);
        }
        let may_go = |arm| c.cx.is_poison(arm) || (c.cx.is_undef(arm) && facts.implies_poison(rest, condition));
        if arm == rest || (arm.is_constant() && may_go(arm)) {
            return replaced("select-of-one-value", rest);
        }
    }
    if let Some(merged) = merge_lanes(c, then, other) {
        return replaced("select-of-one-value", merged);
    }
    // Null has no provenance to lose.
    if let Some((predicate, pointer, null)) = c.as_icmp(condition).filter(|it| it.0.is_equality() && c.cx.is_zero(it.2))
    {
        let arms = if predicate == IntPredicate::Eq { [then, other] } else { [other, then] };
        if arms == [null, pointer] {
            return replaced("equal-arms", pointer);
        }
    }
    let holds = c.as_int(condition).map(|it| it.is_one()).or_else(|| facts.condition(condition))?;
    replaced("known-condition", if holds { then } else { other })
}

/// A select of the very value that `compare` tests is often a minimum or the like, which rewriting the comparison
/// would hide.
pub(crate) fn fold_user_first(c: &mut Combiner, compare: InstId) -> Folded {
    let tested = Some(c.operand(compare, 0)).filter(|tested| tested.as_inst().is_some())?;
    let picks_tested = |&user: &InstId| {
        c.matches(user.into(), Opcode::Select)
            .is_some_and(|[condition, a, b]| condition == compare && (a == tested || b == tested))
    };
    let select = c.users(compare).take(4).find(picks_tested).filter(|&select| c.is_live(c.block_of(select)))?;
    c.fold_other(select, crate::matcher::apply_rules)
}

/// Past a branch that finds a select unequal to one of its arms, it is the other arm.
pub(crate) fn narrow_by_branch(c: &mut Combiner, compare: InstId) -> Folded {
    let (predicate, select, excluded) =
        c.as_icmp(compare.into()).filter(|it| it.0.is_equality() && it.2.is_constant())?;
    let [_, then, other] = c.matches(select, Opcode::Select).filter(|_| c.facts().is_well_defined(excluded))?;
    let rest = if then == excluded { other } else { (other == excluded).then_some(then)? };
    let branch = c.sole_user(compare).filter(|&user| c[user].opcode == Opcode::CondBr)?;
    let (from, to) =
        (c.block_of(branch), c.operand(branch, if predicate == IntPredicate::Ne { 1 } else { 2 }).as_block()?);
    let others: Vec<Use> = c.uses(select).filter(|it| it.user != compare).take(MAX_USES + 1).collect();
    let is_past = |&it: &Use| c.dominators.edge_dominates_use(c, from, to, it);
    if others.is_empty()
        || others.len() > MAX_USES
        || c.operand(branch, 1) == c.operand(branch, 2)
        || !others.iter().all(is_past)
    {
        return None;
    }
    others.into_iter().for_each(|it| c.set_operand(it.user, it.index, rest));
    changed("select-past-branch")
}

/// A select in an arm of another, whose condition the outer one decides.
pub(crate) fn skip_nested(c: &mut Combiner, select: InstId) -> Folded {
    let condition = c.operand(select, 0);
    [(true, 1), (false, 2)].into_iter().find_map(|(holds, index)| {
        let [inner, then, other] = c.matches(c.operand(select, index), Opcode::Select)?;
        let picked = if c.facts().implied(condition, holds, inner)? { then } else { other };
        c.set_operand(select, index, picked);
        changed("nested-select")
    })
}

/// A select on constant lanes is a shuffle.
pub(crate) fn to_shuffle(c: &mut Combiner, select: InstId) -> Folded {
    let [condition, then, other] = c.args(select);
    let ConstantKind::Aggregate(lanes) = c.cx.constant(condition.as_constant()?) else { return None };
    let pick = |(&lane, index): (&_, i64)| {
        let second = c.cx.is_undef_or_poison(lane) || c.cx.as_int(lane)?.is_zero();
        Some(c.cx.int(lapidary_ir::Type::I32, index + if second { lanes.len() as i64 } else { 0 }))
    };
    let mask: Vec<_> = lanes.iter().zip(0..).map(pick).collect::<Option<_>>()?;
    let mask = c.cx.aggregate(c.cx.vector_type(lapidary_ir::Type::I32, mask.len() as u32), &mask);
    replaced("select-to-shuffle", c.build(|b| b.shuffle(then, other, mask)))
}

/// A select on the condition of the branch that its block joins again is a phi.
pub(crate) fn to_phi(c: &mut Combiner, select: InstId) -> Folded {
    let [condition, then, other] = c.args(select);
    if c.has_one_use(condition) {
        return None;
    }
    let homes = [select.into(), then, other].map(|value: Value| value.as_inst().map(|inst| c.block_of(inst)));
    homes.into_iter().flatten().find_map(|block| {
        let decider = c.dominators.immediate_dominator(block)?;
        let [_, yes, no] = c
            .matches(c.terminator(decider)?.into(), Opcode::CondBr)
            .filter(|it| it[0] == condition && it[1] != it[2])?;
        let input = |from: BlockId| {
            let comes_by = |arm: Value| {
                arm.as_block().is_some_and(|arm| {
                    (from, block) == (decider, arm) || c.dominators.edge_dominates(decider, arm, from)
                })
            };
            let picked = if comes_by(yes) { then } else { comes_by(no).then_some(other)? };
            let value = c.value_on_edge(picked, from, block)?;
            c.dominators.value_dominates(c, value, c.terminator(from)?).then_some((value, from))
        };
        let incoming: Vec<(Value, BlockId)> = c.predecessors(block).take(65).map(input).collect::<Option<_>>()?;
        let (ty, position) = (c[select].ty, Position::Start(block));
        replaced(
            "select-to-phi",
            (incoming.len() < 65).then(|| c.building_at(position, |c| c.build(|b| b.phi(ty, &incoming))))?,
        )
    })
}
