; ModuleID = 'clang-15.bc'
source_filename = "older.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@optional = extern_weak global i32, align 4

; Function Attrs: mustprogress uwtable
define dso_local i32 @choose(i32 noundef %n, i32 noundef %colour) local_unnamed_addr #0 !dbg !18 {
entry:
  %buffer = alloca [8 x i8], align 1
    #dbg_value(i32 %n, !23, !DIExpression(), !31)
    #dbg_value(i32 %colour, !24, !DIExpression(), !31)
  call void @llvm.lifetime.start.p0(ptr %buffer), !dbg !32
    #dbg_declare(ptr %buffer, !25, !DIExpression(), !33)
  %cmp = icmp eq i32 %n, 0, !dbg !34
  br i1 %cmp, label %phi.constexpr, label %if.end, !dbg !36

if.end:                                           ; preds = %entry
  call void @fill(ptr noundef nonnull %buffer), !dbg !37
  %call = call i32 @length(ptr noundef nonnull %buffer) #4, !dbg !38
  %cmp2 = icmp eq i32 %colour, -1, !dbg !39
  %conv = zext i1 %cmp2 to i32, !dbg !40
  %add = add nsw i32 %call, %conv, !dbg !41
  br label %cleanup, !dbg !42

phi.constexpr:                                    ; preds = %entry
  %constexpr = icmp ne ptr @optional, null
  %constexpr1 = zext i1 %constexpr to i32
  br label %cleanup

cleanup:                                          ; preds = %phi.constexpr, %if.end
  %retval.0 = phi i32 [ %add, %if.end ], [ %constexpr1, %phi.constexpr ], !dbg !31
  call void @llvm.lifetime.end.p0(ptr %buffer), !dbg !43
  ret i32 %retval.0, !dbg !43
}

declare !dbg !44 void @fill(ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nofree nounwind willreturn memory(read)
declare !dbg !48 i32 @length(ptr noundef) local_unnamed_addr #2

declare void @llvm.lifetime.start.i64(i64)

declare void @llvm.lifetime.end.i64(i64)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

attributes #0 = { mustprogress uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nofree nounwind willreturn memory(read) "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind willreturn memory(read) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!10, !11, !12, !13, !14, !15, !16}
!llvm.ident = !{!17}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 15.0.6", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !2, imports: !9, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "older.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "39e7cba4b21b126360daaa49c18006fb")
!2 = !{!3}
!3 = distinct !DICompositeType(tag: DW_TAG_enumeration_type, name: "Colour", scope: !4, file: !1, line: 5, baseType: !5, size: 32, elements: !6, identifier: "_ZTSN7colours6ColourE")
!4 = !DINamespace(name: "colours", scope: null)
!5 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!6 = !{!7, !8}
!7 = !DIEnumerator(name: "red", value: 0, isUnsigned: true)
!8 = !DIEnumerator(name: "white", value: 4294967295, isUnsigned: true)
!9 = !{}
!10 = !{i32 7, !"Dwarf Version", i32 5}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !{i32 1, !"wchar_size", i32 4}
!13 = !{i32 8, !"PIC Level", i32 2}
!14 = !{i32 7, !"PIE Level", i32 2}
!15 = !{i32 7, !"uwtable", i32 2}
!16 = !{i32 1, !"EnableSplitLTOUnit", i32 0}
!17 = !{!"Debian clang version 15.0.6"}
!18 = distinct !DISubprogram(name: "choose", scope: !1, file: !1, line: 14, type: !19, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !22)
!19 = !DISubroutineType(types: !20)
!20 = !{!21, !21, !3}
!21 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!22 = !{!23, !24, !25, !30}
!23 = !DILocalVariable(name: "n", arg: 1, scope: !18, file: !1, line: 14, type: !21)
!24 = !DILocalVariable(name: "colour", arg: 2, scope: !18, file: !1, line: 14, type: !3)
!25 = !DILocalVariable(name: "buffer", scope: !18, file: !1, line: 16, type: !26)
!26 = !DICompositeType(tag: DW_TAG_array_type, baseType: !27, size: 64, elements: !28)
!27 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!28 = !{!29}
!29 = !DISubrange(count: 8)
!30 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !18, entity: !4, file: !1, line: 15)
!31 = !DILocation(line: 0, scope: !18)
!32 = !DILocation(line: 16, column: 3, scope: !18)
!33 = !DILocation(line: 16, column: 8, scope: !18)
!34 = !DILocation(line: 17, column: 9, scope: !35)
!35 = distinct !DILexicalBlock(scope: !18, file: !1, line: 17, column: 7)
!36 = !DILocation(line: 17, column: 7, scope: !18)
!37 = !DILocation(line: 19, column: 3, scope: !18)
!38 = !DILocation(line: 20, column: 10, scope: !18)
!39 = !DILocation(line: 20, column: 35, scope: !18)
!40 = !DILocation(line: 20, column: 27, scope: !18)
!41 = !DILocation(line: 20, column: 25, scope: !18)
!42 = !DILocation(line: 20, column: 3, scope: !18)
!43 = !DILocation(line: 21, column: 1, scope: !18)
!44 = !DISubprogram(name: "fill", scope: !1, file: !1, line: 11, type: !45, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !9)
!45 = !DISubroutineType(types: !46)
!46 = !{null, !47}
!47 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !27, size: 64)
!48 = !DISubprogram(name: "length", scope: !1, file: !1, line: 10, type: !49, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !9)
!49 = !DISubroutineType(types: !50)
!50 = !{!21, !51}
!51 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !52, size: 64)
!52 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !27)
