; RUN: -passes=attributor-light<willreturn;mustprogress;norecurse;memory>
; `willreturn` never rests on itself, and `mustprogress` says nothing of callees.
define void @counts(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @chases(ptr %first) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @chases_and_must_progress(ptr %first) mustprogress {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @must_progress_but_its_callee_need_not(ptr %first) mustprogress {
  call void @chases(ptr %first)
  ret void
}

define void @recurs(i1 %again) {
  br i1 %again, label %more, label %end
more:
  call void @recurs(i1 %again)
  br label %end
end:
  ret void
}

declare void @unknown()

define void @may_be_called_back() {
  call void @unknown()
  ret void
}

define internal void @out_of_reach_of_unknown_code() {
  call void @unknown()
  ret void
}

define void @top() norecurse {
  call void @out_of_reach_of_unknown_code()
  ret void
}
