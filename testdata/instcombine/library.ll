; RUN: -passes=instcombine
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@word = constant [6 x i8] c"hello\00"
@high = constant [2 x i8] c"\FF\00"
@string = constant [3 x i8] c"%s\00"
@blanks = constant [4 x i8] c" \09\0D\00"

define i64 @length_of_a_tail(i64 %i) {
  %tail = getelementptr inbounds i8, ptr @word, i64 %i
  %length = call i64 @strlen(ptr %tail)
  ret i64 %length
}

define i64 @forbidden() "no-builtin-strlen" {
  %length = call i64 @strlen(ptr @word)
  ret i64 %length
}

define i32 @bytes_compare_unsigned() {
  %order = call i32 @strcmp(ptr @high, ptr @word)
  ret i32 %order
}

define i1 @is_blank(i32 %c) {
  %found = call ptr @memchr(ptr @blanks, i32 %c, i64 3)
  %is = icmp ne ptr %found, null
  ret i1 %is
}

define i1 @equality_needs_no_order(ptr %a, ptr %b, i64 %n) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

define i32 @truncated(ptr %to) {
  %length = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %to, i64 4, ptr @string, ptr @word)
  ret i32 %length
}

define void @only_a_check_that_passes_goes(ptr %to) {
  call ptr @__strcpy_chk(ptr %to, ptr @word, i64 6)
  call ptr @__strcpy_chk(ptr %to, ptr @word, i64 5)
  ret void
}

define double @errno_stays(double %x) {
  %square = call double @pow(double %x, double 2.0)
  %root = call double @sqrt(double -1.0)
  %sum = fadd double %square, %root
  ret double %sum
}

define double @no_errno(double %x) {
  %square = call double @pow(double %x, double 2.0) memory(none)
  ret double %square
}

declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memchr(ptr, i32, i64)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare ptr @__strcpy_chk(ptr, ptr, i64)
declare double @pow(double, double)
declare double @sqrt(double)
