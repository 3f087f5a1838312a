//! Random sequences of reference counting, run before and after the pass on a runtime that counts.

mod generate;
mod runtime;

use lapidary_ir::pass::FunctionPass;
use lapidary_objc_arc_contract::ObjcArcContract;

#[test]
fn random_sequences_keep_their_counts_and_objects_alive() {
    let (mut compared, mut fused, mut store_strongs) = (0, 0, 0);
    for seed in 0..1500 {
        let source = generate::program(seed);
        let before = lapidary_text::parse(source.as_bytes()).unwrap();
        let mut after = lapidary_text::parse(source.as_bytes()).unwrap();
        let report = ObjcArcContract::default().run_on(&mut after);
        assert!(lapidary_verifier::verify(&after).is_ok(), "invalid output from\n{source}");
        fused += report.counter("NumPeeps");
        store_strongs += report.counter("NumStoreStrongs");
        for world in 0..24 {
            // A program that itself touches a dead object promises nothing.
            let Ok(expected) = runtime::run(&before, seed * 100 + world) else { continue };
            assert_eq!(runtime::run(&after, seed * 100 + world), Ok(expected), "world {world} of\n{source}");
            compared += 1;
        }
    }
    assert!(compared > 10_000 && fused > 200 && store_strongs > 200, "{compared} {fused} {store_strongs}");
}

#[test]
fn a_long_chain_of_retains_forwards_each_result() {
    let retains = "call ptr @llvm.objc.retain(ptr %x)\n".repeat(50_000);
    let source = format!("define ptr @f(ptr %x) {{\n{retains}ret ptr %x\n}}\ndeclare ptr @llvm.objc.retain(ptr)");
    let mut module = lapidary_text::parse(source.as_bytes()).unwrap();
    ObjcArcContract::default().run_on(&mut module);
    let body = module.bodies().next().unwrap();
    assert!(body.all_insts().skip(1).all(|inst| body.operand(inst, 0).as_inst() == body.previous_inst(inst)));
}
