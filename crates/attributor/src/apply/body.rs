//! The requests that change one body.

use lapidary_ir::{BlockId, Body, Builder, Context, IdMap, IdSet, InstId, Opcode, Position, Type, Value};
use rustc_hash::FxHashMap;

use super::{attributes, sweep};
use crate::Doomed;
use crate::manifest::Request;

#[derive(Default)]
pub(super) struct Counts {
    pub blocks: usize,
    pub instructions: usize,
    pub values: usize,
    pub edits: usize,
}

pub(super) fn concerns(request: &Request) -> bool {
    attributes::site(request) != Some(None)
        && !matches!(request, Request::ChangeParam(..) | Request::Delete(Doomed::Function(_)))
}

pub(super) fn edit(cx: &Context, body: &mut Body, requests: Vec<Request>) -> Counts {
    let mut editor = Editor { cx, body, counts: Counts::default(), has_lost_edges: false };
    editor.replace(&requests);
    let (mut cuts, mut insts, mut blocks) = (Vec::new(), Vec::new(), IdSet::default());
    let mut idle_calls = None::<IdSet<InstId>>;
    for request in requests {
        match request {
            Request::Edit(edit) => {
                edit(cx, editor.body);
                (editor.counts.edits, editor.has_lost_edges) = (editor.counts.edits + 1, true);
            }
            Request::Unreachable(inst) => cuts.push(inst),
            Request::Delete(Doomed::Instruction(_, inst)) => insts.push(inst),
            Request::Delete(Doomed::Block(_, block)) => editor.has_lost_edges |= blocks.insert(block),
            Request::DeleteIfUnused(inst) => _ = idle_calls.get_or_insert_default().insert(inst),
            Request::DeleteUnused => _ = idle_calls.get_or_insert_default(),
            _ => {
                let call = attributes::site(&request).flatten();
                if let Some(info) = call.and_then(|inst| editor.body.operation_mut(inst).call_info_mut()) {
                    info.attributes = attributes::edited(cx, info.attributes, [&request]);
                }
            }
        }
    }
    cuts.into_iter().for_each(|inst| editor.cut(inst));
    insts.into_iter().for_each(|inst| editor.delete(inst));
    if editor.has_lost_edges {
        editor.delete_blocks(&blocks);
        editor.mend_phis();
    }
    if let Some(idle_calls) = idle_calls {
        editor.counts.instructions += sweep::delete_unused(cx, editor.body, &idle_calls);
    }
    editor.counts
}

struct Editor<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    counts: Counts,
    has_lost_edges: bool,
}

impl Editor<'_> {
    fn replace(&mut self, requests: &[Request]) {
        for request in requests {
            if let &Request::ReplaceUse(operand, new) = request {
                self.body.set_operand(operand.user, operand.index, new);
                self.counts.values += 1;
            }
        }
        // A forest: each value points toward the one that finally stands for it.
        let mut parents = FxHashMap::<Value, Value>::default();
        let mut replaced = Vec::new();
        for request in requests {
            if let &Request::Replace(old, new) = request
                && !parents.contains_key(&old)
                && root(&mut parents, new) != old
            {
                parents.insert(old, new);
                replaced.push(old);
            }
        }
        self.counts.values += replaced.len();
        for old in replaced {
            self.body.replace_all_uses(old, root(&mut parents, old));
        }
    }

    /// Ends the block of `first` with `unreachable` in place of `first` and all after it.
    fn cut(&mut self, first: InstId) {
        let Some(block) = self.body.parent(first) else { return };
        let body = &*self.body;
        let is_fixed = |inst: InstId| body[inst].opcode == Opcode::Phi || body[inst].opcode.is_pad();
        let first = std::iter::once(first).chain(body.insts_after(first)).find(|&inst| !is_fixed(inst));
        let Some(first) = first.filter(|&inst| body[inst].opcode != Opcode::Unreachable) else { return };
        // A `musttail` call cannot stand without its `ret`.
        let tail_call =
            body.insts_before(first).take(2).find(|&inst| body.call(inst).is_some_and(|it| it.is_must_tail()));
        let (first, location) = (tail_call.unwrap_or(first), body.location(first));
        while let Some(last) = self.body.last_inst(block).filter(|_| !self.body.is_erased(first)) {
            self.body.erase(self.cx, last);
            self.counts.instructions += 1;
        }
        Builder { cx: self.cx, body: self.body, position: Position::End(block), location }.unreachable();
        self.has_lost_edges = true;
    }

    fn delete(&mut self, inst: InstId) {
        let operation = *self.body[inst];
        let is_needed = operation.opcode.is_pad() || (operation.ty == Type::TOKEN && self.body.is_used(inst));
        if self.body.is_erased(inst) || is_needed {
            return;
        }
        if operation.opcode == Opcode::Invoke {
            let normal = self.body.destinations(inst).next().expect("an invoke has a normal destination");
            Builder::new(self.cx, self.body, Position::After(inst)).br(normal);
            self.has_lost_edges = true;
        } else if operation.opcode.is_terminator() {
            return self.cut(inst);
        }
        self.body.salvage_debug_uses(self.cx, inst);
        self.body.erase(self.cx, inst);
        self.counts.instructions += 1;
    }

    /// Empties those of `doomed` that are still branched to, and erases all blocks that cannot be reached then.
    fn delete_blocks(&mut self, doomed: &IdSet<BlockId>) {
        let (mut reached, mut pending) = (IdSet::from_iter([self.body.entry()]), vec![self.body.entry()]);
        while let Some(block) = pending.pop() {
            if let Some(first) = self.body.first_inst(block).filter(|_| doomed.contains(block)) {
                self.cut(first);
            }
            pending.extend(self.body.successors(block).filter(|&next| reached.insert(next)));
        }
        let lost: Vec<_> = self.body.blocks().filter(|&block| !reached.contains(block)).collect();
        self.counts.blocks += lost.len();
        self.counts.instructions += lost.iter().map(|&block| self.body.insts(block).count()).sum::<usize>();
        self.body.erase_blocks(self.cx, &lost);
    }

    /// Leaves each phi one entry for each edge that still comes in.
    fn mend_phis(&mut self) {
        let mut edges = IdMap::<BlockId, usize>::default();
        for block in self.body.blocks().collect::<Vec<_>>() {
            let Some(first) = self.body.phis(block).next() else { continue };
            let predecessors: Vec<_> = self.body.predecessors(block).collect();
            if self.body.incoming(first).count() == predecessors.len() {
                continue;
            }
            for phi in self.body.phis(block).collect::<Vec<_>>() {
                predecessors.iter().for_each(|&from| edges[from] += 1);
                self.body.retain_incoming(phi, |_, from| {
                    edges[from].checked_sub(1).map(|left| edges[from] = left).is_some()
                });
            }
        }
    }
}

fn root(parents: &mut FxHashMap<Value, Value>, start: Value) -> Value {
    let root = std::iter::successors(Some(start), |value| parents.get(value).copied()).last().unwrap_or(start);
    let mut value = start;
    while let Some(parent) = parents.get_mut(&value) {
        value = std::mem::replace(parent, root);
    }
    root
}
