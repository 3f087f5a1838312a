//! Intrinsics that are tied to the stack frame or to the control flow around them.

use lapidary_ir::Intrinsic::*;
use lapidary_ir::{AttrKind, Call, CallingConvention, Intrinsic, Module, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::error::{Check, Findings, Location};
use crate::function::Checker;

/// Checks that each `llvm.localrecover` names a slot that its function lets escape.
pub(crate) fn check_recovered_locals(module: &Module, findings: &mut Findings) {
    let mut counts = FxHashMap::default();
    for (location, function, index) in std::mem::take(&mut findings.recovered_locals) {
        let count = *counts.entry(function).or_insert_with(|| {
            let body = module.body(function)?;
            let escape = body.all_insts().find(|&inst| body.intrinsic(&module.cx, inst) == Some(Localescape))?;
            Some(body.call(escape)?.args.len() as u64)
        });
        if Some(index) >= count {
            findings
                .note(location, Err("`llvm.localrecover` names a slot that `llvm.localescape` does not list".into()));
        }
    }
}

impl Checker<'_> {
    pub(super) fn check_frame(&mut self, call: &Call<'_>, intrinsic: Intrinsic) -> Check {
        let (cx, body) = (self.cx, self.body);
        let (result, block, name) = (body[call.inst].ty, body.block_of(call.inst), intrinsic.name());
        match (intrinsic, call.args) {
            (VaStart, _) => ensure!(self.signature.variadic, "only a variadic function can call `{name}`"),
            (Stackprotector, &[_, slot]) => {
                ensure!(self.is_alloca(self.stripped(slot)), "`{name}` must write to an `alloca`")
            }
            (GetDynamicAreaOffset, _) => {
                let bits = cx.data_layout().pointer_bits(cx.data_layout().alloca_address_space());
                ensure!(result.int_width() == Some(bits), "`{name}` must return an integer as wide as a stack pointer");
            }
            (Localescape, slots) => {
                let is_first = !std::mem::replace(&mut self.has_escaped_locals, true);
                ensure!(is_first && block == body.entry(), "`{name}` can be called only once, in the entry block");
                let is_listable = |&slot: &Value| cx.is_zero(slot) || self.is_static_slot(self.stripped(slot));
                ensure!(slots.iter().all(is_listable), "`{name}` takes `alloca`s of a fixed size in the entry block");
            }
            (Localrecover, &[function, _, index]) => {
                let function = self.stripped(function);
                let owner = function.as_global().filter(|&it| self.is_function(function) && !cx[it].is_declaration());
                let owner = owner.ok_or("`llvm.localrecover` takes a function that is defined here")?;
                let entry = (Location::Inst(self.function(), call.inst), owner, self.number(index));
                self.findings.recovered_locals.push(entry);
            }
            (CallPreallocatedSetup, &[count]) => self.check_preallocation(call, self.number(count))?,
            (CallPreallocatedArg | CallPreallocatedTeardown, &[token, ..]) => {
                let is_setup = body.intrinsic(cx, token) == Some(CallPreallocatedSetup);
                ensure!(is_setup, "`{name}` takes the token of `llvm.call.preallocated.setup`");
                let has_type = call.has_function_attribute(cx, AttrKind::Preallocated);
                ensure!(has_type || intrinsic != CallPreallocatedArg, "a call of `{name}` must be `preallocated`");
            }
            (EhExceptioncode | EhExceptionpointer, &[pad]) => {
                ensure!(body.defined_by(pad, Opcode::CatchPad).is_some(), "`{name}` takes a `catchpad`");
            }
            (ExperimentalGuard | ExperimentalDeoptimize, _) => {
                ensure!(call.bundle(cx, "deopt").is_some(), "`{name}` needs a \"deopt\" bundle");
                let returned = [Value::from(call.inst)];
                let returned = if result.is_void() { &[][..] } else { &returned };
                let next = body.next_inst(call.inst).filter(|&next| body[next].opcode == Opcode::Ret);
                let returns = result == self.signature.result && next.is_some_and(|ret| body.operands(ret) == returned);
                ensure!(
                    returns || intrinsic == ExperimentalGuard,
                    "`{name}` must be followed by a `ret` of its result"
                );
            }
            (ExperimentalPatchpoint, _) if call.info.convention == CallingConvention::ANYREG => {
                let fits = !result.is_aggregate() && ![Type::VOID, Type::TOKEN, Type::LABEL].contains(&result);
                ensure!(fits, "under `anyregcc`, `{name}` must return what fits a register");
            }
            (CallbrLandingpad, &[output]) => {
                let branch = body.defined_by(output, Opcode::CallBr).and_then(|inst| body.call(inst));
                let leads_here = branch.is_some_and(|branch| {
                    let is_indirect = branch.destinations.iter().skip(1).any(|&label| label == block);
                    is_indirect && body.unique_predecessor(block) == body.parent(branch.inst)
                });
                let is_first = body.first_inst(block) == Some(call.inst);
                ensure!(
                    leads_here && is_first,
                    "`{name}` must start a block that only its `callbr` jumps to, indirectly"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn is_static_slot(&self, value: Value) -> bool {
        let body = self.body;
        body.defined_by(value, Opcode::Alloca).is_some_and(|slot| {
            let is_fixed = body.operands(slot).iter().all(|&count| self.cx.as_int(count).is_some());
            is_fixed && body.parent(slot) == Some(body.entry()) && body[slot].alloca().is_some_and(|it| !it.inalloca)
        })
    }

    fn check_preallocation(&self, setup: &Call<'_>, count: u64) -> Check {
        let (cx, body) = (self.cx, self.body);
        let mut is_consumed = false;
        for user in body.users(setup.inst) {
            let call = body.call(user).ok_or("only calls can use the token of `llvm.call.preallocated.setup`")?;
            match (call.intrinsic(cx), call.args) {
                (Some(CallPreallocatedArg), &[_, index]) => {
                    ensure!(
                        self.number(index) < count,
                        "`llvm.call.preallocated.arg` names an argument that was not set up"
                    );
                }
                (Some(CallPreallocatedTeardown), _) => {}
                _ => {
                    let is_preallocated = |&index: &usize| call.has_param_attribute(cx, index, AttrKind::Preallocated);
                    let taken = (0..call.args.len()).filter(is_preallocated).count() as u64;
                    ensure!(
                        taken == count && count != 0,
                        "the call must have as many `preallocated` arguments as were set up"
                    );
                    let has_bundle = call.bundle(cx, "preallocated").is_some_and(|inputs| inputs == [setup.inst]);
                    let is_first = !std::mem::replace(&mut is_consumed, true);
                    ensure!(has_bundle && is_first, "a preallocation is for one call, which names it in its bundle");
                }
            }
        }
        Ok(())
    }
}
