; RUN: -passes=attributor
; When a byval array is split into scalar arguments, elements must be read at multiples of the
; allocation size (16 for x86_fp80), not of the store size (10).
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal i32 @element(ptr byval([2 x x86_fp80]) align 16 %array, i64 %i) noinline {
  %at = getelementptr x86_fp80, ptr %array, i64 %i
  %v = load x86_fp80, ptr %at, align 16
  %r = fptosi x86_fp80 %v to i32
  ret i32 %r
}

define i32 @caller(i32 %x, i64 %i) noinline {
  %pair = alloca [2 x x86_fp80], align 16
  %f = sitofp i32 %x to x86_fp80
  store x86_fp80 0xK00000000000000000000, ptr %pair, align 16
  %second = getelementptr x86_fp80, ptr %pair, i64 1
  store x86_fp80 %f, ptr %second, align 16
  %r = call i32 @element(ptr byval([2 x x86_fp80]) align 16 %pair, i64 %i)
  ret i32 %r
}

@in0 = global i32 123456789
@in1 = global i64 1

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %a1.1 = load volatile i64, ptr @in1
  %r1 = call i32 @caller(i32 %a1.0, i64 %a1.1)
  %bad1 = icmp ne i32 %r1, 123456789
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
