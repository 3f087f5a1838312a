//! The predicates of `icmp` and `fcmp`.

use std::cmp::Ordering;

use crate::keyword::keywords;

keywords! {
    /// The predicate of an `icmp`.
    #[derive(PartialOrd, Ord)]
    pub enum IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    #[inline]
    pub const fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that says the same with the operands swapped.
    #[inline]
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// The same relation on signed numbers.
    pub const fn signed(self) -> Self {
        if self.is_unsigned() { Self::ALL[self as usize + 4] } else { self }
    }

    /// The same relation on unsigned numbers.
    pub const fn unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize - 4] } else { self }
    }

    /// `<` for `<=` and `>` for `>=`; any other predicate itself.
    pub const fn strict(self) -> Self {
        if self.is_equality() { self } else { Self::ALL[self as usize & !1] }
    }

    /// `<=` for `<` and `>=` for `>`; any other predicate itself.
    pub const fn non_strict(self) -> Self {
        if self.is_equality() { self } else { Self::ALL[self as usize | 1] }
    }

    /// Whether it is `eq` or `ne`.
    #[inline]
    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether it orders signed numbers.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self as u8 >= Self::Sgt as u8
    }

    /// Whether it orders unsigned numbers.
    #[inline]
    pub const fn is_unsigned(self) -> bool {
        !self.is_equality() && !self.is_signed()
    }

    /// Whether it holds for operands that compare as `order`, under its own signedness.
    #[inline]
    pub const fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }
}

keywords! {
    /// The predicate of an `fcmp`. Its number has a bit for each of equal, greater, less and unordered.
    #[derive(PartialOrd, Ord)]
    pub enum FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

impl FloatPredicate {
    /// The predicate whose number is the low four of `bits`.
    pub const fn from_bits(bits: u8) -> Self {
        Self::ALL[bits as usize & 15]
    }

    /// The predicate that holds exactly when this one does not.
    pub const fn inverse(self) -> Self {
        Self::from_bits(!(self as u8))
    }

    /// The predicate that says the same with the operands swapped.
    pub const fn swapped(self) -> Self {
        let bits = self as u8;
        Self::from_bits(bits & 0b1001 | (bits & 0b10) << 1 | (bits & 0b100) >> 1)
    }

    /// The same relation, false for a NaN.
    pub const fn ordered(self) -> Self {
        Self::from_bits(self as u8 & Self::Ord as u8)
    }

    /// The same relation, true for a NaN.
    pub const fn unordered(self) -> Self {
        Self::from_bits(self as u8 | Self::Uno as u8)
    }

    /// Whether it holds for operands that compare as `order`, which is `None` if either is a NaN.
    pub const fn holds(self, order: Option<Ordering>) -> bool {
        let case = match order {
            Some(Ordering::Equal) => Self::Oeq,
            Some(Ordering::Greater) => Self::Ogt,
            Some(Ordering::Less) => Self::Olt,
            None => Self::Uno,
        };
        self as u8 & case as u8 != 0
    }
}
