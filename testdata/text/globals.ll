; RUN: -passes=verify
source_filename = "a \22file\22.c"
target triple = "aarch64-unknown-linux-gnu"
module asm "first"
module asm "second"

$group = comdat largest
$own = comdat any

@0 = private unnamed_addr constant i8 0
@5 = internal thread_local(initialexec) global ptr @0, section "s", partition "p", align 16, !note !0
@own = linkonce_odr hidden local_unnamed_addr global i8 1, comdat, code_model "large", no_sanitize_address #0
@shared = weak dso_local externally_initialized global i8 2, comdat($group)
@imported = external dllimport global i8
@"with space" = common global i8 0
@other = protected alias i8, getelementptr (i8, ptr @shared, i64 1)
@chosen = ifunc void (), ptr @resolver

define internal ptr @resolver() prefix i8 1 prologue { i8 } { i8 2 } {
  ret ptr @6
}

declare !note !0 extern_weak void @6()

declare cc 200 noundef range(i8 -3, 9) i8 @attributes(ptr byval({ i8 }) align 4, ptr dereferenceable(8) captures(address, ret: provenance) initializes((0, 4), (6, 8)), float nofpclass(nan ninf), i32 inreg "key"="value", ...)

define fastcc noalias ptr @allocate(i64, i64) unnamed_addr allocsize(0, 1) allockind("alloc,zeroed") vscale_range(1, 16) #1 section "t" align 32 gc "shadow-stack" {
  ret ptr null
}

attributes #0 = { "bss-section"="b" }
attributes #1 = { alignstack=16 uwtable(sync) memory(read, argmem: readwrite) "frame-pointer"="all" }

!named = !{!0}
!\30odd\20name = !{!1}
!named = !{!1}
!0 = !{ptr @own, null, !"text", !{i8 1}}
!1 = distinct !{!1}
