//! `nonnull`

use lapidary_ir::{AttrKind, AttrSet, Attribute, Context, Flags, InstId, Opcode, Type, Value};

use super::{Demand, ValueProperty};
use crate::{Function, Query};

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
        function.cx.is_poison(value) || function.facts_at(at).is_non_zero(value)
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
