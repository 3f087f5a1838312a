//! The stored form of a run's statistics. `docs/statistics.md` describes the schema.

use std::collections::BTreeMap;

use lapidary_ir::Module;
use serde::{Deserialize, Serialize};

use crate::FunctionChange;

/// The statistics of one run over any number of files. All but `timings` is the same on every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunReport {
    /// The schema's version: [`RunReport::VERSION`].
    pub version: u32,
    /// The pipeline that ran.
    pub pipeline: String,
    /// The inputs, by path.
    pub files: Vec<FileStatistics>,
    /// How long the passes took, if that was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timings: Vec<FileTimings>,
}

/// What a pipeline did to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStatistics {
    /// The path as it was given, with `/` between its parts.
    pub path: String,
    /// Whether the file could not be read, optimized or written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// The passes, in the order that they ran.
    pub passes: Vec<PassStatistics>,
}

/// What one pass did to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassStatistics {
    /// The pass's name.
    pub pass: String,
    /// The module's size before the pass.
    pub before: Size,
    /// The module's size after it.
    pub after: Size,
    /// The counters that are not zero.
    pub counters: BTreeMap<String, u64>,
    /// How often each rule fired.
    pub rules: BTreeMap<String, u64>,
    /// How each function changed, if that was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FunctionChange>,
}

/// The size of a module's definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Defined functions.
    pub functions: u64,
    /// Their parameters.
    pub parameters: u64,
    /// Their blocks.
    pub blocks: u64,
    /// Their instructions.
    pub instructions: u64,
}

impl Size {
    /// Measures `module`.
    pub fn of(module: &Module) -> Self {
        module.bodies().fold(Self::default(), |size, body| Self {
            functions: size.functions + 1,
            parameters: size.parameters + body.params().len() as u64,
            blocks: size.blocks + body.blocks().count() as u64,
            instructions: size.instructions + body.all_insts().count() as u64,
        })
    }

    /// Each figure with its name.
    pub fn named(self) -> [(&'static str, u64); 4] {
        let Self { functions, parameters, blocks, instructions } = self;
        [("functions", functions), ("parameters", parameters), ("blocks", blocks), ("instructions", instructions)]
    }
}

/// How long each pass took on one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileTimings {
    /// The file's [`FileStatistics::path`].
    pub path: String,
    /// Wall-clock seconds, in the order of [`FileStatistics::passes`].
    pub seconds: Vec<f64>,
}

/// Why a stored report cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// It is not JSON of the report's schema.
    #[error("not a statistics report: {0}")]
    Malformed(serde_json::Error),
    /// A later release wrote it.
    #[error("the report has schema version {0}, and this release reads up to {max}", max = RunReport::VERSION)]
    TooNew(u32),
}

impl RunReport {
    /// The version of the schema that this release writes.
    pub const VERSION: u32 = 1;

    /// A report on `files`, which it sorts by path.
    pub fn new(pipeline: impl Into<String>, mut files: Vec<FileStatistics>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self { version: Self::VERSION, pipeline: pipeline.into(), files, timings: Vec::new() }
    }

    /// Reads a stored report.
    pub fn from_json(json: &str) -> Result<Self, ReportError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        match serde_json::from_str(json).map_err(ReportError::Malformed)? {
            Header { version } if version > Self::VERSION => Err(ReportError::TooNew(version)),
            _ => serde_json::from_str(json).map_err(ReportError::Malformed),
        }
    }

    /// The report as indented JSON, which diffs well under version control.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are strings") + "\n"
    }
}

impl FileStatistics {
    /// The passes with labels that tell repeats apart: `instcombine`, then `instcombine#2`.
    pub(super) fn labelled_passes(&self) -> impl Iterator<Item = (String, &PassStatistics)> {
        let mut seen = BTreeMap::<&str, usize>::new();
        self.passes.iter().map(move |it| match *seen.entry(&it.pass).and_modify(|runs| *runs += 1).or_insert(1) {
            1 => (it.pass.clone(), it),
            run => (format!("{}#{run}", it.pass), it),
        })
    }
}
