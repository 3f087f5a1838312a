; RUN: -passes=instcombine
define i16 @byte_swap(i16 %x) {
  %high = shl i16 %x, 8
  %low = lshr i16 %x, 8
  %swapped = or i16 %high, %low
  ret i16 %swapped
}

define i32 @rotation(i32 %x, i32 %n) {
  %negated = sub i32 0, %n
  %left = and i32 %n, 31
  %right = and i32 %negated, 31
  %high = shl i32 %x, %left
  %low = lshr i32 %x, %right
  %rotated = or i32 %high, %low
  ret i32 %rotated
}

define i8 @saturation(i8 %a, i8 %b) {
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %a, i8 %b)
  %sum = extractvalue { i8, i1 } %pair, 0
  %overflows = extractvalue { i8, i1 } %pair, 1
  %clamped = select i1 %overflows, i8 -1, i8 %sum
  ret i8 %clamped
}

define i1 @only_the_flag_is_used(i32 %x) {
  %pair = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 1024)
  %overflows = extractvalue { i32, i1 } %pair, 1
  ret i1 %overflows
}

define i1 @assumed(i32 %x, i1 %other) {
  %small = icmp ult i32 %x, 10
  %both = and i1 %small, %other
  call void @llvm.assume(i1 %both)
  %smallish = icmp ult i32 %x, 20
  ret i1 %smallish
}

declare void @may_exit(i1)

; The assumption may never be reached.
define void @assumed_too_late(i32 %x) {
  %smallish = icmp ult i32 %x, 20
  call void @may_exit(i1 %smallish)
  %small = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %small)
  ret void
}

; The result is known, but the read must still happen.
define i64 @known_result_with_an_effect() {
  %zero = call range(i64 0, 1) i64 @llvm.read_volatile_register.i64(metadata !0)
  ret i64 %zero
}

!0 = !{!"sp"}
