; RUN: -passes=verify
; A global, a node, a header and an instruction are each shown in the source.

@counter = common global i32 1

define void @header() optnone {
  ret void
}

define i32 @instruction(ptr %p) {
  %value = load i32, ptr %p, !range !{i32 4, i32 4}
  ret i32 %value
}

!llvm.ident = !{!0}

!0 = !{i32 7}
