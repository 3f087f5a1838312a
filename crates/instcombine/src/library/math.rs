//! Mathematical functions, called from the library or as intrinsics.
//!
//! A library call may set `errno`, so unless it is marked as touching no memory it goes only if it cannot fail.

use lapidary_ir::{ApFloat, AttrKind, Flags, InstId, Intrinsic, LibraryFunction, Opcode, Type, Value};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

/// The functions that are intrinsics too.
const INTRINSICS: &[(LibraryFunction, Intrinsic)] = {
    macro_rules! alike {
        ($($name:ident)* ; $($function:ident $intrinsic:ident),*) => {
            &[$((LibraryFunction::$name, Intrinsic::$name),)* $((LibraryFunction::$function, Intrinsic::$intrinsic)),*]
        };
    }
    alike!(Ceil Copysign Fabs Floor Nearbyint Rint Round Roundeven Trunc Sqrt Pow Exp Exp2 Exp10 Log Log2 Log10
        Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Ldexp; Fmin Minnum, Fmax Maxnum)
};

/// A call of a mathematical function.
pub(super) struct Math {
    pub inst: InstId,
    pub function: LibraryFunction,
    pub args: SmallVec<[Value; 2]>,
    pub ty: Type,
    pub flags: Flags,
    pub is_intrinsic: bool,
    /// Whether it leaves `errno` alone.
    pub is_pure: bool,
}

impl Math {
    pub fn of(c: &Combiner, value: Value) -> Option<Self> {
        let inst = c.defined_by(value, Opcode::Call).filter(|&inst| c.cx.scalar_type(c[inst].ty).is_float())?;
        let call = c.call(inst).filter(|call| !call.is_must_tail() && call.bundle_spans.is_empty())?;
        let intrinsic = call.intrinsic(c.cx);
        let function = match intrinsic {
            Some(intrinsic) => INTRINSICS.iter().find(|pair| pair.1 == intrinsic)?.0,
            None => c.library_function(c.cx, inst).filter(|function| function.is_mathematical())?,
        };
        (!call.has_function_attribute(c.cx, AttrKind::StrictFP)).then_some(())?;
        let is_pure = !c.aliases().call_effects(&call).any().writes();
        let (ty, flags, is_intrinsic) = (c[inst].ty, c[inst].flags, intrinsic.is_some());
        Some(Self { inst, function, args: call.args.into(), ty, flags, is_intrinsic, is_pure })
    }

    /// Builds a call of `function` in the manner of this one: an intrinsic unless `errno` matters.
    pub fn call(&self, c: &mut Combiner, function: LibraryFunction, args: &[Value]) -> Option<Value> {
        let call = match INTRINSICS.iter().find(|pair| pair.0 == function).filter(|_| self.is_pure) {
            Some(&(_, intrinsic)) => {
                let types: SmallVec<[Type; 2]> =
                    args.iter().take(intrinsic.overload_count()).map(|&it| c.type_of(it)).collect();
                c.call_intrinsic(intrinsic, &types, args)
            }
            None if self.is_intrinsic => return None,
            None => c.call_library(function, args)?,
        };
        let (inst, effects) = (call.as_inst()?, c.call(self.inst)?.memory_effects(c.cx));
        c.set_flags(inst, self.flags);
        if self.is_pure && c.intrinsic(c.cx, inst).is_none() {
            let cx = c.cx;
            c.edit_call(inst, |info| {
                info.attributes = info.attributes.with_function(cx, lapidary_ir::AttrSet::new(cx, [effects]))
            });
        }
        Some(call)
    }

    pub fn number(&self, c: &Combiner, number: f64) -> Option<Value> {
        let format = c.cx.scalar_type(self.ty).float_format()?;
        Some(c.cx.splat(self.ty, c.cx.float(ApFloat::from_f64(format, number))).into())
    }

    /// A product, quotient or negation with the flags of this call.
    pub fn compute(&self, c: &mut Combiner, opcode: Opcode, operands: &[Value]) -> Value {
        c.insert(lapidary_ir::Operation::new(opcode, self.ty).with_flags(self.flags), operands)
    }
}

/// A call on constants, or of the inverse of the function that gave its argument.
pub(crate) fn simplify(c: &mut Combiner, inst: InstId) -> Folded {
    let math = Math::of(c, inst.into())?;
    replaced(math.function.name(), evaluate(c, &math).or_else(|| undo(c, &math))?)
}

fn evaluate(c: &Combiner, math: &Math) -> Option<Value> {
    use LibraryFunction::*;
    let args: SmallVec<[ApFloat; 2]> = math.args.iter().map(|&arg| c.cx.as_float(arg)).collect::<Option<_>>()?;
    let constants: SmallVec<[_; 2]> = math.args.iter().filter_map(|arg| arg.as_constant()).collect();
    if let Some(&(_, intrinsic)) = INTRINSICS.iter().find(|pair| pair.0 == math.function).filter(|_| math.is_pure) {
        return fold::intrinsic(c.cx, intrinsic, math.ty, &constants).map(Value::from);
    }
    let result = match (math.function, &args[..]) {
        (Fmod, &[a, b]) if !a.is_infinite() && !b.is_zero() => a % b,
        (Fdim, &[a, b]) if a.compare(b)?.is_le() => ApFloat::zero(a.format()),
        (Fdim, &[a, b]) => Some(a - b).filter(|difference| difference.is_normal())?,
        (Logb, &[x]) if x.is_normal() => ApFloat::from_f64(x.format(), f64::from(x.frexp().1 - 1)),
        (Asinh | Atanh | Erf, &[zero]) if zero.is_zero() => zero,
        _ => fold::math(math.function.name(), &args)?,
    };
    Some(c.cx.float(result).into())
}

