; RUN: -passes=instcombine
; Chained GEPs must not be merged by adding their indices when the element types differ,
; or when the sum would wrap in the narrow index type.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@buffer = global [1024 x i8] zeroinitializer

define i64 @mixed_elements(ptr %p) noinline {
  %words = getelementptr i32, ptr %p, i64 3
  %bytes = getelementptr i8, ptr %words, i64 2
  %to = ptrtoint ptr %bytes to i64
  %from = ptrtoint ptr @buffer to i64
  %d = sub i64 %to, %from
  ret i64 %d
}

define i64 @narrow_indices(ptr %p) noinline {
  %first = getelementptr i8, ptr %p, i8 100
  %second = getelementptr i8, ptr %first, i8 90
  %to = ptrtoint ptr %second to i64
  %from = ptrtoint ptr @buffer to i64
  %d = sub i64 %to, %from
  ret i64 %d
}

@in0 = global ptr @buffer

define i32 @main() {
  %a1.0 = load volatile ptr, ptr @in0
  %r1 = call i64 @mixed_elements(ptr %a1.0)
  %bad1 = icmp ne i64 %r1, 14
  %a2.0 = load volatile ptr, ptr @in0
  %r2 = call i64 @narrow_indices(ptr %a2.0)
  %bad2 = icmp ne i64 %r2, 190
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
