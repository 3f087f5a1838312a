//! Folding in a function whose `denormal-fp-math` is not that of IEEE 754.

use lapidary_ir::{ApFloat, Body, Constant, Context, Type};

use super::map_lanes;

/// Which side of an operation a value is on.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Input,
    Output,
}

/// `constant` as the function's arithmetic sees or gives it, unless that is only known when it runs.
pub(super) fn flush(cx: &Context, body: &Body, constant: Constant, side: Side) -> Option<Constant> {
    let is_subnormal = |lane: Constant| cx.as_float(lane).is_some_and(ApFloat::is_denormal);
    let ty = cx.type_of(constant);
    if !cx.scalar_type(ty).is_float() || !is_subnormal(constant) && !cx.constant_operands(constant).any(is_subnormal) {
        return Some(constant);
    }
    let attributes = body.function_attributes(cx);
    let own = attributes.string(cx, "denormal-fp-math-f32").filter(|_| cx.scalar_type(ty) == Type::FLOAT);
    let mut modes = own.or(attributes.string(cx, "denormal-fp-math")).unwrap_or_default().split(|&byte| byte == b',');
    let mode = match side {
        Side::Output => modes.next()?,
        Side::Input => modes.next_back()?,
    };
    map_lanes(cx, ty, &[constant], |lanes| match (cx.as_float(lanes[0]).filter(|float| float.is_denormal()), mode) {
        (None, _) | (_, b"" | b"ieee") => Some(lanes[0]),
        (Some(float), b"preserve-sign") => Some(cx.float(ApFloat::zero(float.format()).copy_sign(float))),
        (Some(float), b"positive-zero") => Some(cx.float(ApFloat::zero(float.format()))),
        _ => None,
    })
}
