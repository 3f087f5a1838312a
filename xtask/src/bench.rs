//! Timing the command beside opt-22.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::corpus::Corpus;
use crate::tools::{OPT, output, release_binary};

/// Time lapidary and opt-22 as whole processes, and print a Markdown table. Use an idle machine.
#[derive(clap::Args)]
pub struct Options {
    /// Modules to time [default: one stage of each corpus program]
    modules: Vec<PathBuf>,
    /// The pipeline
    #[arg(long, default_value = "instcombine")]
    passes: String,
    /// The stage: front.ll, ssa.ll, ssa.bc, debug.ll or o2.ll
    #[arg(long, default_value = "ssa.ll")]
    stage: String,
    /// How many runs to take the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// lapidary's number of threads [default: one for each core]
    #[arg(long)]
    threads: Option<usize>,
    /// The command to time [default: a release build]
    #[arg(long)]
    tool: Option<PathBuf>,
    #[command(flatten)]
    corpus: Corpus,
}

/// Wall-clock seconds and peak MiB.
pub(crate) type Cost = [f64; 2];

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let mut modules = self.modules.clone();
        if modules.is_empty() {
            modules.extend(self.corpus.programs()?.iter().map(|program| program.join(&self.stage)));
        }
        let (theirs, mut ours) = (Command::new(OPT), Command::new(self.tool.clone().map_or_else(release_binary, Ok)?));
        ours.args(self.threads.map(|threads| format!("--threads={threads}")));
        output(Command::new(OPT).arg("--version"))?;
        println!(
            "| module | opt-22 | lapidary | faster | opt-22 | lapidary | smaller |\n|---|--:|--:|--:|--:|--:|--:|"
        );
        let mut log_ratios = [0.0; 2];
        for module in &modules {
            let mut best = [[f64::INFINITY; 2]; 2];
            for _ in 0..self.runs {
                let costs = [cost(&theirs, &self.passes, module)?, cost(&ours, &self.passes, module)?];
                best.as_flattened_mut()
                    .iter_mut()
                    .zip(costs.as_flattened())
                    .for_each(|(best, &it)| *best = best.min(it));
            }
            let [[their_time, their_peak], [time, peak]] = best;
            let (faster, smaller) = (their_time / time, their_peak / peak);
            log_ratios = [log_ratios[0] + faster.ln(), log_ratios[1] + smaller.ln()];
            let name = module.strip_prefix(&self.corpus.folder).unwrap_or(module).display();
            println!(
                "| {name} | {their_time:.3} s | {time:.3} s | {faster:.1}x | {their_peak:.0} MiB | {peak:.0} MiB | {smaller:.1}x |"
            );
        }
        let [faster, smaller] = log_ratios.map(|sum| (sum / modules.len() as f64).exp());
        println!("| geometric mean | | | {faster:.1}x | | | {smaller:.1}x |");
        Ok(())
    }
}

/// The cost of one run of `tool`, which has its own options already. The output has the format of `module`.
pub(crate) fn cost(tool: &Command, passes: &str, module: &Path) -> Result<Cost> {
    let work = tempfile::tempdir()?;
    let (peak, out) = (work.path().join("peak"), work.path().join("out"));
    // opt-22 would otherwise run the pass a second time, and abort if that changes anything.
    let passes = format!("-passes={}", passes.replace("instcombine", "instcombine<no-verify-fixpoint>"));
    let text = (module.extension() != Some("bc".as_ref())).then_some("-S");
    let mut timed = Command::new("time");
    timed.args(["-f%M", "-o"]).arg(&peak).arg(tool.get_program()).args(tool.get_args());
    let start = Instant::now();
    output(timed.arg(passes).args(text).arg(module).arg("-o").arg(out))?;
    let seconds = start.elapsed().as_secs_f64();
    let kibibytes: f64 = std::fs::read_to_string(peak)?.trim().parse().context("GNU time gave no peak")?;
    Ok([seconds, kibibytes / 1024.0])
}
