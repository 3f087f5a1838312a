//! Every kind of node, with its fields in printing order and its operands in LLVM's storage order.

use super::dwarf::{DW_MACINFO_start_file, DW_TAG_base_type, DW_TAG_string_type, DW_TAG_template_value_parameter};
use super::field::{Field, FieldClass, Shown, Vocabulary, position};

const fn node(name: &'static str) -> Field {
    Field::new(name, FieldClass::Node)
}
const fn string(name: &'static str) -> Field {
    Field::new(name, FieldClass::String)
}
const fn unsigned(name: &'static str, bits: u32) -> Field {
    Field::new(name, FieldClass::Unsigned(u64::MAX >> (64 - bits)))
}
const fn boolean(name: &'static str) -> Field {
    Field::new(name, FieldClass::Bool)
}
const fn named(name: &'static str, vocabulary: Vocabulary) -> Field {
    Field::new(name, FieldClass::Enum(vocabulary))
}

const NAME: Field = string("name");
const FILE: Field = node("file");
const LINE: Field = unsigned("line", 32);
const COLUMN: Field = unsigned("column", 16);
const SCOPE: Field = node("scope");
const LOCAL_SCOPE: Field = SCOPE.required().non_null();
const TYPE: Field = node("type");
const TAG: Field = named("tag", Vocabulary::Tag);
const SIZE: Field = Field::new("size", FieldClass::UnsignedOrNode);
const OFFSET: Field = Field::new("offset", FieldClass::UnsignedOrNode);
const ALIGN: Field = unsigned("align", 32);
const ENCODING: Field = named("encoding", Vocabulary::Encoding);
const FLAGS: Field = Field::new("flags", FieldClass::Flags(Vocabulary::Flag));
const ANNOTATIONS: Field = node("annotations");
const EXTRA_INHABITANTS: Field = unsigned("num_extra_inhabitants", 32);

macro_rules! node_kinds {
    ($($kind:ident $name:literal [$($field:expr),* $(,)?] [$($operand:literal)*])*) => {
        /// The kind of a metadata node: a plain tuple, or one of the specialized debug-info nodes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum NodeKind {
            /// `!{...}`
            Tuple,
            $(#[doc = concat!("`!", $name, "(...)`")] $kind,)*
        }

        impl NodeKind {
            /// Every kind, in the order of their discriminants.
            pub const ALL: &[Self] = &[Self::Tuple, $(Self::$kind,)*];

            /// What stands between `!` and the opening bracket in the text form.
            pub const fn name(self) -> &'static str {
                match self {
                    Self::Tuple => "",
                    $(Self::$kind => $name,)*
                }
            }

            /// The specialized kind called `name`.
            pub fn from_name(name: &[u8]) -> Option<Self> {
                $(if name == $name.as_bytes() { return Some(Self::$kind); })*
                None
            }

            /// The named fields, in the order in which they are stored and printed.
            pub const fn fields(self) -> &'static [Field] {
                match self {
                    Self::Tuple => &[],
                    $(Self::$kind => const { &[$($field),*] },)*
                }
            }

            /// The positions of the fields that can hold other metadata, in the order in which LLVM visits them when
            /// it numbers nodes. A tuple's elements, and a [`FieldClass::Rest`] list, follow in their own order.
            pub const fn operand_order(self) -> &'static [u8] {
                match self {
                    Self::Tuple => &[],
                    $(Self::$kind => const { &[$(position(Self::$kind.fields(), $operand).unwrap() as u8),*] },)*
                }
            }
        }
    };
}

