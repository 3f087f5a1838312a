//! Dominance frontiers: where the blocks that a block dominates meet the rest.

use lapidary_ir::pass::{Analyses, Analysis, Preserved};
use lapidary_ir::{BlockId, Body, Context, IdMap, IdSet};

use crate::DominatorTree;

/// For each reachable block, the blocks that it does not strictly dominate though it dominates a predecessor.
///
/// The time taken is that of listing them, which deeply nested loops can make quadratic.
#[derive(Clone, Debug)]
pub struct DominanceFrontiers(IdMap<BlockId, Vec<BlockId>>);

impl Analysis for DominanceFrontiers {
    const NEEDS: Preserved = Preserved::Cfg;

    fn compute(cx: &Context, body: &Body, analyses: &mut Analyses) -> Self {
        Self::new(body, &analyses.get(cx, body))
    }
}

impl DominanceFrontiers {
    /// Computes the frontiers of `body`.
    pub fn new(body: &Body, dominators: &DominatorTree) -> Self {
        let mut frontiers = IdMap::filled(body.block_capacity(), Vec::new());
        for join in body.blocks() {
            let limit = dominators.immediate_dominator(join);
            for from in body.predecessors(join).filter(|&from| dominators.is_reachable(from)) {
                for block in dominators.ancestors(from) {
                    if Some(block) == limit || frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                }
            }
        }
        Self(frontiers)
    }

    /// The frontier of `block`, in layout order.
    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.0[block]
    }

    /// The iterated frontier: the blocks that need a phi for a variable that is assigned in `blocks`.
    pub fn iterated(&self, blocks: impl IntoIterator<Item = BlockId>) -> IdSet<BlockId> {
        let (mut found, mut pending) = (IdSet::default(), Vec::from_iter(blocks));
        while let Some(block) = pending.pop() {
            pending.extend(self.of(block).iter().filter(|&&join| found.insert(join)));
        }
        found
    }
}
