//! The fixpoint is the greatest one, is sound under any budget, and needs no deep stack.

use std::fmt::Write;

use lapidary_attributor::Attributor;

use crate::run;

/// Functions that call `callees`, where the number past the last is a function that may throw.
fn module(callees: &[Vec<usize>]) -> String {
    let mut text = format!("declare void @f{}()\n", callees.len());
    for (number, callees) in callees.iter().enumerate() {
        let calls: String = callees.iter().map(|callee| format!("call void @f{callee}()\n")).collect();
        writeln!(text, "define void @f{number}() {{\n{calls}ret void\n}}").unwrap();
    }
    text
}

fn marked(pass: &Attributor, callees: &[Vec<usize>]) -> Vec<bool> {
    let (text, _) = run(pass, &module(callees));
    text.lines().filter(|line| line.starts_with("define")).map(|line| line.contains('#')).collect()
}

#[test]
fn nounwind_is_exact_with_a_full_budget_and_sound_with_any() {
    let (mut random, pass) = (fastrand::Rng::with_seed(2), Attributor::light().allow(&["nounwind"]).unwrap());
    for _ in 0..60 {
        let count = random.usize(1..10);
        let callees: Vec<Vec<_>> =
            (0..count).map(|_| (0..random.usize(..3)).map(|_| random.usize(..=count)).collect()).collect();
        let mut is_safe = vec![true; count];
        for function in (0..count * count).map(|step| step % count) {
            is_safe[function] = callees[function].iter().all(|&callee| is_safe.get(callee) == Some(&true));
        }
        assert_eq!(marked(&pass, &callees), is_safe);
        for budget in 0..8 {
            let found = marked(&pass.clone().max_updates(budget), &callees);
            assert!(found.iter().zip(&is_safe).all(|(found, is_safe)| found <= is_safe), "{callees:?} {budget}");
        }
    }
}

#[test]
fn a_throw_reaches_the_top_of_a_long_chain() {
    let callees: Vec<_> = (1..=5000).map(|callee| vec![callee]).collect();
    assert!(!marked(&Attributor::light().allow(&["nounwind"]).unwrap(), &callees).contains(&true));
}

#[test]
fn a_constant_reaches_the_end_of_a_long_chain() {
    let mut text = String::from("define i32 @f() {\nbr label %b0\nb0:\n%v0 = add i32 0, 0\n");
    for at in 0..5000 {
        let next = at + 1;
        writeln!(
            text,
            "br label %b{next}\nb{next}:\n%p{next} = phi i32 [ %v{at}, %b{at} ]\n%v{next} = add i32 %p{next}, 1"
        )
        .unwrap();
    }
    assert!(run(&Attributor::default(), &(text + "ret i32 %v5000\n}")).0.contains("ret i32 5000"));
}

#[test]
fn every_budget_leaves_a_valid_module() {
    let text = "define internal i32 @pick(i1 %c) {
        entry:
          br i1 %c, label %then, label %join
        then:
          %inner = call i32 @pick(i1 %c)
          br label %join
        join:
          %r = phi i32 [ %inner, %then ], [ 2, %entry ]
          ret i32 %r
        }
        define i32 @f() {
          %r = call i32 @pick(i1 false)
          ret i32 %r
        }";
    for budget in 0..60 {
        let (result, report) = run(&Attributor::default().max_updates(budget), text);
        assert!(!result.contains("poison") && !result.contains("noreturn"), "{budget}\n{result}");
        assert!(result.contains("ret i32 2") || report.counter("NumAttributesTimedOut") > 0);
    }
}
