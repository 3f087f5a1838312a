; RUN: -passes=loop-reduce
; Congruent phis merge with the flags that both have, and a cycle that nothing reads goes.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i1 @visit(i32, i32)

define void @powers(i32 %seed) {
entry:
  br label %loop
loop:
  %a = phi i32 [ %seed, %entry ], [ %a.next, %loop ]
  %b = phi i32 [ %seed, %entry ], [ %b.next, %loop ]
  %unread = phi float [ 1.0, %entry ], [ %unread.next, %loop ]
  %a.next = mul nuw nsw i32 %a, 3
  %b.next = mul nuw i32 %b, 3
  %unread.next = fmul float %unread, 2.0
  %more = call i1 @visit(i32 %a, i32 %b.next)
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
