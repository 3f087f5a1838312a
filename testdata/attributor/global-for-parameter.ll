; RUN: -passes=attributor<values>
; A parameter that becomes a global is no longer argument memory. The address of a thread-local does not move.
@total = global i32 0
@mine = thread_local global i32 0

define internal void @clear(ptr %p) memory(argmem: write) {
  store i32 0, ptr %p
  ret void
}

define internal void @clear_mine(ptr %p) memory(argmem: write) {
  store i32 0, ptr %p
  ret void
}

define void @caller() {
  call void @clear(ptr @total) memory(argmem: write)
  call void @clear_mine(ptr @mine)
  ret void
}
