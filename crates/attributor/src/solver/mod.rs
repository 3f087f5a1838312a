//! The optimistic fixpoint.
//!
//! An attribute is updated as soon as it is first asked for, so facts are mostly worked out before those that need
//! them, and one that rests on no assumption settles at once. Only those on a cycle stay open. Each seed is solved to
//! the end before the next, and then all that is open settles as assumed.

mod queries;
mod slots;
mod table;

use std::any::{Any, TypeId};
use std::collections::VecDeque;

use lapidary_ir::GlobalId;
pub(crate) use table::{Kind, Tables};
use table::{Status, Table};

use crate::{AbstractAttribute, Lattice, Position, Program, State};

/// How many updates may be under way at once. An attribute that is first asked for any deeper waits in the queue.
const MAX_DEPTH: u32 = 48;
/// How often one attribute is updated before it gives up, which keeps the whole fixpoint linear.
const MAX_UPDATES: u32 = 64;
/// An update that asks for more facts than this waits until no cheaper one is due.
const MAX_CHEAP_QUERIES: u32 = 16;

/// Where an attribute is stored.
#[derive(Clone, Copy)]
struct Address {
    table: u32,
    owner: GlobalId,
    slot: u32,
}

/// An open attribute.
struct Node {
    address: Address,
    /// The latest entry of [`Query::links`] that lists a dependent.
    dependents: Option<u32>,
    updates: u32,
    changes: u32,
    is_queued: bool,
    is_costly: bool,
}

/// An update that is under way.
#[derive(Clone, Copy)]
struct Frame {
    node: u32,
    queries: u32,
    rests_on_assumption: bool,
}

/// What an update asks for facts through. It notes who asked, so that only they are updated when an answer changes.
pub struct Query<'a> {
    /// The module.
    pub program: &'a Program<'a>,
    tables: Tables,
    nodes: Vec<Node>,
    /// Lists of dependents: a node, and the next entry.
    links: Vec<(u32, Option<u32>)>,
    /// The cheap updates that are due, and the costly ones.
    queues: [VecDeque<u32>; 2],
    frame: Option<Frame>,
    depth: u32,
    budget: usize,
    timed_out: usize,
}

/// What is left when the fixpoint is reached.
pub(crate) struct Solution {
    pub tables: Tables,
    pub budget_left: usize,
    pub timed_out: usize,
}

/// Solves the `seeded` kinds, which may ask for the others of `kinds`, in at most `budget` updates.
pub(crate) fn solve(program: &Program<'_>, kinds: &[Kind], seeded: impl Fn(&Kind) -> bool, budget: usize) -> Solution {
    let (nodes, links, queues, frame) = Default::default();
    let tables = Tables::new(kinds, program.cx.global_capacity());
    let mut query = Query { program, tables, nodes, links, queues, frame, depth: 0, budget, timed_out: 0 };
    // All are initialized before any is solved, so that none is first asked for, and so initialized, on one thread.
    let seeded: Vec<_> = kinds.iter().enumerate().filter(|(_, kind)| seeded(kind)).collect();
    let seeds: Vec<_> = seeded.iter().map(|&(table, _)| query.tables.0[table].1.seed(program)).collect();
    for ((_, kind), seeds) in seeded.into_iter().zip(seeds) {
        let _span = tracing::debug_span!("solve", attribute = kind.name).entered();
        for position in seeds {
            (kind.ask)(&mut query, position);
            query.reach_fixpoint();
        }
    }
    Solution { tables: query.tables, budget_left: query.budget, timed_out: query.timed_out }
}

