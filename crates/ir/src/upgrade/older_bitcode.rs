//! Forms that LLVM upgrades only when it reads bitcode.

use rustc_hash::FxHashMap;

use super::newer::{elements, set_list};
use crate::{AttrKind, AttrSet, Body, Call, Context, GlobalId, IdSet, Metadata, Module, NodeId, NodeKind, parallel};

/// [`module`](super::module), with the upgrades that only bitcode gets, but for [`data_layout`](super::data_layout).
pub fn bitcode_module(module: &mut Module) {
    move_local_imports(&mut module.cx);
    name_implicit_sections(&mut module.cx);
    if AttrSet::any_has(&module.cx, AttrKind::StrictFP) {
        let (cx, mut bodies) = module.split();
        parallel::for_each_mut(&mut bodies, |body| relax_strict_calls(cx, body));
    }
    let first_new = module.cx.global_capacity();
    super::module(module);
    let cx = &mut module.cx;
    // LLVM declares these as it upgrades the calls, which in bitcode is after all declarations.
    let is_late = |id: &GlobalId| {
        id.index() >= first_new && cx.name_of(*id).starts_with(b"llvm.lifetime.") && !cx.name_of(*id).ends_with(b".i64")
    };
    let late: IdSet<GlobalId> = cx.globals().filter(is_late).collect();
    cx.sort_globals_by_key(|id| late.contains(id));
}

/// A `strictfp` call in a function that is not once meant no more than `nobuiltin`.
fn relax_strict_calls(cx: &Context, body: &mut Body) {
    if body.function_attributes(cx).has(cx, AttrKind::StrictFP) {
        return;
    }
    let is_constrained = |callee| cx.name_of(callee).starts_with(b"llvm.experimental.constrained.");
    let is_strict = |call: &Call| {
        call.has_function_attribute(cx, AttrKind::StrictFP) && !call.function(cx).is_some_and(is_constrained)
    };
    let calls = body.all_insts().filter_map(|inst| body.call(inst)).filter(is_strict);
    for inst in calls.map(|call| call.inst).collect::<Vec<_>>() {
        if let Some(info) = body.operation_mut(inst).call_info_mut() {
            let set = info.attributes.function(cx).without(cx, AttrKind::StrictFP).with(cx, AttrKind::NoBuiltin);
            info.attributes = info.attributes.with_function(cx, set);
        }
    }
}

/// Until LLVM 19, `#pragma clang section text` was an attribute.
fn name_implicit_sections(cx: &mut Context) {
    const KEY: &str = "implicit-section-name";
    if cx.find_symbol(KEY).is_none() {
        return;
    }
    for id in cx.functions().collect::<Vec<_>>() {
        let (list, set) = (cx[id].attributes(), cx[id].attributes().function(cx));
        let Some(section) = set.string(cx, KEY).map(|name| cx.symbol(name)) else { continue };
        let attributes = list.with_function(cx, set.without_string(cx, KEY));
        cx[id].section = Some(section);
        cx[id].as_function_mut().into_iter().for_each(|function| function.attributes = attributes);
    }
}

/// The subprogram around the local `scope`. `known` spares a second walk, and ends one that goes in a circle.
fn subprogram_of(
    cx: &Context,
    scope: Option<Metadata>,
    known: &mut FxHashMap<NodeId, Option<NodeId>>,
) -> Option<NodeId> {
    let (mut path, mut next) = (Vec::new(), scope?.as_node());
    let found = loop {
        let Some(scope) = next else { break None };
        match cx[scope].kind {
            NodeKind::Subprogram => break next,
            _ if let Some(&found) = known.get(&scope) => break found,
            NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => {
                next = cx[scope].get("scope").and_then(Metadata::as_node)
            }
            _ => break None,
        }
        known.insert(scope, None);
        path.push(scope);
    };
    known.extend(path.into_iter().map(|scope| (scope, found)));
    found
}

/// Until LLVM 17, a compile unit listed the `using` declarations inside its functions too.
fn move_local_imports(cx: &mut Context) {
    let (mut known, mut moved) = (FxHashMap::default(), FxHashMap::<NodeId, Vec<_>>::default());
    for unit in cx.named_nodes("llvm.dbg.cu").to_vec() {
        let mut imports = elements(cx, cx[unit].get("imports"));
        let count = imports.len();
        imports.retain(|&import| {
            let scope = import.and_then(Metadata::as_node).and_then(|import| cx[import].get("scope"));
            subprogram_of(cx, scope, &mut known).map(|owner| moved.entry(owner).or_default().push(import)).is_none()
        });
        if imports.len() < count {
            set_list(cx, unit, "imports", &imports);
        }
    }
    for (subprogram, imports) in moved {
        let retained = [elements(cx, cx[subprogram].get("retainedNodes")), imports].concat();
        set_list(cx, subprogram, "retainedNodes", &retained);
    }
}
