; RUN: -passes=loop-reduce
; When a switch leaves the loop by two edges to one block, the phi there must keep one entry
; per edge, and both entries must be rewritten to the same value.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@text = global [8 x i8] c"abcd;ef,"

define i64 @offset_of_separator(ptr %s) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %scaled = mul i64 %i, 12
  %offset = add i64 %scaled, 5
  %at = getelementptr i8, ptr %s, i64 %i
  %c = load i8, ptr %at
  switch i8 %c, label %latch [
    i8 44, label %done
    i8 59, label %done
  ]
latch:
  %i.next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i.next, 8
  br i1 %more, label %loop, label %done
done:
  %r = phi i64 [ %offset, %loop ], [ %offset, %loop ], [ -1, %latch ]
  ret i64 %r
}

@in0 = global ptr @text

define i32 @main() {
  %a1.0 = load volatile ptr, ptr @in0
  %r1 = call i64 @offset_of_separator(ptr %a1.0)
  %bad1 = icmp ne i64 %r1, 53
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
