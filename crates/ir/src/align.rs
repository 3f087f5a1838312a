//! Alignments.

/// An alignment in bytes: a power of two up to 2<sup>32</sup>.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    /// No constraint.
    pub const ONE: Self = Self(0);
    /// The largest alignment that the IR allows.
    pub const MAX: Self = Self(32);

    /// The alignment of `bytes`, if that is a power of two up to [`Align::MAX`].
    pub const fn from_bytes(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() && bytes <= Self::MAX.bytes() { Some(Self(bytes.ilog2() as u8)) } else { None }
    }

    /// The alignment of 2<sup>`log2`</sup> bytes, capped at [`Align::MAX`].
    pub const fn from_log2(log2: u8) -> Self {
        if log2 > Self::MAX.0 { Self::MAX } else { Self(log2) }
    }

    /// The alignment in bytes.
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The number of low address bits that are zero.
    pub const fn log2(self) -> u8 {
        self.0
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        self.min(Self::from_log2(offset.trailing_zeros() as u8))
    }
}
