; RUN: -passes=deadargelim
; After its "..." is deleted, a function's fixed parameters must still count as live.
; Otherwise an argument that is only forwarded to it looks dead and is dropped.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@seen = global i32 0

define internal void @record(i32 %x, ...) noinline {
  store volatile i32 %x, ptr @seen
  ret void
}

define internal void @forward(i32 %v) noinline {
  call void (i32, ...) @record(i32 %v, i32 5)
  ret void
}

define i32 @caller(i32 %x) noinline {
  call void @forward(i32 %x)
  %r = load volatile i32, ptr @seen
  ret i32 %r
}

@in0 = global i32 77

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @caller(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 77
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
