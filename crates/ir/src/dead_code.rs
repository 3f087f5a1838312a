//! Deleting instructions that nothing uses and that do nothing else.

use crate::pass::{Analyses, Counter, FunctionPass, Preserved, Report};
use crate::{AllocKind, AttrKind, Body, Call, Constant, Context, InstId, Intrinsic, Opcode, Value, WeakHandle};

/// Dead code.
impl Body {
    /// Whether `inst` is unused and can go without a trace.
    #[inline]
    pub fn is_trivially_dead(&self, cx: &Context, inst: InstId) -> bool {
        !self.is_used(inst) && !self.is_erased(inst) && self.is_removable(cx, inst)
    }

    /// Whether `inst` could go if nothing used it.
    #[inline]
    pub fn is_removable(&self, cx: &Context, inst: InstId) -> bool {
        match self[inst].opcode {
            opcode if opcode.is_terminator() || opcode.is_pad() => false,
            Opcode::Call => self.call(inst).is_some_and(|call| self.is_removable_call(cx, &call)),
            _ => !self.may_have_side_effects(cx, inst),
        }
    }

    fn is_removable_call(&self, cx: &Context, call: &Call<'_>) -> bool {
        let first = call.args.first().copied();
        match call.intrinsic(cx) {
            _ if call.is_must_tail() => false,
            Some(Intrinsic::Stacksave | Intrinsic::LaunderInvariantGroup) => true,
            Some(Intrinsic::Assume) => first == Some(Constant::TRUE.into()) && call.bundle_spans.is_empty(),
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                first.is_some_and(|object| cx.is_undef_or_poison(object) || self.has_only_lifetime_uses(cx, object))
            }
            _ => !self.may_have_side_effects(cx, call.inst) || is_idle_allocator_call(cx, call),
        }
    }

    fn has_only_lifetime_uses(&self, cx: &Context, object: Value) -> bool {
        // Bounded, since each of the markers asks again.
        const MAX_MARKERS: usize = 256;
        let is_marker =
            |user| matches!(self.intrinsic(cx, user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
        object.is_local() && self.users(object).enumerate().all(|(seen, user)| seen < MAX_MARKERS && is_marker(user))
    }

    /// Deletes those of `candidates` that are trivially dead, and then the operands that this leaves dead.
    ///
    /// Candidates may repeat, be erased already, be alive or be no instructions. Debug values are salvaged.
    /// Returns how many instructions went.
    pub fn delete_dead(&mut self, cx: &Context, candidates: impl IntoIterator<Item = impl Into<WeakHandle>>) -> usize {
        self.delete_dead_with(cx, candidates, |_, _| {})
    }

    /// [`Body::delete_dead`], showing each instruction to `before_erase` first.
    pub fn delete_dead_with(
        &mut self,
        cx: &Context,
        candidates: impl IntoIterator<Item = impl Into<WeakHandle>>,
        mut before_erase: impl FnMut(&Self, InstId),
    ) -> usize {
        let (mut deleted, mut pending) = (0, Vec::new());
        for candidate in candidates {
            pending.extend(candidate.into().get(self).and_then(Value::as_inst));
            while let Some(inst) = pending.pop() {
                if self.is_trivially_dead(cx, inst) {
                    before_erase(self, inst);
                    pending.extend(self.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                    self.salvage_debug_uses(cx, inst);
                    self.erase(cx, inst);
                    deleted += 1;
                }
            }
        }
        deleted
    }
}

/// Whether the call allocates memory that nobody gets to see, or frees a null pointer.
fn is_idle_allocator_call(cx: &Context, call: &Call<'_>) -> bool {
    let [at_call, of_callee] = call.function_attributes(cx).map(|set| set.alloc_kind(cx));
    let kind = at_call | of_callee;
    let is_null_block = |(index, &arg): (usize, &Value)| {
        call.has_param_attribute(cx, index, AttrKind::AllocatedPointer) && arg == Constant::NULL
    };
    kind.contains(AllocKind::ALLOC)
        || (kind.contains(AllocKind::FREE) && call.args.iter().enumerate().any(is_null_block))
}

/// The pass `dce`: [`Body::delete_dead`] on every instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dce;

const ELIMINATED: Counter = Counter::new("DCEEliminated", "Instructions deleted");

impl FunctionPass for Dce {
    fn name(&self) -> &'static str {
        "dce"
    }

    fn run(&self, cx: &Context, body: &mut Body, _: &mut Analyses, report: &mut Report) -> Preserved {
        let unused: Vec<InstId> = body.all_insts().filter(|&inst| !body.is_used(inst)).collect();
        let deleted = body.delete_dead_with(cx, unused, |body, inst| {
            report.remark(body, Some(inst), "dead-instruction", || format!("deleted {}", body[inst].opcode.name()));
        });
        report.count(ELIMINATED, deleted);
        if deleted == 0 { Preserved::All } else { Preserved::Cfg }
    }
}
