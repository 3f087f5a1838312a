//! Making one `getelementptr` of several: in a chain, or on the arms of a select or phi.

use lapidary_ir::{Flags, InstId, Opcode, Operation, Position, Type, Value};
use smallvec::SmallVec;

use super::offset::summed_flags;
use crate::{Combiner, Folded, replaced};

/// The most entries of a phi that are merged.
const MAX_ENTRIES: usize = 64;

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

/// `select c, (gep p, i), p` is `gep p, (select c, i, 0)`, and likewise for two steps that differ in one operand.
pub(crate) fn merge_select(c: &mut Combiner, select: InstId) -> Folded {
    c[select].ty.is_pointer().then_some(())?;
    let [condition, then, other] = c.args(select);
    let parts = |arm: Value| {
        let gep = c.defined_by(arm, Opcode::Gep).filter(|&gep| c.has_one_use(gep) && c.operands(gep).len() == 2)?;
        Some((c[gep].source_type()?, c[gep].flags, c.args::<2>(gep)))
    };
    let standing = |(element, flags, [base, index]): (Type, Flags, [Value; 2])| {
        (element, flags, [base, c.int(c.type_of(index), 0)])
    };
    let (a, b) = match (parts(then), parts(other)) {
        (Some(a), _) if a.2[0] == other => (a, standing(a)),
        (_, Some(b)) if b.2[0] == then => (standing(b), b),
        (a, b) => a.zip(b)?,
    };
    (a.0 == b.0 && (a.2[0] == b.2[0] || a.2[1] == b.2[1]) && c.type_of(a.2[1]) == c.type_of(b.2[1])).then_some(())?;
    let [base, index] = [0, 1]
        .map(|at| if a.2[at] == b.2[at] { a.2[at] } else { c.rebuild_select(select, condition, a.2[at], b.2[at]) });
    replaced("select-of-geps", c.step(a.1 & b.1, a.0, base, index))
}

impl Combiner<'_> {
    /// A select of other values, with the branch weights of `like`.
    pub fn rebuild_select(&mut self, like: InstId, condition: Value, then: Value, other: Value) -> Value {
        let select = self.select(condition, then, other);
        if let Some(select) = select.as_inst() {
            self.set_attachments(select, self.attachments(like));
        }
        select
    }

    /// A phi beside `phi`, of operand `index` of each of the instructions that `phi` chooses among.
    pub fn phi_of_operands(&mut self, phi: InstId, index: usize) -> Option<Value> {
        let entry = |(value, from): (Value, _)| Some((self.operand(value.as_inst()?, index), from));
        let entries: SmallVec<[_; 4]> = self.incoming(phi).map(entry).collect::<Option<_>>()?;
        let first = entries.first()?.0;
        if entries.iter().all(|entry| entry.0 == first) {
            return self.dominators.value_dominates_block(self, first, self.block_of(phi)).then_some(first);
        }
        let ty = self.type_of(first);
        entries.iter().all(|entry| self.type_of(entry.0) == ty).then_some(())?;
        Some(self.building_at(Position::Before(phi), |c| c.build(|b| b.phi(ty, &entries))).into())
    }

    /// The instructions that `phi` chooses among, if all have `opcode` and no other user.
    pub fn sole_inputs(&self, phi: InstId, opcode: Opcode) -> Option<SmallVec<[InstId; 4]>> {
        let input = |(value, _): (Value, _)| {
            self.defined_by(value, opcode).filter(|&input| self.users(input).all(|user| user == phi))
        };
        (self.operands(phi).len() <= 2 * MAX_ENTRIES).then(|| self.incoming(phi).map(input).collect())?
    }
}

/// A phi of steps that differ in their base or in a variable index is a step from a phi.
pub(crate) fn merge_phi(c: &mut Combiner, phi: InstId) -> Folded {
    c[phi].ty.is_pointer().then_some(())?;
    let inputs = c.sole_inputs(phi, Opcode::Gep)?;
    let first = *inputs.first()?;
    inputs.iter().all(|&gep| c[gep].detail == c[first].detail && c.operands(gep).len() == 2).then_some(())?;
    let differs = |at| inputs.iter().any(|&gep| c.operand(gep, at) != c.operand(first, at));
    let any_constant_index = inputs.iter().any(|&gep| c.operand(gep, 1).is_constant());
    // Slots at constant offsets are better left for SROA to see.
    let is_slot =
        |&gep: &InstId| c.defined_by(c.operand(gep, 0), Opcode::Alloca).is_some() && c.operand(gep, 1).is_constant();
    if differs(1) && (differs(0) || any_constant_index) || inputs.iter().all(is_slot) {
        return None;
    }
    let position = c.first_insertion_point(c.block_of(phi))?;
    let flags = inputs.iter().fold(c[first].flags, |all, &gep| all & c[gep].flags);
    let operands = [c.phi_of_operands(phi, 0)?, c.phi_of_operands(phi, 1)?];
    let operation = Operation { flags, ..*c[first] };
    replaced("phi-of-geps", c.building_at(position, |c| c.insert(operation, &operands)))
}
