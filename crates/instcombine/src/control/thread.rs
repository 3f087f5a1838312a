//! Doing an operation on each input of a select or phi instead, where that simplifies.

use lapidary_ir::{BlockId, InstId, Intrinsic, Opcode, Position, Value};
use lapidary_value_facts::{Comparison, fold};
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

type Operands = SmallVec<[Value; 4]>;

/// Operations go through phis with at most so many inputs.
const MAX_INPUTS: usize = 256;
/// A comparison is tried on each input of phis with at most so many.
const MAX_DECIDED_INPUTS: usize = 16;

impl Combiner<'_> {
    /// What `value`, seen in `block`, is when control comes from `from`. None for what `block` computes itself.
    pub fn value_on_edge(&self, value: Value, from: BlockId, block: BlockId) -> Option<Value> {
        match value.as_inst().filter(|&inst| self.block_of(inst) == block) {
            Some(phi) if self[phi].opcode == Opcode::Phi => self.incoming_from(phi, from),
            Some(_) => None,
            None => Some(value),
        }
    }

    /// What `inst` simplifies to with other operands.
    fn simplify_with(&self, inst: InstId, operands: &[Value]) -> Option<Value> {
        match (self[inst].opcode, operands) {
            (Opcode::Call, _) if operands.iter().all(|operand| operand.is_constant()) => {
                let constants: SmallVec<[_; 4]> = operands.iter().filter_map(|operand| operand.as_constant()).collect();
                fold::with_operands(self.cx, self, inst, &constants).map(Value::from)
            }
            (Opcode::Select, &[condition, then, other]) if let Some(holds) = self.as_int(condition) => {
                Some(if holds.is_one() { then } else { other })
            }
            (Opcode::ExtractValue, _) => crate::aggregates::inserted_value(self, &self[inst], operands),
            (Opcode::Freeze, &[value]) => self.facts().is_well_defined(value).then_some(value),
            _ => self.simplify(&self[inst], operands),
        }
        .filter(|&result| self.cx.as_expr(result).is_none())
    }
}

/// Whether `inst` computes its result from its operands alone, lane by lane if they are vectors.
fn is_pure(c: &Combiner, inst: InstId) -> bool {
    c[inst].opcode != Opcode::Call || crate::matcher::knows(c, inst) || crate::vectors::is_lanewise(c, inst)
}

/// The operands of `inst` where `condition` is `holds`.
fn operands_given(c: &Combiner, inst: InstId, condition: Value, holds: bool) -> Operands {
    let given = |&operand: &Value| match operand.as_inst().map(|it| (c[it].opcode, c.operands(it))) {
        Some((Opcode::Select, &[tested, then, other])) if tested == condition => [other, then][usize::from(holds)],
        Some((Opcode::ZExt, &[bit])) if bit == condition => c.int(c.type_of(operand), holds.into()),
        Some((Opcode::SExt, &[bit])) if bit == condition => c.int(c.type_of(operand), -i64::from(holds)),
        _ => operand,
    };
    c.operands(inst).iter().map(given).collect()
}

/// `op(c ? a : b)` as `c ? op(a) : op(b)`.
pub(crate) fn through_select(c: &mut Combiner, inst: InstId) -> Folded {
    (0..c.operands(inst).len().min(2)).find_map(|index| {
        let select = c.defined_by(c.operand(inst, index), Opcode::Select).filter(|_| is_pure(c, inst))?;
        let (opcode, condition) = (c[inst].opcode, c.operand(select, 0));
        let by_lane = c.type_of(condition).is_vector();
        if (c.width(select) == 1 && !opcode.is_cast())
            || (by_lane && (opcode.is_division() || opcode == Opcode::BitCast))
        {
            return None;
        }
        let arms = [true, false].map(|holds| operands_given(c, inst, condition, holds));
        let simplified = [0, 1].map(|arm| {
            c.simplify_with(inst, &arms[arm]).or_else(|| {
                let test = Comparison::new(c[inst].int_predicate()?, arms[arm][0], arms[arm][1]);
                let implied = (c.type_of(condition) == c[inst].ty)
                    .then(|| c.facts().implied_comparison(condition, arm == 0, test));
                let result = implied.flatten().or_else(|| c.facts().compare(test.predicate, test.left, test.right))?;
                Some(c.int(c[inst].ty, result.into()))
            })
        });
        let worthwhile = match simplified {
            [None, None] => false,
            [Some(_), Some(_)] => {
                opcode.is_compare()
                    || opcode.is_division()
                    || c.has_one_use(select)
                    || c.operands(inst).iter().all(|it| it.is_local()) && !opcode.is_cast()
            }
            [Some(only), None] | [None, Some(only)] => {
                may_build_arm(c, inst, select, &arms) && (only.is_constant() || !opcode.is_compare())
            }
        };
        if !worthwhile || (opcode.is_cast() && keeps_compared_width(c, inst, select)) {
            return None;
        }
        let [then, other] = [0, 1].map(|arm| simplified[arm].unwrap_or_else(|| speculate(c, inst, &arms[arm])));
        let result = c.select(condition, then, other);
        if let Some(result) = result.as_inst() {
            c.copy_branch_hints(select, result);
        }
        replaced("through-select", result)
    })
}

