//! Phis that advance by a step in each iteration, and whether they can wrap.

use lapidary_ir::{Flags, InstId, Opcode, Value};

use super::ScalarEvolution;
use crate::{Atom, Expr, LoopId};

/// How many instructions are searched for the way from a phi to its next value.
const MAX_SEARCH: u32 = 48;
/// The highest order of a recurrence whose step is itself a recurrence.
pub(crate) const MAX_ORDER: u32 = 3;
/// A phi with more entries is taken as it is, unless it heads a loop.
const MAX_MERGED: usize = 8;

/// `start + step × iteration`, where neither part changes in the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    /// The value in the first iteration.
    pub start: Expr,
    /// What each iteration adds.
    pub step: Expr,
}

/// The readings under which an affine value moves by exactly its step, taken as a signed number, until it is poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wrap {
    /// It never passes between the largest and the smallest signed number.
    pub no_signed: bool,
    /// It never passes between zero and the largest unsigned number.
    pub no_unsigned: bool,
}

impl Wrap {
    const NEVER: Self = Self { no_signed: true, no_unsigned: true };

    /// Whether it does not wrap under this reading.
    pub fn holds(self, signed: bool) -> bool {
        if signed { self.no_signed } else { self.no_unsigned }
    }

    fn and(self, other: Self) -> Self {
        Self { no_signed: self.no_signed && other.no_signed, no_unsigned: self.no_unsigned && other.no_unsigned }
    }
}

