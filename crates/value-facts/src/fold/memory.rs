//! Addresses, and loads from constant globals.

use lapidary_ir::{
    ApInt, Constant, ConstantExpr, ConstantKind, Context, Flags, GlobalKind, Linkage, Opcode, Type, Value,
};

use super::casts::{from_bits, to_bits};
use super::{Lanes, MAX_NESTING, cast, expression, map_lanes};
use crate::{Gep, strip_constant_offsets};

/// The largest value that is put together from the bytes of others.
const MAX_REINTERPRETED: u64 = 256;

/// `getelementptr` of `operands`, the base first, with a result of type `ty`. A known offset is stated in bytes.
pub fn gep(cx: &Context, flags: Flags, source_type: Type, operands: &[Constant], ty: Type) -> Option<Constant> {
    map_lanes(cx, ty, operands, |operands| scalar_gep(cx, flags, source_type, operands))
}

fn scalar_gep(cx: &Context, mut flags: Flags, source_type: Type, operands: &[Constant]) -> Option<Constant> {
    let (&(mut base), indices) = operands.split_first()?;
    let ty = cx.type_of(base);
    if operands.iter().any(|&operand| cx.is_poison(operand)) {
        return Some(cx.poison(ty));
    } else if cx.is_undef(base) || indices.iter().all(|&index| cx.is_zero(index) || cx.is_undef(index)) {
        return Some(base);
    }
    let index_type = cx.index_type(ty);
    let whole =
        Gep { base: base.into(), flags, source_type, indices: indices.iter().map(|&index| index.into()).collect() };
    let Some(mut offset) = whole.constant_offset(cx) else {
        let expr = ConstantExpr { flags, source_type: Some(source_type), ..ConstantExpr::new(Opcode::Gep, operands) };
        return expression(cx, ty, expr).filter(|_| !cx.is_scalable(source_type));
    };
    if let Some(inner) =
        Gep::of(cx, None, base.into()).filter(|_| cx.as_expr(base).is_some_and(|expr| expr.in_range.is_none()))
        && let Some(sum) = inner.constant_offset(cx).and_then(|first| first.checked_add(offset))
    {
        (base, offset, flags) = (inner.base.as_constant()?, sum, flags & inner.flags);
        if !flags.contains(Flags::INBOUNDS) {
            flags -= Flags::NUSW;
        }
    }
    let offset = ApInt::from_i64(index_type.int_width()?, offset);
    if offset.is_zero() {
        return Some(base);
    }
    let variable = base
        .as_global()
        .map(|global| &cx[global])
        .filter(|global| global.as_variable().is_some() && global.linkage != Linkage::ExternWeak);
    if !offset.is_negative() && variable.is_some_and(|global| offset.to_u64() <= cx.store_size(global.value_type)) {
        flags |= Flags::INBOUNDS;
    }
    if flags.contains(Flags::NUSW) && !offset.is_negative() {
        flags |= Flags::NUW;
    }
    let operands = [base, cx.ap_int(offset)];
    expression(cx, ty, ConstantExpr { flags, source_type: Some(Type::I8), ..ConstantExpr::new(Opcode::Gep, &operands) })
}

/// A load of type `ty` from within a constant global.
pub fn load(cx: &Context, address: Constant, ty: Type) -> Option<Constant> {
    let (mut base, mut offset): (Value, i64) = (address.into(), 0);
    for _ in 0..MAX_NESTING {
        let (stripped, more) = strip_constant_offsets(cx, None, base, false);
        let global = stripped.as_global()?;
        offset = offset.checked_add(more)?;
        match &cx[global].kind {
            GlobalKind::Alias(aliasee) if !cx.is_interposable(global) => base = (*aliasee).into(),
            GlobalKind::Variable(variable) if variable.constant => {
                let initializer = cx.definitive_initializer(global)?;
                let size = cx.alloc_size(cx.type_of(initializer))?;
                let inside = u64::try_from(offset).ok().filter(|&offset| offset < size);
                return inside.map_or_else(
                    || Some(cx.poison(ty)).filter(|_| cx.store_size(ty) > Some(0)),
                    |offset| load_from(cx, initializer, offset, ty),
                );
            }
            _ => return None,
        }
    }
    None
}

