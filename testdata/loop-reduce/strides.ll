; RUN: -passes=loop-reduce
; Multiplications become increments, and counters that only count go to zero or go away.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @column(ptr noundef %m, i64 noundef %width, i64 noundef %rows) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %row = mul i64 %i, %width
  %at = getelementptr double, ptr %m, i64 %row
  store double 0.0, ptr %at
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %rows
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The store keeps the walk inside one object, so the test can move to a scaled variable.
define void @records(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %field = getelementptr { i64, [4 x i64] }, ptr %p, i64 %i, i32 1, i64 2
  store i64 1, ptr %field
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With a second way out, %n may be far beyond the object, and 40 times it may wrap. 5 times it is
; still unique.
define i1 @search(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %at = getelementptr [5 x i64], ptr %p, i64 %i
  %key = load i64, ptr %at
  %found = icmp eq i64 %key, 7
  br i1 %found, label %exit, label %latch
latch:
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i1 %found
}

; A narrow index that cannot wrap is widened, and the ordered test becomes one for equality.
define void @narrow(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %thrice = mul nsw i32 %i, 3
  %at = getelementptr i16, ptr %p, i32 %thrice
  store i16 0, ptr %at
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
