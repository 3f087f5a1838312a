; RUN: -passes=objc-arc-contract
; A pointer argument may be the very object loaded from the slot. Forming storeStrong would
; release that object before the argument is retained.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@field = global ptr null
@hidden = global ptr null

define void @assign(ptr %slot, ptr %new, ptr %borrowed) noinline {
  %kept = call ptr @llvm.objc.retain(ptr %new)
  %old = load ptr, ptr %slot
  store ptr %new, ptr %slot
  %rescued = call ptr @llvm.objc.retain(ptr %borrowed)
  call void @llvm.objc.release(ptr %old)
  ret void
}

define i32 @main() {
  %a = call ptr @trap_new()
  %b = call ptr @trap_new()
  store volatile ptr %a, ptr @field
  store volatile ptr %a, ptr @hidden
  %same = load volatile ptr, ptr @hidden
  call void @assign(ptr @field, ptr %b, ptr %same)
  %count = call i32 @trap_count(ptr %a)
  %status = sub i32 %count, 1
  ret i32 %status
}

declare ptr @trap_new()
declare i32 @trap_count(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
