//! Makes a whole body at once, for readers.

use std::num::NonZeroU32;

use super::uses::{Link, Slot};
use super::{Block, Inst};
use crate::{
    Attachments, BlockId, Body, Context, GlobalId, IdMap, InstId, NodeId, Opcode, Operation, Type, Value, ValueKind,
};

/// An instruction in [`BodyLists`].
#[derive(Clone, Copy, Debug)]
pub struct ListedInst {
    /// What it does.
    pub operation: Operation,
    /// Where its operands end in [`BodyLists::operands`]. They start where those of the one before end.
    pub operands_end: u32,
    /// Its metadata, but for its location.
    pub attachments: Attachments,
    /// Its `!dbg`.
    pub location: Option<NodeId>,
}

/// A body as flat lists, in which each id is a position. An operand may name a later instruction or block.
#[derive(Clone, Debug, Default)]
pub struct BodyLists {
    /// The type of each parameter.
    pub params: Vec<Type>,
    /// The instructions of all blocks, in order.
    pub insts: Vec<ListedInst>,
    /// The operands of all instructions, in order.
    pub operands: Vec<Value>,
    /// For each block, the count of instructions up to its end.
    pub block_ends: Vec<u32>,
}

impl BodyLists {
    /// Empties the lists, keeping their allocations.
    pub fn clear(&mut self) {
        self.params.clear();
        self.insts.clear();
        self.operands.clear();
        self.block_ends.clear();
    }

    /// The use lists, and the head of each instruction's, parameter's and block's list.
    fn link_uses(&self) -> (Vec<Link>, [Vec<Slot>; 3]) {
        let mut heads = [self.insts.len(), self.params.len(), self.block_ends.len()].map(|count| vec![None; count]);
        let mut links: Vec<Link> = Vec::with_capacity(self.operands.len());
        for (index, inst) in self.insts.iter().enumerate() {
            let user = InstId::from_index(index);
            for operand in &self.operands[links.len()..inst.operands_end as usize] {
                let head = match operand.kind() {
                    ValueKind::Inst(inst) => &mut heads[0][inst.index()],
                    ValueKind::Param(param) => &mut heads[1][param.index()],
                    ValueKind::Block(block) if inst.operation.opcode != Opcode::Phi => &mut heads[2][block.index()],
                    _ => {
                        links.push(Link::unlinked(user));
                        continue;
                    }
                };
                let slot = NonZeroU32::new(links.len() as u32 + 1);
                let next = std::mem::replace(head, slot);
                if let Some(next) = next {
                    links[next.get() as usize - 1].previous = slot;
                }
                links.push(Link { user, previous: None, next });
            }
        }
        (links, heads)
    }
}

impl Body {
    /// The body of `function` that `lists` describes, with no spare capacity. Much faster than inserting one by one.
    ///
    /// Panics if a position or id in `lists` is out of range.
    pub fn from_lists(cx: &Context, function: GlobalId, lists: &BodyLists) -> Self {
        let block_count = lists.block_ends.len();
        let mut body = Self::with_capacity(cx, function, block_count, lists.insts.len(), 0);
        let (links, [inst_uses, param_uses, block_uses]) = lists.link_uses();
        assert!(links.len() == lists.operands.len() && links.len() < u32::MAX as usize, "operands are left over");
        (body.links, body.operands) = (links, lists.operands.clone());
        body.params.clear();
        body.all_params = crate::ids::Arena::with_capacity(lists.params.len());
        for ((&ty, first_use), position) in lists.params.iter().zip(param_uses).zip(0..) {
            body.params.push(body.all_params.alloc(super::Param { ty, position: Some(position), first_use }));
        }
        let (mut start, mut first_operand) = (0, 0);
        for (index, (&end, first_use)) in lists.block_ends.iter().zip(block_uses).enumerate() {
            let (end, block) = (end as usize, Some(BlockId::from_index(index)));
            let inst_at = |index: usize| (start..end).contains(&index).then(|| InstId::from_index(index));
            let gap = super::layout::GAP.min(u32::MAX / 2 / (end - start).max(1) as u32);
            for (at, (inst, &first_use)) in (start..).zip(lists.insts[start..end].iter().zip(&inst_uses[start..end])) {
                body.insts.alloc(Inst {
                    operation: inst.operation,
                    first_operand,
                    operand_count: inst.operands_end - first_operand,
                    first_use,
                    block,
                    previous: inst_at(at.wrapping_sub(1)),
                    next: inst_at(at + 1),
                    order: (at - start + 1) as u32 * gap,
                    attachments: inst.attachments,
                });
                first_operand = inst.operands_end;
            }
            body.blocks.alloc(Block {
                first: inst_at(start),
                last: inst_at(end.wrapping_sub(1)),
                previous: index.checked_sub(1).map(BlockId::from_index),
                next: (index + 1 < block_count).then(|| BlockId::from_index(index + 1)),
                first_use,
                placed: true,
                ..Block::default()
            });
            start = end;
        }
        body.first_block = (block_count > 0).then(|| BlockId::from_index(0));
        body.last_block = block_count.checked_sub(1).map(BlockId::from_index);
        if lists.insts.iter().any(|inst| inst.location.is_some()) {
            body.locations = IdMap::filled(lists.insts.len(), None);
            body.locations.values_mut().zip(&lists.insts).for_each(|(location, inst)| *location = inst.location);
        }
        body
    }

    /// Makes room for so many more bytes of names, and debug records.
    pub fn reserve(&mut self, name_bytes: usize, records: usize) {
        self.names.reserve(name_bytes);
        self.records.reserve(records, self.insts.len());
    }
}
