use lapidary::ir::pass::{Analyses, FunctionPass, Preserved, Report};
use lapidary::ir::{Body, Context};
use lapidary::{PASSES, Pass, Pipeline};
use rstest::rstest;

use crate::SAMPLE;

#[rstest]
#[case("", &[])]
#[case("function()", &[])]
#[case(" dce , function<eager-inv>( loop(dce) ),verify", &["dce", "dce", "verify"])]
#[case("instcombine<max-iterations=2;verify-fixpoint>,print<domtree>", &["instcombine", "print<domtree>"])]
fn flattens_nested_pipelines(#[case] text: &str, #[case] names: &[&str]) {
    let pipeline: Pipeline = text.parse().unwrap();
    assert_eq!(pipeline.passes.iter().map(Pass::name).collect::<Vec<_>>(), names);
}

#[rstest]
#[case("dce,", 4)]
#[case("dce,,dce", 4)]
#[case("dce)", 3)]
#[case("dce(dce)", 0)]
#[case("function(dce)dce", 13)]
#[case("dce,é<", 4)]
fn places_syntax_errors(#[case] text: &str, #[case] offset: usize) {
    assert_eq!(text.parse::<Pipeline>().err().unwrap().offset, offset);
}

#[test]
fn every_pass_of_the_table_runs_and_leaves_a_sound_module() {
    for pass in PASSES {
        let pipeline = Pipeline { verify_each: true, ..pass.name.parse().unwrap() };
        assert!(pipeline.run(&mut lapidary::read(SAMPLE.as_bytes()).unwrap()).is_ok(), "{}", pass.name);
    }
}

struct DropTerminator;

impl FunctionPass for DropTerminator {
    fn name(&self) -> &'static str {
        "drop-terminator"
    }

    fn run(&self, cx: &Context, body: &mut Body, _: &mut Analyses, _: &mut Report) -> Preserved {
        body.erase(cx, body.terminator(body.entry()).unwrap());
        Preserved::Nothing
    }
}

#[test]
fn verify_each_names_the_pass_at_fault() {
    let mut pipeline = Pipeline { verify_each: true, .."dce,dce".parse().unwrap() };
    pipeline.passes.insert(1, Pass::function(DropTerminator));
    let error = pipeline.run(&mut lapidary::read(SAMPLE.as_bytes()).unwrap()).unwrap_err();
    assert_eq!(error.after, Some("drop-terminator"));
}
