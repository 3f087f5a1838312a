; RUN: -passes=objc-arc-contract
target triple = "arm64-apple-macosx14.0.0"

define ptr @retain_after_its_call() {
  %made = call ptr @make()
  %kept = call ptr @llvm.objc.retain(ptr %made)
  ret ptr %made
}

define ptr @marker_across_an_invoke() personality ptr @__objc_personality_v0 {
entry:
  %made = invoke ptr @make() to label %normal unwind label %pad
normal:
  %kept = call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %made)
  ret ptr %made
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

define ptr @attached(i1 %c) personality ptr @__objc_personality_v0 {
entry:
  %first = tail call ptr @make() [ "clang.arc.attachedcall"(ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue) ]
  br i1 %c, label %try, label %join
try:
  %second = invoke ptr @make() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
      to label %join unwind label %pad
join:
  %result = phi ptr [ %first, %entry ], [ %second, %try ]
  ret ptr %result
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

declare ptr @make()
declare i32 @__objc_personality_v0(...)
declare ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue(ptr)
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"clang.arc.retainAutoreleasedReturnValueMarker", !"mov\09fp, fp"}
