//! The opcodes, with the order of each one's operands.

use crate::Flags;
use crate::keyword::keywords;

keywords! {
    /// What an instruction does. Each variant lists its operands, where they are not simply as in text.
    #[derive(PartialOrd, Ord)]
    pub enum Opcode {
        /// : `[]` or `[value]`
        Ret = "ret",
        /// : `[destination]`
        Br = "br",
        /// : `[condition, then, else]`
        CondBr = "br",
        /// : `[value, default, case, destination, case, destination...]`
        Switch = "switch",
        /// : `[address, destinations...]`
        IndirectBr = "indirectbr",
        /// : `[arguments..., bundle inputs..., normal, unwind, callee]`
        Invoke = "invoke",
        /// : `[arguments..., bundle inputs..., default, indirect..., callee]`
        CallBr = "callbr",
        Resume = "resume",
        /// : `[pad]` or `[pad, unwind]`
        CleanupRet = "cleanupret",
        /// : `[pad, destination]`
        CatchRet = "catchret",
        /// : `[parent, handlers...]` or `[parent, unwind, handlers...]`
        CatchSwitch = "catchswitch",
        Unreachable = "unreachable",

        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
        FNeg = "fneg",

        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        BitCast = "bitcast",
        AddrSpaceCast = "addrspacecast",

        /// : `[count]`
        Alloca = "alloca",
        Load = "load",
        /// : `[value, address]`
        Store = "store",
        /// : `[base, indices...]`
        Gep = "getelementptr",
        Fence = "fence",
        /// : `[address, expected, new]`
        CmpXchg = "cmpxchg",
        /// : `[address, value]`
        AtomicRmw = "atomicrmw",

        ICmp = "icmp",
        FCmp = "fcmp",
        /// : `[value, block, value, block...]`. These blocks are on no use list.
        Phi = "phi",
        /// : `[arguments..., bundle inputs..., callee]`
        Call = "call",
        Select = "select",
        Freeze = "freeze",
        VaArg = "va_arg",
        ExtractElement = "extractelement",
        InsertElement = "insertelement",
        /// : `[left, right, constant mask]`
        ShuffleVector = "shufflevector",
        /// : `[aggregate, constant i32 indices...]`
        ExtractValue = "extractvalue",
        /// : `[aggregate, value, constant i32 indices...]`
        InsertValue = "insertvalue",
        /// : `[clauses...]`; one of array type is a filter.
        LandingPad = "landingpad",
        /// : `[catchswitch, arguments...]`
        CatchPad = "catchpad",
        /// : `[parent, arguments...]`
        CleanupPad = "cleanuppad",
    }
}

impl Opcode {
    #[inline]
    const fn is_within(self, first: Self, last: Self) -> bool {
        first as u8 <= self as u8 && self as u8 <= last as u8
    }

    /// Whether it ends a block.
    #[inline]
    pub const fn is_terminator(self) -> bool {
        self.is_within(Self::Ret, Self::Unreachable)
    }

    /// Whether it is arithmetic or logic on two operands of its own type.
    #[inline]
    pub const fn is_binary(self) -> bool {
        self.is_within(Self::Add, Self::FRem)
    }

    /// Whether it is a binary operation on integers.
    #[inline]
    pub const fn is_int_binary(self) -> bool {
        self.is_within(Self::Add, Self::Xor)
    }

    /// Whether it is an integer division or remainder, which can trap.
    #[inline]
    pub const fn is_division(self) -> bool {
        self.is_within(Self::UDiv, Self::SRem)
    }

    /// Whether it is a shift.
    #[inline]
    pub const fn is_shift(self) -> bool {
        self.is_within(Self::Shl, Self::AShr)
    }

    /// Whether it is `and`, `or` or `xor`.
    #[inline]
    pub const fn is_bitwise(self) -> bool {
        self.is_within(Self::And, Self::Xor)
    }

    /// Whether it converts its one operand to another type.
    #[inline]
    pub const fn is_cast(self) -> bool {
        self.is_within(Self::Trunc, Self::AddrSpaceCast)
    }

    /// Whether it is `icmp` or `fcmp`.
    #[inline]
    pub const fn is_compare(self) -> bool {
        matches!(self, Self::ICmp | Self::FCmp)
    }

    /// Whether it is `call`, `invoke` or `callbr`.
    #[inline]
    pub const fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }

    /// Whether it begins a block that exceptions unwind to.
    #[inline]
    pub const fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch)
    }

    /// Whether its two operands may swap.
    #[inline]
    pub const fn is_commutative(self) -> bool {
        self.is_associative() || matches!(self, Self::FAdd | Self::FMul)
    }

    /// Whether it may be regrouped, flags aside.
    #[inline]
    pub const fn is_associative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    /// The flags that it can bear. Phis, selects and calls bear theirs only at floating-point types.
    #[inline]
    pub const fn allowed_flags(self) -> Flags {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW.union(Flags::NSW),
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt | UiToFp => Flags::NNEG,
            ICmp => Flags::SAMESIGN,
            Gep => Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW),
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FpTrunc | FpExt | FCmp | Phi | Select | Call => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}
