//! Tarjan's algorithm, without recursion.

/// The strongly connected components of the graph on `0..count`, each after all that it has edges to.
pub fn strongly_connected_components<I: Iterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const FINISHED: usize = usize::MAX;
    // For an open node, the least height on `open` that it is known to reach.
    let mut low = vec![UNSEEN; count];
    let (mut components, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..count {
        let mut entering = (low[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), successors(node)));
            }
            let Some(&mut (node, height, ref mut rest)) = path.last_mut() else { break };
            match rest.next() {
                Some(next) if low[next] == UNSEEN => entering = Some(next),
                Some(next) => low[node] = low[node].min(low[next]),
                None => {
                    path.pop();
                    if low[node] == height {
                        let component = open.split_off(height - 1);
                        component.iter().for_each(|&member| low[member] = FINISHED);
                        components.push(component);
                    } else if let Some(&(parent, ..)) = path.last() {
                        low[parent] = low[parent].min(low[node]);
                    }
                }
            }
        }
    }
    components
}
