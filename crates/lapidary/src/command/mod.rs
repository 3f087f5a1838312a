//! The `lapidary` command as a function of its arguments and streams.

mod arguments;
mod batch;
mod files;
mod info;
mod input;
mod job;
mod remarks;
mod tools;
mod watch;

use std::ffi::OsString;
use std::io::{Read, Write};

use anyhow::Result;

use crate::PASSES;
use arguments::Arguments;

/// What the command reads from and writes to, besides files.
pub struct Streams<'a> {
    /// Standard input.
    pub input: &'a mut (dyn Read + Send),
    /// Standard output.
    pub output: &'a mut (dyn Write + Send),
    /// Standard error.
    pub errors: &'a mut (dyn Write + Send),
    /// Whether `output` is a terminal, which is given no bitcode.
    pub output_is_terminal: bool,
    /// Whether `errors` shows colours.
    pub errors_have_colour: bool,
    /// Whether these are the streams of a process that ends after the command. It then shows progress on a terminal,
    /// and saves the time of freeing its last module.
    pub is_whole_process: bool,
}

impl<'a> Streams<'a> {
    /// Streams that are no terminals, for running the command inside another program.
    pub fn new(
        input: &'a mut (dyn Read + Send),
        output: &'a mut (dyn Write + Send),
        errors: &'a mut (dyn Write + Send),
    ) -> Self {
        Self { input, output, errors, output_is_terminal: false, errors_have_colour: false, is_whole_process: false }
    }
}

/// How the command ended; its number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All went well.
    Success = 0,
    /// An argument or a file was bad, or an output could not be written.
    Failure = 1,
    /// A comparison of reports found a figure past its threshold.
    PastThreshold = 2,
}

/// Runs the command. The first of `words` is the program's name.
pub fn run(words: impl IntoIterator<Item = impl Into<OsString>>, mut streams: Streams<'_>) -> Status {
    match Arguments::from_words(words.into_iter().map(Into::into)) {
        Ok(arguments) => dispatch(&arguments, &mut streams).unwrap_or_else(|error| {
            print_error(&error, streams.errors);
            Status::Failure
        }),
        Err(help) if !help.use_stderr() => {
            let _ = write!(streams.output, "{help}");
            Status::Success
        }
        Err(error) => {
            let _ = write!(streams.errors, "{error}");
            Status::Failure
        }
    }
}

fn dispatch(Arguments { tool, optimize }: &Arguments, streams: &mut Streams<'_>) -> Result<Status> {
    if let Some(tool) = tool {
        return tools::run(tool, streams);
    }
    if optimize.print_passes {
        let width = PASSES.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
        let list: String = PASSES.iter().map(|pass| format!("{:width$}  {}\n", pass.name, pass.summary)).collect();
        files::write_output("-".as_ref(), streams.output, |out| out.write_all(list.as_bytes()))?;
        return Ok(Status::Success);
    }
    let threads = optimize.threads.map_or(0, usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(WORKER_STACK_BYTES).build()?;
    pool.install(|| batch::run(optimize, streams))
}

/// What a main thread has on most systems.
const WORKER_STACK_BYTES: usize = 8 << 20;

/// An error that is already laid out in full, with its source line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Rendered(String);

fn print_error(error: &anyhow::Error, log: &mut dyn Write) {
    let _ = match error.downcast_ref::<Rendered>() {
        Some(rendered) => writeln!(log, "{}", rendered.0.trim_end()),
        None => writeln!(log, "error: {error:#}"),
    };
}
