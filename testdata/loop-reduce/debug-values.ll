; RUN: -passes=loop-reduce
; A variable whose phi is replaced stays visible, in terms of the new one.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @clear(ptr noundef %p) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
    #dbg_value(i64 %i, !5, !DIExpression(), !7)
  %at = getelementptr [3 x i8], ptr %p, i64 %i, !dbg !7
  store i8 0, ptr %at, !dbg !7
  %i.next = add nuw nsw i64 %i, 1, !dbg !7
    #dbg_value(i64 %i.next, !5, !DIExpression(), !7)
  %done = icmp eq i64 %i.next, 100, !dbg !7
  br i1 %done, label %exit, label %loop, !dbg !7
exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "clear.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "clear", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, type: !6)
!6 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
