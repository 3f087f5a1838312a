//! The call graph.

use lapidary_ir::{AttrKind, GlobalId, IdMap, IdSet, InstId, Module, parallel};

use crate::{CallIndex, Callback, ReferenceKind, strongly_connected_components};

/// One way in which a function calls another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The function that is called; `None` for an unknown one.
    pub callee: Option<GlobalId>,
    /// The call; `None` for one that a broker or a declared function makes out of sight.
    pub inst: Option<InstId>,
}

/// The functions of a module, with an edge for each call.
#[derive(Clone, Debug)]
pub struct CallGraph {
    functions: Vec<GlobalId>,
    edges: IdMap<GlobalId, Vec<Edge>>,
    entries: IdSet<GlobalId>,
}

impl CallGraph {
    /// The graph of `module`, which `index` describes.
    pub fn new(module: &Module, index: &CallIndex) -> Self {
        let functions: Vec<_> = module.cx.functions().collect();
        let mut edges = IdMap::default();
        let found = parallel::map(&functions, |&function| edges_from(module, index, function));
        for (&function, found) in functions.iter().zip(found) {
            edges[function] = found;
        }
        let escapes = |function| {
            let mut kinds = index.references_to(function).iter().map(|reference| reference.kind);
            kinds.any(|kind| {
                !matches!(kind, ReferenceKind::Call | ReferenceKind::Callback | ReferenceKind::BlockAddress)
            })
        };
        let entries =
            functions.iter().copied().filter(|&it| !module.cx[it].linkage.is_local() || escapes(it)).collect();
        Self { functions, edges, entries }
    }

    /// The functions, declared or defined, in module order.
    pub fn functions(&self) -> &[GlobalId] {
        &self.functions
    }

    /// The calls that `function` makes, in order.
    pub fn edges(&self, function: GlobalId) -> &[Edge] {
        &self.edges[function]
    }

    /// The known functions that `function` calls, once for each call.
    pub fn callees(&self, function: GlobalId) -> impl Iterator<Item = GlobalId> {
        self.edges(function).iter().filter_map(|edge| edge.callee)
    }

    /// Whether an unknown caller may call `function`: it is visible outside, or its address escapes.
    pub fn is_entry(&self, function: GlobalId) -> bool {
        self.entries.contains(function)
    }

    /// The groups of functions that call each other by known edges, callees before callers.
    pub fn bottom_up(&self) -> Vec<Vec<GlobalId>> {
        let mut numbers = IdMap::default();
        for (number, &function) in self.functions.iter().enumerate() {
            numbers[function] = number;
        }
        let successors = |number: usize| self.callees(self.functions[number]).map(|callee| numbers[callee]);
        let components = strongly_connected_components(self.functions.len(), successors);
        components.into_iter().map(|members| members.into_iter().map(|at| self.functions[at]).collect()).collect()
    }
}

fn edges_from(module: &Module, index: &CallIndex, function: GlobalId) -> Vec<Edge> {
    let cx = &module.cx;
    let Some(body) = module.body(function) else {
        let calls_back = !cx[function].attributes().function(cx).has(cx, AttrKind::NoCallback);
        return Vec::from_iter(calls_back.then_some(Edge { callee: None, inst: None }));
    };
    let mut edges = Vec::new();
    for call in index.calls_in(function).iter().filter_map(|&inst| body.call(inst)) {
        let callee = call.function(cx);
        edges.push(Edge { callee, inst: Some(call.inst) });
        let callbacks = callee.into_iter().flat_map(|broker| Callback::of(cx, broker));
        let targets = callbacks.filter_map(|callback| call.args.get(callback.callee)?.as_global());
        edges.extend(
            targets.filter(|&it| cx[it].as_function().is_some()).map(|it| Edge { callee: Some(it), inst: None }),
        );
    }
    edges
}
