//! Which classes a floating-point value may belong to, and how arithmetic maps them.

use std::cmp::Ordering;

use lapidary_ir::{ApFloat, FloatClasses as C, FloatFormat, FloatPredicate};

/// What is known of a floating-point value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownFloat {
    /// The classes that it may belong to. None means that it is poison.
    pub classes: C,
    /// Whether its sign bit is set, even if it is a NaN.
    pub sign: Option<bool>,
}

/// The numbers that compare below zero.
pub const BELOW_ZERO: C = C::NEGATIVE.difference(C::NEG_ZERO);
/// The numbers that compare above zero.
pub const ABOVE_ZERO: C = C::POSITIVE.difference(C::POS_ZERO);
const FINITE_NON_ZERO: C = C::NORMAL.union(C::SUBNORMAL);

/// The classes of the negations of `classes`.
pub fn negated(classes: C) -> C {
    C::from_bits_truncate(((classes.bits() >> 2) as u8).reverse_bits() as u16 * 4) | classes & C::NAN
}

/// `classes` with either sign.
pub fn either_sign(classes: C) -> C {
    classes | negated(classes)
}

/// The classes whose absolute values are in `classes`.
pub fn before_abs(classes: C) -> C {
    either_sign(classes - C::NEGATIVE)
}

/// The one class of `value`.
pub fn class_of(value: ApFloat) -> C {
    let positive = match () {
        () if value.is_signaling() => C::SIGNALING_NAN,
        () if value.is_nan() => C::QUIET_NAN,
        () if value.is_infinite() => C::POS_INF,
        () if value.is_zero() => C::POS_ZERO,
        () if value.is_denormal() => C::POS_SUBNORMAL,
        () => C::POS_NORMAL,
    };
    if value.is_negative() { negated(positive) } else { positive }
}

/// The classes of `x` for which `x predicate bound` can be true, and those for which it can be false.
///
/// With `flushes`, a subnormal operand may be read as zero.
pub fn classes_comparing(predicate: FloatPredicate, bound: ApFloat, flushes: bool) -> [C; 2] {
    if bound.format() == FloatFormat::PpcDouble && !bound.is_zero() && bound.is_finite()
        || flushes && bound.is_denormal()
    {
        return [C::ALL; 2];
    }
    let format = bound.format();
    let (zero, normal, infinity) = (ApFloat::zero(format), ApFloat::smallest_normal(format), ApFloat::infinity(format));
    let positive = [
        (C::POS_ZERO, zero, zero),
        (C::POS_SUBNORMAL, if flushes { zero } else { zero.next_up() }, -(-normal).next_up()),
        (C::POS_NORMAL, normal, ApFloat::largest(format)),
        (C::POS_INF, infinity, infinity),
    ];
    let mut result = [C::empty(); 2];
    let mut record = |class, order| result[usize::from(!predicate.holds(order))] |= class;
    record(C::NAN, None);
    for (class, low, high) in
        positive.into_iter().flat_map(|(c, low, high)| [(c, low, high), (negated(c), -high, -low)])
    {
        let (low, high) = (low.compare(bound), high.compare(bound));
        record(class, low);
        record(class, high);
        if low != high {
            record(class, Some(Ordering::Equal));
        }
    }
    result
}

fn when(condition: bool, classes: C) -> C {
    if condition { classes } else { C::empty() }
}

impl KnownFloat {
    /// Nothing known.
    pub const UNKNOWN: Self = Self { classes: C::ALL, sign: None };
    /// No value at all.
    pub const POISON: Self = Self { classes: C::empty(), sign: None };

    /// Any value of `classes`.
    pub fn new(classes: C) -> Self {
        Self::UNKNOWN.within(classes)
    }

    /// The class and sign of `value`.
    pub fn of(value: ApFloat) -> Self {
        Self { classes: class_of(value), sign: Some(value.is_negative()) }
    }

    /// Adds that the value is of one of `classes`.
    pub fn within(self, classes: C) -> Self {
        let classes = self.classes & classes;
        let implied =
            if C::POSITIVE.contains(classes) { Some(false) } else { C::NEGATIVE.contains(classes).then_some(true) };
        Self { classes, sign: self.sign.or(implied) }
    }

    /// What is known of a value that is either this one or `other`.
    pub fn either(self, other: Self) -> Self {
        match (self.classes.is_empty(), other.classes.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { classes: self.classes | other.classes, sign: self.sign.filter(|_| self.sign == other.sign) },
        }
    }

    /// Whether the value may be of one of `classes`.
    pub fn may_be(self, classes: C) -> bool {
        self.classes.intersects(classes)
    }

    /// Whether the value is of none of `classes`.
    pub fn is_never(self, classes: C) -> bool {
        !self.may_be(classes)
    }

    /// The negation.
    pub fn negated(self) -> Self {
        Self { classes: negated(self.classes), sign: self.sign.map(|sign| !sign) }
    }

