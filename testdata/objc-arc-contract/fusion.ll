; RUN: -passes=objc-arc-contract

define ptr @getter(ptr %x) {
  %kept = call ptr @llvm.objc.retain(ptr %x)
  %out = call ptr @llvm.objc.autoreleaseReturnValue(ptr %kept)
  ret ptr %x
}

define void @across_a_diamond(ptr %x, i1 %c) {
entry:
  %kept = call ptr @llvm.objc.retain(ptr %x)
  br i1 %c, label %then, label %join
then:
  call void @use(ptr %x)
  br label %join
join:
  %out = call ptr @llvm.objc.autorelease(ptr %x)
  ret void
}

define ptr @return_value_not_across_a_call(ptr %x) {
  %kept = call ptr @llvm.objc.retain(ptr %x)
  call void @use(ptr %x)
  %out = call ptr @llvm.objc.autoreleaseReturnValue(ptr %x)
  ret ptr %x
}

define void @not_across_a_pool(ptr %x, ptr %pool) {
  %kept = call ptr @llvm.objc.retain(ptr %x)
  call void @llvm.objc.autoreleasePoolPop(ptr %pool)
  %out = call ptr @llvm.objc.autorelease(ptr %x)
  ret void
}

define void @not_out_of_a_loop(ptr %x, ptr %again) {
entry:
  %kept = call ptr @llvm.objc.retain(ptr %x)
  br label %loop
loop:
  %out = call ptr @llvm.objc.autorelease(ptr %x)
  %c = load volatile i1, ptr %again
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define void @not_into_a_loop(ptr %x, ptr %again) {
entry:
  br label %loop
loop:
  %kept = call ptr @llvm.objc.retain(ptr %x)
  %c = load volatile i1, ptr %again
  br i1 %c, label %loop, label %exit
exit:
  %out = call ptr @llvm.objc.autorelease(ptr %x)
  ret void
}

define ptr @weak_null_and_uses(ptr %slot, ptr %x) {
  %null = call ptr @llvm.objc.initWeak(ptr %slot, ptr null)
  call void (...) @llvm.objc.clang.arc.use(ptr %x)
  call void (...) @llvm.objc.clang.arc.noop.use(ptr %x)
  ret ptr %null
}

define ptr @equal_phis(ptr %a, ptr %b, i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %one = phi ptr [ %a, %entry ], [ %b, %then ]
  %two = phi ptr [ %b, %then ], [ %a, %entry ]
  %kept = call ptr @llvm.objc.retain(ptr %one)
  ret ptr %two
unreached:
  ret ptr %one
}

define void @lifetime_keeps_its_slot() {
  %block = alloca [32 x i8]
  %kept = call ptr @llvm.objc.retain(ptr %block)
  call void @use(ptr %block)
  call void @llvm.lifetime.end.p0(ptr %block)
  ret void
}

declare void @use(ptr)
