//! `nounwind`

use lapidary_ir::{AttrKind, Detail, InstId, Opcode};

use super::Suspects;
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// No exception leaves the function.
pub struct NoUnwind(Suspects);

impl NoUnwind {
    /// Whether no exception is assumed to leave the callee of `inst`.
    pub fn of_call(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> bool {
        let callee = query.program.exact_callee(&function.call(inst));
        is_stated(function, inst) || callee.is_some_and(|callee| query.get::<Self>(Position::Function(callee)))
    }
}

impl AbstractAttribute for NoUnwind {
    const NAME: &'static str = "nounwind";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Suspects::start(program, position, AttrKind::NoUnwind, Self, |function, inst| {
            match function.body[inst].opcode {
                Opcode::Call | Opcode::CallBr => !is_stated(function, inst),
                Opcode::Invoke => !is_stated(function, inst) && !catches_all(function, inst),
                _ => function.body.may_throw(function.cx, inst),
            }
        })
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        self.0.are_cleared(query, position, |query, callee| query.get::<Self>(callee))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoUnwind);
    }
}

fn is_stated(function: &Function<'_>, inst: InstId) -> bool {
    function.call(inst).has_function_attribute(function.cx, AttrKind::NoUnwind)
        || function.body.library_function(function.cx, inst).is_some_and(|known| known.always_returns())
}

/// The search for a handler passes over a cleanup, and then needs the unwind tables of the callers.
fn catches_all(function: &Function<'_>, invoke: InstId) -> bool {
    let body = function.body;
    let pad = body.destinations(invoke).nth(1).and_then(|block| body.first_non_phi(block));
    pad.is_some_and(|pad| body[pad].detail == Detail::LandingPad { cleanup: false })
        && !body.may_throw(function.cx, invoke)
}
