//! `noreturn`

use lapidary_ir::{AttrKind, IdSet, InstId, Opcode};

use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// No `ret` of the function ever runs: every path to one passes a call that does not return.
///
/// It does not ask which branches are taken, which would tie the liveness of all functions into one cycle.
pub struct NoReturn;

impl NoReturn {
    /// Whether the call `inst` is assumed never to return.
    pub fn of_call(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> bool {
        let call = function.call(inst);
        call.has_function_attribute(function.cx, AttrKind::NoReturn)
            || query.program.exact_callee(&call).is_some_and(|callee| query.get::<Self>(Position::Function(callee)))
    }
}

impl AbstractAttribute for NoReturn {
    const NAME: &'static str = "noreturn";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let function = program.function(position.owner());
        let is_stated = function.has_attribute(AttrKind::NoReturn);
        if is_stated || !function.is_exact {
            Start::Settled(is_stated)
        } else {
            Start::Open(Self, function.returns.is_empty())
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let function = query.program.function(position.owner());
        let body = function.body;
        let (mut seen, mut pending) = (IdSet::default(), vec![body.entry()]);
        while let Some(block) = pending.pop() {
            let stop =
                body.insts(block).find(|&inst| body[inst].opcode.is_call() && Self::of_call(query, function, inst));
            match stop.map(|stop| body[stop].opcode) {
                None if body.terminator(block).is_some_and(|last| body[last].opcode == Opcode::Ret) => return false,
                Some(Opcode::Call) => {}
                stop => pending.extend(
                    body.successors(block)
                        .skip(usize::from(stop == Some(Opcode::Invoke)))
                        .filter(|&it| seen.insert(it)),
                ),
            }
        }
        true
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoReturn);
    }
}
