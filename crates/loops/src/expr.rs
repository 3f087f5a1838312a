//! Expressions: polynomials modulo a power of two, in one normal form, so that equal ones compare equal.
//!
//! A recurrence `{start,+,step}` is `start + step × iteration`, where the count of iterations is a variable like any
//! other. Expressions carry no wrap flags, so they mean the same wherever their variables are defined.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use lapidary_ir::{Constant, IntPredicate, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::LoopId;

/// An integer of up to 64 bits, or a pointer plus one. It belongs to one [`Exprs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    constant: i64,
    terms: Span,
    base: Option<Value>,
    width: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Span {
    start: u32,
    length: u32,
}

/// A variable of a polynomial. In an expression narrower than itself, it is truncated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// An integer of this width, or the address of a pointer.
    Value(Value, u32),
    /// `i` choose `k`, where `i` counts the back edges taken since the loop was entered; for `k` = 1, `i` itself.
    Iteration(LoopId, u32),
    /// A narrower expression, sign-extended if `true` and zero-extended otherwise.
    Extend(Expr, bool),
    /// An unsigned quotient.
    UDiv(Expr, Expr),
    /// The first operand if it stands in this relation to the second, or else the second: a minimum or maximum.
    Extreme(IntPredicate, Expr, Expr),
}

const MAX_DEGREE: usize = 4;

/// One more than the index of each atom, highest first, padded with zeros.
type Monomial = [u32; MAX_DEGREE];

/// A coefficient times a product of [`Exprs::factors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    monomial: Monomial,
    /// The coefficient, never zero.
    pub coefficient: i64,
}

type Terms = SmallVec<[Term; 8]>;

fn wrapped(value: i64, width: u32) -> i64 {
    value << (64 - width) >> (64 - width)
}

fn product(a: Monomial, b: Monomial) -> Option<Monomial> {
    let mut all = [a, b];
    all.as_flattened_mut().sort_unstable_by(|a, b| b.cmp(a));
    (all[1][0] == 0).then_some(all[0])
}

fn quotient(mut monomial: Monomial, divisor: Monomial) -> Option<Monomial> {
    for factor in divisor.into_iter().take_while(|&factor| factor != 0) {
        *monomial.iter_mut().find(|it| **it == factor)? = 0;
    }
    product(monomial, [0; MAX_DEGREE])
}

impl Expr {
    /// The widest integer that an expression can be.
    pub const MAX_WIDTH: u32 = 64;

    /// A constant.
    pub fn int(width: u32, value: i64) -> Self {
        Self { constant: wrapped(value, width), terms: Span::default(), base: None, width }
    }

    /// A pointer whose offsets have `width` bits.
    pub fn pointer(width: u32, base: Value) -> Self {
        Self { base: Some(base), ..Self::int(width, 0) }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The pointer that it is derived from, unless it is an integer.
    pub fn base(self) -> Option<Value> {
        self.base
    }

    /// What it adds to its base.
    pub fn offset(self) -> Self {
        Self { base: None, ..self }
    }

    /// The constant term, as a signed number.
    pub fn constant(self) -> i64 {
        self.constant
    }

    /// The signed value, if it is a constant integer.
    pub fn as_constant(self) -> Option<i64> {
        (self.terms.length == 0 && self.base.is_none()).then_some(self.constant)
    }

    /// The unsigned value, if it is a constant integer.
    pub fn as_unsigned(self) -> Option<u64> {
        Some(self.as_constant()? as u64 & u64::MAX >> (64 - self.width))
    }

    /// Whether it is the integer zero.
    pub fn is_zero(self) -> bool {
        self.as_constant() == Some(0)
    }

    /// The same with a constant added.
    #[must_use]
    pub fn plus(self, amount: i64) -> Self {
        Self { constant: wrapped(self.constant.wrapping_add(amount), self.width), ..self }
    }

    /// The same without its constant term.
    #[must_use]
    pub fn symbolic(self) -> Self {
        Self { constant: 0, ..self }
    }
}

/// Holds the expressions of one analysis, and does their arithmetic. Operands must have the same width.
#[derive(Debug, Default)]
pub struct Exprs {
    terms: Vec<Term>,
    spans: HashTable<Span>,
    /// Each atom with the size of its tree.
    atoms: Vec<(Atom, u32)>,
    atom_numbers: FxHashMap<Atom, u32>,
}

impl Exprs {
    /// The terms of `expr` but for its base and constant.
    #[inline]
    pub fn terms(&self, expr: Expr) -> &[Term] {
        &self.terms[expr.terms.start as usize..][..expr.terms.length as usize]
    }

