//! The named metadata that LLVM gives a meaning, and above all the module flags.

use lapidary_ir::{Context, Metadata, NodeId, NodeKind, Symbol};
use rustc_hash::FxHashMap;

use crate::attachments::fields_of;
use crate::constants::strip_casts;
use crate::error::{Check, Findings, Location};
use crate::memo::Memo;

// How a flag is merged when modules are linked.
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

type Flags = FxHashMap<Symbol, Option<Metadata>>;

pub(super) fn check(cx: &Context, memo: &mut Memo, findings: &mut Findings) {
    let mut flags = Flags::default();
    for named in &cx.named_metadata {
        let name = cx.bytes(named.name);
        findings.note(Location::Module, check_name(name, &named.nodes));
        for &node in &named.nodes {
            let verdict = match name {
                b"llvm.module.flags" => check_flag(cx, node, &mut flags),
                b"llvm.errno.tbaa" => memo.tbaa.check_tag(cx, node),
                _ => check_entry(cx, name, node),
            };
            findings.note(Location::Node(node), verdict);
        }
    }
    for &flag in cx.named_nodes("llvm.module.flags") {
        findings.note(Location::Node(flag), check_requirement(cx, flag, &flags));
    }
    let [platform, version] = ["platform", "version"].map(|it| cx.module_flag(&format!("aarch64-elf-pauthabi-{it}")));
    if platform.is_some() != version.is_some() {
        findings.note(Location::Module, Err("the platform and version of \"aarch64-elf-pauthabi\" go together".into()));
    }
}

fn check_name(name: &[u8], nodes: &[NodeId]) -> Check {
    ensure!(name != b"llvm.errno.tbaa" || !nodes.is_empty(), "`!llvm.errno.tbaa` cannot be empty");
    ensure_debug!(name == b"llvm.dbg.cu" || !name.starts_with(b"llvm.dbg."), "`!{}` is unknown", name.escape_ascii());
    Ok(())
}

fn check_entry(cx: &Context, list: &[u8], node: NodeId) -> Check {
    match list {
        b"llvm.dbg.cu" => {
            ensure_debug!(cx[node].kind == NodeKind::CompileUnit, "`!llvm.dbg.cu` must list compile units")
        }
        b"llvm.ident" | b"llvm.commandline" => {
            let is_text = matches!(*cx[node].fields(), [text] if cx.as_string(text).is_some());
            ensure!(is_text, "each node of `!{}` must hold one string", list.escape_ascii());
        }
        _ => {}
    }
    Ok(())
}

fn check_flag(cx: &Context, flag: NodeId, flags: &mut Flags) -> Check {
    let [behaviour, key, value] = *cx[flag].fields() else {
        fail!("a module flag must hold a behaviour, a key and a value")
    };
    let behaviour = cx.as_number(behaviour).filter(|it| (1..=MIN).contains(it));
    let behaviour = behaviour.ok_or("the behaviour of a module flag must be an integer from 1 to 8")?;
    let key = key.and_then(Metadata::as_string).ok_or("the key of a module flag must be a string")?;
    let name = cx.bytes(key).escape_ascii();
    ensure!(behaviour == REQUIRE || flags.insert(key, value).is_none(), "the module flag \"{name}\" is set twice");

    let (number, list) = (value.and_then(|value| cx.as_int(value)), fields_of(cx, value));
    let (holds, expected) = match (behaviour, cx.bytes(key)) {
        (MIN, _) => (number.is_some_and(|it| !it.is_negative()), "an integer that is not negative"),
        (MAX, _) | (_, b"wchar_size" | b"SemanticInterposition") => (number.is_some(), "an integer"),
        (REQUIRE, _) => {
            (matches!(list, Some(&[key, _]) if cx.as_string(key).is_some()), "a key and the value that it must have")
        }
        (_, b"CG Profile") => {
            (list.is_some_and(|edges| edges.iter().all(|&edge| is_call_edge(cx, edge))), "a list of call counts")
        }
        (_, b"Linker Options") => {
            (!cx.named_nodes("llvm.linker.options").is_empty(), "moved to `!llvm.linker.options`")
        }
        (APPEND | APPEND_UNIQUE, _) => (list.is_some(), "a node"),
        _ => return Ok(()),
    };
    ensure!(holds, "the value of the module flag \"{name}\" must be {expected}");
    Ok(())
}

fn is_call_edge(cx: &Context, edge: Option<Metadata>) -> bool {
    let is_function = |end: Metadata| {
        strip_casts(cx, None, end.into(), false).as_global().is_some_and(|global| cx[global].as_function().is_some())
    };
    matches!(fields_of(cx, edge), Some(&[from, to, Some(count)])
        if from.is_none_or(is_function) && to.is_none_or(is_function) && cx.as_int(count).is_some())
}

fn check_requirement(cx: &Context, flag: NodeId, flags: &Flags) -> Check {
    if cx.as_number(cx[flag].field(0)) == Some(REQUIRE)
        && let Some(&[Some(key), value]) = fields_of(cx, cx[flag].field(2))
        && let Some(key) = key.as_string()
    {
        ensure!(
            flags.get(&key) == Some(&value),
            "the module flag \"{}\" lacks its required value",
            cx.bytes(key).escape_ascii()
        );
    }
    Ok(())
}
