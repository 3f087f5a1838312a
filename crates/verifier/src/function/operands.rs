//! Whether each operand is defined where it is used.
//!
//! The checks of common instructions take their operands' types from [`Checker::read`], which in the same look tells
//! the operands that are plainly fine. Only if one is not are they all judged, by the full rule.

use lapidary_ir::{BlockId, InstId, Opcode, Type, Use, Value, ValueKind};

use super::Checker;
use crate::error::Check;

/// The instruction that is being checked.
pub(super) struct Site {
    pub(super) inst: InstId,
    pub(super) block: BlockId,
    /// Whether some operand is not yet known to be fine.
    pub(super) is_doubtful: bool,
}

impl Checker<'_> {
    /// The type of an operand of an instruction that is no phi.
    #[inline(always)]
    pub(super) fn read(&self, site: &mut Site, operand: Value) -> Type {
        let Some(definition) = operand.as_inst() else { return self.read_other(site, operand) };
        let body = self.body;
        site.is_doubtful |= !match body.parent(definition) {
            Some(home) if home == site.block => body.comes_before(definition, site.inst),
            _ => self.plainly_reaches_end(definition, site.block),
        };
        body[definition].ty
    }

    /// The type of the value that a phi takes from the block `from`.
    #[inline]
    pub(super) fn read_incoming(&self, site: &mut Site, operand: Value, from: BlockId) -> Type {
        site.is_doubtful |= !self.dominators.is_reachable(from);
        let Some(definition) = operand.as_inst() else { return self.read_other(site, operand) };
        site.is_doubtful |= !self.plainly_reaches_end(definition, from);
        self.body[definition].ty
    }

    #[inline]
    fn plainly_reaches_end(&self, definition: InstId, block: BlockId) -> bool {
        let dominates = self.body.parent(definition).is_some_and(|home| self.dominators.dominates(home, block));
        dominates && self.body[definition].opcode != Opcode::Invoke
    }

    #[inline]
    fn read_other(&self, site: &mut Site, operand: Value) -> Type {
        if let Some((width, _)) = operand.as_small_int() {
            Type::int(width)
        } else if let Some(param) = operand.as_param() {
            site.is_doubtful |= self.body.param_index(param).is_none();
            self.body[param].ty
        } else if let Some(constant) = operand.as_constant() {
            site.is_doubtful |= !self.memo.constants.is_known_sound(constant);
            self.cx.type_of(constant)
        } else {
            site.is_doubtful |= operand.is_local();
            self.type_of(operand)
        }
    }

    /// Judges all operands, if there is doubt about any.
    #[inline]
    pub(super) fn settle(&mut self, site: &mut Site) -> Check {
        if std::mem::take(&mut site.is_doubtful) { self.check_operands(site.inst, site.block) } else { Ok(()) }
    }

    #[inline(never)]
    fn check_operands(&mut self, user: InstId, block: BlockId) -> Check {
        let (body, is_reachable) = (self.body, self.dominators.is_reachable(block));
        let opcode = body[user].opcode;
        let mut operands = body.operands(user);
        if opcode.is_call() {
            // A callee may be an intrinsic or inline assembly, which nothing else may be.
            match operands.split_last() {
                Some((callee, rest)) if callee.is_constant() => operands = rest,
                _ => {}
            }
        }
        for (index, &operand) in operands.iter().enumerate() {
            match operand.kind() {
                ValueKind::Inst(definition) => {
                    let home = body.parent(definition);
                    if home == Some(block) && body.comes_before(definition, user) && opcode != Opcode::Phi {
                        continue;
                    }
                    ensure!(home.is_some_and(|home| body.is_placed(home)), "an operand is not in the function");
                    let is_phi = opcode == Opcode::Phi;
                    ensure!(!is_phi || index | 1 < operands.len(), "a phi must list pairs of a value and a block");
                    ensure!(is_phi || definition != user || !is_reachable, "only a phi can use its own result");
                    let dominates = self.dominators.dominates_use(body, definition, Use { user, index });
                    ensure!(dominates, "an operand is not defined on every path to this use");
                }
                ValueKind::Constant(constant) => {
                    if let Err(fault) = self.memo.constants.check(self.cx, constant)
                        && !self.is_attached_call(user, index)
                    {
                        return Err(fault);
                    }
                }
                ValueKind::Param(param) => ensure!(!body.is_erased(param), "a parameter is used after it was removed"),
                ValueKind::Block(label) => ensure!(body.is_placed(label), "a label is not in the function"),
                ValueKind::Node(_) | ValueKind::String(_) | ValueKind::Wrapped(_) => {}
            }
        }
        Ok(())
    }
}
