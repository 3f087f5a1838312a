//! What may be done to each function, whatever turns out to be dead.

use lapidary_callsite::{CallIndex, Rewrite};
use lapidary_ir::{AttachmentKind, AttrKind, AttrList, GlobalId, Intrinsic, Module};

/// The changes that a function allows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Freedom {
    /// Whether parameters may be removed.
    pub params: bool,
    /// Whether the result may be removed or shrunk.
    pub result: bool,
    /// Whether there is a `...` that is never read and may be removed.
    pub drop_varargs: bool,
    /// The parameters that count as live even if the body does not use them.
    pub pinned: Vec<usize>,
}

impl Freedom {
    pub fn of(module: &Module, index: &CallIndex, function: GlobalId, rewrite_external: bool) -> Self {
        let (cx, global) = (&module.cx, &module.cx[function]);
        let Some(signature) = cx.as_function(global.value_type) else { return Self::default() };
        let mut freedom = Self::default();
        if (global.linkage.is_local() || rewrite_external)
            && Rewrite::is_possible_but_for_tail_calls(module, index, function)
        {
            let is_tied = Rewrite::has_tail_calls(module, index, function);
            // These conventions let the two sides of a `musttail` call differ in their parameters.
            let convention = global.as_function().and_then(|it| it.convention.name());
            let params_are_tied = is_tied && !matches!(convention, Some("tailcc" | "swifttailcc"));
            freedom.drop_varargs = signature.variadic && !is_tied && !may_read_varargs(module, index, function);
            // Where the variable arguments lie depends on the fixed ones.
            freedom.params = !params_are_tied && (!signature.variadic || freedom.drop_varargs);
            freedom.result = !is_tied && !signature.result.is_void();
        }
        if !freedom.params {
            let pinned = |&at: &usize| !accepts_poison(module, index, function, at);
            freedom.pinned = (0..signature.params.len()).filter(pinned).collect();
        }
        freedom
    }
}

fn may_read_varargs(module: &Module, index: &CallIndex, function: GlobalId) -> bool {
    module.body(function).is_none_or(|body| {
        index.calls_in(function).iter().any(|&inst| body.intrinsic(&module.cx, inst) == Some(Intrinsic::VaStart))
    })
}

/// Whether callers may pass poison for parameter `at`, should the body not need it.
fn accepts_poison(module: &Module, index: &CallIndex, function: GlobalId, at: usize) -> bool {
    use AttrKind::*;
    const GIVE_MEANING: &[AttrKind] =
        &[ByVal, ByRef, InAlloca, Preallocated, StructRet, SwiftError, Returned, AllocAlign, AllocatedPointer];
    let (cx, attributes) = (&module.cx, module.cx[function].attributes());
    let is_size = |size: lapidary_ir::AllocSize| size.size as usize == at || size.count == Some(at as u32);
    let has_meaning = |list: AttrList| {
        list.param(cx, at).has_any(cx, GIVE_MEANING) || list.function(cx).alloc_size(cx).is_some_and(is_size)
    };
    cx.has_exact_definition(function)
        && !attributes.function(cx).has(cx, Naked)
        && !cx[function].attachments.has(cx, AttachmentKind::CALLBACK)
        && !has_meaning(attributes)
        && !index.callers(function).any(|site| has_meaning(site.call(module).info.attributes))
}
