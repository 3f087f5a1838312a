; RUN: -passes=attributor
; Nothing may be deduced from a weak body, since the linker may pick another one.
; The shared C runtime supplies a body with a different result.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define weak i32 @trap_replaced_at_link(i32 %x) noinline {
  ret i32 0
}

define i32 @caller(i32 %x) noinline {
  %got = call i32 @trap_replaced_at_link(i32 %x)
  ret i32 %got
}

@in0 = global i32 64

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @caller(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 65
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
