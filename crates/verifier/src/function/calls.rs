//! `call`, `invoke` and `callbr`.

use lapidary_ir::AttrKind::*;
use lapidary_ir::{
    AttrKind, AttrList, AttrRange, Attribute, Call, CallingConvention, ConstraintKind, FunctionType, GlobalId,
    InlineAsm, Intrinsic, Opcode, Type, Value, ValueKind,
};

use super::{Checker, Site};
use crate::attachments::range_contains;
use crate::attributes::{self, Callee, is_token_like};
use crate::constants::{STEPS, strip_casts};
use crate::error::Check;

/// The attributes that put a demand on the argument itself.
const DEMANDS: [AttrKind; 4] = [ImmArg, InAlloca, SwiftError, Preallocated];

/// The attributes that change where an argument is passed.
const PLACEMENTS: [AttrKind; 10] =
    [StructRet, ByVal, InAlloca, InReg, StackAlignment, SwiftSelf, SwiftAsync, SwiftError, Preallocated, ByRef];

/// Whether functions of the convention are started by hardware, or only through an intrinsic.
fn is_entry_point(convention: CallingConvention) -> bool {
    use CallingConvention as Cc;
    let is_shader = matches!(convention, Cc::AMDGPU_CS | Cc::AMDGPU_ES | Cc::AMDGPU_GS | Cc::AMDGPU_HS)
        || matches!(convention, Cc::AMDGPU_LS | Cc::AMDGPU_PS | Cc::AMDGPU_VS);
    let is_chained =
        matches!(convention, Cc::AMDGPU_CS_CHAIN | Cc::AMDGPU_CS_CHAIN_PRESERVE | Cc::AMDGPU_GFX_WHOLE_WAVE);
    is_shader || is_chained || matches!(convention, Cc::AMDGPU_KERNEL | Cc::SPIR_KERNEL)
}

