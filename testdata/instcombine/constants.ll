; RUN: -passes=instcombine
target datalayout = "E"

@table = constant { i16, [2 x i8], ptr } { i16 258, [2 x i8] c"\03\04", ptr @table }
@replaceable = weak constant i32 1

define i32 @big_endian_bytes() {
  %all = load i32, ptr @table
  ret i32 %all
}

define ptr @member() {
  %at = getelementptr i8, ptr @table, i64 8
  %pointer = load ptr, ptr %at
  ret ptr %pointer
}

define i32 @weak_is_not_read() {
  %value = load i32, ptr @replaceable
  ret i32 %value
}

define i200 @wide() {
  %high = shl i200 3, 190
  %quotient = udiv i200 %high, 7
  ret i200 %quotient
}

define <2 x i8> @one_poison_lane() {
  %sum = add nsw <2 x i8> <i8 127, i8 1>, splat (i8 1)
  ret <2 x i8> %sum
}

define x86_fp80 @extended() {
  %three = uitofp i8 3 to x86_fp80
  %third = fdiv x86_fp80 0xK3FFF8000000000000000, %three
  ret x86_fp80 %third
}

define i32 @lanes_in_order() {
  %bits = bitcast <2 x i16> <i16 1, i16 2> to i32
  ret i32 %bits
}
