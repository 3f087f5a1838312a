//! `llvm.assume`.

use lapidary_ir::{AttachmentKind, Constant, InstId, IntPredicate, Intrinsic, Opcode, Value};

use crate::{Combiner, Folded, changed};

pub(super) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let (facts, [condition]) = (c.facts(), c.args(inst));
    if !c.bundle_spans(inst).is_empty() {
        return drop_known_bundles(c, inst);
    }
    if condition == Constant::TRUE || facts.condition(condition) == Some(true) {
        c.erase(inst);
        return changed("known-assumption");
    }
    // Each part of a conjunction is easier to find on its own.
    let denied = c.as_not(condition).and_then(|either| facts.logic_operands(either, false));
    if let Some(parts) = facts.logic_operands(condition, true).or(denied) {
        for part in parts {
            let part = if denied.is_some() { c.not(part) } else { part };
            let assume = c.call_intrinsic(Intrinsic::Assume, &[], &[part]).as_inst()?;
            c.note_condition(assume);
        }
        c.erase(inst);
        return changed("split-assumption");
    }
    let (_, pointer, _) =
        c.as_icmp(condition).filter(|&(predicate, _, null)| predicate == IntPredicate::Ne && null == Constant::NULL)?;
    let load = c.defined_by(pointer, Opcode::Load).filter(|&load| facts.is_assumed_at(inst, load))?;
    let (cx, empty) = (c.cx, c.cx.tuple(&[]));
    c.set_attachments(
        load,
        c.attachments(load).with(cx, AttachmentKind::NONNULL, empty).with(cx, AttachmentKind::NOUNDEF, empty),
    );
    c.erase(inst);
    changed("assumption-to-metadata")
}

/// Erases an assumption whose bundles say nothing new.
fn drop_known_bundles(c: &mut Combiner, inst: InstId) -> Folded {
    let (facts, call) = (c.facts(), c.call(inst).filter(|call| call.args == [Value::from(Constant::TRUE)])?);
    let is_known = |bundle: lapidary_ir::Bundle| match (c.cx.bytes(bundle.tag), bundle.inputs) {
        (b"ignore", _) => true,
        (b"nonnull", &[pointer]) => facts.is_non_zero(pointer),
        (b"noundef", &[value]) => facts.is_well_defined(value),
        (b"align", &[pointer, align]) => {
            c.cx.as_u64(align).is_some_and(|align| align.is_power_of_two() && facts.alignment(pointer) >= align)
        }
        _ => false,
    };
    call.bundles().all(is_known).then_some(())?;
    c.erase(inst);
    changed("known-assumption")
}
