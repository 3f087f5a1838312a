//! Calls of intrinsics: their signatures, and what each demands of its arguments and its place.

mod assumptions;
mod frames;
mod numbers;
mod statepoints;
mod targets;

pub(crate) use frames::check_recovered_locals;
use lapidary_ir::Intrinsic::*;
use lapidary_ir::{AttachmentKind, AttrKind, Call, Context, GlobalId, Intrinsic, Opcode, Type, Value, ValueKind};

use crate::constants::strip_casts;
use crate::error::Check;
use crate::function::Checker;

/// Whether the intrinsic is lowered to a call of the Objective-C runtime.
pub(crate) fn may_become_call(intrinsic: Intrinsic) -> bool {
    let name = intrinsic.name();
    name.starts_with("llvm.objc.") && !name.contains(".arc.") && intrinsic != ObjcClaimAutoreleasedReturnValue
}

fn can_be_invoked(intrinsic: Intrinsic) -> bool {
    matches!(
        intrinsic,
        Donothing
            | SehTryBegin
            | SehTryEnd
            | SehScopeBegin
            | SehScopeEnd
            | CoroResume
            | CoroDestroy
            | CoroAwaitSuspendVoid
            | CoroAwaitSuspendBool
            | CoroAwaitSuspendHandle
            | ExperimentalPatchpoint
            | ExperimentalPatchpointVoid
            | ExperimentalGcStatepoint
    )
}

/// Checks that a declaration has a type that its intrinsic takes.
pub(crate) fn check_signature(cx: &Context, function: GlobalId, intrinsic: Intrinsic) -> Check {
    let fits = intrinsic.overloads(cx, cx[function].value_type).is_some();
    ensure!(fits, "`{}` must have a type of the form `{}`", intrinsic.name(), intrinsic.signature());
    Ok(())
}

impl Checker<'_> {
    /// The text of a `metadata !"text"` operand.
    fn text_of(&self, value: Value) -> Option<&[u8]> {
        if let ValueKind::String(text) = value.kind() { Some(self.cx.bytes(text)) } else { None }
    }

    /// The value of an integer constant, or the greatest number if it is wider or no constant.
    fn number(&self, value: Value) -> u64 {
        self.cx.as_u64(value).unwrap_or(u64::MAX)
    }

    fn stripped(&self, value: Value) -> Value {
        strip_casts(self.cx, Some(self.body), value, false)
    }

    fn is_alloca(&self, value: Value) -> bool {
        self.body.defined_by(value, Opcode::Alloca).is_some()
    }

    fn is_function(&self, value: Value) -> bool {
        value.as_global().is_some_and(|global| self.cx[global].as_function().is_some())
    }

    /// Checks a call of a function whose name starts with `llvm.`.
    pub(crate) fn check_intrinsic_call(&mut self, call: &Call<'_>, function: GlobalId) -> Check {
        let (cx, body) = (self.cx, self.body);
        let is_constant_tile = |&argument: &Value| argument.is_constant() && self.type_of(argument) == Type::X86_AMX;
        let Some(intrinsic) = cx[function].intrinsic() else {
            ensure!(!call.args.iter().any(is_constant_tile), "an `x86_amx` argument cannot be a constant");
            return self.check_target_intrinsic(call, cx.name_of(function));
        };
        if !self.memo.intrinsics.contains(function) {
            check_signature(cx, function, intrinsic)?;
            self.memo.intrinsics.insert(function);
        }
        let (opcode, result, name) = (body[call.inst].opcode, body[call.inst].ty, intrinsic.name());
        let is_allowed = opcode == Opcode::Call || opcode == Opcode::Invoke && can_be_invoked(intrinsic);
        ensure!(is_allowed, "`{}` cannot call `{name}`", opcode.name());

        match (intrinsic, call.args) {
            (Memcpy | Memmove | Memset, _) => {}
            (LifetimeStart | LifetimeEnd, &[slot]) => {
                ensure!(self.is_alloca(slot) || cx.is_poison(slot), "`{name}` takes an `alloca` or poison");
            }
            (Assume, &[condition]) => self.check_assumption(call, condition)?,
            (ExperimentalNoaliasScopeDecl, &[scopes]) => {
                let list = scopes.as_node().filter(|&list| cx[list].fields().len() == 1);
                self.check_once(
                    AttachmentKind::ALIAS_SCOPE,
                    list.ok_or("a scope declaration takes a list of one scope")?,
                )?;
            }
            (
                MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic,
                &[.., size],
            ) => {
                let size = self.number(size);
                ensure!(size.is_power_of_two(), "the element size of `{name}` must be a power of two");
                let pointers = if intrinsic == MemsetElementUnorderedAtomic { 1 } else { 2 };
                let is_aligned = |index| call.info.attributes.param(cx, index).alignment(cx) >= Some(size);
                ensure!(
                    (0..pointers).all(is_aligned),
                    "the pointers of `{name}` need an `align` of the element size or more"
                );
            }
            (ExperimentalMemsetPattern, &[_, pattern, ..]) => {
                ensure!(cx.is_sized(self.type_of(pattern)), "the pattern of `{name}` must have a size");
            }
            (InvariantStart, &[size, _]) => {
                ensure!(cx.as_i64(size) >= Some(-1), "the size of `{name}` must be -1 or more")
            }
            (Prefetch, &[_, access, locality, cache]) => {
                let are_known = self.number(access) < 2 && self.number(locality) < 4 && self.number(cache) < 2;
                ensure!(are_known, "`{name}` takes an access of 0 or 1, a locality of 0 to 3 and a cache of 0 or 1");
            }
            (Ptrmask, &[_, mask]) => {
                let fits = cx.scalar_type(result).is_pointer() && cx.index_type(result) == self.type_of(mask);
                ensure!(fits, "`{name}` takes pointers, and for each a mask as wide as its index");
            }
            (ThreadlocalAddress, &[variable]) => {
                let is_thread_local = variable.as_global().is_some_and(|global| cx[global].thread_local.is_some());
                ensure!(is_thread_local, "`{name}` takes a thread-local global");
            }
            (ThreadPointer, _) => {
                let fits = result.address_space() == Some(cx.data_layout().globals_address_space());
                ensure!(fits, "`{name}` must return a pointer into the address space of globals");
            }
            (InitTrampoline, &[_, target, _]) => {
                ensure!(self.is_function(self.stripped(target)), "the second argument of `{name}` must be a function");
            }
            (PreserveArrayAccessIndex | PreserveStructAccessIndex, _) => {
                ensure!(
                    call.has_param_attribute(cx, 0, AttrKind::ElementType),
                    "`{name}` needs `elementtype` on its base"
                );
            }
            (RelocNone, &[symbol]) => ensure!(self.text_of(symbol).is_some(), "`{name}` takes a metadata string"),
            (CoroId, &[.., info]) => {
                let info = self.stripped(info);
                let variable = info.as_global().and_then(|global| cx[global].as_variable()).filter(|it| it.constant);
                let is_table = variable.and_then(|it| it.initializer).is_some_and(|it| cx.type_of(it).is_aggregate());
                ensure!(
                    cx.is_zero(info) || is_table,
                    "the last argument of `{name}` must be null or a constant aggregate"
                );
            }
            (ExperimentalConvergenceAnchor | ExperimentalConvergenceEntry | ExperimentalConvergenceLoop, _) => {
                self.controls_convergence = true;
            }
            _ => {
                self.check_numbers(call, intrinsic)?;
                self.check_frame(call, intrinsic)?;
                self.check_collection(call, intrinsic)?;
            }
        }
        Ok(())
    }
}
