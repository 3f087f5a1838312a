//! The known bits of a value, from its definition and from the conditions on it.

use lapidary_ir::{
    ApInt, AttachmentKind, Constant, ConstantKind, Flags, InstId, IntPredicate, Intrinsic, Opcode, Value,
};

use super::{KnownBits, low_mask};
use crate::facts::{Incoming, MAX_DEPTH};
use crate::{ConstantRange, Facts, GepStep, Recurrence};

/// Known bits.
impl Facts<'_> {
    /// The known bits of an integer or pointer.
    #[inline]
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.known_bits_below(value, 0)
    }

    /// Whether every bit of `mask` is zero in `value`.
    pub fn masked_is_zero(&self, value: Value, mask: &ApInt) -> bool {
        mask.is_subset_of(&self.known_bits(value).zeros())
    }

    /// Whether the sign bit is zero.
    pub fn is_non_negative(&self, value: Value) -> bool {
        self.known_bits(value).is_non_negative()
    }

    /// Whether the sign bit is one.
    pub fn is_negative(&self, value: Value) -> bool {
        self.known_bits(value).is_negative()
    }

    /// Whether the signed value is above zero.
    pub fn is_positive(&self, value: Value) -> bool {
        self.is_non_negative(value) && self.is_non_zero(value)
    }

    /// [`Facts::known_bits`] for a walk that is already `depth` definitions deep.
    #[inline]
    pub fn known_bits_below(&self, value: Value, depth: u32) -> KnownBits {
        match value.as_small_int() {
            Some((width, small)) => KnownBits::exactly(width, small as u128),
            None => self.bits_of_value(value, depth),
        }
    }

    fn bits_of_value(&self, value: Value, depth: u32) -> KnownBits {
        let unknown = KnownBits::unknown(self.width_of(value));
        if unknown.mask() == 0 {
            return unknown;
        }
        let known = match (value.as_inst(), value.as_constant()) {
            (Some(inst), _) if depth < MAX_DEPTH => self.bits_of_inst(inst, unknown, depth + 1),
            (Some(_), _) => unknown,
            (_, Some(constant)) => return self.bits_of_constant(constant, unknown),
            _ => self.declared_bits(value, unknown),
        };
        self.with_conditions_on(value, known)
    }

    /// Adds to `known` what branches and assumptions say of `value`.
    #[inline]
    pub fn with_conditions_on(&self, value: Value, known: KnownBits) -> KnownBits {
        if self.is_constrained(value) { self.constrained_bits(value, known) } else { known.without_conflict() }
    }

    fn constrained_bits(&self, value: Value, mut known: KnownBits) -> KnownBits {
        self.for_each_condition(value, |condition, holds| known = self.bits_given(value, known, condition, holds));
        if self.type_of(value).is_pointer() {
            for inputs in self.assumed_bundles(value, "align") {
                let Some(align) = inputs.first().and_then(|&align| self.cx.as_int(align)?.exact_log2()) else {
                    continue;
                };
                let offset =
                    inputs.get(1).map_or(align, |&offset| self.cx.as_int(offset).map_or(0, |n| n.trailing_zeros()));
                known = known.with_zeros(low_mask(align.min(offset)));
            }
        }
        known.without_conflict()
    }

    fn bits_of_constant(&self, constant: Constant, unknown: KnownBits) -> KnownBits {
        match self.cx.constant(constant) {
            ConstantKind::Int(value) => KnownBits::of(&value),
            ConstantKind::Zero => unknown.with_zeros(u128::MAX),
            ConstantKind::Splat(lane) => self.bits_of_constant(lane, unknown),
            ConstantKind::Aggregate(lanes) if self.cx.type_of(constant).is_vector() => {
                let defined = lanes.iter().filter(|&&lane| !self.cx.is_poison(lane));
                defined.map(|&lane| self.bits_of_constant(lane, unknown)).reduce(KnownBits::either).unwrap_or(unknown)
            }
            ConstantKind::Expr(expr) if expr.opcode == Opcode::PtrToInt => {
                self.bits_of_address(expr.operands[0].into()).zext_or_trunc(unknown.width())
            }
            ConstantKind::Global(_) | ConstantKind::Expr(_) => self.bits_of_address(constant.into()),
            _ => unknown,
        }
    }

    fn bits_of_address(&self, address: Value) -> KnownBits {
        let width = self.width_of(address);
        let (base, offset) = self.strip_constant_offsets(address, false);
        let aligned: u128 = base.as_global().map_or(0, |global| self.global_alignment(global) - 1).into();
        KnownBits::new(width, !offset as u128 & aligned, offset as u128 & aligned)
    }

    /// What attributes and metadata say.
    fn declared_bits(&self, value: Value, unknown: KnownBits) -> KnownBits {
        if self.cx.scalar_type(self.type_of(value)).is_integer() {
            return self.declared_range(value).map_or(unknown, |range| range.known_bits());
        }
        let [first, second] = self.attributes(value).map(|set| set.alignment(self.cx));
        let align = first.max(second).max(self.attached_number(value, AttachmentKind::ALIGN));
        unknown.with_zeros(align.map_or(0, |align| low_mask(align.trailing_zeros())))
    }

    fn bits_of_inst(&self, inst: InstId, unknown: KnownBits, depth: u32) -> KnownBits {
        use Opcode::*;
        let (operation, operands, width) = (&self.body[inst], self.body.operands(inst), unknown.width());
        let bits = |index: usize| self.known_bits_below(operands[index], depth);
        match operation.opcode {
            Load => {
                let is_telling =
                    |&(kind, _): &(AttachmentKind, _)| kind == AttachmentKind::RANGE || kind == AttachmentKind::ALIGN;
                let is_described = self.body.attachments(inst).entries(self.cx).iter().any(is_telling);
                if is_described { self.declared_bits(inst.into(), unknown) } else { unknown }
            }
            ICmp | FCmp => unknown,
            Add | Sub | Xor if operation.flags.is_empty() && !operands[1].is_constant() => match bits(1) {
                right if right.is_unknown() && operation.opcode != Xor => unknown,
                right => self.known_bits_of_binary(inst, bits(0), right),
            },
            opcode if opcode.is_int_binary() => self.known_bits_of_binary(inst, bits(0), bits(1)),
            ZExt if operation.flags.contains(Flags::NNEG) => {
                let source = bits(0);
                source.with_zeros(source.sign_mask()).zext_or_trunc(width)
            }
            Trunc | ZExt | PtrToInt | PtrToAddr | IntToPtr => bits(0).zext_or_trunc(width),
            SExt => bits(0).sext_or_trunc(width),
            BitCast => self.bits_of_bitcast(operands[0], unknown, depth),
            Select => self.bits_of_choice(self.arms(operands).into_iter(), unknown, depth),
            Phi => self.bits_of_phi(inst, unknown, depth),
            Freeze if self.is_never_poison_below(operands[0], depth) => bits(0),
            Alloca => unknown.with_zeros(operation.alloca().map_or(0, |alloca| low_mask(alloca.align.log2().into()))),
            Gep => self.bits_of_gep(inst, unknown, depth).unwrap_or(unknown),
            Call | Invoke => {
                let computed =
                    self.intrinsic(inst.into()).and_then(|(id, args)| self.bits_of_intrinsic(id, args, unknown, depth));
                self.declared_bits(inst.into(), unknown).both(computed.unwrap_or(unknown))
            }
            ExtractValue => self.overflow_field(inst.into(), 0).map_or(unknown, |(opcode, [left, right], _)| {
                self.known_bits_below(left, depth).binary(opcode, Flags::empty(), self.known_bits_below(right, depth))
            }),
            ExtractElement | InsertElement | ShuffleVector => {
                let sources = self.lane_sources(inst).into_iter().flatten();
                sources.map(|source| self.known_bits_below(source, depth)).reduce(KnownBits::either).unwrap_or(unknown)
            }
            _ => unknown,
        }
    }

    /// The known bits of the integer binary operation `inst`, given those of its operands.
    #[inline]
    pub fn known_bits_of_binary(&self, inst: InstId, left: KnownBits, right: KnownBits) -> KnownBits {
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let known = left.binary(operation.opcode, operation.flags, right);
        if operands[1].is_constant() { known } else { self.with_related_operands(inst, known, [left, right]) }
    }

    /// Adds what follows from one operand being made of the other.
    fn with_related_operands(&self, inst: InstId, known: KnownBits, bits: [KnownBits; 2]) -> KnownBits {
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        if operation.opcode == Opcode::Mul && operands[0] == operands[1] {
            let sign = if operation.flags.contains(Flags::NSW) { known.sign_mask() } else { 0 };
            return if self.is_never_undef(operands[0]) { known.with_zeros(2 | sign) } else { known };
        }
        if !operation.opcode.is_bitwise() {
            return known;
        }
        for (x, other, bits) in [(operands[0], operands[1], bits[0]), (operands[1], operands[0], bits[1])] {
            let above_lowest_one = !low_mask(bits.max_trailing_zeros() + 1);
            let offset = self.with_constant(other, Opcode::Add).filter(|(base, step)| *base == x && step.bit(0));
            match (operation.opcode, offset) {
                (Opcode::And, None) if self.negation_of(other) == Some(x) => return known.with_zeros(above_lowest_one),
                (Opcode::And, Some(_)) => return known.with_zeros(1),
                (Opcode::Xor, Some((_, step))) if step.is_all_ones() => {
                    return known.with_zeros(above_lowest_one).with_ones(1);
                }
                (_, Some(_)) => return known.with_ones(1),
                _ => {}
            }
        }
        known
    }

    fn bits_of_bitcast(&self, source: Value, unknown: KnownBits, depth: u32) -> KnownBits {
        let (from, width) = (self.cx.scalar_type(self.type_of(source)), self.width_of(source));
        match from.float_format() {
            Some(lapidary_ir::FloatFormat::PpcDouble) => unknown,
            Some(_) if width == unknown.width() => match self.float_class_below(source, depth).sign {
                Some(true) => unknown.with_ones(unknown.sign_mask()),
                Some(false) => unknown.with_zeros(unknown.sign_mask()),
                None => unknown,
            },
            None if width == unknown.width() => self.known_bits_below(source, depth),
            None if width > 0 && unknown.width().is_multiple_of(width) => {
                let lane = self.known_bits_below(source, depth);
                (0..unknown.width())
                    .step_by(width as usize)
                    .fold(unknown, |all, at| all.with_zeros(lane.zero << at).with_ones(lane.one << at))
            }
            _ => unknown,
        }
    }

    fn bits_of_choice<'a>(
        &self,
        choices: impl Iterator<Item = Incoming<'a>>,
        unknown: KnownBits,
        depth: u32,
    ) -> KnownBits {
        let mut result = None;
        for Incoming { facts, value, guard } in choices.filter(|choice| !self.cx.is_poison(choice.value)) {
            let mut known = facts.known_bits_below(value, depth);
            if let Some((condition, holds)) = guard.filter(|_| !value.is_constant()) {
                let mut guarded = known;
                self.for_each_part(condition, holds, &mut |part, holds| {
                    guarded = self.bits_given(value, guarded, part, holds)
                });
                // The test and the choice may each see another value of undef.
                if guarded != known && !guarded.has_conflict() && facts.is_never_undef(value) {
                    known = guarded;
                }
            }
            known = result.map_or(known, |so_far| known.either(so_far));
            if known.is_unknown() {
                return unknown;
            }
            result = Some(known);
        }
        result.unwrap_or(unknown)
    }

    fn bits_of_phi(&self, phi: InstId, unknown: KnownBits, depth: u32) -> KnownBits {
        let known =
            self.recurrence(phi).map_or(unknown, |recurrence| self.bits_of_recurrence(recurrence, unknown, depth));
        match self.incoming(phi) {
            // One more level only, or a query would circle the loop.
            Some(entries) if known.is_unknown() && depth < MAX_DEPTH => {
                self.bits_of_choice(entries, unknown, MAX_DEPTH - 1)
            }
            _ => known,
        }
    }

    fn bits_of_recurrence(&self, recurrence: Recurrence, unknown: KnownBits, depth: u32) -> KnownBits {
        use Opcode::*;
        let Recurrence { start, entry, update, step } = recurrence;
        let start = self.at(entry).known_bits_below(start, depth);
        if start.is_unknown() {
            return unknown;
        }
        let (operation, sign) = (&self.body[update], unknown.sign_mask());
        let (low_zeros, high_zeros) =
            (low_mask(start.min_trailing_zeros()), start.high_mask(start.min_leading_zeros()));
        match operation.opcode {
            Shl => unknown.with_zeros(low_zeros),
            LShr | UDiv | URem => unknown.with_zeros(high_zeros),
            AShr => unknown.with_zeros(high_zeros).with_ones(start.high_mask(start.min_leading_ones())),
            And => unknown.with_zeros(start.zero),
            opcode @ (Add | Sub | Mul | Or | Xor) => {
                let step = self.at(update).known_bits_below(step, depth);
                let shared = start.either(if opcode == Sub { !step } else { step });
                let low = unknown.with_zeros(
                    low_zeros & if opcode == Mul { u128::MAX } else { low_mask(step.min_trailing_zeros()) },
                );
                match opcode {
                    Or => unknown.with_zeros(shared.zero).with_ones(start.one),
                    Xor => unknown.with_zeros(shared.zero),
                    _ if !operation.flags.contains(Flags::NSW) => low,
                    Mul => low.with_zeros(shared.zero & sign),
                    _ => low.with_zeros(shared.zero & sign).with_ones(shared.one & sign),
                }
            }
            _ => unknown,
        }
    }

    fn bits_of_gep(&self, inst: InstId, unknown: KnownBits, depth: u32) -> Option<KnownBits> {
        let (gep, width) = (crate::Gep::of_inst(self.body, inst)?, unknown.width());
        let index_width = self.width_of_type(self.cx.index_type(self.cx.scalar_type(self.body[inst].ty)));
        let mut known = self.known_bits_below(gep.base, depth).resize(index_width);
        for step in gep.steps(self.cx) {
            let offset = match step {
                _ if known.is_unknown() => return None,
                GepStep::Offset(offset) => KnownBits::exactly(index_width, offset as u128),
                GepStep::Scaled(index, stride) => {
                    let index = self.known_bits_below(index, depth).sext_or_trunc(index_width);
                    index.times(KnownBits::exactly(index_width, stride.into()), false)
                }
                GepStep::Unknown => return None,
            };
            known = known.plus(offset, false, false);
        }
        Some(known.resize(width))
    }

    fn bits_of_intrinsic(
        &self,
        intrinsic: Intrinsic,
        args: &[Value],
        unknown: KnownBits,
        depth: u32,
    ) -> Option<KnownBits> {
        use Intrinsic::*;
        let width = unknown.width();
        let bits = |index: usize| self.known_bits_below(args[index], depth);
        let count = |low: u32, high: u32| KnownBits::between(width, low.into(), high.max(low).into());
        let most_zeros = || if args[1] == Constant::TRUE { width - 1 } else { width };
        Some(match intrinsic {
            Umin => bits(0).umin(bits(1)),
            Umax => bits(0).umax(bits(1)),
            Smin | Smax => {
                let known = if intrinsic == Smin { bits(0).smin(bits(1)) } else { bits(0).smax(bits(1)) };
                known.both(self.range_of_intrinsic(intrinsic, args, width, MAX_DEPTH - 1)?.known_bits())
            }
            Abs => bits(0).abs(args[1] == Constant::TRUE),
            Bswap => bits(0).swap_bytes(),
            Bitreverse => bits(0).reverse_bits(),
            Ctpop => [bits(0)].map(|x| count(x.one.count_ones(), x.max_population()))[0],
            Ctlz => [bits(0)].map(|x| count(x.min_leading_zeros(), x.max_leading_zeros().min(most_zeros())))[0],
            Cttz => [bits(0)].map(|x| count(x.min_trailing_zeros(), x.max_trailing_zeros().min(most_zeros())))[0],
            Fshl | Fshr => {
                let amount = (self.int_constant(args[2])?.low_u128() % u128::from(width)) as u32;
                let left = if intrinsic == Fshl { amount } else { width - amount };
                bits(0).shl_by(left) | bits(1).lshr_by(width - left)
            }
            UaddSat | UsubSat | SaddSat | SsubSat => {
                let (left, right) = (bits(0), bits(1));
                let [a, b] = [left, right]
                    .map(|bits| ConstantRange::from_known_bits(bits, matches!(intrinsic, SaddSat | SsubSat)));
                match intrinsic {
                    UaddSat => a.uadd_sat(&b).known_bits().with_ones(left.plus(right, false, false).one),
                    UsubSat => a.usub_sat(&b).known_bits().with_zeros(left.minus(right, false, false).zero),
                    SaddSat => a.sadd_sat(&b).known_bits(),
                    _ => a.ssub_sat(&b).known_bits(),
                }
            }
            Ptrmask => {
                let mask = bits(1);
                bits(0) & mask.resize(width).with_ones(!mask.mask())
            }
            VectorReduceAnd | VectorReduceOr | VectorReduceUmin | VectorReduceUmax | VectorReduceSmin
            | VectorReduceSmax | VectorReverse | Expect => bits(0),
            VectorReduceXor => unknown.with_zeros(bits(0).zero),
            Vscale => self.vscale_range(width).known_bits(),
            _ => return None,
        })
    }

    /// Adds to `known` what `condition` being `holds` says of `value`.
    fn bits_given(&self, value: Value, known: KnownBits, condition: Value, holds: bool) -> KnownBits {
        let Some(test) = self.comparison(condition).map(|test| test.given(holds)) else {
            return self.bits_of_part(value, known, condition, KnownBits::exactly(1, holds.into()), 0);
        };
        if condition == value {
            return known.both(KnownBits::exactly(1, holds.into()));
        }
        let concerns_value =
            test.left == value || test.left.as_inst().is_some_and(|inst| self.body[inst].opcode < Opcode::Alloca);
        let is_telling = test.predicate != IntPredicate::Ne || self.opcode_of(test.left) == Some(Opcode::And);
        let Some(bound) = (concerns_value && is_telling).then(|| self.number(test.right)).flatten() else {
            return known;
        };
        let (mut subject, mut region) = (test.left, ConstantRange::exact_region(test.predicate, &bound));
        if subject != value
            && let Some((base, offset)) = self.offset_of(subject)
        {
            (subject, region) = (base, region.offset(&offset.neg()));
        }
        let mut implied = region.known_bits();
        if test.predicate == IntPredicate::Ne
            && let Some((_, mask)) = self.with_constant(test.left, Opcode::And)
            && mask.is_power_of_two()
            && bound.is_subset_of(&mask)
        {
            implied = KnownBits::of(&mask.xor(&bound));
        }
        self.bits_of_part(value, known, subject, implied, 0)
    }

    /// Adds to `known` what follows for `value` from `whole`, which may be computed from it, having the bits `given`.
    fn bits_of_part(&self, value: Value, known: KnownBits, whole: Value, given: KnownBits, depth: u32) -> KnownBits {
        if whole == value {
            return known.both(given);
        }
        let Some(inst) = whole.as_inst().filter(|_| depth < 2 && !given.is_unknown()) else { return known };
        let (opcode, operands, width) = (self.body[inst].opcode, self.body.operands(inst), given.width());
        let constant = || self.int_constant(operands[1]);
        let mask = || constant().map_or(KnownBits::unknown(width), |mask| KnownBits::of(&mask));
        let amount = || constant().map_or(128, |amount| amount.limited(128));
        let (parts, zero, one) = match opcode {
            Opcode::And => (operands, given.zero & mask().one, given.one),
            Opcode::Or => (operands, given.zero, given.one & mask().zero),
            Opcode::Xor => (&operands[..1], (given ^ mask()).zero, (given ^ mask()).one),
            Opcode::Shl => (&operands[..1], given.zero.unbounded_shr(amount()), given.one.unbounded_shr(amount())),
            Opcode::LShr | Opcode::AShr => {
                (&operands[..1], given.zero.unbounded_shl(amount()), given.one.unbounded_shl(amount()))
            }
            Opcode::Trunc | Opcode::PtrToInt => (operands, given.zero, given.one),
            _ => return known,
        };
        parts.iter().filter(|part| !part.is_constant()).fold(known, |known, &part| {
            self.bits_of_part(value, known, part, KnownBits::new(self.width_of(part), zero, one), depth + 1)
        })
    }
}
