//! Lists of half-open ranges, as in `!range`.

use lapidary_ir::{ApInt, Context, NodeId, Type};
use smallvec::SmallVec;

use crate::error::Check;

/// Whether `value` is in the range from `lower` up to `upper`, which wraps. Equal bounds of all ones hold everything.
pub(crate) fn range_contains(lower: &ApInt, upper: &ApInt, value: &ApInt) -> bool {
    if lower == upper { lower.is_all_ones() } else { value.sub(lower).ult(&upper.sub(lower)) }
}

pub(super) fn check(cx: &Context, node: NodeId, ty: Type, may_be_full: bool) -> Check {
    let bound = |field: &super::Field| cx.as_int((*field)?).filter(|bound| Some(bound.width()) == ty.int_width());
    let bounds: Option<SmallVec<[ApInt; 4]>> = cx[node].fields().iter().map(bound).collect();
    let bounds = bounds.ok_or("the bounds of a range must be integers of the type that it describes")?;
    let (ranges @ [first, ..], []) = bounds.as_chunks::<2>() else {
        fail!("a list of ranges must hold one or more pairs")
    };
    for [lower, upper] in ranges {
        ensure!(lower != upper || may_be_full && lower.is_all_ones(), "a range can be neither empty nor full");
    }
    let reaches =
        |[lower, upper]: &[ApInt; 2], other: &[ApInt; 2]| *upper == other[0] || range_contains(lower, upper, &other[0]);
    let are_apart = |a, b| !reaches(a, b) && !reaches(b, a);
    for pair in ranges.windows(2) {
        ensure!(are_apart(&pair[0], &pair[1]), "ranges can neither overlap nor touch");
        ensure!(pair[0][0].signed_cmp(&pair[1][0]).is_lt(), "ranges must be in the signed order of their lower bounds");
    }
    ensure!(ranges.len() < 3 || are_apart(first, &ranges[ranges.len() - 1]), "ranges can neither overlap nor touch");
    Ok(())
}
