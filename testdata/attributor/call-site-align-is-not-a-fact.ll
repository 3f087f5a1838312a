; RUN: -passes=attributor
; Without noundef, a wrong align on a call argument only gives the callee poison. It must not
; raise the alignment of the caller's own accesses: an aligned vector load would fault.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@bytes = global [8 x i32] [i32 1792, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0], align 16
@sink = global <4 x i32> zeroinitializer, align 16

define weak void @ignore(ptr %p) noinline {
  ret void
}

define i32 @read_unaligned(ptr %p) noinline {
  call void @ignore(ptr align 16 %p)
  %v = load <4 x i32>, ptr %p, align 1
  store volatile <4 x i32> %v, ptr @sink, align 16
  %r = extractelement <4 x i32> %v, i32 0
  ret i32 %r
}

@in0 = global ptr getelementptr (i8, ptr @bytes, i64 1)

define i32 @main() {
  %a1.0 = load volatile ptr, ptr @in0
  %r1 = call i32 @read_unaligned(ptr %a1.0)
  %bad1 = icmp ne i32 %r1, 7
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
