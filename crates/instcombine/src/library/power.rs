//! Powers, roots and logarithms of special arguments and of one another.

use lapidary_ir::{ApFloat, Flags, FloatPredicate, Intrinsic, LibraryFunction::*, Opcode, Value};

use super::math::Math;
use crate::Combiner;

pub(super) fn fold(c: &mut Combiner, math: &Math) -> Option<Value> {
    match (math.function, &math.args[..]) {
        (Pow, &[base, exponent]) => (c.attempt(|c| by_exponent(c, math, base, exponent)))
            .or_else(|| c.attempt(|c| by_base(c, math, base, exponent)))
            .or_else(|| whole_power(c, math, base, exponent)),
        (Exp2, &[exponent]) => power_of_two(c, math, exponent),
        (Log | Log2 | Log10, &[argument]) => logarithm(c, math, argument),
        (Sqrt, &[argument]) => root(c, math, argument),
        _ => None,
    }
}

fn by_exponent(c: &mut Combiner, math: &Math, base: Value, exponent: Value) -> Option<Value> {
    let (exponent, one) = (c.facts().float_constant(exponent)?, math.number(c, 1.0)?);
    match () {
        () if exponent.is_zero() => Some(one),
        () if exponent.is_exactly(1.0) => Some(base),
        // The rest can overflow or have a pole, and so set `errno`.
        () if !math.is_pure && !math.flags.contains(Flags::NINF) => None,
        () if exponent.is_exactly(2.0) => Some(math.compute(c, Opcode::FMul, &[base, base])),
        () if exponent.is_exactly(-1.0) => Some(math.compute(c, Opcode::FDiv, &[one, base])),
        () if exponent.is_exactly(0.5) => half_power(c, math, base),
        () if exponent.is_exactly(-0.5) && math.flags.intersects(Flags::AFN | Flags::REASSOC) => {
            let root = half_power(c, math, base)?;
            Some(math.compute(c, Opcode::FDiv, &[one, root]))
        }
        () => None,
    }
}

/// `pow(base, 0.5)` differs from the root at negative zero and negative infinity.
fn half_power(c: &mut Combiner, math: &Math, base: Value) -> Option<Value> {
    let mut root = math.call(c, Sqrt, &[base])?;
    if !math.flags.contains(Flags::NSZ) {
        root = c.call_intrinsic(Intrinsic::Fabs, &[math.ty], &[root]);
    }
    if !math.flags.contains(Flags::NINF) {
        let is_lowest = c.fcmp(FloatPredicate::Oeq, Flags::empty(), base, math.number(c, f64::NEG_INFINITY)?);
        root = c.select(is_lowest, math.number(c, f64::INFINITY)?, root);
    }
    Some(root)
}

fn by_base(c: &mut Combiner, math: &Math, base: Value, exponent: Value) -> Option<Value> {
    if let Some(inner) = Math::of(c, base) {
        let fits = matches!(inner.function, Exp | Exp2 | Exp10) && (math.flags & inner.flags).contains(Flags::FAST);
        (fits && c.has_one_use(base)).then_some(())?;
        let product = math.compute(c, Opcode::FMul, &[inner.args[0], exponent]);
        let result = inner.call(c, inner.function, &[product])?;
        c.erase(inner.inst);
        return Some(result);
    }
    let constant = c.facts().float_constant(base).filter(|it| it.is_normal() && !it.is_negative())?;
    let (fraction, twos) = constant.frexp();
    let logarithm = match () {
        () if constant.is_exactly(1.0) => return Some(base),
        () if constant.is_exactly(10.0)
            && let Some(result) = c.attempt(|c| exp10(c, math, exponent)) =>
        {
            return Some(result);
        }
        // Only a product with a power of two is exact.
        () if fraction.is_exactly(0.5)
            && ((twos - 1).unsigned_abs().is_power_of_two() || math.flags.contains(Flags::AFN)) =>
        {
            f64::from(twos - 1)
        }
        () if math.flags.contains(Flags::AFN | Flags::NNAN) => {
            lapidary_value_facts::fold::math("log2", &[constant])?.to_f64()
        }
        () => return None,
    };
    let product = if logarithm == 1.0 {
        exponent
    } else {
        math.compute(c, Opcode::FMul, &[exponent, math.number(c, logarithm)?])
    };
    math.call(c, Exp2, &[product])
}

/// The intrinsic becomes a library call in the end, which not every system has.
fn exp10(c: &mut Combiner, math: &Math, exponent: Value) -> Option<Value> {
    c.cx.triple.contains("linux-gnu").then(|| math.call(c, Exp10, &[exponent]))?
}

