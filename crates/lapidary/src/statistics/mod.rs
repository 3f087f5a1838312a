//! Per-pass statistics that can be stored, compared and shown.

mod compare;
mod html;
mod recorder;
mod report;

pub use compare::{Comparison, Difference, Measure, Thresholds};
pub use html::html_page;
pub use recorder::Recorder;
pub use report::{FileStatistics, FileTimings, PassStatistics, ReportError, RunReport, Size};
