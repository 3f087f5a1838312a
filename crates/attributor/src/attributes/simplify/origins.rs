//! The objects that a pointer may point into.

use lapidary_ir::{Context, Opcode, Value};
use lapidary_value_facts::strip_constant_offsets;
use smallvec::SmallVec;

use super::Accesses;
use crate::{AbstractAttribute, Function, Lattice, Position, Program, Query, Stage, Start};

const MAX_ORIGINS: usize = 4;

/// A place in an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The [object](Accesses::object).
    pub object: Position,
    /// The offset into it.
    pub offset: i64,
}

/// All places that a pointer may point at, or `None` if they are not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OriginSet(pub Option<SmallVec<[Origin; 1]>>);

impl Lattice for OriginSet {
    fn best() -> Self {
        Self(Some(SmallVec::new()))
    }

    fn worst() -> Self {
        Self(None)
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        let (Some(first), Some(second)) = (&self.0, &other.0) else { return Self(None) };
        let all: SmallVec<_> = first.iter().chain(second.iter().filter(|it| !first.contains(it))).copied().collect();
        Self((all.len() <= MAX_ORIGINS).then_some(all))
    }
}

/// Where a parameter, phi or select points.
pub struct Origins;

impl Origins {
    /// Where `pointer` is assumed to point.
    pub fn of(query: &mut Query<'_>, function: &Function<'_>, pointer: Value) -> OriginSet {
        let body = function.body;
        let (base, offset) = strip_constant_offsets(function.cx, Some(body), pointer, false);
        if let Some(object) = Accesses::object(function, base) {
            return OriginSet(Some(SmallVec::from_buf([Origin { object, offset }])));
        }
        let merges = base.as_inst().is_some_and(|inst| matches!(body[inst].opcode, Opcode::Phi | Opcode::Select));
        let is_passed = base.as_param().is_some() && function.has_known_callers;
        if !merges && !is_passed {
            return OriginSet(None);
        }
        let moved = |origin: Origin| {
            Some(Origin { offset: origin.offset.checked_add(offset).filter(|it| (0..1 << 14).contains(it))?, ..origin })
        };
        OriginSet(
            query
                .get::<Self>(function.position_of(base))
                .0
                .and_then(|origins| origins.into_iter().map(moved).collect()),
        )
    }
}

impl AbstractAttribute for Origins {
    const NAME: &'static str = "origins";
    const STAGES: &'static [Stage] = &[];
    type Fact = OriginSet;

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let is_open = position.inst().is_some() || program.function(position.owner()).has_known_callers;
        if is_open { Start::open(Self) } else { Start::nothing() }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> OriginSet {
        let (program, function) = (query.program, query.program.function(position.owner()));
        let (body, mut all) = (function.body, OriginSet::best());
        let mut add = |query: &mut Query<'_>, function: &Function<'_>, pointer| {
            all = all.either(&Self::of(query, function, pointer), program.cx);
            all.0.is_some()
        };
        let is_complete = match (position, position.inst()) {
            (Position::Param(_, index), _) => program.call_sites(function.id).all(|site| {
                let caller = program.function(site.caller);
                let argument = program.argument(&site, function.id, index).filter(|_| site.callback.is_none());
                !caller.reaches(caller.body.block_of(site.inst))
                    || argument.is_some_and(|(_, it)| add(query, caller, it))
            }),
            (_, Some(phi)) if body[phi].opcode == Opcode::Phi => body.incoming(phi).all(|(pointer, from)| {
                query.is_edge_dead(function.id, from, body.block_of(phi)) || add(query, function, pointer)
            }),
            (_, select) => select.is_some_and(|it| body.operands(it)[1..].iter().all(|&arm| add(query, function, arm))),
        };
        if is_complete { all } else { OriginSet(None) }
    }
}
