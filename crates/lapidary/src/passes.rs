//! The table of passes: one row for each name that a pipeline can use.

use crate::*;

/// A pass that a pipeline can name.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    /// The name in a pipeline.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    make: Make,
}

#[derive(Clone, Copy, Debug)]
enum Make {
    Plain(fn() -> Pass),
    /// Takes what stands between `<` and `>`, split at `;`.
    Configured(fn(&[&str]) -> Result<Pass, String>),
}

const fn plain(name: &'static str, summary: &'static str, make: fn() -> Pass) -> PassInfo {
    PassInfo { name, summary, make: Make::Plain(make) }
}

const fn configured(name: &'static str, summary: &'static str, make: fn(&[&str]) -> Result<Pass, String>) -> PassInfo {
    PassInfo { name, summary, make: Make::Configured(make) }
}

impl PassInfo {
    /// The pass with these parameters, or what is wrong with them.
    pub fn make(&self, parameters: &[&str]) -> Result<Pass, String> {
        match self.make {
            Make::Plain(make) if parameters.is_empty() => Ok(make()),
            Make::Plain(_) => Err("it takes no parameters".into()),
            Make::Configured(make) => make(parameters),
        }
    }
}

/// Every pass.
#[rustfmt::skip]
pub const PASSES: &[PassInfo] = &[
    configured("attributor", "Deduce attributes and simplify across functions; <NAME;...> allows only those",
        |parameters| attributor(attributor::Attributor::default(), parameters)),
    configured("attributor-cgscc", "The same as attributor",
        |parameters| attributor(attributor::Attributor::default(), parameters)),
    configured("attributor-light", "The part of attributor that only adds attributes",
        |parameters| attributor(attributor::Attributor::light(), parameters)),

    plain("deadargelim", "Remove dead parameters and results", || Pass::module(deadargelim::DeadArgElim::default())),
    plain("deadarghaX0r", "deadargelim on external functions too, for test reducers",
        || Pass::module(deadargelim::DeadArgElim { rewrite_external: true })),
    plain("print-callgraph", "Print the call graph", || Pass::module(callsite::PrintCallGraph)),
    plain("dot-callgraph", "Write the call graph for Graphviz", || Pass::module(callsite::DotCallGraph)),

    plain("dce", "Delete unused instructions that have no effect", || Pass::function(ir::Dce)),

    plain("print<domtree>", "Print the dominator tree", || Pass::function(dominators::PrintDominators::Tree)),
    plain("print<postdomtree>", "Print the post-dominator tree", || Pass::function(dominators::PrintDominators::PostTree)),
    plain("print<domfrontier>", "Print the dominance frontiers", || Pass::function(dominators::PrintDominators::Frontiers)),
    plain("dot-cfg", "Write each control-flow graph for Graphviz", || dot(dominators::Graph::ControlFlow, false)),
    plain("dot-cfg-only", "dot-cfg without instructions", || dot(dominators::Graph::ControlFlow, true)),
    plain("dot-dom", "Write each dominator tree for Graphviz", || dot(dominators::Graph::Dominators, false)),
    plain("dot-dom-only", "dot-dom without instructions", || dot(dominators::Graph::Dominators, true)),
    plain("dot-post-dom", "Write each post-dominator tree for Graphviz", || dot(dominators::Graph::PostDominators, false)),
    plain("dot-post-dom-only", "dot-post-dom without instructions", || dot(dominators::Graph::PostDominators, true)),

    configured("aa-eval", "Count the answers of alias analysis; <all>, <no-aliases> and so on list them", aa_eval),
    configured("objc-arc-contract", "Fuse Objective-C ARC calls; <claim> or <no-claim> overrides the target", arc_contract),

    configured("instcombine", "Combine instructions into fewer or more canonical ones", instcombine),
    plain("instsimplify", "The part of instcombine that creates no instruction",
        || Pass::function(instcombine::InstSimplify)),

    plain("loop-reduce", "Pick the induction variables that make each loop cheapest",
        || Pass::function(loop_reduce::LoopReduce::default())),
    plain("loop-simplify", "Give loops a preheader, one back edge and dedicated exits",
        || Pass::function(loops::LoopSimplify)),
    plain("lcssa", "Pass values that leave a loop through phis", || Pass::function(loops::Lcssa)),
    plain("print<loops>", "Print the loop nests", || Pass::function(loops::PrintLoops)),
    plain("print<scalar-evolution>", "Print recurrences and trip counts",
        || Pass::function(loops::PrintScalarEvolution)),

    plain("verify", "Check that the module is well formed", || Pass::Verify),
];

fn unknown(parameter: &str) -> String {
    format!("`{parameter}` is unknown")
}

fn dot(graph: dominators::Graph, names_only: bool) -> Pass {
    Pass::module(dominators::Dot { graph, names_only })
}

fn attributor(preset: attributor::Attributor, parameters: &[&str]) -> Result<Pass, String> {
    preset.with_parameters(parameters.iter().copied()).map(Pass::module).map_err(|error| error.to_string())
}

fn aa_eval(parameters: &[&str]) -> Result<Pass, String> {
    let list = |pass: alias::AaEval, &answer: &&str| pass.listing(answer).ok_or_else(|| unknown(answer));
    parameters.iter().try_fold(alias::AaEval::default(), list).map(Pass::module)
}

fn arc_contract(parameters: &[&str]) -> Result<Pass, String> {
    let claim = match parameters {
        [] => None,
        ["claim"] => Some(true),
        ["no-claim"] => Some(false),
        _ => return Err("expected `claim` or `no-claim`".into()),
    };
    Ok(Pass::function(objc_arc_contract::ObjcArcContract { claim }))
}

fn instcombine(parameters: &[&str]) -> Result<Pass, String> {
    let mut pass = instcombine::InstCombine::default();
    for &parameter in parameters {
        if let Some(count) = parameter.strip_prefix("max-iterations=") {
            pass.max_iterations = count.parse().map_err(|_| format!("`{count}` is no number of iterations"))?;
        } else if !matches!(parameter, "verify-fixpoint" | "no-verify-fixpoint") {
            return Err(unknown(parameter));
        }
    }
    Ok(Pass::function(pass))
}
