; RUN: -passes=loop-reduce
; A use must not come to depend on a value that may be poison, nor on flags that it never relied on.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; %stride is poison harmlessly if the loop runs once, and %start may be out of bounds if %write is false.
define void @spread(ptr noundef %p, i64 noundef %skip, i64 %stride, i64 noundef %n, i1 noundef %write) {
entry:
  %start = getelementptr inbounds i8, ptr %p, i64 %skip
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %offset = phi i64 [ 0, %entry ], [ %offset.next, %latch ]
  %wide = mul i64 %offset, 24
  %from = getelementptr i8, ptr %p, i64 %skip
  %source = getelementptr i8, ptr %from, i64 %wide
  %byte = load i8, ptr %source
  br i1 %write, label %store, label %latch
store:
  %target = getelementptr i8, ptr %start, i64 %wide
  store i8 %byte, ptr %target
  br label %latch
latch:
  %offset.next = add i64 %offset, %stride
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
