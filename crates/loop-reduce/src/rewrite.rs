//! Carrying out a plan. The new code has no flags, so it wraps just as the expressions do.

use lapidary_dominators::DominatorTree;
use lapidary_ir::{Body, Builder, Context, Flags, InstId, Opcode, Position, Type, Value};
use lapidary_loops::{Expander, Expr, resize, scale};
use rustc_hash::FxHashMap;

use crate::candidates::Candidate;
use crate::cleanup::{Retired, Successor};
use crate::formulae::{Formula, Recipe, Way};
use crate::plan::Plan;
use crate::uses::{Group, Kind, Point};

struct Variable {
    phi: InstId,
    next: InstId,
}

struct Rewriter<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    dominators: &'a DominatorTree,
    expander: Expander<'a>,
    plan: &'a Plan,
    variables: FxHashMap<usize, Variable>,
    /// The last result of each formula on each variable, without its offset.
    sums: FxHashMap<(InstId, Formula), Value>,
    /// The value of each group so far, at its first point, if a chain goes on from it.
    anchors: Vec<Option<Value>>,
}

pub fn apply(
    cx: &Context,
    body: &mut Body,
    dominators: &DominatorTree,
    expander: Expander<'_>,
    plan: &Plan,
    retired: &mut Retired,
) {
    let (variables, sums, anchors) = Default::default();
    let mut rewriter = Rewriter { cx, body, dominators, expander, plan, variables, sums, anchors };
    for &value in &plan.to_freeze {
        rewriter.expander.freeze(rewriter.body, value, plan.entry);
    }
    // The increment that a test reads comes last, so that the flags that it sets reach the branch.
    let is_tested = |number| {
        plan.groups.iter().any(|(_, way)| way.candidate == Some(number) && matches!(way.recipe, Recipe::Limit { .. }))
    };
    for tested in [false, true] {
        for (number, candidate) in plan.variables.iter().filter(|variable| is_tested(variable.0) == tested) {
            let variable = rewriter.variable(candidate);
            rewriter.variables.insert(*number, variable);
        }
    }
    for (at, (group, way)) in plan.groups.iter().enumerate() {
        rewriter.group(at, group, way, retired);
    }
    rewriter.close_chains(retired);

    for &phi in &plan.family.phis {
        let old_step = plan.family.values[&phi.into()].step;
        let successors = plan.variables.iter().filter_map(|(number, candidate)| {
            Successor::new(rewriter.variables[number].phi, candidate.value.step, old_step)
        });
        retired.retire_phi(phi, rewriter.body.block_of(plan.entry), successors.min_by_key(Successor::rank));
    }
    plan.family.members.iter().for_each(|&member| retired.retire(member));
}

