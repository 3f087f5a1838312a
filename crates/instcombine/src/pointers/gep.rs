//! The canonical `getelementptr`: one index, of the index type, which counts bytes if it is constant.

use lapidary_alias::underlying_object;
use lapidary_ir::{Detail, Flags, InstId, Opcode, Type, Value};
use lapidary_value_facts::Gep;

use crate::{Combiner, Folded, changed, finished, replaced};

/// One that adds nothing, is poison, or gets back to a pointer that exists.
pub(crate) fn simplify(c: &mut Combiner, inst: InstId) -> Folded {
    let (cx, ty, element) = (c.cx, c[inst].ty, c[inst].source_type()?);
    let (&base, indices) = c.operands(inst).split_first()?;
    if base.is_local()
        && matches!(indices, [index] if index.as_small_int().is_some_and(|(_, it)| it != 0))
        && element == Type::I8
    {
        return None;
    }
    if c.operands(inst).iter().any(|&operand| cx.is_poison(operand)) {
        return replaced("gep-of-poison", cx.poison(ty));
    }
    if cx.is_undef(base) {
        return replaced("gep-of-undef", cx.undef(ty));
    }
    let adds_nothing = indices.iter().all(|&index| c.is_int(index, 0) || cx.is_undef(index))
        || indices.len() == 1 && cx.alloc_size(element) == Some(0);
    if adds_nothing && c.type_of(base) == ty {
        return replaced("gep-of-nothing", base);
    }
    let target = reached_pointer(c, inst)?;
    (underlying_object(cx, c, target) == underlying_object(cx, c, base)).then_some(())?;
    replaced("gep-of-difference", target)
}

/// The `bytes` of an index that is exactly `bytes / size`.
fn exact_dividend(c: &Combiner, index: Value, size: u64) -> Option<Value> {
    if size == 1 {
        return Some(index);
    }
    let quotient = index.as_inst().filter(|&inst| c[inst].flags.contains(Flags::EXACT))?;
    let [bytes, divisor] = c.args(quotient);
    let divisor = c.as_int(divisor)?.to_u64()?;
    let fits = match c[quotient].opcode {
        Opcode::SDiv | Opcode::UDiv => divisor == size,
        _ => size.is_power_of_two() && divisor == size.ilog2().into(),
    };
    fits.then_some(bytes)
}

/// The `q` of `p + (q - p)`, which has the address of `inst` but perhaps not its provenance.
pub(super) fn reached_pointer(c: &Combiner, inst: InstId) -> Option<Value> {
    let &[base, index] = c.operands(inst) else { return None };
    let opcode = c[index.as_inst()?].opcode;
    matches!(opcode, Opcode::Sub | Opcode::SDiv | Opcode::AShr).then_some(())?;
    let [to, from] = c.matches(exact_dividend(c, index, c.cx.alloc_size(c[inst].source_type()?)?)?, Opcode::Sub)?;
    let target = c.address_source(to).filter(|&target| c.type_of(target) == c[inst].ty)?;
    (c.address_source(from)? == base && c.type_of(index) == c.cx.index_type(c[inst].ty)).then_some(target)
}

pub(crate) fn canonicalize(c: &mut Combiner, inst: InstId) -> Folded {
    if c.constant_step(inst.into()).is_some() && c.type_of(c.operand(inst, 1)) == c.cx.index_type(c[inst].ty) {
        return None;
    }
    to_bytes(c, inst)
        .or_else(|| fit_indices(c, inst))
        .or_else(|| reduce_indices(c, inst))
        .or_else(|| absorb_index(c, inst))
}

/// Makes `inst` a step over `element` with these operands.
fn restate(c: &mut Combiner, inst: InstId, element: Type, operands: &[Value]) {
    c.edit(inst, |body| body.set_operands(inst, operands));
    c.operation_mut(inst).detail = Detail::Gep(element);
}

