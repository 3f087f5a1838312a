//! What each operation means, as SMT-LIB terms over bit vectors. A boolean of the IR is a vector of one bit.

use crate::{Fact, Flags, Op, Predicate};

pub(super) fn number(value: i128, width: u32) -> String {
    let bits: String = (0..width).rev().map(|bit| if value >> bit.min(127) & 1 == 1 { '1' } else { '0' }).collect();
    format!("#b{bits}")
}

pub(super) fn to_bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

fn bit(value: &str, index: u32) -> String {
    format!("((_ extract {index} {index}) {value})")
}

fn is_set(value: &str, index: u32) -> String {
    format!("(= {} #b1)", bit(value, index))
}

fn resize(extension: &str, value: &str, from: u32, to: u32) -> String {
    if to >= from {
        format!("((_ {extension} {}) {value})", to - from)
    } else {
        format!("((_ extract {} 0) {value})", to - 1)
    }
}

/// Whether `a` and `b` are related by `predicate`, a term of four bits.
pub(super) fn compare(predicate: &str, a: &str, b: &str) -> String {
    let fixed = Predicate::NAMED.iter().position(|named| number(named.0.0.into(), 4) == predicate);
    if let Some(index) = fixed {
        let names = ["=", "distinct", "bvugt", "bvuge", "bvult", "bvule", "bvsgt", "bvsge", "bvslt", "bvsle"];
        return format!("({} {a} {b})", names[index]);
    }
    let [less, equal, greater, signed] = [0, 1, 2, 3].map(|index| is_set(predicate, index));
    format!("(ite (= {a} {b}) {equal} (ite (ite {signed} (bvslt {a} {b}) (bvult {a} {b})) {less} {greater}))")
}

/// Whether `function` gives the same on operands of `width` bits as on their extensions.
fn fits(function: &str, extension: &str, a: &str, b: &str, width: u32) -> String {
    let extra = if function == "bvmul" { width } else { 1 };
    let extend = |value: &str| resize(extension, value, width, width + extra);
    format!("(= ({function} {} {}) {})", extend(a), extend(b), extend(&format!("({function} {a} {b})")))
}

/// An operation applied to terms. A comparison's third operand is its predicate.
pub(super) struct Application<'a> {
    pub op: Op,
    pub operands: [&'a str; 3],
    /// The width of the first operand.
    pub from: u32,
    /// The width of the result.
    pub width: u32,
}