impl Rewriter<'_> {
    fn builder(&mut self, before: InstId) -> Builder<'_> {
        Builder::new(self.cx, self.body, Position::Before(before))
    }

    fn expand(&mut self, expr: Expr, before: InstId) -> Value {
        self.expander.expand(self.body, expr, before).expect("an invariant of a focused loop counts no iterations")
    }

    fn is_available(&self, value: impl Into<Value>, before: InstId) -> bool {
        self.dominators.value_dominates(self.body, value, before)
    }

    /// `base + index × factor`, for an integer or a pointer.
    fn sum(&mut self, base: Value, index: Value, factor: i64, before: InstId) -> InstId {
        let (cx, is_pointer) = (self.cx, self.body.type_of(self.cx, base).is_pointer());
        let mut build = self.builder(before);
        if is_pointer {
            let element = if factor == 1 { Type::I8 } else { cx.array_type(Type::I8, factor as u64) };
            return build.gep(Flags::empty(), element, base, &[index]);
        }
        let scaled = scale(&mut build, index, factor);
        build.binary(Opcode::Add, Flags::empty(), base, scaled)
    }

    fn plus(&mut self, value: Value, offset: Expr, before: InstId) -> Value {
        if offset.is_zero() {
            return value;
        }
        let offset = self.expand(offset, before);
        self.sum(value, offset, 1, before).into()
    }

    fn variable(&mut self, candidate: &Candidate) -> Variable {
        let Plan { header, entry, .. } = *self.plan;
        let (start, step) = (self.expand(candidate.value.start, entry), self.expand(candidate.value.step, entry));
        let (ty, preheader) = (self.body.type_of(self.cx, start), self.body.block_of(entry));
        let phi = Builder::new(self.cx, self.body, Position::Start(header)).phi(ty, &[(start, preheader)]);
        let next = self.sum(phi.into(), step, 1, candidate.increment);
        self.plan.latches.iter().for_each(|&latch| self.body.add_incoming(phi, next, latch));
        self.body.set_name(phi, "lsr.iv");
        self.body.set_name(next, "lsr.iv.next");
        Variable { phi, next }
    }

    fn group(&mut self, at: usize, group: &Group, way: &Way, retired: &mut Retired) {
        let is_anchor = |(_, way): &(Group, Way)| matches!(way.recipe, Recipe::Link { previous, .. } if previous == at);
        let (int, first) = (|offset| Expr::int(group.value.step.width(), offset), group.points[0].before);
        let anchor = match way.recipe {
            Recipe::Link { previous, delta } => {
                let (source, delta) =
                    (self.anchors[previous].expect("links follow their sources"), self.expand(delta, self.plan.entry));
                Some(self.sum(source, delta, 1, first).into())
            }
            _ => self.plan.groups.iter().any(is_anchor).then(|| self.value(group, way, &group.points[0])),
        };
        self.anchors.push(anchor);
        for point in &group.points {
            if let (Kind::Test(test), Recipe::Limit { after, multiplier, limit }) = (group.kind, way.recipe) {
                let (mut variable, limit_value) = (self.read(way, after).into(), self.expand(limit, self.plan.entry));
                if limit.base().is_none() {
                    variable = self.multiplied(variable, multiplier, self.plan.entry, point.before);
                }
                let location = self.body.location(test.compare);
                let compare =
                    Builder { location, ..self.builder(point.before) }.icmp(test.predicate, variable, limit_value);
                self.body.move_name(test.compare, compare);
                self.body.replace_all_uses(test.compare, compare);
                retired.retire(test.compare);
                continue;
            }
            let value = match anchor.filter(|&anchor| self.is_available(anchor, point.before)) {
                Some(anchor) => self.plus(anchor, int(point.offset), point.before),
                None => self.value(group, way, point),
            };
            point.uses.iter().for_each(|it| self.body.set_operand(it.user, it.index, value));
            if let Kind::Test(test) = group.kind {
                self.body.place(test.compare, Position::Before(point.before));
            }
        }
    }

    fn read(&self, way: &Way, after: bool) -> InstId {
        let variable = &self.variables[&way.candidate.expect("the recipe reads a variable")];
        if after { variable.next } else { variable.phi }
    }

    /// `variable × multiplier` as an integer, with the multiplier computed before `setup`.
    fn multiplied(&mut self, variable: Value, multiplier: Expr, setup: InstId, before: InstId) -> Value {
        let variable = resize(&mut self.builder(before), variable, multiplier.width(), false);
        if multiplier == Expr::int(multiplier.width(), 1) {
            variable
        } else if let Some(factor) = multiplier.as_constant() {
            scale(&mut self.builder(before), variable, factor)
        } else {
            let multiplier = self.expand(multiplier, setup);
            self.builder(before).binary(Opcode::Mul, Flags::empty(), variable, multiplier).into()
        }
    }

    fn value(&mut self, group: &Group, way: &Way, point: &Point) -> Value {
        let (variable, formula) = match way.recipe {
            Recipe::Final(last) => return self.expand(last, point.before),
            Recipe::Formulae { after: Some(formula), .. } if self.is_available(self.read(way, true), point.before) => {
                (self.read(way, true), formula)
            }
            Recipe::Formulae { before: Some(formula), .. } => (self.read(way, false), formula),
            _ => unreachable!("the plan has a formula for each point"),
        };
        let (key, width) = ((variable, Formula { offset: 0, ..formula }), group.value.step.width());
        let is_like = |sum: &Value| self.body.type_of(self.cx, *sum).is_pointer() == group.value.start.base().is_some();
        // An address is computed in the block of its access, where it can be folded.
        let is_near =
            |sum: &Value| sum.as_inst().is_some_and(|it| self.body.block_of(it) == self.body.block_of(point.before));
        let known = self
            .sums
            .get(&key)
            .copied()
            .filter(|sum| is_like(sum) && is_near(sum) && self.is_available(*sum, point.before));
        let sum = known.unwrap_or_else(|| self.formula(group, variable.into(), formula, point.before));
        self.sums.insert(key, sum);
        self.plus(sum, Expr::int(width, formula.offset.wrapping_add(point.offset)), point.before)
    }

    /// The formula without its offset.
    fn formula(&mut self, group: &Group, mut variable: Value, formula: Formula, before: InstId) -> Value {
        let setup = if matches!(group.kind, Kind::Outside) { before } else { self.plan.entry };
        let is_base = group.value.start.base().is_some() && formula.invariant.base().is_none();
        if !is_base {
            variable = self.multiplied(variable, formula.multiplier, setup, before);
        }
        if formula.invariant.is_zero() {
            return scale(&mut self.builder(before), variable, formula.scale);
        }
        let invariant = self.expand(formula.invariant, setup);
        if is_base || formula.invariant_scale != 1 {
            self.sum(variable, invariant, formula.invariant_scale, before).into()
        } else {
            self.sum(invariant, variable, formula.scale, before).into()
        }
    }

    /// Steps a pointer that heads a chain from the chain's last link, which frees the register of its own step.
    fn close_chains(&mut self, retired: &mut Retired) {
        for (at, (tail, way)) in self.plan.groups.iter().enumerate() {
            let (Recipe::Link { previous, delta }, Some(last)) = (way.recipe, self.anchors[at]) else { continue };
            let mut head = previous;
            while let Recipe::Link { previous, .. } = self.plan.groups[head].1.recipe {
                head = previous;
            }
            let Some(number) = self.plan.groups[head].1.candidate else { continue };
            let Some((_, candidate)) = self.plan.variables.iter().find(|variable| variable.0 == number) else {
                continue;
            };
            let (exprs, next) = (&mut self.expander.exprs, self.variables[&number].next);
            let closes = exprs.add(tail.value.start, delta) == exprs.add(candidate.value.start, candidate.value.step);
            if closes && self.is_available(last, next) {
                let delta = self.expand(delta, self.plan.entry);
                retired.check(self.body.operand(next, 1));
                self.body.set_operands(next, &[last, delta]);
            }
        }
    }
}
