; RUN: -passes=loop-reduce
; The exit test must not move to a scaled counter that wraps: with a step of 2^28 in i32 it
; repeats every 16 iterations and would meet the scaled limit too soon.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@phase = global i32 0
@trips = global i32 0

define i32 @spin(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %angle = mul i32 %i, 268435456
  store volatile i32 %angle, ptr @phase
  %t = load volatile i32, ptr @trips
  %t.next = add i32 %t, 1
  store volatile i32 %t.next, ptr @trips
  %i.next = add nuw i32 %i, 1
  %more = icmp ne i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %t.next
}

@in0 = global i32 21

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @spin(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 21
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
