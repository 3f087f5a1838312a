//! Any bytes through the bitcode reader, the verifier and the bitcode writer.

#![no_main]

use lapidary_verifier::verify;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = lapidary_bitcode::read(bytes) else { return };
    let mut written = Vec::new();
    lapidary_bitcode::write(&module, &mut written).expect("a vector takes any bytes");
    if verify(&module).is_ok() {
        let again = lapidary_bitcode::read(&written).unwrap_or_else(|error| panic!("the output is corrupt: {error}"));
        verify(&again).unwrap_or_else(|errors| panic!("the output does not verify: {errors}"));
    }
    // With `-disable-verify`, the command prints any module that was read.
    lapidary_text::write(&module, std::io::sink()).expect("a sink takes any bytes");
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let keeps_framing = random.u8(..4) != 0;
    let mutated = keeps_framing.then(|| lapidary_bitcode::mutate(&data[..size], |bound| random.usize(..bound)));
    match mutated.flatten().filter(|mutated| mutated.len() <= max_size) {
        Some(mutated) => {
            data[..mutated.len()].copy_from_slice(&mutated);
            mutated.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});
