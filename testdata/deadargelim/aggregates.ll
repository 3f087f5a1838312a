; RUN: -passes=deadargelim
; Dead elements go, with the parameters that feed them, also across an invoke whose result a phi uses.
define internal { i8, i32, i64 } @two_of_three(i8 %a, i32 %b, i64 %c) {
  %1 = insertvalue { i8, i32, i64 } poison, i8 %a, 0
  %2 = insertvalue { i8, i32, i64 } %1, i32 %b, 1
  %3 = insertvalue { i8, i32, i64 } %2, i64 %c, 2
  ret { i8, i32, i64 } %3
}

define internal [2 x i32] @one_of_two() {
  ret [2 x i32] [i32 1, i32 2]
}

define internal [2 x i32] @used_whole() {
  ret [2 x i32] [i32 3, i32 4]
}

define internal {} @empty() {
  ret {} zeroinitializer
}

declare i32 @__gxx_personality_v0(...)

@whole = global [2 x i32] zeroinitializer
@nothing = global {} zeroinitializer

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  %triple = call { i8, i32, i64 } @two_of_three(i8 1, i32 5, i64 3)
  %b = extractvalue { i8, i32, i64 } %triple, 1
  %c = extractvalue { i8, i32, i64 } %triple, 2
  %both = call [2 x i32] @used_whole()
  store [2 x i32] %both, ptr @whole
  %none = call {} @empty()
  store {} %none, ptr @nothing
  %pair = invoke [2 x i32] @one_of_two() to label %next unwind label %pad
next:
  %narrow = phi i64 [ %c, %entry ]
  %two = extractvalue [2 x i32] %pair, 1
  %three = trunc i64 %narrow to i32
  %five = add i32 %two, %three
  %status = sub i32 %five, %b
  ret i32 %status
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 1
}
