//! Functions that copy and fill, as the intrinsics that do so.

use lapidary_ir::{Constant, Intrinsic, LibraryFunction::*, Opcode, Type, Value};

use super::Site;
use super::data::terminator;
use crate::Combiner;

pub(super) fn fold(c: &mut Combiner, site: &Site) -> Option<Value> {
    let zero = c.int(Type::I8, 0);
    match (site.function, site.args) {
        (Memcpy | Memmove, &[to, from, count]) | (Bcopy, &[from, to, count]) => {
            c.copy(if site.function == Memcpy { Intrinsic::Memcpy } else { Intrinsic::Memmove }, to, from, count);
            Some(to)
        }
        (Mempcpy, &[to, from, count]) => {
            c.copy(Intrinsic::Memcpy, to, from, count);
            Some(c.advance(to, count))
        }
        (Memset, &[to, byte, count]) => {
            let byte = c.cast(Opcode::Trunc, byte, Type::I8);
            c.memset(to, byte, count);
            Some(to)
        }
        (Bzero, &[to, count]) => Some(c.memset(to, zero, count).into()),
        (Memccpy, &[to, from, stop, count]) => copy_until(c, to, from, stop, c.as_size(count)?),
        (Strcpy, &[to, from]) if to == from => Some(to),
        (Stpcpy, &[to, from]) if to == from => c.call_library(Strlen, &[from]).map(|length| c.advance(to, length)),
        (Strcpy | Stpcpy, &[to, from]) => {
            let Some(length) = c.string_length(from) else {
                return (site.function == Stpcpy && !c.is_used(site.inst))
                    .then(|| c.call_library(Strcpy, site.args))?;
            };
            c.copy_bytes(to, from, length + 1);
            Some(c.advance(to, c.size(if site.function == Stpcpy { length } else { 0 })))
        }
        (Strncpy | Stpncpy, &[to, from, count]) => copy_padded(c, site, to, from, count),
        (Strlcpy, &[to, from, room]) => copy_truncated(c, to, from, c.as_size(room)?),
        (Strncat, &[to, _, count]) if c.cx.is_zero(count) => Some(to),
        (Strcat | Strncat, &[to, from, ref count @ ..]) => {
            let length = c.string_length(from)?;
            if length > 0 {
                count.iter().all(|&count| c.as_size(count) >= Some(length)).then_some(())?;
                let filled = c.call_library(Strlen, &[to])?;
                let end = c.advance(to, filled);
                c.copy_bytes(end, from, length + 1);
            }
            Some(to)
        }
        (Strndup, &[from, count]) if c.as_size(count)? >= c.string_length(from)? => c.call_library(Strdup, &[from]),
        (Realloc, &[block, size]) if c.cx.is_zero(block) => c.call_library(Malloc, &[size]),
        _ => None,
    }
}

impl Combiner<'_> {
    pub(super) fn copy_bytes(&mut self, to: Value, from: Value, count: usize) {
        self.copy(Intrinsic::Memcpy, to, from, self.size(count));
    }

    /// Copies as much of the string `from`, of `length` bytes, as fits in `room` bytes with a terminator.
    pub(super) fn copy_string_into(&mut self, to: Value, from: Value, length: usize, room: usize) {
        if length < room {
            self.copy_bytes(to, from, length + 1);
        } else if room > 0 {
            self.copy_bytes(to, from, room - 1);
            let end = self.advance(to, self.size(room - 1));
            self.store_byte(self.int(Type::I8, 0), end);
        }
    }
}

fn copy_until(c: &mut Combiner, to: Value, from: Value, stop: Value, count: usize) -> Option<Value> {
    if count == 0 {
        return Some(Constant::NULL.into());
    }
    let (bytes, stop) = (c.constant_bytes(from)?, c.cx.as_int(stop)?.low_u64() as u8);
    let end = bytes.iter().take(count).position(|&byte| byte == stop).map(|at| at + 1);
    c.copy_bytes(to, from, end.or((count <= bytes.len()).then_some(count))?);
    Some(end.map_or(Constant::NULL.into(), |end| c.advance(to, c.size(end))))
}

fn copy_padded(c: &mut Combiner, site: &Site, to: Value, from: Value, count: Value) -> Option<Value> {
    let (zero, limit) = (c.int(Type::I8, 0), c.as_size(count));
    let unterminated = || c.constant_bytes(from).filter(|bytes| terminator(bytes).is_none()).map(|bytes| bytes.len());
    let length =
        c.string_length(from).or_else(|| unterminated().filter(|&length| limit.is_some_and(|it| it <= length)));
    let copied = match (length, limit) {
        (_, Some(0)) => 0,
        (Some(0), _) => {
            c.memset(to, zero, count);
            0
        }
        (Some(length), Some(limit)) if limit <= length + 1 => {
            c.copy_bytes(to, from, limit);
            length.min(limit)
        }
        (Some(length), Some(limit)) => {
            c.copy_bytes(to, from, length);
            let end = c.advance(to, c.size(length));
            c.memset(end, zero, c.size(limit - length));
            length
        }
        (None, Some(1)) if site.function == Strncpy => {
            c.copy_bytes(to, from, 1);
            0
        }
        _ => return None,
    };
    Some(c.advance(to, c.size(if site.function == Stpncpy { copied } else { 0 })))
}

fn copy_truncated(c: &mut Combiner, to: Value, from: Value, room: usize) -> Option<Value> {
    if let Some(length) = c.string_length(from) {
        c.copy_string_into(to, from, length, room);
        return Some(c.size(length));
    }
    let length = (room <= 1).then(|| c.call_library(Strlen, &[from]))??;
    c.copy_string_into(to, from, 1, room);
    Some(length)
}
