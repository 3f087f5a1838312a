//! Use lists: doubly linked through the operand pool, most recent use first, as in LLVM.

use std::num::NonZeroU32;

use crate::{Body, Constant, InstId, Opcode, Value, ValueKind};

/// One more than a position in the operand pool.
pub(super) type Slot = Option<NonZeroU32>;

/// What a free operand slot holds: any constant does, since those are on no list.
const FILLER: Value = Constant::FALSE.value();

/// The `previous` of an operand that is on no list.
const UNLINKED: Slot = Some(NonZeroU32::MAX);

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub user: InstId,
    pub previous: Slot,
    pub next: Slot,
}

impl Link {
    #[inline]
    pub(super) fn unlinked(user: InstId) -> Self {
        Self { user, previous: UNLINKED, next: None }
    }
}

/// An operand, seen from the value that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The instruction that has the operand.
    pub user: InstId,
    /// Which of its operands it is.
    pub index: usize,
}

#[inline]
fn position(slot: NonZeroU32) -> usize {
    slot.get() as usize - 1
}

/// Uses. Constants and globals have no use lists, and so read as unused here.
impl Body {
    #[inline]
    fn first_use(&self, value: Value) -> Slot {
        match value.as_inst() {
            Some(inst) => self.insts[inst].first_use,
            None => self.first_use_of_other(value),
        }
    }

    fn first_use_of_other(&self, value: Value) -> Slot {
        match value.kind() {
            ValueKind::Param(param) => self.all_params[param].first_use,
            ValueKind::Block(block) => self.blocks[block].first_use,
            _ => None,
        }
    }

