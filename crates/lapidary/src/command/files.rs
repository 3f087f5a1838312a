//! Finding inputs, and writing outputs so that a failure leaves the old file whole.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Lets `fill` write to `path`, or to `stdout` for `-`.
pub(super) fn write_output(
    path: &Path,
    stdout: &mut (dyn Write + Send),
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<()> {
    let (written, name) = match is_standard_stream(path) {
        true => (fill(stdout).and_then(|()| stdout.flush()), Path::new("standard output")),
        false => (replace_file(path, fill), path),
    };
    match written {
        // The reader has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.with_context(|| format!("cannot write {}", name.display())),
    }
}

fn replace_file(path: &Path, fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe must stay what it is.
        return fill(&mut File::create(path)?);
    }
    // Through a link, it is the file at the far end that is replaced.
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let create = |temporary: &Path| File::create_new(temporary);
    let mut new = tempfile::Builder::new().prefix(".lapidary").make_in(folder, create)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file_mut())?;
    new.persist(path)?;
    Ok(())
}

/// One file to optimize.
pub(super) struct Job {
    pub input: PathBuf,
    pub output: Option<PathBuf>,
}

/// A job for each of `inputs` and for each IR file under those that are folders.
///
/// A file's output has its path below its input folder, or else its name, under `folder` and with `extension`.
pub(super) fn plan_batch(inputs: &[PathBuf], folder: Option<&Path>, extension: &str) -> Result<Vec<Job>> {
    let earlier_outputs = folder.and_then(|folder| fs::canonicalize(folder).ok());
    let mut jobs = Vec::new();
    let mut add = |input: &Path, below: &Path| {
        jobs.push(Job { input: input.into(), output: folder.map(|it| it.join(below).with_extension(extension)) });
    };
    for input in inputs {
        if is_standard_stream(input) {
            bail!("standard input cannot be one of many inputs");
        } else if !input.is_dir() {
            add(input, Path::new(input.file_name().unwrap_or_default()));
            continue;
        }
        let holds_outputs = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_type().is_dir() && fs::canonicalize(entry.path()).ok() == earlier_outputs
        };
        for entry in WalkDir::new(input).sort_by_file_name().into_iter().filter_entry(|entry| !holds_outputs(entry)) {
            let entry = entry?;
            let is_ir = |found: &std::ffi::OsStr| ["ll", "bc"].iter().any(|known| found.eq_ignore_ascii_case(known));
            if !entry.file_type().is_dir() && entry.path().extension().is_some_and(is_ir) {
                add(entry.path(), entry.path().strip_prefix(input)?);
            }
        }
    }
    if jobs.is_empty() {
        bail!("found no .ll or .bc file");
    }
    let mut sources = HashMap::new();
    for (output, input) in jobs.iter().filter_map(|job| Some((job.output.as_ref()?, &job.input))) {
        if let Some(other) = sources.insert(output, input) {
            bail!("{} and {} would both be written to {}", other.display(), input.display(), output.display());
        }
    }
    Ok(jobs)
}
