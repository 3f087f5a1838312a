//! `llvm.objectsize`, where the answer is known.

use lapidary_alias::{object_size, strip_casts};
use lapidary_ir::{InstId, Intrinsic, Opcode, Value};

use crate::{Combiner, Folded, replaced};

/// How many phis and selects deep the sources of a pointer are followed, and how wide a phi may be.
const MAX_DEPTH: u32 = 3;
const MAX_ENTRIES: usize = 8;

pub(crate) fn fold(c: &mut Combiner, call: InstId) -> Folded {
    (c.intrinsic(c.cx, call)? == Intrinsic::Objectsize).then_some(())?;
    replaced("object-size", known_answer(c, call)?)
}

/// The answer of `call`, which may be the one that means unknown.
pub(super) fn answer(c: &Combiner, call: InstId) -> Value {
    known_answer(c, call).unwrap_or_else(|| c.int(c[call].ty, if c.cx.is_zero(c.operand(call, 1)) { -1 } else { 0 }))
}

fn known_answer(c: &Combiner, call: InstId) -> Option<Value> {
    let bytes = bytes_left(c, call, c.operand(call, 0), 0, 0)?;
    (u64::BITS - bytes.leading_zeros() <= c.width(call)).then(|| c.int(c[call].ty, bytes as i64))
}

/// The bytes from `offset` past `pointer` to the end of its object. An exact answer is needed where several could be.
fn bytes_left(c: &Combiner, call: InstId, pointer: Value, offset: i64, depth: u32) -> Option<u64> {
    let (base, more) = c.facts().strip_constant_offsets(strip_casts(c.cx, c, pointer), false);
    let (object, offset) = (strip_casts(c.cx, c, base), offset.checked_add(more)?);
    let sources: Vec<Value> = match object.as_inst().map(|inst| (c[inst].opcode, c.operands(inst))) {
        _ if object != base => vec![object],
        Some((Opcode::Select, operands)) => operands[1..].to_vec(),
        Some((Opcode::Phi, operands)) if operands.len() <= 2 * MAX_ENTRIES => {
            operands.iter().step_by(2).copied().collect()
        }
        _ if c.cx.is_zero(object) => {
            return (c.cx.is_zero(c.operand(call, 2)) && !c.facts().is_null_valid(c.type_of(object))).then_some(0);
        }
        _ => {
            let size = object_size(c.cx, c, object)?;
            return Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)));
        }
    };
    let mut answers = sources
        .into_iter()
        .map(|source| (depth < MAX_DEPTH).then(|| bytes_left(c, call, source, offset, depth + 1))?);
    let first = answers.next()??;
    answers.all(|other| other == Some(first)).then_some(first)
}
