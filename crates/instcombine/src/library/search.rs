//! Functions that look through a string: for its end, for a byte or for another string.

use lapidary_ir::{ApInt, Constant, IntPredicate, LibraryFunction::*, Opcode, Type, Value};

use super::Site;
use super::data::terminator;
use crate::Combiner;

pub(super) fn fold(c: &mut Combiner, site: &Site) -> Option<Value> {
    match (site.function, site.args) {
        (Strlen, &[string]) => length(c, site, string, None),
        (Strnlen, &[string, limit]) => length(c, site, string, Some(limit)),
        (Wcslen, &[string]) => wide_length(c, site, string),
        (Strchr, &[string, byte]) => find_in_string(c, site, string, byte),
        (Strrchr, &[string, byte]) => match c.string_length(string) {
            Some(length) => c
                .attempt(|c| find_last(c, string, byte, c.size(length + 1)))
                .or_else(|| c.call_library(Memrchr, &[string, byte, c.size(length + 1)])),
            None => is_terminator(c, byte).then(|| c.call_library(Strchr, site.args))?,
        },
        (Memchr, &[start, byte, count]) => find_first(c, site, start, byte, count),
        (Memrchr, &[start, byte, count]) => find_last(c, start, byte, count),
        (Strstr, &[string, part]) => find_part(c, site, string, part),
        (Strspn | Strcspn | Strpbrk, &[string, set]) => span(c, site, string, set),
        _ => None,
    }
}

fn as_byte(c: &Combiner, value: Value) -> Option<u8> {
    c.cx.as_int(value).map(|number| number.low_u64() as u8)
}

fn is_terminator(c: &Combiner, value: Value) -> bool {
    as_byte(c, value) == Some(0)
}

/// The pointer `found` bytes on from `start`, or null.
fn pointer_to(c: &mut Combiner, start: Value, found: Option<usize>) -> Value {
    found.map_or(Constant::NULL.into(), |at| c.advance(start, c.size(at)))
}

fn length(c: &mut Combiner, site: &Site, string: Value, limit: Option<Value>) -> Option<Value> {
    let bound = limit.and_then(|limit| c.as_size(limit));
    let is_tested = c.is_only_tested_for_zero(site.inst) && limit.is_none_or(|limit| c.facts().is_non_zero(limit));
    let whole = match c.string_length(string) {
        _ if bound == Some(0) => return limit,
        Some(length) => c.size(length),
        None if is_tested || bound == Some(1) => {
            let first = c.load_byte(string);
            let is_filled = c.icmp(IntPredicate::Ne, first, c.int(Type::I8, 0));
            return Some(c.cast(Opcode::ZExt, is_filled, site.ty));
        }
        None if bound.is_some_and(|bound| c.constant_bytes(string).is_some_and(|bytes| bound <= bytes.len())) => {
            return limit;
        }
        None => variable_length(c, string, 1, |c, string| c.string_length(string))?,
    };
    Some(limit.map_or(whole, |limit| c.call_intrinsic(lapidary_ir::Intrinsic::Umin, &[site.ty], &[whole, limit])))
}

/// The length of one of two constant strings, or of some tail of one whose characters have `width` bytes.
fn variable_length(
    c: &mut Combiner,
    string: Value,
    width: usize,
    length: impl Fn(&Combiner, Value) -> Option<usize>,
) -> Option<Value> {
    if let Some([condition, then, other]) = c.matches(string, Opcode::Select) {
        let [then, other] = [length(c, then)?, length(c, other)?].map(|length| c.size(length));
        return Some(c.select(condition, then, other));
    }
    let gep = c.defined_by(string, Opcode::Gep)?;
    let &[base, index] = c.operands(gep) else { return None };
    (c.cx.alloc_size(c[gep].source_type()?)? == width as u64 && c.type_of(index) == c.cx.c_size_type()).then_some(())?;
    let whole = length(c, base)?;
    // Any other index leads out of the array, unless that has more than this one string.
    let is_alone = base.as_global().is_some() && c.constant_bytes(base)?.len() == (whole + 1) * width;
    let is_within = || c.facts().range(index, false).unsigned_max().to_u64().is_some_and(|most| most <= whole as u64);
    (is_alone || is_within()).then(|| c.binary(Opcode::Sub, c.size(whole), index))
}

