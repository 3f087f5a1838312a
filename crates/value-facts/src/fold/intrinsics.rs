//! Calls of intrinsics: integers, reductions and whole vectors.

use lapidary_ir::{ApInt, Constant, Context, Flags, Intrinsic, Opcode, Type};
use smallvec::SmallVec;

use super::float_intrinsics::float_intrinsic;
use super::{Lanes, binary, int_binary, is_plain, lanes, map_lanes};
use crate::overflow_operation;
use crate::shapes::MAX_LANES;

/// A call of `intrinsic` whose result has type `ty`.
pub fn intrinsic(cx: &Context, intrinsic: Intrinsic, ty: Type, args: &[Constant]) -> Option<Constant> {
    use Intrinsic::*;
    if let Some((opcode, signed)) = overflow_operation(intrinsic) {
        return with_overflow(cx, opcode, signed, ty, args);
    }
    let with = |opcode| move |a, b| binary(cx, opcode, Flags::empty(), a, b);
    let by = |id| move |a, b| scalar_intrinsic(cx, id, ty, &[a, b]);
    let reduce = |combine: &dyn Fn(Constant, Constant) -> Option<Constant>| {
        let mut all = args[..args.len() - 1].iter().copied().chain(lanes(cx, *args.last()?)?);
        let first = all.next()?;
        all.try_fold(first, combine)
    };
    let position = || usize::try_from(cx.as_u64(*args.last()?)?).ok();
    let count = || cx.element_count(ty).filter(|&count| count <= MAX_LANES.into());
    match intrinsic {
        VectorReduceAdd => reduce(&with(Opcode::Add)),
        VectorReduceMul => reduce(&with(Opcode::Mul)),
        VectorReduceAnd => reduce(&with(Opcode::And)),
        VectorReduceOr => reduce(&with(Opcode::Or)),
        VectorReduceXor => reduce(&with(Opcode::Xor)),
        VectorReduceFadd => reduce(&with(Opcode::FAdd)),
        VectorReduceFmul => reduce(&with(Opcode::FMul)),
        VectorReduceSmin => reduce(&by(Smin)),
        VectorReduceSmax => reduce(&by(Smax)),
        VectorReduceUmin => reduce(&by(Umin)),
        VectorReduceUmax => reduce(&by(Umax)),
        VectorReverse if cx.splat_lane(args[0]).is_some() => Some(args[0]),
        VectorReverse => Some(cx.aggregate(ty, &lanes(cx, args[0])?.into_iter().rev().collect::<Lanes>())),
        VectorExtract => Some(cx.aggregate(ty, lanes(cx, args[0])?.get(position()?..)?.get(..count()? as usize)?)),
        VectorInsert => {
            let (mut all, part) = (lanes(cx, args[0])?, lanes(cx, args[1])?);
            all.get_mut(position()?..)?.get_mut(..part.len())?.copy_from_slice(&part);
            Some(cx.aggregate(ty, &all))
        }
        VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5 | VectorInterleave6
        | VectorInterleave7 | VectorInterleave8 => {
            if let Some(lane) = cx.splat_lane(args[0]).filter(|_| args.iter().all(|&arg| arg == args[0])) {
                return Some(cx.splat(ty, lane));
            }
            let factor = args.len() as u64;
            let all = (0..count()?).map(|at| cx.element(args[(at % factor) as usize], at / factor));
            Some(cx.aggregate(ty, &all.collect::<Option<Lanes>>()?))
        }
        VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4 | VectorDeinterleave5 | VectorDeinterleave6
        | VectorDeinterleave7 | VectorDeinterleave8 => {
            let (part, factor) = (cx.element_type(ty, 0)?, count()? as usize);
            let field = |first: usize| match cx.splat_lane(args[0]) {
                Some(lane) => Some(cx.splat(part, lane)),
                None => Some(
                    cx.aggregate(part, &lanes(cx, args[0])?.into_iter().skip(first).step_by(factor).collect::<Lanes>()),
                ),
            };
            Some(cx.aggregate(ty, &(0..factor).map(field).collect::<Option<Lanes>>()?))
        }
        GetActiveLaneMask => {
            let (base, limit) = (u128::from(cx.as_u64(args[0])?), u128::from(cx.as_u64(args[1])?));
            Some(cx.aggregate(
                ty,
                &(0..count()?).map(|at| Constant::bool(base + u128::from(at) < limit)).collect::<Lanes>(),
            ))
        }
        Stepvector => {
            Some(cx.aggregate(ty, &(0..count()?).map(|at| cx.int(cx.scalar_type(ty), at as i64)).collect::<Lanes>()))
        }
        IsConstant => (is_plain(cx, args[0], 0) && !has_address(cx, args[0])).then_some(Constant::TRUE),
        Frexp => {
            let field = |index: u64| {
                let field = cx.element_type(ty, index)?;
                map_lanes(cx, field, args, |lanes| {
                    let Some((fraction, exponent)) = cx.as_float(lanes[0]).map(|float| float.frexp()) else {
                        return cx.is_poison(lanes[0]).then(|| cx.poison(cx.scalar_type(field)));
                    };
                    Some(if index == 0 { cx.float(fraction) } else { cx.int(cx.scalar_type(field), exponent.into()) })
                })
            };
            Some(cx.aggregate(ty, &[field(0)?, field(1)?]))
        }
        _ if args.is_empty() || ty.is_void() || ty.is_struct() => None,
        _ => map_lanes(cx, ty, args, |lanes| scalar_intrinsic(cx, intrinsic, cx.scalar_type(ty), lanes)),
    }
}

