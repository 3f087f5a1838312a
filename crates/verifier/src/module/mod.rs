//! What a module holds besides function bodies: globals, comdats and named metadata.

mod headers;
mod named_metadata;

use lapidary_ir::{
    Constant, ConstantKind, Context, DllStorage, GlobalId, GlobalKind, Intrinsic, Linkage, Module, Type, Variable,
    Visibility,
};
use rustc_hash::FxHashSet;

use crate::attachments::check_global_attachments;
use crate::attributes::target_properties;
use crate::constants::strip_casts;
use crate::error::{Check, Findings, Location};
use crate::graph::find_cycle;
use crate::memo::Memo;

/// Checks all but the defined functions.
pub(crate) fn check(module: &Module, memo: &mut Memo, findings: &mut Findings) {
    let cx = &module.cx;
    let (mut aliases, mut deoptimizing) = (Vec::new(), None);
    for id in cx.globals().filter(|&id| module.body(id).is_none()) {
        findings.note(Location::Global(id), check_global(cx, memo, id));
        match &cx[id].kind {
            GlobalKind::Alias(_) => aliases.push(id),
            GlobalKind::Function(function)
                if cx[id].intrinsic() == Some(Intrinsic::ExperimentalDeoptimize)
                    && *deoptimizing.get_or_insert(function.convention) != function.convention =>
            {
                let fault = "all declarations of `llvm.experimental.deoptimize` must have one calling convention";
                findings.note(Location::Global(id), Err(fault.into()));
            }
            _ => {}
        }
    }
    if let Some(alias) = find_cycle(aliases, |alias| aliased_globals(cx, alias)) {
        findings.note(Location::Global(alias), Err("this alias leads into a cycle".into()));
    }
    if uses_coff(&cx.triple) {
        let leaders = cx.comdats().filter_map(|comdat| cx.find_global(cx.bytes(cx[comdat].name)));
        for leader in leaders.filter(|&leader| cx[leader].linkage == Linkage::Private) {
            findings.note(
                Location::Global(leader),
                Err("in COFF, the global that names a comdat cannot be private".into()),
            );
        }
    }
    named_metadata::check(cx, memo, findings);
}

fn uses_coff(triple: &str) -> bool {
    let is_windows = ["-windows", "-win32", "-uefi"].iter().any(|system| triple.contains(system));
    triple.ends_with("-coff") || is_windows && !triple.ends_with("elf") && !triple.ends_with("macho")
}

/// Checks all that a module says of one global, but for a function's body.
pub(crate) fn check_global(cx: &Context, memo: &mut Memo, id: GlobalId) -> Check {
    use Linkage::*;
    let global = &cx[id];
    let linkage = global.linkage;
    let is_elsewhere = global.is_declaration() || linkage == AvailableExternally;
    ensure!(
        !global.is_declaration() || matches!(linkage, External | ExternWeak),
        "a declaration must be `external` or `extern_weak`"
    );
    ensure!(
        linkage != Appending || global.as_variable().is_some() && global.value_type.is_array(),
        "only an array can be `appending`"
    );
    ensure!(!is_elsewhere || global.comdat.is_none(), "a declaration cannot be in a comdat");
    match global.dll_storage {
        Some(DllStorage::Export) => ensure!(global.visibility != Visibility::Hidden, "`dllexport` excludes `hidden`"),
        Some(DllStorage::Import) => {
            let is_foreign = global.visibility == Visibility::Default && !global.is_dso_local();
            ensure!(
                is_foreign && is_elsewhere,
                "`dllimport` is for declarations of default visibility that are not `dso_local`"
            );
        }
        None => {}
    }
    global.operands().try_for_each(|operand| memo.constants.check(cx, operand))?;
    let is_definition_linkage = !matches!(linkage, Appending | ExternWeak | Common);
    match &global.kind {
        GlobalKind::Function(function) => headers::check(cx, memo, id, function)?,
        GlobalKind::Variable(variable) => check_variable(cx, memo, id, variable)?,
        GlobalKind::Alias(target) => {
            ensure!(is_definition_linkage, "an alias cannot be `{}`", linkage.name());
            check_alias(cx, id, *target)?;
        }
        GlobalKind::IFunc(resolver) => {
            ensure!(is_definition_linkage && linkage != AvailableExternally, "an ifunc cannot be `{}`", linkage.name());
            ensure!(cx.type_of(*resolver) == global.pointer_type(), "an ifunc must be in its resolver's address space");
            let resolver = strip_casts(cx, None, resolver.value(), true).as_global().map(|resolver| &cx[resolver]);
            let resolver = resolver
                .filter(|it| it.as_function().is_some() && !it.is_declaration() && it.linkage != AvailableExternally);
            let returns_pointer =
                resolver.and_then(|it| cx.as_function(it.value_type)).is_some_and(|it| it.result.is_pointer());
            ensure!(returns_pointer, "a resolver must be a function that is defined here and returns a pointer");
        }
    }
    check_global_attachments(cx, memo, id)
}

