; RUN: -passes=attributor
; Values pass through memory whose accesses are all in sight, and only through that.
@never_written = internal global i32 7
@never_read = internal global i32 0
@counter = internal global i32 0
@slot = global ptr null
@input = global i32 1

define internal i32 @second(ptr %pair) {
  %field = getelementptr i32, ptr %pair, i64 1
  %v = load i32, ptr %field
  ret i32 %v
}

define internal void @bump(ptr %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}

define void @overwrites_slot() noinline {
  %p = load volatile ptr, ptr @slot
  store i32 5, ptr %p
  ret void
}

define i32 @forwarded(i32 %x) {
  %copy = alloca i32
  %pair = alloca [2 x i32]
  store i32 %x, ptr %copy
  store i32 %x, ptr %pair
  store i32 %x, ptr @never_read
  %field = getelementptr i32, ptr %pair, i64 1
  store i32 2, ptr %field
  %two = call i32 @second(ptr %pair)
  %seven = load i32, ptr @never_written
  %nine = add i32 %two, %seven
  %again = load i32, ptr %copy
  %sum = add i32 %again, %nine
  ret i32 %sum
}

define i32 @written_by_others(i32 %x) {
  %passed = alloca i32
  %escaped = alloca i32
  store i32 %x, ptr %passed
  store i32 %x, ptr %escaped
  store i32 %x, ptr @counter
  store volatile ptr %escaped, ptr @slot
  call void @bump(ptr %passed)
  call void @bump(ptr @counter)
  call void @overwrites_slot()
  %a = load i32, ptr %passed
  %b = load i32, ptr %escaped
  %c = load i32, ptr @counter
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

; The load sees the value of the iteration before.
define i32 @lags(i32 %n) {
entry:
  %last = alloca i32
  store i32 0, ptr %last
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %previous = load i32, ptr %last
  store i32 %i, ptr %last
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %end
end:
  ret i32 %previous
}

define i32 @main() {
  %one = load volatile i32, ptr @input
  %ten = call i32 @forwarded(i32 %one)
  %nine = call i32 @written_by_others(i32 %one)
  %also_nine = call i32 @lags(i32 %ten)
  %sum = add i32 %nine, %also_nine
  %status = sub i32 %sum, 18
  ret i32 %status
}
