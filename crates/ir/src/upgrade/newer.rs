//! Forms of LLVM 23 that say the same as one of LLVM 22.

use rustc_hash::FxHashMap;

use crate::debug_info::dwarf;
use crate::{Context, Metadata, NodeId, NodeKind};

/// The major version of clang that a producer's identification names.
pub fn clang_version(producer: &[u8]) -> Option<u32> {
    const MARK: &[u8] = b"clang version ";
    let rest = &producer[producer.windows(MARK.len()).position(|window| window == MARK)? + MARK.len()..];
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    std::str::from_utf8(&rest[..digits]).ok()?.parse().ok()
}

pub(super) fn elements(cx: &Context, list: Option<Metadata>) -> Vec<Option<Metadata>> {
    list.and_then(Metadata::as_node).map_or(Vec::new(), |list| cx[list].fields().to_vec())
}

pub(super) fn set_list(cx: &mut Context, owner: NodeId, field: &str, elements: &[Option<Metadata>]) {
    let (index, list) = (cx[owner].kind.field_index(field), cx.tuple(elements));
    cx.nodes_mut()[owner.index()].set_field(index.expect("the node has this field"), Some(list.into()));
}

/// Moves a function's static variables and types from its `retainedNodes` to the lists of its compile unit.
pub(super) fn move_retained_nodes(cx: &mut Context) {
    let is_newer = |unit: &NodeId| cx.as_string(cx[*unit].get("producer")).and_then(clang_version) > Some(22);
    let is_unit = |unit: &NodeId| cx[*unit].kind == NodeKind::CompileUnit;
    let units: Vec<_> = cx.named_nodes("llvm.dbg.cu").iter().copied().filter(is_unit).filter(is_newer).collect();
    if units.is_empty() {
        return;
    }
    let mut moved: FxHashMap<_, [Vec<_>; 3]> = units.iter().map(|&unit| (unit, Default::default())).collect();
    for id in (0..cx.node_count()).map(NodeId::from_index) {
        let unit = cx[id].get("unit").and_then(Metadata::as_node).filter(|_| cx[id].distinct);
        let Some([globals, enums, types]) = unit.and_then(|unit| moved.get_mut(&unit)) else { continue };
        let (all, mut kept) = (elements(cx, cx[id].get("retainedNodes")), Vec::new());
        for &element in &all {
            let Some(node) = element.and_then(Metadata::as_node).map(|node| &cx[node]) else { continue };
            match node.kind {
                NodeKind::GlobalVariableExpression => globals.push(element),
                _ if cx.as_number(node.get("tag")) == Some(dwarf::DW_TAG_enumeration_type) => enums.push(element),
                NodeKind::CompositeType | NodeKind::DerivedType => types.push(element),
                _ => kept.push(element),
            }
        }
        if kept != all {
            set_list(cx, id, "retainedNodes", &kept);
        }
    }
    for unit in units {
        for (field, more) in
            ["globals", "enums", "retainedTypes"].into_iter().zip(moved.remove(&unit).unwrap_or_default())
        {
            if !more.is_empty() {
                set_list(cx, unit, field, &[elements(cx, cx[unit].get(field)), more].concat());
            }
        }
    }
}
