; RUN: -passes=verify
@g = external global i8388609
