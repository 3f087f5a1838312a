; RUN: -passes=instcombine
; A float compared with, or subtracted from, itself must not fold to a constant: it may be NaN or infinite.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @minus_self(double %x) noinline {
  %d = fsub double %x, %x
  ret double %d
}

define i1 @equals_self(double %x) noinline {
  %eq = fcmp oeq double %x, %x
  ret i1 %eq
}

define i1 @differs_from_self(double %x) noinline {
  %ne = fcmp une double %x, %x
  ret i1 %ne
}

@in0 = global double 0x7FF0000000000000
@in1 = global double 0x7FF8000000000000

define i32 @main() {
  %a1.0 = load volatile double, ptr @in0
  %r1 = call double @minus_self(double %a1.0)
  %bits1 = bitcast double %r1 to i64
  %mag1 = and i64 %bits1, u0x7FFFFFFFFFFFFFFF
  %bad1 = icmp ule i64 %mag1, u0x7FF0000000000000
  %a2.0 = load volatile double, ptr @in1
  %r2 = call i1 @equals_self(double %a2.0)
  %bad2 = icmp ne i1 %r2, false
  %any2 = or i1 %bad1, %bad2
  %a3.0 = load volatile double, ptr @in1
  %r3 = call i1 @differs_from_self(double %a3.0)
  %bad3 = icmp ne i1 %r3, true
  %any3 = or i1 %any2, %bad3
  %status = zext i1 %any3 to i32
  ret i32 %status
}
