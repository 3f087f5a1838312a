; RUN: -passes=instcombine
target datalayout = "n8:16:32:64"

define i32 @or_that_is_masked_away(i32 %x, i32 %y) {
  %high = shl i32 %y, 8
  %both = or i32 %x, %high
  %low = and i32 %both, 255
  ret i32 %low
}

; The smaller constant may overflow where the old one did not.
define i8 @shrunk_addend_loses_nsw(i8 %x) {
  %sum = add nsw i8 %x, -125
  %low = and i8 %sum, 15
  ret i8 %low
}

; The store still needs the whole sum.
define i32 @shared_sum_is_kept(i32 %x, ptr %out) {
  %sum = add i32 %x, 256
  store i32 %sum, ptr %out
  %low = and i32 %sum, 255
  ret i32 %low
}

; Without the mask the shift could lose a set bit, so nuw goes with it.
define i8 @mask_takes_nuw_with_it(i8 %x) {
  %low = and i8 %x, 15
  %shifted = shl nuw i8 %low, 4
  ret i8 %shifted
}

define i1 @comparison_ignores_low_bits(i32 %x, i32 %y) {
  %noise = and i32 %y, 7
  %noisy = xor i32 %x, %noise
  %small = icmp ult i32 %noisy, 64
  ret i1 %small
}

define i32 @branch_decides_a_bit(i32 %x) {
entry:
  %small = icmp ult i32 %x, 16
  br i1 %small, label %yes, label %no
yes:
  %zero = lshr i32 %x, 4
  ret i32 %zero
no:
  %unknown = lshr i32 %x, 4
  ret i32 %unknown
}
