//! The driver, and the one API through which folds read and edit a function.
//!
//! A [`Combiner`] reads as the [`Body`], but lends it to nobody for writing: each edit goes through a method that
//! queues whatever the edit may have made foldable.

mod build;
mod edit;
mod query;
pub(crate) mod tree;
mod worklist;

use std::ops::Deref;

use lapidary_dominators::DominatorTree;
use lapidary_ir::pass::{Analyses, Counter, Report};
use lapidary_ir::{Body, Context, InstId, NodeId, Position, Value};
use lapidary_value_facts::Conditions;
pub(crate) use worklist::Worklist;

use crate::control::reachability::{self, Liveness};

const COMBINED: Counter = Counter::new("NumCombined", "Instructions combined");
const SIMPLIFIED: Counter = Counter::new("NumSimplified", "Instructions simplified");
const DEAD: Counter = Counter::new("NumDeadInst", "Dead instructions deleted");
const SUNK: Counter = Counter::new("NumSunkInst", "Instructions sunk to their users");
const CYCLES: Counter = Counter::new("NumCyclesCut", "Rewrite cycles that were cut short");

/// An instruction that descends from this many rewrites is taken to be in a cycle, and left alone.
const MAX_GENERATION: u8 = 100;
/// Stops cycles that branch out: a sweep makes at most so many changes for each instruction.
const CHANGES_PER_INSTRUCTION: usize = 50;

/// Which folds run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Those that create nothing.
    Simplify,
    /// All.
    Combine,
}

/// What a fold did.
pub(crate) struct Change {
    name: &'static str,
    replacement: Option<Value>,
    /// Whether the instruction needs no further visit.
    is_final: bool,
}

/// What a fold returns: `None` if it does not apply.
pub(crate) type Folded = Option<Change>;

/// The fold `name` found that `value` can stand for the instruction, which the driver then erases.
pub(crate) fn replaced(name: &'static str, value: impl Into<Value>) -> Folded {
    Some(Change { name, replacement: Some(value.into()), is_final: false })
}

/// The fold `name` edited or erased the instruction, or others.
pub(crate) fn changed(name: &'static str) -> Folded {
    Some(Change { name, replacement: None, is_final: false })
}

/// The fold `name`, which comes after all others, edited the instruction in a way that gives them nothing new.
pub(crate) fn finished(name: &'static str) -> Folded {
    Some(Change { name, replacement: None, is_final: true })
}

/// A function while it is being combined.
pub(crate) struct Combiner<'a> {
    pub cx: &'a Context,
    pub dominators: &'a DominatorTree,
    pub mode: Mode,
    pub liveness: Liveness,
    body: &'a mut Body,
    conditions: Conditions,
    worklist: &'a mut Worklist,
    /// The instruction being visited.
    root: InstId,
    /// Where new instructions go, and their source location.
    cursor: (Position, Option<NodeId>),
    erased: usize,
}

impl Deref for Combiner<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

/// Visits every instruction, and whatever that queues. Returns whether anything changed.
pub(crate) fn sweep(cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report, mode: Mode) -> bool {
    let dominators = analyses.get::<DominatorTree>(cx, body);
    let mut worklist = analyses.take_scratch::<Worklist>();
    let swept = Combiner::new(cx, body, &dominators, &mut worklist, mode).is_some_and(|mut c| c.run(report));
    analyses.keep_scratch(worklist);
    swept
}

impl<'a> Combiner<'a> {
    pub fn new(
        cx: &'a Context,
        body: &'a mut Body,
        dominators: &'a DominatorTree,
        worklist: &'a mut Worklist,
        mode: Mode,
    ) -> Option<Self> {
        let root = body.all_insts().next()?;
        worklist.reset(body.inst_capacity());
        let (conditions, cursor) = (Conditions::new(cx, body), (Position::Before(root), None));
        let liveness = Liveness::default();
        Some(Self { cx, dominators, mode, liveness, body, conditions, worklist, root, cursor, erased: 0 })
    }

