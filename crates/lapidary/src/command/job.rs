//! The work on one file: read, verify, optimize, write.

use std::io::Write;

use anyhow::{Context, Result};
use lapidary_ir::Module;

use super::arguments::Optimize;
use super::files::{Job, is_standard_stream, write_output};
use super::remarks::PlacedRemark;
use super::watch::{Stopwatch, Watcher};
use super::{Streams, input};
use crate::statistics::{FileStatistics, Recorder};
use crate::{Format, Observer, PassReport, Pipeline};

/// What is done to every file of a run.
pub(super) struct Task<'a> {
    pub options: &'a Optimize,
    pub pipeline: &'a Pipeline,
    pub verify_input: bool,
}

/// What is kept of a file once its module is gone.
#[derive(Default)]
pub(super) struct Outcome {
    pub reports: Vec<PassReport>,
    pub statistics: FileStatistics,
    pub remarks: Vec<PlacedRemark>,
    /// Seconds spent in each pass.
    pub pass_times: Vec<(String, f64)>,
    /// Seconds spent around the passes.
    pub phases: Vec<(String, f64)>,
}

impl Job {
    /// What the input is called in messages and reports.
    pub(super) fn name(&self) -> String {
        if is_standard_stream(&self.input) {
            return "<stdin>".into();
        }
        self.input.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

impl Task<'_> {
    pub(super) fn run(&self, job: &Job, streams: &mut Streams<'_>) -> Result<Outcome> {
        let _span = tracing::info_span!("file", path = job.name()).entered();
        let mut stopwatch = Stopwatch::start();
        let mut module = input::read(job, self.verify_input, streams, &mut stopwatch)?;
        let mut outcome = self.optimize(&mut module, job.name(), streams).with_context(|| job.name())?;
        stopwatch.lap("(verify)");
        // That lap held the passes too, and they are timed apart.
        let in_passes: f64 = outcome.pass_times.iter().map(|lap| lap.1).sum();
        stopwatch.laps.last_mut().into_iter().for_each(|lap| lap.1 -= in_passes);
        if let Some(path) = &job.output {
            let format = if self.options.text { Format::Text } else { Format::Bitcode };
            write_output(path, streams.output, |out| format.write(&module, out))?;
            stopwatch.lap("(write)");
        }
        outcome.phases = stopwatch.laps;
        if streams.is_whole_process {
            std::mem::forget(module);
        }
        Ok(outcome)
    }

    fn optimize(&self, module: &mut Module, name: String, streams: &mut Streams<'_>) -> Result<Outcome> {
        let Optimize { statistics: wanted, watch, .. } = self.options;
        let mut watcher = Watcher::new(watch, streams.errors, streams.errors_have_colour);
        let mut recorder = wanted.report.is_some().then(|| Recorder::new(wanted.report_diffs));
        let mut stopwatch = (wanted.time_passes || wanted.report_timings).then(Stopwatch::start);
        // The stopwatch comes last, so that it times the pass and not the other observers.
        let observers: [Option<&mut dyn Observer>; 3] = [
            watcher.as_mut().map(|it| it as _),
            recorder.as_mut().map(|it| it as _),
            stopwatch.as_mut().map(|it| it as _),
        ];
        let mut reports =
            self.pipeline.run_observed(module, &mut observers.into_iter().flatten().collect::<Vec<_>>())?;

        let mut remarks = Vec::new();
        let mut log = std::io::BufWriter::new(&mut streams.errors);
        for PassReport { pass, report } in &mut reports {
            let _ = log.write_all(&std::mem::take(&mut report.text));
            for file in report.files.drain(..) {
                let name = file.name.replace(|c: char| std::path::is_separator(c) || c.is_control(), "_");
                let _ = writeln!(log, "Writing '{name}'...");
                write_output(&std::path::Path::new(".").join(name), streams.output, |out| {
                    out.write_all(&file.content)
                })?;
            }
            let is_chosen = watch.pass_remarks.as_ref().map(|pattern| pattern.is_match(pass));
            for remark in report.remarks.take().filter(|_| is_chosen != Some(false)).unwrap_or_default() {
                let remark = PlacedRemark::new(&module.cx, &name, pass, remark);
                match watch.pass_remarks_output {
                    Some(_) => remarks.push(remark),
                    None => drop(writeln!(log, "{remark}")),
                }
            }
        }
        let passes = recorder.map(|recorder| recorder.passes).unwrap_or_default();
        Ok(Outcome {
            reports,
            statistics: FileStatistics { path: name, failed: false, passes },
            remarks,
            pass_times: stopwatch.map(|stopwatch| stopwatch.laps).unwrap_or_default(),
            phases: Vec::new(),
        })
    }
}
