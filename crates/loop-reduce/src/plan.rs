//! Deciding what to do to a loop.

use std::ops::Range;

use lapidary_ir::{BlockId, InstId, Value};
use lapidary_loops::{Expr, ScalarEvolution};
use lapidary_value_facts::Facts;
use rustc_hash::FxHashSet;

use crate::baseline::Baseline;
use crate::candidates::{Candidate, Candidates};
use crate::formulae::{Pricer, Recipe, Way};
use crate::pressure::Pressure;
use crate::search::Solution;
use crate::study::Study;
use crate::uses::{Family, Group, Kind};

/// A loop is rewritten only to save this many instructions an iteration, and this share of all that it runs.
const MIN_GAIN: f32 = 0.3;
const MIN_SHARE: f32 = 0.005;
/// The share for a loop that spills, where any change reshuffles the spills.
const MIN_SHARE_SPILLING: f32 = 0.025;
/// In a nest of many blocks, any change reshuffles the registers of the whole nest, which moves its cost by some percent
/// either way. Over this range of blocks, what a loop in it must save rises to that many instructions and that share.
const LARGE_NEST: Range<f32> = 24.0..64.0;
const MIN_GAIN_IN_LARGE_NEST: f32 = 2.5;
const MIN_SHARE_IN_LARGE_NEST: f32 = 0.12;
/// How many loops out the nest is followed.
const MAX_NEST_DEPTH: usize = 64;

/// What to do to a loop.
pub struct Plan {
    pub header: BlockId,
    pub entry: InstId,
    pub latches: Vec<BlockId>,
    pub family: Family,
    /// The new variables, by their number among the candidates.
    pub variables: Vec<(usize, Candidate)>,
    pub groups: Vec<(Group, Way)>,
    /// The invariants that could spread poison or undef to uses that had none.
    pub to_freeze: Vec<Value>,
    gain: f32,
}

impl Plan {
    pub fn summary(&self) -> String {
        let (old, new, gain) = (self.family.phis.len(), self.variables.len(), self.gain);
        format!("replaced {old} induction variables by {new}, to save about {gain:.1} instructions an iteration")
    }

    pub fn link_count(&self) -> usize {
        self.groups.iter().filter(|(_, way)| matches!(way.recipe, Recipe::Link { .. })).count()
    }
}

impl<'a> Study<'a> {
    /// The best rewrite of the loop, if it gains, and the analysis that its expressions belong to.
    pub fn plan(mut self) -> Option<(Plan, ScalarEvolution<'a>)> {
        let family = self.family()?;
        let groups = self.groups(&family)?;
        let pressure = self.pressure(&family, &groups);
        let baseline = self.baseline(&family, &groups, &pressure);
        let to_beat = baseline.cost - self.least_gain(baseline, &pressure);
        if to_beat < f32::from(groups.iter().any(|group| !matches!(group.kind, Kind::Outside))) {
            return None;
        }
        let candidates = self.candidates(&family, &groups);
        let pricer = Pricer::new(&mut self, &pressure, &groups);
        let Solution { cost, set, ways } = pricer.solve(&groups, &candidates, baseline, family.phis.len())?;
        if cost > to_beat {
            return None;
        }
        let groups: Vec<(Group, Way)> = groups.into_iter().zip(ways).collect();
        let to_freeze = self.contaminants(&groups, &candidates);
        let plan = Plan {
            header: self.header,
            entry: self.entry,
            latches: self.loops.latches(self.body, self.id).collect(),
            family,
            variables: set.into_iter().map(|number| (number, candidates.all[number])).collect(),
            groups,
            to_freeze,
            gain: baseline.cost - cost,
        };
        Some((plan, self.evolution))
    }

    /// The gain below which the noise of register allocation could turn a rewrite into a loss.
    fn least_gain(&self, baseline: Baseline, pressure: &Pressure) -> f32 {
        let share = if baseline.registers > pressure.spare { MIN_SHARE_SPILLING } else { MIN_SHARE };
        let nest = self.loops.loops_around(self.header).take(MAX_NEST_DEPTH).last().unwrap_or(self.id);
        let largeness = (self.loops.blocks(nest).len() as f32 - LARGE_NEST.start) / (LARGE_NEST.end - LARGE_NEST.start);
        let in_large_nest = MIN_GAIN_IN_LARGE_NEST.max(MIN_SHARE_IN_LARGE_NEST * pressure.size);
        MIN_GAIN.max(share * pressure.size).max(largeness.min(1.0) * in_large_nest)
    }

    /// The invariants that a use would come to depend on although it did not, or to read twice so that they cancel.
    fn contaminants(&self, groups: &[(Group, Way)], candidates: &Candidates) -> Vec<Value> {
        let values = |exprs: &[Expr]| -> Vec<Value> {
            exprs.iter().flat_map(|&expr| self.evolution.exprs.values(expr)).collect()
        };
        let mut found = Vec::new();
        for (group, way) in groups {
            let own = match group.kind {
                Kind::Test(test) => values(&[test.distance.unwrap_or(group.value).start]),
                _ => values(&[group.value.start]),
            };
            let mut source = way
                .candidate
                .map(|number| candidates.all[number].value)
                .map_or(Vec::new(), |it| values(&[it.start, it.step]));
            let added = match way.recipe {
                Recipe::Formulae { before, after } => {
                    before.iter().chain(&after).flat_map(|it| values(&[it.invariant, it.multiplier])).collect()
                }
                Recipe::Limit { multiplier, limit, .. } => values(&[multiplier, limit]),
                Recipe::Final(last) => values(&[last]),
                Recipe::Link { previous, delta } => {
                    source = values(&[groups[previous].0.value.start]);
                    values(&[delta])
                }
            };
            let is_suspect = |value: &&Value| !own.contains(value) || (source.contains(value) && added.contains(value));
            found.extend(source.iter().chain(&added).filter(is_suspect));
        }
        let facts = Facts::new(self.cx, self.body).with_dominators(self.dominators).at(self.entry);
        let mut seen = FxHashSet::default();
        found.retain(|&value| seen.insert(value) && !facts.is_well_defined(value));
        found
    }
}
