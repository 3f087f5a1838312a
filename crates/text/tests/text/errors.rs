//! What invalid text is told, and where.

use lapidary_text::{Diagnostic, ErrorKind, ForeignInput, SourceMap, parse};
use lapidary_verifier::Location;
use rstest::rstest;

use crate::refusal;

#[rstest]
#[case("define void @f() { ret i32 %x }", "%x", "use of undefined value `%x`")]
#[case("define void @f() { br label %b }", "%b", "use of undefined block `%b`")]
#[case("@g = global ptr @h", "@h", "use of undefined global `@h`")]
#[case("@g = external global %t", "%t", "use of undefined type `%t`")]
#[case("@g = global i8 0, comdat($c)", "comdat($c)", "use of undefined comdat `$c`")]
#[case("!0 = !{!7}", "!7", "use of undefined metadata `!7`")]
#[case("@a = global ptr blockaddress(@f, %b) define void @f() { ret void }", "%b", "use of undefined block `%b`")]
#[case("!0 = !{}\n!0 = !{}", "!0", "`!0` is defined twice")]
#[case("declare void @f(i8 %a, i8 %a)", "%a", "`%a` is defined twice")]
#[case("define void @f(i8 %a) { ret i16 %a }", "%a", "mismatched types: expected `i16`, found `i8`")]
#[case(
    "define void @f() { add i8 %a, 1 %a = add i1 0, 0 ret void }",
    "%a",
    "mismatched types: expected `i8`, found `i1`"
)]
#[case(
    "@p = global ptr @g @g = addrspace(1) global i8 0",
    "@g",
    "mismatched types: expected `ptr`, found `ptr addrspace(1)`"
)]
#[case("@g = global [2 x i8] [i8 1]", "[i8 1]", "`[2 x i8]` has 2 elements, but this has 1")]
#[case("define void @f(i8) { %0 = add i8 1, 1 }", "%0", "this must be numbered 2 or higher")]
#[case("define void @f() { add i8 1, 1 }", "}", "expected an instruction, found `}`")]
#[case("define void @f() { ret void\n\ndefine void @g() { ret void }", "define", "expected `}`, found `define`")]
#[case("define void @f() { ret void ; }\n", "", "expected `}`, but the definition ends")]
#[case("%t = type { %u } %u = type i8", "%u", "only a struct can be used before its definition")]
#[case(
    "define void @f() { call void @f(metadata !DIArgList()) call void @llvm.dbg.value() ret void }",
    "!DIArgList()",
    "`!DIArgList` can only be the value of a debug record"
)]
#[case("@g = global i8 0, align 3", "3", "an alignment must be a power of two")]
#[case("@g = global float 0x3FB999999999999A", "0x3FB999999999999A", "this number cannot have the type `float`")]
#[case("%t = type { %u } %u = type { [1 x %t] }", "%t", "this type holds a struct that contains itself")]
#[case("!0 = !DIFile(filename: \"a\")", "!DIFile(filename: \"a\")", "`!DIFile` needs the field `directory`")]
#[case("!0 = !DILocation(line: 1, column: 65536, scope: !0)", "65536", "this number can be at most 65535")]
#[case("@g = global i64 mul (i64 1, i64 2)", "mul", "LLVM 22 has no `mul` constant expression")]
#[case(
    "define void @f() { call void @llvm.nope() ret void }",
    "@llvm.nope",
    "`@llvm.nope` is not declared, and is no known intrinsic"
)]
#[case("source_filename = \"a\n@g = global i8 0, section \"b\"\n", "\"", "this string is never closed")]
#[case("@g = global i8 0 /* note", "/*", "this comment is never closed")]
#[case("@\"a\0\" = global i8 0", "@\"a\0\"", "expected a top-level definition, found `@\"a\u{fffd}\"`")]
fn says_what_is_wrong_and_where(#[case] text: &str, #[case] place: &str, #[case] message: &str) {
    let error = refusal(text);
    assert_eq!((&text[error.span()], error.to_string().as_str()), (place, message));
}

