//! Recognizing common shapes of code.

use lapidary_ir::{
    ApFloat, ApInt, Constant, ConstantKind, Context, Flags, InstId, IntPredicate, Intrinsic, Opcode, Value,
};
use smallvec::SmallVec;

use crate::Facts;

/// An integer comparison, which need not be an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The relation.
    pub predicate: IntPredicate,
    /// Its left operand.
    pub left: Value,
    /// Its right operand.
    pub right: Value,
    /// Whether operands of different signs make it poison.
    pub same_sign: bool,
}

impl Comparison {
    /// `left predicate right`
    pub fn new(predicate: IntPredicate, left: Value, right: Value) -> Self {
        Self { predicate, left, right, same_sign: false }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        Self { predicate: self.predicate.swapped(), left: self.right, right: self.left, ..self }
    }

    /// The test that is true when this one's result is `holds`.
    pub fn given(self, holds: bool) -> Self {
        if holds { self } else { Self { predicate: self.predicate.inverse(), ..self } }
    }
}

/// A phi that starts as one value and is then updated by one operation.
#[derive(Clone, Copy, Debug)]
pub struct Recurrence {
    /// The first value.
    pub start: Value,
    /// The branch that brings the first value.
    pub entry: InstId,
    /// The binary operation whose left operand, or either if it commutes, is the phi.
    pub update: InstId,
    /// Its other operand.
    pub step: Value,
}

/// The comparison under which an integer minimum or maximum is its first operand.
pub fn min_max_predicate(intrinsic: Intrinsic) -> Option<IntPredicate> {
    match intrinsic {
        Intrinsic::Umin => Some(IntPredicate::Ult),
        Intrinsic::Umax => Some(IntPredicate::Ugt),
        Intrinsic::Smin => Some(IntPredicate::Slt),
        Intrinsic::Smax => Some(IntPredicate::Sgt),
        _ => None,
    }
}

/// The operation of a `with.overflow` intrinsic, and whether it is signed.
pub fn overflow_operation(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    match intrinsic {
        Intrinsic::UaddWithOverflow => Some((Opcode::Add, false)),
        Intrinsic::SaddWithOverflow => Some((Opcode::Add, true)),
        Intrinsic::UsubWithOverflow => Some((Opcode::Sub, false)),
        Intrinsic::SsubWithOverflow => Some((Opcode::Sub, true)),
        Intrinsic::UmulWithOverflow => Some((Opcode::Mul, false)),
        Intrinsic::SmulWithOverflow => Some((Opcode::Mul, true)),
        _ => None,
    }
}

/// The operation of a saturating addition or subtraction, and whether it is signed.
pub fn saturating_operation(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    match intrinsic {
        Intrinsic::UaddSat => Some((Opcode::Add, false)),
        Intrinsic::SaddSat => Some((Opcode::Add, true)),
        Intrinsic::UsubSat => Some((Opcode::Sub, false)),
        Intrinsic::SsubSat => Some((Opcode::Sub, true)),
        _ => None,
    }
}

/// The most lanes of a vector that are looked at one by one.
pub(crate) const MAX_LANES: u32 = 1024;

/// The lanes that the mask of a shuffle of fixed vectors picks, with `None` for poison.
pub fn shuffle_mask(cx: &Context, mask: Value) -> Option<SmallVec<[Option<u32>; 16]>> {
    let lanes = crate::fold::lanes(cx, mask.as_constant()?)?;
    Some(lanes.into_iter().map(|lane| cx.as_u64(lane).map(|index| index as u32)).collect())
}

/// Shapes.
impl<'a> Facts<'a> {
    /// What every lane of a constant holds, poison lanes aside.
    #[inline]
    pub fn uniform_constant(&self, value: Value) -> Option<Constant> {
        let constant = value.as_constant()?;
        self.cx.splat_lane(constant).or_else(|| {
            let ConstantKind::Aggregate(lanes) = self.cx.constant(constant) else { return None };
            let mut lanes = lanes.iter().filter(|&&lane| !self.cx.is_poison(lane));
            lanes.next().copied().filter(|first| lanes.all(|lane| lane == first))
        })
    }

    /// The value of an integer constant, or of every lane of a vector that is not poison.
    #[inline]
    pub fn int_constant(&self, value: Value) -> Option<ApInt> {
        match value.as_small_int() {
            Some((width, small)) => Some(ApInt::from_i64(width, small)),
            None if value.is_constant() => self.stored_int(value),
            None => None,
        }
    }

    fn stored_int(&self, value: Value) -> Option<ApInt> {
        self.cx.as_int(self.uniform_constant(value)?)
    }

