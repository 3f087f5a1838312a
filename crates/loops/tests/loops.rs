//! Tests through the public interface. Random loops are checked against an interpreter in `lapidary-loop-reduce`.

use std::fmt::Write;

use lapidary_dominators::DominatorTree;
use lapidary_ir::{Body, Context, Flags, InstId, Opcode, Value};
use lapidary_loops::{Loops, ScalarEvolution, all_cycles_are_bounded};

fn with_function<R>(text: &str, test: impl FnOnce(&Context, &mut Body) -> R) -> R {
    let mut module = lapidary_text::parse(text.as_bytes()).unwrap();
    let (cx, body) = module.edit(module.cx.find_global("f").unwrap()).unwrap();
    test(cx, body)
}

fn named(body: &Body, name: &str) -> InstId {
    body.all_insts().find(|&inst| body.name(inst) == name.as_bytes()).unwrap()
}

/// A loop whose counter `%i` starts at `%a`, with `%next` and `%more` defined by `lines`.
fn counting(before: &str, lines: &str) -> String {
    format!(
        "define void @f(i32 %a, i32 %n) {{
         entry:
           {before}
           br label %loop
         loop:
           %i = phi i32 [ %a, %entry ], [ %next, %loop ]
           {lines}
           br i1 %more, label %loop, label %exit
         exit:
           ret void
         }}"
    )
}

#[test]
fn only_loops_that_must_end_are_bounded() {
    for (step, test, is_bounded) in [
        ("add i32 %i, 1", "ne", true),
        ("add i32 %i, 3", "ne", true),
        ("add i32 %i, 2", "ne", false),
        ("add nsw i32 %i, 2", "ne", true),
        ("add i32 %i, 1", "ult", true),
        ("add i32 %i, 2", "ult", false),
        ("add nuw i32 %i, 2", "ult", true),
        ("add i32 %i, 1", "sle", false),
        ("add nsw i32 %i, 1", "sle", true),
        ("add i32 %i, -1", "sgt", true),
        ("add i32 %i, -1", "uge", false),
        ("add nsw i32 %i, %a", "slt", false),
        ("add nsw i32 %i, 0", "slt", false),
        ("mul i32 %i, 3", "ult", false),
    ] {
        let text = counting("", &format!("%next = {step}\n%more = icmp {test} i32 %next, %n"));
        assert_eq!(with_function(&text, |cx, body| all_cycles_are_bounded(cx, body)), is_bounded, "{step}, {test}");
    }
}

#[test]
fn an_irreducible_cycle_is_unbounded() {
    let text = "define void @f(i1 %c) {\n br i1 %c, label %a, label %b\na:\n br label %b\nb:\n br label %a\n}";
    assert!(!with_function(text, |cx, body| all_cycles_are_bounded(cx, body)));
    assert!(with_function("define void @f() { ret void }", |cx, body| all_cycles_are_bounded(cx, body)));
}

/// Expands the expression of `%wanted` right before it, once `%other` has been analyzed too.
fn expand(before: &str, lines: &str, test: impl FnOnce(&Body, Value)) {
    let text = counting(before, &format!("{lines}\n%next = add i32 %i, 1\n%more = icmp ne i32 %next, %n"));
    with_function(&text, |cx, body| {
        let dominators = DominatorTree::new(body);
        let loops = Loops::new(body, &dominators);
        let mut evolution = ScalarEvolution::new(cx, body, &loops, &dominators);
        evolution.get(named(body, "other"));
        let wanted = named(body, "wanted");
        let expr = evolution.get(wanted).unwrap();
        let value = evolution.into_expander(cx, &loops, &dominators).expand(body, expr, wanted).unwrap();
        test(body, value);
    });
}

#[test]
fn a_reused_value_loses_its_flags() {
    expand("%other = add nsw i32 %a, %n", "%wanted = add i32 %n, %a", |body, value| {
        assert_eq!(value, named(body, "other"));
        assert_eq!(body[named(body, "other")].flags, Flags::empty());
    });
}

#[test]
fn a_value_that_could_be_more_poisonous_is_not_reused() {
    let cancelling = "%sum = add i32 %a, %n\n%rest = sub i32 %sum, %n\n%other = mul i32 %rest, 5";
    expand(cancelling, "%wanted = mul i32 %a, 5", |body, value| assert_ne!(value, named(body, "other")));
    expand("%other = or disjoint i32 %a, %n", "%wanted = add i32 %a, %n", |body, value| {
        assert_ne!(value, named(body, "other"));
    });
}

#[test]
fn only_a_division_that_cannot_trap_is_hoisted() {
    for (divisor, is_hoisted) in [("7", true), ("%n", false)] {
        expand("%other = add i32 %a, 1", &format!("%wanted = udiv i32 %a, {divisor}"), |body, value| {
            let division = body.defined_by(value, Opcode::UDiv).unwrap();
            assert_eq!(body.block_of(division) == body.entry(), is_hoisted);
        });
    }
}

#[test]
fn deep_nests_and_long_chains_need_no_deep_stack() {
    const DEPTH: usize = 3000;
    let mut text = "define void @f(i1 %c, i32 %v0) {\n br label %head0\n".to_owned();
    for at in 0..DEPTH {
        writeln!(text, "head{at}:\n %v{} = udiv i32 %v{at}, 3\n br label %head{}", at + 1, at + 1).unwrap();
    }
    writeln!(text, "head{DEPTH}:\n br label %latch{}", DEPTH - 1).unwrap();
    for at in (1..DEPTH).rev() {
        writeln!(text, "latch{at}:\n br i1 %c, label %head{at}, label %latch{}", at - 1).unwrap();
    }
    with_function(&(text + "latch0:\n br label %head0\n}"), |cx, body| {
        let dominators = DominatorTree::new(body);
        let loops = Loops::new(body, &dominators);
        assert!(loops.iter().all(|id| loops.depth(id) == id.index() + 1));
        assert_eq!(loops.blocks(loops.iter().next().unwrap()).len(), 2 * DEPTH + 1);
        let mut evolution = ScalarEvolution::new(cx, body, &loops, &dominators);
        let last = evolution.get(named(body, &format!("v{DEPTH}"))).unwrap();
        assert!(evolution.bounds(last, false, None).1 <= i128::from(u32::MAX / 3));
    });
}
