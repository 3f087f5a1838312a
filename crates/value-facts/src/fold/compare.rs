//! Comparisons.

use std::cmp::Ordering;

use lapidary_ir::{ApInt, Constant, Context, FloatPredicate, IntPredicate, Linkage, Opcode, Type, UnnamedAddr, Value};

use super::map_lanes;
use crate::non_zero::is_non_null_address;
use crate::strip_constant_offsets;

/// The result of comparing two integers.
#[inline]
pub fn int_compare(predicate: IntPredicate, a: &ApInt, b: &ApInt) -> bool {
    predicate.holds(if predicate.is_signed() { a.signed_cmp(b) } else { a.unsigned_cmp(b) })
}

fn compare(
    cx: &Context,
    left: Constant,
    right: Constant,
    holds: impl Fn(Constant, Constant) -> Option<bool>,
) -> Option<Constant> {
    map_lanes(cx, cx.with_scalar_type(cx.type_of(left), Type::I1), &[left, right], |lanes| {
        if lanes.iter().any(|&lane| cx.is_poison(lane)) {
            Some(cx.poison(Type::I1))
        } else {
            holds(lanes[0], lanes[1]).map(Constant::bool)
        }
    })
}

/// `icmp`
pub fn icmp(cx: &Context, predicate: IntPredicate, left: Constant, right: Constant) -> Option<Constant> {
    compare(cx, left, right, |left, right| match (number(cx, left), number(cx, right)) {
        (Some(a), Some(b)) => Some(int_compare(predicate, &a, &b)),
        _ if left == right || cx.is_undef(left) || cx.is_undef(right) => Some(predicate.holds(Ordering::Equal)),
        _ => compare_addresses(cx, predicate, address(cx, left)?, address(cx, right)?),
    })
}

/// `fcmp`
pub fn fcmp(cx: &Context, predicate: FloatPredicate, left: Constant, right: Constant) -> Option<Constant> {
    compare(cx, left, right, |left, right| {
        let is_undef = cx.is_undef(left) || cx.is_undef(right);
        Some(predicate.holds(if is_undef { None } else { cx.as_float(left)?.compare(cx.as_float(right)?) }))
    })
}

/// An integer, or the address of a pointer that was made from one.
fn number(cx: &Context, constant: Constant) -> Option<ApInt> {
    cx.as_int(constant).or_else(|| {
        let width = cx.data_layout().pointer_bits(cx.type_of(constant).address_space()?);
        match cx.as_expr(constant) {
            Some(expr) if expr.opcode == Opcode::IntToPtr => Some(cx.as_int(expr.operands[0])?.zext_or_trunc(width)),
            _ => cx.is_zero(constant).then(|| ApInt::zero(width)),
        }
    })
}

/// A pointer, or the one that an integer holds all of; zero stands for null.
fn address(cx: &Context, constant: Constant) -> Option<Constant> {
    let ty = cx.type_of(constant);
    if ty.is_pointer() || cx.is_zero(constant) {
        return Some(constant);
    }
    let pointer = cx.as_expr(constant).filter(|expr| expr.opcode == Opcode::PtrToInt)?.operands[0];
    (cx.pointer_int_type(cx.type_of(pointer)) == ty).then_some(pointer)
}

fn compare_addresses(cx: &Context, predicate: IntPredicate, left: Constant, right: Constant) -> Option<bool> {
    if predicate.is_signed() {
        return None;
    } else if cx.is_zero(right) {
        return is_non_null_address(cx, left).then(|| predicate.holds(Ordering::Greater));
    } else if cx.is_zero(left) {
        return is_non_null_address(cx, right).then(|| predicate.holds(Ordering::Less));
    }
    let [(a, from), (b, to)] =
        [left, right].map(|pointer| strip_constant_offsets(cx, None, pointer.into(), !predicate.is_equality()));
    if a == b {
        return Some(predicate.holds(from.cmp(&to)));
    }
    (predicate.is_equality() && is_inside_own_object(cx, a, from) && is_inside_own_object(cx, b, to))
        .then_some(predicate == IntPredicate::Ne)
}

/// Whether the address is strictly inside a global that shares its place with no other.
fn is_inside_own_object(cx: &Context, base: Value, offset: i64) -> bool {
    base.as_global().is_some_and(|id| {
        let global = &cx[id];
        let size = if global.as_variable().is_some() {
            cx.store_size(global.value_type)
        } else {
            global.as_function().map(|_| 1)
        };
        !cx.is_interposable(id)
            && global.linkage != Linkage::ExternWeak
            && global.unnamed_addr != Some(UnnamedAddr::Global)
            && u64::try_from(offset).is_ok_and(|offset| Some(offset) < size)
    })
}