fn to_bytes(c: &mut Combiner, inst: InstId) -> Folded {
    let (&base, indices) = c.operands(inst).split_first()?;
    (c[inst].ty.is_pointer() && indices.iter().all(|index| index.is_constant())).then_some(())?;
    let offset = Gep::of(c.cx, Some(c), inst.into())?.constant_offset(c.cx)?;
    let bytes = c.int(c.cx.index_type(c[inst].ty), offset);
    restate(c, inst, Type::I8, &[base, bytes]);
    // Only a step from another step has more to gain.
    if c.defined_by(base, Opcode::Gep).is_some() || base.is_constant() || c.cx.is_zero(bytes) {
        return changed("gep-in-bytes");
    }
    infer_flags(c, inst);
    finished("gep-in-bytes")
}

/// Gives each index that is no field number the index type.
fn fit_indices(c: &mut Combiner, inst: InstId) -> Folded {
    let (cx, flags) = (c.cx, c[inst].flags);
    let wanted = cx.index_type(cx.scalar_type(c[inst].ty));
    let (mut outer, mut any) = (None::<Type>, false);
    for at in 1..c.operands(inst).len() {
        let index = c.operand(inst, at);
        let field = outer.filter(|ty| ty.is_struct()).and_then(|_| cx.as_splat_int(index)?.to_u64());
        outer = outer.map_or(c[inst].source_type(), |ty| cx.element_type(ty, field.unwrap_or(0)));
        let ty = cx.with_scalar_type(c.type_of(index), wanted);
        if field.is_none() && c.type_of(index) != ty {
            let fitted = match c.width(index) > wanted.int_width().unwrap_or(0) {
                true => c.cast_with(Opcode::Trunc, super::offset::arithmetic_flags(flags), index, ty),
                false => c.cast(Opcode::SExt, index, ty),
            };
            c.set_operand(inst, at, fitted);
            any = true;
        }
    }
    any.then(|| changed("gep-index-type"))?
}

/// Drops zero indices from either end, and splits what still has several.
fn reduce_indices(c: &mut Combiner, inst: InstId) -> Folded {
    let (cx, flags) = (c.cx, c[inst].flags);
    (c.operands(inst).len() > 2).then_some(())?;
    let gep = Gep::of(cx, Some(c), inst.into())?;
    let (last, others) = gep.indices.split_last()?;
    let is_zero = |&index: &Value| cx.is_zero(index) && !c.type_of(index).is_vector();
    if is_zero(last) {
        restate(c, inst, gep.source_type, &[&[gep.base], others].concat());
        return changed("gep-trailing-zero");
    }
    if is_zero(&others[0]) && !gep.source_type.is_struct() {
        let element = cx.element_type(gep.source_type, 0)?;
        let is_packed = gep.source_type.is_vector() && cx.size_in_bits(element)? != cx.alloc_size(element)? * 8;
        (!is_packed).then_some(())?;
        restate(c, inst, element, &[&[gep.base], &gep.indices[1..]].concat());
        return changed("gep-leading-zero");
    }
    let first = gep.indices.iter().position(|index| !is_zero(index))?;
    let (front, back) = gep.indices.split_at(first + 1);
    (!back.is_empty() && c[inst].ty.is_pointer()).then_some(())?;
    let into = |ty, &index: &Value| cx.element_type(ty, cx.as_u64(index).unwrap_or(0));
    let inner = front[1..].iter().try_fold(gep.source_type, into)?;
    let start = c.build(|b| b.gep(flags, gep.source_type, gep.base, front)).into();
    restate(c, inst, inner, &[&[start, c.int(cx.index_type(c[inst].ty), 0)], back].concat());
    changed("gep-split")
}

