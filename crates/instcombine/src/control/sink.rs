//! Moving an instruction to the one block that uses it, so that other paths do not pay for it.

use lapidary_ir::{AttachmentKind, AttrKind, InstId, Opcode, Type};

use crate::Combiner;

const MAX_USERS: usize = 32;
/// A read is moved past at most so many instructions.
const MAX_SCAN: usize = 64;

/// Sinks `inst` if that is safe and cannot put it in a loop. Returns whether it moved.
#[inline]
pub(crate) fn sink(c: &mut Combiner, inst: InstId) -> bool {
    let home = c.block_of(inst);
    let Some(target) = c.uses(inst).next().map(|first| c.use_block(first)).filter(|&block| block != home) else {
        return false;
    };
    let opcode = c[inst].opcode;
    if matches!(opcode, Opcode::Phi | Opcode::Alloca) || opcode.is_pad() || opcode.is_terminator() {
        return false;
    }
    let is_next = c.unique_predecessor(target) == Some(home);
    let safe = (is_next || c.successors(target).next().is_none())
        && c.uses(inst).enumerate().all(|(seen, it)| seen < MAX_USERS && c.use_block(it) == target)
        && c.is_live(target)
        && c[inst].ty != Type::TOKEN
        && !c.may_have_side_effects(c.cx, inst)
        && !c.call(inst).is_some_and(|call| {
            call.has_function_attribute(c.cx, AttrKind::Convergent) || !call.bundle_spans.is_empty()
        })
        && (!c.may_read_memory(c.cx, inst) || (is_next && reads_the_same_later(c, inst)));
    let Some(position) = safe.then(|| c.first_insertion_point(target)).flatten() else { return false };
    c.place(inst, position);
    for index in 0..c.operands(inst).len() {
        c.queue(c.operand(inst, index));
    }
    true
}

fn reads_the_same_later(c: &Combiner, inst: InstId) -> bool {
    c.attachments(inst).has(c.cx, AttachmentKind::INVARIANT_LOAD)
        || c.insts_after(inst).enumerate().all(|(seen, later)| seen < MAX_SCAN && !c.may_write_memory(c.cx, later))
}
