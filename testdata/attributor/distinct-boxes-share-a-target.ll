; RUN: -passes=attributor
; Two distinct boxes can hold the same pointer. A write through the pointer in one box must be
; seen by a later read through the pointer in the other.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal void @add_to(ptr %box, i32 %n) noinline {
  %p = load ptr, ptr %box
  %v = load i32, ptr %p
  %w = add i32 %v, %n
  store i32 %w, ptr %p
  ret void
}

define internal i32 @observed_change(ptr %reader, ptr %writer, i32 %n) noinline {
  %p = load ptr, ptr %reader
  %before = load i32, ptr %p
  call void @add_to(ptr %writer, i32 %n)
  %after = load i32, ptr %p
  %change = sub i32 %after, %before
  ret i32 %change
}

define i32 @caller(i32 %n) noinline {
  %value = call noalias ptr @malloc(i64 4)
  %left = call noalias ptr @malloc(i64 8)
  %right = call noalias ptr @malloc(i64 8)
  store i32 30, ptr %value
  store ptr %value, ptr %left
  store ptr %value, ptr %right
  %r = call i32 @observed_change(ptr %left, ptr %right, i32 %n)
  ret i32 %r
}

declare noalias ptr @malloc(i64) nounwind allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"

@in0 = global i32 12

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @caller(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 12
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
