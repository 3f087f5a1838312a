//! Running a sequence of passes.

mod changes;
mod syntax;

use std::str::FromStr;

use lapidary_ir::pass::{FunctionPass, ModulePass, Report, for_each_function};
use lapidary_ir::{GlobalId, IdSet, Module};

pub use changes::{FunctionChange, Snapshot};
pub use syntax::SyntaxError;

/// A step of a [`Pipeline`].
pub enum Pass {
    /// Runs on each function, in parallel.
    Function(Box<dyn FunctionPass>),
    /// Runs on the whole module.
    Module(Box<dyn ModulePass>),
    /// Stops the pipeline if the module is malformed.
    Verify,
}

impl Pass {
    /// A step that runs `pass` on each function.
    pub fn function(pass: impl FunctionPass + 'static) -> Self {
        Self::Function(Box::new(pass))
    }

    /// A step that runs `pass` on the module.
    pub fn module(pass: impl ModulePass + 'static) -> Self {
        Self::Module(Box::new(pass))
    }

    /// The pass's name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Function(pass) => pass.name(),
            Self::Module(pass) => pass.name(),
            Self::Verify => "verify",
        }
    }

    fn as_function_pass(&self) -> Option<&dyn FunctionPass> {
        if let Self::Function(pass) = self { Some(&**pass) } else { None }
    }
}

/// Watches a pipeline run. With an observer, each pass finishes on all functions before the next starts.
pub trait Observer {
    /// Called before `pass` runs.
    fn before(&mut self, _pass: &str, _module: &Module) {}

    /// Whether `pass` may run on `function`, or on the module if there is none. Required passes do not ask.
    fn allows(&mut self, _pass: &str, _module: &Module, _function: Option<GlobalId>) -> bool {
        true
    }

    /// Called after `pass` ran.
    fn after(&mut self, _pass: &str, _module: &Module, _report: &Report) {}
}

/// What one pass of a pipeline reported.
#[derive(Clone, Debug)]
pub struct PassReport {
    /// The pass's name.
    pub pass: &'static str,
    /// Its counters, rule firings, remarks and printed text.
    pub report: Report,
}

/// The verifier stopped a pipeline.
#[derive(Debug, thiserror::Error)]
#[error("the module is malformed{}", after.map(|pass| format!(" after the pass `{pass}`")).unwrap_or_default())]
pub struct MalformedModule {
    /// The pass that ran last, if any.
    pub after: Option<&'static str>,
    /// What is wrong.
    #[source]
    pub errors: lapidary_verifier::Errors,
}

/// A sequence of passes. Parse one from opt's syntax, or push passes of your own.
#[derive(Default)]
pub struct Pipeline {
    /// The passes, in order.
    pub passes: Vec<Pass>,
    /// Whether to verify the module after every pass.
    pub verify_each: bool,
    /// Whether passes say what they change, in [`Report::remarks`].
    pub remarks: bool,
}

impl FromStr for Pipeline {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        Ok(Self { passes: syntax::parse(text)?, ..Self::default() })
    }
}

impl Pipeline {
    /// Runs the passes on `module`, which must be well formed, and returns a report for each but `verify`.
    ///
    /// Consecutive function passes all run on one function while it is in cache.
    pub fn run(&self, module: &mut Module) -> Result<Vec<PassReport>, MalformedModule> {
        self.run_observed(module, &mut [])
    }

    /// [`Pipeline::run`], watched by `observers`.
    pub fn run_observed(
        &self,
        module: &mut Module,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Vec<PassReport>, MalformedModule> {
        let may_fuse = observers.is_empty() && !self.verify_each;
        let mut done: Vec<PassReport> = Vec::new();
        for stage in self.passes.chunk_by(|a, b| may_fuse && a.as_function_pass().and(b.as_function_pass()).is_some()) {
            let first = &stage[0];
            if !matches!(first, Pass::Verify) {
                let _span = tracing::info_span!("pass", name = first.name()).entered();
                // No pass keeps a ThinLTO summary true, and a wrong one misleads the linker.
                module.cx.summary = Default::default();
                observers.iter_mut().for_each(|observer| observer.before(first.name(), module));
                let reports = match first {
                    Pass::Module(pass) => vec![self.run_module_pass(&**pass, module, observers)],
                    _ => self.run_function_passes(stage, module, observers),
                };
                observers.iter_mut().rev().for_each(|observer| observer.after(first.name(), module, &reports[0]));
                for (pass, report) in stage.iter().map(Pass::name).zip(reports) {
                    tracing::info!(pass, rewrites = report.firings().values().sum::<u64>(), "finished");
                    done.push(PassReport { pass, report });
                }
            }
            if self.verify_each || matches!(first, Pass::Verify) {
                let after = done.last().map(|last| last.pass);
                lapidary_verifier::verify(module).map_err(|errors| MalformedModule { after, errors })?;
            }
        }
        Ok(done)
    }

    fn run_module_pass(
        &self,
        pass: &dyn ModulePass,
        module: &mut Module,
        observers: &mut [&mut dyn Observer],
    ) -> Report {
        let mut report = Report::with_remarks(self.remarks);
        if pass.is_required() || observers.iter_mut().all(|observer| observer.allows(pass.name(), module, None)) {
            pass.run(module, &mut report);
            module.cx.settle();
        }
        report
    }

    fn run_function_passes(
        &self,
        stage: &[Pass],
        module: &mut Module,
        observers: &mut [&mut dyn Observer],
    ) -> Vec<Report> {
        let passes: Vec<_> = stage.iter().filter_map(Pass::as_function_pass).collect();
        let applies: Vec<_> = passes.iter().map(|pass| pass.applies_to(&module.cx)).collect();
        let mut totals = vec![Report::with_remarks(self.remarks); passes.len()];
        if !applies.contains(&true) {
            return totals;
        }
        let mut is_vetoed = |&function: &GlobalId| {
            !passes[0].is_required()
                && !observers.iter_mut().all(|it| it.allows(passes[0].name(), module, Some(function)))
        };
        let vetoed: IdSet<GlobalId> = module.bodies().map(|body| body.function()).filter(&mut is_vetoed).collect();
        let by_function = for_each_function(module, |cx, body, analyses| {
            let run = |(pass, &applies): (&&dyn FunctionPass, &bool)| {
                let mut report = Report::with_remarks(self.remarks);
                if applies && !vetoed.contains(body.function()) && !pass.skips(cx, body) {
                    let preserved = pass.run(cx, body, analyses, &mut report);
                    tracing::debug!(pass = pass.name(), ?preserved, "ran");
                    analyses.invalidate(preserved);
                }
                report
            };
            passes.iter().zip(&applies).map(run).collect::<Vec<_>>()
        });
        for reports in by_function {
            totals.iter_mut().zip(reports).for_each(|(total, report)| total.merge(report));
        }
        totals
    }
}
