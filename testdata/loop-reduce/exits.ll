; RUN: -passes=loop-reduce
; Uses after the loop: on a critical edge, on duplicate edges, and on the way to a landing pad.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @work(i64)
declare i32 @personality(...)

define i64 @leave(ptr noundef %p, i64 noundef %step, i1 %skip) personality ptr @personality {
entry:
  br i1 %skip, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %scaled = mul i64 %i, %step
  %at = getelementptr [7 x i8], ptr %p, i64 %scaled
  %c = load i8, ptr %at
  switch i8 %c, label %call [
    i8 1, label %exit
    i8 2, label %exit
  ]
call:
  invoke void @work(i64 0) to label %latch unwind label %pad
latch:
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, 1000
  br i1 %done, label %exit, label %loop
pad:
  %reached = phi i64 [ %i, %call ]
  %caught = landingpad { ptr, i32 } cleanup
  ret i64 %reached
exit:
  %r = phi i64 [ -1, %entry ], [ %i, %loop ], [ %i, %loop ], [ %i.next, %latch ]
  ret i64 %r
}