/// The `int` that `value` was converted from, extended if need be.
fn converted_int(c: &mut Combiner, value: Value) -> Option<Value> {
    let cast = value.as_inst().filter(|&cast| matches!(c[cast].opcode, Opcode::SiToFp | Opcode::UiToFp))?;
    let (source, is_signed) =
        (c.operand(cast, 0), c[cast].opcode == Opcode::SiToFp || c[cast].flags.contains(Flags::NNEG));
    let int = c.cx.c_int_type();
    let fits = c.width(source) + u32::from(!is_signed) <= int.int_width()?;
    fits.then(|| c.resize(source, c.cx.with_scalar_type(c.type_of(source), int), is_signed))
}

fn power_of_two(c: &mut Combiner, math: &Math, exponent: Value) -> Option<Value> {
    let exponent = converted_int(c, exponent)?;
    math.call(c, Ldexp, &[math.number(c, 1.0)?, exponent])
}

/// With leave to approximate, a whole exponent makes it `powi`, and half of one adds a root.
fn whole_power(c: &mut Combiner, math: &Math, base: Value, exponent: Value) -> Option<Value> {
    (math.flags.contains(Flags::AFN) && (math.is_pure || math.flags.contains(Flags::NNAN | Flags::NINF)))
        .then_some(())?;
    let (int, mut root) = (c.cx.c_int_type(), None);
    let whole = match c.facts().float_constant(exponent) {
        Some(constant) => {
            let floor: ApFloat = constant.round_to_integral(lapidary_ir::Rounding::Down);
            if floor.compare(constant)?.is_ne() {
                ((constant - floor).is_exactly(0.5) && math.flags.contains(Flags::NINF | Flags::NSZ)).then_some(())?;
                root = Some(math.call(c, Sqrt, &[base])?);
            }
            c.constant(int, floor.to_int(int.int_width()?, true)?.0)
        }
        None => converted_int(c, exponent).filter(|&whole| c.type_of(whole) == int)?,
    };
    let power = c.call_intrinsic(Intrinsic::Powi, &[math.ty, int], &[base, whole]);
    c.set_flags(power.as_inst()?, math.flags);
    Some(root.map_or(power, |root| math.compute(c, Opcode::FMul, &[power, root])))
}

/// The logarithm of a power is a product.
fn logarithm(c: &mut Combiner, math: &Math, argument: Value) -> Option<Value> {
    let inner =
        Math::of(c, argument).filter(|it| (math.flags & it.flags).contains(Flags::FAST) && c.has_one_use(argument))?;
    let (base, exponent) = match (inner.function, &inner.args[..]) {
        (Pow, &[base, exponent]) => (base, exponent),
        (Exp, &[exponent]) => (math.number(c, std::f64::consts::E)?, exponent),
        (Exp2, &[exponent]) => (math.number(c, 2.0)?, exponent),
        (Exp10, &[exponent]) => (math.number(c, 10.0)?, exponent),
        _ => return None,
    };
    let factor = math.call(c, math.function, &[base])?;
    let product = math.compute(c, Opcode::FMul, &[exponent, factor]);
    c.erase(inner.inst);
    Some(product)
}

/// The root of a square, of a product with one, or of an exponential.
fn root(c: &mut Combiner, math: &Math, argument: Value) -> Option<Value> {
    let shared = math.flags & c.facts().flags_of(argument);
    if let Some(inner) = Math::of(c, argument) {
        let fits =
            matches!(inner.function, Exp | Exp2 | Exp10) && shared.contains(Flags::REASSOC) && c.has_one_use(argument);
        let half = fits.then(|| math.number(c, 0.5))??;
        let exponent = math.compute(c, Opcode::FMul, &[inner.args[0], half]);
        c.set_operand(inner.inst, 0, exponent);
        c.place(inner.inst, lapidary_ir::Position::Before(math.inst));
        return Some(argument);
    }
    let [left, right] = c.matches(argument, Opcode::FMul).filter(|_| shared.contains(Flags::FAST))?;
    let squared = |value| {
        c.matches(value, Opcode::FMul).filter(|[a, b]| a == b && c.facts().flags_of(value).contains(Flags::FAST))
    };
    let (repeated, rest) = match (squared(left), squared(right)) {
        _ if left == right => (left, None),
        (Some([repeated, _]), _) => (repeated, Some(right)),
        (_, square) => (square?[0], Some(left)),
    };
    let magnitude = c.call_intrinsic(Intrinsic::Fabs, &[math.ty], &[repeated]);
    c.set_flags(magnitude.as_inst()?, math.flags);
    let Some(rest) = rest else { return Some(magnitude) };
    let root = math.call(c, Sqrt, &[rest])?;
    Some(math.compute(c, Opcode::FMul, &[magnitude, root]))
}
