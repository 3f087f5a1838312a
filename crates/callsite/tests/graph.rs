//! The index, the graph and its components, on modules read from text.

use lapidary_callsite::{CallGraph, CallIndex, Callback, DotCallGraph, ReferenceKind, strongly_connected_components};
use lapidary_ir::pass::ModulePass;

#[test]
fn references_are_told_apart() {
    let module = lapidary_text::parse(
        b"@table = global [1 x ptr] [ptr @f]
        @label = global ptr blockaddress(@g, %next)
        declare !callback !0 void @broker(ptr, ...)
        define void @f(i32 %a, i32 %b) { ret void }
        define void @g(ptr %p) {
          br label %next
        next:
          call void @f(i32 1, i32 2)
          call void @f()
          call void (ptr, ...) @broker(ptr @f, i32 3)
          store ptr getelementptr (i8, ptr @f, i64 1), ptr %p
          ret void
        }
        !0 = !{!1}
        !1 = !{i64 0, i64 -1, i1 true}",
    )
    .unwrap();
    let (cx, index) = (&module.cx, CallIndex::new(&module));
    let [f, g] = ["f", "g"].map(|name| cx.find_global(name).unwrap());
    let kinds: Vec<_> = index.references_to(f).iter().map(|reference| reference.kind).collect();
    use ReferenceKind::{Call, Constant, MismatchedCall, Operand};
    assert_eq!(kinds, [Constant, Call, MismatchedCall, ReferenceKind::Callback, Operand]);
    assert_eq!(index.callers(f).count(), 1);
    assert!(index.is_address_taken(f) && !index.is_address_taken(g));

    let call = index.references_to(f)[3].call_site().unwrap().call(&module);
    let callback = Callback::through(cx, &call, 0).unwrap();
    assert_eq!([0, 1, 2].map(|param| callback.argument(cx, &call, param)), [None, Some(1), None]);
}

#[test]
fn components_are_the_classes_of_mutual_reach_in_order() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let count = random.usize(1..12);
        let edges: Vec<Vec<_>> =
            (0..count).map(|_| (0..random.usize(..3)).map(|_| random.usize(..count)).collect()).collect();
        let mut reach: Vec<u32> = (0..count).map(|node| 1 << node).collect();
        for node in (0..count * count).map(|step| step % count) {
            reach[node] |= edges[node].iter().fold(0, |all, &next| all | reach[next]);
        }
        let components = strongly_connected_components(count, |node| edges[node].iter().copied());
        let number = |node| components.iter().position(|members| members.contains(&node)).unwrap();
        for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
            let (forward, backward) = (reach[a] >> b & 1 == 1, reach[b] >> a & 1 == 1);
            assert_eq!(number(a) == number(b), forward && backward);
            assert!(!forward || number(b) <= number(a));
        }
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let components = strongly_connected_components(200_000, |node| (node < 199_999).then_some(node + 1).into_iter());
    assert_eq!((components.len(), components[0][0]), (200_000, 199_999));
}

#[test]
fn callees_come_first() {
    let module = lapidary_text::parse(
        b"define void @top() { call void @a() ret void }
        define void @a() { call void @b() ret void }
        define void @b() { call void @a() call void @leaf() ret void }
        declare void @leaf()",
    )
    .unwrap();
    let order = CallGraph::new(&module, &CallIndex::new(&module)).bottom_up();
    let names =
        |group: &Vec<_>| group.iter().flat_map(|&it| module.cx.name_of(it)).map(|&byte| char::from(byte)).collect();
    assert_eq!(order.iter().map(names).collect::<Vec<String>>(), ["leaf", "ab", "top"]);
}

#[test]
fn names_stay_text_in_a_drawing() {
    let text = br#"define void @"a\22];b\5C"() { call void @"a\22];b\5C"() call void @"a\22];b\5C"() ret void }"#;
    let report = DotCallGraph.run_on(&mut lapidary_text::parse(text).unwrap());
    let drawing = String::from_utf8_lossy(&report.files[0].content);
    assert!(drawing.contains(r#"label="a\"];b\\"];"#), "{drawing}");
    assert_eq!(drawing.matches("Node0 -> Node0").count(), 1);
}
