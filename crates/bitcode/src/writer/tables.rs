//! The module's tables of types, attributes and names.

use std::io;

use lapidary_ir::{AttrKind, Attribute, Symbol, Type, TypeKind};

use super::constants::push_range;
use super::{Abbreviations, Numbering};
use crate::bitstream::{Encoder, encode_signed};
use crate::codes::{attribute, block, record, types};
use crate::vocabulary::PLAIN_TYPES;

pub(super) fn types<'a>(out: &mut Encoder<'a>, numbering: &Numbering, abbreviations: &'a Abbreviations) {
    out.enter(block::TYPES, &[], &abbreviations.types);
    out.record(types::COUNT, &[numbering.types.len()]);
    numbering.types.items.iter().for_each(|&ty| type_records(out, numbering, ty));
    out.leave();
}

fn type_records(out: &mut Encoder, numbering: &Numbering, ty: Type) {
    let cx = numbering.cx;
    let (code, name, head, tail): (u32, Option<Symbol>, u64, &[u32]) = match cx.kind_of(ty) {
        TypeKind::Int(width) => (types::INTEGER, None, width.into(), &[]),
        TypeKind::Pointer(space) => (types::POINTER, None, space.into(), &[]),
        TypeKind::Array(array) => (types::ARRAY, None, array.length, &[]),
        TypeKind::Vector(vector) => {
            (types::VECTOR, None, vector.length.into(), if vector.scalable { &[1] } else { &[] })
        }
        TypeKind::Function(function) => (types::FUNCTION, None, function.variadic.into(), &[]),
        TypeKind::Target(target) => (types::TARGET, Some(target.name), target.types.len() as u64, &target.ints),
        TypeKind::Struct(record) if record.is_opaque() => (types::OPAQUE, record.name, 0, &[]),
        TypeKind::Struct(record) => {
            let code = if ty.is_named_struct() { types::NAMED_STRUCT } else { types::LITERAL_STRUCT };
            (code, record.name, record.is_packed().into(), &[])
        }
        _ => return out.record(PLAIN_TYPES.encode(ty) as u32, &[]),
    };
    if let Some(name) = name {
        out.text_record(types::NAME, &[], cx.bytes(name));
    }
    let parts = cx.subtypes(ty).map(|part| numbering.ty(part));
    out.record(code, &[head].into_iter().chain(parts).chain(tail.iter().map(|&int| int.into())).collect::<Vec<_>>());
}

pub(super) fn attributes(out: &mut Encoder, numbering: &Numbering) -> io::Result<()> {
    let (cx, groups) = (numbering.cx, &numbering.attribute_groups);
    if groups.items.is_empty() {
        return Ok(());
    }
    out.enter(block::ATTRIBUTE_GROUPS, &[], &[]);
    for (&(slot, set), id) in groups.items.iter().zip(1..) {
        let mut fields = vec![id, (slot as u64).checked_sub(1).unwrap_or(attribute::OF_FUNCTION)];
        set.iter(cx).try_for_each(|attribute| push_attribute(&mut fields, numbering, attribute))?;
        out.record(record::ATTRIBUTE_GROUP, &fields);
    }
    out.leave();

    out.enter(block::ATTRIBUTE_LISTS, &[], &[]);
    for list in &numbering.attribute_lists.items {
        let sets = list.sets(cx).iter().copied().enumerate().filter(|(_, set)| !set.is_empty());
        out.record(record::ATTRIBUTE_LIST, &sets.map(|group| groups.optional(Some(group))).collect::<Vec<_>>());
    }
    out.leave();
    Ok(())
}

fn push_attribute(fields: &mut Vec<u64>, numbering: &Numbering, attribute: &Attribute) -> io::Result<()> {
    use attribute::*;
    let (cx, code) = (numbering.cx, attribute.kind().map_or(0, AttrKind::code));
    match *attribute {
        Attribute::Flag(_) => fields.extend([FLAG, code]),
        Attribute::Int(AttrKind::Memory, bits) => fields.extend([INT, code, bits | 1 << MEMORY_VERSION_SHIFT]),
        Attribute::Int(_, value) => fields.extend([INT, code, value]),
        Attribute::Type(_, ty) => fields.extend([TYPE, code, numbering.ty(ty)]),
        Attribute::Range(ref range) => {
            fields.extend([RANGE, code]);
            push_range(fields, &range.lower, &range.upper);
        }
        Attribute::RangeList(ref ranges) => {
            fields.extend([RANGE_LIST, code, ranges.len() as u64, 64]);
            fields.extend(ranges.iter().flat_map(|&(start, end)| [start, end]).map(encode_signed));
        }
        Attribute::String(key, value) => {
            if [key, value].iter().any(|&text| cx.bytes(text).contains(&0)) {
                let message =
                    format!("bitcode cannot hold the null byte of the attribute \"{}\"", cx.bytes(key).escape_ascii());
                return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
            }
            let string = |text| cx.bytes(text).iter().map(|&byte| byte.into()).chain([0]);
            let has_value = !cx.bytes(value).is_empty();
            fields.push(if has_value { KEY_AND_VALUE } else { KEY });
            fields.extend(string(key).chain(string(value).filter(|_| has_value)));
        }
    }
    Ok(())
}

/// The kinds of attachments, the tags of bundles and the synchronization scopes.
pub(super) fn names<'a>(out: &mut Encoder<'a>, numbering: &Numbering, abbreviations: &'a Abbreviations) {
    let cx = numbering.cx;
    if !numbering.kinds.items.is_empty() {
        out.enter(block::ATTACHMENT_KINDS, &[], &abbreviations.kinds);
        for (kind, id) in numbering.kinds.items.iter().zip(0..) {
            out.text_record(record::ATTACHMENT_KIND, &[id], kind.name(cx));
        }
        out.leave();
    }
    let lists = [
        (block::BUNDLE_TAGS, record::BUNDLE_TAG, &numbering.bundle_tags.items),
        (block::SYNC_SCOPES, record::SYNC_SCOPE, &numbering.sync_scopes.items),
    ];
    for (block, code, names) in lists.into_iter().filter(|(.., names)| !names.is_empty()) {
        out.enter(block, &[], &[]);
        names.iter().for_each(|&name| out.text_record(code, &[], cx.bytes(name)));
        out.leave();
    }
}
