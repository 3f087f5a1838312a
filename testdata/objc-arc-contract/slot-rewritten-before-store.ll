; RUN: -passes=objc-arc-contract
; storeStrong reloads the slot. It must not be formed when a write through another pointer may
; change the slot after the original load: a different object would be released.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@field = global ptr null
@hidden = global ptr @field

define void @assign(ptr %slot, ptr %new, ptr %other.slot) noinline {
  %kept = call ptr @llvm.objc.retain(ptr %new)
  %old = load ptr, ptr %slot
  store ptr null, ptr %other.slot
  store ptr %new, ptr %slot
  call void @llvm.objc.release(ptr %old)
  ret void
}

define i32 @main() {
  %a = call ptr @trap_new()
  %b = call ptr @trap_new()
  store volatile ptr %a, ptr @field
  %same = load volatile ptr, ptr @hidden
  call void @assign(ptr @field, ptr %b, ptr %same)
  %count = call i32 @trap_count(ptr %a)
  ret i32 %count
}

declare ptr @trap_new()
declare i32 @trap_count(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
