//! The conditions and constants of a rule, for one match.

use lapidary_ir::{ApInt, Constant, IntPredicate, Opcode, Type, Value};
use lapidary_rules::table::{Expr, ExprId, Kind, Ty};
use lapidary_rules::{Fact, Op, Predicate};
use lapidary_value_facts::{Overflow, fold};

use super::vocabulary::ir_predicate;
use super::{Match, tables};
use crate::Combiner;

#[inline]
pub(super) fn expr(id: ExprId) -> Expr {
    tables::EXPRS[usize::from(id)]
}

impl Match<'_> {
    #[inline]
    pub fn node(&self, node: u8) -> Value {
        self.subject.values[usize::from(self.variant.slots[usize::from(node)])]
    }

    #[inline]
    pub fn ty(&self, c: &Combiner, ty: Ty) -> Type {
        match ty {
            Ty::Of(0) => self.subject.root.ty,
            Ty::Of(node) => c.type_of(self.node(node)),
            Ty::Bits(bits) => c.cx.with_scalar_type(self.subject.root.ty, Type::int(bits.into())),
        }
    }

    /// The width of an integer type. Null is a zero of 64 bits.
    #[inline]
    fn width(&self, c: &Combiner, ty: Ty) -> u32 {
        match ty {
            Ty::Bits(bits) => bits.into(),
            Ty::Of(_) => c.cx.scalar_type(self.ty(c, ty)).int_width().unwrap_or(64),
        }
    }

    /// Whether a condition holds in every lane.
    pub fn holds(&self, c: &Combiner, condition: ExprId) -> bool {
        (0..self.lanes).all(|lane| self.truth(c, condition, lane))
    }

    /// The value of an expression that builds nothing.
    pub fn operand(&self, c: &Combiner, id: ExprId) -> Value {
        if self.lanes == 1 || !expr(id).is_constant() || expr(id).0 == Kind::Literal(0) {
            return self.operand_in_lane(c, id, 0);
        }
        let lanes: Vec<Constant> = (0..self.lanes).map(|lane| c.cx.ap_int(self.number(c, id, lane))).collect();
        c.cx.aggregate(self.ty(c, expr(id).1), &lanes).into()
    }

    /// As [`Match::operand`], but a constant has the number of one lane in all.
    fn operand_in_lane(&self, c: &Combiner, id: ExprId, lane: u64) -> Value {
        match expr(id) {
            Expr(Kind::Matched(node), ..) => self.node(node),
            Expr(Kind::Poison, ty, _) => c.cx.poison(self.ty(c, ty)).into(),
            Expr(Kind::Literal(0), ty, _) => c.cx.zero(self.ty(c, ty)).into(),
            Expr(_, ty, _) => c.constant(self.ty(c, ty), self.number(c, id, lane)),
        }
    }

    pub fn predicate(&self, c: &Combiner, id: ExprId) -> Predicate {
        match expr(id) {
            Expr(Kind::Literal(code), ..) => Predicate(code as u8),
            Expr(Kind::Mapped(map), _, [from, ..]) => self.predicate(c, from).map(map),
            Expr(Kind::MatchedPredicate(node), ..) => {
                self.variant.predicate(node, self.subject.predicate(c, self.variant.slots[usize::from(node)]))
            }
            _ => unreachable!("the language has no other predicates"),
        }
    }

    fn truth(&self, c: &Combiner, id: ExprId, lane: u64) -> bool {
        let Expr(kind, _, operands @ [a, b, third]) = expr(id);
        match kind {
            Kind::Literal(number) => number & 1 == 1,
            Kind::HasFlags(node, flags) => self.subject.flags(c, self.variant.slots[usize::from(node)]).contains(flags),
            Kind::Fold(Op::Select) => self.truth(c, if self.truth(c, a, lane) { b } else { third }, lane),
            Kind::Fold(Op::Xor) => self.truth(c, a, lane) != self.truth(c, b, lane),
            Kind::Fold(Op::ICmp) => {
                let predicate = ir_predicate(self.predicate(c, third));
                fold::int_compare(predicate, &self.number(c, a, lane), &self.number(c, b, lane))
            }
            Kind::Ask(fact) => self.ask(c, fact, operands, lane),
            _ => self.number(c, id, lane).is_one(),
        }
    }

    fn number(&self, c: &Combiner, id: ExprId, lane: u64) -> ApInt {
        let Expr(kind, ty, [a, b, third]) = expr(id);
        match kind {
            Kind::MatchedConstant(node) => lane_of(c, self.node(node), lane),
            Kind::Literal(number) => ApInt::from_i64(self.width(c, ty), number.into()),
            Kind::Width => ApInt::new(self.width(c, ty), self.width(c, if a == 0 { ty } else { expr(a).1 }).into()),
            Kind::MatchedPredicate(_) | Kind::Mapped(_) => ApInt::new(4, self.predicate(c, id).0.into()),
            Kind::HasFlags(..) | Kind::Ask(_) | Kind::Fold(Op::ICmp) => ApInt::from_bool(self.truth(c, id, lane)),
            Kind::Fold(Op::Select) => self.number(c, if self.truth(c, a, lane) { b } else { third }, lane),
            Kind::Fold(op) if op.arity() == 1 => unary(op, &self.number(c, a, lane), self.width(c, ty)),
            Kind::Fold(op @ (Op::FShl | Op::FShr)) => {
                let [high, low, amount] = [a, b, third].map(|id| self.number(c, id, lane));
                let amount =
                    binary(Op::URem, &amount, &ApInt::new(high.width(), high.width().into())).limited(u32::MAX);
                if op == Op::FShl { high.funnel_shl(&low, amount) } else { high.funnel_shr(&low, amount) }
            }
            Kind::Fold(op @ (Op::UCmp | Op::SCmp)) => {
                let order = if op == Op::UCmp { ApInt::unsigned_cmp } else { ApInt::signed_cmp };
                ApInt::from_i64(self.width(c, ty), order(&self.number(c, a, lane), &self.number(c, b, lane)) as i64)
            }
            Kind::Fold(op) => binary(op, &self.number(c, a, lane), &self.number(c, b, lane)),
            Kind::Matched(_) | Kind::Poison | Kind::Build(_) | Kind::Flagged(_) => unreachable!("not a constant"),
        }
    }

    fn ask(&self, c: &Combiner, fact: Fact, [a, b, third]: [ExprId; 3], lane: u64) -> bool {
        let (value, number) = (|id| self.operand_in_lane(c, id, lane), |id| self.number(c, id, lane));
        // Proofs take answers about constants to be exact, so those never depend on an analysis.
        let on_constants = expr(a).is_constant() && (b == 0 || expr(b).is_constant());
        let never_wraps = |opcode, signed, exact: fn(&ApInt, &ApInt) -> (ApInt, bool)| match on_constants {
            true => !exact(&number(a), &number(b)).1,
            false => c.facts().overflow(opcode, signed, value(a), value(b)) == Overflow::Never,
        };
        match fact {
            Fact::Known => match (ir_predicate(self.predicate(c, third)), expr(b).0) {
                (IntPredicate::Sge, Kind::Literal(0)) => c.facts().is_non_negative(value(a)),
                (IntPredicate::Slt, Kind::Literal(0)) => c.facts().is_negative(value(a)),
                (IntPredicate::Ne, Kind::Literal(0)) => c.facts().is_non_zero(value(a)),
                (predicate, _) => c.facts().compare(predicate, value(a), value(b)) == Some(true),
            },
            Fact::Clear | Fact::Disjoint if on_constants => !number(a).intersects(&number(b)),
            Fact::Clear => c.facts().masked_is_zero(value(a), &number(b)),
            Fact::Disjoint => c.facts().have_no_common_bits(value(a), value(b)),
            Fact::Set if on_constants => number(b).is_subset_of(&number(a)),
            Fact::Set => number(b).is_subset_of(&c.facts().known_bits(value(a)).ones()),
            Fact::SignBits if on_constants => number(a).sign_bits() >= number(b).limited(u32::MAX),
            Fact::SignBits => c.facts().sign_bits(value(a)) >= number(b).limited(u32::MAX),
            Fact::Pow2 if on_constants => number(a).count_ones() == 1,
            Fact::Pow2OrZero if on_constants => number(a).count_ones() <= 1,
            Fact::Pow2 | Fact::Pow2OrZero => c.facts().is_power_of_two(value(a), fact == Fact::Pow2OrZero),
            Fact::NuwAdd => never_wraps(Opcode::Add, false, ApInt::uadd_overflow),
            Fact::NswAdd => never_wraps(Opcode::Add, true, ApInt::sadd_overflow),
            Fact::NuwSub => never_wraps(Opcode::Sub, false, ApInt::usub_overflow),
            Fact::NswSub => never_wraps(Opcode::Sub, true, ApInt::ssub_overflow),
            Fact::NuwMul => never_wraps(Opcode::Mul, false, ApInt::umul_overflow),
            Fact::NswMul => never_wraps(Opcode::Mul, true, ApInt::smul_overflow),
            Fact::NoUndef => c.facts().is_never_undef(value(a)),
            Fact::NoPoison => c.facts().is_never_poison(value(a)),
            Fact::Poisons => c.facts().implies_poison(value(a), value(b)),
            Fact::OneUse => c.has_one_use(value(a)),
            Fact::IsConstant => on_constants || value(a).is_constant(),
            Fact::Invertible => c.inversion(value(a)).is_some(),
            Fact::Inverted => c.inversion(value(a)).is_some_and(|inversion| inversion.removes_not),
            Fact::Negatable => c.is_negatable(value(a)),
            Fact::Desirable => {
                self.subject.root.ty.is_vector()
                    || c.should_change_width(self.width(c, expr(a).1), self.width(c, expr(b).1))
            }
            Fact::Scalar => !self.subject.root.ty.is_vector(),
            Fact::Integer => c.cx.scalar_type(self.ty(c, expr(a).1)).is_integer(),
            Fact::SameType => self.ty(c, expr(a).1) == self.ty(c, expr(b).1),
        }
    }
}

