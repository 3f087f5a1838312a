//! Edges between blocks, and the phis that follow them.

use smallvec::SmallVec;

use crate::{BlockId, Body, IdSet, InstId, Opcode, Operation, Position, Type, Use, Value};

/// Control flow. An edge that a terminator has twice is listed twice.
impl Body {
    /// The blocks that the terminator `inst` can go to.
    #[inline]
    pub fn destinations(&self, inst: InstId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let operands = if self[inst].opcode.is_terminator() { self.operands(inst) } else { &[] };
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The blocks that `block` can go to.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let operands = self.terminator(block).map_or(&[][..], |inst| self.operands(inst));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The blocks that can go to `block`.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.users(block).filter(|&user| self[user].opcode.is_terminator()).filter_map(|user| self.parent(user))
    }

    /// The predecessor of a block that has exactly one incoming edge.
    #[inline]
    pub fn single_predecessor(&self, block: BlockId) -> Option<BlockId> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// The block that all edges into `block` come from.
    pub fn unique_predecessor(&self, block: BlockId) -> Option<BlockId> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|&first| predecessors.all(|other| other == first))
    }

    /// The reachable blocks, each before its successors but for back edges.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let Some(entry) = self.first_block else { return Vec::new() };
        let mut seen = IdSet::from_iter([entry]);
        let mut order = Vec::with_capacity(self.block_capacity());
        let mut stack = vec![(entry, self.successors(entry))];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|&next| seen.insert(next)) {
                Some(next) => stack.push((next, self.successors(next))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    #[inline]
    fn value_block_pairs(operands: &[Value]) -> impl DoubleEndedIterator<Item = (Value, BlockId)> + Clone {
        operands.as_chunks().0.iter().filter_map(|&[value, block]| Some((value, block.as_block()?)))
    }

    /// The cases of a `switch`, without the default.
    #[inline]
    pub fn cases(&self, switch: InstId) -> impl DoubleEndedIterator<Item = (Value, BlockId)> + Clone {
        Self::value_block_pairs(self.operands(switch).get(2..).unwrap_or_default())
    }

    /// The entries of `phi`.
    #[inline]
    pub fn incoming(&self, phi: InstId) -> impl DoubleEndedIterator<Item = (Value, BlockId)> + Clone {
        Self::value_block_pairs(self.operands(phi))
    }

    /// The value that `phi` takes when control comes from `block`.
    pub fn incoming_from(&self, phi: InstId, block: BlockId) -> Option<Value> {
        self.incoming(phi).find(|entry| entry.1 == block).map(|entry| entry.0)
    }

    /// The block in which a use happens: for a phi, the one that the value comes from.
    #[inline]
    pub fn use_block(&self, Use { user, index }: Use) -> BlockId {
        let from = (self[user].opcode == Opcode::Phi).then(|| self.operand(user, index | 1).as_block());
        from.flatten().unwrap_or_else(|| self.block_of(user))
    }

    /// Adds an entry to `phi`.
    pub fn add_incoming(&mut self, phi: InstId, value: impl Into<Value>, from: BlockId) {
        self.push_operand(phi, value);
        self.push_operand(phi, from);
    }

    /// Keeps the entries of `phi` whose block `keep` accepts.
    pub fn retain_incoming(&mut self, phi: InstId, mut keep: impl FnMut(&Self, BlockId) -> bool) {
        let kept: SmallVec<[bool; 16]> = self.incoming(phi).map(|(_, from)| keep(self, from)).collect();
        self.retain_operands(phi, |index| kept.get(index / 2) != Some(&false));
    }

    /// [`Body::retain_incoming`] on every phi of `block`. A phi may be left with no entry.
    pub fn retain_phi_edges(&mut self, block: BlockId, mut keep: impl FnMut(&Self, BlockId) -> bool) {
        for phi in self.phis(block).collect::<SmallVec<[_; 8]>>() {
            self.retain_incoming(phi, &mut keep);
        }
    }

    /// Takes one edge from `from` out of the phis of `to`. A phi may be left with no entry.
    pub fn remove_phi_edge(&mut self, from: BlockId, to: BlockId) {
        for phi in self.phis(to).collect::<SmallVec<[_; 8]>>() {
            let mut removed = false;
            self.retain_incoming(phi, |_, block| block != from || std::mem::replace(&mut removed, true));
        }
    }

    /// Makes the phis of `block` name `new` wherever they name `old`.
    pub fn retarget_phis(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block).collect::<SmallVec<[_; 8]>>() {
            self.replace_operand(phi, old, new);
        }
    }

    /// Replaces each operand of `inst` that is `old`.
    pub fn replace_operand(&mut self, inst: InstId, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        for index in 0..self.operands(inst).len() {
            if self.operand(inst, index) == old {
                self.set_operand(inst, index, new);
            }
        }
    }

    /// Ends `block` with a branch to `target`, at the source location of `like`.
    fn end_with_branch(&mut self, block: BlockId, target: BlockId, like: InstId) {
        let branch = self.insert(Position::End(block), Operation::new(Opcode::Br, Type::VOID), &[target.into()]);
        self.set_location(branch, self.location(like));
    }

    /// Sends all edges from `from` to `to` through one new block, which is returned.
    ///
    /// `None` if there is no such edge, or it cannot be split: it comes from an `indirectbr` or goes to a pad.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId) -> Option<BlockId> {
        let terminator = self.terminator(from).filter(|&inst| self[inst].opcode != Opcode::IndirectBr)?;
        let is_pad = self.first_non_phi(to).is_some_and(|first| self[first].opcode.is_pad());
        if is_pad || !self.destinations(terminator).any(|block| block == to) {
            return None;
        }
        let middle = self.create_block();
        self.place_block(middle, self.next_block(from));
        self.replace_operand(terminator, to, middle);
        self.end_with_branch(middle, to, terminator);
        for phi in self.phis(to).collect::<SmallVec<[_; 8]>>() {
            let mut seen = false;
            self.retain_incoming(phi, |_, block| block != from || !std::mem::replace(&mut seen, true));
        }
        self.retarget_phis(to, from, middle);
        Some(middle)
    }

    /// Moves `first` and all after it into a new block, which the old one then branches to.
    pub fn split_block(&mut self, first: InstId) -> BlockId {
        let (head, tail) = (self.block_of(first), self.create_block());
        self.place_block(tail, self.next_block(head));
        let mut moving = Some(first);
        while let Some(inst) = moving {
            moving = self.next_inst(inst);
            self.unlink(inst);
            self.link_between(inst, tail, self.last_inst(tail), None);
        }
        let mut targets: Vec<_> = self.successors(tail).collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            self.retarget_phis(target, head, tail);
        }
        self.end_with_branch(head, tail, first);
        tail
    }
}
