; ModuleID = '<stdin>'
source_filename = "histogram.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.bucket = type { i32, i32 }

@main.text = internal constant [37 x i8] c"Sphinx of black quartz, judge my vow\00", align 16, !dbg !0
@.str = private unnamed_addr constant [5 x i8] c"%lu\0A\00", align 1, !dbg !14

; Function Attrs: nounwind uwtable
define dso_local i32 @main(i32 noundef %0, ptr noundef %1) #0 !dbg !2 {
  %3 = alloca [16 x %struct.bucket], align 16
    #dbg_value(i32 %0, !20, !DIExpression(), !47)
    #dbg_value(ptr %1, !21, !DIExpression(), !47)
  call void @llvm.lifetime.start.p0(ptr %3) #4, !dbg !48
    #dbg_declare(ptr %3, !22, !DIExpression(), !49)
  call void @llvm.memset.p0.i64(ptr align 16 %3, i8 0, i64 128, i1 false), !dbg !50
  %4 = icmp sgt i32 %0, 1, !dbg !51
  %5 = zext i1 %4 to i32, !dbg !51
  %6 = call i32 @fill(ptr noundef %3, ptr noundef @main.text, i64 noundef 36, i32 noundef %5), !dbg !52
  %7 = call i64 @score(ptr noundef %3, i64 noundef 16), !dbg !53
  %8 = call i32 (ptr, ...) @printf(ptr noundef @.str, i64 noundef %7), !dbg !54
  call void @llvm.lifetime.end.p0(ptr %3) #4, !dbg !55
  ret i32 0, !dbg !56
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: nounwind uwtable
define internal i32 @fill(ptr noundef %0, ptr noundef %1, i64 noundef %2, i32 noundef %3) #0 !dbg !57 {
    #dbg_value(ptr %0, !64, !DIExpression(), !74)
    #dbg_value(ptr %1, !65, !DIExpression(), !74)
    #dbg_value(i64 %2, !66, !DIExpression(), !74)
    #dbg_value(i32 %3, !67, !DIExpression(), !74)
    #dbg_value(i32 0, !68, !DIExpression(), !74)
    #dbg_value(i64 0, !69, !DIExpression(), !75)
  %5 = icmp slt i64 0, %2, !dbg !76
  br i1 %5, label %.lr.ph, label %30, !dbg !77

.lr.ph:                                           ; preds = %4
  br label %6, !dbg !77

6:                                                ; preds = %.lr.ph, %6
  %.019 = phi i32 [ 0, %.lr.ph ], [ %27, %6 ]
  %.01718 = phi i64 [ 0, %.lr.ph ], [ %28, %6 ]
    #dbg_value(i32 %.019, !68, !DIExpression(), !74)
    #dbg_value(i64 %.01718, !69, !DIExpression(), !75)
  %7 = getelementptr inbounds i8, ptr %1, i64 %.01718, !dbg !78
  %8 = load i8, ptr %7, align 1, !dbg !78, !tbaa !79
  %9 = zext i8 %8 to i32, !dbg !78
  %10 = call i32 @mix(i32 noundef %9, i32 noundef %3), !dbg !80
  %11 = udiv i32 %10, 256, !dbg !81
  %12 = urem i32 %11, 16, !dbg !82
  %13 = zext i32 %12 to i64, !dbg !83
  %14 = getelementptr inbounds nuw %struct.bucket, ptr %0, i64 %13, !dbg !84
    #dbg_value(ptr %14, !71, !DIExpression(), !85)
  %15 = load i32, ptr %14, align 4, !dbg !86, !tbaa !87
  %16 = add i32 %15, 1, !dbg !89
  store i32 %16, ptr %14, align 4, !dbg !90, !tbaa !87
  %17 = load i8, ptr %7, align 1, !dbg !91, !tbaa !79
  %18 = zext i8 %17 to i32, !dbg !91
  %19 = icmp sge i32 %18, 97, !dbg !92
  %20 = icmp sle i32 %18, 122
  %spec.select = select i1 %19, i1 %20, i1 false, !dbg !93
  %21 = select i1 %spec.select, i32 1, i32 2, !dbg !91
  %22 = getelementptr inbounds nuw %struct.bucket, ptr %14, i32 0, i32 1, !dbg !94
  %23 = load i32, ptr %22, align 4, !dbg !95, !tbaa !96
  %24 = add i32 %23, %21, !dbg !97
  store i32 %24, ptr %22, align 4, !dbg !98, !tbaa !96
  %25 = load i32, ptr %14, align 4, !dbg !99, !tbaa !87
  %26 = icmp sgt i32 %25, %.019, !dbg !100
  %27 = select i1 %26, i32 %25, i32 %.019, !dbg !101
    #dbg_value(i32 %27, !68, !DIExpression(), !74)
  %28 = add nsw i64 %.01718, 1, !dbg !102
    #dbg_value(i64 %28, !69, !DIExpression(), !75)
  %29 = icmp slt i64 %28, %2, !dbg !103
  br i1 %29, label %6, label %._crit_edge, !dbg !104, !llvm.loop !105

