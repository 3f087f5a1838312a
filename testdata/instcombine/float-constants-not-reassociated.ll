; RUN: -passes=instcombine
; Without reassoc, (x + C1) + C2 must not become x + (C1 + C2): the first sum rounds.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define double @round_by_adding(double %x) noinline {
  %up = fadd double %x, 0x4330000000000000
  %down = fadd double %up, 0xC330000000000000
  ret double %down
}

@in0 = global double 0x4006000000000000

define i32 @main() {
  %a1.0 = load volatile double, ptr @in0
  %r1 = call double @round_by_adding(double %a1.0)
  %bits1 = bitcast double %r1 to i64
  %bad1 = icmp ne i64 %bits1, u0x4008000000000000
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
