//! Edits to existing instructions. Each queues what it may have made foldable.

use lapidary_ir::{AttachmentKind, Attachments, Body, Flags, InstId, Opcode, Operation, Position, Value};
use smallvec::SmallVec;

use super::Combiner;

/// A change revisits at most so many users of users.
const MAX_SECOND_USERS: usize = 8;

impl Combiner<'_> {
    /// Has `value` visited again, if it is an instruction.
    #[inline]
    pub fn queue(&mut self, value: impl Into<Value>) {
        if let Some(inst) = value.into().as_inst() {
            self.worklist.push(inst);
        }
    }

    pub fn is_queued(&self, inst: InstId) -> bool {
        self.worklist.contains(inst)
    }

    /// Has the users of `value` visited again, and theirs too if they had their turn, since patterns reach that deep.
    pub fn queue_users(&mut self, value: impl Into<Value>) {
        for user in self.body.users(value) {
            let at = self.worklist.len();
            if self.worklist.push(user) {
                self.body.users(user).take(MAX_SECOND_USERS).for_each(|second| _ = self.worklist.push(second));
                self.worklist.raise(at);
            }
        }
    }

    /// `value` may be dead now, or have one use, which allows more folds of its user.
    fn lost_use(&mut self, value: Value) {
        let Some(inst) = value.as_inst() else { return };
        let Some(first) = self.users(inst).next() else { return self.worklist.push_to_front(inst) };
        if self.has_one_use(inst) {
            self.queue_users(inst);
        }
        // Few folds look at the users of their root, and sinking does.
        let minds_users = matches!(self[inst].opcode, Opcode::Phi | Opcode::Call | Opcode::Invoke | Opcode::ICmp)
            || self[inst].ty.is_vector()
            || self.parent(first) != self.parent(inst);
        if self[inst].opcode == Opcode::Alloca || (minds_users && self.uses(inst).nth(MAX_SECOND_USERS).is_none()) {
            self.worklist.push(inst);
        }
    }

    /// Makes all that uses `old` use `new`.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        self.queue_users(old);
        let constrains = |&user: &InstId| matches!(self[user].opcode, Opcode::CondBr | Opcode::Switch | Opcode::Call);
        let is_condition = new.is_local() && self.type_of(old) == lapidary_ir::Type::I1;
        let branches: SmallVec<[InstId; 2]> =
            if is_condition { self.users(old).filter(constrains).collect() } else { SmallVec::new() };
        self.body.replace_all_uses(old, new);
        branches.into_iter().for_each(|branch| self.note_condition(branch));
    }

    /// Replaces `inst` by `value` everywhere, and erases it.
    pub fn replace(&mut self, inst: InstId, value: impl Into<Value>) {
        self.replace_uses(inst, value);
        self.erase(inst);
    }

    /// Erases `inst`, whatever its effects. Uses that are left become poison.
    pub fn erase(&mut self, inst: InstId) {
        if self.is_erased(inst) {
            return;
        }
        self.queue_users(inst);
        let operands = SmallVec::<[Value; 8]>::from_slice(self.operands(inst));
        self.discard(inst);
        operands.into_iter().for_each(|operand| self.lost_use(operand));
    }

    /// Erases `inst` and queues nothing.
    pub(super) fn discard(&mut self, inst: InstId) {
        if self.has_records() {
            self.body.salvage_debug_uses(self.cx, inst);
        }
        self.body.erase(self.cx, inst);
        self.erased += 1;
    }

    /// Has `inst` and its users visited again after an edit. The driver does that for the root.
    fn edited(&mut self, inst: InstId) {
        if inst != self.root {
            self.queue_users(inst);
            self.queue(inst);
        }
    }

    pub fn set_operand(&mut self, inst: InstId, index: usize, value: impl Into<Value>) {
        let old = self.operand(inst, index);
        self.body.set_operand(inst, index, value);
        self.edited(inst);
        self.lost_use(old);
    }

    pub fn swap_operands(&mut self, inst: InstId, first: usize, second: usize) {
        self.body.swap_operands(inst, first, second);
        self.edited(inst);
    }

    /// The flags, predicate or other detail of `inst`, to change them.
    pub fn operation_mut(&mut self, inst: InstId) -> &mut Operation {
        self.edited(inst);
        self.body.operation_mut(inst)
    }

    pub fn set_flags(&mut self, inst: InstId, flags: Flags) {
        self.operation_mut(inst).flags = flags;
    }

    pub fn set_attachments(&mut self, inst: InstId, attachments: Attachments) {
        self.body.set_attachments(inst, attachments);
    }

    /// Gives a select what is known of how another one on the same condition goes.
    pub fn copy_branch_hints(&mut self, from: InstId, to: InstId) {
        let is_hint = |kind| kind == AttachmentKind::PROF || kind == AttachmentKind::UNPREDICTABLE;
        self.set_attachments(to, self.attachments(from).filter(self.cx, is_hint));
    }

    /// Moves `inst`.
    pub fn place(&mut self, inst: InstId, position: Position) {
        self.body.place(inst, position);
        self.queue(inst);
    }

    /// Any other edit of `inst` alone, such as of its operand list, name or debug records.
    pub fn edit<T>(&mut self, inst: InstId, edit: impl FnOnce(&mut Body) -> T) -> T {
        let operands: SmallVec<[Value; 8]> = self.operands(inst).into();
        let outcome = edit(self.body);
        self.edited(inst);
        for (index, operand) in operands.into_iter().enumerate() {
            if self.operands(inst).get(index) != Some(&operand) {
                self.lost_use(operand);
            }
        }
        outcome
    }

    /// Tells the analyses that a branch or an assumption is new, or has a new condition.
    pub fn note_condition(&mut self, inst: InstId) {
        self.conditions.note(self.cx, self.body, inst);
    }
}
