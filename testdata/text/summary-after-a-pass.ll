; RUN: -passes=dce
; A pass may outdate the summary, so it is dropped.
define void @f() {
  ret void
}

^0 = module: (path: "a.o", hash: (1, 2, 3, 4, 5))
^1 = gv: (name: "f", summaries: (function: (module: ^0, flags: (linkage: external, live: 1), insts: 1, params: ((param: 0, offset: [-1, 5])), refs: (readonly ^2))))
^2 = gv: (guid: 18446744073709551615)
^3 = blockcount: 1
