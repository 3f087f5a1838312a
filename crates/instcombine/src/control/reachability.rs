//! Code that cannot run. Blocks and edges stay, for `simplifycfg` to remove, but they are emptied.

use lapidary_ir::{BlockId, IdMap, IdSet, InstId, Opcode, Type, Value};

use crate::{Combiner, Folded, changed};

/// The edges and blocks that turned out never to run.
#[derive(Default)]
pub(crate) struct Liveness {
    dead: IdSet<BlockId>,
    /// For a block whose branch is decided, where it goes, if anywhere.
    decided: IdMap<BlockId, Option<Option<BlockId>>>,
    /// How many edges into a block, loops aside, may still be taken. Counted when the first dies.
    entrances: IdMap<BlockId, Option<usize>>,
    any: bool,
}

impl Combiner<'_> {
    /// Whether `block` may run.
    #[inline]
    pub fn is_live(&self, block: BlockId) -> bool {
        self.dominators.is_reachable(block) && !(self.liveness.any && self.liveness.dead.contains(block))
    }

    /// Whether control may pass from `from` to its successor `to`.
    #[inline]
    pub fn is_edge_live(&self, from: BlockId, to: BlockId) -> bool {
        self.is_live(from) && self.liveness.decided[from].is_none_or(|taken| taken == Some(to))
    }

    /// Notes that `block` goes to `taken` alone, or nowhere, and empties the blocks that this cuts off.
    pub fn decide_branch(&mut self, block: BlockId, taken: Option<BlockId>) -> bool {
        let (mut pending, mut erased) = (vec![(block, taken)], false);
        self.liveness.any = true;
        while let Some((from, taken)) = pending.pop() {
            let dying: Vec<BlockId> = (self.successors(from))
                .filter(|&to| Some(to) != taken && self.liveness.decided[from].is_none_or(|before| before == Some(to)))
                .collect();
            self.liveness.decided[from] = Some(taken);
            for to in dying {
                let first_phi = self.phis(to).next();
                if first_phi.is_some_and(|phi| !self.is_queued(phi)) {
                    self.phis(to).collect::<Vec<_>>().into_iter().for_each(|phi| self.queue(phi));
                }
                if self.dominators.dominates(to, from) {
                    continue;
                }
                let count = || self.predecessors(to).filter(|&other| !self.dominators.dominates(to, other)).count();
                let left = self.liveness.entrances[to].unwrap_or_else(count).saturating_sub(1);
                self.liveness.entrances[to] = Some(left);
                if left == 0 && self.liveness.dead.insert(to) {
                    erased |= self.clear_block(to, None);
                    pending.push((to, None));
                }
            }
        }
        erased
    }

    /// Erases the instructions of `block` that follow `after`, or all, but for what holds the graph together.
    pub fn clear_block(&mut self, block: BlockId, after: Option<InstId>) -> bool {
        let Some(terminator) = self.terminator(block) else { return false };
        let doomed: Vec<InstId> = self.insts_before(terminator).take_while(|&inst| Some(inst) != after).collect();
        let mut erased = false;
        for inst in doomed {
            let is_tail_call = self.call(inst).is_some_and(|call| call.is_must_tail());
            if !self[inst].opcode.is_pad() && self[inst].ty != Type::TOKEN && !(is_tail_call && after.is_some()) {
                self.erase(inst);
                erased = true;
            }
        }
        // An `invoke` stays, but need not keep its arguments alive.
        for index in 0..self.call(terminator).map_or(0, |call| call.args.len()) {
            let is_free = |&it: &InstId| {
                self[it].ty != Type::TOKEN && !self[it].alloca().is_some_and(|it| it.swift_error || it.inalloca)
            };
            if let Some(argument) = self.operand(terminator, index).as_inst().filter(is_free) {
                self.set_operand(terminator, index, self.cx.poison(self[argument].ty));
                erased = true;
            }
        }
        erased
    }
}

/// Empties the blocks that the entry does not lead to, given how many it does.
pub(crate) fn clear_unreachable_blocks(c: &mut Combiner, reachable: usize) -> bool {
    if reachable == c.block_capacity() {
        return false;
    }
    let unreachable: Vec<BlockId> = c.blocks().filter(|&block| !c.dominators.is_reachable(block)).collect();
    unreachable.into_iter().fold(false, |any, block| c.clear_block(block, None) | any)
}

/// A branch on a constant takes one edge, and one on undef or poison none.
pub(crate) fn prune_edges(c: &mut Combiner, inst: InstId) -> Folded {
    let condition = Some(c.operand(inst, 0)).filter(|condition| condition.is_constant())?;
    let block = c.block_of(inst);
    let taken = match c[inst].opcode {
        _ if c.cx.is_undef_or_poison(condition) => None,
        Opcode::CondBr => c.operand(inst, if c.cx.as_int(condition)?.is_one() { 1 } else { 2 }).as_block(),
        _ => {
            c.cx.as_int(condition)?;
            c.cases(inst).find(|case| case.0 == condition).map(|case| case.1).or(c.operand(inst, 1).as_block())
        }
    };
    if c.liveness.decided[block].is_some() || !c.decide_branch(block, taken) {
        return None;
    }
    changed("dead-block")
}

/// What comes over an edge that is never taken is poison.
pub(crate) fn poison_dead_inputs(c: &mut Combiner, phi: InstId) -> Folded {
    let block = c.block_of(phi);
    let is_dead =
        |&(_, (value, from)): &(usize, (Value, BlockId))| !c.is_edge_live(from, block) && !c.cx.is_poison(value);
    let dead: Vec<usize> = c.incoming(phi).enumerate().filter(is_dead).map(|entry| entry.0).collect();
    dead.first()?;
    dead.into_iter().for_each(|index| c.set_operand(phi, 2 * index, c.cx.poison(c[phi].ty)));
    changed("dead-edge")
}

/// What must run into `unreachable` cannot run either.
pub(crate) fn erase_before_unreachable(c: &mut Combiner, inst: InstId) -> Folded {
    let doomed = |c: &Combiner| {
        let previous = c.previous_inst(inst)?;
        let holds_graph = c[previous].opcode.is_pad() || c[previous].ty == Type::TOKEN;
        (!holds_graph && c.always_continues(c.cx, previous)).then_some(previous)
    };
    doomed(c)?;
    while let Some(previous) = doomed(c) {
        c.erase(previous);
    }
    changed("before-unreachable")
}
