//! Chains: addresses that each lie one same distance past the one before, as in an unrolled loop with a variable stride.
//!
//! A chain takes an addition for each link, but one register for the distance in place of one for each address.

use lapidary_loops::Expr;

use crate::formulae::{Pricer, Recipe, Way};
use crate::uses::{Group, Kind};

impl Pricer<'_, '_> {
    /// For each group, the way to compute it as a link of a chain, if it can be one.
    pub fn links(&mut self, groups: &[Group]) -> Vec<Option<Way>> {
        let steps: Vec<Option<(usize, Expr)>> = (0..groups.len()).map(|at| self.step_to(groups, at)).collect();
        let link = |(at, group): (usize, &Group)| {
            let (previous, delta) = steps[at]?;
            let continues = steps[previous].is_some_and(|step| step.1 == delta);
            if !continues && !steps.contains(&Some((at, delta))) {
                return None;
            }
            let mut way = Way::new(None, Recipe::Link { previous, delta }, group.points[0].weight);
            self.hold(&mut way.price, delta, group.weight());
            Some(way)
        };
        groups.iter().enumerate().map(link).collect()
    }

    /// The last earlier address that moves with that of group `at`, and how far that one is from it.
    fn step_to(&mut self, groups: &[Group], at: usize) -> Option<(usize, Expr)> {
        let this = &groups[at];
        let is_alike = |other: &Group| {
            matches!((this.kind, other.kind), (Kind::Address, Kind::Address))
                && (this.value.start.base(), this.value.step) == (other.value.start.base(), other.value.step)
        };
        let previous = groups[..at].iter().rposition(is_alike)?;
        let source = groups[previous].points[0].before;
        let first = this.points[0].before;
        let is_ordered = self.study.precedes(source, first)
            && this.points.iter().all(|point| self.study.precedes(first, point.before));
        is_ordered
            .then(|| (previous, self.study.evolution.exprs.difference(this.value.start, groups[previous].value.start)))
    }
}
