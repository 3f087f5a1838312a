//! What one body needs from the module's tables.

use std::hash::BuildHasher;

use lapidary_ir::{
    AttachmentKind, AttrList, Body, Constant, Context, Detail, InstId, Metadata, NodeId, Opcode, Symbol, Type, Value,
    ValueKind,
};
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Type(Type),
    /// An operand of an instruction.
    Constant(Constant),
    Metadata(Metadata),
    Attributes(AttrList),
    Kind(AttachmentKind),
    BundleTag(Symbol),
    SyncScope(Symbol),
}

const RECENT: usize = 256;

struct Survey<'a> {
    cx: &'a Context,
    needs: Vec<Need>,
    /// Drops most repeats. Which ones get through depends on handles, but only first mentions count.
    recent: [Option<Need>; RECENT],
}

/// The operands of `inst` that are values in the file: all but the indices of `extractvalue` and `insertvalue`.
#[inline]
pub(super) fn value_operands(body: &Body, inst: InstId) -> &[Value] {
    let operands = body.operands(inst);
    match body[inst].opcode {
        Opcode::ExtractValue => &operands[..operands.len().min(1)],
        Opcode::InsertValue => &operands[..operands.len().min(2)],
        _ => operands,
    }
}

/// What an operand of type `metadata` holds: a node, a string or a bare value.
pub(super) fn unwrapped(cx: &Context, body: &Body, operand: Value) -> Value {
    match operand.kind() {
        ValueKind::Wrapped(handle) => body.tracked(handle).unwrap_or_else(|| cx.tuple(&[]).into()),
        _ => operand,
    }
}

/// All that `body` needs, in the order of first mention.
pub(super) fn needs(cx: &Context, body: &Body) -> Vec<Need> {
    let mut survey = Survey { cx, needs: Vec::new(), recent: [None; RECENT] };
    survey.attachments(cx[body.function()].attachments);
    let mut location = None;
    body.all_insts().for_each(|inst| {
        survey.inst(body, inst);
        if body.location(inst) != location {
            location = body.location(inst);
            // The location itself is stored in place.
            let references = location.into_iter().flat_map(|location| cx[location].fields());
            references.filter_map(|field| (*field)?.as_node()).for_each(|node| survey.node(node));
        }
        for record in body.records_before(inst).map(|record| &body[record]) {
            let assigned = record.assignment.iter().flat_map(|it| [it.id, it.expression]);
            let nodes = [record.location, record.variable].into_iter().chain(record.expression).chain(assigned);
            nodes.for_each(|node| survey.node(node));
            record.all_values().for_each(|value| survey.bare_metadata(value));
        }
    });
    survey.needs
}

impl Survey<'_> {
    #[inline(always)]
    fn note(&mut self, need: Need) {
        let slot = &mut self.recent[FxBuildHasher.hash_one(need) as usize % RECENT];
        if *slot != Some(need) {
            *slot = Some(need);
            self.needs.push(need);
        }
    }

    fn node(&mut self, node: NodeId) {
        self.note(Need::Metadata(node.into()));
    }

    fn bare_metadata(&mut self, value: Value) {
        if let Some(metadata) = value.as_metadata() {
            self.note(Need::Metadata(metadata));
        }
    }

    #[inline]
    fn attachments(&mut self, attachments: lapidary_ir::Attachments) {
        for &(kind, node) in attachments.entries(self.cx) {
            self.note(Need::Kind(kind));
            self.node(node);
        }
    }

    #[inline]
    fn inst(&mut self, body: &Body, inst: InstId) {
        self.note(Need::Type(body[inst].ty));
        for &operand in value_operands(body, inst) {
            match operand.as_constant() {
                _ if operand.is_local() || operand.as_global().is_some() => {}
                Some(constant) => self.note(Need::Constant(constant)),
                None => self.bare_metadata(unwrapped(self.cx, body, operand)),
            }
        }
        match body[inst].detail {
            Detail::Gep(ty) => self.note(Need::Type(ty)),
            Detail::Alloca(alloca) => self.note(Need::Type(alloca.ty)),
            Detail::Call(info) => {
                self.note(Need::Type(info.function_type));
                self.note(Need::Attributes(info.attributes));
                body.bundle_spans(inst).iter().for_each(|span| self.note(Need::BundleTag(span.tag)));
            }
            _ => {
                if let Some(scope) = body[inst].access().and_then(|access| access.scope) {
                    self.note(Need::SyncScope(scope));
                }
            }
        }
        self.attachments(body.attachments(inst));
    }
}