fn undo(c: &Combiner, math: &Math) -> Option<Value> {
    use LibraryFunction::*;
    let inner = Math::of(c, math.args[0])?;
    let are_inverse = match (math.function, inner.function) {
        (Log, Exp) | (Log2, Exp2) | (Log10, Exp10) | (Exp, Log) | (Exp2, Log2) | (Exp10, Log10) => {
            math.flags.contains(if math.is_pure { Flags::REASSOC } else { Flags::FAST })
        }
        (Tan, Atan) | (Sinh, Asinh) | (Asinh, Sinh) | (Cosh, Acosh) | (Tanh, Atanh) | (Atanh, Tanh) => {
            (math.flags & inner.flags).contains(Flags::FAST)
        }
        (Log2 | Log10, Pow) if math.flags.contains(Flags::REASSOC) && math.is_pure => {
            let base = if math.function == Log2 { 2.0 } else { 10.0 };
            return c.facts().float_constant(inner.args[0])?.is_exactly(base).then(|| inner.args[1]);
        }
        _ => false,
    };
    are_inverse.then(|| inner.args[0])
}

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let math = Math::of(c, inst.into())?;
    if math.is_pure && !c.is_used(inst) {
        c.erase(inst);
        return changed("unused-library-call");
    }
    let families = [super::power::fold, use_symmetry, narrow, to_intrinsic];
    replaced(math.function.name(), families.into_iter().find_map(|family| c.attempt(|c| family(c, &math)))?)
}

/// An even function ignores the sign of its argument, and an odd one passes it on.
fn use_symmetry(c: &mut Combiner, math: &Math) -> Option<Value> {
    use LibraryFunction::*;
    let argument = math.args[0];
    let negated = c.matches(argument, Opcode::FNeg).map(|[source]| source);
    match math.function {
        Cos | Cosh => {
            let signed =
                || Math::of(c, argument).filter(|it| matches!(it.function, Fabs | Copysign)).map(|it| it.args[0]);
            c.set_operand(math.inst, 0, negated.or_else(signed)?);
            Some(math.inst.into())
        }
        Sin | Sinh | Tan | Tanh | Erf if c.has_one_use(argument) => {
            let positive = c.rebuild(math.inst, &[negated?, c.call(math.inst)?.callee]);
            Some(math.compute(c, Opcode::FNeg, &[positive]))
        }
        _ => None,
    }
}

/// Computes in `float` what is given as floats, where that is exact or approximation is allowed.
fn narrow(c: &mut Combiner, math: &Math) -> Option<Value> {
    use LibraryFunction::*;
    (math.ty == Type::DOUBLE && !math.is_intrinsic).then_some(())?;
    let is_exact = matches!(
        math.function,
        Ceil | Floor | Fabs | Nearbyint | Rint | Round | Roundeven | Trunc | Fmin | Fmax | Copysign
    );
    let is_truncated =
        c.sole_user(math.inst).is_some_and(|user| c[user].opcode == Opcode::FpTrunc && c[user].ty == Type::FLOAT);
    (is_exact || is_truncated && (math.function == Sqrt || math.flags.contains(Flags::FAST))).then_some(())?;
    let as_float = |&argument: &Value| match c.cx.as_float(argument) {
        Some(constant) => {
            Some(constant.convert(lapidary_ir::FloatFormat::Single)).filter(|it| it.1).map(|it| c.cx.float(it.0).into())
        }
        None => c.matches(argument, Opcode::FpExt).map(|[source]| source).filter(|&it| c.type_of(it) == Type::FLOAT),
    };
    let args: SmallVec<[Value; 2]> = math.args.iter().map(as_float).collect::<Option<_>>()?;
    // The `float` function may well be written in terms of this call.
    (c.cx.name_of(c.function()) != [math.function.name(), "f"].concat().as_bytes()).then_some(())?;
    let result = math.call(c, math.function, &args)?;
    Some(c.cast(Opcode::FpExt, result, math.ty))
}

fn to_intrinsic(c: &mut Combiner, math: &Math) -> Option<Value> {
    use LibraryFunction::*;
    (!math.is_intrinsic).then_some(())?;
    if math.function == Fmod {
        // `fmod` fails only where it gives a NaN.
        return (math.is_pure || math.flags.contains(Flags::NNAN)).then(|| math.compute(c, Opcode::FRem, &math.args));
    }
    let cannot_fail = matches!(math.function, Log | Log2 | Log10) && math.flags.contains(Flags::NNAN | Flags::NINF);
    ((math.is_pure || cannot_fail) && INTRINSICS.iter().any(|pair| pair.0 == math.function)).then_some(())?;
    let flags = if matches!(math.function, Fmin | Fmax) { math.flags | Flags::NSZ } else { math.flags };
    Math { is_pure: true, flags, args: SmallVec::new(), ..*math }.call(c, math.function, &math.args)
}
