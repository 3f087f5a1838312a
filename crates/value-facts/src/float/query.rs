//! The classes of a value, from its definition and from the conditions on it.

use lapidary_ir::{
    ApInt, ConstantKind, Flags, FloatClasses as C, FloatFormat, FloatPredicate, InstId, Intrinsic, Opcode, Value,
};

use super::{ABOVE_ZERO, BELOW_ZERO, KnownFloat, before_abs, classes_comparing, negated};
use crate::facts::{Incoming, MAX_DEPTH};
use crate::{ConstantRange, Facts};

const FINITE_POSITIVE: C = C::POSITIVE.intersection(C::FINITE);

/// Floating-point classes.
impl Facts<'_> {
    /// The classes that the floating-point `value` may belong to.
    pub fn float_class(&self, value: Value) -> KnownFloat {
        self.float_class_below(value, 0)
    }

    /// Whether arithmetic in this function may treat a subnormal of some type as zero.
    pub fn flushes_subnormals(&self) -> bool {
        let attributes = self.body.function_attributes(self.cx);
        ["denormal-fp-math", "denormal-fp-math-f32"].into_iter().any(|key| {
            attributes.string(self.cx, key).is_some_and(|mode| !matches!(mode, b"" | b"ieee" | b"ieee,ieee"))
        })
    }

    pub(crate) fn float_class_below(&self, value: Value, depth: u32) -> KnownFloat {
        if let Some(constant) = value.as_constant() {
            return match self.cx.constant(constant) {
                ConstantKind::Poison => KnownFloat::POISON,
                ConstantKind::Aggregate(lanes) if self.cx.type_of(constant).is_vector() => lanes
                    .iter()
                    .fold(KnownFloat::POISON, |all, &lane| all.either(self.float_class_below(lane.into(), depth))),
                _ => self.float_constant(value).map_or(KnownFloat::UNKNOWN, KnownFloat::of),
            };
        }
        let inst = value.as_inst().filter(|_| depth < MAX_DEPTH);
        let mut known = inst.and_then(|inst| self.class_of_inst(inst, depth + 1)).unwrap_or(KnownFloat::UNKNOWN);
        if self.is_constrained(value) {
            self.for_each_condition(value, |condition, holds| known = self.class_given(value, known, condition, holds));
        }
        let [first, second] = self.attributes(value).map(|set| set.no_float_classes(self.cx));
        known.within(!(first | second | excluded_by(self.flags_of(value))))
    }

    /// The value that `condition` tests, the classes for which it can be true, and those for which it can be false.
    /// Where the two do not overlap, the condition is exactly a test of class.
    pub fn class_test(&self, condition: Value) -> Option<(Value, [C; 2])> {
        let (mut subject, mut sides) = match self.operands_of(condition, Opcode::FCmp) {
            Some([left, right]) => {
                let predicate = self.body[condition.as_inst()?].float_predicate()?;
                let side = |predicate: FloatPredicate, order| {
                    let numbers =
                        if predicate.holds(order) || left != right && predicate.ordered() != FloatPredicate::False {
                            !C::NAN
                        } else {
                            C::empty()
                        };
                    if predicate.holds(None) { if left == right { numbers | C::NAN } else { C::ALL } } else { numbers }
                };
                match self.float_constant(right) {
                    Some(bound) => (left, classes_comparing(predicate, bound, self.flushes_subnormals())),
                    None => {
                        (left, [predicate, predicate.inverse()].map(|it| side(it, Some(std::cmp::Ordering::Equal))))
                    }
                }
            }
            None => {
                let [subject, mask] = self.arguments_of(condition, Intrinsic::IsFpclass)?;
                let classes = C::from_bits_truncate(self.cx.as_u64(mask)? as u16);
                (subject, [classes, !classes])
            }
        };
        if let Some([operand]) = self.operands_of(subject, Opcode::FNeg) {
            (subject, sides) = (operand, sides.map(negated));
        }
        if let Some([operand]) = self.arguments_of(subject, Intrinsic::Fabs) {
            (subject, sides) = (operand, sides.map(before_abs));
        }
        Some((subject, sides))
    }

    /// The float whose sign bit `condition` tests as an integer, and whether it is true for a set bit.
    pub fn sign_test(&self, condition: Value) -> Option<(Value, bool)> {
        let test = self.comparison(condition)?;
        let ([float], bound) = (self.operands_of(test.left, Opcode::BitCast)?, self.int_constant(test.right)?);
        let format = self.cx.scalar_type(self.type_of(float)).float_format()?;
        let negatives = ConstantRange::new(ApInt::signed_min(bound.width()), ApInt::zero(bound.width()));
        let region = ConstantRange::exact_region(test.predicate, &bound);
        let is_sign = format != FloatFormat::PpcDouble && format.bits() == bound.width();
        (is_sign && (region == negatives || region == negatives.inverse())).then_some((float, region == negatives))
    }

    fn class_given(&self, value: Value, known: KnownFloat, condition: Value, holds: bool) -> KnownFloat {
        match (self.class_test(condition), self.sign_test(condition)) {
            (Some((subject, sides)), _) if subject == value => known.within(sides[usize::from(!holds)]),
            (_, Some((subject, if_set))) if subject == value => {
                KnownFloat::UNKNOWN.with_sign(Some(if_set == holds)).within(known.classes)
            }
            _ => known,
        }
    }

    fn class_of_choice<'a>(&self, choices: impl Iterator<Item = Incoming<'a>>, depth: u32) -> KnownFloat {
        let mut result = KnownFloat::POISON;
        for Incoming { facts, value, guard } in choices {
            let mut known = facts.float_class_below(value, depth);
            if let Some((condition, holds)) = guard {
                let mut guarded = known;
                self.for_each_part(condition, holds, &mut |part, holds| {
                    guarded = self.class_given(value, guarded, part, holds)
                });
                if guarded != known && facts.is_never_undef(value) {
                    known = guarded;
                }
            }
            result = result.either(known);
            if result == KnownFloat::UNKNOWN {
                break;
            }
        }
        result
    }

    fn class_of_inst(&self, inst: InstId, depth: u32) -> Option<KnownFloat> {
        use Opcode::*;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let format = self.cx.scalar_type(operation.ty).float_format()?;
        let exact = |index: usize| self.float_class_below(operands[index], depth).within(!excluded_by(operation.flags));
        let flush = |known: KnownFloat| {
            if known.may_be(C::SUBNORMAL) && self.flushes_subnormals() { known.flushed() } else { known }
        };
        let class = |index: usize| flush(exact(index));
        let is_repeated = || operands[0] == operands[1] && self.is_never_undef(operands[0]);
        let known = match operation.opcode {
            FNeg => exact(0).negated(),
            FAdd => flush(class(0).plus(class(1))),
            FSub => flush(class(0).plus(flush(exact(1)).negated())),
            FMul if is_repeated() => {
                flush(class(0).with_sign(Some(false)).map(&[(C::POS_ZERO, C::POS_ZERO), (ABOVE_ZERO, C::POSITIVE)]))
            }
            FMul => flush(class(0).times(class(1))),
            FDiv if is_repeated() => class(0).map(&[(C::ZERO | C::INF, C::NAN), (C::FINITE, C::POS_NORMAL)]),
            FDiv => flush(class(0).over(class(1))),
            FRem => flush(class(0).remainder(class(1))),
            FpExt => flush(class(0).map_magnitude(&[
                (C::POS_ZERO, C::POS_ZERO),
                (C::POS_SUBNORMAL, C::POS_SUBNORMAL | C::POS_NORMAL),
                (
                    C::POS_NORMAL,
                    C::POS_NORMAL | if format == FloatFormat::PpcDouble { C::POS_SUBNORMAL } else { C::empty() },
                ),
                (C::POS_INF, C::POS_INF),
            ])),
            FpTrunc => flush(class(0).map_magnitude(&[(C::POS_ZERO, C::POS_ZERO), (ABOVE_ZERO, C::POSITIVE)])),
            SiToFp | UiToFp => {
                let bits = self.known_bits_below(operands[0], depth);
                let signed = operation.opcode == SiToFp && !bits.is_non_negative();
                let magnitude = if signed { bits.width() - 1 } else { bits.max_active_bits() };
                let large =
                    if magnitude as i32 > format.max_exponent() { C::POS_NORMAL | C::POS_INF } else { C::POS_NORMAL };
                let zero = if bits.is_non_zero() { C::empty() } else { C::POS_ZERO };
                return Some(KnownFloat::new(zero | large | if signed { negated(large) } else { C::empty() }));
            }
            BitCast if self.cx.scalar_width(self.type_of(operands[0])) == Some(format.bits()) => {
                return class_of_bits(self.known_bits_below(operands[0], depth), format);
            }
            Select => self.class_of_choice(self.arms(operands).into_iter(), depth),
            Phi if depth < MAX_DEPTH => self.class_of_choice(self.incoming(inst)?, MAX_DEPTH - 1),
            Freeze if self.is_never_poison(operands[0]) => exact(0),
            Call if let Some(known) = self.class_of_intrinsic(inst, format, exact, flush) => known,
            _ => self
                .lane_sources(inst)?
                .iter()
                .fold(KnownFloat::POISON, |all, &source| all.either(self.float_class_below(source, depth))),
        };
        // With `nsz`, a zero may have either sign.
        let loses_sign = operation.flags.contains(Flags::NSZ) && known.may_be(C::ZERO);
        Some(if loses_sign { KnownFloat::new(known.classes | C::ZERO) } else { known })
    }

    fn class_of_intrinsic(
        &self,
        inst: InstId,
        format: FloatFormat,
        exact: impl Fn(usize) -> KnownFloat,
        flush: impl Fn(KnownFloat) -> KnownFloat,
    ) -> Option<KnownFloat> {
        use Intrinsic::*;
        let (intrinsic, args) = self.intrinsic(inst.into())?;
        let class = |index: usize| flush(exact(index));
        let (pos_zero, pos_inf) = ((C::POS_ZERO, C::POS_ZERO), (C::POS_INF, C::POS_INF));
        Some(flush(match intrinsic {
            Fabs => return Some(exact(0).with_sign(Some(false))),
            Copysign => return Some(exact(0).with_sign(exact(1).sign)),
            ArithmeticFence => return Some(exact(0)),
            Sqrt => class(0).map(&[
                pos_zero,
                (C::NEG_ZERO, C::NEG_ZERO),
                pos_inf,
                (ABOVE_ZERO - C::POS_INF, C::POS_NORMAL),
                (BELOW_ZERO, C::NAN),
            ]),
            Canonicalize => class(0).map_magnitude(&[
                pos_zero,
                pos_inf,
                (C::POS_NORMAL, C::POS_NORMAL),
                (C::POS_SUBNORMAL, C::POS_SUBNORMAL),
            ]),
            Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven if format != FloatFormat::PpcDouble => {
                class(0).map_magnitude(&[pos_zero, pos_inf, (ABOVE_ZERO - C::POS_INF, C::POS_ZERO | C::POS_NORMAL)])
            }
            Minnum | Minimum | Minimumnum => class(0).negated().max(class(1).negated(), intrinsic == Minimum).negated(),
            Maxnum | Maximum | Maximumnum => class(0).max(class(1), intrinsic == Maximum),
            VectorReduceFmin | VectorReduceFmax | VectorReduceFminimum | VectorReduceFmaximum => {
                class(0).map(&[]).either(class(0))
            }
            Sin | Cos => class(0).map(&[(C::FINITE, C::FINITE), (C::INF, C::NAN)]),
            Exp | Exp2 | Exp10 => {
                class(0).map(&[(C::NEGATIVE, FINITE_POSITIVE), (C::POSITIVE, C::POS_NORMAL | C::POS_INF)])
            }
            Log | Log2 | Log10 => class(0).map(&[
                (C::ZERO, C::NEG_INF),
                pos_inf,
                (BELOW_ZERO, C::NAN),
                (ABOVE_ZERO - C::POS_INF, C::NORMAL | C::POS_ZERO),
            ]),
            Fma | Fmuladd => {
                let product = class(0).times(class(1));
                let is_square = args[0] == args[1] && self.is_never_undef(args[0]);
                let sum = if is_square { product.within(!C::NEGATIVE) } else { product }.plus(class(2));
                // Without rounding in between, a tiny sum may round to a zero of its own sign.
                KnownFloat::new(sum.classes | sum.flushed().classes)
            }
            Ldexp => class(0).map_magnitude(&[pos_zero, pos_inf, (ABOVE_ZERO - C::POS_INF, C::POSITIVE)]),
            Powi => {
                let is_even = self.int_constant(args[1]).is_some_and(|power| !power.bit(0));
                KnownFloat::new(if is_even || class(0).is_never(C::NEGATIVE) { !C::NEGATIVE } else { C::ALL })
            }
            _ => return None,
        }))
    }
}