/// `inst` on operands that it may not have seen, and so without the attributes that could make that undefined.
fn speculate(c: &mut Combiner, inst: InstId, operands: &[Value]) -> Value {
    let mut operation = *c[inst];
    if let Some(call) = operation.call_info_mut() {
        call.attributes = lapidary_ir::AttrList::EMPTY;
    }
    c.insert(operation, operands)
}

/// Whether it is safe, and adds no instruction, to do `inst` on the arm where it does not simplify.
fn may_build_arm(c: &Combiner, inst: InstId, select: InstId, arms: &[Operands; 2]) -> bool {
    let opcode = c[inst].opcode;
    let varies = |(index, operand): (usize, &Value)| operand.is_constant() || arms[0][index] != arms[1][index];
    let cannot_trap = || c.as_int(c.operand(inst, 1)).is_some_and(|it| !it.is_zero() && !it.is_all_ones());
    // A select of the two floats that it compares is a minimum or maximum, which back ends know.
    let is_extreme = c
        .matches(c.operand(select, 0), Opcode::FCmp)
        .is_some_and(|compared: [Value; 2]| c.operands(select)[1..].iter().all(|arm| compared.contains(arm)));
    c.has_one_use(select)
        && c.width(select) != 1
        && (opcode == Opcode::ICmp || c.operands(inst).iter().enumerate().all(varies))
        && (!opcode.is_division() || cannot_trap())
        && !is_extreme
}

/// A select stays as wide as the values that its condition compares.
fn keeps_compared_width(c: &Combiner, cast: InstId, select: InstId) -> bool {
    let compare = c.operand(select, 0).as_inst().filter(|&it| c[it].opcode.is_compare());
    let narrows = c[cast].opcode == Opcode::Trunc && c.should_change_width(c.width(select), c.width(cast));
    !narrows && compare.is_some_and(|compare| c.type_of(c.operand(compare, 0)) == c[select].ty)
}

