//! Ranges around the results of integer operations. Results that are poison or undefined are left out.

use lapidary_ir::{ApInt, Flags, Opcode};

use super::{ConstantRange, Overflow};

impl ConstantRange {
    /// The results of any integer binary operation.
    pub fn binary(&self, opcode: Opcode, flags: Flags, other: &Self) -> Self {
        let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
        let width = self.width();
        match opcode {
            _ if self.is_empty() || other.is_empty() => Self::empty(width),
            Opcode::Add => self.add(other).within(nuw, || self.uadd_sat(other)).within(nsw, || self.sadd_sat(other)),
            Opcode::Sub => self.sub(other).within(nuw, || self.usub_sat(other)).within(nsw, || self.ssub_sat(other)),
            Opcode::Mul => {
                self.mul(other).within(nsw && self.is_all_non_negative() && other.is_all_non_negative(), || {
                    Self::new(ApInt::zero(width), ApInt::signed_min(width))
                })
            }
            Opcode::UDiv => self.udiv(other),
            Opcode::SDiv => self.sdiv(other),
            Opcode::URem => self.urem(other),
            Opcode::SRem => self.srem(other),
            Opcode::Shl => self
                .shl(other)
                .within(nuw, || self.shl_nuw(other))
                .within(nsw, || self.shifted(true, other, ApInt::sshl_sat)),
            Opcode::LShr => self.lshr(other),
            Opcode::AShr => self.ashr(other),
            Opcode::And => self.and(other),
            Opcode::Or => self.not().and(&other.not()).not(),
            Opcode::Xor if other.single_element().is_some_and(ApInt::is_all_ones) => self.not(),
            Opcode::Xor => Self::from_known_bits(self.known_bits() ^ other.known_bits(), false),
            _ => Self::full(width),
        }
    }

    fn within(self, applies: bool, limit: impl FnOnce() -> Self) -> Self {
        if applies { self.intersect(&limit()) } else { self }
    }

    /// Applies an operation that never falls as an operand grows.
    fn rising(&self, other: &Self, signed: bool, operation: fn(&ApInt, &ApInt) -> ApInt) -> Self {
        let ([a, b], [c, d]) = (self.bounds(signed), other.bounds(signed));
        Self::inclusive(operation(&a, &c), &operation(&b, &d))
    }

    /// Applies an operation that takes its extremes where the operands do.
    fn at_corners<T>(&self, signed: bool, others: [T; 2], operation: impl Fn(&ApInt, &T) -> ApInt) -> Self {
        let ([a, b], [c, d]) = (self.bounds(signed), &others);
        let mut corners = [operation(&a, c), operation(&a, d), operation(&b, c), operation(&b, d)];
        corners.sort_unstable_by(if signed { ApInt::signed_cmp } else { ApInt::unsigned_cmp });
        let [first, _, _, last] = corners;
        Self::inclusive(first, &last)
    }

    fn shifted(&self, signed: bool, amounts: &Self, shift: fn(&ApInt, u32) -> ApInt) -> Self {
        let amounts = amounts.bounds(false).map(|amount| amount.limited(self.width() - 1));
        self.at_corners(signed, amounts, |value, &amount| shift(value, amount))
    }

