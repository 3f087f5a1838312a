//! The induction variables that a loop might have.

use lapidary_ir::{InstId, Opcode};
use lapidary_loops::{Affine, Exit, Expr};

use crate::study::Study;
use crate::uses::{Family, Group, Kind};

/// Beyond the variables that each group suggests for itself, no more are tried.
const MAX_CANDIDATES: usize = 40;

/// A phi and its increment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    pub value: Affine,
    /// The increment goes before this instruction, which every full iteration passes.
    pub increment: InstId,
}

pub struct Candidates {
    pub all: Vec<Candidate>,
    /// How many of the first are the variables that the loop has now.
    pub original: usize,
}

impl Candidates {
    fn add(&mut self, value: Affine, increment: InstId) {
        let candidate = Candidate { value, increment };
        if !value.step.is_zero() && !self.all.contains(&candidate) {
            self.all.push(candidate);
        }
    }

    fn try_add(&mut self, value: Affine, increment: InstId) {
        if self.all.len() < MAX_CANDIDATES {
            self.add(value, increment);
        }
    }
}

impl Study<'_> {
    pub fn candidates(&mut self, family: &Family, groups: &[Group]) -> Candidates {
        let (latch, mut candidates) = (self.latch, Candidates { all: Vec::new(), original: 0 });
        for &phi in &family.phis {
            candidates.add(family.values[&phi.into()], latch);
        }
        candidates.original = candidates.all.len();

        let mut inside: Vec<&Group> = groups.iter().filter(|group| !matches!(group.kind, Kind::Outside)).collect();
        inside.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
        let exits: Vec<Exit> =
            groups.iter().filter_map(|it| if let Kind::Test(test) = it.kind { test.exit } else { None }).collect();
        let mut steps = Vec::new();
        for group in &inside {
            // An index is stepped as well as the address is, if the access can scale it.
            let bytes = matches!(group.kind, Kind::Address).then_some(group.points[0].bytes);
            let step = group.value.step;
            let scale = bytes.zip(step.as_constant()).map_or(1, |(bytes, step)| self.split_factor(step, bytes).1);
            let scaled = self.evolution.exprs.divide(step, Expr::int(step.width(), scale));
            steps.extend(
                [Some(step), scaled].into_iter().flatten().filter(|step| !steps.contains(step)).collect::<Vec<_>>(),
            );
        }
        for step in steps {
            let from_zero = Affine { start: Expr::int(step.width(), 0), step };
            candidates.try_add(from_zero, latch);
            for exit in exits.iter().rev().take(2) {
                self.add_countdown(&mut candidates, from_zero, exit);
            }
        }
        for group in inside {
            self.add_own(&mut candidates, group);
        }
        candidates
    }

    /// The variable with the step of `from_zero` that is zero just when `exit` leaves.
    fn add_countdown(&mut self, candidates: &mut Candidates, from_zero: Affine, exit: &Exit) {
        let Some(end) = self.body.terminator(exit.block).filter(|_| self.owns(exit.block)) else { return };
        let next = self.advanced(from_zero);
        if let Some(last) = self.value_at_exit(next, exit) {
            let start = self.evolution.exprs.scale(last, -1);
            candidates.try_add(Affine { start, ..from_zero }, end);
        }
    }

    /// The variables that are the group's value itself, before or after their increment.
    fn add_own(&mut self, candidates: &mut Candidates, group: &Group) {
        let (value, first) = (group.value, group.points[0].before);
        let is_covered =
            |candidate: &Candidate| candidate.value.step == value.step && candidate.value.start.base().is_none();
        if candidates.all.iter().any(is_covered) {
            candidates.try_add(value, self.latch);
        } else {
            candidates.add(value, self.latch);
        }
        let is_plain = !matches!(group.kind, Kind::Address) && self.body[first].opcode != Opcode::Phi;
        if is_plain && self.runs_always(self.body.block_of(first)) {
            let start = self.evolution.exprs.add_scaled(value.start, value.step, -1);
            candidates.try_add(Affine { start, ..value }, first);
        }
    }

    /// `value` one iteration on.
    pub fn advanced(&mut self, value: Affine) -> Affine {
        Affine { start: self.evolution.exprs.add(value.start, value.step), ..value }
    }

    /// What `value` is in the iteration in which `exit` leaves.
    pub fn value_at_exit(&mut self, value: Affine, exit: &Exit) -> Option<Expr> {
        let width = value.step.width();
        let exprs = &mut self.evolution.exprs;
        // The distance is zero then, so any multiple of it can be subtracted.
        if let Some(distance) = exit.distance.filter(|distance| distance.step.width() >= width) {
            let (start, step) = (exprs.truncate(distance.start, width), exprs.truncate(distance.step, width));
            if let Some(multiple) = exprs.divide(value.step, step).and_then(|ratio| exprs.multiply(start, ratio)) {
                return Some(exprs.add_scaled(value.start, multiple, -1));
            }
        }
        let count = self.evolution.extend(exit.exact?, false, width, Some(self.id));
        let travelled = self.evolution.exprs.multiply(value.step, count)?;
        Some(self.evolution.exprs.add(value.start, travelled))
    }
}
