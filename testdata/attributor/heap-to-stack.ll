; RUN: -passes=attributor
target triple = "x86_64-unknown-linux-gnu"

declare noalias ptr @malloc(i64)
declare noalias ptr @calloc(i64, i64)
declare void @free(ptr)
declare void @borrows(ptr nofree captures(none))
declare void @may_free(ptr captures(none))
declare void @may_keep(ptr nofree)

define void @moves() {
  %plain = call ptr @malloc(i64 8)
  %zeroed = call ptr @calloc(i64 2, i64 4)
  tail call void @borrows(ptr %plain)
  tail call void @borrows(ptr %zeroed)
  call void @free(ptr %plain)
  ret void
}

define ptr @stays(i64 %size, i1 %c) {
entry:
  %large = call ptr @malloc(i64 4096)
  call void @borrows(ptr %large)
  %variable = call ptr @malloc(i64 %size)
  call void @borrows(ptr %variable)
  %freed_elsewhere = call ptr @malloc(i64 8)
  call void @may_free(ptr %freed_elsewhere)
  %kept = call ptr @malloc(i64 8)
  call void @may_keep(ptr %kept)
  %first = call ptr @malloc(i64 8)
  %either = select i1 %c, ptr %first, ptr %large
  call void @free(ptr %either)
  %returned = call ptr @malloc(i64 8)
  br label %loop
loop:
  %each_time = call ptr @malloc(i64 8)
  call void @borrows(ptr %each_time)
  br i1 %c, label %loop, label %end
end:
  ret ptr %returned
}