/// A load of type `ty` at `offset` bytes into memory that holds `contents`.
pub fn load_from(cx: &Context, mut contents: Constant, mut offset: u64, ty: Type) -> Option<Constant> {
    if offset == 0 && cx.type_of(contents) == ty {
        return Some(contents);
    }
    let size = cx.store_size(ty)?;
    let fits = |contents: Constant, offset: u64| {
        offset.checked_add(size).is_some_and(|end| Some(end) <= cx.store_size(cx.type_of(contents)))
    };
    if !fits(contents, offset)
        || matches!(cx.kind_of(ty), lapidary_ir::TypeKind::Target(_) | lapidary_ir::TypeKind::X86Amx)
    {
        return None;
    }
    // Narrow down to the smallest element that holds all the bytes.
    while let Some((element, start)) =
        element_at(cx, contents, offset).filter(|&(element, start)| fits(element, offset - start))
    {
        (contents, offset) = (element, offset - start);
        if offset == 0 && cx.type_of(contents) == ty {
            return Some(contents);
        }
    }
    let held = cx.type_of(contents);
    match cx.constant(contents) {
        ConstantKind::Poison => Some(cx.poison(ty)),
        ConstantKind::Undef => Some(cx.undef(ty)),
        _ if cx.is_zero(contents) && cx.size_in_bits(held)?.is_multiple_of(8) => Some(cx.zero(ty)),
        _ if held.is_pointer() && ty == cx.pointer_int_type(held) && is_integral(cx, held) => {
            cast(cx, Opcode::PtrToInt, Flags::empty(), contents, ty)
        }
        _ if size <= MAX_REINTERPRETED => {
            let mut bytes = vec![0; size as usize];
            read_bytes(cx, contents, offset, &mut bytes, 0)?;
            from_bytes(cx, ty, &bytes, 0)
        }
        _ => None,
    }
}

fn is_integral(cx: &Context, pointer: Type) -> bool {
    pointer.address_space().is_some_and(|space| !cx.data_layout().is_non_integral(space))
}

/// Where element `index` of an aggregate or vector type starts.
fn element_offset(cx: &Context, ty: Type, index: u64) -> Option<u64> {
    let element = cx.element_type(ty, index)?;
    match () {
        () if ty.is_struct() => cx.field_offset(ty, index),
        () if ty.is_vector() => {
            cx.size_in_bits(element).filter(|bits| bits.is_multiple_of(8))?.checked_mul(index).map(|bits| bits / 8)
        }
        () => cx.alloc_size(element)?.checked_mul(index),
    }
}

fn index_at(cx: &Context, ty: Type, offset: u64) -> Option<u64> {
    if ty.is_struct() { cx.field_at_offset(ty, offset) } else { offset.checked_div(element_offset(cx, ty, 1)?) }
}

/// The element of `aggregate` that starts last at or before `offset`, and where it starts.
fn element_at(cx: &Context, aggregate: Constant, offset: u64) -> Option<(Constant, u64)> {
    let ty = cx.type_of(aggregate);
    let index = index_at(cx, ty, offset)?;
    Some((cx.element(aggregate, index)?, element_offset(cx, ty, index)?))
}

/// Copies the bytes of `contents` from `offset` on over the zeros in `bytes`. Padding and undef stay zero.
fn read_bytes(cx: &Context, contents: Constant, offset: u64, bytes: &mut [u8], depth: u32) -> Option<()> {
    let ty = cx.type_of(contents);
    if cx.is_zero(contents) || cx.is_undef_or_poison(contents) {
        return Some(());
    }
    let Some(count) = cx.element_count(ty) else {
        let number = cx.as_expr(contents).filter(|expr| expr.opcode == Opcode::IntToPtr && is_integral(cx, ty));
        let bits = to_bits(cx, number.map_or(contents, |expr| expr.operands[0]))?;
        let mut own = (Some(bits.width().into()) == cx.size_in_bits(ty) && bits.width().is_multiple_of(8))
            .then(|| bits.to_le_bytes())?;
        if cx.data_layout().is_big_endian() {
            own.reverse();
        }
        bytes.iter_mut().zip(own.into_iter().skip(offset as usize)).for_each(|(byte, own)| *byte = own);
        return Some(());
    };
    for index in index_at(cx, ty, offset).filter(|_| depth < 4 * MAX_NESTING)?..count {
        let start = element_offset(cx, ty, index)?;
        let Some(rest) = bytes.get_mut(start.saturating_sub(offset) as usize..).filter(|rest| !rest.is_empty()) else {
            break;
        };
        read_bytes(cx, cx.element(contents, index)?, offset.saturating_sub(start), rest, depth + 1)?;
    }
    Some(())
}

fn from_bytes(cx: &Context, ty: Type, bytes: &[u8], depth: u32) -> Option<Constant> {
    if let Some(count) = cx.element_count(ty) {
        let element = |index| {
            from_bytes(
                cx,
                cx.element_type(ty, index)?,
                bytes.get(element_offset(cx, ty, index)? as usize..)?,
                depth + 1,
            )
        };
        let count = (depth < MAX_NESTING && count <= MAX_REINTERPRETED).then_some(count)?;
        return Some(cx.aggregate(ty, &(0..count).map(element).collect::<Option<Lanes>>()?));
    }
    let width = cx.size_in_bits(ty).filter(|bits| bits.is_multiple_of(8))?;
    let mut own = bytes.get(..width as usize / 8)?.to_vec();
    if cx.data_layout().is_big_endian() {
        own.reverse();
    }
    let bits = ApInt::from_le_bytes(width as u32, &own);
    if is_integral(cx, ty) {
        cast(cx, Opcode::IntToPtr, Flags::empty(), cx.ap_int(bits), ty)
    } else {
        from_bits(cx, ty, &bits)
    }
}
