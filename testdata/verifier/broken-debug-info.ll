; RUN: -passes=verify
; A location in another function's subprogram costs the debug info, and not the module.

define void @f() !dbg !3 {
  ret void, !dbg !5
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "g", unit: !1, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 1, scope: !4)