impl Checker<'_> {
    pub(super) fn check_call(&mut self, site: &mut Site) -> Check {
        let (cx, inst, opcode) = (self.cx, site.inst, self.body[site.inst].opcode);
        let call = &self.body.call(inst).ok_or("a call lacks its callee or its signature")?;
        let ty = cx.as_function(call.info.function_type).ok_or("a call must have a function type")?;
        ensure!(self.body[inst].ty == ty.result, "the result of a call must have the type that its signature says");
        let (fixed, given) = (ty.params.len(), call.args.len());
        ensure!(
            given == fixed || ty.variadic && given > fixed,
            "the call has {given} arguments for {fixed} parameters"
        );
        for (index, (&argument, &param)) in call.args.iter().zip(&ty.params).enumerate() {
            ensure!(self.read(site, argument) == param, "argument {index} does not have its parameter's type");
        }
        site.is_doubtful |= given > fixed || !call.callee.is_constant() || !call.bundle_inputs.is_empty();
        self.settle(site)?;
        ensure!(
            call.info.attributes.params(cx).len() <= given,
            "the call has attributes for more arguments than it has"
        );
        ensure!(!is_entry_point(call.info.convention), "a function of this calling convention cannot be called");

        let (function, callee) = self.callee_of(call);
        if function.is_none() {
            ensure!(self.type_of(call.callee).is_pointer(), "a callee must be a pointer");
            match (cx.as_inline_asm(call.callee), call.callee.as_constant()) {
                (Some(asm), _) => return self.check_inline_asm(call, ty, asm),
                (_, Some(constant)) => self.memo.constants.check(cx, constant)?,
                _ => {}
            }
            let is_plain = !is_token_like(cx, ty.result) && ty.result != Type::X86_AMX;
            ensure!(is_plain, "only an intrinsic can return a token or `x86_amx`");
        }

        let declared = self.declared_attributes(call);
        let key = (call.info.function_type, call.info.attributes, declared, callee);
        let has_demands = match self.memo.calls.get(&key) {
            Some(&known) => known,
            None => {
                let has_demands = self.check_call_attributes(call, ty, callee)?;
                self.memo.calls.insert(key, has_demands);
                has_demands
            }
        };
        if has_demands {
            self.check_demands(call)?;
        }
        self.check_rest_of_call(call, ty)?;
        match function.filter(|_| callee.is_intrinsic()) {
            Some(intrinsic) => self.check_intrinsic_call(call, intrinsic)?,
            None => ensure!(opcode != Opcode::CallBr, "`callbr` can only call inline assembly"),
        }
        function.map_or(Ok(()), |function| self.check_inlinable(call, function))
    }

    /// The function that is called with its own type, and what kind of callee that is.
    #[inline]
    fn callee_of(&self, call: &Call<'_>) -> (Option<GlobalId>, Callee) {
        let cx = self.cx;
        let function = call.callee.as_global().filter(|&it| cx[it].as_function().is_some() && !cx[it].is_erased());
        match function.map(|function| (&cx[function], Callee::of(&cx[function]))) {
            // LLVM rewrites calls of the targets' retired intrinsics whatever their type.
            Some((global, callee))
                if callee == Callee::TargetIntrinsic || global.value_type == call.info.function_type =>
            {
                (function, callee)
            }
            _ => (None, Callee::Function),
        }
    }

    /// The attributes of the callee, even if it is called with another type than its own.
    #[inline]
    fn declared_attributes(&self, call: &Call<'_>) -> AttrList {
        let callee = call.callee.as_global().or_else(|| {
            self.cx.as_expr(call.callee).and_then(|_| strip_casts(self.cx, None, call.callee, false).as_global())
        });
        callee.map_or(AttrList::EMPTY, |callee| self.cx[callee].attributes())
    }

    /// What holds for every callee.
    #[inline]
    fn check_rest_of_call(&mut self, call: &Call<'_>, ty: &FunctionType) -> Check {
        if call.args.len() > ty.params.len() {
            self.check_variadic_arguments(call, ty)?;
        }
        if !call.bundle_spans.is_empty() {
            self.check_bundles(call)?;
        }
        if call.is_must_tail() {
            self.check_must_tail(call, ty)?;
        }
        match (self.body[call.inst].opcode, call.destinations) {
            (Opcode::Invoke, &[normal, unwind]) => {
                let is_pad = self.pad_of(unwind).is_some();
                ensure!(
                    normal.as_block().is_some() && is_pad,
                    "`invoke` must unwind to a block that starts with a pad"
                );
            }
            (Opcode::CallBr, []) => fail!("`callbr` needs a destination"),
            _ => {}
        }
        Ok(())
    }

    /// Checks what follows from types and attributes alone, and tells whether the arguments need a closer look.
    #[inline(never)]
    fn check_call_attributes(&mut self, call: &Call<'_>, ty: &FunctionType, callee: Callee) -> Check<bool> {
        let cx = self.cx;
        attributes::check_list(cx, self.memo, call.info.attributes, ty, callee)?;
        let is_speculatable = |list: AttrList| list.function(cx).has(cx, Speculatable);
        let may_speculate = !is_speculatable(call.info.attributes) || is_speculatable(self.declared_attributes(call));
        ensure!(
            may_speculate || callee == Callee::TargetIntrinsic,
            "a call can be `speculatable` only if its callee is"
        );
        if !callee.is_intrinsic() {
            let is_plain = |&param: &Type| param != Type::METADATA && !is_token_like(cx, param);
            ensure!(ty.params.iter().all(is_plain), "only an intrinsic can take metadata or a token");
            let is_huge =
                |part: Type| part.is_vector() && cx.scalable_store_size(part).is_some_and(|it| it.min > 1 << 32);
            let mut passed = cx.subtypes(call.info.function_type).filter(|part| part.is_compound());
            ensure!(
                !passed.any(|part| cx.holds_type(part, is_huge)),
                "a value aligned to over 2^32 bytes cannot be passed"
            );
        }
        let lists = [call.info.attributes, self.declared_attributes(call)];
        Ok(lists.iter().flat_map(|list| list.sets(cx)).any(|set| set.has_any(cx, &DEMANDS)))
    }

    fn check_demands(&self, call: &Call<'_>) -> Check {
        let (cx, body) = (self.cx, self.body);
        let (at_call, declared) = (call.info.attributes, call.callee_attributes(cx));
        let may_preallocate = || call.intrinsic(cx) == Some(Intrinsic::CallPreallocatedArg);
        let is_preallocating = at_call.function(cx).has(cx, Preallocated);
        ensure!(
            !is_preallocating || may_preallocate(),
            "only `llvm.call.preallocated.arg` is called as `preallocated`"
        );
        for (index, &argument) in call.args.iter().enumerate() {
            let sets = [at_call.param(cx, index), declared.param(cx, index)];
            if !sets.iter().any(|set| set.has_any(cx, &DEMANDS)) {
                continue;
            }
            let has = |kind| sets.iter().any(|set| set.has(cx, kind));
            let slot = || body[self.base_of(argument).as_inst()?].alloca();
            if has(ImmArg) {
                let is_declared = sets[1].has(cx, ImmArg) || self.callee_of(call).1 == Callee::TargetIntrinsic;
                ensure!(is_declared, "an argument can be `immarg` only if the parameter is");
                let number = cx.as_int(argument);
                let is_number = number.is_some() || cx.as_float(argument).is_some();
                ensure!(is_number, "argument {index} is `immarg`, so it must be a constant number");
                let range = sets.iter().find_map(|set| set.range(cx)).zip(number);
                let is_within = |(AttrRange { lower, upper }, number): (&AttrRange, lapidary_ir::ApInt)| {
                    lower.width() != number.width() || range_contains(lower, upper, &number)
                };
                ensure!(range.is_none_or(is_within), "argument {index} is outside its `range`");
            }
            if has(InAlloca) && index + 1 == call.args.len() {
                ensure!(slot().is_none_or(|slot| slot.inalloca), "an `inalloca` argument needs an `inalloca` slot");
            }
            if has(SwiftError) {
                let is_slot = match argument.kind() {
                    ValueKind::Param(param) => body.param_attributes(cx, param).has(cx, SwiftError),
                    _ => slot().is_some_and(|slot| slot.swift_error),
                };
                ensure!(is_slot, "a `swifterror` argument must be a `swifterror` slot or parameter");
            }
            if has(Preallocated) {
                let has_source = call.bundle(cx, "preallocated").is_some() != call.is_must_tail();
                ensure!(has_source, "a `preallocated` argument needs either a \"preallocated\" bundle or `musttail`");
            }
        }
        Ok(())
    }

    /// The pointer that `value` is an in-bounds offset or a cast of.
    fn base_of(&self, value: Value) -> Value {
        let step = |value: &Value| {
            let inst = value.as_inst()?;
            let is_offset = self.body[inst].flags.contains(lapidary_ir::Flags::INBOUNDS);
            let is_cast = matches!(self.body[inst].opcode, Opcode::BitCast | Opcode::AddrSpaceCast);
            self.body.operands(inst).first().copied().filter(|_| is_offset || is_cast)
        };
        std::iter::successors(Some(value), step).take(STEPS).last().unwrap_or(value)
    }

    fn check_variadic_arguments(&mut self, call: &Call<'_>, ty: &FunctionType) -> Check {
        let cx = self.cx;
        let sets = call.info.attributes.params(cx).iter().zip(call.args).enumerate();
        for (index, (&set, &argument)) in sets.skip(ty.params.len()) {
            let (argument, has) = (self.type_of(argument), |kind| set.has(cx, kind));
            attributes::check_value(cx, self.memo, set, argument)?;
            let fits = || attributes::can_return(cx, argument, ty.result);
            ensure!(!has(Returned) || fits(), "a `returned` argument must fit the result type");
            let is_wrapper = || call.intrinsic(cx) == Some(Intrinsic::ExperimentalGcStatepoint);
            ensure!(!has(StructRet) || is_wrapper(), "a variadic argument cannot be `sret`");
            ensure!(!has(InAlloca) || index + 1 == call.args.len(), "`inalloca` must stand on the last argument");
        }
        Ok(())
    }

    fn check_inline_asm(&mut self, call: &Call<'_>, ty: &FunctionType, asm: &InlineAsm) -> Check {
        let cx = self.cx;
        ensure!(asm.function_type == call.info.function_type, "inline assembly must be called with its own type");
        ensure!(!call.is_must_tail(), "inline assembly cannot be a `musttail` call");
        let constraints = asm.check_constraints(cx)?;
        if self.check_call_attributes(call, ty, Callee::InlineAsm)? {
            self.check_demands(call)?;
        }
        for (index, constraint) in constraints.iter().filter(|it| it.has_argument()).enumerate() {
            let has_pointee = call.has_param_attribute(cx, index, ElementType);
            ensure!(
                has_pointee == constraint.indirect,
                "just the arguments of indirect constraints take `elementtype`"
            );
        }
        let labels = constraints.iter().filter(|it| it.kind == ConstraintKind::Label).count();
        if self.body[call.inst].opcode == Opcode::CallBr {
            ensure!(
                labels + 1 == call.destinations.len(),
                "`callbr` needs a label constraint for each indirect destination"
            );
            ensure!(!asm.unwinds, "`callbr` cannot unwind");
        } else {
            ensure!(labels == 0, "only `callbr` takes label constraints");
        }
        self.check_rest_of_call(call, ty)
    }

    fn check_must_tail(&self, call: &Call<'_>, ty: &FunctionType) -> Check {
        let (cx, body, own) = (self.cx, self.body, self.signature);
        let caller = cx[self.function()].as_function().ok_or("only a function has a body")?;
        ensure!(own.variadic == ty.variadic, "a `musttail` call must be variadic just if its caller is");
        ensure!(own.result == ty.result, "a `musttail` call must have its caller's result type");
        ensure!(caller.convention == call.info.convention, "a `musttail` call must have its caller's convention");

        let (mut result, mut next) = (call.inst, body.next_inst(call.inst));
        if let Some(cast) = next.filter(|&it| body[it].opcode == Opcode::BitCast && body.operands(it) == [result]) {
            (result, next) = (cast, body.next_inst(cast));
        }
        let returns = |ret| body.operands(ret).iter().all(|&value| value == result || cx.is_undef_or_poison(value));
        let is_tail = next.is_some_and(|ret| body[ret].opcode == Opcode::Ret && returns(ret));
        ensure!(is_tail, "a `musttail` call must be followed by a `ret` of its result");

        let placement = |list: AttrList, index| {
            let set = list.param(cx, index);
            let counts =
                move |kind| PLACEMENTS.contains(&kind) || kind == Alignment && set.has_any(cx, &[ByVal, ByRef]);
            set.iter(cx).filter(move |attribute| Attribute::kind(attribute).is_some_and(counts))
        };
        if matches!(caller.convention, CallingConvention::TAIL | CallingConvention::SWIFTTAIL) {
            let sets = caller.attributes.params(cx).iter().chain(call.info.attributes.params(cx));
            for (set, kind) in
                sets.flat_map(|set| [InAlloca, InReg, SwiftError, Preallocated, ByRef].map(|kind| (set, kind)))
            {
                ensure!(!set.has(cx, kind), "a `musttail` call of this convention excludes `{}`", kind.name());
            }
            ensure!(!own.variadic, "a `musttail` call of this convention cannot be variadic");
            return Ok(());
        }
        let is_intrinsic = call.function(cx).is_some_and(|callee| cx[callee].has_reserved_name());
        ensure!(is_intrinsic || own.params == ty.params, "a `musttail` call must have its caller's parameter types");
        for index in 0..own.params.len() {
            let agree = placement(caller.attributes, index).eq(placement(call.info.attributes, index));
            ensure!(agree, "a `musttail` call must pass argument {index} in the way that its caller takes it");
        }
        Ok(())
    }

    /// The inliner needs a location to record as `inlinedAt`.
    #[inline]
    fn check_inlinable(&self, call: &Call<'_>, callee: GlobalId) -> Check {
        let cx = self.cx;
        if self.subprogram.is_some() && self.body.location(call.inst).is_none() {
            let is_inlinable = !cx[callee].is_declaration() && !cx.is_interposable(callee);
            let needs_location = is_inlinable && crate::debug_info::subprogram_of(cx, callee).is_some();
            ensure_debug!(!needs_location, "a call between two functions with debug info needs a `!dbg` location");
        }
        Ok(())
    }
}
