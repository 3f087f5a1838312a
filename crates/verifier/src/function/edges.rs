//! The edges between blocks, and the phis that must match them.

use lapidary_ir::{BlockId, Body, FunctionType, IdMap, InstId, Value};

use super::{Checker, Site};
use crate::attributes::is_token_like;
use crate::error::{Check, Location};

/// The edges of one function, as its terminators give them. Its use lists would be slower to follow.
#[derive(Default)]
pub(crate) struct Edges {
    /// The source of each edge, and the previous edge into the same block.
    edges: Vec<(BlockId, Option<u32>)>,
    last_into: IdMap<BlockId, Option<u32>>,
    /// The predecessors of the current block, sorted.
    predecessors: Vec<BlockId>,
    entries: Vec<(Value, BlockId)>,
}

impl Edges {
    /// Checks that `body` has a control-flow graph, and notes its edges.
    pub(super) fn check_outline(
        &mut self,
        body: &Body,
        signature: &FunctionType,
    ) -> Result<(), (Location, &'static str)> {
        let function = body.function();
        if !body.params().iter().map(|&param| body[param].ty).eq(signature.params.iter().copied()) {
            return Err((Location::Global(function), "the parameters of the body do not fit the function's type"));
        }
        let entry = body.blocks().next().ok_or((Location::Global(function), "a definition needs a block"))?;
        if body.is_address_taken(entry) {
            return Err((Location::Block(function, entry), "`blockaddress` cannot name the entry block"));
        }
        self.edges.clear();
        self.last_into.clear();
        // In the order of storage, which streams the function into the cache for all that follows.
        for end in (0..body.inst_capacity()).map(InstId::from_index).filter(|&it| body[it].opcode.is_terminator()) {
            let Some(from) = body.parent(end) else { continue };
            if body.next_inst(end).is_some() && body.is_placed(from) {
                return Err((Location::Inst(function, end), "a terminator must be the last instruction of its block"));
            }
            for to in body.destinations(end) {
                if (to == entry || !body.is_placed(to)) && body.is_placed(from) {
                    let rule = if to == entry {
                        "nothing may branch to the entry block"
                    } else {
                        "a destination is not in the function"
                    };
                    return Err((Location::Inst(function, end), rule));
                }
                let previous = self.last_into[to].replace(self.edges.len() as u32);
                self.edges.push((from, previous));
            }
        }
        match body.blocks().find(|&block| body.terminator(block).is_none()) {
            Some(open) => Err((Location::Block(function, open), "a block must end with a terminator")),
            None => Ok(()),
        }
    }

    /// Makes ready for the phis of `block`.
    pub(super) fn enter(&mut self, block: BlockId) {
        let edge = |index: Option<u32>| index.map(|index| self.edges[index as usize]);
        self.predecessors.clear();
        self.predecessors.extend(std::iter::successors(edge(self.last_into[block]), |it| edge(it.1)).map(|it| it.0));
        self.predecessors.sort_unstable();
    }
}

impl Checker<'_> {
    pub(super) fn check_phi(&self, site: &mut Site, edges: &mut Edges) -> Check {
        let (body, phi) = (self.body, site.inst);
        let ty = body[phi].ty;
        ensure!(!ty.is_void() && !is_token_like(self.cx, ty), "a phi cannot have this type");
        edges.entries.clear();
        for (value, from) in body.incoming(phi) {
            ensure!(self.read_incoming(site, value, from) == ty, "each value of a phi must have its type");
            edges.entries.push((value, from));
        }
        ensure!(2 * edges.entries.len() == body.operands(phi).len(), "a phi must list pairs of a value and a block");
        edges.entries.sort_unstable_by_key(|entry| entry.1);
        let are_same_blocks = edges.entries.iter().map(|entry| &entry.1).eq(&edges.predecessors);
        ensure!(are_same_blocks, "a phi must have one entry for each edge into its block");
        let agree = edges.entries.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0);
        ensure!(agree, "a phi must take the same value on all edges from one block");
        Ok(())
    }
}
