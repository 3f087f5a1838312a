//! Formatted output whose format does little or nothing.

use lapidary_ir::{LibraryFunction::*, Opcode, Type, Value};

use super::Site;
use crate::Combiner;

/// All that a format prints.
enum Output {
    /// The string at this address.
    String(Value),
    /// The string at this address and a newline.
    Line(Value),
    /// This `int` as a character.
    Character(Value),
}

fn output(c: &Combiner, format: Value, rest: &[Value]) -> Option<Output> {
    let first = rest.first().map(|&first| (first, c.type_of(first)));
    match (&c.constant_string(format)?[..], first) {
        (b"%s", Some((string, Type::PTR))) => Some(Output::String(string)),
        (b"%s\n", Some((string, Type::PTR))) => Some(Output::Line(string)),
        (b"%c", Some((character, ty))) if ty.is_integer() => Some(Output::Character(character)),
        (b"%%", _) => Some(Output::Character(c.int(c.cx.c_int_type(), b'%'.into()))),
        (text, _) => (!text.contains(&b'%')).then_some(Output::String(format)),
    }
}

pub(super) fn fold(c: &mut Combiner, site: &Site) -> Option<Value> {
    let is_used = c.is_used(site.inst);
    match (site.function, site.args) {
        (Sprintf, &[to, format, ref rest @ ..]) => return to_buffer(c, site, to, output(c, format, rest)?, None),
        (Snprintf, &[to, room, format, ref rest @ ..]) => {
            let room = c.as_size(room).filter(|&room| room >> (c.width(site.inst) - 1) == 0)?;
            return to_buffer(c, site, to, output(c, format, rest)?, Some(room));
        }
        (Fwrite, &[_, size, count, _]) if c.cx.is_zero(size) || c.cx.is_zero(count) => {}
        (Printf, &[format, ..]) if c.string_length(format) == Some(0) => {}
        // The functions that stand in for the rest return something else.
        _ if is_used => return None,
        (Printf, &[format, ref rest @ ..]) => to_standard_output(c, output(c, format, rest)?)?,
        (Puts, &[string]) if c.string_length(string) == Some(0) => {
            to_standard_output(c, Output::Character(c.int(site.ty, b'\n'.into())))?;
        }
        (Fprintf, &[stream, format, ref rest @ ..]) => to_stream(c, output(c, format, rest)?, stream)?,
        (Fputs, &[string, stream]) if c.string_length(string).is_some() && !is_small(c) => {
            to_stream(c, Output::String(string), stream)?;
        }
        (Fwrite, &[bytes, size, count, stream]) if c.is_int(size, 1) && c.is_int(count, 1) => {
            let byte = c.load_byte(bytes);
            to_stream(c, Output::Character(byte), stream)?;
        }
        _ => return None,
    }
    Some(c.int(site.ty, 0))
}

/// Whether the function is optimized for size, and so is not to pass more arguments.
fn is_small(c: &Combiner) -> bool {
    c.function_attributes(c.cx).has_any(c.cx, &[lapidary_ir::AttrKind::OptimizeForSize, lapidary_ir::AttrKind::MinSize])
}

fn to_standard_output(c: &mut Combiner, output: Output) -> Option<()> {
    let int = c.cx.c_int_type();
    let character = match output {
        Output::Line(string) => return c.call_library(Puts, &[string]).map(drop),
        Output::Character(character) => c.resize(character, int, false),
        Output::String(string) => match c.constant_string(string)?[..] {
            [] => return Some(()),
            [only] => c.int(int, only.into()),
            _ => return None,
        },
    };
    c.call_library(Putchar, &[character]).map(drop)
}

fn to_stream(c: &mut Combiner, output: Output, stream: Value) -> Option<()> {
    match output {
        Output::Line(_) => None,
        Output::Character(character) => {
            let character = c.resize(character, c.cx.c_int_type(), true);
            c.call_library(Fputc, &[character, stream])
        }
        Output::String(string) => match c.string_length(string) {
            Some(length) => c.call_library(Fwrite, &[string, c.size(length), c.size(1), stream]),
            None => c.call_library(Fputs, &[string, stream]),
        },
    }
    .map(drop)
}

fn to_buffer(c: &mut Combiner, site: &Site, to: Value, output: Output, room: Option<usize>) -> Option<Value> {
    let length = match output {
        Output::Line(_) => return None,
        Output::Character(character) => {
            let bytes = [c.resize(character, Type::I8, false), c.int(Type::I8, 0)];
            for (at, &byte) in bytes[2 - room.unwrap_or(2).min(2)..].iter().enumerate() {
                let address = c.advance(to, c.size(at));
                c.store_byte(byte, address);
            }
            1
        }
        Output::String(string) => match c.string_length(string) {
            Some(length) => {
                (length >> (c.width(site.inst) - 1) == 0)
                    .then(|| c.copy_string_into(to, string, length, room.unwrap_or(usize::MAX)))?;
                length
            }
            None if room.is_some() => return None,
            None if !c.is_used(site.inst) => c.call_library(Strcpy, &[to, string]).map(|_| 0)?,
            None => {
                let end = c.call_library(Stpcpy, &[to, string])?;
                let [end, start] = [end, to].map(|pointer| c.cast(Opcode::PtrToInt, pointer, c.cx.c_size_type()));
                let length = c.binary(Opcode::Sub, end, start);
                return Some(c.resize(length, site.ty, false));
            }
        },
    };
    Some(c.int(site.ty, length as i64))
}