#[rstest]
#[case("define void @f(ptr %p) { laod i8, ptr %p }", "load")]
#[case("declare void @f(ptr nonnul)", "nonnull")]
#[case("@counter = global ptr @countr", "@counter")]
#[case("!0 = !DIBasicType(encodng: DW_ATE_signed)", "encoding")]
#[case("!0 = !DIBasicType(encoding: DW_ATE_singed)", "DW_ATE_signed")]
#[case("defin void @f()", "define")]
fn suggests_the_nearest_word(#[case] text: &str, #[case] word: &str) {
    assert_eq!(refusal(text).help(), Some(format!("did you mean `{word}`?").as_str()));
}

#[rstest]
#[case(b"BC\xc0\xde\x35\x14", ForeignInput::Bitcode)]
#[case(b"\x7fELF\x02\x01", ForeignInput::Object)]
#[case(b"!<arch>\n", ForeignInput::Archive)]
#[case(b"\x1f\x8b\x08", ForeignInput::Compressed)]
#[case(b"\xff\xfed\0e\0", ForeignInput::Utf16)]
#[case(b"/* a */\n#include <stdio.h>\nint main(void) { return '\"'; }\n", ForeignInput::CSource)]
#[case(b"// a\nfn main() {}\n", ForeignInput::RustSource)]
#[case(b"\t.file\t\"a.c\"\n\t.text\n", ForeignInput::Assembly)]
fn names_other_kinds_of_file(#[case] bytes: &[u8], #[case] kind: ForeignInput) {
    assert!(matches!(refusal(bytes).kind(), ErrorKind::NotText(found) if *found == kind), "{}", refusal(bytes));
}

#[test]
fn names_characters_that_cannot_be_seen() {
    assert!(refusal("declare\u{a0}void @f()").help().unwrap().contains("no-break space"));
    assert!(refusal("\x1b[1mdeclare void @f()").help().unwrap().contains("colour code"));
}

#[test]
fn names_a_construct_of_a_later_version() {
    assert!(refusal("@g = global b8 0").help().unwrap().contains("a byte type that came with LLVM 23"));
    let text = "declare void @f() novel\n!0 = !{!\"clang version 24.1.0\"}";
    assert!(refusal(text).help().unwrap().starts_with("this file is from LLVM 24"));
}

#[test]
fn renders_both_places_of_a_redefinition() {
    let text = "@g = global i8 0\r\n@g = global i8 1\r\n";
    let expected = "\
error: `@g` is defined twice
 --> a.ll:2:1
  |
1 | @g = global i8 0
  | -- first defined here
2 | @g = global i8 1
  | ^^ defined again here
";
    assert_eq!(refusal(text).render("a.ll", text.as_bytes()), expected);
}

#[test]
fn renders_a_part_of_a_very_long_line() {
    let text = format!("@g = global [40001 x i8] [{}i8 x]", "i8 0, ".repeat(40_000));
    let rendered = refusal(&text).render("a.ll", text.as_bytes());
    assert!(rendered.contains(&format!("a.ll:1:{}", text.len() - 1)) && rendered.len() < 1000, "{rendered}");
}

#[test]
fn leads_a_verifier_error_back_to_its_line() {
    let text = "define i8 @f() {\n  %a = add i8 %b, 1 ; early\n  %b = add i8 1, 1\n  ret i8 %a\n}\n!0 = !{ }\n";
    let errors = lapidary_verifier::verify(&parse(text.as_bytes()).unwrap()).unwrap_err();
    let error = errors.iter().next().unwrap();
    let Location::Inst(function, inst) = error.location else { panic!("{error}") };
    let map = SourceMap::new(text.as_bytes()).unwrap();
    let span = map.instruction(function, inst).unwrap();
    assert_eq!(&text[span.clone()], "%a = add i8 %b, 1");
    assert_eq!(&text[map.global(function).unwrap()], "@f");
    assert_eq!(&text[map.node(lapidary_ir::NodeId::from_index(0)).unwrap()], "!0 = !{ }");
    let diagnostic = Diagnostic { message: error.message.clone(), labels: vec![(span, String::new())], help: None };
    assert!(diagnostic.render("a.ll", text.as_bytes(), false).contains("a.ll:2:3"));
}
