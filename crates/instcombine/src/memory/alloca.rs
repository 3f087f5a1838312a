//! The canonical `alloca`, and one that only holds a copy of memory that cannot change.

use lapidary_alias::{is_volatile_call, object_size, use_capture};
use lapidary_ir::{Align, Alloca, AttrKind, Attribute, Detail, InstId, Intrinsic, Opcode, Type, Use, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Combiner, Folded, changed, replaced};

/// An `alloca` with more uses than this is not replaced.
const MAX_USES: usize = 300;

/// A constant count becomes an array type, and any other gets the index type.
pub(crate) fn canonicalize(c: &mut Combiner, slot: InstId) -> Folded {
    let (alloca, count, one) = (c[slot].alloca()?, c.operand(slot, 0), c.int(Type::I32, 1));
    if count == one {
        return None;
    }
    let fitted = match c.cx.as_u64(count) {
        Some(1) => one,
        Some(count) if !c.cx.is_scalable(alloca.ty) && !alloca.inalloca => {
            c.cx.alloc_size(alloca.ty)?.checked_mul(count).filter(|&size| size < 1 << 60)?;
            c.operation_mut(slot).detail = Detail::Alloca(Alloca { ty: c.cx.array_type(alloca.ty, count), ..alloca });
            one
        }
        _ => {
            let ty = Some(c.cx.index_type(c[slot].ty)).filter(|&ty| ty != c.type_of(count))?;
            c.resize(count, ty, false)
        }
    };
    c.set_operand(slot, 0, fitted);
    changed("alloca-count")
}

/// Reads the original in place of a copy that is only read.
pub(crate) fn bypass_copy(c: &mut Combiner, slot: InstId) -> Folded {
    let cx = c.cx;
    let is_copy =
        |user| matches!(c.intrinsic(cx, user), Some(Intrinsic::Memcpy | Intrinsic::MemcpyInline | Intrinsic::Memmove));
    let fill = c.uses(slot).take(MAX_USES).find(|operand| operand.index == 0 && is_copy(operand.user))?;
    let (alloca, source) = (c[slot].alloca()?, c.operand(fill.user, 1));
    let fits = source.as_inst().is_none()
        && c.type_of(source) == c[slot].ty
        && !alloca.inalloca
        && !is_volatile_call(cx, &c.call(fill.user)?)
        && super::store::is_read_only(c, source)
        // `noalias` keeps only the bytes that are read from changing.
        && (source.is_constant() || cx.as_u64(c.operand(fill.user, 2)) == object_size(cx, c, slot.into()))
        && c.facts().dereferenceable_bytes(source) >= object_size(cx, c, slot.into())?;
    let align = fits.then(|| Align::from_bytes(c.facts().alignment(source)))??;
    let mut overaligned = SmallVec::<[Use; 4]>::new();
    let mut pointers: SmallVec<[InstId; 8]> = smallvec![slot];
    let mut doomed: SmallVec<[InstId; 4]> = smallvec![fill.user];
    let (mut next, mut budget) = (0, MAX_USES);
    while let Some(&pointer) = pointers.get(next) {
        next += 1;
        for operand in c.uses(pointer).filter(|&operand| operand != fill) {
            budget = budget.checked_sub(1)?;
            match c[operand.user].opcode {
                Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select => {
                    if !pointers.contains(&operand.user) {
                        pointers.push(operand.user);
                    }
                }
                _ if matches!(
                    c.intrinsic(cx, operand.user),
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                ) =>
                {
                    doomed.push(operand.user);
                }
                _ if !only_reads(c, slot.into(), operand) => return None,
                _ if align >= alloca.align => {}
                // A callee may count on the alignment of the copy.
                _ => (c[operand.user].opcode == Opcode::Load || is_copy(operand.user))
                    .then(|| overaligned.push(operand))?,
            }
        }
    }
    doomed.into_iter().for_each(|inst| c.erase(inst));
    for Use { user, index } in overaligned {
        match c.operation_mut(user).access_mut() {
            Some(access) => access.align = access.align.min(align),
            None => {
                let lowered = super::transfer::alignment(c, user, index).min(align);
                c.add_param_attribute(user, index, Attribute::Int(AttrKind::Alignment, lowered.bytes()));
            }
        }
    }
    replaced("bypass-copy", source)
}

/// Whether `operand` reads through its pointer, and neither writes nor keeps it.
fn only_reads(c: &Combiner, slot: Value, operand: Use) -> bool {
    let Some(call) = c.call(operand.user) else {
        return c[operand.user].opcode == Opcode::Load && c[operand.user].access().is_some_and(|it| it.is_simple());
    };
    let kept = use_capture(c.cx, c, slot, operand);
    let reads_all = !c.aliases().call_effects(&call).any().writes();
    operand.index < call.args.len()
        && !call.has_param_attribute(c.cx, operand.index, AttrKind::Writable)
        && (reads_all || !c.aliases().argument_access(&call, operand.index).writes())
        && (kept == lapidary_alias::UseCapture::NONE
            || !c.may_have_side_effects(c.cx, call.inst) && !c.is_used(call.inst))
}
