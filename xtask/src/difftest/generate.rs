//! Where the modules under test come from.

use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use super::checks::Check;
use crate::command;
use crate::tools::{OPT, attempt, ir_files, output, root};

/// What LLVM does to a csmith program first, so that each pass meets code of every stage.
const STAGES: [&str; 6] = [
    "verify",
    "internalize,function(sroa)",
    "function(sroa,early-cse,simplifycfg)",
    "function(sroa),cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce",
    "function(sroa,simplifycfg,loop(loop-rotate),loop-mssa(licm),loop(indvars))",
    "default<O1>",
];

/// Words that a mutation may swap for one another.
const KINDRED: [&str; 11] = [
    "add sub mul shl",
    "and or xor add",
    "udiv sdiv urem srem",
    "shl lshr ashr",
    "fadd fsub fmul fdiv",
    "eq ne ugt uge ult ule sgt sge slt sle",
    "oeq one olt oge ord uno ueq une",
    "zext sext",
    "nsw nuw",
    "0 1 -1 2 7 8 31 32 127 -128 255 undef poison",
    "true false undef poison",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Csmith,
    Stress,
    Mutant,
}

/// The text of each fixture that is a well-formed module.
pub(super) fn mutable_fixtures() -> Result<Vec<String>> {
    let texts = ir_files(&root().join("testdata"))?.into_iter().filter_map(|path| fs::read_to_string(path).ok());
    Ok(texts.filter(|text| is_well_formed(text)).collect())
}

fn is_well_formed(text: &str) -> bool {
    lapidary::read(text.as_bytes()).is_ok_and(|module| lapidary::verifier::verify(&module).is_ok())
}

impl Source {
    pub(super) fn checks(self) -> &'static [Check] {
        match self {
            Self::Csmith => &[Check::Verifies, Check::Threads, Check::DebugInfo, Check::Runs, Check::RunsAfterO2],
            Self::Stress | Self::Mutant => &[Check::Verifies, Check::Threads],
        }
    }

    /// Writes a module to `path`, and tells whether it is usable.
    pub(super) fn generate(self, seed: u64, random: &mut Rng, fixtures: &[String], path: &Path) -> Result<bool> {
        let folder = path.parent().expect("the module is in a folder");
        match self {
            Self::Csmith => {
                let (source, front) = (folder.join("program.c"), folder.join("front.bc"));
                let functions = random.u8(2..7).to_string();
                let shape = ["--no-argc", "--max-funcs", &functions, "--max-block-depth", "4", "--max-array-dim", "2"];
                output(command!("csmith", "--seed", seed.to_string(), "-o", &source).args(shape).current_dir(folder))?;
                let flags = "-O2 -g -w -Xclang -disable-llvm-passes -I/usr/include/csmith -c -emit-llvm";
                output(command!("clang-22", &source, "-o", &front).args(flags.split(' ')))?;
                let stage = format!("-passes={}", STAGES[random.usize(..STAGES.len())]);
                Ok(attempt(command!(OPT, "-S", stage, "-internalize-public-api-list=main", &front, "-o", path))?
                    .is_ok())
            }
            Self::Stress => {
                let size = format!("-size={}", random.u32(20..400));
                output(command!("llvm-stress-22", format!("-seed={seed}"), size, "-o", path))?;
                Ok(true)
            }
            Self::Mutant => {
                let Some(mut text) = random.choice(fixtures).cloned() else { return Ok(false) };
                for _ in 0..random.u8(1..12) {
                    let mutant = mutate(&text, random);
                    if is_well_formed(&mutant) {
                        text = mutant;
                    }
                }
                fs::write(path, text)?;
                Ok(attempt(command!(OPT, "-disable-output", path))?.is_ok())
            }
        }
    }
}

/// `text` with one word swapped for a kindred one, or one local value for another.
fn mutate(text: &str, random: &mut Rng) -> String {
    let separators = [' ', ',', '\n', '(', ')'];
    let mut pieces: Vec<&str> = text.split_inclusive(separators).collect();
    let words: Vec<&str> = pieces.iter().map(|piece| piece.trim_end_matches(separators)).collect();
    let kindred = |word: &str| KINDRED.iter().find(|group| group.split(' ').any(|member| member == word));
    let sites: Vec<_> =
        (0..words.len()).filter(|&at| words[at].starts_with('%') || kindred(words[at]).is_some()).collect();
    let Some(&site) = random.choice(&sites) else { return text.into() };
    let choices: Vec<&str> = match kindred(words[site]) {
        Some(group) => group.split(' ').collect(),
        None => words[site.saturating_sub(60)..=site].iter().copied().filter(|word| word.starts_with('%')).collect(),
    };
    let replacement = choices[random.usize(..choices.len())].to_owned() + &pieces[site][words[site].len()..];
    pieces[site] = &replacement;
    pieces.concat()
}
