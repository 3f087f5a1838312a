//! Running other programs: LLVM's tools as oracles, and lapidary itself.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use lapidary::command::{Status, Streams};

/// The reference optimizer.
pub const OPT: &str = "opt-22";

/// A [`Command`] from a program and arguments of any mix of types.
#[macro_export]
macro_rules! command {
    ($program:expr $(, $argument:expr)* $(,)?) => {
        std::process::Command::new($program)$(.arg($argument))*
    };
}

/// The workspace's folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Starts `command` through `start`. If the program is missing, the error says what to install.
pub fn launch<T>(command: &mut Command, start: impl FnOnce(&mut Command) -> std::io::Result<T>) -> Result<T> {
    let program = command.get_program().to_string_lossy().into_owned();
    match start(command) {
        Err(error) if error.kind() == ErrorKind::NotFound && !program.contains('/') => {
            let package = match &*program {
                "clang-22" | "clang++-22" => "clang-22 lld-22",
                llvm if llvm.ends_with("-22") => "llvm-22",
                other => other,
            };
            bail!("{program} is missing; on Debian: apt-get install {package}")
        }
        started => started.with_context(|| format!("cannot run {program}")),
    }
}

/// Runs `command`, and returns what it printed or how it failed. Only a failure to start is an error.
pub fn attempt(command: &mut Command) -> Result<Result<String, String>> {
    let done = launch(command, Command::output)?;
    let complaint: String = String::from_utf8_lossy(&done.stderr).trim_end().chars().take(2000).collect();
    match done.status.code() {
        Some(0) => Ok(Ok(String::from_utf8_lossy(&done.stdout).into())),
        // How `timeout` and `time` say that the program is missing.
        Some(127) => bail!("{complaint}; on Debian, LLVM's tools are in the package llvm-22"),
        _ => Ok(Err(format!("{} {complaint}", done.status))),
    }
}

/// Runs `command` to success, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    attempt(command)?.map_err(|failure| anyhow::anyhow!("{}: {failure}", command.get_program().display()))
}

/// Compiles `module` with LLVM, links it with `others` and runs it to success. Returns what it printed.
pub fn execute(module: &Path, others: &[&Path]) -> Result<String> {
    let work = tempfile::tempdir()?;
    let (object, program) = (work.path().join("program.o"), work.path().join("program"));
    output(command!("llc-22", "-O0", "-relocation-model=pic", "-filetype=obj", module, "-o", &object))?;
    output(command!("clang-22", "-fuse-ld=lld", &object, "-o", &program).args(others).args(["-lstdc++", "-lm"]))?;
    output(command!("timeout", "120", &program))
}

/// Builds the optimized command, and returns its path.
pub fn release_binary() -> Result<PathBuf> {
    let build = ["build", "--release", "--package=lapidary", "--message-format=json-render-diagnostics"];
    let messages = output(command!(env!("CARGO")).args(build).current_dir(root()).stderr(std::io::stderr()))?;
    let executable =
        |line: &str| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().rev().find_map(executable).context("cargo built no executable")
}

/// What a run of the command gave.
pub struct Printed {
    /// How it ended.
    pub status: Status,
    /// Its standard output.
    pub output: Vec<u8>,
    /// Its standard error.
    pub errors: String,
}

/// Runs the command inside this process, on `input` as its standard input.
pub fn lapidary(arguments: impl IntoIterator<Item = impl Into<OsString>>, mut input: &[u8]) -> Printed {
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let words = ["lapidary".into()].into_iter().chain(arguments.into_iter().map(Into::<OsString>::into));
    let status = lapidary::command::run(words, Streams::new(&mut input, &mut output, &mut errors));
    Printed { status, output, errors: String::from_utf8_lossy(&errors).into() }
}

/// The `.ll` files at or under `path`, in order.
pub fn ir_files(path: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(entries.into_iter().map(|entry| entry.into_path()).filter(|it| it.extension() == Some("ll".as_ref())).collect())
}
