//! The intrinsics of particular targets. Their signatures are taken on trust; a few have rules beyond that.

use lapidary_ir::{AttrKind, Call, CallingConvention, Opcode};

use crate::error::Check;
use crate::function::Checker;

impl Checker<'_> {
    pub(super) fn check_target_intrinsic(&self, call: &Call<'_>, name: &[u8]) -> Check {
        use CallingConvention as Cc;
        let (cx, body) = (self.cx, self.body);
        let name = str::from_utf8(name).ok().and_then(|name| name.strip_prefix("llvm.")).unwrap_or_default();
        let is = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let is_any = |stems: &[&str]| stems.iter().any(|stem| is(stem));
        let opcode = body[call.inst].opcode;
        let is_allowed = match opcode {
            Opcode::Invoke => is_any(&["wasm.throw", "wasm.rethrow"]),
            Opcode::CallBr => is("amdgcn.kill") && call.destinations.len() == 2,
            _ => true,
        };
        ensure!(is_allowed, "`{}` cannot call `llvm.{name}`", opcode.name());

        let has = |index, kind| call.has_param_attribute(cx, index, kind);
        let is_below = |(&argument, limit)| self.number(argument) < limit;
        let is_in_register = |index: usize| {
            let param = call.args.get(index).and_then(|argument| argument.as_param());
            param.map(|param| body.param_attributes(cx, param).has(cx, AttrKind::InReg))
        };
        let convention = cx[self.function()].as_function().map(|function| function.convention);
        let is_chain = matches!(convention, Some(Cc::AMDGPU_CS_CHAIN | Cc::AMDGPU_CS_CHAIN_PRESERVE));
        let (holds, rule) = if is_any(&["aarch64.ldxr", "aarch64.ldaxr", "arm.ldrex", "arm.ldaex"]) {
            (has(0, AttrKind::ElementType), "needs `elementtype` on its address")
        } else if is_any(&["aarch64.stxr", "aarch64.stlxr", "arm.strex", "arm.stlex"]) {
            (has(1, AttrKind::ElementType), "needs `elementtype` on its address")
        } else if is("aarch64.prefetch") {
            (call.args.iter().skip(1).zip([2, 4, 2, 2]).all(is_below), "has a hint that is out of range")
        } else if is("amdgcn.cs.chain") {
            let is_shader = is_chain || (Cc::AMDGPU_VS.0..=Cc::AMDGPU_ES.0).contains(&convention.unwrap_or_default().0);
            let next = body.next_inst(call.inst).map(|next| body[next].opcode);
            let ends = matches!(next, Some(Opcode::Unreachable | Opcode::Call));
            let holds = is_shader && ends && has(2, AttrKind::InReg) && !has(3, AttrKind::InReg);
            (holds, "must end a shader, with `inreg` on its scalar arguments alone")
        } else if is("amdgcn.init.exec.from.input") {
            (is_in_register(0) == Some(true), "takes an `inreg` parameter")
        } else if is("amdgcn.set.inactive.chain.arg") {
            let holds = is_chain && !has(1, AttrKind::InReg) && is_in_register(1) == Some(false);
            (holds, "takes a parameter of a chain function that is not `inreg`")
        } else if is("amdgcn.s.prefetch.data") {
            let space = call.args.first().and_then(|&address| self.type_of(address).address_space());
            (matches!(space, Some(0 | 1 | 4 | 6 | 10..)), "takes an address of global or constant memory")
        } else if is_any(&["nvvm.setmaxnreg.inc", "nvvm.setmaxnreg.dec"]) {
            (call.args.iter().all(|&count| self.number(count).is_multiple_of(8)), "takes a multiple of 8")
        } else {
            return Ok(());
        };
        ensure!(holds, "`llvm.{name}` {rule}");
        Ok(())
    }
}