    /// The atoms that `term` multiplies, each as often as its power.
    #[inline]
    pub fn factors(&self, term: Term) -> impl Iterator<Item = Atom> {
        term.monomial.into_iter().take_while(|&number| number != 0).map(|number| self.atoms[number as usize - 1].0)
    }

    /// The atom that `expr` is.
    pub fn as_atom(&self, expr: Expr) -> Option<Atom> {
        let &[term @ Term { monomial: [_, 0, ..], .. }] = self.terms(expr) else { return None };
        let is_plain = term.coefficient == wrapped(1, expr.width) && expr.constant == 0 && expr.base.is_none();
        self.factors(term).next().filter(|_| is_plain)
    }

    /// The number of atoms in `expr` written out as a tree, which bounds the cost of walking it.
    pub fn size(&self, expr: Expr) -> u32 {
        let numbers = self.terms(expr).iter().flat_map(|term| term.monomial).filter(|&number| number != 0);
        numbers.map(|number| self.atoms[number as usize - 1].1).sum()
    }

    /// `like` with these terms, which may repeat and come in any order.
    fn with_terms(&mut self, like: Expr, mut terms: Terms) -> Expr {
        terms.sort_unstable_by_key(|term| term.monomial);
        terms.dedup_by(|next, kept| {
            let is_same = next.monomial == kept.monomial;
            kept.coefficient = kept.coefficient.wrapping_add(if is_same { next.coefficient } else { 0 });
            is_same
        });
        terms.retain(|term| {
            term.coefficient = wrapped(term.coefficient, like.width);
            term.coefficient != 0
        });
        if terms.is_empty() {
            return Expr { terms: Span::default(), ..like };
        }
        let pool = &self.terms;
        let stored = |span: &Span| &pool[span.start as usize..][..span.length as usize];
        let hash = |terms: &[Term]| FxBuildHasher.hash_one(terms);
        let new = Span { start: pool.len() as u32, length: terms.len() as u32 };
        let entry = self.spans.entry(hash(&terms), |span| *stored(span) == *terms, |span| hash(stored(span)));
        let span = *entry.or_insert(new).get();
        if span == new {
            self.terms.extend(terms);
        }
        Expr { terms: span, ..like }
    }

    fn monomial(&mut self, atom: Atom) -> Monomial {
        let size = match atom {
            Atom::Value(..) | Atom::Iteration(..) => 1,
            Atom::Extend(operand, _) => 1 + self.size(operand),
            Atom::UDiv(a, b) | Atom::Extreme(_, a, b) => 1 + self.size(a) + self.size(b),
        };
        let number = *self.atom_numbers.entry(atom).or_insert_with(|| {
            self.atoms.push((atom, size));
            self.atoms.len() as u32
        });
        [number, 0, 0, 0]
    }

    /// `atom` at `width` bits.
    pub fn atom(&mut self, atom: Atom, width: u32) -> Expr {
        match atom {
            Atom::Extend(operand, _) if operand.width >= width => self.truncate(operand, width),
            Atom::Extend(operand, signed) if operand.as_constant().is_some() => {
                Expr::int(width, operand.as_unsigned().filter(|_| !signed).map_or(operand.constant, |it| it as i64))
            }
            _ => {
                let monomial = self.monomial(atom);
                self.sum(width, [Term { monomial, coefficient: 1 }])
            }
        }
    }

    /// The sum of `terms`.
    pub fn sum(&mut self, width: u32, terms: impl IntoIterator<Item = Term>) -> Expr {
        self.with_terms(Expr::int(width, 0), terms.into_iter().collect())
    }

