; RUN: -passes=instcombine
; An extern_weak global can be null, so comparing it with null must not fold.
; For an ordinary global, "< null" is false and ">= null" is true; they do not follow != and ==.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@never_defined = extern_weak global i32
@defined = global i32 0

define i32 @weak_or(i32 %fallback) noinline {
  %missing = icmp eq ptr @never_defined, null
  %r = select i1 %missing, i32 %fallback, i32 -1
  ret i32 %r
}

define i32 @below_null_or(i32 %fallback) noinline {
  %below = icmp ult ptr @defined, null
  %r = select i1 %below, i32 -1, i32 %fallback
  ret i32 %r
}

@in0 = global i32 9

define i32 @main() {
  %a1.0 = load volatile i32, ptr @in0
  %r1 = call i32 @weak_or(i32 %a1.0)
  %bad1 = icmp ne i32 %r1, 9
  %a2.0 = load volatile i32, ptr @in0
  %r2 = call i32 @below_null_or(i32 %a2.0)
  %bad2 = icmp ne i32 %r2, 9
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
