//! The numbers that text gives to what has no name, in the order in which LLVM assigns them.

use rustc_hash::FxHashMap;

use super::Printer;
use super::struct_order::{self, Mentions, may_name_struct};
use crate::{
    AttrSet, Body, Constant, ConstantKind, Context, GlobalId, GlobalKind, IdMap, Label, Metadata, Module, NodeId,
    NodeKind, Type, Value, ValueKind, parallel,
};

/// The numbers of a module's unnamed globals and structs, metadata nodes and attribute groups.
///
/// The default numbering is empty and costs nothing; with it, those things print as `<badref>`.
#[derive(Debug, Default)]
pub struct Numbering {
    globals: FxHashMap<GlobalId, u32>,
    structs: Vec<Type>,
    struct_numbers: FxHashMap<Type, u32>,
    nodes: Vec<NodeId>,
    /// One more than the number, or zero.
    node_numbers: IdMap<NodeId, u32>,
    groups: Vec<AttrSet>,
    group_numbers: FxHashMap<AttrSet, u32>,
    block_names: FxHashMap<(GlobalId, Label), Vec<u8>>,
}

/// What one body refers to, in order. Bodies are surveyed in parallel, and the results merged in order.
#[derive(Default)]
struct Survey {
    nodes: Vec<NodeId>,
    groups: Vec<AttrSet>,
    mentions: Mentions,
}

impl Survey {
    fn of(cx: &Context, body: &Body) -> Self {
        let mut survey = Self::default();
        let nodes = &mut survey.nodes;
        body.all_insts().for_each(|inst| {
            for record in body.records_before(inst).map(|record| &body[record]) {
                nodes.extend(record.values.iter().filter_map(|value| value.as_node()));
                nodes.push(record.variable);
                nodes.extend(record.expression);
                if let Some(assignment) = &record.assignment {
                    nodes.push(assignment.id);
                    nodes.extend(assignment.address.as_node());
                    nodes.push(assignment.expression);
                }
                nodes.push(record.location);
            }
            if let Some(info) = body[inst].call_info() {
                let group = info.attributes.function(cx);
                if !group.is_empty() && survey.groups.last() != Some(&group) {
                    survey.groups.push(group);
                }
            }
            if body[inst].opcode.is_call() || body[inst].opcode.is_pad() {
                nodes.extend(body.operands(inst).iter().filter_map(|&operand| unwrapped(body, operand)?.as_node()));
            }
            nodes.extend(body.location(inst).filter(|location| nodes.last() != Some(location)));
            for &(_, node) in body.attachments(inst).entries(cx) {
                nodes.push(node);
            }
            survey.mentions.note_inst(cx, body, inst, false);
        });
        survey
    }
}

/// The value inside `metadata i32 %x`; any other operand itself.
pub(super) fn unwrapped(body: &Body, operand: Value) -> Option<Value> {
    if let ValueKind::Wrapped(handle) = operand.kind() { body.tracked(handle) } else { Some(operand) }
}

impl Numbering {
    /// The numbering with which `module` is printed.
    pub fn of_module(module: &Module) -> Self {
        Self::new(&module.cx, &module.bodies().collect::<Vec<_>>())
    }

    /// The numbering of a module that has only these bodies. It takes a walk over them, the globals and their metadata.
    pub fn new(cx: &Context, bodies: &[&Body]) -> Self {
        let mut surveys: FxHashMap<GlobalId, Survey> =
            parallel::map(bodies, |body| (body.function(), Survey::of(cx, body))).into_iter().collect();
        let mut globals: Vec<GlobalId> = cx.globals().collect();
        globals.sort_by_key(|&global| match cx[global].kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias(_) => 1,
            GlobalKind::IFunc(_) => 2,
            GlobalKind::Function(_) => 3,
        });

        let mut numbering = Self { node_numbers: IdMap::filled(cx.node_count(), 0), ..Self::default() };
        numbering.globals = globals.iter().copied().filter(|&global| cx[global].name().is_none()).zip(0..).collect();
        for global in globals.iter().map(|&global| &cx[global]) {
            numbering.add_group(global.as_variable().map_or(global.attributes().function(cx), |it| it.attributes));
        }
        for survey in globals.iter().filter_map(|global| surveys.get(global)) {
            survey.groups.iter().for_each(|&group| numbering.add_group(group));
        }

        let attached = |&global: &GlobalId| cx[global].attachments.entries(cx).iter().map(|attachment| attachment.1);
        let (data, functions) = globals.split_at(globals.partition_point(|&it| cx[it].as_function().is_none()));
        let named = cx.named_metadata.iter().flat_map(|named| named.nodes.iter().copied());
        let in_functions = functions.iter().flat_map(|function| {
            attached(function).chain(surveys.get(function).map_or(&[][..], |survey| &survey.nodes).iter().copied())
        });
        let typed_nodes = numbering.add_nodes(cx, data.iter().flat_map(attached).chain(named).chain(in_functions));

