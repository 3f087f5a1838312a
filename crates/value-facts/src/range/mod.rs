//! Sets of consecutive integers, which may wrap around.

mod arithmetic;
mod query;
mod regions;

use lapidary_ir::ApInt;

use crate::KnownBits;
pub use regions::Overflow;

/// The integers from a lower bound up to, but not including, an upper bound, counting modulo the width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantRange {
    /// Equal bounds are zero in the empty range and all ones in the full one.
    lower: ApInt,
    upper: ApInt,
}

impl ConstantRange {
    /// From `lower` up to, but not including, `upper`. Equal bounds give the full range.
    #[inline]
    pub fn new(lower: ApInt, upper: ApInt) -> Self {
        if lower == upper { Self::full(lower.width()) } else { Self { lower, upper } }
    }

    /// From `first` up to and including `last`.
    #[inline]
    pub fn inclusive(first: ApInt, last: &ApInt) -> Self {
        Self::new(first, last.add_i64(1))
    }

    /// Every integer of the width.
    #[inline]
    pub fn full(width: u32) -> Self {
        Self { lower: ApInt::all_ones(width), upper: ApInt::all_ones(width) }
    }

    /// No integer.
    #[inline]
    pub fn empty(width: u32) -> Self {
        Self { lower: ApInt::zero(width), upper: ApInt::zero(width) }
    }

    /// Only `value`.
    #[inline]
    pub fn single(value: ApInt) -> Self {
        Self { upper: value.add_i64(1), lower: value }
    }

    /// The smallest range around `bits` that does not wrap, read as `signed` or not.
    pub fn from_known_bits(bits: KnownBits, signed: bool) -> Self {
        if bits.is_unknown() || bits.has_conflict() {
            Self::full(bits.width())
        } else if signed {
            Self::inclusive(bits.signed_min(), &bits.signed_max())
        } else {
            Self::inclusive(bits.unsigned_min(), &bits.unsigned_max())
        }
    }

    /// The high bits that all members share.
    pub fn known_bits(&self) -> KnownBits {
        if self.lower == self.upper {
            return KnownBits::unknown(self.width());
        }
        let (first, last) = (self.lower.low_u128(), self.last().low_u128());
        // The ends of a range that wraps share no high bit that the numbers between them do.
        KnownBits::between(self.width(), first, if first > last { !first } else { last })
    }

    /// The width of the members.
    #[inline]
    pub fn width(&self) -> u32 {
        self.lower.width()
    }

    /// The first member.
    #[inline]
    pub fn lower(&self) -> &ApInt {
        &self.lower
    }

    /// One past the last member.
    #[inline]
    pub fn upper(&self) -> &ApInt {
        &self.upper
    }

