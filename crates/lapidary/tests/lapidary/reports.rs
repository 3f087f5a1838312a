use lapidary::statistics::RunReport;
use serde_json::json;

use crate::{Folder, SAMPLE, assert_contains};

#[test]
fn stats_json_is_one_flat_object() {
    let folder = Folder::new();
    folder.run(0, "-passes=dce,deadargelim -disable-output -stats -stats-json -info-output-file=stats.json in.ll");
    assert_eq!(folder.json("stats.json"), json!({ "dce.DCEEliminated": 1, "deadargelim.NumArgumentsEliminated": 1 }));
}

#[test]
fn a_report_is_the_same_on_every_run_but_for_timings() {
    let folder = Folder::new();
    let run =
        |options: &str| folder.run(0, &format!("-passes=dce,deadargelim -disable-output in.ll --report=- {options}"));
    assert_eq!(run("--threads=1").output, run("--threads=4").output);
    let mut timed = RunReport::from_json(&run("--report-timings").output).unwrap();
    assert_eq!(timed.timings.pop().unwrap().seconds.len(), 2);
    assert_eq!(timed.to_json(), run("").output);
    let [dce, deadargelim] = &timed.files[0].passes[..] else { panic!("{timed:?}") };
    assert_eq!([dce.before.instructions, dce.after.instructions], [5, 4]);
    assert_eq!([deadargelim.before.parameters, deadargelim.after.parameters], [3, 2]);
}

/// A report in schema version 1, which every release must go on reading.
fn stored(path: &str, firings: u64, instructions: u64) -> String {
    let size = |instructions| json!({ "functions": 1, "parameters": 0, "blocks": 1, "instructions": instructions });
    let rules = json!({ "add|zero": firings });
    let pass = json!({ "pass": "instcombine", "before": size(900), "after": size(instructions), "counters": {}, "rules": rules });
    json!({ "version": 1, "pipeline": "instcombine", "files": [{ "path": path, "passes": [pass] }] }).to_string()
}

#[test]
fn a_comparison_fails_past_a_threshold_and_names_the_figure() {
    let folder = Folder::new();
    folder.write("old.json", &format!("\u{feff}{}\r\n", stored("a.ll", 100, 500)));
    folder.write("new.json", &stored("a.ll", 95, 505));
    folder.run(0, "compare old.json new.json");
    folder.run(0, "compare old.json new.json --max-drop=5 --max-growth=1% --max-rise=0");
    folder.run(0, "compare new.json old.json --max-drop=0 --max-growth=0");
    folder.run(2, "compare new.json old.json --max-rise=5");
    folder.run(2, "compare old.json new.json --max-growth=0.9");
    let table = folder.run(2, "compare old.json new.json --max-drop=4").output;
    assert_contains(&table, "FAIL    instcombine  rule  add|zero      100   95  -5.00%");
    let markdown = folder.run(2, "compare old.json new.json --max-drop=4 --per-file --format=markdown").output;
    assert_contains(&markdown, "| FAIL | a.ll: instcombine | rule | add\\|zero | 100 | 95 | -5.00% |");
    folder.run(2, "compare old.json new.json --max-drop=4 --format=json -o result.json");
    assert_eq!(folder.json("result.json")["differences"][0]["name"], "add|zero");
}

#[test]
fn a_lost_file_fails_a_comparison() {
    let folder = Folder::new();
    folder.write("old.json", &stored("a.ll", 1, 1));
    folder.write("new.json", &stored("b.ll", 1, 1));
    assert_contains(&folder.run(2, "compare old.json new.json --max-drop=50").output, "Missing or failed: a.ll");
}

#[test]
fn an_unreadable_report_is_explained() {
    let folder = Folder::new();
    folder.write("future.json", r#"{ "version": 99 }"#);
    assert_contains(&folder.run(1, "html future.json").errors, "schema version 99");
    assert_contains(&folder.run(1, "html in.ll").errors, "line 1 column 1");
}

#[test]
fn names_stay_text_in_the_page() {
    let folder = Folder::new();
    folder.write("a&b.ll", &SAMPLE.replace("@helper", "@\"<script>x</script>\""));
    folder.run(0, "-passes=instcombine,deadargelim -disable-output a&b.ll --report=report.json --report-diffs");
    for arguments in ["html report.json", "compare report.json report.json --format=html"] {
        let page = folder.run(0, arguments).output;
        assert_contains(&page, "<code>&lt;script&gt;x&lt;/script&gt;</code>");
        assert_contains(&page, "a&amp;b.ll");
        assert!(!page.contains("<script"));
    }
}
