//! Conjunctions and disjunctions, bitwise or as selects: by implication, as ranges, and as tests of bits.
//!
//! A disjunction is handled as the denial of a conjunction of denials.

use lapidary_ir::{ApInt, InstId, IntPredicate, Opcode, Value};
use lapidary_value_facts::ConstantRange;
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

/// `a and b` or `a or b`.
#[derive(Clone, Copy)]
pub(crate) struct Junction {
    pub is_and: bool,
    /// Whether it is a select, which hides poison in the second operand if the first decides.
    pub is_lazy: bool,
    pub operands: [Value; 2],
}

impl Junction {
    pub fn of(c: &Combiner, value: Value) -> Option<Self> {
        let inst =
            value.as_inst().filter(|&inst| matches!(c[inst].opcode, Opcode::And | Opcode::Or | Opcode::Select))?;
        let is_lazy = (c.width(inst) == 1).then_some(c[inst].opcode == Opcode::Select)?;
        let form = |is_and| Some(Self { is_and, is_lazy, operands: c.facts().logic_operands(value, is_and)? });
        form(true).or_else(|| form(false))
    }

    /// The same kind of junction of other operands.
    pub fn build(self, c: &mut Combiner, a: Value, b: Value) -> Value {
        let decided = c.int(c.type_of(a), (!self.is_and).into());
        match (self.is_lazy, self.is_and) {
            (true, true) => c.select(a, b, decided),
            (true, false) => c.select(a, decided, b),
            (false, is_and) => c.binary(if is_and { Opcode::And } else { Opcode::Or }, a, b),
        }
    }
}

/// A junction in which one operand decides the other.
pub(crate) fn simplify_implied(c: &mut Combiner, inst: InstId) -> Folded {
    let Junction { is_and, is_lazy, operands: [a, b] } = Junction::of(c, inst.into())?;
    let facts = c.facts();
    [(a, b), (b, a)].into_iter().find_map(|(given, other)| match facts.implied(given, is_and, other)? == is_and {
        false => replaced("implied-condition", c.int(c[inst].ty, (!is_and).into())),
        true if is_lazy && given == b && !facts.implies_poison(b, a) => None,
        true => replaced("implied-condition", given),
    })
}

/// The values of one subject for which a condition holds, in each way to see it.
fn ranges(c: &Combiner, condition: Value, holds: bool) -> SmallVec<[(Value, ConstantRange); 2]> {
    let (mut views, facts) = (SmallVec::new(), c.facts());
    let Some((predicate, left, bound)) =
        c.as_icmp(condition).and_then(|(p, left, right)| Some((p, left, c.as_int(right)?)))
    else {
        return views;
    };
    let predicate = if holds { predicate } else { predicate.inverse() };
    let region = ConstantRange::exact_region(predicate, &bound);
    if let Some((base, offset)) = facts.with_constant(left, Opcode::Add) {
        views.push((base, region.offset(&offset.neg())));
    } else if let Some((base, mask)) = facts.with_constant(left, Opcode::And)
        && predicate.is_equality()
        && mask.is_negated_power_of_two()
        && bound.is_subset_of(&mask)
    {
        let block = ConstantRange::inclusive(bound.clone(), &bound.or(&mask.not()));
        views.push((base, if predicate == IntPredicate::Eq { block } else { block.inverse() }));
    }
    views.push((left, region));
    views
}

/// `subject & mask == bits`, or its denial.
#[derive(Clone)]
struct BitTest {
    subject: Value,
    mask: ApInt,
    bits: ApInt,
    equal: bool,
}

impl BitTest {
    /// The views of a condition as a test of bits, each of a subject further up.
    fn views(c: &Combiner, condition: Value, holds: bool) -> SmallVec<[Self; 3]> {
        let mut views: SmallVec<[Self; 3]> = Self::of(c, condition, holds).into_iter().collect();
        while let Some(next) = views.last().filter(|_| views.len() < 3).and_then(|last| last.of_operand(c)) {
            views.push(next);
        }
        for view in &mut views {
            if !view.equal && view.mask.is_power_of_two() {
                (view.bits, view.equal) = (view.bits.xor(&view.mask), true);
            }
        }
        views
    }

    fn of(c: &Combiner, condition: Value, holds: bool) -> Option<Self> {
        let (condition, holds) = c.as_not(condition).map_or((condition, holds), |denied| (denied, !holds));
        if let Some([subject]) = c.matches(condition, Opcode::Trunc) {
            let one = ApInt::one(c.width(subject));
            return Some(Self { subject, mask: one.clone(), bits: one, equal: holds });
        }
        let (predicate, subject, bound) = c.as_icmp(condition)?;
        let region = ConstantRange::exact_region(predicate, &c.as_int(bound)?);
        [(region.inverse(), !holds), (region, holds)].into_iter().find_map(|(block, equal)| {
            let size = block.upper().sub(block.lower());
            let (mask, bits) = (size.neg(), block.lower().clone());
            (size.is_power_of_two() && bits.is_subset_of(&mask)).then_some(Self { subject, mask, bits, equal })
        })
    }

