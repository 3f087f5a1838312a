//! Whether a value is other than zero, and whether it is a power of two.

use lapidary_ir::{
    ApInt, AttachmentKind, AttrKind, Constant, ConstantKind, Flags, InstId, IntPredicate, Intrinsic, Linkage, Opcode,
    Use, Value,
};

use crate::facts::{Incoming, MAX_DEPTH};
use crate::{Comparison, ConstantRange, Facts, Gep, GepStep, min_max_predicate};

/// The most uses of a value that are searched for one that would be undefined on zero.
const MAX_USES: usize = 20;

/// Zero and powers of two.
impl Facts<'_> {
    /// Whether an integer is not zero, or a pointer not null.
    pub fn is_non_zero(&self, value: Value) -> bool {
        self.is_non_zero_below(value, 0)
    }

    pub(crate) fn is_non_zero_below(&self, value: Value, depth: u32) -> bool {
        let is_integer = || !value.is_constant() && self.cx.scalar_width(self.type_of(value)).is_some();
        let has_no_zero =
            || self.declared_range(value).is_some_and(|range| !range.contains(&ApInt::zero(range.width())));
        self.is_non_zero_by_construction(value, depth)
            || self.is_constrained(value) && self.is_tested_non_zero(value)
            || is_integer() && (has_no_zero() || self.known_bits_below(value, depth).is_non_zero())
    }

    /// What is left of [`Facts::is_non_zero`] once the value's own bits, range and conditions were consulted.
    pub(crate) fn is_non_zero_by_construction(&self, value: Value, depth: u32) -> bool {
        if let Some(constant) = value.as_constant() {
            return self.is_non_zero_constant(constant);
        }
        value.as_inst().is_some_and(|inst| depth < MAX_DEPTH && self.is_non_zero_inst(inst, depth + 1))
            || self.cx.scalar_type(self.type_of(value)).is_pointer()
                && (self.is_declared_non_null(value)
                    || self.is_accessed_earlier(value)
                    || self.is_constrained(value) && self.assumed_bundles(value, "nonnull").next().is_some())
    }

    fn is_declared_non_null(&self, pointer: Value) -> bool {
        use AttrKind::*;
        let attachments = pointer.as_inst().map_or(&[][..], |inst| self.body.attachments(inst).entries(self.cx));
        let is_described = attachments
            .iter()
            .any(|&(kind, _)| kind == AttachmentKind::NONNULL || kind == AttachmentKind::DEREFERENCEABLE)
            || self
                .has_attribute(pointer, &[NonNull, Dereferenceable, ByVal, ByRef, StructRet, InAlloca, Preallocated]);
        is_described
            && (self.has_attribute(pointer, &[NonNull])
                || self.attachment(pointer, AttachmentKind::NONNULL).is_some()
                || self.declared_dereferenceable(pointer) > 0 && !self.is_null_valid(self.type_of(pointer)))
    }

    fn is_non_zero_constant(&self, constant: Constant) -> bool {
        match self.cx.constant(constant) {
            ConstantKind::Int(value) => !value.is_zero(),
            ConstantKind::Poison | ConstantKind::BlockAddress(..) => true,
            ConstantKind::Splat(lane) => self.is_non_zero_constant(lane),
            ConstantKind::Aggregate(lanes) if self.cx.type_of(constant).is_vector() => {
                lanes.iter().all(|&lane| self.is_non_zero_constant(lane))
            }
            ConstantKind::Global(_) | ConstantKind::Expr(_) => is_non_null_address(self.cx, constant),
            _ => false,
        }
    }

    fn is_tested_non_zero(&self, value: Value) -> bool {
        let mut found = false;
        self.for_each_condition(value, |condition, holds| found |= self.excludes_zero(value, condition, holds));
        found
    }

    fn excludes_zero(&self, value: Value, condition: Value, holds: bool) -> bool {
        let Some(test) = self.comparison(condition).map(|test| test.given(holds)) else { return false };
        let test = if test.right == value { test.swapped() } else { test };
        let rejects_zero =
            |bound: ApInt| !crate::fold::int_compare(test.predicate, &ApInt::zero(bound.width()), &bound);
        test.left == value && (test.predicate == IntPredicate::Ugt || self.number(test.right).is_some_and(rejects_zero))
    }

    /// Whether the program has already used `pointer` in a way that is undefined for null.
    fn is_accessed_earlier(&self, pointer: Value) -> bool {
        let Some(point) = self.point else { return false };
        let is_undefined_for_null = |Use { user, index }| match self.body[user].access() {
            Some(access) => {
                !access.volatile
                    && index == usize::from(self.body[user].opcode == Opcode::Store)
                    && self.runs_before(user, point)
            }
            None => self.body[user].call_info().is_some_and(|call| {
                let has = |kind| call.attributes.param(self.cx, index).has(self.cx, kind);
                (has(AttrKind::NonNull) && has(AttrKind::NoUndef) || has(AttrKind::Dereferenceable))
                    && self.runs_before(user, point)
            }),
        };
        self.body.uses(pointer).take(MAX_USES).any(is_undefined_for_null) && !self.is_null_valid(self.type_of(pointer))
    }

    fn is_non_zero_inst(&self, inst: InstId, depth: u32) -> bool {
        use Opcode::*;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let non_zero = |index: usize| self.is_non_zero_below(operands[index], depth);
        let bits = |index: usize| self.known_bits_below(operands[index], depth);
        let no_wrap = operation.flags.intersects(Flags::NUW | Flags::NSW);
        let chosen = |Incoming { facts, value, guard }: Incoming, depth| {
            let mut guarded = false;
            if let Some((condition, holds)) = guard {
                self.for_each_part(condition, holds, &mut |part, holds| {
                    guarded |= self.excludes_zero(value, part, holds)
                });
            }
            guarded && facts.is_never_undef(value) || facts.is_non_zero_below(value, depth)
        };
        match operation.opcode {
            Load | And | ICmp => false,
            Alloca => !self.is_null_valid(operation.ty),
            Gep => self.is_non_null_gep(inst, depth),
            ZExt | SExt => non_zero(0),
            Trunc => no_wrap && non_zero(0),
            PtrToInt | IntToPtr => self.width_of(operands[0]) <= self.width_of(inst.into()) && non_zero(0),
            Or => non_zero(1) || non_zero(0) || self.adds_own_zero_test(operands),
            Xor | Sub => self.are_unequal_below(operands[0], operands[1], depth),
            Add if self.adds_own_zero_test(operands) => true,
            Add if operation.flags.contains(Flags::NUW) => non_zero(1) || non_zero(0),
            Add => match (bits(1), bits(0)) {
                (a, b) if a.is_non_negative() && b.is_non_negative() => non_zero(1) || non_zero(0),
                (a, b) if a.is_negative() && b.is_negative() => (a.one | b.one) != a.sign_mask(),
                (a, b) => {
                    a.is_non_negative() && self.is_power_of_two_below(operands[0], false, depth)
                        || b.is_non_negative() && self.is_power_of_two_below(operands[1], false, depth)
                }
            },
            Mul => (no_wrap || (bits(1).one | bits(0).one) & 1 == 1) && non_zero(1) && non_zero(0),
            Shl if no_wrap => non_zero(0),
            LShr | AShr | UDiv | SDiv if operation.flags.contains(Flags::EXACT) => non_zero(0),
            Shl | LShr | AShr => {
                let (value, most) = (bits(0), bits(1).unsigned_max().limited(self.width_of(operands[0]) - 1));
                let (one_within, zeros) = match operation.opcode {
                    Shl => (value.max_trailing_zeros(), value.min_leading_zeros()),
                    _ => (value.max_leading_zeros(), value.min_trailing_zeros()),
                };
                one_within + most < value.width() || zeros >= most && non_zero(0)
            }
            UDiv => {
                bits(0).compare(IntPredicate::Uge, bits(1)) == Some(true)
                    || self.is_at_most(operands[1], operands[0], false)
            }
            Select => self.arms(operands).into_iter().all(|arm| chosen(arm, depth)),
            Phi => {
                self.is_non_zero_recurrence(inst)
                    || depth < MAX_DEPTH
                        && self.incoming(inst).is_some_and(|mut all| all.all(|entry| chosen(entry, MAX_DEPTH - 1)))
            }
            BitCast => {
                let from = self.cx.scalar_width(self.type_of(operands[0]));
                from.is_some_and(|from| self.width_of(inst.into()).is_multiple_of(from)) && non_zero(0)
            }
            ExtractValue => match self.overflow_field(inst.into(), 0) {
                Some((Sub, [a, b], _)) => self.are_unequal_below(a, b, depth),
                Some((Mul, factors, _)) => {
                    factors.iter().any(|&factor| self.known_bits_below(factor, depth).one & 1 == 1)
                        && factors.iter().all(|&factor| self.is_non_zero_below(factor, depth))
                }
                _ => false,
            },
            Freeze => non_zero(0) && self.is_never_poison_below(operands[0], depth),
            Call | Invoke => self.is_non_zero_call(inst, depth),
            _ => self
                .lane_sources(inst)
                .is_some_and(|all| all.iter().all(|&source| self.is_non_zero_below(source, depth))),
        }
    }

    /// Whether the operands are `x` and an extension of `x == 0`.
    fn adds_own_zero_test(&self, operands: &[Value]) -> bool {
        [(operands[0], operands[1]), (operands[1], operands[0])].into_iter().any(|(x, other)| {
            let extended = self.operands_of(other, Opcode::ZExt).or(self.operands_of(other, Opcode::SExt));
            extended
                .and_then(|[test]| self.comparison(test))
                .is_some_and(|test| test.predicate == IntPredicate::Eq && test.left == x && self.cx.is_zero(test.right))
        })
    }

    fn is_non_null_gep(&self, inst: InstId, depth: u32) -> bool {
        let Some(gep) = Gep::of_inst(self.body, inst) else { return false };
        let stays_off_null = gep.flags.contains(Flags::NUW)
            || gep.flags.contains(Flags::INBOUNDS) && !self.is_null_valid(self.body[inst].ty);
        let index_width = self.width_of_type(self.cx.index_type(self.cx.scalar_type(self.body[inst].ty)));
        stays_off_null
            && (gep.steps(self.cx).any(|step| match step {
                GepStep::Offset(offset) => !ApInt::from_i64(index_width, offset).is_zero(),
                GepStep::Scaled(index, stride) => stride > 0 && self.is_non_zero_below(index, depth),
                GepStep::Unknown => false,
            }) || self.is_non_zero_below(gep.base, depth))
    }

    fn is_non_zero_recurrence(&self, phi: InstId) -> bool {
        let Some(recurrence) = self.recurrence(phi) else { return false };
        let Some(start) = self.int_constant(recurrence.start).filter(|start| !start.is_zero()) else { return false };
        let (update, step) = (&self.body[recurrence.update], self.int_constant(recurrence.step));
        let no_wrap = update.flags.intersects(Flags::NUW | Flags::NSW);
        match update.opcode {
            Opcode::Add => {
                update.flags.contains(Flags::NUW)
                    || no_wrap && step.is_some_and(|step| step.is_negative() == start.is_negative())
            }
            Opcode::Mul => no_wrap && step.is_some_and(|step| !step.is_zero()),
            Opcode::Shl => no_wrap,
            Opcode::LShr | Opcode::AShr => update.flags.contains(Flags::EXACT),
            opcode => opcode == Opcode::Or,
        }
    }

    fn is_non_zero_call(&self, inst: InstId, depth: u32) -> bool {
        use Intrinsic::*;
        let Some((intrinsic, args)) = self.intrinsic(inst.into()) else {
            let returned = self.body.call(inst).and_then(|call| call.returned_argument(self.cx));
            return returned
                .is_some_and(|arg| self.type_of(arg) == self.body[inst].ty && self.is_non_zero_below(arg, depth));
        };
        let non_zero = |index: usize| self.is_non_zero_below(args[index], depth);
        let bits = |index: usize| self.known_bits_below(args[index], depth);
        match intrinsic {
            Abs
            | Bswap
            | Bitreverse
            | Ctpop
            | SshlSat
            | UshlSat
            | VectorReverse
            | VectorReduceOr
            | VectorReduceUmax
            | VectorReduceUmin
            | VectorReduceSmax
            | VectorReduceSmin
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadlocalAddress => non_zero(0),
            Fshl | Fshr => args[0] == args[1] && non_zero(0),
            Umax | UaddSat => non_zero(1) || non_zero(0),
            Smax => (0..2).any(|at| bits(at).is_non_negative() && non_zero(at)) || non_zero(1) && non_zero(0),
            Umin | Smin => non_zero(1) && non_zero(0),
            UsubSat => bits(0).compare(IntPredicate::Ugt, bits(1)) == Some(true),
            SaddSat => bits(0).is_non_negative() && bits(1).is_non_negative() && (non_zero(1) || non_zero(0)),
            SsubSat | Scmp | Ucmp => self.are_unequal_below(args[0], args[1], depth),
            Ctlz => bits(0).is_non_negative(),
            Cttz => bits(0).zero & 1 == 1,
            Vscale => true,
            _ => false,
        }
    }

    /// Whether exactly one bit is set, or with `or_zero` at most one.
    pub fn is_power_of_two(&self, value: Value, or_zero: bool) -> bool {
        self.is_power_of_two_below(value, or_zero, 0)
    }

    fn is_power_of_two_below(&self, value: Value, or_zero: bool, depth: u32) -> bool {
        if let Some(constant) = value.as_constant() {
            let passes = |int: ApInt| int.is_power_of_two() || or_zero && int.is_zero();
            return match self.cx.constant(constant) {
                ConstantKind::Aggregate(lanes) => {
                    lanes.iter().all(|&lane| self.cx.is_poison(lane) || self.cx.as_int(lane).is_some_and(passes))
                }
                _ => self.int_constant(value).is_some_and(passes),
            };
        }
        or_zero && self.width_of(value) == 1
            || value
                .as_inst()
                .is_some_and(|inst| depth < MAX_DEPTH && self.is_power_of_two_inst(inst, or_zero, depth + 1))
            || self.is_constrained(value) && self.is_tested_power_of_two(value, or_zero)
    }

    fn is_tested_power_of_two(&self, value: Value, or_zero: bool) -> bool {
        let mut found = false;
        self.for_each_condition(value, |condition, holds| {
            if let Some(Comparison { predicate, left, right, .. }) =
                self.comparison(condition).map(|test| test.given(holds))
                && self.arguments_of(left, Intrinsic::Ctpop) == Some([value])
                && let Some(bound) = self.int_constant(right)
            {
                let [fewest, most] = ConstantRange::exact_region(predicate, &bound).bounds(false);
                found |= most.is_one() && (or_zero || fewest.is_one());
            }
        });
        found
    }

    fn is_power_of_two_inst(&self, inst: InstId, or_zero: bool, depth: u32) -> bool {
        use Opcode::*;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let power = |value: Value| self.is_power_of_two_below(value, or_zero, depth);
        let keeps_its_bit = |flags: Flags| or_zero || flags.intersects(Flags::NUW | Flags::NSW | Flags::EXACT);
        let starts_as = |test: fn(&ApInt) -> bool| self.int_constant(operands[0]).is_some_and(|int| test(&int));
        match operation.opcode {
            ZExt => power(operands[0]),
            Shl if starts_as(ApInt::is_one) => true,
            LShr if starts_as(ApInt::is_signed_min) => true,
            Trunc | Shl | LShr => keeps_its_bit(operation.flags) && power(operands[0]),
            UDiv => operation.flags.contains(Flags::EXACT) && power(operands[0]),
            Mul => keeps_its_bit(operation.flags) && power(operands[1]) && power(operands[0]),
            And => [(operands[0], operands[1]), (operands[1], operands[0])].into_iter().any(|(x, other)| {
                or_zero && power(other)
                    || self.negation_of(other) == Some(x) && (or_zero || self.is_non_zero_below(x, depth))
            }),
            Add => {
                let is_low_mask = |mask| {
                    let all_ones = self.operands_of(mask, LShr).and_then(|[ones, _]| self.int_constant(ones));
                    all_ones.is_some_and(|ones| ones.is_all_ones())
                };
                let doubles_or_keeps = |x, other| self.other_operand(other, And, x).is_some() && power(x);
                (or_zero || operation.flags.contains(Flags::NUW))
                    && (is_low_mask(operands[0]) && self.int_constant(operands[1]).is_some_and(|one| one.is_one())
                        || doubles_or_keeps(operands[0], operands[1])
                        || doubles_or_keeps(operands[1], operands[0]))
            }
            Select => power(operands[1]) && power(operands[2]),
            Phi => {
                let by_induction = self.recurrence(inst).is_some_and(|recurrence| {
                    let update = &self.body[recurrence.update];
                    let step_is_power =
                        || self.at(recurrence.update).is_power_of_two_below(recurrence.step, or_zero, depth);
                    keeps_its_bit(update.flags)
                        && (matches!(update.opcode, Shl | LShr)
                            || matches!(update.opcode, Mul | UDiv) && step_is_power())
                        && self.at(recurrence.entry).is_power_of_two_below(recurrence.start, or_zero, depth)
                });
                let entry_is_power =
                    |entry: Incoming| entry.facts.is_power_of_two_below(entry.value, or_zero, MAX_DEPTH - 1);
                by_induction
                    || depth < MAX_DEPTH && self.incoming(inst).is_some_and(|mut entries| entries.all(entry_is_power))
            }
            Call => match self.intrinsic(inst.into()) {
                Some((id, args)) if min_max_predicate(id).is_some() => power(args[1]) && power(args[0]),
                Some((Intrinsic::Bswap | Intrinsic::Bitreverse, args)) => power(args[0]),
                Some((Intrinsic::Fshl | Intrinsic::Fshr, args)) => args[0] == args[1] && power(args[0]),
                Some((Intrinsic::Vscale, _)) => {
                    self.body.function_attributes(self.cx).has(self.cx, AttrKind::VScaleRange)
                }
                _ => false,
            },
            _ => self.lane_sources(inst).is_some_and(|sources| sources.into_iter().all(power)),
        }
    }
}

/// Whether `address` is, or lies within, a global that is certain to exist away from null.
pub(crate) fn is_non_null_address(cx: &lapidary_ir::Context, address: Constant) -> bool {
    let base = crate::strip_constant_offsets(cx, None, address.into(), true).0;
    base.as_global().map(|global| &cx[global]).is_some_and(|global| {
        (global.as_function().is_some() || global.as_variable().is_some())
            && global.linkage != Linkage::ExternWeak
            && global.address_space == 0
            && !global.attachments.has(cx, AttachmentKind::ABSOLUTE_SYMBOL)
    })
}
