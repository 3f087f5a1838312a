//! Merges the metadata nodes that LLVM takes to be one: those that are not distinct and have equal fields, and
//! composite types with one identifier.

use lapidary_ir::debug_info::flags;
use lapidary_ir::{Context, IdSet, Node, NodeId, NodeKind};
use rustc_hash::FxHashMap;

/// Enters all nodes of `cx` in its table, and gives the node that stands for each. Empty if all stand for themselves,
/// as they do in IR that LLVM printed.
///
/// The last nodes are those written in place, in whichever order threads met them. `inline_offsets` tells where the
/// distinct ones among them stand.
pub(super) fn merge_equal_nodes(cx: &mut Context, inline_offsets: &[usize]) -> Vec<NodeId> {
    let count = cx.node_count();
    let all_differ = cx.unique_all_nodes();
    let same_types = same_types(cx, inline_offsets);
    if all_differ && same_types.is_empty() {
        return Vec::new();
    }
    let mut merger = Merger { cx, successors: (0..count).map(NodeId::from_index).collect() };
    for (later, first) in same_types {
        merger.successors[later.index()] = first;
    }
    while merger.sweep() {}
    (0..count).map(|index| merger.survivor(NodeId::from_index(index))).collect()
}

/// Pairs each composite type with the first that has its identifier and tag. A definition completes a declaration.
fn same_types(cx: &mut Context, inline_offsets: &[usize]) -> Vec<(NodeId, NodeId)> {
    let is_declaration =
        |cx: &Context, id: NodeId| cx.as_number(cx[id].get("flags")).unwrap_or(0) & flags::node::FWD_DECL != 0;
    let mut firsts = FxHashMap::default();
    let mut pairs = Vec::new();
    let is_composite = |&(_, node): &(usize, &Node)| node.kind == NodeKind::CompositeType;
    let mut types: Vec<_> = cx.nodes_mut().iter().enumerate().filter(is_composite).map(|(index, _)| index).collect();
    let first_inline = cx.node_count() - inline_offsets.len();
    types.sort_by_key(|index| index.checked_sub(first_inline).map(|inline| inline_offsets[inline]));
    for id in types.into_iter().map(NodeId::from_index) {
        let Some(identifier) = cx[id].get("identifier") else { continue };
        let first = *firsts.entry(identifier).or_insert(id);
        if first != id && cx[first].get("tag") == cx[id].get("tag") {
            if is_declaration(cx, first) && !is_declaration(cx, id) {
                cx.nodes_mut().swap(first.index(), id.index());
            }
            pairs.push((id, first));
        }
    }
    pairs
}

struct Merger<'c> {
    cx: &'c mut Context,
    /// What each node was merged into, or the node itself.
    successors: Vec<NodeId>,
}

impl Merger<'_> {
    fn survivor(&mut self, mut id: NodeId) -> NodeId {
        while self.successors[id.index()] != id {
            let next = self.successors[id.index()];
            self.successors[id.index()] = self.successors[next.index()];
            id = next;
        }
        id
    }

    /// Visits each node after its operands, and tells whether any was merged. Only cycles need a second sweep to merge.
    fn sweep(&mut self) -> bool {
        let (mut entered, mut merged) = (IdSet::default(), false);
        let mut pending: Vec<_> =
            (0..self.successors.len()).rev().map(|index| (NodeId::from_index(index), false)).collect();
        while let Some((id, has_operands_done)) = pending.pop() {
            if has_operands_done {
                merged |= self.settle(id);
            } else if entered.insert(id) {
                pending.push((id, true));
                let node = &self.cx[id];
                if !node.distinct {
                    pending.extend(node.fields().iter().filter_map(|&field| Some((field?.as_node()?, false))));
                }
            }
        }
        merged
    }

    /// Brings the fields of `id` up to date, and merges it if that makes it equal to another node.
    fn settle(&mut self, id: NodeId) -> bool {
        if self.survivor(id) != id {
            return false;
        }
        let mut node = std::mem::take(&mut self.cx.nodes_mut()[id.index()]);
        for field in node.fields_mut() {
            if let Some(operand) = field.and_then(|field| field.as_node()) {
                *field = Some(self.survivor(operand).into());
            }
        }
        node.distinct |= node.fields().contains(&Some(id.into()));
        self.cx.nodes_mut()[id.index()] = node;
        let equal = self.cx.unique_node(id);
        let equal = self.survivor(equal);
        if equal != id {
            self.successors[id.index()] = equal;
            self.cx.nodes_mut()[id.index()] = Node::default().distinct(true);
        }
        equal != id
    }
}
