//! Immediate dominators of any graph, by Lengauer and Tarjan's algorithm with path compression.
//!
//! A *node* is an index of the caller's graph. A *vertex* is a reachable node's position in depth-first order.

pub(crate) const NONE: u32 = u32::MAX;

pub(crate) struct Vertex {
    pub(crate) node: u32,
    /// The vertex of the immediate dominator; the root's is itself.
    pub(crate) dominator: u32,
    /// The parent in the search, until path compression makes it a further ancestor.
    ancestor: u32,
    semi: u32,
    /// The vertex with the least semidominator on the way up to `ancestor`.
    label: u32,
    last_edge: u32,
    bucket: u32,
    next_in_bucket: u32,
}

/// The vertices that a root reaches, each after its dominator, and the edges between them.
pub(crate) struct Search {
    pub(crate) vertices: Vec<Vertex>,
    /// The source of an edge, and the previous edge into the same vertex.
    edges: Vec<(u32, u32)>,
}

impl Search {
    /// Searches a graph of `count` nodes. Of the `successors` of a node, the last is entered first.
    pub(crate) fn new<I: Iterator<Item = usize>>(count: usize, root: usize, successors: impl Fn(usize) -> I) -> Self {
        let mut search = Self { vertices: Vec::with_capacity(count), edges: Vec::with_capacity(2 * count) };
        let mut vertex_of = vec![NONE; count];
        let mut stack = Vec::with_capacity(count.min(64));
        stack.push((root as u32, NONE));
        while let Some((node, from)) = stack.pop() {
            let vertex = &mut vertex_of[node as usize];
            if *vertex == NONE {
                *vertex = search.vertices.len() as u32;
                search.vertices.push(Vertex {
                    node,
                    dominator: if from == NONE { 0 } else { from },
                    ancestor: from,
                    semi: *vertex,
                    label: *vertex,
                    last_edge: NONE,
                    bucket: NONE,
                    next_in_bucket: NONE,
                });
                successors(node as usize).for_each(|next| stack.push((next as u32, *vertex)));
            }
            if from != NONE {
                let previous =
                    std::mem::replace(&mut search.vertices[*vertex as usize].last_edge, search.edges.len() as u32);
                search.edges.push((from, previous));
            }
        }
        search.find_dominators();
        search
    }

    /// The vertices with an edge into `vertex`, once for each edge.
    pub(crate) fn sources(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let edge = |index: u32| self.edges.get(index as usize);
        std::iter::successors(edge(self.vertices[vertex].last_edge), move |it| edge(it.1)).map(|it| it.0 as usize)
    }

    #[inline]
    fn at(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }

    fn find_dominators(&mut self) {
        let mut path = Vec::new();
        let count = self.vertices.len() as u32;
        for vertex in (1..count).rev() {
            let (parent, mut edge) = (self.at(vertex).ancestor, self.at(vertex).last_edge);
            let mut semi = parent;
            while let Some(&(source, previous)) = self.edges.get(edge as usize) {
                let least = if source <= vertex { source } else { self.evaluate(source, vertex + 1, &mut path) };
                semi = semi.min(self.at(least).semi);
                edge = previous;
            }
            self.at(vertex).semi = semi;
            // Most blocks are dominated by their parent, which `dominator` already says.
            if semi != parent {
                self.at(vertex).next_in_bucket = std::mem::replace(&mut self.at(semi).bucket, vertex);
            }
            let mut waiting = std::mem::replace(&mut self.at(parent).bucket, NONE);
            while waiting != NONE {
                let least = self.evaluate(waiting, vertex, &mut path);
                self.at(waiting).dominator = if self.at(least).semi < parent { least } else { parent };
                waiting = self.at(waiting).next_in_bucket;
            }
        }
        for vertex in 1..count {
            let Vertex { dominator, semi, .. } = *self.at(vertex);
            if dominator != semi {
                self.at(vertex).dominator = self.at(dominator).dominator;
            }
        }
    }

    /// The vertex with the least semidominator from `start` up through its ancestors that are not below `linked`.
    fn evaluate(&mut self, start: u32, linked: u32, path: &mut Vec<u32>) -> u32 {
        let mut top = start;
        while self.at(top).ancestor >= linked {
            path.push(top);
            top = self.at(top).ancestor;
        }
        let Vertex { ancestor, label: mut least, .. } = *self.at(top);
        while let Some(vertex) = path.pop() {
            let own = self.at(vertex).label;
            if self.at(own).semi <= self.at(least).semi {
                least = own;
            }
            (self.at(vertex).ancestor, self.at(vertex).label) = (ancestor, least);
        }
        least
    }
}