fn check_variable(cx: &Context, memo: &mut Memo, id: GlobalId, variable: &Variable) -> Check {
    let (global, ty) = (&cx[id], cx[id].value_type);
    if let Some(initializer) = variable.initializer {
        ensure!(cx.type_of(initializer) == ty, "an initializer must have its variable's type");
        ensure!(cx.is_sized(ty), "a variable that is defined must have a size");
        let is_blank = cx.is_zero(initializer) && !variable.constant && global.comdat.is_none();
        ensure!(
            global.linkage != Linkage::Common || is_blank,
            "a `common` variable must be zero, not constant, and in no comdat"
        );
    }
    let is_unfit = |part: Type| {
        let is_scalable = (part.is_vector() || part.is_target()) && cx.is_scalable(part);
        is_scalable || target_properties(cx, part).is_some_and(|it| !it.can_be_global)
    };
    if !memo.global_types.contains(&ty) {
        ensure!(!cx.holds_type(ty, is_unfit), "a variable can hold neither a scalable vector nor most target types");
        memo.global_types.insert(ty);
    }
    if is_special_array(cx, id) { check_special_array(cx, id, variable) } else { Ok(()) }
}

/// Whether `global` is one of the arrays that the linker reads.
pub(crate) fn is_special_array(cx: &Context, global: GlobalId) -> bool {
    cx[global].has_reserved_name()
        && matches!(
            cx.name_of(global),
            b"llvm.used" | b"llvm.compiler.used" | b"llvm.global_ctors" | b"llvm.global_dtors"
        )
}

fn check_special_array(cx: &Context, id: GlobalId, variable: &Variable) -> Check {
    let global = &cx[id];
    ensure!(variable.initializer.is_none() || global.linkage == Linkage::Appending, "this array must be `appending`");
    let Some(array) = cx.as_array(global.value_type) else { return Ok(()) };
    if !cx.name_of(id).ends_with(b"used") {
        let function = Type::pointer(cx.data_layout().program_address_space());
        let fields = cx.as_struct(array.element).map(|entry| entry.fields());
        let fits = matches!(fields, Some(&[Type::I32, callee, data]) if callee == function && data.is_pointer());
        ensure!(fits, "each entry must be `{{ i32, ptr, ptr }}`: a priority, a function and its data");
        return Ok(());
    }
    let is_named = |member: &Constant| {
        let global = strip_casts(cx, None, member.value(), false).as_global().map(|global| &cx[global]);
        global.is_some_and(|global| global.name().is_some() && !matches!(global.kind, GlobalKind::IFunc(_)))
    };
    let lists = |list| matches!(cx.constant(list), ConstantKind::Aggregate(members) if members.iter().all(is_named));
    ensure!(
        array.element.is_pointer() && variable.initializer.is_none_or(lists),
        "this array must list globals that have names"
    );
    Ok(())
}

/// The globals that the aliasee of `alias` mentions; none if it is no alias.
fn aliased_globals(cx: &Context, alias: GlobalId) -> Vec<GlobalId> {
    let GlobalKind::Alias(target) = cx[alias].kind else { return Vec::new() };
    let (mut globals, mut pending, mut seen) = (Vec::new(), vec![target], FxHashSet::default());
    while let Some(constant) = pending.pop() {
        globals.extend(constant.as_global());
        pending.extend(cx.constant_operands(constant).filter(|&operand| seen.insert(operand)));
    }
    globals
}

fn check_alias(cx: &Context, id: GlobalId, target: Constant) -> Check {
    ensure!(cx.type_of(target) == cx[id].pointer_type(), "an alias must be in its aliasee's address space");
    ensure!(
        target.as_global().is_some() || cx.as_expr(target).is_some(),
        "an aliasee must be a global or a constant expression"
    );
    let is_copy = |global: GlobalId| cx[global].linkage == Linkage::AvailableExternally;
    ensure!(
        !is_copy(id) || target.as_global().is_some_and(is_copy),
        "an `available_externally` alias must name such a global"
    );
    for global in aliased_globals(cx, id) {
        ensure!(is_copy(id) || !is_copy(global) && !cx[global].is_declaration(), "an alias must name a definition");
        let is_alias = matches!(cx[global].kind, GlobalKind::Alias(_));
        ensure!(!is_alias || !cx.is_interposable(global), "an alias cannot name an alias that may be interposed");
    }
    Ok(())
}
