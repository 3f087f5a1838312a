//! `willreturn`

use lapidary_ir::{AttrKind, InstId};
use lapidary_loops::all_cycles_are_bounded;

use super::{Memory, Suspects};
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// Every call of the function ends, by returning or by unwinding.
pub struct WillReturn(Option<Suspects>);

impl WillReturn {
    /// Whether the call `inst` is assumed to end.
    pub fn of_call(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> bool {
        let callee = query.program.exact_callee(&function.call(inst));
        !may_stall(function, inst) || callee.is_some_and(|callee| query.get::<Self>(Position::Function(callee)))
    }
}

impl AbstractAttribute for WillReturn {
    const NAME: &'static str = "willreturn";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let function = program.function(position.owner());
        match Suspects::start(program, position, AttrKind::WillReturn, |it| Self(Some(it)), may_stall) {
            Start::Settled(true) if !function.has_attribute(AttrKind::WillReturn) => Start::open(Self(None)),
            start => start,
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let function = query.program.function(position.owner());
        // Code that must make progress and has no way to show any can neither loop nor recur for ever. That says
        // nothing of its callees, which must end for reasons of their own.
        let must_end = function.has_attribute(AttrKind::MustProgress) && !query.get::<Memory>(position).any().writes();
        let ends = |query: &mut Query<'_>, callee: Position| {
            (must_end || !query.program.are_mutually_recursive(function.id, callee.owner()))
                && query.get::<Self>(callee)
        };
        self.0.as_ref().is_none_or(|suspects| suspects.are_cleared(query, position, ends))
            && (must_end
                || function.cyclic_blocks().iter().next().is_none()
                || all_cycles_are_bounded(function.cx, function.body))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::WillReturn);
    }
}

fn may_stall(function: &Function<'_>, inst: InstId) -> bool {
    let (cx, body) = (function.cx, function.body);
    match body.call(inst) {
        // What returns twice is a loop in disguise.
        Some(call) if call.has_function_attribute(cx, AttrKind::ReturnsTwice) => true,
        _ => !body.will_return(cx, inst) && !body.library_function(cx, inst).is_some_and(|it| it.always_returns()),
    }
}
