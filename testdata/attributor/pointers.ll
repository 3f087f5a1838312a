; RUN: -passes=attributor-light<captures;access;nofree;noalias;memory;nounwind;willreturn>
@slot = global ptr null

declare noalias ptr @malloc(i64)
declare void @free(ptr captures(none))

define ptr @offsets(ptr %returned, ptr %tested, ptr %kept, ptr %unused) {
  %is_null = icmp eq ptr %tested, null
  %offset = zext i1 %is_null to i64
  store ptr %kept, ptr @slot
  %field = getelementptr i8, ptr %returned, i64 %offset
  ret ptr %field
}

define void @writes_through_result(ptr %p) {
  %field = call ptr @offsets(ptr %p, ptr null, ptr null, ptr %p)
  store i8 0, ptr %field
  ret void
}

; The copy in memory comes back and is freed, so %p is not `nofree`.
define void @frees_through_memory(ptr %p) {
  store ptr %p, ptr @slot
  %copy = load ptr, ptr @slot
  call void @free(ptr %copy)
  ret void
}

define ptr @allocates(i1 %fail) {
  %block = call ptr @malloc(i64 8)
  %result = select i1 %fail, ptr null, ptr %block
  ret ptr %result
}

define ptr @allocates_and_keeps() {
  %block = call ptr @malloc(i64 8)
  store ptr %block, ptr @slot
  ret ptr %block
}

define internal void @copy(ptr %apart, ptr %same, ptr %also_same, ptr %escaped) {
  %v = load i32, ptr %same
  store i32 %v, ptr %apart
  store i32 %v, ptr %also_same
  store i32 %v, ptr %escaped
  ret void
}

define void @passes_locals() {
  %a = alloca i32
  %b = alloca [2 x i32]
  %c = alloca i32
  %b1 = getelementptr i32, ptr %b, i64 0
  store ptr %c, ptr @slot
  call void @copy(ptr %a, ptr %b, ptr %b1, ptr %c)
  ret void
}

; `captures(none)` allows a copy that lasts only for the call, and here it reaches the callee.
define internal void @writes_both(ptr %direct) {
  %indirect = load ptr, ptr @slot
  store i32 1, ptr %direct
  store i32 2, ptr %indirect
  ret void
}

define void @lends(ptr noalias captures(none) %p) {
  store ptr %p, ptr @slot
  call void @writes_both(ptr %p)
  store ptr null, ptr @slot
  ret void
}
