//! The header of a function: its type, attributes and calling convention.

use lapidary_ir::AttrKind::*;
use lapidary_ir::{
    CallingConvention as Cc, Context, Function, FunctionType, GlobalId, Intrinsic, Linkage, Type, UnnamedAddr,
};

use crate::attributes::{self, Callee, is_token_like};
use crate::error::Check;
use crate::intrinsics::check_signature;
use crate::memo::Memo;

pub(super) fn check(cx: &Context, memo: &mut Memo, id: GlobalId, function: &Function) -> Check {
    let (global, list) = (&cx[id], function.attributes);
    let ty = cx.as_function(global.value_type).ok_or("a function must have a function type")?;
    ensure!(global.linkage != Linkage::Common, "a function cannot be `common`");
    ensure!(function.personality.is_none() || !global.is_declaration(), "a declaration cannot have a personality");
    let is_value = |ty: Type| !ty.is_void() && !ty.is_function() && !cx.as_struct(ty).is_some_and(|it| it.is_opaque());
    ensure!(ty.params.iter().all(|&param| is_value(param)), "a parameter must have a type that values can have");
    ensure!(!ty.result.is_function(), "a function cannot return a function");

    let callee = Callee::of(global);
    if callee.is_intrinsic() {
        ensure!(global.is_declaration(), "a function whose name starts with `llvm.` cannot be defined");
    } else {
        let is_plain = |ty| ty != Type::METADATA && ty != Type::X86_AMX && !is_token_like(cx, ty);
        ensure!(
            cx.subtypes(global.value_type).all(is_plain),
            "only an intrinsic can take or return metadata, a token or `x86_amx`"
        );
    }
    // Other intrinsics may be declared with any type, so long as nothing calls them.
    if let Some(intrinsic @ (Intrinsic::ExperimentalGcGetPointerBase | Intrinsic::ExperimentalGcGetPointerOffset)) =
        global.intrinsic()
    {
        check_signature(cx, id, intrinsic)?;
        let keeps_type = intrinsic != Intrinsic::ExperimentalGcGetPointerBase || ty.params[0] == ty.result;
        ensure!(keeps_type, "a pointer's base must have the pointer's type");
    }

    ensure!(list.params(cx).len() <= ty.params.len(), "the function has attributes for more parameters than it has");
    attributes::check_list(cx, memo, list, ty, callee)?;
    let own = list.function(cx);
    let on_params = |kinds: &[_]| list.params(cx).iter().any(|set| set.has_any(cx, kinds));
    ensure!(!on_params(&[StructRet]) || ty.result.is_void(), "a function with an `sret` parameter must return `void`");
    let is_for_calls =
        own.has(cx, Builtin) || on_params(&[ElementType]) || own.string(cx, "aarch64_zt0_undef").is_some();
    ensure!(!is_for_calls, "`builtin`, `elementtype` and \"aarch64_zt0_undef\" can only stand on a call");
    ensure!(
        !own.has(cx, JumpTable) || global.unnamed_addr == Some(UnnamedAddr::Global),
        "`jumptable` needs `unnamed_addr`"
    );
    check_convention(cx, function, ty)
}

fn check_convention(cx: &Context, function: &Function, ty: &FunctionType) -> Check {
    let (convention, list) = (function.convention, function.attributes);
    let name = convention.name().unwrap_or_default();
    let is_kernel =
        matches!(convention, Cc::AMDGPU_KERNEL | Cc::SPIR_KERNEL | Cc::AMDGPU_CS_CHAIN | Cc::AMDGPU_CS_CHAIN_PRESERVE);
    let is_shader = is_kernel
        || matches!(convention, Cc::AMDGPU_VS | Cc::AMDGPU_HS | Cc::AMDGPU_GS | Cc::AMDGPU_PS | Cc::AMDGPU_CS);
    let is_fixed = matches!(
        convention,
        Cc::FAST | Cc::COLD | Cc::INTEL_OCL_BI | Cc::PTX_KERNEL | Cc::PTX_DEVICE | Cc::AMDGPU_GFX_WHOLE_WAVE
    );
    ensure!(!is_kernel || ty.result.is_void(), "a `{name}` function must return `void`");
    ensure!(!ty.variadic || !is_shader && !is_fixed, "a `{name}` function cannot be variadic");
    for (set, param) in list.params(cx).iter().zip(&ty.params).filter(|_| is_shader) {
        let refers_to_stack =
            set.has(cx, ByRef) && param.address_space() == Some(cx.data_layout().alloca_address_space());
        let uses_stack =
            convention != Cc::SPIR_KERNEL && (refers_to_stack || set.has_any(cx, &[ByVal, Preallocated, InAlloca]));
        ensure!(
            !uses_stack && !set.has(cx, StructRet),
            "a `{name}` function has no caller's stack to take values from"
        );
    }
    let first = list.param(cx, 0);
    match convention {
        Cc::X86_INTR => {
            ensure!(ty.params.is_empty() || first.has(cx, ByVal), "a `{name}` function must take its frame `byval`")
        }
        Cc::AMDGPU_GFX_WHOLE_WAVE => {
            let takes_mask = ty.params.first() == Some(&Type::I1) && !first.has(cx, InReg);
            ensure!(takes_mask, "a `{name}` function must first take an `i1` that is not `inreg`");
        }
        _ => {}
    }
    Ok(())
}
