//! The objects that pointers are based on.

use lapidary_ir::{AttrKind, Body, Call, Context, GlobalKind, Intrinsic, Opcode, Value, ValueKind};
use smallvec::SmallVec;

/// How many steps are taken from a pointer toward its object.
pub(crate) const MAX_STEPS: usize = 16;
/// How many values [`underlying_objects`] looks at.
const MAX_SOURCES: usize = 64;

/// The argument that the result of `call` is based on, and whether it has the same address.
pub(crate) fn forwarded_argument(cx: &Context, call: &Call<'_>) -> Option<(Value, bool)> {
    match call.intrinsic(cx) {
        Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup) => Some((*call.args.first()?, true)),
        Some(Intrinsic::Ptrmask) => Some((*call.args.first()?, false)),
        _ => Some((call.returned_argument(cx)?, true)),
    }
}

/// The pointer that `pointer` is directly based on, and whether it has the same address.
pub(crate) fn step_back(cx: &Context, body: &Body, pointer: Value) -> Option<(Value, bool)> {
    let (base, is_same) = match pointer.kind() {
        ValueKind::Inst(inst) => match (body[inst].opcode, body.operands(inst)) {
            (Opcode::Gep, [base, indices @ ..]) => (*base, indices.iter().all(|&index| cx.is_zero(index))),
            (Opcode::BitCast | Opcode::AddrSpaceCast, [source]) | (Opcode::Phi, [source, _]) => (*source, true),
            (Opcode::Call | Opcode::Invoke, _) if body[inst].ty.is_pointer() => {
                forwarded_argument(cx, &body.call(inst)?)?
            }
            _ => return None,
        },
        ValueKind::Constant(constant) => match constant.as_global() {
            Some(global) => match cx[global].kind {
                GlobalKind::Alias(target) if !cx.is_interposable(global) => (target.into(), true),
                _ => return None,
            },
            None => {
                let expr = cx.as_expr(constant)?;
                matches!(expr.opcode, Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast).then_some(())?;
                let (base, indices) = expr.operands.split_first()?;
                (base.value(), indices.iter().all(|&index| cx.is_zero(index)))
            }
        },
        _ => return None,
    };
    body.type_of(cx, base).is_pointer().then_some((base, is_same))
}

/// `pointer` less the steps that keep its address: casts, zero offsets, aliases and calls that return an argument.
pub fn strip_casts(cx: &Context, body: &Body, pointer: impl Into<Value>) -> Value {
    let mut pointer = pointer.into();
    for _ in 0..MAX_STEPS {
        let Some((base, true)) = step_back(cx, body, pointer) else { break };
        pointer = base;
    }
    pointer
}

/// What `pointer` is based on, through offsets and casts. That may be a phi, a load or, after many steps, any pointer.
pub fn underlying_object(cx: &Context, body: &Body, pointer: impl Into<Value>) -> Value {
    let mut pointer = pointer.into();
    for _ in 0..MAX_STEPS {
        let Some((base, _)) = step_back(cx, body, pointer) else { break };
        pointer = base;
    }
    pointer
}

/// All that `pointer` may be based on, through phis and selects too. One that has too many sources is listed itself.
///
/// An object that is made in a loop may be that of an earlier iteration.
pub fn underlying_objects(cx: &Context, body: &Body, pointer: impl Into<Value>) -> SmallVec<[Value; 4]> {
    let mut seen = SmallVec::<[Value; 8]>::from_slice(&[underlying_object(cx, body, pointer)]);
    let mut objects = SmallVec::new();
    let mut next = 0;
    while let Some(&value) = seen.get(next) {
        next += 1;
        let (sources, stride) = match value.as_inst().map(|inst| (body[inst].opcode, body.operands(inst))) {
            Some((Opcode::Select, operands)) => (&operands[1..], 1),
            Some((Opcode::Phi, operands)) => (operands, 2),
            _ => (&[][..], 1),
        };
        if sources.is_empty() || seen.len() + sources.len() / stride > MAX_SOURCES {
            objects.push(value);
            continue;
        }
        for &source in sources.iter().step_by(stride) {
            let source = underlying_object(cx, body, source);
            if !seen.contains(&source) {
                seen.push(source);
            }
        }
    }
    objects
}

/// Whether `object` is memory that only this run of the function has a pointer to at first: an `alloca`, the result of
/// an allocation, or a `noalias` or `byval` parameter.
pub fn is_function_local(cx: &Context, body: &Body, object: Value) -> bool {
    match object.kind() {
        ValueKind::Param(param) => body.param_attributes(cx, param).has_any(cx, &[AttrKind::NoAlias, AttrKind::ByVal]),
        ValueKind::Inst(inst) => {
            body[inst].opcode == Opcode::Alloca
                || body.call(inst).is_some_and(|call| call.has_result_attribute(cx, AttrKind::NoAlias))
        }
        _ => false,
    }
}

/// Whether `object` is distinct from every other object of which this holds: a global, or [`is_function_local`].
pub fn is_identified_object(cx: &Context, body: &Body, object: Value) -> bool {
    match object.as_global() {
        Some(global) => matches!(cx[global].kind, GlobalKind::Variable(_) | GlobalKind::Function(_)),
        None => is_function_local(cx, body, object),
    }
}

/// The size in bytes of the whole allocation that starts at `object`, if it is certain.
pub fn object_size(cx: &Context, body: &Body, object: Value) -> Option<u64> {
    match object.kind() {
        ValueKind::Inst(inst) => match body[inst].alloca() {
            Some(alloca) => cx.alloc_size(alloca.ty)?.checked_mul(cx.as_u64(body.operand(inst, 0))?),
            None => body.allocation(cx, inst)?.constant_size(cx),
        },
        ValueKind::Param(param) => cx.alloc_size(body.param_attributes(cx, param).type_of(cx, AttrKind::ByVal)?),
        _ => {
            let global = object.as_global()?;
            cx.definitive_initializer(global).and_then(|_| cx.alloc_size(cx[global].value_type))
        }
    }
}

/// Whether an object may lie at address zero of the address space of `pointer`.
pub fn is_null_valid(cx: &Context, body: &Body, pointer: Value) -> bool {
    lapidary_value_facts::Facts::new(cx, body).is_null_valid(body.type_of(cx, pointer))
}
