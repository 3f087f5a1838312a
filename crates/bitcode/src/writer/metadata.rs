//! The module's metadata block. It holds all nodes, also those that only one function uses.

use lapidary_ir::debug_info::Field;
use lapidary_ir::{ApInt, Attachments, Context, Metadata, Node, NodeId, Type, parallel};

use super::constants::push_words;
use super::{Abbreviations, Numbering};
use crate::bitstream::Encoder;
use crate::codes::block;
use crate::codes::metadata::*;
use crate::node_layout::{Layout, POINTER_AUTH_WIDTHS, Slot, is_number};

/// How many nodes one thread encodes at a time.
const CHUNK: usize = 1 << 12;

/// Sizes and offsets are written as plain numbers, unless one of them is absent or computed.
fn sizes_are_metadata(cx: &Context, layout: &Layout, node: &Node) -> bool {
    let is_other_size = |slot: &Slot| matches!(*slot, Slot::Size(at) if cx.as_number(node.field(at)).is_none());
    layout.sizes_are_metadata != 0 && layout.slots.iter().any(is_other_size)
}

/// Visits the metadata that the record of `node` refers to by number.
#[inline]
pub(super) fn each_reference(cx: &Context, node: &Node, mut visit: impl FnMut(Metadata)) {
    let Some(layout) = Layout::of_kind(node.kind) else {
        return node.fields().iter().flatten().copied().for_each(visit);
    };
    let (table, indirect) = (node.kind.fields(), sizes_are_metadata(cx, layout, node));
    for &slot in layout.slots {
        match slot {
            Slot::Plain(at) if is_number(table[at].class) => {}
            Slot::Plain(at) | Slot::Present(at) | Slot::Trailing(at) => node.field(at).into_iter().for_each(&mut visit),
            Slot::Size(at) if indirect => node.field(at).into_iter().for_each(&mut visit),
            Slot::List(at) => node.fields().iter().skip(at).flatten().copied().for_each(&mut visit),
            _ => {}
        }
    }
}

#[inline]
fn number(cx: &Context, field: Option<&Field>, value: Option<Metadata>) -> u64 {
    let Some(constant) = value.and_then(Metadata::as_constant) else {
        return field.and_then(|field| field.default).unwrap_or(0) as u64;
    };
    constant.value().as_small_int().map(|(_, small)| small).or_else(|| cx.as_i64(constant)).unwrap_or(0) as u64
}

/// The integer of a field of any size, in as few whole words as hold it.
fn big_integer(cx: &Context, value: Option<Metadata>, is_unsigned: bool) -> ApInt {
    let value = value.and_then(|value| cx.as_int(value)).unwrap_or_else(|| ApInt::zero(64));
    let needed = if is_unsigned { value.active_bits() } else { value.significant_bits() };
    value.sext_or_trunc(needed.max(1).next_multiple_of(64).min(Type::MAX_INT_WIDTH))
}

