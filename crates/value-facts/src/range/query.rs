//! The range of a value, and whether arithmetic on values overflows.

use lapidary_ir::{
    ApInt, AttachmentKind, AttrKind, AttrSet, Constant, ConstantKind, Flags, InstId, IntPredicate, Intrinsic, Metadata,
    NodeId, Opcode, Value,
};

use super::{ConstantRange, Overflow};
use crate::facts::{Incoming, MAX_DEPTH};
use crate::{Comparison, Facts, KnownBits};

/// Known bits already look far; ranges add most where they look near.
const FIRST_DEPTH: u32 = MAX_DEPTH - 4;

/// What is known of an integer, kept apart until it is clear whether a range is needed and how it will be read.
pub(crate) struct Estimate {
    pub bits: KnownBits,
    /// A range that may say more than the bits.
    pub range: Option<ConstantRange>,
}

impl Estimate {
    pub fn is_unknown(&self) -> bool {
        self.bits.is_unknown() && self.range.is_none()
    }

    pub fn range(&self, signed: bool) -> ConstantRange {
        match &self.range {
            Some(range) if self.bits.is_unknown() => range.clone(),
            Some(range) => range.intersect_preferring(&ConstantRange::from_known_bits(self.bits, signed), signed),
            None => ConstantRange::from_known_bits(self.bits, signed),
        }
    }
}

