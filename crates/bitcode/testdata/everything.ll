; A use of each kind of record.
source_filename = "everything.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
%pair = type { i32, ptr }
%0 = type <{ i8, [2 x half] }>
%hidden = type opaque
$group = comdat largest
@text = private unnamed_addr constant [3 x i8] c"hi\00", section ".rodata.hi", align 1
@bytes = hidden global [3 x i8] c"\00\FFa", comdat($group), !note !{!"bytes"}
@numbers = thread_local(initialexec) global [2 x i64] [i64 -9223372036854775808, i64 7], code_model "large"
@floats = global { x86_fp80, fp128, <2 x float>, i200 } { x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000800000000000, <2 x float> splat (float 1.5), i200 -5 }
@0 = weak addrspace(3) global %0 poison, no_sanitize_address "bss-section"="b"
@outside = external global %hidden, partition "part"
@links = global [4 x ptr] [ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @numbers, i64 8), ptr blockaddress(@jumps, %far), ptr dso_local_equivalent @sink, ptr ptrauth (ptr @sink, i32 1, i64 2)]
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr no_cfi @sink to i64)) to i32)
@other = alias i8, ptr @bytes
@chosen = ifunc void (), ptr @resolve
declare void @sink(...) memory(read, argmem: write) "key"="value" "flag"
declare i32 @personality(...)
declare range(i128 -1, 5) i128 @attributed(ptr byval(%pair) align 8, ptr captures(address) initializes((0, 4)), float nofpclass(nan), target("t", i8, 3))
declare i64 @llvm.read_register.i64(metadata)
define ptr @resolve() prefix i32 1 prologue i8 2 {
  ret ptr blockaddress(@jumps, %far)
}
define internal fastcc i32 @arithmetic(i32 %a, <2 x float> %v, ptr %p) gc "shadow-stack" !dbg !3 {
entry:
  %slot = alloca i32, i32 %a, align 4294967296
    #dbg_declare(ptr %slot, !5, !DIExpression(), !6)
  br label %loop, !dbg !6
later:
  %early = udiv exact i32 %next, 3, !dbg !6
  ret i32 %early, !dbg !DILocation(line: 4, column: 2, scope: !3, atomGroup: 1, atomRank: 2)
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
    #dbg_value(i32 %i, !5, !DIExpression(), !6)
    #dbg_value(i32 7, !5, !DIExpression(), !6)
    #dbg_value(!DIArgList(i32 %i, i32 %a), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !6)
    #dbg_label(!DILabel(scope: !3, name: "top", file: !1, line: 2, coroSuspendIdx: 0), !6)
  %next = add nuw i32 %i, 1
  %wide = zext nneg i32 %i to i64
  %less = icmp samesign ult i32 %i, %a
  %negative = fneg fast <2 x float> %v
  %rest = frem nnan <2 x float> %v, %negative
  %mixed = shufflevector <2 x float> %v, <2 x float> %rest, <3 x i32> <i32 3, i32 poison, i32 0>
  %lane = extractelement <3 x float> %mixed, i64 %wide
  %back = insertelement <2 x float> %v, float %lane, i8 0
  %same = fcmp ueq <2 x float> %back, zeroinitializer
  %picked = select nsz <2 x i1> %same, <2 x float> %v, <2 x float> undef
  %frozen = freeze i1 %less
  %field = getelementptr nuw %pair, ptr %p, <2 x i64> <i64 0, i64 1>, i32 1
  %whole = load volatile %pair, ptr %p, align 8, !note !{}
  %changed = insertvalue %pair %whole, i32 %i, 0
  %part = extractvalue %pair %changed, 1
  store atomic i32 %i, ptr %part syncscope("agent") release, align 4, !DIAssignID !7
    #dbg_assign(i32 %i, !5, !DIExpression(), !7, ptr %part, !DIExpression(), !6)
  %seen = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  %swap = cmpxchg weak ptr %p, i32 %seen, i32 1 acq_rel monotonic, align 4
  %old = atomicrmw volatile fmaximum ptr %p, float %lane seq_cst, align 4
  fence acquire
  %argument = va_arg ptr %p, i8
  switch i32 %i, label %loop [ i32 1, label %later i32 2, label %loop ], !llvm.loop !8
}
define void @jumps(ptr %to) {
  %register = tail call i64 @llvm.read_register.i64(metadata !{!"rsp"})
  notail call void (...) @sink(i64 signext %register, double 0.5) nounwind [ "deopt"(ptr %to), "empty"() ]
  callbr void asm sideeffect "", "!i"() to label %near [label %far]
near:
  indirectbr ptr %to, [label %far]
far:
  unreachable
}
define void @catches() personality ptr @personality {
  invoke void (...) @sink() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @text]
  resume { ptr, i32 } %caught
done:
  ret void
}
define void @funclets() personality ptr @personality {
  invoke void (...) @sink() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
clean:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller
done:
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!nodes = !{!9, !10, !11, !12, !13, !14, !15, !16}
!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 202311, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "everything.c", directory: "", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "arithmetic", scope: !1, file: !1, line: 1, type: !DISubroutineType(types: !{null}), thisAdjustment: -8, spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "i", scope: !3, file: !1, line: 2, type: !4)
!6 = !DILocation(line: 3, scope: !3)
!7 = distinct !DIAssignID()
!8 = distinct !{!8, !6}
!9 = !DIEnumerator(name: "most", value: 18446744073709551615, isUnsigned: true)
!10 = !DIEnumerator(name: "least", value: -170141183460469231731687303715884105728)
!11 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !4, ptrAuthKey: 2, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: true)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, size: !5, elements: !{!DISubrange(count: -1, lowerBound: 0)})
!13 = !GenericDINode(tag: DW_TAG_entry_point)
!14 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!4, null})
!16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, dwarfAddressSpace: 0)
!15 = !DIFixedPointType(name: "q", size: 32, encoding: DW_ATE_unsigned_fixed, kind: Rational, numerator: 1234, denominator: 5678)