/// Takes a scaling or a sum out of the one index.
fn absorb_index(c: &mut Combiner, inst: InstId) -> Folded {
    let &[base, index] = c.operands(inst) else { return None };
    let (element, flags) = (c[inst].source_type()?, c[inst].flags);
    let source = index.as_inst().filter(|_| c[inst].ty.is_pointer())?;
    let size = c.cx.alloc_size(element)?;
    if let Some(target) = reached_pointer(c, inst) {
        let only_compares =
            |user: InstId| matches!(c[user].opcode, Opcode::ICmp | Opcode::PtrToInt | Opcode::PtrToAddr);
        if c.users(inst).take(16).enumerate().all(|(seen, user)| seen < 15 && only_compares(user)) {
            return replaced("gep-of-difference", target);
        }
    }
    if let Some(bytes) = exact_dividend(c, index, size).filter(|_| size > 1) {
        restate(c, inst, Type::I8, &[base, bytes]);
        // Only an unsigned quotient has a dividend that is as free of unsigned wrapping.
        let is_signed = matches!(c[source].opcode, Opcode::SDiv | Opcode::AShr);
        c.set_flags(inst, if is_signed { flags - Flags::NUW } else { flags });
        return changed("gep-of-quotient");
    }
    c.has_one_use(source).then_some(())?;
    match c[source].opcode {
        Opcode::Mul | Opcode::Shl if size > 1 && c.as_int(c.operand(source, 1)).is_some() => {
            let offset = c.build_offset(&c.gep(inst.into())?);
            restate(c, inst, Type::I8, &[base, offset]);
            changed("gep-of-product")
        }
        _ => {
            let ([first, second], sum_flags) = terms(c, source)?;
            let stays_unsigned = flags.contains(Flags::NUW) && sum_flags.contains(Flags::NUW);
            let only_advances = || {
                flags.contains(Flags::NUSW)
                    && sum_flags.contains(Flags::NSW)
                    && [first, second].iter().all(|&term| c.facts().is_non_negative(term))
            };
            let flags = if stays_unsigned || only_advances() { flags } else { Flags::empty() };
            let halfway = c.step(flags, element, base, first);
            replaced("gep-of-sum", c.step(flags, element, halfway, second))
        }
    }
}

/// Two values that add up to `sum`, and the flags of that addition. An extension is distributed over a constant term.
fn terms(c: &mut Combiner, sum: InstId) -> Option<([Value; 2], Flags)> {
    let as_sum = |c: &Combiner, inst: InstId| match c[inst].opcode {
        Opcode::Add => Some((c.args(inst), c[inst].flags)),
        Opcode::Or if c[inst].flags.contains(Flags::DISJOINT) => Some((c.args(inst), Flags::NSW | Flags::NUW)),
        _ => None,
    };
    let (opcode, ty) = (c[sum].opcode, c[sum].ty);
    if !matches!(opcode, Opcode::SExt | Opcode::ZExt) {
        return as_sum(c, sum);
    }
    let (narrow, flags) =
        as_sum(c, c.operand(sum, 0).as_inst()?).filter(|(terms, _)| c.cx.as_int(terms[1]).is_some())?;
    let is_signed = (opcode == Opcode::SExt || c[sum].flags.contains(Flags::NNEG)) && flags.contains(Flags::NSW);
    (is_signed || opcode == Opcode::ZExt && flags.contains(Flags::NUW)).then_some(())?;
    let wide = narrow.map(|term| c.resize(term, ty, is_signed));
    Some((wide, if is_signed { Flags::NSW } else { Flags::NSW | Flags::NUW }))
}

/// `inbounds` for a constant offset within an `alloca`, and `nuw` for what only advances.
pub(crate) fn infer_flags(c: &mut Combiner, inst: InstId) -> Folded {
    let mut flags = Some(c[inst].flags).filter(|flags| !flags.contains(Flags::INBOUNDS | Flags::NUW))?;
    let offset = c.constant_step(inst.into()).map(|(_, offset)| offset);
    if let Some(offset) = offset.filter(|_| !flags.contains(Flags::INBOUNDS)) {
        let (object, start) = c.facts().strip_constant_offsets(c.operand(inst, 0), true);
        let size = c.defined_by(object, Opcode::Alloca).and_then(|_| lapidary_alias::object_size(c.cx, c, object));
        let end = start.checked_add(offset).and_then(|end| u64::try_from(end).ok());
        flags.set(Flags::INBOUNDS - Flags::NUSW, start >= 0 && end.is_some() && end <= size);
        flags.set(Flags::NUSW, flags.intersects(Flags::INBOUNDS));
    }
    let only_advances = || match offset {
        Some(offset) => offset >= 0,
        None => c.operands(inst)[1..].iter().all(|&index| c.facts().is_non_negative(index)),
    };
    if flags.contains(Flags::NUSW) && !flags.contains(Flags::NUW) && only_advances() {
        flags |= Flags::NUW;
    }
    (flags != c[inst].flags).then_some(())?;
    c.set_flags(inst, flags);
    finished("gep-flags")
}
