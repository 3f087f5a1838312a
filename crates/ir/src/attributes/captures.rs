//! What a callee may keep of a pointer.

bitflags::bitflags! {
    /// The parts of a pointer that may be captured. A whole part includes its weaker form.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CaptureComponents: u8 {
        /// Whether the address is null.
        const ADDRESS_IS_NULL = 1;
        /// The address.
        const ADDRESS = 3;
        /// The right to read through the pointer.
        const READ_PROVENANCE = 4;
        /// The right to read and write through the pointer.
        const PROVENANCE = 12;
    }
}

impl CaptureComponents {
    /// Nothing is captured.
    pub const NONE: CaptureComponents = Self::empty();
    /// Everything may be captured.
    pub const ALL: CaptureComponents = Self::all();
    /// The spelling of each part inside `captures(...)`, in the order of printing.
    pub const NAMES: [(&str, CaptureComponents); 4] = [
        ("address", Self::ADDRESS),
        ("address_is_null", Self::ADDRESS_IS_NULL),
        ("provenance", Self::PROVENANCE),
        ("read_provenance", Self::READ_PROVENANCE),
    ];
}

/// What is captured through the result and what by other means: the payload of `captures`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CaptureInfo {
    /// What may be captured by any means but the result.
    pub other: CaptureComponents,
    /// What may be captured through the result.
    pub result: CaptureComponents,
}

impl CaptureInfo {
    /// `captures(none)`.
    pub const NONE: CaptureInfo = Self::uniform(CaptureComponents::NONE);
    /// What a parameter without the attribute may capture.
    pub const ALL: CaptureInfo = Self::uniform(CaptureComponents::ALL);

    /// The same parts through the result and by other means.
    pub const fn uniform(components: CaptureComponents) -> CaptureInfo {
        CaptureInfo { other: components, result: components }
    }

    /// What may be captured by any means.
    pub const fn any(self) -> CaptureComponents {
        self.other.union(self.result)
    }

    /// Whether nothing is captured.
    pub const fn is_none(self) -> bool {
        self.any().is_empty()
    }

    /// The packed form.
    pub const fn bits(self) -> u8 {
        self.other.bits() << 4 | self.result.bits()
    }

    /// Unpacks [`bits`](Self::bits).
    pub const fn from_bits(bits: u8) -> CaptureInfo {
        CaptureInfo {
            other: CaptureComponents::from_bits_retain(bits >> 4),
            result: CaptureComponents::from_bits_retain(bits & 15),
        }
    }
}
