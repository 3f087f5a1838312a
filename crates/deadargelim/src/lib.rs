//! Removes parameters, results and `...` lists that nothing needs.
//!
//! ```
//! use lapidary_deadargelim::{DeadArgElim, ModulePass};
//! use lapidary_ir::{Builder, Linkage, Module, Type};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::I32, &[Type::I32], false);
//! let identity = module.define_function("identity", signature)?;
//! module.cx[identity].linkage = Linkage::Internal;
//! let (cx, body) = module.edit(identity).unwrap();
//! let x = body.params()[0];
//! Builder::in_new_block(cx, body).ret(x);
//!
//! // Nothing uses the result, so the parameter that only feeds it is dead too.
//! let report = DeadArgElim::default().run_on(&mut module);
//! assert_eq!(report.counter("NumArgumentsEliminated"), 1);
//! assert_eq!(module.cx[identity].value_type, module.cx.function_type(Type::VOID, &[], false));
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```
//!
//! Every parameter and every element of a result is a slot that is dead until something is found to need it.

mod freedom;
mod liveness;

use lapidary_callsite::{CallIndex, ParamChange, ResultChange, Rewrite, rewrite_signatures};
pub use lapidary_ir::pass::ModulePass;
use lapidary_ir::pass::{Counter, Preserved, Remark, Report};
use lapidary_ir::{AttrList, Context, GlobalId, IdMap, Module, parallel};

use liveness::Liveness;

const ARGUMENTS: Counter = Counter::new("NumArgumentsEliminated", "Unread parameters removed");
const RESULTS: Counter = Counter::new("NumRetValsEliminated", "Unused results and elements of results removed");
const POISONED: Counter = Counter::new("NumArgumentsReplacedWithPoison", "Unread arguments replaced with poison");

/// The pass `deadargelim`.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeadArgElim {
    /// Whether to rewrite functions that are visible outside too, as `deadarghaX0r` does. That breaks their other
    /// callers, and is for test reducers.
    pub rewrite_external: bool,
}

impl ModulePass for DeadArgElim {
    fn name(&self) -> &'static str {
        if self.rewrite_external { "deadarghaX0r" } else { "deadargelim" }
    }

    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved {
        let index = CallIndex::new(module);
        let liveness = Liveness::solve(module, &index, self.rewrite_external);
        let (mut rewrites, mut unread) = (Vec::new(), IdMap::<GlobalId, Vec<usize>>::default());
        for function in module.cx.functions() {
            let dead: Vec<_> = liveness.dead_params(function).collect();
            let freedom = liveness.freedom(function);
            let mut rewrite = Rewrite { drop_varargs: freedom.drop_varargs, ..Rewrite::new(&module.cx, function) };
            if freedom.params {
                dead.iter().for_each(|&index| rewrite.params[index] = ParamChange::Remove);
                report.count(ARGUMENTS, dead.len());
            } else if !dead.is_empty() && !index.references_to(function).is_empty() {
                unread[function] = dead;
            }
            if freedom.result {
                let (kept, removed) = liveness.live_elements(function);
                report.count(RESULTS, removed);
                if kept.is_empty() {
                    rewrite.result = ResultChange::Remove;
                } else if removed > 0 {
                    rewrite.result = ResultChange::Elements(kept);
                }
            }
            if !rewrite.is_identity() {
                if let Some(remarks) = &mut report.remarks {
                    remarks.push(Remark { function, location: None, rule: "signature", message: describe(&rewrite) });
                }
                rewrites.push(rewrite);
            }
        }
        if rewrites.is_empty() && unread.is_untouched() {
            return Preserved::All;
        }
        report.count(POISONED, pass_poison(module, &index, &unread));
        rewrite_signatures(module, &index, &rewrites);
        Preserved::Nothing
    }
}

fn describe(rewrite: &Rewrite) -> String {
    let removed = rewrite.params.iter().enumerate().filter(|(_, change)| **change == ParamChange::Remove);
    let mut parts: Vec<_> = removed.map(|(index, _)| format!("parameter {index}")).collect();
    parts.extend(rewrite.drop_varargs.then(|| "`...`".into()));
    match rewrite.result {
        ResultChange::Keep => {}
        ResultChange::Remove => parts.push("the result".into()),
        ResultChange::Elements(_) => parts.push("part of the result".into()),
    }
    format!("removed {}", parts.join(", "))
}

/// Passes poison for the `unread` parameters of each function, and returns how many arguments changed.
fn pass_poison(module: &mut Module, index: &CallIndex, unread: &IdMap<GlobalId, Vec<usize>>) -> usize {
    let allow_poison = |cx: &Context, attributes: AttrList, params: &[usize]| {
        params.iter().fold(attributes, |list, &at| list.with_param(cx, at, list.param(cx, at).without_ub_implying(cx)))
    };
    let (cx, bodies) = module.split();
    let counts = parallel::map(bodies, |body| {
        let mut count = 0;
        for &inst in index.calls_in(body.function()) {
            let Some(callee) = body.call(inst).and_then(|call| call.function(cx)) else { continue };
            for &at in &unread[callee] {
                let poison = cx.poison(body.type_of(cx, body.operand(inst, at)));
                count += usize::from(body.operand(inst, at) != poison);
                body.set_operand(inst, at, poison);
            }
            if let Some(info) = body.operation_mut(inst).call_info_mut() {
                info.attributes = allow_poison(cx, info.attributes, &unread[callee]);
            }
        }
        for &at in &unread[body.function()] {
            let param = body.params()[at];
            body.replace_debug_uses(param, cx.poison(body[param].ty));
        }
        count
    });
    for (function, params) in unread.iter().filter(|(_, params)| !params.is_empty()) {
        let attributes = allow_poison(cx, cx[function].attributes(), params);
        cx[function].as_function_mut().expect("only functions have parameters").attributes = attributes;
    }
    counts.into_iter().sum()
}
