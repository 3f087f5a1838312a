//! Comparisons, by the ranges that their operands are known to lie in.

use lapidary_ir::{ApInt, Detail, Flags, InstId, IntPredicate, Opcode, Value};
use lapidary_value_facts::ConstantRange;

use crate::{Combiner, Folded, changed, replaced};

impl Combiner<'_> {
    /// Tests whether `value` is in `range`.
    pub fn test_range(&mut self, value: Value, range: &ConstantRange) -> Value {
        let ((predicate, bound, offset), ty) = (range.as_compare(), self.type_of(value));
        let moved = if offset.is_zero() { value } else { self.binary(Opcode::Add, value, self.constant(ty, offset)) };
        self.icmp(predicate, moved, self.constant(ty, bound))
    }
}

/// A comparison whose result is known.
pub(crate) fn decide(c: &mut Combiner, inst: InstId) -> Folded {
    if is_extended(c, inst) { None } else { known_result(c, inst) }
}

/// One of an extended value waits until the rules have had their turn, as they mostly narrow it.
pub(crate) fn decide_extended(c: &mut Combiner, inst: InstId) -> Folded {
    if is_extended(c, inst) { known_result(c, inst) } else { None }
}

fn is_extended(c: &Combiner, compare: InstId) -> bool {
    c.operand(compare, 0).as_inst().is_some_and(|left| matches!(c[left].opcode, Opcode::ZExt | Opcode::SExt))
}

fn known_result(c: &Combiner, inst: InstId) -> Folded {
    let (predicate, left, right) = c.as_icmp(inst.into())?;
    replaced("known-comparison", c.int(c[inst].ty, c.facts().compare(predicate, left, right)?.into()))
}

/// `x + C1 < C2` as a comparison of `x`, where the range that it tests begins or ends with those of the type.
pub(crate) fn remove_offset(c: &mut Combiner, inst: InstId) -> Folded {
    let (predicate, left, right) = c.as_icmp(inst.into())?;
    let ((base, offset), bound) = (c.facts().offset_of(left)?, c.as_int(right)?);
    let range = ConstantRange::exact_region(predicate, &bound).offset(&offset.neg());
    if range.as_compare().2.is_zero() {
        return replaced("compare-without-offset", c.test_range(base, &range));
    }
    // Values that `base` cannot have may join either side.
    let flags = c.facts().flags_of(left);
    [(false, Flags::NUW), (true, Flags::NSW)].into_iter().find_map(|(signed, flag)| {
        let mut possible = c.facts().range(base, signed);
        if flags.contains(flag) {
            let exact = ConstantRange::no_wrap_region(Opcode::Add, &ConstantRange::single(offset.clone()), signed);
            possible = possible.intersect_preferring(&exact, signed);
        }
        let (inside, outside) = (range.exact_intersect(&possible)?, range.inverse().exact_intersect(&possible)?);
        if inside.is_empty() || outside.is_empty() {
            return None;
        }
        let ([first, last], [other_first, other_last]) = (inside.bounds(signed), outside.bounds(signed));
        let (less, greater) =
            if signed { (IntPredicate::Slt, IntPredicate::Sgt) } else { (IntPredicate::Ult, IntPredicate::Ugt) };
        let is_below = |a: &ApInt, b: &ApInt| lapidary_value_facts::fold::int_compare(less, a, b);
        let (predicate, bound) = match () {
            () if is_below(&last, &other_first) => (less, other_first),
            () if is_below(&other_last, &first) => (greater, other_last),
            () => return None,
        };
        replaced("compare-without-offset", c.icmp(predicate, base, c.constant(c.type_of(base), bound)))
    })
}

/// An ordering becomes an equality if only one value is left on one side, and unsigned if the signs agree.
pub(crate) fn narrow(c: &mut Combiner, inst: InstId) -> Folded {
    let (predicate, left, right) = c.as_icmp(inst.into())?;
    let (ty, facts) = (c.type_of(left), c.facts());
    if c.width(left) == 0 || (predicate.is_equality() && !right.is_constant()) {
        return None;
    }
    if predicate.is_equality() {
        // A value that is zero or one power of two is compared with zero.
        let bit = c.as_int(right).filter(ApInt::is_power_of_two)?;
        let is_flag = facts.masked_is_zero(left, &bit.not());
        return replaced("test-of-one-bit", is_flag.then(|| c.icmp(predicate.inverse(), left, c.int(ty, 0)))?);
    }
    let known = facts.known_bits(left);
    if let Some(bound) = c.as_int(right) {
        let possible = facts.range_with_bits(left, known, predicate.is_signed());
        let region = ConstantRange::exact_region(predicate, &bound);
        let is_sign_test = region.lower().is_signed_min() && region.upper().is_zero()
            || region.lower().is_zero() && region.upper().is_signed_min();
        for (side, test) in [(region.inverse(), IntPredicate::Ne), (region, IntPredicate::Eq)].into_iter().rev() {
            if let Some(only) = side.intersect(&possible).single_element().filter(|_| !is_sign_test) {
                return replaced("compare-with-last-value", c.icmp(test, left, c.constant(ty, only.clone())));
            }
        }
    }
    if !predicate.is_signed() && c[inst].flags.contains(Flags::SAMESIGN) {
        return None;
    }
    let agree =
        (known.is_non_negative() && facts.is_non_negative(right)) || (known.is_negative() && facts.is_negative(right));
    if !agree {
        return None;
    }
    let operation = c.operation_mut(inst);
    (operation.detail, operation.flags) = (Detail::ICmp(predicate.unsigned()), Flags::SAMESIGN);
    changed("same-sign")
}
