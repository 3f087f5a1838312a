//! Checking that time and memory grow in step with the input.

mod shapes;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::bench::{Cost, cost};
use crate::command;
use crate::tools::{output, release_binary};

/// How much more ten times the input may cost.
const MAX_GROWTH: f64 = 15.0;
const TIME_LIMIT_SECONDS: &str = "60";

/// Pipelines, of which `bitcode` stands for reading and writing that format.
const SUBJECTS: &str =
    "verify bitcode dce instcombine deadargelim attributor objc-arc-contract loop-simplify lcssa loop-reduce";

/// Time each pass, reader and writer on hard shapes at sizes N and 10N. Use an idle machine.
#[derive(clap::Args)]
pub struct Options {
    /// Take only shapes whose name contains this
    #[arg(long, default_value = "", hide_default_value = true)]
    shape: String,
    /// The pipelines to time, apart by spaces
    #[arg(long, default_value = SUBJECTS)]
    passes: String,
    /// Divide all sizes by this
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    shrink: u32,
    /// How many runs to take the best of
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The command to time [default: a release build]
    #[arg(long)]
    tool: Option<PathBuf>,
    /// Keep the modules in this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let tool = self.tool.clone().map_or_else(release_binary, Ok)?;
        let mut failed = 0;
        println!(
            "| shape | 10N | pass | time at 10N | growth | memory at 10N | growth |\n|---|--:|---|--:|--:|--:|--:|"
        );
        for shape in shapes::ALL.iter().filter(|shape| shape.name.contains(&self.shape)) {
            let work = tempfile::tempdir()?;
            let large = shape.size / self.shrink as usize;
            let folder = self.keep.as_deref().unwrap_or(work.path());
            let modules = [large / 10, large].map(|size| (size, folder.join(format!("{}-{size}.ll", shape.name))));
            modules.iter().try_for_each(|(size, path)| std::fs::write(path, shape.text(*size)))?;
            for passes in self.passes.split_whitespace() {
                let [small, big] = modules.each_ref().map(|(_, module)| self.best_cost(&tool, passes, module));
                print!("| {} | {large} | {passes} | ", shape.name);
                let holds = match small.and_then(|small| Ok((small, big?))) {
                    Ok(([small_time, small_peak], [time, peak])) => {
                        let (slower, larger) = (time / small_time, peak / small_peak);
                        print!("{time:.2} s | {slower:.1}x | {peak:.0} MiB | {larger:.1}x |");
                        slower.max(larger) <= MAX_GROWTH
                    }
                    Err(error) => {
                        print!("{} | | | |", error.to_string().replace('\n', " "));
                        false
                    }
                };
                println!("{}", if holds { "" } else { " FAIL" });
                failed += usize::from(!holds);
            }
        }
        ensure!(failed == 0, "{failed} rows grow by more than {MAX_GROWTH}x");
        Ok(())
    }

    fn best_cost(&self, tool: &Path, passes: &str, module: &Path) -> Result<Cost> {
        let bitcode = module.with_extension("bc");
        let (passes, module) = if passes == "bitcode" {
            output(command!("timeout", TIME_LIMIT_SECONDS, tool, module, "-o", &bitcode))?;
            ("verify", &*bitcode)
        } else {
            (passes, module)
        };
        let run = || cost(command!("timeout", TIME_LIMIT_SECONDS, tool), passes, module);
        (1..self.runs).try_fold(run()?, |best, _| run().map(|it| [best[0].min(it[0]), best[1].min(it[1])]))
    }
}
