; RUN: -passes=verify
@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 2)
