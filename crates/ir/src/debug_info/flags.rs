//! The flags and small enumerations of debug-info nodes that are LLVM's own rather than DWARF's.

macro_rules! vocabulary {
    ($visibility:vis $name_of:ident $named:ident: $($constant:ident=$name:literal=$value:literal)*) => {
        $(#[doc = concat!("`", $name, "`")] pub const $constant: u64 = $value;)*

        $visibility fn $name_of(value: u64) -> Option<&'static str> {
            match value {
                $($value => Some($name),)*
                _ => None,
            }
        }

        $visibility fn $named(name: &[u8]) -> Option<u64> {
            $(if name == $name.as_bytes() { return Some($value); })*
            None
        }
    };
}

vocabulary! { pub(super) emission_kind_name emission_kind_named:
    NO_DEBUG="NoDebug"=0 FULL_DEBUG="FullDebug"=1 LINE_TABLES_ONLY="LineTablesOnly"=2
    DEBUG_DIRECTIVES_ONLY="DebugDirectivesOnly"=3
}

vocabulary! { pub(super) name_table_name name_table_named:
    NAME_TABLE_DEFAULT="Default"=0 NAME_TABLE_GNU="GNU"=1 NAME_TABLE_NONE="None"=2 NAME_TABLE_APPLE="Apple"=3
}

vocabulary! { pub(super) checksum_name checksum_named:
    CHECKSUM_MD5="CSK_MD5"=1 CHECKSUM_SHA1="CSK_SHA1"=2 CHECKSUM_SHA256="CSK_SHA256"=3
}

vocabulary! { pub(super) fixed_point_name fixed_point_named:
    FIXED_POINT_BINARY="Binary"=0 FIXED_POINT_DECIMAL="Decimal"=1 FIXED_POINT_RATIONAL="Rational"=2
}

/// The bits of a `flags` field.
pub mod node {
    /// The two bits that say private, protected or public.
    pub const ACCESS: u64 = PUBLIC;
    /// The two bits that give a member pointer's inheritance model.
    pub const INHERITANCE: u64 = VIRTUAL_INHERITANCE;

    vocabulary! { pub(in crate::debug_info) name named:
        ZERO="DIFlagZero"=0x0 PRIVATE="DIFlagPrivate"=0x1 PROTECTED="DIFlagProtected"=0x2 PUBLIC="DIFlagPublic"=0x3
        FWD_DECL="DIFlagFwdDecl"=0x4 APPLE_BLOCK="DIFlagAppleBlock"=0x8 RESERVED_BIT4="DIFlagReservedBit4"=0x10
        VIRTUAL="DIFlagVirtual"=0x20 ARTIFICIAL="DIFlagArtificial"=0x40 EXPLICIT="DIFlagExplicit"=0x80
        PROTOTYPED="DIFlagPrototyped"=0x100 OBJC_CLASS_COMPLETE="DIFlagObjcClassComplete"=0x200
        OBJECT_POINTER="DIFlagObjectPointer"=0x400 VECTOR="DIFlagVector"=0x800
        STATIC_MEMBER="DIFlagStaticMember"=0x1000 LVALUE_REFERENCE="DIFlagLValueReference"=0x2000
        RVALUE_REFERENCE="DIFlagRValueReference"=0x4000 EXPORT_SYMBOLS="DIFlagExportSymbols"=0x8000
        SINGLE_INHERITANCE="DIFlagSingleInheritance"=0x10000 MULTIPLE_INHERITANCE="DIFlagMultipleInheritance"=0x20000
        VIRTUAL_INHERITANCE="DIFlagVirtualInheritance"=0x30000 INTRODUCED_VIRTUAL="DIFlagIntroducedVirtual"=0x40000
        BIT_FIELD="DIFlagBitField"=0x80000 NO_RETURN="DIFlagNoReturn"=0x100000
        TYPE_PASS_BY_VALUE="DIFlagTypePassByValue"=0x400000
        TYPE_PASS_BY_REFERENCE="DIFlagTypePassByReference"=0x800000 ENUM_CLASS="DIFlagEnumClass"=0x1000000
        THUNK="DIFlagThunk"=0x2000000 NON_TRIVIAL="DIFlagNonTrivial"=0x4000000 BIG_ENDIAN="DIFlagBigEndian"=0x8000000
        LITTLE_ENDIAN="DIFlagLittleEndian"=0x10000000 ALL_CALLS_DESCRIBED="DIFlagAllCallsDescribed"=0x20000000
        NAME_IS_SIMPLIFIED="DIFlagNameIsSimplified"=0x40000000 INDIRECT_VIRTUAL_BASE="DIFlagIndirectVirtualBase"=0x24
    }
}

/// The bits of a subprogram's `spFlags` field.
pub mod subprogram {
    /// The two bits that say virtual or pure virtual.
    pub const VIRTUALITY: u64 = VIRTUAL | PURE_VIRTUAL;

    vocabulary! { pub(in crate::debug_info) name named:
        ZERO="DISPFlagZero"=0x0 VIRTUAL="DISPFlagVirtual"=0x1 PURE_VIRTUAL="DISPFlagPureVirtual"=0x2
        LOCAL_TO_UNIT="DISPFlagLocalToUnit"=0x4 DEFINITION="DISPFlagDefinition"=0x8 OPTIMIZED="DISPFlagOptimized"=0x10
        PURE="DISPFlagPure"=0x20 ELEMENTAL="DISPFlagElemental"=0x40 RECURSIVE="DISPFlagRecursive"=0x80
        MAIN_SUBPROGRAM="DISPFlagMainSubprogram"=0x100 DELETED="DISPFlagDeleted"=0x200
        OBJC_DIRECT="DISPFlagObjCDirect"=0x800
    }
}
