; RUN: -passes=verify
define void @f() {
entry:
  call void @f()
exit:
  ret void
}
