; RUN: -passes=deadargelim
; %carried only feeds dead parameters and a dead result, around a cycle. %n decides a branch.
define internal i32 @even(i32 %n, i32 %carried) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, 1
  %r = call i32 @odd(i32 %carried, i32 %less)
  ret i32 %r
end:
  ret i32 %carried
}

define internal noundef i32 @odd(i32 noundef %carried, i32 signext %n) {
  %r = tail call i32 @even(i32 %n, i32 %carried), !range !0
  ret i32 %r
}

define i32 @main() {
  %unused = call i32 @even(i32 6, i32 1)
  ret i32 0
}

!0 = !{i32 0, i32 2}
