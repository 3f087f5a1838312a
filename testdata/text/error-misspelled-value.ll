; RUN: -passes=verify
define i8 @f(i8 %count) {
  ret i8 %cuont
}
