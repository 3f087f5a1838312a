//! What a pass is, what it reports, and how function passes are run in parallel.

mod analyses;
mod report;

pub use analyses::{Analyses, Analysis};
pub use report::{Counter, OutputFile, Remark, Report};

use crate::{AttrKind, Body, Context, Module, parallel};

/// What a pass left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preserved {
    /// Blocks or edges may have changed.
    Nothing,
    /// Instructions changed, but no block or edge.
    Cfg,
    /// Nothing changed.
    All,
}

/// A pass over one function at a time. It cannot see other bodies, so functions are done in parallel.
pub trait FunctionPass: Send + Sync {
    /// The name in pipelines and statistics.
    fn name(&self) -> &'static str;

    /// Runs on one function.
    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved;

    /// Whether there can be anything to do in this module. Asked once, before any function.
    fn applies_to(&self, _cx: &Context) -> bool {
        true
    }

    /// Whether the pass must not be skipped, not even on an `optnone` function.
    fn is_required(&self) -> bool {
        false
    }

    /// Whether `body` is to be left alone by this pass because it is `optnone`.
    fn skips(&self, cx: &Context, body: &Body) -> bool {
        !self.is_required() && body.function_attributes(cx).has(cx, AttrKind::OptimizeNone)
    }

    /// Runs on every function of `module`.
    fn run_on(&self, module: &mut Module) -> Report {
        let mut total = Report::default();
        if self.applies_to(&module.cx) {
            let reports = for_each_function(module, |cx, body, analyses| {
                let mut report = Report::default();
                if !self.skips(cx, body) {
                    self.run(cx, body, analyses, &mut report);
                }
                report
            });
            reports.into_iter().for_each(|report| total.merge(report));
        }
        total
    }
}

/// A pass over a whole module.
pub trait ModulePass: Send + Sync {
    /// The name in pipelines and statistics.
    fn name(&self) -> &'static str;

    /// Runs on `module`.
    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved;

    /// Whether the pass must not be skipped.
    fn is_required(&self) -> bool {
        false
    }

    /// Runs on `module`, and returns what the pass reports.
    fn run_on(&self, module: &mut Module) -> Report {
        let mut report = Report::default();
        self.run(module, &mut report);
        module.cx.settle();
        report
    }
}

/// Edits all bodies in parallel, each with an empty cache of analyses, and returns the results in module order.
pub fn for_each_function<R: Send>(
    module: &mut Module,
    work: impl Fn(&Context, &mut Body, &mut Analyses) -> R + Sync + Send,
) -> Vec<R> {
    let (cx, bodies) = module.split();
    let results = parallel::map_with(bodies, Analyses::default, |analyses, body| {
        let _span = tracing::debug_span!("function", name = %cx.name_of(body.function()).escape_ascii()).entered();
        analyses.invalidate(Preserved::Nothing);
        work(cx, body, analyses)
    });
    cx.settle();
    results
}
