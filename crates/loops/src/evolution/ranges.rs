//! Bounds on expressions, and the simplifications that they allow.
//!
//! A `scope` is a loop whose entry conditions may be assumed.

use std::rc::Rc;

use lapidary_ir::{ApInt, Constant, IntPredicate, Opcode, Value};
use lapidary_value_facts::ConstantRange;
use smallvec::SmallVec;

use super::ScalarEvolution;
use crate::{Atom, Expr, LoopId, Term};

/// How many dominators of a header are searched for conditions, and how many conditions are kept.
const MAX_GUARDS: usize = 16;

/// A comparison that holds when a loop is entered.
#[derive(Clone, Copy)]
pub(super) struct Guard(IntPredicate, Expr, Expr);

/// Bounds on a whole number, both inclusive.
type Interval = (i128, i128);

fn interval(range: &ConstantRange, signed: bool) -> Interval {
    let read = |bound: ApInt| if signed { bound.to_i128().unwrap_or(0) } else { bound.low_u64().into() };
    let (low, high) =
        if signed { (range.signed_min(), range.signed_max()) } else { (range.unsigned_min(), range.unsigned_max()) };
    let (low, high) = (read(low), read(high));
    (low.min(high), low.max(high))
}

fn multiply(a: Interval, b: Interval) -> Option<Interval> {
    let corners = [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
    Some((corners.into_iter().min()?, corners.into_iter().max()?))
}

/// The width that `atom` has by itself. Counts and extensions are whole numbers, and have none.
fn own_width(atom: Atom) -> Option<u32> {
    match atom {
        Atom::Value(_, width) => Some(width),
        Atom::UDiv(a, _) | Atom::Extreme(_, a, _) => Some(a.width()),
        Atom::Iteration(..) | Atom::Extend(..) => None,
    }
}

/// An expression computed on whole numbers.
struct Lifted {
    interval: Interval,
    /// For each atom with a width of its own, that atom and whether it was read as signed.
    readings: SmallVec<[(Atom, Expr, bool); 2]>,
}

impl ScalarEvolution<'_> {
    /// The values that `expr` can have in the loop `scope`, or anywhere.
    pub fn range(&mut self, expr: Expr, scope: Option<LoopId>) -> ConstantRange {
        let (expr, width) = (self.exprs.address(expr), expr.width());
        if let Some(constant) = expr.as_constant() {
            return ConstantRange::single(ApInt::from_i64(width, constant));
        }
        if let Some(range) = self.ranges.get(&(expr, scope)) {
            return range.clone();
        }
        if self.depth >= 2 * super::MAX_DEPTH {
            return ConstantRange::full(width);
        }
        self.depth += 1;
        let guards = scope.map(|id| self.guards(id)).unwrap_or_default();
        // Guards can refer to one another.
        self.ranges.insert((expr, scope), ConstantRange::full(width));
        let mut range = self.range_by_form(expr, scope);
        for &Guard(relation, left, right) in guards.iter().filter(|guard| guard.1.symbolic() == expr.symbolic()) {
            let allowed = ConstantRange::allowed_region(relation, &self.range(right, scope));
            let shift = ApInt::from_i64(width, expr.constant().wrapping_sub(left.constant()));
            let narrowed = range.intersect(&allowed.add(&ConstantRange::single(shift)));
            // An empty range means that the loop is never entered, which is of no use here.
            range = if narrowed.is_empty() { range } else { narrowed };
        }
        self.depth -= 1;
        self.ranges.insert((expr, scope), range.clone());
        range
    }

    fn range_by_form(&mut self, expr: Expr, scope: Option<LoopId>) -> ConstantRange {
        let width = expr.width();
        let bounds = match self.exprs.as_atom(expr).filter(|&atom| own_width(atom) == Some(width)) {
            Some(Atom::Value(value, _)) if self.body.type_of(self.cx, value).is_integer() => {
                let range = self.facts().range(value, false);
                return if range.is_empty() { ConstantRange::full(width) } else { range };
            }
            Some(Atom::UDiv(a, b)) => {
                let (a, b) = (self.bounds(a, false, scope), self.bounds(b, false, scope));
                Some((a.0 / b.1.max(1), a.1 / b.0.max(1)))
            }
            Some(Atom::Extreme(order, a, b)) => {
                let (a, b) = (self.bounds(a, order.is_signed(), scope), self.bounds(b, order.is_signed(), scope));
                let pick = if order.signed() == IntPredicate::Sgt { i128::max } else { i128::min };
                Some((pick(a.0, b.0), pick(a.1, b.1)))
            }
            Some(_) => None,
            None => self.lift(expr, false, scope).map(|lifted| lifted.interval),
        };
        match bounds.filter(|&(low, high)| high.checked_sub(low).is_some_and(|span| span < (1 << width) - 1)) {
            Some((low, high)) => {
                ConstantRange::new(ApInt::from_i128(width, low), ApInt::from_i128(width, high).add_i64(1))
            }
            None => ConstantRange::full(width),
        }
    }

    /// The least and the greatest value of `expr`, read as signed or unsigned.
    pub fn bounds(&mut self, expr: Expr, signed: bool, scope: Option<LoopId>) -> (i128, i128) {
        interval(&self.range(expr, scope), signed)
    }

    pub(super) fn is_non_negative(&mut self, expr: Expr, scope: Option<LoopId>) -> bool {
        self.bounds(expr, true, scope).0 >= 0
    }

    /// Evaluates `expr` without wrapping. Each atom is read as whichever of signed and unsigned bounds it better.
    fn lift(&mut self, expr: Expr, prefer_signed: bool, scope: Option<LoopId>) -> Option<Lifted> {
        let mut lifted =
            Lifted { interval: (expr.constant().into(), expr.constant().into()), readings: SmallVec::new() };
        for term in SmallVec::<[Term; 4]>::from_slice(self.exprs.terms(expr)) {
            let mut product = (term.coefficient.into(), term.coefficient.into());
            for atom in self.exprs.factors(term).collect::<SmallVec<[Atom; 2]>>() {
                let factor = match (atom, own_width(atom)) {
                    (Atom::Iteration(id, 1), _) => (0, self.trip_count(id).max?.into()),
                    (Atom::Extend(operand, signed), _) => self.bounds(operand, signed, scope),
                    (_, width) => {
                        let whole = self.exprs.atom(atom, width?);
                        let range = self.range(whole, scope);
                        let (signed, unsigned) = (interval(&range, true), interval(&range, false));
                        let order = (signed.1 - signed.0).cmp(&(unsigned.1 - unsigned.0));
                        let is_signed = signed.0 < 0 && (order.is_lt() || order.is_eq() && prefer_signed);
                        lifted.readings.push((atom, whole, is_signed));
                        if is_signed { signed } else { unsigned }
                    }
                };
                product = multiply(product, factor)?;
            }
            lifted.interval = (lifted.interval.0.checked_add(product.0)?, lifted.interval.1.checked_add(product.1)?);
        }
        Some(lifted)
    }

    /// `expr` at `width` bits: truncated, or extended as `signed` says.
    pub fn extend(&mut self, expr: Expr, signed: bool, width: u32, scope: Option<LoopId>) -> Expr {
        let expr = self.exprs.address(expr);
        if expr.width() >= width || expr.as_constant().is_some() {
            return self.exprs.atom(Atom::Extend(expr, signed), width);
        }
        self.distribute_extension(expr, signed, width, scope).unwrap_or_else(|| {
            let signed = signed && !self.is_non_negative(expr, scope);
            self.exprs.atom(Atom::Extend(expr, signed), width)
        })
    }

    /// The extension of `expr` term by term, if bounds show that it wraps the same number of times for all inputs.
    pub(super) fn distribute_extension(
        &mut self,
        expr: Expr,
        signed: bool,
        width: u32,
        scope: Option<LoopId>,
    ) -> Option<Expr> {
        let Lifted { interval: (low, high), readings } = self.lift(expr, signed, scope)?;
        let bias = if signed { 1 << (expr.width() - 1) } else { 0 };
        let turns = low.checked_add(bias)? >> expr.width();
        if high.checked_add(bias)? >> expr.width() != turns {
            return None;
        }
        let wide = self.exprs.rebuild(expr, width, &mut |exprs, atom| {
            let reading = readings.iter().find(|reading| reading.0 == atom);
            exprs.atom(reading.map_or(atom, |&(_, whole, signed)| Atom::Extend(whole, signed)), width)
        })?;
        Some(wide.plus(((turns << expr.width()) as i64).wrapping_neg()))
    }

    /// How many low bits of `expr` are known to be zero.
    pub fn trailing_zeros(&self, expr: Expr) -> u32 {
        let of_atom = |atom| match atom {
            Atom::Value(value, _) => self.facts().known_bits(value).min_trailing_zeros(),
            Atom::Extend(operand, _) => self.trailing_zeros(operand),
            _ => 0,
        };
        let of_term =
            |&term: &Term| term.coefficient.trailing_zeros() + self.exprs.factors(term).map(of_atom).sum::<u32>();
        let of_rest = if expr.base().is_some() { 0 } else { expr.constant().trailing_zeros().min(expr.width()) };
        self.exprs.terms(expr).iter().map(of_term).fold(of_rest, u32::min)
    }

    /// The unsigned quotient of `a` and `b`.
    pub fn udiv(&mut self, a: Expr, b: Expr, scope: Option<LoopId>) -> Expr {
        let width = a.width();
        match (a.as_unsigned(), b.as_unsigned()) {
            (_, Some(1)) => return a,
            (Some(a), Some(b @ 1..)) => return Expr::int(width, (a / b) as i64),
            _ => {}
        }
        if let (Some(divisor), Some(quotient)) = (b.as_unsigned(), self.exprs.divide(a, b))
            && self.bounds(quotient, false, scope).1.checked_mul(divisor.into()).is_some_and(|most| most >> width == 0)
        {
            return quotient;
        }
        self.exprs.atom(Atom::UDiv(a, b), width)
    }

    /// `a` if it stands in the strict relation `order` to `b`, or else `b`.
    pub fn extreme(&mut self, order: IntPredicate, a: Expr, b: Expr, scope: Option<LoopId>) -> Expr {
        if self.holds(order.non_strict(), a, b, scope) {
            a
        } else if self.holds(order.non_strict(), b, a, scope) {
            b
        } else {
            let width = a.width();
            self.exprs.atom(Atom::Extreme(order, a, b), width)
        }
    }

    /// Whether `a` is known to stand in `relation` to `b`.
    pub fn holds(&mut self, relation: IntPredicate, a: Expr, b: Expr, scope: Option<LoopId>) -> bool {
        let (a, b) = (self.exprs.address(a), self.exprs.address(b));
        if a == b {
            return relation.holds(std::cmp::Ordering::Equal);
        }
        if let Some(answer) = self.range(a, scope).compare(relation, &self.range(b, scope)) {
            return answer;
        }
        // Where `x < y` holds, neither `x + 1` nor `y - 1` wraps.
        let step = if relation.signed() == IntPredicate::Sle { 1 } else { -1 };
        let implies = |&Guard(known, x, y): &Guard| {
            let is_strict = !known.is_equality() && known == known.strict();
            let is_weaker = is_strict && relation == known.non_strict();
            ((x, y) == (a, b) && (known == relation || is_weaker || is_strict && relation == IntPredicate::Ne))
                || (is_weaker && ((x.plus(step), y) == (a, b) || (x, y.plus(-step)) == (a, b)))
        };
        scope.is_some_and(|id| self.guards(id).iter().any(implies))
    }

    /// The comparisons on the branches that lead to the loop, each in both directions.
    fn guards(&mut self, id: LoopId) -> Rc<[Guard]> {
        if let Some(guards) = self.guards.get(&id) {
            return guards.clone();
        }
        self.guards.insert(id, Rc::default());
        let (body, dominators, header) = (self.body, self.dominators, self.loops.header(id));
        let mut conditions: Vec<(Value, bool)> = Vec::new();
        for (to, from) in dominators.ancestors(header).zip(dominators.ancestors(header).skip(1)).take(MAX_GUARDS) {
            let branch = body.terminator(from).filter(|&branch| body[branch].opcode == Opcode::CondBr);
            if let Some(branch) = branch.filter(|_| dominators.edge_dominates(from, to, to)) {
                conditions.push((body.operand(branch, 0), body.operand(branch, 1) == to));
            }
        }
        let (mut guards, mut at) = (Vec::new(), 0);
        while let Some(&(condition, holds)) = conditions.get(at).filter(|_| at < MAX_GUARDS) {
            at += 1;
            conditions.extend(self.conjuncts(condition, holds).into_iter().flatten().map(|part| (part, holds)));
            if let Some(compare) = body.defined_by(condition, Opcode::ICmp)
                && let Some(relation) = body[compare].int_predicate()
                && let Some(a) = self.get_in(body.operand(compare, 0), header)
                && let Some(b) = self.get_in(body.operand(compare, 1), header)
            {
                let relation = if holds { relation } else { relation.inverse() };
                let (a, b) = (self.exprs.address(a), self.exprs.address(b));
                guards.extend([Guard(relation, a, b), Guard(relation.swapped(), b, a)]);
            }
        }
        // What was bounded meanwhile had to do without them.
        if self.focus.is_some() {
            self.ranges.clear();
        }
        self.guards.entry(id).insert_entry(guards.into()).get().clone()
    }

    /// Two conditions that both have the truth value `holds` whenever `condition` has.
    pub(super) fn conjuncts(&self, condition: Value, holds: bool) -> Option<[Value; 2]> {
        let inst = condition.as_inst()?;
        match (self.body[inst].opcode, self.body.operands(inst), holds) {
            (Opcode::And, &[a, b], true) | (Opcode::Or, &[a, b], false) => Some([a, b]),
            (Opcode::Select, &[a, b, other], true) if other == Constant::FALSE => Some([a, b]),
            (Opcode::Select, &[a, other, b], false) if other == Constant::TRUE => Some([a, b]),
            _ => None,
        }
    }
}
