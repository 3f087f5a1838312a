; RUN: -passes=deadargelim
; A signature that must stay gets poison for what it ignores, unless the value means something by itself.
@taken = global ptr @address_taken

define void @visible(ptr noundef dereferenceable(4) %ignored) {
  ret void
}

define internal void @address_taken(i32 noundef %ignored) {
  ret void
}

define linkonce_odr void @another_copy_may_read(i32 %x) {
  ret void
}

define weak void @interposable(i32 %x) {
  ret void
}

define void @special(ptr sret(i32) %result, ptr byval(i32) %copied, ptr swifterror %error) {
  ret void
}

define i32 @returns_it(i32 returned %zero) {
  ret i32 0
}

define ptr @allocates(i64 %size) allocsize(0) {
  ret ptr null
}

; Its parameter only feeds one that gets poison, so it goes in the same run.
define internal void @forwards(ptr %p) {
  call void @visible(ptr noundef %p)
  ret void
}

define void @caller(ptr %p, i32 %x, ptr swifterror %error) {
  call void @forwards(ptr %p)
  call void @address_taken(i32 noundef %x)
  call void @another_copy_may_read(i32 %x)
  call void @interposable(i32 %x)
  call void @special(ptr sret(i32) %p, ptr byval(i32) %p, ptr swifterror %error)
  call i32 @returns_it(i32 0)
  call ptr @allocates(i64 4)
  ret void
}
