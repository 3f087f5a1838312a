//! [`Operation`], and the flags and details in it.

use crate::keyword::keywords;
use crate::{Align, CallInfo, FloatPredicate, IntPredicate, Opcode, Symbol, Type};

bitflags::bitflags! {
    /// The promises that an instruction makes. Dropping any of them is always sound.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// `nuw`
        const NUW = 1 << 0;
        /// `nsw`
        const NSW = 1 << 1;
        /// `exact`
        const EXACT = 1 << 2;
        /// `disjoint`
        const DISJOINT = 1 << 3;
        /// `nneg`
        const NNEG = 1 << 4;
        /// `samesign`
        const SAMESIGN = 1 << 5;
        /// `nusw`
        const NUSW = 1 << 6;
        /// `inbounds`, which includes `nusw`.
        const INBOUNDS = 1 << 7 | Self::NUSW.bits();
        /// `reassoc`
        const REASSOC = 1 << 8;
        /// `nnan`
        const NNAN = 1 << 9;
        /// `ninf`
        const NINF = 1 << 10;
        /// `nsz`
        const NSZ = 1 << 11;
        /// `arcp`
        const ARCP = 1 << 12;
        /// `contract`
        const CONTRACT = 1 << 13;
        /// `afn`
        const AFN = 1 << 14;
        /// `fast`: all seven fast-math flags.
        const FAST = 0x7f << 8;
        /// The flags that make the result poison when their promise is broken.
        const POISON = 0xff | Self::NNAN.bits() | Self::NINF.bits();
    }
}

keywords! {
    /// The ordering of an atomic operation.
    pub enum AtomicOrdering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

impl AtomicOrdering {
    /// Whether it orders accesses to other addresses too.
    pub const fn synchronizes(self) -> bool {
        !matches!(self, Self::Unordered | Self::Monotonic)
    }
}

keywords! {
    /// What an `atomicrmw` computes.
    pub enum RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment of the address. A fence ignores it.
    pub align: Align,
    /// `volatile`
    pub volatile: bool,
    /// The ordering, if atomic.
    pub ordering: Option<AtomicOrdering>,
    /// The `syncscope`, unless it is the whole system.
    pub scope: Option<Symbol>,
}

impl Access {
    /// An access that is neither volatile nor atomic.
    pub const fn plain(align: Align) -> Self {
        Self { align, volatile: false, ordering: None, scope: None }
    }

    /// Whether it is neither volatile nor atomic.
    #[inline]
    pub const fn is_simple(self) -> bool {
        !self.volatile && self.ordering.is_none()
    }

    /// Whether it is not volatile, and at most `unordered`.
    #[inline]
    pub const fn is_unordered(self) -> bool {
        !self.volatile && matches!(self.ordering, None | Some(AtomicOrdering::Unordered))
    }
}

/// What an `alloca` allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alloca {
    /// The type of one element.
    pub ty: Type,
    /// The alignment.
    pub align: Align,
    /// `inalloca`
    pub inalloca: bool,
    /// `swifterror`
    pub swift_error: bool,
}

/// What an opcode needs besides operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Nothing.
    #[default]
    None,
    /// Of `icmp`.
    ICmp(IntPredicate),
    /// Of `fcmp`.
    FCmp(FloatPredicate),
    /// Of `alloca`.
    Alloca(Alloca),
    /// Of `getelementptr`: the type that it indexes.
    Gep(Type),
    /// Of `load`, `store` and `fence`.
    Access(Access),
    /// Of `atomicrmw`.
    AtomicRmw(RmwOp, Access),
    /// Of `cmpxchg`.
    CmpXchg {
        /// The access, with the ordering on success.
        access: Access,
        /// The ordering on failure.
        failure: AtomicOrdering,
        /// Whether it may fail spuriously.
        weak: bool,
    },
    /// Of `call`, `invoke` and `callbr`.
    Call(CallInfo),
    /// Of `landingpad`.
    LandingPad {
        /// `cleanup`
        cleanup: bool,
    },
    /// Of `catchswitch`.
    CatchSwitch {
        /// Whether operand 1 is an unwind destination; otherwise it unwinds to the caller.
        has_unwind: bool,
    },
}

/// An instruction less its operands and place. Two that are equal compute the same from the same operands and state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// What it does.
    pub opcode: Opcode,
    /// What it promises.
    pub flags: Flags,
    /// The type of its result.
    pub ty: Type,
    /// What else the opcode needs.
    pub detail: Detail,
}

impl Operation {
    /// An operation without flags or detail.
    #[inline]
    pub const fn new(opcode: Opcode, ty: Type) -> Self {
        Self { opcode, flags: Flags::empty(), ty, detail: Detail::None }
    }

    /// The same operation with `detail`.
    #[inline]
    #[must_use]
    pub const fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The same operation with those of `flags` that its opcode allows.
    #[inline]
    #[must_use]
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self { flags: flags.intersection(self.opcode.allowed_flags()), ..self }
    }

    /// The predicate of an `icmp`.
    #[inline]
    pub const fn int_predicate(&self) -> Option<IntPredicate> {
        if let Detail::ICmp(predicate) = self.detail { Some(predicate) } else { None }
    }

    /// The predicate of an `fcmp`.
    #[inline]
    pub const fn float_predicate(&self) -> Option<FloatPredicate> {
        if let Detail::FCmp(predicate) = self.detail { Some(predicate) } else { None }
    }

    /// What an `alloca` allocates.
    #[inline]
    pub const fn alloca(&self) -> Option<Alloca> {
        if let Detail::Alloca(alloca) = self.detail { Some(alloca) } else { None }
    }

    /// The type that a `getelementptr` indexes.
    #[inline]
    pub const fn source_type(&self) -> Option<Type> {
        if let Detail::Gep(ty) = self.detail { Some(ty) } else { None }
    }

    /// How a `load`, `store`, `fence`, `atomicrmw` or `cmpxchg` touches memory.
    #[inline]
    pub const fn access(&self) -> Option<Access> {
        match self.detail {
            Detail::Access(access) | Detail::AtomicRmw(_, access) | Detail::CmpXchg { access, .. } => Some(access),
            _ => None,
        }
    }

    /// [`Operation::access`], to change.
    pub const fn access_mut(&mut self) -> Option<&mut Access> {
        match &mut self.detail {
            Detail::Access(access) | Detail::AtomicRmw(_, access) | Detail::CmpXchg { access, .. } => Some(access),
            _ => None,
        }
    }

    /// The signature and attributes of a `call`, `invoke` or `callbr`.
    #[inline]
    pub const fn call_info(&self) -> Option<CallInfo> {
        if let Detail::Call(info) = self.detail { Some(info) } else { None }
    }

    /// [`Operation::call_info`], to change.
    pub const fn call_info_mut(&mut self) -> Option<&mut CallInfo> {
        if let Detail::Call(info) = &mut self.detail { Some(info) } else { None }
    }
}