._crit_edge:                                      ; preds = %6
  %split = phi i32 [ %27, %6 ]
  br label %30, !dbg !104

30:                                               ; preds = %._crit_edge, %4
  %.0.lcssa = phi i32 [ %split, %._crit_edge ], [ 0, %4 ], !dbg !74
  ret i32 %.0.lcssa, !dbg !109
}

declare !dbg !110 i32 @printf(ptr noundef, ...) #3

; Function Attrs: nounwind uwtable
define internal i64 @score(ptr noundef %0, i64 noundef %1) #0 !dbg !115 {
    #dbg_value(ptr %0, !121, !DIExpression(), !126)
    #dbg_value(i64 %1, !122, !DIExpression(), !126)
    #dbg_value(i64 0, !123, !DIExpression(), !126)
    #dbg_value(i64 0, !124, !DIExpression(), !127)
  %3 = icmp slt i64 0, %1, !dbg !128
  br i1 %3, label %.lr.ph, label %17, !dbg !130

.lr.ph:                                           ; preds = %2
  br label %4, !dbg !130

4:                                                ; preds = %.lr.ph, %4
  %.011 = phi i64 [ 0, %.lr.ph ], [ %15, %4 ]
  %.0910 = phi i64 [ 0, %.lr.ph ], [ %14, %4 ]
    #dbg_value(i64 %.011, !124, !DIExpression(), !127)
    #dbg_value(i64 %.0910, !123, !DIExpression(), !126)
  %5 = getelementptr inbounds %struct.bucket, ptr %0, i64 %.011, !dbg !131
  %6 = load i32, ptr %5, align 4, !dbg !132, !tbaa !87
  %7 = zext i32 %6 to i64, !dbg !133
  %8 = getelementptr inbounds nuw %struct.bucket, ptr %5, i32 0, i32 1, !dbg !134
  %9 = load i32, ptr %8, align 4, !dbg !134, !tbaa !96
  %10 = zext i32 %9 to i64, !dbg !135
  %11 = mul i64 %7, %10, !dbg !136
  %12 = mul nsw i64 %.011, 12, !dbg !137
  %13 = add i64 %11, %12, !dbg !138
  %14 = add i64 %.0910, %13, !dbg !139
    #dbg_value(i64 %14, !123, !DIExpression(), !126)
  %15 = add nsw i64 %.011, 1, !dbg !140
    #dbg_value(i64 %15, !124, !DIExpression(), !127)
  %16 = icmp slt i64 %15, %1, !dbg !141
  br i1 %16, label %4, label %._crit_edge, !dbg !142, !llvm.loop !143

._crit_edge:                                      ; preds = %4
  %split = phi i64 [ %14, %4 ]
  br label %17, !dbg !142

17:                                               ; preds = %._crit_edge, %2
  %.09.lcssa = phi i64 [ %split, %._crit_edge ], [ 0, %2 ], !dbg !126
  ret i64 %.09.lcssa, !dbg !146
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define internal i32 @mix(i32 noundef %0, i32 noundef %1) #0 !dbg !147 {
    #dbg_value(i32 %0, !151, !DIExpression(), !153)
    #dbg_value(i32 %1, !152, !DIExpression(), !153)
  %3 = shl i32 %0, 5, !dbg !154
  %4 = lshr i32 %0, 27, !dbg !155
  %5 = or i32 %3, %4, !dbg !156
    #dbg_value(i32 %5, !151, !DIExpression(), !153)
  %6 = xor i32 %5, -1, !dbg !157
  %7 = mul i32 %6, 8, !dbg !158
  %8 = add i32 %7, 3, !dbg !159
  %9 = add i32 %8, 4, !dbg !160
  ret i32 %9, !dbg !161
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind }

