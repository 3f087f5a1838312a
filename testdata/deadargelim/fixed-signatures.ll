; RUN: -passes=deadargelim
; Each of these keeps the parameter or result that looks dead.
define internal void @mismatched(i32 %x) {
  ret void
}

define internal void @in_memory(ptr inalloca(i32) %arguments) {
  ret void
}

define internal ptr @stores_and_returns(ptr returned %p) {
  store i8 0, ptr %p
  ret ptr %p
}

define internal ptr @retained_by_bundle() {
  ret ptr null
}

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)

define void @caller(ptr %p) {
  call void @mismatched(i64 1)
  %arguments = alloca inalloca i32
  call void @in_memory(ptr inalloca(i32) %arguments)
  call ptr @stores_and_returns(ptr %p)
  call ptr @retained_by_bundle() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  ret void
}
