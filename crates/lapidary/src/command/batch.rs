//! Optimizing all inputs, and writing what is said of the run as a whole.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use lapidary_ir::parallel;

use super::arguments::Optimize;
use super::files::{Job, is_standard_stream, plan_batch, write_output};
use super::job::{Outcome, Task};
use super::{Status, Streams, info, print_error};
use crate::statistics::{FileStatistics, FileTimings, RunReport};
use crate::{Pass, Pipeline};

pub(super) fn run(options: &Optimize, streams: &mut Streams<'_>) -> Result<Status> {
    let pipeline = pipeline(options)?;
    // Passes take a well-formed module for granted.
    let task = Task { options, pipeline: &pipeline, verify_input: !pipeline.passes.is_empty() || options.verify_each };
    let output = options.output.as_deref().filter(|_| !options.disable_output);
    let outcomes = match &options.inputs[..] {
        [input] if is_standard_stream(input) || !input.is_dir() => {
            let output = output.or((!options.disable_output).then_some(Path::new("-")));
            if output.is_some_and(is_standard_stream) && streams.output_is_terminal && !options.text && !options.force {
                bail!("bitcode is not for a terminal: use -S for text, -o for a file, or -f to insist");
            }
            vec![task.run(&Job { input: input.clone(), output: output.map(Into::into) }, streams)?]
        }
        inputs => {
            if !options.disable_output && output.is_none_or(is_standard_stream) {
                bail!("many inputs need an output folder (-o FOLDER) or -disable-output");
            }
            run_many(&task, &plan_batch(inputs, output, if options.text { "ll" } else { "bc" })?, streams)
        }
    };
    summarize(options, &outcomes, streams)?;
    match outcomes.iter().filter(|outcome| outcome.statistics.failed).count() {
        0 => Ok(Status::Success),
        failed => bail!("{failed} of {} files failed", outcomes.len()),
    }
}

fn pipeline(options: &Optimize) -> Result<Pipeline> {
    let mut pipeline: Pipeline = options.passes.parse()?;
    pipeline.verify_each = options.verify_each;
    pipeline.remarks = options.watch.pass_remarks.is_some() || options.watch.pass_remarks_output.is_some();
    if !options.disable_verify && !options.verify_each {
        pipeline.passes.push(Pass::Verify);
    }
    pipeline.passes.dedup_by(|a, b| matches!((a, b), (Pass::Verify, Pass::Verify)));
    Ok(pipeline)
}

/// Runs the jobs in parallel. What they print comes out in their order.
fn run_many(task: &Task<'_>, jobs: &[Job], streams: &mut Streams<'_>) -> Vec<Outcome> {
    let progress = if streams.is_whole_process { ProgressBar::new(jobs.len() as u64) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left").expect("it is valid"));
    let errors_have_colour = streams.errors_have_colour;
    let results = parallel::map(jobs, |job| {
        let (mut no_input, mut no_output, mut log) = (io::empty(), io::sink(), Vec::new());
        let mut own = Streams { errors_have_colour, ..Streams::new(&mut no_input, &mut no_output, &mut log) };
        let outcome = create_folder_for(job).and_then(|()| task.run(job, &mut own)).unwrap_or_else(|error| {
            print_error(&error, &mut log);
            let statistics = FileStatistics { path: job.name(), failed: true, passes: Vec::new() };
            Outcome { statistics, ..Outcome::default() }
        });
        progress.inc(1);
        (outcome, log)
    });
    progress.finish_and_clear();
    let print = |(outcome, log): (Outcome, Vec<u8>)| {
        let _ = streams.errors.write_all(&log);
        outcome
    };
    results.into_iter().map(print).collect()
}

fn create_folder_for(job: &Job) -> Result<()> {
    let Some(folder) = job.output.as_deref().and_then(Path::parent) else { return Ok(()) };
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

fn summarize(options: &Optimize, outcomes: &[Outcome], streams: &mut Streams<'_>) -> Result<()> {
    let wanted = &options.statistics;
    let mut text = String::new();
    if wanted.time_passes {
        text += &info::times(outcomes.iter().flat_map(|outcome| outcome.phases.iter().chain(&outcome.pass_times)));
    }
    if wanted.stats || wanted.stats_json {
        text += &info::counters(outcomes.iter().flat_map(|outcome| &outcome.reports), wanted.stats_json);
    }
    match wanted.info_output_file.as_deref().filter(|_| wanted.time_passes || wanted.stats || wanted.stats_json) {
        None => drop(streams.errors.write_all(text.as_bytes())),
        Some(path) if is_standard_stream(path) => {
            write_output(path, streams.output, |it| it.write_all(text.as_bytes()))?
        }
        Some(path) => (std::fs::File::options().create(true).append(true).open(path))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?,
    }
    if let Some(path) = &wanted.report {
        let mut report = RunReport::new(&options.passes, outcomes.iter().map(|it| it.statistics.clone()).collect());
        let timings = |outcome: &Outcome| FileTimings {
            path: outcome.statistics.path.clone(),
            seconds: outcome.pass_times.iter().map(|lap| lap.1).collect(),
        };
        report.timings.extend(outcomes.iter().filter(|_| wanted.report_timings).map(timings));
        write_output(path, streams.output, |out| out.write_all(report.to_json().as_bytes()))?;
    }
    if let Some(path) = &options.watch.pass_remarks_output {
        let remarks: Vec<_> = outcomes.iter().flat_map(|outcome| &outcome.remarks).collect();
        let json = serde_json::to_string_pretty(&remarks)? + "\n";
        write_output(path, streams.output, |out| out.write_all(json.as_bytes()))?;
    }
    Ok(())
}
