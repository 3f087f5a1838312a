//! Facts, ordered by strength.

use lapidary_ir::{CaptureInfo, Context, FloatClasses, MemoryEffects, ModRef};

/// A family of claims, from one that holds only of what never happens to one that always holds.
pub trait Lattice: Clone + PartialEq + Send + Sync + 'static {
    /// How often an assumption may weaken before it is given up. A lattice with long chains sets a small number.
    const MAX_CHANGES: u32 = u32::MAX;

    /// The strongest claim, which is assumed at first.
    fn best() -> Self;

    /// The claim that says nothing.
    fn worst() -> Self;

    /// A claim that follows from `self` and also follows from `other`.
    #[must_use]
    fn either(&self, other: &Self, cx: &Context) -> Self;

    /// A claim that follows from the two together.
    #[must_use]
    fn both(&self, other: &Self, _cx: &Context) -> Self {
        if *self == Self::worst() { other.clone() } else { self.clone() }
    }
}

/// What is known of a position, and what is assumed of it. The assumption only weakens, and never past the known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State<L> {
    /// What holds whatever becomes of any assumption.
    pub known: L,
    /// What holds if all other assumptions do.
    pub assumed: L,
}

/// `true` claims that the property holds.
impl Lattice for bool {
    fn best() -> Self {
        true
    }

    fn worst() -> Self {
        false
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        *self && *other
    }
}

/// A lower bound, such as an alignment or a number of bytes.
impl Lattice for u64 {
    const MAX_CHANGES: u32 = 8;

    fn best() -> Self {
        u64::MAX
    }

    fn worst() -> Self {
        0
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        *self.min(other)
    }

    fn both(&self, other: &Self, _: &Context) -> Self {
        *self.max(other)
    }
}

macro_rules! sets_of_possibilities {
    ($($set:ty: $none:expr, $all:expr;)*) => {$(
        /// Claims that nothing outside the set happens.
        impl Lattice for $set {
            fn best() -> Self {
                $none
            }

            fn worst() -> Self {
                $all
            }

            fn either(&self, other: &Self, _: &Context) -> Self {
                *self | *other
            }

            fn both(&self, other: &Self, _: &Context) -> Self {
                *self & *other
            }
        }
    )*};
}

sets_of_possibilities! {
    ModRef: ModRef::None, ModRef::ReadWrite;
    MemoryEffects: MemoryEffects::NONE, MemoryEffects::UNKNOWN;
    CaptureInfo: CaptureInfo::NONE, CaptureInfo::ALL;
    FloatClasses: FloatClasses::empty(), FloatClasses::ALL;
}
