//! Picking the cheapest set of candidates: a descent that adds, drops or swaps one at a time, from a few starts.

use lapidary_ir::{BlockId, InstId, Value};
use lapidary_loops::{Expr, ScalarEvolution};
use lapidary_value_facts::Facts;
use smallvec::SmallVec;

use crate::baseline::Baseline;
use crate::candidates::{Candidate, Candidates};
use crate::formulae::{Pricer, Recipe, Resource, Way};
use crate::pressure::Pressure;
use crate::study::Study;
use crate::uses::{Family, Group, Kind};

/// A loop is rewritten only to save this many instructions an iteration, and this share of all that it runs.
const MIN_GAIN: f32 = 0.3;
const MIN_SHARE: f32 = 0.005;
/// The share for a loop that spills, where any change reshuffles the spills.
const MIN_SHARE_SPILLING: f32 = 0.025;
/// How many single candidates a descent starts from, and how many ways the whole search may look at.
const STARTS: usize = 3;
const BUDGET: usize = 400_000;
/// The cost of a group that a set cannot compute.
const UNSERVED: f32 = 1000.0;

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

type Set = SmallVec<[usize; 8]>;

/// The ways of one group: those without a candidate, and then those of each candidate in turn.
struct Choices {
    group: usize,
    ways: Vec<Way>,
    ends: Vec<usize>,
    link: Option<Way>,
}

struct Search<'s> {
    /// The heaviest groups come first, and so choose what the others may share.
    choices: &'s [Choices],
    variables: &'s [Way],
    resources: &'s [Resource],
    pressure: &'s Pressure,
    baseline: Baseline,
    old_variables: usize,
    chained: bool,
    /// For each resource, the last evaluation that paid for it.
    paid: Vec<usize>,
    spent: usize,
}

impl<'s> Search<'s> {
    /// What `way` adds to what evaluation `round` has paid so far.
    fn price(&self, way: &Way, round: usize) -> (f32, f32) {
        let unpaid =
            way.resources.iter().filter(|&&it| self.paid[it as usize] != round).map(|&it| self.resources[it as usize]);
        unpaid
            .fold((way.cost, 0.0), |(cost, registers), resource| (cost + resource.cost, registers + resource.registers))
    }

