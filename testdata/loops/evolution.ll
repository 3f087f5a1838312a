; RUN: -passes=print<scalar-evolution> -disable-output
; Recurrences, extensions and trip counts.

define void @triangle(ptr %m, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %rows, label %exit
rows:
  %i = phi i32 [ 0, %entry ], [ %i.next, %rows.latch ]
  %before = phi i32 [ 0, %entry ], [ %before.next, %rows.latch ]
  %row = mul nsw i32 %i, %n
  br label %columns
columns:
  %j = phi i32 [ 0, %rows ], [ %j.next, %columns ]
  %index = add nsw i32 %row, %j
  %at = getelementptr double, ptr %m, i32 %index
  %j.next = add nsw i32 %j, 1
  %more = icmp slt i32 %j, %i
  br i1 %more, label %columns, label %rows.latch
rows.latch:
  %i.next = add nsw i32 %i, 1
  %before.next = add i32 %before, %i.next
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %rows, label %exit
exit:
  ret void
}

; The byte wraps, so its extension is no recurrence; 7 * 183 is 1 modulo 256.
define void @wraps() {
entry:
  br label %loop
loop:
  %byte = phi i8 [ 0, %entry ], [ %byte.next, %loop ]
  %wide = zext i8 %byte to i64
  %byte.next = add i8 %byte, 7
  %done = icmp eq i8 %byte, 1
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The first loop may step over its limit, and the second has none if %m is the largest number.
define void @unbounded(i32 %n, i32 %m) {
entry:
  br label %even
even:
  %i = phi i32 [ 0, %entry ], [ %i.next, %even ]
  %i.next = add i32 %i, 2
  %hit = icmp eq i32 %i.next, %n
  br i1 %hit, label %inclusive, label %even
inclusive:
  %j = phi i32 [ 0, %even ], [ %j.next, %inclusive ]
  %j.next = add i32 %j, 1
  %more = icmp ule i32 %j.next, %m
  br i1 %more, label %inclusive, label %exit
exit:
  ret void
}

define void @bounded(ptr %p, ptr %end, i64 %bits) {
entry:
  br label %walk
walk:
  %at = phi ptr [ %p, %entry ], [ %at.next, %walk ]
  %at.next = getelementptr inbounds i32, ptr %at, i64 1
  %more = icmp ult ptr %at.next, %end
  br i1 %more, label %walk, label %shift
shift:
  %left = phi i64 [ %bits, %walk ], [ %left.next, %shift ]
  %left.next = lshr i64 %left, 7
  %done = icmp eq i64 %left.next, 0
  br i1 %done, label %exit, label %shift
exit:
  ret void
}
