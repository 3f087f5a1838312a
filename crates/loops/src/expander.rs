//! Turning expressions into instructions.

use lapidary_dominators::DominatorTree;
use lapidary_ir::{Body, Builder, Context, Flags, InstId, Opcode, Position, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Atom, Expr, Exprs, LoopId, Loops, Term};

/// How many values are remembered for one expression, and how many instructions behind one are checked for reuse.
const MAX_CHOICES: usize = 8;
const MAX_CHECKED: usize = 24;

/// The values that an analysis has seen.
#[derive(Default)]
pub(crate) struct Known {
    pub exprs: FxHashMap<Value, Expr>,
    /// The instructions that would differ from their expression if flags were dropped.
    pub rests_on_flags: FxHashSet<InstId>,
    /// The values of each expression, by its symbolic part.
    values: FxHashMap<Expr, SmallVec<[(Value, Expr); 1]>>,
    /// The pointers derived from each base.
    derived: FxHashMap<Value, SmallVec<[Expr; 2]>>,
    /// The values that are more than a variable.
    analyzed: FxHashSet<Value>,
}

impl Known {
    pub fn define(&mut self, value: Value, expr: Expr) {
        self.exprs.insert(value, expr);
        self.analyzed.insert(value);
        let values = self.values.entry(expr.symbolic()).or_default();
        if values.len() < MAX_CHOICES {
            values.push((value, expr));
        }
        if let Some(derived) = expr.base().map(|base| self.derived.entry(base).or_default())
            && derived.len() < 2 * MAX_CHOICES
        {
            derived.push(expr);
        }
    }

    /// The pointers with the base of `expr` and some of its terms, those with most first.
    fn prefixes(&self, exprs: &Exprs, expr: Expr) -> SmallVec<[Expr; 2]> {
        let mut prefixes = expr.base().and_then(|base| self.derived.get(&base)).cloned().unwrap_or_default();
        let is_part = |terms: &[Term]| !terms.is_empty() && terms.iter().all(|term| exprs.terms(expr).contains(term));
        prefixes.retain(|prefix| is_part(exprs.terms(*prefix)));
        prefixes.sort_by_key(|&prefix| std::cmp::Reverse(exprs.terms(prefix).len()));
        prefixes
    }

    pub fn cost(&self, exprs: &Exprs, expr: Expr) -> u32 {
        if let Some(values) = self.values.get(&expr.symbolic()).filter(|_| !exprs.terms(expr).is_empty()) {
            return u32::from(values.iter().all(|it| it.1 != expr));
        }
        let prefix = self.prefixes(exprs, expr).first().map_or(&[][..], |&prefix| exprs.terms(prefix));
        let of_atom = |atom| match atom {
            Atom::Value(..) => 0,
            Atom::Iteration(..) => 1,
            Atom::Extend(operand, signed) => self.cost(exprs, operand) + u32::from(signed),
            Atom::UDiv(a, b) | Atom::Extreme(_, a, b) => 2 + self.cost(exprs, a) + self.cost(exprs, b),
        };
        let of_term = |&term: &Term| {
            exprs.factors(term).map(|atom| 1 + of_atom(atom)).sum::<u32>()
                + u32::from(term.coefficient.unsigned_abs() != 1)
        };
        let terms: u32 = exprs.terms(expr).iter().filter(|term| !prefix.contains(term)).map(of_term).sum();
        (terms + u32::from(expr.base().is_some()) + u32::from(expr.constant() != 0)).saturating_sub(1)
    }
}

