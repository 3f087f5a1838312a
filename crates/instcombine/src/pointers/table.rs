//! A test of an entry of a constant table, as a test of its index.

use lapidary_ir::{ApInt, Constant, Flags, InstId, IntPredicate, Opcode, Type, Value};
use lapidary_value_facts::{GepStep, fold};

use crate::{Combiner, Folded, replaced};

/// The longest table that is looked through.
const MAX_ENTRIES: u64 = 1024;

/// `table[i] == c`, also under a mask, where the indices that pass are one, two, a range or fit a bit set.
pub(crate) fn fold_lookup_test(c: &mut Combiner, compare: InstId) -> Folded {
    let [tested, bound] = c.args(compare);
    let bound = bound.as_constant().filter(|_| c[compare].ty == Type::I1)?;
    let (entry, mask) = match c.matches(tested, Opcode::And) {
        Some([entry, mask]) => (entry, Some(mask.as_constant()?)),
        None => (tested, None),
    };
    let load = c.defined_by(entry, Opcode::Load).filter(|&load| c[load].access().is_some_and(|it| it.is_simple()))?;
    let (address, after) = c.constant_step(c.operand(load, 0)).unwrap_or((c.operand(load, 0), 0));
    c.matches::<1>(address, Opcode::Gep)?[0].as_constant()?;
    let gep = c.gep(address).filter(|gep| gep.indices.len() == 1)?;
    let GepStep::Scaled(index, stride @ 1..) = gep.steps(c.cx).next()? else { return None };
    let (table, before) = c.facts().strip_constant_offsets(gep.base, false);
    let table = table.as_global().filter(|&it| c.cx[it].as_variable().is_some_and(|variable| variable.constant))?;
    let contents = c.cx.definitive_initializer(table)?;
    let first = u64::try_from(before.checked_add(after)?).ok().filter(|&first| first < stride)?;
    let room = c.cx.alloc_size(c.cx.type_of(contents))?.checked_sub(first + c.cx.store_size(c[load].ty)?)?;
    let count = room / stride + 1;
    let may_wrap = gep.flags.is_empty();
    (count <= MAX_ENTRIES
        && (!may_wrap || stride.is_power_of_two() && stride <= MAX_ENTRIES)
        && c.type_of(index) == c.cx.index_type(c.type_of(address))
        && c.width(index) > 2 * MAX_ENTRIES.ilog2() + 1)
        .then_some(())?;
    let passes = |at: u64| {
        let mut entry = fold::load_from(c.cx, contents, first + at * stride, c[load].ty)?;
        entry = mask.map_or(Some(entry), |mask| fold::binary(c.cx, Opcode::And, Flags::empty(), entry, mask))?;
        let result = fold::operation(c.cx, &c[compare], &[entry, bound])?;
        Some(result == Constant::TRUE)
            .filter(|_| result == Constant::TRUE || result == Constant::FALSE || c.cx.is_undef_or_poison(result))
    };
    let results: Vec<bool> = (0..count).map(passes).collect::<Option<_>>()?;
    // The high bits of an index that may wrap are lost when it is scaled.
    let lost = if may_wrap { stride.trailing_zeros() } else { 0 };
    let kept = c.constant(c.type_of(index), ApInt::low_bits(c.width(index), c.width(index) - lost));
    let index = c.binary(Opcode::And, index, kept);
    replaced("test-of-table", test_membership(c, index, &results)?)
}

/// Builds `results[index]`, for an index that is in bounds.
fn test_membership(c: &mut Combiner, index: Value, results: &[bool]) -> Option<Value> {
    let ty = c.type_of(index);
    let [failing, passing] = [false, true]
        .map(|wanted| (0..).zip(results).filter(|it| *it.1 == wanted).map(|it| it.0).collect::<Vec<i64>>());
    let cases = [
        (&passing, IntPredicate::Eq, IntPredicate::Ult, Opcode::Or),
        (&failing, IntPredicate::Ne, IntPredicate::Uge, Opcode::And),
    ];
    for size in 0..=3 {
        for (members, is, within, join) in cases {
            match (size, &members[..]) {
                (0, []) => return Some(Constant::bool(join == Opcode::And).into()),
                (1, &[only]) => return Some(c.icmp(is, index, c.int(ty, only))),
                (2, &[a, b]) => {
                    let [a, b] = [a, b].map(|member| c.icmp(is, index, c.int(ty, member)));
                    return Some(c.binary(join, a, b));
                }
                (3, &[low, .., high]) if high - low + 1 == members.len() as i64 => {
                    let from_low = c.binary(Opcode::Sub, index, c.int(ty, low));
                    return Some(c.icmp(within, from_low, c.int(ty, high - low + 1)));
                }
                _ => {}
            }
        }
    }
    let count = results.len() as u32;
    let width =
        if count <= c.width(index) { c.width(index) } else { c.cx.data_layout().smallest_legal_integer(count)? };
    let set = passing.iter().fold(ApInt::zero(width), |set, &at| set.or(&ApInt::one_bit(width, at as u32)));
    let ty = Type::int(width);
    let amount = c.resize(index, ty, false);
    let shifted = c.binary(Opcode::LShr, c.constant(ty, set), amount);
    Some(c.cast(Opcode::Trunc, shifted, Type::I1))
}