    /// The wrapping sums.
    pub fn add(&self, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::empty(self.width());
        }
        match self.span().uadd_overflow(&other.span()) {
            (_, true) => Self::full(self.width()),
            _ => Self::inclusive(self.lower.add(&other.lower), &self.last().add(&other.last())),
        }
    }

    /// The members with every bit flipped.
    pub fn not(&self) -> Self {
        if self.lower == self.upper { self.clone() } else { Self::new(self.upper.neg(), self.lower.neg()) }
    }

    /// The wrapping negations.
    pub fn neg(&self) -> Self {
        self.not().offset(&ApInt::one(self.width()))
    }

    /// The wrapping differences.
    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    /// The wrapping products.
    pub fn mul(&self, other: &Self) -> Self {
        [false, true].into_iter().fold(Self::full(self.width()), |range, signed| {
            let exact = self.overflow(Opcode::Mul, signed, other) == Overflow::Never;
            range.within(exact, || self.at_corners(signed, other.bounds(signed), ApInt::mul))
        })
    }

    /// The unsigned quotients.
    pub fn udiv(&self, other: &Self) -> Self {
        self.at_corners(false, other.bounds(false), |a, b| a.udiv(b).unwrap_or_else(|| a.clone()))
    }

    /// The signed quotients.
    pub fn sdiv(&self, other: &Self) -> Self {
        let (width, [low, high]) = (self.width(), other.bounds(true));
        let quotient = |a: &ApInt, b: &ApInt| match a.sdiv(b) {
            Some(_) if a.is_signed_min() && b.is_all_ones() => ApInt::signed_max(width),
            quotient => quotient.unwrap_or_else(|| a.clone()),
        };
        let mut result = Self::empty(width);
        if high.is_positive() {
            result = self.at_corners(true, [low.smax(&ApInt::one(width)), high.clone()], quotient);
        }
        if low.is_negative() {
            result = result.union(&self.at_corners(true, [low, high.smin(&ApInt::all_ones(width))], quotient));
        }
        result
    }

    /// The unsigned remainders.
    pub fn urem(&self, other: &Self) -> Self {
        if self.unsigned_max().ult(&other.unsigned_min()) {
            return self.clone();
        }
        Self::inclusive(ApInt::zero(self.width()), &self.unsigned_max().umin(&other.unsigned_max().add_i64(-1)))
    }

    /// The signed remainders.
    pub fn srem(&self, other: &Self) -> Self {
        let (zero, limit) = (ApInt::zero(self.width()), other.abs(false).unsigned_max().add_i64(-1));
        Self::inclusive(self.signed_min().smax(&limit.neg()).smin(&zero), &self.signed_max().smin(&limit).smax(&zero))
    }

    /// The wrapping left shifts.
    pub fn shl(&self, other: &Self) -> Self {
        let [least, most] = other.bounds(false).map(|amount| amount.limited(self.width() - 1));
        if most <= self.unsigned_max().leading_zeros() {
            self.shifted(false, other, ApInt::shl)
        } else if self.bounds(true).iter().all(|bound| most < bound.sign_bits()) {
            self.shifted(true, other, ApInt::shl)
        } else if self.single_element().is_some_and(|only| only.bit(0)) {
            Self::inclusive(ApInt::one(self.width()), &ApInt::all_ones(self.width()))
        } else {
            Self::inclusive(ApInt::zero(self.width()), &ApInt::all_ones(self.width()).shl(least))
        }
    }

    fn shl_nuw(&self, other: &Self) -> Self {
        match self.single_element() {
            Some(_) => self.shifted(false, other, |value, amount| value.shl(amount.min(value.leading_zeros()))),
            None => self.shifted(false, other, ApInt::ushl_sat),
        }
    }

    /// The logical right shifts.
    pub fn lshr(&self, other: &Self) -> Self {
        self.shifted(false, other, ApInt::lshr)
    }

    /// The arithmetic right shifts.
    pub fn ashr(&self, other: &Self) -> Self {
        self.shifted(true, other, ApInt::ashr)
    }

    /// The bitwise conjunctions.
    pub fn and(&self, other: &Self) -> Self {
        let at_most = Self::inclusive(ApInt::zero(self.width()), &self.unsigned_max().umin(&other.unsigned_max()));
        Self::from_known_bits(self.known_bits() & other.known_bits(), false).intersect(&at_most)
    }

    /// The unsigned minima.
    pub fn umin(&self, other: &Self) -> Self {
        self.rising(other, false, ApInt::umin)
    }

    /// The unsigned maxima.
    pub fn umax(&self, other: &Self) -> Self {
        self.rising(other, false, ApInt::umax)
    }

    /// The signed minima.
    pub fn smin(&self, other: &Self) -> Self {
        self.rising(other, true, ApInt::smin)
    }

    /// The signed maxima.
    pub fn smax(&self, other: &Self) -> Self {
        self.rising(other, true, ApInt::smax)
    }

    /// The clamped unsigned sums.
    pub fn uadd_sat(&self, other: &Self) -> Self {
        self.rising(other, false, ApInt::uadd_sat)
    }

    /// The clamped signed sums.
    pub fn sadd_sat(&self, other: &Self) -> Self {
        self.rising(other, true, ApInt::sadd_sat)
    }

    /// The clamped unsigned differences.
    pub fn usub_sat(&self, other: &Self) -> Self {
        self.at_corners(false, other.bounds(false), ApInt::usub_sat)
    }

    /// The clamped signed differences.
    pub fn ssub_sat(&self, other: &Self) -> Self {
        self.at_corners(true, other.bounds(true), ApInt::ssub_sat)
    }

    /// The absolute values, given whether that of the smallest number is poison.
    pub fn abs(&self, min_is_poison: bool) -> Self {
        let [low, high] = self.bounds(true);
        let (a, b) = (low.abs(), high.abs());
        let smallest = if low.is_negative() == high.is_negative() { a.umin(&b) } else { ApInt::zero(self.width()) };
        let largest = if min_is_poison { a.umax(&b).umin(&ApInt::signed_max(self.width())) } else { a.umax(&b) };
        Self::inclusive(smallest, &largest)
    }

    /// The members zero-extended or truncated to `width` bits.
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        self.resized(width, false, ApInt::zext_or_trunc)
    }

    /// The members sign-extended or truncated to `width` bits.
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        self.resized(width, true, ApInt::sext_or_trunc)
    }

    fn resized(&self, width: u32, signed: bool, resize: fn(&ApInt, u32) -> ApInt) -> Self {
        let [first, last] = match () {
            () if self.is_empty() => return Self::empty(width),
            () if width > self.width() => self.bounds(signed),
            () if self.span().active_bits() > width => return Self::full(width),
            () => [self.lower.clone(), self.last()],
        };
        Self::inclusive(resize(&first, width), &resize(&last, width))
    }
}
