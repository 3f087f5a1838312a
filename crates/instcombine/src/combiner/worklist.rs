//! The instructions that wait for a visit.

use lapidary_ir::InstId;

#[derive(Clone, Copy, Default)]
struct Entry {
    waiting: bool,
    /// The number of rewrites that led to the instruction.
    generation: u8,
}

/// A stack on which each instruction counts once.
#[derive(Default)]
pub(crate) struct Worklist {
    stack: Vec<InstId>,
    entries: Vec<Entry>,
}

impl Worklist {
    pub fn reset(&mut self, instructions: usize) {
        self.stack.clear();
        self.entries.clear();
        self.entries.resize(instructions, Entry::default());
    }

    #[inline]
    fn entry(&mut self, inst: InstId) -> &mut Entry {
        if inst.index() >= self.entries.len() {
            self.entries.resize(inst.index() + 32, Entry::default());
        }
        &mut self.entries[inst.index()]
    }

    /// Queues `inst`, unless it waits already. Returns whether it did.
    #[inline]
    pub fn push(&mut self, inst: InstId) -> bool {
        let is_new = !std::mem::replace(&mut self.entry(inst).waiting, true);
        if is_new {
            self.stack.push(inst);
        }
        is_new
    }

    /// Makes `inst` the next to be visited, even if it waits further down.
    pub fn push_to_front(&mut self, inst: InstId) {
        self.entry(inst).waiting = true;
        self.stack.push(inst);
    }

    pub fn contains(&self, inst: InstId) -> bool {
        self.entries.get(inst.index()).is_some_and(|entry| entry.waiting)
    }

    pub fn len(&self) -> usize {
        self.stack.len()
    }

    /// Exchanges the top of the stack with what is at `index`.
    pub fn raise(&mut self, index: usize) {
        let top = self.stack.len() - 1;
        self.stack.swap(index, top);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<InstId> {
        loop {
            let inst = self.stack.pop()?;
            if std::mem::take(&mut self.entry(inst).waiting) {
                return Some(inst);
            }
        }
    }

    #[inline]
    pub fn generation(&mut self, inst: InstId) -> u8 {
        self.entry(inst).generation
    }

    pub fn set_generation(&mut self, inst: InstId, generation: u8) {
        self.entry(inst).generation = generation;
    }
}