node_kinds! {
    Location "DILocation" [
        LINE.always(), COLUMN, LOCAL_SCOPE, node("inlinedAt"), boolean("isImplicitCode"), unsigned("atomGroup", 64),
        unsigned("atomRank", 8),
    ] ["scope" "inlinedAt"]

    Expression "DIExpression" [] []

    AssignId "DIAssignID" [] []

    GlobalVariableExpression "DIGlobalVariableExpression" [node("var").required(), node("expr").required()]
        ["var" "expr"]

    Generic "GenericDINode" [TAG.required(), string("header"), Field::new("operands", FieldClass::Rest)]
        ["header"]

    Subrange "DISubrange" [
        Field::new("count", FieldClass::SignedOrNode), Field::new("lowerBound", FieldClass::SignedOrNode),
        Field::new("upperBound", FieldClass::SignedOrNode), Field::new("stride", FieldClass::SignedOrNode),
    ] ["count" "lowerBound" "upperBound" "stride"]

    GenericSubrange "DIGenericSubrange" [
        Field::new("count", FieldClass::ExpressionOrNode), Field::new("lowerBound", FieldClass::ExpressionOrNode),
        Field::new("upperBound", FieldClass::ExpressionOrNode), Field::new("stride", FieldClass::ExpressionOrNode),
    ] ["count" "lowerBound" "upperBound" "stride"]

    Enumerator "DIEnumerator" [
        NAME.required(), Field::new("value", FieldClass::BigInteger).required(),
        boolean("isUnsigned"),
    ] ["name"]

    BasicType "DIBasicType" [
        TAG.default(DW_TAG_base_type), NAME, SIZE, ALIGN, unsigned("dataSize", 32), ENCODING, EXTRA_INHABITANTS, FLAGS,
    ] ["name" "size"]

    FixedPointType "DIFixedPointType" [
        TAG.default(DW_TAG_base_type), NAME, SIZE, ALIGN, ENCODING, FLAGS,
        named("kind", Vocabulary::FixedPointKind).always(), Field::new("factor", FieldClass::Signed(32)),
        Field::new("numerator", FieldClass::BigInteger).shown(Shown::WhenRational),
        Field::new("denominator", FieldClass::BigInteger).shown(Shown::WhenRational),
    ] ["name" "size"]

    StringType "DIStringType" [
        TAG.default(DW_TAG_string_type), NAME, node("stringLength"), node("stringLengthExpression"),
        node("stringLocationExpression"), SIZE, ALIGN, ENCODING,
    ] ["name" "size" "stringLength" "stringLengthExpression" "stringLocationExpression"]

    DerivedType "DIDerivedType" [
        TAG.required(), NAME, SCOPE, FILE, LINE, node("baseType").required(), SIZE, ALIGN, OFFSET,
        FLAGS, node("extraData"), unsigned("dwarfAddressSpace", 32).optional(), ANNOTATIONS, unsigned("ptrAuthKey", 3),
        boolean("ptrAuthIsAddressDiscriminated").shown(Shown::WhenPointerAuthenticated),
        unsigned("ptrAuthExtraDiscriminator", 16),
        boolean("ptrAuthIsaPointer").shown(Shown::WhenPointerAuthenticated),
        boolean("ptrAuthAuthenticatesNullValues").shown(Shown::WhenPointerAuthenticated),
    ] ["file" "scope" "name" "size" "offset" "baseType" "extraData" "annotations"]

    SubrangeType "DISubrangeType" [
        NAME, SCOPE, FILE, LINE, SIZE, ALIGN, FLAGS, node("baseType").always(),
        Field::new("lowerBound", FieldClass::Bound), Field::new("upperBound", FieldClass::Bound),
        Field::new("stride", FieldClass::Bound), Field::new("bias", FieldClass::Bound),
    ] ["file" "scope" "name" "size" "baseType" "lowerBound" "upperBound" "stride" "bias"]

    CompositeType "DICompositeType" [
        TAG.required(), NAME, SCOPE, FILE, LINE, node("baseType"), SIZE, ALIGN, OFFSET, EXTRA_INHABITANTS,
        FLAGS, node("elements"), named("runtimeLang", Vocabulary::Language), node("vtableHolder"),
        node("templateParams"), string("identifier"), node("discriminator"), node("dataLocation"), node("associated"),
        node("allocated"), Field::new("rank", FieldClass::SignedOrNode), ANNOTATIONS, node("specification"),
        named("enumKind", Vocabulary::EnumKind).optional(), Field::new("bitStride", FieldClass::UnsignedOrNode).optional(),
    ] [
        "file" "scope" "name" "size" "offset" "baseType" "elements" "vtableHolder" "templateParams" "identifier"
        "discriminator" "dataLocation" "associated" "allocated" "rank" "annotations" "specification" "bitStride"
    ]

    SubroutineType "DISubroutineType" [
        FLAGS, named("cc", Vocabulary::CallingConvention), node("types").required(),
    ] ["types"]

    File "DIFile" [
        string("filename").required(), string("directory").required(),
        named("checksumkind", Vocabulary::ChecksumKind).optional(), Field::new("checksum", FieldClass::OptionalString),
        Field::new("source", FieldClass::OptionalString),
    ] ["filename" "directory" "checksum" "source"]

    CompileUnit "DICompileUnit" [
        named("language", Vocabulary::Language).optional(),
        named("sourceLanguageName", Vocabulary::LanguageName).optional(), unsigned("sourceLanguageVersion", 32),
        FILE.required().non_null(), string("producer"), boolean("isOptimized").always(), string("flags"),
        unsigned("runtimeVersion", 32).always(), string("splitDebugFilename"),
        named("emissionKind", Vocabulary::EmissionKind).always(), node("enums"), node("retainedTypes"),
        node("globals"), node("imports"), node("macros"), unsigned("dwoId", 64),
        boolean("splitDebugInlining").default(1), boolean("debugInfoForProfiling"),
        named("nameTableKind", Vocabulary::NameTableKind), boolean("rangesBaseAddress"), string("sysroot"),
        string("sdk"),
    ] [
        "file" "producer" "flags" "splitDebugFilename" "enums" "retainedTypes" "globals" "imports" "macros" "sysroot"
        "sdk"
    ]

    Subprogram "DISubprogram" [
        NAME, string("linkageName"), SCOPE.always(), FILE, LINE, TYPE, unsigned("scopeLine", 32),
        node("containingType"), unsigned("virtualIndex", 32).shown(Shown::WhenVirtual),
        Field::new("thisAdjustment", FieldClass::Signed(32)), FLAGS,
        Field::new("spFlags", FieldClass::Flags(Vocabulary::SubprogramFlag)).always(), node("unit"),
        node("templateParams"), node("declaration"), node("retainedNodes"), node("thrownTypes"), ANNOTATIONS,
        string("targetFuncName"), boolean("keyInstructions"),
    ] [
        "file" "scope" "name" "linkageName" "type" "unit" "declaration" "retainedNodes" "containingType"
        "templateParams" "thrownTypes" "annotations" "targetFuncName"
    ]

    LexicalBlock "DILexicalBlock" [LOCAL_SCOPE, FILE, LINE, COLUMN] ["file" "scope"]

    LexicalBlockFile "DILexicalBlockFile" [LOCAL_SCOPE, FILE, unsigned("discriminator", 32).required()]
        ["file" "scope"]

    Namespace "DINamespace" [NAME, SCOPE.required(), boolean("exportSymbols")] ["scope" "name"]

    CommonBlock "DICommonBlock" [SCOPE.required(), node("declaration").always(), NAME, FILE, LINE]
        ["scope" "declaration" "name" "file"]

    Macro "DIMacro" [named("type", Vocabulary::MacroKind).required(), LINE, NAME.required(), string("value")]
        ["name" "value"]

    MacroFile "DIMacroFile" [
        named("type", Vocabulary::MacroKind).default(DW_MACINFO_start_file), LINE, FILE.required(),
        node("nodes"),
    ] ["file" "nodes"]

    Module "DIModule" [
        SCOPE.required(), NAME.required(), string("configMacros"), string("includePath"), string("apinotes"),
        FILE, LINE, boolean("isDecl"),
    ] ["file" "scope" "name" "configMacros" "includePath" "apinotes"]

    TemplateTypeParameter "DITemplateTypeParameter" [NAME, TYPE.required(), boolean("defaulted")]
        ["name" "type"]

    TemplateValueParameter "DITemplateValueParameter" [
        TAG.default(DW_TAG_template_value_parameter), NAME, TYPE, boolean("defaulted"),
        node("value").required(),
    ] ["name" "type" "value"]

    GlobalVariable "DIGlobalVariable" [
        NAME.non_null(), string("linkageName"), SCOPE.always(), FILE, LINE, TYPE, boolean("isLocal").always(),
        boolean("isDefinition").default(1).always(), node("declaration"), node("templateParams"), ALIGN, ANNOTATIONS,
    ] ["scope" "name" "file" "type" "linkageName" "declaration" "templateParams" "annotations"]

    LocalVariable "DILocalVariable" [NAME, unsigned("arg", 16), LOCAL_SCOPE, FILE, LINE, TYPE, FLAGS, ALIGN, ANNOTATIONS]
        ["scope" "name" "file" "type" "annotations"]

    Label "DILabel" [
        LOCAL_SCOPE, NAME.required(), FILE.required(), LINE.required(), COLUMN, boolean("isArtificial"),
        unsigned("coroSuspendIdx", 32).optional(),
    ] ["scope" "name" "file"]

    ObjCProperty "DIObjCProperty" [
        NAME, FILE, LINE, string("setter"), string("getter"), unsigned("attributes", 32), TYPE,
    ] ["name" "file" "getter" "setter" "type"]

    ImportedEntity "DIImportedEntity" [
        TAG.required(), NAME, SCOPE.required(), node("entity"), FILE, LINE, node("elements"),
    ] ["scope" "entity" "name" "file" "elements"]
}
