; RUN: -passes=verify
declare b8 @f()