    /// [`Facts::int_constant`], or the address of a null pointer.
    #[inline]
    pub(crate) fn number(&self, value: Value) -> Option<ApInt> {
        value.as_constant()?;
        self.int_constant(value).or_else(|| self.cx.is_zero(value).then(|| ApInt::zero(self.width_of(value))))
    }

    /// The value of a floating-point constant, or of every lane of a vector that is not poison.
    pub fn float_constant(&self, value: Value) -> Option<ApFloat> {
        self.cx.as_float(self.uniform_constant(value)?)
    }

    /// The operands of `value`, if an instruction with `opcode` and `N` operands defines it.
    #[inline]
    pub fn operands_of<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.body.operands(self.body.defined_by(value, opcode)?).try_into().ok()
    }

    /// The opcode of the instruction that defines `value`.
    #[inline]
    pub fn opcode_of(&self, value: Value) -> Option<Opcode> {
        value.as_inst().map(|inst| self.body[inst].opcode)
    }

    /// The flags of the instruction that defines `value`; none for any other value.
    #[inline]
    pub fn flags_of(&self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.body[inst].flags)
    }

    /// `(x, C)` if `value` is `x opcode C`.
    #[inline]
    pub fn with_constant(&self, value: Value, opcode: Opcode) -> Option<(Value, ApInt)> {
        let [left, right] = self.operands_of(value, opcode)?;
        Some((left, self.int_constant(right)?))
    }

    /// The other operand, if `value` is a commutative `opcode` of `operand` and something.
    #[inline]
    pub fn other_operand(&self, value: Value, opcode: Opcode, operand: Value) -> Option<Value> {
        let [left, right] = self.operands_of(value, opcode)?;
        if left == operand { Some(right) } else { (right == operand).then_some(left) }
    }

    /// `x` if `value` is `xor x, -1`.
    #[inline]
    pub fn not_of(&self, value: Value) -> Option<Value> {
        self.with_constant(value, Opcode::Xor).filter(|(_, mask)| mask.is_all_ones()).map(|(operand, _)| operand)
    }

    /// `x` if `value` is `sub 0, x`.
    #[inline]
    pub fn negation_of(&self, value: Value) -> Option<Value> {
        let [zero, operand] = self.operands_of(value, Opcode::Sub)?;
        self.int_constant(zero)?.is_zero().then_some(operand)
    }

    /// `(x, C)` such that `value` is `x + C`, if it is an addition of a constant in any form.
    #[inline]
    pub fn offset_of(&self, value: Value) -> Option<(Value, ApInt)> {
        let is_disjoint = self.flags_of(value).contains(Flags::DISJOINT);
        self.with_constant(value, if is_disjoint { Opcode::Or } else { Opcode::Add })
    }

    /// The operands of a conjunction, or with `is_and` false a disjunction, of booleans: bitwise or as a select.
    #[inline]
    pub fn logic_operands(&self, value: Value, is_and: bool) -> Option<[Value; 2]> {
        let inst = value.as_inst()?;
        match (self.body[inst].opcode, self.body.operands(inst)) {
            (Opcode::And, &[left, right]) if is_and => Some([left, right]),
            (Opcode::Or, &[left, right]) if !is_and => Some([left, right]),
            (Opcode::Select, &[left, then, otherwise]) if self.type_of(left) == self.body[inst].ty => {
                let (right, decided) = if is_and { (then, otherwise) } else { (otherwise, then) };
                (self.int_constant(decided)?.is_zero() == is_and).then_some([left, right])
            }
            _ => None,
        }
    }

    /// The comparison that an `icmp` or a `trunc nuw` to `i1` makes.
    #[inline]
    pub fn comparison(&self, value: Value) -> Option<Comparison> {
        let inst = value.as_inst()?;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        if let Some(predicate) = operation.int_predicate() {
            let same_sign = operation.flags.contains(Flags::SAMESIGN);
            return Some(Comparison { predicate, left: operands[0], right: operands[1], same_sign });
        }
        (operation.opcode == Opcode::Trunc && operation.flags.contains(Flags::NUW) && self.width_of(value) == 1)
            .then(|| Comparison::new(IntPredicate::Ne, operands[0], self.cx.zero(self.type_of(operands[0])).into()))
    }

    /// The intrinsic that `value` is a call of, with its arguments.
    #[inline]
    pub fn intrinsic(&self, value: Value) -> Option<(Intrinsic, &'a [Value])> {
        let inst = self.body.defined_by(value, Opcode::Call)?;
        Some((self.body.intrinsic(self.cx, inst)?, self.body.call(inst)?.args))
    }

    /// The arguments of `value`, if it is a call of `intrinsic`.
    #[inline]
    pub fn arguments_of<const N: usize>(&self, value: Value, intrinsic: Intrinsic) -> Option<[Value; N]> {
        self.intrinsic(value).filter(|call| call.0 == intrinsic)?.1.try_into().ok()
    }

    /// The operation, operands and signedness, if `value` is field `index` of a `with.overflow` intrinsic.
    pub fn overflow_field(&self, value: Value, index: u64) -> Option<(Opcode, [Value; 2], bool)> {
        let [pair, field] = self.operands_of(value, Opcode::ExtractValue)?;
        let (intrinsic, args) = self.intrinsic(pair).filter(|_| self.cx.as_u64(field) == Some(index))?;
        let (opcode, signed) = overflow_operation(intrinsic)?;
        Some((opcode, args.try_into().ok()?, signed))
    }

    /// `phi` as a recurrence.
    pub fn recurrence(&self, phi: InstId) -> Option<Recurrence> {
        let &[first, first_block, second, second_block] = self.body.operands(phi) else { return None };
        [(first, first_block, second), (second, second_block, first)].into_iter().find_map(|(start, block, next)| {
            let update = next.as_inst().filter(|&update| self.body[update].opcode.is_binary())?;
            let &[left, right] = self.body.operands(update) else { return None };
            let commuted = right == phi && self.body[update].opcode.is_commutative();
            let step = if left == phi { right } else { commuted.then_some(left)? };
            Some(Recurrence { start, entry: self.body.terminator(block.as_block()?)?, update, step })
        })
    }

    /// The scalar in every lane of `vector`, poison lanes aside.
    pub fn splat_of(&self, vector: Value) -> Option<Value> {
        if vector.is_constant() {
            return self.uniform_constant(vector).filter(|_| self.type_of(vector).is_vector()).map(Value::from);
        }
        let [source, _, mask] = self.operands_of(vector, Opcode::ShuffleVector)?;
        let [_, scalar, index] = self.operands_of(source, Opcode::InsertElement)?;
        let (picked, index) = (self.int_constant(mask)?.to_u64()?, self.cx.as_u64(index)?);
        (picked == index && index < self.cx.as_vector(self.type_of(source))?.length.into()).then_some(scalar)
    }

    /// The scalar that lane `index` of `vector` was made from.
    pub fn lane_of(&self, mut vector: Value, mut index: u64) -> Option<Value> {
        for _ in 0..MAX_LANES {
            let Some(inst) = vector.as_inst() else {
                return self.cx.element(vector.as_constant()?, index).map(Value::from);
            };
            match (self.body[inst].opcode, self.body.operands(inst)) {
                (Opcode::InsertElement, &[_, scalar, at]) if self.cx.as_u64(at)? == index => return Some(scalar),
                (Opcode::InsertElement, &[rest, _, _]) => vector = rest,
                (Opcode::ShuffleVector, &[left, right, mask]) => {
                    let Some(picked) = self.cx.as_u64(self.cx.element(mask.as_constant()?, index)?) else {
                        return Some(self.cx.poison(self.cx.scalar_type(self.body[inst].ty)).into());
                    };
                    let length = self.cx.as_vector(self.type_of(left))?.length.into();
                    (vector, index) = if picked < length { (left, picked) } else { (right, picked - length) };
                }
                _ => return None,
            }
        }
        None
    }

    /// The values that the lanes of `inst` are all copied from, if it only moves lanes.
    pub(crate) fn lane_sources(&self, inst: InstId) -> Option<SmallVec<[Value; 2]>> {
        let mut sources: SmallVec<[Value; 2]> = match (self.body[inst].opcode, self.body.operands(inst)) {
            (Opcode::ExtractElement, &[vector, index]) => {
                [self.cx.as_u64(index).and_then(|index| self.lane_of(vector, index)).unwrap_or(vector)][..].into()
            }
            (Opcode::InsertElement, &[vector, scalar, _]) => [scalar, vector].into(),
            (Opcode::ShuffleVector, _) if let Some(scalar) = self.splat_of(inst.into()) => [scalar][..].into(),
            (Opcode::ShuffleVector, &[left, right, mask]) => {
                let length = self.cx.as_vector(self.type_of(left))?.length;
                let reads_right =
                    shuffle_mask(self.cx, mask).is_none_or(|mask| mask.iter().any(|&lane| lane >= Some(length)));
                [left, right][..1 + usize::from(reads_right)].into()
            }
            (Opcode::Call, &[vector, _]) if self.body.intrinsic(self.cx, inst) == Some(Intrinsic::VectorReverse) => {
                [vector][..].into()
            }
            _ => return None,
        };
        sources.retain(|source| !self.cx.is_poison(*source));
        Some(sources)
    }
}
