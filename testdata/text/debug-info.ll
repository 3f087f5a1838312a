; RUN: -passes=verify
@g = global i32 0, !dbg !20

define void @f(i32 %x, i32 %y) !dbg !4 {
  %slot = alloca i32, !DIAssignID !30
    #dbg_assign(i1 poison, !7, !DIExpression(), !30, ptr %slot, !DIExpression(), !9)
    #dbg_value(!DIArgList(i32 %x, i32 %later), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
    #dbg_label(!10, !9)
  %later = add i32 %y, 1, !dbg !DILocation(line: 4, scope: !11, isImplicitCode: true)
  ret void, !dbg !9
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug, globals: !{!20},
                             retainedTypes: !{!12, !13, !14, !15, !16}, imports: !{!17}, macros: !{!18})
!1 = !DIFile(filename: "a.cpp", directory: "/", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(encoding: DW_ATE_signed, size: 32, name: "int")
!4 = distinct !DISubprogram(name: "f", scope: !5, file: !1, line: 1, type: !DISubroutineType(types: !{null, !3, !3}),
                            flags: DIFlagPrototyped | DIFlagNoReturn, spFlags: DISPFlagDefinition, unit: !0,
                            templateParams: !{!DITemplateTypeParameter(type: !3), !DITemplateValueParameter(value: i8 1)})
!5 = !DINamespace(name: "n", scope: !DIModule(scope: null, name: "m"), exportSymbols: true)
!6 = !DIBasicType(name: "int", size: 32, encoding: 5)
!7 = !DILocalVariable(name: "slot", scope: !4, type: !3)
!8 = !DILocalVariable(name: "sum", arg: 1, scope: !4, type: !6)
!9 = !DILocation(line: 2, column: 3, scope: !4)
!10 = !DILabel(scope: !4, name: "here", file: !1, line: 3)
!11 = !DILexicalBlockFile(scope: !DILexicalBlock(scope: !4, file: !1, line: 4), file: !1, discriminator: 2)
!12 = !DICompositeType(tag: DW_TAG_enumeration_type, identifier: "E", elements: !{
        !DIEnumerator(name: "low", value: -170141183460469231731687303715884105728),
        !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)})
!13 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{
        !DISubrange(count: 4, lowerBound: -1), !DIGenericSubrange(count: 2, lowerBound: 0, stride: 4)})
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!15 = !DIStringType(name: "character", size: 80)
!16 = !DIFixedPointType(name: "fixed", size: 16, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!17 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !5)
!18 = !DIMacroFile(file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, name: "A", value: "1")})
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "g", scope: !DICommonBlock(scope: !4, name: "c"), type: !3)
!30 = distinct !DIAssignID()
