; RUN: -passes=objc-arc-contract

define void @setter(ptr %slot, ptr %new) {
  %kept = call ptr @llvm.objc.retain(ptr %new)
  %old = load ptr, ptr %slot
  store ptr %kept, ptr %slot
  call void @llvm.objc.release(ptr %old)
  ret void
}

define void @release_first(ptr %slot, ptr %new) {
  %old = load ptr, ptr %slot
  call void @llvm.objc.release(ptr %old)
  %kept = call ptr @llvm.objc.retain(ptr %new)
  store ptr %new, ptr %slot
  ret void
}

define void @slot_in_the_frame_is_no_tail_call(ptr byval(ptr) %slot, ptr %new) {
  %kept = call ptr @llvm.objc.retain(ptr %new)
  %old = load ptr, ptr %slot
  store ptr %kept, ptr %slot
  call void @llvm.objc.release(ptr %old)
  ret void
}

define i8 @old_value_may_own_what_is_read(ptr %slot, ptr %new, ptr %child) {
  %kept = call ptr @llvm.objc.retain(ptr %new)
  %old = load ptr, ptr %slot
  store ptr %kept, ptr %slot
  %field = load i8, ptr %child
  call void @llvm.objc.release(ptr %old)
  ret i8 %field
}

define void @in_a_funclet(ptr %slot, ptr %new) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  %kept = call ptr @llvm.objc.retain(ptr %new) [ "funclet"(token %pad) ]
  %old = load ptr, ptr %slot
  store ptr %kept, ptr %slot
  call void @llvm.objc.release(ptr %old) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}

declare void @work()
declare i32 @__CxxFrameHandler3(...)
