//! The order of blocks in a function and of instructions in a block.

use std::iter::successors;

use super::Block;
use crate::{BlockId, Body, InstId, Opcode};

/// A place to put an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Before this instruction, and after the debug records that precede it.
    Before(InstId),
    /// Right after this instruction.
    After(InstId),
    /// At the very start of this block, where phis go.
    Start(BlockId),
    /// At the very end of this block.
    End(BlockId),
}

/// The distance between the order numbers of instructions that are appended.
pub(super) const GAP: u32 = 256;

/// Walking the layout.
impl Body {
    /// The entry block. Panics if there is no block yet.
    #[inline]
    pub fn entry(&self) -> BlockId {
        self.first_block.expect("the body has no blocks")
    }

    /// The blocks, in order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> + Clone {
        successors(self.first_block, |&block| self.next_block(block))
    }

    /// The block laid out after `block`.
    #[inline]
    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].next
    }

    /// The block laid out before `block`.
    #[inline]
    pub fn previous_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].previous
    }

    /// Whether `block` is in the layout.
    #[inline]
    pub fn is_placed(&self, block: BlockId) -> bool {
        self.blocks[block].placed
    }

    /// The instructions of `block`, in order.
    #[inline]
    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// The instructions of all blocks, in order.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = InstId> + Clone {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The instructions after `inst` in its block.
    #[inline]
    pub fn insts_after(&self, inst: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.next_inst(inst), |&inst| self.next_inst(inst))
    }

    /// The instructions before `inst` in its block, nearest first.
    #[inline]
    pub fn insts_before(&self, inst: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.previous_inst(inst), |&inst| self.previous_inst(inst))
    }

    /// The phis that begin `block`.
    #[inline]
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        self.insts(block).take_while(|&inst| self[inst].opcode == Opcode::Phi)
    }

    /// The first instruction of `block`.
    #[inline]
    pub fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].first
    }

    /// The last instruction of `block`.
    #[inline]
    pub fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].last
    }

    /// The last instruction of `block`, if it is a terminator.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self.last_inst(block).filter(|&inst| self[inst].opcode.is_terminator())
    }

    /// The first instruction of `block` that is no phi.
    pub fn first_non_phi(&self, block: BlockId) -> Option<InstId> {
        self.insts(block).find(|&inst| self[inst].opcode != Opcode::Phi)
    }

    /// The first place in `block` for ordinary code, past phis and a pad. A `catchswitch` block has none.
    pub fn first_insertion_point(&self, block: BlockId) -> Option<Position> {
        let Some(first) = self.first_non_phi(block) else { return Some(Position::End(block)) };
        match self[first].opcode {
            Opcode::CatchSwitch => None,
            opcode if opcode.is_pad() => Some(Position::After(first)),
            _ => Some(self.previous_inst(first).map_or(Position::Start(block), Position::After)),
        }
    }

    /// The instruction after `inst` in its block.
    #[inline]
    pub fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self[inst].next
    }

    /// The instruction before `inst` in its block.
    #[inline]
    pub fn previous_inst(&self, inst: InstId) -> Option<InstId> {
        self[inst].previous
    }

    /// The block that holds `inst`, unless it is detached or erased.
    #[inline]
    pub fn parent(&self, inst: InstId) -> Option<BlockId> {
        self[inst].block
    }

    /// The block that holds `inst`. Panics if it is detached or erased.
    #[inline]
    pub fn block_of(&self, inst: InstId) -> BlockId {
        self[inst].block.expect("the instruction is in no block")
    }

    /// The block that `position` is in.
    #[inline]
    pub fn block_at(&self, position: Position) -> BlockId {
        match position {
            Position::Before(inst) | Position::After(inst) => self.block_of(inst),
            Position::Start(block) | Position::End(block) => block,
        }
    }

    /// The instruction that would follow one put at `position`.
    #[inline]
    pub fn inst_at(&self, position: Position) -> Option<InstId> {
        match position {
            Position::Before(inst) => Some(inst),
            Position::After(inst) => self.next_inst(inst),
            Position::Start(block) => self.first_inst(block),
            Position::End(_) => None,
        }
    }

    /// Whether `first` stands before `second`, which is in the same block. Takes constant time.
    #[inline]
    pub fn comes_before(&self, first: InstId, second: InstId) -> bool {
        debug_assert_eq!(self.parent(first), self.parent(second));
        self[first].order < self[second].order
    }
}

/// Changing the layout.
impl Body {
    /// A new empty block that is not yet in the layout.
    pub fn create_block(&mut self) -> BlockId {
        self.blocks.alloc(Block::default())
    }

    /// A new empty block after all others.
    pub fn append_block(&mut self) -> BlockId {
        let block = self.create_block();
        self.place_block(block, None);
        block
    }

