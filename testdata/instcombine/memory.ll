; RUN: -passes=instcombine
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@defaults = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4

define i32 @forward_past_another_field(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %next
  %back = load i32, ptr %p
  ret i32 %back
}

define i32 @not_past_a_possible_alias(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i32 0, ptr %q
  %back = load i32, ptr %p
  ret i32 %back
}

define i32 @a_reused_load_promises_no_more_than_both(ptr %p) {
  %a = load i32, ptr %p, !range !0
  %b = load i32, ptr %p
  %product = mul i32 %a, %b
  ret i32 %product
}

define void @overwritten(ptr %p) {
  store i16 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @seen_if_the_call_throws(ptr %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

define void @undef_may_cover_poison(ptr %p) {
  %fresh = alloca i32
  store i32 undef, ptr %fresh
  store i32 undef, ptr %p
  call void @use(ptr %fresh)
  ret void
}

define void @stores_merge_into_a_block_without_phis(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  store i32 3, ptr %p
  br label %join
else:
  store i32 8, ptr %p
  br label %join
join:
  ret void
}

define i32 @loads_merge(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = load i32, ptr %p, align 8
  br label %join
else:
  %b = load i32, ptr %q, align 2
  br label %join
join:
  %either = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %either
}

define i32 @copy_of_a_less_aligned_constant(i64 %i) {
  %copy = alloca [4 x i32], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @defaults, i64 16, i1 false)
  %at = getelementptr inbounds i64, ptr %copy, i64 %i
  %entry = load i32, ptr %at, align 8
  ret i32 %entry
}

define i1 @unread_block() {
  %block = call ptr @malloc(i64 8)
  store i64 1, ptr %block
  %failed = icmp eq ptr %block, null
  call void @free(ptr %block)
  ret i1 %failed
}

define void @a_direct_call_of_operator_new_stays() {
  %block = call ptr @_Znwm(i64 8)
  ret void
}

define void @small_transfers(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %p, ptr %q, i64 4, i1 false)
  call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 2, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 3, i1 false)
  ret void
}

define i32 @load_of_null() {
  %value = load i32, ptr null
  call void @may_throw()
  ret i32 %value
}

declare void @may_throw() memory(none)
declare void @use(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @_Znwm(i64) nobuiltin

!0 = !{i32 0, i32 10}

define ptr @an_error_slot_stays_out_of_phis(i1 %c) {
entry:
  %slot = alloca swifterror ptr
  call void @fail(ptr swifterror %slot)
  br i1 %c, label %then, label %else
then:
  %a = load ptr, ptr %slot
  br label %join
else:
  %b = load ptr, ptr %slot
  br label %join
join:
  %error = phi ptr [ %a, %then ], [ %b, %else ]
  ret ptr %error
}

declare void @fail(ptr swifterror)