/// The classes that `nnan` and `ninf` turn into poison.
fn excluded_by(flags: Flags) -> C {
    let when = |flag, classes| if flags.contains(flag) { classes } else { C::empty() };
    when(Flags::NNAN, C::NAN) | when(Flags::NINF, C::INF)
}

fn class_of_bits(bits: crate::KnownBits, format: FloatFormat) -> Option<KnownFloat> {
    if matches!(format, FloatFormat::X87 | FloatFormat::PpcDouble) {
        return None;
    }
    let fraction = crate::low_mask(format.precision() - 1);
    let exponent = bits.mask() >> 1 & !fraction;
    let rules = [
        (bits.zero & exponent != 0, C::NAN | C::INF),
        (bits.one & exponent != 0, C::ZERO | C::SUBNORMAL),
        (bits.one & exponent == exponent || bits.zero & exponent == exponent, C::NORMAL),
        (bits.one & fraction != 0, C::ZERO | C::INF),
        (bits.zero & fraction == fraction, C::NAN | C::SUBNORMAL),
    ];
    let classes = rules.into_iter().filter(|rule| rule.0).fold(C::ALL, |all, (_, excluded)| all - excluded);
    Some(KnownFloat::new(classes).with_sign(if bits.is_negative() {
        Some(true)
    } else {
        bits.is_non_negative().then_some(false)
    }))
}
