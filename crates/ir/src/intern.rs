//! Storage that many threads append to at once, and interning on top of it.
//!
//! An index depends on which thread came first, so nothing visible may be ordered by one.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// A vector that grows through `&self`, and reads like a plain one once settled.
pub(crate) struct SharedVec<T> {
    settled: Vec<T>,
    fresh: boxcar::Vec<T>,
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Self { settled: Vec::new(), fresh: boxcar::Vec::new() }
    }
}

impl<T> SharedVec<T> {
    pub(crate) fn push(&self, item: T) -> u32 {
        let index = self.settled.len() + self.fresh.push(item);
        assert!(index < crate::value::PAYLOAD_MASK as usize, "a table of the module is full");
        index as u32
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        match self.settled.get(index as usize) {
            Some(item) => item,
            None => self.get_fresh(index),
        }
    }

    fn get_fresh(&self, index: u32) -> &T {
        self.fresh.get(index as usize - self.settled.len()).expect("the handle belongs to another module")
    }

    pub(crate) fn len(&self) -> usize {
        self.settled.len() + self.fresh.count()
    }

    /// Moves recent items into the plain vector, which is returned.
    pub(crate) fn settle(&mut self) -> &mut Vec<T> {
        if !self.fresh.is_empty() {
            self.settled.reserve(self.fresh.count());
            self.settled.extend(std::mem::take(&mut self.fresh));
        }
        &mut self.settled
    }
}

const SHARDS: usize = 32;

/// A concurrent hash index over items that are stored elsewhere.
#[derive(Default)]
pub(crate) struct SharedIndex {
    shards: [Mutex<HashTable<Slot>>; SHARDS],
}

/// Keeping the hash lets a table grow without touching the items.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    index: u32,
}

/// Fills both ends of the word, since the table reads the top bits and the bottom bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline]
fn shard_and_hash(key: &(impl Hash + ?Sized)) -> (usize, u32) {
    let hash = FxBuildHasher.hash_one(key);
    ((hash >> 32) as usize % SHARDS, hash as u32)
}

impl SharedIndex {
    fn with_shard<R>(&self, key: &(impl Hash + ?Sized), work: impl FnOnce(&mut HashTable<Slot>, u32) -> R) -> R {
        let (shard, hash) = shard_and_hash(key);
        work(&mut self.shards[shard].lock().unwrap_or_else(PoisonError::into_inner), hash)
    }

    /// Enters each item below `count` that `item` gives, and tells whether all of them were new.
    ///
    /// The items are first sorted by shard. Then one thread fills each shard, which needs no lock and stays in cache.
    pub(crate) fn insert_all<'t, T: Hash + Eq + 't>(
        &mut self,
        count: usize,
        item: impl Fn(u32) -> Option<&'t T> + Sync,
    ) -> bool {
        const CHUNK: usize = 1 << 14;
        let sorted = crate::parallel::map((0..count).step_by(CHUNK), |first| {
            let mut slots: [Vec<Slot>; SHARDS] = Default::default();
            for index in first as u32..count.min(first + CHUNK) as u32 {
                if let Some(item) = item(index) {
                    let (shard, hash) = shard_and_hash(item);
                    slots[shard].push(Slot { hash, index });
                }
            }
            slots
        });
        let fill = |(shard, table): (usize, &mut Mutex<HashTable<Slot>>)| {
            let table = table.get_mut().unwrap_or_else(PoisonError::into_inner);
            table.reserve(sorted.iter().map(|slots| slots[shard].len()).sum(), |slot| spread(slot.hash));
            let mut all_are_new = true;
            for &new in sorted.iter().flat_map(|slots| &slots[shard]) {
                let is_it = |slot: &Slot| slot.hash == new.hash && item(slot.index) == item(new.index);
                all_are_new &=
                    table.entry(spread(new.hash), is_it, |slot| spread(slot.hash)).or_insert(new).get().index
                        == new.index;
            }
            all_are_new
        };
        let shards = self.shards.iter_mut().enumerate();
        let were_new: Vec<_> =
            if count < CHUNK { shards.map(fill).collect() } else { crate::parallel::map(shards, fill) };
        !were_new.contains(&false)
    }

    pub(crate) fn find(&self, key: &(impl Hash + ?Sized), is_key: impl Fn(u32) -> bool) -> Option<u32> {
        self.with_shard(key, |table, hash| {
            table.find(spread(hash), |slot| slot.hash == hash && is_key(slot.index)).map(|slot| slot.index)
        })
    }

    pub(crate) fn find_or_insert(
        &self,
        key: &(impl Hash + ?Sized),
        is_key: impl Fn(u32) -> bool,
        store: impl FnOnce() -> u32,
    ) -> u32 {
        self.with_shard(key, |table, hash| {
            match table.entry(spread(hash), |slot| slot.hash == hash && is_key(slot.index), |slot| spread(slot.hash)) {
                Entry::Occupied(found) => found.get().index,
                Entry::Vacant(free) => free.insert(Slot { hash, index: store() }).get().index,
            }
        })
    }
}

/// Gives equal items one index, counting from 0.
pub(crate) struct Interner<T> {
    items: SharedVec<T>,
    index: SharedIndex,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: SharedVec::default(), index: SharedIndex::default() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub(crate) fn intern(&self, item: T) -> u32 {
        let hash = FxBuildHasher.hash_one(&item);
        let item = std::cell::RefCell::new(Some(item));
        self.index.find_or_insert(
            &hash,
            |index| item.borrow().as_ref() == Some(self.get(index)),
            || self.items.push(item.take().expect("an item is stored once")),
        )
    }

    /// Interns by a borrowed key, and builds the item only if it is new.
    pub(crate) fn intern_with<Q: Hash + Eq + ?Sized>(&self, key: &Q, make: impl FnOnce() -> T) -> u32
    where
        T: std::borrow::Borrow<Q>,
    {
        let hash = FxBuildHasher.hash_one(key);
        self.index.find_or_insert(&hash, |index| self.get(index).borrow() == key, || self.items.push(make()))
    }

    pub(crate) fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u32>
    where
        T: std::borrow::Borrow<Q>,
    {
        self.index.find(&FxBuildHasher.hash_one(key), |index| self.get(index).borrow() == key)
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        self.items.get(index)
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn settle(&mut self) {
        self.items.settle();
    }
}
