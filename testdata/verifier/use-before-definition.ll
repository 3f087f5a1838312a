; RUN: -passes=verify
; The path through the false edge skips the definition.

define i32 @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join

then:
  %sum = add i32 %x, 1
  br label %join

join:
  ret i32 %sum
}