    /// Whether every integer is a member.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.lower.is_all_ones() && self.upper.is_all_ones()
    }

    /// Whether there is no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lower.is_zero() && self.upper.is_zero()
    }

    #[inline]
    fn last(&self) -> ApInt {
        self.upper.add_i64(-1)
    }

    /// The number of members less one, in a range that has any.
    #[inline]
    fn span(&self) -> ApInt {
        self.last().sub(&self.lower)
    }

    /// Whether this has fewer members than `other`.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        !other.is_empty() && (self.is_empty() || self.span().ult(&other.span()))
    }

    /// The only member.
    #[inline]
    pub fn single_element(&self) -> Option<&ApInt> {
        (self.last() == self.lower).then_some(&self.lower)
    }

    /// The only integer that is not a member.
    #[inline]
    pub fn single_missing_element(&self) -> Option<&ApInt> {
        (self.upper.add_i64(1) == self.lower).then_some(&self.upper)
    }

    /// Whether the range steps from the largest number to the smallest, read as `signed` or not.
    #[inline]
    pub fn wraps(&self, signed: bool) -> bool {
        self.is_full() || if signed { self.lower.sgt(&self.last()) } else { self.lower.ugt(&self.last()) }
    }

    /// Whether `value` is a member.
    #[inline]
    pub fn contains(&self, value: &ApInt) -> bool {
        !self.is_empty() && value.sub(&self.lower).ule(&self.span())
    }

    /// Whether every member of `other` is a member.
    pub fn contains_range(&self, other: &Self) -> bool {
        if self.is_full() || other.is_empty() {
            return true;
        }
        let (end, overflow) = other.lower.sub(&self.lower).uadd_overflow(&other.span());
        !self.is_empty() && !overflow && end.ule(&self.span())
    }

    /// The smallest unsigned member.
    pub fn unsigned_min(&self) -> ApInt {
        if self.wraps(false) { ApInt::zero(self.width()) } else { self.lower.clone() }
    }

    /// The largest unsigned member.
    pub fn unsigned_max(&self) -> ApInt {
        if self.wraps(false) { ApInt::all_ones(self.width()) } else { self.last() }
    }

    /// The smallest signed member.
    pub fn signed_min(&self) -> ApInt {
        if self.wraps(true) { ApInt::signed_min(self.width()) } else { self.lower.clone() }
    }

    /// The largest signed member.
    pub fn signed_max(&self) -> ApInt {
        if self.wraps(true) { ApInt::signed_max(self.width()) } else { self.last() }
    }

    /// Whether no member is negative.
    pub fn is_all_non_negative(&self) -> bool {
        self.is_empty() || !self.signed_min().is_negative()
    }

    /// Whether every member is negative.
    pub fn is_all_negative(&self) -> bool {
        self.is_empty() || self.signed_max().is_negative()
    }

    /// The integers that are not members.
    pub fn inverse(&self) -> Self {
        if self.lower == self.upper {
            return Self { lower: self.lower.not(), upper: self.upper.not() };
        }
        Self { lower: self.upper.clone(), upper: self.lower.clone() }
    }

    /// Every member plus `amount`.
    pub fn offset(&self, amount: &ApInt) -> Self {
        if self.lower == self.upper {
            return self.clone();
        }
        Self { lower: self.lower.add(amount), upper: self.upper.add(amount) }
    }

    /// The common members. They are two pieces when each range covers both ends of the other.
    fn common_pieces(&self, other: &Self) -> (Self, Option<Self>) {
        if other.contains_range(self) {
            return (self.clone(), None);
        } else if self.contains_range(other) {
            return (other.clone(), None);
        }
        let piece = |first: &Self, second: &Self| {
            second.contains(&first.lower).then(|| {
                let length = first.span().umin(&second.last().sub(&first.lower));
                Self::inclusive(first.lower.clone(), &first.lower.add(&length))
            })
        };
        match (piece(self, other), piece(other, self)) {
            (Some(one), Some(two)) if one != two => (one, Some(two)),
            (one, two) => (one.or(two).unwrap_or_else(|| Self::empty(self.width())), None),
        }
    }

    /// The common members, if they are a range.
    pub fn exact_intersect(&self, other: &Self) -> Option<Self> {
        let (piece, second) = self.common_pieces(other);
        second.is_none().then_some(piece)
    }

    /// The members of either, if they are a range.
    pub fn exact_union(&self, other: &Self) -> Option<Self> {
        Some(self.inverse().exact_intersect(&other.inverse())?.inverse())
    }

    /// The smallest range around the common members.
    pub fn intersect(&self, other: &Self) -> Self {
        self.exact_intersect(other).unwrap_or_else(|| if other.is_smaller_than(self) { other } else { self }.clone())
    }

    /// A range around the common members that, given a choice, does not wrap when read as `signed` or not.
    pub fn intersect_preferring(&self, other: &Self, signed: bool) -> Self {
        self.exact_intersect(other).unwrap_or_else(|| match (self.wraps(signed), other.wraps(signed)) {
            (false, true) => self.clone(),
            (true, false) => other.clone(),
            _ => self.intersect(other),
        })
    }

    /// The smallest range around the members of either.
    pub fn union(&self, other: &Self) -> Self {
        match self.inverse().common_pieces(&other.inverse()) {
            (gap, Some(other_gap)) if gap.is_smaller_than(&other_gap) => other_gap.inverse(),
            (gap, _) => gap.inverse(),
        }
    }
}
