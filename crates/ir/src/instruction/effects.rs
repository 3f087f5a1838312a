//! What running an instruction may do besides giving its result.

use crate::{AttrKind, Body, Context, Detail, InstId, Opcode, Value};

/// Effects, judged from the instruction and its attributes alone.
impl Body {
    /// The address that a `load`, `store`, `atomicrmw`, `cmpxchg` or `va_arg` accesses.
    #[inline]
    pub fn address(&self, inst: InstId) -> Option<Value> {
        match self[inst].opcode {
            Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg => self.operands(inst).first().copied(),
            Opcode::Store => self.operands(inst).get(1).copied(),
            _ => None,
        }
    }

    /// Whether `inst` may read memory, or is ordered as if it did.
    #[inline]
    pub fn may_read_memory(&self, cx: &Context, inst: InstId) -> bool {
        self.may_touch_memory(inst, Opcode::Load, || self.call(inst).is_none_or(|c| c.memory_effects(cx).any().reads()))
    }

    /// Whether `inst` may write memory, or is ordered as if it did.
    #[inline]
    pub fn may_write_memory(&self, cx: &Context, inst: InstId) -> bool {
        self.may_touch_memory(inst, Opcode::Store, || {
            self.call(inst).is_none_or(|call| call.memory_effects(cx).any().writes())
        })
    }

    #[inline]
    fn may_touch_memory(&self, inst: InstId, plain: Opcode, of_call: impl FnOnce() -> bool) -> bool {
        use Opcode::*;
        match self[inst].opcode {
            opcode @ (Load | Store) => opcode == plain || !self[inst].access().is_some_and(|it| it.is_unordered()),
            Fence | CmpXchg | AtomicRmw | VaArg | CatchPad | CatchRet => true,
            Call | Invoke | CallBr => of_call(),
            _ => false,
        }
    }

    /// Whether an exception may leave the function at `inst`.
    #[inline]
    pub fn may_throw(&self, cx: &Context, inst: InstId) -> bool {
        match self[inst].opcode {
            Opcode::Call => !self.call(inst).is_some_and(|call| call.has_function_attribute(cx, AttrKind::NoUnwind)),
            Opcode::Resume => true,
            Opcode::CleanupRet => self.operands(inst).len() < 2,
            Opcode::CatchSwitch => self[inst].detail != Detail::CatchSwitch { has_unwind: true },
            Opcode::Invoke => self.invoke_may_skip_its_pad(cx, inst),
            _ => false,
        }
    }

    /// An exception that no clause of the landing pad matches goes on to the caller.
    fn invoke_may_skip_its_pad(&self, cx: &Context, invoke: InstId) -> bool {
        let unwind = self.destinations(invoke).nth(1).and_then(|block| self.first_non_phi(block));
        let Some(pad) = unwind.filter(|&pad| self[pad].opcode == Opcode::LandingPad) else { return false };
        let takes_all = |&clause: &Value| match cx.as_array(self.type_of(cx, clause)) {
            Some(filter) => filter.length == 0,
            None => cx.is_zero(clause),
        };
        self[pad].detail != Detail::LandingPad { cleanup: true } && !self.operands(pad).iter().any(takes_all)
    }

    /// Whether `inst` is certain to finish, by returning or by unwinding.
    #[inline]
    pub fn will_return(&self, cx: &Context, inst: InstId) -> bool {
        match self[inst].opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                self.call(inst).is_some_and(|call| call.has_function_attribute(cx, AttrKind::WillReturn))
            }
            // A volatile write may trap on purpose.
            Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => !self[inst].access().is_some_and(|it| it.volatile),
            _ => true,
        }
    }

    /// Whether `inst` may write memory, throw or never finish.
    #[inline]
    pub fn may_have_side_effects(&self, cx: &Context, inst: InstId) -> bool {
        self.may_write_memory(cx, inst) || self.may_throw(cx, inst) || !self.will_return(cx, inst)
    }

    /// Whether control is certain to go on from `inst` to the next instruction or to a successor.
    #[inline]
    pub fn always_continues(&self, cx: &Context, inst: InstId) -> bool {
        !matches!(self[inst].opcode, Opcode::Ret | Opcode::Unreachable | Opcode::CatchPad)
            && !self.may_throw(cx, inst)
            && self.will_return(cx, inst)
    }
}
