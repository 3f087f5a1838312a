//! The natural loops of a function, and how they nest.
//!
//! Loops are numbered in preorder and their blocks stored in that order, so containment takes constant time and a
//! nest of any depth takes linear space.

use std::iter::successors;

use lapidary_dominators::DominatorTree;
use lapidary_ir::pass::{Analyses, Analysis, Preserved};
use lapidary_ir::{BlockId, Body, Context, IdMap, Opcode, Value};

/// A loop of one [`Loops`]. A loop comes before those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);

impl LoopId {
    /// Where the loop stands in [`Loops::iter`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    depth: u32,
    /// How many loops it holds, itself included.
    size: u32,
    first_block: u32,
}

/// The natural loops of a function: cycles that are entered through one block, the header.
#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: Vec<Loop>,
    blocks: Vec<BlockId>,
    innermost: IdMap<BlockId, Option<LoopId>>,
    /// One more than each reachable block's place in reverse postorder.
    rank: IdMap<BlockId, u32>,
    irreducible: bool,
}

/// A loop as it is discovered. An inner one is found before those around it.
struct Found {
    header: BlockId,
    parent: Option<usize>,
    /// A loop that holds this one, or this one: a union-find link to the outermost so far.
    outer: usize,
    size: u32,
}

fn outermost(found: &mut [Found], mut at: usize) -> usize {
    while found[at].outer != at {
        found[at].outer = found[found[at].outer].outer;
        at = found[at].outer;
    }
    at
}

impl Loops {
    /// Finds the loops of `body`.
    pub fn new(body: &Body, dominators: &DominatorTree) -> Self {
        Self::with_dominators(body, || dominators)
    }

    /// Asks for dominators only if there is a cycle.
    fn with_dominators<D: std::ops::Deref<Target = DominatorTree>>(
        body: &Body,
        dominators: impl FnOnce() -> D,
    ) -> Self {
        let order = body.reverse_postorder();
        let mut loops = Self { rank: IdMap::filled(body.block_capacity(), 0), ..Self::default() };
        for (&block, rank) in order.iter().zip(1..) {
            loops.rank[block] = rank;
        }
        let edges = order.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        let mut retreating: Vec<_> = edges.filter(|&(from, to)| loops.rank[to] <= loops.rank[from]).collect();
        if !retreating.is_empty() {
            let (dominators, count) = (dominators(), retreating.len());
            retreating.retain(|&(from, to)| dominators.dominates(to, from));
            loops.irreducible = retreating.len() < count;
            retreating.sort_by_key(|&(_, header)| std::cmp::Reverse(loops.rank[header]));
            let (found, owners) = loops.discover(body, &retreating);
            loops.number(&order, &found, &owners);
        }
        loops
    }

    /// Walks back from the latches of each header, stepping over the loops already found.
    fn discover(&self, body: &Body, back_edges: &[(BlockId, BlockId)]) -> (Vec<Found>, IdMap<BlockId, Option<usize>>) {
        let (mut found, mut owners) = (Vec::<Found>::new(), IdMap::filled(body.block_capacity(), None));
        let mut pending = Vec::new();
        for edges in back_edges.chunk_by(|a, b| a.1 == b.1) {
            let (this, header) = (found.len(), edges[0].1);
            found.push(Found { header, parent: None, outer: this, size: 1 });
            owners[header] = Some(this);
            pending.extend(edges.iter().map(|edge| edge.0));
            while let Some(block) = pending.pop() {
                let entered = match owners[block].map(|owner| outermost(&mut found, owner)) {
                    Some(inner) if inner == this => continue,
                    Some(inner) => {
                        (found[inner].parent, found[inner].outer) = (Some(this), this);
                        found[this].size += found[inner].size;
                        found[inner].header
                    }
                    None => {
                        owners[block] = Some(this);
                        block
                    }
                };
                pending.extend(body.predecessors(entered).filter(|&from| self.rank[from] != 0));
            }
        }
        (found, owners)
    }

