; RUN: -passes=deadargelim
; Parameter attributes must move with their parameter when an earlier one is removed.
; If byval is lost the callee writes the caller's object; if it shifts, the output is written to a copy.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal void @bump(i32 %ignored, ptr byval(i64) align 8 %copy, ptr %out) noinline {
  %v = load volatile i64, ptr %copy
  %w = add i64 %v, 1
  store volatile i64 %w, ptr %copy
  store i64 %w, ptr %out
  ret void
}

define i64 @caller(i64 %x) noinline {
  %mine = alloca i64, align 8
  %result = alloca i64, align 8
  store i64 %x, ptr %mine
  store i64 0, ptr %result
  call void @bump(i32 0, ptr byval(i64) align 8 %mine, ptr %result)
  %a = load i64, ptr %mine
  %b = load i64, ptr %result
  %high = mul i64 %a, 100
  %r = add i64 %high, %b
  ret i64 %r
}

@in0 = global i64 5

define i32 @main() {
  %a1.0 = load volatile i64, ptr @in0
  %r1 = call i64 @caller(i64 %a1.0)
  %bad1 = icmp ne i64 %r1, 506
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
