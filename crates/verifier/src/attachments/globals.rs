//! The metadata that is attached to functions, variables and ifuncs.

use lapidary_ir::{AttachmentKind as Kind, Context, GlobalId, GlobalKind, NodeId, NodeKind, Type};

use super::{only_number, profiles, ranges};
use crate::constants::strip_casts;
use crate::debug_info::check_free_of_locations;
use crate::error::Check;
use crate::memo::Memo;

pub(crate) fn check_global_attachments(cx: &Context, memo: &mut Memo, id: GlobalId) -> Check {
    let global = &cx[id];
    let (is_function, entries) = (global.as_function().is_some(), global.attachments.entries(cx));
    // Debug info comes first in the list and last here, so that a fault in it hides no other.
    for (index, &(kind, node)) in entries.iter().enumerate().rev() {
        let is_repeated = index > 0 && entries[index - 1].0 == kind;
        match kind {
            Kind::DBG | Kind::PROF if matches!(global.kind, GlobalKind::IFunc(_)) => {
                fail!("an ifunc can have neither `!dbg` nor `!prof`");
            }
            Kind::DBG if !is_function => {
                let is_variable = cx[node].kind == NodeKind::GlobalVariableExpression;
                ensure_debug!(is_variable, "the `!dbg` of a variable must be a `DIGlobalVariableExpression`");
            }
            Kind::DBG if global.is_declaration() => {
                ensure_debug!(!cx[node].distinct, "the `!dbg` of a declaration cannot be distinct")
            }
            Kind::DBG => {
                let is_own = cx[node].kind == NodeKind::Subprogram && cx[node].distinct && !is_repeated;
                ensure_debug!(is_own, "the `!dbg` of a definition must be one distinct `DISubprogram`");
            }
            Kind::PROF if is_function => {
                ensure!(!global.is_declaration() && !is_repeated, "only a definition can have `!prof`, and only one");
                profiles::check_entry_count(cx, node)?;
            }
            Kind::KCFI_TYPE if is_function => {
                let is_hash = only_number(cx, cx[node].fields(), Type::I32).is_some();
                ensure!(
                    is_hash && (!is_repeated || global.is_declaration()),
                    "a function can have one `!kcfi_type`, of one `i32`"
                );
            }
            Kind::ASSOCIATED => check_partner(cx, id, kind, node)?,
            Kind::IMPLICIT_REF => {
                ensure!(!global.is_declaration(), "a declaration cannot have `!implicit.ref`");
                check_partner(cx, id, kind, node)?;
            }
            Kind::ABSOLUTE_SYMBOL => ranges::check(cx, node, cx.pointer_int_type(global.pointer_type()), true)?,
            _ if is_function => check_free_of_locations(cx, memo, node)?,
            _ => {}
        }
    }
    Ok(())
}

/// Checks a node that names one other global.
fn check_partner(cx: &Context, owner: GlobalId, kind: Kind, node: NodeId) -> Check {
    let partner = if let [Some(only)] = cx[node].fields() { only.as_constant() } else { None };
    let is_other = partner
        .filter(|&it| cx.type_of(it).is_pointer())
        .is_some_and(|it| strip_casts(cx, None, it.into(), true) != owner);
    ensure!(is_other, "`!{}` must hold one pointer to another global", kind.name(cx).escape_ascii());
    Ok(())
}
