//! Constant folding. `None` always means that the result is not known as a constant.

mod arithmetic;
mod casts;
mod compare;
mod elements;
mod float_intrinsics;
mod intrinsics;
mod memory;
mod subnormals;

use lapidary_ir::{
    AttrKind, Body, Constant, ConstantExpr, ConstantKind, Context, Detail, Flags, InstId, Intrinsic, Opcode, Operation,
    Type,
};
use smallvec::SmallVec;

pub use arithmetic::{binary, fneg, int_binary};
pub use casts::cast;
pub use compare::{fcmp, icmp, int_compare};
pub use elements::{extract_element, extract_value, insert_element, insert_value, select, shuffle};
pub use float_intrinsics::math;
pub use intrinsics::{int_intrinsic, intrinsic};
pub use memory::{gep, load, load_from};

use subnormals::{Side, flush};

use crate::shapes::MAX_LANES;

/// The lanes of a constant vector.
pub type Lanes = SmallVec<[Constant; 8]>;

/// How deep the constant expressions that folding makes may nest.
const MAX_NESTING: u32 = 6;

/// The result of `inst`, if all its operands are constants. Phis are not folded.
#[inline]
pub fn instruction(cx: &Context, body: &Body, inst: InstId) -> Option<Constant> {
    let operands = body.operands(inst);
    if !operands.iter().all(|operand| operand.is_constant()) {
        return None;
    }
    with_operands(cx, body, inst, &operands.iter().filter_map(|operand| operand.as_constant()).collect::<Lanes>())
}

/// The result that `inst` would have with these operands, a callee included.
pub fn with_operands(cx: &Context, body: &Body, inst: InstId, operands: &[Constant]) -> Option<Constant> {
    use Opcode::*;
    let (opcode, ty) = (body[inst].opcode, body[inst].ty);
    let called = body.intrinsic(cx, inst);
    let only_moves_bits = matches!(called, None | Some(Intrinsic::Fabs | Intrinsic::Copysign | Intrinsic::IsFpclass));
    let computes_floats =
        matches!(opcode, FAdd | FSub | FMul | FDiv | FRem | FCmp | FpExt | FpTrunc) || !only_moves_bits;
    let prepare = |operand, side| if computes_floats { flush(cx, body, operand, side) } else { Some(operand) };
    let operands =
        operands.iter().map(|&operand| prepare(recast(cx, operand), Side::Input)).collect::<Option<Lanes>>()?;
    let result = if opcode == Call {
        let call = body.call(inst).filter(|call| call.bundle_spans.is_empty() && !call.is_must_tail())?;
        let needs_environment =
            !only_moves_bits && call.has_function_attribute(cx, AttrKind::StrictFP) && cx.scalar_type(ty).is_float();
        intrinsic(cx, called.filter(|_| !needs_environment)?, ty, operands.get(..call.args.len())?)?
    } else {
        operation(cx, &body[inst], &operands)?
    };
    prepare(result, Side::Output)
}

/// `constant`, worked out if it is a bitcast that only the data layout decides.
fn recast(cx: &Context, constant: Constant) -> Constant {
    let source = cx.as_expr(constant).filter(|expr| expr.opcode == Opcode::BitCast).map(|expr| expr.operands[0]);
    source
        .and_then(|source| cast(cx, Opcode::BitCast, Flags::empty(), source, cx.type_of(constant)))
        .unwrap_or(constant)
}

