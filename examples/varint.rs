//! Variable-length integers.
#![no_std]

/// Reads one integer from the front of `bytes`, or gives 0.
#[unsafe(no_mangle)]
pub fn decode(bytes: &[u8]) -> u64 {
    let mut value = 0;
    for (at, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * at);
        if byte & 0x80 == 0 {
            return value;
        }
    }
    0
}

/// The number of bytes that `value` takes.
#[unsafe(no_mangle)]
pub fn length(value: u64) -> u32 {
    (64 - (value | 1).leading_zeros()).div_ceil(7)
}
