//! Where attributes are stored: a table for each kind, and in it a shard for each function.

use std::any::{Any, TypeId};

use lapidary_ir::{GlobalId, parallel};

use super::slots::Slots;
use super::{Address, Query};
use crate::{AbstractAttribute, Lattice, Manifest, Position, Program, Stage, Start, State};

/// An [`AbstractAttribute`] with its type erased.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub stages: &'static [Stage],
    pub needs_manifest: bool,
    pub id: TypeId,
    new_table: fn(usize) -> Box<dyn AnyTable>,
    pub(super) ask: fn(&mut Query<'_>, Position),
}

impl Kind {
    pub fn of<A: AbstractAttribute>() -> Self {
        Self {
            name: A::NAME,
            stages: A::STAGES,
            needs_manifest: A::NEEDS_MANIFEST,
            id: TypeId::of::<A>(),
            new_table: |owners| Box::new(Table::<A>(std::iter::repeat_with(|| None).take(owners).collect())),
            ask: |query, position| _ = query.consult::<A>(position),
        }
    }
}

/// One table for each kind, in the order of the kinds.
pub(crate) struct Tables(pub Vec<(TypeId, Box<dyn AnyTable>)>);

impl Tables {
    pub(super) fn new(kinds: &[Kind], owners: usize) -> Self {
        Self(kinds.iter().map(|kind| (kind.id, (kind.new_table)(owners))).collect())
    }

    #[inline]
    pub(super) fn find(&self, kind: TypeId) -> Option<u32> {
        self.0.iter().position(|table| table.0 == kind).map(|index| index as u32)
    }

    /// The fact that `A` holds for `position`, if it was ever created there.
    pub fn fact<A: AbstractAttribute>(&self, position: Position) -> Option<&A::Fact> {
        let table: &dyn Any = &*self.0[self.find(TypeId::of::<A>())? as usize].1;
        let shard = table.downcast_ref::<Table<A>>()?.0[position.owner().index()].as_ref()?;
        Some(&shard.entries[shard.slots.get(position)? as usize].state.known)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// Initialized, and not yet asked for.
    Fresh,
    /// Being solved, as this node.
    Open(u32),
    Settled,
}

pub(super) struct Entry<A: AbstractAttribute> {
    pub position: Position,
    pub state: State<A::Fact>,
    pub status: Status,
    /// Gone while it is being updated, and once it has settled.
    pub attribute: Option<A>,
}

impl<A: AbstractAttribute> Entry<A> {
    fn new(program: &Program<'_>, position: Position) -> Self {
        let is_readable = match program.definition(position.owner()) {
            Some(function) => !function.is_frozen,
            None => program.cx[position.owner()].as_variable().is_some(),
        };
        match if is_readable { A::initialize(program, position) } else { Start::nothing() } {
            Start::Open(attribute, known) if known != A::Fact::best() => {
                let state = State { known, assumed: A::Fact::best() };
                Self { position, state, status: Status::Fresh, attribute: Some(attribute) }
            }
            Start::Open(_, known) | Start::Settled(known) => Self {
                position,
                state: State { assumed: known.clone(), known },
                status: Status::Settled,
                attribute: None,
            },
        }
    }

    pub fn settle(&mut self) {
        if self.status != Status::Settled {
            self.state.known = self.state.assumed.clone();
            (self.status, self.attribute) = (Status::Settled, None);
        }
    }
}

struct Shard<A: AbstractAttribute> {
    slots: Slots,
    entries: Vec<Entry<A>>,
}

impl<A: AbstractAttribute> Shard<A> {
    fn with_capacity(capacity: usize) -> Box<Self> {
        Box::new(Self { slots: Slots::default(), entries: Vec::with_capacity(capacity) })
    }

    #[inline]
    fn slot(&mut self, program: &Program<'_>, position: Position) -> u32 {
        self.slots.get(position).unwrap_or_else(|| self.create(program, position))
    }

    #[inline(never)]
    fn create(&mut self, program: &Program<'_>, position: Position) -> u32 {
        let slot = self.entries.len() as u32;
        self.entries.push(Entry::new(program, position));
        self.slots.insert(position, slot);
        slot
    }
}

pub(super) struct Table<A: AbstractAttribute>(Vec<Option<Box<Shard<A>>>>);

impl<A: AbstractAttribute> Table<A> {
    fn shard(&mut self, owner: GlobalId) -> &mut Shard<A> {
        self.0[owner.index()].get_or_insert_with(|| Shard::with_capacity(0))
    }

    /// Where the attribute of `position` is in its owner's shard. It is created if need be.
    #[inline]
    pub fn slot(&mut self, program: &Program<'_>, position: Position) -> u32 {
        self.shard(position.owner()).slot(program, position)
    }

    #[inline]
    pub fn entry(&mut self, address: Address) -> &mut Entry<A> {
        &mut self.shard(address.owner).entries[address.slot as usize]
    }
}

pub(crate) trait AnyTable: Any + Send + Sync {
    /// Initializes the seeds of all functions in parallel, and returns those that are not settled by that.
    fn seed(&mut self, program: &Program<'_>) -> Vec<Position>;

    fn updater(&self) -> fn(&mut Query<'_>, u32);

    fn settle(&mut self, owner: GlobalId, slot: u32);

    /// Manifests the facts about the positions in `owner`.
    fn manifest(&self, owner: GlobalId, manifest: &mut Manifest<'_>);
}

impl<A: AbstractAttribute> AnyTable for Table<A> {
    fn seed(&mut self, program: &Program<'_>) -> Vec<Position> {
        let functions = program.cx.functions().filter_map(|id| program.definition(id)).filter(|it| !it.is_frozen);
        let seeded = parallel::map(functions, |function| {
            let mut seeds = A::seeds(function);
            let mut shard = (!seeds.is_empty()).then(|| Shard::<A>::with_capacity(seeds.len()));
            if let Some(shard) = &mut shard {
                seeds.retain(|&position| {
                    let slot = (position.owner() == function.id).then(|| shard.slot(program, position));
                    slot.is_none_or(|slot| shard.entries[slot as usize].status == Status::Fresh)
                });
            }
            (function.id, shard, seeds)
        });
        let mut open = Vec::new();
        for (function, shard, seeds) in seeded {
            self.0[function.index()] = shard;
            open.extend(seeds);
        }
        open
    }

    fn updater(&self) -> fn(&mut Query<'_>, u32) {
        |query, node| query.update::<A>(node)
    }

    fn settle(&mut self, owner: GlobalId, slot: u32) {
        self.shard(owner).entries[slot as usize].settle();
    }

    fn manifest(&self, owner: GlobalId, manifest: &mut Manifest<'_>) {
        let worst = A::Fact::worst();
        for entry in self.0[owner.index()].iter().flat_map(|shard| &shard.entries) {
            if entry.state.known != worst {
                manifest.on_behalf_of(A::NAME, |manifest| A::manifest(manifest, entry.position, &entry.state.known));
            }
        }
    }
}
