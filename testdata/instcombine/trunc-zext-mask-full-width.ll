; RUN: -passes=instcombine
; zext(trunc x) is x & (2^n - 1). The mask must not be computed in an n-bit host integer,
; where 1 << n wraps, for n = 32 or n = 64.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @low32(i64 %x) noinline {
  %t = trunc i64 %x to i32
  %z = zext i32 %t to i64
  ret i64 %z
}

define i128 @low64(i128 %x) noinline {
  %t = trunc i128 %x to i64
  %z = zext i64 %t to i128
  ret i128 %z
}

@in0 = global i64 u0x0123456789ABCDEF
@in1 = global i128 u0x0123456789ABCDEFFEDCBA9876543210

define i32 @main() {
  %a1.0 = load volatile i64, ptr @in0
  %r1 = call i64 @low32(i64 %a1.0)
  %bad1 = icmp ne i64 %r1, u0x89ABCDEF
  %a2.0 = load volatile i128, ptr @in1
  %r2 = call i128 @low64(i128 %a2.0)
  %bad2 = icmp ne i128 %r2, u0xFEDCBA9876543210
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
