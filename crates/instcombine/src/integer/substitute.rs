//! What an expression becomes where one value is known to equal another.

use lapidary_ir::{Constant, Flags, InstId, IntPredicate, Opcode, Value};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use super::conditions::Junction;
use crate::{Combiner, Folded, changed, replaced};

const MAX_DEPTH: u32 = 3;

/// Each of `old` is `new`, and is not poison.
#[derive(Clone, Copy)]
struct Equation {
    old: [Value; 3],
    new: Value,
}

/// The instructions whose flags must go for an exact substitution to hold.
type Stripped = SmallVec<[InstId; 2]>;

impl Equation {
    /// What follows from `condition` being `holds`. Equal pointers are left out, as they may differ in provenance.
    fn following(c: &Combiner, condition: Value, holds: bool) -> SmallVec<[Self; 3]> {
        let mut equations = SmallVec::new();
        let wanted = if holds { IntPredicate::Eq } else { IntPredicate::Ne };
        if let Some((_, a, b)) = c.as_icmp(condition).filter(|it| it.0 == wanted && c.width(it.1) > 0) {
            if b.is_local() || (c.is_immediate(b) && c.facts().is_well_defined(b)) {
                // All of `x | y` is zero only if both are, and likewise for ones in `x & y`.
                let parts = [(Opcode::Or, 0), (Opcode::And, -1)]
                    .into_iter()
                    .find_map(|(opcode, number)| c.matches(a, opcode).filter(|_| c.is_int(b, number)));
                let [x, y] = parts.filter(|parts| parts.iter().all(|part| part.is_local())).unwrap_or([a; 2]);
                equations.push(Self { old: [a, x, y], new: b });
            }
            equations.extend(b.is_local().then_some(Self { old: [b; 3], new: a }));
        }
        if condition.is_local() && !c.has_one_use(condition) {
            equations.push(Self { old: [condition; 3], new: c.int(c.type_of(condition), holds.into()) });
        }
        equations
    }

    /// The operands of `value` after `substitute`, if it works lane by lane and any of them changes.
    fn operands(
        c: &Combiner,
        value: Value,
        depth: u32,
        mut substitute: impl FnMut(Value) -> Option<Value>,
    ) -> Option<(InstId, SmallVec<[Value; 4]>)> {
        let inst = value.as_inst().filter(|&inst| depth > 0 && crate::matcher::knows(c, inst))?;
        // One lane's zero divisor spoils the others, in which the equation may not hold.
        if c[inst].opcode.is_division() && c[inst].ty.is_vector() {
            return None;
        }
        let operands: SmallVec<[Value; 4]> = c.operands(inst).iter().map(|&it| substitute(it).unwrap_or(it)).collect();
        (operands[..] != *c.operands(inst)).then_some((inst, operands))
    }

    /// A value that may replace `value` where the equation holds.
    fn refine(self, c: &Combiner, value: Value, depth: u32) -> Option<Value> {
        if self.old.contains(&value) {
            return Some(self.new);
        }
        let (inst, operands) = Self::operands(c, value, depth, |operand| self.refine(c, operand, depth - 1))?;
        let picked = || {
            (c[inst].opcode == Opcode::Select)
                .then(|| c.as_int(operands[0]))?
                .map(|it| operands[2 - usize::from(it.is_one())])
        };
        constant_result(c, inst, &operands)
            .or_else(picked)
            .or_else(|| c.simplify(&c[inst], &operands))
            .filter(|&it| it != value)
    }

    /// An operand that can be simpler, of an operation that cannot trap and serves only the one use of `value`.
    fn simpler_operand(self, c: &Combiner, value: Value, depth: u32) -> Option<(InstId, usize, Value)> {
        let inst = value.as_inst().filter(|&it| depth > 0 && c.has_one_use(it) && crate::matcher::knows(c, it))?;
        if c[inst].opcode.is_division() || c[inst].opcode == Opcode::Call {
            return None;
        }
        c.operands(inst).iter().enumerate().find_map(|(index, &operand)| {
            let simpler = self.refine(c, operand, 1).map(|simpler| (inst, index, simpler));
            simpler.or_else(|| self.simpler_operand(c, operand, depth - 1))
        })
    }

    /// A value that `value` equals where the equation holds, poison included, once the flags in `stripped` are gone.
    fn exactly(self, c: &Combiner, value: Value, depth: u32, stripped: &mut Stripped) -> Option<Value> {
        use Opcode::*;
        if self.old.contains(&value) {
            return Some(self.new);
        }
        let (inst, operands) =
            Self::operands(c, value, depth, |operand| self.exactly(c, operand, depth - 1, stripped))?;
        let (opcode, ty) = (c[inst].opcode, c[inst].ty);
        let is = |value, number| c.cx.as_splat_int(value).is_some() && c.is_int(value, number);
        if operands.iter().all(|&it| it.as_global().is_some() && opcode == Call || c.cx.as_splat_int(it).is_some()) {
            let defined = |result: Value| c.cx.as_splat_int(result).map(|_| result);
            if opcode == Call && c.facts().has_poison_annotations(inst) {
                return None;
            }
            return constant_result(c, inst, &operands).and_then(defined).or_else(|| {
                let mut bare = *c[inst];
                bare.flags = Flags::empty();
                stripped.push(inst);
                c.constant_result(&bare, &operands).and_then(defined)
            });
        }
        let absorbs =
            |number| operands.iter().any(|&it| is(it, number)) && c.facts().implies_poison(value, self.old[0]);
        match (opcode, &operands[..]) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, &[a, b]) if is(b, 0) => Some(a),
            (Add | Or | Xor, &[a, b]) if is(a, 0) => Some(b),
            (Mul, &[a, b]) | (Mul, &[b, a]) if is(b, 1) => Some(a),
            (And, &[a, b]) | (And, &[b, a]) if is(b, -1) => Some(a),
            (Sub | Xor, &[a, b]) if a == b && a == self.new => Some(c.int(ty, 0)),
            (And | Or, &[a, b]) if a == b => {
                stripped.extend((!c[inst].flags.is_empty()).then_some(inst));
                Some(a)
            }
            (Select, &[condition, a, b]) if is(condition, 0) || is(condition, 1) => {
                Some(if is(condition, 1) { a } else { b })
            }
            (And | Mul, _) if absorbs(0) => Some(c.int(ty, 0)),
            (Or, _) if absorbs(-1) => Some(c.int(ty, -1)),
            _ => None,
        }
    }
}

