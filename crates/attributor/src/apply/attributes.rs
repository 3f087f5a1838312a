//! Writing attributes, and counting them by kind and position.

use std::collections::BTreeMap;

use lapidary_ir::pass::{Counter, Report};
use lapidary_ir::{AttrKind, AttrList, AttrSet, Context, InstId, Module, parallel};

use crate::Position;
use crate::manifest::Request;

pub(super) fn write(module: &mut Module, requests: &[Vec<Request>], report: &mut Report) {
    let mut counts = BTreeMap::<_, usize>::new();
    for request in requests.iter().flatten() {
        if let Request::Add(position, attribute) = request {
            *counts.entry((place(*position), attribute.kind())).or_default() += 1;
        }
    }
    for ((place, kind), count) in counts {
        let kind = kind.map_or("string", AttrKind::name);
        let (name, description) = (format!("NumIR{}_{kind}", place.0), format!("{} marked {kind}", place.1));
        report.count(Counter { name: name.into(), description: description.into() }, count);
    }

    let cx = &module.cx;
    let functions = cx.functions().filter(|function| !requests[function.index()].is_empty());
    let lists = parallel::map(functions, |function| {
        let own = requests[function.index()].iter().filter(|request| site(request) == Some(None));
        (function, edited(cx, cx[function].attributes(), own))
    });
    for (function, attributes) in lists {
        if let Some(function) = module.cx[function].as_function_mut() {
            function.attributes = attributes;
        }
    }
}

/// If `request` is about an attribute, the call that bears it, unless the function does.
pub(super) fn site(request: &Request) -> Option<Option<InstId>> {
    match request {
        Request::Add(position, _) | Request::Remove(position, _) => Some(position.inst()),
        _ => None,
    }
}

/// `list` with `requests` carried out.
pub(super) fn edited<'a>(cx: &Context, list: AttrList, requests: impl IntoIterator<Item = &'a Request>) -> AttrList {
    let mut sets: Vec<Option<Vec<_>>> = Vec::new();
    let old = |slot: usize| list.sets(cx).get(slot).copied().unwrap_or_default();
    for request in requests {
        let (Request::Add(position, _) | Request::Remove(position, _)) = request else { continue };
        let slot = match *position {
            Position::Param(_, index) | Position::Argument(_, _, index) => 2 + index as usize,
            Position::Result(_) | Position::CallResult(..) => 1,
            _ => 0,
        };
        sets.resize(sets.len().max(slot + 1).max(list.sets(cx).len()), None);
        let set = sets[slot].get_or_insert_with(|| old(slot).as_slice(cx).to_vec());
        match request {
            Request::Add(_, attribute) => set.push(attribute.clone()),
            Request::Remove(_, kind) => set.retain(|attribute| attribute.kind() != Some(*kind)),
            _ => {}
        }
    }
    if sets.is_empty() {
        return list;
    }
    let sets = sets.into_iter().enumerate().map(|(slot, set)| set.map_or(old(slot), |set| AttrSet::new(cx, set)));
    AttrList::from_sets(cx, &sets.collect::<Vec<_>>())
}

/// What the names of counters call a position, as LLVM's do, and what their descriptions do.
fn place(position: Position) -> (&'static str, &'static str) {
    match position {
        Position::Function(_) => ("Function", "Functions"),
        Position::Result(_) => ("FunctionReturn", "Results"),
        Position::Param(..) => ("Arguments", "Parameters"),
        Position::Call(..) => ("CS", "Calls"),
        Position::CallResult(..) => ("CSReturn", "Results of calls"),
        Position::Argument(..) => ("CSArguments", "Arguments"),
        Position::Value(..) => ("Floating", "Values"),
    }
}
