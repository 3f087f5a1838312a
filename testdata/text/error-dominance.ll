; RUN: -passes=verify
define i8 @f() {
  %a = add i8 %b, 1
  %b = add i8 1, 1
  ret i8 %a
}
