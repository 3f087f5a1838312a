//! Calls of intrinsics on floating-point numbers.

use std::cmp::Ordering;

use lapidary_ir::{ApFloat, ApInt, Constant, Context, FloatFormat, Intrinsic, Rounding, Type};

use crate::float::class_of;

pub(super) fn float_intrinsic(cx: &Context, intrinsic: Intrinsic, ty: Type, args: &[Constant]) -> Option<Constant> {
    use Intrinsic::*;
    let float = |index: usize| cx.as_float(*args.get(index)?);
    let int = |index: usize| cx.as_int(*args.get(index)?);
    let x = float(0)?;
    if x.format() == FloatFormat::PpcDouble && !matches!(intrinsic, Fabs | Copysign) && x.to_bits() != 0 {
        return None;
    }
    let to_int = |rounding| Some(cx.ap_int(x.round_to_integral(rounding).to_int(ty.int_width()?, true)?.0));
    Some(
        cx.float(match intrinsic {
            IsFpclass => return Some(Constant::bool(int(1)?.low_u64() & u64::from(class_of(x).bits()) != 0)),
            FptosiSat | FptouiSat => return Some(cx.ap_int(saturate(x, ty.int_width()?, intrinsic == FptosiSat))),
            Lround | Llround => return to_int(Rounding::NearestAway),
            Lrint | Llrint => return to_int(Rounding::NearestEven),
            Fabs => x.abs(),
            Copysign => x.copy_sign(float(1)?),
            Floor => x.round_to_integral(Rounding::Down),
            Ceil => x.round_to_integral(Rounding::Up),
            Trunc => x.round_to_integral(Rounding::TowardZero),
            Round => x.round_to_integral(Rounding::NearestAway),
            Roundeven | Rint | Nearbyint => x.round_to_integral(Rounding::NearestEven),
            Canonicalize if !x.is_nan() && (x.format() != FloatFormat::X87 || x.is_zero()) => x,
            Fma | Fmuladd => x.mul_add(float(1)?, float(2)?),
            Ldexp => x.scale(int(1)?.to_i64()?.clamp(-100_000, 100_000) as i32),
            // Targets differ in whether a signaling NaN wins.
            Minnum | Maxnum if x.is_signaling() || float(1)?.is_signaling() => return None,
            Minnum | Minimum | Minimumnum => extremum(intrinsic, x, float(1)?, Ordering::Less),
            Maxnum | Maximum | Maximumnum => extremum(intrinsic, x, float(1)?, Ordering::Greater),
            Powi => math("pow", &[x, ApFloat::from_int(x.format(), &int(1)?, true).0])
                .filter(|_| x.format() != FloatFormat::Half)?,
            _ => {
                math(intrinsic.name().strip_prefix("llvm.")?, &(0..args.len()).map(float).collect::<Option<Vec<_>>>()?)?
            }
        }),
    )
}

fn saturate(x: ApFloat, width: u32, signed: bool) -> ApInt {
    match (x.to_int(width, signed), signed, x.is_negative()) {
        (Some((int, _)), ..) => int,
        _ if x.is_nan() => ApInt::zero(width),
        (_, true, true) => ApInt::signed_min(width),
        (_, true, false) => ApInt::signed_max(width),
        (_, false, true) => ApInt::zero(width),
        (_, false, false) => ApInt::all_ones(width),
    }
}

fn extremum(intrinsic: Intrinsic, a: ApFloat, b: ApFloat, wanted: Ordering) -> ApFloat {
    let Some(order) = a.compare(b) else {
        let (nan, other) = if a.is_nan() { (a, b) } else { (b, a) };
        let nan_wins = matches!(intrinsic, Intrinsic::Minimum | Intrinsic::Maximum);
        return if nan_wins { nan } else { other }.quieted();
    };
    if order.then(b.is_negative().cmp(&a.is_negative())) == wanted { a } else { b }
}

/// The C math function `name`, without a type suffix, computed in double precision on the host.
///
/// It is `None` for wider formats, and wherever the function could report a domain or range error.
pub fn math(name: &str, args: &[ApFloat]) -> Option<ApFloat> {
    let format = args.first()?.format();
    if !format.fits_in(FloatFormat::Double) || args.iter().any(|arg| !arg.is_finite()) {
        return None;
    }
    let x = args[0].to_f64();
    let result = match (name, args.get(1).map(|y| y.to_f64())) {
        ("pow", Some(y)) => x.powf(y),
        ("atan2", Some(y)) if x != 0.0 || y != 0.0 => x.atan2(y),
        ("sqrt", None) => x.sqrt(),
        ("cbrt", None) => x.cbrt(),
        ("sin", None) => x.sin(),
        ("cos", None) => x.cos(),
        ("tan", None) => x.tan(),
        ("asin", None) => x.asin(),
        ("acos", None) => x.acos(),
        ("atan", None) => x.atan(),
        ("sinh", None) => x.sinh(),
        ("cosh", None) => x.cosh(),
        ("tanh", None) => x.tanh(),
        ("exp", None) => x.exp(),
        ("exp2", None) => x.exp2(),
        ("exp10", None) => 10f64.powf(x),
        ("expm1", None) => x.exp_m1(),
        ("log", None) => x.ln(),
        ("log2", None) => x.log2(),
        ("log10", None) => x.log10(),
        ("log1p", None) => x.ln_1p(),
        _ => return None,
    };
    let result = ApFloat::from_f64(format, result);
    let is_true_zero = result.is_zero() && (x == 0.0 || x == 1.0) && name != "atan2";
    (result.is_normal() || is_true_zero).then_some(result)
}
