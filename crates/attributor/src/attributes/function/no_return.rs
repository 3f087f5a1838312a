//! `noreturn`

use lapidary_ir::AttrKind;

use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// No `ret` of the function ever runs.
pub struct NoReturn;

impl AbstractAttribute for NoReturn {
    const NAME: &'static str = "noreturn";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let function = program.function(position.owner());
        let is_stated = function.has_attribute(AttrKind::NoReturn);
        if is_stated || !function.is_exact { Start::Settled(is_stated) } else { Start::open(Self) }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let function = query.program.function(position.owner());
        function.returns.iter().all(|&ret| query.is_dead(function.id, ret))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoReturn);
    }
}
