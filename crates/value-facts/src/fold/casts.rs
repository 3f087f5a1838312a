//! Casts.

use lapidary_ir::{ApFloat, ApInt, Constant, ConstantExpr, Context, Flags, FloatFormat, Opcode, Type};

use super::{Lanes, expression, has_wrapped, lanes, map_lanes};
use crate::shapes::MAX_LANES;
use crate::strip_constant_offsets;

/// Any cast of `operand` to `ty`.
pub fn cast(cx: &Context, opcode: Opcode, flags: Flags, operand: Constant, ty: Type) -> Option<Constant> {
    let from = cx.type_of(operand);
    if opcode == Opcode::BitCast {
        if from == ty {
            return Some(operand);
        } else if from == Type::X86_AMX || ty == Type::X86_AMX {
            return None;
        } else if cx.with_scalar_type(from, Type::I1) != cx.with_scalar_type(ty, Type::I1) {
            return regroup(cx, operand, ty);
        }
    }
    map_lanes(cx, ty, &[operand], |lanes| scalar_cast(cx, opcode, flags, lanes[0], cx.scalar_type(ty)))
}

fn scalar_cast(cx: &Context, opcode: Opcode, flags: Flags, operand: Constant, ty: Type) -> Option<Constant> {
    use Opcode::*;
    let width = ty.int_width().unwrap_or(0);
    if cx.is_poison(operand) {
        return Some(cx.poison(ty));
    } else if cx.is_undef(operand) {
        // These cannot give every value of their type, so the result is not undef.
        return Some(if matches!(opcode, ZExt | SExt | UiToFp | SiToFp | FpExt) { cx.zero(ty) } else { cx.undef(ty) });
    } else if cx.is_zero(operand) && opcode != AddrSpaceCast {
        return Some(cx.zero(ty));
    }
    let result = match (opcode, cx.as_int(operand), cx.as_float(operand)) {
        (ZExt | UiToFp, Some(int), _) if flags.contains(Flags::NNEG) && int.is_negative() => None,
        (Trunc, Some(int), _)
            if has_wrapped(flags, || int.active_bits() > width, || int.significant_bits() > width) =>
        {
            None
        }
        (Trunc | ZExt, Some(int), _) => Some(cx.ap_int(int.zext_or_trunc(width))),
        (SExt, Some(int), _) => Some(cx.ap_int(int.sext_or_trunc(width))),
        (UiToFp | SiToFp, Some(int), _) => {
            Some(cx.float(ApFloat::from_int(ty.float_format()?, &int, opcode == SiToFp).0))
        }
        (FpToUi | FpToSi, _, Some(float)) => float.to_int(width, opcode == FpToSi).map(|(int, _)| cx.ap_int(int)),
        (FpTrunc | FpExt, _, Some(float)) => Some(cx.float(float.convert(ty.float_format()?).0)),
        (BitCast, ..) => Some(from_bits(cx, ty, &to_bits(cx, operand)?)?),
        (Trunc | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast, ..) => Some(symbolic(cx, opcode, operand, ty)?),
        _ => return None,
    };
    Some(result.unwrap_or_else(|| cx.poison(ty)))
}

