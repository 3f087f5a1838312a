; RUN: -passes=deadargelim
; A naked function reads its parameters from registers in assembly, so they are live with no IR uses.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define internal i32 @difference(i32 %a, i32 %b) naked noinline {
  call void asm sideeffect "movl %edi, %eax; subl %esi, %eax; retq", ""()
  unreachable
}

define i32 @caller(i32 %x, i32 %y) noinline {
  %r = call i32 @difference(i32 %y, i32 %x)
  ret i32 %r
}

@in0 = global i32 25
@in1 = global i32 900

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %a1.1 = load volatile i32, ptr @in1
  %r1 = call i32 @caller(i32 %a1.0, i32 %a1.1)
  %bad1 = icmp ne i32 %r1, 875
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
