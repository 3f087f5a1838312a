//! What holds of both passes on every fixture.

use std::path::Path;

use lapidary_instcombine::{FunctionPass, InstCombine, InstSimplify, is_proved_rule};
use lapidary_ir::Module;

fn fixtures() -> Vec<(String, Module)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/instcombine");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll"));
    sources.map(|path| (path.display().to_string(), lapidary_text::parse_file(&path).unwrap())).collect()
}

#[test]
fn one_run_reaches_a_fixpoint_without_cycles() {
    for (name, mut module) in fixtures() {
        assert_eq!(InstCombine::default().run_on(&mut module).counter("NumCyclesCut"), 0, "{name}");
        lapidary_verifier::verify(&module).unwrap();
        assert_eq!(InstCombine::default().run_on(&mut module).firings(), [].into(), "{name}");
    }
}

#[test]
fn instsimplify_creates_no_instruction() {
    for (name, mut module) in fixtures() {
        let before: Vec<usize> = module.bodies().map(|body| body.inst_capacity()).collect();
        InstSimplify.run_on(&mut module);
        for (body, count) in module.bodies().zip(before) {
            assert!(body.all_insts().all(|inst| inst.index() < count), "{name}");
        }
    }
}

#[test]
fn firings_are_counted_under_the_text_of_the_rule() {
    let source = b"define i8 @f(i8 %x) {\n %a = add i8 %x, 0\n %b = add i8 %a, 0\n ret i8 %b\n}";
    let firings = InstCombine::default().run_on(&mut lapidary_text::parse(source).unwrap()).firings();
    assert_eq!(firings, [("x + 0 => x", 2)].into());
    assert!(is_proved_rule("x + 0 => x") && !is_proved_rule("constant-fold"));
}

#[test]
fn a_long_chain_is_inverted_and_negated_without_deep_recursion() {
    for (step, last) in [("xor i32 %in, -1", "xor i32 %v5000, -1"), ("sub i32 %in, %x", "sub i32 0, %v5000")] {
        let link = |i: u32| {
            let step = step.replace("%in", &format!("%l{i}"));
            format!("%l{i} = load volatile i32, ptr %p\n%s{i} = {step}\n%v{} = mul i32 %s{i}, %v{i}\n", i + 1)
        };
        let chain: String = (0..5_000).map(link).collect();
        let chain = if step.starts_with("xor") { chain.replace("mul", "add") } else { chain };
        let source = format!("define i32 @f(ptr %p, i32 %x, i32 %v0) {{\n{chain}%r = {last}\nret i32 %r\n}}");
        let mut module = lapidary_text::parse(source.as_bytes()).unwrap();
        assert_eq!(InstCombine::default().run_on(&mut module).counter("NumCyclesCut"), 0);
        lapidary_verifier::verify(&module).unwrap();
    }
}
