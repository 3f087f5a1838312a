; RUN: -passes=deadargelim
; Unused fixed parameters of a function that calls va_start must stay. The caller put the pair on
; the stack because only one register was left; with more free, the callee looks in registers.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%pair = type { i64, i64 }
%va_list = type { i32, i32, ptr, ptr }

define internal i64 @second_of_pair(i64 %u0, i64 %u1, i64 %u2, i64 %u3, i64 %bias, ...) noinline {
entry:
  %ap = alloca %va_list, align 16
  call void @llvm.va_start.p0(ptr %ap)
  %used = load i32, ptr %ap
  %fits = icmp ule i32 %used, 32
  br i1 %fits, label %registers, label %stack
registers:
  %save.field = getelementptr %va_list, ptr %ap, i32 0, i32 3
  %save = load ptr, ptr %save.field
  %in.registers = getelementptr i8, ptr %save, i32 %used
  br label %read
stack:
  %stack.field = getelementptr %va_list, ptr %ap, i32 0, i32 2
  %on.stack = load ptr, ptr %stack.field
  br label %read
read:
  %at = phi ptr [ %in.registers, %registers ], [ %on.stack, %stack ]
  %field = getelementptr %pair, ptr %at, i32 0, i32 1
  %v = load i64, ptr %field
  call void @llvm.va_end.p0(ptr %ap)
  %r = add i64 %v, %bias
  ret i64 %r
}

define i64 @caller(i64 %x) noinline {
  %p = alloca %pair, align 8
  store i64 0, ptr %p
  %field = getelementptr %pair, ptr %p, i32 0, i32 1
  store i64 %x, ptr %field
  %r = call i64 (i64, i64, i64, i64, i64, ...) @second_of_pair(i64 0, i64 0, i64 0, i64 0, i64 %x, ptr byval(%pair) align 8 %p, i64 -1, i64 -1)
  ret i64 %r
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

@in0 = global i64 1234

define i32 @main() {
  %a1.0 = load volatile i64, ptr @in0
  %r1 = call i64 @caller(i64 %a1.0)
  %bad1 = icmp ne i64 %r1, 2468
  %status = zext i1 %bad1 to i32
  ret i32 %status
}
