//! A map from the positions of one function to numbers, without hashing for the common ones.

use lapidary_ir::ValueKind;
use rustc_hash::FxHashMap;

use crate::Position;

const VACANT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Slots {
    /// The signature, the instructions, the blocks and the calls, each by index.
    dense: [Vec<u32>; 4],
    rest: FxHashMap<Position, u32>,
}

#[inline]
fn dense_place(position: Position) -> Option<(usize, usize)> {
    match position {
        Position::Function(_) => Some((0, 0)),
        Position::Result(_) => Some((0, 1)),
        Position::Param(_, index) => Some((0, 2 + index as usize)),
        Position::Value(_, value) => match value.kind() {
            ValueKind::Inst(inst) => Some((1, inst.index())),
            ValueKind::Block(block) => Some((2, block.index())),
            _ => None,
        },
        Position::Call(_, inst) => Some((3, inst.index())),
        Position::CallResult(..) | Position::Argument(..) => None,
    }
}

impl Slots {
    #[inline]
    pub fn get(&self, position: Position) -> Option<u32> {
        match dense_place(position) {
            Some((list, index)) => self.dense[list].get(index).copied().filter(|&slot| slot != VACANT),
            None => self.rest.get(&position).copied(),
        }
    }

    pub fn insert(&mut self, position: Position, slot: u32) {
        let Some((list, index)) = dense_place(position) else {
            self.rest.insert(position, slot);
            return;
        };
        let list = &mut self.dense[list];
        if index >= list.len() {
            list.resize((index + 1).max(2 * list.len()).max(8), VACANT);
        }
        list[index] = slot;
    }
}
