//! How the IR's keywords and flags are numbered in bitcode. Each table serves both directions.

use lapidary_ir::{
    Align, AtomicOrdering, CodeModel, ComdatSelection, DllStorage, Flags, FloatFormat, Linkage, Opcode, RecordKind,
    RmwOp, ThreadLocal, Type, UnnamedAddr, Visibility,
};

use crate::codes::inst;
use crate::error::{Result, ensure, fail};

/// Values and their numbers.
pub(crate) struct Table<T: 'static> {
    what: &'static str,
    rows: &'static [(u32, T)],
}

impl<T: Copy + PartialEq> Table<T> {
    #[inline]
    pub(crate) fn find(&self, code: u64) -> Option<T> {
        self.rows.iter().find(|row| u64::from(row.0) == code).map(|row| row.1)
    }

    #[inline]
    pub(crate) fn decode(&self, code: u64) -> Result<T> {
        self.find(code).map_or_else(|| fail(format!("unknown {} {code}", self.what)), Ok)
    }

    /// For a field in which zero means none.
    pub(crate) fn decode_optional(&self, code: u64) -> Result<Option<T>> {
        if code == 0 { Ok(None) } else { self.decode(code).map(Some) }
    }

    /// Zero for none.
    #[inline]
    pub(crate) fn encode(&self, value: impl Into<Option<T>>) -> u64 {
        let value = value.into();
        self.rows.iter().find(|row| Some(row.1) == value).map_or(0, |row| row.0.into())
    }
}

macro_rules! tables {
    ($($name:ident $what:literal $ty:ident { $($code:expr => $value:ident),* $(,)? })*) => {$(
        pub(crate) const $name: Table<$ty> = Table { what: $what, rows: &[$(($code, $ty::$value)),*] };
    )*};
}

tables! {
    LINKAGES "linkage" Linkage {
        0 => External, 2 => Appending, 3 => Internal, 7 => ExternWeak, 8 => Common, 9 => Private,
        12 => AvailableExternally, 16 => Weak, 17 => WeakOdr, 18 => LinkOnce, 19 => LinkOnceOdr,
    }
    VISIBILITIES "visibility" Visibility { 0 => Default, 1 => Hidden, 2 => Protected }
    DLL_STORAGES "DLL storage class" DllStorage { 1 => Import, 2 => Export }
    THREAD_LOCALS "thread-local model" ThreadLocal {
        1 => GeneralDynamic, 2 => LocalDynamic, 3 => InitialExec, 4 => LocalExec,
    }
    UNNAMED_ADDRS "kind of unnamed_addr" UnnamedAddr { 1 => Global, 2 => Local }
    CODE_MODELS "code model" CodeModel { 1 => Tiny, 2 => Small, 3 => Kernel, 4 => Medium, 5 => Large }
    SELECTIONS "comdat selection" ComdatSelection {
        1 => Any, 2 => ExactMatch, 3 => Largest, 4 => NoDeduplicate, 5 => SameSize,
    }
    ORDERINGS "atomic ordering" AtomicOrdering {
        1 => Unordered, 2 => Monotonic, 3 => Acquire, 4 => Release, 5 => AcqRel, 6 => SeqCst,
    }
    RMW_OPS "atomicrmw operation" RmwOp {
        0 => Xchg, 1 => Add, 2 => Sub, 3 => And, 4 => Nand, 5 => Or, 6 => Xor, 7 => Max, 8 => Min, 9 => UMax,
        10 => UMin, 11 => FAdd, 12 => FSub, 13 => FMax, 14 => FMin, 15 => UIncWrap, 16 => UDecWrap, 17 => USubCond,
        18 => USubSat, 19 => FMaximum, 20 => FMinimum,
    }
    CASTS "cast" Opcode {
        0 => Trunc, 1 => ZExt, 2 => SExt, 3 => FpToUi, 4 => FpToSi, 5 => UiToFp, 6 => SiToFp, 7 => FpTrunc,
        8 => FpExt, 9 => PtrToInt, 10 => IntToPtr, 11 => BitCast, 12 => AddrSpaceCast, 13 => PtrToAddr,
    }
    INT_BINARIES "integer operation" Opcode {
        0 => Add, 1 => Sub, 2 => Mul, 3 => UDiv, 4 => SDiv, 5 => URem, 6 => SRem, 7 => Shl, 8 => LShr, 9 => AShr,
        10 => And, 11 => Or, 12 => Xor,
    }
    FLOAT_BINARIES "floating-point operation" Opcode { 0 => FAdd, 1 => FSub, 2 => FMul, 4 => FDiv, 6 => FRem }
    DEBUG_RECORDS "debug record" RecordKind {
        inst::DEBUG_VALUE => Value, inst::DEBUG_DECLARE => Declare, inst::DEBUG_ASSIGN => Assign,
        inst::DEBUG_LABEL => Label, inst::DEBUG_DECLARE_VALUE => DeclareValue, inst::DEBUG_PLAIN_VALUE => Value,
    }
}

