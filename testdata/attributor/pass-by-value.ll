; RUN: -passes=attributor
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@input = global i32 3

define internal i32 @sum(ptr %pair) noinline {
  %a = load i32, ptr %pair
  %field = getelementptr i32, ptr %pair, i64 1
  %b = load i32, ptr %field
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @changes_its_copy(ptr byval(i32) align 4 %copy, i1 %c) noinline {
entry:
  br i1 %c, label %change, label %end
change:
  store i32 1, ptr %copy
  br label %end
end:
  %v = load i32, ptr %copy
  ret i32 %v
}

; The other parameter may change what %p points at before it is read.
define internal i32 @reads_after_write(ptr %p, ptr %q) noinline {
  store i32 9, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @main() {
  %pair = alloca [2 x i32], align 4
  %three = load volatile i32, ptr @input
  %field = getelementptr i32, ptr %pair, i64 1
  store i32 %three, ptr %pair
  store i32 %three, ptr %field
  %c = icmp eq i32 %three, 3
  %one = call i32 @changes_its_copy(ptr byval(i32) align 4 %pair, i1 %c)
  %six = call i32 @sum(ptr %pair)
  %nine = call i32 @reads_after_write(ptr %pair, ptr %pair)
  %seven = add i32 %one, %six
  %sixteen = add i32 %seven, %nine
  %status = sub i32 %sixteen, 16
  ret i32 %status
}
