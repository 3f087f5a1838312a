//! Holds the trees against the definitions, on random graphs and on graphs that are slow for naive algorithms.

use lapidary_dominators::{DominanceFrontiers, DominatorTree, Dot, ModulePass, PostDominatorTree};
use lapidary_ir::{BlockId, Body, Builder, CallInfo, Detail, Module, Opcode, Operation, Position, Type, Use, Value};

/// The successors of each block; the entry is block 0.
type Graph = Vec<Vec<usize>>;

fn block(index: usize) -> BlockId {
    BlockId::from_index(index)
}

fn with_blocks(count: usize, fill: impl FnOnce(&mut Builder)) -> Body {
    let mut module = Module::new();
    let function = module.define_function("f", module.cx.function_type(Type::VOID, &[], false)).unwrap();
    let (cx, body) = module.edit(function).unwrap();
    (0..count).for_each(|_| _ = body.append_block());
    fill(&mut Builder::new(cx, body, Position::End(block(0))));
    *module.take_body(function).unwrap()
}

fn build(graph: &Graph) -> Body {
    with_blocks(graph.len(), |build| {
        for (index, successors) in graph.iter().enumerate() {
            let labels: Vec<Value> = successors.iter().map(|&next| block(next).into()).collect();
            build.switch_to(block(index));
            build.insert(Operation::new(Opcode::IndirectBr, Type::VOID), &labels);
        }
    })
}

fn random_graphs() -> impl Iterator<Item = Graph> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..600).map(move |_| {
        let count = random.usize(2..14);
        let mut successors = || (0..[0, 1, 1, 2, 2, 2, 3][random.usize(..7)]).map(|_| random.usize(1..count)).collect();
        (0..count).map(|_| successors()).collect()
    })
}

/// Which blocks `start` reaches without entering `avoided` or taking edge `cut.1` of block `cut.0`.
fn reached(graph: &Graph, start: usize, avoided: Option<usize>, cut: Option<(usize, usize)>) -> Vec<bool> {
    let (mut seen, mut stack) = (vec![false; graph.len()], vec![start]);
    while let Some(at) = stack.pop() {
        if Some(at) != avoided && !std::mem::replace(&mut seen[at], true) {
            stack.extend(graph[at].iter().enumerate().filter(|edge| Some((at, edge.0)) != cut).map(|edge| edge.1));
        }
    }
    seen
}

#[test]
fn dominance_is_lying_on_every_path() {
    for graph in random_graphs() {
        let body = build(&graph);
        let tree = DominatorTree::new(&body);
        let frontiers = DominanceFrontiers::new(&body, &tree);
        let reachable = reached(&graph, 0, None, None);
        for (a, successors) in graph.iter().enumerate() {
            assert_eq!(tree.is_reachable(block(a)), reachable[a]);
            assert!(tree.children(block(a)).all(|child| tree.immediate_dominator(child) == Some(block(a))));
            let around = reached(&graph, 0, Some(a), None);
            for b in 0..graph.len() {
                assert_eq!(tree.dominates(block(a), block(b)), !around[b], "{graph:?}");
                let common =
                    tree.ancestors(block(a)).find(|&it| reachable[a] && reachable[b] && tree.dominates(it, block(b)));
                assert_eq!(tree.nearest_common_dominator(block(a), block(b)), common);
                let feeds = (0..graph.len()).any(|from| reachable[from] && !around[from] && graph[from].contains(&b));
                assert_eq!(frontiers.of(block(a)).contains(&block(b)), feeds && (a == b || around[b]), "{graph:?}");
                for (edge, &to) in successors.iter().enumerate() {
                    let expected = !reached(&graph, 0, None, Some((a, edge)))[b];
                    assert_eq!(tree.edge_dominates(block(a), block(to), block(b)), expected, "{graph:?}");
                }
            }
        }
        assert_eq!(tree.preorder().map(|it| tree.children(it).count()).sum::<usize>() + 1, tree.preorder().len());
    }
}