/// The types whose record has no fields, by its code.
pub(crate) const PLAIN_TYPES: Table<Type> = Table {
    what: "type record",
    rows: &[
        (2, Type::VOID),
        (3, Type::FLOAT),
        (4, Type::DOUBLE),
        (5, Type::LABEL),
        (10, Type::HALF),
        (13, Type::float(FloatFormat::X87)),
        (14, Type::float(FloatFormat::Quad)),
        (15, Type::float(FloatFormat::PpcDouble)),
        (16, Type::METADATA),
        (22, Type::TOKEN),
        (23, Type::float(FloatFormat::BFloat)),
        (24, Type::X86_AMX),
    ],
};

/// Integer predicates are numbered from here in their usual order, and floating-point ones from zero.
pub(crate) const FIRST_INT_PREDICATE: u64 = 32;

/// The scope that has this number in every file. The next is the whole system's.
pub(crate) const SINGLE_THREAD_SCOPE: &[u8] = b"singlethread";

pub(crate) fn encode_binary(opcode: Opcode) -> u64 {
    if opcode.is_int_binary() { INT_BINARIES.encode(opcode) } else { FLOAT_BINARIES.encode(opcode) }
}

/// The flag that each bit of an opcode's flags field stands for.
fn flag_bits(opcode: Opcode) -> &'static [Flags] {
    const FAST_MATH: [Flags; 8] =
        [Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];
    match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc => &[Flags::NUW, Flags::NSW],
        Opcode::UDiv | Opcode::SDiv | Opcode::LShr | Opcode::AShr => &[Flags::EXACT],
        Opcode::Or => &[Flags::DISJOINT],
        Opcode::ZExt | Opcode::UiToFp => &[Flags::NNEG],
        Opcode::ICmp => &[Flags::SAMESIGN],
        Opcode::Gep => &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW],
        _ if opcode.allowed_flags() == Flags::FAST => &FAST_MATH,
        _ => &[],
    }
}

#[inline]
pub(crate) fn decode_flags(opcode: Opcode, field: u64) -> Flags {
    if field == 0 {
        return Flags::empty();
    }
    flag_bits(opcode).iter().enumerate().filter(|(bit, _)| field >> bit & 1 == 1).map(|(_, &flag)| flag).collect()
}

#[inline]
pub(crate) fn encode_flags(opcode: Opcode, flags: Flags) -> u64 {
    if flags.is_empty() {
        return 0;
    }
    // The one bit for all of fast-math is only read.
    let is_set = |flag: Flags| flag != Flags::FAST && flags.contains(flag);
    flag_bits(opcode).iter().enumerate().map(|(bit, &flag)| u64::from(is_set(flag)) << bit).sum()
}

#[inline]
pub(crate) fn decode_align(field: u64) -> Result<Option<Align>> {
    ensure(field <= u64::from(Align::MAX.log2()) + 1, "an alignment is too large")?;
    Ok(field.checked_sub(1).map(|log2| Align::from_log2(log2 as u8)))
}

#[inline]
pub(crate) fn encode_align(align: impl Into<Option<Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.log2()) + 1)
}
