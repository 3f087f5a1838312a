//! Peephole optimization of LLVM IR: the passes [`InstCombine`] and [`InstSimplify`].
//!
//! ```
//! use lapidary_instcombine::{FunctionPass, InstCombine};
//!
//! let mut module = lapidary_text::parse(
//!     b"define i32 @f(i32 %x) {
//!         %a = add i32 %x, 1
//!         %b = add i32 %a, 2
//!         ret i32 %b
//!       }",
//! )?;
//! let report = InstCombine::default().run_on(&mut module);
//! assert!(lapidary_text::to_string(&module).contains("%b = add i32 %x, 3"));
//! assert_eq!(report.counter("NumCombined"), 1);
//! # Ok::<(), lapidary_text::Error>(())
//! ```
//!
//! A driver visits each instruction, and again when something near it changes. It tries the folds that `folds.rs`
//! lists for the opcode; one of them runs the proved rules of `rules/`. No fold changes the control-flow graph.

mod aggregates;
mod casts;
mod combiner;
mod control;
mod demanded;
mod floats;
mod folds;
mod freeze;
mod integer;
mod intrinsics;
mod library;
mod matcher;
mod memory;
mod operands;
mod pointers;
mod vectors;

use combiner::{Combiner, Folded, Mode, changed, finished, replaced};
pub use lapidary_ir::pass::FunctionPass;
use lapidary_ir::pass::{Analyses, Preserved, Report};
use lapidary_ir::{Body, Context};

/// The pass `instcombine`: rewrites instructions into fewer, or into their canonical form.
#[derive(Clone, Copy, Debug)]
pub struct InstCombine {
    /// The most sweeps over a function. A sweep revisits what its changes touch, so a second seldom finds anything.
    pub max_iterations: u32,
}

impl Default for InstCombine {
    fn default() -> Self {
        Self { max_iterations: 1 }
    }
}

impl FunctionPass for InstCombine {
    fn name(&self) -> &'static str {
        "instcombine"
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let sweeps =
            (0..self.max_iterations).take_while(|_| combiner::sweep(cx, body, analyses, report, Mode::Combine));
        if sweeps.count() + memory::markers::erase_unused_scopes(cx, body) > 0 {
            Preserved::Cfg
        } else {
            Preserved::All
        }
    }
}

/// The pass `instsimplify`: the folds of [`InstCombine`] that replace an instruction by a value that exists.
#[derive(Clone, Copy, Debug, Default)]
pub struct InstSimplify;

impl FunctionPass for InstSimplify {
    fn name(&self) -> &'static str {
        "instsimplify"
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        if combiner::sweep(cx, body, analyses, report, Mode::Simplify) { Preserved::Cfg } else { Preserved::All }
    }
}

/// Whether a name in [`Report::firings`] is that of a proved rule, rather than of a fold written in Rust.
pub fn is_proved_rule(name: &str) -> bool {
    name.contains("=>")
}
