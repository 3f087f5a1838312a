; RUN: -passes=verify
@type = external constant ptr
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)

define void @landing() personality ptr @__gxx_personality_v0 {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @type filter [1 x ptr] [ptr @type]
  resume { ptr, i32 } %caught
done:
  ret void
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr @type, i32 0, ptr null]
  call void @may_throw() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