    /// `a + b × factor`. If `b` is a pointer, its address is taken.
    pub fn add_scaled(&mut self, a: Expr, b: Expr, factor: i64) -> Expr {
        debug_assert_eq!(a.width, b.width);
        let b = self.address(b);
        let like = a.plus(b.constant.wrapping_mul(factor));
        if b.terms.length == 0 {
            return like;
        }
        let scaled = |term: &Term| Term { coefficient: term.coefficient.wrapping_mul(factor), ..*term };
        self.with_terms(like, self.terms(a).iter().copied().chain(self.terms(b).iter().map(scaled)).collect())
    }

    /// `a + b`, a pointer if `a` is.
    pub fn add(&mut self, a: Expr, b: Expr) -> Expr {
        self.add_scaled(a, b, 1)
    }

    /// `a - b` as an integer.
    pub fn difference(&mut self, a: Expr, b: Expr) -> Expr {
        let (a, b) = if a.base == b.base { (a.offset(), b.offset()) } else { (self.address(a), b) };
        self.add_scaled(a, b, -1)
    }

    /// `a × factor` as an integer.
    pub fn scale(&mut self, a: Expr, factor: i64) -> Expr {
        self.add_scaled(Expr::int(a.width, 0), a, factor)
    }

    /// `a × b` as an integer, unless its degree would be too high.
    pub fn multiply(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        let (a, b) = (self.address(a), self.address(b));
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => return Some(self.scale(b, factor)),
            (_, Some(factor)) => return Some(self.scale(a, factor)),
            _ => {}
        }
        let mut terms = Terms::new();
        for x in self.terms(a) {
            for y in self.terms(b) {
                let coefficient = x.coefficient.wrapping_mul(y.coefficient);
                terms.push(Term { monomial: product(x.monomial, y.monomial)?, coefficient });
            }
        }
        let cross = self.with_terms(Expr::int(a.width, 0), terms);
        let partial = self.add_scaled(cross, a, b.constant);
        Some(self.add_scaled(partial, b.symbolic(), a.constant))
    }

    /// An integer that gives `a` when multiplied by `b`, if one shows in their form.
    pub fn divide(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        let exact = |a: i64, b: i64| (a.checked_rem(b)? == 0).then(|| a / b);
        if a.base.is_some() || b.base.is_some() {
            return None;
        }
        let divisor = match *self.terms(b) {
            [] => Term { monomial: [0; MAX_DEGREE], coefficient: b.constant },
            [term] if b.constant == 0 && a.constant == 0 => term,
            [first, ..] => {
                let factor = exact(self.terms(a).first()?.coefficient, first.coefficient)?;
                return (self.scale(b, factor) == a).then(|| Expr::int(a.width, factor));
            }
        };
        let (mut like, mut terms) = (Expr::int(a.width, exact(a.constant, divisor.coefficient)?), Terms::new());
        for term in self.terms(a) {
            let coefficient = exact(term.coefficient, divisor.coefficient)?;
            match quotient(term.monomial, divisor.monomial)? {
                [0, ..] => like = like.plus(coefficient),
                monomial => terms.push(Term { monomial, coefficient }),
            }
        }
        Some(self.with_terms(like, terms))
    }

    /// The greatest common divisor of the coefficients, without the constant term; zero if there are none.
    pub fn content(&self, expr: Expr) -> u64 {
        self.terms(expr).iter().fold(0, |mut a, term| {
            let mut b = term.coefficient.unsigned_abs();
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        })
    }

    /// The address of a pointer; an integer itself.
    pub fn address(&mut self, expr: Expr) -> Expr {
        match expr.base {
            Some(base) if base != Constant::NULL => {
                let base = self.atom(Atom::Value(base, expr.width), expr.width);
                self.add(expr.offset(), base)
            }
            _ => expr.offset(),
        }
    }

    /// A pointer derived from `base` that has this address.
    pub fn rebase(&mut self, address: Expr, base: Value) -> Expr {
        let pointer = Expr::pointer(address.width, base);
        Expr { base: Some(base), ..self.difference(address, pointer) }
    }

