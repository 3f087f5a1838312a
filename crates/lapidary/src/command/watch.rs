//! The options that show passes at work: dumps, diffs, bisection and timing.

use std::io::{self, Write};
use std::time::Instant;

use lapidary_ir::pass::Report;
use lapidary_ir::{GlobalId, Module};

use super::arguments::{DiffStyle, Watch};
use crate::{Observer, Snapshot};

/// Prints what the [`Watch`] options ask for. A log that cannot be written does not stop the work.
pub(super) struct Watcher<'a> {
    options: &'a Watch,
    log: &'a mut (dyn Write + Send),
    coloured: bool,
    earlier: Option<Snapshot>,
    runs: i64,
}

impl<'a> Watcher<'a> {
    /// A watcher, if any option needs one.
    pub(super) fn new(options: &'a Watch, log: &'a mut (dyn Write + Send), log_has_colour: bool) -> Option<Self> {
        let dumps = options.print_before_all || options.print_after_all;
        let dumps = dumps || !options.print_before.is_empty() || !options.print_after.is_empty();
        let coloured = options.print_changed.is_some_and(|style| match style {
            DiffStyle::Auto => log_has_colour,
            style => style == DiffStyle::Cdiff,
        });
        (dumps || options.print_changed.is_some() || options.opt_bisect_limit.is_some()).then_some(Self {
            options,
            log,
            coloured,
            earlier: None,
            runs: 0,
        })
    }

    fn snapshot(&self, module: &Module) -> Snapshot {
        let filter = &self.options.filter_print_funcs;
        Snapshot::new(module, |name| filter.is_empty() || filter.iter().any(|wanted| wanted == name))
    }

    fn dump(&mut self, moment: &str, pass: &str, module: &Module) -> io::Result<()> {
        if self.options.filter_print_funcs.is_empty() {
            writeln!(self.log, "; *** IR Dump {moment} {pass} on [module] ***")?;
            return lapidary_text::write(module, &mut self.log);
        }
        self.snapshot(module).functions().try_for_each(|(name, text)| {
            write!(self.log, "; *** IR Dump {moment} {pass} on {} ***\n{text}", name.escape_debug())
        })
    }

    fn print_changes(&mut self, pass: &str, earlier: &Snapshot, later: &Snapshot) -> io::Result<()> {
        let mut log = io::BufWriter::new(&mut self.log);
        for change in earlier.changes(later) {
            writeln!(log, "*** IR Dump After {pass} on {} ***", change.function.escape_debug())?;
            for line in change.diff.lines() {
                match [('-', 31), ('+', 32), ('@', 36)].iter().find(|it| self.coloured && line.starts_with(it.0)) {
                    Some((_, colour)) => writeln!(log, "\x1b[{colour}m{line}\x1b[0m")?,
                    None => writeln!(log, "{line}")?,
                }
            }
        }
        log.flush()
    }
}

impl Observer for Watcher<'_> {
    fn before(&mut self, pass: &str, module: &Module) {
        if self.options.print_before_all || self.options.print_before.iter().any(|name| name == pass) {
            let _ = self.dump("Before", pass, module);
        }
        if self.options.print_changed.is_some() && self.earlier.is_none() {
            self.earlier = Some(self.snapshot(module));
        }
    }

    fn allows(&mut self, pass: &str, module: &Module, function: Option<GlobalId>) -> bool {
        let Some(limit) = self.options.opt_bisect_limit else { return true };
        self.runs += 1;
        let allowed = limit < 0 || self.runs <= limit;
        let unit = function.map_or(&b"[module]"[..], |function| module.cx.name_of(function)).escape_ascii();
        let line =
            format!("BISECT: {}running pass ({}) {pass} on {unit}\n", if allowed { "" } else { "NOT " }, self.runs);
        let _ = self.log.write_all(line.as_bytes());
        allowed
    }

    fn after(&mut self, pass: &str, module: &Module, _: &Report) {
        if let Some(earlier) = self.earlier.take() {
            let later = self.snapshot(module);
            let _ = self.print_changes(pass, &earlier, &later);
            self.earlier = Some(later);
        }
        if self.options.print_after_all || self.options.print_after.iter().any(|name| name == pass) {
            let _ = self.dump("After", pass, module);
        }
    }
}

/// Wall-clock seconds for each phase of the work on one file.
pub(super) struct Stopwatch {
    pub laps: Vec<(String, f64)>,
    started: Instant,
}

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self { laps: Vec::new(), started: Instant::now() }
    }

    /// Ends the phase called `name`, and starts the next.
    pub(super) fn lap(&mut self, name: &str) {
        let started = std::mem::replace(&mut self.started, Instant::now());
        self.laps.push((name.into(), (self.started - started).as_secs_f64()));
    }
}

impl Observer for Stopwatch {
    fn before(&mut self, _: &str, _: &Module) {
        self.started = Instant::now();
    }

    fn after(&mut self, pass: &str, _: &Module, _: &Report) {
        self.lap(pass);
    }
}
