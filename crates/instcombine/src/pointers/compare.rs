//! Comparisons of pointers, and of their addresses.

use lapidary_alias::{
    UseCapture, captures_with, is_null_valid, object_size, underlying_object, underlying_objects, use_capture,
};
use lapidary_ir::{AllocKind, AttrKind, Flags, InstId, IntPredicate, Intrinsic, Opcode, Use, Value};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

/// How many uses of an `alloca` are looked at to see that its address is never learnt.
const MAX_USES: usize = 128;

/// Pointers at known places in one object, or within different objects.
pub(crate) fn simplify(c: &mut Combiner, compare: InstId) -> Folded {
    let (predicate, left, right) = c.as_icmp(compare.into())?;
    (c.type_of(left).is_pointer() && !c.cx.is_zero(right)).then_some(())?;
    let strip = |inbounds_only| [left, right].map(|pointer| c.facts().strip_constant_offsets(pointer, inbounds_only));
    let [a, b] = Some(strip(false)).filter(|[a, b]| a == b || predicate.is_equality()).unwrap_or_else(|| strip(true));
    let result = match () {
        () if a == b => predicate.holds(std::cmp::Ordering::Equal),
        () if predicate.is_signed() => return None,
        () if a.0 == b.0 => predicate.holds(a.1.cmp(&b.1)),
        () if predicate.is_equality() && are_within_different_objects(c, a, b) => predicate == IntPredicate::Ne,
        () => return None,
    };
    replaced("compare-known-pointers", c.int(c[compare].ty, result.into()))
}

fn are_within_different_objects(c: &Combiner, a: (Value, i64), b: (Value, i64)) -> bool {
    let is_inside = |(object, offset): (Value, i64)| {
        u64::try_from(offset).is_ok_and(|offset| object_size(c.cx, c, object).is_some_and(|size| offset < size))
    };
    // Slots with lifetime markers, and those made in a loop, can share their storage with others.
    let is_frame = |object: Value| object.as_param().is_some() || c.defined_by(object, Opcode::Alloca).is_some();
    let may_be_reused = |object: Value| {
        let is_marker = |(seen, user)| seen == MAX_USES || c.intrinsic(c.cx, user) == Some(Intrinsic::LifetimeStart);
        object.as_inst().is_some_and(|slot| c.block_of(slot) != c.entry() || c.users(slot).enumerate().any(is_marker))
    };
    (is_frame(a.0) || is_frame(b.0)) && is_inside(a) && is_inside(b) && !(may_be_reused(a.0) && may_be_reused(b.0))
}

pub(crate) fn fold(c: &mut Combiner, compare: InstId) -> Folded {
    let (predicate, left, right) = c.as_icmp(compare.into())?;
    if !c.cx.scalar_type(c.type_of(left)).is_pointer() {
        return compare_addresses(c, predicate, left, right);
    }
    for (index, side) in [left, right].into_iter().enumerate() {
        if let Some(target) = c.defined_by(side, Opcode::Gep).and_then(|gep| super::gep::reached_pointer(c, gep)) {
            c.set_operand(compare, index, target);
            return changed("compare-reached-pointer");
        }
    }
    c.attempt(|c| compare_sources(c, predicate, left, right))
        .or_else(|| compare_with_null(c, predicate, left, right))
        .or_else(|| compare_offsets(c, predicate, left, right))
        .or_else(|| compare_bases(c, predicate, left, right))
        .or_else(|| compare_hidden_slot(c, predicate, [left, right]))
}

/// Whole addresses compare as their pointers do.
fn compare_addresses(c: &mut Combiner, predicate: IntPredicate, left: Value, right: Value) -> Folded {
    let pointer = c.address_source(left).filter(|_| left.is_local())?;
    let ty = c.type_of(pointer);
    (c.is_plain_address(pointer) && c.type_of(left) == c.cx.pointer_int_type(ty)).then_some(())?;
    let other = match (c.address_source(right), right.as_constant()) {
        (Some(other), _) if c.type_of(other) == ty => other,
        (_, Some(number)) => fold::cast(c.cx, Opcode::IntToPtr, Flags::empty(), number, ty)?.into(),
        _ => return None,
    };
    replaced("compare-addresses", c.icmp(predicate, pointer, other))
}

/// Pointers made from integers compare as those do.
fn compare_sources(c: &mut Combiner, predicate: IntPredicate, left: Value, right: Value) -> Folded {
    let [number] = c.matches(left, Opcode::IntToPtr)?;
    let ty = c.type_of(number);
    (c.is_plain_address(left) && ty == c.cx.pointer_int_type(c.type_of(left))).then_some(())?;
    let other = match (c.matches(right, Opcode::IntToPtr), right.as_constant()) {
        (Some([other]), _) if c.type_of(other) == ty => other,
        (_, Some(pointer)) => Some(fold::cast(c.cx, Opcode::PtrToInt, Flags::empty(), pointer, ty)?.into())
            .filter(|&it| c.is_immediate(it))?,
        _ => return None,
    };
    replaced("compare-made-pointers", c.icmp(predicate, number, other))
}

