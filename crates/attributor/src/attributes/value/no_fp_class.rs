//! `nofpclass`

use lapidary_ir::{AttrSet, Attribute, Context, Flags, FloatClasses, InstId, Type, Value};

use super::ValueProperty;
use crate::{Function, Query};

/// The number belongs to one of some classes, unless it is poison.
pub struct NoFpClass;

impl ValueProperty for NoFpClass {
    const NAME: &'static str = "nofpclass";
    type Fact = FloatClasses;

    fn applies_to(cx: &Context, ty: Type) -> bool {
        cx.scalar_type(ty).is_float()
    }

    fn stated(cx: &Context, attributes: AttrSet) -> FloatClasses {
        !attributes.no_float_classes(cx)
    }

    fn local(function: &Function<'_>, value: Value, at: InstId) -> FloatClasses {
        function.facts_at(at).float_class(value).classes
    }

    fn attribute(&possible: &FloatClasses) -> Option<Attribute> {
        Some((!possible).into())
    }

    fn transfer(_: &mut Query<'_>, function: &Function<'_>, inst: InstId, possible: FloatClasses) -> FloatClasses {
        let may_flip_zero = function.body[inst].flags.contains(Flags::NSZ) && possible.intersects(FloatClasses::ZERO);
        if may_flip_zero { possible | FloatClasses::ZERO } else { possible }
    }
}
