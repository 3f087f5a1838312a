//! Classes of floating-point values.

bitflags::bitflags! {
    /// A set of classes of floating-point values: the payload of `nofpclass` and the mask of `llvm.is.fpclass`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        /// Signaling NaNs.
        const SIGNALING_NAN = 0x001;
        /// Quiet NaNs.
        const QUIET_NAN = 0x002;
        /// Negative infinity.
        const NEG_INF = 0x004;
        /// Negative normal numbers.
        const NEG_NORMAL = 0x008;
        /// Negative subnormal numbers.
        const NEG_SUBNORMAL = 0x010;
        /// Negative zero.
        const NEG_ZERO = 0x020;
        /// Positive zero.
        const POS_ZERO = 0x040;
        /// Positive subnormal numbers.
        const POS_SUBNORMAL = 0x080;
        /// Positive normal numbers.
        const POS_NORMAL = 0x100;
        /// Positive infinity.
        const POS_INF = 0x200;
        /// All NaNs.
        const NAN = 0x003;
        /// Both infinities.
        const INF = 0x204;
        /// Normal numbers of either sign.
        const NORMAL = 0x108;
        /// Subnormal numbers of either sign.
        const SUBNORMAL = 0x090;
        /// Both zeros.
        const ZERO = 0x060;
        /// Everything with a minus sign, but no NaN.
        const NEGATIVE = 0x03c;
        /// Everything with a plus sign, but no NaN.
        const POSITIVE = 0x3c0;
        /// Everything but NaNs and infinities.
        const FINITE = 0x1f8;
        /// Every value.
        const ALL = 0x3ff;
    }
}

impl FloatClasses {
    /// The spellings inside `nofpclass(...)`, in the order of printing: a group comes before its members.
    pub const NAMES: [(&str, FloatClasses); 16] = [
        ("all", Self::ALL),
        ("nan", Self::NAN),
        ("snan", Self::SIGNALING_NAN),
        ("qnan", Self::QUIET_NAN),
        ("inf", Self::INF),
        ("ninf", Self::NEG_INF),
        ("pinf", Self::POS_INF),
        ("zero", Self::ZERO),
        ("nzero", Self::NEG_ZERO),
        ("pzero", Self::POS_ZERO),
        ("sub", Self::SUBNORMAL),
        ("nsub", Self::NEG_SUBNORMAL),
        ("psub", Self::POS_SUBNORMAL),
        ("norm", Self::NORMAL),
        ("nnorm", Self::NEG_NORMAL),
        ("pnorm", Self::POS_NORMAL),
    ];
}
