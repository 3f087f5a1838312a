//! What must hold of a pipeline's output.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::command;
use crate::tools::{OPT, attempt, output};

/// Seconds that a program gets as it is. The optimized one gets many more, so that load alone fails nothing.
const PROGRAM_SECONDS: &str = "2";
const PATIENT_SECONDS: &str = "60";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Check {
    /// The command succeeds, and LLVM accepts its output.
    Verifies,
    /// One thread and three give the same output.
    Threads,
    /// The code is the same with and without debug info.
    DebugInfo,
    /// The program prints what it printed.
    Runs,
    /// The same, once LLVM's -O2 has exploited the output's flags and attributes.
    RunsAfterO2,
}

/// A module and a pipeline.
pub(super) struct Subject<'a> {
    tool: &'a Path,
    module: &'a Path,
    passes: String,
    work: TempDir,
    optimized: PathBuf,
    /// Why there is no output.
    crash: Option<String>,
    expected: OnceCell<Option<String>>,
}

fn interpret(module: &Path, seconds: &str) -> Result<Result<String, String>> {
    attempt(command!("timeout", seconds, "lli-22", "-O0", "-jit-kind=mcjit", module))
}

impl<'a> Subject<'a> {
    pub(super) fn new(tool: &'a Path, module: &'a Path, passes: &str) -> Result<Self> {
        let (work, passes) = (tempfile::tempdir()?, format!("-passes={passes}"));
        let optimized = work.path().join("optimized.ll");
        let mut subject = Self { tool, module, passes, work, optimized, crash: None, expected: OnceCell::new() };
        subject.crash =
            attempt(subject.optimize(module, &subject.optimized).args(["-verify-each", "--threads=3"]))?.err();
        Ok(subject)
    }

    fn optimize(&self, input: &Path, out: &Path) -> Command {
        let mut command = Command::new("timeout");
        command.arg(PATIENT_SECONDS).arg(self.tool).args(["-S", &self.passes]).arg(input).arg("-o").arg(out);
        command
    }

    /// What the module prints as it is, unless it fails or takes too long.
    pub(super) fn expected_output(&self) -> Result<Option<&str>> {
        if self.expected.get().is_none() {
            let _ = self.expected.set(interpret(self.module, PROGRAM_SECONDS)?.ok());
        }
        Ok(self.expected.get().and_then(Option::as_deref))
    }

    /// What is wrong, if `check` fails.
    pub(super) fn fails(&self, check: Check) -> Result<Option<String>> {
        let scratch = self.work.path().join("scratch.ll");
        match check {
            Check::Verifies if self.crash.is_some() => Ok(self.crash.clone()),
            _ if self.crash.is_some() => Ok(None),
            Check::Verifies => Ok(attempt(command!(OPT, "-disable-output", &self.optimized))?.err()),
            Check::Threads => {
                let crash = attempt(self.optimize(self.module, &scratch).arg("--threads=1"))?.err();
                let differs = crash.is_none() && fs::read(&scratch)? != fs::read(&self.optimized)?;
                Ok(crash.or_else(|| differs.then(|| "the output depends on the number of threads".into())))
            }
            Check::DebugInfo => {
                output(command!(OPT, "-S", "-strip-debug", self.module, "-o", &scratch))?;
                if let Err(crash) = attempt(&mut self.optimize(&scratch, &scratch))? {
                    return Ok(Some(crash));
                }
                let differs = code_of(&scratch)? != code_of(&self.optimized)?;
                Ok(differs.then(|| "debug info changes the code".into()))
            }
            Check::Runs => self.prints_otherwise(&self.optimized),
            Check::RunsAfterO2 => {
                output(command!(OPT, "-O2", "-strip-debug", &self.optimized, "-o", &scratch))?;
                let Some(fault) = self.prints_otherwise(&scratch)? else { return Ok(None) };
                // If -O2 breaks the input too, the fault is LLVM's or the program's.
                output(command!(OPT, "-O2", self.module, "-o", &scratch))?;
                Ok(self.prints_otherwise(&scratch)?.is_none().then_some(fault))
            }
        }
    }

    fn prints_otherwise(&self, module: &Path) -> Result<Option<String>> {
        let Some(expected) = self.expected_output()? else { return Ok(None) };
        Ok(match interpret(module, PATIENT_SECONDS)? {
            Ok(printed) => (printed != expected).then(|| format!("it printed {printed:?}, not {expected:?}")),
            Err(crash) => Some(crash),
        })
    }
}

/// The module's lines without debug info, comments and metadata.
fn code_of(module: &Path) -> Result<Vec<String>> {
    let text = output(command!(OPT, "-S", "-strip-debug", module))?;
    let lines = text.lines().filter_map(|line| line.split([';', '!']).next());
    Ok(lines.map(str::trim_end).filter(|line| !line.is_empty()).map(Into::into).collect())
}
