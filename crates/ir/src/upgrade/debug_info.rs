//! The debug intrinsics that records replaced in LLVM 19, and the removal of debug info that cannot be used.

use rustc_hash::FxHashMap;

use crate::debug_info::dwarf;
use crate::{
    Assignment, AttachmentKind, Context, DebugRecord, InstId, Metadata, Module, Node, NodeId, NodeKind, RecordKind,
    Value,
};

/// An intrinsic whose calls are read as debug records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugIntrinsic {
    /// `llvm.dbg.value`, `llvm.dbg.declare`, `llvm.dbg.assign` or `llvm.dbg.label`.
    Record(RecordKind),
    /// `llvm.dbg.addr`, which is a value that has to be loaded.
    Address,
}

impl DebugIntrinsic {
    /// The intrinsic that a function of this name is.
    #[inline]
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Some(match name.strip_prefix(b"llvm.dbg.")?.split(|&byte| byte == b'.').next()? {
            b"value" => Self::Record(RecordKind::Value),
            b"declare" => Self::Record(RecordKind::Declare),
            b"assign" => Self::Record(RecordKind::Assign),
            b"label" => Self::Record(RecordKind::Label),
            b"addr" => Self::Address,
            _ => return None,
        })
    }

    /// The record that stands for a call at `location`, unless the call is to be dropped.
    ///
    /// `arguments` are without their `metadata` wrappers. `list` is the `DIArgList` that the first one was, if any.
    /// What is missing or is no node becomes `!{}`, which the verifier reports as broken debug info.
    pub fn record(
        self,
        cx: &Context,
        arguments: &[Value],
        list: Option<&[Value]>,
        location: Option<NodeId>,
    ) -> Option<DebugRecord> {
        let kind = if let Self::Record(kind) = self { kind } else { RecordKind::Value };
        // Until LLVM 6 the second argument was an offset.
        let has_offset = kind == RecordKind::Value && arguments.len() == 4;
        if has_offset && !cx.is_zero(arguments[1]) {
            return None;
        }
        let value = |index: usize| arguments.get(index).copied().unwrap_or_else(|| cx.tuple(&[]).into());
        let node = |index: usize| value(index + usize::from(has_offset)).as_node().unwrap_or_else(|| cx.tuple(&[]));
        let location = location.unwrap_or_else(|| cx.tuple(&[]));
        if kind == RecordKind::Label {
            let values = Default::default();
            return Some(DebugRecord {
                kind,
                values,
                is_list: false,
                variable: node(0),
                expression: None,
                location,
                assignment: None,
            });
        }
        Some(DebugRecord {
            kind,
            values: list.map_or_else(|| [value(0)][..].into(), Into::into),
            is_list: list.is_some(),
            variable: node(1),
            expression: Some(if self == Self::Address { dereferenced(cx, node(2)) } else { node(2) }),
            location,
            assignment: (kind == RecordKind::Assign)
                .then(|| Box::new(Assignment { id: node(3), address: value(4), expression: node(5) })),
        })
    }
}

/// `expression` with a `DW_OP_deref` before any `DW_OP_stack_value` or fragment.
fn dereferenced(cx: &Context, expression: NodeId) -> NodeId {
    if cx[expression].kind != NodeKind::Expression {
        return expression;
    }
    let mut elements = cx[expression].fields().to_vec();
    let mut at = 0;
    while let Some(operator) = elements.get(at).and_then(|&element| cx.as_number(element))
        && !matches!(operator, dwarf::DW_OP_stack_value | dwarf::DW_OP_LLVM_fragment)
    {
        at += 1 + dwarf::operand_count(operator);
    }
    elements.insert(at.min(elements.len()), Some(cx.number(dwarf::DW_OP_deref)));
    cx.add_node(Node::new(NodeKind::Expression, &elements))
}

/// Whether the module says that its debug info is in today's format. LLVM drops debug info that does not.
pub fn has_current_debug_info(cx: &Context) -> bool {
    cx.as_number(cx.module_flag("Debug Info Version")) == Some(3)
}

/// Removes all debug info, and tells whether there was any.
pub fn strip_debug_info(module: &mut Module) -> bool {
    let (cx, bodies) = module.split();
    let named_count = cx.named_metadata.len();
    let mut named = std::mem::take(&mut cx.named_metadata);
    named.retain(|named| !cx.bytes(named.name).starts_with(b"llvm.dbg.") && cx.bytes(named.name) != b"llvm.gcov");
    let mut changed = named.len() != named_count;
    cx.named_metadata = named;
    for global in cx.globals().collect::<Vec<_>>() {
        if cx[global].attachments.has(cx, AttachmentKind::DBG) {
            cx[global].attachments = cx[global].attachments.without(cx, AttachmentKind::DBG);
            changed = true;
        }
    }
    let debug_kinds = [AttachmentKind::DI_ASSIGN_ID, AttachmentKind::named(cx, b"heapallocsite")];
    let (mut loops, mut stripped) = (LoopStripper::default(), FxHashMap::default());
    for body in bodies {
        for inst in (0..body.inst_capacity()).map(InstId::from_index) {
            changed |= body.location(inst).is_some();
            body.set_location(inst, None);
            if body.has_records() {
                for record in body.records_before(inst).collect::<Vec<_>>() {
                    body.erase_record(record);
                    changed = true;
                }
            }
            let old = body.attachments(inst);
            if old.is_empty() {
                continue;
            }
            let new = *stripped.entry(old).or_insert_with(|| {
                let kept = old.filter(cx, |kind| !debug_kinds.contains(&kind));
                match kept.get(cx, AttachmentKind::LOOP).map(|node| (node, loops.strip(cx, node, 0))) {
                    Some((node, Some(bare))) if node != bare => kept.with(cx, AttachmentKind::LOOP, bare),
                    Some((_, None)) => kept.without(cx, AttachmentKind::LOOP),
                    _ => kept,
                }
            });
            changed |= new != old;
            body.set_attachments(inst, new);
        }
    }
    changed
}

/// Takes the source locations out of loop metadata.
#[derive(Default)]
struct LoopStripper {
    done: FxHashMap<NodeId, Option<NodeId>>,
}

impl LoopStripper {
    /// Loop properties nest two or three deep. What lies deeper than this is left alone.
    const DEPTH: u32 = 64;

    /// `id` without locations, or nothing if they were all that it held.
    fn strip(&mut self, cx: &mut Context, id: NodeId, depth: u32) -> Option<NodeId> {
        if cx[id].kind != NodeKind::Tuple || depth == Self::DEPTH {
            return Some(id).filter(|_| cx[id].kind != NodeKind::Location);
        }
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        self.done.insert(id, Some(id));
        let (old, itself) = (cx[id].clone(), Some(Metadata::from(id)));
        let mut fields = Vec::new();
        for &field in old.fields() {
            match field.and_then(Metadata::as_node) {
                Some(node) => fields.extend(self.strip(cx, node, depth + 1).map(|node| Some(node.into()))),
                None => fields.push(field),
            }
        }
        if fields == old.fields() {
            return Some(id);
        }
        let new = fields.iter().any(|&field| field != itself).then(|| {
            let new = cx.add_node(Node::new(NodeKind::Tuple, &fields).distinct(old.distinct));
            if old.distinct && fields[0] == itself {
                cx.nodes_mut()[new.index()].set_field(0, Some(new.into()));
            }
            new
        });
        self.done.insert(id, new);
        new
    }
}
