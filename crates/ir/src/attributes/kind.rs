//! The table of attribute kinds.

/// What an attribute carries besides its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrPayload {
    /// Nothing.
    Flag,
    /// An integer, whose meaning depends on the kind: see [`Attribute::Int`](super::Attribute::Int).
    Int,
    /// A type.
    Type,
    /// A range of integers.
    Range,
    /// A list of ranges of byte offsets.
    RangeList,
}

/// The types of the parameters and results that an attribute may describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrDomain {
    /// Every type.
    Any,
    /// Every type but `void`.
    Value,
    /// Integers.
    Integer,
    /// Integers and vectors of them.
    Integers,
    /// Pointers.
    Pointer,
    /// Pointers and vectors of them.
    Pointers,
    /// Floats, and vectors, arrays and uniform literal structs of them.
    Floats,
}

const FUNCTION: u8 = 1;
const PARAM: u8 = 2;
const RESULT: u8 = 4;

struct Row {
    name: &'static str,
    payload: AttrPayload,
    code: u8,
    domain: AttrDomain,
    positions: u8,
}

macro_rules! kinds {
    ($($kind:ident $name:literal $payload:ident $code:literal $domain:ident ($positions:expr))*) => {
        /// An attribute that LLVM defines. Kinds are ordered as they are printed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum AttrKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            payload: AttrPayload::$payload,
            code: $code,
            domain: AttrDomain::$domain,
            positions: $positions,
        },)*];

        impl AttrKind {
            /// Every kind, in order.
            pub const ALL: &[AttrKind] = &[$(AttrKind::$kind,)*];

            /// The kind that textual IR spells `name`.
            pub fn from_name(name: &[u8]) -> Option<AttrKind> {
                $(if name == $name.as_bytes() { return Some(AttrKind::$kind); })*
                None
            }

            /// The kind that bitcode numbers `code`.
            pub fn from_code(code: u64) -> Option<AttrKind> {
                match code {
                    $($code => Some(AttrKind::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

// Kind, spelling, payload, bitcode number, types, positions.
kinds! {
    AllocAlign "allocalign" Flag 80 Integer (PARAM)
    AllocatedPointer "allocptr" Flag 81 Pointer (PARAM)
    AlwaysInline "alwaysinline" Flag 2 Any (FUNCTION)
    Builtin "builtin" Flag 35 Any (FUNCTION)
    Cold "cold" Flag 36 Any (FUNCTION)
    Convergent "convergent" Flag 43 Any (FUNCTION)
    CoroDestroyOnlyWhenComplete "coro_only_destroy_when_complete" Flag 90 Any (FUNCTION)
    CoroElideSafe "coro_elide_safe" Flag 98 Any (FUNCTION)
    DeadOnReturn "dead_on_return" Flag 103 Pointer (PARAM)
    DeadOnUnwind "dead_on_unwind" Flag 91 Pointer (PARAM)
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" Flag 78 Any (FUNCTION)
    FnRetThunkExtern "fn_ret_thunk_extern" Flag 84 Any (FUNCTION)
    Hot "hot" Flag 72 Any (FUNCTION)
    HybridPatchable "hybrid_patchable" Flag 95 Any (FUNCTION)
    ImmArg "immarg" Flag 60 Any (PARAM)
    InReg "inreg" Flag 5 Any (PARAM | RESULT)
    InlineHint "inlinehint" Flag 4 Any (FUNCTION)
    JumpTable "jumptable" Flag 40 Any (FUNCTION)
    MinSize "minsize" Flag 6 Any (FUNCTION)
    MustProgress "mustprogress" Flag 70 Any (FUNCTION)
    Naked "naked" Flag 7 Any (FUNCTION)
    Nest "nest" Flag 8 Pointer (PARAM)
    NoAlias "noalias" Flag 9 Pointer (PARAM | RESULT)
    NoBuiltin "nobuiltin" Flag 10 Any (FUNCTION)
    NoCallback "nocallback" Flag 71 Any (FUNCTION)
    NoCfCheck "nocf_check" Flag 56 Any (FUNCTION)
    NoCreateUndefOrPoison "nocreateundeforpoison" Flag 105 Any (FUNCTION)
    NoDivergenceSource "nodivergencesource" Flag 100 Any (FUNCTION)
    NoDuplicate "noduplicate" Flag 12 Any (FUNCTION)
    NoExt "noext" Flag 99 Any (PARAM | RESULT)
    NoFree "nofree" Flag 62 Any (FUNCTION | PARAM)
    NoImplicitFloat "noimplicitfloat" Flag 13 Any (FUNCTION)
    NoInline "noinline" Flag 14 Any (FUNCTION)
    NoMerge "nomerge" Flag 66 Any (FUNCTION)
    NoProfile "noprofile" Flag 73 Any (FUNCTION)
    NoRecurse "norecurse" Flag 48 Any (FUNCTION)
    NoRedZone "noredzone" Flag 16 Any (FUNCTION)
    NoReturn "noreturn" Flag 17 Any (FUNCTION)
    NoSanitizeBounds "nosanitize_bounds" Flag 79 Any (FUNCTION)
    NoSanitizeCoverage "nosanitize_coverage" Flag 76 Any (FUNCTION)
    NoSync "nosync" Flag 63 Any (FUNCTION)
    NoUndef "noundef" Flag 68 Value (PARAM | RESULT)
    NoUnwind "nounwind" Flag 18 Any (FUNCTION)
    NonLazyBind "nonlazybind" Flag 15 Any (FUNCTION)
    NonNull "nonnull" Flag 39 Pointer (PARAM | RESULT)
    NullPointerIsValid "null_pointer_is_valid" Flag 67 Any (FUNCTION)
    OptForFuzzing "optforfuzzing" Flag 57 Any (FUNCTION)
    OptimizeForDebugging "optdebug" Flag 88 Any (FUNCTION)
    OptimizeForSize "optsize" Flag 19 Any (FUNCTION)
    OptimizeNone "optnone" Flag 37 Any (FUNCTION)
    PresplitCoroutine "presplitcoroutine" Flag 83 Any (FUNCTION)
    ReadNone "readnone" Flag 20 Pointer (PARAM)
    ReadOnly "readonly" Flag 21 Pointer (PARAM)
    Returned "returned" Flag 22 Any (PARAM)
    ReturnsTwice "returns_twice" Flag 23 Any (FUNCTION)
    SExt "signext" Flag 24 Integer (PARAM | RESULT)
    SafeStack "safestack" Flag 44 Any (FUNCTION)
    SanitizeAddress "sanitize_address" Flag 30 Any (FUNCTION)
    SanitizeAllocToken "sanitize_alloc_token" Flag 104 Any (FUNCTION)
    SanitizeHWAddress "sanitize_hwaddress" Flag 55 Any (FUNCTION)
    SanitizeMemTag "sanitize_memtag" Flag 64 Any (FUNCTION)
    SanitizeMemory "sanitize_memory" Flag 32 Any (FUNCTION)
    SanitizeNumericalStability "sanitize_numerical_stability" Flag 93 Any (FUNCTION)
    SanitizeRealtime "sanitize_realtime" Flag 96 Any (FUNCTION)
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" Flag 97 Any (FUNCTION)
    SanitizeThread "sanitize_thread" Flag 31 Any (FUNCTION)
    SanitizeType "sanitize_type" Flag 101 Any (FUNCTION)
    ShadowCallStack "shadowcallstack" Flag 58 Any (FUNCTION)
    SkipProfile "skipprofile" Flag 85 Any (FUNCTION)
    Speculatable "speculatable" Flag 53 Any (FUNCTION)
    SpeculativeLoadHardening "speculative_load_hardening" Flag 59 Any (FUNCTION)
    StackProtect "ssp" Flag 26 Any (FUNCTION)
    StackProtectReq "sspreq" Flag 27 Any (FUNCTION)
    StackProtectStrong "sspstrong" Flag 28 Any (FUNCTION)
    StrictFP "strictfp" Flag 54 Any (FUNCTION)
    SwiftAsync "swiftasync" Flag 75 Any (PARAM)
    SwiftError "swifterror" Flag 47 Pointer (PARAM)
    SwiftSelf "swiftself" Flag 46 Any (PARAM)
    WillReturn "willreturn" Flag 61 Any (FUNCTION)
    Writable "writable" Flag 89 Pointer (PARAM)
    WriteOnly "writeonly" Flag 52 Any (PARAM)
    ZExt "zeroext" Flag 34 Integer (PARAM | RESULT)
    ByRef "byref" Type 69 Pointer (PARAM)
    ByVal "byval" Type 3 Pointer (PARAM)
    ElementType "elementtype" Type 77 Pointer (PARAM)
    InAlloca "inalloca" Type 38 Pointer (PARAM)
    Preallocated "preallocated" Type 65 Pointer (FUNCTION | PARAM)
    StructRet "sret" Type 29 Pointer (PARAM)
    Alignment "align" Int 1 Pointers (PARAM | RESULT)
    AllocKind "allockind" Int 82 Any (FUNCTION)
    AllocSize "allocsize" Int 51 Any (FUNCTION)
    Captures "captures" Int 102 Pointer (PARAM)
    Dereferenceable "dereferenceable" Int 41 Pointer (PARAM | RESULT)
    DereferenceableOrNull "dereferenceable_or_null" Int 42 Pointer (PARAM | RESULT)
    Memory "memory" Int 86 Any (FUNCTION)
    NoFPClass "nofpclass" Int 87 Floats (PARAM | RESULT)
    StackAlignment "alignstack" Int 25 Any (FUNCTION | PARAM | RESULT)
    UWTable "uwtable" Int 33 Any (FUNCTION)
    VScaleRange "vscale_range" Int 74 Any (FUNCTION)
    Range "range" Range 92 Integers (PARAM | RESULT)
    Initializes "initializes" RangeList 94 Pointer (PARAM)
}

impl AttrKind {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub(super) const fn bit(self) -> u128 {
        1 << self as u8
    }

    /// The spelling in textual IR.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What an attribute of this kind carries.
    pub fn payload(self) -> AttrPayload {
        self.row().payload
    }

    /// The number in bitcode.
    pub fn code(self) -> u64 {
        self.row().code.into()
    }

    /// The types that it may describe.
    pub fn domain(self) -> AttrDomain {
        self.row().domain
    }

    /// Whether it may stand on a function or on a call as a whole.
    pub fn applies_to_function(self) -> bool {
        self.row().positions & FUNCTION != 0
    }

    /// Whether it may stand on a parameter or an argument.
    pub fn applies_to_param(self) -> bool {
        self.row().positions & PARAM != 0
    }

    /// Whether it may stand on a result.
    pub fn applies_to_result(self) -> bool {
        self.row().positions & RESULT != 0
    }

    /// Whether passing or returning poison under it is undefined behaviour.
    pub fn implies_ub(self) -> bool {
        matches!(self, Self::NoUndef | Self::Dereferenceable | Self::DereferenceableOrNull)
    }

    /// Whether a value that breaks its promise becomes poison.
    pub fn generates_poison(self) -> bool {
        matches!(self, Self::Range | Self::Alignment | Self::NonNull | Self::NoFPClass)
    }

    /// Whether it is more than a hint, so that dropping it changes how a value is passed or what a call means.
    pub fn is_unsafe_to_drop(self) -> bool {
        self.payload() == AttrPayload::Type
            || matches!(self, Self::SExt | Self::ZExt | Self::Nest | Self::SwiftError | Self::AllocatedPointer)
    }
}

#[cfg(test)]
mod tests {
    use super::AttrKind;

    #[test]
    fn names_and_codes_lead_back_to_their_kind() {
        for &kind in AttrKind::ALL {
            assert_eq!(AttrKind::from_name(kind.name().as_bytes()), Some(kind));
            assert_eq!(AttrKind::from_code(kind.code()), Some(kind));
        }
    }
}