#[test]
fn post_dominance_is_lying_on_every_path_to_a_root() {
    for graph in random_graphs() {
        let tree = PostDominatorTree::new(&build(&graph));
        let roots_reached = |from, avoided| {
            let seen = reached(&graph, from, avoided, None);
            tree.roots().iter().filter(|root| seen[root.index()]).count()
        };
        assert!(tree.roots().iter().all(|root| roots_reached(root.index(), None) == 1), "{graph:?}");
        for a in 0..graph.len() {
            assert_ne!(roots_reached(a, None), 0, "{graph:?}");
            for b in 0..graph.len() {
                assert_eq!(tree.post_dominates(block(a), block(b)), roots_reached(b, Some(a)) == 0, "{graph:?}");
            }
        }
    }
}

#[test]
fn an_invoke_is_defined_on_its_normal_edge_only() {
    let mut made = None;
    let body = with_blocks(3, |build| {
        let invoke = Operation::new(Opcode::Invoke, Type::I32).with_detail(Detail::Call(CallInfo::new(Type::VOID)));
        let result = build.insert(invoke, &[block(1).into(), block(2).into(), lapidary_ir::Constant::NULL.into()]);
        build.switch_to(block(1));
        let phi = build.phi(Type::I32, &[(result.into(), block(0)), (result.into(), block(2))]);
        let ret = build.ret(phi);
        build.switch_to(block(2));
        build.br(block(1));
        made = Some((result, phi, ret));
    });
    let (tree, (result, phi, ret)) = (DominatorTree::new(&body), made.unwrap());
    assert_eq!([0, 2].map(|index| tree.dominates_use(&body, result, Use { user: phi, index })), [true, false]);
    assert_eq!([result, phi, ret].map(|value| tree.value_dominates(&body, value, ret)), [false, true, false]);
}

#[test]
fn long_chains_and_ladders_need_no_stack() {
    const RUNGS: usize = 50_000;
    // Each rung is entered from a long chain and from the entry, and then loops for ever.
    let chain = (1..=RUNGS).map(|at| vec![(at + 1).min(RUNGS), RUNGS + at]);
    let rungs = (1..=RUNGS).map(|at| vec![RUNGS + at]);
    let entry = std::iter::once(1).chain(RUNGS + 1..=2 * RUNGS).collect();
    let body = build(&std::iter::once(entry).chain(chain).chain(rungs).collect());
    let tree = DominatorTree::new(&body);
    assert_eq!(tree.depth(block(RUNGS)), RUNGS);
    assert!((1..=RUNGS).all(|at| tree.nearest_common_dominator(block(RUNGS), block(RUNGS + at)) == Some(block(0))));
    assert_eq!(PostDominatorTree::new(&body).roots().len(), RUNGS);
}

#[test]
fn drawings_keep_names_as_text() {
    let mut module = Module::new();
    let function =
        module.define_function("say \"{hi}\"", module.cx.function_type(Type::VOID, &[Type::I1], false)).unwrap();
    let (cx, body) = module.edit(function).unwrap();
    let (condition, [entry, exit]) = (body.params()[0], [(); 2].map(|()| body.append_block()));
    body.set_name(exit, "a|b");
    let mut build = Builder::new(cx, body, Position::End(entry));
    build.cond_br(condition, exit, exit);
    build.switch_to(exit);
    build.ret_void();

    let mut draw = |graph, names_only| Dot { graph, names_only }.run_on(&mut module).files.remove(0);
    let file = draw(lapidary_dominators::Graph::ControlFlow, false);
    let text = String::from_utf8(file.content).unwrap();
    assert_eq!(file.name, ".say \"{hi}\".dot");
    assert!(text.starts_with(r#"digraph "CFG for 'say \"{hi}\"' function" {"#), "{text}");
    assert!(text.contains(r#"Node0x2 [shape=record,label="{\"a\|b\":\l|  ret void\l}"];"#), "{text}");
    assert!(text.contains(r#"Node0x1 -> Node0x2 [label="F"];"#), "{text}");
    let text = String::from_utf8(draw(lapidary_dominators::Graph::PostDominators, true).content).unwrap();
    assert!(text.contains("Node0x0 -> Node0x2;") && text.contains("Node0x2 -> Node0x1;"), "{text}");
}
