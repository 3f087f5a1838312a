//! The dominator tree, and dominance between blocks, edges, values and uses.

use lapidary_ir::pass::{Analyses, Analysis, Preserved};
use lapidary_ir::{BlockId, Body, Context, IdSet, InstId, Opcode, Use, Value};

use crate::lengauer_tarjan::Search;
use crate::tree::Tree;

/// Which blocks lie on every path from the entry to which others.
///
/// As in LLVM, everything dominates unreachable code, which itself dominates nothing reachable. A block that is made
/// after the tree counts as unreachable. Instructions may be added, moved and erased freely.
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    pub(crate) tree: Tree,
    entry: usize,
    /// The blocks with just one incoming edge that is no back edge.
    entered_once: IdSet<BlockId>,
}

impl Analysis for DominatorTree {
    const NEEDS: Preserved = Preserved::Cfg;

    fn compute(_: &Context, body: &Body, _: &mut Analyses) -> Self {
        Self::new(body)
    }
}

impl DominatorTree {
    /// Computes the tree of `body`.
    pub fn new(body: &Body) -> Self {
        let Some(entry) = body.blocks().next().map(BlockId::index) else { return Self::default() };
        let count = body.block_capacity();
        let successors = |node| body.successors(BlockId::from_index(node)).rev().map(BlockId::index);
        let search = Search::new(count, entry, successors);
        let tree = Tree::new(count, &search);
        let node = |vertex: usize| search.vertices[vertex].node as usize;
        let is_entered_once = |&vertex: &usize| {
            search.sources(vertex).filter(|&from| !tree.encloses(node(vertex), node(from))).count() == 1
        };
        let entered_once = (1..search.vertices.len())
            .filter(is_entered_once)
            .map(|vertex| BlockId::from_index(node(vertex)))
            .collect();
        Self { tree, entry, entered_once }
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.preorder_index(block).is_some()
    }

    /// The parent of `block` in the tree. The entry and unreachable blocks have none.
    #[inline]
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.tree.parent(block.index()).map(BlockId::from_index)
    }

    /// `block` and then its dominators, up to the entry.
    pub fn ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        std::iter::successors(Some(block), |&block| self.immediate_dominator(block))
    }

    /// The blocks that `block` immediately dominates.
    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.tree.children(block.index()).map(BlockId::from_index)
    }

    /// The reachable blocks that `block` dominates, itself first, each before those that it dominates.
    pub fn descendants(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone {
        self.tree.subtree(block.index()).map(BlockId::from_index)
    }

    /// The reachable blocks, each before those that it dominates.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone {
        self.tree.subtree(self.entry).map(BlockId::from_index)
    }

    /// The position of a reachable block in [`DominatorTree::preorder`].
    #[inline]
    pub fn preorder_index(&self, block: BlockId) -> Option<usize> {
        self.tree.position(block.index())
    }

    /// How many blocks strictly dominate a reachable block.
    #[inline]
    pub fn depth(&self, block: BlockId) -> usize {
        self.tree.depth(block.index())
    }

    /// Whether every path from the entry to `block` passes through `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.tree.encloses(dominator.index(), block.index()) || !self.is_reachable(block)
    }

    /// Whether `dominator` dominates `block` and is another block.
    #[inline]
    pub fn strictly_dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        dominator != block && self.dominates(dominator, block)
    }

    /// The deepest block that dominates both, if both are reachable.
    pub fn nearest_common_dominator(&self, first: BlockId, second: BlockId) -> Option<BlockId> {
        self.tree.common_ancestor(first.index(), second.index()).map(BlockId::from_index)
    }

    /// Whether every path from the entry to `block` takes the edge from `from` to `to`, which must exist. An edge
    /// that a terminator has twice dominates nothing reachable.
    #[inline]
    pub fn edge_dominates(&self, from: BlockId, to: BlockId, block: BlockId) -> bool {
        let is_only_way_in = self.entered_once.contains(to) && self.immediate_dominator(to) == Some(from);
        is_only_way_in && self.tree.encloses(to.index(), block.index()) || !self.is_reachable(block)
    }

    /// Whether the edge from `from` to `to` is taken before the use. A phi uses a value on the edge that brings it.
    #[inline]
    pub fn edge_dominates_use(&self, body: &Body, from: BlockId, to: BlockId, operand: Use) -> bool {
        let block = body.use_block(operand);
        let is_on_edge = block == from && body[operand.user].opcode == Opcode::Phi && body.block_of(operand.user) == to;
        is_on_edge || self.edge_dominates(from, to, block)
    }

    /// Whether `value` is defined on every path to the start of `block`. Constants and parameters always are, and an
    /// `invoke` only past its normal edge.
    #[inline]
    pub fn value_dominates_block(&self, body: &Body, value: impl Into<Value>, block: BlockId) -> bool {
        let Some(definition) = value.into().as_inst() else { return true };
        let home = body.block_of(definition);
        match normal_destination(body, definition) {
            Some(normal) => self.edge_dominates(home, normal, block),
            None => home != block && self.tree.encloses(home.index(), block.index()) || !self.is_reachable(block),
        }
    }

    /// Whether `value` is defined on every path to `inst`, so that code put before it could use the value. For a phi
    /// that is the start of its block; an instruction does not dominate itself.
    #[inline]
    pub fn value_dominates(&self, body: &Body, value: impl Into<Value>, inst: InstId) -> bool {
        let (value, block) = (value.into(), body.block_of(inst));
        match value.as_inst() {
            Some(definition) if body.block_of(definition) == block && body[inst].opcode != Opcode::Phi => {
                body.comes_before(definition, inst) || !self.is_reachable(block)
            }
            _ => self.value_dominates_block(body, value, block),
        }
    }

    /// Whether `value` may stand as `operand`. A phi uses a value at the end of the block that it comes from.
    #[inline]
    pub fn dominates_use(&self, body: &Body, value: impl Into<Value>, operand: Use) -> bool {
        let Some(definition) = value.into().as_inst() else { return true };
        if body[operand.user].opcode != Opcode::Phi {
            return self.value_dominates(body, definition, operand.user);
        }
        let home = body.block_of(definition);
        match normal_destination(body, definition) {
            Some(normal) => self.edge_dominates_use(body, home, normal, operand),
            None => self.dominates(home, body.use_block(operand)),
        }
    }
}

#[inline]
fn normal_destination(body: &Body, inst: InstId) -> Option<BlockId> {
    if body[inst].opcode == Opcode::Invoke { body.operands(inst).iter().nth_back(2)?.as_block() } else { None }
}
