//! How often loops go round.
//!
//! A branch on poison is undefined, so a value that an exit test reads in every iteration keeps the promises of its flags.

use std::rc::Rc;

use lapidary_dominators::DominatorTree;
use lapidary_ir::pass::Analyses;
use lapidary_ir::{ApInt, BlockId, Body, Context, IntPredicate, Opcode, Value};

use super::{Affine, ScalarEvolution, Wrap};
use crate::{Expr, LoopId, Loops};

/// How many tests of one loop are solved, and how many `and`s or `or`s deep.
const MAX_EXITS: usize = 16;
const MAX_CONDITION_DEPTH: u32 = 3;
/// How many blocks of one loop are searched for tests.
const MAX_BLOCKS: usize = 1024;

/// A test that can leave a loop and that every full iteration passes.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    /// The block that ends with the test.
    pub block: BlockId,
    /// The unsigned number of back edges after which this test leaves, unless the loop has ended before.
    pub exact: Option<Expr>,
    /// A bound that this test puts on the number of back edges taken.
    pub max: Option<u64>,
    /// For a test of equality, a value that is zero in just those iterations in which the test leaves.
    pub distance: Option<Affine>,
}

/// How many back edges a loop takes, which is one less than the times that its header runs.
#[derive(Clone, Debug, Default)]
pub struct TripCount {
    /// The tests that something is known about.
    pub exits: Vec<Exit>,
    /// The unsigned number, unless a call ends the loop by throwing or by not returning.
    pub exact: Option<Expr>,
    /// A bound on the number.
    pub max: Option<u64>,
}

/// Whether every cycle of the function is a natural loop with a known bound on its trip count.
pub fn all_cycles_are_bounded(cx: &Context, body: &Body) -> bool {
    let mut analyses = Analyses::default();
    let loops = analyses.get::<Loops>(cx, body);
    !loops.has_irreducible_cycle()
        && (loops.is_empty() || {
            let dominators = analyses.get::<DominatorTree>(cx, body);
            let mut evolution = ScalarEvolution::new(cx, body, &loops, &dominators);
            loops.iter().all(|id| evolution.trip_count(id).max.is_some())
        })
}

fn least(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a.into_iter().chain(b).min()
}

