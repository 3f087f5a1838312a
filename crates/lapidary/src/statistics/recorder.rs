//! Gathering statistics while a pipeline runs.

use lapidary_ir::Module;
use lapidary_ir::pass::Report;

use super::{PassStatistics, Size};
use crate::{Observer, Snapshot};

/// An [`Observer`] that records what each pass does to one module.
#[derive(Default)]
pub struct Recorder {
    /// The passes that have run.
    pub passes: Vec<PassStatistics>,
    with_changes: bool,
    size: Size,
    snapshot: Option<Snapshot>,
}

impl Recorder {
    /// A recorder that also keeps a diff of each changed function if `with_changes`.
    pub fn new(with_changes: bool) -> Self {
        Self { with_changes, ..Self::default() }
    }

    fn look_at(&mut self, module: &Module) {
        self.size = Size::of(module);
        self.snapshot = self.with_changes.then(|| Snapshot::new(module, |_| true));
    }
}

impl Observer for Recorder {
    fn before(&mut self, _: &str, module: &Module) {
        if self.passes.is_empty() {
            self.look_at(module);
        }
    }

    fn after(&mut self, pass: &str, module: &Module, report: &Report) {
        let (before, earlier) = (self.size, self.snapshot.take());
        self.look_at(module);
        self.passes.push(PassStatistics {
            pass: pass.into(),
            before,
            after: self.size,
            counters: report.counters().map(|(name, _, value)| (name.into(), value)).collect(),
            rules: report.firings().into_iter().map(|(rule, times)| (rule.into(), times)).collect(),
            changes: earlier.zip(self.snapshot.as_ref()).map(|(old, new)| old.changes(new)).unwrap_or_default(),
        });
    }
}
