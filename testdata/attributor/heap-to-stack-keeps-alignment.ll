; RUN: -passes=attributor
; On this target malloc returns 16-byte aligned memory. An alloca that replaces it must be
; aligned as well, or the aligned vector store faults.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@lanes = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>, align 16

define i32 @lane(i64 %i) noinline {
  %odd = alloca i8, align 1
  store volatile i8 0, ptr %odd
  %p = call ptr @malloc(i64 16)
  %v = load volatile <4 x i32>, ptr @lanes, align 16
  store <4 x i32> %v, ptr %p, align 16
  %at = getelementptr i32, ptr %p, i64 %i
  %r = load i32, ptr %at, align 4
  call void @free(ptr %p)
  ret i32 %r
}

declare noalias ptr @malloc(i64) nounwind allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) nounwind allockind("free") "alloc-family"="malloc"

@in0 = global i64 2

define i32 @main() {
  %a1.0 = load volatile i64, ptr @in0
  %r1 = call i32 @lane(i64 %a1.0)
  %bad1 = icmp ne i32 %r1, 3
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
