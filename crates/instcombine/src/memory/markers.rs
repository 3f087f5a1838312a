//! Intrinsics that mark out a stretch of code, where that stretch is empty or nothing refers to it.

use lapidary_ir::{AttachmentKind, Attachments, AttrKind, Body, Context, InstId, Intrinsic, NodeId, Opcode};
use rustc_hash::FxHashSet;

use crate::{Combiner, Folded, changed};

/// How many instructions lie between two markers, at most.
const MAX_DISTANCE: usize = 64;

pub(crate) fn fold(c: &mut Combiner, call: InstId) -> Folded {
    use Intrinsic::*;
    match c.intrinsic(c.cx, call)? {
        LifetimeEnd => {
            // Sanitizers catch an access even to an object that lives for no time.
            let sanitizers = [AttrKind::SanitizeAddress, AttrKind::SanitizeMemory, AttrKind::SanitizeHWAddress];
            (!c.function_attributes(c.cx).has_any(c.cx, &sanitizers))
                .then(|| erase_empty_range(c, call, &[LifetimeStart]))?
        }
        VaEnd => erase_empty_range(c, call, &[VaStart, VaCopy]),
        Stackrestore => erase_idle_restore(c, call),
        _ => None,
    }
}

/// Erases `end` and its start, if only markers of other objects lie between.
fn erase_empty_range(c: &mut Combiner, end: InstId, starts: &[Intrinsic]) -> Folded {
    let (kind, object) = (c.intrinsic(c.cx, end), c.operand(end, 0));
    let is_start = |inst| c.intrinsic(c.cx, inst).is_some_and(|intrinsic| starts.contains(&intrinsic));
    let is_marker = |&inst: &InstId| is_start(inst) || c.intrinsic(c.cx, inst) == kind || c.is_annotation(inst);
    let nearest =
        c.insts_before(end).take(MAX_DISTANCE).take_while(is_marker).find(|&it| c.operands(it).contains(&object));
    let start = nearest.filter(|&it| is_start(it) && c.operand(it, 0) == object)?;
    c.erase(start);
    c.erase(end);
    changed("empty-range")
}

/// A restore that has nothing to undo, or that a return or another restore follows.
fn erase_idle_restore(c: &mut Combiner, restore: InstId) -> Folded {
    let is_restore = |inst| c.intrinsic(c.cx, inst) == Some(Intrinsic::Stackrestore);
    let may_use_stack = |&inst: &InstId| match c[inst].opcode {
        Opcode::Alloca => true,
        opcode => {
            opcode.is_call()
                && (c.intrinsic(c.cx, inst).is_none()
                    || c.may_have_side_effects(c.cx, inst)
                    || c.intrinsic(c.cx, inst) == Some(Intrinsic::Stacksave))
        }
    };
    let saved = c.operand(restore, 0);
    let before = c.insts_before(restore).take(MAX_DISTANCE).find(|inst| saved == *inst || may_use_stack(inst));
    let after =
        c.insts_after(restore).take(MAX_DISTANCE).find(|inst| c[*inst].opcode.is_terminator() || may_use_stack(inst));
    let is_idle = before.is_some_and(|it| saved == it && c.intrinsic(c.cx, it) == Some(Intrinsic::Stacksave))
        || after.is_some_and(|it| is_restore(it) || matches!(c[it].opcode, Opcode::Ret | Opcode::Resume));
    is_idle.then(|| c.erase(restore))?;
    changed("idle-restore")
}

/// Erases the declarations of `noalias` scopes that keep no two accesses apart, and returns how many there were.
pub(crate) fn erase_unused_scopes(cx: &Context, body: &mut Body) -> usize {
    let Some(declare) = cx.find_global("llvm.experimental.noalias.scope.decl") else { return 0 };
    let (mut declarations, mut seen) = (Vec::new(), FxHashSet::<Attachments>::default());
    let [mut entered, mut excluded] = [(); 2].map(|()| FxHashSet::<NodeId>::default());
    let scopes = |list: NodeId| cx[list].fields().iter().filter_map(|scope| scope.and_then(|it| it.as_node()));
    for inst in body.all_insts() {
        if body[inst].opcode == Opcode::Call && body.operands(inst).last().is_some_and(|&callee| callee == declare) {
            declarations.push(inst);
        } else if !body.attachments(inst).is_empty() {
            seen.insert(body.attachments(inst));
        }
    }
    for (kind, used) in [(AttachmentKind::ALIAS_SCOPE, &mut entered), (AttachmentKind::NOALIAS, &mut excluded)] {
        let lists = seen.iter().filter(|_| !declarations.is_empty()).filter_map(|tags| tags.get(cx, kind));
        used.extend(lists.collect::<FxHashSet<_>>().into_iter().flat_map(scopes));
    }
    declarations.retain(|&inst| {
        body.operand(inst, 0)
            .as_node()
            .is_some_and(|list| !scopes(list).any(|it| entered.contains(&it) && excluded.contains(&it)))
    });
    declarations.iter().for_each(|&inst| body.erase(cx, inst));
    declarations.len()
}
