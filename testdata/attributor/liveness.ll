; RUN: -passes=attributor
declare void @effect()
declare void @exit(i32) noreturn
declare i32 @__gxx_personality_v0(...)
declare i32 @__C_specific_handler(...)

@llvm.used = appending global [1 x ptr] [ptr @kept_by_used], section "llvm.metadata"
@alias = alias void (), ptr @kept_by_alias

define internal void @kept_by_used() {
  ret void
}

define internal void @kept_by_alias() {
  ret void
}

define internal void @dead_ping() {
  call void @dead_pong()
  ret void
}

define internal void @dead_pong() {
  call void @dead_ping()
  ret void
}

define void @leaves() {
  call void @exit(i32 1)
  ret void
}

define void @after_noreturn() {
  call void @leaves()
  call void @effect()
  ret void
}

define void @undefined(i1 %c) {
  br i1 %c, label %null, label %volatile
null:
  store i32 0, ptr null
  call void @effect()
  ret void
volatile:
  store volatile i32 0, ptr null
  ret void
}

define void @null_is_an_address() null_pointer_is_valid {
  store i32 0, ptr null
  ret void
}

define void @stores(ptr %p) {
  store i32 0, ptr %p
  ret void
}

define i32 @never_unwinds(ptr %p) personality ptr @__gxx_personality_v0 {
entry:
  invoke void @stores(ptr %p) to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 1, %pad ]
  ret i32 %result
}

define void @catches_faults(ptr %p) personality ptr @__C_specific_handler {
  invoke void @stores(ptr %p) to label %end unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %end
end:
  ret void
}

define i32 @spins(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %end
end:
  ret i32 1
}

define i32 @pure(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

; Only a call that is certain to end may go.
define void @unused_results(i1 %c, i32 %x) {
  %a = call i32 @spins(i1 %c)
  %b = call i32 @pure(i32 %x)
  ret void
}

define internal i32 @constant() {
  ret i32 1
}

define i32 @must_tail() {
  %one = musttail call i32 @constant()
  ret i32 %one
}
