; RUN: -passes=attributor
; A magnitude is never below zero, and is always unordered with or above a negative number.
@input = global float -2.0

declare float @llvm.fabs.f32(float)

define i32 @main() {
  %x = load volatile float, ptr @input
  %magnitude = call float @llvm.fabs.f32(float %x)
  %never = fcmp olt float %magnitude, -1.0
  %always = fcmp uge float %magnitude, -1.0
  %good = select i1 %never, i1 false, i1 %always
  %status = select i1 %good, i32 0, i32 1
  ret i32 %status
}
