//! `returned`

use lapidary_ir::{AttrKind, Context, Opcode, Value};

use crate::attributes::Copies;
use crate::{AbstractAttribute, Function, Lattice, Manifest, Position, Program, Query, Start};

/// Which other value of its function a value always equals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Same {
    /// Any, since it is never computed.
    AsAny,
    /// This one.
    As(Value),
    /// None that is known.
    AsNone,
}

impl Lattice for Same {
    fn best() -> Self {
        Self::AsAny
    }

    fn worst() -> Self {
        Self::AsNone
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        match (*self, *other) {
            (Self::AsAny, same) | (same, Self::AsAny) => same,
            (first, second) if first == second => first,
            _ => Self::AsNone,
        }
    }
}

/// The function always returns one of its parameters.
pub struct Returned;

impl AbstractAttribute for Returned {
    const NAME: &'static str = "returned";
    type Fact = Same;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let has_candidate = !function.params_if_exact(|ty| ty == function.result_type()).is_empty();
        Vec::from_iter(has_candidate.then_some(Position::Result(function.id)))
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let (cx, function) = (program.cx, program.function(position.owner()));
        match cx[function.id].attributes().params(cx).iter().position(|set| set.has(cx, AttrKind::Returned)) {
            Some(index) => Start::Settled(Same::As(function.param(index as u32))),
            None if Self::seeds(function).is_empty() || returns_constant(function) => Start::nothing(),
            None => Start::open(Self),
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> Same {
        let (function, mut all) = (query.program.function(position.owner()), Same::AsAny);
        let is_plain =
            |value| matches!(function.position_of(value), Position::Param(_, at) if !function.is_passed_specially(at));
        let agree = query.all_returned_values(function.id, |query, value, _| {
            all = all.either(&Copies::original(query, function, value), function.cx);
            all == Same::AsAny || matches!(all, Same::As(value) if is_plain(value))
        });
        if agree { all } else { Same::AsNone }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, same: &Same) {
        let Same::As(param) = *same else { return };
        let param = manifest.program.function(position.owner()).position_of(param);
        if !manifest.program.attributes(param).has(manifest.program.cx, AttrKind::StructRet) {
            manifest.add_attribute(param, AttrKind::Returned);
        }
    }
}

/// Whether some path plainly returns a constant, which saves a closer look at most functions.
fn returns_constant(function: &Function<'_>) -> bool {
    let body = function.body;
    function.returns.iter().map(|&ret| body.operand(ret, 0)).any(|value| {
        let has_constant =
            |phi| body.incoming(phi).take(16).any(|(value, from)| value.is_constant() && function.reaches(from));
        value.is_constant() || body.defined_by(value, Opcode::Phi).is_some_and(has_constant)
    })
}
