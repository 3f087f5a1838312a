; RUN: -passes=loop-reduce
; The zero extension of a narrow counter is not a wide recurrence once the counter wraps,
; either inside the loop or in the already-decremented value read after it.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@last = global i64 0

define i64 @sum_wrapping(i8 %start, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %small = phi i8 [ %start, %entry ], [ %small.next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %sum.next, %loop ]
  %wide = zext i8 %small to i64
  %scaled = mul i64 %wide, 3
  %sum.next = add i64 %sum, %scaled
  %small.next = add i8 %small, 1
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %sum.next
}

define i64 @past_zero(i64 %bias) noinline {
entry:
  br label %loop
loop:
  %steps = phi i64 [ 0, %entry ], [ %steps.next, %loop ]
  %left = phi i32 [ 3, %entry ], [ %left.next, %loop ]
  store volatile i64 %steps, ptr @last
  %steps.next = add nuw nsw i64 %steps, 1
  %left.next = add nsw i32 %left, -1
  %more = icmp sgt i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  %digit = urem i32 %left.next, 7
  %final = zext i32 %digit to i64
  %r = add i64 %final, %bias
  ret i64 %r
}

@in0 = global i8 -2
@in1 = global i64 4
@in2 = global i64 100

define i32 @main() {
  %a1.0 = load volatile i8, ptr @in0
  %a1.1 = load volatile i64, ptr @in1
  %r1 = call i64 @sum_wrapping(i8 %a1.0, i64 %a1.1)
  %bad1 = icmp ne i64 %r1, 1530
  %a2.0 = load volatile i64, ptr @in2
  %r2 = call i64 @past_zero(i64 %a2.0)
  %bad2 = icmp ne i64 %r2, 103
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
