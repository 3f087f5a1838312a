//! One small module for each rule, and IR that only a faulty pass could make.
//!
//! A file of `rules/` is a list of cases. Each starts with `; refuse: WORDS`, where the words are part of the first
//! error; `; strip: WORDS`, for a fault in debug info alone; or `; accept`. What precedes the first case is in all.

use std::fmt::Write;

use lapidary_ir::{Module, Opcode, Position, Type};
use lapidary_verifier::{Errors, Location, verify, verify_function};

fn parse(text: &str) -> Module {
    lapidary_text::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

#[test]
fn each_case_gets_its_verdict() {
    let mut wrong = String::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap().replace('\r', "");
        let mut cases = text.split("\n\n; ");
        let shared = cases.next().unwrap();
        for case in cases {
            let (heading, module) = case.split_once('\n').unwrap();
            let verdict = verify(&parse(&format!("{module}\n{shared}")));
            let is_right = match (heading.split_once(": "), &verdict) {
                (Some((kind @ ("refuse" | "strip"), words)), Err(errors)) => {
                    errors.only_debug_info() == (kind == "strip") && errors.first().message.contains(words)
                }
                _ => heading == "accept" && verdict.is_ok(),
            };
            if !is_right {
                writeln!(wrong, "; {case}\ngave {verdict:?}\n").unwrap();
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

const SOUND: &str = "
    @g = global i32 0
    define i32 @f(i32 %x) {
      %loaded = load i32, ptr @g
      %sum = add i32 %loaded, %x
      br label %exit
    exit:
      ret i32 %sum
    }";

/// The first error once `edit` has had the instructions of [`SOUND`].
fn after(edit: impl FnOnce(&mut lapidary_ir::Body, [lapidary_ir::InstId; 4])) -> String {
    let mut module = parse(SOUND);
    let function = module.cx.find_global("f").unwrap();
    let (cx, body) = module.edit(function).unwrap();
    assert_eq!(verify_function(cx, body), Ok(()));
    edit(body, Vec::from_iter(body.all_insts()).try_into().unwrap());
    let errors = verify_function(cx, body).unwrap_err();
    assert_eq!(verify(&module), Err(errors.clone()));
    errors.first().message.clone()
}

#[test]
fn misuse_of_the_ir_is_an_error_and_no_panic() {
    assert!(after(|body, [load, ..]| body.detach(load)).contains("not in the function"));
    assert!(after(|body, [.., branch, _]| body.detach(branch)).contains("end with a terminator"));
    assert!(after(|body, [load, sum, ..]| body.place(sum, Position::Before(load))).contains("every path"));
    assert!(after(|body, [_, sum, ..]| body.truncate_operands(sum, 1)).contains("does not have the operands"));
    assert!(after(|body, [load, ..]| body.operation_mut(load).ty = Type::I64).contains("type of its result"));
    assert!(after(|body, [_, sum, ..]| body.operation_mut(sum).opcode = Opcode::Call).contains("lacks its callee"));
    assert!(after(|body, [load, ..]| body.operation_mut(load).opcode = Opcode::Phi).contains("pairs"));
}

#[test]
fn a_reference_to_an_erased_global_is_found() {
    let mut module = parse(SOUND);
    module.erase_unused_global(module.cx.find_global("g").unwrap());
    assert!(verify(&module).unwrap_err().to_string().contains("erased"));
}

#[test]
fn errors_come_in_module_order_and_are_limited() {
    let functions = (0..200).map(|number| format!("define void @f{number}() alwaysinline noinline {{ ret void }}\n"));
    let module = parse(&functions.collect::<String>());
    let found: Vec<_> = verify(&module).unwrap_err().iter().map(|error| error.location).collect();
    assert_eq!(found, Vec::from_iter(module.cx.globals().take(Errors::LIMIT).map(Location::Global)));
}

#[test]
fn long_chains_need_no_stack() {
    let mut text = String::from("@a0 = global i8 0\n!0 = !{}\n");
    for at in 1..20_000 {
        writeln!(text, "@a{at} = alias i8, ptr @a{0}\n!{at} = !{{!{0}}}", at - 1).unwrap();
    }
    text += "define void @f() { ret void, !custom !19999 }";
    assert_eq!(verify(&parse(&text)), Ok(()));
}

#[test]
fn deeply_nested_funclets_can_all_unwind_to_the_top() {
    const DEPTH: usize = 10_000;
    let mut text = String::from("declare void @g()\ndefine void @f() personality ptr @g {\n");
    text += "invoke void @g() to label %end unwind label %p0\np0: %c0 = cleanuppad within none []\n";
    for (outer, at) in (0..DEPTH).zip(1..) {
        writeln!(text, r#"invoke void @g() [ "funclet"(token %c{outer}) ] to label %n{at} unwind label %p{at}"#)
            .unwrap();
        writeln!(text, "n{at}: cleanupret from %c{outer} unwind label %top").unwrap();
        writeln!(text, "p{at}: %c{at} = cleanuppad within %c{outer} []").unwrap();
    }
    text += "unreachable\ntop: %last = cleanuppad within none []\nunreachable\nend: ret void\n}";
    assert_eq!(verify(&parse(&text)), Ok(()));
}
