//! What is known about one loop while a plan for it is sought. Nothing changes meanwhile.
//!
//! A weight is how often something runs, and a cost how many instructions run, in one iteration.

use lapidary_dominators::DominatorTree;
use lapidary_ir::{AttachmentKind, BlockId, Body, Context, InstId, Opcode};
use lapidary_loops::{LoopId, Loops, ScalarEvolution};
use rustc_hash::FxHashMap;

use crate::cleanup::Retired;
use crate::target::Target;

/// The iterations assumed for a loop with one counted exit, for one that was unrolled or vectorized, and for others.
const COUNTED_TRIPS: f32 = 12.0;
const UNROLLED_TRIPS: f32 = 24.0;
const SEARCH_TRIPS: f32 = 4.0;
/// How many instructions behind an exit are searched for a load.
const MAX_TEST_DEPTH: u32 = 4;

pub struct Study<'a> {
    pub cx: &'a Context,
    pub body: &'a Body,
    pub loops: &'a Loops,
    pub dominators: &'a DominatorTree,
    pub target: &'a dyn Target,
    pub retired: &'a Retired,
    pub evolution: ScalarEvolution<'a>,
    pub id: LoopId,
    pub header: BlockId,
    /// The end of the preheader.
    pub entry: InstId,
    /// The end of the last block that all iterations run through.
    pub latch: InstId,
    /// The blocks, inner loops included, in reverse postorder.
    pub blocks: Vec<BlockId>,
    weights: FxHashMap<BlockId, f32>,
    /// The weight of what runs once for each entry into the loop.
    pub once: f32,
}

impl<'a> Study<'a> {
    pub fn new(
        cx: &'a Context,
        body: &'a Body,
        loops: &'a Loops,
        dominators: &'a DominatorTree,
        target: &'a dyn Target,
        retired: &'a Retired,
        id: LoopId,
    ) -> Option<Self> {
        let (header, entry) = (loops.header(id), body.terminator(loops.preheader(body, id)?)?);
        let above_latches = dominators.ancestors(loops.common_latch(body, dominators, id));
        let latch = body.terminator(above_latches.into_iter().find(|&block| loops.loop_of(block) == Some(id))?)?;
        let mut blocks = loops.blocks(id).to_vec();
        blocks.sort_by_key(|&block| loops.rank(block));
        let evolution = ScalarEvolution::new(cx, body, loops, dominators).focused_on(id);
        let weights = FxHashMap::default();
        let mut study = Self {
            cx,
            body,
            loops,
            dominators,
            target,
            retired,
            evolution,
            id,
            header,
            entry,
            latch,
            blocks,
            weights,
            once: 0.0,
        };
        study.weigh_blocks();
        study.once = 1.0 / study.expected_trips();
        (!body[latch].opcode.is_pad()).then_some(study)
    }

