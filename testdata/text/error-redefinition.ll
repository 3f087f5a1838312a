; RUN: -passes=verify
declare void @f()

@f = global i8 0
