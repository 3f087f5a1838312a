//! Any bytes through the bitcode reader, the verifier and the writers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match lapidary_bitcode::read(bytes) {
    Ok(module) => lapidary_fuzz::check(&module),
    Err(error) => drop(error.to_string()),
});
