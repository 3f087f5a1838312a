; RUN: -passes=instcombine
; Without nsz, x + 0.0 is not x, 0.0 - x is not a negation, and x - (y - z) is not x + (z - y):
; each rewrite changes the sign of a zero result.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @plus_zero(double %x) noinline {
  %sum = fadd double %x, 0.0
  ret double %sum
}

define double @minus_zero_minus(double %x, double %y) noinline {
  %n = fsub double 0.0, %y
  %r = fsub double %x, %n
  ret double %r
}

define double @minus_difference(double %x, double %y, double %z) noinline {
  %d = fsub double %y, %z
  %r = fsub double %x, %d
  ret double %r
}

@in0 = global double 0x8000000000000000
@in1 = global double 0x0000000000000000
@in2 = global double 0x4008000000000000

define i32 @main() {
  %a1.0 = load volatile double, ptr @in0
  %r1 = call double @plus_zero(double %a1.0)
  %bits1 = bitcast double %r1 to i64
  %bad1 = icmp ne i64 %bits1, u0x0000000000000000
  %a2.0 = load volatile double, ptr @in0
  %a2.1 = load volatile double, ptr @in1
  %r2 = call double @minus_zero_minus(double %a2.0, double %a2.1)
  %bits2 = bitcast double %r2 to i64
  %bad2 = icmp ne i64 %bits2, u0x8000000000000000
  %any2 = or i1 %bad1, %bad2
  %a3.0 = load volatile double, ptr @in0
  %a3.1 = load volatile double, ptr @in2
  %a3.2 = load volatile double, ptr @in2
  %r3 = call double @minus_difference(double %a3.0, double %a3.1, double %a3.2)
  %bits3 = bitcast double %r3 to i64
  %bad3 = icmp ne i64 %bits3, u0x8000000000000000
  %any3 = or i1 %any2, %bad3
  %status = zext i1 %any3 to i32
  ret i32 %status
}
