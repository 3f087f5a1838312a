; RUN: -passes=print<loops> -disable-output
; Nested and sibling loops; a cycle with two entries is no loop.

define void @nests(i1 %c) {
entry:
  br label %outer
outer:
  br label %first
first:
  br i1 %c, label %first, label %second
second:
  br i1 %c, label %second.latch, label %exit
second.latch:
  br i1 %c, label %second, label %outer
exit:
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br label %left
}
