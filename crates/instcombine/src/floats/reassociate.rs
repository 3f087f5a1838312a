//! Algebra that rounds differently, and so needs `reassoc`.

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApFloat, Flags, InstId, Intrinsic as I, Value};
use smallvec::SmallVec;

use super::REGROUP;
use crate::Combiner;
use crate::combiner::tree::{Def::*, Tree, either_order, t};

/// A sum as multiples of values, and a constant.
struct Terms {
    multiples: SmallVec<[(Value, ApFloat); 4]>,
    constant: ApFloat,
    /// How many instructions would die with the sum.
    dying: usize,
    /// How many terms were merged into others.
    merged: usize,
}

impl Terms {
    fn add(&mut self, c: &Combiner, value: Value, factor: ApFloat, depth: u32, dies: bool) {
        let dies = dies && (depth == 0 || c.has_one_use(value));
        let parts: &[(Value, ApFloat)] = match c.def(value) {
            Num(number) => {
                self.merged += usize::from(!self.constant.is_zero());
                return self.constant = self.constant + number * factor;
            }
            _ if depth > 2 => &[],
            Op(FAdd, &[a, b]) if depth < 2 => &[(a, factor), (b, factor)],
            Op(FSub, &[a, b]) if depth < 2 || a.is_constant() => &[(a, factor), (b, -factor)],
            Op(FNeg, &[a]) => &[(a, -factor)],
            Op(FMul, &[a, b]) if let Num(number) = c.def(b) => &[(a, factor * number)],
            _ => &[],
        };
        self.dying += usize::from(dies && !parts.is_empty());
        let is_scaled = c.defined_by(value, FMul).is_some();
        parts.iter().for_each(|&(part, factor)| self.add(c, part, factor, if is_scaled { 3 } else { depth + 1 }, dies));
        match self.multiples.iter_mut().find(|term| term.0 == value) {
            _ if !parts.is_empty() => {}
            Some(term) => (term.1, self.merged) = (term.1 + factor, self.merged + 1),
            None => self.multiples.push((value, factor)),
        }
    }

    /// The sum, and how many instructions it takes.
    fn rebuild(mut self) -> (Tree, usize) {
        self.multiples.retain(|term| !term.1.is_zero());
        self.multiples.sort_by_key(|term| term.1.is_exactly(-1.0));
        let scaled = self.multiples.iter().map(|&(value, factor)| match factor.abs().is_exactly(1.0) {
            true => (t(value), factor.is_negative(), 0),
            false => (t(value) * factor, false, 1),
        });
        let constant = (!self.constant.is_zero()).then(|| (t(self.constant), false, 0));
        let mut terms = constant.into_iter().chain(scaled);
        let Some((first, is_negated, cost)) = terms.next() else { return (t(0.0), 0) };
        let first = if is_negated { (-first, 1) } else { (first, cost) };
        terms.fold(first, |(sum, total), (term, is_negated, cost)| {
            (if is_negated { sum - term } else { sum + term }, total + cost + 1)
        })
    }
}

pub(super) fn sum(c: &Combiner, inst: InstId) -> Option<Tree> {
    let format = c.format(inst).filter(|_| c.has(inst, REGROUP))?;
    let mut terms = Terms { multiples: SmallVec::new(), constant: ApFloat::zero(format), dying: 0, merged: 0 };
    terms.add(c, inst.into(), ApFloat::one(format), 0, true);
    let is_finite = terms.constant.is_finite() && terms.multiples.iter().all(|term| term.1.is_finite());
    let (merged, dying, (tree, cost)) = (terms.merged, terms.dying, terms.rebuild());
    if is_finite && merged > 0 && (cost < dying || cost == 1) {
        return Some(tree);
    }
    let ([x, y], opcode) = (c.args(inst), c[inst].opcode);
    let factored = match (c.sole_def(x), c.sole_def(y)) {
        (Op(FDiv, &[a, z]), Op(FDiv, &[b, same])) if z == same => Some(t(a).op(opcode, b) / z),
        (Op(FMul, &[a, b]), Op(FMul, _)) => {
            either_order([a, b], |a, z| Some(t(a).op(opcode, c.facts().other_operand(y, FMul, z)?) * z))
        }
        (Op(FSub, &[a, b]), _) if opcode == FSub && !a.is_constant() => Some(t(a) - (t(b) + y)),
        (Intr(I::VectorReduceFadd, &[a, first]), Intr(I::VectorReduceFadd, &[b, second]))
            if opcode == FSub && c.type_of(first) == c.type_of(second) =>
        {
            Some(t(a).call_with(I::VectorReduceFadd, t(first) - second) - b)
        }
        _ => None,
    };
    factored.or_else(|| {
        either_order([x, y], |x, y| {
            (opcode == FAdd)
                .then(|| interpolation(c, x, y).or_else(|| square(c, x, y)).or_else(|| into_reduction(c, x, y)))?
        })
    })
}

