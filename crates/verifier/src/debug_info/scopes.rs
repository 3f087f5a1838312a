//! The subprogram that a scope or location belongs to.

use lapidary_ir::{Context, Metadata, NodeId, NodeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The subprograms found so far. `None` is a chain of scopes that is broken or has a cycle.
#[derive(Default)]
pub(crate) struct Scopes {
    subprograms: FxHashMap<NodeId, Option<NodeId>>,
    /// Neighbouring instructions mostly share their scope.
    last: Option<(NodeId, Option<NodeId>)>,
}

/// One step from a location to where it is inlined, or else from it or a block to its scope.
#[inline]
pub(super) fn outward(cx: &Context, id: NodeId) -> Option<NodeId> {
    let node = &cx[id];
    let next = match node.kind {
        NodeKind::Location => field!(node, Location "inlinedAt").or(field!(node, Location "scope")),
        NodeKind::LexicalBlock => field!(node, LexicalBlock "scope"),
        NodeKind::LexicalBlockFile => field!(node, LexicalBlockFile "scope"),
        _ => None,
    };
    next.and_then(Metadata::as_node)
}

impl Scopes {
    /// Forgets other functions' scopes once there are so many that they crowd the cache.
    pub(crate) fn trim(&mut self) {
        const KEPT: usize = 2048;
        if self.subprograms.len() > KEPT {
            self.subprograms.clear();
            self.subprograms.shrink_to(KEPT);
        }
    }

    /// The subprogram at the end of the chain of [`outward`] steps from `start`.
    #[inline]
    pub(super) fn subprogram(&mut self, cx: &Context, start: NodeId) -> Option<NodeId> {
        match self.last {
            Some((known, subprogram)) if known == start => subprogram,
            _ => {
                let subprogram = self.search(cx, start);
                self.last = Some((start, subprogram));
                subprogram
            }
        }
    }

    fn search(&mut self, cx: &Context, start: NodeId) -> Option<NodeId> {
        let (mut path, mut next) = (SmallVec::<[NodeId; 16]>::new(), Some(start));
        let found = loop {
            let Some(node) = next.filter(|&node| cx[node].kind != NodeKind::Subprogram) else { break next };
            match self.subprograms.entry(node) {
                std::collections::hash_map::Entry::Occupied(known) => break *known.get(),
                std::collections::hash_map::Entry::Vacant(unknown) => _ = unknown.insert(None),
            }
            path.push(node);
            next = outward(cx, node);
        };
        self.subprograms.extend(path.into_iter().map(|node| (node, found)));
        found
    }
}
