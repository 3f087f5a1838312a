; RUN: -passes=loop-reduce
; An address holds an index or an offset, not both, and can step its own pointer.
target triple = "aarch64-unknown-linux-gnu"

define void @differences(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %here = getelementptr i32, ptr %p, i64 %i
  %ahead = getelementptr i32, ptr %here, i64 2
  %a = load i32, ptr %here
  %b = load i32, ptr %ahead
  %d = sub i32 %b, %a
  store i32 %d, ptr %here
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
