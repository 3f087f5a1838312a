; RUN: -passes=instcombine
define float @negative_zero_is_the_identity(float %x) {
  %same = fadd float %x, -0.0
  %not.same = fadd float %same, 0.0
  ret float %not.same
}

define float @zero_times_finite(float %x) {
  %product = fmul nnan nsz float %x, 0.0
  ret float %product
}

define float @exact_reciprocal_only(float %x) {
  %quarter = fdiv float %x, 4.0
  %third = fdiv float %quarter, 3.0
  ret float %third
}

define float @regrouped(float %x) {
  %triple = fmul reassoc nsz float %x, 3.0
  %sum = fadd reassoc nsz float %triple, %x
  ret float %sum
}

define i1 @converted_integer(i16 %x) {
  %float = sitofp i16 %x to float
  %below = fcmp olt float %float, 2.5
  ret i1 %below
}

; Infinity less infinity is a NaN, though the two are equal.
define i1 @difference_is_not_equality(float %x, float %y) {
  %difference = fsub float %x, %y
  %equal = fcmp oeq float %difference, 0.0
  ret i1 %equal
}

define i1 @two_tests_of_class(double %x) {
  %nan = fcmp uno double %x, 0.0
  %infinite = fcmp oeq double %x, 0x7FF0000000000000
  %either = or i1 %nan, %infinite
  ret i1 %either
}

; For a NaN the result is false, but %magnitude is poison.
define i1 @guard_hides_poison(float %x) {
  %magnitude = call nnan float @llvm.fabs.f32(float %x)
  %number = fcmp ord float %x, 0.0
  %large = fcmp uge float %magnitude, 0x7FF0000000000000
  %both = select i1 %number, i1 %large, i1 false
  ret i1 %both
}

; This gives -0 for -0, so it is no fabs.
define float @select_keeps_negative_zero(float %x) {
  %below = fcmp olt float %x, 0.0
  %negated = fneg float %x
  %result = select i1 %below, float %negated, float %x
  ret float %result
}

define float @subnormal_is_flushed() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %product = fmul float 0xB800000000000000, 1.0
  ret float %product
}

; A third raises the inexact flag; a half does not.
define double @strict_exceptions() strictfp {
  %half = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %sixth = call double @llvm.experimental.constrained.fdiv.f64(double %half, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %sixth
}

; The second lane is false whatever %x is.
define <2 x i1> @constant_with_a_nan_lane(<2 x float> %x) {
  %ordered = fcmp ord <2 x float> %x, <float 1.0, float 0x7FF8000000000000>
  ret <2 x i1> %ordered
}
