//! `strcmp`, `strncmp`, `memcmp` and `bcmp`.

use lapidary_ir::{Access, Attachments, AttrKind, IntPredicate, LibraryFunction::*, Opcode, Type, Value};
use lapidary_value_facts::fold;

use super::Site;
use crate::Combiner;

pub(super) fn fold(c: &mut Combiner, site: &Site) -> Option<Value> {
    matches!(site.function, Strcmp | Strncmp | Memcmp | Bcmp).then_some(())?;
    let (sides, count) = ([site.args[0], site.args[1]], site.args.get(2).copied());
    let limit = count.map_or(Some(usize::MAX), |count| c.as_size(count));
    if sides[0] == sides[1] || limit == Some(0) {
        return Some(c.int(site.ty, 0));
    }
    let is_string = matches!(site.function, Strcmp | Strncmp);
    if let (Some(a), Some(b)) = (c.constant_bytes(sides[0]), c.constant_bytes(sides[1])) {
        // Reading past either array is undefined, so arrays that agree as far as they go are equal.
        let Some(at) = a.iter().zip(b.iter()).position(|(&a, &b)| a != b || is_string && a == 0) else {
            return Some(c.int(site.ty, 0));
        };
        let order = c.int(site.ty, a[at].cmp(&b[at]) as i64);
        let Some(count) = count else { return Some(order) };
        let is_reached = c.icmp(IntPredicate::Ugt, count, c.size(at));
        return Some(c.select(is_reached, order, c.int(site.ty, 0)));
    }
    let is_empty = |side| is_string && limit.is_some() && c.string_length(side) == Some(0);
    if limit == Some(1) || sides.into_iter().any(is_empty) {
        let [a, b] = sides.map(|side| {
            let byte = c.load_byte(side);
            c.cast(Opcode::ZExt, byte, site.ty)
        });
        return Some(c.binary(Opcode::Sub, a, b));
    }
    if is_string {
        return to_memcmp(c, site, sides, limit?);
    }
    (site.function == Bcmp || c.is_only_tested_for_zero(site.inst)).then_some(())?;
    c.attempt(|c| compare_words(c, site, sides, limit?))
        .or_else(|| (site.function == Memcmp).then(|| c.call_library(Bcmp, site.args))?)
}

/// A comparison that ends with a string of known length, where the other side can be read that far.
fn to_memcmp(c: &mut Combiner, site: &Site, sides: [Value; 2], limit: usize) -> Option<Value> {
    let lengths = sides.map(|side| c.string_length(side));
    let count = (lengths.into_iter().flatten().min()? + 1).min(limit);
    // Bytes past the end of the shorter string may be uninitialized, which only an early difference hides.
    let can_read = |side| {
        c.is_only_tested_for_zero(site.inst)
            && c.facts().dereferenceable_bytes(side) >= count as u64
            && !c.function_attributes(c.cx).has(c.cx, AttrKind::SanitizeMemory)
    };
    let fits = sides.into_iter().zip(lengths).all(|(side, length)| length.is_some() || can_read(side));
    fits.then(|| c.call_library(Memcmp, &[sides[0], sides[1], c.size(count)]))?
}

/// A test for equality of as many bytes as a register holds, from constants or aligned addresses.
fn compare_words(c: &mut Combiner, site: &Site, sides: [Value; 2], size: usize) -> Option<Value> {
    let width = u32::try_from(size).ok()?.checked_mul(8).filter(|&width| c.cx.data_layout().is_legal_integer(width))?;
    let (ty, align) = (Type::int(width), c.cx.preferred_align(Type::int(width)));
    let [a, b] = sides.map(|side| {
        let known = side.as_constant().and_then(|side| fold::load(c.cx, side, ty)).map(Value::from);
        known.or_else(|| {
            (c.facts().alignment(side) >= align.bytes())
                .then(|| c.load(ty, side, Access::plain(align), Attachments::EMPTY))
        })
    });
    let differs = c.icmp(IntPredicate::Ne, a?, b?);
    Some(c.cast(Opcode::ZExt, differs, site.ty))
}
