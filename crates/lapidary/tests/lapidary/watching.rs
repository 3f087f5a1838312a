use crate::{Folder, assert_contains};

#[test]
fn dumps_keep_to_the_chosen_passes_and_functions() {
    let arguments =
        "-passes=dce,deadargelim -disable-output -print-before=dce -print-after=dce -filter-print-funcs=entry in.ll";
    let errors = Folder::new().run(0, arguments).errors;
    let headers: Vec<_> = errors.lines().filter(|line| line.contains("***")).collect();
    assert_eq!(headers, ["; *** IR Dump Before dce on entry ***", "; *** IR Dump After dce on entry ***"]);
    assert_eq!(errors.matches("%dead").count(), 1);
}

#[test]
fn a_diff_leaves_out_lines_that_were_only_renumbered() {
    let folder = Folder::new();
    folder.write("in.ll", "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  %3 = mul i8 %0, 3\n  ret i8 %3\n}\n");
    let diff =
        "@@ -1,5 +1,4 @@\n define i8 @f(i8 %0) {\n-  %2 = add i8 %0, 1\n   %2 = mul i8 %0, 3\n   ret i8 %2\n }\n";
    let errors = folder.run(0, "-passes=dce,dce -disable-output -print-changed in.ll").errors;
    assert_eq!(errors, format!("*** IR Dump After dce on f ***\n{diff}"));
    assert_contains(&folder.run(0, "-passes=dce -disable-output -print-changed=cdiff in.ll").errors, "\x1b[31m-  %2");
}

#[test]
fn bisection_skips_the_runs_past_its_limit() {
    let printed = Folder::new().run(0, "-S -passes=instcombine,deadargelim -opt-bisect-limit=1 in.ll");
    assert_eq!(
        printed.errors,
        "BISECT: running pass (1) instcombine on helper\n\
         BISECT: NOT running pass (2) instcombine on entry\n\
         BISECT: NOT running pass (3) deadargelim on [module]\n"
    );
    assert!(
        !printed.output.contains("%same") && printed.output.contains("%dead") && printed.output.contains("%unused")
    );
}

#[test]
fn remarks_are_filtered_by_pass_and_written_as_json() {
    let folder = Folder::new();
    folder
        .run(0, "-passes=dce,instcombine -disable-output -pass-remarks=^dce$ -pass-remarks-output=remarks.json in.ll");
    let expected = serde_json::json!([{
        "input": "in.ll", "pass": "dce", "rule": "dead-instruction", "function": "entry", "source": null,
        "message": "deleted mul",
    }]);
    assert_eq!(folder.json("remarks.json"), expected);
}

#[test]
fn times_and_logs_name_each_pass() {
    let folder = Folder::new();
    assert_contains(&folder.run(0, "-passes=dce -disable-output -time-passes in.ll").errors, "%)  dce\n");
    let logged = folder.command("-passes=dce -disable-output in.ll").env("RUST_LOG", "debug").output().unwrap();
    assert_contains(&String::from_utf8_lossy(&logged.stderr), "function{name=entry}");
}

#[test]
fn a_function_name_is_no_path() {
    let folder = Folder::new();
    folder.write("in.ll", "define void @\"/../up\"() {\n  ret void\n}\n");
    folder.run(0, "-passes=dot-cfg -disable-output in.ll");
    assert_contains(&folder.read("._.._up.dot"), "digraph");
}