fn wide_length(c: &mut Combiner, site: &Site, string: Value) -> Option<Value> {
    let width = c.cx.as_number(c.cx.module_flag("wchar_size")).filter(|width| matches!(width, 2 | 4))? as usize;
    let length = |c: &Combiner, string| {
        c.constant_bytes(string)?.chunks_exact(width).position(|it| it.iter().all(|&byte| byte == 0))
    };
    if let Some(length) = length(c, string) {
        return Some(c.size(length));
    }
    if c.is_only_tested_for_zero(site.inst) {
        let access = lapidary_ir::Access::default();
        let first = c.load(Type::int(8 * width as u32), string, access, lapidary_ir::Attachments::EMPTY);
        return Some(c.resize(first, site.ty, false));
    }
    variable_length(c, string, width, length)
}

/// `start` if the byte there is `byte`, or else null.
fn test_first(c: &mut Combiner, start: Value, byte: Value) -> Value {
    let (first, byte) = (c.load_byte(start), c.cast(Opcode::Trunc, byte, Type::I8));
    let is_found = c.icmp(IntPredicate::Eq, first, byte);
    c.select(is_found, start, Constant::NULL)
}

fn find_in_string(c: &mut Combiner, site: &Site, string: Value, byte: Value) -> Option<Value> {
    if c.is_only_tested(site.inst, |other| other == string) {
        return Some(test_first(c, string, byte));
    }
    if let Some(length) = c.string_length(string) {
        let count = c.size(length + 1);
        return c
            .attempt(|c| find_first(c, site, string, byte, count))
            .or_else(|| c.call_library(Memchr, &[string, byte, count]));
    }
    is_terminator(c, byte).then_some(())?;
    if c.is_only_tested_for_zero(site.inst) {
        return Some(non_null(c, Constant::TRUE.into()));
    }
    let length = c.call_library(Strlen, &[string])?;
    Some(c.advance(string, length))
}

/// A pointer that is only good for a test, and is null unless `condition` holds.
fn non_null(c: &mut Combiner, condition: Value) -> Value {
    let number = c.cast(Opcode::ZExt, condition, c.cx.pointer_int_type(Type::PTR));
    c.cast(Opcode::IntToPtr, number, Type::PTR)
}

fn find_first(c: &mut Combiner, site: &Site, start: Value, byte: Value, count: Value) -> Option<Value> {
    let limit = c.as_size(count);
    if limit == Some(0) {
        return Some(Constant::NULL.into());
    }
    if limit == Some(1) || c.is_only_tested(site.inst, |other| other == start) && c.facts().is_non_zero(count) {
        return Some(test_first(c, start, byte));
    }
    let bytes = c.constant_bytes(start)?;
    let bytes = &bytes[..limit.unwrap_or(usize::MAX).min(bytes.len())];
    let mut firsts: Vec<usize> = Vec::new();
    let mut seen = [false; 256];
    firsts.extend((0..bytes.len()).filter(|&at| !std::mem::replace(&mut seen[usize::from(bytes[at])], true)));
    firsts.retain(|&at| as_byte(c, byte).is_none_or(|wanted| bytes[at] == wanted));
    if firsts.len() > 2 {
        (limit.is_some() && c.is_only_tested_for_zero(site.inst)).then_some(())?;
        let is_member = test_membership(c, byte, &seen)?;
        return Some(non_null(c, is_member));
    }
    let byte = c.cast(Opcode::Trunc, byte, Type::I8);
    Some(firsts.into_iter().rev().fold(Constant::NULL.into(), |otherwise, at| {
        let is_equal = c.icmp(IntPredicate::Eq, byte, c.int(Type::I8, bytes[at].into()));
        let is_reached = c.icmp(IntPredicate::Ugt, count, c.size(at));
        let (is_found, found) = (c.binary(Opcode::And, is_reached, is_equal), c.advance(start, c.size(at)));
        c.select(is_found, found, otherwise)
    }))
}

