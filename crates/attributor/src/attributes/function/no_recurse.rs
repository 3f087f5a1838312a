//! `norecurse`

use lapidary_callsite::strongly_connected_components;
use lapidary_ir::{AttrKind, GlobalId, IdSet, InstId};

use crate::{AbstractAttribute, Function, Manifest, Position, Program, Start};

/// The function lies on no cycle of calls.
pub struct NoRecurse;

impl AbstractAttribute for NoRecurse {
    const NAME: &'static str = "norecurse";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Start::Settled(!program.may_recurse.get_or_init(|| on_cycles(program)).contains(position.owner()))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoRecurse);
    }
}

/// The functions on a cycle of the call graph, in which one more node stands for all unknown code: unknown calls lead
/// to it, and it leads to all that unknown code can call. No cycle passes through a function marked `norecurse`.
fn on_cycles(program: &Program<'_>) -> IdSet<GlobalId> {
    let (cx, graph, unknown) = (program.cx, program.call_graph(), program.cx.global_capacity());
    let mut successors = vec![Vec::new(); unknown + 1];
    for &id in graph.functions() {
        let attributes = cx[id].attributes().function(cx);
        let Some(function) = program.definition(id) else {
            let stays_outside = attributes.has_any(cx, &[AttrKind::NoCallback, AttrKind::NoRecurse]);
            successors[id.index()].extend((!stays_outside).then_some(unknown));
            continue;
        };
        if attributes.has(cx, AttrKind::NoRecurse) {
            continue;
        }
        let edges = graph.edges(id).iter().filter(|edge| !edge.inst.is_some_and(|inst| stays_outside(function, inst)));
        successors[id.index()].extend(edges.map(|edge| edge.callee.map_or(unknown, GlobalId::index)));
        successors[id.index()].extend((!function.is_exact).then_some(unknown));
        if !cx[id].linkage.is_local() || program.index.is_address_taken(id) {
            successors[unknown].push(id.index());
        }
    }
    let components = strongly_connected_components(unknown + 1, |node| successors[node].iter().copied());
    let cycles = components.into_iter().filter(|it| it.len() > 1 || successors[it[0]].contains(&it[0]));
    cycles.flatten().map(GlobalId::from_index).collect()
}

/// Whether the call `inst` runs no function of this module.
fn stays_outside(function: &Function<'_>, inst: InstId) -> bool {
    let (cx, call) = (function.cx, function.call(inst));
    call.function(cx).is_some_and(|callee| cx[callee].is_declaration())
        && (call.has_function_attribute(cx, AttrKind::NoCallback)
            || function.body.library_function(cx, inst).is_some_and(|known| known.always_returns()))
}
