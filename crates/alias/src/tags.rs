//! What metadata says: type-based alias analysis, and scopes of `noalias`.

use lapidary_ir::{AttachmentKind, Attachments, Context, Metadata, NodeId};
use smallvec::SmallVec;

/// How deep types nest, at most, for their tags to be compared.
const MAX_TYPE_DEPTH: usize = 64;

fn node_field(cx: &Context, node: NodeId, index: usize) -> Option<NodeId> {
    cx[node].field(index)?.as_node()
}

/// An access to the scalar type `access`, at `offset` in the type `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: NodeId,
    access: NodeId,
    offset: u64,
    /// Whether its types list their parent and size first, and a size with each field.
    is_sized: bool,
}

impl Tag {
    fn read(cx: &Context, node: NodeId) -> Option<Self> {
        let (base, access) = (node_field(cx, node, 0)?, node_field(cx, node, 1)?);
        let is_sized = cx[access].fields().len() >= 3 && node_field(cx, access, 0).is_some();
        Some(Self { base, access, offset: cx.as_number(cx[node].field(2))?, is_sized })
    }

    /// The accessed type and its ancestors, if they end at a root.
    fn lineage(self, cx: &Context) -> Option<SmallVec<[NodeId; 8]>> {
        let parent = |&ty: &NodeId| node_field(cx, ty, usize::from(!self.is_sized));
        let lineage: SmallVec<_> = std::iter::successors(Some(self.access), parent).take(MAX_TYPE_DEPTH).collect();
        (lineage.len() < MAX_TYPE_DEPTH).then_some(lineage)
    }

    /// The field of `ty` that holds `offset`, and the offset within it. A scalar's one field is its parent.
    fn field_at(self, cx: &Context, ty: NodeId, offset: u64) -> Option<(NodeId, u64)> {
        let (first, stride) = if self.is_sized { (3, 3) } else { (1, 2) };
        let start = |field: &[Option<Metadata>]| cx.as_number(field.get(1).copied().flatten()).unwrap_or(0);
        let field = cx[ty].fields().get(first..)?.chunks(stride).take_while(|field| start(field) <= offset).last()?;
        Some((field[0]?.as_node()?, offset - start(field)))
    }

    /// Whether the accesses overlap, if `inner` may be to a part of what this one is made through.
    fn compare_part(self, cx: &Context, inner: Self, common: NodeId) -> Option<bool> {
        // With sizes a whole aggregate can be accessed, and with it any type within.
        if self.access == common && self.base == common || self.is_sized && cx[self.access].fields().len() > 3 {
            return Some(true);
        }
        let (mut ty, mut offset) = (self.base, self.offset);
        for _ in 0..MAX_TYPE_DEPTH {
            if ty == inner.base {
                return Some(offset == inner.offset || ty == self.access || inner.base == inner.access);
            }
            (ty, offset) = self.field_at(cx, ty, offset)?;
        }
        Some(true)
    }
}

/// Whether the `!tbaa` of two accesses keeps them apart.
pub(crate) fn differ_in_type(cx: &Context, a: Attachments, b: Attachments) -> bool {
    let compare = || {
        let (a, b) = (a.get(cx, AttachmentKind::TBAA)?, b.get(cx, AttachmentKind::TBAA)?);
        let (a, b) = (Tag::read(cx, a).filter(|_| a != b)?, Tag::read(cx, b)?);
        let others = b.lineage(cx)?;
        let common = a.lineage(cx)?.into_iter().find(|ty| others.contains(ty))?;
        Some(!a.compare_part(cx, b, common).or_else(|| b.compare_part(cx, a, common)).unwrap_or(false))
    };
    compare().unwrap_or(false)
}

/// Whether the `!tbaa` of an access says that the memory never changes.
pub(crate) fn is_immutable(cx: &Context, tags: Attachments) -> bool {
    let flag = |node: NodeId| cx.as_number(cx[node].field(if Tag::read(cx, node)?.is_sized { 4 } else { 3 }));
    tags.get(cx, AttachmentKind::TBAA).and_then(flag) == Some(1)
}

/// Whether the `!noalias` of either access covers all `!alias.scope`s that the other has in some domain.
pub(crate) fn differ_in_scope(cx: &Context, a: Attachments, b: Attachments) -> bool {
    let excludes = |access: Attachments, other: Attachments| {
        let scopes = cx[access.get(cx, AttachmentKind::ALIAS_SCOPE)?].fields();
        let excluded = cx[other.get(cx, AttachmentKind::NOALIAS)?].fields();
        let domain = |scope: &Option<Metadata>| node_field(cx, (*scope)?.as_node()?, 1);
        let is_covered =
            |within| scopes.iter().filter(|scope| domain(scope) == Some(within)).all(|scope| excluded.contains(scope));
        Some(scopes.iter().filter_map(domain).any(is_covered))
    };
    excludes(a, b) == Some(true) || excludes(b, a) == Some(true)
}
