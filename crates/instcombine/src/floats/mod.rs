//! Floating-point arithmetic: exact under IEEE 754, and beyond that only as far as each fast-math flag allows.

pub(crate) mod classes;
pub(crate) mod compare;
pub(crate) mod constrained;
pub(crate) mod intrinsics;
mod product;
mod reassociate;
pub(crate) mod select;
mod sum;

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApFloat, Flags, FloatClasses, InstId, Intrinsic as I, Value};

use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

/// What regrouping a sum takes.
const REGROUP: Flags = Flags::REASSOC.union(Flags::NSZ);

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("float-special-operand", special_operand), ("float-class-constant", classes::only_value)])
        .or_else(|| match c[inst].opcode {
            FNeg => c.rewrite(inst, &[("fneg", sum::negation)]),
            FAdd => c.rewrite(
                inst,
                &[("fadd", sum::sum), ("float-sum-of-integers", sum::of_integers), ("regroup-sum", reassociate::sum)],
            ),
            FSub => c.rewrite(
                inst,
                &[
                    ("fsub", sum::difference),
                    ("float-sum-of-integers", sum::of_integers),
                    ("regroup-sum", reassociate::sum),
                ],
            ),
            FMul => c.rewrite(
                inst,
                &[
                    ("fmul", product::product),
                    ("float-sum-of-integers", sum::of_integers),
                    ("regroup-product", reassociate::product),
                ],
            ),
            FDiv => c.rewrite(inst, &[("fdiv", product::quotient), ("regroup-quotient", reassociate::quotient)]),
            _ => c.rewrite(inst, &[("frem", product::remainder)]),
        })
}

/// Poison, undef, a NaN or an excluded infinity as an operand of arithmetic.
fn special_operand(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (flags, poison) = (c[inst].flags, || t(c.cx.poison(c[inst].ty)));
    let operands = c.call(inst).map_or(c.operands(inst), |call| call.args);
    operands.iter().filter(|_| c[inst].opcode != FNeg).find_map(|&operand| {
        let is_undef = c.cx.is_undef(operand);
        let number = if is_undef { Some(ApFloat::nan(c.format(inst)?)) } else { c.facts().float_constant(operand) };
        match number {
            _ if c.cx.is_poison(operand) => Some(poison()),
            Some(number) if flags.contains(Flags::NINF) && (is_undef || number.is_infinite()) => Some(poison()),
            Some(number) if number.is_nan() => {
                Some(if flags.contains(Flags::NNAN) { poison() } else { t(number.quieted()) })
            }
            _ => None,
        }
    })
}

impl Combiner<'_> {
    fn has(&self, value: impl Into<Value>, flags: Flags) -> bool {
        self.flags(value).contains(flags)
    }

    /// Whether `value` is exactly `number`, sign included.
    fn is_number(&self, value: Value, number: f64) -> bool {
        matches!(self.def(value), Num(own) if own.is_exactly(number))
    }

    fn is_never(&self, value: Value, classes: FloatClasses) -> bool {
        self.facts().float_class(value).is_never(classes)
    }

    fn as_fneg(&self, value: Value) -> Option<Value> {
        self.matches(value, FNeg).map(|[x]| x)
    }

    /// `-value`, if that takes no instruction.
    fn free_negation(&self, value: Value) -> Option<Tree> {
        if self.is_immediate(value) { Some(-t(value)) } else { self.as_fneg(value).map(t) }
    }

    /// The value whose sign alone `value` changes.
    fn magnitude_source(&self, value: Value) -> Option<Value> {
        match self.def(value) {
            Op(FNeg, &[x]) | Intr(I::Fabs | I::Copysign, &[x, ..]) => Some(x),
            _ => None,
        }
    }
}
