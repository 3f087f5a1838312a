//! Metadata nodes, and their attachment to instructions and globals.

use std::fmt;

use smallvec::SmallVec;

use crate::intern::{Interner, SharedIndex, SharedVec};
use crate::{Context, Metadata, NodeId, NodeKind, Symbol};

/// A metadata node: a tuple, or a debug-info node whose fields [`NodeKind::fields`] describes.
///
/// Numbers in debug-info nodes are `i64` constants. `None` is `null` in a tuple, and a field's default elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// Which kind of node this is.
    pub kind: NodeKind,
    /// Whether the node has an identity beyond its content.
    pub distinct: bool,
    fields: SmallVec<[Option<Metadata>; 4]>,
}

impl Default for Node {
    /// `!{}`
    fn default() -> Self {
        Self::new(NodeKind::Tuple, &[])
    }
}

impl Node {
    /// A node that is not distinct.
    #[inline]
    pub fn new(kind: NodeKind, fields: &[Option<Metadata>]) -> Self {
        let length = match kind {
            NodeKind::Tuple => fields.len(),
            // What follows its tag and header is a list, in which null counts.
            NodeKind::Generic if fields.len() > 2 => fields.len(),
            _ => fields.iter().rposition(Option::is_some).map_or(0, |last| last + 1),
        };
        Self { kind, distinct: false, fields: SmallVec::from_slice(&fields[..length]) }
    }

    /// The same node, distinct or not.
    #[must_use]
    pub fn distinct(self, distinct: bool) -> Self {
        Self { distinct, ..self }
    }

    /// The fields. A debug-info node leaves out trailing defaults.
    #[inline]
    pub fn fields(&self) -> &[Option<Metadata>] {
        &self.fields
    }

    /// The fields, to replace some in place.
    #[inline]
    pub fn fields_mut(&mut self) -> &mut [Option<Metadata>] {
        &mut self.fields
    }

    /// The field at `index`, if it is there and not null.
    #[inline]
    pub fn field(&self, index: usize) -> Option<Metadata> {
        *self.fields.get(index)?
    }

    /// The field of a debug-info node that text spells `name`, unless it has its default.
    pub fn get(&self, name: &str) -> Option<Metadata> {
        self.field(self.kind.field_index(name)?)
    }

    /// Sets the field at `index`, adding null fields up to it.
    pub fn set_field(&mut self, index: usize, value: Option<Metadata>) {
        if index >= self.fields.len() {
            self.fields.resize(index + 1, None);
        }
        self.fields[index] = value;
        while self.kind != NodeKind::Tuple && self.fields.last() == Some(&None) {
            self.fields.pop();
        }
    }
}

/// `!name = !{!0, !1}`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMetadata {
    /// The name, without `!`.
    pub name: Symbol,
    /// The nodes that it lists.
    pub nodes: Vec<NodeId>,
}

/// What an attachment means: `!tbaa`, `!range`, or a name of the producer's own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AttachmentKind(u32);

macro_rules! fixed_kinds {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum Numbering { $($name),* }

        impl AttachmentKind {
            $(#[doc = concat!("`!", $text, "`")] pub const $name: Self = Self(Numbering::$name as u32);)*

            /// The names of the kinds that LLVM numbers in advance, in that order.
            pub const FIXED: &[&str] = &[$($text),*];
        }
    };
}

