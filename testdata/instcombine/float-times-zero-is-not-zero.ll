; RUN: -passes=instcombine
; x * 0.0 must not fold to 0.0: it is -0.0 for negative x and NaN for infinite x.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @times_zero(double %x) noinline {
  %p = fmul double %x, 0.0
  ret double %p
}

@in0 = global double 0xC018000000000000
@in1 = global double 0x7FF0000000000000

define i32 @main() {
  %a1.0 = load volatile double, ptr @in0
  %r1 = call double @times_zero(double %a1.0)
  %bits1 = bitcast double %r1 to i64
  %bad1 = icmp ne i64 %bits1, u0x8000000000000000
  %a2.0 = load volatile double, ptr @in1
  %r2 = call double @times_zero(double %a2.0)
  %bits2 = bitcast double %r2 to i64
  %mag2 = and i64 %bits2, u0x7FFFFFFFFFFFFFFF
  %bad2 = icmp ule i64 %mag2, u0x7FF0000000000000
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
