//! Putting a block on some of the edges into another, and taking it out again.

use lapidary_ir::{BlockId, Body, Builder, Context, InstId, Opcode, Position, Use, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Sends the edges into `block` from each group of predecessors through a new block, and returns those in order.
///
/// The groups are disjoint and not empty. `None`, and no change, if an edge comes from an `indirectbr` or goes to a
/// funclet pad. A `landingpad` is copied into each new block, and into one more for the predecessors left over.
pub fn split_predecessors(
    cx: &Context,
    body: &mut Body,
    block: BlockId,
    groups: &[Vec<BlockId>],
) -> Option<Vec<BlockId>> {
    let pad = body.first_non_phi(block).filter(|&first| body[first].opcode.is_pad());
    let is_indirect = |&from: &BlockId| body.terminator(from).is_some_and(|it| body[it].opcode == Opcode::IndirectBr);
    if pad.is_some_and(|pad| body[pad].opcode != Opcode::LandingPad) || groups.iter().flatten().any(is_indirect) {
        return None;
    }
    let mut group_of: FxHashMap<BlockId, usize> =
        groups.iter().enumerate().flat_map(|(at, group)| group.iter().map(move |&from| (from, at))).collect();
    let mut count = groups.len();
    for from in body.predecessors(block).filter(|_| pad.is_some()) {
        count = count.max(1 + *group_of.entry(from).or_insert(groups.len()));
    }

    let middles: Vec<BlockId> = (0..count).map(|_| body.create_block()).collect();
    middles.iter().for_each(|&middle| body.place_block(middle, Some(block)));
    let mut locations = vec![None; count];
    for Use { user, index } in body.uses(block).collect::<Vec<_>>().into_iter().rev() {
        if let Some(&group) = group_of.get(&body.block_of(user)) {
            body.set_operand(user, index, middles[group]);
            locations[group] = body.location(user);
        }
    }
    for phi in body.phis(block).collect::<Vec<_>>() {
        split_phi(cx, body, phi, &group_of, &middles);
    }
    if let Some(pad) = pad {
        copy_landing_pad(cx, body, pad, &middles);
    }
    for (&middle, location) in middles.iter().zip(locations) {
        Builder { cx, body, position: Position::End(middle), location }.br(block);
    }
    Some(middles[..groups.len()].to_vec())
}

/// Gives `phi` one entry for each group, where that group's first stood.
fn split_phi(cx: &Context, body: &mut Body, phi: InstId, group_of: &FxHashMap<BlockId, usize>, middles: &[BlockId]) {
    let mut moved = vec![(0, SmallVec::<[(Value, BlockId); 2]>::new()); middles.len()];
    let mut operands = Vec::new();
    for (value, from) in body.incoming(phi) {
        let Some(&group) = group_of.get(&from) else {
            operands.extend([value, from.into()]);
            continue;
        };
        let (place, entries) = &mut moved[group];
        if entries.is_empty() {
            *place = operands.len();
            operands.extend([value, middles[group].into()]);
        }
        entries.push((value, from));
    }
    for ((place, entries), &middle) in moved.iter().zip(middles) {
        if entries.iter().any(|entry| entry.0 != entries[0].0) {
            let ty = body[phi].ty;
            operands[*place] = Builder::new(cx, body, Position::End(middle)).phi(ty, entries).into();
        }
    }
    body.set_operands(phi, &operands);
}

fn copy_landing_pad(cx: &Context, body: &mut Body, pad: InstId, middles: &[BlockId]) {
    let mut copies = Vec::new();
    for &middle in middles {
        let copy = body.duplicate(pad);
        body.place(copy, Position::End(middle));
        copies.push((copy.into(), middle));
    }
    if body.is_used(pad) {
        let ty = body[pad].ty;
        let merged = Builder::new(cx, body, Position::Before(pad)).phi(ty, &copies);
        body.move_name(pad, merged);
        body.replace_all_uses(pad, merged);
    }
    body.erase(cx, pad);
}

/// Undoes [`split_predecessors`] for `middle`, if it still has nothing but its branch and phis that only feed phis of
/// its successor. Returns whether it did. No predecessor of `middle` may have another edge to that successor.
pub fn fold_forwarding_block(cx: &Context, body: &mut Body, middle: BlockId) -> bool {
    let branch = body.first_non_phi(middle).filter(|&first| body[first].opcode == Opcode::Br);
    let Some(target) = branch.and_then(|branch| body.destinations(branch).next()) else { return false };
    let feeds_phi = |it: Use| body[it.user].opcode == Opcode::Phi && body.use_block(it) == middle;
    if !body.phis(middle).all(|phi| body.uses(phi).all(feeds_phi)) {
        return false;
    }
    let edges: Vec<Use> = body.uses(middle).collect();
    for phi in body.phis(target).collect::<Vec<_>>() {
        let mut operands = Vec::new();
        for (value, from) in body.incoming(phi) {
            match body.defined_by(value, Opcode::Phi).filter(|&inner| body.block_of(inner) == middle) {
                _ if from != middle => operands.extend([value, from.into()]),
                Some(inner) => operands.extend(body.operands(inner)),
                None => operands.extend(edges.iter().rev().flat_map(|it| [value, body.block_of(it.user).into()])),
            }
        }
        body.set_operands(phi, &operands);
    }
    edges.iter().rev().for_each(|edge| body.set_operand(edge.user, edge.index, target));
    body.erase_blocks(cx, &[middle]);
    true
}
