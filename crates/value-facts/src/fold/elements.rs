//! Choosing, and moving the elements of vectors and aggregates.

use lapidary_ir::{Constant, Context};

use super::{Lanes, is_plain, lanes, map_lanes};
use crate::shapes::MAX_LANES;
use crate::shuffle_mask;

/// `select`
pub fn select(cx: &Context, condition: Constant, then: Constant, otherwise: Constant) -> Option<Constant> {
    let choose = |operands: &[Constant]| match *operands {
        [Constant::TRUE, chosen, _] | [Constant::FALSE, _, chosen] => Some(chosen),
        [condition, then, _] if cx.is_poison(condition) => Some(cx.poison(cx.type_of(then))),
        [condition, then, otherwise] if cx.is_undef(condition) => {
            Some(if cx.is_undef_or_poison(then) { then } else { otherwise })
        }
        [_, then, otherwise] => [(then, otherwise), (otherwise, then)].into_iter().find_map(|(kept, other)| {
            (kept == other || cx.is_poison(other) || cx.is_undef(other) && is_plain(cx, kept, 0)).then_some(kept)
        }),
        _ => None,
    };
    let operands = [condition, then, otherwise];
    if cx.type_of(condition).is_vector() {
        map_lanes(cx, cx.type_of(then), &operands, choose)
    } else {
        choose(&operands)
    }
}

/// Whether `index` is undef, or certain to lie beyond the lanes of `vector`.
fn is_out_of_range(cx: &Context, vector: Constant, index: Constant) -> bool {
    let length = cx.as_vector(cx.type_of(vector)).filter(|shape| !shape.scalable).map(|shape| shape.length);
    cx.is_undef_or_poison(index)
        || cx.as_int(index).zip(length).is_some_and(|(index, length)| index.limited(length) == length)
}

/// `extractelement`
pub fn extract_element(cx: &Context, vector: Constant, index: Constant) -> Option<Constant> {
    if is_out_of_range(cx, vector, index) {
        return Some(cx.poison(cx.scalar_type(cx.type_of(vector))));
    }
    cx.splat_lane(vector).or_else(|| cx.element(vector, cx.as_u64(index)?))
}

/// `insertelement`
pub fn insert_element(cx: &Context, vector: Constant, lane: Constant, index: Constant) -> Option<Constant> {
    if is_out_of_range(cx, vector, index) {
        return Some(cx.poison(cx.type_of(vector)));
    } else if cx.splat_lane(vector) == Some(lane) {
        return Some(vector);
    }
    let mut all = lanes(cx, vector)?;
    all[cx.as_u64(index)? as usize] = lane;
    Some(cx.aggregate(cx.type_of(vector), &all))
}

/// `shufflevector`
pub fn shuffle(cx: &Context, left: Constant, right: Constant, mask: Constant) -> Option<Constant> {
    let shape = cx.as_vector(cx.type_of(left))?;
    let ty = cx.with_scalar_type(cx.type_of(mask), shape.element);
    if cx.is_undef_or_poison(mask) {
        return Some(cx.poison(ty));
    } else if cx.is_zero(mask) {
        return Some(cx.splat(ty, cx.element(left, 0)?));
    }
    let pick = |lane: Option<u32>| match lane {
        Some(index) if index < shape.length => cx.element(left, index.into()),
        Some(index) => cx.element(right, (index - shape.length).into()),
        None => Some(cx.poison(shape.element)),
    };
    Some(cx.aggregate(ty, &shuffle_mask(cx, mask.into())?.into_iter().map(pick).collect::<Option<Lanes>>()?))
}

/// `extractvalue`
pub fn extract_value(cx: &Context, aggregate: Constant, indices: &[Constant]) -> Option<Constant> {
    indices.iter().try_fold(aggregate, |outer, &index| cx.element(outer, cx.as_u64(index)?))
}

/// `insertvalue`
pub fn insert_value(cx: &Context, aggregate: Constant, value: Constant, indices: &[Constant]) -> Option<Constant> {
    let mut path = Vec::with_capacity(indices.len());
    indices.iter().try_fold(aggregate, |outer, &index| {
        path.push((outer, cx.as_u64(index)?));
        cx.element(outer, cx.as_u64(index)?)
    })?;
    path.into_iter().rev().try_fold(value, |inner, (outer, index)| {
        let count = cx.element_count(cx.type_of(outer)).filter(|&count| count <= MAX_LANES.into())?;
        let elements = (0..count).map(|at| if at == index { Some(inner) } else { cx.element(outer, at) });
        Some(cx.aggregate(cx.type_of(outer), &elements.collect::<Option<Lanes>>()?))
    })
}
