//! Making one `getelementptr` of several: in a chain, or on the arms of a select.

use lapidary_ir::{Flags, InstId, Opcode, Value};

use super::offset::summed_flags;
use crate::{Combiner, Folded, replaced};

/// Adds up the offsets of a chain, where they are constant or cancel.
pub(crate) fn merge_chain(c: &mut Combiner, inst: InstId) -> Folded {
    let &[base, index] = c.operands(inst) else { return None };
    let inner = c.defined_by(base, Opcode::Gep).filter(|_| c[inst].ty.is_pointer())?;
    let &[start, inner_index] = c.operands(inner) else { return None };
    let (element, inner_element) = (c[inst].source_type()?, c[inner].source_type()?);
    let index_type = c.cx.index_type(c[inst].ty);
    (c.type_of(index) == index_type && c.type_of(inner_index) == index_type).then_some(())?;
    let flags = summed_flags(c[inst].flags, c[inner].flags);
    if element == inner_element
        && let Some(sum) = c.simplify_binary(Opcode::Add, inner_index, index)
    {
        return replaced("gep-of-gep", c.step(flags, element, start, sum));
    }
    let (_, last) = c.constant_step(inst.into()).filter(|_| c.has_one_use(inner))?;
    let (origin, first) = c.constant_step(start)?;
    // Steps can change places only if none goes backward.
    let flags =
        Some(summed_flags(flags, c[start.as_inst()?].flags)).filter(|it| it.contains(Flags::NUW)).unwrap_or_default();
    let middle = c.step(flags, inner_element, origin, inner_index);
    replaced("gep-around-gep", c.step_bytes(flags, middle, first.wrapping_add(last)))
}

/// `select c, (gep p, i), p` is `gep p, (select c, i, 0)`.
pub(crate) fn merge_select(c: &mut Combiner, select: InstId) -> Folded {
    c[select].ty.is_pointer().then_some(())?;
    let [condition, then, other] = c.args(select);
    let step_from = |arm: Value, base: Value| {
        c.defined_by(arm, Opcode::Gep)
            .filter(|&gep| c.has_one_use(gep) && matches!(c.operands(gep), &[from, _] if from == base))
    };
    let gep = step_from(then, other).or_else(|| step_from(other, then))?;
    let [base, index] = c.args(gep);
    let [then, other] = [then, other].map(|arm| if arm == gep { index } else { c.int(c.type_of(index), 0) });
    let index = c.rebuild_select(select, condition, then, other);
    replaced("select-of-gep", c.step(c[gep].flags, c[gep].source_type()?, base, index))
}

impl Combiner<'_> {
    /// A select of other values, with the branch weights of `like`.
    pub fn rebuild_select(&mut self, like: InstId, condition: Value, then: Value, other: Value) -> Value {
        let select = self.select(condition, then, other);
        if let Some(new) = select.as_inst() {
            self.copy_branch_hints(like, new);
        }
        select
    }
}