/// A lane of an integer constant. One that is poison may be taken for any number, and is for the first of the others.
#[inline]
fn lane_of(c: &Combiner, value: Value, lane: u64) -> ApInt {
    c.cx.as_splat_int(value).unwrap_or_else(|| {
        let vector = value.as_constant().expect("the walk found a constant");
        let lanes = c.cx.element(vector, lane).into_iter().chain(c.cx.constant_operands(vector));
        lanes.filter_map(|lane| c.cx.as_int(lane)).next().expect("a vector of poison alone is no aggregate")
    })
}

fn unary(op: Op, a: &ApInt, width: u32) -> ApInt {
    match op {
        Op::SExt => a.sext_or_trunc(width),
        Op::Invert => a.not(),
        Op::Negate => a.neg(),
        Op::Abs => a.abs(),
        Op::CtPop => ApInt::new(width, a.count_ones().into()),
        Op::Ctlz => ApInt::new(width, a.leading_zeros().into()),
        Op::Cttz => ApInt::new(width, a.trailing_zeros().into()),
        Op::BSwap if width.is_multiple_of(16) => a.swap_bytes(),
        Op::BitReverse => a.reverse_bits(),
        _ => a.zext_or_trunc(width),
    }
}

/// Total, with the results that SMT-LIB gives to division by zero and to wide shifts.
fn binary(op: Op, a: &ApInt, b: &ApInt) -> ApInt {
    let width = a.width();
    match op {
        Op::Add => a.add(b),
        Op::Sub => a.sub(b),
        Op::Mul => a.mul(b),
        Op::UDiv => a.udiv(b).unwrap_or_else(|| ApInt::all_ones(width)),
        Op::URem => a.urem(b).unwrap_or_else(|| a.clone()),
        Op::SDiv => {
            let magnitude = binary(Op::UDiv, &a.abs(), &b.abs());
            if a.is_negative() == b.is_negative() { magnitude } else { magnitude.neg() }
        }
        Op::SRem => {
            let magnitude = binary(Op::URem, &a.abs(), &b.abs());
            if a.is_negative() { magnitude.neg() } else { magnitude }
        }
        Op::Shl => a.shl(b.limited(width)),
        Op::LShr => a.lshr(b.limited(width)),
        Op::AShr => a.ashr(b.limited(width)),
        Op::And => a.and(b),
        Op::Or => a.or(b),
        Op::Xor => a.xor(b),
        Op::UMin => a.umin(b),
        Op::UMax => a.umax(b),
        Op::SMin => a.smin(b),
        Op::SMax => a.smax(b),
        Op::UAddSat => a.uadd_sat(b),
        Op::USubSat => a.usub_sat(b),
        Op::SAddSat => a.sadd_sat(b),
        Op::SSubSat => a.ssub_sat(b),
        _ => unreachable!("`{}` is not binary", op.name()),
    }
}
