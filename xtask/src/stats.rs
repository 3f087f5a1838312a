//! Per-pass statistics as JSON.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use lapidary::command::Status;

use crate::tools::{lapidary, root};

/// Write a report of counters, rule firings and sizes for each file and pass.
#[derive(clap::Args)]
pub struct Options {
    /// Files or folders of IR [default: the examples, which testdata/baseline.json covers]
    inputs: Vec<PathBuf>,
    /// The pipeline
    #[arg(long, default_value = "instcombine,attributor,deadargelim,objc-arc-contract,loop-reduce,dce")]
    passes: String,
    /// The output file
    #[arg(short = 'o', value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Add a diff of each changed function
    #[arg(long)]
    diffs: bool,
    /// Add timings
    #[arg(long)]
    timings: bool,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let report =
            if self.output.as_os_str() == "-" { self.output.clone() } else { std::path::absolute(&self.output)? };
        let mut arguments: Vec<OsString> = vec!["--disable-output".into(), "--report".into(), report.into()];
        arguments.push(format!("--passes={}", self.passes).into());
        arguments.extend(self.diffs.then(|| "--report-diffs".into()));
        arguments.extend(self.timings.then(|| "--report-timings".into()));
        arguments.push("--".into());
        arguments.extend(self.inputs.iter().map(Into::into));
        if self.inputs.is_empty() {
            // Paths in a report are as given, so these must not depend on where the checkout is.
            std::env::set_current_dir(root())?;
            arguments.push("examples".into());
        }
        let printed = lapidary(arguments, &[]);
        eprint!("{}", printed.errors);
        std::io::stdout().write_all(&printed.output)?;
        ensure!(printed.status == Status::Success, "the report is incomplete");
        Ok(())
    }
}