    /// The `branch_weights` of the edges out of `block`, or else ones.
    fn odds(&self, block: BlockId) -> impl Iterator<Item = (BlockId, f32)> + Clone + use<'a> {
        let (cx, body) = (self.cx, self.body);
        let profile = body.terminator(block).and_then(|branch| body.attachments(branch).get(cx, AttachmentKind::PROF));
        let fields = profile.map_or(&[][..], |node| cx[node].fields());
        let given =
            fields.iter().filter_map(move |field| cx.as_u64((*field)?.as_constant()?)).map(|odds| odds.max(1) as f32);
        body.successors(block).zip(given.chain(std::iter::repeat(1.0)))
    }

    /// Spreads the header's weight along forward edges. An inner loop weighs as if it ran once.
    fn weigh_blocks(&mut self) {
        for &block in &self.blocks {
            let weight =
                if self.runs_always(block) { 1.0 } else { self.weights.get(&block).map_or(0.0, |it| it.min(1.0)) };
            self.weights.insert(block, weight);
            let is_forward = |to| self.loops.rank(to) > self.loops.rank(block);
            let edges = self
                .odds(block)
                .filter(|&(to, _)| self.loops.contains(self.id, to) && (is_forward(to) || to == self.header));
            let total: f32 = edges.clone().map(|edge| edge.1).sum();
            for (to, odds) in edges.filter(|edge| edge.0 != self.header) {
                *self.weights.entry(to).or_default() += weight * odds / total;
            }
        }
    }

    fn expected_trips(&mut self) -> f32 {
        let count = self.evolution.trip_count(self.id);
        let live_exits = self.loops.exit_edges(self.body, self.id).filter(|&(_, to)| !self.is_dead_end(to));
        let mut branches: Vec<InstId> = live_exits.filter_map(|(from, _)| self.body.terminator(from)).collect();
        branches.dedup();
        let is_plain = branches.into_iter().all(|branch| self.is_arithmetic(branch, 0));
        let step = |exit: &lapidary_loops::Exit| exit.distance?.step.as_constant();
        let is_unrolled = count.exits.iter().filter_map(step).any(|step| step.unsigned_abs() > 1);
        let guess = if !is_plain || (!is_unrolled && self.is_remainder()) {
            SEARCH_TRIPS
        } else if is_unrolled {
            UNROLLED_TRIPS
        } else {
            COUNTED_TRIPS
        };
        match (count.exact.and_then(|exact| exact.as_unsigned()), count.max) {
            (Some(exact), _) => (exact as f32 + 1.0).min(100.0),
            (_, Some(max)) => guess.min(1.0 + max as f32 / 2.0),
            _ => guess,
        }
    }

    /// Whether `inst` depends only on induction values and invariants, and so not on the data that the loop meets.
    fn is_arithmetic(&mut self, inst: InstId, depth: u32) -> bool {
        let (body, loops, id) = (self.body, self.loops, self.id);
        let inside = body.operands(inst).iter().filter(|&&it| loops.defines(body, id, it));
        depth < MAX_TEST_DEPTH
            && !matches!(body[inst].opcode, Opcode::Load | Opcode::Phi | Opcode::Call | Opcode::Invoke)
            && inside
                .filter_map(|it| it.as_inst())
                .all(|it| self.affine(it.into()).is_some() || self.is_arithmetic(it, depth + 1))
    }

    /// Whether this is the scalar loop that finishes what a vectorized one leaves.
    fn is_remainder(&self) -> bool {
        let cx = self.cx;
        let hints =
            self.body.attachments(self.latch).get(cx, AttachmentKind::LOOP).map_or(&[][..], |node| cx[node].fields());
        let mut names = hints.iter().filter_map(|hint| cx.as_string(*cx[(*hint)?.as_node()?].fields().first()?));
        names.any(|name| name == b"llvm.loop.isvectorized")
    }

    /// Whether `block` ends the program or unwinds, perhaps after one plain branch.
    fn is_dead_end(&self, block: BlockId) -> bool {
        let mut ends = std::iter::successors(self.body.terminator(block), |&end| {
            self.body
                .terminator(self.body.destinations(end).next().filter(|_| self.body[end].opcode != Opcode::CondBr)?)
        });
        self.body.first_non_phi(block).is_some_and(|first| self.body[first].opcode.is_pad())
            || ends.by_ref().take(3).any(|end| self.body[end].opcode == Opcode::Unreachable)
    }

    /// Whether every full iteration runs through `block`.
    pub fn runs_always(&self, block: BlockId) -> bool {
        self.dominators.dominates(block, self.body.block_of(self.latch))
    }

    pub fn weight(&self, block: BlockId) -> f32 {
        self.weights.get(&block).copied().unwrap_or_else(|| if self.is_dead_end(block) { 0.0 } else { self.once })
    }

    /// Whether `block` is in the loop, and in no loop inside it.
    pub fn owns(&self, block: BlockId) -> bool {
        self.loops.loop_of(block) == Some(self.id)
    }

    /// The instructions of the loop that are not just waiting to be deleted.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks.iter().flat_map(|&block| self.body.insts(block)).filter(|&inst| !self.retired.contains(inst))
    }

    /// Orders two instructions so that one that dominates the other comes first.
    pub fn order(&self, a: InstId, b: InstId) -> std::cmp::Ordering {
        let ranks = [a, b].map(|inst| self.loops.rank(self.body.block_of(inst)));
        ranks[0].cmp(&ranks[1]).then_with(|| self.body.comes_before(b, a).cmp(&self.body.comes_before(a, b)))
    }

    /// Whether code put before `first` is available to code put later before `second`.
    pub fn precedes(&self, first: InstId, second: InstId) -> bool {
        let (from, to) = (self.body.block_of(first), self.body.block_of(second));
        if from == to { !self.body.comes_before(second, first) } else { self.dominators.dominates(from, to) }
    }
}
