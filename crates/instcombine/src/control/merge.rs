//! One operation after a select or phi, in place of one on each of its inputs.

use lapidary_ir::{AttrList, BlockId, Flags, InstId, Opcode, Operation, Position, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

type Operands = SmallVec<[Value; 4]>;

/// What `inst` does, flags and attributes aside, if it is an operation that can be merged with others like it.
fn bare_operation(c: &Combiner, inst: InstId) -> Option<Operation> {
    use Opcode::*;
    let mut operation = *c[inst];
    operation.flags = Flags::empty();
    if let Some(call) = operation.call_info_mut() {
        (call.attributes, call.tail) = (AttrList::EMPTY, None);
    }
    let opcode = operation.opcode;
    let is_plain = opcode.is_binary() || opcode.is_cast() || opcode.is_compare();
    (is_plain
        || matches!(opcode, FNeg | Gep | ExtractValue | InsertValue)
        || (opcode == Call && crate::matcher::knows(c, inst)))
    .then_some(operation)
}

/// Whether operand `index` of `inst` may become a variable, given two values that it has.
fn may_vary(c: &Combiner, inst: InstId, index: usize, [a, b]: [Value; 2]) -> bool {
    c.type_of(a) == c.type_of(b)
        && match c[inst].opcode {
            Opcode::Gep => index == 0 || (a.is_local() && b.is_local()),
            Opcode::ExtractValue => index == 0,
            Opcode::InsertValue => index < 2,
            // Neither the callee nor a flag.
            Opcode::Call => {
                index + 1 < c.operands(inst).len() && c.type_of(a) == c.type_of(c.operand(inst, 0)) && c.width(a) > 1
            }
            _ => true,
        }
}

/// `c ? op(x, a) : op(x, b)` as `op(x, c ? a : b)`.
pub(crate) fn merge_arms(c: &mut Combiner, select: InstId) -> Folded {
    let [condition, then, other] = c.args(select);
    let (then, other) = (then.as_inst()?, other.as_inst()?);
    let operation =
        bare_operation(c, then).filter(|&it| c[other].opcode == it.opcode && bare_operation(c, other) == Some(it))?;
    let opcode = operation.opcode;
    let dying = usize::from(c.has_one_use(then)) + usize::from(c.has_one_use(other));
    let needed = if matches!(opcode, Opcode::ICmp | Opcode::FNeg | Opcode::Call) { 1 } else { 2 };
    let (mut first, mut second): (Operands, Operands) = (c.operands(then).into(), c.operands(other).into());
    if dying < needed || first.len() != second.len() {
        return None;
    }
    let commutes = opcode.is_commutative()
        || operation.int_predicate().is_some_and(|it| it.is_equality())
        || c.intrinsic(c.cx, then).is_some_and(|it| it.is_commutative());
    if commutes && (first[0] == second[1] || first[1] == second[0]) {
        second.swap(0, 1);
    }
    let mut differing = (0..first.len()).filter(|&index| first[index] != second[index]);
    let index = differing.next().filter(|_| differing.next().is_none())?;
    let pair = [first[index], second[index]];
    let is_index = opcode == Opcode::Gep && first.len() == 2 && c.type_of(pair[0]) == c.type_of(pair[1]);
    let lanes = |value| c.cx.lanes(c.type_of(value));
    if !(is_index || may_vary(c, then, index, pair))
        || (lanes(condition).is_some() && lanes(condition) != lanes(pair[0]))
    {
        return None;
    }
    // A poison condition must not turn into a trap.
    let may_trap = opcode.is_division() && (index == 1 || matches!(opcode, Opcode::SDiv | Opcode::SRem));
    let tested = if may_trap { c.freeze(condition) } else { condition };
    first[index] = c.select(tested, pair[0], pair[1]);
    if let Some(new) = first[index].as_inst() {
        c.copy_branch_hints(select, new);
    }
    replaced("merge-arms", c.insert(Operation { flags: c[then].flags & c[other].flags, ..operation }, &first))
}

/// Whether nothing but `phi` uses `value`, and that on a few edges.
fn is_only_for(c: &Combiner, value: Value, phi: InstId) -> bool {
    c.users(value).enumerate().all(|(seen, user)| seen < 64 && user == phi)
}

/// `phi(op(x, a), op(x, b))` as `op(x, phi(a, b))`.
pub(crate) fn merge_inputs(c: &mut Combiner, phi: InstId) -> Folded {
    let first = c.operands(phi).first()?.as_inst()?;
    let mut operation = bare_operation(c, first).filter(|it| it.opcode != Opcode::Call)?;
    let (mut flags, mut varying) = (Flags::all(), 0u64);
    for (value, _) in c.incoming(phi) {
        let input =
            value.as_inst().filter(|&it| bare_operation(c, it) == Some(operation) && is_only_for(c, it.into(), phi))?;
        let (ours, theirs) = (c.operands(first), c.operands(input));
        if ours.len() != theirs.len() || ours.len() > 64 {
            return None;
        }
        for index in (0..ours.len()).filter(|&index| ours[index] != theirs[index]) {
            varying |= u64::from(may_vary(c, first, index, [ours[index], theirs[index]]).then_some(true)?) << index;
        }
        flags &= c[input].flags;
    }
    operation.flags = flags;
    let source = c.operand(first, 0);
    let is_worse_width = operation.opcode.is_cast()
        && operation.ty.is_integer()
        && c.type_of(source).is_integer()
        && !c.should_change_width(c.width(phi), c.width(source));
    // Addresses within stack slots cost nothing where they are, and a phi of slots would keep them in memory.
    let is_slot = |(value, _): (Value, BlockId)| {
        c.matches(value, Opcode::Gep).is_some_and(|[base]| c.defined_by(base, Opcode::Alloca).is_some())
    };
    let limit = if operation.opcode == Opcode::InsertValue { 2 } else { 1 };
    if varying.count_ones() > limit || is_worse_width || c.incoming(phi).all(is_slot) {
        return None;
    }
    let block = c.block_of(phi);
    let position = c.first_insertion_point(block)?;
    let mut operands: Operands = c.operands(first).into();
    for (index, operand) in operands.iter_mut().enumerate() {
        if varying >> index & 1 == 1 {
            *operand = phi_of(c, phi, |c, value| value.as_inst().map(|input| c.operand(input, index)))?;
        } else if !c.dominators.value_dominates_block(c, *operand, block) {
            return None;
        }
    }
    replaced("merge-inputs", c.building_at(position, |c| c.insert(operation, &operands)))
}

/// A new phi beside `phi`, of what `map` makes of each input.
pub(crate) fn phi_of(
    c: &mut Combiner,
    phi: InstId,
    mut map: impl FnMut(&Combiner, Value) -> Option<Value>,
) -> Option<Value> {
    let incoming: SmallVec<[_; 4]> =
        c.incoming(phi).map(|(value, from)| map(c, value).zip(Some(from))).collect::<Option<_>>()?;
    let ty = c.type_of(incoming.first()?.0);
    Some(c.building_at(Position::Before(phi), |c| c.build(|b| b.phi(ty, &incoming))).into())
}

/// A phi of zero extensions and small constants is done in the narrow type.
pub(crate) fn narrow_extensions(c: &mut Combiner, phi: InstId) -> Folded {
    let extended = |c: &Combiner, value| c.matches(value, Opcode::ZExt).map(|[narrow]| narrow);
    let mut variables = c.incoming(phi).map(|entry| entry.0).filter(|value| !value.is_constant());
    let ty = c.type_of(extended(c, variables.next()?)?);
    // With one extension, the operation would go back through the phi.
    variables.next().and(c.incoming(phi).find(|entry| entry.0.is_constant()))?;
    drop(variables);
    let position = c.first_insertion_point(c.block_of(phi))?;
    let narrow = phi_of(c, phi, |c, value| match c.as_int(value) {
        Some(number) => {
            c.cx.scalar_width(ty)
                .filter(|&width| number.active_bits() <= width)
                .map(|width| c.constant(ty, number.zext_or_trunc(width)))
        }
        None => extended(c, value).filter(|&it| c.type_of(it) == ty && is_only_for(c, value, phi)),
    })?;
    let wide = c[phi].ty;
    replaced("narrow-phi", c.building_at(position, |c| c.cast(Opcode::ZExt, narrow, wide)))
}

/// A commutative operation on two selects or phis that only exchange the same two values needs neither.
pub(crate) fn skip_exchange(c: &mut Combiner, inst: InstId) -> Folded {
    let &[left, right, ..] = c.operands(inst) else { return None };
    let (left, right) = (left.as_inst()?, right.as_inst()?);
    let (first, second) = (c.operands(left), c.operands(right));
    let pair = match (c[left].opcode, c[right].opcode) {
        (Opcode::Select, Opcode::Select) if [first[0], first[2], first[1]] == second => [first[1], first[2]],
        (Opcode::Phi, Opcode::Phi) if c.block_of(left) == c.block_of(right) && first.len() == second.len() => {
            let (a, b) = (*first.first()?, second[0]);
            let exchanges =
                |(x, y): ((Value, BlockId), (Value, BlockId))| x.1 == y.1 && [[a, b], [b, a]].contains(&[x.0, y.0]);
            let is_available = |value| c.dominators.value_dominates_block(c, value, c.block_of(left));
            (c.incoming(left).zip(c.incoming(right)).all(exchanges) && is_available(a) && is_available(b))
                .then_some([a, b])?
        }
        _ => return None,
    };
    let commutes = c[inst].opcode.is_commutative() || c.intrinsic(c.cx, inst).is_some_and(|it| it.is_commutative());
    if !commutes || pair == [left, right].map(Value::from) {
        return None;
    }
    c.set_operand(inst, 0, pair[0]);
    c.set_operand(inst, 1, pair[1]);
    changed("skip-exchange")
}

/// Two induction variables of one loop, combined by the operation that steps them both, are one.
pub(crate) fn merge_recurrences(c: &mut Combiner, inst: InstId) -> Folded {
    let opcode = c[inst].opcode;
    let [first, second] = c.args(inst).map(|operand| {
        let update = c.defined_by(operand, opcode)?;
        let phi = c.defined_by(c.operand(update, 0), Opcode::Phi).filter(|&phi| c.has_one_use(phi))?;
        let recurrence =
            c.facts().recurrence(phi).filter(|it| it.update == update && c.uses(update).nth(2).is_none())?;
        let is_plain = |value| c.cx.as_splat_int(value).is_some();
        (is_plain(recurrence.start) && is_plain(recurrence.step)).then_some((phi, recurrence))
    });
    let ((phi, first), (other_phi, second)) = (first?, second?);
    let block = c.block_of(phi);
    if phi == other_phi
        || first.entry != second.entry
        || [other_phi, first.update, second.update].iter().any(|&it| c.block_of(it) != block)
    {
        return None;
    }
    let (start, step) = (c.binary(opcode, first.start, second.start), c.binary(opcode, first.step, second.step));
    let merged = phi_of(c, phi, |_, _| Some(start))?.as_inst()?;
    let position = c.first_insertion_point(block)?;
    let update = c.building_at(position, |c| c.binary(opcode, merged, step));
    c.set_operand(merged, if c.operand(phi, 0) == first.update { 0 } else { 2 }, update);
    replaced("merge-recurrences", update)
}
