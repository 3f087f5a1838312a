//! Demanded classes: a float that is returned or passed under `nofpclass` is poison in the other classes anyway.

use lapidary_ir::Opcode::*;
use lapidary_ir::{Flags, FloatClasses as C, InstId, Intrinsic as I, Position};
use lapidary_value_facts::float::{before_abs, either_sign, negated};

use super::{Found, MAX_DEPTH, Walk, apply, finish};
use crate::combiner::tree::{Def::*, t};
use crate::floats::classes::sole_member;
use crate::{Combiner, Folded};

pub(crate) fn simplify_returned(c: &mut Combiner, inst: InstId) -> Folded {
    c.format(*c.operands(inst).first()?)?;
    let excluded = c.cx[c.function()].attributes().result(c.cx).no_float_classes(c.cx);
    (!excluded.is_empty()).then_some(())?;
    finish("demanded-classes", demand(c, inst, 0, !excluded, 0))
}

fn demand(c: &mut Combiner, user: InstId, index: usize, demanded: C, depth: u32) -> Walk<C> {
    let value = c.operand(user, index);
    let possible = c.facts().float_class(value).classes & demanded;
    let walk = match (sole_member(c, possible, c.type_of(value)), value.as_inst()) {
        (Some(constant), _) if constant != value => Err(Found::Value(constant)),
        (_, Some(inst)) if depth < MAX_DEPTH && c.has_one_use(inst) => {
            walk(c, inst, demanded, depth + 1).map(|()| possible)
        }
        _ => Ok(possible),
    };
    apply(c, user, index, walk)
}

fn walk(c: &mut Combiner, inst: InstId, demanded: C, depth: u32) -> Walk<()> {
    let is_signed = |sign: C| !demanded.intersects(C::NAN | !sign);
    // Poison in an argument could break its attributes.
    if c[inst].call_info().is_some_and(|call| !call.attributes.is_empty()) {
        return Ok(());
    }
    match c.def(inst.into()) {
        Op(FNeg, _) => demand(c, inst, 0, negated(demanded), depth).map(drop),
        Intr(I::Fabs, _) => demand(c, inst, 0, before_abs(demanded), depth).map(drop),
        Intr(I::ArithmeticFence, _) => demand(c, inst, 0, demanded, depth).map(drop),
        Intr(I::Copysign, &[x, _]) if is_signed(C::POSITIVE) || is_signed(C::NEGATIVE) => {
            let (tree, ty) = (if is_signed(C::POSITIVE) { t(x).abs() } else { -t(x).abs() }, c[inst].ty);
            Err(Found::Value(c.building_at(Position::Before(inst), |c| c.emit(tree, ty, Flags::empty()))))
        }
        Intr(I::Copysign, _) => demand(c, inst, 0, either_sign(demanded), depth).map(drop),
        Op(Select, &[_, then, otherwise]) => {
            let arms =
                [(demand(c, inst, 1, demanded, depth)?, otherwise), (demand(c, inst, 2, demanded, depth)?, then)];
            arms.into_iter().find(|arm| arm.0.is_empty()).map_or(Ok(()), |(_, other)| Err(Found::Value(other)))
        }
        _ => Ok(()),
    }
}
