//! Whether two accesses can overlap, given the distance between their pointers.

use crate::decompose::{Decomposed, Index, Linear, Term, wrap};
use crate::query::Query;
use crate::{Alias, Extent};

/// The answer for a first pointer that lies `offset` bytes after the second.
pub(crate) fn at_constant_distance(offset: i64, first: Extent, second: Extent) -> Alias {
    let (lower, upper) = if offset >= 0 { (second, first) } else { (first, second) };
    let gap = offset.unsigned_abs();
    match (lower, upper) {
        _ if lower.bound().is_some_and(|size| size <= gap) => Alias::No,
        (Extent::Exactly(outer), Extent::Exactly(inner)) => {
            let is_nested = gap.checked_add(inner).is_some_and(|end| end <= outer);
            Alias::Partial(i32::try_from(offset.wrapping_neg()).ok().filter(|_| is_nested))
        }
        _ => Alias::May,
    }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Whether all distances `low..=high`, modulo `period`, keep accesses of these sizes apart.
fn clears(low: i128, high: i128, period: i128, [first, second]: [u64; 2]) -> bool {
    let start = low.rem_euclid(period);
    start >= second.into() && high.saturating_sub(low).saturating_add(start + i128::from(first)) <= period
}

impl Query<'_> {
    /// Whether accesses of `sizes` are apart for every value of `distance`, the first pointer less the second.
    pub(crate) fn is_always_apart(&self, distance: &Decomposed, sizes: [u64; 2]) -> bool {
        let (offset, modulus) = (i128::from(distance.offset), 1_i128 << distance.width);
        let (mut stride, mut low, mut high) = (0, offset, offset);
        let mut may_wrap = false;
        for term in &distance.terms {
            let zeros = self.facts(term).known_bits(term.index.value).min_trailing_zeros().min(62);
            let step = term.scale.unsigned_abs();
            stride = gcd(stride, step.checked_mul(1 << zeros).unwrap_or(step));
            may_wrap |= !term.is_exact;
            let (least, most) = self.bounds(term, distance.width);
            (low, high) = (low.saturating_add(least), high.saturating_add(most));
        }
        // Wrapping takes off a multiple of the modulus, which keeps only the stride's powers of two.
        let is_small = -modulus / 2 <= low && high < modulus / 2;
        if (may_wrap || !distance.flags.contains(lapidary_ir::Flags::NUSW)) && !is_small {
            stride = 1 << stride.trailing_zeros().min(distance.width - 1);
        }
        clears(offset, offset, stride.into(), sizes)
            || clears(low, high, modulus, sizes)
            || self.least_magnitude(distance).is_some_and(|least| {
                let least = i128::from(least);
                clears(offset + least, offset + modulus - least, modulus, sizes)
            })
    }

    /// The least and greatest value of `term`.
    fn bounds(&self, term: &Term, width: u32) -> (i128, i128) {
        let limit = 1_i128 << (width - 1);
        let (least, most) = self.index_bounds(term).unwrap_or((-limit, limit - 1));
        let ends = [least, most].map(|end| end.saturating_mul(term.scale.into()));
        let (least, most) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        if term.is_exact { (least.max(-limit), most.min(limit)) } else { (least, most) }
    }

    fn index_bounds(&self, term: &Term) -> Option<(i128, i128)> {
        let (facts, index) = (self.facts(term), &term.index);
        let bits = self.body.type_of(self.cx, index.value).int_width().filter(|&bits| bits <= 64)?;
        let (range, known) = (facts.range(index.value, true), facts.known_bits(index.value));
        let least = range.signed_min().smax(&known.signed_min()).to_i128()?;
        let most = range.signed_max().smin(&known.signed_max()).to_i128()?;
        let least = if index.is_non_negative && index.trunc == 0 { least.max(0) } else { least };
        match index {
            _ if least > most => None,
            Index { trunc: 1.., .. } => {
                let limit = 1 << (bits - index.trunc - 1);
                (-limit <= least && most < limit).then_some((least, most))
            }
            Index { zext: 1.., .. } if least < 0 => Some((0, (1 << (bits + index.sext)) - 1)),
            _ => Some((least, most)),
        }
    }

    /// How far from zero the sum of the terms stays, in either direction and modulo the index width.
    fn least_magnitude(&self, distance: &Decomposed) -> Option<u64> {
        let cannot_wrap = |term: &Term| {
            let spare = term.index.sext + term.index.zext;
            term.is_exact || term.scale.unsigned_abs() <= 1 << spare.saturating_sub(1)
        };
        match &distance.terms[..] {
            [term] if term.index.trunc == 0 && cannot_wrap(term) => {
                self.facts(term).is_non_zero(term.index.value).then_some(term.scale.unsigned_abs())
            }
            [a, b] if a.scale == b.scale.wrapping_neg() && a.index.trunc == 0 && a.index.is_cast_like(&b.index) => {
                let bits = self.body.type_of(self.cx, a.index.value).int_width().filter(|&bits| bits <= 64)?;
                let step = a.scale.unsigned_abs();
                if let Some(gap) = self.constant_gap(a.index, b.index, bits) {
                    let spare = a.index.sext + a.index.zext;
                    return gap.checked_mul(step).filter(|_| step <= 1 << spare.saturating_sub(1));
                }
                let are_unequal = !self.crosses_iterations && self.facts(a).are_unequal(a.index.value, b.index.value);
                (are_unequal && cannot_wrap(a) && cannot_wrap(b)).then_some(step)
            }
            _ => None,
        }
    }

    /// How far apart two indices of `bits` bits are, if they differ by a constant before they are extended.
    fn constant_gap(&self, a: Index, b: Index, bits: u32) -> Option<u64> {
        let [a, b] = [a, b].map(|index| Linear::of(self.cx, self.body, Index::plain(index.value), 0));
        let are_alike =
            a.scale == b.scale && a.index.is_cast_like(&b.index) && self.is_same_value(a.index.value, b.index.value);
        are_alike.then(|| wrap(a.offset.wrapping_sub(b.offset), bits).unsigned_abs())
    }
}
