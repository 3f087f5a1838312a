//! `nofree` on parameters.

use lapidary_ir::{AttrKind, CaptureComponents, Type, Use};

use super::{Captures, ParamAccess};
use crate::attributes::NoFree;
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// The function frees nothing through a parameter.
pub struct ParamNoFree;

impl ParamNoFree {
    /// Whether `operand` is assumed not to be freed by its user.
    pub fn of_use(query: &mut Query<'_>, function: &Function<'_>, Use { user, index }: Use) -> bool {
        let Some(call) = function.body.call(user) else { return true };
        let is_argument = index < call.args.len();
        let stated = [AttrKind::NoFree, AttrKind::ByVal, AttrKind::ReadOnly, AttrKind::ReadNone];
        index + 1 == function.body.operands(user).len()
            || (is_argument
                && call.param_attributes(function.cx, index).iter().any(|it| it.has_any(function.cx, &stated)))
            || NoFree::of_call(query, function, user)
            || (is_argument && query.program.receiving_param(&call, index).is_some_and(|it| query.get::<Self>(it)))
    }
}

impl AbstractAttribute for ParamNoFree {
    const NAME: &'static str = "nofree";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.params_if_exact(Type::is_pointer)
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let attributes = program.attributes(position);
        if attributes.has(program.cx, AttrKind::AllocatedPointer) {
            return Start::nothing();
        }
        Start::Open(Self, attributes.has(program.cx, AttrKind::NoFree))
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let function = query.program.function(position.owner());
        // Freeing counts as a write.
        query.get::<NoFree>(Position::Function(function.id)) || !query.get::<ParamAccess>(position).writes() || {
            let keeps = |query: &mut Query<'_>, operand, _: &mut _| Self::of_use(query, function, operand);
            !Captures::walk(query, function, function.value_at(position), keeps)
                .other
                .contains(CaptureComponents::PROVENANCE)
        }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoFree);
    }
}
