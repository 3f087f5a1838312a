; RUN: -passes=instcombine
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%record = type { i32, [4 x i32], i64 }
@table = constant [6 x i16] [i16 7, i16 0, i16 0, i16 0, i16 9, i16 7]

define ptr @one_index_a_step(ptr %p, i64 %i, i32 %j) {
  %field = getelementptr inbounds %record, ptr %p, i64 %i, i32 1, i32 %j
  ret ptr %field
}

define ptr @constant_steps_add_up(ptr %p) {
  %a = getelementptr inbounds i32, ptr %p, i64 3
  %b = getelementptr inbounds i16, ptr %a, i64 -1
  ret ptr %b
}

define ptr @a_sum_may_pass_out_of_bounds(ptr %p, i64 %i) {
  %next = add nsw i64 %i, 1
  %q = getelementptr inbounds i32, ptr %p, i64 %next
  ret ptr %q
}

define ptr @a_difference_keeps_its_provenance(ptr %p, ptr %q) {
  %to = ptrtoint ptr %q to i64
  %from = ptrtoint ptr %p to i64
  %gap = sub i64 %to, %from
  %r = getelementptr i8, ptr %p, i64 %gap
  ret ptr %r
}

define i64 @difference(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %to = ptrtoint ptr %q to i64
  %from = ptrtoint ptr %p to i64
  %gap = sub i64 %to, %from
  ret i64 %gap
}

define i1 @order_of_indices(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %less = icmp ult ptr %a, %b
  ret i1 %less
}

define i1 @no_order_where_steps_may_wrap(ptr %p, i64 %i) {
  %a = getelementptr i32, ptr %p, i64 %i
  %less = icmp ult ptr %a, %p
  ret i1 %less
}

define i1 @unguessable_slot(ptr %p) {
  %slot = alloca i32
  %same = icmp eq ptr %slot, %p
  ret i1 %same
}

define i1 @the_end_of_one_slot_may_start_another() {
  %a = alloca i32
  %b = alloca i32
  call void @escape(ptr %a, ptr %b)
  %end = getelementptr inbounds i8, ptr %a, i64 4
  %same = icmp eq ptr %end, %b
  ret i1 %same
}

define i1 @lookup(i64 %i) {
  %at = getelementptr inbounds [6 x i16], ptr @table, i64 0, i64 %i
  %entry = load i16, ptr %at
  %empty = icmp eq i16 %entry, 0
  ret i1 %empty
}

define i1 @lookup_with_an_index_that_may_wrap(i64 %i) {
  %at = getelementptr i16, ptr @table, i64 %i
  %entry = load i16, ptr %at
  %found = icmp eq i16 %entry, 9
  ret i1 %found
}

declare void @escape(ptr, ptr)