fixed_kinds! {
    DBG "dbg" TBAA "tbaa" PROF "prof" FPMATH "fpmath" RANGE "range" TBAA_STRUCT "tbaa.struct"
    INVARIANT_LOAD "invariant.load" ALIAS_SCOPE "alias.scope" NOALIAS "noalias" NONTEMPORAL "nontemporal"
    PARALLEL_LOOP_ACCESS "llvm.mem.parallel_loop_access" NONNULL "nonnull" DEREFERENCEABLE "dereferenceable"
    DEREFERENCEABLE_OR_NULL "dereferenceable_or_null" MAKE_IMPLICIT "make.implicit" UNPREDICTABLE "unpredictable"
    INVARIANT_GROUP "invariant.group" ALIGN "align" LOOP "llvm.loop" TYPE "type" SECTION_PREFIX "section_prefix"
    ABSOLUTE_SYMBOL "absolute_symbol" ASSOCIATED "associated" CALLEES "callees" IRR_LOOP "irr_loop"
    ACCESS_GROUP "llvm.access.group" CALLBACK "callback" PRESERVE_ACCESS_INDEX "llvm.preserve.access.index"
    VCALL_VISIBILITY "vcall_visibility" NOUNDEF "noundef" ANNOTATION "annotation" NOSANITIZE "nosanitize"
    FUNC_SANITIZE "func_sanitize" EXCLUDE "exclude" MEMPROF "memprof" CALLSITE "callsite" KCFI_TYPE "kcfi_type"
    PCSECTIONS "pcsections" DI_ASSIGN_ID "DIAssignID" CORO_OUTSIDE_FRAME "coro.outside.frame" MMRA "mmra"
    NOALIAS_ADDRSPACE "noalias.addrspace" CALLEE_TYPE "callee_type" NOFREE "nofree" CAPTURES "captures"
    ALLOC_TOKEN "alloc_token" IMPLICIT_REF "implicit.ref"
}

impl AttachmentKind {
    /// The kind that text spells `!name`.
    pub fn named(cx: &Context, name: &[u8]) -> Self {
        let fixed = Self::FIXED.iter().position(|fixed| fixed.as_bytes() == name);
        Self(fixed.unwrap_or_else(|| Self::FIXED.len() + cx.symbol(name).index()) as u32)
    }

    /// The kind's position in [`AttachmentKind::FIXED`].
    pub fn fixed_index(self) -> Option<usize> {
        Some(self.0 as usize).filter(|&index| index < Self::FIXED.len())
    }

    /// The name, without `!`.
    pub fn name(self, cx: &Context) -> &[u8] {
        match self.fixed_index() {
            Some(index) => Self::FIXED[index].as_bytes(),
            None => cx.bytes(Symbol::from_index(self.0 as usize - Self::FIXED.len())),
        }
    }
}

impl fmt::Debug for AttachmentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!{}", Self::FIXED.get(self.0 as usize).unwrap_or(&"custom"))
    }
}

/// A node, and what it is attached as.
pub type Attachment = (AttachmentKind, NodeId);

/// The metadata attached to an instruction or a global, as an interned list: the fixed kinds in LLVM's order, then
/// the others as given. An instruction keeps its `!dbg` apart, as [`Body::location`](crate::Body::location).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attachments(u32);

impl Attachments {
    /// No attachments.
    pub const EMPTY: Self = Self(0);

    /// The list of `entries`. A global may have several of one kind.
    pub fn new(cx: &Context, entries: impl IntoIterator<Item = Attachment>) -> Self {
        let mut entries: SmallVec<[Attachment; 4]> = entries.into_iter().collect();
        if entries.is_empty() {
            return Self::EMPTY;
        }
        entries.sort_by_key(|(kind, _)| kind.fixed_index().unwrap_or(usize::MAX));
        Self(cx.metadata.attachments.intern_with(&entries[..], || entries[..].into()) + 1)
    }

    /// Whether nothing is attached.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The attachments, in order.
    #[inline]
    pub fn entries(self, cx: &Context) -> &[Attachment] {
        self.0.checked_sub(1).map_or(&[], |index| cx.metadata.attachments.get(index))
    }

