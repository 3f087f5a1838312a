//! Constrained intrinsics, where neither the rounding mode nor the exception flags can tell that they are gone.

use lapidary_ir::Opcode::{self, *};
use lapidary_ir::{ApFloat, Flags, FloatFormat, FloatPredicate, InstId, Intrinsic as I, Value, ValueKind};
use lapidary_value_facts::fold;

use super::{product, special_operand, sum};
use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("constrained-constant", of_constants), ("constrained-identity", identity)])
}

fn texts<'c>(c: &'c Combiner, inst: InstId) -> impl Iterator<Item = &'c [u8]> {
    c.operands(inst)
        .iter()
        .filter_map(|operand| if let ValueKind::String(text) = operand.kind() { Some(c.cx.bytes(text)) } else { None })
}

fn says(c: &Combiner, inst: InstId, text: &str) -> bool {
    texts(c, inst).any(|own| own == text.as_bytes())
}

fn arithmetic(intrinsic: I) -> Option<Opcode> {
    match intrinsic {
        I::ExperimentalConstrainedFadd => Some(FAdd),
        I::ExperimentalConstrainedFsub => Some(FSub),
        I::ExperimentalConstrainedFmul => Some(FMul),
        I::ExperimentalConstrainedFdiv => Some(FDiv),
        I::ExperimentalConstrainedFrem => Some(FRem),
        _ => None,
    }
}

/// Whether `result` is `a opcode b` with no rounding.
fn is_exact(opcode: Opcode, [a, b, result]: [ApFloat; 3]) -> bool {
    let same = |x: ApFloat, y| x.compare(y).is_some_and(|order| order.is_eq());
    let wide = |x: ApFloat| x.convert(FloatFormat::Quad).0;
    a.format().fits_in(FloatFormat::Double)
        && result.is_normal()
        && match opcode {
            FAdd => same(result - a, b) && same(result - b, a),
            FSub => same(a - result, b) && same(result + b, a),
            FMul => same(wide(a) * wide(b), wide(result)),
            FDiv => same(wide(result) * wide(b), wide(a)),
            _ => true,
        }
}

fn of_constants(c: &Combiner, inst: InstId) -> Option<Tree> {
    let Intr(intrinsic, &[first, second, ..]) = c.def(inst.into()) else { return None };
    let number = |value: Value| c.cx.as_float(value).filter(|number| !number.is_denormal());
    let (x, may_lose_flags) = (number(first)?, !says(c, inst, "fpexcept.strict"));
    let is_nearest = says(c, inst, "round.tonearest");
    if let Some(opcode) = arithmetic(intrinsic) {
        let result =
            number(fold::binary(c.cx, opcode, Flags::empty(), first.as_constant()?, second.as_constant()?)?.into())?;
        return (is_nearest && may_lose_flags || is_exact(opcode, [x, number(second)?, result])).then(|| t(result));
    }
    let plain = match intrinsic {
        I::ExperimentalConstrainedFcmp | I::ExperimentalConstrainedFcmps => {
            let (y, predicate) = (number(second)?, FloatPredicate::from_name(texts(c, inst).next()?)?);
            let signals = |z: ApFloat| z.is_signaling() || z.is_nan() && intrinsic == I::ExperimentalConstrainedFcmps;
            return (may_lose_flags || !signals(x) && !signals(y)).then(|| t(predicate.holds(x.compare(y))));
        }
        I::ExperimentalConstrainedFloor => I::Floor,
        I::ExperimentalConstrainedCeil => I::Ceil,
        I::ExperimentalConstrainedTrunc => I::Trunc,
        I::ExperimentalConstrainedRound => I::Round,
        I::ExperimentalConstrainedRoundeven => I::Roundeven,
        I::ExperimentalConstrainedNearbyint if is_nearest || x.is_integer() => I::Nearbyint,
        I::ExperimentalConstrainedRint if is_nearest && may_lose_flags || x.is_integer() => I::Rint,
        _ => return None,
    };
    fold::intrinsic(c.cx, plain, c[inst].ty, &[first.as_constant()?])
        .filter(|_| may_lose_flags || !x.is_signaling())
        .map(t)
}

/// An operation that gives back an operand is exact. Only a signaling NaN, or the sign of a zero when rounding
/// downward, could tell that it is gone.
fn identity(c: &Combiner, inst: InstId) -> Option<Tree> {
    let opcode = arithmetic(c.intrinsic(c.cx, inst)?)?;
    let ignores_flags = says(c, inst, "fpexcept.ignore");
    let may_round_down = says(c, inst, "round.downward") || says(c, inst, "round.dynamic");
    let tree = match opcode {
        _ if ignores_flags && let Some(special) = special_operand(c, inst) => return Some(special),
        _ if !ignores_flags && !c.has(inst, Flags::NNAN) => None,
        FAdd | FSub if may_round_down && !c.has(inst, Flags::NSZ) => None,
        FAdd => sum::sum(c, inst),
        FSub => sum::difference(c, inst),
        FMul if c.is_number(c.operand(inst, 0), 1.0) => Some(t(c.operand(inst, 1))),
        FMul => product::product(c, inst),
        FDiv => product::quotient(c, inst),
        _ => product::remainder(c, inst),
    };
    tree.filter(|tree| match tree {
        Tree::Leaf(value) if !value.is_constant() => true,
        tree => ignores_flags && !matches!(tree, Tree::Node(..)),
    })
}
