//! The caller's half of returning an object without a trip through the autorelease pool.

use lapidary_alias::identity_root;
use lapidary_ir::pass::Preserved;
use lapidary_ir::{CallInfo, InlineAsm, InstId, Intrinsic, Opcode, TailKind, Type};

use crate::kind::{attached_function, is_no_op};
use crate::{Contraction, MAX_SEARCH, PEEPHOLES};

/// Whether the runtime of `triple` has `objc_claimAutoreleasedReturnValue`, and gains by it: on x86-64 the marker that
/// it saves is needed anyway.
fn has_claim(triple: &str) -> bool {
    const FIRST_VERSIONS: [(&str, u32); 7] =
        [("macosx", 13), ("macos", 13), ("darwin", 22), ("ios", 16), ("tvos", 16), ("watchos", 9), ("bridgeos", 7)];
    let is_recent = |system: &str| {
        FIRST_VERSIONS.iter().any(|&(name, first)| {
            let major = system.strip_prefix(name).and_then(|version| version.split('.').next()?.parse::<u32>().ok());
            major.is_some_and(|major| major >= first)
        })
    };
    (triple.starts_with("arm64") || triple.starts_with("aarch64")) && triple.split('-').any(is_recent)
}

impl Contraction<'_> {
    /// The instruction that makes code right before `inst` in its block.
    fn previous_code(&self, inst: InstId) -> Option<InstId> {
        let mut earlier = self.body.insts_before(inst).enumerate();
        earlier.find(|&(passed, it)| passed == MAX_SEARCH || !is_no_op(self.cx, self.body, it)).map(|(_, it)| it)
    }

    /// Turns a retain of the result of the call right before it into `retainAutoreleasedReturnValue`.
    pub(crate) fn retain_return_value(&mut self, retain: InstId) {
        let Some(call) = self.previous_code(retain).filter(|&call| self.object_of(retain) == call) else { return };
        if self.body[call].opcode == Opcode::Call && attached_function(self.cx, self.body, call).is_none() {
            self.note(retain, "retain-return-value", "turned a retain into retainAutoreleasedReturnValue");
            self.report.count(PEEPHOLES, 1);
            self.set_callee(retain, Intrinsic::ObjcRetainAutoreleasedReturnValue);
            self.insert_marker(retain);
        }
    }

    /// Puts the instruction that the runtime looks for between a call and `taker`, which takes its result.
    pub(crate) fn insert_marker(&mut self, taker: InstId) {
        let (cx, body) = (self.cx, &*self.body);
        let flag = cx.module_flag("clang.arc.retainAutoreleasedReturnValueMarker");
        let Some(text) = flag.and_then(|flag| flag.as_string()) else { return };
        let source =
            self.previous_code(taker).or_else(|| body.terminator(body.single_predecessor(body.block_of(taker))?));
        if source.is_none_or(|source| identity_root(cx, body, source) != self.object_of(taker)) {
            return;
        }
        let function_type = cx.function_type(Type::VOID, &[], false);
        let marker = cx.inline_asm(InlineAsm {
            function_type,
            text,
            constraints: cx.symbol(""),
            side_effects: true,
            align_stack: false,
            intel_dialect: false,
            unwinds: false,
        });
        self.note(taker, "marker", "inserted the return-value marker");
        self.insert_call(taker, taker, CallInfo::new(function_type), marker.into(), &[]);
    }

    /// Leaves the backend room for the marker and runtime call that a `clang.arc.attachedcall` bundle stands for.
    pub(crate) fn finish_attached_call(&mut self, call: InstId, claim: Option<bool>) {
        let cx = self.cx;
        let Some(attached) = attached_function(cx, self.body, call) else { return };
        let normal = self.body.destinations(call).next();
        if let Some(normal) = normal.filter(|&normal| self.body.single_predecessor(normal).is_none()) {
            self.note(call, "attached-edge", "split the edge after an invoke with an attached call");
            let from = self.body.block_of(call);
            let name = [self.body.name(from), b".", self.body.name(normal), b"_crit_edge"].concat();
            if let Some(edge) = self.body.split_edge(from, normal) {
                self.body.set_name(edge, name);
            }
            self.preserved = Preserved::Nothing;
        }
        let tail = self.body[call].call_info().and_then(|info| info.tail);
        if normal.is_none() && matches!(tail, None | Some(TailKind::Tail)) {
            self.note(call, "attached-notail", "marked a call with an attached call notail");
            self.set_tail(call, TailKind::NoTail);
        }
        let retains = attached.as_global().and_then(|it| cx[it].intrinsic())
            == Some(Intrinsic::ObjcRetainAutoreleasedReturnValue);
        if retains && claim.unwrap_or_else(|| has_claim(&cx.triple)) {
            self.note(call, "attached-claim", "attached claimAutoreleasedReturnValue, which needs no marker");
            let claim = cx.declare_intrinsic(Intrinsic::ObjcClaimAutoreleasedReturnValue, &[]);
            self.body.replace_operand(call, attached, claim);
        }
    }

    pub(crate) fn set_tail(&mut self, call: InstId, tail: TailKind) {
        if let Some(info) = self.body.operation_mut(call).call_info_mut() {
            info.tail = Some(tail);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::has_claim;

    #[test]
    fn claim_needs_arm64_and_a_recent_system() {
        for triple in ["arm64-apple-macosx13.0.0", "aarch64-apple-ios16.1-simulator", "arm64_32-apple-watchos9"] {
            assert!(has_claim(triple), "{triple}");
        }
        for triple in
            ["arm64-apple-macosx12.6", "x86_64-apple-macosx14.0.0", "arm64-apple-darwin21", "arm64-apple-ios", ""]
        {
            assert!(!has_claim(triple), "{triple}");
        }
    }
}
