; RUN: -passes=print<domtree>,print<postdomtree>,print<domfrontier>
; A diamond, a loop that never ends, and an unreachable block.

define void @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %choose, label %exit

choose:
  switch i32 %x, label %exit [
    i32 1, label %spin
    i32 2, label %choose
  ]

spin:
  br label %again

again:
  br label %spin

dead:
  br label %exit

exit:
  ret void
}
