//! One self-contained page for a report or a comparison. It has no scripts, and every name in it is escaped.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use html_escape::encode_text as escape;

use super::{Comparison, PassStatistics, RunReport};
use crate::FunctionChange;

const RULES_IN_CHART: usize = 20;

/// The page for `report`; with a baseline and its comparison, the page for the two.
pub fn html_page(report: &RunReport, baseline: Option<(&RunReport, &Comparison)>) -> String {
    let mut page = Page(String::new());
    page.write(report, baseline).expect("a string takes any text");
    page.0
}

/// The runs of one pass, with the file of each.
type Runs<'a> = Vec<(&'a str, &'a PassStatistics)>;

/// Each pass label with its runs, in pipeline order.
fn runs_by_pass(report: &RunReport) -> Vec<(String, Runs<'_>)> {
    let mut passes: Vec<(String, Runs<'_>)> = Vec::new();
    for file in &report.files {
        for (label, pass) in file.labelled_passes() {
            match passes.iter_mut().find(|known| known.0 == label) {
                Some((_, runs)) => runs.push((&file.path, pass)),
                None => passes.push((label, vec![(&file.path, pass)])),
            }
        }
    }
    passes
}

/// A row of a chart: a figure, and what it was before.
struct Bar<'a> {
    name: &'a str,
    old: Option<u64>,
    new: u64,
}

/// Sums the figures that `select` picks over the runs, largest first.
fn bars<'a>(
    runs: &Runs<'a>,
    baseline: Option<&Runs<'a>>,
    select: fn(&PassStatistics) -> &BTreeMap<String, u64>,
) -> Vec<Bar<'a>> {
    let mut sums = BTreeMap::<&str, [u64; 2]>::new();
    for (side, runs) in baseline.into_iter().map(|old| (0, old)).chain([(1, runs)]) {
        for (name, &value) in runs.iter().flat_map(|(_, pass)| select(pass)) {
            let sum = &mut sums.entry(name).or_default()[side];
            *sum = sum.saturating_add(value);
        }
    }
    let mut bars: Vec<_> =
        sums.into_iter().map(|(name, [old, new])| Bar { name, old: baseline.and(Some(old)), new }).collect();
    bars.sort_by_key(|bar| std::cmp::Reverse(bar.old.max(Some(bar.new))));
    bars
}

struct Page(String);

impl Page {
    fn write(&mut self, report: &RunReport, baseline: Option<(&RunReport, &Comparison)>) -> fmt::Result {
        let title = if baseline.is_some() { "lapidary comparison" } else { "lapidary statistics" };
        write!(
            self.0,
            "<!doctype html>\n<html lang=en><meta charset=utf-8>\
             <meta name=viewport content='width=device-width,initial-scale=1'><title>{title}</title>\
             <style>\n{}</style>\n<h1>{title}</h1>\n<p><code>{}</code> on {} file(s).\n",
            include_str!("page.css"),
            escape(&report.pipeline),
            report.files.len(),
        )?;
        for file in report.files.iter().filter(|file| file.failed) {
            writeln!(self.0, "<p class=fail>Failed: {}", escape(&file.path))?;
        }
        let passes = runs_by_pass(report);
        self.0 += "<nav>";
        for (number, (label, _)) in passes.iter().enumerate() {
            write!(self.0, "<a href=#pass{number}>{}</a> ", escape(label))?;
        }
        self.0 += "</nav>\n";
        if let Some((_, comparison)) = baseline {
            self.comparison(comparison)?;
        }
        let old_passes = baseline.map(|(old, _)| runs_by_pass(old));
        let no_runs = Runs::new();
        for (number, (label, runs)) in passes.iter().enumerate() {
            writeln!(self.0, "<h2 id=pass{number}>{}</h2>", escape(label))?;
            let old = old_passes.as_ref().map(|old| old.iter().find(|it| it.0 == *label).map_or(&no_runs, |it| &it.1));
            self.pass(runs, old)?;
        }
        Ok(())
    }

