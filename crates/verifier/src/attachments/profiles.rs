//! Profiles: branch weights, value profiles, entry counts and allocation contexts.

use lapidary_ir::{Context, InstId, NodeId, Opcode};

use super::{Field, fields_of, is_integer, is_string};
use crate::error::Check;
use crate::function::Checker;

pub(super) fn is_call_stack(cx: &Context, fields: &[Field]) -> bool {
    !fields.is_empty() && fields.iter().all(|&frame| is_integer(cx, frame))
}

/// Whether `fields` are a call stack, a kind of allocation, and pairs of a context and a size.
pub(super) fn is_allocation_context(cx: &Context, fields: &[Field]) -> bool {
    let [stack, kind, sizes @ ..] = fields else { return false };
    let is_pair = |&size: &Field| fields_of(cx, size).is_some_and(|pair| pair.len() == 2 && is_call_stack(cx, pair));
    fields_of(cx, *stack).is_some_and(|stack| is_call_stack(cx, stack)) && is_string(kind) && sizes.iter().all(is_pair)
}

/// The kind of a profile and its data; `None` for an `"unknown"` one.
fn split(cx: &Context, node: NodeId) -> Check<Option<(&[u8], &[Field])>> {
    let [kind, data @ ..] = cx[node].fields() else { fail!("`!prof` cannot be empty") };
    let kind = cx.as_string(*kind).ok_or("`!prof` must start with the name of its kind")?;
    ensure!(!data.is_empty(), "`!prof` must hold data after its kind");
    if kind == b"unknown" {
        let is_source = matches!(*data, [source] if cx.as_string(source).is_some_and(|name| !name.is_empty()));
        ensure!(is_source, "an \"unknown\" profile must hold just the name of the pass that made it");
        return Ok(None);
    }
    Ok(Some((kind, data)))
}

pub(super) fn check_entry_count(cx: &Context, node: NodeId) -> Check {
    let Some((kind, data)) = split(cx, node)? else { return Ok(()) };
    let is_count = matches!(kind, b"function_entry_count" | b"synthetic_function_entry_count");
    ensure!(
        is_count && data[0].is_some_and(|it| it.as_constant().is_some()),
        "the `!prof` of a function must be an entry count"
    );
    Ok(())
}

impl Checker<'_> {
    pub(super) fn check_profile(&self, inst: InstId, node: NodeId) -> Check {
        use Opcode::*;
        let (cx, opcode) = (self.cx, self.body[inst].opcode);
        let edges = || self.body.destinations(inst).count();
        let weight_count = match opcode {
            Br | CondBr | Switch | IndirectBr | CallBr => Some(edges()..=edges()),
            Call => Some(1..=1),
            Invoke => Some(1..=2),
            Select => Some(2..=2),
            _ => None,
        };
        match split(cx, node)? {
            None => ensure!(weight_count.is_some(), "`{}` cannot have branch weights", opcode.name()),
            Some((b"branch_weights", data)) => {
                let weights = &data[usize::from(is_string(&data[0]))..];
                let fits = weight_count.is_some_and(|count| count.contains(&weights.len()));
                ensure!(fits, "this `{}` cannot have {} branch weights", opcode.name(), weights.len());
                ensure!(weights.iter().all(|&weight| is_integer(cx, weight)), "branch weights must be integers");
            }
            Some((b"VP", data)) => {
                let kind = cx.as_number(data[0]).filter(|&kind| kind <= 2 && data.len() >= 4 && data.len() % 2 == 0);
                let kind =
                    kind.ok_or("a value profile must hold a known kind, a total, and pairs of a value and a count")?;
                ensure!(kind == 2 || opcode.is_call(), "only a call can have a profile of callees or sizes");
            }
            _ => fail!("the `!prof` of an instruction must be \"branch_weights\", \"VP\" or \"unknown\""),
        }
        Ok(())
    }
}