impl Application<'_> {
    /// The result, where it is neither poison nor undefined behaviour; some number elsewhere.
    pub fn value(&self) -> String {
        let (&Self { op, operands: [a, b, c], from, width }, n) = (self, |value| number(value, self.width));
        let plain = |function: &str| format!("({function} {a} {b})");
        let pick = |relation: &str| format!("(ite ({relation} {a} {b}) {a} {b})");
        let join = |parts: Vec<String>| parts.into_iter().reduce(|high, low| format!("(concat {high} {low})"));
        let first_set = |order: &mut dyn Iterator<Item = (u32, u32)>| {
            order.fold(n(width.into()), |rest, (at, count)| {
                format!("(ite {} {} {rest})", is_set(a, at), n(count.into()))
            })
        };
        let saturate = |function: &str| {
            let limit = format!("(ite (bvslt {a} {}) {} {})", n(0), n(1 << (width - 1)), n((1 << (width - 1)) - 1));
            format!("(ite {} ({function} {a} {b}) {limit})", fits(function, "sign_extend", a, b, width))
        };
        let funnel = |function: &str, low: u32| {
            let amount = resize("zero_extend", &format!("(bvurem {c} {})", n(width.into())), width, 2 * width);
            format!("((_ extract {} {low}) ({function} (concat {a} {b}) {amount}))", low + width - 1)
        };
        let order = |less: &str| format!("(ite (= {a} {b}) {} (ite ({less} {a} {b}) {} {}))", n(0), n(-1), n(1));
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::UDiv | Op::SDiv | Op::URem | Op::SRem => plain(&self.function()),
            Op::Shl | Op::LShr | Op::AShr | Op::And | Op::Or | Op::Xor => plain(&self.function()),
            Op::ICmp => to_bit(&compare(c, a, b)),
            Op::Select => format!("(ite (= {a} #b1) {b} {c})"),
            Op::ZExt | Op::Trunc => resize("zero_extend", a, from, width),
            Op::SExt => resize("sign_extend", a, from, width),
            Op::Freeze => a.into(),
            Op::Invert => format!("(bvnot {a})"),
            Op::Negate => format!("(bvneg {a})"),
            Op::UMin => pick("bvult"),
            Op::UMax => pick("bvugt"),
            Op::SMin => pick("bvslt"),
            Op::SMax => pick("bvsgt"),
            Op::Abs => format!("(ite (bvslt {a} {}) (bvneg {a}) {a})", n(0)),
            Op::CtPop => {
                let narrow = width.min(8);
                let bits: String = (0..width).map(|at| resize("zero_extend", &bit(a, at), 1, narrow)).collect();
                resize("zero_extend", &format!("(bvadd {} {bits})", number(0, narrow)), narrow, width)
            }
            Op::Ctlz => first_set(&mut (0..width).map(|at| (at, width - 1 - at))),
            Op::Cttz => first_set(&mut (0..width).rev().map(|at| (at, at))),
            Op::BSwap if width % 16 != 0 => a.into(),
            Op::BSwap => join((0..width / 8).map(|i| format!("((_ extract {} {}) {a})", 8 * i + 7, 8 * i)).collect())
                .unwrap_or_default(),
            Op::BitReverse => join((0..width).map(|at| bit(a, at)).collect()).unwrap_or_default(),
            Op::FShl => funnel("bvshl", width),
            Op::FShr => funnel("bvlshr", 0),
            Op::UAddSat => format!("(ite (bvult (bvadd {a} {b}) {a}) {} (bvadd {a} {b}))", n(-1)),
            Op::USubSat => format!("(ite (bvult {a} {b}) {} (bvsub {a} {b}))", n(0)),
            Op::SAddSat => saturate("bvadd"),
            Op::SSubSat => saturate("bvsub"),
            Op::UCmp => order("bvult"),
            Op::SCmp => order("bvslt"),
        }
    }

    fn function(&self) -> String {
        format!("bv{}", self.op.name())
    }

    /// When the result is poison without any flag, though no operand is.
    pub fn poison(&self) -> String {
        match self.op {
            Op::Shl | Op::LShr | Op::AShr => {
                format!("(bvuge {} {})", self.operands[1], number(self.width.into(), self.width))
            }
            _ => "false".into(),
        }
    }

    /// What `flag` promises; the result is poison otherwise.
    pub fn promise(&self, flag: Flags) -> String {
        let &Self { op, operands: [a, b, _], from, width } = self;
        let (zero, result) = (number(0, from), self.value());
        let extension = if flag == Flags::NSW { "sign_extend" } else { "zero_extend" };
        match op {
            Op::Add | Op::Sub | Op::Mul => fits(&self.function(), extension, a, b, width),
            Op::Shl => format!("(= ({} {result} {b}) {a})", if flag == Flags::NSW { "bvashr" } else { "bvlshr" }),
            Op::Trunc if from > width => format!("(= {} {a})", resize(extension, &result, width, from)),
            Op::UDiv => format!("(= (bvurem {a} {b}) {zero})"),
            Op::SDiv => format!("(= (bvsrem {a} {b}) {zero})"),
            Op::LShr | Op::AShr => format!("(= (bvshl {result} {b}) {a})"),
            Op::Or => format!("(= (bvand {a} {b}) {zero})"),
            Op::ZExt if from < width => format!("(bvsge {a} {zero})"),
            Op::ICmp => format!("(bvsge (bvxor {a} {b}) {zero})"),
            Op::Abs => format!("(distinct {a} {})", number(1 << (width - 1), width)),
            Op::Ctlz | Op::Cttz => format!("(distinct {a} {zero})"),
            _ => "true".into(),
        }
    }

    /// When the operation is undefined behaviour, given when its first two operands are poison.
    pub fn undefined(&self, poison: [&str; 2]) -> Option<String> {
        let (&Self { op, operands: [a, b, _], width, .. }, [a_poison, b_poison]) = (self, poison);
        let by_zero = format!("(or {b_poison} (= {b} {}))", number(0, width));
        let overflow =
            format!("(and (= {b} {}) (or {a_poison} (= {a} {})))", number(-1, width), number(1 << (width - 1), width));
        match op {
            Op::UDiv | Op::URem => Some(by_zero),
            Op::SDiv | Op::SRem => Some(format!("(or {by_zero} {overflow})")),
            _ => None,
        }
    }
}

/// What a fact says of numbers, if anything.
pub(super) fn meaning(fact: Fact, [a, b, c]: [&str; 3], width: u32) -> Option<String> {
    let zero = number(0, width);
    let at_most_one_bit = format!("(= (bvand {a} (bvsub {a} {})) {zero})", number(1, width));
    Some(match fact {
        Fact::Known => compare(c, a, b),
        Fact::Clear | Fact::Disjoint => format!("(= (bvand {a} {b}) {zero})"),
        Fact::Set => format!("(= (bvand {a} {b}) {b})"),
        Fact::SignBits => {
            let (spare, limit) = (format!("(bvsub {b} {})", number(1, width)), number(width.into(), width));
            format!("(or (= {b} {zero}) (and (bvule {b} {limit}) (= (bvashr (bvshl {a} {spare}) {spare}) {a})))")
        }
        Fact::Pow2 => format!("(and (distinct {a} {zero}) {at_most_one_bit})"),
        Fact::Pow2OrZero => at_most_one_bit,
        Fact::NuwAdd => fits("bvadd", "zero_extend", a, b, width),
        Fact::NswAdd => fits("bvadd", "sign_extend", a, b, width),
        Fact::NuwSub => fits("bvsub", "zero_extend", a, b, width),
        Fact::NswSub => fits("bvsub", "sign_extend", a, b, width),
        Fact::NuwMul => fits("bvmul", "zero_extend", a, b, width),
        Fact::NswMul => fits("bvmul", "sign_extend", a, b, width),
        _ => return None,
    })
}
