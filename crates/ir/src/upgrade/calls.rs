//! Rewrites the calls of intrinsics whose parameters or results have changed.

use smallvec::SmallVec;

use super::intrinsics::Need;
use crate::{
    AttrKind, AttrList, AttrSet, Attribute, Body, Builder, CallInfo, Constant, Context, Flags, GlobalId, InstId,
    Intrinsic, Opcode, Position, Type, Value,
};

/// How a call of the old declaration becomes one of the new.
#[derive(Clone, Debug)]
pub(super) enum Rewrite {
    /// Only the callee changes.
    Same,
    Erase,
    /// These arguments are added.
    Append(SmallVec<[Constant; 2]>),
    /// The argument at this position is dropped, and becomes the `align` attribute of the pointers before it.
    Alignment(usize),
    /// The size is dropped, and the pointer must be an `alloca`.
    Lifetime(Intrinsic),
    /// The result was a named struct.
    Result,
    /// The sign of the offset chooses between two intrinsics.
    Splice,
}

/// The function with a reserved name that `inst` calls, with arguments of the right types.
pub(super) fn callee(cx: &Context, body: &Body, inst: InstId) -> Option<GlobalId> {
    let call = body.call(inst).filter(|_| body[inst].opcode == Opcode::Call)?;
    let function = call.callee.as_global().filter(|&it| cx[it].has_reserved_name())?;
    let signature =
        cx.as_function(cx[function].value_type).filter(|_| cx[function].value_type == call.info.function_type)?;
    call.args
        .iter()
        .map(|&argument| body.type_of(cx, argument))
        .eq(signature.params.iter().copied())
        .then_some(function)
}

/// The intrinsic that the call `inst` is to become, where that depends on its arguments.
pub(super) fn need(cx: &Context, body: &Body, inst: InstId, rewrite: &Rewrite) -> Option<Need> {
    match *rewrite {
        Rewrite::Lifetime(intrinsic) => Some((intrinsic, body[underlying_alloca(cx, body, body.operand(inst, 1))?].ty)),
        Rewrite::Splice if cx.as_i64(body.operand(inst, 2))? < 0 => Some((Intrinsic::VectorSpliceRight, body[inst].ty)),
        Rewrite::Splice => Some((Intrinsic::VectorSpliceLeft, body[inst].ty)),
        _ => None,
    }
}

/// Rewrites the call `inst`, whose [`callee`] is to be replaced by `new`. A call that is malformed stays as it is.
pub(super) fn rewrite(
    cx: &Context,
    body: &mut Body,
    inst: InstId,
    rewrite: &Rewrite,
    new: Option<GlobalId>,
) -> Option<()> {
    let (info, mut arguments) = body.call(inst).map(|call| (call.info, call.args.to_vec()))?;
    let need = need(cx, body, inst, rewrite).filter(|(intrinsic, ty)| intrinsic.function_type(cx, &[*ty]).is_some());
    let mut build = Builder::new(cx, body, Position::Before(inst));
    let replacement = match (rewrite, need) {
        (Rewrite::Append(more), _) => {
            arguments.extend(more.iter().map(|argument| argument.value()));
            let call = build.call(new?, &arguments);
            if cx[new?].intrinsic() != Some(Intrinsic::CoroEnd) {
                build.body.move_name(inst, call);
            } else if build.body.is_used(inst) {
                // It used to tell whether the coroutine had been resumed.
                let in_ramp = build.intrinsic(Intrinsic::CoroIsInRamp, &[], &[]);
                let resumed = build.binary(Opcode::Xor, Flags::empty(), in_ramp, Constant::TRUE);
                body.replace_all_uses(inst, resumed);
            }
            Some(call)
        }
        (&Rewrite::Alignment(position), _) => {
            let call = aligned_call(&mut build, info, new?, arguments, position)?;
            if position < 3 {
                body.set_attachments(call, body.attachments(inst));
                body.operation_mut(call).call_info_mut()?.tail = info.tail;
            }
            body.move_name(inst, call);
            Some(call)
        }
        (Rewrite::Lifetime(_), Some((intrinsic, ty))) => {
            let alloca = underlying_alloca(cx, build.body, arguments[1])?;
            Some(build.intrinsic(intrinsic, &[ty], &[alloca.into()]))
        }
        (Rewrite::Result, _) => Some(named_result(&mut build, inst, new?, &arguments)),
        (Rewrite::Splice, _) => {
            let (intrinsic, ty) = need?;
            arguments[2] = cx.int(Type::I32, cx.as_i64(arguments[2])?.abs()).into();
            Some(build.intrinsic(intrinsic, &[ty], &arguments))
        }
        _ => None,
    };
    if let Some(replacement) = replacement.filter(|&it| body[it].ty == body[inst].ty) {
        body.replace_all_uses(inst, replacement);
    }
    body.erase(cx, inst);
    Some(())
}

