//! Where each field of a debug-info node stands in its record. What a field holds comes from [`NodeKind::fields`].
//!
//! LLVM only ever appends to these records, so a short one is from an older version and the rest takes its default.

use lapidary_ir::NodeKind;

/// One or more fields of a record. The numbers are positions in [`NodeKind::fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// A number as it is, or one more than the number of some metadata, with zero for none.
    Plain(usize),
    /// The number of some metadata, which is never absent.
    Present(usize),
    /// A size or offset: a number, unless the header has [`Layout::sizes_are_metadata`].
    Size(usize),
    /// One more than a number, or zero for none.
    Successor(usize),
    /// A number, or the given mark for none.
    Marked(usize, u64),
    /// Like `Plain`, but left out of the record if absent.
    Trailing(usize),
    /// Zero, where older versions had something.
    Unused,
    /// The first of two language fields, or the second with the top bit set.
    Language(usize, usize),
    /// The five pointer-authentication fields from this one on, packed by [`POINTER_AUTH_WIDTHS`].
    PointerAuth(usize),
    /// The width of the integer in this field.
    Width(usize),
    /// The words of that integer, to the end of the record.
    Words(usize),
    /// The count of words and the width of an integer, and then the words.
    Integer(usize),
    /// This field and all later ones, as metadata.
    List(usize),
    /// All fields, as numbers.
    Numbers,
}

pub(crate) const POINTER_AUTH_WIDTHS: [u32; 5] = [4, 1, 16, 1, 1];

/// The record of one kind of node. Its first field is a header, whose lowest bit says `distinct`.
pub(crate) struct Layout {
    pub kind: NodeKind,
    pub code: u32,
    /// The header bits that name the current version of the record.
    pub version: u64,
    /// The header bit that makes each [`Slot::Size`] metadata.
    pub sizes_are_metadata: u64,
    /// The boolean field that bit 1 of the header holds.
    pub header_flag: Option<usize>,
    pub slots: &'static [Slot],
}

macro_rules! layouts {
    (@slot $kind:ident $name:literal) => { layouts!(@slot $kind (Plain $name)) };
    (@slot $kind:ident ($slot:ident)) => { Slot::$slot };
    (@slot $kind:ident ($slot:ident $($name:literal)+ $(; $mark:expr)?)) => {
        Slot::$slot($(NodeKind::$kind.field_index($name).unwrap()),+ $(, $mark)?)
    };
    ($($kind:ident $code:literal $(version $version:literal)? $(sizes $sizes:literal)? $(flag $flag:literal)?
       [$($slot:tt)*])*) => {
        pub(crate) const LAYOUTS: &[Layout] = &[$(Layout {
            kind: NodeKind::$kind,
            code: $code,
            version: [$($version,)? 0][0],
            sizes_are_metadata: [$($sizes,)? 0][0],
            header_flag: [$(NodeKind::$kind.field_index($flag),)? None][0],
            slots: &[$(layouts!(@slot $kind $slot)),*],
        }),*];
    };
}

