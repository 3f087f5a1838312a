; RUN: -passes=dce
; Only what is unused, cannot be observed and is sure to finish may go.

declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_spin(i32) memory(none) nounwind
declare i32 @may_throw(i32) memory(none) willreturn
declare ptr @allocate(i64) allockind("alloc,uninitialized") "alloc-family"="pool"
declare void @release(ptr allocptr) allockind("free") "alloc-family"="pool"

define void @all_dead(i32 %x, ptr %p) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %loaded = load i32, ptr %p
  %quotient = sdiv i32 %x, %loaded
  %result = call i32 @pure(i32 %quotient)
  %block = call ptr @allocate(i64 8)
  call void @release(ptr null)
  call void @llvm.assume(i1 true)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}

define void @all_kept(i32 %x, ptr %p, i1 %c) {
  %volatile = load volatile i32, ptr %p
  %acquired = load atomic i32, ptr %p acquire, align 4
  %spun = call i32 @may_spin(i32 %x)
  %thrown = call i32 @may_throw(i32 %x)
  %bundled = call i32 @pure(i32 %x) [ "unknown"(ptr %p) ]
  call void @release(ptr %p)
  call void @llvm.assume(i1 %c)
  ret void
}

define void @not_optimized(i32 %x) noinline optnone {
  %unused = add i32 %x, 1
  ret void
}