    fn run(&mut self, report: &mut Report) -> bool {
        let prepared = self.queue_function();
        let budget = CHANGES_PER_INSTRUCTION * self.inst_capacity() + 10 * usize::from(MAX_GENERATION);
        let (mut changes, mut replacements, mut sunk, mut cycles) = (0, 0, 0, 0);
        while let Some(inst) = self.worklist.pop() {
            if self.is_erased(inst) || !self.is_live(self.block_of(inst)) {
                continue;
            }
            if self.is_trivially_dead(self.cx, inst) {
                self.erase(inst);
                continue;
            }
            if self.worklist.generation(inst) == MAX_GENERATION || changes == budget {
                cycles += 1;
                continue;
            }
            self.visit(inst);
            let (opcode, location, first_new) = (self[inst].opcode, self.location(inst), self.inst_capacity());
            let Some(Change { name, replacement, is_final }) = crate::folds::fold(self, inst) else {
                sunk += usize::from(self.mode == Mode::Combine && crate::control::sink::sink(self, inst));
                continue;
            };
            changes += 1;
            report.fired(name, 1);
            report.remark(self.body, None, name, || format!("combined {}", opcode.name()));
            if let Some(remark) = report.remarks.as_mut().and_then(|remarks| remarks.last_mut()) {
                remark.location = location;
            }
            replacements += usize::from(replacement.is_some_and(|value| value != inst));
            if is_final {
                self.queue_users(inst);
                sunk += usize::from(crate::control::sink::sink(self, inst));
            } else {
                self.commit(inst, replacement, first_new);
            }
        }
        report.count(if self.mode == Mode::Combine { COMBINED } else { SIMPLIFIED }, changes);
        report.count(DEAD, self.erased.saturating_sub(replacements));
        report.count(SUNK, sunk);
        report.count(CYCLES, cycles);
        prepared || changes + self.erased + sunk > 0
    }

    /// Whether `inst` is the one being visited.
    pub fn is_root(&self, inst: InstId) -> bool {
        self.root == inst
    }

    /// Makes `inst` the point where facts are asked and instructions are built.
    pub fn visit(&mut self, inst: InstId) {
        self.root = inst;
        self.cursor = (Position::Before(inst), self.location(inst));
    }

    /// Queues all that can run, so that operands come before their users, and deletes what is dead on the way.
    fn queue_function(&mut self) -> bool {
        let order = self.reverse_postorder();
        let mut prepared = self.mode == Mode::Combine && reachability::clear_unreachable_blocks(self, order.len());
        for &block in order.iter().rev() {
            let mut next = self.last_inst(block);
            while let Some(inst) = next {
                next = self.previous_inst(inst);
                if self.is_trivially_dead(self.cx, inst) {
                    self.discard(inst);
                } else {
                    self.worklist.push(inst);
                    prepared |= self.mode == Mode::Combine && crate::operands::fold_expressions(self, inst);
                }
            }
        }
        prepared
    }

    /// Finishes a change to `inst`. Instructions from `first_new` on were built for it, and are visited first.
    fn commit(&mut self, inst: InstId, replacement: Option<Value>, first_new: usize) {
        let generation = self.worklist.generation(inst) + 1;
        match replacement.filter(|&value| value != inst) {
            Some(value) => {
                if value.as_inst().is_some_and(|new| new.index() >= first_new) && self.name(value).is_empty() {
                    self.body.move_name(inst, value);
                }
                self.replace(inst, value);
            }
            None if self.is_erased(inst) => {}
            None => {
                self.queue_users(inst);
                self.worklist.set_generation(inst, generation);
                self.worklist.push(inst);
            }
        }
        for new in (first_new..self.inst_capacity()).rev().map(InstId::from_index) {
            self.worklist.set_generation(new, generation);
            self.worklist.push_to_front(new);
        }
    }

    /// Tries `fold` on another instruction than the one being visited.
    pub fn fold_other(&mut self, other: InstId, fold: impl FnOnce(&mut Self, InstId) -> Folded) -> Folded {
        let (root, first_new) = (self.root, self.inst_capacity());
        self.visit(other);
        let change = fold(self, other);
        self.visit(root);
        let Change { name, replacement, .. } = change?;
        self.commit(other, replacement, first_new);
        changed(name)
    }

    /// Runs `fold`, and takes back the instructions that it built if it gives up.
    #[inline]
    pub fn attempt<T>(&mut self, fold: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let first_new = self.inst_capacity();
        let outcome = fold(self);
        if outcome.is_none() && self.inst_capacity() > first_new {
            self.take_back(first_new);
        }
        outcome
    }

    #[cold]
    fn take_back(&mut self, first_new: usize) {
        for new in (first_new..self.inst_capacity()).rev().map(InstId::from_index) {
            self.body.erase(self.cx, new);
        }
    }
}
