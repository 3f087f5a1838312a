; ModuleID = '<stdin>'
source_filename = "varint.944cefe570051186-cgu.0"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nonlazybind uwtable
define noundef i64 @decode(ptr noalias noundef nonnull readonly align 1 captures(address, read_provenance) %bytes.0, i64 noundef range(i64 0, -9223372036854775808) %bytes.1) unnamed_addr #0 personality ptr @rust_eh_personality {
start:
  %_21 = getelementptr inbounds nuw i8, ptr %bytes.0, i64 %bytes.1
  br label %bb1

bb1:                                              ; preds = %bb4, %start
  %iter.sroa.0.0 = phi ptr [ %bytes.0, %start ], [ %iter.sroa.0.1, %bb4 ]
  %iter.sroa.8.0 = phi i64 [ 10, %start ], [ %iter.sroa.8.1, %bb4 ]
  %iter.sroa.11.0 = phi i64 [ 0, %start ], [ %iter.sroa.11.1, %bb4 ]
  %value.sroa.0.0 = phi i64 [ 0, %start ], [ %14, %bb4 ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  call void @llvm.experimental.noalias.scope.decl(metadata !6)
  %0 = icmp eq i64 %iter.sroa.8.0, 0
  br i1 %0, label %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i", label %bb1.i.i

bb1.i.i:                                          ; preds = %bb1
  %1 = sub i64 %iter.sroa.8.0, 1
  call void @llvm.experimental.noalias.scope.decl(metadata !9)
  %2 = icmp ne ptr %iter.sroa.0.0, null
  call void @llvm.assume(i1 %2)
  %_6.i.i.i = icmp eq ptr %iter.sroa.0.0, %_21
  %_16.i.i.i = getelementptr inbounds nuw i8, ptr %iter.sroa.0.0, i64 1
  %spec.select = select i1 %_6.i.i.i, ptr %iter.sroa.0.0, ptr %_16.i.i.i
  %spec.select3 = select i1 %_6.i.i.i, ptr null, ptr %iter.sroa.0.0
  br label %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i"

"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i": ; preds = %bb1.i.i, %bb1
  %iter.sroa.0.1 = phi ptr [ %iter.sroa.0.0, %bb1 ], [ %spec.select, %bb1.i.i ]
  %iter.sroa.8.1 = phi i64 [ %iter.sroa.8.0, %bb1 ], [ %1, %bb1.i.i ]
  %_0.sroa.0.0.i.i = phi ptr [ null, %bb1 ], [ %spec.select3, %bb1.i.i ]
  %3 = ptrtoint ptr %_0.sroa.0.0.i.i to i64
  %4 = icmp eq i64 %3, 0
  %_12.i = select i1 %4, i64 0, i64 1
  %5 = trunc nuw i64 %_12.i to i1
  br i1 %5, label %bb8.i, label %"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E.exit"

bb8.i:                                            ; preds = %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i"
  %6 = icmp ne ptr %_0.sroa.0.0.i.i, null
  call void @llvm.assume(i1 %6)
  %_9.0.i = add i64 %iter.sroa.11.0, 1
  br label %"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E.exit"

"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E.exit": ; preds = %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i", %bb8.i
  %iter.sroa.11.1 = phi i64 [ %_9.0.i, %bb8.i ], [ %iter.sroa.11.0, %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i" ]
  %_0.sroa.2.0.i = phi ptr [ %_0.sroa.0.0.i.i, %bb8.i ], [ null, %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i" ]
  %_0.sroa.0.0.i = phi i64 [ %iter.sroa.11.0, %bb8.i ], [ undef, %"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE.exit.i" ]
  %7 = insertvalue { i64, ptr } poison, i64 %_0.sroa.0.0.i, 0
  %8 = insertvalue { i64, ptr } %7, ptr %_0.sroa.2.0.i, 1
  %9 = ptrtoint ptr %_0.sroa.2.0.i to i64
  %10 = icmp eq i64 %9, 0
  %_8 = select i1 %10, i64 0, i64 1
  %11 = trunc nuw i64 %_8 to i1
  br i1 %11, label %bb4, label %bb8

bb4:                                              ; preds = %"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E.exit"
  %12 = icmp ne ptr %_0.sroa.2.0.i, null
  call void @llvm.assume(i1 %12)
  %byte = load i8, ptr %_0.sroa.2.0.i, align 1, !noundef !12
  %_13 = and i8 %byte, 127
  %_12 = zext i8 %_13 to i64
  %_14 = mul i64 7, %_0.sroa.0.0.i
  %13 = and i64 %_14, 63
  %_11 = shl i64 %_12, %13
  %14 = or i64 %value.sroa.0.0, %_11
  %_15 = and i8 %byte, -128
  %15 = icmp eq i8 %_15, 0
  br i1 %15, label %bb8, label %bb1

bb8:                                              ; preds = %bb4, %"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E.exit"
  %value.sroa.0.1 = phi i64 [ 0, %"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E.exit" ], [ %14, %bb4 ]
  ret i64 %value.sroa.0.1
}

; Function Attrs: nonlazybind uwtable
define noundef i32 @length(i64 noundef %value) unnamed_addr #0 {
start:
  %_4 = or i64 %value, 1
  %0 = call i64 @llvm.ctlz.i64(i64 %_4, i1 false)
  %1 = trunc i64 %0 to i32
  %_2 = sub i32 64, %1
  %_5 = udiv i32 %_2, 7
  %_6 = urem i32 %_2, 7
  %_7 = icmp ugt i32 %_6, 0
  %2 = add i32 %_5, 1
  %_0.sroa.0.0 = select i1 %_7, i32 %2, i32 %_5
  ret i32 %_0.sroa.0.0
}

; Function Attrs: nonlazybind
declare i32 @rust_eh_personality(...) unnamed_addr #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.ctlz.i64(i64, i1 immarg) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { nonlazybind uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #1 = { nonlazybind "target-cpu"="x86-64" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!3 = !{!4}
!4 = distinct !{!4, !5, !"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E: %self"}
!5 = distinct !{!5, !"_ZN110_$LT$core..iter..adapters..enumerate..Enumerate$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h39291cb8531a4e25E"}
!6 = !{!7}
!7 = distinct !{!7, !8, !"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE: %self"}
!8 = distinct !{!8, !"_ZN100_$LT$core..iter..adapters..take..Take$LT$I$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h76422da0a70b6b0eE"}
!9 = !{!10}
!10 = distinct !{!10, !11, !"_ZN91_$LT$core..slice..iter..Iter$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h8695d7f2685445cfE: %self"}
!11 = distinct !{!11, !"_ZN91_$LT$core..slice..iter..Iter$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h8695d7f2685445cfE"}
!12 = !{}
