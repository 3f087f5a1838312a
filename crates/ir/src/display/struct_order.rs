//! Which named structs a module uses, in the order in which LLVM comes upon them.

use rustc_hash::FxHashSet;

use super::numbering::unwrapped;
use crate::{
    AttrKind, AttrList, Attribute, Body, Constant, Context, Detail, GlobalId, IdSet, InstId, NodeId, Type, Value,
    ValueKind,
};

/// Something that may have a named struct in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Type(Type),
    Constant(Constant),
    Attributes(AttrList),
    Node(NodeId),
}

/// What one body mentions, in order.
#[derive(Default)]
pub(super) struct Mentions(Vec<Mention>);

#[inline(always)]
pub(super) fn may_name_struct(cx: &Context, constant: Constant) -> bool {
    constant.stored_index().is_some()
        && constant != Constant::NULL
        && (cx.type_of(constant).is_compound() || cx.constant_operands(constant).next().is_some())
}

impl Mentions {
    #[inline]
    fn note(&mut self, mention: Mention) {
        if self.0.last() != Some(&mention) {
            self.0.push(mention);
        }
    }

    #[inline]
    fn note_type(&mut self, ty: Type) {
        if ty.is_compound() {
            self.note(Mention::Type(ty));
        }
    }

    #[inline]
    fn note_value(&mut self, cx: &Context, value: Option<Value>, with_nodes: bool) {
        match value.map(Value::kind) {
            Some(ValueKind::Constant(constant)) if may_name_struct(cx, constant) => {
                self.note(Mention::Constant(constant))
            }
            Some(ValueKind::Node(node)) if with_nodes => self.note(Mention::Node(node)),
            _ => {}
        }
    }

    /// Notes what `inst` mentions. Nodes seldom lead to a struct, so they are noted only `with_nodes`.
    #[inline(always)]
    pub(super) fn note_inst(&mut self, cx: &Context, body: &Body, inst: InstId, with_nodes: bool) {
        self.note_type(body[inst].ty);
        for &operand in body.operands(inst) {
            if !operand.is_local() && operand.as_small_int().is_none() {
                self.note_value(cx, unwrapped(body, operand), with_nodes);
            }
        }
        match body[inst].detail {
            Detail::Gep(ty) => self.note_type(ty),
            Detail::Alloca(alloca) => self.note_type(alloca.ty),
            Detail::Call(info) if has_types(cx, info.attributes) => self.note(Mention::Attributes(info.attributes)),
            _ => {}
        }
        if with_nodes {
            body.attachments(inst).entries(cx).iter().for_each(|&(_, node)| self.note(Mention::Node(node)));
        }
        for record in body.records_before(inst) {
            body[record].all_values().for_each(|value| self.note_value(cx, Some(value), with_nodes));
        }
    }

    /// All that `body` mentions, nodes included.
    pub(super) fn with_nodes(cx: &Context, body: &Body) -> Self {
        let mut mentions = Self::default();
        body.all_insts().for_each(|inst| mentions.note_inst(cx, body, inst, true));
        mentions
    }
}

fn has_types(cx: &Context, list: AttrList) -> bool {
    use AttrKind::*;
    list.sets(cx).iter().any(|set| set.has_any(cx, &[ByRef, ByVal, ElementType, InAlloca, Preallocated, StructRet]))
}

struct Finder<'a> {
    cx: &'a Context,
    enters_nodes: bool,
    found: Vec<Type>,
    seen: FxHashSet<Mention>,
    seen_nodes: IdSet<NodeId>,
    stack: Vec<Mention>,
}

impl Finder<'_> {
    fn visit_type(&mut self, ty: Type) {
        let mut is_new = |ty: &Type| ty.is_compound() && self.seen.insert(Mention::Type(*ty));
        let (mut next, mut stack) = (Some(ty).filter(&mut is_new), Vec::new());
        while let Some(ty) = next {
            if ty.is_named_struct() {
                self.found.push(ty);
            }
            stack.extend(self.cx.subtypes(ty).rev().filter(&mut is_new));
            next = stack.pop();
        }
    }

    fn visit(&mut self, root: Mention) {
        let (cx, mut next) = (self.cx, Some(root));
        while let Some(mention) = next {
            match mention {
                Mention::Type(ty) => self.visit_type(ty),
                Mention::Constant(constant) if may_name_struct(cx, constant) && self.seen.insert(mention) => {
                    self.visit_type(cx.type_of(constant));
                    let operands = cx.constant_operands(constant).filter(|operand| operand.stored_index().is_some());
                    self.stack.extend(operands.rev().map(Mention::Constant));
                    self.stack.extend(cx.as_expr(constant).and_then(|expr| expr.source_type).map(Mention::Type));
                }
                Mention::Attributes(list) if has_types(cx, list) => {
                    for attribute in list.sets(cx).iter().flat_map(|set| set.iter(cx)) {
                        if let Attribute::Type(_, ty) = *attribute {
                            self.visit_type(ty);
                        }
                    }
                }
                Mention::Node(node) if self.enters_nodes && self.seen_nodes.insert(node) => {
                    self.stack.extend(cx[node].fields().iter().rev().flatten().filter_map(|field| {
                        field.as_node().map(Mention::Node).or(field.as_constant().map(Mention::Constant))
                    }));
                }
                _ => {}
            }
            next = self.stack.pop();
        }
    }
}

/// The named structs of `globals`, which are grouped as in text. `nodes` is all metadata, if that needs a search.
pub(super) fn named_structs(
    cx: &Context,
    globals: &[GlobalId],
    mut mentions_of: impl FnMut(GlobalId) -> Option<Mentions>,
    nodes: Option<&[NodeId]>,
) -> Vec<Type> {
    let (found, seen, seen_nodes, stack) = Default::default();
    let mut finder = Finder { cx, enters_nodes: nodes.is_some(), found, seen, seen_nodes, stack };
    for &id in globals {
        let global = &cx[id];
        finder.visit_type(global.value_type);
        finder.visit(Mention::Attributes(global.attributes()));
        global.operands().for_each(|operand| finder.visit(Mention::Constant(operand)));
        mentions_of(id).unwrap_or_default().0.into_iter().for_each(|mention| finder.visit(mention));
    }
    let named = cx.named_metadata.iter().flat_map(|named| &named.nodes);
    named.chain(nodes.unwrap_or_default()).for_each(|&node| finder.visit(Mention::Node(node)));
    finder.found
}
