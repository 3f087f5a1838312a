; RUN: -passes=instcombine
; Phis, branches, aggregates and freeze. No block or edge may come or go.

declare void @use(i32)

define i32 @through_phi(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 4, %entry ], [ %x, %then ]
  %r = mul i32 %p, 3
  ret i32 %r
}

define void @dead_counter(i1 %again) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define i32 @decided_branch(i32 %x) {
entry:
  %never = icmp ult i32 %x, 0
  br i1 %never, label %dead, label %join
dead:
  call void @use(i32 %x)
  br label %join
join:
  %r = phi i32 [ 1, %dead ], [ %x, %entry ]
  ret i32 %r
}

define void @inverted_and_sunk(i32 %x, i32 %y) {
entry:
  %product = mul i32 %x, %y
  %differ = icmp ne i32 %x, %y
  br i1 %differ, label %then, label %exit, !prof !0
then:
  call void @use(i32 %product)
  br label %exit
exit:
  ret void
}

define i32 @switch_on_sum(i8 %x) {
entry:
  %wide = zext i8 %x to i32
  %sum = add i32 %wide, 10
  switch i32 %sum, label %other [
    i32 12, label %two
  ]
two:
  ret i32 2
other:
  ret i32 0
}

define { i32, i8 } @copied({ i32, i8 } %pair) {
  %a = extractvalue { i32, i8 } %pair, 0
  %b = extractvalue { i32, i8 } %pair, 1
  %half = insertvalue { i32, i8 } poison, i32 %a, 0
  %r = insertvalue { i32, i8 } %half, i8 %b, 1
  ret { i32, i8 } %r
}

define i32 @freeze_moves_up(i32 %x) {
  %sum = add nsw i32 %x, 1
  %r = freeze i32 %sum
  ret i32 %r
}

!0 = !{!"branch_weights", i32 1, i32 99}
