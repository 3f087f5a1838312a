//! The operations, flags, predicates and facts that rules can name.

/// Declares an enum whose variants each have a name in the language and a number of operands.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $type:ident { $($(#[$item_doc:meta])* $variant:ident $name:literal $arity:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] $(#[$item_doc])* $variant,)*
        }

        impl $type {
            /// Every variant, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in rules.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The number of its operands.
            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            /// The variant that rules call `name`.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.name() == name)
            }
        }
    };
}

vocabulary! {
    /// An instruction or an integer intrinsic.
    Op {
        Add "add" 2, Sub "sub" 2, Mul "mul" 2, UDiv "udiv" 2, SDiv "sdiv" 2, URem "urem" 2, SRem "srem" 2,
        Shl "shl" 2, LShr "lshr" 2, AShr "ashr" 2, And "and" 2, Or "or" 2, Xor "xor" 2,
        ICmp "icmp" 2, Select "select" 3, ZExt "zext" 1, SExt "sext" 1, Trunc "trunc" 1,
        /// appears only in results, and builds nothing if its operand is well defined.
        Freeze "freeze" 1,
        /// is `~x`, pushed into the expression `x`. It appears only in results.
        Invert "invert" 1,
        /// is `-x`, pushed into the expression `x`. It appears only in results.
        Negate "negate" 1,
        UMin "umin" 2, UMax "umax" 2, SMin "smin" 2, SMax "smax" 2, Abs "abs" 1,
        CtPop "ctpop" 1, Ctlz "ctlz" 1, Cttz "cttz" 1, BSwap "bswap" 1, BitReverse "bitreverse" 1,
        FShl "fshl" 3, FShr "fshr" 3,
        UAddSat "uadd_sat" 2, USubSat "usub_sat" 2, SAddSat "sadd_sat" 2, SSubSat "ssub_sat" 2,
        UCmp "ucmp" 2, SCmp "scmp" 2,
    }
}

impl Op {
    /// Whether the operands can be exchanged. A comparison's can, if its predicate is swapped too.
    pub const fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | ICmp | UMin | UMax | SMin | SMax | UAddSat | SAddSat)
    }

    /// Whether it changes the width of its operand.
    pub const fn is_cast(self) -> bool {
        matches!(self, Op::ZExt | Op::SExt | Op::Trunc)
    }

    /// Whether it is a division or a remainder, which can be undefined behaviour.
    pub const fn divides(self) -> bool {
        matches!(self, Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
    }

    /// Whether it is a call of an intrinsic.
    pub const fn is_intrinsic(self) -> bool {
        self as u8 >= Op::UMin as u8
    }

    /// The flags that it can carry.
    pub const fn flags(self) -> Flags {
        use Op::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags(Flags::NUW.0 | Flags::NSW.0),
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt => Flags::NNEG,
            ICmp => Flags::SAMESIGN,
            Abs => Flags::NSW,
            Ctlz | Cttz => Flags::NONZERO,
            _ => Flags(0),
        }
    }
}

vocabulary! {
    /// A question for the optimizer's analyses. "Yes" is a promise, unless an operand is poison; "no" means nothing.
    Fact {
        /// is a comparison of values in a condition. Its predicate follows its operands.
        Known "known" 2,
        /// `(x, M)`: the bits of `M` are zero in `x`.
        Clear "clear" 2,
        /// `(x, M)`: the bits of `M` are one in `x`.
        Set "set" 2,
        /// `(x, N)`: at least `N` leading bits of `x` are alike.
        SignBits "signbits" 2,
        /// `(x, y)`: no bit is set in both.
        Disjoint "disjoint" 2,
        Pow2 "pow2" 1, Pow2OrZero "pow2_or_zero" 1,
        NuwAdd "nuw_add" 2, NswAdd "nsw_add" 2, NuwSub "nuw_sub" 2, NswSub "nsw_sub" 2,
        NuwMul "nuw_mul" 2, NswMul "nsw_mul" 2,
        /// `(x)`: every use of `x` sees the same value. It may be poison.
        NoUndef "noundef" 1,
        NoPoison "nopoison" 1,
        /// `(x, y)`: if `x` is poison, so is `y`.
        Poisons "poisons" 2,
        /// `(x)`: `x` has one use. This and the following only steer; proofs assume nothing from them.
        OneUse "one_use" 1,
        /// `(x)`: `x` is a constant of any kind.
        IsConstant "constant" 1,
        /// `(x)`: `invert(x)` costs nothing.
        Invertible "invertible" 1,
        /// `(x)`: `invert(x)` costs nothing and removes a `~`.
        Inverted "inverted" 1,
        /// `(x)`: `negate(x)` costs nothing.
        Negatable "negatable" 1,
        /// `(x, y)`: arithmetic may move from the type of `x` to that of `y` on this target.
        Desirable "desirable" 2,
        /// `(x)`: `x` is no vector.
        Scalar "scalar" 1,
        /// `(x)`: `x` is an integer or a vector of them. The compiler adds it where it is needed.
        Integer "integer" 1,
        /// `(x, y)`: both have one type. The compiler adds it where it is needed.
        SameType "same_type" 2,
    }
}

