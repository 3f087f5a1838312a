; RUN: -passes=print-callgraph -disable-output
; Direct, indirect and called-back calls. Only what escapes or is visible is called from outside.
@table = global ptr @stored

declare !callback !0 void @broker(ptr, ptr)
declare void @leaf() nocallback

define internal void @called_back(ptr %data) {
  ret void
}

define internal void @stored() {
  call void @stored()
  ret void
}

define void @entry(ptr %unknown) {
  call void @leaf()
  call void %unknown()
  call void @broker(ptr @called_back, ptr null)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i1 false}
