//! Differential testing on generated modules under random pipelines.

mod checks;
mod generate;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use lapidary::ir::parallel;

use crate::command;
use crate::tools::{output, release_binary, root};
use checks::{Check, Subject};
use generate::Source;

const PASSES: [&str; 10] = [
    "instcombine<no-verify-fixpoint>",
    "instcombine<no-verify-fixpoint>",
    "instsimplify",
    "attributor",
    "attributor-light",
    "deadargelim",
    "loop-reduce",
    "objc-arc-contract",
    "lcssa",
    "dce",
];

/// Look for miscompiles and crashes on csmith programs, llvm-stress modules and mutated fixtures.
#[derive(clap::Args)]
pub struct Options {
    /// The first seed; a case is fixed by its kind and seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many csmith programs
    #[arg(long, default_value_t = 20)]
    csmith: u64,
    /// How many llvm-stress modules
    #[arg(long, default_value_t = 100)]
    stress: u64,
    /// How many mutated fixtures
    #[arg(long, default_value_t = 100)]
    mutants: u64,
    /// Start no case after this many seconds
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Give llvm-reduce this many seconds for each failure
    #[arg(long, default_value_t = 60)]
    reduce_seconds: u64,
    /// This pipeline, not random ones
    #[arg(long)]
    passes: Option<String>,
    /// The command to test [default: a release build]
    #[arg(long)]
    tool: Option<PathBuf>,
    /// Where failures are kept
    #[arg(long, value_name = "FOLDER", default_value_os_t = root().join("target/difftest"))]
    keep: PathBuf,
    /// For llvm-reduce: succeed if this check fails on the module
    #[arg(long, hide = true, requires_all = ["module", "passes"])]
    fails: Option<Check>,
    #[arg(hide = true)]
    module: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Passed,
    Failed,
    /// The generator gave nothing usable, or time ran out.
    Skipped,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let tool = self.tool.clone().map_or_else(release_binary, Ok)?;
        if let (Some(check), Some(module), Some(passes)) = (self.fails, &self.module, &self.passes) {
            ensure!(Subject::new(&tool, module, passes)?.fails(check)?.is_some(), "the check passes");
            return Ok(());
        }
        let deadline = Instant::now() + Duration::from_secs(self.seconds);
        let counts = [(Source::Stress, self.stress), (Source::Mutant, self.mutants), (Source::Csmith, self.csmith)];
        // Interleaved, so that a run cut short has still tried every kind.
        let most = counts.iter().map(|it| it.1).max().unwrap_or(0);
        let cases = (0..most).flat_map(|step| {
            counts.map(|(source, count)| (step * count / most..(step + 1) * count / most).map(move |at| (source, at)))
        });
        let fixtures = generate::mutable_fixtures()?;
        let verdicts = parallel::map(cases.flatten(), |(source, number)| match Instant::now() < deadline {
            true => self.try_case(&tool, source, self.seed + number, &fixtures).map(|verdict| (source, verdict)),
            false => Ok((source, Verdict::Skipped)),
        });
        let verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?;
        let tally = |source: Option<Source>| {
            let of_source = || verdicts.iter().filter(move |it| source.is_none_or(|source| it.0 == source));
            let count = |verdict| of_source().filter(|it| it.1 == verdict).count();
            let [passed, failed, skipped] = [Verdict::Passed, Verdict::Failed, Verdict::Skipped].map(count);
            (failed, format!("{passed} passed, {failed} failed, {skipped} skipped"))
        };
        counts.iter().for_each(|&(source, _)| println!("{source:?}: {}", tally(Some(source)).1));
        let (failed, summary) = tally(None);
        println!("{summary}");
        ensure!(failed == 0, "the failures are in {}", self.keep.display());
        Ok(())
    }

    fn try_case(&self, tool: &Path, source: Source, seed: u64, fixtures: &[String]) -> Result<Verdict> {
        let mut random = fastrand::Rng::with_seed(seed);
        let chosen: Vec<_> = (0..random.usize(1..=6)).map(|_| PASSES[random.usize(..PASSES.len())]).collect();
        let passes = self.passes.clone().unwrap_or_else(|| chosen.join(","));
        let work = tempfile::tempdir()?;
        let module = work.path().join("case.ll");
        if !source.generate(seed, &mut random, fixtures, &module)? {
            return Ok(Verdict::Skipped);
        }
        let subject = Subject::new(tool, &module, &passes)?;
        if source == Source::Csmith && subject.expected_output()?.is_none() {
            return Ok(Verdict::Skipped);
        }
        for &check in source.checks() {
            if let Some(fault) = subject.fails(check)? {
                let kept = self.keep.join(format!("{source:?}-{seed}.ll").to_lowercase());
                fs::create_dir_all(&self.keep)?;
                fs::copy(&module, &kept)?;
                let passes = shortest_failing_prefix(tool, &kept, &passes, check)?;
                println!("FAIL {} -passes='{passes}': {check:?}: {fault}", kept.display());
                self.reduce(tool, &kept, passes, check)?;
                return Ok(Verdict::Failed);
            }
        }
        Ok(Verdict::Passed)
    }

    /// Leaves a smaller module that fails the same check beside `module`.
    fn reduce(&self, tool: &Path, module: &Path, passes: &str, check: Check) -> Result<()> {
        if self.reduce_seconds == 0 {
            return Ok(());
        }
        let check = check.to_possible_value().expect("no check is hidden");
        let test = ["difftest", "--tool", &tool.to_string_lossy(), "--passes", passes, "--fails", check.get_name()];
        let test = test.map(|word| format!("--test-arg={word}"));
        let (limit, reduced) = (self.reduce_seconds.to_string(), module.with_extension("reduced.ll"));
        let this = std::env::current_exe()?;
        // Running out of time is fine, since each smaller module is saved as it is found.
        let _ = output(command!("timeout", limit, "llvm-reduce-22", module, "-o", reduced, "--test", this).args(test));
        Ok(())
    }
}

/// The pipeline up to the first pass after which `check` fails.
fn shortest_failing_prefix<'a>(tool: &Path, module: &Path, passes: &'a str, check: Check) -> Result<&'a str> {
    for (end, _) in passes.match_indices(',') {
        if Subject::new(tool, module, &passes[..end])?.fails(check)?.is_some() {
            return Ok(&passes[..end]);
        }
    }
    Ok(passes)
}
