; RUN: -passes=instcombine
; Trees of arithmetic and logic, and conditions. Functions named `keep_*` lack a precondition of the fold before them.

declare void @use(i32)

define i32 @terms_cancel(i32 %a, i32 %b, i32 %c) {
  %twice = shl i32 %a, 1
  %sum = add i32 %twice, %b
  %less = sub i32 %sum, %a
  %more = add i32 %less, %c
  %r = sub i32 %more, %a
  ret i32 %r
}

define i32 @negated_tree(i32 %a, i32 %b, i1 %c) {
  %d = sub i32 %a, %b
  %s = select i1 %c, i32 %d, i32 7
  %r = sub i32 0, %s
  ret i32 %r
}

define i32 @factored(i32 %a, i32 %b, i32 %c) {
  %ab = mul i32 %a, %b
  %ca = mul i32 %c, %a
  %r = add i32 %ab, %ca
  ret i32 %r
}

define i32 @keep_shared_products(i32 %a, i32 %b, i32 %c) {
  %ab = mul i32 %a, %b
  %ca = mul i32 %c, %a
  call void @use(i32 %ab)
  call void @use(i32 %ca)
  %r = add i32 %ab, %ca
  ret i32 %r
}

define i32 @square_of_magnitude(i32 noundef %x) {
  %m = call i32 @llvm.abs.i32(i32 %x, i1 false)
  %r = mul i32 %m, %m
  ret i32 %r
}

define i32 @keep_magnitude_of_undef(i32 %x) {
  %m = call i32 @llvm.abs.i32(i32 %x, i1 false)
  %r = mul i32 %m, %m
  ret i32 %r
}

define <2 x i8> @lanes_differ(<2 x i8> %x) {
  %a = add <2 x i8> %x, <i8 1, i8 2>
  %r = add <2 x i8> %a, <i8 10, i8 20>
  ret <2 x i8> %r
}

define i1 @range(i8 %x) {
  %low = icmp uge i8 %x, 48
  %high = icmp ule i8 %x, 57
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}

define i1 @bit_tests(i32 %x) {
  %a = and i32 %x, 1
  %b = and i32 %x, 8
  %set = icmp ne i32 %a, 0
  %clear = icmp eq i32 %b, 0
  %r = and i1 %set, %clear
  ret i1 %r
}

define i1 @eager(i1 %a, i1 noundef %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

define i1 @keep_guard_against_poison(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

define i1 @both_of_two(i1 %a, i1 %b) {
  %x = zext i1 %a to i32
  %y = zext i1 %b to i32
  %sum = add i32 %x, %y
  %r = icmp eq i32 %sum, 2
  ret i1 %r
}

define i32 @arms_agree_once_the_flag_goes(i32 %x) {
  %top = icmp eq i32 %x, 2147483647
  %next = add nsw i32 %x, 1
  %r = select i1 %top, i32 -2147483648, i32 %next
  ret i32 %r
}

define i32 @keep_division_outside_select(i1 %c, i32 %x) {
  %d = select i1 %c, i32 %x, i32 5
  %r = udiv i32 100, %d
  ret i32 %r
}

; The arm equals the compared value where it is picked, and demanded bits would undo that replacement for ever.
define i32 @keep_arm_equal_to_its_own_mask(i32 noundef %x) {
  %clamped = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %low = and i32 %clamped, 255
  %fits = icmp eq i32 %x, %low
  %picked = select i1 %fits, i32 %clamped, i32 0
  %r = and i32 %picked, 2
  ret i32 %r
}
