//! Seeded properties of reading and printing.

use fastrand::Rng;
use lapidary_text::{SourceMap, parse, to_string};

use crate::{generator, reprint};

#[test]
fn what_is_printed_reads_back_the_same() {
    for seed in 0..200 {
        let printed = reprint(generator::module(seed));
        assert_eq!(reprint(&printed), printed, "seed {seed}");
    }
}

#[test]
fn layout_does_not_matter() {
    const GAPS: [&str; 8] =
        [" ", "\n", "\t", "\r\n", "  \n\n", " ; } define \" @x =\n", "/* \"\n} */", "\n\n\n        "];
    for seed in 0..50 {
        let (text, mut rng) = (generator::module(seed), Rng::with_seed(seed));
        let scattered: String =
            text.split_whitespace().flat_map(|token| [token, GAPS[rng.usize(..GAPS.len())]]).collect();
        let expected = reprint(&text);
        assert_eq!(reprint(scattered), expected, "seed {seed}");
        assert_eq!(reprint(text.replace('\n', " ")), expected, "seed {seed}");
    }
}

#[test]
fn damaged_text_is_read_or_explained() {
    let mut refused = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut text = reprint(generator::module(seed % 40)).into_bytes();
        let at = rng.usize(..text.len());
        match rng.u8(..4) {
            0 => text.truncate(at),
            1 => text[at] = rng.u8(..),
            2 => drop(text.drain(at..text.len().min(at + rng.usize(..12)))),
            _ => text.insert(at, text[rng.usize(..text.len())]),
        }
        match parse(&text) {
            Ok(module) => {
                assert!(SourceMap::new(&text).is_ok() && parse(to_string(&module).as_bytes()).is_ok(), "seed {seed}")
            }
            Err(error) => {
                assert!(error.span().end <= text.len() && error.render("x.ll", &text).contains("x.ll"), "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(refused > 150, "only {refused} were refused");
}
