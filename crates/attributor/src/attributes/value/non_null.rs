//! `nonnull`

use lapidary_ir::{AttrKind, AttrSet, Attribute, Context, Flags, InstId, Opcode, Type, Value};
use lapidary_value_facts::Facts;

use super::{Demand, ValueProperty};
use crate::{Function, Query};

/// How many uses of a pointer are searched for an access.
const MAX_USES: usize = 64;

/// The pointer is not null, unless it is poison.
pub struct NonNull;

impl ValueProperty for NonNull {
    const NAME: &'static str = "nonnull";
    type Fact = bool;

    fn applies_to(_: &Context, ty: Type) -> bool {
        ty.is_pointer()
    }

    fn stated(cx: &Context, attributes: AttrSet) -> bool {
        attributes.has(cx, AttrKind::NonNull)
    }

    fn local(function: &Function<'_>, value: Value, at: InstId) -> bool {
        function.cx.is_poison(value) || function.facts_at(at).is_non_zero(value) || was_accessed(function, value, at)
    }

    fn implied(function: &Function<'_>, param: Value) -> bool {
        Facts::new(function.cx, function.body).is_non_zero(param)
    }

    fn attribute(_: &bool) -> Option<Attribute> {
        Some(AttrKind::NonNull.into())
    }

    fn inputs(function: &Function<'_>, inst: InstId) -> usize {
        let operation = &function.body[inst];
        let stays_in_object = operation.flags.contains(Flags::INBOUNDS)
            && operation.ty == Type::PTR
            && !function.has_attribute(AttrKind::NullPointerIsValid);
        usize::from(operation.opcode == Opcode::Gep && (stays_in_object || operation.flags.contains(Flags::NUW)))
    }

    fn demanded(_: &mut Query<'_>, _: &Function<'_>, demand: Demand) -> bool {
        demand.non_null
    }
}

/// Whether a field of the object at `pointer` has been accessed whenever `at` runs.
fn was_accessed(function: &Function<'_>, pointer: Value, at: InstId) -> bool {
    let (body, facts) = (function.body, function.facts_at(at));
    let is_field = |&gep: &InstId| {
        body[gep].opcode == Opcode::Gep && body[gep].flags.contains(Flags::INBOUNDS) && body.operand(gep, 0) == pointer
    };
    let accesses = |field: InstId, user: InstId| {
        body.address(user) == Some(field.into())
            && body[user].access().is_some_and(|access| !access.volatile)
            && facts.runs_before(user, at)
    };
    let mut fields = body.users(pointer).take(MAX_USES).filter(is_field);
    !facts.is_null_valid(function.type_of(pointer))
        && fields.any(|field| body.users(field).take(2).any(|user| accesses(field, user)))
}