    fn of_operand(&self, c: &Combiner) -> Option<Self> {
        let inst = self.subject.as_inst()?;
        let subject = *c.operands(inst).first()?;
        let amount = || c.as_int(c.operand(inst, 1)).map(|it| it.limited(u32::MAX));
        let (mask, bits) = match c[inst].opcode {
            Opcode::And => (self.mask.and(&c.as_int(c.operand(inst, 1))?), self.bits.clone()),
            Opcode::Trunc => (self.mask.zext_or_trunc(c.width(subject)), self.bits.zext_or_trunc(c.width(subject))),
            Opcode::LShr if amount()? <= self.bits.leading_zeros() && amount()? < self.bits.width() => {
                (self.mask.shl(amount()?), self.bits.shl(amount()?))
            }
            _ => return None,
        };
        (bits.is_subset_of(&mask) && !mask.is_zero()).then_some(Self { subject, mask, bits, equal: self.equal })
    }

    /// One test for both, or `Some(None)` if they never hold together.
    fn and(&self, other: &Self) -> Option<Option<Self>> {
        if !self.equal && !other.equal {
            // To differ in a part is to differ in the whole.
            let is_part = |(part, whole): &(&Self, &Self)| {
                part.mask.is_subset_of(&whole.mask) && whole.bits.and(&part.mask) == part.bits
            };
            return [(self, other), (other, self)].into_iter().find(is_part).map(|pair| Some(pair.0.clone()));
        }
        let (fixed, other) = if self.equal { (self, other) } else { (other, self) };
        let conflict = fixed.bits.xor(&other.bits).intersects(&fixed.mask.and(&other.mask));
        let (mask, open) = (fixed.mask.or(&other.mask), other.mask.and(&fixed.mask.not()));
        Some(match (other.equal, conflict) {
            (true, true) => None,
            (true, false) => Some(Self { mask, bits: fixed.bits.or(&other.bits), ..fixed.clone() }),
            (false, true) => Some(fixed.clone()),
            (false, false) if open.is_zero() => None,
            (false, false) if open.is_power_of_two() => {
                Some(Self { mask, bits: fixed.bits.or(&other.bits.not().and(&open)), ..fixed.clone() })
            }
            (false, false) => return None,
        })
    }
}

/// One condition for `a and b`, or `a or b`. It is poison only if a value that both test is.
fn merge(c: &mut Combiner, is_and: bool, a: Value, b: Value) -> Option<Value> {
    let spare = usize::from(c.has_one_use(a)) + usize::from(c.has_one_use(b));
    let (of_a, of_b) = (ranges(c, a, is_and), ranges(c, b, is_and));
    let shared = of_a.iter().find_map(|first| of_b.iter().find(|second| second.0 == first.0).map(|it| (first, &it.1)));
    if let Some((&(subject, ref first), second)) = shared {
        if let Some(both) = first.exact_intersect(second) {
            return Some(c.test_range(subject, &if is_and { both } else { both.inverse() }));
        }
        // Two gaps of one size that differ in one bit are one gap, once that bit is cleared.
        let (first, second) = (first.inverse(), second.inverse());
        let bit = first.lower().xor(second.lower());
        let last = |gap: &ConstantRange| gap.upper().add_i64(-1);
        let same_size = first.upper().sub(first.lower()) == second.upper().sub(second.lower());
        if spare == 2
            && same_size
            && bit.is_power_of_two()
            && last(&first).xor(&last(&second)) == bit
            && !first.wraps(false)
            && !second.wraps(false)
        {
            let gap = if first.lower().intersects(&bit) { second } else { first };
            let masked = c.binary(Opcode::And, subject, c.constant(c.type_of(subject), bit.not()));
            return Some(c.test_range(masked, &if is_and { gap.inverse() } else { gap }));
        }
    }
    let (of_a, of_b) = (BitTest::views(c, a, is_and), BitTest::views(c, b, is_and));
    let pairs = of_a.iter().flat_map(|first| of_b.iter().map(move |second| (first, second)));
    let Some(test) = pairs.filter(|pair| pair.0.subject == pair.1.subject).find_map(|pair| pair.0.and(pair.1))? else {
        return Some(c.int(c.type_of(a), (!is_and).into()));
    };
    let ty = c.type_of(test.subject);
    let masked = (spare > 0).then(|| c.binary(Opcode::And, test.subject, c.constant(ty, test.mask)))?;
    Some(c.icmp(
        if is_and == test.equal { IntPredicate::Eq } else { IntPredicate::Ne },
        masked,
        c.constant(ty, test.bits),
    ))
}

