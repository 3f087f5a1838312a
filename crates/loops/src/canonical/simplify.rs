//! The pass `loop-simplify`.

use lapidary_ir::pass::{Analyses, Counter, FunctionPass, Preserved, Report};
use lapidary_ir::{AttachmentKind, BlockId, Body, Context};

use super::split_predecessors;
use crate::{LoopId, Loops};

/// The pass `loop-simplify`: gives each loop a preheader, a single back edge, and exit blocks that only it goes to.
///
/// Edges from an `indirectbr` or to a funclet pad cannot be split, and stay as they are.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopSimplify;

const PREHEADERS: Counter = Counter::new("NumPreheaders", "Preheaders inserted");
const LATCHES: Counter = Counter::new("NumBackedgeBlocks", "Blocks inserted to merge back edges");
const EXITS: Counter = Counter::new("NumExitBlocks", "Dedicated exit blocks inserted");

impl FunctionPass for LoopSimplify {
    fn name(&self) -> &'static str {
        "loop-simplify"
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let mut preserved = Preserved::All;
        let steps: [(Counter, Step); 3] =
            [(PREHEADERS, insert_preheaders), (EXITS, dedicate_exits), (LATCHES, merge_back_edges)];
        for (counter, step) in steps {
            let loops = analyses.get::<Loops>(cx, body);
            let added = step(cx, body, &loops);
            report.count(counter, added);
            if added > 0 {
                preserved = Preserved::Nothing;
                analyses.invalidate(preserved);
            }
        }
        preserved
    }
}

/// Returns how many blocks it added.
type Step = fn(&Context, &mut Body, &Loops) -> usize;

/// Names `block` after `like`, if that has a name.
fn name_after(body: &mut Body, block: BlockId, like: BlockId, suffix: &str) {
    if !body.name(like).is_empty() {
        let name = [body.name(like), suffix.as_bytes()].concat();
        body.set_name(block, name);
    }
}

impl Loops {
    /// Gives the loop a preheader if it has none and can have one, and returns the new block.
    ///
    /// `self` does not learn of the block, but stays good for doing the same to other loops.
    pub fn insert_preheader(&self, cx: &Context, body: &mut Body, id: LoopId) -> Option<BlockId> {
        let header = self.header(id);
        if self.preheader(body, id).is_some() || body[body.first_non_phi(header)?].opcode.is_pad() {
            return None;
        }
        let entries = self.entries(body, id).collect();
        let preheader = split_predecessors(cx, body, header, &[entries])?[0];
        name_after(body, preheader, header, ".preheader");
        Some(preheader)
    }
}

fn insert_preheaders(cx: &Context, body: &mut Body, loops: &Loops) -> usize {
    loops.iter().filter_map(|id| loops.insert_preheader(cx, body, id)).count()
}

/// Moves the `!llvm.loop` of the branches in `old` to that of `latch`.
fn move_loop_metadata(cx: &Context, body: &mut Body, old: &[BlockId], latch: BlockId) {
    let Some(new) = body.terminator(latch) else { return };
    for branch in old.iter().filter_map(|&block| body.terminator(block)).collect::<Vec<_>>() {
        if let Some(node) = body.attachments(branch).get(cx, AttachmentKind::LOOP) {
            body.set_attachments(branch, body.attachments(branch).without(cx, AttachmentKind::LOOP));
            body.set_attachments(new, body.attachments(new).with(cx, AttachmentKind::LOOP, node));
        }
    }
}

fn merge_back_edges(cx: &Context, body: &mut Body, loops: &Loops) -> usize {
    let merge = |id| {
        let (header, latches) = (loops.header(id), [loops.latches(body, id).collect::<Vec<_>>()]);
        if latches[0].len() < 2 || body[body.first_non_phi(header)?].opcode.is_pad() {
            return None;
        }
        let latch = split_predecessors(cx, body, header, &latches)?[0];
        body.place_block(latch, body.next_block(latches[0][0]));
        name_after(body, latch, header, ".backedge");
        move_loop_metadata(cx, body, &latches[0], latch);
        Some(latch)
    };
    loops.iter().filter_map(merge).count()
}

fn dedicate_exits(cx: &Context, body: &mut Body, loops: &Loops) -> usize {
    let mut added = 0;
    for block in body.blocks().filter(|_| !loops.is_empty()).collect::<Vec<_>>() {
        let left = |from: BlockId| loops.loop_of(from).filter(|&id| !loops.contains(id, block));
        let mut leaving: Vec<_> = body.predecessors(block).filter_map(|from| Some((left(from)?, from))).collect();
        leaving.sort_by_key(|edge| edge.0);
        let groups: Vec<Vec<_>> =
            leaving.chunk_by(|a, b| a.0 == b.0).map(|edges| edges.iter().map(|edge| edge.1).collect()).collect();
        if groups.first().is_none_or(|only| only.len() == body.predecessors(block).count()) {
            continue;
        }
        for exit in split_predecessors(cx, body, block, &groups).unwrap_or_default() {
            name_after(body, exit, block, ".loopexit");
            added += 1;
        }
    }
    added
}
