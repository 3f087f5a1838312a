//! Attribute groups, and the lists that are made of them.

use lapidary_ir::upgrade::LegacyMemory;
use lapidary_ir::{
    Align, AttrKind, AttrList, AttrPayload, AttrSet, Attribute, CaptureInfo, Context, MemoryEffects, MemoryKind,
    Symbol, UnwindTable,
};
use rustc_hash::FxHashMap;

use super::constants::read_range;
use super::{Outline, Tables, types};
use crate::bitstream::{Fields, decode_signed};
use crate::codes::attribute::*;
use crate::codes::{block, record};
use crate::error::{OrFault, Result, ensure, fail};

const NO_CAPTURE: u64 = 11;
/// The attributes that `memory` replaced and that have no meaning today.
const OLD_MEMORY: [(u64, &str); 3] =
    [(45, "argmemonly"), (49, "inaccessiblememonly"), (50, "inaccessiblemem_or_argmemonly")];

pub(super) fn read(cx: &Context, tables: &Tables, outline: &Outline) -> Result<Vec<AttrList>> {
    let (mut groups, mut lists) = (FxHashMap::default(), Vec::new());
    if let Some(span) = outline.only(block::ATTRIBUTE_GROUPS)? {
        tables.stream.each_record(span, |entry| {
            ensure(entry.code == record::ATTRIBUTE_GROUP, "unknown record among the attribute groups")?;
            let mut fields = entry.fields();
            let (id, position) = (fields.next()?, fields.next()? as u32);
            let set = group(cx, tables, fields, u64::from(position) == OF_FUNCTION)?;
            groups.insert(id, (position.wrapping_add(1) as usize, set));
            Ok(())
        })?;
    }
    if let Some(span) = outline.only(block::ATTRIBUTE_LISTS)? {
        tables.stream.each_record(span, |entry| {
            ensure(entry.code == record::ATTRIBUTE_LIST, "unknown record among the attribute lists")?;
            let mut sets = Vec::new();
            for id in &entry.fields {
                let &(slot, set) = groups.get(id).or_fault("an attribute group is not defined")?;
                if slot >= sets.len() {
                    tables.spend((slot + 1 - sets.len()) as u64 * size_of::<AttrSet>() as u64)?;
                    sets.resize(slot + 1, AttrSet::EMPTY);
                }
                ensure(sets[slot].is_empty(), "an attribute list has two groups for one position")?;
                sets[slot] = set;
            }
            lists.push(AttrList::from_sets(cx, &sets));
            Ok(())
        })?;
    }
    Ok(lists)
}

fn kind(code: u64, payload: AttrPayload) -> Result<AttrKind> {
    match AttrKind::from_code(code) {
        Some(kind) if kind.payload() == payload => Ok(kind),
        Some(kind) => fail(format!("the attribute `{}` has the wrong kind of value", kind.name())),
        None => fail(format!("unknown attribute {code}")),
    }
}

fn string(cx: &Context, fields: &mut Fields) -> Result<Symbol> {
    let length = fields.0.iter().position(|&field| field == 0).or_fault("a string attribute has no end")?;
    let bytes = fields.take(length as u64)?.bytes();
    fields.next().map(|_| cx.symbol(bytes))
}

fn group(cx: &Context, tables: &Tables, mut fields: Fields, of_function: bool) -> Result<AttrSet> {
    let (mut attributes, mut old_memory) = (Vec::new(), LegacyMemory::default());
    while let Some(form) = fields.optional() {
        attributes.push(match form {
            FLAG => {
                let code = fields.next()?;
                let old_name = || OLD_MEMORY.iter().find(|old| old.0 == code).map(|old| old.1);
                let name = AttrKind::from_code(code).map(AttrKind::name).or_else(old_name).unwrap_or_default();
                match code {
                    _ if of_function && old_memory.add(name.as_bytes()) => continue,
                    _ if code == AttrKind::UWTable.code() => UnwindTable::Async.into(),
                    NO_CAPTURE => CaptureInfo::NONE.into(),
                    _ => kind(code, AttrPayload::Flag)?.into(),
                }
            }
            INT => match integer(kind(fields.next()?, AttrPayload::Int)?, fields.next()?)? {
                Some(attribute) => attribute,
                None => continue,
            },
            KEY => Attribute::String(string(cx, &mut fields)?, cx.symbol("")),
            KEY_AND_VALUE => Attribute::String(string(cx, &mut fields)?, string(cx, &mut fields)?),
            TYPE => Attribute::Type(kind(fields.next()?, AttrPayload::Type)?, tables.ty(fields.next()?)?),
            RANGE => {
                kind(fields.next()?, AttrPayload::Range)?;
                let (lower, upper) = read_range(tables, types::integer(fields.next()?)?, &mut fields)?;
                ensure(lower != upper || lower.is_zero() || lower.is_all_ones(), "a range has equal bounds")?;
                Attribute::range(lower, upper)
            }
            RANGE_LIST => {
                kind(fields.next()?, AttrPayload::RangeList)?;
                let count = fields.next()?;
                ensure(fields.next()? == 64, "a list of ranges is not 64 bits wide")?;
                let bounds = fields.take(count.saturating_mul(2))?.0.chunks_exact(2);
                Attribute::RangeList(bounds.map(|pair| (decode_signed(pair[0]), decode_signed(pair[1]))).collect())
            }
            _ => return fail(format!("unknown form of attribute {form}")),
        });
    }
    Ok(AttrSet::new(cx, attributes.into_iter().chain(old_memory.attribute())))
}

/// `None` for a value that says nothing.
fn integer(kind: AttrKind, value: u64) -> Result<Option<Attribute>> {
    use AttrKind::*;
    let is_valid = match kind {
        Memory => return Ok(Some(memory(value).into())),
        Captures => value <= u8::MAX.into(),
        AllocSize => true,
        _ if value == 0 => return Ok(None),
        Alignment | StackAlignment => Align::from_bytes(value).is_some(),
        UWTable => value <= UnwindTable::Async.bits().into(),
        _ => true,
    };
    ensure(is_valid, "an attribute has an invalid value")?;
    Ok(Some(Attribute::Int(kind, value)))
}

/// Before LLVM 21, `errno` was part of the other memory, which stood in its place.
fn memory(field: u64) -> MemoryEffects {
    let effects = MemoryEffects::from_bits(field as u16);
    match field >> MEMORY_VERSION_SHIFT {
        0 => effects.with(MemoryKind::Other, effects.get(MemoryKind::Errno)),
        _ => effects,
    }
}
