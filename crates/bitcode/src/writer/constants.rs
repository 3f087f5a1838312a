//! A block of constants.

use lapidary_ir::{ApInt, Constant, ConstantExpr, ConstantKind, Context, FloatFormat, Module, Opcode, Type};

use super::numbering::Order;
use super::{Abbreviations, Numbering};
use crate::bitstream::{Encoder, encode_signed};
use crate::codes::block;
use crate::codes::constant::*;
use crate::vocabulary::{CASTS, encode_binary, encode_flags};

/// The words of the unsigned `value`, without leading zeros. Gives their count.
pub(super) fn push_words(fields: &mut Vec<u64>, value: &ApInt) -> u64 {
    let count = value.active_bits().div_ceil(64).max(1) as usize;
    fields.extend(value.to_words().into_iter().take(count).map(|word| encode_signed(word as i64)));
    count as u64
}

/// The width and the bounds of a range.
pub(super) fn push_range(fields: &mut Vec<u64>, lower: &ApInt, upper: &ApInt) {
    fields.push(lower.width().into());
    if lower.width() <= 64 {
        fields.extend([lower, upper].map(|bound| encode_signed(bound.to_i64().unwrap_or(0))));
    } else {
        let counts = fields.len();
        fields.push(0);
        fields[counts] = push_words(fields, lower) | push_words(fields, upper) << 32;
    }
}

fn is_number(cx: &Context, constant: Constant) -> bool {
    matches!(cx.constant(constant), ConstantKind::Int(_) | ConstantKind::Float(_))
}

/// Whether an aggregate is an array or vector that can be stored as the bits of its elements.
fn is_data(cx: &Context, ty: Type, elements: &[Constant]) -> bool {
    let is_packable = |lane: Type| {
        matches!(lane.int_width(), Some(8 | 16 | 32 | 64))
            || lane.float_format().is_some_and(|format| format.bits() <= 64)
    };
    !ty.is_struct() && cx.element_type(ty, 0).is_some_and(is_packable) && elements.iter().all(|&it| is_number(cx, it))
}

/// `constant`, or the expression that it is written as if bitcode has no record for it.
fn lowered(module: &Module, constant: Constant) -> Constant {
    let (cx, ty) = (&module.cx, module.cx.type_of(constant));
    let expr = |opcode, operands: &[Constant]| cx.expr(ty, ConstantExpr::new(opcode, operands));
    match cx.constant(constant) {
        ConstantKind::BlockAddress(function, label)
            if module.body(function).and_then(|body| body.labelled_block(label)).is_none() =>
        {
            expr(Opcode::IntToPtr, &[cx.int(Type::I32, 1)])
        }
        ConstantKind::Splat(lane) if cx.is_scalable(ty) && !is_number(cx, lane) => {
            let first_lane = expr(Opcode::InsertElement, &[cx.poison(ty), lane, cx.int(Type::I64, 0)]);
            expr(Opcode::ShuffleVector, &[first_lane, cx.poison(ty), cx.zero(cx.with_scalar_type(ty, Type::I32))])
        }
        _ => constant,
    }
}

/// The constants that the record of `constant` refers to.
pub(super) fn operands(module: &Module, constant: Constant) -> impl DoubleEndedIterator<Item = Constant> {
    let cx = &module.cx;
    let has_operands = constant.stored_index().is_some()
        && match cx.constant(constant) {
            ConstantKind::Aggregate(elements) => !is_data(cx, cx.type_of(constant), elements),
            ConstantKind::Splat(lane) => !is_number(cx, lane),
            _ => true,
        };
    has_operands.then(|| cx.constant_operands(lowered(module, constant))).into_iter().flatten()
}

pub(super) fn write<'a>(
    out: &mut Encoder<'a>,
    numbering: &Numbering,
    abbreviations: &'a Abbreviations,
    constants: &Order<Constant>,
    number: impl Fn(Constant) -> u64,
) {
    if constants.items.is_empty() {
        return;
    }
    out.enter(block::CONSTANTS, &abbreviations.constants, &[]);
    let (mut current, mut fields) = (Type::I32, Vec::new());
    for &constant in &constants.items {
        let ty = numbering.cx.type_of(constant);
        // LLVM looks up the number of the initial type, so the first is always stated.
        if ty != current || constant == constants.items[0] {
            current = ty;
            out.record(SET_TYPE, &[numbering.ty(ty)]);
        }
        fields.clear();
        let code = push_constant(&mut fields, numbering, lowered(numbering.module, constant), &number);
        out.record(code, &fields);
    }
    out.leave();
}

