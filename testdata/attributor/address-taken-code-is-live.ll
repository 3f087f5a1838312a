; RUN: -passes=attributor
; A function with no direct call, or a block with no direct branch, is not dead while its address
; is stored somewhere; nor do the direct calls alone fix an address-taken function's argument.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@handler = global ptr @only_indirect
@both_ways = global ptr @doubled
@target = global ptr blockaddress(@jump, %far)

define internal i32 @only_indirect(i32 %x) noinline {
  %r = add i32 %x, 100
  ret i32 %r
}

define internal i32 @doubled(i32 %n) noinline {
  %r = shl i32 %n, 1
  ret i32 %r
}

define i32 @jump(i32 %x) noinline {
entry:
  %to = load volatile ptr, ptr @target
  indirectbr ptr %to, [label %near, label %far]
near:
  ret i32 0
far:
  %f = load volatile ptr, ptr @handler
  %g = load volatile ptr, ptr @both_ways
  %a = call i32 %f(i32 %x)
  %b = call i32 %g(i32 %a)
  %c = call i32 @doubled(i32 4)
  %r = add i32 %b, %c
  ret i32 %r
}

@in0 = global i32 5

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @jump(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 218
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
