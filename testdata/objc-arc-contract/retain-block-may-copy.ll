; RUN: -passes=objc-arc-contract
; Later uses of retainBlock's argument must not be replaced by its result, which may be a copy.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@copy = global ptr null
@hidden = global ptr null

define ptr @save_copy(ptr %block) noinline {
  %heap = call ptr @llvm.objc.retainBlock(ptr %block)
  store ptr %heap, ptr @copy
  ret ptr %block
}

define i32 @main() {
  %a = call ptr @trap_new()
  store volatile ptr %a, ptr @hidden
  %same = load volatile ptr, ptr @hidden
  %back = call ptr @save_copy(ptr %same)
  %bad = icmp ne ptr %back, %a
  %status = zext i1 %bad to i32
  ret i32 %status
}

declare ptr @trap_new()
declare ptr @llvm.objc.retainBlock(ptr)
