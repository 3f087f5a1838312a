; RUN: -passes=attributor
; Constants and small sets flow through parameters, results and recursion; what they rule out is deleted.
declare void @abort() noreturn

@input = global i32 3

define internal i32 @count_down(i32 %n, i32 %step) {
  %done = icmp sle i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, %step
  %inner = call i32 @count_down(i32 %less, i32 %step)
  store volatile i32 %less, ptr @input
  ret i32 %inner
end:
  ret i32 %step
}

define internal i32 @dispatch(i32 %kind) {
  switch i32 %kind, label %bad [
    i32 1, label %one
    i32 2, label %bad
    i32 4, label %four
  ]
one:
  ret i32 10
four:
  ret i32 40
bad:
  call void @only_from_dead_code()
  unreachable
}

define internal void @only_from_dead_code() {
  call void @abort()
  unreachable
}

define i32 @main() {
  %n = load volatile i32, ptr @input
  %one = call i32 @count_down(i32 %n, i32 1)
  %a = call i32 @dispatch(i32 %one)
  %b = call i32 @dispatch(i32 4)
  %never = icmp eq i32 %a, 25
  %sum = add i32 %a, %b
  %wrong = icmp ne i32 %sum, 50
  %bad = or i1 %never, %wrong
  %status = zext i1 %bad to i32
  ret i32 %status
}
