//! `-stats` and `-time-passes`, in LLVM's layouts.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::PassReport;

fn banner(title: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n{}\n{rule}\n\n", format!("{title:^79}").trim_end())
}

/// The counters of `reports`, summed by pass: as a table, or as one flat JSON object.
pub(super) fn counters<'a>(reports: impl Iterator<Item = &'a PassReport>, as_json: bool) -> String {
    let mut sums = BTreeMap::<_, (&str, u64)>::new();
    for PassReport { pass, report } in reports {
        for (name, description, value) in report.counters() {
            sums.entry((*pass, name)).or_insert((description, 0)).1 += value;
        }
    }
    if as_json {
        let flat: BTreeMap<_, _> = sums.iter().map(|((pass, name), sum)| (format!("{pass}.{name}"), sum.1)).collect();
        return serde_json::to_string_pretty(&flat).expect("all keys are strings") + "\n";
    }
    let Some(digits) = sums.values().map(|sum| sum.1.to_string().len()).max() else { return String::new() };
    let width = sums.keys().map(|(pass, _)| pass.len()).max().unwrap_or(0);
    let mut text = banner("... Statistics Collected ...");
    for ((pass, _), (description, value)) in sums {
        let _ = writeln!(text, "{value:>digits$} {pass:<width$} - {description}");
    }
    text + "\n"
}

/// The seconds of `laps`, summed by name, longest first.
pub(super) fn times<'a>(laps: impl Iterator<Item = &'a (String, f64)>) -> String {
    let mut sums = BTreeMap::<&str, f64>::new();
    for (name, seconds) in laps {
        *sums.entry(name).or_default() += seconds;
    }
    let total: f64 = sums.values().sum();
    let mut rows: Vec<_> = sums.into_iter().collect();
    rows.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut text = banner("Pass execution timing report") + "   ---Wall Time---  --- Name ---\n";
    for (name, seconds) in rows.into_iter().chain([("Total", total)]) {
        let _ = writeln!(text, "{seconds:>9.4} ({:>5.1}%)  {name}", 100.0 * seconds / total.max(f64::MIN_POSITIVE));
    }
    text + "\n"
}
