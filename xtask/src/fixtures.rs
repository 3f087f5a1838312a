//! Fixtures: `NAME.ll` opens with `; RUN: ARGUMENTS`, and `NAME.expected` holds what the command then prints.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lapidary::command::Status;
use lapidary::ir::parallel;
use serde::Serialize;

use crate::command;
use crate::tools::{OPT, execute, ir_files, lapidary, output, root};

/// Run fixtures against their expected IR, messages and counters.
#[derive(clap::Args)]
pub struct Options {
    /// Run only fixtures whose path contains this
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// The folder of fixtures [default: testdata]
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Write the expectations instead of comparing with them
    #[arg(long)]
    bless: bool,
    /// Also have opt-22 verify each output, and run fixtures that define @main before and after
    #[arg(long)]
    oracle: bool,
    /// Write the results to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

#[derive(Serialize)]
struct Outcome {
    fixture: String,
    passed: bool,
    message: Option<String>,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let folder = self.dir.clone().unwrap_or_else(|| root().join("testdata"));
        let name = |path: &Path| path.strip_prefix(&folder).unwrap_or(path).display().to_string();
        let mut paths = ir_files(&folder)?;
        paths.retain(|path| name(path).contains(&self.filter));
        ensure!(!paths.is_empty(), "no fixture in {} matches `{}`", folder.display(), self.filter);
        let outcomes = parallel::map(&paths, |path| {
            let message = self.check(path).err().map(|error| format!("{error:#}"));
            Outcome { fixture: name(path), passed: message.is_none(), message }
        });
        let mut failed = 0;
        for (fixture, message) in outcomes.iter().filter_map(|it| Some((&it.fixture, it.message.as_ref()?))) {
            println!("FAIL {fixture}: {message}\n");
            failed += 1;
        }
        let passed = outcomes.len() - failed;
        if let Some(path) = &self.json {
            let results = serde_json::json!({ "passed": passed, "failed": failed, "fixtures": outcomes });
            fs::write(path, format!("{results:#}\n")).with_context(|| format!("cannot write {}", path.display()))?;
        }
        println!("{passed} passed, {failed} failed");
        if failed > 0 {
            // Not an error of ours, so that the tally stays the last line.
            std::process::exit(1);
        }
        Ok(())
    }

    fn check(&self, path: &Path) -> Result<()> {
        let run = Run::of(path)?;
        if self.bless {
            fs::write(path.with_extension("expected"), run.transcript())?;
        }
        run.compare()?;
        if self.oracle { run.consult_oracle() } else { Ok(()) }
    }
}

/// What the command did with a fixture.
pub struct Run<'a> {
    path: &'a Path,
    printed: crate::tools::Printed,
}

impl<'a> Run<'a> {
    /// Runs the fixture at `path`, as standard input so that its place does not show.
    pub fn of(path: &'a Path) -> Result<Self> {
        let input = fs::read(path)?;
        let text = String::from_utf8_lossy(&input);
        let line = text.lines().next().unwrap_or_default().trim_start_matches(['\u{feff}', ';', ' ', '\t']);
        let arguments = line.strip_prefix("RUN:").context("the first line must be like `; RUN: -passes=dce`")?;
        let arguments = arguments.split_whitespace().map(|word| word.replace(['\'', '"'], ""));
        let run = || lapidary(["-S".into(), "-stats".into()].into_iter().chain(arguments), &input);
        let printed =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).ok().context("the command panicked")?;
        Ok(Self { path, printed })
    }

    /// The output, and then as comments the messages, the counters and a failing exit status.
    fn transcript(&self) -> String {
        let mut text = String::from_utf8_lossy(&self.printed.output).into_owned();
        let is_banner = |line: &str| line.starts_with("===--") || line.contains("... Statistics Collected ...");
        for line in self.printed.errors.lines().filter(|line| !line.is_empty() && !is_banner(line)) {
            text += &format!(";> {}\n", line.trim_end());
        }
        if self.printed.status != Status::Success {
            text += &format!(";> exit {}\n", self.printed.status as u8);
        }
        text
    }

    /// Fails with a diff unless the run matches its expectation.
    pub fn compare(&self) -> Result<()> {
        let expected = fs::read_to_string(self.path.with_extension("expected"))
            .context("no expectation; `cargo xtask check-fixtures --bless` writes one")?;
        let (expected, actual) = (expected.trim_start_matches('\u{feff}'), self.transcript());
        if !expected.trim_end().lines().eq(actual.trim_end().lines()) {
            let diff = similar::TextDiff::from_lines(expected, &actual);
            bail!("the output differs\n{}", diff.unified_diff().header("expected", "actual"));
        }
        Ok(())
    }

    fn consult_oracle(&self) -> Result<()> {
        if self.printed.status != Status::Success {
            return Ok(());
        }
        let result = tempfile::Builder::new().suffix(".ll").tempfile()?;
        fs::write(&result, &self.printed.output)?;
        output(command!(OPT, "-disable-output", result.path())).context("LLVM refuses the output")?;
        let text = String::from_utf8_lossy(&self.printed.output);
        if text.lines().any(|line| line.starts_with("define ") && line.contains(" @main(")) {
            let runtime = root().join("testdata/runtime.c");
            let others = &[&*runtime];
            let before = execute(self.path, others).context("the fixture fails as it is")?;
            let after = execute(result.path(), others).context("the output fails")?;
            ensure!(before == after, "the program printed {before:?}, and now prints {after:?}");
        }
        Ok(())
    }
}
