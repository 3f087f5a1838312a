//! Building whole real programs as LLVM modules, to measure on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::command;
use crate::tools::{OPT, execute, output, root};

const CLANG_FLAGS: &str = "-O2 -g -flto -Xclang -disable-llvm-passes -w";
const RUSTC_FLAGS: &str = "-C linker-plugin-lto -C no-prepopulate-passes";
const CLEAN_UP: &str = "function(sroa,early-cse,simplifycfg)";

/// Where the corpus is, and which of its programs to take.
#[derive(clap::Args)]
pub struct Corpus {
    /// The corpus's folder
    #[arg(long = "corpus", value_name = "FOLDER", default_value_os_t = root().join("target/corpus"))]
    pub folder: PathBuf,
    /// Take only programs whose name contains this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub only: String,
}

impl Corpus {
    /// The folder of each finished program, in order.
    pub fn programs(&self) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let chosen = entries.filter(|entry| entry.file_name().to_string_lossy().contains(&self.only));
        let mut programs: Vec<_> = chosen.map(|entry| entry.path()).filter(|it| it.join("expected").exists()).collect();
        ensure!(!programs.is_empty(), "no programs in {}; run `cargo xtask corpus`", self.folder.display());
        programs.sort();
        Ok(programs)
    }
}

/// Build the programs of testdata/programs as modules at four stages. Finished ones are left alone.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        output(command!(OPT, "--version"))?;
        output(command!("clang-22", "--version"))?;
        let (sources, folder) = (root().join("testdata/programs"), std::path::absolute(&self.corpus.folder)?);
        let manifest =
            output(command!(env!("CARGO"), "metadata", "--no-deps", "--format-version=1").current_dir(&sources))?;
        let manifest: serde_json::Value = serde_json::from_str(&manifest)?;
        let front_ends = manifest["packages"][0]["metadata"]["front-end"].as_object().context("no list of programs")?;
        for (name, front_end) in front_ends.iter().filter(|(name, _)| name.contains(&self.corpus.only)) {
            let out = folder.join(name);
            if !out.join("expected").exists() {
                println!("building {name}");
                fs::create_dir_all(&out)?;
                let archive = compile(&sources, name, front_end == "rustc", &folder.join(".target"))?;
                let work = tempfile::tempdir()?;
                write_stages(&link_bitcode(&archive, &out, work.path())?, &out)?;
                fs::write(out.join("expected"), execute(&out.join("front.ll"), &[&out.join("rest.a")])?)?;
            }
        }
        Ok(())
    }
}

/// Builds one program as an archive in which its own code is unoptimized bitcode.
fn compile(sources: &Path, name: &str, is_rust: bool, target: &Path) -> Result<PathBuf> {
    let host = output(command!("rustc", "--print=host-tuple"))?.trim().to_owned();
    let tools = [("CC", "clang-22"), ("CXX", "clang++-22"), ("AR", "llvm-ar-22")];
    let flags =
        [("CFLAGS", CLANG_FLAGS), ("CXXFLAGS", CLANG_FLAGS), ("RUSTFLAGS", if is_rust { RUSTC_FLAGS } else { "" })];
    let build = ["build", "--release", "--locked", "--target", &host, "--features", name, "--target-dir"];
    output(command!(env!("CARGO")).args(build).arg(target).envs(tools).envs(flags).current_dir(sources))?;
    Ok(target.join(host).join("release/libprogram.a"))
}

/// Links the archive's bitcode into one internalized module in `work`, and puts its native members in `rest.a`.
fn link_bitcode(archive: &Path, out: &Path, work: &Path) -> Result<PathBuf> {
    output(command!("llvm-ar-22", "x", archive).current_dir(work))?;
    let mut members = fs::read_dir(work)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    members.sort();
    let is_bitcode =
        |path: &PathBuf| fs::read(path).is_ok_and(|bytes| lapidary::Format::of(&bytes) == lapidary::Format::Bitcode);
    let (bitcode, native): (Vec<_>, Vec<_>) = members.into_iter().partition(is_bitcode);
    let rest = out.join("rest.a");
    output(command!("llvm-ar-22", "rcs", &rest).args(native))?;
    let needed = output(command!("llvm-nm-22", "--no-llvm-bc", "--undefined-only", "-j", &rest))?;
    fs::write(work.join("public"), format!("main\n{needed}"))?;
    output(command!("llvm-link-22", "-o", "linked.bc").args(bitcode).current_dir(work))?;
    let internalize = ["-passes=always-inline,internalize,globaldce", "-internalize-public-api-file=public"];
    output(command!(OPT, "linked.bc", "-o", "whole.bc").args(internalize).current_dir(work))?;
    Ok(work.join("whole.bc"))
}

fn write_stages(whole: &Path, out: &Path) -> Result<()> {
    let to_ssa = format!("-passes={CLEAN_UP},cgscc(inline,{CLEAN_UP}),globaldce");
    let (front, ssa) = (out.join("front.ll"), out.join("ssa.ll"));
    output(command!(OPT, "-S", "-strip-debug", whole, "-o", &front))?;
    output(command!(OPT, "-S", &to_ssa, whole, "-o", out.join("debug.ll")))?;
    output(command!(OPT, "-S", &to_ssa, &front, "-o", &ssa))?;
    output(command!(OPT, &ssa, "-o", out.join("ssa.bc")))?;
    output(command!(OPT, "-S", "-passes=default<O2>", &front, "-o", out.join("o2.ll")))?;
    Ok(())
}
