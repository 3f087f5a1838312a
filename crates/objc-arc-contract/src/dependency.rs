//! The backward search for what an instruction depends on.

use lapidary_ir::{Body, InstId};
use rustc_hash::FxHashSet;

use crate::MAX_SEARCH;

/// The nearest instruction before `start` that `is_dependency` accepts, if it is the same on all paths and the two
/// take turns: each run of one is followed by exactly one run of the other. The search is bounded.
pub fn sole_dependency(body: &Body, start: InstId, mut is_dependency: impl FnMut(InstId) -> bool) -> Option<InstId> {
    let home = body.block_of(start);
    let mut budget = MAX_SEARCH;
    let mut spend = || budget.checked_sub(1).map(|left| budget = left);
    let mut pending = vec![(home, body.previous_inst(start))];
    let (mut found, mut between) = (None, FxHashSet::default());
    let mut reached = FxHashSet::default();
    'blocks: while let Some((block, last)) = pending.pop() {
        for inst in std::iter::successors(last, |&inst| body.previous_inst(inst)) {
            spend()?;
            if is_dependency(inst) {
                if found.replace(inst).is_some() {
                    return None;
                }
                continue 'blocks;
            }
        }
        between.insert(block);
        body.predecessors(block).next()?;
        for predecessor in body.predecessors(block) {
            // Coming round to `start` means that it can run twice in a row.
            spend().filter(|()| predecessor != home)?;
            if reached.insert(predecessor) {
                pending.push((predecessor, body.last_inst(predecessor)));
            }
        }
    }
    // No path from the dependency may leave, or come back to it, before it gets to `start`.
    let mut exits = reached.iter().flat_map(|&block| body.successors(block));
    found.filter(|_| exits.all(|successor| spend().is_some() && between.contains(&successor)))
}
