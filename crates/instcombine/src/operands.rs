//! Operands that are constant, poison or undef, and the canonical order of operands.

use lapidary_ir::{Constant, Context, Detail, Flags, InstId, Opcode, Operation, Value};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

const MAX_EXPRESSION_DEPTH: u32 = 6;

pub(crate) fn fold_constants(c: &mut Combiner, inst: InstId) -> Folded {
    let operands = c.operands(inst);
    if operands.iter().all(|operand| operand.is_constant())
        && let Some(constant) = fold::instruction(c.cx, c, inst)
    {
        return replaced("constant-fold", constant);
    }
    replaced("undefined-operand", c.with_undefined_operand(&c[inst], operands)?)
}

/// Folds the constant expressions among the operands, as far as the data layout allows.
#[inline]
pub(crate) fn fold_expressions(c: &mut Combiner, inst: InstId) -> bool {
    let mut any = false;
    for index in 0..c.operands(inst).len() {
        let Some(constant) = c.operand(inst, index).as_constant().filter(|it| it.stored_index().is_some()) else {
            continue;
        };
        let folded = refold(c.cx, constant, MAX_EXPRESSION_DEPTH);
        if folded != constant {
            c.set_operand(inst, index, folded);
            any = true;
        }
    }
    any
}

fn refold(cx: &Context, constant: Constant, depth: u32) -> Constant {
    let Some(expr) = cx.as_expr(constant).filter(|expr| depth > 0 && expr.in_range.is_none()) else { return constant };
    let operands: SmallVec<[Constant; 4]> =
        expr.operands.iter().map(|&operand| refold(cx, operand, depth - 1)).collect();
    let operation = Operation::new(expr.opcode, cx.type_of(constant)).with_flags(expr.flags);
    fold::operation(cx, &operation.with_detail(expr.source_type.map_or(Detail::None, Detail::Gep)), &operands)
        .unwrap_or(constant)
}

/// Constants go on the right, and casts and negations right of other values, so that rules need fewer forms.
pub(crate) fn order(c: &mut Combiner, inst: InstId) -> Folded {
    let rank = |value: Value| match value.as_inst() {
        None if value.is_constant() => u8::from(!c.cx.is_undef_or_poison(value)),
        Some(inst) if c[inst].opcode.is_cast() || c[inst].opcode == Opcode::FNeg => 2,
        Some(_) if c.as_not(value).is_some() || c.as_neg(value).is_some() => 2,
        _ => 3,
    };
    let [left, right] = c.args(inst);
    if (right.as_small_int().is_some() && !left.is_constant()) || rank(left) >= rank(right) {
        return None;
    }
    c.swap_operands(inst, 0, 1);
    let detail = &mut c.operation_mut(inst).detail;
    match detail {
        Detail::ICmp(predicate) => *predicate = predicate.swapped(),
        Detail::FCmp(predicate) => *predicate = predicate.swapped(),
        _ => {}
    }
    changed("order-operands")
}

impl Combiner<'_> {
    /// The result of `operation` on operands that are all constant.
    pub fn constant_result(&self, operation: &Operation, operands: &[Value]) -> Option<Value> {
        operands.first()?.as_constant()?;
        let constants: Option<SmallVec<[Constant; 4]>> = operands.iter().map(|operand| operand.as_constant()).collect();
        // How floats treat subnormals depends on the function, which only the folding of instructions considers.
        let is_float = |&operand: &Value| self.cx.scalar_type(self.type_of(operand)).is_float();
        if operation.opcode.is_call() || (operands.iter().any(is_float) && self.facts().flushes_subnormals()) {
            return None;
        }
        fold::operation(self.cx, operation, &constants?).map(Value::from)
    }

    /// The result of an integer operation one of whose operands is poison, or undef and so ours to choose.
    fn with_undefined_operand(&self, operation: &Operation, operands: &[Value]) -> Option<Value> {
        use Opcode::*;
        let (cx, &Operation { opcode, ty, flags, .. }) = (self.cx, operation);
        if !opcode.is_int_binary() && opcode != ICmp {
            return None;
        }
        let lanes = || operands[1].as_constant().into_iter().flat_map(|divisor| cx.constant_operands(divisor));
        if opcode.is_division()
            && ty.is_vector()
            && cx.as_expr(operands[1]).is_none()
            && lanes().any(|it| cx.is_zero(it) || cx.is_undef_or_poison(it))
        {
            return Some(cx.poison(ty).into());
        }
        let index = operands
            .iter()
            .rposition(|&it| it.is_constant() && it.as_small_int().is_none() && cx.is_undef_or_poison(it))?;
        Some(match (opcode, operation.int_predicate()) {
            _ if cx.is_poison(operands[index]) => cx.poison(ty).into(),
            _ if index == 1 && (opcode.is_division() || opcode.is_shift()) => cx.poison(ty).into(),
            (_, Some(predicate)) if !predicate.is_equality() => {
                self.int(ty, predicate.holds(std::cmp::Ordering::Equal).into())
            }
            (Add | Sub | Xor | ICmp, _) => cx.undef(ty).into(),
            (Shl | LShr | AShr, _) if flags != Flags::empty() => cx.undef(ty).into(),
            (Or, _) => self.int(ty, -1),
            _ => self.int(ty, 0),
        })
    }

    /// A value that exists and can stand for `operation` on `operands`, were it built at the instruction being visited.
    pub fn simplify(&self, operation: &Operation, operands: &[Value]) -> Option<Value> {
        self.constant_result(operation, operands)
            .or_else(|| self.with_undefined_operand(operation, operands))
            .or_else(|| crate::matcher::simplify(self, operation, operands))
    }

    /// [`Combiner::simplify`] for a binary operation without flags.
    pub fn simplify_binary(&self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        self.simplify(&Operation::new(opcode, self.type_of(left)), &[left, right])
    }
}
