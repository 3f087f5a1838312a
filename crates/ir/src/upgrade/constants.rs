//! The folds that LLVM applies to a constant expression as it reads one.

use crate::{ApFloat, ApInt, Constant, ConstantExpr, Context, FloatFormat, Opcode, Type};

/// The constant that the well-typed expression `expr` of type `ty` is.
///
/// This removes what typed pointers leave behind (casts between equal types, and indices that are all zero), and
/// computes operations on plain numbers.
pub fn constant_expression(cx: &Context, ty: Type, expr: ConstantExpr) -> Constant {
    fold(cx, ty, &expr).unwrap_or_else(|| cx.expr(ty, expr))
}

fn fold(cx: &Context, ty: Type, expr: &ConstantExpr) -> Option<Constant> {
    let (&first, rest) = expr.operands.split_first()?;
    let is_vector_operation = matches!(expr.opcode, Opcode::InsertElement | Opcode::ShuffleVector);
    if cx.is_poison(first) && !is_vector_operation {
        return Some(cx.poison(ty));
    }
    match (expr.opcode, rest) {
        (opcode, _) if cx.is_undef(first) && (opcode.is_cast() || opcode == Opcode::Gep) => Some(cx.undef(ty)),
        (opcode, []) if opcode.is_cast() => fold_cast(cx, opcode, first, ty),
        (Opcode::Gep, indices) => {
            let stays = indices.iter().all(|&index| cx.is_zero(index) || cx.is_undef_or_poison(index));
            (stays && expr.in_range.is_none() && cx.type_of(first) == ty).then_some(first)
        }
        (Opcode::Add | Opcode::Sub | Opcode::Xor, &[second]) if cx.is_zero(second) => Some(first),
        (Opcode::Add, &[second]) => Some(cx.ap_int(cx.as_int(first)?.add(&cx.as_int(second)?))),
        (Opcode::Sub, &[second]) => Some(cx.ap_int(cx.as_int(first)?.sub(&cx.as_int(second)?))),
        (Opcode::Xor, &[second]) => Some(cx.ap_int(cx.as_int(first)?.xor(&cx.as_int(second)?))),
        (Opcode::ExtractElement, &[index]) => cx.element(first, cx.as_u64(index)?),
        // How a splat was written before LLVM 18.
        (Opcode::ShuffleVector, &[other, mask]) if cx.is_zero(mask) && cx.type_of(first) == ty => {
            let insert = cx.as_expr(first).filter(|insert| insert.opcode == Opcode::InsertElement)?;
            let [vector, lane, index] = insert.operands[..] else { return None };
            let is_number = cx.as_int(lane).is_some() || cx.as_float(lane).is_some();
            let is_canonical = cx.is_poison(vector) && cx.is_poison(other) && cx.type_of(index) == Type::I64;
            (cx.is_zero(index) && (is_number || is_canonical && cx.is_scalable(ty))).then(|| cx.splat(ty, lane))
        }
        _ => None,
    }
}

fn fold_cast(cx: &Context, opcode: Opcode, value: Constant, ty: Type) -> Option<Constant> {
    // The halves of `ppc_fp128` are in an order that depends on the target.
    let is_plain = |format: &FloatFormat| *format != FloatFormat::PpcDouble;
    match opcode {
        Opcode::AddrSpaceCast => None,
        _ if cx.type_of(value) == ty => Some(value),
        _ if cx.is_zero(value) && ty != Type::X86_AMX && !ty.is_target() => Some(cx.zero(ty)),
        Opcode::Trunc => Some(cx.ap_int(cx.as_int(value)?.zext_or_trunc(ty.int_width()?))),
        Opcode::BitCast if ty.is_float() => {
            Some(cx.float(ApFloat::from_bits(ty.float_format().filter(is_plain)?, cx.as_int(value)?.low_u128())))
        }
        Opcode::BitCast => {
            let float = cx.as_float(value).filter(|float| is_plain(&float.format()))?;
            Some(cx.ap_int(ApInt::from_u128(ty.int_width()?, float.to_bits())))
        }
        _ => None,
    }
}
