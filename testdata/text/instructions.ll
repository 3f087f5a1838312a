; RUN: -passes=verify
declare i32 @variadic(ptr, ...)

define i32 @compute(i32 %a, <2 x float> %v, { i8, [2 x i16] } %pair, ptr %p) {
  %sum = add nuw nsw i32 %a, %a
  %1 = lshr exact i32 %sum, 1
  %10 = or disjoint i32 %1, 1
  trunc nuw i32 %10 to i8
  %wide = zext nneg i8 %11 to i64
  %less = icmp samesign ult i32 %a, 7
  %negated = fneg nnan ninf <2 x float> %v
  %ordered = fcmp fast ord <2 x float> %v, %negated
  %chosen = select nsz <2 x i1> %ordered, <2 x float> %v, <2 x float> %negated
  %lane = extractelement <2 x float> %chosen, i64 %wide
  %changed = insertelement <2 x float> %v, float %lane, i32 0
  %mixed = shufflevector <2 x float> %v, <2 x float> %changed, <3 x i32> <i32 3, i32 poison, i32 0>
  %member = extractvalue { i8, [2 x i16] } %pair, 1, 0
  %again = insertvalue { i8, [2 x i16] } %pair, i16 %member, 1, 1, !note !{}
  %frozen = freeze i32 %a
  %next = va_arg ptr %p, i32
  switch i32 %a, label %loop [ i32 1, label %done i32 -1, label %done ]
loop:
  %i = phi i32 [ 0, %0 ], [ %later, %loop ]
  %later = notail call i32 (ptr, ...) @variadic(ptr nonnull %p, i32 %i) nounwind [ "deopt"(i32 %a), "other"() ]
  br i1 %less, label %loop, label %done
done:
  ret i32 %sum
  uselistorder i32 %sum, { 1, 0 }
}

define void @memory(ptr %p, <2 x i64> %offsets) {
  %slot = alloca i32, i64 4, align 16
  %many = getelementptr nusw [4 x i8], ptr %p, <2 x i64> %offsets, i32 1
  %plain = load volatile i16, ptr %p
  %atomic = load atomic i32, ptr %slot syncscope("singlethread") acquire, align 4
  store atomic i32 %atomic, ptr %p release, align 4
  %swapped = cmpxchg weak volatile ptr %p, ptr null, ptr %slot acq_rel monotonic
  %old = atomicrmw usub_sat ptr %p, i64 1 seq_cst
  fence syncscope("agent") seq_cst
  callbr void asm sideeffect inteldialect "jmp $0", "!i"() to label %fall [label %taken]
fall:
  ret void
taken:
  unreachable
}

define i32 @forward(ptr %p, ...) {
  %r = musttail call i32 (ptr, ...) @variadic(ptr %p, ...)
  ret i32 %r
}
