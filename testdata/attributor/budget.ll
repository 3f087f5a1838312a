; RUN: -passes=attributor-light<nounwind;max-updates=2>
; The budget ends before the cycle is found to throw, and all that assumed otherwise falls back.
declare void @throws()

define void @first() {
  call void @second()
  ret void
}

define void @second() {
  call void @first()
  call void @third()
  ret void
}

define void @third() {
  call void @throws()
  ret void
}

define void @needs_no_update() {
  ret void
}