/// Appends what follows the header of the record of `node`, and gives the header.
#[inline]
pub(super) fn push_node(fields: &mut Vec<u64>, numbering: &Numbering, layout: &Layout, node: &Node) -> u64 {
    let (cx, table) = (numbering.cx, node.kind.fields());
    let number_at = |at: usize| number(cx, table.get(at), node.field(at));
    let reference = |field: Option<Metadata>| field.map_or(0, |metadata| numbering.metadata(metadata) + 1);
    let (indirect, flag) = (sizes_are_metadata(cx, layout, node), layout.header_flag.map_or(0, number_at));
    for &slot in layout.slots {
        match slot {
            Slot::Plain(at) if is_number(table[at].class) => fields.push(number_at(at)),
            Slot::Plain(at) => fields.push(reference(node.field(at))),
            Slot::Present(at) => fields.push(reference(node.field(at)).saturating_sub(1)),
            Slot::Size(at) if indirect => fields.push(reference(node.field(at))),
            Slot::Size(at) => fields.push(cx.as_number(node.field(at)).unwrap_or(0)),
            Slot::Successor(at) => fields.push(node.field(at).map_or(0, |_| number_at(at).wrapping_add(1))),
            Slot::Marked(at, none) => fields.push(node.field(at).map_or(none, |_| number_at(at))),
            Slot::Trailing(at) => fields.extend(node.field(at).map(|field| reference(Some(field)))),
            Slot::Unused => fields.push(0),
            Slot::Language(first, second) => {
                fields.push(node.field(second).map_or(number_at(first), |_| number_at(second) | 1 << 63));
            }
            Slot::PointerAuth(first) => {
                let parts = POINTER_AUTH_WIDTHS.iter().enumerate();
                fields.push(parts.rfold(0, |packed, (offset, width)| packed << width | number_at(first + offset)));
            }
            Slot::Width(at) => fields.push(big_integer(cx, node.field(at), flag == 1).width().into()),
            Slot::Words(at) => _ = push_words(fields, &big_integer(cx, node.field(at), flag == 1)),
            Slot::Integer(at) => {
                let (value, head) = (big_integer(cx, node.field(at), false), fields.len());
                fields.push(0);
                fields[head] = push_words(fields, &value) << 32 | u64::from(value.width());
            }
            Slot::List(at) => fields.extend(node.fields().iter().skip(at).map(|&field| reference(field))),
            Slot::Numbers => fields.extend((0..node.fields().len()).map(number_at)),
        }
    }
    u64::from(node.distinct) | flag << 1 | layout.version | if indirect { layout.sizes_are_metadata } else { 0 }
}

/// Appends pairs of kind and node.
#[inline]
pub(super) fn push_attachments(fields: &mut Vec<u64>, numbering: &Numbering, attachments: Attachments) {
    for &(kind, node) in attachments.entries(numbering.cx) {
        fields.extend([numbering.kinds.number(kind), numbering.node(node)]);
    }
}

fn encode_nodes<'a>(numbering: &Numbering, abbreviations: &'a Abbreviations, ids: &[NodeId]) -> Encoder<'a> {
    let (mut out, mut fields) = (Encoder::detached(&abbreviations.metadata), Vec::new());
    for node in ids.iter().map(|&id| &numbering.cx[id]) {
        fields.clear();
        if let Some(layout) = Layout::of_kind(node.kind) {
            fields.push(0);
            fields[0] = push_node(&mut fields, numbering, layout, node);
            out.record(layout.code, &fields);
        } else {
            fields.extend(node.fields().iter().map(|field| field.map_or(0, |it| numbering.metadata(it) + 1)));
            out.record(if node.distinct { DISTINCT_TUPLE } else { TUPLE }, &fields);
        }
    }
    out
}

pub(super) fn write<'a>(out: &mut Encoder<'a>, numbering: &Numbering, abbreviations: &'a Abbreviations) {
    let cx = numbering.cx;
    if numbering.metadata_count() == 0 && cx.named_metadata.is_empty() {
        return;
    }
    out.enter(block::METADATA, &[], &abbreviations.metadata);
    if !numbering.strings.is_empty() {
        let mut lengths = Encoder::default();
        numbering.strings.iter().for_each(|&text| lengths.vbr(cx.bytes(text).len() as u64, 6));
        let mut blob = lengths.into_bytes();
        let head = [numbering.strings.len() as u64, blob.len() as u64];
        numbering.strings.iter().for_each(|&text| blob.extend_from_slice(cx.bytes(text)));
        out.blob_record(STRINGS, &head, &blob);
    }
    for &constant in &numbering.metadata_constants.items {
        out.record(VALUE, &[numbering.ty(cx.type_of(constant)), numbering.value(constant)]);
    }
    for piece in parallel::map(numbering.nodes.chunks(CHUNK), |ids| encode_nodes(numbering, abbreviations, ids)) {
        out.append_records(&piece);
    }
    for named in &cx.named_metadata {
        out.text_record(NAME, &[], cx.bytes(named.name));
        out.record(NAMED_NODES, &named.nodes.iter().map(|&node| numbering.node(node)).collect::<Vec<_>>());
    }
    for &id in &numbering.globals {
        if !cx[id].attachments.is_empty() && numbering.module.body(id).is_none() {
            let mut fields = vec![numbering.value(id.into())];
            push_attachments(&mut fields, numbering, cx[id].attachments);
            out.record(GLOBAL_ATTACHMENT, &fields);
        }
    }
    out.leave();
}
