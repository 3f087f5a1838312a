; RUN: -passes=loop-reduce
; Nothing is gained here, so nothing changes: not even a preheader stays.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @length(ptr %s, i1 %skip) {
entry:
  br i1 %skip, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i8, ptr %s, i64 %i
  %c = load i8, ptr %at
  %i.next = add nuw nsw i64 %i, 1
  %end = icmp eq i8 %c, 0
  br i1 %end, label %exit, label %loop
exit:
  %r = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  ret i64 %r
}

; Two iterations do not repay the setup.
define void @pair(ptr %a, ptr %b, ptr %c, i64 %from) {
entry:
  %to = add i64 %from, 2
  br label %loop
loop:
  %i = phi i64 [ %from, %entry ], [ %i.next, %loop ]
  %x = getelementptr i32, ptr %a, i64 %i
  %y = getelementptr i32, ptr %b, i64 %i
  %z = getelementptr i32, ptr %c, i64 %i
  store i32 0, ptr %x
  store i32 0, ptr %y
  store i32 0, ptr %z
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %to
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
