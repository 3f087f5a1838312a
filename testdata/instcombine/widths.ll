; RUN: -passes=instcombine
target datalayout = "n8:16:32:64"

define i8 @promoted_arithmetic(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = sext i8 %b to i32
  %product = mul nsw i32 %x, %y
  %sum = add nsw i32 %product, 1000
  %narrow = trunc i32 %sum to i8
  ret i8 %narrow
}

; The shift brings in bits of the product that eight bits do not hold.
define i8 @high_half_stays_wide(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %product = mul i32 %x, %y
  %high = lshr i32 %product, 4
  %narrow = trunc i32 %high to i8
  ret i8 %narrow
}

; Truncating the divisor could make it zero.
define i8 @wide_divisor_stays_wide(i8 %a, i16 %b) {
  %x = zext i8 %a to i32
  %y = zext i16 %b to i32
  %quotient = udiv i32 %x, %y
  %narrow = trunc i32 %quotient to i8
  ret i8 %narrow
}

define i64 @widened_with_a_mask(i64 %x) {
  %low = trunc i64 %x to i16
  %shifted = lshr i16 %low, 3
  %wide = zext i16 %shifted to i64
  ret i64 %wide
}

; The new pointer may access other objects than %p.
define ptr @round_trip_is_kept(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr
  ret ptr %q
}

define float @rounded_once(float %a, float %b) {
  %x = fpext float %a to double
  %y = fpext float %b to double
  %sum = fadd double %x, %y
  %narrow = fptrunc double %sum to float
  ret float %narrow
}

; A float holds only 24 bits.
define i32 @inexact_conversion_is_kept(i32 %x) {
  %float = sitofp i32 %x to float
  %back = fptosi float %float to i32
  ret i32 %back
}