/// A step within an object is null only if its base is.
fn compare_with_null(c: &mut Combiner, predicate: IntPredicate, left: Value, right: Value) -> Folded {
    (predicate.is_equality() && c.cx.is_zero(right) && !is_null_valid(c.cx, c, left)).then_some(())?;
    let inst = left.as_inst()?;
    let keeps_null = c[inst].flags.contains(Flags::INBOUNDS)
        || matches!(c.intrinsic(c.cx, inst), Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup));
    let base = Some(c.operand(inst, 0)).filter(|&base| keeps_null && c.type_of(base) == c.type_of(left))?;
    replaced("compare-base-with-null", c.icmp(predicate, base, right))
}

/// Pointers with a common base compare as their offsets do.
fn compare_offsets(c: &mut Combiner, predicate: IntPredicate, left: Value, right: Value) -> Folded {
    [left, right].iter().any(|&side| c.defined_by(side, Opcode::Gep).is_some()).then_some(())?;
    let [to_left, to_right] = c.paths_from_common_base([left, right]).filter(|_| !predicate.is_signed())?;
    let flags = to_left.flags & to_right.flags;
    let predicate = match () {
        () if predicate.is_equality() || flags.contains(Flags::NUW) => predicate,
        () if flags.contains(Flags::NUSW) => predicate.signed(),
        () => return None,
    };
    (to_left.variable_steps(c) + to_right.variable_steps(c) <= 3).then_some(())?;
    // Like steps that cannot wrap compare as their indices do, whatever they are scaled by.
    if let Some((a, b)) = c.gep(left).zip(c.gep(right))
        && let ([first], [second]) = (&a.indices[..], &b.indices[..])
        && (a.base, a.source_type) == (b.base, b.source_type)
        && [first, second].iter().all(|&&index| c.type_of(index) == c.cx.index_type(c.type_of(left)))
        && !flags.is_empty()
        && c.cx.alloc_size(a.source_type) > Some(0)
    {
        return replaced("compare-indices", c.icmp(predicate, *first, *second));
    }
    let ty = c.cx.index_type(c.type_of(left));
    let [a, b] = [to_left, to_right].map(|path| path.offset(c, ty));
    replaced("compare-offsets", c.icmp(predicate, a, b))
}

/// Equal steps from two bases compare as the bases do.
fn compare_bases(c: &mut Combiner, predicate: IntPredicate, left: Value, right: Value) -> Folded {
    let (a, b) = (c.defined_by(left, Opcode::Gep)?, c.defined_by(right, Opcode::Gep)?);
    let [from_a, from_b] = [a, b].map(|gep| c.operand(gep, 0));
    let keeps_order = !predicate.is_signed() && !(c[a].flags & c[b].flags).is_empty();
    let fits = c[a].detail == c[b].detail
        && c.operands(a)[1..] == c.operands(b)[1..]
        && [from_a, from_b].iter().all(|&base| c.type_of(base) == c[a].ty)
        && (predicate.is_equality() || keeps_order);
    fits.then(|| replaced("compare-bases", c.icmp(predicate, from_a, from_b)))?
}

/// Nothing can guess the address of a new object that is only ever tested for equality, so all those tests fail.
fn compare_hidden_slot(c: &mut Combiner, predicate: IntPredicate, sides: [Value; 2]) -> Folded {
    predicate.is_equality().then_some(())?;
    let object = |pointer| underlying_object(c.cx, c, pointer);
    let is_slot = |it: Value| c.defined_by(it, Opcode::Alloca).is_some();
    let is_block = |it: Value| {
        let allocation = it.as_inst().filter(|_| !c.cx.is_zero(sides[1])).and_then(|call| c.allocation(c.cx, call));
        allocation.is_some_and(|it| it.kind.contains(AllocKind::ALLOC))
    };
    let slot = sides.into_iter().map(object).find(|&it| is_slot(it) || is_block(it))?;
    let mut tests = SmallVec::<[InstId; 4]>::new();
    let judge = |operand: Use| {
        let Use { user, index } = operand;
        if !c[user].int_predicate().is_some_and(IntPredicate::is_equality) || object(c.operand(user, index)) != slot {
            let is_copied = c.call(user).is_some_and(|call| {
                index < call.args.len() && call.has_param_attribute(c.cx, index, AttrKind::Returned)
            });
            return if is_copied { UseCapture::ALL } else { use_capture(c.cx, c, slot, operand) };
        }
        let other = c.operand(user, 1 - index);
        let is_merge = |it: &Value| {
            it.as_inst()
                .is_some_and(|it| matches!(c[it].opcode, Opcode::Phi | Opcode::Select | Opcode::Gep | Opcode::Call))
        };
        match underlying_objects(c.cx, c, other) {
            _ if object(other) == slot => {}
            others if others.iter().any(|it| *it == slot || is_merge(it)) => return UseCapture::ALL,
            // An allocation can fail, so it may equal null or what may be null.
            _ if is_slot(slot) || c.operand(user, index) == slot && c.facts().anywhere().is_non_zero(other) => {
                tests.push(user)
            }
            _ if c.operand(user, index) == slot && c.cx.is_zero(other) => {}
            _ => return UseCapture::ALL,
        }
        UseCapture::NONE
    };
    (captures_with(c, slot, MAX_USES, judge).is_none() && !tests.is_empty()).then_some(())?;
    for test in tests {
        c.replace(test, c.int(c[test].ty, (c[test].int_predicate() == Some(IntPredicate::Ne)).into()));
    }
    changed("compare-hidden-slot")
}
