//! Comparing two reports.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use super::{FileStatistics, RunReport};

/// How far figures may move, in percent of the baseline. `None` sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thresholds {
    /// How far a counter or a rule's firings may fall.
    pub max_drop: Option<f64>,
    /// How far a counter or a rule's firings may rise.
    pub max_rise: Option<f64>,
    /// How far a size after a pass may grow.
    pub max_growth: Option<f64>,
}

/// What kind of figure differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// A size after the pass.
    Size,
    /// A counter.
    Counter,
    /// The firings of a rule.
    Rule,
}

/// A figure that is not what it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// The file, unless the figure is a sum over all files.
    pub file: Option<String>,
    /// The pass; `#2` marks its second run.
    pub pass: String,
    /// The kind of figure.
    pub measure: Measure,
    /// The size, counter or rule.
    pub name: String,
    /// The figure in the baseline.
    pub old: u64,
    /// The figure now.
    pub new: u64,
    /// Whether it moved past a threshold.
    pub past_threshold: bool,
}

/// How a report differs from a baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Comparison {
    /// Whether nothing is past a threshold. With any threshold set, no file may be lost either.
    pub passed: bool,
    /// The figures that differ, over the files that both reports hold; those past a threshold come first.
    pub differences: Vec<Difference>,
    /// Files of the baseline that are now missing or failed.
    pub lost_files: Vec<String>,
    /// Files that the baseline has no figures for.
    pub new_files: Vec<String>,
}

fn succeeded(report: &RunReport) -> BTreeMap<&str, &FileStatistics> {
    report.files.iter().filter(|file| !file.failed).map(|file| (&*file.path, file)).collect()
}

impl Thresholds {
    fn are_passed(self, measure: Measure, old: u64, new: u64) -> bool {
        let limit = match measure {
            Measure::Size => self.max_growth.filter(|_| new > old),
            _ if new > old => self.max_rise,
            _ => self.max_drop,
        };
        limit.is_some_and(|percent| old.abs_diff(new) as f64 * 100.0 > old as f64 * percent)
    }
}

impl Difference {
    /// The change as a signed percentage, or `new` for a figure that was zero.
    pub fn change(&self) -> String {
        match self.old as f64 {
            0.0 => "new".into(),
            old => format!("{:+.2}%", (self.new as f64 - old) * 100.0 / old),
        }
    }
}

impl Comparison {
    /// Compares `new` with the baseline `old`: file by file if `per_file`, and otherwise by sums over all files.
    pub fn new(old: &RunReport, new: &RunReport, thresholds: Thresholds, per_file: bool) -> Self {
        let sides = [succeeded(old), succeeded(new)];
        let only_in = |side: usize| -> Vec<String> {
            sides[side].keys().filter(|path| !sides[1 - side].contains_key(*path)).map(|&path| path.into()).collect()
        };
        let mut figures = BTreeMap::<_, [u64; 2]>::new();
        for (side, files) in sides.iter().enumerate() {
            for (&path, file) in files.iter().filter(|(path, _)| sides[1 - side].contains_key(*path)) {
                for (label, pass) in file.labelled_passes() {
                    let sizes = pass.after.named().map(|(name, value)| (Measure::Size, name, value));
                    let counters = pass.counters.iter().map(|(name, &value)| (Measure::Counter, &**name, value));
                    let rules = pass.rules.iter().map(|(name, &value)| (Measure::Rule, &**name, value));
                    for (measure, name, value) in sizes.into_iter().chain(counters).chain(rules) {
                        let sums = figures.entry((per_file.then_some(path), label.clone(), measure, name)).or_default();
                        sums[side] = sums[side].saturating_add(value);
                    }
                }
            }
        }
        let differing = figures.into_iter().filter(|(_, [old, new])| old != new);
        let mut differences: Vec<_> = differing
            .map(|((file, pass, measure, name), [old, new])| {
                let past_threshold = thresholds.are_passed(measure, old, new);
                Difference { file: file.map(Into::into), pass, measure, name: name.into(), old, new, past_threshold }
            })
            .collect();
        differences.sort_by_key(|difference| !difference.past_threshold);
        let (lost_files, new_files) = (only_in(0), only_in(1));
        let passed = !differences.iter().any(|difference| difference.past_threshold)
            && (lost_files.is_empty() || thresholds == Thresholds::default());
        Self { passed, differences, lost_files, new_files }
    }

    /// The table's header and rows, as plain cells. The columns from [`Comparison::FIRST_NUMBER`] on hold numbers.
    pub(super) fn table(&self) -> impl Iterator<Item = [String; 7]> {
        let rows = self.differences.iter().map(|it| {
            let place = it.file.as_ref().map_or(it.pass.clone(), |file| format!("{file}: {}", it.pass));
            let status = if it.past_threshold { "FAIL" } else { "ok" };
            let measure = format!("{:?}", it.measure).to_lowercase();
            [status.into(), place, measure, it.name.clone(), it.old.to_string(), it.new.to_string(), it.change()]
        });
        let header = ["status", "pass", "kind", "name", "old", "new", "change"].map(String::from);
        (!self.differences.is_empty()).then_some(header).into_iter().chain(rows)
    }

    pub(super) const FIRST_NUMBER: usize = 4;

    /// The sentences that follow the table.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let past = self.differences.iter().filter(|difference| difference.past_threshold).count();
        let verdict = if self.passed { "Passed" } else { "Failed" };
        let lost = self.lost_files.iter().map(|path| format!("Missing or failed: {path}"));
        let added = self.new_files.iter().map(|path| format!("Not in the baseline: {path}"));
        lost.chain(added).chain([format!("{verdict}: {} differing, {past} past a threshold.", self.differences.len())])
    }

    /// The comparison as an aligned table.
    pub fn to_text(&self) -> String {
        let rows: Vec<_> = self.table().collect();
        let widths: [_; 7] =
            std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
        let mut text = String::new();
        for row in &rows {
            for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
                let padding = " ".repeat(width - cell.chars().count());
                let gap = if column == 0 { "" } else { "  " };
                text.extend(if column < Self::FIRST_NUMBER { [gap, cell, &padding] } else { [gap, &padding, cell] });
            }
            text.push('\n');
        }
        self.notes().fold(text, |text, note| text + &note + "\n")
    }

    /// The comparison as a Markdown table.
    pub fn to_markdown(&self) -> String {
        let escape = |cell: &str| {
            cell.chars().fold(String::new(), |mut escaped, c| {
                escaped.extend("\\`*_[]<>|&~$".contains(c).then_some('\\'));
                escaped.push(if c.is_control() { ' ' } else { c });
                escaped
            })
        };
        let mut text = String::new();
        for (number, row) in self.table().enumerate() {
            let _ = writeln!(text, "| {} |", row.map(|cell| escape(&cell)).join(" | "));
            if number == 0 {
                text += "|---|---|---|---|--:|--:|--:|\n";
            }
        }
        self.notes().fold(text, |text, note| text + "\n" + &escape(&note) + "\n")
    }

    /// The comparison as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("all keys are strings") + "\n"
    }
}
