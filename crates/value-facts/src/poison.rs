//! Poison and undef: where they come from, where they go, and where they are undefined behaviour.

use lapidary_ir::{
    AttachmentKind, AttrKind, Body, Constant, ConstantKind, Context, Flags, InstId, Intrinsic, Opcode, Use, Value,
};

use crate::facts::MAX_DEPTH;
use crate::{Facts, overflow_operation, shuffle_mask};

/// How many instructions or uses are searched for one that poison would make undefined.
const MAX_SEARCH: usize = 32;

const IMPLY_NOUNDEF: [AttrKind; 3] = [AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull];

/// What a value must be free of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taint {
    Poison,
    Undef,
    Both,
}

/// Whether the result of `inst` is poison whenever its operand `index` is.
pub fn propagates_poison(cx: &Context, body: &Body, inst: InstId, index: usize) -> bool {
    use Intrinsic::*;
    match body[inst].opcode {
        Opcode::Select => index == 0,
        Opcode::Gep | Opcode::FNeg | Opcode::ICmp | Opcode::FCmp => true,
        Opcode::Call => body.intrinsic(cx, inst).is_some_and(|intrinsic| {
            let is_arithmetic = matches!(
                intrinsic,
                Abs | Smin
                    | Smax
                    | Umin
                    | Umax
                    | Scmp
                    | Ucmp
                    | Ctpop
                    | Ctlz
                    | Cttz
                    | Bswap
                    | Bitreverse
                    | SaddSat
                    | SsubSat
                    | UaddSat
                    | UsubSat
                    | SshlSat
                    | UshlSat
                    | Fabs
                    | Copysign
                    | Sqrt
                    | Floor
                    | Ceil
                    | Trunc
                    | Rint
                    | Nearbyint
                    | Round
                    | Roundeven
                    | Canonicalize
                    | Sin
                    | Cos
                    | Exp
                    | Exp2
                    | Exp10
                    | Log
                    | Log2
                    | Log10
                    | Pow
                    | Powi
            );
            (is_arithmetic || overflow_operation(intrinsic).is_some())
                && body.call(inst).is_some_and(|call| index < call.args.len())
        }),
        opcode => opcode.is_binary() || opcode.is_cast(),
    }
}

/// Whether running `inst` is undefined if its operand `index` is poison.
pub fn ub_if_poison(cx: &Context, body: &Body, inst: InstId, index: usize) -> bool {
    index == 1 && body[inst].opcode.is_division() || ub_if_undef(cx, body, inst, index)
}

/// Whether running `inst` is undefined if its operand `index` is poison or has any undefined bit.
fn ub_if_undef(cx: &Context, body: &Body, inst: InstId, index: usize) -> bool {
    use Opcode::*;
    match body[inst].opcode {
        Load | AtomicRmw | CmpXchg | CondBr | Switch | IndirectBr => index == 0,
        Store => index == 1,
        Ret => cx[body.function()].attributes().result(cx).has_any(cx, &IMPLY_NOUNDEF),
        Call | Invoke => body.call(inst).is_some_and(|call| {
            index + 1 == body.operands(inst).len()
                || index < call.args.len()
                    && call.param_attributes(cx, index).iter().any(|set| set.has_any(cx, &IMPLY_NOUNDEF))
        }),
        _ => false,
    }
}