/// Two tests of one value, next to each other or one junction apart.
pub(crate) fn merge_tests(c: &mut Combiner, inst: InstId) -> Folded {
    let outer @ Junction { is_and, operands: [a, b], .. } = Junction::of(c, inst.into())?;
    if let Some(merged) = merge(c, is_and, a, b) {
        return replaced("merge-tests", merged);
    }
    for (nested, single) in [(a, b), (b, a)] {
        let inner = Junction::of(c, nested).filter(|inner| inner.is_and == is_and && c.has_one_use(nested));
        let Some(inner @ Junction { operands: [x, y], .. }) = inner else { continue };
        for (partner, rest) in [(x, y), (y, x)] {
            let Some(merged) = merge(c, is_and, partner, single) else { continue };
            // What was guarded stays guarded.
            let result = match outer.is_lazy && single == a {
                true => outer.build(c, merged, rest),
                false if partner == x => inner.build(c, merged, rest),
                false => inner.build(c, rest, merged),
            };
            return replaced("merge-tests", result);
        }
    }
    None
}

/// The exclusive or of two conditions, as a range or because one implies the other.
pub(crate) fn fold_exclusive(c: &mut Combiner, inst: InstId) -> Folded {
    let [a, b] = c.args(inst);
    c.as_icmp(a).and(c.as_icmp(b))?;
    let (of_a, of_b) = (ranges(c, a, true), ranges(c, b, true));
    if let Some((first, second)) = of_a.iter().find_map(|x| of_b.iter().find(|y| y.0 == x.0).map(|y| (x, &y.1)))
        && let (Some(either), Some(both)) = (first.1.exact_union(second), first.1.exact_intersect(second))
        && let Some(one) = either.exact_intersect(&both.inverse())
        && (one.as_compare().2.is_zero() || c.has_one_use(a) || c.has_one_use(b))
    {
        return replaced("merge-tests", c.test_range(first.0, &one));
    }
    let implies =
        |&(strong, weak): &(Value, Value)| c.has_one_use(strong) && c.facts().implied(strong, true, weak) == Some(true);
    let (strong, weak) = [(a, b), (b, a)].into_iter().find(implies)?;
    let denied = c.invert(strong);
    replaced("implied-condition", c.binary(Opcode::And, weak, denied))
}

/// A run of bits of a value: `trunc (lshr value, start)`.
fn bit_field(c: &Combiner, part: Value) -> Option<(Value, u32, u32)> {
    let [wide] = c.matches(part, Opcode::Trunc).filter(|_| c.has_one_use(part))?;
    let shift = c.facts().with_constant(wide, Opcode::LShr).map(|(value, start)| (value, start.limited(u32::MAX)));
    let fits = |&(_, start): &(Value, u32)| c.has_one_use(wide) && start <= c.width(wide) - c.width(part);
    let (value, start) = shift.filter(fits).unwrap_or((wide, 0));
    Some((value, start, c.width(part)))
}

/// The two values and the bits of theirs that a condition finds equal, or with `equal` false different.
fn compared_bits(c: &Combiner, condition: Value, equal: bool) -> Option<([Value; 2], ApInt)> {
    if let Some(test) =
        BitTest::views(c, condition, equal).into_iter().find(|it| c.defined_by(it.subject, Opcode::Xor).is_some())
    {
        return (test.equal && test.bits.is_zero()).then_some((c.matches(test.subject, Opcode::Xor)?, test.mask));
    }
    let wanted = if equal { IntPredicate::Eq } else { IntPredicate::Ne };
    let (_, left, right) = c.as_icmp(condition).filter(|it| it.0 == wanted)?;
    let ((x, start, length), (y, other_start, _)) = (bit_field(c, left)?, bit_field(c, right)?);
    (start == other_start && c.type_of(x) == c.type_of(y))
        .then(|| ([x, y], ApInt::low_bits(c.width(x), length).shl(start)))
}

/// Two values compared piece by piece are compared at once.
pub(crate) fn merge_pieces(c: &mut Combiner, inst: InstId) -> Folded {
    let Junction { is_and, operands: [a, b], .. } = Junction::of(c, inst.into())?;
    let (([x, y], first), (pair, second)) = (compared_bits(c, a, is_and)?, compared_bits(c, b, is_and)?);
    if (pair != [x, y] && pair != [y, x]) || !c.has_one_use(a) || !c.has_one_use(b) {
        return None;
    }
    let (ty, difference) = (c.type_of(x), c.binary(Opcode::Xor, x, y));
    let masked = c.binary(Opcode::And, difference, c.constant(ty, first.or(&second)));
    replaced("merge-pieces", c.icmp(if is_and { IntPredicate::Eq } else { IntPredicate::Ne }, masked, c.int(ty, 0)))
}
