//! Addresses as integers: differences of pointers, and offsets from what was an integer.

use lapidary_ir::{Flags, InstId, Opcode, Value};

use crate::{Combiner, Folded, replaced};

impl Combiner<'_> {
    /// The pointer that `value` is the address of, by `ptrtoint` or `ptrtoaddr`.
    pub(super) fn address_source(&self, value: Value) -> Option<Value> {
        let is_address = |opcode| matches!(opcode, Opcode::PtrToInt | Opcode::PtrToAddr);
        match value.as_inst() {
            Some(inst) => is_address(self[inst].opcode).then(|| self.operand(inst, 0)),
            None => self.cx.as_expr(value).filter(|expr| is_address(expr.opcode)).map(|expr| expr.operands[0].into()),
        }
    }

    /// Whether all bits of `pointer` are its address, and stay so.
    pub(super) fn is_plain_address(&self, pointer: Value) -> bool {
        let (layout, space) = (self.cx.data_layout(), self.cx.scalar_type(self.type_of(pointer)).address_space());
        space.is_some_and(|it| !layout.is_non_integral(it) && layout.pointer_bits(it) == layout.index_bits(it))
    }
}

/// The pointers whose addresses, perhaps truncated, `sub` subtracts.
fn subtracted_pointers(c: &Combiner, sub: InstId) -> Option<[Value; 2]> {
    let source = |value| c.address_source(c.matches(value, Opcode::Trunc).map_or(value, |[wide]| wide));
    let [left, right] = [source(c.operand(sub, 0))?, source(c.operand(sub, 1))?];
    let fits = c.type_of(left) == c.type_of(right)
        && c[sub].ty.int_width()? <= c.cx.index_type(c.type_of(left)).int_width()?;
    fits.then_some([left, right])
}

/// Two pointers at constant offsets from one.
pub(crate) fn simplify_difference(c: &mut Combiner, sub: InstId) -> Folded {
    let [left, right] = subtracted_pointers(c, sub)?.map(|pointer| c.facts().strip_constant_offsets(pointer, false));
    (left.0 == right.0).then(|| replaced("pointer-distance", c.int(c[sub].ty, left.1.wrapping_sub(right.1))))?
}

/// The difference of two pointers with a common base is that of their offsets.
pub(crate) fn fold_difference(c: &mut Combiner, sub: InstId) -> Folded {
    let pointers = subtracted_pointers(c, sub)?;
    let [left, right] = c.paths_from_common_base(pointers)?;
    (left.variable_steps(c) + right.variable_steps(c) <= 3).then_some(())?;
    let ty = c.cx.index_type(c.type_of(pointers[0]));
    let mut distance = left.offset(c, ty);
    if !right.is_empty() {
        let (subtrahend, shared) = (right.offset(c, ty), left.flags & right.flags);
        let mut flags = if c[sub].ty == ty { shared & c[sub].flags & Flags::NUW } else { Flags::empty() };
        flags.set(Flags::NSW, shared.contains(Flags::INBOUNDS));
        distance = c.binary_with(Opcode::Sub, flags, distance, subtrahend);
    }
    replaced("pointer-difference", c.resize(distance, c[sub].ty, true))
}

/// The address of `p + n + (x - p)` is `x + n`.
fn cancel_base(c: &mut Combiner, gep: InstId) -> Option<Value> {
    let &[base, index] = c.operands(gep) else { return None };
    let [address, origin] = c.matches(index, Opcode::Sub)?;
    let ty = c.type_of(index);
    let fits =
        c[gep].source_type()? == lapidary_ir::Type::I8 && c.is_plain_address(base) && ty == c.cx.index_type(c[gep].ty);
    let [(start, ahead), (other, behind)] =
        [base, c.address_source(origin)?].map(|it| c.facts().strip_constant_offsets(it, false));
    (fits && start == other).then(|| c.binary(Opcode::Add, address, c.int(ty, ahead.wrapping_sub(behind))))
}

/// The address of a step from null or from an integer is a sum.
pub(crate) fn fold_address_of_gep(c: &mut Combiner, cast: InstId) -> Folded {
    let pointer = c.operand(cast, 0);
    let gep = c.defined_by(pointer, Opcode::Gep)?;
    if let Some(address) = c.attempt(|c| cancel_base(c, gep)) {
        return replaced("address-of-gep", c.resize(address, c[cast].ty, false));
    }
    let mut base = pointer;
    for _ in 0..4 {
        let Some(gep) = c.gep(base).filter(|_| base.is_constant() || c.has_one_use(base)) else { break };
        base = gep.base;
    }
    let ty = c.cx.index_type(c.type_of(pointer));
    let start = match c.matches(base, Opcode::IntToPtr) {
        Some([number]) if c.has_one_use(base) => c.resize(number, ty, false),
        _ if c.cx.is_zero(base) => c.int(ty, 0),
        _ => return None,
    };
    (c.is_plain_address(pointer) && base != pointer).then_some(())?;
    let [path, _] = c.paths_from_common_base([pointer, base])?;
    let offset = path.offset(c, ty);
    let address = c.binary_with(Opcode::Add, path.flags & Flags::NUW, start, offset);
    replaced("address-of-gep", c.resize(address, c[cast].ty, false))
}

/// `inttoptr (ptrtoint p + n)` is a step from `p`, where only its address is used.
pub(crate) fn fold_pointer_of_sum(c: &mut Combiner, cast: InstId) -> Folded {
    let sum = c.operand(cast, 0);
    let [a, b] = c.matches(sum, Opcode::Add).filter(|_| c.has_one_use(sum))?;
    let (base, offset) =
        [(a, b), (b, a)].into_iter().find_map(|(address, offset)| Some((c.address_source(address)?, offset)))?;
    let only_compares = |user: InstId| matches!(c[user].opcode, Opcode::ICmp | Opcode::PtrToInt);
    let fits = c[cast].ty.is_pointer()
        && c.type_of(base) == c[cast].ty
        && c.is_plain_address(base)
        && c.type_of(offset) == c.cx.index_type(c[cast].ty)
        && c.users(cast).enumerate().all(|(seen, user)| seen < 16 && only_compares(user));
    fits.then(|| replaced("pointer-of-sum", c.step(Flags::empty(), lapidary_ir::Type::I8, base, offset)))?
}
