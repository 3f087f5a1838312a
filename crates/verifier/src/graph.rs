//! Cycles in the small graphs that aliases and exception pads form.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A node on a cycle that can be reached from `starts`.
pub(crate) fn find_cycle<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Option<N> {
    let mut is_open = FxHashMap::default();
    let mut stack: Vec<_> = starts.into_iter().map(|node| (node, true)).collect();
    stack.reverse();
    while let Some((node, is_entering)) = stack.pop() {
        match is_open.get(&node) {
            Some(true) if is_entering => return Some(node),
            Some(_) => _ = is_open.insert(node, false),
            None => {
                is_open.insert(node, true);
                stack.push((node, false));
                stack.extend(successors(node).into_iter().map(|next| (next, true)));
            }
        }
    }
    None
}
