//! What the names at the top level of a module stand for. Threads share this while they parse.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use lapidary_ir::{AttachmentKind, AttrSet, ComdatId, GlobalId, Label, Node, NodeId, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cursor::Name;
use crate::error::Span;

#[derive(Default)]
pub(super) struct Names {
    pub types: NameTable<Type>,
    pub comdats: NameTable<ComdatId>,
    pub attribute_groups: FxHashMap<u32, AttrSet>,
    pub globals: NameTable<GlobalId>,
    pub nodes: NodeNumbers,
    /// Whether the globals' address spaces are known from an earlier reading, rather than taken to be the default.
    pub spaces_are_known: bool,
    /// Set when a reference states another address space than the one that its global was taken to have.
    pub space_is_in_doubt: AtomicBool,
    /// Whether to note where each instruction stands.
    pub maps_source: bool,
    /// The inline nodes within numbered nodes, while those are not yet in the context. A distinct one is keyed by
    /// its offset too.
    pub inline_nodes: Option<Shared<FxHashMap<(Node, usize), NodeId>>>,
    /// Each kind of attachment that LLVM does not number in advance, and its first mention.
    pub custom_kinds: Shared<FxHashMap<AttachmentKind, usize>>,
    pub block_addresses: Shared<BlockAddresses>,
    pub undeclared: Shared<Undeclared>,
}

/// Each block that a `blockaddress` names: its label, and its first mention.
pub(super) type BlockAddresses = FxHashMap<(GlobalId, Name<'static>), (Label, Span)>;

/// Each intrinsic that is called and not declared, by name and type: its stand-in, and its last mention.
pub(super) type Undeclared = FxHashMap<(Vec<u8>, Type), (GlobalId, Span)>;

/// A table that any thread may add to.
#[derive(Default)]
pub(super) struct Shared<T>(Mutex<T>);

impl<T: Default> Shared<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self) -> T {
        std::mem::take(&mut self.lock())
    }
}

/// A map from names, which takes no lock to read.
pub(super) struct NameTable<T>(HashTable<(Name<'static>, T)>);

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<T: Copy> NameTable<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    #[inline]
    pub fn get(&self, name: &Name<'_>) -> Option<T> {
        self.0.find(FxBuildHasher.hash_one(name), |entry| entry.0 == *name).map(|entry| entry.1)
    }

    /// Adds `name`, or else gives what it already stands for.
    pub fn insert(&mut self, name: Name<'static>, value: T) -> Result<(), T> {
        let hash = |name: &Name<'_>| FxBuildHasher.hash_one(name);
        match self.0.entry(hash(&name), |entry| entry.0 == name, |entry| hash(&entry.0)) {
            Entry::Occupied(found) => Err(found.get().1),
            Entry::Vacant(free) => {
                free.insert((name, value));
                Ok(())
            }
        }
    }

    /// The names that are not numbers, for suggestions.
    pub fn spellings(&self, sigil: char) -> impl Iterator<Item = String> {
        self.0.iter().filter(|entry| matches!(entry.0, Name::Text(_))).map(move |entry| entry.0.spelled(sigil))
    }
}

/// Finds the node that `!N` stands for. The nodes' ids are their positions in the text.
#[derive(Default)]
pub(super) struct NodeNumbers {
    count: usize,
    /// Empty if each number is its node's position, as in all printed IR.
    positions: FxHashMap<u32, NodeId>,
    /// The node that stands for each of them once equal nodes are merged. Empty if none was.
    pub merged: Vec<NodeId>,
}

impl NodeNumbers {
    /// A number that is defined twice stands for its first definition.
    pub fn new(numbers: &[u32]) -> Self {
        let in_order = numbers.iter().zip(0..).all(|(&number, position)| number == position);
        let scattered = numbers.iter().enumerate().rev().filter(|_| !in_order);
        let positions = scattered.map(|(position, &number)| (number, NodeId::from_index(position))).collect();
        Self { count: numbers.len(), positions, merged: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> Option<NodeId> {
        let node = match self.positions.is_empty() {
            true => ((number as usize) < self.count).then(|| NodeId::from_index(number as usize))?,
            false => *self.positions.get(&number)?,
        };
        Some(*self.merged.get(node.index()).unwrap_or(&node))
    }
}