layouts! {
    Location 7 ["line" "column" (Present "scope") "inlinedAt" "isImplicitCode" "atomGroup" "atomRank"]
    Generic 12 ["tag" (Unused) "header" (List "operands")]
    Subrange 13 version 4 ["count" "lowerBound" "upperBound" "stride"]
    Enumerator 14 version 4 flag "isUnsigned" [(Width "value") "name" (Words "value")]
    BasicType 15 sizes 2 ["tag" "name" (Size "size") "align" "encoding" "flags" "num_extra_inhabitants" "dataSize"]
    File 16 ["filename" "directory" (Marked "checksumkind"; 0) "checksum" (Trailing "source")]
    DerivedType 17 sizes 2 [
        "tag" "name" "file" "line" "scope" "baseType" (Size "size") "align" (Size "offset") "flags" "extraData"
        (Successor "dwarfAddressSpace") "annotations" (PointerAuth "ptrAuthKey")
    ]
    CompositeType 18 version 2 sizes 4 [
        "tag" "name" "file" "line" "scope" "baseType" (Size "size") "align" (Size "offset") "flags" "elements"
        "runtimeLang" "vtableHolder" "templateParams" "identifier" "discriminator" "dataLocation" "associated"
        "allocated" "rank" "annotations" "num_extra_inhabitants" "specification" (Marked "enumKind"; u32::MAX as u64)
        "bitStride"
    ]
    SubroutineType 19 version 2 ["flags" "types" "cc"]
    CompileUnit 20 [
        (Language "language" "sourceLanguageName") "file" "producer" "isOptimized" "flags" "runtimeVersion"
        "splitDebugFilename" "emissionKind" "enums" "retainedTypes" (Unused) "globals" "imports" "dwoId" "macros"
        "splitDebugInlining" "debugInfoForProfiling" "nameTableKind" "rangesBaseAddress" "sysroot" "sdk"
        "sourceLanguageVersion"
    ]
    Subprogram 21 version 6 [
        "scope" "name" "linkageName" "file" "line" "type" "scopeLine" "containingType" "spFlags" "virtualIndex" "flags"
        "unit" "templateParams" "declaration" "retainedNodes" "thisAdjustment" "thrownTypes" "annotations"
        "targetFuncName" "keyInstructions"
    ]
    LexicalBlock 22 ["scope" "file" "line" "column"]
    LexicalBlockFile 23 ["scope" "file" "discriminator"]
    Namespace 24 flag "exportSymbols" ["scope" "name"]
    TemplateTypeParameter 25 ["name" "type" "defaulted"]
    TemplateValueParameter 26 ["tag" "name" "type" "defaulted" "value"]
    GlobalVariable 27 version 4 [
        "scope" "name" "linkageName" "file" "line" "type" "isLocal" "isDefinition" "declaration" "templateParams"
        "align" "annotations"
    ]
    LocalVariable 28 version 2 ["scope" "name" "file" "line" "type" "arg" "flags" "align" "annotations"]
    Expression 29 version 6 [(Numbers)]
    ObjCProperty 30 ["name" "file" "line" "setter" "getter" "attributes" "type"]
    ImportedEntity 31 ["tag" "scope" "entity" "line" "name" "file" "elements"]
    Module 32 ["file" "scope" "name" "configMacros" "includePath" "apinotes" "line" "isDecl"]
    Macro 33 ["type" "line" "name" "value"]
    MacroFile 34 ["type" "line" "file" "nodes"]
    GlobalVariableExpression 37 ["var" "expr"]
    Label 40 flag "isArtificial" ["scope" "name" "file" "line" "column" (Marked "coroSuspendIdx"; u64::MAX)]
    StringType 41 sizes 2 [
        "tag" "name" "stringLength" "stringLengthExpression" "stringLocationExpression" (Size "size") "align" "encoding"
    ]
    CommonBlock 44 ["scope" "declaration" "name" "file" "line"]
    GenericSubrange 45 ["count" "lowerBound" "upperBound" "stride"]
    AssignId 47 []
    SubrangeType 48 sizes 2 [
        "name" "file" "line" "scope" (Size "size") "align" "flags" "baseType" "lowerBound" "upperBound" "stride" "bias"
    ]
    FixedPointType 49 sizes 2 [
        "tag" "name" (Size "size") "align" "encoding" "flags" "kind" "factor" (Integer "numerator")
        (Integer "denominator")
    ]
}

/// A function's record of an instruction's location, which has no header.
pub(crate) const INSTRUCTION_LOCATION: Layout = Layout {
    code: crate::codes::inst::LOCATION,
    slots: &[
        layouts!(@slot Location "line"),
        layouts!(@slot Location "column"),
        layouts!(@slot Location "scope"),
        layouts!(@slot Location "inlinedAt"),
        layouts!(@slot Location "isImplicitCode"),
        layouts!(@slot Location "atomGroup"),
        layouts!(@slot Location "atomRank"),
    ],
    ..LAYOUTS[0]
};

const BY_CODE_AND_KIND: [[Option<&Layout>; 64]; 2] = {
    let (mut tables, mut index) = ([[None; 64]; 2], 0);
    while index < LAYOUTS.len() {
        let layout = &LAYOUTS[index];
        tables[0][layout.code as usize] = Some(layout);
        tables[1][layout.kind as usize] = Some(layout);
        index += 1;
    }
    tables
};

impl Layout {
    pub(crate) fn of_code(code: u32) -> Option<&'static Layout> {
        *BY_CODE_AND_KIND[0].get(code as usize)?
    }

    /// Every kind but the tuple has one.
    pub(crate) fn of_kind(kind: NodeKind) -> Option<&'static Layout> {
        BY_CODE_AND_KIND[1][kind as usize]
    }
}

/// Whether a [`Slot::Plain`] of this class holds a number rather than metadata.
#[inline]
pub(crate) fn is_number(class: lapidary_ir::debug_info::FieldClass) -> bool {
    use lapidary_ir::debug_info::FieldClass::*;
    matches!(class, Unsigned(_) | Signed(_) | Bool | Enum(_) | Flags(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_of_every_node_has_a_place() {
        for &kind in &NodeKind::ALL[1..] {
            let layout = Layout::of_kind(kind).unwrap();
            let mut placed: Vec<usize> = layout.header_flag.into_iter().collect();
            for &slot in layout.slots {
                use Slot::*;
                match slot {
                    Plain(at)
                    | Present(at)
                    | Size(at)
                    | Successor(at)
                    | Marked(at, _)
                    | Trailing(at)
                    | Words(at)
                    | Integer(at)
                    | List(at) => placed.push(at),
                    Language(first, second) => placed.extend([first, second]),
                    PointerAuth(first) => placed.extend(first..first + POINTER_AUTH_WIDTHS.len()),
                    Unused | Width(_) | Numbers => {}
                }
            }
            placed.sort_unstable();
            assert_eq!(placed, (0..kind.fields().len()).collect::<Vec<_>>(), "{kind:?}");
        }
    }
}