fn has_address(cx: &Context, constant: Constant) -> bool {
    constant.as_global().is_some() || cx.constant_operands(constant).any(|part| has_address(cx, part))
}

fn with_overflow(cx: &Context, opcode: Opcode, signed: bool, ty: Type, args: &[Constant]) -> Option<Constant> {
    let no_wrap = if signed { Flags::NSW } else { Flags::NUW };
    let field = |index: u64| {
        let field = cx.element_type(ty, index)?;
        map_lanes(cx, field, args, |lanes| match (cx.as_int(lanes[0]), cx.as_int(lanes[1])) {
            (Some(a), Some(b)) if index == 0 => Some(cx.ap_int(int_binary(opcode, Flags::empty(), &a, &b)?)),
            (Some(a), Some(b)) => Some(Constant::bool(int_binary(opcode, no_wrap, &a, &b).is_none())),
            _ if lanes.iter().any(|&lane| cx.is_poison(lane)) => Some(cx.poison(cx.scalar_type(field))),
            // Undef can be the complement of the other addend, the other side of a difference, or a zero factor.
            _ => lanes
                .iter()
                .any(|&lane| cx.is_undef(lane))
                .then(|| cx.int(cx.scalar_type(field), -i64::from(index == 0 && opcode == Opcode::Add))),
        })
    };
    Some(cx.aggregate(ty, &[field(0)?, field(1)?]))
}

fn scalar_intrinsic(cx: &Context, intrinsic: Intrinsic, ty: Type, args: &[Constant]) -> Option<Constant> {
    // Any value will do for undef and poison, and trying zero also tells whether the intrinsic is one that folds.
    let defined: Lanes =
        args.iter().map(|&arg| if cx.is_undef_or_poison(arg) { cx.zero(cx.type_of(arg)) } else { arg }).collect();
    let result = match defined.iter().map(|&arg| cx.as_int(arg)).collect::<Option<SmallVec<[ApInt; 3]>>>() {
        Some(ints) => {
            int_intrinsic(intrinsic, ty.int_width()?, &ints)?.map_or_else(|| cx.poison(ty), |int| cx.ap_int(int))
        }
        None => float_intrinsic(cx, intrinsic, ty, &defined)?,
    };
    let is_poison = args.iter().any(|&arg| cx.is_poison(arg));
    Some(if is_poison { cx.poison(ty) } else { result })
}

/// A call of an intrinsic on integers, whose result has `width` bits. `Some(None)` is poison.
pub fn int_intrinsic(intrinsic: Intrinsic, width: u32, args: &[ApInt]) -> Option<Option<ApInt>> {
    use Intrinsic::*;
    let count = |count: u32| ApInt::new(width, count.into());
    Some(Some(match (intrinsic, args) {
        (Ctlz | Cttz, [x, poison]) if x.is_zero() && poison.is_one() => return Some(None),
        (Abs, [x, poison]) if x.is_signed_min() && poison.is_one() => return Some(None),
        (UshlSat | SshlSat, [_, amount]) if amount.limited(width) == width => return Some(None),
        (Ctpop, [x]) => count(x.count_ones()),
        (Ctlz, [x, _]) => count(x.leading_zeros()),
        (Cttz, [x, _]) => count(x.trailing_zeros()),
        (Abs, [x, _]) => x.abs(),
        (Bswap, [x]) => x.swap_bytes(),
        (Bitreverse, [x]) => x.reverse_bits(),
        (Umin, [a, b]) => a.umin(b),
        (Umax, [a, b]) => a.umax(b),
        (Smin, [a, b]) => a.smin(b),
        (Smax, [a, b]) => a.smax(b),
        (Ucmp, [a, b]) => ApInt::from_i64(width, a.unsigned_cmp(b) as i64),
        (Scmp, [a, b]) => ApInt::from_i64(width, a.signed_cmp(b) as i64),
        (UaddSat, [a, b]) => a.uadd_sat(b),
        (UsubSat, [a, b]) => a.usub_sat(b),
        (SaddSat, [a, b]) => a.sadd_sat(b),
        (SsubSat, [a, b]) => a.ssub_sat(b),
        (UshlSat, [a, amount]) => a.ushl_sat(amount.limited(width)),
        (SshlSat, [a, amount]) => a.sshl_sat(amount.limited(width)),
        (Fshl | Fshr, [high, low, amount]) => {
            let amount = amount.urem(&count(width)).map_or(0, |amount| amount.limited(width));
            if intrinsic == Fshl { high.funnel_shl(low, amount) } else { high.funnel_shr(low, amount) }
        }
        (SmulFix | SmulFixSat, [a, b, scale]) if width <= 128 => {
            let product = a.sext_or_trunc(2 * width).mul(&b.sext_or_trunc(2 * width)).ashr(scale.limited(width));
            let [min, max] =
                [ApInt::signed_min(width), ApInt::signed_max(width)].map(|bound| bound.sext_or_trunc(2 * width));
            if intrinsic == SmulFixSat { product.smax(&min).smin(&max) } else { product }.sext_or_trunc(width)
        }
        _ => return None,
    }))
}
