//! The pass: which attributes run, and the order of the stages.

use std::any::TypeId;

use lapidary_callsite::CallIndex;
use lapidary_ir::pass::{Counter, ModulePass, Preserved, Report};
use lapidary_ir::{Module, parallel};

use crate::apply::Changes;
use crate::attributes::Liveness;
use crate::solver::{self, Kind};
use crate::{AbstractAttribute, Manifest, Program, Stage, apply, attributes};

const MANIFESTED: Counter = Counter::new("NumAttributesManifested", "Abstract attributes that changed the IR");
const VALID: Counter = Counter::new("NumAttributesValidFixpoint", "Abstract attributes that settled on a fact");
const TIMED_OUT: Counter = Counter::new("NumAttributesTimedOut", "Abstract attributes that ran out of updates");
const EXACT: Counter = Counter::new("NumFnWithExactDefinition", "Functions with exact definitions");
const INEXACT: Counter = Counter::new("NumFnWithoutExactDefinition", "Functions without exact definitions");

/// How often [`Stage::Simplify`] runs at most.
const MAX_ROUNDS: usize = 4;
/// It runs again if it deleted or rewired more than one part in this many. Forwarding values alone leads to little more.
const WORTHWHILE_SHARE: usize = 32;
/// In a module with fewer instructions than this a round costs next to nothing, and any change is worth another.
const SMALL_MODULE: usize = 512;

/// The passes `attributor`, `attributor-cgscc` and `attributor-light`.
#[derive(Clone, Debug)]
pub struct Attributor {
    kinds: Vec<Kind>,
    is_light: bool,
    max_updates: usize,
}

/// What one stage hands to the next.
struct Run {
    budget: usize,
    /// The index, if no code has changed since it was made.
    index: Option<CallIndex>,
}

/// A parameter that the pass does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{given}` is neither `max-updates=N` nor one of the attributes {}", .known.join(", "))]
pub struct BadParameter {
    /// The parameter.
    pub given: String,
    /// The names that an allow-list may hold.
    pub known: Vec<&'static str>,
}

impl Default for Attributor {
    /// The pass with all attributes of this crate.
    fn default() -> Self {
        attributes::register(Self { kinds: Vec::new(), is_light: false, max_updates: usize::MAX })
    }
}

impl Attributor {
    /// The preset that only adds attributes: it runs [`Stage::Describe`] alone.
    pub fn light() -> Self {
        Self { is_light: true, ..Self::default() }
    }

    /// Adds the attribute `A`, to be solved after those that are there.
    #[must_use]
    pub fn with<A: AbstractAttribute>(mut self) -> Self {
        let kind = Kind::of::<A>();
        if self.kinds.iter().all(|other| other.id != kind.id) {
            self.kinds.push(kind);
        }
        self
    }

    /// The names that an allow-list may hold, sorted.
    pub fn attribute_names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.kinds.iter().filter(|it| !it.stages.is_empty()).map(|it| it.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Allows only the attributes called `names`. The others say nothing when they are asked.
    pub fn allow(mut self, names: &[&str]) -> Result<Self, BadParameter> {
        let known = self.attribute_names();
        if let Some(&given) = names.iter().find(|name| !known.contains(name)) {
            return Err(BadParameter { given: given.into(), known });
        }
        self.kinds.retain(|kind| kind.stages.is_empty() || names.contains(&kind.name));
        Ok(self)
    }

    /// Limits the updates of all stages together. Past the limit, whatever rests on an unsettled assumption falls
    /// back to what is known. Without one, each attribute still has a fixed number of updates.
    #[must_use]
    pub fn max_updates(self, max_updates: usize) -> Self {
        Self { max_updates, ..self }
    }

    /// Applies the parameters of a pipeline: `max-updates=N`, and names that together are the allow-list.
    pub fn with_parameters<'a>(mut self, parameters: impl IntoIterator<Item = &'a str>) -> Result<Self, BadParameter> {
        let mut names = Vec::new();
        for parameter in parameters {
            match parameter.strip_prefix("max-updates=").and_then(|number| number.parse().ok()) {
                Some(max_updates) => self.max_updates = max_updates,
                None => names.push(parameter),
            }
        }
        if names.is_empty() { Ok(self) } else { self.allow(&names) }
    }

    /// Solves and manifests `stage`, and returns how much code changed.
    fn run_stage(&self, stage: Stage, module: &mut Module, run: &mut Run, report: &mut Report) -> Changes {
        let _span = tracing::debug_span!("stage", ?stage).entered();
        let is_seeded = |kind: &Kind| kind.stages.contains(&stage);
        // Once dead code is deleted, there is little left for liveness to find.
        let is_spent = |kind: &Kind| kind.needs_manifest || (!self.is_light && kind.id == TypeId::of::<Liveness>());
        let kinds: Vec<_> = self.kinds.iter().copied().filter(|kind| is_seeded(kind) || !is_spent(kind)).collect();
        if !kinds.iter().any(is_seeded) {
            return Changes::default();
        }
        let index = run.index.take().unwrap_or_else(|| CallIndex::new(module));
        let program = Program::new(module, &index);
        let solution = solver::solve(&program, &kinds, is_seeded, run.budget);
        run.budget = solution.budget_left;
        report.count(TIMED_OUT, solution.timed_out);

        let wants_remarks = report.remarks.is_some();
        let outcomes = parallel::map(module.cx.globals(), |owner| {
            let mut manifest = Manifest::new(&program, &solution.tables, wants_remarks);
            for (_, (_, table)) in kinds.iter().zip(&solution.tables.0).filter(|(kind, _)| is_seeded(kind)) {
                table.manifest(owner, &mut manifest);
            }
            manifest.outcome
        });
        // Freeing so many small things is worth sharing out.
        parallel::map(solution.tables.0, drop);
        drop(program);

        let mut requests: Vec<_> = std::iter::repeat_with(Vec::new).take(module.cx.global_capacity()).collect();
        for outcome in outcomes {
            report.count(VALID, outcome.valid);
            report.count(MANIFESTED, outcome.manifested.len());
            outcome.manifested.chunk_by(|a, b| a == b).for_each(|run| report.fired(run[0], run.len()));
            if let Some(remarks) = &mut report.remarks {
                remarks.extend(outcome.remarks.unwrap_or_default());
            }
            for (function, request) in outcome.requests {
                requests[function.index()].push(request);
            }
        }
        let changes = apply::apply(module, &index, requests, report);
        run.index = (changes.all == 0).then_some(index);
        changes
    }
}

impl ModulePass for Attributor {
    fn name(&self) -> &'static str {
        "attributor"
    }

    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved {
        let exact = module.bodies().filter(|body| module.cx.has_exact_definition(body.function())).count();
        report.count(EXACT, exact);
        report.count(INEXACT, module.bodies().count() - exact);
        let run = &mut Run { budget: self.max_updates, index: None };
        if !self.is_light {
            let size: usize = parallel::map(module.bodies(), |body| body.all_insts().count()).into_iter().sum();
            for _ in 0..MAX_ROUNDS {
                let changes = self.run_stage(Stage::Simplify, module, run, report);
                if changes.all == 0 || (size >= SMALL_MODULE && changes.structural <= size / WORTHWHILE_SHARE) {
                    break;
                }
            }
        }
        self.run_stage(Stage::Describe, module, run, report);
        if !self.is_light {
            self.run_stage(Stage::Restructure, module, run, report);
        }
        Preserved::Nothing
    }
}