/// A cast of an address that only the linker knows.
fn symbolic(cx: &Context, opcode: Opcode, operand: Constant, ty: Type) -> Option<Constant> {
    use Opcode::*;
    let from = cx.type_of(operand);
    let is_flat = |pointer: Type| {
        pointer.address_space().is_some_and(|space| !cx.data_layout().is_non_integral(space))
            && cx.index_type(pointer) == cx.pointer_int_type(pointer)
    };
    match (opcode, cx.as_expr(operand).map(|expr| (expr.opcode, expr.operands[0]))) {
        (PtrToInt | PtrToAddr, Some(_)) if is_flat(from) => {
            let (base, offset) = strip_constant_offsets(cx, None, operand.into(), false);
            let width = cx.pointer_int_type(from).int_width()?;
            let number =
                cx.as_expr(base).filter(|expr| expr.opcode == IntToPtr).and_then(|expr| cx.as_int(expr.operands[0]));
            if let Some(number) = number.or_else(|| cx.is_zero(base).then(|| ApInt::zero(width))) {
                return Some(cx.ap_int(number.zext_or_trunc(width).add_i64(offset).zext_or_trunc(ty.int_width()?)));
            }
        }
        (IntToPtr, Some((PtrToInt, pointer))) if cx.type_of(pointer) == ty && from == cx.pointer_int_type(ty) => {
            return Some(pointer);
        }
        (IntToPtr, None)
            if is_flat(ty)
                && let Some(number) = cx.as_int(operand) =>
        {
            let address = cx.ap_int(number.zext_or_trunc(cx.pointer_int_type(ty).int_width()?));
            return if cx.is_zero(address) {
                Some(cx.zero(ty))
            } else {
                expression(cx, ty, ConstantExpr::new(opcode, &[address]))
            };
        }
        (Trunc, Some((inner @ (Trunc | PtrToInt), source))) => {
            return expression(cx, ty, ConstantExpr::new(inner, &[source]));
        }
        _ => {}
    }
    expression(cx, ty, ConstantExpr::new(opcode, &[operand]))
}

/// The encoding of a scalar number. That of `ppc_fp128` depends on the target.
pub(super) fn to_bits(cx: &Context, scalar: Constant) -> Option<ApInt> {
    let float = || cx.as_float(scalar).filter(|float| float.format() != FloatFormat::PpcDouble);
    cx.as_int(scalar).or_else(|| float().map(|float| ApInt::from_u128(float.format().bits(), float.to_bits())))
}

/// The scalar number of type `ty` that `bits` encode.
pub(super) fn from_bits(cx: &Context, ty: Type, bits: &ApInt) -> Option<Constant> {
    match ty.float_format() {
        Some(FloatFormat::PpcDouble) => None,
        Some(format) => Some(cx.float(ApFloat::from_bits(format, bits.low_u128()))),
        None => ty.is_integer().then(|| cx.ap_int(bits.clone())),
    }
}

/// A bitcast that changes the number of lanes.
fn regroup(cx: &Context, operand: Constant, ty: Type) -> Option<Constant> {
    if cx.is_poison(operand) {
        return Some(cx.poison(ty));
    } else if cx.is_undef(operand) {
        return Some(cx.undef(ty));
    } else if cx.is_zero(operand) {
        return Some(cx.zero(ty));
    }
    let (from, to) = (cx.type_of(operand), cx.scalar_type(ty));
    let mut sources = if from.is_vector() { lanes(cx, operand)? } else { Lanes::from_slice(&[operand]) };
    let total = u32::try_from(cx.size_in_bits(ty)?).ok().filter(|&total| total <= 64 * MAX_LANES)?;
    let (source_width, width) = (total / sources.len() as u32, cx.size_in_bits(to)? as u32);
    let big_endian = cx.data_layout().is_big_endian();
    if big_endian {
        sources.reverse();
    }
    let mut all = ApInt::zero(total);
    for (&source, at) in sources.iter().zip(0..).filter(|(source, _)| !cx.is_undef_or_poison(**source)) {
        all = all.or(&to_bits(cx, source)?.zext_or_trunc(total).shl(at * source_width));
    }
    let result = |start: u32| {
        let covering = &sources[(start / source_width) as usize..(start + width).div_ceil(source_width) as usize];
        match () {
            () if covering.iter().any(|&source| cx.is_poison(source)) => Some(cx.poison(to)),
            () if covering.iter().all(|&source| cx.is_undef(source)) => Some(cx.undef(to)),
            () => from_bits(cx, to, &all.extract_bits(start, width)),
        }
    };
    let mut results = (0..total).step_by(width as usize).map(result).collect::<Option<Lanes>>()?;
    if big_endian {
        results.reverse();
    }
    Some(if ty.is_vector() { cx.aggregate(ty, &results) } else { results[0] })
}
