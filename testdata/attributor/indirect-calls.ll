; RUN: -passes=attributor
@input = global i1 false

define internal i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define internal i32 @negate(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

define internal i32 @apply(ptr %f, i32 %x) {
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

define i32 @main() {
  %c = load volatile i1, ptr @input
  %f = select i1 %c, ptr @double, ptr @negate
  %minus_six = call i32 %f(i32 6)
  %six = call i32 @apply(ptr @double, i32 3)
  %status = add i32 %minus_six, %six
  ret i32 %status
}