/// Ranges and overflow.
impl Facts<'_> {
    /// A range around the integer `value`. Given a choice, it does not wrap when read as `signed` or not.
    pub fn range(&self, value: Value, signed: bool) -> ConstantRange {
        self.range_with_bits(value, self.known_bits(value), signed)
    }

    /// [`Facts::range`], for a caller that has the value's known bits.
    pub fn range_with_bits(&self, value: Value, known: KnownBits, signed: bool) -> ConstantRange {
        Estimate { bits: known, range: self.range_beyond_bits(value) }.range(signed)
    }

    #[inline]
    pub(crate) fn estimate(&self, value: Value) -> Estimate {
        Estimate { bits: self.known_bits(value), range: self.range_beyond_bits(value) }
    }

    /// The range of `value`, unless its known bits say about as much.
    #[inline]
    fn range_beyond_bits(&self, value: Value) -> Option<ConstantRange> {
        use Opcode::*;
        let is_plain = |value: Value| {
            !self.is_constrained(value)
                && self.opcode_of(value).is_some_and(|opcode| matches!(opcode, ICmp | And | Or | Xor))
        };
        let source =
            self.operands_of(value, ZExt).filter(|_| !self.is_constrained(value)).map_or(value, |[source]| source);
        let is_bare_load = || {
            self.opcode_of(source) == Some(Load)
                && !self.is_constrained(source)
                && self.declared_range(source).is_none()
        };
        if value.as_small_int().is_some()
            || is_plain(source) && self.width_of(value) <= KnownBits::MAX_WIDTH
            || is_bare_load()
        {
            return None;
        }
        self.range_below(value, FIRST_DEPTH).filter(|range| !range.is_empty())
    }

    /// The range that attributes and metadata give.
    #[inline]
    pub(crate) fn declared_range(&self, value: Value) -> Option<ConstantRange> {
        let (attached, attributes) = (self.attachment(value, AttachmentKind::RANGE), self.attributes(value));
        let is_declared = attached.is_some() || attributes.iter().any(|set| set.has(self.cx, AttrKind::Range));
        is_declared.then(|| self.read_range(attached, attributes))?
    }

    fn read_range(&self, attached: Option<NodeId>, attributes: [AttrSet; 2]) -> Option<ConstantRange> {
        let attached = attached.and_then(|node| {
            let bound = |field: Option<Metadata>| self.cx.as_int(field?.as_constant()?);
            let pairs = self.cx[node].fields().chunks_exact(2);
            let ranges = pairs.map(|pair| Some(ConstantRange::new(bound(pair[0])?, bound(pair[1])?)));
            ranges.reduce(|all, more| Some(all?.union(&more?)))?
        });
        let stated = attributes.into_iter().filter_map(|set| set.range(self.cx));
        stated
            .fold(attached, |all, range| meet(all, Some(ConstantRange::new(range.lower.clone(), range.upper.clone()))))
    }

    /// The values that `vscale` may have in this function.
    pub fn vscale_range(&self, width: u32) -> ConstantRange {
        let bounds = self.body.function_attributes(self.cx).vscale_range(self.cx);
        let fit = |bound: u32| (32 - bound.leading_zeros() <= width).then(|| ApInt::new(width, bound.into()));
        let least = bounds.and_then(|bounds| fit(bounds.min)).unwrap_or(ApInt::one(width));
        ConstantRange::inclusive(least, &bounds.and_then(|bounds| fit(bounds.max?)).unwrap_or(ApInt::all_ones(width)))
    }

    /// `None` stands for the full range, which is by far the most common.
    pub(crate) fn range_below(&self, value: Value, depth: u32) -> Option<ConstantRange> {
        if let Some((width, small)) = value.as_small_int() {
            return Some(ConstantRange::single(ApInt::from_i64(width, small)));
        } else if let Some(constant) = value.as_constant() {
            let ConstantKind::Aggregate(lanes) = self.cx.constant(constant) else {
                return self.number(value).map(ConstantRange::single);
            };
            let defined = lanes.iter().filter(|&&lane| !self.cx.is_poison(lane));
            return defined
                .map(|&lane| self.cx.as_int(lane).map(ConstantRange::single))
                .reduce(|a, b| Some(a?.union(&b?)))?;
        }
        let mut range = match value.as_inst() {
            Some(inst) if depth < MAX_DEPTH => self.range_of_inst(inst, depth + 1),
            _ => self.declared_range(value),
        };
        if self.is_constrained(value) {
            self.for_each_condition(value, |condition, holds| {
                range = meet(range.take(), self.range_given(value, condition, holds))
            });
        }
        range.filter(|range| !range.is_full())
    }

    fn range_or_full(&self, value: Value, depth: u32) -> ConstantRange {
        self.range_below(value, depth).unwrap_or_else(|| ConstantRange::full(self.width_of(value)))
    }

    /// What `condition` being `holds` says of `value`.
    fn range_given(&self, value: Value, condition: Value, holds: bool) -> Option<ConstantRange> {
        let test = self.comparison(condition)?.given(holds);
        let test = if test.right == value { test.swapped() } else { test };
        let offset =
            if test.left == value { None } else { Some(self.offset_of(test.left).filter(|sum| sum.0 == value)?.1) };
        let region = self.region_of(test)?;
        Some(if let Some(offset) = offset { region.offset(&offset.neg()) } else { region })
    }

    /// The values of the left operand for which `test` can be true.
    pub(crate) fn region_of(&self, test: Comparison) -> Option<ConstantRange> {
        let Some(bound) = self.number(test.right) else {
            (test.predicate != IntPredicate::Ne).then_some(())?;
            let other =
                self.declared_range(test.right).unwrap_or_else(|| ConstantRange::full(self.width_of(test.right)));
            return Some(ConstantRange::allowed_region(test.predicate, &other));
        };
        let region = ConstantRange::exact_region(test.predicate, &bound);
        if !test.same_sign {
            return Some(region);
        }
        let side = if bound.is_negative() { IntPredicate::Slt } else { IntPredicate::Sge };
        Some(region.intersect(&ConstantRange::exact_region(side, &ApInt::zero(bound.width()))))
    }

    fn range_of_inst(&self, inst: InstId, depth: u32) -> Option<ConstantRange> {
        use Opcode::*;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let width = self.cx.scalar_width(operation.ty)?;
        let range = |index: usize| self.range_or_full(operands[index], depth);
        match operation.opcode {
            opcode if opcode.is_int_binary() => {
                let left = self.range_below(operands[0], depth);
                if left.is_none()
                    && matches!(opcode, Add | Sub | Mul | Xor)
                    && (operation.flags.is_empty() || !operands[1].is_constant())
                {
                    return None;
                }
                let right = self.range_below(operands[1], depth);
                left.as_ref().or(right.as_ref())?;
                let full = || ConstantRange::full(width);
                Some(left.unwrap_or_else(full).binary(opcode, operation.flags, &right.unwrap_or_else(full)))
            }
            ZExt => Some(range(0).zext_or_trunc(width)),
            SExt => Some(range(0).sext_or_trunc(width)),
            Trunc => Some(self.range_below(operands[0], depth)?.zext_or_trunc(width)),
            Select => self.range_of_choice(self.arms(operands).into_iter(), depth),
            Phi if depth < MAX_DEPTH => self.range_of_choice(self.incoming(inst)?, MAX_DEPTH),
            Load => self.declared_range(inst.into()),
            Call | Invoke => {
                let computed =
                    self.intrinsic(inst.into()).and_then(|(id, args)| self.range_of_intrinsic(id, args, width, depth));
                meet(computed, self.declared_range(inst.into()))
            }
            FpToUi | FpToSi
                if self.cx.scalar_type(self.type_of(operands[0])) == lapidary_ir::Type::HALF && width > 17 =>
            {
                let largest = ApInt::new(width, 65504);
                Some(ConstantRange::inclusive(
                    if operation.opcode == FpToSi { largest.neg() } else { ApInt::zero(width) },
                    &largest,
                ))
            }
            _ => None,
        }
    }

    fn range_of_choice<'a>(&self, choices: impl Iterator<Item = Incoming<'a>>, depth: u32) -> Option<ConstantRange> {
        let mut result: Option<ConstantRange> = None;
        for Incoming { facts, value, guard } in choices {
            let guarded = guard
                .filter(|_| !value.is_constant())
                .and_then(|(condition, holds)| self.range_given(value, condition, holds));
            let range = meet(facts.range_below(value, depth), guarded.filter(|_| facts.is_never_undef(value)))?;
            result = Some(if let Some(so_far) = result { so_far.union(&range) } else { range });
        }
        result
    }

    pub(crate) fn range_of_intrinsic(
        &self,
        intrinsic: Intrinsic,
        args: &[Value],
        width: u32,
        depth: u32,
    ) -> Option<ConstantRange> {
        use Intrinsic::*;
        let range = |index: usize| self.range_or_full(args[index], depth);
        let counts = |low: u32, high: u32| {
            ConstantRange::inclusive(ApInt::new(width, low.into()), &ApInt::new(width, high.into()))
        };
        let most_zeros = || if args[1] == Constant::TRUE { width - 1 } else { width };
        Some(match intrinsic {
            Umin => range(0).umin(&range(1)),
            Umax => range(0).umax(&range(1)),
            Smin => range(0).smin(&range(1)),
            Smax => range(0).smax(&range(1)),
            UaddSat => range(0).uadd_sat(&range(1)),
            UsubSat => range(0).usub_sat(&range(1)),
            SaddSat => range(0).sadd_sat(&range(1)),
            SsubSat => range(0).ssub_sat(&range(1)),
            Abs => range(0).abs(args[1] == Constant::TRUE),
            Ctpop => counts(0, width),
            Cttz => counts(0, most_zeros()),
            Ctlz => {
                let [most, fewest] = range(0).bounds(false).map(|bound| bound.leading_zeros().min(most_zeros()));
                counts(fewest, most)
            }
            Scmp | Ucmp => ConstantRange::inclusive(ApInt::all_ones(width), &ApInt::one(width)),
            Vscale => self.vscale_range(width),
            _ => return None,
        })
    }

    /// Whether `add`, `sub` or `mul` of `left` and `right` overflows, read as `signed` or not.
    pub fn overflow(&self, opcode: Opcode, signed: bool, left: Value, right: Value) -> Overflow {
        self.overflow_given(opcode, signed, [left, right], self.estimates(opcode, left, right).as_ref())
    }

    /// `flags`, with the `nuw` and `nsw` that `add`, `sub` or `mul` of `left` and `right` can have besides.
    pub fn with_no_wrap(&self, opcode: Opcode, flags: Flags, left: Value, right: Value) -> Flags {
        if flags.contains(Flags::NUW | Flags::NSW) {
            return flags;
        }
        let estimates = self.estimates(opcode, left, right);
        let never_wraps =
            |signed| self.overflow_given(opcode, signed, [left, right], estimates.as_ref()) == Overflow::Never;
        let missing = [(Flags::NUW, false), (Flags::NSW, true)].into_iter().filter(|&(flag, _)| !flags.contains(flag));
        missing.fold(flags, |flags, (flag, signed)| if never_wraps(signed) { flags | flag } else { flags })
    }

    /// What is known of both operands, unless one may be anything and the other is no identity that could save it.
    fn estimates(&self, opcode: Opcode, left: Value, right: Value) -> Option<[Estimate; 2]> {
        let may_save = |other: Value, numbers: [i64; 2]| {
            self.int_constant(other).is_some_and(|int| {
                int.is_one() && opcode == Opcode::Mul || int.to_i64().is_some_and(|int| numbers.contains(&int))
            })
        };
        let second = Some(self.estimate(right)).filter(|it| !it.is_unknown() || may_save(left, [0, -1]))?;
        let first = Some(self.estimate(left)).filter(|it| {
            !it.is_unknown() || may_save(right, [0, 0]) || opcode == Opcode::Mul && second.bits.max_active_bits() <= 1
        })?;
        Some([first, second])
    }

    fn overflow_given(
        &self,
        opcode: Opcode,
        signed: bool,
        [left, right]: [Value; 2],
        estimates: Option<&[Estimate; 2]>,
    ) -> Overflow {
        let by_ranges =
            estimates.map_or(Overflow::Maybe, |[a, b]| a.range(signed).overflow(opcode, signed, &b.range(signed)));
        match by_ranges {
            Overflow::Maybe if opcode == Opcode::Sub && self.subtracts_a_part(signed, left, right) => Overflow::Never,
            Overflow::Maybe if opcode == Opcode::Sub && !signed => {
                match self.tested(Comparison::new(IntPredicate::Uge, left, right)) {
                    Some(true) => Overflow::Never,
                    Some(false) => Overflow::AlwaysLow,
                    None => Overflow::Maybe,
                }
            }
            overflow => overflow,
        }
    }

    /// Whether `right` is `left` with something taken away, so that their difference is that something.
    fn subtracts_a_part(&self, signed: bool, left: Value, right: Value) -> bool {
        let (remainder, no_wrap) = if signed { (Opcode::SRem, Flags::NSW) } else { (Opcode::URem, Flags::NUW) };
        let starts_with_left = |opcode| self.operands_of(right, opcode).is_some_and(|[first, _]| first == left);
        (starts_with_left(remainder) || starts_with_left(Opcode::Sub) && self.flags_of(right).contains(no_wrap))
            && self.is_never_undef(left)
    }
}

fn meet(first: Option<ConstantRange>, second: Option<ConstantRange>) -> Option<ConstantRange> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first.intersect(&second)),
        (first, second) => first.or(second),
    }
}