/// `a * (1 - z) + b * z`
fn interpolation(c: &Combiner, x: Value, y: Value) -> Option<Tree> {
    let (Op(FMul, &[p, q]), Op(FMul, _)) = (c.sole_def(x), c.sole_def(y)) else { return None };
    either_order([p, q], |a, rest| {
        let Op(FSub, &[one, z]) = c.sole_def(rest) else { return None };
        let b = c.facts().other_operand(y, FMul, z).filter(|_| c.is_number(one, 1.0))?;
        Some(t(a) + t(z) * (t(b) - a))
    })
}

/// `a * a + (2 * a + b) * b`, or `(a * a + b * b) + 2 * a * b`
fn square(c: &Combiner, x: Value, y: Value) -> Option<Tree> {
    let root = |value| c.matches(value, FMul).filter(|&[a, b]| a == b && c.has_one_use(value)).map(|[a, _]| a);
    let halved = |value| c.matches(value, FMul).filter(|&[_, two]| c.is_number(two, 2.0)).map(|[a, _]| a);
    let factors = c.matches(y, FMul).filter(|_| c.has_one_use(y))?;
    let (a, b) = either_order(factors, |first, b| match c.sole_def(x) {
        Op(FAdd, &[p, q]) => either_order([root(p)?, root(q)?], |a, other| {
            let is_doubled = halved(y).and_then(|product| c.facts().other_operand(product, FMul, a)) == Some(other);
            (is_doubled || halved(first) == Some(a) && b == other).then_some((a, other))
        }),
        _ => (halved(c.facts().other_operand(first, FAdd, b)?)? == root(x)?).then_some((root(x)?, b)),
    })?;
    Some(Tree::new(crate::combiner::tree::Kind::Square, [t(a) + b]))
}

fn into_reduction(c: &Combiner, x: Value, y: Value) -> Option<Tree> {
    let Intr(I::VectorReduceFadd, &[start, vector]) = c.sole_def(x) else { return None };
    let Num(number) = c.def(start) else { return None };
    let start = if number.is_zero() { t(y) } else { y.is_constant().then(|| t(start) + y)? };
    Some(start.call_with(I::VectorReduceFadd, vector))
}

pub(super) fn product(c: &Combiner, inst: InstId) -> Option<Tree> {
    c.has(inst, Flags::REASSOC).then_some(())?;
    let normal = |number: ApFloat| Some(number).filter(|number| number.is_normal());
    let is_real = c.has(inst, Flags::NNAN | Flags::NSZ);
    either_order(c.args(inst), |x, y| {
        let regroups = c.has(x, Flags::REASSOC);
        Some(match (c.def(x), c.def(y)) {
            (Intr(I::Sqrt, &[a]), _) if x == y && is_real => t(a),
            (Op(FDiv, &[a, b]), _) if b == y && c.has(inst, Flags::NNAN) => t(a),
            (Op(FMul, &[a, b]), Num(factor)) if regroups && let Num(first) = c.def(b) => t(a) * normal(first * factor)?,
            (Op(FDiv, &[a, b]), Num(factor)) if regroups && let Num(first) = c.def(a) => t(normal(first * factor)?) / b,
            (Op(FDiv, &[a, b]), Num(factor)) if regroups && let Num(first) = c.def(b) => t(a) * normal(factor / first)?,
            (Op(FAdd, &[a, b]), Num(factor))
                if regroups
                    && c.has_one_use(x)
                    && let Num(first) = c.def(b) =>
            {
                t(a) * y + normal(first * factor)?
            }
            (Op(FSub, &[a, b]), Num(factor))
                if regroups
                    && c.has_one_use(x)
                    && let Num(first) = c.def(a) =>
            {
                t(normal(first * factor)?) - t(b) * y
            }
            (Op(FDiv, &[one, root]), _)
                if c.has(inst, Flags::NSZ)
                    && c.is_number(one, 1.0)
                    && matches!(c.def(root), Intr(I::Sqrt, &[a]) if a == y) =>
            {
                t(y) / root
            }
            (Op(FDiv, &[a, b]), _) if x == y && is_real && c.uses(x).nth(2).is_none() => match (c.def(a), c.def(b)) {
                (_, Intr(I::Sqrt, &[b])) => t(a) * a / b,
                (Intr(I::Sqrt, &[a]), _) => t(a) / (t(b) * b),
                _ => return None,
            },
            _ if !c.has_one_use(x) => return None,
            (Op(FDiv, &[a, b]), _) if regroups && !y.is_constant() => t(a) * y / b,
            (Intr(I::Sqrt, &[a]), Intr(I::Sqrt, &[b])) if c.has_one_use(y) && c.has(inst, Flags::NNAN) => {
                (t(a) * b).call(I::Sqrt)
            }
            (Intr(I::Pow, &[base, power]), _) if base == y => t(base).call_with(I::Pow, t(power) + 1.0),
            (Intr(I::Pow, &[a, p]), Intr(I::Pow, &[b, q])) if a == b => t(a).call_with(I::Pow, t(p) + q),
            (Intr(I::Pow, &[a, p]), Intr(I::Pow, &[b, q])) if p == q => (t(a) * b).call_with(I::Pow, p),
            (Intr(id @ (I::Exp | I::Exp2), &[a]), Intr(same, &[b])) if id == same => (t(a) + b).call(id),
            (Intr(I::Powi, &[base, power]), _) if base == y && regroups => {
                t(base).call_with(I::Powi, powers(c, Add, power, c.int(c.type_of(power), 1))?)
            }
            (Intr(I::Powi, &[a, p]), Intr(I::Powi, &[b, q])) if a == b && regroups && c.type_of(p) == c.type_of(q) => {
                t(a).call_with(I::Powi, powers(c, Add, p, q)?)
            }
            _ => return None,
        })
    })
}

