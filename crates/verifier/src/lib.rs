//! Checks that a module is well-formed LLVM 22 IR.
//!
//! ```
//! use lapidary_ir::{Builder, Module, Type};
//! use lapidary_verifier::{Location, verify};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::I32, &[Type::I64], false);
//! let function = module.define_function("narrow", signature)?;
//! let (cx, body) = module.edit(function).unwrap();
//! let wide = body.params()[0];
//! let ret = Builder::in_new_block(cx, body).ret(wide);
//!
//! let errors = verify(&module).unwrap_err();
//! assert_eq!(errors.first().location, Location::Inst(function, ret));
//! assert_eq!(errors.to_string(), "in @narrow: `ret` must return a value of the function's result type");
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```
//!
//! Nothing about the module is taken on trust but that its handles are its own. The errors, and their order, do not
//! depend on the number of threads.

#[macro_use]
mod error;

mod attachments;
mod attributes;
mod constants;
mod debug_info;
mod function;
mod graph;
mod intrinsics;
mod memo;
mod module;

use std::ops::Range;

pub use error::{Error, Errors, Location};
use lapidary_ir::{Body, Context, Module, parallel};

use crate::error::Findings;
use crate::memo::Memo;

/// How many metadata nodes make one job.
const NODES_PER_JOB: usize = 4096;

enum Job<'a> {
    Globals,
    Body(&'a Body),
    Nodes(Range<usize>),
}

/// Verifies a whole module.
pub fn verify(module: &Module) -> Result<(), Errors> {
    let cx = &module.cx;
    let starts = (0..cx.node_count()).step_by(NODES_PER_JOB);
    let nodes = starts.map(|start| Job::Nodes(start..cx.node_count().min(start + NODES_PER_JOB)));
    let jobs = [Job::Globals].into_iter().chain(module.bodies().map(Job::Body)).chain(nodes).collect();
    let results = parallel::map_with(jobs, Memo::default, |memo, job| {
        let mut findings = Findings::default();
        memo.scopes.trim();
        match job {
            Job::Globals => module::check(module, memo, &mut findings),
            Job::Body(body) => function::check(cx, body, memo, &mut findings),
            Job::Nodes(range) => debug_info::check_nodes(cx, range, memo, &mut findings),
        }
        (!findings.is_empty()).then(|| Box::new(findings))
    });
    let mut findings = Findings::default();
    results.into_iter().flatten().for_each(|more| findings.merge(*more));
    debug_info::check_across_functions(module, &mut findings);
    intrinsics::check_recovered_locals(module, &mut findings);
    findings.into_result(cx)
}

/// Verifies one function's header and body, but neither other globals nor the debug-info nodes that it refers to.
pub fn verify_function(cx: &Context, body: &Body) -> Result<(), Errors> {
    let mut findings = Findings::default();
    function::check(cx, body, &mut Memo::default(), &mut findings);
    findings.into_result(cx)
}
