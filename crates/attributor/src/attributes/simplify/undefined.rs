//! Instructions that are undefined behaviour whenever they run.

use lapidary_alias::is_null_valid;
use lapidary_ir::{AttrKind, AttrSet, Constant, InstId, Intrinsic, Opcode, Value};

use crate::Function;

/// Whether the constant operands of `inst` make it undefined.
pub(super) fn is_undefined(function: &Function<'_>, inst: InstId) -> bool {
    let (cx, body) = (function.cx, function.body);
    let operands = body.operands(inst);
    let points_nowhere = |it: Value| cx.is_undef_or_poison(it) || (cx.is_zero(it) && !is_null_valid(cx, body, it));
    let breaks = |value: Value, sets: &[AttrSet]| {
        let has = |kind| sets.iter().any(|set| set.has(cx, kind));
        has(AttrKind::NoUndef) && (cx.is_undef_or_poison(value) || (cx.is_zero(value) && has(AttrKind::NonNull)))
    };
    let is_suspect = |value: Value| cx.is_undef_or_poison(value) || value == Constant::NULL;
    match body[inst].opcode {
        Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => {
            let has_size = || {
                let ty = if body[inst].opcode == Opcode::Store { function.type_of(operands[0]) } else { body[inst].ty };
                cx.store_size(ty) != Some(0)
            };
            body.address(inst).is_some_and(points_nowhere)
                && body[inst].access().is_some_and(|it| !it.volatile)
                && has_size()
        }
        Opcode::CondBr | Opcode::Switch => cx.is_undef_or_poison(operands[0]),
        opcode if opcode.is_division() => cx.is_zero(operands[1]) || cx.is_undef_or_poison(operands[1]),
        Opcode::Ret => {
            operands.iter().any(|&it| is_suspect(it) && breaks(it, &[cx[function.id].attributes().result(cx)]))
        }
        Opcode::Call | Opcode::Invoke => {
            let call = function.call(inst);
            points_nowhere(call.callee)
                || (call.intrinsic(cx) == Some(Intrinsic::Assume) && call.args[0] == Constant::FALSE)
                || call
                    .args
                    .iter()
                    .enumerate()
                    .any(|(at, &it)| is_suspect(it) && breaks(it, &call.param_attributes(cx, at)))
        }
        _ => false,
    }
}
