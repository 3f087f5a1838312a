; RUN: -passes=instcombine
; A division must not be pushed into both arms of a select: the arm that is not chosen may be zero.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @divide(i32 %d, i1 %use_d) noinline {
  %divisor = select i1 %use_d, i32 %d, i32 8
  %q = udiv i32 1000, %divisor
  ret i32 %q
}

@in0 = global i32 0
@in1 = global i1 false
@in2 = global i32 10
@in3 = global i1 true

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %a1.1 = load volatile i1, ptr @in1
  %r1 = call i32 @divide(i32 %a1.0, i1 %a1.1)
  %bad1 = icmp ne i32 %r1, 125
  %a2.0 = load volatile i32, ptr @in2
  %a2.1 = load volatile i1, ptr @in3
  %r2 = call i32 @divide(i32 %a2.0, i1 %a2.1)
  %bad2 = icmp ne i32 %r2, 100
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