!llvm.dbg.cu = !{!10}
!llvm.module.flags = !{!36, !37, !38, !39, !40, !41}
!llvm.ident = !{!42}
!llvm.errno.tbaa = !{!43}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "text", scope: !2, file: !3, line: 29, type: !31, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "main", scope: !3, file: !3, line: 28, type: !4, scopeLine: 28, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !10, retainedNodes: !19, keyInstructions: true)
!3 = !DIFile(filename: "histogram.c", directory: ".", checksumkind: CSK_MD5, checksum: "ceabf62d1bbe3c4a82a80b9d00da7e64")
!4 = !DISubroutineType(types: !5)
!5 = !{!6, !6, !7}
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !8, size: 64)
!8 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 64)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !11, globals: !13, splitDebugInlining: false, nameTableKind: None)
!11 = !{!6, !12}
!12 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!13 = !{!0, !14}
!14 = !DIGlobalVariableExpression(var: !15, expr: !DIExpression())
!15 = distinct !DIGlobalVariable(scope: null, file: !3, line: 32, type: !16, isLocal: true, isDefinition: true)
!16 = !DICompositeType(tag: DW_TAG_array_type, baseType: !9, size: 40, elements: !17)
!17 = !{!18}
!18 = !DISubrange(count: 5)
!19 = !{!20, !21, !22}
!20 = !DILocalVariable(name: "argc", arg: 1, scope: !2, file: !3, line: 28, type: !6)
!21 = !DILocalVariable(name: "argv", arg: 2, scope: !2, file: !3, line: 28, type: !7)
!22 = !DILocalVariable(name: "table", scope: !2, file: !3, line: 30, type: !23)
!23 = !DICompositeType(tag: DW_TAG_array_type, baseType: !24, size: 1024, elements: !29)
!24 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "bucket", file: !3, line: 3, size: 64, elements: !25)
!25 = !{!26, !28}
!26 = !DIDerivedType(tag: DW_TAG_member, name: "count", scope: !24, file: !3, line: 3, baseType: !27, size: 32)
!27 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!28 = !DIDerivedType(tag: DW_TAG_member, name: "weight", scope: !24, file: !3, line: 3, baseType: !27, size: 32, offset: 32)
!29 = !{!30}
!30 = !DISubrange(count: 16)
!31 = !DICompositeType(tag: DW_TAG_array_type, baseType: !32, size: 296, elements: !34)
!32 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !33)
!33 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!34 = !{!35}
!35 = !DISubrange(count: 37)
!36 = !{i32 7, !"Dwarf Version", i32 5}
!37 = !{i32 2, !"Debug Info Version", i32 3}
!38 = !{i32 1, !"wchar_size", i32 4}
!39 = !{i32 8, !"PIC Level", i32 2}
!40 = !{i32 7, !"PIE Level", i32 2}
!41 = !{i32 7, !"uwtable", i32 2}
!42 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!43 = !{!44, !44, i64 0}
!44 = !{!"int", !45, i64 0}
!45 = !{!"omnipotent char", !46, i64 0}
!46 = !{!"Simple C/C++ TBAA"}
!47 = !DILocation(line: 0, scope: !2)
!48 = !DILocation(line: 30, column: 3, scope: !2)
!49 = !DILocation(line: 30, column: 17, scope: !2)
!50 = !DILocation(line: 30, column: 17, scope: !2, atomGroup: 1, atomRank: 1)
!51 = !DILocation(line: 31, column: 43, scope: !2)
!52 = !DILocation(line: 31, column: 3, scope: !2)
!53 = !DILocation(line: 32, column: 19, scope: !2)
!54 = !DILocation(line: 32, column: 3, scope: !2)
!55 = !DILocation(line: 34, column: 1, scope: !2)
!56 = !DILocation(line: 33, column: 3, scope: !2, atomGroup: 3, atomRank: 1)
!57 = distinct !DISubprogram(name: "fill", scope: !3, file: !3, line: 10, type: !58, scopeLine: 10, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !10, retainedNodes: !63, keyInstructions: true)
!58 = !DISubroutineType(types: !59)
!59 = !{!6, !60, !61, !62, !6}
!60 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !24, size: 64)
!61 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !32, size: 64)
!62 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!63 = !{!64, !65, !66, !67, !68, !69, !71}
!64 = !DILocalVariable(name: "table", arg: 1, scope: !57, file: !3, line: 10, type: !60)
!65 = !DILocalVariable(name: "text", arg: 2, scope: !57, file: !3, line: 10, type: !61)
!66 = !DILocalVariable(name: "length", arg: 3, scope: !57, file: !3, line: 10, type: !62)
!67 = !DILocalVariable(name: "verbose", arg: 4, scope: !57, file: !3, line: 10, type: !6)
!68 = !DILocalVariable(name: "longest", scope: !57, file: !3, line: 11, type: !6)
!69 = !DILocalVariable(name: "i", scope: !70, file: !3, line: 12, type: !62)
!70 = distinct !DILexicalBlock(scope: !57, file: !3, line: 12, column: 3)
!71 = !DILocalVariable(name: "slot", scope: !72, file: !3, line: 13, type: !60)
!72 = distinct !DILexicalBlock(scope: !73, file: !3, line: 12, column: 37)
!73 = distinct !DILexicalBlock(scope: !70, file: !3, line: 12, column: 3)
!74 = !DILocation(line: 0, scope: !57)
!75 = !DILocation(line: 0, scope: !70)
!76 = !DILocation(line: 12, column: 22, scope: !73, atomGroup: 15, atomRank: 1)
!77 = !DILocation(line: 12, column: 3, scope: !70, atomGroup: 16, atomRank: 1)
!78 = !DILocation(line: 13, column: 38, scope: !72)
!79 = !{!45, !45, i64 0}
!80 = !DILocation(line: 13, column: 34, scope: !72)
!81 = !DILocation(line: 13, column: 56, scope: !72)
!82 = !DILocation(line: 13, column: 62, scope: !72)
!83 = !DILocation(line: 13, column: 28, scope: !72)
!84 = !DILocation(line: 13, column: 28, scope: !72, atomGroup: 5, atomRank: 2)
!85 = !DILocation(line: 0, scope: !72)
!86 = !DILocation(line: 14, column: 16, scope: !72)
!87 = !{!88, !44, i64 0}
!88 = !{!"bucket", !44, i64 0, !44, i64 4}
!89 = !DILocation(line: 14, column: 16, scope: !72, atomGroup: 6, atomRank: 2)
!90 = !DILocation(line: 14, column: 16, scope: !72, atomGroup: 6, atomRank: 1)
!91 = !DILocation(line: 15, column: 21, scope: !72)
!92 = !DILocation(line: 15, column: 29, scope: !72, atomGroup: 8, atomRank: 2)
!93 = !DILocation(line: 15, column: 36, scope: !72, atomGroup: 8, atomRank: 1)
!94 = !DILocation(line: 15, column: 11, scope: !72)
!95 = !DILocation(line: 15, column: 18, scope: !72)
!96 = !{!88, !44, i64 4}
!97 = !DILocation(line: 15, column: 18, scope: !72, atomGroup: 7, atomRank: 2)
!98 = !DILocation(line: 15, column: 18, scope: !72, atomGroup: 7, atomRank: 1)
!99 = !DILocation(line: 16, column: 26, scope: !72)
!100 = !DILocation(line: 16, column: 32, scope: !72, atomGroup: 10, atomRank: 2)
!101 = !DILocation(line: 16, column: 15, scope: !72, atomGroup: 10, atomRank: 1)
!102 = !DILocation(line: 12, column: 33, scope: !73, atomGroup: 11, atomRank: 2)
!103 = !DILocation(line: 12, column: 22, scope: !73, atomGroup: 3, atomRank: 1)
!104 = !DILocation(line: 12, column: 3, scope: !70, atomGroup: 4, atomRank: 1)
!105 = distinct !{!105, !106, !107, !108}
!106 = !DILocation(line: 12, column: 3, scope: !70)
!107 = !DILocation(line: 17, column: 3, scope: !70)
!108 = !{!"llvm.loop.mustprogress"}
!109 = !DILocation(line: 18, column: 3, scope: !57, atomGroup: 14, atomRank: 1)
!110 = !DISubprogram(name: "printf", scope: !3, file: !3, line: 1, type: !111, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!111 = !DISubroutineType(types: !112)
!112 = !{!6, !113, null}
!113 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !114, size: 64)
!114 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !9)
!115 = distinct !DISubprogram(name: "score", scope: !3, file: !3, line: 21, type: !116, scopeLine: 21, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !10, retainedNodes: !120, keyInstructions: true)
!116 = !DISubroutineType(types: !117)
!117 = !{!12, !118, !62}
!118 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !119, size: 64)
!119 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !24)
!120 = !{!121, !122, !123, !124}
!121 = !DILocalVariable(name: "table", arg: 1, scope: !115, file: !3, line: 21, type: !118)
!122 = !DILocalVariable(name: "size", arg: 2, scope: !115, file: !3, line: 21, type: !62)
!123 = !DILocalVariable(name: "total", scope: !115, file: !3, line: 22, type: !12)
!124 = !DILocalVariable(name: "i", scope: !125, file: !3, line: 23, type: !62)
!125 = distinct !DILexicalBlock(scope: !115, file: !3, line: 23, column: 3)
!126 = !DILocation(line: 0, scope: !115)
!127 = !DILocation(line: 0, scope: !125)
!128 = !DILocation(line: 23, column: 22, scope: !129, atomGroup: 17, atomRank: 1)
!129 = distinct !DILexicalBlock(scope: !125, file: !3, line: 23, column: 3)
!130 = !DILocation(line: 23, column: 3, scope: !125, atomGroup: 18, atomRank: 1)
!131 = !DILocation(line: 24, column: 29, scope: !129)
!132 = !DILocation(line: 24, column: 38, scope: !129)
!133 = !DILocation(line: 24, column: 14, scope: !129)
!134 = !DILocation(line: 24, column: 55, scope: !129)
!135 = !DILocation(line: 24, column: 46, scope: !129)
!136 = !DILocation(line: 24, column: 44, scope: !129)
!137 = !DILocation(line: 24, column: 66, scope: !129)
!138 = !DILocation(line: 24, column: 62, scope: !129)
!139 = !DILocation(line: 24, column: 11, scope: !129, atomGroup: 5, atomRank: 2)
!140 = !DILocation(line: 23, column: 31, scope: !129, atomGroup: 6, atomRank: 2)
!141 = !DILocation(line: 23, column: 22, scope: !129, atomGroup: 3, atomRank: 1)
!142 = !DILocation(line: 23, column: 3, scope: !125, atomGroup: 4, atomRank: 1)
!143 = distinct !{!143, !144, !145, !108}
!144 = !DILocation(line: 23, column: 3, scope: !125)
!145 = !DILocation(line: 24, column: 68, scope: !125)
!146 = !DILocation(line: 25, column: 3, scope: !115, atomGroup: 9, atomRank: 1)
!147 = distinct !DISubprogram(name: "mix", scope: !3, file: !3, line: 5, type: !148, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !10, retainedNodes: !150, keyInstructions: true)
!148 = !DISubroutineType(types: !149)
!149 = !{!27, !27, !6}
!150 = !{!151, !152}
!151 = !DILocalVariable(name: "x", arg: 1, scope: !147, file: !3, line: 5, type: !27)
!152 = !DILocalVariable(name: "verbose", arg: 2, scope: !147, file: !3, line: 5, type: !6)
!153 = !DILocation(line: 0, scope: !147)
!154 = !DILocation(line: 6, column: 10, scope: !147)
!155 = !DILocation(line: 6, column: 21, scope: !147)
!156 = !DILocation(line: 6, column: 16, scope: !147, atomGroup: 1, atomRank: 2)
!157 = !DILocation(line: 7, column: 13, scope: !147)
!158 = !DILocation(line: 7, column: 28, scope: !147)
!159 = !DILocation(line: 7, column: 32, scope: !147)
!160 = !DILocation(line: 7, column: 36, scope: !147, atomGroup: 2, atomRank: 2)
!161 = !DILocation(line: 7, column: 3, scope: !147, atomGroup: 2, atomRank: 1)
