; RUN: -passes=deadargelim
; When an unused "..." is deleted, users of the old call must get the new call's result, not zero.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal i32 @triple(i32 %x, ...) noinline {
  %r = mul i32 %x, 3
  ret i32 %r
}

define i32 @caller(i32 %x) noinline {
  %got = call i32 (i32, ...) @triple(i32 %x, i64 1, double 2.0)
  ret i32 %got
}

@in0 = global i32 14

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @caller(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 42
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
