; RUN: -passes=lcssa
; A value leaves two loops, and by two exits that meet again.

declare i1 @more()
declare i32 @next()

define i32 @nest() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %v = call i32 @next()
  %stop = call i1 @more()
  br i1 %stop, label %early, label %inner.latch
inner.latch:
  %again = call i1 @more()
  br i1 %again, label %inner, label %outer.latch
outer.latch:
  %go = call i1 @more()
  br i1 %go, label %outer, label %late
early:
  br label %join
late:
  br label %join
join:
  ret i32 %v
}
