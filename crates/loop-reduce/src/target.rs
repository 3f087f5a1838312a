//! What the cost model knows about a machine. Costs count instructions.

/// `base + index × scale + offset`, where `base` and `index` are registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    /// Whether there is a base.
    pub has_base: bool,
    /// What the index is multiplied by; zero if there is none.
    pub scale: i64,
    /// The constant.
    pub offset: i64,
}

impl Mode {
    /// The same sum, with a lone unscaled index as the base.
    pub(crate) fn normalized(self) -> Self {
        if !self.has_base && self.scale == 1 { Self { has_base: true, scale: 0, ..self } } else { self }
    }
}

/// A machine, as far as loops care.
pub trait Target: Sync {
    /// Whether an access of `bytes` bytes can form its address in this way for free.
    fn is_legal_address(&self, mode: Mode, bytes: u64) -> bool;

    /// Whether an addition or a comparison can hold this constant.
    fn is_legal_immediate(&self, value: i64) -> bool;

    /// The integer registers that a loop can keep values in, which are fewer if it makes calls.
    fn registers(&self, across_calls: bool) -> u32;

    /// The cost of computing the sum into a new register.
    fn sum_cost(&self, mode: Mode) -> f32 {
        let scaling = if matches!(mode.scale, 0 | 1) { 0.0 } else { self.multiply_cost(Some(mode.scale)) };
        scaling + f32::from(mode.has_base && mode.scale != 0) + f32::from(mode.offset != 0)
    }

    /// The cost of multiplying a register, which stays live, by a constant or else by another register.
    fn multiply_cost(&self, factor: Option<i64>) -> f32 {
        if factor.is_some_and(|factor| factor.unsigned_abs().is_power_of_two()) { 1.0 } else { 1.5 }
    }

    /// Whether an access can step its own address register by `step` for free.
    fn folds_increment(&self, _step: i64) -> bool {
        false
    }

    /// Whether most operations overwrite an operand, so that one that must stay live is copied first.
    fn overwrites_operands(&self) -> bool {
        false
    }

    /// Whether branching on a sum being zero needs no comparison.
    fn tests_zero_for_free(&self) -> bool {
        true
    }
}

/// The model for a target triple.
pub fn for_triple(triple: &str) -> &'static dyn Target {
    match triple.split('-').next().unwrap_or_default() {
        "x86_64" | "x86_64h" | "amd64" => &X86_64,
        "aarch64" | "aarch64_be" | "arm64" | "arm64e" | "arm64ec" => &AArch64,
        _ => &Generic,
    }
}

/// x86-64: a scaled index and an offset in any address, and `lea`.
#[derive(Clone, Copy, Debug)]
pub struct X86_64;

impl Target for X86_64 {
    fn is_legal_address(&self, mode: Mode, _bytes: u64) -> bool {
        matches!(mode.scale, 0 | 1 | 2 | 4 | 8) && self.is_legal_immediate(mode.offset)
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        i32::try_from(value).is_ok()
    }

    fn registers(&self, across_calls: bool) -> u32 {
        if across_calls { 6 } else { 15 }
    }

    fn overwrites_operands(&self) -> bool {
        true
    }

    fn sum_cost(&self, mode: Mode) -> f32 {
        match mode.normalized() {
            Mode { scale: 0, offset: 0, .. } => 0.0,
            // Three parts are slow on most cores, and are split in two.
            Mode { has_base: true, scale: 1 | 2 | 4 | 8, offset } if offset != 0 => 1.5,
            mode if self.is_legal_address(mode, 0) => 1.0,
            _ => 2.0,
        }
    }

    fn multiply_cost(&self, factor: Option<i64>) -> f32 {
        match factor {
            Some(2..=5 | 8 | 9) => 1.0,
            Some(factor) if factor.unsigned_abs().is_power_of_two() => 2.0,
            Some(_) => 1.5,
            None => 2.0,
        }
    }
}

/// AArch64: an index scaled by the size of the access, or an offset, but not both.
#[derive(Clone, Copy, Debug)]
pub struct AArch64;

impl Target for AArch64 {
    fn is_legal_address(&self, mode: Mode, bytes: u64) -> bool {
        let size = bytes.clamp(1, 16) as i64;
        match mode.normalized() {
            Mode { has_base: false, .. } => false,
            Mode { scale: 0, offset, .. } => {
                (-256..256).contains(&offset) || (offset % size == 0 && (0..4096).contains(&(offset / size)))
            }
            Mode { scale, offset, .. } => offset == 0 && (scale == 1 || scale == size),
        }
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        let magnitude = value.unsigned_abs();
        magnitude < 1 << 12 || (magnitude < 1 << 24 && magnitude.trailing_zeros() >= 12)
    }

    fn registers(&self, across_calls: bool) -> u32 {
        if across_calls { 11 } else { 29 }
    }

    fn sum_cost(&self, mode: Mode) -> f32 {
        f32::from(mode.normalized().scale != 0) + f32::from(mode.offset != 0)
    }

    fn folds_increment(&self, step: i64) -> bool {
        (-256..256).contains(&step)
    }
}

/// Any other machine: a base and a small offset in an address, few registers, and nothing for free.
#[derive(Clone, Copy, Debug)]
pub struct Generic;

impl Target for Generic {
    fn is_legal_address(&self, mode: Mode, _bytes: u64) -> bool {
        mode.normalized().scale == 0 && (0..256).contains(&mode.offset)
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        (-256..256).contains(&value)
    }

    fn registers(&self, across_calls: bool) -> u32 {
        if across_calls { 4 } else { 8 }
    }

    fn tests_zero_for_free(&self) -> bool {
        false
    }
}
