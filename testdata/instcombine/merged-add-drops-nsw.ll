; RUN: -passes=instcombine
; Merging a wrapping add into an nsw add must drop nsw. If the flag survives, the compare
; below looks like x + 30 > x without overflow and folds to true.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @grew(i8 %x) noinline {
  %wraps = add i8 %x, 20
  %exact = add nsw i8 %wraps, 10
  %gt = icmp sgt i8 %exact, %x
  ret i1 %gt
}

@in0 = global i8 120
@in1 = global i8 5

define i32 @main() {
  %a1.0 = load volatile i8, ptr @in0
  %r1 = call i1 @grew(i8 %a1.0)
  %bad1 = icmp ne i1 %r1, false
  %a2.0 = load volatile i8, ptr @in1
  %r2 = call i1 @grew(i8 %a2.0)
  %bad2 = icmp ne i1 %r2, true
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