vocabulary! {
    /// A function from predicates to predicates.
    PredicateMap {
        /// holds for the exchanged operands.
        Swap "swap" 1,
        /// holds when the predicate does not.
        Inverse "inverse" 1,
        /// has the other signedness.
        Flip "flip" 1,
        Unsigned "unsigned" 1, Signed "signed" 1,
    }
}

/// A set of flags that make an instruction poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    /// No unsigned wrap.
    pub const NUW: Self = Self(1);
    /// No signed wrap. On `abs`, the least integer gives poison.
    pub const NSW: Self = Self(2);
    /// No remainder, and no set bit shifted out.
    pub const EXACT: Self = Self(4);
    /// No bit is set in both operands.
    pub const DISJOINT: Self = Self(8);
    /// The operand is not negative.
    pub const NNEG: Self = Self(16);
    /// The operands have one sign.
    pub const SAMESIGN: Self = Self(32);
    /// On `ctlz` and `cttz`, zero gives poison.
    pub const NONZERO: Self = Self(64);
    /// Each flag, with its name in rules.
    pub const NAMED: [(Self, &str); 7] = [
        (Self::NUW, "nuw"),
        (Self::NSW, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::NNEG, "nneg"),
        (Self::SAMESIGN, "samesign"),
        (Self::NONZERO, "nonzero"),
    ];

    /// Whether all of `other` are set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// An integer predicate, as the set of orderings in which it holds, and a signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate(pub u8);

impl Predicate {
    /// The bit of predicates that hold when the first operand is less.
    pub const LESS: u8 = 1;
    /// The bit of predicates that hold for equal operands.
    pub const EQUAL: u8 = 2;
    /// The bit of predicates that hold when the first operand is greater.
    pub const GREATER: u8 = 4;
    /// The bit of signed predicates.
    pub const SIGNED: u8 = 8;
    /// Equality.
    pub const EQ: Self = Self(Self::EQUAL);
    /// Each predicate, with its operator in rules, in LLVM's order.
    pub const NAMED: [(Self, &str); 10] = [
        (Self(2), "=="),
        (Self(5), "!="),
        (Self(4), ">u"),
        (Self(6), ">=u"),
        (Self(1), "<u"),
        (Self(3), "<=u"),
        (Self(12), ">s"),
        (Self(14), ">=s"),
        (Self(9), "<s"),
        (Self(11), "<=s"),
    ];

    /// Whether it is `==` or `!=`.
    pub const fn is_equality(self) -> bool {
        matches!(self.0, 2 | 5)
    }

    /// Whether it orders its operands as signed numbers.
    pub const fn is_signed(self) -> bool {
        self.0 & Self::SIGNED != 0
    }

    /// The predicate that `map` takes this one to.
    pub const fn map(self, map: PredicateMap) -> Self {
        let bits = self.0;
        match map {
            PredicateMap::Swap => Self(bits & 0b1010 | (bits & Self::LESS) << 2 | (bits & Self::GREATER) >> 2),
            PredicateMap::Inverse => Self(bits ^ 0b111),
            _ if self.is_equality() => self,
            PredicateMap::Flip => Self(bits ^ Self::SIGNED),
            PredicateMap::Unsigned => Self(bits & !Self::SIGNED),
            PredicateMap::Signed => Self(bits | Self::SIGNED),
        }
    }

    /// Its bit in a set of predicates.
    pub const fn bit(self) -> u16 {
        1 << self.0
    }
}
