; RUN: -passes=verify
define i8 @f(ptr %p) {
  %x = laod i8, ptr %p
  ret i8 %x
}