    /// This magnitude with the given sign bit, or with either.
    pub fn with_sign(self, sign: Option<bool>) -> Self {
        let excluded = sign.map_or(C::empty(), |negative| if negative { C::POSITIVE } else { C::NEGATIVE });
        Self { classes: either_sign(self.classes) - excluded, sign }
    }

    /// The value, or the zero that hardware may put in place of a subnormal.
    pub fn flushed(self) -> Self {
        let zeros = when(self.may_be(C::SUBNORMAL), C::POS_ZERO) | when(self.may_be(C::NEG_SUBNORMAL), C::NEG_ZERO);
        if zeros.is_empty() { self } else { Self::new(self.classes | zeros) }
    }

    /// The result of an operation that maps classes as listed, and may give any NaN for a NaN.
    pub fn map(self, table: &[(C, C)]) -> Self {
        Self::new(
            table.iter().fold(when(self.may_be(C::NAN), C::NAN), |all, &(from, to)| all | when(self.may_be(from), to)),
        )
    }

    /// Like [`map`](Self::map), for an operation that keeps the sign, given what it does to positive numbers.
    pub fn map_magnitude(self, table: &[(C, C)]) -> Self {
        Self::new(self.map(table).classes | negated(self.negated().map(table).classes))
    }

    /// Whether one operand may be of `a` while the other is of `b`.
    fn pairs(self, other: Self, a: C, b: C) -> bool {
        self.may_be(a) && other.may_be(b) || self.may_be(b) && other.may_be(a)
    }

    /// The sum, rounded to nearest.
    pub fn plus(self, other: Self) -> Self {
        let positive = |a: Self, b: Self| {
            when(a.pairs(b, C::POS_INF, !C::NAN) || a.pairs(b, C::POS_NORMAL, C::POS_NORMAL), C::POS_INF)
                | when(a.pairs(b, ABOVE_ZERO - C::POS_INF, C::FINITE), C::POS_NORMAL | C::POS_SUBNORMAL)
        };
        let cancels = self.pairs(other, ABOVE_ZERO - C::POS_INF, BELOW_ZERO - C::NEG_INF);
        Self::new(
            positive(self, other)
                | negated(positive(self.negated(), other.negated()))
                | when(self.pairs(other, C::NAN, C::ALL) || self.pairs(other, C::POS_INF, C::NEG_INF), C::NAN)
                | when(self.pairs(other, C::NEG_ZERO, C::NEG_ZERO), C::NEG_ZERO)
                | when(cancels || self.pairs(other, C::POS_ZERO, C::ZERO), C::POS_ZERO),
        )
    }

    /// The product.
    pub fn times(self, other: Self) -> Self {
        let magnitudes = when(self.pairs(other, FINITE_NON_ZERO, FINITE_NON_ZERO), !C::NAN)
            | when(self.pairs(other, C::ZERO, C::FINITE), C::ZERO)
            | when(self.pairs(other, C::INF, FINITE_NON_ZERO | C::INF), C::INF);
        let same = self.pairs(other, C::POSITIVE, C::POSITIVE) || self.pairs(other, C::NEGATIVE, C::NEGATIVE);
        let signs = when(same, C::POSITIVE) | when(self.pairs(other, C::POSITIVE, C::NEGATIVE), C::NEGATIVE);
        let invalid = self.pairs(other, C::NAN, C::ALL) || self.pairs(other, C::ZERO, C::INF);
        Self::new(magnitudes & signs | when(invalid, C::NAN))
    }

    /// The quotient.
    pub fn over(self, other: Self) -> Self {
        let finite = C::POS_NORMAL | C::POS_SUBNORMAL;
        self.times(other.map_magnitude(&[(C::POS_ZERO, C::POS_INF), (C::POS_INF, C::POS_ZERO), (finite, finite)]))
    }

    /// The remainder, which has the sign of the dividend.
    pub fn remainder(self, other: Self) -> Self {
        let invalid = self.may_be(C::INF) || other.may_be(C::ZERO | C::NAN);
        let finite = C::POSITIVE & C::FINITE;
        Self::new(self.map_magnitude(&[(finite, finite)]).classes | when(invalid, C::NAN))
    }

    /// The larger of the two. A quiet NaN loses to a number unless `propagates_nan`.
    pub fn max(self, other: Self, propagates_nan: bool) -> Self {
        let floor = |known: Self| {
            let lowest = C::from_bits_truncate(1 << (known.classes - C::NAN).bits().trailing_zeros().min(9));
            // Either zero may win over the other.
            let lowest = if lowest == C::POS_ZERO { C::NEG_ZERO } else { lowest };
            if known.may_be(C::NAN) && !propagates_nan { C::ALL } else { C::from_bits_truncate(!(lowest.bits() - 1)) }
        };
        let nan = if propagates_nan { C::NAN } else { C::SIGNALING_NAN };
        let invalid = self.pairs(other, nan, C::ALL) || self.pairs(other, C::NAN, C::NAN);
        Self::new((self.classes | other.classes) & floor(self) & floor(other) & !C::NAN | when(invalid, C::NAN))
    }
}
