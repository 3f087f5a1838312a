//! Intrinsics that give a pointer to the same object: `ptrmask`, and the barriers of invariant groups.

use lapidary_ir::{Flags, InstId, Intrinsic, Opcode, Value};

use crate::{Combiner, Folded, changed, replaced};

/// A mask that changes nothing.
pub(crate) fn simplify(c: &mut Combiner, call: InstId) -> Folded {
    let [pointer, mask] = c.facts().arguments_of(call.into(), Intrinsic::Ptrmask)?;
    if c.cx.is_poison(pointer) || c.cx.is_poison(mask) {
        return replaced("mask-of-poison", c.cx.poison(c[call].ty));
    }
    if c.cx.is_undef(pointer) || c.cx.is_zero(pointer) {
        return replaced("mask-of-null", c.cx.zero(c[call].ty));
    }
    let is_repeated = c.facts().arguments_of::<2>(pointer, Intrinsic::Ptrmask).is_some_and(|inner| inner[1] == mask);
    let clears_nothing = || {
        let (known, kept) = (c.facts().known_bits(pointer), c.facts().known_bits(mask));
        known.zeros().zext_or_trunc(c.width(mask)).or(&kept.ones()).is_all_ones()
    };
    let is_idle = is_repeated || c.cx.is_undef(mask) || c.address_source(mask) == Some(pointer) || clears_nothing();
    is_idle.then(|| replaced("idle-mask", pointer))?
}

pub(crate) fn fold(c: &mut Combiner, call: InstId) -> Folded {
    match c.intrinsic(c.cx, call)? {
        Intrinsic::Ptrmask => fold_mask(c, call),
        Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup => fold_barrier(c, call),
        _ => None,
    }
}

fn fold_mask(c: &mut Combiner, call: InstId) -> Folded {
    let [pointer, mask] = c.args(call);
    if let Some([source, first]) =
        c.facts().arguments_of(pointer, Intrinsic::Ptrmask).filter(|_| c.has_one_use(pointer))
    {
        let both = c.binary(Opcode::And, first, mask);
        c.set_operand(call, 0, source);
        c.set_operand(call, 1, both);
        return changed("mask-of-mask");
    }
    // A mask of low bits that the base lacks anyway acts on the offset alone.
    let ((base, offset), mask) = (c.constant_step(pointer)?, c.cx.as_i64(mask)?);
    let is_aligning = mask < 0 && (!mask as u64) < c.facts().alignment(base);
    is_aligning.then(|| replaced("mask-of-offset", c.step_bytes(Flags::empty(), base, offset & mask)))?
}

/// Only the last of several barriers counts.
fn fold_barrier(c: &mut Combiner, call: InstId) -> Folded {
    let pointer: Value = c.operand(call, 0);
    if c.cx.is_undef_or_poison(pointer) || c.cx.is_zero(pointer) && !c.facts().is_null_valid(c[call].ty) {
        return replaced("barrier-of-null", pointer);
    }
    matches!(c.intrinsic(c.cx, pointer)?, Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup)
        .then_some(())?;
    c.set_operand(call, 0, c.operand(pointer.as_inst()?, 0));
    changed("barrier-of-barrier")
}

/// The address of a masked pointer is the masked address.
pub(crate) fn fold_address(c: &mut Combiner, cast: InstId) -> Folded {
    let masked = c.operand(cast, 0);
    let [pointer, mask] = c.facts().arguments_of(masked, Intrinsic::Ptrmask)?;
    (c.has_one_use(masked) && c.type_of(mask) == c[cast].ty).then_some(())?;
    let address = c.cast(c[cast].opcode, pointer, c[cast].ty);
    replaced("address-of-mask", c.binary(Opcode::And, address, mask))
}
