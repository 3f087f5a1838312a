//! What LLVM changes as it reads: older and newer spellings, equal metadata, and what the text leaves unsaid.

use lapidary_ir::upgrade;
use rstest::rstest;

use crate::reprint;

#[rstest]
#[case::typed_pointers(
    "@g = global i8* bitcast (i32 ()** @h to i8*) @h = external global i32 ()*",
    "@g = global ptr @h"
)]
#[case::nocapture("declare void @f(i8* nocapture readonly)", "(ptr readonly captures(none))")]
#[case::memory("declare void @f() argmemonly readonly", "{ memory(argmem: read) }")]
#[case::remangled("declare void @llvm.va_end(i8*)", "declare void @llvm.va_end.p0(ptr) #0")]
#[case::renamed("declare i32 @llvm.flt.rounds()", "@llvm.get.rounding()")]
#[case::undeclared("define void @f() { call i8 @llvm.umax(i8 1, i8 2) ret void }", "declare i8 @llvm.umax.i8(i8, i8)")]
#[case::appended(
    "define void @f() { %z = call i8 @llvm.ctlz.i8(i8 1) ret void }",
    "%z = call i8 @llvm.ctlz.i8(i8 1, i1 false)"
)]
#[case::lifetime(
    "define void @f() { %a = alloca i32 %b = bitcast i32* %a to i8* call void @llvm.lifetime.end.p0i8(i64 4, i8* %b) ret void }",
    "call void @llvm.lifetime.end.p0(ptr %a)"
)]
#[case::alignment(
    "define void @f(i8* %p) { call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 8, i32 4, i1 false) ret void }",
    "@llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 false)"
)]
#[case::debug_intrinsic(
    "define void @f(i8 %x) { call void @llvm.dbg.value(metadata !DIArgList(i8 %x), metadata !0, metadata !DIExpression()), !dbg !0 ret void } !0 = !{}",
    "    #dbg_value(!DIArgList(i8 %x), !0, !DIExpression(), !0)\n  ret void"
)]
#[case::remade(
    "define void @f() { tail call i8 @llvm.ctpop(i8 1) ret void } declare i8 @llvm.ctpop(i8)",
    "= call i8 @llvm.ctpop.i8("
)]
#[case::scalar_tbaa("define void @f() { ret void, !tbaa !{!\"int\"} }", "!0 = !{!1, !1, i64 0}")]
#[case::module_flag("!llvm.module.flags = !{!0} !0 = !{i32 7, !\"PIC Level\", i32 2}", "!{i32 8, !\"PIC Level\"")]
#[case::subprogram(
    "!n = !{!0} !0 = !DISubprogram(isLocal: true, isDefinition: false)",
    "spFlags: DISPFlagLocalToUnit)"
)]
#[case::layout_of_triple(
    "target triple = \"x86_64-unknown-linux\" define void @f() { load i64, ptr null ret void }",
    "align 8"
)]
#[case::equal_nodes("!n = !{!0, !2} !0 = !{!1} !1 = !{} !2 = !{!{}}", "!n = !{!0, !0}")]
#[case::self_reference("!n = !{!0} !0 = !{!0}", "!0 = distinct !{!0}")]
#[case::trailing_null("!n = !{!0} !0 = !GenericDINode(tag: 3, operands: {null})", "operands: {null}")]
#[case::custom_kinds("define void @f() !b !{} { ret void, !a !{}, !b !{} }", "ret void, !b !0, !a !0")]
#[case::identified_types(
    "!n = !{!0, !1} !0 = !DICompositeType(tag: 19, flags: DIFlagFwdDecl, identifier: \"T\") !1 = !DICompositeType(tag: 19, size: 8, identifier: \"T\")",
    "!n = !{!0, !0}\n\n!0 = distinct !DICompositeType(tag: DW_TAG_structure_type, size: 8,"
)]
#[case::newer_floats(
    "@g = global [4 x float] [float 1.0e-01, float -inf, float +snan(0x1), float f0x3F800000]",
    "[float 0x3FB99999A0000000, float 0xFFF0000000000000, float 0x7FF0000020000000, float 1.000000e+00]"
)]
#[case::newer_attributes(
    "declare void @f(ptr dead_on_return(4)) memory(read, target_mem: none) denormal_fpenv(preservesign)",
    "{ memory(read, target_mem0: none, target_mem1: none) \"denormal-fp-math\"=\"preserve-sign,preserve-sign\" }"
)]
#[case::newer_retained_nodes(
    "!llvm.dbg.cu = !{!0} !n = !{!1} !0 = distinct !DICompileUnit(language: 1, file: !{}, producer: \"clang version 23.1\")
     !1 = distinct !DISubprogram(unit: !0, retainedNodes: !{!DIGlobalVariableExpression(var: null, expr: null)})",
    "emissionKind: NoDebug, globals: !2)"
)]
fn reads_as_llvm_does(#[case] text: &str, #[case] printed: &str) {
    assert!(reprint(text).contains(printed), "{}", reprint(text));
}

#[test]
fn stripping_debug_info_keeps_the_other_properties_of_a_loop() {
    let text = "define void @f() !dbg !0 {
                  br label %a, !dbg !1, !llvm.loop !2
                a:
                  #dbg_label(!0, !1)
                  br label %a, !llvm.loop !3
                }
                !llvm.dbg.cu = !{}
                !0 = distinct !DISubprogram()
                !1 = !DILocation(scope: !0)
                !2 = distinct !{!2, !1}
                !3 = distinct !{!3, !1, !{!\"llvm.loop.mustprogress\"}}";
    let mut module = lapidary_text::parse(text.as_bytes()).unwrap();
    assert!(!upgrade::has_current_debug_info(&module.cx));
    assert!(upgrade::strip_debug_info(&mut module));
    assert!(!upgrade::strip_debug_info(&mut module));
    let bare =
        "define void @f() { br label %a a: br label %a, !llvm.loop !0 } !0 = !{!0, !{!\"llvm.loop.mustprogress\"}}";
    assert_eq!(lapidary_text::to_string(&module), reprint(bare));
}