    /// Puts or moves `block` before the block `before`, or after all others.
    pub fn place_block(&mut self, block: BlockId, before: Option<BlockId>) {
        assert!(!self.blocks[block].erased, "an erased block cannot be placed");
        assert!(before.is_none_or(|before| self.is_placed(before)), "the anchor is not in the layout");
        if before == Some(block) {
            return;
        }
        self.unplace_block(block);
        let previous = before.map_or(self.last_block, |before| self.blocks[before].previous);
        self.join_blocks(previous, Some(block));
        self.join_blocks(Some(block), before);
        self.blocks[block].placed = true;
    }

    pub(super) fn unplace_block(&mut self, block: BlockId) {
        let data = &mut self.blocks[block];
        if std::mem::take(&mut data.placed) {
            let (previous, next) = (data.previous.take(), data.next.take());
            self.join_blocks(previous, next);
        }
    }

    fn join_blocks(&mut self, first: Option<BlockId>, second: Option<BlockId>) {
        *first.map_or(&mut self.first_block, |block| &mut self.blocks[block].next) = second;
        *second.map_or(&mut self.last_block, |block| &mut self.blocks[block].previous) = first;
    }

    #[inline]
    fn join_insts(&mut self, block: BlockId, first: Option<InstId>, second: Option<InstId>) {
        *first.map_or(&mut self.blocks[block].first, |inst| &mut self.insts[inst].next) = second;
        *second.map_or(&mut self.blocks[block].last, |inst| &mut self.insts[inst].previous) = first;
    }

    /// Puts or moves `inst` to `position`. Debug records stay where they are.
    #[inline]
    pub fn place(&mut self, inst: InstId, position: Position) {
        assert!(!self.is_erased(inst), "an erased instruction cannot be placed");
        if self.parent(inst).is_some() {
            if matches!(position, Position::Before(anchor) | Position::After(anchor) if anchor == inst) {
                return;
            }
            self.detach(inst);
        }
        let (block, next) = (self.block_at(position), self.inst_at(position));
        assert!(!self.blocks[block].erased, "an erased block cannot take instructions");
        let previous = next.map_or(self.blocks[block].last, |next| self[next].previous);
        self.link_between(inst, block, previous, next);
        let follows_records = matches!(position, Position::Before(_) | Position::End(_));
        if self.has_records() && follows_records && self[inst].opcode != Opcode::Phi && !self[inst].opcode.is_pad() {
            self.records.hand_over(next.ok_or(block), Ok(inst));
        }
    }

    #[inline]
    pub(super) fn link_between(
        &mut self,
        inst: InstId,
        block: BlockId,
        previous: Option<InstId>,
        next: Option<InstId>,
    ) {
        self.insts[inst].block = Some(block);
        self.join_insts(block, previous, Some(inst));
        self.join_insts(block, Some(inst), next);
        let low = previous.map_or(0, |previous| self[previous].order);
        let high = next.map_or(low.saturating_add(2 * GAP), |next| self[next].order);
        if high - low >= 2 {
            self.insts[inst].order = low + (high - low) / 2;
        } else {
            self.renumber_from(inst, low);
        }
    }

    /// Spreads out the shortest run from `first` on that is sparse enough. Longer runs must be sparser, which keeps
    /// many insertions at one spot cheap.
    #[cold]
    fn renumber_from(&mut self, mut first: InstId, mut low: u32) {
        let (mut count, mut step) = (1, GAP);
        for inst in self.insts_after(first) {
            let available = (self[inst].order - low) / (count + 1);
            if available >= 4 * (count.ilog2() + 1) {
                step = available;
                break;
            }
            count += 1;
        }
        if u64::from(low) + u64::from(step) * u64::from(count) >= u64::from(super::ERASED) {
            let block = self.block_of(first);
            (first, low) = (self.first_inst(block).unwrap_or(first), 0);
            count = self.insts(block).count() as u32;
            step = (u32::MAX / 2 / count).min(GAP);
        }
        let mut inst = Some(first);
        for number in 1..=count {
            let data = &mut self.insts[inst.expect("the run was just counted")];
            data.order = low + number * step;
            inst = data.next;
        }
    }

    /// Takes `inst` out of its block, with its operands and uses intact. Debug records stay where they are.
    pub fn detach(&mut self, inst: InstId) {
        if let Some(block) = self.parent(inst)
            && self.has_records()
        {
            self.records.hand_over(Ok(inst), self.next_inst(inst).ok_or(block));
        }
        self.unlink(inst);
    }

    /// Takes `inst` out of its block together with the debug records before it.
    pub(super) fn unlink(&mut self, inst: InstId) {
        let data = &mut self.insts[inst];
        if let Some(block) = data.block.take() {
            let (previous, next) = (data.previous.take(), data.next.take());
            self.join_insts(block, previous, next);
        }
    }
}
