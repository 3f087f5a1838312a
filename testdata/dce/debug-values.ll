; RUN: -passes=dce -pass-remarks
; Variables stay visible where DWARF can recompute them, and read as poison elsewhere.

define void @f(i32 %x, i32 %y, ptr %p, i64 %i) !dbg !3 {
  %sum = add i32 %x, 5, !dbg !6
    #dbg_value(i32 %sum, !5, !DIExpression(), !6)
  %wide = sext i32 %sum to i64
    #dbg_value(i64 %wide, !5, !DIExpression(), !6)
  %product = mul i32 %x, %y
    #dbg_value(i32 %product, !5, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !6)
  %field = getelementptr { i32, i64 }, ptr %p, i64 %i, i32 1
    #dbg_value(ptr %field, !5, !DIExpression(), !6)
  %before = getelementptr i8, ptr %p, i64 -8
    #dbg_declare(ptr %before, !5, !DIExpression(), !6)
  %loaded = load i64, ptr %p
    #dbg_value(i64 %loaded, !5, !DIExpression(), !6)
  ret void, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "v", scope: !3, file: !1, line: 2, type: !4)
!6 = !DILocation(line: 2, column: 7, scope: !3)
