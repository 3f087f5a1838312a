; RUN: -passes=verify
target datalayout = "e-A5"

%0 = type { i8 }
%list = type { ptr, %0 }
%"odd name" = type <{ i1, i200 }>
%lanes = type <4 x i32>
%hidden = type opaque

@numbers = global { i1, i8, i32, i128, i7 } { i1 true, i8 255, i32 u0xFF, i128 -170141183460469231731687303715884105728, i7 s0x7F }
@floats = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } {
  half 1.5, bfloat 0xR7FC1, float 0x7FF4000000000000, double -0.0, x86_fp80 0xK3FFF8000000000000000,
  fp128 0xL00000000000000003FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@text = constant [5 x i8] c"a\22\\\FF\00"
@bytes = constant [2 x i8] [i8 1, i8 2]
@cycle = global %list { ptr @cycle, %0 undef }
@packed = global %"odd name" <{ i1 false, i200 1 }>
@vectors = global [3 x %lanes] [%lanes splat (i32 7), %lanes <i32 1, i32 1, i32 1, i32 1>, %lanes zeroinitializer]
@far = external addrspace(3) global %hidden
@near = global ptr addrspacecast (ptr addrspace(3) @far to ptr)
@inside = global ptr getelementptr inbounds nuw inrange(-8, 8) (%list, ptr @cycle, i64 0, i32 1)
@itself = global ptr getelementptr (%list, ptr @cycle, i64 0, i32 0)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoaddr (ptr @bytes to i64)) to i32)
@signed = global ptr ptrauth (ptr @jump, i32 2, i64 1234, ptr @signed)
@places = global [4 x ptr] [ptr blockaddress(@jump, %7), ptr blockaddress(@jump, %out), ptr dso_local_equivalent @jump, ptr no_cfi @jump]

declare target("spirv.Image", float, 1, 0) @exotic(<vscale x 2 x i64>, ptr addrspace("A"))

define <vscale x 2 x i64> @jump(ptr %to) {
  indirectbr ptr %to, [label %7, label %out]
7:
  ret <vscale x 2 x i64> splat (i64 1)
out:
  ret <vscale x 2 x i64> poison
}