        if typed_nodes {
            for (function, mentions) in parallel::map(bodies, |body| (body.function(), Mentions::with_nodes(cx, body)))
            {
                surveys.entry(function).or_default().mentions = mentions;
            }
        }
        let mentions = |function| surveys.remove(&function).map(|survey| survey.mentions);
        numbering.structs =
            struct_order::named_structs(cx, &globals, mentions, typed_nodes.then_some(&numbering.nodes));
        let is_unnamed = |ty: &Type| cx.as_struct(*ty).is_some_and(|record| record.name.is_none());
        numbering.structs.sort_by_key(|ty| !is_unnamed(ty));
        numbering.struct_numbers = numbering.structs.iter().copied().take_while(is_unnamed).zip(0..).collect();
        numbering.block_names = block_names(cx, bodies);
        numbering
    }

    fn add_group(&mut self, set: AttrSet) {
        if !set.is_empty() {
            self.group_numbers.entry(set).or_insert_with(|| {
                self.groups.push(set);
                self.groups.len() as u32 - 1
            });
        }
    }

    /// Numbers all that `roots` reach, in preorder. Tells whether any node holds a constant that may name a struct.
    fn add_nodes(&mut self, cx: &Context, roots: impl Iterator<Item = NodeId>) -> bool {
        let (mut stack, mut typed) = (Vec::new(), false);
        roots.for_each(|root| {
            let mut next = Some(root);
            while let Some(id) = next {
                if self.node_numbers[id] == 0 && cx[id].kind != NodeKind::Expression {
                    self.nodes.push(id);
                    self.node_numbers[id] = self.nodes.len() as u32;
                    let node = &cx[id];
                    let mut visit = |field: Option<Metadata>| match field.and_then(Metadata::as_node) {
                        Some(child) if self.node_numbers[child] == 0 => stack.push(child),
                        Some(_) => {}
                        None => {
                            typed |= field.and_then(Metadata::as_constant).is_some_and(|it| may_name_struct(cx, it))
                        }
                    };
                    if matches!(node.kind, NodeKind::Tuple | NodeKind::Generic) {
                        node.fields().iter().rev().for_each(|&field| visit(field));
                    } else {
                        node.kind.operand_order().iter().rev().for_each(|&index| visit(node.field(index.into())));
                    }
                }
                next = stack.pop();
            }
        });
        typed
    }

    /// The structs that need a definition, in order: the numbered ones, then the named.
    pub fn structs(&self) -> &[Type] {
        &self.structs
    }

    /// The numbered metadata nodes, by number.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// The attribute groups, by number.
    pub fn groups(&self) -> &[AttrSet] {
        &self.groups
    }

    pub(super) fn global_number(&self, global: GlobalId) -> Option<u32> {
        self.globals.get(&global).copied()
    }

    pub(super) fn struct_number(&self, ty: Type) -> Option<u32> {
        self.struct_numbers.get(&ty).copied()
    }

    #[inline]
    pub(super) fn node_number(&self, node: NodeId) -> Option<u32> {
        self.node_numbers[node].checked_sub(1)
    }

    pub(super) fn group_number(&self, set: AttrSet) -> Option<u32> {
        self.group_numbers.get(&set).copied()
    }

    pub(super) fn block_name(&self, function: GlobalId, label: Label) -> Option<&[u8]> {
        self.block_names.get(&(function, label)).map(Vec::as_slice)
    }
}

/// The spelling of each block whose address is taken, which is needed outside its own function.
fn block_names(cx: &Context, bodies: &[&Body]) -> FxHashMap<(GlobalId, Label), Vec<u8>> {
    let mut labels: FxHashMap<GlobalId, Vec<Label>> = FxHashMap::default();
    for constant in (0..cx.constant_count() as u32).map(Constant::interned) {
        if cx.type_of(constant).is_pointer()
            && let ConstantKind::BlockAddress(function, label) = cx.constant(constant)
        {
            labels.entry(function).or_default().push(label);
        }
    }
    let (empty, mut names) = (Numbering::default(), FxHashMap::default());
    let mut printer = Printer::new(cx, &empty);
    for (body, labels) in bodies.iter().filter_map(|body| Some((body, labels.get(&body.function())?))) {
        printer.enter(body);
        for (label, block) in labels.iter().filter_map(|&label| Some((label, body.labelled_block(label)?))) {
            names.insert((body.function(), label), std::mem::take(&mut printer.value(block).out));
        }
    }
    names
}