/// A call of `new` in which attributes state the alignment that was the argument at `position`.
fn aligned_call(
    build: &mut Builder<'_>,
    old: CallInfo,
    new: GlobalId,
    mut arguments: Vec<Value>,
    position: usize,
) -> Option<InstId> {
    let cx = build.cx;
    let bytes = cx.as_u64(arguments.remove(position)).filter(|bytes| *bytes == 0 || bytes.is_power_of_two())?;
    let is_masked = position < 3;
    let (mut attributes, pointers) = if is_masked {
        (AttrList::EMPTY, position - 1..position)
    } else {
        let params = [0, 1, 2, 4].map(|index| old.attributes.param(cx, index));
        let list = AttrList::new(cx, old.attributes.function(cx), AttrSet::EMPTY, &params);
        (list, 0..if cx[new].intrinsic() == Some(Intrinsic::Memset) { 1 } else { 2 })
    };
    // A gather or scatter with an alignment of zero had that of its lanes.
    let data =
        cx.as_function(old.function_type).map(|ty| if ty.result.is_void() { ty.params[0] } else { ty.result })?;
    let bytes = if bytes == 0 && is_masked { cx.abi_align(cx.scalar_type(data)).bytes() } else { bytes };
    for index in pointers {
        let set = attributes.param(cx, index).without(cx, AttrKind::Alignment);
        let set = if bytes == 0 { set } else { set.with(cx, Attribute::Int(AttrKind::Alignment, bytes)) };
        attributes = attributes.with_param(cx, index, set);
    }
    let call = build.call(new, &arguments);
    build.body.operation_mut(call).call_info_mut()?.attributes = attributes;
    Some(call)
}

/// A call of `new`, whose literal struct is copied into the named one that `old` gave.
fn named_result(build: &mut Builder<'_>, old: InstId, new: GlobalId, arguments: &[Value]) -> InstId {
    let (cx, operation) = (build.cx, *build.body[old]);
    let call = build.call(new, arguments);
    if let Some((new, old)) = build.body.operation_mut(call).call_info_mut().zip(operation.call_info()) {
        new.attributes = old.attributes;
    }
    let (mut whole, mut last) = (cx.poison(operation.ty).value(), call);
    for index in 0..cx.element_count(operation.ty).unwrap_or(0) as u32 {
        let field = build.extract_value(call, &[index]);
        last = build.insert_value(whole, field, &[index]);
        whole = last.into();
    }
    last
}

/// The `alloca` that `pointer` is, but for casts, offsets of zero and calls that return their argument.
fn underlying_alloca(cx: &Context, body: &Body, mut pointer: Value) -> Option<InstId> {
    // Unreachable code can hold a cycle of casts.
    for _ in 0..1000 {
        let inst = pointer.as_inst()?;
        pointer = match (body[inst].opcode, body.operands(inst)) {
            (Opcode::Alloca, _) => return Some(inst),
            (Opcode::BitCast | Opcode::AddrSpaceCast, &[source]) => source,
            (Opcode::Gep, [base, indices @ ..]) if indices.iter().all(|&index| cx.is_zero(index)) => *base,
            _ => body.call(inst)?.returned_argument(cx)?,
        };
    }
    None
}