    fn number(&mut self, order: &[BlockId], found: &[Found], owners: &IdMap<BlockId, Option<usize>>) {
        let (mut ids, mut next_child, mut next_root) = (vec![LoopId(0); found.len()], vec![0; found.len()], 0);
        self.loops = vec![Loop { header: order[0], parent: None, depth: 0, size: 0, first_block: 0 }; found.len()];
        for (at, &Found { header, parent, size, .. }) in found.iter().enumerate().rev() {
            let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent]);
            ids[at] = LoopId(std::mem::replace(next, *next + size));
            next_child[at] = ids[at].0 + 1;
            let parent = parent.map(|parent| ids[parent]);
            let depth = parent.map_or(1, |parent| self.loops[parent.index()].depth + 1);
            self.loops[ids[at].index()] = Loop { header, parent, depth, size, first_block: 0 };
        }
        for &block in order {
            if let Some(owner) = owners[block] {
                self.innermost[block] = Some(ids[owner]);
                self.blocks.push(block);
            }
        }
        self.blocks.sort_by_key(|&block| self.innermost[block]);
        for (at, &block) in self.blocks.iter().enumerate().rev() {
            if let Some(id) = self.innermost[block] {
                self.loops[id.index()].first_block = at as u32;
            }
        }
    }

    /// Whether the function has no natural loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Whether some reachable cycle has more than one entry, and so is no natural loop.
    pub fn has_irreducible_cycle(&self) -> bool {
        self.irreducible
    }

    /// All loops, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The innermost loop that holds the instruction `value`.
    #[inline]
    pub fn loop_of_value(&self, body: &Body, value: Value) -> Option<LoopId> {
        self.loop_of(body.parent(value.as_inst()?)?)
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.loop_of(block).filter(|&id| self.header(id) == block)
    }

    /// The block that the loop is entered through.
    #[inline]
    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id.index()].header
    }

    /// The loop right around this one.
    #[inline]
    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id.index()].parent
    }

    /// The loops that hold `block`, from the inside out.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        successors(self.loop_of(block), |&id| self.parent(id))
    }

    /// The loops right inside this one.
    pub fn children(&self, id: LoopId) -> impl Iterator<Item = LoopId> {
        successors(Some(LoopId(id.0 + 1)), |&child| self.loops.get(child.index()).map(|it| LoopId(child.0 + it.size)))
            .take_while(move |&child| self.encloses(id, child))
    }

    /// How many loops hold the header, this one included.
    pub fn depth(&self, id: LoopId) -> usize {
        self.loops[id.index()].depth as usize
    }

    /// Whether `inner` is `outer` or inside it.
    #[inline]
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        inner.0.wrapping_sub(outer.0) < self.loops[outer.index()].size
    }

    /// Whether `block` is in the loop, or in one inside it.
    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loop_of(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// Whether `value` is an instruction of the loop.
    #[inline]
    pub fn defines(&self, body: &Body, id: LoopId, value: Value) -> bool {
        self.loop_of_value(body, value).is_some_and(|inner| self.encloses(id, inner))
    }

    /// The loop's own blocks in reverse postorder, so the header first, and then those of the loops inside it.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        let this = &self.loops[id.index()];
        let end = self.loops.get(id.index() + this.size as usize);
        &self.blocks[this.first_block as usize..end.map_or(self.blocks.len(), |next| next.first_block as usize)]
    }

    /// A number that rises along every edge but those that close a cycle. `None` for an unreachable block.
    pub fn rank(&self, block: BlockId) -> Option<u32> {
        self.rank[block].checked_sub(1)
    }

    /// The source of each edge from inside the loop to its header.
    pub fn latches(&self, body: &Body, id: LoopId) -> impl Iterator<Item = BlockId> {
        body.predecessors(self.header(id)).filter(move |&from| self.contains(id, from))
    }

    /// The source of each edge from outside the loop to its header.
    pub fn entries(&self, body: &Body, id: LoopId) -> impl Iterator<Item = BlockId> {
        body.predecessors(self.header(id)).filter(move |&from| !self.contains(id, from))
    }

    /// The deepest block that every full iteration runs through: the latch, if there is only one.
    pub fn common_latch(&self, body: &Body, dominators: &DominatorTree, id: LoopId) -> BlockId {
        let header = self.header(id);
        self.latches(body, id)
            .reduce(|a, b| dominators.nearest_common_dominator(a, b).unwrap_or(header))
            .unwrap_or(header)
    }

    /// The only block that enters the loop, if it goes nowhere else.
    pub fn preheader(&self, body: &Body, id: LoopId) -> Option<BlockId> {
        let mut entries = self.entries(body, id);
        let only = entries.next().filter(|_| entries.next().is_none())?;
        (body[body.terminator(only)?].opcode == Opcode::Br).then_some(only)
    }

    /// The edges that leave the loop.
    pub fn exit_edges(&self, body: &Body, id: LoopId) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = self.blocks(id).iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }
}

impl Analysis for Loops {
    const NEEDS: Preserved = Preserved::Cfg;

    fn compute(cx: &Context, body: &Body, analyses: &mut Analyses) -> Self {
        Self::with_dominators(body, || analyses.get::<DominatorTree>(cx, body))
    }
}