/// The sum or difference of two exponents, unless it may overflow.
fn powers(c: &Combiner, opcode: lapidary_ir::Opcode, a: Value, b: Value) -> Option<Tree> {
    (c.facts().overflow(opcode, true, a, b) == lapidary_value_facts::Overflow::Never).then(|| t(a).op(opcode, b))
}

pub(super) fn quotient(c: &Combiner, inst: InstId) -> Option<Tree> {
    let [x, y] = c.has(inst, Flags::REASSOC).then(|| c.args(inst))?;
    let (never_nan, inverts) = (c.has(inst, Flags::NNAN), c.has(inst, Flags::ARCP));
    let normal = |number: ApFloat| Some(number).filter(|number| number.is_normal());
    Some(match (c.def(x), c.def(y)) {
        (Op(FMul, _), _) if never_nan && let Some(other) = c.facts().other_operand(x, FMul, y) => t(other),
        (_, Op(FMul, _)) if never_nan && let Some(other) = c.facts().other_operand(y, FMul, x) => t(1.0) / other,
        (Intr(I::Pow, &[base, power]), _) if base == y && c.has_one_use(x) => {
            t(base).call_with(I::Pow, t(power) + -1.0)
        }
        (Intr(I::Powi, &[base, power]), _)
            if base == y && never_nan && c.has_one_use(x) && c.has(x, Flags::REASSOC) =>
        {
            t(base).call_with(I::Powi, powers(c, Sub, power, c.int(c.type_of(power), 1))?)
        }
        _ if !inverts => return None,
        (Num(dividend), Op(FMul, &[a, b])) if let Num(factor) = c.def(b) => t(normal(dividend / factor)?) / a,
        (Num(dividend), Op(FDiv, &[a, b])) if let Num(divisor) = c.def(b) => t(normal(dividend * divisor)?) / a,
        (_, Op(FDiv, &[one, b])) if c.is_number(one, 1.0) => t(x) * b,
        (Op(FDiv, &[a, b]), _) if c.has_one_use(x) && !(b.is_constant() && y.is_constant()) => t(a) / (t(b) * y),
        _ if !c.has_one_use(y) => return None,
        (_, Op(FDiv, &[a, b])) if !(a.is_constant() && x.is_constant()) => t(b) * x / a,
        (_, Intr(I::Pow, &[base, power])) => t(x) * t(base).call_with(I::Pow, -t(power)),
        (_, Intr(id @ (I::Exp | I::Exp2), &[power])) => t(x) * (-t(power)).call(id),
        (_, Intr(I::Sqrt, &[ratio]))
            if let Op(FDiv, &[a, b]) = c.sole_def(ratio)
                && [y, ratio].iter().all(|&it| c.has(it, Flags::REASSOC | Flags::ARCP)) =>
        {
            t(x) * (t(b) / a).call(I::Sqrt)
        }
        _ => return None,
    })
}
