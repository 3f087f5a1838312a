; RUN: -passes=deadargelim
; The call keeps its convention, bundle and metadata. The debugger loses the value, and may no longer call the function.
define internal fastcc void @log(i32 %level, i32 %code) !dbg !3 {
    #dbg_value(i32 %level, !6, !DIExpression(), !7)
  store volatile i32 %code, ptr @last
  ret void
}

@last = global i32 0

define void @caller(i32 %x) {
  notail call fastcc void @log(i32 1, i32 zeroext %x) cold [ "deopt"(i32 %x) ], !prof !9
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "log.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "log", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{null, !8, !8}
!6 = !DILocalVariable(name: "level", arg: 1, scope: !3, type: !8)
!7 = !DILocation(line: 1, scope: !3)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !{!"branch_weights", i32 5}