/// Poison and undef.
impl Facts<'_> {
    /// Whether no lane or field of `value` is poison.
    pub fn is_never_poison(&self, value: Value) -> bool {
        self.is_free_of(Taint::Poison, value, 0)
    }

    pub(crate) fn is_never_poison_below(&self, value: Value, depth: u32) -> bool {
        self.is_free_of(Taint::Poison, value, depth)
    }

    /// Whether all uses of `value` see the same thing, which may be poison.
    pub fn is_never_undef(&self, value: Value) -> bool {
        self.is_free_of(Taint::Undef, value, 0)
    }

    /// Whether `value` is neither poison nor undef in any part.
    pub fn is_well_defined(&self, value: Value) -> bool {
        self.is_free_of(Taint::Both, value, 0)
    }

    fn is_free_of(&self, taint: Taint, value: Value, depth: u32) -> bool {
        if let Some(constant) = value.as_constant() {
            return self.is_constant_free_of(taint, constant, depth);
        }
        self.has_attribute(value, &IMPLY_NOUNDEF)
            || depth < MAX_DEPTH && value.as_inst().is_some_and(|inst| self.is_inst_free_of(taint, inst, depth + 1))
            || self.would_be_undefined(taint, value)
    }

    fn is_constant_free_of(&self, taint: Taint, constant: Constant, depth: u32) -> bool {
        match self.cx.constant(constant) {
            ConstantKind::Undef => taint == Taint::Poison,
            ConstantKind::Poison => taint == Taint::Undef,
            ConstantKind::Expr(expr)
                if taint != Taint::Undef && (!expr.flags.is_empty() || expr.opcode > Opcode::Gep) =>
            {
                self.dereferenceable_bytes(constant.into()) > 0 && self.cx.as_expr(expr.operands[0]).is_none()
            }
            _ => self
                .cx
                .constant_operands(constant)
                .all(|part| depth <= MAX_DEPTH && self.is_constant_free_of(taint, part, depth + 1)),
        }
    }

    fn is_inst_free_of(&self, taint: Taint, inst: InstId, depth: u32) -> bool {
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        match operation.opcode {
            Opcode::Freeze | Opcode::Alloca => true,
            Opcode::Load => {
                [AttachmentKind::NOUNDEF, AttachmentKind::DEREFERENCEABLE, AttachmentKind::DEREFERENCEABLE_OR_NULL]
                    .into_iter()
                    .any(|kind| self.attachment(inst.into(), kind).is_some())
            }
            _ if self.can_create(taint, inst, true) => false,
            Opcode::Phi => self.incoming(inst).is_some_and(|mut entries| {
                let next = if operands.len() > 4 { MAX_DEPTH } else { depth };
                entries.all(|entry| entry.facts.is_free_of(taint, entry.value, next))
            }),
            Opcode::ShuffleVector if let Some(scalar) = self.splat_of(inst.into()) => {
                self.is_free_of(taint, scalar, depth)
            }
            Opcode::ShuffleVector => operands[..2].iter().all(|&operand| self.is_free_of(taint, operand, depth)),
            _ => operands.len() <= 8 && operands.iter().all(|&operand| self.is_free_of(taint, operand, depth)),
        }
    }

    /// Whether a use of `value` that is certain to run would be undefined if it were tainted.
    fn would_be_undefined(&self, taint: Taint, value: Value) -> bool {
        let requires = if taint == Taint::Poison { ub_if_poison } else { ub_if_undef };
        let start = match value.as_inst() {
            Some(inst) => self.body.next_inst(inst),
            None => value.as_param().and_then(|_| self.body.first_inst(self.body.entry())),
        };
        let has_run = |user| self.point.is_some_and(|point| self.runs_before(user, point));
        let is_certain = |user| has_run(user) || start.is_some_and(|start| self.always_reaches(start, user));
        let is_required = |Use { user, index }| requires(self.cx, self.body, user, index) && is_certain(user);
        self.body.uses(value).take(MAX_SEARCH).any(|found @ Use { user, index }| {
            is_required(found)
                || taint == Taint::Poison
                    && !self.type_of(value).is_vector()
                    && self.body[user].opcode != Opcode::Phi
                    && propagates_poison(self.cx, self.body, user, index)
                    && self.body.uses(user).take(4).any(is_required)
        }) || self.is_constrained(value) && self.assumed_bundles(value, "noundef").next().is_some()
    }

    /// Whether control is certain to get from `start` to `goal`, a little further in the same block.
    fn always_reaches(&self, start: InstId, goal: InstId) -> bool {
        let mut ahead = std::iter::once(start).chain(self.body.insts_after(start)).take(MAX_SEARCH);
        self.body.parent(start) == self.body.parent(goal)
            && ahead.find(|&inst| inst == goal || !self.body.always_continues(self.cx, inst)) == Some(goal)
    }

    /// Whether `inst` may give poison for operands that are not. Without `consider_flags`, the answer is for a copy
    /// stripped of the flags, attributes and metadata that make poison.
    pub fn can_create_poison(&self, inst: InstId, consider_flags: bool) -> bool {
        self.can_create(Taint::Poison, inst, consider_flags)
    }

    /// [`Facts::can_create_poison`], counting undef too.
    pub fn can_create_undef_or_poison(&self, inst: InstId, consider_flags: bool) -> bool {
        self.can_create(Taint::Both, inst, consider_flags)
    }

    fn can_create(&self, taint: Taint, inst: InstId, consider_flags: bool) -> bool {
        use Opcode::*;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let poison = taint != Taint::Undef;
        if poison && consider_flags && self.has_poison_annotations(inst) {
            return true;
        }
        let may_reach = |value: Value, limit: u32| {
            !value.is_constant()
                || self.range_below(value, 0).is_none_or(|range| range.unsigned_max().limited(limit) == limit)
        };
        let length = || self.cx.as_vector(self.type_of(operands[0])).map_or(0, |vector| vector.length);
        match operation.opcode {
            Shl | LShr | AShr => poison && may_reach(operands[1], self.width_of(operands[0])),
            FpToSi | FpToUi => poison,
            ExtractElement => poison && may_reach(operands[1], length()),
            InsertElement => poison && may_reach(operands[2], length()),
            ShuffleVector => {
                poison
                    && !self.cx.is_zero(operands[2])
                    && shuffle_mask(self.cx, operands[2]).is_none_or(|mask| mask.contains(&None))
            }
            Call | Invoke | CallBr => match self.intrinsic(inst.into()) {
                Some((Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Abs, args)) => {
                    poison && args[1] != Constant::FALSE
                }
                Some((Intrinsic::SshlSat | Intrinsic::UshlSat, args)) => {
                    poison && may_reach(args[1], self.width_of(args[0]))
                }
                Some((Intrinsic::Ptrmask, _)) => false,
                _ => !self
                    .body
                    .call(inst)
                    .is_some_and(|call| call.has_function_attribute(self.cx, AttrKind::NoCreateUndefOrPoison)),
            },
            Phi | Select | Freeze | ICmp | FCmp | FNeg | Gep | ExtractValue | InsertValue => false,
            AddrSpaceCast => true,
            opcode => !opcode.is_binary() && !opcode.is_cast(),
        }
    }

    /// Whether `inst` has flags, result attributes or metadata that can make it poison.
    pub fn has_poison_annotations(&self, inst: InstId) -> bool {
        let kinds = [AttrKind::Range, AttrKind::NonNull, AttrKind::Alignment, AttrKind::NoFPClass];
        let attachments = [AttachmentKind::RANGE, AttachmentKind::NONNULL, AttachmentKind::ALIGN];
        self.body[inst].flags.intersects(Flags::POISON)
            || self.has_attribute(inst.into(), &kinds)
            || attachments.into_iter().any(|kind| self.attachment(inst.into(), kind).is_some())
    }

    /// Whether `other` is poison whenever `value` is.
    pub fn implies_poison(&self, value: Value, other: Value) -> bool {
        self.implies_poison_below(value, other, 0)
    }

    fn implies_poison_below(&self, value: Value, other: Value, depth: u32) -> bool {
        self.is_poisoned_by(other, value, 0)
            || self.anywhere().is_never_poison_below(value, MAX_DEPTH - 2)
            || value.as_inst().is_some_and(|inst| {
                let operands = self.body.operands(inst);
                depth < 2
                    && self.body[inst].opcode != Opcode::Phi
                    && operands.len() <= 8
                    && (self.is_lanewise(inst) || !self.type_of(other).is_vector())
                    && !self.can_create_poison(inst, true)
                    && operands.iter().all(|&operand| self.implies_poison_below(operand, other, depth + 1))
            })
    }

    /// Whether each lane of the result depends only on that lane of the operands.
    fn is_lanewise(&self, inst: InstId) -> bool {
        !matches!(self.body[inst].opcode, Opcode::BitCast) && propagates_poison(self.cx, self.body, inst, 0)
    }

    fn is_poisoned_by(&self, result: Value, source: Value, depth: u32) -> bool {
        let Some(inst) = result.as_inst().filter(|_| depth < 2 && result != source) else { return result == source };
        // The two fields of a `with.overflow` are poison together.
        if let Some([pair, _]) = self.operands_of(result, Opcode::ExtractValue)
            && let Some((intrinsic, args)) = self.intrinsic(pair)
            && overflow_operation(intrinsic).is_some()
        {
            return args.contains(&source)
                || self.operands_of(source, Opcode::ExtractValue).is_some_and(|[of, _]| of == pair);
        }
        self.is_lanewise(inst)
            && self.body.operands(inst).iter().take(8).enumerate().any(|(index, &operand)| {
                propagates_poison(self.cx, self.body, inst, index) && self.is_poisoned_by(operand, source, depth + 1)
            })
    }

    /// Whether `inst` may run where it otherwise would not: at the point of the query, or anywhere its operands are
    /// defined. A load may then read another value, and metadata such as `!noundef` must be dropped.
    pub fn is_safe_to_speculate(&self, inst: InstId) -> bool {
        use Opcode::*;
        let (operation, operands) = (&self.body[inst], self.body.operands(inst));
        let constant = |index: usize| self.cx.as_splat_int(operands[index]);
        match operation.opcode {
            UDiv | URem => constant(1).is_some_and(|divisor| !divisor.is_zero()),
            SDiv | SRem => constant(1).is_some_and(|divisor| {
                !divisor.is_zero()
                    && (!divisor.is_all_ones() || constant(0).is_some_and(|dividend| !dividend.is_signed_min()))
            }),
            Load => operation.access().zip(self.cx.store_size(operation.ty)).is_some_and(|(access, size)| {
                let sanitizers = [AttrKind::SanitizeAddress, AttrKind::SanitizeHWAddress, AttrKind::SanitizeThread];
                access.is_unordered()
                    && !self.body.function_attributes(self.cx).has_any(self.cx, &sanitizers)
                    && self.is_dereferenceable(operands[0], size, access.align.bytes())
            }),
            Call => self.body.call(inst).is_some_and(|call| {
                call.callee_attributes(self.cx).function(self.cx).has(self.cx, AttrKind::Speculatable)
                    && call.bundle_spans.is_empty()
                    && !call.info.attributes.sets(self.cx).iter().any(|set| set.has_any(self.cx, &IMPLY_NOUNDEF))
            }),
            FNeg | Gep | ICmp | FCmp | Select | Freeze | ExtractElement | InsertElement | ShuffleVector
            | ExtractValue | InsertValue => true,
            opcode => opcode.is_binary() || opcode.is_cast(),
        }
    }
}
