//! The subcommands, which work on reports and not on IR.

use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::arguments::{Arguments, Compare, TableFormat, Tool};
use super::files::write_output;
use super::{Status, Streams};
use crate::statistics::{Comparison, RunReport, Thresholds, html_page};

pub(super) fn run(tool: &Tool, streams: &mut Streams<'_>) -> Result<Status> {
    let (text, output, status) = match tool {
        Tool::Compare(options) => {
            let (text, passed) = compare(options)?;
            (text.into_bytes(), &*options.output, if passed { Status::Success } else { Status::PastThreshold })
        }
        Tool::Html { report, output } => (html_page(&read_report(report)?, None).into(), &**output, Status::Success),
        Tool::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "lapidary", &mut script);
            (script, Path::new("-"), Status::Success)
        }
    };
    write_output(output, streams.output, |out| out.write_all(&text))?;
    Ok(status)
}

fn read_report(path: &Path) -> Result<RunReport> {
    let read = || anyhow::Ok(RunReport::from_json(&std::fs::read_to_string(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn compare(options: &Compare) -> Result<(String, bool)> {
    let Compare { max_drop, max_rise, max_growth, per_file, .. } = *options;
    let (old, new) = (read_report(&options.baseline)?, read_report(&options.report)?);
    let comparison = Comparison::new(&old, &new, Thresholds { max_drop, max_rise, max_growth }, per_file);
    let text = match options.format {
        TableFormat::Text => comparison.to_text(),
        TableFormat::Markdown => comparison.to_markdown(),
        TableFormat::Json => comparison.to_json(),
        TableFormat::Html => html_page(&new, Some((&old, &comparison))),
    };
    Ok((text, comparison.passed))
}