    /// The low `width` bits of `expr`, as an integer.
    pub fn truncate(&mut self, expr: Expr, width: u32) -> Expr {
        let expr = self.address(expr);
        if width == expr.width {
            return expr;
        }
        // Undoing an extension can raise the degree too far.
        self.rebuild(expr, width, &mut |exprs, atom| exprs.atom(atom, width)).unwrap_or_else(|| {
            let whole = self.monomial(Atom::UDiv(expr, Expr::int(expr.width, 1)));
            self.sum(width, [Term { monomial: whole, coefficient: 1 }])
        })
    }

    /// The offset of `expr` at `width` bits, with each atom replaced by what `map` gives and coefficients read as signed.
    pub(crate) fn rebuild(
        &mut self,
        expr: Expr,
        width: u32,
        map: &mut dyn FnMut(&mut Self, Atom) -> Expr,
    ) -> Option<Expr> {
        let mut sum = Expr::int(width, expr.constant);
        for term in Terms::from_slice(self.terms(expr)) {
            let mut product = Expr::int(width, term.coefficient);
            for atom in self.factors(term).collect::<SmallVec<[Atom; MAX_DEGREE]>>() {
                let factor = map(self, atom);
                product = self.multiply(product, factor)?;
            }
            sum = self.add(sum, product);
        }
        Some(sum)
    }

    /// `expr` with each value that it is made of passed through `map`.
    pub fn map_values(&mut self, expr: Expr, map: &impl Fn(Value) -> Value) -> Expr {
        let offset = self.rebuild(expr, expr.width, &mut |exprs, atom| {
            let atom = match atom {
                Atom::Value(value, width) => Atom::Value(map(value), width),
                Atom::Iteration(..) => atom,
                Atom::Extend(operand, signed) => Atom::Extend(exprs.map_values(operand, map), signed),
                Atom::UDiv(a, b) => Atom::UDiv(exprs.map_values(a, map), exprs.map_values(b, map)),
                Atom::Extreme(order, a, b) => Atom::Extreme(order, exprs.map_values(a, map), exprs.map_values(b, map)),
            };
            exprs.atom(atom, expr.width)
        });
        Expr { base: expr.base.map(map), ..offset.expect("renaming keeps the degree") }
    }

    /// Whether `test` accepts the base of `expr` or any atom in it, however deep.
    pub fn any_atom(&self, expr: Expr, test: &mut impl FnMut(Atom) -> bool) -> bool {
        expr.base.is_some_and(|base| test(Atom::Value(base, expr.width)))
            || self.terms(expr).iter().any(|&term| self.any_atom_of(term, test))
    }

    /// [`Exprs::any_atom`] for one term.
    pub fn any_atom_of(&self, term: Term, test: &mut impl FnMut(Atom) -> bool) -> bool {
        self.factors(term).any(|atom| {
            test(atom)
                || match atom {
                    Atom::Value(..) | Atom::Iteration(..) => false,
                    Atom::Extend(operand, _) => self.any_atom(operand, test),
                    Atom::UDiv(a, b) | Atom::Extreme(_, a, b) => self.any_atom(a, test) || self.any_atom(b, test),
                }
        })
    }

    /// The values that `expr` is made of.
    pub fn values(&self, expr: Expr) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::new();
        self.any_atom(expr, &mut |atom| {
            if let Atom::Value(value, _) = atom
                && !values.contains(&value)
            {
                values.push(value);
            }
            false
        });
        values
    }

    /// `(rest, coefficient)` such that `expr = rest + coefficient × atom`, where no term of `rest` has the factor `atom`.
    pub fn collect(&mut self, expr: Expr, atom: Atom) -> (Expr, Expr) {
        let divisor = self.monomial(atom);
        let (mut rest, mut terms, mut like) = (Terms::new(), Terms::new(), Expr::int(expr.width, 0));
        for &term in self.terms(expr) {
            match quotient(term.monomial, divisor) {
                None => rest.push(term),
                Some([0, ..]) => like = like.plus(term.coefficient),
                Some(monomial) => terms.push(Term { monomial, ..term }),
            }
        }
        (self.with_terms(expr, rest), self.with_terms(like, terms))
    }
}
