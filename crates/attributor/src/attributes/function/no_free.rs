//! `nofree` on functions.

use lapidary_ir::{AllocKind, AttrKind, InstId, MemoryKind};

use super::{Memory, Suspects};
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// The function frees no memory.
pub struct NoFree(Suspects);

impl NoFree {
    /// Whether the call `inst` is assumed to free nothing.
    pub fn of_call(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> bool {
        let callee = query.program.exact_callee(&function.call(inst));
        !may_free(function, inst) || callee.is_some_and(|callee| query.get::<Self>(Position::Function(callee)))
    }
}

impl AbstractAttribute for NoFree {
    const NAME: &'static str = "nofree";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        // A deallocator ends the life of a block in the optimizer's eyes, whatever its body does.
        let kind = program.attributes(position).alloc_kind(program.cx);
        if kind.intersects(AllocKind::FREE | AllocKind::REALLOC) {
            return Start::nothing();
        }
        Suspects::start(program, position, AttrKind::NoFree, Self, may_free)
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        !query.get::<Memory>(position).any().writes()
            || self.0.are_cleared(query, position, |query, callee| query.get::<Self>(callee))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoFree);
    }
}

fn may_free(function: &Function<'_>, inst: InstId) -> bool {
    let (cx, body) = (function.cx, function.body);
    body.call(inst).is_some_and(|call| {
        let leaves_heap_alone = || {
            let effects = body.library_function(cx, inst).map(|known| known.memory());
            effects.is_some_and(|effects| !effects.get(MemoryKind::Inaccessible).writes())
        };
        !call.has_function_attribute(cx, AttrKind::NoFree)
            && call.memory_effects(cx).any().writes()
            && !leaves_heap_alone()
    })
}
