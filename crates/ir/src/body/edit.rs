//! Creating and erasing instructions, blocks and parameters.

use smallvec::SmallVec;

use super::{ERASED, Inst, Param};
use crate::{Attachments, BlockId, Body, Context, InstId, Operation, ParamId, Position, Type, Value};

/// Creating and erasing. [`Builder`](crate::Builder) is the convenient way to create.
impl Body {
    /// A new instruction that is not yet in a block.
    #[inline]
    pub fn create(&mut self, operation: Operation, operands: &[Value]) -> InstId {
        let inst = self.insts.alloc(Inst {
            operation,
            first_operand: 0,
            operand_count: 0,
            first_use: None,
            block: None,
            previous: None,
            next: None,
            order: 0,
            attachments: Attachments::EMPTY,
        });
        self.init_operands(inst, operands);
        inst
    }

    /// A new instruction at `position`.
    #[inline]
    pub fn insert(&mut self, position: Position, operation: Operation, operands: &[Value]) -> InstId {
        let inst = self.create(operation, operands);
        self.place(inst, position);
        inst
    }

    /// A copy of `inst`, with its bundles, metadata and location but no name, that is not yet in a block.
    pub fn duplicate(&mut self, inst: InstId) -> InstId {
        let operands = SmallVec::<[Value; 8]>::from_slice(self.operands(inst));
        let copy = self.create(*self[inst], &operands);
        let spans = self.bundle_spans(inst).to_vec();
        self.set_bundle_spans(copy, &spans);
        self.set_attachments(copy, self.attachments(inst));
        self.set_location(copy, self.location(inst));
        copy
    }

    /// Whether `value` is an instruction, block or parameter that was erased.
    #[inline]
    pub fn is_erased(&self, value: impl Into<Value>) -> bool {
        let value = value.into();
        match (value.as_inst(), value.as_block()) {
            (Some(inst), _) => self[inst].order == ERASED,
            (_, Some(block)) => self.blocks[block].erased,
            _ => value.as_param().is_some_and(|param| self[param].position.is_none()),
        }
    }

    /// Makes what still refers to `value` refer to poison, but lets tracking handles see it go.
    fn abandon(&mut self, cx: &Context, value: Value) {
        self.tracked.forget(value);
        if self.is_used(value) || self.has_debug_uses(value) {
            self.replace_all_uses(value, cx.poison(self.type_of(cx, value)));
        }
        self.set_name(value, "");
    }

    /// Erases `inst`; a use that is left becomes poison. Erasing twice is harmless.
    ///
    /// Debug records lose the value, unless [`Body::salvage_debug_uses`] comes first.
    pub fn erase(&mut self, cx: &Context, inst: InstId) {
        if self.is_erased(inst) {
            return;
        }
        self.truncate_operands(inst, 0);
        self.abandon(cx, inst.into());
        self.detach(inst);
        self.set_bundle_spans(inst, &[]);
        self.insts[inst].order = ERASED;
    }

    /// Replaces all uses of `inst` with `value`, and erases it. Does nothing if they are the same.
    pub fn replace(&mut self, cx: &Context, inst: InstId, value: impl Into<Value>) {
        let value = value.into();
        if value != inst {
            self.replace_all_uses(inst, value);
            self.erase(cx, inst);
        }
    }

    /// Erases `blocks` with their instructions and debug records, and takes their edges out of other blocks' phis.
    ///
    /// No other block may still branch to them; the verifier reports one that does. Duplicates are harmless.
    pub fn erase_blocks(&mut self, cx: &Context, blocks: &[BlockId]) {
        let mut targets = Vec::new();
        for &block in blocks {
            targets.extend(self.successors(block));
            while let Some(inst) = self.last_inst(block) {
                self.erase(cx, inst);
            }
            self.records.discard(Err(block));
            self.unplace_block(block);
            self.tracked.forget(block.into());
            self.set_name(block, "");
            self.blocks[block].erased = true;
        }
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            self.retain_phi_edges(target, |body, from| !body.is_erased(from));
            for empty in self.phis(target).filter(|&phi| self.operands(phi).is_empty()).collect::<Vec<_>>() {
                self.erase(cx, empty);
            }
        }
    }

    /// A new parameter, to pass to [`Body::set_params`].
    pub fn create_param(&mut self, ty: Type) -> ParamId {
        self.all_params.alloc(Param { ty, position: None, first_use: None })
    }

    /// Replaces the list of parameters; uses of those left out become poison. The caller updates the function's type.
    pub fn set_params(&mut self, cx: &Context, params: Vec<ParamId>) {
        let old = std::mem::replace(&mut self.params, params);
        for &param in &old {
            self.all_params[param].position = None;
        }
        for (&param, position) in self.params.iter().zip(0..) {
            self.all_params[param].position = Some(position);
        }
        for param in old {
            if self.is_erased(param) {
                self.abandon(cx, param.into());
            }
        }
    }
}