impl ScalarEvolution<'_> {
    /// What is known about how often the loop goes round.
    pub fn trip_count(&mut self, id: LoopId) -> Rc<TripCount> {
        if let Some(count) = self.trip_counts.get(&id) {
            return count.clone();
        }
        if self.depth >= super::MAX_DEPTH {
            return Rc::default();
        }
        // The tests may ask for the range of this loop's own count.
        self.trip_counts.insert(id, Rc::default());
        self.depth += 1;
        let count = Rc::new(self.count_trips(id));
        self.depth -= 1;
        self.trip_counts.insert(id, count.clone());
        count
    }

    fn count_trips(&mut self, id: LoopId) -> TripCount {
        let (body, loops) = (self.body, self.loops);
        let latch = loops.common_latch(body, self.dominators, id);
        let passed = self.dominators.ancestors(latch).take(MAX_BLOCKS).take_while(|&block| loops.contains(id, block));
        let exiting = passed.filter(|&block| body.successors(block).any(|to| !loops.contains(id, to)));
        let mut exits: Vec<Exit> = exiting.take(MAX_EXITS).filter_map(|block| self.solve_exit(id, block)).collect();
        exits.reverse();
        let max = exits.iter().fold(None, |max, exit| least(max, exit.max));
        let counted = |(from, _)| exits.iter().any(|exit| exit.block == from && exit.exact.is_some());
        let counts = exits.iter().filter_map(|exit| exit.exact);
        let exact =
            (!exits.is_empty() && loops.blocks(id).len() <= MAX_BLOCKS && loops.exit_edges(body, id).all(counted))
                .then(|| {
                    counts.reduce(|a, b| {
                        let width = a.width().max(b.width());
                        let (a, b) = (self.extend(a, false, width, Some(id)), self.extend(b, false, width, Some(id)));
                        self.extreme(IntPredicate::Ult, a, b, Some(id))
                    })
                });
        TripCount { exact: exact.flatten(), max, exits }
    }

    fn solve_exit(&mut self, id: LoopId, block: BlockId) -> Option<Exit> {
        let (body, loops) = (self.body, self.loops);
        let branch = body.terminator(block)?;
        let stays = |index| body.operand(branch, index).as_block().is_some_and(|to| loops.contains(id, to));
        match body[branch].opcode {
            Opcode::CondBr if stays(1) != stays(2) => {
                self.solve_condition(id, block, body.operand(branch, 0), stays(1), 0)
            }
            Opcode::Switch => {
                let leaving = body.cases(branch).filter(|case| !loops.contains(id, case.1)).take(MAX_EXITS);
                let solve =
                    |(case, _)| self.solve_comparison(id, block, IntPredicate::Ne, body.operand(branch, 0), case)?.max;
                Some(Exit { block, exact: None, max: Some(leaving.filter_map(solve).min()?), distance: None })
            }
            _ => None,
        }
    }

    /// Solves a test that stays in the loop while `condition` is `stays`.
    fn solve_condition(
        &mut self,
        id: LoopId,
        block: BlockId,
        condition: Value,
        stays: bool,
        depth: u32,
    ) -> Option<Exit> {
        if let Some(parts) = self.conjuncts(condition, stays).filter(|_| depth < MAX_CONDITION_DEPTH) {
            let [a, b] = parts.map(|part| self.solve_condition(id, block, part, stays, depth + 1)?.max);
            return Some(Exit { block, exact: None, max: Some(least(a, b)?), distance: None });
        }
        if let Some(constant) = self.cx.as_int(condition) {
            let at_once = Exit { block, exact: Some(Expr::int(1, 0)), max: Some(0), distance: None };
            return (constant.is_zero() == stays).then_some(at_once);
        }
        let compare = self.body.defined_by(condition, Opcode::ICmp)?;
        let relation = self.body[compare].int_predicate()?;
        let relation = if stays { relation } else { relation.inverse() };
        let (a, b) = (self.body.operand(compare, 0), self.body.operand(compare, 1));
        self.solve_comparison(id, block, relation, a, b).or_else(|| self.solve_shift(id, block, relation, a, b))
    }

    /// Solves a test that stays in the loop while `a` stands in `relation` to `b`.
    fn solve_comparison(
        &mut self,
        id: LoopId,
        block: BlockId,
        relation: IntPredicate,
        a: Value,
        b: Value,
    ) -> Option<Exit> {
        let (left, right) = (self.get_in(a, block)?, self.get_in(b, block)?);
        let (moving, fixed) = (self.affine(left, id)?, self.affine(right, id)?);
        if moving.step.is_zero() {
            return if fixed.step.is_zero() {
                None
            } else {
                self.solve_comparison(id, block, relation.swapped(), b, a)
            };
        }
        let is_own = fixed.step.is_zero() && self.loops.loop_of_value(self.body, a) == Some(id);
        let wrap = if is_own { self.wrap(a) } else { Wrap::default() };
        let mut exit = Exit { block, exact: None, max: None, distance: None };
        if relation.is_equality() {
            let distance = self.exprs.difference(left, right);
            let distance = self.affine(distance, id)?;
            if relation == IntPredicate::Eq {
                let zero = Expr::int(left.width(), 0);
                return self
                    .holds(IntPredicate::Ne, distance.step, zero, Some(id))
                    .then_some(Exit { max: Some(1), ..exit });
            }
            exit.distance = Some(distance);
            exit.exact = self.steps_to_zero(distance, id);
        } else if fixed.step.is_zero() {
            (exit.exact, exit.max) = self.steps_past(relation, moving, right, wrap.holds(relation.is_signed()), id);
        }
        let by_count = exit.exact.map(|count| self.bounds(count, false, Some(id)).1 as u64);
        exit.max = least(least(exit.max, by_count), self.steps_before_wrapping(moving, wrap, id));
        (exit.max.is_some() || exit.distance.is_some()).then_some(exit)
    }

    /// The first iteration in which `distance` is zero, if there is certain to be one.
    fn steps_to_zero(&mut self, distance: Affine, id: LoopId) -> Option<Expr> {
        let (width, step) = (distance.start.width(), distance.step.as_constant().filter(|&step| step != 0)?);
        let shift = step.trailing_zeros();
        if shift > 0 && self.trailing_zeros(distance.start) < shift {
            return None;
        }
        let inverse = ApInt::from_i64(width, step >> shift).multiplicative_inverse()?.to_i64()?;
        let scaled = self.exprs.scale(distance.start, inverse.wrapping_neg());
        Some(self.udiv(scaled, Expr::int(width, 1 << shift), Some(id)))
    }

    /// How many steps a value that cannot wrap has room for.
    fn steps_before_wrapping(&mut self, moving: Affine, wrap: Wrap, id: LoopId) -> Option<u64> {
        let signed = [true, false].into_iter().find(|&signed| wrap.holds(signed))?;
        let (step, start) = (self.bounds(moving.step, true, Some(id)), self.bounds(moving.start, signed, Some(id)));
        let (lowest, highest) = limits(moving.start.width(), signed);
        match step {
            (least @ 1.., _) => Some(((highest - start.0) / least + 1).min(u64::MAX.into()) as u64),
            (_, most @ ..0) => Some(((lowest - start.1) / most + 1).min(u64::MAX.into()) as u64),
            _ => None,
        }
    }

    /// The exact and the greatest number of iterations for which `moving` stands in the order `relation` to `limit`.
    fn steps_past(
        &mut self,
        relation: IntPredicate,
        moving: Affine,
        limit: Expr,
        cannot_wrap: bool,
        id: LoopId,
    ) -> (Option<Expr>, Option<u64>) {
        let (scope, signed, width) = (Some(id), relation.is_signed(), limit.width());
        let (start, mut limit) = (self.exprs.address(moving.start), self.exprs.address(limit));
        // A falling value is solved as the rising one that it mirrors.
        let direction = if relation.strict().signed() == IntPredicate::Slt { 1 } else { -1 };
        let mirror = |(low, high): (i128, i128)| if direction == 1 { (low, high) } else { (-high, -low) };
        let step = mirror(self.bounds(moving.step, true, scope));
        let (first, highest) = (mirror(self.bounds(start, signed, scope)).0, mirror(limits(width, signed)).1);
        let mut end = mirror(self.bounds(limit, signed, scope)).1;
        if relation != relation.strict() {
            (limit, end) = (limit.plus(direction), end + 1);
        }
        if step.0 < 1 || (end + step.1 - 1 > highest && !cannot_wrap) {
            return (None, None);
        }
        let max = u64::try_from(((end - first).max(0) + step.0 - 1) / step.0).ok();
        if end > highest || step.0 != step.1 {
            return (None, max);
        }
        let reached = self.extreme(relation.strict().swapped(), limit, start, scope);
        let gap = self.exprs.difference(reached, start);
        let (gap, stride) = (self.exprs.scale(gap, direction), Expr::int(width, step.0 as i64));
        let count = if step.0 == 1 || (self.bounds(gap, false, scope).1 + step.0 - 1) >> width == 0 {
            self.udiv(gap.plus(step.0 as i64 - 1), stride, scope)
        } else {
            let any = self.extreme(IntPredicate::Ult, gap, Expr::int(width, 1), scope);
            let rest = self.exprs.difference(gap, any);
            let more = self.udiv(rest, stride, scope);
            self.exprs.add(any, more)
        };
        (Some(count), max)
    }

    /// A value that is shifted in every iteration ends up zero, which the test may then fail.
    fn solve_shift(&mut self, id: LoopId, block: BlockId, relation: IntPredicate, a: Value, b: Value) -> Option<Exit> {
        let (body, limit) = (self.body, self.cx.as_int(b)?);
        let shifted = |value: Value| {
            let shift = value.as_inst().filter(|&it| matches!(body[it].opcode, Opcode::LShr | Opcode::Shl))?;
            self.cx.as_u64(body.operand(shift, 1)).filter(|&amount| amount > 0).map(|_| body.operand(shift, 0))
        };
        let phi = body.defined_by(shifted(a).unwrap_or(a), Opcode::Phi)?;
        let is_shifted = body.block_of(phi) == self.loops.header(id) && shifted(self.next_value(phi, id)?)? == phi;
        let stays_at_zero = lapidary_value_facts::fold::int_compare(relation, &ApInt::zero(limit.width()), &limit);
        (is_shifted && !stays_at_zero).then_some(Exit {
            block,
            exact: None,
            max: Some(limit.width().into()),
            distance: None,
        })
    }
}

/// The least and the greatest integer of `width` bits.
fn limits(width: u32, signed: bool) -> (i128, i128) {
    let lowest = if signed { -(1 << (width - 1)) } else { 0 };
    (lowest, lowest + (1 << width) - 1)
}
