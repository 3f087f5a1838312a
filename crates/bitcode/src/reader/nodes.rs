//! The fields of a debug-info node, by its [`Layout`].

use lapidary_ir::debug_info::{Field, FieldClass, dwarf};
use lapidary_ir::{ApInt, Context, Metadata, NodeKind};

use super::constants::wide_integer;
use super::{Tables, types};
use crate::bitstream::Fields;
use crate::error::{Result, ensure, fail};
use crate::node_layout::{Layout, POINTER_AUTH_WIDTHS, Slot, is_number};

/// Gives the metadata of some number, for the field at some position.
pub(super) trait Resolve: FnMut(usize, u64) -> Result<Metadata> {}

impl<F: FnMut(usize, u64) -> Result<Metadata>> Resolve for F {}

/// Appends a list of references that may be null.
pub(super) fn read_list(fields: Fields, out: &mut Vec<Option<Metadata>>, resolve: &mut impl Resolve) -> Result {
    for field in fields.0 {
        out.push(field.checked_sub(1).map(|id| resolve(out.len(), id)).transpose()?);
    }
    Ok(())
}

/// Fills the empty `out` from what follows the `header` of a record.
pub(super) fn read(
    cx: &Context,
    tables: &Tables,
    layout: &Layout,
    header: u64,
    mut fields: Fields,
    out: &mut Vec<Option<Metadata>>,
    resolve: &mut impl Resolve,
) -> Result {
    ensure(header & layout.version == layout.version, "unsupported version of a debug-info record")?;
    let (kind, table, mut width) = (layout.kind, layout.kind.fields(), 0);
    let (sizes_are_metadata, flag) = (header & layout.sizes_are_metadata != 0, header >> 1 & 1);
    out.resize(table.len(), None);
    if let Some(at) = layout.header_flag {
        out[at] = number(cx, &table[at], flag)?;
    }
    for &slot in layout.slots {
        if let Slot::List(at) = slot {
            out.truncate(at);
            return read_list(fields, out, resolve);
        }
        let before = fields;
        let Some(field) = fields.optional() else { break };
        let mut reference = |at: usize, id: Option<u64>| match id {
            Some(id) => normalize(cx, kind, at, resolve(at, id)?),
            None => Ok(None),
        };
        match slot {
            Slot::Plain(at) if is_number(table[at].class) => out[at] = number(cx, &table[at], field)?,
            Slot::Size(at) if !sizes_are_metadata => out[at] = number(cx, &table[at], field)?,
            Slot::Plain(at) | Slot::Size(at) | Slot::Trailing(at) => out[at] = reference(at, field.checked_sub(1))?,
            Slot::Present(at) => out[at] = reference(at, Some(field))?,
            Slot::Successor(at) if field != 0 => out[at] = number(cx, &table[at], field - 1)?,
            Slot::Marked(at, none) if field != none => out[at] = number(cx, &table[at], field)?,
            Slot::Successor(_) | Slot::Marked(..) | Slot::Unused | Slot::List(_) => {}
            Slot::Language(first, second) => {
                let at = if field >> 63 == 0 { first } else { second };
                out[at] = number(cx, &table[at], field & (u64::MAX >> 1))?;
            }
            Slot::PointerAuth(first) => {
                let mut packed = field;
                for (at, width) in (first..).zip(POINTER_AUTH_WIDTHS) {
                    out[at] = number(cx, &table[at], packed & ((1 << width) - 1))?;
                    packed >>= width;
                }
            }
            Slot::Width(_) => width = field,
            Slot::Words(at) => {
                // Only an enumerator has this slot, and its flag says that it is unsigned.
                out[at] = big_integer(cx, &wide_integer(tables, types::integer(width)?, before)?, flag == 1);
                break;
            }
            Slot::Integer(at) => {
                let value =
                    wide_integer(tables, types::integer(field & u64::from(u32::MAX))?, fields.take(field >> 32)?)?;
                // Only a fixed-point type has this slot, and its encoding comes earlier.
                let encoding = kind.field_index("encoding").and_then(|encoding| cx.as_number(out[encoding]));
                out[at] = big_integer(cx, &value, encoding != Some(dwarf::DW_ATE_signed_fixed));
            }
            Slot::Numbers => out.extend(before.0.iter().map(|&number| Some(cx.number(number)))),
        }
    }
    Ok(())
}

#[inline]
fn number(cx: &Context, field: &Field, value: u64) -> Result<Option<Metadata>> {
    if !field.stores(value) {
        return Ok(None);
    }
    let (value, max) = match field.class {
        FieldClass::Signed(bits) => (((value as i64) << (64 - bits) >> (64 - bits)) as u64, u64::MAX),
        FieldClass::Unsigned(max) => (value, max),
        FieldClass::Enum(vocabulary) | FieldClass::Flags(vocabulary) => (value, vocabulary.max()),
        FieldClass::Bool => (value, 1),
        _ => (value, u64::MAX),
    };
    if value > max {
        return fail(format!("the debug-info field `{}` is out of range", field.name));
    }
    Ok(field.stores(value).then(|| cx.number(value)))
}

/// In the form that [`FieldClass::BigInteger`] asks for.
fn big_integer(cx: &Context, value: &ApInt, is_unsigned: bool) -> Option<Metadata> {
    let needed = if is_unsigned { value.active_bits() + 1 } else { value.significant_bits() };
    let width = needed.next_multiple_of(64).min(lapidary_ir::Type::MAX_INT_WIDTH);
    let value = if is_unsigned { value.zext_or_trunc(width) } else { value.sext_or_trunc(width) };
    (!value.is_zero()).then(|| cx.ap_int(value).into())
}

/// `value` as field `at` of a node stores it: defaults are left out, and numbers are 64 bits wide.
#[inline]
pub(super) fn normalize(cx: &Context, kind: NodeKind, at: usize, value: Metadata) -> Result<Option<Metadata>> {
    let Some(field) = kind.fields().get(at) else { return Ok(Some(value)) };
    match field.class {
        FieldClass::String | FieldClass::OptionalString => match cx.as_string(Some(value)) {
            Some(text) => Ok(Some(value).filter(|_| !text.is_empty() || field.class == FieldClass::OptionalString)),
            None => fail(format!("the debug-info field `{}` is not a string", field.name)),
        },
        FieldClass::UnsignedOrNode if let Some(value) = cx.as_u64(value) => number(cx, field, value),
        FieldClass::SignedOrNode if let Some(value) = cx.as_i64(value) => number(cx, field, value as u64),
        _ => Ok(Some(value)),
    }
}
