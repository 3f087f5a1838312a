//! Files as people save them, and texts that are large enough to be cut into runs.

use std::fmt::Write;

use lapidary_text::{ErrorKind, parse_file, to_string};
use rstest::rstest;

use crate::{refusal, reprint};

const CLEAN: &str = "@s = global [2 x i8] c\"\\FF\\00\"\n\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n";

#[rstest]
#[case::crlf(CLEAN.replace('\n', "\r\n").into())]
#[case::carriage_returns(format!("; note\n{CLEAN}").replace('\n', "\r").into())]
#[case::tabs(CLEAN.replace(' ', "\t").into())]
#[case::indented(CLEAN.replace('\n', "\n    ").into())]
#[case::flush_left(CLEAN.replace("\n  ", "\n").into())]
#[case::no_final_newline(CLEAN.trim_end().into())]
#[case::byte_order_mark(format!("\u{feff}{CLEAN}").into())]
#[case::bytes_in_a_comment([b"; \xff\xfe \"\n", CLEAN.as_bytes()].concat())]
#[case::definition_in_a_comment(format!("/*\n@t = global i8 0\n!0 = !{{}}\n*/{CLEAN}").into())]
#[case::raw_bytes_in_a_string(b"@s = global [2 x i8] c\"\xff\\00\" define i32 @f(i32 %x) { ret i32 %x }".into())]
fn reads_like_a_clean_file(#[case] text: Vec<u8>) {
    assert_eq!(reprint(text), reprint(CLEAN));
}

#[test]
fn a_string_may_hold_what_looks_like_a_definition() {
    assert!(
        reprint("!n = !{!0}\n!0 = !{!\"\n!1 = !{}\ndefine\n\"}\n").contains("!0 = !{!\"\\0A!1 = !{}\\0Adefine\\0A\"}")
    );
}

#[test]
fn an_empty_text_is_an_empty_module() {
    assert_eq!(reprint(""), "");
    assert_eq!(reprint("; nothing\n"), "");
}

/// Half a megabyte in which every function and node refers to a later one.
fn large() -> String {
    const COUNT: usize = 4000;
    let mut text = String::new();
    for index in 0..COUNT {
        let next = (index + 1) % COUNT;
        writeln!(
            text,
            "\ndefine void @function{index}() {{\n  call void @function{next}(), !note !{index}\n  ret void\n}}"
        )
        .unwrap();
    }
    text.push('\n');
    for index in 0..COUNT {
        writeln!(text, "!{index} = !{{!\"the node that has the number {index}\", ptr @function{index}}}").unwrap();
    }
    text
}

#[test]
fn a_file_reads_like_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a \"name\" é.ll");
    for text in [large(), large().replace('\n', "\n ")] {
        std::fs::write(&path, text).unwrap();
        let printed = to_string(&parse_file(&path).unwrap());
        assert!(printed.contains("a \\22name\\22 \\C3\\A9.ll\"\n"));
        assert!(printed.ends_with(&large()));
    }
    assert!(matches!(parse_file(folder.path().join("none.ll")).unwrap_err().kind(), ErrorKind::Io(_)));
}

#[test]
fn the_first_error_is_reported_whichever_thread_finds_it() {
    let text = large().replace("@function700(),", "@first(),").replace("@function3000(),", "@second(),");
    assert_eq!(refusal(text).to_string(), "use of undefined global `@first`");
}
