//! Choosing the loops to study, and making blocks for the code that they may need on entry and exit.
//!
//! All blocks are made up front, so that dominators and loops are computed once more and not once a loop. Those that
//! stay empty are folded away at the end.

use lapidary_ir::{BlockId, Body, Context, IdSet, InstId, Opcode, Value};
use lapidary_loops::{LoopId, Loops, split_predecessors};

/// Larger loops, and loops with more levels inside them, are left alone.
const MAX_BLOCKS: usize = 1024;
const MAX_HEIGHT: u8 = 5;
/// The edges into a busier exit block are not split, since folding each away again walks all its phis.
const MAX_FAN_IN: usize = 256;
/// How many instructions are searched for the way from a phi to its next value.
const MAX_SEARCH: u32 = 48;

/// The headers of the loops that seem to have an induction variable, outer ones first.
pub fn promising_headers(body: &Body, loops: &Loops) -> Vec<BlockId> {
    let mut heights = vec![0u8; loops.iter().len()];
    for id in loops.iter().rev() {
        if let Some(parent) = loops.parent(id) {
            heights[parent.index()] = heights[parent.index()].max(heights[id.index()].saturating_add(1));
        }
    }
    let counts = |id: LoopId, phi: InstId| {
        let mut next = body.incoming(phi).filter(|entry| loops.contains(id, entry.1)).map(|entry| entry.0);
        next.next()
            .is_some_and(|first| next.all(|other| other == first) && is_sum_of(body, loops, id, phi, first, &mut 0))
    };
    let is_small = |id: LoopId| heights[id.index()] <= MAX_HEIGHT && loops.blocks(id).len() <= MAX_BLOCKS;
    let promising = loops.iter().filter(|&id| is_small(id) && body.phis(loops.header(id)).any(|phi| counts(id, phi)));
    promising.map(|id| loops.header(id)).collect()
}

/// Whether `value` is `phi` plus values from outside the loop.
fn is_sum_of(body: &Body, loops: &Loops, id: LoopId, phi: InstId, value: Value, searched: &mut u32) -> bool {
    *searched += 1;
    let Some(inst) = value.as_inst().filter(|_| *searched <= MAX_SEARCH) else { return false };
    let mut inside = body.operands(inst).iter().copied().filter(|&operand| loops.defines(body, id, operand));
    match body[inst].opcode {
        _ if inst == phi => true,
        Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Gep => {
            inside.next().is_some_and(|only| inside.next().is_none() && is_sum_of(body, loops, id, phi, only, searched))
        }
        Opcode::Phi if loops.headed_by(body.block_of(inst)).is_none() => {
            body.incoming(inst).all(|(value, _)| is_sum_of(body, loops, id, phi, value, searched))
        }
        _ => false,
    }
}

/// Gives the loops preheaders, and a block to each exit edge on which a phi takes a value of theirs.
pub fn make_room(cx: &Context, body: &mut Body, loops: &Loops, headers: &[BlockId]) -> Vec<BlockId> {
    let ids = || headers.iter().filter_map(|&header| loops.headed_by(header));
    let (mut seen, mut exits) = (IdSet::default(), Vec::new());
    for id in ids() {
        exits.extend(loops.exit_edges(body, id).map(|edge| edge.1).filter(|&to| seen.insert(to)));
    }
    let mut added = Vec::new();
    for exit in exits {
        if body.predecessors(exit).nth(MAX_FAN_IN).is_some() {
            continue;
        }
        let is_scalar = |&phi: &InstId| body[phi].ty.is_integer() || body[phi].ty.is_pointer();
        let leaves = |&(value, from): &(Value, BlockId)| {
            loops.loop_of_value(body, value).is_some()
                && loops.loop_of(from).is_some_and(|id| !loops.contains(id, exit))
                && body.terminator(from).is_some_and(|it| matches!(body[it].opcode, Opcode::CondBr | Opcode::Switch))
        };
        let entries = body.phis(exit).filter(is_scalar).flat_map(|phi| body.incoming(phi));
        let mut sources: Vec<BlockId> = entries.filter(leaves).map(|entry| entry.1).collect();
        sources.sort_by_key(|&from| loops.rank(from));
        sources.dedup();
        // `!llvm.loop` belongs on the branch to a header.
        let is_back_edge = |from: &BlockId| loops.headed_by(exit).is_some_and(|id| loops.contains(id, *from));
        let groups: Vec<_> = sources.into_iter().filter(|from| !is_back_edge(from)).map(|from| vec![from]).collect();
        if !groups.is_empty() {
            added.extend(split_predecessors(cx, body, exit, &groups).unwrap_or_default());
        }
    }
    added.extend(ids().filter_map(|id| loops.insert_preheader(cx, body, id)));
    added
}