/// `op(phi(a, b))` as `phi(op(a), op(b))`, where all inputs but one simplify.
pub(crate) fn through_phi(c: &mut Combiner, inst: InstId) -> Folded {
    let opcode = c[inst].opcode;
    let candidates = &c.operands(inst)[..c.operands(inst).len().min(if opcode == Opcode::Select { 1 } else { 2 })];
    let phi = candidates.iter().find_map(|&operand| c.defined_by(operand, Opcode::Phi)).filter(|_| is_pure(c, inst))?;
    let block = c.block_of(phi);
    let is_twin = |user: InstId| *c[user] == *c[inst] && c.operands(user) == c.operands(inst);
    let is_available = |&operand: &Value| {
        operand.is_constant()
            || c.defined_by(operand, Opcode::Phi)
                .is_some_and(|it| c.block_of(it) == block && (it == phi || c.has_one_use(it)))
            || (opcode == Opcode::Select && c.dominators.value_dominates_block(c, operand, block))
    };
    let changes_width = c[inst].ty.is_integer() && c[phi].ty.is_integer() && opcode.is_cast();
    let is_shared = !c.users(phi).all(is_twin);
    let is_table = || opcode == Opcode::ICmp && c.incoming(phi).all(|entry| entry.0.is_constant());
    if (is_shared && !(c.operands(phi).len() <= 2 * MAX_DECIDED_INPUTS && is_table()))
        || !c.operands(inst).iter().all(is_available)
        || c.operands(phi).len() > 2 * MAX_INPUTS
        || (changes_width && !c.should_change_width(c.width(phi), c.width(inst)))
    {
        return None;
    }
    let mut inputs: SmallVec<[(Option<Value>, BlockId); 4]> = SmallVec::new();
    let mut left_over: Option<(InstId, Operands)> = None;
    for index in 0..c.operands(phi).len() / 2 {
        let from = c.operand(phi, 2 * index + 1).as_block()?;
        let operands: Operands =
            c.operands(inst).iter().map(|&it| c.value_on_edge(it, from, block)).collect::<Option<_>>()?;
        let branch = c.terminator(from)?;
        let simplified = c.asking_at(branch, |c| {
            c.simplify_with(inst, &operands).or_else(|| decided_on_edge(c, inst, &operands, branch, block))
        });
        // A test of a three-way comparison is sure to become a plain one.
        let order = operands[0]
            .as_inst()
            .filter(|&it| opcode == Opcode::ICmp && operands[1].is_constant() && c.has_one_use(it));
        let order = order.filter(|&it| matches!(c.intrinsic(c.cx, it), Some(Intrinsic::Ucmp | Intrinsic::Scmp)));
        let simplified = simplified
            .or_else(|| order.map(|it| c.building_at(Position::After(it), |c| speculate(c, inst, &operands))));
        if simplified.is_none() {
            // Around a loop the operation would only come back, and on a critical edge it would run in vain.
            let is_plain_edge = c[branch].opcode == Opcode::Br && !c.dominators.dominates(block, from);
            if left_over.is_some() || is_shared || !is_plain_edge || opcode.is_division() {
                return None;
            }
            left_over = Some((branch, operands));
        }
        inputs.push((simplified, from));
    }
    let twins: SmallVec<[InstId; 2]> = c.users(phi).take_while(|_| !is_shared).filter(|&user| user != inst).collect();
    let built =
        left_over.map(|(branch, operands)| c.building_at(Position::Before(branch), |c| speculate(c, inst, &operands)));
    let incoming: SmallVec<[_; 4]> =
        inputs.into_iter().filter_map(|(value, from)| value.or(built).zip(Some(from))).collect();
    let ty = c[inst].ty;
    let result = c.building_at(Position::Before(phi), |c| c.build(|b| b.phi(ty, &incoming)));
    twins.into_iter().for_each(|twin| c.replace(twin, result));
    replaced("through-phi", result)
}

/// A comparison of a phi with a constant that comes out the same for every input.
pub(crate) fn decide_on_each_input(c: &mut Combiner, inst: InstId) -> Folded {
    let [left, bound] = c.args(inst);
    let phi = c
        .defined_by(left, Opcode::Phi)
        .filter(|&phi| bound.is_constant() && c.operands(phi).len() <= 2 * MAX_DECIDED_INPUTS)?;
    let mut common = None;
    // Constants come first, as they are the cheapest way to find two that disagree.
    for constants in [true, false] {
        for index in 0..c.operands(phi).len() / 2 {
            let (value, from) = (c.operand(phi, 2 * index), c.operand(phi, 2 * index + 1).as_block()?);
            if value.is_constant() == constants && value != phi {
                let (operands, branch) = ([value, bound], c.terminator(from)?);
                let on_edge = |c: &Combiner| decided_on_edge(c, inst, &operands, branch, c.block_of(phi));
                let result = c.constant_result(&c[inst], &operands).or_else(|| c.asking_at(branch, on_edge))?;
                (*common.get_or_insert(result) == result).then_some(())?;
            }
        }
    }
    replaced("known-comparison", common?)
}

/// The result of the comparison `inst` on `operands`, when `branch` goes to `block`.
fn decided_on_edge(c: &Combiner, inst: InstId, operands: &[Value], branch: InstId, block: BlockId) -> Option<Value> {
    let test = Comparison::new(c[inst].int_predicate()?, operands[0], operands[1]);
    let by_branch =
        c.matches(branch.into(), Opcode::CondBr).filter(|it: &[Value; 3]| it[1] != it[2] && !c[inst].ty.is_vector());
    let implied =
        by_branch.and_then(|[condition, then, _]| c.facts().implied_comparison(condition, then == block, test));
    Some(c.int(c[inst].ty, implied.or_else(|| c.facts().compare(test.predicate, test.left, test.right))?.into()))
}