/// The result of any operation but a call, with subnormals treated as IEEE 754 says.
pub fn operation(cx: &Context, operation: &Operation, operands: &[Constant]) -> Option<Constant> {
    use Opcode::*;
    let &Operation { opcode, flags, ty, detail } = operation;
    match (opcode, detail, operands) {
        (_, _, &[left, right]) if opcode.is_binary() => binary(cx, opcode, flags, left, right),
        (_, _, &[operand]) if opcode.is_cast() => cast(cx, opcode, flags, operand, ty),
        (ICmp, _, &[left, right]) if flags.contains(Flags::SAMESIGN) && differ_in_sign(cx, left, right) => {
            Some(cx.poison(ty))
        }
        (_, Detail::ICmp(predicate), &[left, right]) => icmp(cx, predicate, left, right),
        (_, Detail::FCmp(predicate), &[left, right]) => fcmp(cx, predicate, left, right),
        (_, Detail::Gep(source), _) => gep(cx, flags, source, operands, ty),
        (Load, Detail::Access(access), &[address]) if !access.volatile => load(cx, address, ty),
        (FNeg, _, &[operand]) => fneg(cx, operand),
        (Select, _, &[condition, then, otherwise]) => select(cx, condition, then, otherwise),
        (Freeze, _, &[operand]) => is_plain(cx, operand, 0).then_some(operand),
        (ExtractElement, _, &[vector, index]) => extract_element(cx, vector, index),
        (InsertElement, _, &[vector, lane, index]) => insert_element(cx, vector, lane, index),
        (ShuffleVector, _, &[left, right, mask]) => shuffle(cx, left, right, mask),
        (ExtractValue, _, [aggregate, indices @ ..]) => extract_value(cx, *aggregate, indices),
        (InsertValue, _, [aggregate, value, indices @ ..]) => insert_value(cx, *aggregate, *value, indices),
        _ => None,
    }
}

/// The lanes of a constant vector of a fixed, moderate length.
pub fn lanes(cx: &Context, vector: Constant) -> Option<Lanes> {
    let shape = cx.as_vector(cx.type_of(vector)).filter(|shape| !shape.scalable && shape.length <= MAX_LANES)?;
    (0..shape.length).map(|index| cx.element(vector, index.into())).collect()
}

/// Applies `fold` to each lane of `operands`, to make a constant of type `ty`. A scalar operand serves every lane.
pub fn map_lanes(
    cx: &Context,
    ty: Type,
    operands: &[Constant],
    mut fold: impl FnMut(&[Constant]) -> Option<Constant>,
) -> Option<Constant> {
    let Some(shape) = cx.as_vector(ty) else { return fold(operands) };
    if let Some(uniform) = operands.iter().map(|&operand| cx.splat_lane(operand)).collect::<Option<Lanes>>() {
        return Some(cx.splat(ty, fold(&uniform)?));
    }
    let lane = |operand: Constant, index| {
        if cx.type_of(operand).is_vector() { cx.element(operand, index) } else { Some(operand) }
    };
    let count = (!shape.scalable && shape.length <= MAX_LANES).then_some(u64::from(shape.length))?;
    let results =
        (0..count).map(|index| fold(&operands.iter().map(|&operand| lane(operand, index)).collect::<Option<Lanes>>()?));
    Some(cx.aggregate(ty, &results.collect::<Option<Lanes>>()?))
}

/// Whether no part of `constant` is undef, poison or an expression.
fn is_plain(cx: &Context, constant: Constant, depth: u32) -> bool {
    !matches!(cx.constant(constant), ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Expr(_))
        && cx.constant_operands(constant).all(|part| depth < MAX_NESTING && is_plain(cx, part, depth + 1))
}

/// An expression left for the linker, unless it would nest too deep.
fn expression(cx: &Context, ty: Type, expr: ConstantExpr) -> Option<Constant> {
    fn is_shallow(cx: &Context, operands: &[Constant], depth: u32) -> bool {
        let mut nested = operands.iter().filter_map(|&operand| cx.as_expr(operand));
        nested.all(|expr| depth < MAX_NESTING && is_shallow(cx, &expr.operands, depth + 1))
    }
    is_shallow(cx, &expr.operands, 1).then(|| cx.expr(ty, expr))
}

fn has_wrapped(flags: Flags, unsigned: impl FnOnce() -> bool, signed: impl FnOnce() -> bool) -> bool {
    flags.contains(Flags::NUW) && unsigned() || flags.contains(Flags::NSW) && signed()
}

fn differ_in_sign(cx: &Context, left: Constant, right: Constant) -> bool {
    cx.as_splat_int(left).zip(cx.as_splat_int(right)).is_some_and(|(a, b)| a.is_negative() != b.is_negative())
}
