//! `separate_storage` assumptions, which say that two pointers are into different allocations.

use lapidary_ir::{InstId, Intrinsic, Value};

use crate::{AliasAnalysis, underlying_object};

/// How far from the definition of a pointer an assumption is looked for.
const MAX_DISTANCE: usize = 16;

impl AliasAnalysis<'_> {
    /// Whether an assumption that runs whenever `a` or `b` is computed keeps their objects apart.
    pub(crate) fn are_assumed_separate(&self, a: Value, b: Value) -> bool {
        let (cx, body) = (self.cx, self.body);
        let object = |&pointer: &Value| underlying_object(cx, body, pointer);
        let separates = |inst: InstId| {
            let call = (body.intrinsic(cx, inst) == Some(Intrinsic::Assume)).then(|| body.call(inst)).flatten();
            call.iter().flat_map(|call| call.bundles()).any(|bundle| {
                let is_pair = |first, second| bundle.inputs.iter().map(object).eq([first, second].iter().map(object));
                cx.bytes(bundle.tag) == b"separate_storage" && (is_pair(a, b) || is_pair(b, a))
            })
        };
        let is_assumed_near = |pointer: Value| {
            let Some(start) = pointer.as_inst().or_else(|| body.first_inst(body.entry())) else { return false };
            let after = || std::iter::once(start).chain(body.insts_after(start)).take(MAX_DISTANCE);
            let is_certain = |distance| after().take(distance).all(|inst| body.always_continues(cx, inst));
            body.insts_before(start).take(MAX_DISTANCE).any(separates)
                || after().position(separates).is_some_and(is_certain)
        };
        cx.find_global("llvm.assume").is_some() && (is_assumed_near(a) || is_assumed_near(b))
    }
}
