//! Binary operations and negation.

use lapidary_ir::{ApFloat, ApInt, Constant, ConstantExpr, Context, Flags, Opcode, Type};

use super::{expression, has_wrapped, map_lanes};
use crate::strip_constant_offsets;

/// The result of an integer binary operation, or `None` if it is poison or undefined.
#[inline]
pub fn int_binary(opcode: Opcode, flags: Flags, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    use Opcode::*;
    let amount = || Some(b.limited(a.width())).filter(|&amount| amount < a.width());
    let exact = flags.contains(Flags::EXACT);
    let (result, is_poison) = match opcode {
        Add => (a.add(b), has_wrapped(flags, || a.uadd_overflow(b).1, || a.sadd_overflow(b).1)),
        Sub => (a.sub(b), has_wrapped(flags, || a.ult(b), || a.ssub_overflow(b).1)),
        Mul => (a.mul(b), has_wrapped(flags, || a.umul_overflow(b).1, || a.smul_overflow(b).1)),
        SDiv | SRem if a.is_signed_min() && b.is_all_ones() => return None,
        UDiv => (a.udiv(b)?, exact && !a.urem(b)?.is_zero()),
        SDiv => (a.sdiv(b)?, exact && !a.srem(b)?.is_zero()),
        URem => (a.urem(b)?, false),
        SRem => (a.srem(b)?, false),
        Shl => {
            let amount = amount()?;
            (a.shl(amount), has_wrapped(flags, || a.ushl_overflow(amount).1, || a.sshl_overflow(amount).1))
        }
        LShr => (a.lshr(amount()?), exact && a.trailing_zeros() < amount()?),
        AShr => (a.ashr(amount()?), exact && a.trailing_zeros() < amount()?),
        And => (a.and(b), false),
        Or => (a.or(b), flags.contains(Flags::DISJOINT) && a.intersects(b)),
        Xor => (a.xor(b), false),
        _ => return None,
    };
    (!is_poison).then_some(result)
}

/// Any binary operation. Undefined behaviour folds to poison.
pub fn binary(cx: &Context, opcode: Opcode, flags: Flags, left: Constant, right: Constant) -> Option<Constant> {
    let ty = cx.type_of(left);
    map_lanes(cx, ty, &[left, right], |lanes| scalar_binary(cx, opcode, flags, lanes[0], lanes[1]))
}

fn scalar_binary(cx: &Context, opcode: Opcode, flags: Flags, left: Constant, right: Constant) -> Option<Constant> {
    let ty = cx.type_of(left);
    if let (Some(a), Some(b)) = (cx.as_int(left), cx.as_int(right)) {
        return Some(int_binary(opcode, flags, &a, &b).map_or_else(|| cx.poison(ty), |result| cx.ap_int(result)));
    }
    if cx.is_poison(left) || cx.is_poison(right) {
        return Some(cx.poison(ty));
    }
    if cx.is_undef(left) || cx.is_undef(right) {
        return Some(with_undef(cx, opcode, ty, left, right));
    }
    if !ty.is_float() {
        return symbolic(cx, opcode, ty, left, right);
    }
    let (a, b) = (cx.as_float(left)?, cx.as_float(right)?);
    let result = match opcode {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        _ => a % b,
    };
    let is_excluded =
        |x: ApFloat| flags.contains(Flags::NNAN) && x.is_nan() || flags.contains(Flags::NINF) && x.is_infinite();
    Some(if [a, b, result].into_iter().any(is_excluded) { cx.poison(ty) } else { cx.float(result) })
}

/// Picks a value for undef that makes the result a constant.
fn with_undef(cx: &Context, opcode: Opcode, ty: Type, left: Constant, right: Constant) -> Constant {
    use Opcode::*;
    match (opcode, ty.float_format()) {
        (Xor, _) if left == right => cx.zero(ty),
        (Add | Sub | Xor, _) => cx.undef(ty),
        _ if (opcode.is_division() || opcode.is_shift()) && cx.is_undef(right) => cx.poison(ty),
        _ if opcode.is_division() && cx.is_zero(right) => cx.poison(ty),
        _ if left == right => left,
        (_, Some(format)) => cx.float(ApFloat::nan(format)),
        (Or, _) => cx.int(ty, -1),
        _ => cx.zero(ty),
    }
}

/// An operation on addresses that only the linker knows.
fn symbolic(cx: &Context, opcode: Opcode, ty: Type, left: Constant, right: Constant) -> Option<Constant> {
    use Opcode::*;
    let (left, right) =
        if opcode.is_commutative() && cx.as_int(left).is_some() { (right, left) } else { (left, right) };
    let address = |integer: Constant| {
        let pointer = cx.as_expr(integer).filter(|expr| expr.opcode == PtrToInt)?.operands[0];
        let fits = cx.index_type(cx.type_of(pointer)).int_width() >= ty.int_width();
        fits.then(|| strip_constant_offsets(cx, None, pointer.into(), false))
    };
    match (opcode, cx.as_int(right).and_then(|number| number.to_i64())) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul | UDiv | SDiv, Some(1)) | (And, Some(-1)) => {
            Some(left)
        }
        (Mul | And, Some(0)) | (Or, Some(-1)) => Some(right),
        (Sub, None)
            if let Some(((base, from), (other, to))) = address(left).zip(address(right))
                && base == other =>
        {
            Some(cx.int(ty, from.checked_sub(to)?))
        }
        (Add | Sub | Xor, _) => expression(cx, ty, ConstantExpr::new(opcode, &[left, right])),
        _ => None,
    }
}

/// `fneg`
pub fn fneg(cx: &Context, operand: Constant) -> Option<Constant> {
    map_lanes(cx, cx.type_of(operand), &[operand], |lanes| {
        if cx.is_undef_or_poison(lanes[0]) { Some(lanes[0]) } else { Some(cx.float(-cx.as_float(lanes[0])?)) }
    })
}