    #[inline]
    fn first_use_mut(&mut self, value: Value) -> Option<&mut Slot> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(&mut self.insts[inst].first_use),
            ValueKind::Param(param) => Some(&mut self.all_params[param].first_use),
            ValueKind::Block(block) => Some(&mut self.blocks[block].first_use),
            _ => None,
        }
    }

    #[inline]
    fn use_positions(&self, value: Value) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(self.first_use(value).map(position), |&at| self.links[at].next.map(position))
    }

    /// The uses of `value`, most recent first.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone {
        self.use_positions(value.into()).map(|at| {
            let user = self.links[at].user;
            Use { user, index: at - self[user].first_operand as usize }
        })
    }

    /// The instructions that use `value`, once for each use.
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = InstId> + Clone {
        self.use_positions(value.into()).map(|at| self.links[at].user)
    }

    /// Whether anything uses `value`.
    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.first_use(value.into()).is_some()
    }

    /// Whether `value` has exactly one use.
    #[inline]
    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        self.sole_user(value).is_some()
    }

    /// The user of a value that has exactly one use.
    #[inline]
    pub fn sole_user(&self, value: impl Into<Value>) -> Option<InstId> {
        let link = self.links[position(self.first_use(value.into())?)];
        link.next.is_none().then_some(link.user)
    }

    /// Puts `value` in the free slot `at`, and on its use list.
    #[inline]
    fn fill(&mut self, at: usize, value: Value, in_phi: bool) {
        self.operands[at] = value;
        if !value.is_local() || (in_phi && value.as_block().is_some()) {
            return;
        }
        let slot = NonZeroU32::new(at as u32 + 1);
        let next = self.first_use_mut(value).and_then(|first| std::mem::replace(first, slot));
        (self.links[at].previous, self.links[at].next) = (None, next);
        if let Some(next) = next {
            self.links[position(next)].previous = slot;
        }
    }

    /// Frees slot `at`, taking it off its use list.
    #[inline]
    fn vacate(&mut self, at: usize) {
        let value = std::mem::replace(&mut self.operands[at], FILLER);
        let Link { previous, next, .. } = self.links[at];
        if previous == UNLINKED {
            return;
        }
        self.links[at].previous = UNLINKED;
        self.point_neighbours(value, (previous, next), (next, previous));
    }

    /// Makes the list neighbours of an operand point forward and backward to `targets` instead of to it.
    #[inline]
    fn point_neighbours(&mut self, value: Value, (previous, next): (Slot, Slot), targets: (Slot, Slot)) {
        match previous {
            Some(previous) => self.links[position(previous)].next = targets.0,
            None => *self.first_use_mut(value).expect("only locals are on lists") = targets.0,
        }
        if let Some(next) = next {
            self.links[position(next)].previous = targets.1;
        }
    }

    /// Moves an operand to the free slot `to`, keeping its place on its use list.
    fn relocate(&mut self, from: usize, to: usize) {
        let (value, link) = (std::mem::replace(&mut self.operands[from], FILLER), self.links[from]);
        self.links[from].previous = UNLINKED;
        (self.operands[to], self.links[to]) = (value, link);
        if link.previous != UNLINKED {
            let slot = NonZeroU32::new(to as u32 + 1);
            self.point_neighbours(value, (link.previous, link.next), (slot, slot));
        }
    }

    /// Adds free slots for `user` at the end of the pool, and returns the first.
    #[inline]
    fn allocate(&mut self, user: InstId, count: usize) -> usize {
        let first = self.operands.len();
        assert!(first + count < u32::MAX as usize, "too many operands in one function");
        self.operands.resize(first + count, FILLER);
        self.links.resize(first + count, Link::unlinked(user));
        first
    }

    /// Gives a new instruction its operands.
    #[inline]
    pub(super) fn init_operands(&mut self, inst: InstId, operands: &[Value]) {
        let first = self.allocate(inst, operands.len());
        let data = &mut self.insts[inst];
        (data.first_operand, data.operand_count) = (first as u32, operands.len() as u32);
        let in_phi = data.opcode == Opcode::Phi;
        for (at, &operand) in (first..).zip(operands) {
            self.fill(at, operand, in_phi);
        }
    }

    /// Replaces operand `index` of `inst`.
    #[inline]
    pub fn set_operand(&mut self, inst: InstId, index: usize, value: impl Into<Value>) {
        let value = value.into();
        if self.operand(inst, index) != value {
            let at = self[inst].first_operand as usize + index;
            self.vacate(at);
            self.fill(at, value, self[inst].opcode == Opcode::Phi);
        }
    }

    /// Swaps two operands of `inst`.
    pub fn swap_operands(&mut self, inst: InstId, first: usize, second: usize) {
        let (a, b) = (self.operand(inst, first), self.operand(inst, second));
        self.set_operand(inst, first, b);
        self.set_operand(inst, second, a);
    }

    /// Adds an operand at the end of `inst`, in amortized constant time.
    pub fn push_operand(&mut self, inst: InstId, value: impl Into<Value>) {
        assert!(!self.is_erased(inst), "an erased instruction cannot take operands");
        let (mut first, count) = (self[inst].first_operand as usize, self[inst].operand_count as usize);
        // A slot keeps its user for good, so one of ours past the end is spare room.
        if self.links.get(first + count).is_none_or(|link| link.user != inst) {
            let moved = self.allocate(inst, 2 * count + 2);
            for offset in 0..count {
                self.relocate(first + offset, moved + offset);
            }
            first = moved;
        }
        let data = &mut self.insts[inst];
        (data.first_operand, data.operand_count) = (first as u32, count as u32 + 1);
        self.fill(first + count, value.into(), self[inst].opcode == Opcode::Phi);
    }

    /// Drops the operands of `inst` from `count` on.
    #[inline]
    pub fn truncate_operands(&mut self, inst: InstId, count: usize) {
        let (first, old_count) = (self[inst].first_operand as usize, self[inst].operand_count as usize);
        for at in first + count..first + old_count {
            self.vacate(at);
        }
        self.insts[inst].operand_count = count.min(old_count) as u32;
    }

    /// Keeps the operands of `inst` whose index `keep` accepts, in order.
    pub fn retain_operands(&mut self, inst: InstId, mut keep: impl FnMut(usize) -> bool) {
        let (first, mut kept) = (self[inst].first_operand as usize, 0);
        for index in 0..self[inst].operand_count as usize {
            if !keep(index) {
                self.vacate(first + index);
                continue;
            }
            if kept != index {
                self.relocate(first + index, first + kept);
            }
            kept += 1;
        }
        self.insts[inst].operand_count = kept as u32;
    }

    /// Replaces all operands of `inst`. An operand that stays the same keeps its place on its use list.
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.truncate_operands(inst, operands.len());
        let kept = self[inst].operand_count as usize;
        for (index, &operand) in operands.iter().enumerate() {
            if index < kept { self.set_operand(inst, index, operand) } else { self.push_operand(inst, operand) }
        }
    }

    /// Makes everything that uses `old` use `new`; debug records and tracking handles follow.
    ///
    /// `old` is an instruction or a parameter. For a block it redirects branches, and leaves phis to the caller.
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        if old == new {
            return;
        }
        while let Some(at) = self.first_use(old).map(position) {
            self.vacate(at);
            self.fill(at, new, false);
        }
        self.replace_debug_uses(old, new);
        self.tracked.replace(old, new);
    }

    /// Makes the uses of `old` that `chosen` accepts use `new`, and returns how many there were.
    pub fn replace_uses_if(
        &mut self,
        old: impl Into<Value>,
        new: impl Into<Value>,
        mut chosen: impl FnMut(&Self, Use) -> bool,
    ) -> usize {
        let new = new.into();
        let chosen: Vec<Use> = self.uses(old).filter(|&it| chosen(self, it)).collect();
        for &Use { user, index } in &chosen {
            self.set_operand(user, index, new);
        }
        chosen.len()
    }

    /// Relinks the use list of `value` so that its use number `i` comes to stand at `places[i]`.
    ///
    /// False, and no change, unless `places` is a permutation of the right length.
    pub fn permute_uses(&mut self, value: impl Into<Value>, places: &[u32]) -> bool {
        let value = value.into();
        let mut sorted: Vec<_> = places.iter().copied().zip(self.use_positions(value)).collect();
        sorted.sort_unstable();
        if self.use_positions(value).count() != places.len() || !sorted.iter().zip(0..).all(|(it, at)| it.0 == at) {
            return false;
        }
        for &(_, at) in sorted.iter().rev() {
            self.vacate(at);
            self.fill(at, value, false);
        }
        true
    }

    /// Replaces each constant for which `map` has an answer, in operands, debug records and tracking handles.
    pub fn replace_constants(&mut self, map: impl Fn(Constant) -> Option<Constant>) {
        let held = self.records.values_mut().chain(self.tracked.values_mut());
        for value in self.operands.iter_mut().chain(held) {
            if let Some(new) = value.as_constant().and_then(&map) {
                *value = new.into();
            }
        }
    }
}