impl Query<'_> {
    /// What `A` assumes of `position`. It is created if need be. One that is not allowed says nothing.
    pub fn get<A: AbstractAttribute>(&mut self, position: Position) -> A::Fact {
        self.consult::<A>(position).map_or_else(A::Fact::worst, |state| state.assumed.clone())
    }

    /// [`Query::get`], together with what is known.
    pub fn state<A: AbstractAttribute>(&mut self, position: Position) -> State<A::Fact> {
        self.consult::<A>(position).cloned().unwrap_or(State { known: A::Fact::worst(), assumed: A::Fact::worst() })
    }

    fn consult<A: AbstractAttribute>(&mut self, position: Position) -> Option<&State<A::Fact>> {
        let (program, owner) = (self.program, position.owner());
        let table = self.tables.find(TypeId::of::<A>())?;
        let slot = self.table::<A>(table).slot(program, position);
        let address = Address { table, owner, slot };
        if self.table::<A>(table).entry(address).status == Status::Fresh {
            let node = self.nodes.len() as u32;
            self.table::<A>(table).entry(address).status = Status::Open(node);
            self.nodes.push(Node {
                address,
                dependents: None,
                updates: 0,
                changes: 0,
                is_queued: false,
                is_costly: false,
            });
            if self.depth < MAX_DEPTH { self.update::<A>(node) } else { self.enqueue(node) }
        }
        let status = self.table::<A>(table).entry(address).status;
        if let Some(frame) = &mut self.frame {
            frame.queries += 1;
            if let Status::Open(node) = status {
                frame.rests_on_assumption = true;
                let head = &mut self.nodes[node as usize].dependents;
                if head.is_none_or(|link| self.links[link as usize].0 != frame.node) {
                    self.links.push((frame.node, head.replace(self.links.len() as u32)));
                }
            }
        }
        Some(&self.table::<A>(table).entry(address).state)
    }

    #[inline]
    fn table<A: AbstractAttribute>(&mut self, table: u32) -> &mut Table<A> {
        let table: &mut dyn Any = &mut *self.tables.0[table as usize].1;
        table.downcast_mut().expect("a table holds the attribute that it is listed under")
    }

    fn enqueue(&mut self, node: u32) {
        let data = &mut self.nodes[node as usize];
        if !std::mem::replace(&mut data.is_queued, true) {
            self.queues[usize::from(data.is_costly)].push_back(node);
        }
    }

    fn update<A: AbstractAttribute>(&mut self, node: u32) {
        let Node { address, updates, changes, .. } = self.nodes[node as usize];
        let (cx, entry) = (self.program.cx, self.table::<A>(address.table).entry(address));
        let (position, Some(attribute)) = (entry.position, entry.attribute.take()) else { return };
        let (mut found, mut is_final) = (A::Fact::worst(), true);
        if self.budget == 0 || updates >= MAX_UPDATES {
            self.timed_out += 1;
        } else {
            self.budget -= 1;
            let outer = self.frame.replace(Frame { node, queries: 0, rests_on_assumption: false });
            self.depth += 1;
            found = attribute.update(self, position);
            self.depth -= 1;
            let frame = std::mem::replace(&mut self.frame, outer).expect("updates nest");
            is_final = !frame.rests_on_assumption;
            let data = &mut self.nodes[node as usize];
            (data.updates, data.is_costly) = (updates + 1, frame.queries > MAX_CHEAP_QUERIES);
        }

        let entry = self.table::<A>(address.table).entry(address);
        let State { known, assumed } = &mut entry.state;
        // What rests on an assumption may only weaken, or the fixpoint might never come.
        let mut new = if is_final { found } else { assumed.either(&found, cx) }.both(known, cx);
        let has_changed = new != *assumed;
        if has_changed && !is_final && changes >= A::Fact::MAX_CHANGES {
            new = known.clone();
        }
        *assumed = new;
        if is_final || assumed == known {
            entry.settle();
        } else {
            entry.attribute = Some(attribute);
        }
        if has_changed {
            self.nodes[node as usize].changes += 1;
            let mut next = self.nodes[node as usize].dependents.take();
            while let Some(link) = next {
                let dependent;
                (dependent, next) = self.links[link as usize];
                self.enqueue(dependent);
            }
        }
    }

    fn reach_fixpoint(&mut self) {
        while let Some(node) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
            let data = &mut self.nodes[node as usize];
            data.is_queued = false;
            self.tables.0[data.address.table as usize].1.updater()(self, node);
        }
        for Node { address, .. } in self.nodes.drain(..) {
            self.tables.0[address.table as usize].1.settle(address.owner, address.slot);
        }
        self.links.clear();
    }
}
