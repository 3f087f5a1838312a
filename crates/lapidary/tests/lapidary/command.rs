use std::process::Stdio;

use rstest::rstest;

use crate::{Folder, SAMPLE, assert_contains};

#[rstest]
#[case("-S -passes=instcombine,deadargelim in.ll")]
#[case("--S --passes instcombine,deadargelim in.ll --o -")]
#[case("in.ll -S -p module(cgscc(function(instcombine<no-verify-fixpoint>)),deadargelim),verify -o=- --threads=1")]
#[case("-S -passes=deadargelim,instcombine -verify-each -threads 3 -- in.ll")]
fn takes_opts_spellings(#[case] arguments: &str) {
    let printed = Folder::new().run(0, arguments);
    assert_contains(&printed.output, "define internal i32 @helper(i32 %x) {\n  ret i32 %x\n}");
    assert_eq!(printed.errors, "");
}

#[rstest]
#[case("-passes=instcombin", "did you mean `instcombine`?")]
#[case("-passes=function(dce", "expected `)`")]
#[case("-passes=dce<fast>", "takes no parameters")]
#[case("-stat", "'--stats'")]
#[case("-instcombine", "write -passes=instcombine")]
#[case("-O2", "no default pipelines")]
#[case("--threads=0", "from 1 to 1024")]
#[case("-print-after=nothing", "no such pass")]
#[case("in.ll", "many inputs need an output folder")]
#[case("-o missing/out.ll", "cannot write missing/out.ll")]
fn explains_bad_arguments(#[case] arguments: &str, #[case] message: &str) {
    assert_contains(&Folder::new().run(1, &format!("-S in.ll {arguments}")).errors, message);
}

#[rstest]
#[case::syntax("define void @f() {\n  ret voyd\n}\n", "bad.ll:2:7")]
#[case::dominance("define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n", "bad.ll:2:3")]
fn bad_input_is_placed_and_touches_no_output(#[case] text: &str, #[case] place: &str) {
    let folder = Folder::new();
    folder.write("bad.ll", text);
    folder.write("out.ll", "kept");
    assert_contains(&folder.run(1, "-S bad.ll -o out.ll").errors, place);
    assert_eq!(folder.read("out.ll"), "kept");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn disable_verify_prints_a_malformed_module_but_runs_no_pass_on_it() {
    let folder = Folder::new();
    folder.write("bad.ll", "define i32 @f() {\n  %a = add i32 %a, 1\n  ret i32 %a\n}\n");
    assert_contains(&folder.run(0, "-S -disable-verify bad.ll").output, "%a = add i32 %a, 1");
    assert_contains(&folder.run(1, "-S -disable-verify -passes=instcombine bad.ll").errors, "bad.ll:2:3");
}

#[test]
fn optimizes_a_file_in_place_and_through_bitcode() {
    let folder = Folder::new();
    folder.run(0, "-passes=dce in.ll -o in.ll");
    assert!(std::fs::read(folder.path("in.ll")).unwrap().starts_with(b"BC\xc0\xde"));
    let text = folder.run(0, "-S in.ll").output;
    assert!(text.contains("%result = call") && !text.contains("%dead"), "{text}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = Folder::new().command("-S -").stdin(Stdio::null()).stdout(writer).current_dir(".").output().unwrap();
    assert_eq!((done.status.code(), &*done.stderr), (Some(0), &[][..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_an_error() {
    assert_contains(&Folder::new().run(1, "-S in.ll -o /dev/full").errors, "cannot write /dev/full");
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    folder.write("real.ll", "old");
    std::fs::set_permissions(folder.path("real.ll"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.ll", folder.path("link.ll")).unwrap();
    folder.run(0, "-S in.ll -o link.ll");
    assert!(folder.path("link.ll").is_symlink());
    assert_contains(&folder.read("real.ll"), "@entry");
    assert_eq!(folder.path("real.ll").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn one_bad_file_of_many_stops_no_other() {
    let folder = Folder::new();
    folder.write("ir/a.ll", SAMPLE);
    folder.write("ir/b.ll", "nonsense");
    folder.write("ir/deep/c d.v2.ll", SAMPLE);
    folder.write("ir/notes.txt", "not IR");
    for _ in 0..2 {
        let errors = folder.run(1, "-S -passes=dce -stats ir in.ll -o ir/out").errors;
        ["ir/b.ll:1:1", "3 dce - ", "1 of 4 files failed"].iter().for_each(|part| assert_contains(&errors, part));
    }
    for name in ["a.ll", "deep/c d.v2.ll", "in.ll"] {
        assert_contains(&folder.read(&format!("ir/out/{name}")), "@entry");
    }
    assert!(!folder.path("ir/out/b.ll").exists());
}

#[test]
fn two_inputs_never_share_an_output() {
    let folder = Folder::new();
    folder.write("other/in.ll", SAMPLE);
    assert_contains(&folder.run(1, "-S in.ll other/in.ll -o out").errors, "would both be written to");
    assert!(!folder.path("out").exists());
}

#[rstest]
#[case("-help", "Examples:")]
#[case("-version", env!("CARGO_PKG_VERSION"))]
#[case("-print-passes", "deadargelim")]
#[case("completions bash", "--print-changed")]
fn describes_itself(#[case] arguments: &str, #[case] part: &str) {
    assert_contains(&Folder::new().run(0, arguments).output, part);
}
