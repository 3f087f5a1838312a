//! The operand bundles that LLVM gives a meaning.

use lapidary_ir::{AttrKind, Call, InstId, Intrinsic, Opcode, Type, Value};

use super::Checker;
use crate::error::Check;

const ATTACHED_CALL: &str = "clang.arc.attachedcall";

/// The bundles that a call has at most one of.
const SINGLE: [&str; 10] = [
    "deopt",
    "gc-transition",
    "gc-live",
    "funclet",
    "cfguardtarget",
    "ptrauth",
    "kcfi",
    "preallocated",
    "convergencectrl",
    ATTACHED_CALL,
];

impl Checker<'_> {
    pub(super) fn check_bundles(&mut self, call: &Call<'_>) -> Check {
        let (cx, body) = (self.cx, self.body);
        let mut seen = [false; SINGLE.len()];
        for bundle in call.bundles() {
            let Some(index) = SINGLE.iter().position(|tag| tag.as_bytes() == cx.bytes(bundle.tag)) else { continue };
            let tag = SINGLE[index];
            ensure!(!std::mem::replace(&mut seen[index], true), "a call can have only one \"{tag}\" bundle");
            let is_key = |value: Value| self.type_of(value) == Type::I32 && cx.as_int(value).is_some();
            let is_pad = |pad: InstId| matches!(body[pad].opcode, Opcode::CatchPad | Opcode::CleanupPad);
            let only = |test: &dyn Fn(Value) -> bool| matches!(*bundle.inputs, [input] if test(input));
            let (holds, expected) = match tag {
                "funclet" => (only(&|pad| pad.as_inst().is_some_and(is_pad)), "one `catchpad` or `cleanuppad`"),
                "cfguardtarget" => (only(&|_| true), "one value"),
                "kcfi" => (only(&is_key), "one constant `i32`"),
                "preallocated" => {
                    let is_setup = |token| body.intrinsic(cx, token) == Some(Intrinsic::CallPreallocatedSetup);
                    (only(&is_setup), "one token of `llvm.call.preallocated.setup`")
                }
                "ptrauth" => {
                    ensure!(call.function(cx).is_none(), "a direct call cannot have a \"ptrauth\" bundle");
                    let holds = matches!(*bundle.inputs, [key, salt] if is_key(key) && self.type_of(salt) == Type::I64);
                    (holds, "a constant `i32` key and an `i64` discriminator")
                }
                "convergencectrl" => {
                    let holds = only(&|token| self.is_convergence_control(token));
                    self.controls_convergence = true;
                    (holds, "one token of a convergence intrinsic")
                }
                ATTACHED_CALL => {
                    let result = body[call.inst].ty;
                    let ends = result.is_void() && call.has_function_attribute(cx, AttrKind::NoReturn);
                    ensure!(
                        result.is_pointer() || ends,
                        "a call with an attached call must return a pointer, or never"
                    );
                    (
                        only(&|callee| self.takes_returned_object(callee)),
                        "one function that retains or claims the result",
                    )
                }
                _ => continue,
            };
            ensure!(holds, "a \"{tag}\" bundle must hold {expected}");
        }
        Ok(())
    }

    fn takes_returned_object(&self, callee: Value) -> bool {
        callee.as_global().filter(|&it| self.cx[it].as_function().is_some()).is_some_and(|function| {
            let name = self.cx.name_of(function);
            let action = name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_"));
            let action = action.and_then(|action| action.strip_suffix(b"AutoreleasedReturnValue"));
            matches!(action, Some(b"retain" | b"claim" | b"unsafeClaim"))
        })
    }

    /// Whether operand `index` of `inst` is the function of an attached call, where an intrinsic may be named.
    pub(super) fn is_attached_call(&self, inst: InstId, index: usize) -> bool {
        let attached = self.body.call(inst).and_then(|call| call.bundle(self.cx, ATTACHED_CALL));
        attached.is_some_and(|inputs| std::ptr::eq(inputs, &self.body.operands(inst)[index..=index]))
    }
}
