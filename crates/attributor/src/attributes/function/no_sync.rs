//! `nosync`

use lapidary_alias::is_volatile_call;
use lapidary_ir::{AttrKind, Detail, InstId, Intrinsic, MemoryKind};

use super::{Memory, Suspects};
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// The function does not communicate with another thread.
pub struct NoSync(Suspects);

impl AbstractAttribute for NoSync {
    const NAME: &'static str = "nosync";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Suspects::start(program, position, AttrKind::NoSync, Self, may_synchronize)
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        // An ordered or volatile access counts as a write.
        let only_reads = !query.get::<Memory>(position).any().writes();
        (only_reads && !query.program.function(position.owner()).has_attribute(AttrKind::Convergent))
            || self.0.are_cleared(query, position, |query, callee| query.get::<Self>(callee))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoSync);
    }
}

fn may_synchronize(function: &Function<'_>, inst: InstId) -> bool {
    use Intrinsic::*;
    let (cx, body) = (function.cx, function.body);
    let Some(call) = body.call(inst) else {
        let fails_in_order = matches!(body[inst].detail, Detail::CmpXchg { failure, .. } if failure.synchronizes());
        return body[inst].access().is_some_and(|access| {
            let is_ordered = fails_in_order || access.ordering.is_some_and(|ordering| ordering.synchronizes());
            access.volatile || (is_ordered && access.scope.is_none_or(|scope| cx.bytes(scope) != b"singlethread"))
        });
    };
    if let Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline) = call.intrinsic(cx) {
        return is_volatile_call(cx, &call);
    }
    let is_plain_c = || {
        let effects = body.library_function(cx, inst).map(|known| known.memory());
        effects.is_some_and(|effects| !effects.get(MemoryKind::Inaccessible).writes())
    };
    let only_reads =
        || !call.memory_effects(cx).any().writes() && !call.has_function_attribute(cx, AttrKind::Convergent);
    !call.has_function_attribute(cx, AttrKind::NoSync) && !only_reads() && !is_plain_c()
}
