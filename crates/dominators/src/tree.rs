//! A tree over the nodes of a graph, numbered in preorder so that ancestry is a comparison.

use crate::lengauer_tarjan::{NONE, Search};

/// Where a node stands in the tree.
#[derive(Clone, Copy, Debug)]
struct Place {
    /// The node's position in preorder. Its descendants follow it, up to `end`.
    start: u32,
    end: u32,
    parent: u32,
    depth: u32,
    /// An ancestor, chosen so that any other is O(log n) jumps and steps away.
    jump: u32,
}

const ABSENT: Place = Place { start: NONE, end: 0, parent: NONE, depth: 0, jump: NONE };

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    places: Vec<Place>,
    preorder: Vec<u32>,
}

impl Tree {
    /// The dominator tree of a graph of `count` nodes. Children keep the order of the search.
    pub(crate) fn new(count: usize, search: &Search) -> Self {
        let vertices = &search.vertices;
        let mut sizes = vec![1; vertices.len()];
        for (index, vertex) in vertices.iter().enumerate().skip(1).rev() {
            sizes[vertex.dominator as usize] += sizes[index];
        }
        let root = vertices[0].node;
        let mut tree = Self { places: vec![ABSENT; count], preorder: vec![root; vertices.len()] };
        // While children are placed, `end` is the next free position; the last child leaves it right.
        tree.places[root as usize] = Place { start: 0, end: 1, parent: NONE, depth: 0, jump: root };
        for (vertex, size) in vertices.iter().zip(sizes).skip(1) {
            let parent = vertices[vertex.dominator as usize].node;
            let above = tree.places[parent as usize];
            let near = tree.places[above.jump as usize];
            let far = tree.places[near.jump as usize];
            let jump = if above.depth - near.depth == near.depth - far.depth { near.jump } else { parent };
            let start = above.end;
            tree.places[vertex.node as usize] = Place { start, end: start + 1, parent, depth: above.depth + 1, jump };
            tree.places[parent as usize].end += size;
            tree.preorder[start as usize] = vertex.node;
        }
        tree
    }

    #[inline]
    fn place(&self, node: usize) -> &Place {
        self.places.get(node).unwrap_or(&ABSENT)
    }

    #[inline]
    pub(crate) fn position(&self, node: usize) -> Option<usize> {
        let start = self.place(node).start;
        (start != NONE).then_some(start as usize)
    }

    #[inline]
    pub(crate) fn parent(&self, node: usize) -> Option<usize> {
        let parent = self.place(node).parent;
        (parent != NONE).then_some(parent as usize)
    }

    #[inline]
    pub(crate) fn depth(&self, node: usize) -> usize {
        self.place(node).depth as usize
    }

    /// Whether both are in the tree, and `node` is `ancestor` or lies under it.
    #[inline]
    pub(crate) fn encloses(&self, ancestor: usize, node: usize) -> bool {
        let Place { start, end, .. } = *self.place(ancestor);
        (start..end).contains(&self.place(node).start)
    }

    /// `node` and all under it, in preorder.
    pub(crate) fn subtree(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        let Place { start, end, .. } = *self.place(node);
        self.preorder.get(start as usize..end as usize).unwrap_or_default().iter().map(|&node| node as usize)
    }

    pub(crate) fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        let Place { start, end, .. } = *self.place(node);
        let at = move |position: u32| (position < end).then(|| self.preorder[position as usize] as usize);
        std::iter::successors(at(start.saturating_add(1)), move |&child| at(self.place(child).end))
    }

    pub(crate) fn common_ancestor(&self, mut first: usize, second: usize) -> Option<usize> {
        self.position(first).and(self.position(second))?;
        while !self.encloses(first, second) {
            let Place { parent, jump, .. } = *self.place(first);
            first = if self.encloses(jump as usize, second) { parent } else { jump } as usize;
        }
        Some(first)
    }
}
