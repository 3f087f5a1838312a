//! Deleting all that no instruction with an effect needs, cycles of phis included.

use lapidary_ir::{Body, Context, IdSet, InstId, Intrinsic};

/// Deletes unused instructions, taking `idle_calls` to have no effect, and returns how many went.
pub(super) fn delete_unused(cx: &Context, body: &mut Body, idle_calls: &IdSet<InstId>) -> usize {
    let (mut needed, mut pending, mut others) = (IdSet::default(), Vec::new(), Vec::new());
    let marked_object = |body: &Body, inst| {
        let is_marker = matches!(body.intrinsic(cx, inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
        is_marker.then(|| body.operand(inst, 0))
    };
    for inst in body.all_insts() {
        let is_idle = idle_calls.contains(inst) && !body[inst].opcode.is_terminator();
        if is_idle || marked_object(body, inst).is_some() || body.is_removable(cx, inst) {
            others.push(inst);
        } else {
            needed.insert(inst);
            pending.push(inst);
        }
    }
    while let Some(inst) = pending.pop() {
        pending
            .extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()).filter(|&it| needed.insert(it)));
    }
    // A lifetime marker stays just as long as its object does.
    others.retain(|&inst| match marked_object(body, inst) {
        Some(object) => object.as_inst().is_none_or(|object| !needed.contains(object)),
        None => !needed.contains(inst),
    });
    for &inst in others.iter().rev() {
        body.salvage_debug_uses(cx, inst);
        body.erase(cx, inst);
    }
    others.len()
}
