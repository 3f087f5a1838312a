//! Intrinsics for garbage collectors.

use lapidary_ir::Intrinsic::*;
use lapidary_ir::{AttrKind, Call, FunctionType, Intrinsic, MemoryKind, Opcode, Value};

use crate::error::Check;
use crate::function::Checker;

/// How many arguments of a statepoint come before those of the call that it wraps.
const HEADER: usize = 5;

impl<'a> Checker<'a> {
    fn collector(&self) -> Check<&[u8]> {
        let name = self.cx[self.function()].as_function().and_then(|function| function.gc);
        Ok(self.cx.bytes(name.ok_or("only a function with a `gc` can call this intrinsic")?))
    }

    pub(super) fn check_collection(&self, call: &Call<'_>, intrinsic: Intrinsic) -> Check {
        let (cx, body) = (self.cx, self.body);
        match (intrinsic, call.args) {
            (Gcread | Gcwrite, _) => _ = self.collector()?,
            (Gcroot, &[slot, description]) => {
                let slot = self.stripped(slot).as_inst().and_then(|inst| body[inst].alloca());
                let holds_pointer = slot.ok_or("a root must be an `alloca`")?.ty.is_pointer();
                let is_described = description.is_constant() && (holds_pointer || !cx.is_zero(description));
                ensure!(is_described, "a root needs constant metadata, which can be null only if it holds a pointer");
                self.collector()?;
            }
            (ExperimentalGcStatepoint, _) => self.check_statepoint(call)?,
            (ExperimentalGcResult, &[token]) => {
                self.collector()?;
                if !cx.is_undef_or_poison(token) {
                    let wrapped = self.wrapped_type(&self.statepoint(token)?)?;
                    ensure!(
                        wrapped.result == body[call.inst].ty,
                        "`gc.result` must have the wrapped call's result type"
                    );
                }
            }
            (ExperimentalGcRelocate, &[token, base, derived]) => self.check_relocation(call, token, [base, derived])?,
            _ => {}
        }
        Ok(())
    }

    fn statepoint(&self, token: Value) -> Check<Call<'a>> {
        let call = token.as_inst().and_then(|inst| self.body.call(inst));
        Ok(call
            .filter(|call| call.intrinsic(self.cx) == Some(ExperimentalGcStatepoint))
            .ok_or("the token must come from a statepoint")?)
    }

    fn wrapped_type(&self, statepoint: &Call<'_>) -> Check<&'a FunctionType> {
        let ty = statepoint.info.attributes.param(self.cx, 2).type_of(self.cx, AttrKind::ElementType);
        Ok(ty
            .and_then(|ty| self.cx.as_function(ty))
            .ok_or("the callee of a statepoint needs a function type as `elementtype`")?)
    }

    fn check_statepoint(&self, call: &Call<'_>) -> Check {
        let (cx, body) = (self.cx, self.body);
        self.collector()?;
        let memory = call.memory_effects(cx);
        let is_barrier = memory.any().writes() && !memory.only_accesses(MemoryKind::Argument);
        ensure!(is_barrier, "a statepoint must be allowed to read and write all memory");
        let [_, patch_bytes, _, count, flags, ref rest @ ..] = *call.args else { return Ok(()) };
        ensure!(cx.as_i64(patch_bytes) >= Some(0), "a statepoint cannot have a negative number of bytes to patch");
        ensure!(self.number(flags) < 4, "a statepoint has unknown flags");
        let wrapped = self.wrapped_type(call)?;
        let (args, counts) =
            rest.split_at_checked(self.number(count) as usize).ok_or("a statepoint has too few arguments")?;
        let is_complete =
            if wrapped.variadic { args.len() >= wrapped.params.len() } else { args.len() == wrapped.params.len() };
        let fit =
            is_complete && args.iter().zip(&wrapped.params).all(|(&argument, &param)| self.type_of(argument) == param);
        ensure!(fit, "the arguments of a statepoint must fit the function that it wraps");
        if wrapped.variadic {
            ensure!(wrapped.result.is_void(), "a statepoint can wrap a variadic function only if it returns `void`");
            let is_result = |index| call.info.attributes.param(cx, HEADER + index).has(cx, AttrKind::StructRet);
            ensure!(!(0..wrapped.params.len()).any(is_result), "a variadic call in a statepoint cannot take `sret`");
        }
        let are_zero = counts.len() == 2 && counts.iter().all(|&count| self.number(count) == 0);
        ensure!(are_zero, "a statepoint must end with two zeros; transition and deopt values go in bundles");
        let projects = |operand: lapidary_ir::Use| {
            operand.index == 0
                && matches!(body.intrinsic(cx, operand.user), Some(ExperimentalGcResult | ExperimentalGcRelocate))
        };
        ensure!(body.uses(call.inst).all(projects), "only `gc.result` and `gc.relocate` can use a statepoint's token");
        Ok(())
    }

    fn check_relocation(&self, call: &Call<'_>, token: Value, indices: [Value; 2]) -> Check {
        let (cx, body) = (self.cx, self.body);
        let result = body[call.inst].ty;
        let space = cx.scalar_type(result).address_space().ok_or("`gc.relocate` must return pointers")?;
        if cx.is_undef_or_poison(token) {
            return Ok(());
        }
        let invoke = |pad| Some(body.terminator(body.unique_predecessor(body.parent(pad)?)?)?.into());
        let statepoint =
            self.statepoint(body.defined_by(token, Opcode::LandingPad).and_then(invoke).unwrap_or(token))?;
        let live = statepoint.bundle(cx, "gc-live");
        let [base, derived] = indices.map(|index| live.unwrap_or(statepoint.args).get(self.number(index) as usize));
        let derived =
            self.type_of(*base.and(derived).ok_or("`gc.relocate` names a value that the statepoint does not keep")?);
        let fits = cx.scalar_type(derived) == cx.scalar_type(result) && derived.is_vector() == result.is_vector();
        ensure!(fits, "`gc.relocate` must return the type of the pointer that it relocates");
        let manages_one_space = matches!(self.collector()?, b"statepoint-example" | b"coreclr");
        ensure!(space == 1 || !manages_one_space, "this collector manages only pointers into `addrspace(1)`");
        Ok(())
    }
}
