; RUN: -passes=deadarghaX0r
; External functions and declarations are rewritten too; intrinsics are not.
declare i32 @declared(i32)
declare void @llvm.assume(i1)

define i32 @visible(i32 %dead, i1 %live) {
  call i32 @declared(i32 %dead)
  call void @llvm.assume(i1 %live)
  ret i32 0
}
