//! Debug info. A fault here leaves the program's meaning intact, and is marked so.
//!
//! Every node is checked by itself in one flat, parallel sweep. Only if some node is faulty is the module walked, to
//! see whether anything refers to it.

/// The field of `$node`, which is of kind `$kind`, that text spells `$name`.
macro_rules! field {
    ($node:expr, $kind:ident $name:literal) => {
        $node.field(const { lapidary_ir::NodeKind::$kind.field_index($name).unwrap() })
    };
}

mod expressions;
mod nodes;
mod records;
mod scopes;
mod shapes;

use std::ops::Range;

use lapidary_ir::{AttachmentKind, Context, GlobalId, IdSet, Metadata, Module, NodeId, NodeKind, Value, parallel};
pub(crate) use scopes::Scopes;

use crate::error::{Check, Fault, Findings, Location};
use crate::memo::Memo;

fn children(cx: &Context, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
    cx[node].fields().iter().filter_map(|field| field.and_then(Metadata::as_node))
}

fn fault(message: &str) -> Fault {
    Fault::new(format_args!("{message}"), true)
}

/// The `DISubprogram` that describes `function`.
pub(crate) fn subprogram_of(cx: &Context, function: GlobalId) -> Option<NodeId> {
    cx[function].attachments.get(cx, AttachmentKind::DBG).filter(|&node| cx[node].kind == NodeKind::Subprogram)
}

pub(crate) fn check_nodes(cx: &Context, indices: Range<usize>, memo: &mut Memo, findings: &mut Findings) {
    for id in indices.map(NodeId::from_index) {
        if let Err(fault) = nodes::check(cx, &mut memo.scopes, id) {
            findings.suspects.push((id, fault));
        }
    }
}

/// Checks that no `DILocation` hides in an attachment, where cloning and inlining would not update it.
pub(crate) fn check_free_of_locations(cx: &Context, memo: &mut Memo, root: NodeId) -> Check {
    let (mut entered, mut next) = (smallvec::SmallVec::<[NodeId; 16]>::new(), 0);
    entered.extend(memo.without_locations.insert(root).then_some(root));
    while let Some(&node) = entered.get(next) {
        next += 1;
        if children(cx, node).any(|child| cx[child].kind == NodeKind::Location) {
            entered.into_iter().for_each(|node| _ = memo.without_locations.remove(node));
            return Err(fault("only `!dbg` and `!llvm.loop` can lead to a `DILocation`"));
        }
        // What debug info holds is checked as debug info.
        let tuples = children(cx, node).filter(|&child| cx[child].kind == NodeKind::Tuple);
        entered.extend(tuples.filter(|&child| memo.without_locations.insert(child)));
    }
    Ok(())
}

pub(crate) fn check_across_functions(module: &Module, findings: &mut Findings) {
    let cx = &module.cx;
    let mut described = IdSet::default();
    for function in module.bodies().map(|body| body.function()) {
        if subprogram_of(cx, function).is_some_and(|subprogram| !described.insert(subprogram)) {
            findings.note(Location::Global(function), Err(fault("a `DISubprogram` can describe only one function")));
        }
    }
    check_assignments(cx, findings);
    if !findings.suspects.is_empty() {
        let used = used_nodes(module);
        for (node, fault) in std::mem::take(&mut findings.suspects).into_iter().filter(|it| used.contains(it.0)) {
            findings.note(Location::Node(node), Err(fault));
        }
    }
}

fn check_assignments(cx: &Context, findings: &mut Findings) {
    const SEVERAL: u32 = u32::MAX;
    if findings.assignments.is_empty() {
        return;
    }
    // Zero is no function, which lets the allocator hand out untouched pages.
    let number = |function: GlobalId| function.index() as u32 + 1;
    let mut owners = vec![0; cx.node_count()];
    for &(id, function) in &findings.assignments {
        let owner = &mut owners[id.index()];
        *owner = if [0, number(function)].contains(owner) { number(function) } else { SEVERAL };
    }
    let is_stray = |&&(id, function): &&(NodeId, GlobalId)| ![0, number(function)].contains(&owners[id.index()]);
    if let Some(&(_, function)) = findings.assignment_records.iter().find(is_stray) {
        findings
            .note(Location::Global(function), Err(fault("`#dbg_assign` describes an instruction of another function")));
    }
}

/// The nodes that code or named metadata leads to.
fn used_nodes(module: &Module) -> IdSet<NodeId> {
    let cx = &module.cx;
    let in_bodies = parallel::map(module.bodies(), |body| {
        let mut roots = Vec::new();
        for inst in body.all_insts() {
            roots.extend(body.location(inst));
            roots.extend(body.attachments(inst).entries(cx).iter().map(|entry| entry.1));
            roots.extend(body.operands(inst).iter().copied().filter_map(Value::as_node));
            for record in body.records_before(inst).map(|record| &body[record]) {
                roots.extend([record.variable, record.location].into_iter().chain(record.expression));
                roots.extend(record.assignment.iter().flat_map(|it| [it.id, it.expression]));
            }
        }
        roots
    });
    let mut pending = in_bodies.concat();
    pending.extend(cx.named_metadata.iter().flat_map(|named| &named.nodes));
    for global in cx.globals().map(|global| &cx[global]) {
        // LLVM looks into no other attachment of a variable.
        let entries = global.attachments.entries(cx).iter();
        pending
            .extend(entries.filter(|it| it.0 == AttachmentKind::DBG || global.as_variable().is_none()).map(|it| it.1));
    }
    let mut used = IdSet::default();
    while let Some(node) = pending.pop() {
        if used.insert(node) {
            pending.extend(children(cx, node));
        }
    }
    used
}