fn constant_result(c: &Combiner, inst: InstId, operands: &[Value]) -> Option<Value> {
    let constants: Option<SmallVec<[Constant; 4]>> = operands.iter().map(|operand| operand.as_constant()).collect();
    fold::with_operands(c.cx, c, inst, &constants?).map(Value::from)
}

/// A select whose arms agree wherever one of them is picked is the other.
pub(crate) fn merge_arms(c: &mut Combiner, select: InstId) -> Folded {
    let [condition, then, other] = c.args(select);
    for (holds, picked, kept) in [(true, then, other), (false, other, then)] {
        for equation in Equation::following(c, condition, holds) {
            let mut stripped = Stripped::new();
            let exact = equation.exactly(c, kept, MAX_DEPTH, &mut stripped).unwrap_or(kept);
            let fills_undef = c.cx.is_undef(picked) && c.cx.as_splat_int(exact).is_some();
            let agree = exact == picked || fills_undef || equation.refine(c, picked, MAX_DEPTH) == Some(exact);
            if agree && (stripped.is_empty() || c.mode == crate::Mode::Combine) {
                stripped.into_iter().for_each(|inst| c.set_flags(inst, Flags::empty()));
                return replaced("equal-arms", kept);
            }
        }
    }
    None
}

/// An arm of a select, simplified by what its being picked implies.
pub(crate) fn simplify_arm(c: &mut Combiner, select: InstId) -> Folded {
    let condition = c.operand(select, 0);
    for (holds, index) in [(true, 1), (false, 2)] {
        let arm = c.operand(select, index);
        for equation in Equation::following(c, condition, holds) {
            let is_constant = equation.new.is_constant();
            let is_progress = |&simpler: &Value| {
                is_constant
                    || simpler.is_constant()
                    || (simpler == equation.new
                        && arm.as_inst().is_some_and(|arm| c.operands(arm).contains(&simpler))
                        && c.facts().is_never_undef(simpler))
            };
            let simpler = equation.refine(c, arm, MAX_DEPTH).filter(is_progress);
            if let Some(simpler) = simpler {
                c.set_operand(select, index, simpler);
                return changed("arm-under-condition");
            }
            if let Some((user, at, simpler)) =
                is_constant.then(|| equation.simpler_operand(c, arm, MAX_DEPTH)).flatten()
            {
                c.set_operand(user, at, simpler);
                return changed("arm-under-condition");
            }
        }
    }
    None
}

/// One operand of a bitwise `and` or `or` of conditions, decided by an equality that the other states.
pub(crate) fn simplify_under_equality(c: &mut Combiner, inst: InstId) -> Folded {
    let Junction { is_and, operands: [a, b], .. } = Junction::of(c, inst.into())?;
    [(a, b), (b, a)].into_iter().find_map(|(given, other)| {
        let results =
            |holds| Equation::following(c, given, holds).into_iter().filter_map(|it| it.refine(c, other, MAX_DEPTH));
        let decided = c.int(c[inst].ty, (!is_and).into());
        let when_neutral = results(is_and).find(|&result| c.cx.as_splat_int(result).is_some());
        let result = match when_neutral {
            Some(result) if result == decided => decided,
            Some(_) => given,
            // Where `given` decides the junction, `other` would decide it too.
            None => results(!is_and).any(|result| result == decided).then_some(other)?,
        };
        replaced("condition-under-equality", result)
    })
}

/// In `x & f(x)` only the bits where `x` is one matter, so a bitwise `f` may take it for all ones; likewise for `|`.
pub(crate) fn assume_other_operand(c: &mut Combiner, inst: InstId) -> Folded {
    let (opcode, [a, b]) = (c[inst].opcode, c.args(inst));
    [(a, b), (b, a)].into_iter().filter(|pair| pair.0.is_local()).find_map(|(old, tree)| {
        tree.as_inst().filter(|&tree| c[tree].opcode.is_bitwise())?;
        let equation = Equation { old: [old; 3], new: c.int(c[inst].ty, if opcode == Opcode::And { -1 } else { 0 }) };
        let simpler = c.attempt(|c| rebuild_bitwise(c, equation, tree, MAX_DEPTH, true))?;
        replaced("bits-under-mask", c.binary(opcode, old, simpler))
    })
}

fn rebuild_bitwise(c: &mut Combiner, equation: Equation, value: Value, depth: u32, may_build: bool) -> Option<Value> {
    if equation.old.contains(&value) {
        return Some(equation.new);
    }
    let inst = value.as_inst().filter(|&inst| depth > 0 && c[inst].opcode.is_bitwise())?;
    let (opcode, old, may_build) = (c[inst].opcode, c.args::<2>(inst), may_build && c.has_one_use(inst));
    let [a, b] = old.map(|operand| rebuild_bitwise(c, equation, operand, depth - 1, may_build).unwrap_or(operand));
    ([a, b] != old).then(|| c.simplify_binary(opcode, a, b).or_else(|| may_build.then(|| c.binary(opcode, a, b))))?
}
