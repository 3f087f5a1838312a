; RUN: -passes=attributor
; Facts pass through a broker, but for those that need the call to be under way.
declare !callback !0 void @spawn(ptr, i32, ptr)
declare void @use(i32, i32, ptr captures(none))

define internal void @task(i32 %chosen_by_broker, i32 %passed, ptr %data) {
  call void @use(i32 %chosen_by_broker, i32 %passed, ptr %data)
  ret void
}

define void @start() {
  %data = alloca i64, align 8
  call void @spawn(ptr @task, i32 7, ptr %data)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 -1, i64 1, i64 2, i1 false}
