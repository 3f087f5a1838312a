; RUN: -passes=loop-simplify
; Two entries, two back edges, shared exits, and edges that cannot be split.

declare i1 @more()
declare i32 @personality(...)

define i32 @merges(i1 %first, i1 %odd) {
entry:
  br i1 %first, label %loop, label %other
other:
  br i1 %odd, label %loop, label %exit
loop:
  %n = phi i32 [ 0, %entry ], [ 1, %other ], [ %up, %loop ], [ %n, %again ]
  %up = add i32 %n, 1
  br i1 %odd, label %loop, label %again
again:
  %go = call i1 @more()
  br i1 %go, label %loop, label %exit, !llvm.loop !0
exit:
  %r = phi i32 [ -1, %other ], [ %up, %again ]
  ret i32 %r
}

define void @shared_pad() personality ptr @personality {
entry:
  invoke i1 @more() to label %loop unwind label %pad
loop:
  invoke i1 @more() to label %loop unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

define void @computed(ptr %to) {
entry:
  indirectbr ptr %to, [label %loop, label %exit]
loop:
  indirectbr ptr %to, [label %loop, label %exit]
exit:
  ret void
}

!0 = distinct !{!0}
