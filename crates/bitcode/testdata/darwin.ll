; ModuleID = 'darwin.bc'
source_filename = "older.cpp"
target datalayout = "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-apple-macosx12.0.0"

@optional = extern_weak global i32, align 4

; Function Attrs: mustprogress ssp uwtable
define i32 @choose(i32 noundef %0, i32 noundef %1) local_unnamed_addr #0 !dbg !16 {
  %3 = alloca [8 x i8], align 1
    #dbg_value(i32 %0, !21, !DIExpression(), !29)
    #dbg_value(i32 %1, !22, !DIExpression(), !29)
  call void @llvm.lifetime.start.p0(ptr %3), !dbg !30
    #dbg_declare(ptr %3, !24, !DIExpression(), !31)
  %4 = icmp eq i32 %0, 0, !dbg !32
  br i1 %4, label %5, label %8, !dbg !34

5:                                                ; preds = %2
  %6 = icmp ne ptr @optional, null, !dbg !35
  %7 = zext i1 %6 to i32, !dbg !36
  br label %13, !dbg !37

8:                                                ; preds = %2
  call void @fill(ptr noundef nonnull %3), !dbg !38
  %9 = call i32 @length(ptr noundef nonnull %3) #4, !dbg !39
  %10 = icmp eq i32 %1, -1, !dbg !40
  %11 = zext i1 %10 to i32, !dbg !41
  %12 = add nsw i32 %9, %11, !dbg !42
  br label %13, !dbg !43

13:                                               ; preds = %8, %5
  %14 = phi i32 [ %7, %5 ], [ %12, %8 ], !dbg !29
  call void @llvm.lifetime.end.p0(ptr %3), !dbg !44
  ret i32 %14, !dbg !44
}

declare !dbg !45 void @fill(ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nofree nounwind willreturn memory(read, target_mem0: none, target_mem1: none)
declare !dbg !49 i32 @length(ptr noundef) local_unnamed_addr #2

declare void @llvm.lifetime.start.i64(i64)

declare void @llvm.lifetime.end.i64(i64)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

attributes #0 = { mustprogress ssp uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="penryn" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sahf,+sse,+sse2,+sse3,+sse4.1,+ssse3,+x87" "tune-cpu"="generic" }
attributes #1 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="penryn" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sahf,+sse,+sse2,+sse3,+sse4.1,+ssse3,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nofree nounwind willreturn memory(read, target_mem0: none, target_mem1: none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="penryn" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sahf,+sse,+sse2,+sse3,+sse4.1,+ssse3,+x87" "tune-cpu"="generic" }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind willreturn memory(read, target_mem0: none, target_mem1: none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!9, !10, !11, !12, !13, !14}
!llvm.ident = !{!15}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 19.1.7 (3~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !2, splitDebugInlining: false, nameTableKind: Apple, sysroot: "/")
!1 = !DIFile(filename: "older.cpp", directory: ".")
!2 = !{!3}
!3 = distinct !DICompositeType(tag: DW_TAG_enumeration_type, name: "Colour", scope: !4, file: !1, line: 5, baseType: !5, size: 32, elements: !6, identifier: "_ZTSN7colours6ColourE")
!4 = !DINamespace(name: "colours", scope: null)
!5 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!6 = !{!7, !8}
!7 = !DIEnumerator(name: "red", value: 0, isUnsigned: true)
!8 = !DIEnumerator(name: "white", value: 4294967295, isUnsigned: true)
!9 = !{i32 7, !"Dwarf Version", i32 4}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !{i32 1, !"wchar_size", i32 4}
!12 = !{i32 8, !"PIC Level", i32 2}
!13 = !{i32 7, !"uwtable", i32 2}
!14 = !{i32 7, !"frame-pointer", i32 2}
!15 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!16 = distinct !DISubprogram(name: "choose", scope: !1, file: !1, line: 14, type: !17, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !20)
!17 = !DISubroutineType(types: !18)
!18 = !{!19, !19, !3}
!19 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!20 = !{!21, !22, !23, !24}
!21 = !DILocalVariable(name: "n", arg: 1, scope: !16, file: !1, line: 14, type: !19)
!22 = !DILocalVariable(name: "colour", arg: 2, scope: !16, file: !1, line: 14, type: !3)
!23 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !16, entity: !4, file: !1, line: 15)
!24 = !DILocalVariable(name: "buffer", scope: !16, file: !1, line: 16, type: !25)
!25 = !DICompositeType(tag: DW_TAG_array_type, baseType: !26, size: 64, elements: !27)
!26 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!27 = !{!28}
!28 = !DISubrange(count: 8)
!29 = !DILocation(line: 0, scope: !16)
!30 = !DILocation(line: 16, column: 3, scope: !16)
!31 = !DILocation(line: 16, column: 8, scope: !16)
!32 = !DILocation(line: 17, column: 9, scope: !33)
!33 = distinct !DILexicalBlock(scope: !16, file: !1, line: 17, column: 7)
!34 = !DILocation(line: 17, column: 7, scope: !16)
!35 = !DILocation(line: 18, column: 22, scope: !33)
!36 = !DILocation(line: 18, column: 12, scope: !33)
!37 = !DILocation(line: 18, column: 5, scope: !33)
!38 = !DILocation(line: 19, column: 3, scope: !16)
!39 = !DILocation(line: 20, column: 10, scope: !16)
!40 = !DILocation(line: 20, column: 35, scope: !16)
!41 = !DILocation(line: 20, column: 27, scope: !16)
!42 = !DILocation(line: 20, column: 25, scope: !16)
!43 = !DILocation(line: 20, column: 3, scope: !16)
!44 = !DILocation(line: 21, column: 1, scope: !16)
!45 = !DISubprogram(name: "fill", scope: !1, file: !1, line: 11, type: !46, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!46 = !DISubroutineType(types: !47)
!47 = !{null, !48}
!48 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !26, size: 64)
!49 = !DISubprogram(name: "length", scope: !1, file: !1, line: 10, type: !50, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!50 = !DISubroutineType(types: !51)
!51 = !{!19, !52}
!52 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !53, size: 64)
!53 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !26)
