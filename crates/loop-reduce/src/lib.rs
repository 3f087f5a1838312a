//! Loop strength reduction: picks the induction variables that make a loop cheapest.
//!
//! ```
//! use lapidary_loop_reduce::{FunctionPass, LoopReduce};
//!
//! let mut module = lapidary_text::parse(
//!     b"define void @clear_column(ptr %matrix, i64 %width) {
//!       entry:
//!         br label %loop
//!       loop:
//!         %i = phi i64 [ 0, %entry ], [ %next, %loop ]
//!         %row = mul i64 %i, %width
//!         %cell = getelementptr i8, ptr %matrix, i64 %row
//!         store i8 0, ptr %cell
//!         %next = add i64 %i, 1
//!         %done = icmp eq i64 %next, 100
//!         br i1 %done, label %exit, label %loop
//!       exit:
//!         ret void
//!       }",
//! )?;
//! let report = LoopReduce::default().run_on(&mut module);
//! assert_eq!(report.counter("NumLoopsRewritten"), 1);
//! assert!(!lapidary_text::to_string(&module).contains("%row"));
//! # Ok::<(), lapidary_text::Error>(())
//! ```
//!
//! For each loop, `uses` groups the uses of its induction values and `baseline` prices them as they stand.
//! `candidates` proposes variables, `formulae` and `chains` price each group on each of those, and `search` picks a
//! set. Only if that is cheaper is there a `plan` for `rewrite` to carry out. [`target`] holds what differs between
//! machines.

mod baseline;
mod candidates;
mod chains;
mod cleanup;
mod edges;
mod formulae;
mod plan;
mod pressure;
mod rewrite;
mod search;
mod study;
pub mod target;
mod uses;

use lapidary_dominators::DominatorTree;
pub use lapidary_ir::pass::FunctionPass;
use lapidary_ir::pass::{Analyses, Counter, Preserved, Report};
use lapidary_ir::{Body, Context};
use lapidary_loops::Loops;

use cleanup::Retired;
use study::Study;
use target::Target;

const SEEN: Counter = Counter::new("NumLoopsSeen", "Loops seen");
const REWRITTEN: Counter = Counter::new("NumLoopsRewritten", "Loops rewritten");
const LEFT: Counter = Counter::new("NumLoopsLeft", "Loops left alone");
const CHAINS: Counter = Counter::new("NumChainLinks", "Addresses computed from the one before");
const CONGRUENT: Counter = Counter::new("NumCongruentPhis", "Congruent phis merged");
const DEAD_CYCLES: Counter = Counter::new("NumDeadPhiCycles", "Dead phi cycles removed");
const DELETED: Counter = Counter::new("NumDeleted", "Instructions deleted");

/// The pass `loop-reduce`.
#[derive(Clone, Copy, Default)]
pub struct LoopReduce {
    /// The machine to tune for, in place of the one that the module's triple names.
    pub target: Option<&'static dyn Target>,
}

impl FunctionPass for LoopReduce {
    fn name(&self) -> &'static str {
        "loop-reduce"
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let mut loops = analyses.get::<Loops>(cx, body);
        if loops.is_empty() {
            return Preserved::All;
        }
        let mut retired = Retired::default();
        let merged = retired.merge_congruent_phis(body, &loops, &analyses.get::<DominatorTree>(cx, body));
        let headers = edges::promising_headers(body, &loops);
        let added = edges::make_room(cx, body, &loops, &headers);
        if !added.is_empty() {
            analyses.invalidate(Preserved::Nothing);
            loops = analyses.get::<Loops>(cx, body);
        }
        let dominators = analyses.get::<DominatorTree>(cx, body);
        let target = self.target.unwrap_or_else(|| target::for_triple(&cx.triple));

        // Inner loops go first: what they need on entry is a use in the loop around them.
        let mut rewritten = 0;
        for id in headers.iter().rev().filter_map(|&header| loops.headed_by(header)) {
            let study = Study::new(cx, body, &loops, &dominators, target, &retired, id);
            let Some((plan, evolution)) = study.and_then(Study::plan) else { continue };
            report.remark(body, body.terminator(loops.header(id)), "reduce-loop", || plan.summary());
            report.count(CHAINS, plan.link_count());
            let expander = evolution.into_expander(cx, &loops, &dominators);
            rewrite::apply(cx, body, &dominators, expander, &plan, &mut retired);
            rewritten += 1;
        }

        let dead_cycles = retired.break_dead_cycles(cx, body, &loops);
        report.count(DELETED, retired.delete(cx, body));
        let kept = added.iter().rev().filter(|&&block| !lapidary_loops::fold_forwarding_block(cx, body, block)).count();
        report.count(SEEN, loops.iter().len());
        report.count(REWRITTEN, rewritten);
        report.count(LEFT, loops.iter().len() - rewritten);
        report.count(CONGRUENT, merged);
        report.count(DEAD_CYCLES, dead_cycles);
        if !added.is_empty() {
            analyses.invalidate(Preserved::Nothing);
        }
        match (kept, rewritten + merged + dead_cycles) {
            (0, 0) => Preserved::All,
            (0, _) => Preserved::Cfg,
            _ => Preserved::Nothing,
        }
    }
}
