//! Any bytes through the bitcode reader, the verifier and the writers.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| match lapidary_bitcode::read(bytes) {
    Ok(module) => lapidary_fuzz::check(&module),
    Err(error) => drop(error.to_string()),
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
