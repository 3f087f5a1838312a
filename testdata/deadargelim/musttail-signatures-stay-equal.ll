; RUN: -passes=deadargelim
; Both sides of a musttail call must keep matching signatures. Here @quiet's result is unused and
; @leaf ignores a parameter, but neither may be removed on one side alone.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@total = global i32 0

define internal i32 @leaf(i32 %ignored, i32 %x) noinline {
  %old = load volatile i32, ptr @total
  %new = add i32 %old, %x
  store volatile i32 %new, ptr @total
  ret i32 %new
}

define internal i32 @quiet(i32 %a, i32 %b) noinline {
  %q = musttail call i32 @leaf(i32 %a, i32 %b)
  ret i32 %q
}

define i32 @visible(i32 %a, i32 %b) noinline {
  %v = musttail call i32 @leaf(i32 %a, i32 %b)
  ret i32 %v
}

define i32 @caller(i32 %x) noinline {
  %unused = call i32 @quiet(i32 1, i32 %x)
  %r = call i32 @visible(i32 2, i32 %x)
  ret i32 %r
}

@in0 = global i32 8

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @caller(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 16
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
