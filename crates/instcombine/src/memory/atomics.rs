//! Fences that repeat their neighbour, and the canonical `atomicrmw`.

use lapidary_ir::{ApInt, AtomicOrdering, Detail, InstId, Opcode, RmwOp};

use crate::{Combiner, Folded, changed};

pub(crate) fn erase_repeated_fence(c: &mut Combiner, fence: InstId) -> Folded {
    use AtomicOrdering::*;
    let own = c[fence].access()?;
    let covers = |other: InstId| {
        c[other].access().filter(|it| c[other].opcode == Opcode::Fence && it.scope == own.scope).is_some_and(|other| {
            other.ordering == own.ordering
                || other.ordering == Some(SeqCst)
                || other.ordering == Some(AcqRel) && own.ordering != Some(SeqCst)
        })
    };
    c.next_inst(fence).into_iter().chain(c.previous_inst(fence)).any(covers).then(|| c.erase(fence))?;
    changed("repeated-fence")
}

/// One that always leaves its operand is an exchange, and one that changes nothing is `or 0`.
pub(crate) fn canonicalize_update(c: &mut Combiner, inst: InstId) -> Folded {
    use RmwOp::*;
    let Detail::AtomicRmw(operation, access) = c[inst].detail else { return None };
    let operand = c.cx.as_int(c.operand(inst, 1)).filter(|_| !access.volatile)?;
    let width = operand.width();
    let (zero, ones) = (ApInt::zero(width), ApInt::all_ones(width));
    let (identity, absorbing) = match operation {
        Add | Sub | Xor => (zero, None),
        Or | UMax => (zero, Some(ones)),
        And | UMin => (ones, Some(zero)),
        Max => (ApInt::signed_min(width), Some(ApInt::signed_max(width))),
        Min => (ApInt::signed_max(width), Some(ApInt::signed_min(width))),
        _ => return None,
    };
    if absorbing.as_ref() == Some(&operand) {
        c.operation_mut(inst).detail = Detail::AtomicRmw(Xchg, access);
        return changed("absorbing-update");
    }
    (operand == identity && operation != Or).then_some(())?;
    c.operation_mut(inst).detail = Detail::AtomicRmw(Or, access);
    c.set_operand(inst, 1, c.int(c[inst].ty, 0));
    changed("idle-update")
}
