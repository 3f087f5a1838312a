//! Carrying out the requests of a stage.

mod attributes;
mod body;
mod sweep;

use lapidary_callsite::{CallIndex, Rewrite, rewrite_signatures};
use lapidary_ir::pass::{Counter, Report};
use lapidary_ir::{GlobalId, GlobalKind, Module, parallel};

use crate::Doomed;
use crate::manifest::Request;

const FUNCTIONS: Counter = Counter::new("NumFnDeleted", "Functions deleted");
const BLOCKS: Counter = Counter::new("NumBlocksDeleted", "Blocks deleted");
const INSTRUCTIONS: Counter = Counter::new("NumInstructionsDeleted", "Instructions deleted");
const VALUES: Counter = Counter::new("NumValuesReplaced", "Values replaced");
const PARAMS: Counter = Counter::new("NumArgumentsChanged", "Parameters removed or passed by value");

/// How much code changed.
#[derive(Default)]
pub(crate) struct Changes {
    pub all: usize,
    /// Deleted functions and blocks, and edits.
    pub structural: usize,
}

/// Carries out `requests`, which are listed by the index of their function.
pub(crate) fn apply(
    module: &mut Module,
    index: &CallIndex,
    mut requests: Vec<Vec<Request>>,
    report: &mut Report,
) -> Changes {
    attributes::write(module, &requests, report);

    let (mut doomed, mut rewrites) = (Vec::new(), Vec::new());
    for function in module.cx.functions() {
        let mut rewrite = None;
        for request in &requests[function.index()] {
            match request {
                Request::Delete(Doomed::Function(_)) if doomed.last() != Some(&function) => {
                    doomed.extend(Some(function).filter(|&it| can_be_poison(module, index, it)));
                }
                Request::ChangeParam(at, change) => {
                    let rewrite = rewrite.get_or_insert_with(|| Rewrite::new(&module.cx, function));
                    rewrite.params[*at as usize] = change.clone();
                    report.count(PARAMS, 1);
                }
                _ => {}
            }
        }
        if doomed.last() == Some(&function) {
            requests[function.index()].clear();
        } else {
            rewrites.extend(rewrite);
        }
    }

    let (cx, bodies) = module.split();
    let jobs = bodies.into_iter().map(|body| (std::mem::take(&mut requests[body.function().index()]), body));
    let jobs = jobs.filter(|(requests, _)| requests.iter().any(body::concerns));
    let mut changes = Changes { all: rewrites.len(), structural: doomed.len() };
    for counts in parallel::map(jobs, |(requests, body)| body::edit(cx, body, requests)) {
        report.count(BLOCKS, counts.blocks);
        report.count(INSTRUCTIONS, counts.instructions);
        report.count(VALUES, counts.values);
        changes.all += counts.instructions + counts.values;
        changes.structural += counts.blocks + counts.edits;
    }
    changes.all += changes.structural;
    rewrite_signatures(module, index, &rewrites);
    report.count(FUNCTIONS, doomed.len());
    module.erase_globals(&doomed);
    module.cx.settle();
    if let Some(remarks) = &mut report.remarks {
        remarks.retain(|remark| !module.cx[remark.function].is_erased());
    }
    changes
}

/// Whether poison is valid wherever `function` is named.
fn can_be_poison(module: &Module, index: &CallIndex, function: GlobalId) -> bool {
    index.references_to(function).iter().map(|reference| &module.cx[reference.holder]).all(|holder| {
        !matches!(holder.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_)) && !holder.has_reserved_name()
    })
}
