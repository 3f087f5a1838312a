; RUN: -passes=attributor-light
; Each function is named for the one thing that it does.
@shared = global i32 0

declare void @unknown()
declare void @free(ptr)
declare void @abort() noreturn nounwind
declare i32 @__gxx_personality_v0(...)

define i32 @nothing(i32 %x) {
  ret i32 %x
}

define i32 @reads_global() {
  %v = load i32, ptr @shared
  ret i32 %v
}

define void @writes_argument_through_callee(ptr %p) {
  call void @writes_argument(ptr %p)
  ret void
}

define void @writes_argument(ptr writable dereferenceable(4) %p) {
  store i32 0, ptr %p
  ret void
}

define void @writes_local_through_callee() {
  %local = alloca i32
  call void @writes_argument(ptr %local)
  ret void
}

define void @releases(ptr %p) {
  store atomic i32 1, ptr %p release, align 4
  ret void
}

define i32 @reads_volatile(ptr %p) {
  %v = load volatile i32, ptr %p
  ret i32 %v
}

define void @frees(ptr %p) {
  call void @free(ptr %p)
  ret void
}

define void @aborts_through_callee() {
  call void @aborts()
  ret void
}

define void @aborts() {
  call void @abort()
  ret void
}

define void @catches_all() personality ptr @__gxx_personality_v0 {
  invoke void @unknown() to label %end unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  ret void
}

define void @cleans_up() personality ptr @__gxx_personality_v0 {
  invoke void @unknown() to label %end unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %end
end:
  ret void
}

define linkonce_odr void @may_be_another_copy() {
  ret void
}

define void @calls_another_copy() {
  call void @may_be_another_copy()
  ret void
}

define void @not_to_be_optimized() noinline optnone {
  ret void
}
