//! `nofree` on a parameter whose callers pass only what cannot be freed.

use lapidary_alias::{is_null_valid, underlying_object};
use lapidary_ir::{AttrKind, AttrSet, Attribute, Context, InstId, Opcode, Type, Value};

use super::ValueProperty;
use crate::{Function, Position, Program, Site};

/// Nothing is freed through the pointer while its function runs: it is null, points at the stack or a global, or comes
/// from a parameter that says so.
pub struct NeverFreed;

impl ValueProperty for NeverFreed {
    const NAME: &'static str = "nofree";
    type Fact = bool;

    fn applies_to(_: &Context, ty: Type) -> bool {
        ty.is_pointer()
    }

    fn stated(cx: &Context, attributes: AttrSet) -> bool {
        attributes.has_any(cx, &[AttrKind::NoFree, AttrKind::ByVal, AttrKind::ReadOnly, AttrKind::ReadNone])
    }

    fn local(function: &Function<'_>, value: Value, _: InstId) -> bool {
        let (cx, object) = (function.cx, underlying_object(function.cx, function.body, value));
        object.as_global().is_some()
            || cx.is_undef_or_poison(object)
            || (cx.is_zero(value) && !is_null_valid(cx, function.body, value))
            || function.body.defined_by(object, Opcode::Alloca).is_some()
    }

    fn attribute(_: &bool) -> Option<Attribute> {
        Some(AttrKind::NoFree.into())
    }

    fn inputs(function: &Function<'_>, inst: InstId) -> usize {
        usize::from(function.body[inst].opcode == Opcode::Gep)
    }

    fn admits(program: &Program<'_>, position: Position) -> bool {
        matches!(position, Position::Param(..))
            && !program.attributes(position).has(program.cx, AttrKind::AllocatedPointer)
    }

    /// A callback may outlast the function that the promise was about.
    fn crosses(_: &Program<'_>, _: Position, site: Option<&Site>, _: Value) -> bool {
        site.is_some_and(|site| site.callback.is_none())
    }
}