    /// The cost of the loop with these variables. `chosen` learns the way of each group.
    fn evaluate(&mut self, set: &[usize], mut chosen: impl FnMut(usize, &'s Way)) -> f32 {
        self.spent += 1;
        let round = self.spent;
        let (mut cost, mut registers) = (0.0, set.len() as f32);
        let mut pay = |this: &mut Self, way: &Way| {
            let price = this.price(way, round);
            way.resources.iter().for_each(|&it| this.paid[it as usize] = round);
            (cost, registers) = (cost + price.0, registers + price.1);
        };
        set.iter().for_each(|&number| pay(self, &self.variables[number]));
        let register_price = self.pressure.cost(self.baseline.registers, self.baseline.registers + 1.0);
        let mut unserved = 0.0;
        for choices in self.choices {
            let mut best = choices.link.as_ref().filter(|_| self.chained).map(|link| (0.0, link));
            let ranges = set.iter().map(|&number| choices.ends[number]..choices.ends[number + 1]);
            for way in ranges.chain(std::iter::once(0..choices.ends[0])).flat_map(|range| &choices.ways[range]) {
                self.spent += 1;
                let price = self.price(way, round);
                let price = price.0 + price.1 * register_price;
                if best.is_none_or(|best| price < best.0) {
                    best = Some((price, way));
                }
            }
            match best {
                Some((_, way)) => {
                    pay(self, way);
                    chosen(choices.group, way);
                }
                None => unserved += UNSERVED,
            }
        }
        // A spilled variable is stored as well as loaded.
        let spilled =
            (set.len().saturating_sub(self.old_variables) as f32).min(registers - self.pressure.spare).max(0.0);
        cost + unserved + spilled + self.pressure.cost(self.baseline.registers, registers)
    }

    fn cost(&mut self, set: &[usize]) -> f32 {
        self.evaluate(set, |_, _| {})
    }

    fn descend(&mut self, set: Set) -> (f32, Set) {
        let mut best = (self.cost(&set), set);
        while self.spent < BUDGET {
            let (cost, current) = best.clone();
            // Swaps are the most costly to try, so they wait until nothing else helps.
            for swaps in [false, true] {
                for dropped in (0..current.len()).map(Some).chain([None]) {
                    for added in (0..self.variables.len()).filter(|it| !current.contains(it)).map(Some).chain([None]) {
                        if (dropped.is_some() && added.is_some()) != swaps || self.spent >= BUDGET {
                            continue;
                        }
                        let mut next = current.clone();
                        dropped.map(|at| next.remove(at));
                        next.extend(added);
                        let cost = self.cost(&next);
                        if cost < best.0 - 1e-3 {
                            best = (cost, next);
                        }
                    }
                }
                if best.0 < cost {
                    break;
                }
            }
            if best.0 >= cost {
                break;
            }
        }
        best
    }

    fn best(&mut self, original: usize) -> (f32, Set) {
        let mut singles: Vec<(f32, usize)> =
            (0..self.variables.len()).map(|number| (self.cost(&[number]), number)).collect();
        singles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let starts = singles.iter().take(STARTS).map(|single| Set::from_slice(&[single.1]));
        let first = self.descend((0..original).collect());
        starts.fold(first, |best, start| Some(self.descend(start)).filter(|it| it.0 < best.0 - 1e-3).unwrap_or(best))
    }
}

impl<'a> Study<'a> {
    /// The best rewrite of the loop, if it gains, and the analysis that its expressions belong to.
    pub fn plan(mut self) -> Option<(Plan, ScalarEvolution<'a>)> {
        let family = self.family()?;
        let groups = self.groups(&family)?;
        let pressure = self.pressure(&family, &groups);
        let baseline = self.baseline(&family, &groups, &pressure);
        let share = if baseline.registers > pressure.spare { MIN_SHARE_SPILLING } else { MIN_SHARE };
        let to_beat = baseline.cost - MIN_GAIN.max(share * pressure.size);
        if to_beat < f32::from(groups.iter().any(|group| !matches!(group.kind, Kind::Outside))) {
            return None;
        }
        let candidates = self.candidates(&family, &groups);
        let mut pricer = Pricer::new(&mut self, &pressure, &groups);
        let variables: Vec<Way> = candidates.all.iter().map(|candidate| pricer.variable(candidate, &groups)).collect();
        let choices = pricer.choices(&groups, &candidates);
        let (resources, old_variables) = (&pricer.resources, family.phis.len());
        let mut search = Search {
            choices: &choices,
            variables: &variables,
            resources,
            pressure: &pressure,
            baseline,
            old_variables,
            chained: false,
            paid: vec![0; resources.len()],
            spent: 0,
        };
        let (mut cost, mut set) = search.best(candidates.original);
        if choices.iter().any(|choices| choices.link.is_some()) {
            (search.chained, search.spent) = (true, 0);
            search.paid.fill(0);
            match search.best(candidates.original) {
                chained if chained.0 < cost => (cost, set) = chained,
                _ => search.chained = false,
            }
        }
        if cost > to_beat || cost >= UNSERVED {
            return None;
        }
        let mut ways = vec![None; groups.len()];
        search.evaluate(&set, |group, way| ways[group] = Some(way.clone()));
        let groups: Vec<(Group, Way)> =
            groups.into_iter().zip(ways).map(|(group, way)| Some((group, way?))).collect::<Option<_>>()?;
        set.retain(|number| groups.iter().any(|(_, way)| way.candidate == Some(*number)));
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
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|&value| seen.insert(value) && !facts.is_well_defined(value));
        found
    }
}

impl Pricer<'_, '_> {
    /// What a candidate costs by itself.
    fn variable(&mut self, candidate: &Candidate, groups: &[Group]) -> Way {
        let value = candidate.value;
        let is_own_address = |group: &Group| matches!(group.kind, Kind::Address) && group.value == value;
        let is_folded = value.step.as_constant().is_some_and(|step| self.study.target.folds_increment(step))
            && groups.iter().any(is_own_address);
        let setup = self.study.once.max(self.setup_cost(value.start));
        let mut way = Way::new(None, Recipe::Final(value.start), setup + if is_folded { 0.5 } else { 1.0 });
        self.hold(&mut way, value.step, 1.0);
        way
    }

    fn choices(&mut self, groups: &[Group], candidates: &Candidates) -> Vec<Choices> {
        let mut all = Vec::new();
        for (at, (group, link)) in groups.iter().zip(self.links(groups)).enumerate() {
            let mut choices = Choices { group: at, ways: Vec::new(), ends: Vec::new(), link };
            self.closed_ways(group, &mut choices.ways);
            choices.ends.push(choices.ways.len());
            for (number, candidate) in candidates.all.iter().enumerate() {
                self.ways(group, number, candidate, &mut choices.ways);
                choices.ends.push(choices.ways.len());
            }
            all.push(choices);
        }
        all.sort_by(|a, b| groups[b.group].weight().total_cmp(&groups[a.group].weight()));
        all
    }
}
