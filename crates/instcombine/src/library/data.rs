//! The contents of constant arrays and strings.

use std::borrow::Cow;

use lapidary_alias::strip_casts;
use lapidary_ir::{ConstantKind, Opcode, Type, Value};
use lapidary_value_facts::fold;

use crate::Combiner;

/// The most bytes that are read from a constant that is no plain array of bytes.
const MAX_GATHERED: u64 = 1024;
/// The most bytes that are read from a plain array.
const MAX_BORROWED: usize = 1 << 16;

/// How many of `bytes` come before the first zero, if there is one.
pub(super) fn terminator(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|&byte| byte == 0)
}

impl<'a> Combiner<'a> {
    /// The bytes from `pointer` to the end of the constant that it points into.
    pub(super) fn constant_bytes(&self, pointer: Value) -> Option<Cow<'a, [u8]>> {
        let cx = self.cx;
        let (base, offset) = self.facts().strip_constant_offsets(strip_casts(cx, self, pointer), false);
        let global = base.as_global().filter(|&it| cx[it].as_variable().is_some_and(|variable| variable.constant))?;
        let (contents, offset) = (cx.definitive_initializer(global)?, u64::try_from(offset).ok()?);
        if let ConstantKind::Bytes(bytes) = cx.constant(contents) {
            return bytes.get(usize::try_from(offset).ok()?..).filter(|it| it.len() <= MAX_BORROWED).map(Cow::Borrowed);
        }
        let size = cx
            .store_size(cx.type_of(contents))
            .filter(|size| size.checked_sub(offset).is_some_and(|it| it <= MAX_GATHERED))?;
        (offset..size).map(|at| Some(cx.as_u64(fold::load_from(cx, contents, at, Type::I8)?)? as u8)).collect()
    }

    /// The constant string at `pointer`, without its terminator.
    pub(super) fn constant_string(&self, pointer: Value) -> Option<Vec<u8>> {
        let bytes = self.constant_bytes(pointer)?;
        Some(bytes[..terminator(&bytes)?].to_vec())
    }

    /// The length of the string at `pointer`, which may be any of a few constant strings that are equally long.
    pub(super) fn string_length(&self, pointer: Value) -> Option<usize> {
        const MAX_ENTRIES: usize = 8;
        let length = |&source: &Value| terminator(&self.constant_bytes(source)?);
        let (sources, stride) = match pointer.as_inst().map(|inst| (self[inst].opcode, self.operands(inst))) {
            Some((Opcode::Select, operands)) => (&operands[1..], 1),
            Some((Opcode::Phi, operands)) if operands.len() <= 2 * MAX_ENTRIES => (operands, 2),
            _ => return length(&pointer),
        };
        let first = length(sources.first()?)?;
        sources.iter().step_by(stride).all(|source| length(source) == Some(first)).then_some(first)
    }
}