/// Builds `members[byte]`, if the members fit a legal integer as a bit set, or form at most two ranges.
fn test_membership(c: &mut Combiner, byte: Value, members: &[bool; 256]) -> Option<Value> {
    let byte = c.cast(Opcode::Trunc, byte, Type::I8);
    let listed: Vec<u32> = (0..256).filter(|&at| members[at as usize]).collect();
    let ranges: Vec<&[u32]> = listed.chunk_by(|a, b| a + 1 == *b).collect();
    if ranges.len() <= 2 {
        return Some(ranges.into_iter().fold(Constant::FALSE.into(), |found, range| {
            let from_first = c.binary(Opcode::Sub, byte, c.int(Type::I8, range[0].into()));
            let is_within = c.icmp(IntPredicate::Ule, from_first, c.int(Type::I8, range.len() as i64 - 1));
            c.binary(Opcode::Or, found, is_within)
        }));
    }
    let width = c.cx.data_layout().smallest_legal_integer((listed.last()? + 1).max(8))?;
    let (ty, set) =
        (Type::int(width), listed.iter().fold(ApInt::zero(width), |set, &at| set.or(&ApInt::one_bit(width, at))));
    let amount = c.resize(byte, ty, false);
    let is_within = c.icmp(IntPredicate::Ult, amount, c.int(ty, width.into()));
    let shifted = c.binary(Opcode::LShr, c.constant(ty, set), amount);
    let is_set = c.cast(Opcode::Trunc, shifted, Type::I1);
    Some(c.select(is_within, is_set, Constant::FALSE))
}

fn find_last(c: &mut Combiner, start: Value, byte: Value, count: Value) -> Option<Value> {
    let limit = c.as_size(count);
    match limit {
        Some(0) => return Some(Constant::NULL.into()),
        Some(1) => return Some(test_first(c, start, byte)),
        _ => {}
    }
    let bytes = c.constant_bytes(start)?;
    let bytes = bytes.get(..limit.unwrap_or(bytes.len()))?;
    if let Some(wanted) = as_byte(c, byte).or(bytes.is_empty().then_some(0)) {
        let [first, last] = [bytes.iter().position(|&it| it == wanted), bytes.iter().rposition(|&it| it == wanted)];
        if limit.is_some() || first == last {
            let (is_reached, found) =
                (c.icmp(IntPredicate::Ugt, count, c.size(last.unwrap_or(0))), pointer_to(c, start, last));
            return Some(c.select(is_reached, found, Constant::NULL));
        }
    }
    // In a run of one byte, the last is the last that is looked at.
    bytes.iter().all(|&it| it == bytes[0]).then_some(())?;
    let byte = c.cast(Opcode::Trunc, byte, Type::I8);
    let (is_filled, is_equal) =
        (c.icmp(IntPredicate::Ne, count, c.size(0)), c.icmp(IntPredicate::Eq, byte, c.int(Type::I8, bytes[0].into())));
    let (is_found, last) =
        (c.select(is_filled, is_equal, Constant::FALSE), c.binary(Opcode::Add, count, c.int(c.type_of(count), -1)));
    let found = c.advance(start, last);
    Some(c.select(is_found, found, Constant::NULL))
}

fn find_part(c: &mut Combiner, site: &Site, string: Value, part: Value) -> Option<Value> {
    if string == part {
        return Some(string);
    }
    match (c.constant_string(string), c.constant_string(part).as_deref()) {
        (_, Some([])) => Some(string),
        (Some(whole), Some(part)) if part.len() <= 256 => {
            Some(pointer_to(c, string, whole.windows(part.len()).position(|it| it == part)))
        }
        (_, Some(&[byte])) => c.call_library(Strchr, &[string, c.int(c.cx.c_int_type(), byte.into())]),
        _ if c.is_only_tested(site.inst, |other| other == string) => {
            let length = c.call_library(Strlen, &[part])?;
            let order = c.call_library(Strncmp, &[string, part, length])?;
            let is_prefix = c.icmp(IntPredicate::Eq, order, c.int(c.type_of(order), 0));
            Some(c.select(is_prefix, string, Constant::NULL))
        }
        _ => None,
    }
}

fn span(c: &mut Combiner, site: &Site, string: Value, set: Value) -> Option<Value> {
    let is_empty = |pointer| c.constant_bytes(pointer).is_some_and(|bytes| terminator(&bytes) == Some(0));
    if is_empty(string) || is_empty(set) && site.function != Strcspn {
        return Some(c.cx.zero(site.ty).into());
    }
    let set = c.constant_string(set).filter(|set| set.len() <= 256)?;
    let Some(bytes) = c.constant_string(string) else {
        return match (site.function, &set[..]) {
            (Strcspn, []) => c.call_library(Strlen, &[string]),
            (Strpbrk, &[byte]) => c.call_library(Strchr, &[string, c.int(c.cx.c_int_type(), byte.into())]),
            _ => None,
        };
    };
    let end = bytes.iter().position(|byte| set.contains(byte) != (site.function == Strspn));
    Some(if site.function == Strpbrk { pointer_to(c, string, end) } else { c.size(end.unwrap_or(bytes.len())) })
}