    /// The first node attached as `kind`.
    #[inline]
    pub fn get(self, cx: &Context, kind: AttachmentKind) -> Option<NodeId> {
        self.entries(cx).iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// Whether anything is attached as `kind`.
    #[inline]
    pub fn has(self, cx: &Context, kind: AttachmentKind) -> bool {
        self.get(cx, kind).is_some()
    }

    /// The list with `node` as its only attachment of `kind`.
    #[must_use]
    pub fn with(self, cx: &Context, kind: AttachmentKind, node: NodeId) -> Self {
        Self::new(cx, self.entries(cx).iter().copied().filter(|entry| entry.0 != kind).chain([(kind, node)]))
    }

    /// The list with only the kinds that `keep` accepts.
    #[must_use]
    pub fn filter(self, cx: &Context, mut keep: impl FnMut(AttachmentKind) -> bool) -> Self {
        Self::new(cx, self.entries(cx).iter().copied().filter(|entry| keep(entry.0)))
    }

    /// The list without `kind`.
    #[must_use]
    pub fn without(self, cx: &Context, kind: AttachmentKind) -> Self {
        if self.has(cx, kind) { self.filter(cx, |other| other != kind) } else { self }
    }
}

#[derive(Default)]
pub(crate) struct MetadataTables {
    pub(crate) nodes: SharedVec<Node>,
    pub(crate) uniqued: SharedIndex,
    attachments: Interner<Box<[Attachment]>>,
}

impl MetadataTables {
    pub(crate) fn settle(&mut self) {
        self.nodes.settle();
        self.attachments.settle();
    }
}

impl std::ops::Index<NodeId> for Context {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        self.metadata.nodes.get(node.index() as u32)
    }
}

/// Metadata.
impl Context {
    /// Adds `node`, or finds its equal unless it is distinct.
    pub fn add_node(&self, node: Node) -> NodeId {
        let MetadataTables { nodes, uniqued, .. } = &self.metadata;
        let index = if node.distinct {
            nodes.push(node)
        } else {
            uniqued.find_or_insert(&node, |index| *nodes.get(index) == node, || nodes.push(node.clone()))
        };
        NodeId::from_index(index as usize)
    }

    /// `!{fields}`
    pub fn tuple(&self, fields: &[Option<Metadata>]) -> NodeId {
        self.add_node(Node::new(NodeKind::Tuple, fields))
    }

    /// A number as a field of a debug-info node.
    #[inline]
    pub fn number(&self, number: u64) -> Metadata {
        self.int(crate::Type::I64, number as i64).into()
    }

    /// The unsigned value of a field that is an integer.
    #[inline]
    pub fn as_number(&self, field: Option<Metadata>) -> Option<u64> {
        match crate::Value::from(field?).as_small_int() {
            Some((width @ ..=64, small)) => Some(small as u64 & u64::MAX >> (64 - width)),
            _ => self.as_u64(field?),
        }
    }

    /// The bytes of a field that is a string.
    pub fn as_string(&self, field: Option<Metadata>) -> Option<&[u8]> {
        Some(self.bytes(field?.as_string()?))
    }

    /// The number of nodes, referred to or not.
    pub fn node_count(&self) -> usize {
        self.metadata.nodes.len()
    }

    /// All nodes by index, to edit in place, to tie cycles, or to add many at once.
    ///
    /// [`Context::add_node`] finds a node that was added or edited this way only after [`Context::unique_node`].
    pub fn nodes_mut(&mut self) -> &mut Vec<Node> {
        self.metadata.nodes.settle()
    }

    /// [`Context::unique_node`] for every node, but much faster. Tells whether no two nodes were found equal.
    pub fn unique_all_nodes(&mut self) -> bool {
        let nodes = &*self.metadata.nodes.settle();
        self.metadata
            .uniqued
            .insert_all(nodes.len(), |index| Some(&nodes[index as usize]).filter(|node| !node.distinct))
    }

    /// The known node that equals `node`, which becomes that node if there is none. A distinct node equals only itself.
    pub fn unique_node(&self, node: NodeId) -> NodeId {
        let MetadataTables { nodes, uniqued, .. } = &self.metadata;
        let content = &self[node];
        if content.distinct {
            return node;
        }
        let index = uniqued.find_or_insert(content, |index| nodes.get(index) == content, || node.index() as u32);
        NodeId::from_index(index as usize)
    }

    /// The nodes listed under `!name`.
    pub fn named_nodes(&self, name: &str) -> &[NodeId] {
        self.named_metadata.iter().find(|named| self.bytes(named.name) == name.as_bytes()).map_or(&[], |n| &n.nodes)
    }

    /// The value of the module flag `key`.
    pub fn module_flag(&self, key: &str) -> Option<Metadata> {
        let mut flags = self.named_nodes("llvm.module.flags").iter().map(|&flag| &self[flag]);
        flags.find(|flag| self.as_string(flag.field(1)) == Some(key.as_bytes()))?.field(2)
    }
}