/// Emits code for the expressions of a [`ScalarEvolution`](crate::ScalarEvolution).
///
/// The code has no flags, so it is poison only if a value in the expression is. Each part goes into the outermost
/// preheader that it can, but a division that may trap stays where it was asked for.
pub struct Expander<'a> {
    /// The expressions, and arithmetic on them.
    pub exprs: Exprs,
    cx: &'a Context,
    loops: &'a Loops,
    dominators: &'a DominatorTree,
    known: Known,
    emitted: FxHashMap<Expr, SmallVec<[Value; 1]>>,
    frozen: FxHashMap<Value, Value>,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(
        cx: &'a Context,
        loops: &'a Loops,
        dominators: &'a DominatorTree,
        exprs: Exprs,
        known: Known,
    ) -> Self {
        Self { exprs, cx, loops, dominators, known, emitted: FxHashMap::default(), frozen: FxHashMap::default() }
    }

    /// Makes all later code, which `before` must dominate, read `value` through one `freeze`.
    pub fn freeze(&mut self, body: &mut Body, value: Value, before: InstId) {
        if !self.frozen.contains_key(&value) {
            let before = self.hoisted(body, before, |id| !self.loops.defines(body, id, value));
            let frozen = self.builder(body, before).unary(Opcode::Freeze, Flags::empty(), value);
            self.frozen.insert(value, frozen.into());
        }
    }

    /// A value for `expr` that is available at `before`, which is no phi or pad and where its variables are defined.
    ///
    /// `None` if it counts the iterations of a loop that has no preheader or does not hold `before`.
    pub fn expand(&mut self, body: &mut Body, mut expr: Expr, before: InstId) -> Option<Value> {
        let block = body.block_of(before);
        let is_countable = |id| self.loops.contains(id, block) && self.loops.preheader(body, id).is_some();
        if self.exprs.any_atom(expr, &mut |atom| matches!(atom, Atom::Iteration(id, _) if !is_countable(id))) {
            return None;
        }
        if self.exprs.values(expr).iter().any(|value| self.frozen.contains_key(value)) {
            expr = self.exprs.map_values(expr, &|value| self.frozen.get(&value).copied().unwrap_or(value));
        }
        Some(self.value(body, expr, before))
    }

    fn builder<'b>(&self, body: &'b mut Body, before: InstId) -> Builder<'b>
    where
        'a: 'b,
    {
        Builder::new(self.cx, body, Position::Before(before))
    }

    fn preheader_end(&self, body: &Body, id: LoopId) -> Option<InstId> {
        body.terminator(self.loops.preheader(body, id)?)
    }

    /// The end of the outermost preheader that is reached by leaving loops that `can_leave`.
    fn hoisted(&self, body: &Body, before: InstId, can_leave: impl Fn(LoopId) -> bool) -> InstId {
        let loops = self.loops.loops_around(body.block_of(before)).take(MAX_CHOICES).take_while(|&id| can_leave(id));
        loops.map_while(|id| self.preheader_end(body, id)).last().unwrap_or(before)
    }

    /// Whether `atom` keeps code from moving out of the loop.
    fn pins(&self, body: &Body, id: LoopId, atom: Atom) -> bool {
        self.loops.varies(body, id, atom)
            || matches!(atom, Atom::UDiv(_, divisor) if matches!(divisor.as_constant(), None | Some(0)))
    }

    fn value(&mut self, body: &mut Body, expr: Expr, before: InstId) -> Value {
        let ty = Type::int(expr.width());
        match (expr.base(), self.exprs.as_atom(expr)) {
            (None, _) if expr.as_constant().is_some() => return self.cx.int(ty, expr.constant()).into(),
            (Some(base), _) if expr.offset().is_zero() => return base,
            (_, Some(Atom::Value(value, _))) if body.type_of(self.cx, value) == ty => return value,
            _ => {}
        }
        self.reuse(body, expr, before).unwrap_or_else(|| {
            let before =
                self.hoisted(body, before, |id| !self.exprs.any_atom(expr, &mut |atom| self.pins(body, id, atom)));
            let value = self.compute(body, expr, before);
            self.emitted.entry(expr).or_default().push(value);
            value
        })
    }

    /// A value that is already there. If need be, it loses the flags that could make it poison where `expr` is not.
    fn reuse(&self, body: &mut Body, expr: Expr, before: InstId) -> Option<Value> {
        let is_available =
            |value: &Value| !body.is_erased(*value) && self.dominators.value_dominates(body, *value, before);
        if let Some(value) = self.emitted.get(&expr).and_then(|values| values.iter().copied().find(is_available)) {
            return Some(value);
        }
        let equal = self.known.values.get(&expr.symbolic())?.iter().filter(|it| it.1 == expr).map(|it| it.0);
        let (value, steps) =
            equal.filter(is_available).find_map(|value| Some((value, self.steps_behind(body, value, expr)?)))?;
        for inst in steps {
            body.operation_mut(inst).flags.remove(Flags::POISON);
        }
        Some(value)
    }

    /// The instructions that compute `value` from the variables of `expr`, if without flags they give just `expr`.
    fn steps_behind(&self, body: &Body, value: Value, expr: Expr) -> Option<SmallVec<[InstId; 8]>> {
        let variables = self.exprs.values(expr);
        let (mut steps, mut pending) = (SmallVec::new(), SmallVec::<[Value; 8]>::from_slice(&[value]));
        while let Some(value) = pending.pop() {
            let is_source = variables.contains(&value) || value.as_block().is_some() || self.cx.as_int(value).is_some();
            if is_source || value.as_inst().is_some_and(|inst| steps.contains(&inst)) {
                continue;
            }
            let inst = value.as_inst().filter(|_| self.known.analyzed.contains(&value) && steps.len() < MAX_CHECKED)?;
            // A call's attributes can make it poison too.
            if self.known.rests_on_flags.contains(&inst) || body[inst].opcode.is_call() || body.is_erased(inst) {
                return None;
            }
            steps.push(inst);
            pending.extend(body.operands(inst).iter().copied());
        }
        Some(steps)
    }

    fn compute(&mut self, body: &mut Body, expr: Expr, before: InstId) -> Value {
        if let Some(phi) = self.as_recurrence(body, expr, before) {
            return phi;
        }
        let similar = self.known.values.get(&expr.symbolic()).into_iter().flatten().map(|it| it.1);
        for part in similar
            .filter(|&part| !self.exprs.terms(part).is_empty())
            .chain(self.known.prefixes(&self.exprs, expr))
            .collect::<Vec<_>>()
        {
            if let Some(value) = self.reuse(body, part, before) {
                let rest = self.exprs.difference(expr, part);
                return self.add(body, value, rest, before);
            }
        }
        let terms = SmallVec::<[Term; 4]>::from_slice(self.exprs.terms(expr));
        let last = match (expr.base(), &terms[..]) {
            _ if expr.constant() != 0 => Expr::int(expr.width(), expr.constant()),
            (Some(_), _) => self.inner_part(body, expr, before).unwrap_or(expr.offset()),
            (None, &[term]) => return self.product(body, term, expr.width(), before),
            (None, _) => {
                let content = Expr::int(expr.width(), self.exprs.content(expr) as i64);
                if let Some(quotient) = self.exprs.divide(expr, content).filter(|_| content.constant() > 1) {
                    let value = self.value(body, quotient, before);
                    return self.scale(body, value, content, before);
                }
                let subtracted = terms.iter().min_by_key(|term| term.coefficient > 0).copied();
                self.inner_part(body, expr, before).unwrap_or_else(|| self.exprs.sum(expr.width(), subtracted))
            }
        };
        let first = self.exprs.add_scaled(expr, last, -1);
        let first = self.value(body, first, before);
        self.add(body, first, last, before)
    }

    /// The terms that cannot leave the loop at `before`, if there are others that can.
    fn inner_part(&mut self, body: &Body, expr: Expr, before: InstId) -> Option<Expr> {
        let id = self.loops.loop_of(body.block_of(before))?;
        let mut terms = SmallVec::<[Term; 4]>::from_slice(self.exprs.terms(expr));
        terms.retain(|term| self.exprs.any_atom_of(*term, &mut |atom| self.pins(body, id, atom)));
        (1..self.exprs.terms(expr).len()).contains(&terms.len()).then(|| self.exprs.sum(expr.width(), terms))
    }

    /// `value + amount`, for an integer or a pointer.
    fn add(&mut self, body: &mut Body, value: Value, amount: Expr, before: InstId) -> Value {
        let terms = self.exprs.terms(amount);
        if amount.is_zero() {
            value
        } else if body.type_of(self.cx, value).is_pointer() {
            let amount = self.value(body, amount, before);
            self.builder(body, before).gep(Flags::empty(), Type::I8, value, &[amount]).into()
        } else {
            let is_negated = !terms.is_empty()
                && terms.iter().all(|term| term.coefficient < 0 && term.coefficient > i64::from(i32::MIN));
            let (opcode, amount) =
                if is_negated { (Opcode::Sub, self.exprs.scale(amount, -1)) } else { (Opcode::Add, amount) };
            let amount = self.value(body, amount, before);
            self.builder(body, before).binary(opcode, Flags::empty(), value, amount).into()
        }
    }

    fn scale(&self, body: &mut Body, value: Value, factor: Expr, before: InstId) -> Value {
        scale(&mut self.builder(body, before), value, factor.constant())
    }

    fn product(&mut self, body: &mut Body, term: Term, width: u32, before: InstId) -> Value {
        let (coefficient, one) = (Expr::int(width, term.coefficient), Expr::int(width, 1));
        let mut unit = term;
        unit.coefficient = 1;
        let unit = self.exprs.sum(width, [unit]);
        if coefficient != one {
            let value = self.value(body, unit, before);
            return self.scale(body, value, coefficient, before);
        }
        let first = self.exprs.factors(term).next().expect("a term has a factor");
        let (_, others) = self.exprs.collect(unit, first);
        if others == one {
            return self.atom(body, first, width, before);
        }
        let first = self.exprs.atom(first, width);
        let (a, b) = (self.value(body, others, before), self.value(body, first, before));
        self.builder(body, before).binary(Opcode::Mul, Flags::empty(), a, b).into()
    }

    fn atom(&mut self, body: &mut Body, atom: Atom, width: u32, before: InstId) -> Value {
        let mut operands = |a, b| (self.value(body, a, before), self.value(body, b, before));
        let (value, signed) = match atom {
            Atom::Value(value, _) => (value, false),
            Atom::Iteration(id, 1) => return self.phi(body, id, Expr::int(width, 0), Expr::int(width, 1)),
            Atom::Iteration(id, order) => {
                let step = self.exprs.atom(Atom::Iteration(id, order - 1), width);
                return self.phi(body, id, Expr::int(width, 0), step);
            }
            Atom::Extend(operand, signed) => (self.value(body, operand, before), signed),
            Atom::UDiv(a, b) => {
                let shift =
                    b.as_unsigned().filter(|it| it.is_power_of_two()).map(|it| Expr::int(b.width(), it.ilog2().into()));
                let (a, b) = operands(a, shift.unwrap_or(b));
                let opcode = if shift.is_some() { Opcode::LShr } else { Opcode::UDiv };
                (self.builder(body, before).binary(opcode, Flags::empty(), a, b).into(), false)
            }
            Atom::Extreme(order, a, b) => {
                let (a, b) = operands(a, b);
                let mut build = self.builder(body, before);
                let is_first = build.icmp(order, a, b);
                (build.select(is_first, a, b).into(), false)
            }
        };
        resize(&mut self.builder(body, before), value, width, signed)
    }

    /// A new phi for `expr`, if it is affine in the loop at `before`.
    fn as_recurrence(&mut self, body: &mut Body, expr: Expr, before: InstId) -> Option<Value> {
        let id = self.loops.loop_of(body.block_of(before))?;
        let (start, step) = self.exprs.collect(expr, Atom::Iteration(id, 1));
        let can_leave = |part| !self.exprs.any_atom(part, &mut |atom| self.pins(body, id, atom));
        let is_new = !self.known.values.contains_key(&expr.symbolic());
        (is_new && !step.is_zero() && can_leave(start) && can_leave(step)).then(|| self.phi(body, id, start, step))
    }

    fn phi(&mut self, body: &mut Body, id: LoopId, start: Expr, step: Expr) -> Value {
        let entry = self.preheader_end(body, id).expect("`expand` checked for a preheader");
        let (header, preheader) = (self.loops.header(id), body.block_of(entry));
        let start = self.value(body, start, entry);
        let ty = body.type_of(self.cx, start);
        let phi = Builder::new(self.cx, body, Position::Start(header)).phi(ty, &[(start, preheader)]);
        let mut next_in = FxHashMap::default();
        for latch in self.loops.latches(body, id).collect::<Vec<_>>() {
            let end = body.terminator(latch).expect("a latch ends with a branch");
            let next = *next_in.entry(latch).or_insert_with(|| self.add(body, phi.into(), step, end));
            body.add_incoming(phi, next, latch);
        }
        phi.into()
    }
}

/// Emits `value × factor`, as a shift or a negation where that does.
pub fn scale(build: &mut Builder<'_>, value: Value, factor: i64) -> Value {
    let (cx, ty) = (build.cx, build.body.type_of(build.cx, value));
    match factor {
        1 => value,
        -1 => build.binary(Opcode::Sub, Flags::empty(), cx.int(ty, 0), value).into(),
        2.. if factor.count_ones() == 1 => {
            build.binary(Opcode::Shl, Flags::empty(), value, cx.int(ty, factor.ilog2().into())).into()
        }
        _ => build.binary(Opcode::Mul, Flags::empty(), value, cx.int(ty, factor)).into(),
    }
}

/// Emits the integer `value`, or the address of a pointer, at `width` bits.
pub fn resize(build: &mut Builder<'_>, value: Value, width: u32, signed: bool) -> Value {
    let opcode = match build.body.type_of(build.cx, value).int_width() {
        None => Opcode::PtrToInt,
        Some(own) if own == width => return value,
        Some(own) if own > width => Opcode::Trunc,
        Some(_) if signed => Opcode::SExt,
        Some(_) => Opcode::ZExt,
    };
    build.cast(opcode, Flags::empty(), value, Type::int(width)).into()
}
