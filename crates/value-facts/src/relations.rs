//! How two values relate: comparisons, implications between conditions, and shared bits.

use lapidary_ir::{Flags, FloatPredicate, InstId, IntPredicate, Intrinsic, Opcode, Value};

use crate::facts::MAX_DEPTH;
use crate::{Comparison, ConstantRange, Facts};

/// The ways that two integers can relate under which `predicate` holds: one bit for equal, and one for each pair of
/// an unsigned and a signed order.
fn relations(predicate: IntPredicate) -> u8 {
    use IntPredicate::*;
    match predicate {
        Eq => 0b00001,
        Ult => 0b00110,
        Ugt => 0b11000,
        Slt => 0b01010,
        Sgt => 0b10100,
        Ne | Uge | Ule | Sge | Sle => 0b11111 ^ relations(predicate.inverse()),
    }
}

/// The relations in which the unsigned and signed orders agree.
const SAME_SIGN: u8 = 0b10011;

/// Whether all of the cases `given` are among those `asked`, or none is.
fn decide(given: u8, asked: u8) -> Option<bool> {
    if given & !asked == 0 { Some(true) } else { (given & asked == 0).then_some(false) }
}

/// Relations.
impl Facts<'_> {
    /// The result of comparing two integers or pointers, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        if left == right {
            return Some(predicate.holds(std::cmp::Ordering::Equal));
        }
        let tested = self.tested(Comparison::new(predicate, left, right));
        if tested.is_some() {
            return tested;
        }
        if self.cx.scalar_width(self.type_of(left)).is_some()
            && let Some(result) = self.compare_estimates(predicate, left, right)
        {
            return Some(result);
        }
        if predicate.is_equality() {
            let differ = if self.cx.is_zero(right) {
                self.is_non_zero_by_construction(left, 0)
            } else {
                self.differ_by_construction(left, right, 0)
            };
            return differ.then_some(predicate == IntPredicate::Ne);
        }
        // Only `<=` and its denial follow from the shapes of the operands.
        let holds = predicate == predicate.non_strict();
        let test = Comparison::new(predicate, left, right).given(holds);
        let test = if matches!(test.predicate, IntPredicate::Uge | IntPredicate::Sge) { test.swapped() } else { test };
        self.is_at_most(test.left, test.right, predicate.is_signed()).then_some(holds)
    }

    fn compare_estimates(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        // Against a value that may be anything, only a constant at the end of its type decides.
        let second = Some(self.estimate(right)).filter(|estimate| !estimate.is_unknown() || left.is_constant())?;
        let first = self.estimate(left);
        first.bits.compare(predicate, second.bits).or_else(|| {
            let has_range = first.range.is_some() || second.range.is_some();
            has_range
                .then(|| first.range(predicate.is_signed()).compare(predicate, &second.range(predicate.is_signed())))?
        })
    }

    /// The result of `test`, if a branch or assumption decides it.
    #[inline]
    pub fn tested(&self, test: Comparison) -> Option<bool> {
        let sum = self.operands_of(test.left, Opcode::Add).or_else(|| self.operands_of(test.left, Opcode::Or));
        let base = sum.filter(|[_, offset]| offset.is_constant()).map_or(test.right, |[base, _]| base);
        let mut result = None;
        for subject in [test.left, base] {
            if result.is_none() && self.is_constrained(subject) {
                self.for_each_condition(subject, |condition, holds| {
                    result = result.or_else(|| self.comparison_implies(self.comparison(condition)?.given(holds), test));
                });
            }
        }
        result
    }

    /// The value of the boolean `condition`, if branches and assumptions decide it.
    pub fn condition(&self, condition: Value) -> Option<bool> {
        let mut result = None;
        let mut consult = |subject: Value| {
            if self.is_constrained(subject) {
                self.for_each_condition(subject, |given, holds| {
                    result = result.or_else(|| self.part_implies(given, holds, condition))
                });
            }
        };
        consult(condition);
        if let Some([subject, _]) = self.operands_of(condition, Opcode::FCmp) {
            consult(subject);
        }
        result.or_else(|| self.tested(self.comparison(condition)?))
    }

    /// The value of `other`, unless it is poison, wherever `condition` is `holds`.
    pub fn implied(&self, condition: Value, holds: bool, other: Value) -> Option<bool> {
        if self.type_of(condition) != self.type_of(other) {
            return None;
        }
        self.implied_below(condition, holds, other, MAX_DEPTH - 3)
    }

    /// The result of `test` wherever `condition` is `holds`.
    pub fn implied_comparison(&self, condition: Value, holds: bool, test: Comparison) -> Option<bool> {
        let mut result = None;
        self.for_each_part(condition, holds, &mut |part, holds| {
            result = result.or_else(|| self.comparison_implies(self.comparison(part)?.given(holds), test));
        });
        result
    }

    fn implied_below(&self, condition: Value, holds: bool, other: Value, depth: u32) -> Option<bool> {
        let mut result = None;
        self.for_each_part(condition, holds, &mut |part, holds| {
            result = result.or_else(|| self.part_implies(part, holds, other))
        });
        if result.is_some() || depth == MAX_DEPTH {
            return result;
        }
        let implied = |other| self.implied_below(condition, holds, other, depth + 1);
        if let Some(inverse) = self.not_of(other) {
            return implied(inverse).map(|result| !result);
        }
        [true, false].into_iter().find_map(|is_and| match self.logic_operands(other, is_and)?.map(implied) {
            results if results.contains(&Some(!is_and)) => Some(!is_and),
            [first, second] => first.and(second),
        })
    }

    fn part_implies(&self, given: Value, holds: bool, asked: Value) -> Option<bool> {
        if given == asked {
            return Some(holds);
        }
        match self.comparison(given) {
            Some(given) => self.comparison_implies(given.given(holds), self.comparison(asked)?),
            None => self.float_comparison_implies(given.as_inst()?, holds, asked.as_inst()?),
        }
    }

    fn float_comparison_implies(&self, given: InstId, holds: bool, asked: InstId) -> Option<bool> {
        let (known, wanted) = (self.body[given].float_predicate()?, self.body[asked].float_predicate()?);
        let known: FloatPredicate = if holds { known } else { known.inverse() };
        let (&[a, b], &[c, d]) = (self.body.operands(given), self.body.operands(asked)) else { return None };
        if (a, b) == (c, d) {
            return decide(known as u8, wanted as u8);
        } else if (a, b) == (d, c) {
            return decide(known.swapped() as u8, wanted as u8);
        }
        let (first, second) = (self.float_constant(b)?, self.float_constant(d).filter(|_| a == c)?);
        if self.flushes_subnormals() {
            return None;
        }
        // Two bounds cut the line into at most five parts, and NaN lies off it.
        use std::cmp::Ordering::{Equal, Greater, Less};
        let order = first.compare(second)?;
        let parts =
            [(Less, Less), (Equal, order), (order.reverse(), order), (order.reverse(), Equal), (Greater, Greater)];
        let parts = parts.map(|(x, y)| (Some(x), Some(y))).into_iter().chain([(None, None)]);
        let [given, asked] = parts
            .fold([0, 0], |[a, b], (x, y)| [a << 1 | u8::from(known.holds(x)), b << 1 | u8::from(wanted.holds(y))]);
        decide(given, asked)
    }

    fn comparison_implies(&self, mut given: Comparison, mut asked: Comparison) -> Option<bool> {
        if given.right == asked.right && given.left != asked.left && !given.right.is_constant() {
            (given, asked) = (given.swapped(), asked.swapped());
        } else if given.right == asked.left {
            given = given.swapped();
        } else if given.left == asked.right {
            asked = asked.swapped();
        }
        if (given.left, given.right) == (asked.left, asked.right) {
            let possible = if given.same_sign || asked.same_sign { SAME_SIGN } else { u8::MAX };
            return decide(relations(given.predicate) & possible, relations(asked.predicate));
        }
        if self.type_of(given.left) != self.type_of(asked.left) {
            return None;
        }
        self.region_implies(given, asked)
            .or_else(|| [true, false].into_iter().find(|&result| self.order_implies(given, asked.given(result))))
    }

    /// Decides by the range that `given` leaves to an operand that the two share, up to a constant offset.
    fn region_implies(&self, given: Comparison, asked: Comparison) -> Option<bool> {
        let bound = self.number(asked.right);
        let mut region = None;
        if given.left != asked.left {
            let split =
                |value| self.offset_of(value).unwrap_or((value, lapidary_ir::ApInt::zero(self.width_of(value))));
            let ((base, from), (other_base, to)) = (split(given.left), split(asked.left));
            (base == other_base && bound.is_some()).then_some(())?;
            region = Some(self.region_of(given)?.offset(&to.sub(&from)));
        }
        let other = match bound {
            Some(bound) => ConstantRange::single(bound),
            None if given.right.is_constant() => ConstantRange::full(self.width_of(asked.right)),
            None => return None,
        };
        let region = region.or_else(|| self.region_of(given))?;
        let agreed = || asked.same_sign.then(|| region.compare(asked.predicate.signed(), &other))?;
        region.compare(asked.predicate, &other).or_else(agreed)
    }

    /// From `a < b` follows `c < d` where `c <= a` and `b <= d`.
    fn order_implies(&self, given: Comparison, asked: Comparison) -> bool {
        let rising =
            |test: Comparison| if test.predicate.holds(std::cmp::Ordering::Less) { test } else { test.swapped() };
        if given.predicate.is_equality() || asked.predicate.is_equality() {
            return false;
        }
        let (given, asked, signed) = (rising(given), rising(asked), asked.predicate.is_signed());
        let possible = if given.same_sign { SAME_SIGN } else { u8::MAX };
        decide(relations(given.predicate) & possible, relations(asked.predicate)) == Some(true)
            && self.is_at_most(asked.left, given.left, signed)
            && self.is_at_most(given.right, asked.right, signed)
    }

    /// Whether `low <= high` because one is computed from the other.
    pub fn is_at_most(&self, low: Value, high: Value, signed: bool) -> bool {
        use Opcode::*;
        let no_wrap = if signed { Flags::NSW } else { Flags::NUW };
        let (min, max) = if signed { (Intrinsic::Smin, Intrinsic::Smax) } else { (Intrinsic::Umin, Intrinsic::Umax) };
        let sign_is =
            |value, negative| !signed || self.int_constant(value).is_some_and(|int| int.is_negative() == negative);
        let grows = |base: Value, grown: Value| match self.opcode_of(grown) {
            Some(opcode @ (Add | Or)) => {
                (opcode == Or || self.flags_of(grown).contains(no_wrap))
                    && self.other_operand(grown, opcode, base).is_some_and(|other| sign_is(other, false))
            }
            Some(Call) => self
                .intrinsic(grown)
                .is_some_and(|(id, args)| (id == max || !signed && id == Intrinsic::UaddSat) && args.contains(&base)),
            _ => false,
        };
        let shrinks = |base: Value, shrunk: Value| match self.opcode_of(shrunk) {
            Some(And) => self.other_operand(shrunk, And, base).is_some_and(|other| sign_is(other, true)),
            Some(Add) => {
                signed
                    && self.flags_of(shrunk).contains(no_wrap)
                    && self.other_operand(shrunk, Add, base).is_some_and(|other| sign_is(other, true))
            }
            Some(opcode @ (LShr | UDiv | URem | Sub)) => {
                !signed
                    && (opcode != Sub || self.flags_of(shrunk).contains(no_wrap))
                    && self
                        .operands_of(shrunk, opcode)
                        .is_some_and(|[first, second]| first == base || opcode == URem && second == base)
            }
            Some(Call) => self.intrinsic(shrunk).is_some_and(|(id, args)| {
                id == min && args.contains(&base) || !signed && id == Intrinsic::UsubSat && args[0] == base
            }),
            _ => false,
        };
        let offsets = || {
            let exact =
                |value| self.offset_of(value).filter(|_| self.flags_of(value).intersects(no_wrap | Flags::DISJOINT));
            let (a, b) = match (exact(low), exact(high)) {
                (Some((base, a)), Some((other, b))) if base == other => (a, b),
                _ => (self.int_constant(low)?, self.int_constant(high)?),
            };
            Some(if signed { a.sle(&b) } else { a.ule(&b) })
        };
        let through_an_operand = || {
            let operands = low.as_inst().map_or(&[][..], |inst| self.body.operands(inst));
            operands.iter().take(2).any(|&middle| grows(middle, high) && shrinks(middle, low))
        };
        low == high || grows(low, high) || shrinks(high, low) || offsets() == Some(true) || through_an_operand()
    }

    /// Whether two integers or pointers always differ.
    pub fn are_unequal(&self, left: Value, right: Value) -> bool {
        self.are_unequal_below(left, right, 0)
    }

    pub(crate) fn are_unequal_below(&self, left: Value, right: Value, depth: u32) -> bool {
        let bits_differ = || {
            let known = self.known_bits_below(right, depth);
            !known.is_unknown() && known.compare(IntPredicate::Ne, self.known_bits_below(left, depth)) == Some(true)
        };
        left != right
            && self.type_of(left) == self.type_of(right)
            && (self.differ_by_construction(left, right, depth)
                || bits_differ()
                || self.tested(Comparison::new(IntPredicate::Ne, left, right)) == Some(true))
    }

    fn differ_by_construction(&self, left: Value, right: Value, depth: u32) -> bool {
        if self.cx.is_zero(right) || self.cx.is_zero(left) {
            return self.is_non_zero_below(if self.cx.is_zero(right) { left } else { right }, depth);
        }
        if depth >= MAX_DEPTH || right.is_constant() && !self.type_of(right).is_pointer() {
            return false;
        }
        if let Some((a, b)) = self.inputs_of_same_bijection(left, right, depth + 1) {
            return self.are_unequal_below(a, b, depth + 1);
        }
        if self.type_of(left).is_pointer() {
            let [(a, from), (b, to)] = [left, right].map(|pointer| self.strip_constant_offsets(pointer, false));
            if a == b {
                return from != to;
            }
        }
        self.is_changed_copy(left, right, depth + 1) || self.is_changed_copy(right, left, depth + 1)
    }

    /// `(a, b)` if `left` is `f(a)` and `right` is `f(b)` for a function `f` that keeps different values different.
    fn inputs_of_same_bijection(&self, left: Value, right: Value, depth: u32) -> Option<(Value, Value)> {
        use Opcode::*;
        let opcode = self.opcode_of(left).filter(|&opcode| self.opcode_of(right) == Some(opcode))?;
        let shared = self.flags_of(left) & self.flags_of(right);
        let no_wrap = shared.intersects(Flags::NUW | Flags::NSW);
        match (opcode, self.body.operands(left.as_inst()?), self.body.operands(right.as_inst()?)) {
            (ZExt | SExt, &[a], &[b]) => Some((a, b)),
            (PtrToInt, &[a], &[b]) if self.width_of(a) <= self.width_of(left) => Some((a, b)),
            (Add | Xor | Or, &[a, b], _) if opcode != Or || shared.contains(Flags::DISJOINT) => [(a, b), (b, a)]
                .into_iter()
                .find_map(|(common, own)| Some((own, self.other_operand(right, opcode, common)?))),
            (Sub, &[a, b], &[c, d]) if a == c || b == d => Some(if a == c { (b, d) } else { (a, c) }),
            (Mul, &[a, b], &[c, d]) if b == d && no_wrap && self.is_non_zero_below(b, depth) => Some((a, c)),
            (Shl, &[a, b], &[c, d]) if b == d && no_wrap => Some((a, c)),
            (LShr | AShr, &[a, b], &[c, d]) if b == d && shared.contains(Flags::EXACT) => Some((a, c)),
            _ => None,
        }
    }

    /// Whether `changed` is computed from `base` in a way that cannot give `base` back.
    fn is_changed_copy(&self, base: Value, changed: Value, depth: u32) -> bool {
        use Opcode::*;
        let Some(inst) = changed.as_inst() else { return false };
        let (operation, non_zero) = (&self.body[inst], |value| self.is_non_zero_below(value, depth));
        let no_wrap = operation.flags.intersects(Flags::NUW | Flags::NSW);
        match (operation.opcode, self.body.operands(inst)) {
            (Or, _) if !operation.flags.contains(Flags::DISJOINT) => false,
            (opcode @ (Add | Xor | Or), _) => self.other_operand(changed, opcode, base).is_some_and(non_zero),
            (Sub, &[first, step]) => first == base && non_zero(step),
            (Shl, &[first, amount]) => first == base && no_wrap && non_zero(amount) && non_zero(base),
            (Mul, &[first, factor]) => {
                first == base
                    && no_wrap
                    && self.int_constant(factor).is_some_and(|factor| !factor.is_one())
                    && non_zero(base)
            }
            (Select, &[_, then, otherwise]) => {
                [then, otherwise].into_iter().all(|arm| self.are_unequal_below(arm, base, depth.max(MAX_DEPTH - 2)))
            }
            _ => false,
        }
    }

    /// Whether no bit is set in both integers.
    pub fn have_no_common_bits(&self, left: Value, right: Value) -> bool {
        if self.are_complementary(left, right) || self.are_complementary(right, left) {
            return true;
        }
        let known = self.known_bits(right);
        known.zero != 0 && known.zero | self.known_bits(left).zero == known.mask()
    }

    /// Whether `left` lies within some value and `right` within its complement.
    pub fn are_complementary(&self, left: Value, right: Value) -> bool {
        use Opcode::*;
        let supersets = |value: Value| self.operands_of::<2>(value, And).into_iter().flatten().chain([value]);
        let narrow =
            |value: Value| self.operands_of(value, ZExt).or(self.operands_of(value, SExt)).map(|[narrow]| narrow);
        let excludes_left = |part: Value| {
            if let Some(mask) = self.not_of(part) {
                let covers =
                    |value: Value| supersets(left).any(|superset| superset == value) && self.is_never_undef(value);
                return covers(mask)
                    || self.operands_of::<2>(mask, Or).is_some_and(|parts| parts.into_iter().any(covers));
            }
            // `(left & y) ^ y` is how `~left & y` is also written.
            let [first, second] = self.operands_of(part, Xor).unwrap_or([part, part]);
            [(first, second), (second, first)].into_iter().any(|(both, y)| {
                self.other_operand(both, And, y) == Some(left) && self.is_never_undef(left) && self.is_never_undef(y)
            })
        };
        !right.is_constant()
            && (supersets(right).any(excludes_left)
                || narrow(left)
                    .zip(narrow(right))
                    .is_some_and(|(a, b)| self.not_of(b) == Some(a) && self.is_never_undef(a)))
    }
}
