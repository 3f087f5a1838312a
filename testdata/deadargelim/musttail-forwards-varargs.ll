; RUN: -passes=deadargelim
; A "..." is not dead just because there is no va_start: a musttail call hands it on to the callee.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @first_extra(i32 %fixed, ...) noinline {
  %ap = alloca { i32, i32, ptr, ptr }, align 16
  call void @llvm.va_start.p0(ptr %ap)
  %v = va_arg ptr %ap, i32
  call void @llvm.va_end.p0(ptr %ap)
  %r = add i32 %v, %fixed
  ret i32 %r
}

define internal i32 @thunk(i32 %n, ...) noinline {
  %r = musttail call i32 (i32, ...) @first_extra(i32 %n, ...)
  ret i32 %r
}

define i32 @caller(i32 %a, i32 %b) noinline {
  %r = call i32 (i32, ...) @thunk(i32 %a, i32 %b)
  ret i32 %r
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

@in0 = global i32 7
@in1 = global i32 500

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %a1.1 = load volatile i32, ptr @in1
  %r1 = call i32 @caller(i32 %a1.0, i32 %a1.1)
  %bad1 = icmp ne i32 %r1, 507
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
