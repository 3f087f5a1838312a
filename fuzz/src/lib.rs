//! What the fuzz targets share: the property that they check, and a mutator that knows what a token is.

use std::ops::Range;

use lapidary_ir::Module;
use lapidary_verifier::verify;

/// Verifies a module that was read, and writes it as text and as bitcode. If it is sound, both must read back so.
pub fn check(module: &Module) {
    let is_sound = verify(module).is_ok();
    let (text, mut bitcode) = (lapidary_text::to_string(module), Vec::new());
    // The writer refuses the little that bitcode cannot hold.
    let has_bitcode = lapidary_bitcode::write(module, &mut bitcode).is_ok();
    if !is_sound {
        return;
    }
    let again = lapidary_text::parse(text.as_bytes())
        .unwrap_or_else(|error| panic!("the text does not parse: {}", error.render("output", text.as_bytes())));
    verify(&again).unwrap_or_else(|errors| panic!("the text does not verify: {errors}\n{text}"));
    if !has_bitcode {
        return;
    }
    let again =
        lapidary_bitcode::read(&bitcode).unwrap_or_else(|error| panic!("the bitcode does not read: {error}\n{text}"));
    verify(&again).unwrap_or_else(|errors| panic!("the bitcode does not verify: {errors}\n{text}"));
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.%@!#$^-".contains(byte)
}

/// The run of bytes around `at` that `belongs` accepts.
fn run_around(text: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> Range<usize> {
    let before = text[..at].iter().rev().take_while(|byte| belongs(byte)).count();
    at - before..at + text[at..].iter().take_while(|byte| belongs(byte)).count()
}

/// Numbers at the edges of what the reader stores.
const NUMBERS: [&str; 10] = [
    "0",
    "1",
    "-1",
    "255",
    "65536",
    "8388608",
    "2147483648",
    "4294967295",
    "9223372036854775808",
    "18446744073709551615",
];

/// `text` with one word or line replaced by another of its own, which mostly keeps it readable.
pub fn mutate_text(text: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let position = |random: &mut fastrand::Rng| random.usize(..=text.len());
    let (old, new) = match random.u8(..8) {
        0 => (run_around(text, position(random), |&byte| byte != b'\n'), &b""[..]),
        1 | 2 => {
            let [old, new] = [(); 2].map(|()| run_around(text, position(random), |&byte| byte != b'\n'));
            (old, &text[new])
        }
        3 => {
            let from = position(random);
            let digit = text[from..].iter().position(u8::is_ascii_digit).map_or(from, |offset| from + offset);
            (run_around(text, digit, u8::is_ascii_digit), NUMBERS[random.usize(..NUMBERS.len())].as_bytes())
        }
        _ => {
            let old = run_around(text, position(random), is_word);
            let mut candidates = (0..32).map(|_| &text[run_around(text, position(random), is_word)]);
            let is_alike = |word: &&[u8]| match (word.first(), text[old.clone()].first()) {
                (Some(new), Some(old)) => new == old || new.is_ascii_alphabetic() && old.is_ascii_alphabetic(),
                _ => false,
            };
            let new = candidates.find(is_alike).unwrap_or_default();
            (old, new)
        }
    };
    [&text[..old.start], new, &text[old.end..]].concat()
}
