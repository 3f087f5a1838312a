; RUN: -passes=verify
%struct.node = type { %struct.node*, i32 (i8*)* }

@name = constant [2 x i8] c"a\00"
@first = global i8* getelementptr inbounds ([2 x i8], [2 x i8]* @name, i64 0, i64 0)

define void @copy(%struct.node* nocapture readonly %from) argmemonly !dbg !3 {
  %local = alloca %struct.node
  %to = bitcast %struct.node* %local to i8*
  call void @llvm.lifetime.start.p0i8(i64 16, i8* %to)
  call void @llvm.dbg.declare(metadata %struct.node* %local, metadata !4, metadata !DIExpression()), !dbg !5
  %bytes = bitcast %struct.node* %from to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %to, i8* %bytes, i64 16, i1 false)
  %lanes = call <2 x i8> @llvm.masked.load.v2i8.p0v2i8(<2 x i8>* null, i32 2, <2 x i1> zeroinitializer, <2 x i8> undef)
  ret void
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.dbg.declare(metadata, metadata, metadata) readnone
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1 immarg)
declare <2 x i8> @llvm.masked.load.v2i8.p0v2i8(<2 x i8>*, i32 immarg, <2 x i1>, <2 x i8>)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !6}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "copy", spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "local", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{i32 7, !"PIC Level", i32 2}
