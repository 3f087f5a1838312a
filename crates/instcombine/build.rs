//! Compiles `rules/` into the tables that the matcher runs.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

fn compile() -> Result<(), Box<dyn Error>> {
    let compiled = lapidary_rules::RuleSet::from_directory(Path::new("rules"))?.compile()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    fs::write(out.join("tables.rs"), compiled.source)?;
    fs::write(out.join("steps.bin"), compiled.steps)?;
    fs::write(out.join("jumps.bin"), compiled.jumps)?;
    Ok(fs::write(out.join("variants.bin"), compiled.variants)?)
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=rules");
    compile().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
