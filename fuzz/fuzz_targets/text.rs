//! Any bytes through the text reader, its diagnostics, the verifier and the text writer.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|text: &[u8]| match lapidary_text::parse(text) {
    Ok(module) => lapidary_fuzz::check(&module),
    Err(error) => drop(error.render("input", text)),
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.u8(..3) == 0 {
        return fuzzer_mutate(data, size, max_size);
    }
    let mutated = lapidary_fuzz::mutate_text(&data[..size], &mut random);
    let size = mutated.len().min(max_size);
    data[..size].copy_from_slice(&mutated[..size]);
    size
});
