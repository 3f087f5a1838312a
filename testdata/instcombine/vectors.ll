; RUN: -passes=instcombine
define <4 x float> @insertions_make_a_shuffle(<4 x float> %a, <4 x float> %b) {
  %x = extractelement <4 x float> %b, i32 3
  %y = extractelement <4 x float> %b, i32 0
  %first = insertelement <4 x float> %a, float %x, i32 0
  %second = insertelement <4 x float> %first, float %y, i32 2
  ret <4 x float> %second
}

define i32 @one_lane(<4 x i32> %a) {
  %sum = add <4 x i32> %a, <i32 1, i32 2, i32 3, i32 4>
  %lane = extractelement <4 x i32> %sum, i32 2
  ret i32 %lane
}

define <2 x i32> @reversed_twice(<2 x i32> %a, <2 x i32> %b) {
  %x = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %y = shufflevector <2 x i32> %b, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %product = mul <2 x i32> %x, %y
  %back = shufflevector <2 x i32> %product, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i32> %back
}

; Lane 1 of %b may be zero.
define <2 x i32> @dropped_lane_must_not_trap(<2 x i32> %a, <2 x i32> %b) {
  %x = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> zeroinitializer
  %y = shufflevector <2 x i32> %b, <2 x i32> poison, <2 x i32> zeroinitializer
  %quotient = udiv <2 x i32> %x, %y
  ret <2 x i32> %quotient
}

define <4 x i32> @blend_of_products(<4 x i32> %a) {
  %shifted = shl <4 x i32> %a, <i32 1, i32 2, i32 3, i32 4>
  %scaled = mul <4 x i32> %a, <i32 5, i32 6, i32 7, i32 9>
  %blend = shufflevector <4 x i32> %shifted, <4 x i32> %scaled, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x i32> %blend
}

define <2 x i32> @unmasked(ptr %p, <2 x i32> %other) {
  %loaded = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> splat (i1 true), <2 x i32> %other)
  ret <2 x i32> %loaded
}

define ptr @field_index_stays_constant(<2 x ptr> %p, i64 %lane) {
  %fields = getelementptr { i32, i32 }, <2 x ptr> %p, i64 0, <2 x i32> splat (i32 1)
  %one = extractelement <2 x ptr> %fields, i64 %lane
  ret ptr %one
}