/// Gives the code of the record.
fn push_constant(
    fields: &mut Vec<u64>,
    numbering: &Numbering,
    constant: Constant,
    number: &impl Fn(Constant) -> u64,
) -> u32 {
    let (cx, ty) = (numbering.cx, numbering.cx.type_of(constant));
    let mut with = |code, more: &[u64]| {
        fields.extend_from_slice(more);
        code
    };
    match cx.constant(constant) {
        _ if cx.is_zero(constant) => ZERO,
        ConstantKind::Zero | ConstantKind::Global(_) => ZERO,
        ConstantKind::Undef => UNDEF,
        ConstantKind::Poison => POISON,
        ConstantKind::Int(value) => match value.to_i64().filter(|_| value.width() <= 64) {
            Some(value) => with(INTEGER, &[encode_signed(value)]),
            None => {
                push_words(fields, &value);
                WIDE_INTEGER
            }
        },
        ConstantKind::Float(value) => match (value.format(), value.to_bits()) {
            (FloatFormat::X87, bits) => with(FLOAT, &[(bits >> 16) as u64, bits as u64 & 0xffff]),
            (FloatFormat::Quad | FloatFormat::PpcDouble, bits) => with(FLOAT, &[bits as u64, (bits >> 64) as u64]),
            (_, bits) => with(FLOAT, &[bits as u64]),
        },
        ConstantKind::Splat(lane) if is_number(cx, lane) => push_constant(fields, numbering, lane, number),
        ConstantKind::Splat(lane) => with(AGGREGATE, &vec![number(lane); cx.element_count(ty).unwrap_or(0) as usize]),
        ConstantKind::Bytes(bytes) => {
            let text = bytes.strip_suffix(&[0]).filter(|text| !text.contains(&0));
            fields.extend(text.unwrap_or(bytes).iter().map(|&byte| u64::from(byte)));
            if text.is_some() { C_STRING } else { STRING }
        }
        ConstantKind::Aggregate(elements) if is_data(cx, ty, elements) => {
            let bits = |element| cx.as_u64(element).or_else(|| Some(cx.as_float(element)?.to_bits() as u64));
            fields.extend(elements.iter().filter_map(|&element| bits(element)));
            DATA
        }
        ConstantKind::Aggregate(elements) => {
            fields.extend(elements.iter().map(|&element| number(element)));
            AGGREGATE
        }
        ConstantKind::BlockAddress(function, label) => with(
            BLOCK_ADDRESS,
            &[numbering.ty(ty), number(function.into()), numbering.block(function, label).unwrap_or(0)],
        ),
        ConstantKind::DsoLocalEquivalent(global) => {
            with(DSO_LOCAL_EQUIVALENT, &[numbering.ty(ty), number(global.into())])
        }
        ConstantKind::NoCfi(global) => with(NO_CFI, &[numbering.ty(ty), number(global.into())]),
        ConstantKind::PtrAuth(operands) => with(PTR_AUTH, &operands.map(number)),
        ConstantKind::InlineAsm(asm) => {
            let flags = [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.unwinds];
            fields.extend([
                numbering.ty(asm.function_type),
                flags.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag)),
            ]);
            for text in [asm.text, asm.constraints].map(|text| cx.bytes(text)) {
                fields.push(text.len() as u64);
                fields.extend(text.iter().map(|&byte| u64::from(byte)));
            }
            INLINE_ASM
        }
        ConstantKind::Expr(expr) => push_expr(fields, numbering, ty, expr, number),
    }
}

fn push_expr(
    fields: &mut Vec<u64>,
    numbering: &Numbering,
    ty: Type,
    expr: &ConstantExpr,
    number: &impl Fn(Constant) -> u64,
) -> u32 {
    let (cx, flags) = (numbering.cx, encode_flags(expr.opcode, expr.flags));
    let first_type = expr.operands.first().map_or(ty, |&first| cx.type_of(first));
    // With each code, one bit for each operand that its type comes before.
    let (code, typed) = match expr.opcode {
        Opcode::Gep => {
            fields.extend([numbering.ty(expr.source_type.unwrap_or(ty)), flags]);
            if let Some((start, end)) = expr.in_range {
                let width = cx.data_layout().index_bits(cx.scalar_type(first_type).address_space().unwrap_or(0));
                push_range(fields, &ApInt::from_i64(width, start), &ApInt::from_i64(width, end));
            }
            (if expr.in_range.is_some() { IN_RANGE_GEP } else { GEP }, -1)
        }
        Opcode::ExtractElement => (EXTRACT_ELEMENT, 0b11),
        Opcode::InsertElement => (INSERT_ELEMENT, 0b100),
        Opcode::ShuffleVector if first_type == ty => (SHUFFLE, 0),
        Opcode::ShuffleVector => (RESIZING_SHUFFLE, 0b1),
        opcode if opcode.is_cast() => {
            fields.push(CASTS.encode(opcode));
            (CAST, 0b1)
        }
        opcode => {
            fields.push(encode_binary(opcode));
            (BINARY, 0i8)
        }
    };
    for (index, &operand) in expr.operands.iter().enumerate() {
        fields.extend((typed >> index.min(7) & 1 == 1).then(|| numbering.ty(cx.type_of(operand))));
        fields.push(number(operand));
    }
    fields.extend((code == BINARY && flags != 0).then_some(flags));
    code
}
