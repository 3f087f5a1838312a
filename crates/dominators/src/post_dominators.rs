//! The post-dominator tree: dominance in the reversed graph, from a virtual exit.

use lapidary_ir::pass::{Analyses, Analysis, Preserved};
use lapidary_ir::{BlockId, Body, Context, IdMap, IdSet, InstId, Opcode};

use crate::lengauer_tarjan::Search;
use crate::tree::Tree;

/// Which blocks lie on every path from which others to the exit.
///
/// The virtual exit follows each of the [`roots`](Self::roots), so every block is in the tree, even one that the
/// entry does not reach or that loops for ever.
#[derive(Clone, Debug)]
pub struct PostDominatorTree {
    /// Node 0 is the exit, and a block's node is one more than its index.
    pub(crate) tree: Tree,
    roots: Vec<BlockId>,
}

impl Analysis for PostDominatorTree {
    const NEEDS: Preserved = Preserved::Cfg;

    fn compute(_: &Context, body: &Body, _: &mut Analyses) -> Self {
        Self::new(body)
    }
}

fn node_of(block: BlockId) -> usize {
    block.index() + 1
}

pub(crate) fn block_of(node: usize) -> Option<BlockId> {
    node.checked_sub(1).map(BlockId::from_index)
}

impl PostDominatorTree {
    /// Computes the tree of `body`.
    pub fn new(body: &Body) -> Self {
        let (count, roots) = (body.block_capacity() + 1, find_roots(body));
        let search = Search::new(count, 0, |node| {
            let of_exit = if node == 0 { &roots[..] } else { &[] };
            let of_block = block_of(node).into_iter().flat_map(|block| body.predecessors(block));
            of_exit.iter().rev().copied().chain(of_block).map(node_of)
        });
        Self { tree: Tree::new(count, &search), roots }
    }

    /// The blocks without successors, and then one block of each loop that cannot be left.
    pub fn roots(&self) -> &[BlockId] {
        &self.roots
    }

    /// The parent of `block` in the tree, unless that is the virtual exit.
    pub fn immediate_post_dominator(&self, block: BlockId) -> Option<BlockId> {
        block_of(self.tree.parent(node_of(block))?)
    }

    /// The blocks that `block` immediately post-dominates.
    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.tree.children(node_of(block)).filter_map(block_of)
    }

    /// All blocks, each before those that it post-dominates.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        self.tree.subtree(0).filter_map(block_of)
    }

    /// Whether every path from `block` to the exit passes through `dominator`. A block post-dominates itself.
    #[inline]
    pub fn post_dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.tree.encloses(node_of(dominator), node_of(block))
    }

    /// Whether every path from `inst` to the exit passes through `dominator`. The phis of a block run at once, so none
    /// post-dominates another.
    pub fn inst_post_dominates(&self, body: &Body, dominator: InstId, inst: InstId) -> bool {
        let (later, earlier) = (body.block_of(dominator), body.block_of(inst));
        if later != earlier {
            return self.post_dominates(later, earlier);
        }
        dominator == inst || body[dominator].opcode != Opcode::Phi && body.comes_before(inst, dominator)
    }

    /// The first block that post-dominates both, unless only the virtual exit does.
    pub fn nearest_common_post_dominator(&self, first: BlockId, second: BlockId) -> Option<BlockId> {
        block_of(self.tree.common_ancestor(node_of(first), node_of(second))?)
    }
}

/// The blocks not yet `seen` that `start` leads to, in depth-first order. Of `next`, the last is entered first.
fn explore<I: IntoIterator<Item = BlockId>>(
    start: BlockId,
    seen: &mut IdSet<BlockId>,
    next: impl Fn(BlockId) -> I,
) -> Vec<BlockId> {
    let (mut found, mut stack) = (Vec::new(), vec![start]);
    while let Some(block) = stack.pop() {
        if seen.insert(block) {
            found.push(block);
            stack.extend(next(block));
        }
    }
    found
}

fn find_roots(body: &Body) -> Vec<BlockId> {
    let predecessors = |block| body.predecessors(block);
    let mut roots: Vec<_> = body.blocks().filter(|&block| body.successors(block).next().is_none()).collect();
    let mut covered = IdSet::default();
    for &root in &roots {
        explore(root, &mut covered, predecessors);
    }
    if body.blocks().all(|block| covered.contains(block)) {
        return roots;
    }

    let mut position = IdMap::filled(body.block_capacity(), 0);
    body.blocks().enumerate().for_each(|(index, block)| position[block] = index);
    let successors_in_layout = |block| {
        let mut successors: Vec<_> = body.successors(block).collect();
        successors.sort_by_key(|&block| position[block]);
        successors
    };
    // As in Kosaraju's algorithm, the last block to finish in a backward search lies in a loop that leads nowhere else.
    let (mut in_loop, mut walked, mut loops) = (IdSet::default(), IdSet::default(), Vec::new());
    for member in finishing_order(body, covered.clone()).into_iter().rev() {
        if !explore(member, &mut covered, predecessors).is_empty() {
            let members = explore(member, &mut in_loop, |block| body.successors(block));
            let first = members.into_iter().min_by_key(|&block| position[block]).unwrap_or(member);
            // The block found last is farthest from the loop's start, and so post-dominates the most.
            loops.extend(explore(first, &mut walked, successors_in_layout).pop().map(|root| (position[first], root)));
        }
    }
    loops.sort_unstable();
    roots.extend(loops.into_iter().map(|(_, root)| root));
    roots
}

/// The blocks not yet `seen`, in the order in which a depth-first search along reversed edges leaves them.
fn finishing_order(body: &Body, mut seen: IdSet<BlockId>) -> Vec<BlockId> {
    let mut finished = Vec::new();
    let mut stack: Vec<_> = body.blocks().map(|block| (block, false)).collect();
    while let Some((block, is_leaving)) = stack.pop() {
        if is_leaving {
            finished.push(block);
        } else if seen.insert(block) {
            stack.push((block, true));
            stack.extend(body.predecessors(block).map(|block| (block, false)));
        }
    }
    finished
}
