//! Picking the cheapest set of candidates: a descent that adds, drops or swaps one at a time, from a few starts.

use smallvec::SmallVec;

use crate::baseline::Baseline;
use crate::candidates::Candidates;
use crate::formulae::{Price, Pricer, Resource, Way};
use crate::pressure::Pressure;
use crate::uses::Group;

/// How many single candidates a descent starts from, and how many ways the whole search may look at.
const STARTS: usize = 3;
const BUDGET: usize = 400_000;
/// The cost of a group that a set cannot compute.
const UNSERVED: f32 = 1000.0;

type Set = SmallVec<[usize; 8]>;

/// The best that the search found.
pub struct Solution {
    pub cost: f32,
    /// The numbers of the chosen candidates.
    pub set: Set,
    /// The way of each group.
    pub ways: Vec<Way>,
}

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
    variables: &'s [Price],
    resources: &'s [Resource],
    pressure: &'s Pressure,
    baseline: Baseline,
    old_variables: usize,
    /// Whether the groups that can be links of chains all are, since one alone saves no register.
    chained: bool,
    /// For each resource, the last evaluation that paid for it.
    paid: Vec<usize>,
    spent: usize,
}

impl<'s> Search<'s> {
    /// The cost and the registers that `price` adds to what evaluation `round` has paid so far.
    fn added(&self, price: &Price, round: usize) -> (f32, f32) {
        let unpaid = price
            .resources
            .iter()
            .filter(|&&it| self.paid[it as usize] != round)
            .map(|&it| self.resources[it as usize]);
        unpaid.fold((price.cost, 0.0), |(cost, registers), resource| {
            (cost + resource.cost, registers + resource.registers)
        })
    }

    /// The cost of the loop with these variables. `chosen` learns the way of each group.
    fn evaluate(&mut self, set: &[usize], mut chosen: impl FnMut(usize, &'s Way)) -> f32 {
        self.spent += 1;
        let round = self.spent;
        let (mut cost, mut registers) = (0.0, set.len() as f32);
        let mut pay = |this: &mut Self, price: &Price| {
            let added = this.added(price, round);
            price.resources.iter().for_each(|&it| this.paid[it as usize] = round);
            (cost, registers) = (cost + added.0, registers + added.1);
        };
        set.iter().for_each(|&number| pay(self, &self.variables[number]));
        let register_price = self.pressure.cost(self.baseline.registers, self.baseline.registers + 1.0);
        let mut unserved = 0.0;
        for choices in self.choices {
            let mut best = choices.link.as_ref().filter(|_| self.chained).map(|link| (0.0, link));
            let ranges = set.iter().map(|&number| choices.ends[number]..choices.ends[number + 1]);
            for way in ranges.chain(std::iter::once(0..choices.ends[0])).flat_map(|range| &choices.ways[range]) {
                self.spent += 1;
                let added = self.added(&way.price, round);
                let price = added.0 + added.1 * register_price;
                if best.is_none_or(|best| price < best.0) {
                    best = Some((price, way));
                }
            }
            match best {
                Some((_, way)) => {
                    pay(self, &way.price);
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

impl Pricer<'_, '_> {
    /// The cheapest way to serve all groups that the search finds, in a loop that now has `old_variables`.
    pub fn solve(
        mut self,
        groups: &[Group],
        candidates: &Candidates,
        baseline: Baseline,
        old_variables: usize,
    ) -> Option<Solution> {
        let variables: Vec<Price> = candidates.all.iter().map(|candidate| self.variable(candidate, groups)).collect();
        let choices = self.choices(groups, candidates);
        let (choices, variables, resources, pressure) =
            (&choices[..], &variables[..], &self.resources[..], self.pressure);
        let solve = |chained| {
            let paid = vec![0; resources.len()];
            let mut search =
                Search { choices, variables, resources, pressure, baseline, old_variables, chained, paid, spent: 0 };
            let ((cost, mut set), mut ways) = (search.best(candidates.original), vec![None; groups.len()]);
            search.evaluate(&set, |group, way| ways[group] = Some(way.clone()));
            let ways: Vec<Way> = ways.into_iter().collect::<Option<_>>()?;
            set.retain(|number| ways.iter().any(|way| way.candidate == Some(*number)));
            Some(Solution { cost, set, ways })
        };
        let chained = choices.iter().any(|choices| choices.link.is_some()).then(|| solve(true)).flatten();
        solve(false).into_iter().chain(chained).min_by(|a, b| a.cost.total_cmp(&b.cost))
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