    fn comparison(&mut self, comparison: &Comparison) -> fmt::Result {
        self.0 += "<h2>Against the baseline</h2>\n";
        for note in comparison.notes() {
            writeln!(self.0, "<p>{}", escape(&note))?;
        }
        self.0 += "<table class=rows>\n";
        for (number, row) in comparison.table().enumerate() {
            self.0 += if row[0] == "FAIL" { "<tr class=fail>" } else { "<tr>" };
            for (column, cell) in row.iter().enumerate() {
                let class = if column < Comparison::FIRST_NUMBER { "" } else { " class=number" };
                write!(self.0, "<{}{class}>{}", if number == 0 { "th" } else { "td" }, escape(cell))?;
            }
            self.0 += "\n";
        }
        writeln!(self.0, "</table>")
    }

    fn pass(&mut self, runs: &Runs<'_>, baseline: Option<&Runs<'_>>) -> fmt::Result {
        let mut sizes = super::Size::default().named().map(|(name, _)| Bar { name, old: Some(0), new: 0 });
        for (_, pass) in runs {
            for ((bar, (_, before)), (_, after)) in sizes.iter_mut().zip(pass.before.named()).zip(pass.after.named()) {
                (bar.old, bar.new) = (bar.old.map(|old| old.saturating_add(before)), bar.new.saturating_add(after));
            }
        }
        self.chart("Size", "before → after the pass", &sizes, false)?;
        let key = if baseline.is_some() { "baseline → now" } else { "" };
        self.chart("Counters", key, &bars(runs, baseline, |pass| &pass.counters), true)?;
        let rules = bars(runs, baseline, |pass| &pass.rules);
        let (most_fired, others) = rules.split_at(rules.len().min(RULES_IN_CHART));
        self.chart("Most-fired rules", key, most_fired, true)?;
        if !others.is_empty() {
            writeln!(self.0, "<details><summary>{} more rules</summary>", others.len())?;
            self.chart("Other rules", key, others, true)?;
            self.0 += "</details>\n";
        }
        if runs.iter().any(|(_, pass)| !pass.changes.is_empty()) {
            self.0 += "<h3>Changed functions</h3>\n";
        }
        for (path, pass) in runs.iter().filter(|(_, pass)| !pass.changes.is_empty()) {
            writeln!(self.0, "<details><summary>{} ({})</summary>", escape(path), pass.changes.len())?;
            pass.changes.iter().try_for_each(|change| self.change(change))?;
            self.0 += "</details>\n";
        }
        Ok(())
    }

    /// Draws `bars`, all to one scale or each to its own.
    fn chart(&mut self, title: &str, key: &str, bars: &[Bar<'_>], one_scale: bool) -> fmt::Result {
        let longest = |bar: &Bar<'_>| bar.new.max(bar.old.unwrap_or(0)).max(1);
        let Some(longest_of_all) = bars.iter().map(longest).max() else { return Ok(()) };
        writeln!(self.0, "<h3>{title} <span class=key>{key}</span></h3><table class=chart>")?;
        for bar in bars {
            let old = bar.old.map(|old| format!("{old} → ")).unwrap_or_default();
            write!(self.0, "<tr><th>{}<td class=number>{old}{}<td>", escape(bar.name), bar.new)?;
            let full = if one_scale { longest_of_all } else { longest(bar) } as f64;
            for (class, value) in bar.old.map(|old| ("bar old", old)).into_iter().chain([("bar", bar.new)]) {
                write!(self.0, "<div class='{class}' style='width:{:.1}%'></div>", value as f64 * 100.0 / full)?;
            }
            self.0 += "\n";
        }
        writeln!(self.0, "</table>")
    }

    fn change(&mut self, change: &FunctionChange) -> fmt::Result {
        let lines: Vec<_> = change.diff.split_inclusive('\n').collect();
        let count = |marker| lines.iter().filter(|line| line.starts_with(marker)).count();
        let (name, removed, added) = (escape(&change.function), count('-'), count('+'));
        write!(
            self.0,
            "<details><summary><code>{name}</code> <del>−{removed}</del> <ins>+{added}</ins></summary><pre>"
        )?;
        // One element for each run of lines keeps the page of a large module light.
        for run in lines.chunk_by(|a, b| a.bytes().next() == b.bytes().next()) {
            let text = run.concat();
            match [('+', "ins"), ('-', "del"), ('@', "i")].iter().find(|(marker, _)| text.starts_with(*marker)) {
                Some((_, tag)) => write!(self.0, "<{tag}>{}</{tag}>", escape(&text))?,
                None => self.0 += &escape(&text),
            }
        }
        writeln!(self.0, "</pre></details>")
    }
}
