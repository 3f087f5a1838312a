; RUN: -passes=loop-reduce
; With few registers and no indexed addresses, each address steps from the one before.
target triple = "riscv64-unknown-linux-gnu"

define void @unrolled(ptr noundef %p, i64 noundef %stride, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %o0 = mul i64 %i, %stride
  %p0 = getelementptr i8, ptr %p, i64 %o0
  store i8 0, ptr %p0
  %i1 = add i64 %i, 1
  %o1 = mul i64 %i1, %stride
  %p1 = getelementptr i8, ptr %p, i64 %o1
  store i8 1, ptr %p1
  %i2 = add i64 %i, 2
  %o2 = mul i64 %i2, %stride
  %p2 = getelementptr i8, ptr %p, i64 %o2
  store i8 2, ptr %p2
  %i3 = add i64 %i, 3
  %o3 = mul i64 %i3, %stride
  %p3 = getelementptr i8, ptr %p, i64 %o3
  store i8 3, ptr %p3
  %i4 = add i64 %i, 4
  %o4 = mul i64 %i4, %stride
  %p4 = getelementptr i8, ptr %p, i64 %o4
  store i8 4, ptr %p4
  %i5 = add i64 %i, 5
  %o5 = mul i64 %i5, %stride
  %p5 = getelementptr i8, ptr %p, i64 %o5
  store i8 5, ptr %p5
  %i6 = add i64 %i, 6
  %o6 = mul i64 %i6, %stride
  %p6 = getelementptr i8, ptr %p, i64 %o6
  store i8 6, ptr %p6
  %i7 = add i64 %i, 7
  %o7 = mul i64 %i7, %stride
  %p7 = getelementptr i8, ptr %p, i64 %o7
  store i8 7, ptr %p7
  %i.next = add i64 %i, 8
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
