; RUN: -passes=attributor
; When a block is proved dead and erased, the phis in its successors must lose its entries too.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal i32 @choose(i1 %rare, i32 %x) noinline {
entry:
  br i1 %rare, label %never, label %usual
never:
  br label %join
usual:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %triple, label %join
triple:
  %tripled = mul i32 %x, 3
  br label %join
join:
  %r = phi i32 [ -1, %never ], [ %x, %usual ], [ %tripled, %triple ]
  ret i32 %r
}

define i32 @caller(i32 %x) noinline {
  %r = call i32 @choose(i1 false, i32 %x)
  ret i32 %r
}

@in0 = global i32 7
@in1 = global i32 8

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @caller(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 21
  %a2.0 = load volatile i32, ptr @in1
  %r2 = call i32 @caller(i32 %a2.0)
  %bad2 = icmp ne i32 %r2, 8
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
