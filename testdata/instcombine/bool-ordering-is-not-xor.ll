; RUN: -passes=instcombine
; Ordered compares of i1 must not become xor: only one of the two unequal pairs satisfies each.
; Signed order is the reverse of unsigned order, because true is -1.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @order(i1 %a, i1 %b) noinline {
  %ult = icmp ult i1 %a, %b
  %ugt = icmp ugt i1 %a, %b
  %slt = icmp slt i1 %a, %b
  %sgt = icmp sgt i1 %a, %b
  %sle = icmp sle i1 %a, %b
  %m0 = select i1 %ult, i32 1, i32 0
  %m1 = select i1 %ugt, i32 2, i32 0
  %m2 = select i1 %slt, i32 4, i32 0
  %m3 = select i1 %sgt, i32 8, i32 0
  %m4 = select i1 %sle, i32 16, i32 0
  %o1 = or i32 %m0, %m1
  %o2 = or i32 %o1, %m2
  %o3 = or i32 %o2, %m3
  %o4 = or i32 %o3, %m4
  ret i32 %o4
}

@in0 = global i1 false
@in1 = global i1 true

define i32 @main() {
  %a1.0 = load volatile i1, ptr @in0
  %a1.1 = load volatile i1, ptr @in0
  %r1 = call i32 @order(i1 %a1.0, i1 %a1.1)
  %bad1 = icmp ne i32 %r1, 16
  %a2.0 = load volatile i1, ptr @in0
  %a2.1 = load volatile i1, ptr @in1
  %r2 = call i32 @order(i1 %a2.0, i1 %a2.1)
  %bad2 = icmp ne i32 %r2, 9
  %any2 = or i1 %bad1, %bad2
  %a3.0 = load volatile i1, ptr @in1
  %a3.1 = load volatile i1, ptr @in0
  %r3 = call i32 @order(i1 %a3.0, i1 %a3.1)
  %bad3 = icmp ne i32 %r3, 22
  %any3 = or i1 %any2, %bad3
  %a4.0 = load volatile i1, ptr @in1
  %a4.1 = load volatile i1, ptr @in1
  %r4 = call i32 @order(i1 %a4.0, i1 %a4.1)
  %bad4 = icmp ne i32 %r4, 16
  %any4 = or i1 %any3, %bad4
  %status = zext i1 %any4 to i32
  ret i32 %status
}