impl ScalarEvolution<'_> {
    /// `expr` as a start and a step in the loop. The step of an invariant is zero.
    pub fn affine(&mut self, expr: Expr, id: LoopId) -> Option<Affine> {
        let (start, step) = self.exprs.collect(expr, Atom::Iteration(id, 1));
        (self.is_invariant(start, id) && self.is_invariant(step, id)).then_some(Affine { start, step })
    }

    /// `start` plus the sum of `step` over the iterations so far.
    pub fn recurrence(&mut self, start: Expr, mut step: Expr, id: LoopId) -> Option<Expr> {
        let mut sum = start;
        for order in (0..MAX_ORDER).rev() {
            let mut coefficient = step;
            if order > 0 {
                (step, coefficient) = self.exprs.collect(step, Atom::Iteration(id, order));
            }
            if !coefficient.is_zero() {
                let count = self.exprs.atom(Atom::Iteration(id, order + 1), start.width());
                let added = self.exprs.multiply(coefficient, count).filter(|_| self.is_invariant(coefficient, id))?;
                sum = self.exprs.add(sum, added);
            }
        }
        Some(sum)
    }

    /// The one value that `phi` takes on all edges from inside the loop, or on all from outside.
    fn only_incoming(&self, phi: InstId, id: LoopId, inside: bool) -> Option<Value> {
        let mut entries = self.body.incoming(phi).filter(|entry| self.loops.contains(id, entry.1) == inside);
        let (first, _) = entries.next()?;
        entries.all(|entry| entry.0 == first).then_some(first)
    }

    pub(super) fn entry_value(&self, phi: InstId, id: LoopId) -> Option<Value> {
        self.only_incoming(phi, id, false)
    }

    pub(super) fn next_value(&self, phi: InstId, id: LoopId) -> Option<Value> {
        self.only_incoming(phi, id, true)
    }

    pub(super) fn analyze_phi(&mut self, phi: InstId) -> Option<Expr> {
        let block = self.body.block_of(phi);
        let Some(id) = self.loops.headed_by(block) else { return self.analyze_merge(phi) };
        if self.focus.is_some_and(|focus| focus != id) {
            return None;
        }
        let (entry, next) = (self.entry_value(phi, id)?, self.next_value(phi, id)?);
        let Some((step, mut wrap)) = self.advance(phi, next, id, &mut 0) else {
            return self.analyze_trailing(entry, next, id);
        };
        let start = self.get_in(entry, block)?;
        let expr = self.recurrence(start, step, id)?;
        if self.is_invariant(step, id) {
            let is_rising = wrap.no_signed && !wrap.no_unsigned && self.is_non_negative(step, Some(id));
            wrap.no_unsigned |= is_rising && self.is_non_negative(start, Some(id));
            self.wraps.insert(phi.into(), wrap);
        }
        Some(expr)
    }

    /// A phi that merges equal expressions. Those that close a loop or an irreducible cycle are taken as they are.
    fn analyze_merge(&mut self, phi: InstId) -> Option<Expr> {
        let block = self.body.block_of(phi);
        let is_forward = |from| self.loops.rank(from).is_some() && self.loops.rank(from) < self.loops.rank(block);
        let is_plain = |(value, from)| is_forward(from) && !self.has_left_its_loop(value, block);
        if !self.trusts_flags(block)
            || self.body.operands(phi).len() > 2 * MAX_MERGED
            || !self.body.incoming(phi).all(is_plain)
        {
            return None;
        }
        let mut exprs = self.body.incoming(phi).map(|(value, _)| self.get(value));
        let first = exprs.next()??;
        let is_same = exprs.all(|other| other == Some(first));
        // The result of an `invoke` may reach the phi without being available in its block.
        let is_available = |&value: &Value| self.dominators.value_dominates_block(self.body, value, block);
        (is_same && self.exprs.values(first).iter().all(is_available)).then_some(first)
    }

    /// A phi that is one iteration behind a recurrence, and starts one step before it.
    fn analyze_trailing(&mut self, entry: Value, next: Value, id: LoopId) -> Option<Expr> {
        let header = self.loops.header(id);
        self.body.defined_by(next, Opcode::Phi).filter(|&leader| self.body.block_of(leader) == header)?;
        let leader = self.get(next)?;
        let Affine { start, step } = self.affine(leader, id)?;
        (self.exprs.add_scaled(start, step, -1) == self.get_in(entry, header)?)
            .then(|| self.exprs.add_scaled(leader, step, -1))
    }

    /// How far `value` is ahead of `phi`, if it is computed from it by sums alone.
    fn advance(&mut self, phi: InstId, value: Value, id: LoopId, searched: &mut u32) -> Option<(Expr, Wrap)> {
        if value == phi {
            return Some((Expr::int(self.width_of(self.body[phi].ty)?, 0), Wrap::NEVER));
        }
        *searched += 1;
        let inst = value.as_inst().filter(|_| self.loops.loop_of_value(self.body, value) == Some(id))?;
        let operands = self.body.operands(inst);
        let choices = match self.body[inst].opcode {
            _ if *searched > MAX_SEARCH || self.depth >= super::MAX_DEPTH => return None,
            Opcode::Add | Opcode::Or => 2,
            Opcode::Sub | Opcode::Gep => 1,
            Opcode::Phi if self.body.block_of(inst) != self.body.block_of(phi) => {
                let mut ways = self.body.incoming(inst).map(|(value, _)| self.advance(phi, value, id, searched));
                let first = ways.next()??;
                return ways
                    .try_fold(first, |all, way| way.filter(|way| way.0 == all.0).map(|way| (all.0, all.1.and(way.1))));
            }
            _ => return None,
        };
        let is_variable = |&operand: &Value| self.loops.defines(self.body, id, operand);
        if self.focus.is_some() && operands.iter().filter(|operand| is_variable(operand)).count() > 1 {
            return None;
        }
        let (index, (before, wrap)) =
            (0..choices).find_map(|index| Some((index, self.advance(phi, operands[index], id, searched)?)))?;
        let delta = self.delta(inst, index)?;
        let step = self.exprs.add(before, delta);
        let fits = before.is_zero()
            || matches!((before.as_constant(), delta.as_constant()), (Some(a), Some(b)) if a.checked_add(b) == step.as_constant());
        Some((step, if fits { wrap.and(self.wrap_of_sum(inst, delta, id)) } else { Wrap::default() }))
    }

    /// What the flags of `inst` say about adding `delta`.
    fn wrap_of_sum(&mut self, inst: InstId, delta: Expr, id: LoopId) -> Wrap {
        let flags = self.body[inst].flags;
        let (nsw, nuw) =
            (flags.intersects(Flags::NSW | Flags::DISJOINT), flags.intersects(Flags::NUW | Flags::DISJOINT));
        if !self.is_invariant(delta, id) {
            return Wrap::default();
        }
        if self.body[inst].opcode == Opcode::Sub {
            let subtracted = self.exprs.scale(delta, -1);
            let is_plain = (nsw || nuw) && self.is_non_negative(subtracted, Some(id));
            return Wrap { no_signed: nsw && is_plain, no_unsigned: nuw && is_plain };
        }
        // Several offsets of a `getelementptr` add up without signed overflow only under `nusw`.
        Wrap {
            no_signed: nsw,
            no_unsigned: flags.contains(Flags::NUSW) || nuw && self.is_non_negative(delta, Some(id)),
        }
    }

    /// What flags promise about `value`, which is affine in its loop.
    pub fn wrap(&mut self, mut value: Value) -> Wrap {
        let mut wrap = Wrap::NEVER;
        let Some(id) = self.loops.loop_of_value(self.body, value) else { return Wrap::default() };
        for _ in 0..MAX_MERGED {
            let Some(inst) = value.as_inst().filter(|_| self.loops.loop_of_value(self.body, value) == Some(id)) else {
                break;
            };
            self.get(value);
            if let Some(&of_phi) = self.wraps.get(&value) {
                return wrap.and(of_phi);
            }
            let is_sum = matches!(self.body[inst].opcode, Opcode::Add | Opcode::Sub | Opcode::Or | Opcode::Gep);
            let is_variable = |&operand: &Value| is_sum && self.loops.defines(self.body, id, operand);
            let Some(index) = self.body.operands(inst).iter().position(is_variable) else { break };
            let Some(delta) = self.delta(inst, index) else { break };
            wrap = wrap.and(self.wrap_of_sum(inst, delta, id));
            value = self.body.operand(inst, index);
        }
        Wrap::default()
    }
}
