; RUN: -passes=attributor-light<nonnull;noundef;align;dereferenceable;range;nofpclass;returned;copies;nounwind;willreturn;nofree;nosync;memory>
@table = global [4 x i64] zeroinitializer, align 16

declare void @unknown()
declare float @llvm.fabs.f32(float)

; What all callers pass. An undef argument is in no range.
define internal void @told(ptr %p, i32 %small, i32 %sometimes_undef, float %x) {
  call void @unknown()
  ret void
}

define void @tells(float %x, i1 %c) {
entry:
  %local = alloca [2 x i64], align 8
  %magnitude = call float @llvm.fabs.f32(float %x)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %maybe = phi i32 [ undef, %entry ], [ 1, %then ]
  call void @told(ptr %local, i32 1, i32 %maybe, float %magnitude)
  call void @told(ptr getelementptr inbounds (i8, ptr @table, i64 8), i32 5, i32 2, float 1.0)
  ret void
}

; `nonnull` makes the null poison, which `noundef` would make undefined.
define internal void @poisoned_by_its_attribute(ptr nonnull %p) {
  call void @unknown()
  ret void
}

define void @passes_null() {
  call void @poisoned_by_its_attribute(ptr null)
  ret void
}

; What every path does. %one_path is not read on the other.
define i64 @reads(ptr %both_paths, ptr %one_path, i1 %c) {
  br i1 %c, label %left, label %right
left:
  %field = getelementptr inbounds i8, ptr %both_paths, i64 8
  %a = load i64, ptr %field, align 8
  ret i64 %a
right:
  %b = load i32, ptr %both_paths, align 4
  %d = load i64, ptr %one_path, align 8
  ret i64 %d
}

define i64 @reads_through_callee(ptr %p, i1 %c) {
  %v = call i64 @reads(ptr %p, ptr null, i1 %c)
  ret i64 %v
}

define i64 @may_exit_first(ptr %p) {
  call void @unknown()
  %v = load i64, ptr %p
  ret i64 %v
}

; The memory may be gone before the call ends.
define i64 @may_free_after(ptr %p) {
  %v = load i64, ptr %p, align 8
  call void @unknown()
  ret i64 %v
}

; Neither function uses the pointer, so it is not `nonnull` on the strength of the other.
define void @ping(ptr %p) {
  call void @pong(ptr %p)
  ret void
}

define internal void @pong(ptr %p) {
  call void @ping(ptr %p)
  ret void
}

define ptr @returns_global(i1 noundef %c) {
  %p = select i1 %c, ptr @table, ptr getelementptr inbounds (i8, ptr @table, i64 16)
  ret ptr %p
}

define ptr @returns_dead_local() {
  %local = alloca i32, align 4
  ret ptr %local
}

define i32 @returns_its_argument(i32 %other, i32 %x) {
  %stop = icmp eq i32 %other, 0
  br i1 %stop, label %end, label %more
more:
  %inner = call i32 @returns_its_argument(i32 0, i32 %x)
  ret i32 %inner
end:
  ret i32 %x
}
