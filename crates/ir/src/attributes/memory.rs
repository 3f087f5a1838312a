//! What a function may do to each kind of memory.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign};

use super::CaptureInfo;

/// Whether memory may be read, written, both or neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModRef {
    /// Neither read nor written.
    None = 0,
    /// Only read.
    Read = 1,
    /// Only written.
    Write = 2,
    /// Read and written.
    ReadWrite = 3,
}

impl ModRef {
    /// All four values.
    pub const ALL: [ModRef; 4] = [ModRef::None, ModRef::Read, ModRef::Write, ModRef::ReadWrite];

    /// The value that allows just these accesses.
    pub const fn new(reads: bool, writes: bool) -> ModRef {
        Self::from_bits(reads as u16 | (writes as u16) << 1)
    }

    const fn from_bits(bits: u16) -> ModRef {
        Self::ALL[bits as usize & 3]
    }

    const fn bits(self) -> u16 {
        self as u16
    }

    /// Whether memory may be read.
    pub const fn reads(self) -> bool {
        self.bits() & 1 != 0
    }

    /// Whether memory may be written.
    pub const fn writes(self) -> bool {
        self.bits() & 2 != 0
    }

    /// Whether memory is neither read nor written.
    pub const fn is_none(self) -> bool {
        self.bits() == 0
    }

    /// The spelling inside `memory(...)`.
    pub const fn name(self) -> &'static str {
        ["none", "read", "write", "readwrite"][self as usize]
    }
}

/// The kinds of memory that the `memory` attribute tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    /// Memory reached through pointer arguments.
    Argument,
    /// Memory that the module cannot reach.
    Inaccessible,
    /// `errno`.
    Errno,
    /// Everything else.
    Other,
    /// State that the target defines.
    Target0,
    /// More state that the target defines.
    Target1,
}

impl MemoryKind {
    /// Every kind, in the order of printing.
    pub const ALL: [MemoryKind; 6] =
        [Self::Argument, Self::Inaccessible, Self::Errno, Self::Other, Self::Target0, Self::Target1];

    /// The spelling inside `memory(...)`. [`Other`](Self::Other) has none: it is the default.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            Self::Argument => Some("argmem"),
            Self::Inaccessible => Some("inaccessiblemem"),
            Self::Errno => Some("errnomem"),
            Self::Other => None,
            Self::Target0 => Some("target_mem0"),
            Self::Target1 => Some("target_mem1"),
        }
    }
}

/// A [`ModRef`] for each [`MemoryKind`]: the payload of `memory`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    /// Touches no memory.
    pub const NONE: MemoryEffects = Self::all(ModRef::None);
    /// May read anything, and writes nothing.
    pub const READ_ONLY: MemoryEffects = Self::all(ModRef::Read);
    /// May write anything, and reads nothing.
    pub const WRITE_ONLY: MemoryEffects = Self::all(ModRef::Write);
    /// May read and write anything.
    pub const UNKNOWN: MemoryEffects = Self::all(ModRef::ReadWrite);

    /// The same access to every kind of memory.
    pub const fn all(access: ModRef) -> MemoryEffects {
        MemoryEffects(access.bits() * 0b0101_0101_0101)
    }

    /// An access to one kind of memory and to no other.
    pub const fn only(kind: MemoryKind, access: ModRef) -> MemoryEffects {
        MemoryEffects(access.bits() << (2 * kind as u16))
    }

    /// The access to one kind of memory.
    pub const fn get(self, kind: MemoryKind) -> ModRef {
        ModRef::from_bits(self.0 >> (2 * kind as u16))
    }

    /// These effects with the access to `kind` replaced.
    pub const fn with(self, kind: MemoryKind, access: ModRef) -> MemoryEffects {
        MemoryEffects(self.without(kind).0 | Self::only(kind, access).0)
    }

    /// These effects with no access to `kind`.
    pub const fn without(self, kind: MemoryKind) -> MemoryEffects {
        MemoryEffects(self.0 & !Self::only(kind, ModRef::ReadWrite).0)
    }

    /// The access to memory of any kind.
    pub const fn any(self) -> ModRef {
        ModRef::new(self.0 & Self::READ_ONLY.0 != 0, self.0 & Self::WRITE_ONLY.0 != 0)
    }

    /// Whether no memory but that of `kind` is touched.
    pub const fn only_accesses(self, kind: MemoryKind) -> bool {
        self.without(kind).0 == 0
    }

    /// The packed form: two bits for each kind.
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// Unpacks [`bits`](Self::bits).
    pub const fn from_bits(bits: u16) -> MemoryEffects {
        MemoryEffects(bits & Self::UNKNOWN.0)
    }
}

macro_rules! lattice {
    ($($name:ident),*) => {$(
        impl BitAnd for $name {
            type Output = $name;
            fn bitand(self, other: $name) -> $name {
                $name::from_bits(self.bits() & other.bits())
            }
        }

        impl BitOr for $name {
            type Output = $name;
            fn bitor(self, other: $name) -> $name {
                $name::from_bits(self.bits() | other.bits())
            }
        }

        impl BitAndAssign for $name {
            fn bitand_assign(&mut self, other: $name) {
                *self = *self & other;
            }
        }

        impl BitOrAssign for $name {
            fn bitor_assign(&mut self, other: $name) {
                *self = *self | other;
            }
        }
    )*};
}

lattice!(ModRef, MemoryEffects, CaptureInfo);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_of_memory_are_independent() {
        let effects = MemoryEffects::READ_ONLY.with(MemoryKind::Argument, ModRef::Write);
        assert_eq!(effects.get(MemoryKind::Argument), ModRef::Write);
        assert_eq!(effects.get(MemoryKind::Target1), ModRef::Read);
        assert_eq!(effects.any(), ModRef::ReadWrite);
        assert!((effects & MemoryEffects::WRITE_ONLY).only_accesses(MemoryKind::Argument));
    }
}
