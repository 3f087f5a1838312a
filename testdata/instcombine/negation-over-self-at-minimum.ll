; RUN: -passes=instcombine
; (0 - x) / x must not fold to -1 without nsw: the minimum value is its own negation, giving 1.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @ratio(i32 %x) noinline {
  %n = sub i32 0, %x
  %q = sdiv i32 %n, %x
  ret i32 %q
}

@in0 = global i32 -2147483648
@in1 = global i32 12

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @ratio(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 1
  %a2.0 = load volatile i32, ptr @in1
  %r2 = call i32 @ratio(i32 %a2.0)
  %bad2 = icmp ne i32 %r2, -1
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
