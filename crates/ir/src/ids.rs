//! Four-byte ids, and side tables indexed by them.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// A handle that counts densely from 0, and so can index a side table.
pub trait Id: Copy + Eq {
    /// The id's position in its table.
    fn index(self) -> usize;
    /// The id at a position.
    fn from_index(index: usize) -> Self;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) NonZeroU32);

        impl $name {
            /// The id's position in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }

            /// The id at a position.
            #[inline]
            pub const fn from_index(index: usize) -> Self {
                assert!(index < crate::value::PAYLOAD_MASK as usize, "too many ids");
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl Id for $name {
            #[inline]
            fn index(self) -> usize {
                self.index()
            }

            #[inline]
            fn from_index(index: usize) -> Self {
                Self::from_index(index)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.index())
            }
        }
    )*};
}

ids! {
    /// An instruction of a [`Body`](crate::Body).
    InstId "inst";
    /// A basic block of a [`Body`](crate::Body).
    BlockId "block";
    /// A parameter of a [`Body`](crate::Body).
    ParamId "param";
    /// A debug record of a [`Body`](crate::Body).
    RecordId "record";
    /// A handle that follows its value through replacements: see [`Body::track`](crate::Body::track).
    TrackingHandle "tracked";
    /// A function, global variable, alias or ifunc.
    GlobalId "global";
    /// A comdat.
    ComdatId "comdat";
    /// A metadata node.
    NodeId "node";
    /// An interned byte string.
    Symbol "symbol";
}

/// Makes `id_arena` hand out our four-byte ids.
#[derive(Clone, Debug)]
pub(crate) struct Compact<I>(PhantomData<I>);

impl<I: Id> id_arena::ArenaBehavior for Compact<I> {
    type Id = I;

    #[inline]
    fn new_id(_arena: u32, index: usize) -> I {
        I::from_index(index)
    }

    #[inline]
    fn index(id: I) -> usize {
        id.index()
    }

    #[inline]
    fn arena_id(_: I) -> u32 {
        0
    }

    fn new_arena_id() -> u32 {
        0
    }
}

pub(crate) type Arena<I, T> = id_arena::Arena<T, Compact<I>>;

/// A side table that holds a default for every id, and grows as it is written.
#[derive(Clone, Debug)]
pub struct IdMap<I, T> {
    items: Vec<T>,
    default: T,
    ids: PhantomData<I>,
}

impl<I, T: Default> Default for IdMap<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), default: T::default(), ids: PhantomData }
    }
}

impl<I: Id, T: Clone> IdMap<I, T> {
    /// A table of `default`, with room for `count` ids.
    pub fn filled(count: usize, default: T) -> Self {
        Self { items: vec![default.clone(); count], default, ids: PhantomData }
    }

    /// Sets every entry back to the default, keeping the allocation.
    pub fn clear(&mut self) {
        self.items.clear();
    }

    /// Whether the table has no storage in use, so that every entry is the default.
    pub fn is_untouched(&self) -> bool {
        self.items.is_empty()
    }

    /// The entries that have storage.
    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.items.iter().enumerate().map(|(index, item)| (I::from_index(index), item))
    }

    /// The entries that have storage.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
    }

    /// Returns spare capacity to the allocator.
    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }
}

impl<I: Id, T> Index<I> for IdMap<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.items.get(id.index()).unwrap_or(&self.default)
    }
}

impl<I: Id, T: Clone> IndexMut<I> for IdMap<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        if id.index() >= self.items.len() {
            self.items.resize(id.index() + 1, self.default.clone());
        }
        &mut self.items[id.index()]
    }
}

/// A set of ids, one bit each.
#[derive(Clone, Debug)]
pub struct IdSet<I> {
    words: Vec<u64>,
    ids: PhantomData<I>,
}

impl<I> Default for IdSet<I> {
    fn default() -> Self {
        Self { words: Vec::new(), ids: PhantomData }
    }
}

impl<I: Id> IdSet<I> {
    /// Whether `id` is in the set.
    #[inline]
    pub fn contains(&self, id: I) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
    }

    /// Adds `id`, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, id: I) -> bool {
        let (word, bit) = (id.index() / 64, 1 << (id.index() % 64));
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        let is_new = self.words[word] & bit == 0;
        self.words[word] |= bit;
        is_new
    }

    /// Removes `id`, and tells whether it was there.
    #[inline]
    pub fn remove(&mut self, id: I) -> bool {
        let was_there = self.contains(id);
        if was_there {
            self.words[id.index() / 64] &= !(1 << (id.index() % 64));
        }
        was_there
    }

    /// Empties the set, keeping the allocation.
    pub fn clear(&mut self) {
        self.words.clear();
    }

    /// The members, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = I> {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| I::from_index(at * 64 + rest.trailing_zeros() as usize))
        })
    }
}

impl<I: Id> FromIterator<I> for IdSet<I> {
    fn from_iter<T: IntoIterator<Item = I>>(ids: T) -> Self {
        let mut set = Self::default();
        for id in ids {
            set.insert(id);
        }
        set
    }
}
