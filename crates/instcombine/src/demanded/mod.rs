//! Simplifying a value by what its user does not look at.

pub(crate) mod bits;
pub(crate) mod classes;
pub(crate) mod lanes;

use lapidary_ir::{AttachmentKind, Flags, InstId, Value};

use crate::{Combiner, Folded, changed, replaced};

/// How many definitions deep a demand is passed on.
const MAX_DEPTH: u32 = 6;

/// Why a walk stopped early.
enum Found {
    /// This value serves in place of the instruction.
    Value(Value),
    /// The instruction, or one that only it uses, was edited.
    Edit,
}

/// What a walk learned of an instruction, unless it found something to do.
type Walk<T> = Result<T, Found>;

fn finish<T>(name: &'static str, walk: Walk<T>) -> Folded {
    match walk.err()? {
        Found::Value(value) => replaced(name, value),
        Found::Edit => changed(name),
    }
}

/// Carries out what the walk of operand `index` of `user` found.
fn apply<T>(c: &mut Combiner, user: InstId, index: usize, walk: Walk<T>) -> Walk<T> {
    walk.map_err(|found| {
        match found {
            Found::Value(value) => c.set_operand(user, index, value),
            Found::Edit => c.queue(c.operand(user, index)),
        }
        Found::Edit
    })
}

/// Takes from `inst` what it promises of its result, which is about to change where nobody looks.
fn drop_promises(c: &mut Combiner, inst: InstId) {
    let cx = c.cx;
    c.set_attachments(inst, c.attachments(inst).filter(cx, |kind| kind != AttachmentKind::RANGE));
    let operation = c.operation_mut(inst);
    operation.flags -= Flags::POISON;
    if let Some(call) = operation.call_info_mut() {
        call.attributes = lapidary_ir::AttrList::EMPTY.with_function(cx, call.attributes.function(cx));
    }
}
