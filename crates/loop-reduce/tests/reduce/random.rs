//! The loop passes and scalar evolution against an interpreter, on random loops.
//!
//! `LAPIDARY_SEEDS` sets how many are tried.

use fastrand::Rng;
use lapidary_dominators::DominatorTree;
use lapidary_ir::pass::FunctionPass;
use lapidary_ir::{Body, Context, Module, Opcode};
use lapidary_loop_reduce::LoopReduce;
use lapidary_loops::{Lcssa, LoopSimplify, Loops, ScalarEvolution};

use crate::generator;
use crate::interpreter::{Bits, End, Run, run};

const MAX_BLOCKS: usize = 700;
const INPUTS: usize = 10;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LAPIDARY_SEEDS").map_or(300, |count| count.parse().unwrap())
}

fn only_body(module: &mut Module) -> (&Context, &mut Body) {
    module.edit(module.cx.find_global("f").unwrap()).unwrap()
}

/// Calls `check` with each random function and its runs on some inputs, less those that are undefined.
fn for_each_function(mut check: impl FnMut(&str, Module, Vec<(Vec<Bits>, Run)>)) {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let text = generator::module(rng);
        let mut module = lapidary_text::parse(text.as_bytes()).unwrap();
        let (cx, body) = only_body(&mut module);
        let inputs = (0..INPUTS).map(|_| generator::arguments(rng));
        let runs = inputs.map(|args| (run(cx, body, &args, MAX_BLOCKS), args)).map(|(run, args)| (args, run));
        let runs = runs.filter(|(_, run)| run.end != End::Undefined).collect();
        check(&format!("seed {seed}:\n{text}"), module, runs);
    }
}

/// Asserts that `change` keeps each function well formed and refines it. Returns how many runs it changed the code of.
fn assert_refines(change: impl Fn(&mut Module) -> bool) -> usize {
    let mut compared = 0;
    for_each_function(|source, mut module, runs| {
        if !change(&mut module) {
            return;
        }
        let result = lapidary_text::to_string(&module);
        assert!(lapidary_verifier::verify(&module).is_ok(), "{source}\nbecame malformed:\n{result}");
        let (cx, body) = only_body(&mut module);
        for (args, before) in runs {
            let after = run(cx, body, &args, 2 * MAX_BLOCKS);
            let agrees = before.trace.iter().zip(&after.trace).all(|(old, new)| old.is_none() || old == new);
            let ends_alike = match before.end {
                End::Returned => after.end == End::Returned && after.trace.len() == before.trace.len(),
                // One that has not ended yet may be bound for undefined behaviour, if it makes no calls on the way.
                _ => after.trace.len() >= before.trace.len() || run_longer(source, &args) == End::Undefined,
            };
            assert!(
                agrees && ends_alike || run_longer(source, &args) == End::Undefined,
                "{source}\ndiffers on {args:?} from\n{result}"
            );
            compared += 1;
        }
    });
    compared
}

/// How the function in `source` ends when it has the time to walk through the whole object.
fn run_longer(source: &str, args: &[Bits]) -> End {
    let mut module = lapidary_text::parse(source.split_once('\n').unwrap().1.as_bytes()).unwrap();
    let (cx, body) = only_body(&mut module);
    run(cx, body, args, 10 * crate::interpreter::OBJECT.count()).end
}

#[test]
fn loop_reduce_refines() {
    let compared = assert_refines(|module| {
        let before = lapidary_text::to_string(module);
        let report = LoopReduce::default().run_on(module);
        let changed =
            ["NumLoopsRewritten", "NumCongruentPhis", "NumDeadPhiCycles"].iter().any(|name| report.counter(name) > 0);
        let code =
            |text: &str| text.lines().map(|line| line.split(';').next().unwrap().trim().to_owned()).collect::<Vec<_>>();
        assert!(changed || code(&before) == code(&lapidary_text::to_string(module)), "{before}");
        changed
    });
    assert!(compared > seeds().count());
}

#[test]
fn canonical_form_refines_and_holds() {
    let compared = assert_refines(|module| {
        LoopSimplify.run_on(module);
        Lcssa.run_on(module);
        let (_, body) = only_body(module);
        let loops = Loops::new(body, &DominatorTree::new(body));
        for id in loops.iter() {
            assert!(loops.preheader(body, id).is_some() && loops.latches(body, id).count() == 1);
            assert!(
                loops
                    .exit_edges(body, id)
                    .all(|(_, exit)| body.predecessors(exit).all(|from| loops.contains(id, from)))
            );
            let insts = loops.blocks(id).iter().flat_map(|&block| body.insts(block));
            assert!(insts.flat_map(|inst| body.uses(inst)).all(|it| loops.contains(id, body.use_block(it))));
        }
        true
    });
    assert!(compared > seeds().count());
}

#[test]
fn expressions_refine_their_values() {
    let compared = assert_refines(|module| {
        let (cx, body) = only_body(module);
        let dominators = DominatorTree::new(body);
        let loops = Loops::new(body, &dominators);
        let mut evolution = ScalarEvolution::new(cx, body, &loops, &dominators);
        let observers =
            body.all_insts().filter(|&inst| matches!(body[inst].opcode, Opcode::Call | Opcode::Store | Opcode::Ret));
        let exprs: Vec<_> = observers
            .map(|inst| (inst, evolution.get_in(body.operand(inst, 0), body.block_of(inst)).unwrap()))
            .collect();
        // A step counts from the second iteration on, but is in the expression from the first.
        let steps: Vec<_> = exprs.iter().flat_map(|it| evolution.exprs.values(it.1)).collect();
        if steps.iter().any(|step| step.as_inst().is_some()) {
            return false;
        }
        let mut expander = evolution.into_expander(cx, &loops, &dominators);
        let first = body.first_inst(body.entry()).unwrap();
        steps.into_iter().for_each(|step| expander.freeze(body, step, first));
        for (inst, expr) in exprs {
            let value = expander.expand(body, expr, inst).unwrap();
            body.set_operand(inst, 0, value);
        }
        true
    });
    assert!(compared > seeds().count() / 2);
}

#[test]
fn trip_counts_are_true() {
    let mut checked = 0;
    for_each_function(|source, mut module, runs| {
        let (cx, body) = only_body(&mut module);
        let dominators = DominatorTree::new(body);
        let loops = Loops::new(body, &dominators);
        let Some(outer) = loops.iter().next() else { return };
        let mut evolution = ScalarEvolution::new(cx, body, &loops, &dominators);
        let counts: Vec<_> = loops.iter().map(|id| evolution.trip_count(id)).collect();
        let laps = |run: &Run, id| {
            let stays = run.path.split(|&block| !loops.contains(id, block));
            stays
                .map(|stay| stay.iter().skip(1).filter(|&&block| block == loops.header(id)).count() as u64)
                .max()
                .unwrap()
        };
        for (args, run) in &runs {
            for (id, count) in loops.iter().zip(&counts) {
                assert!(
                    count.max.is_none_or(|max| laps(run, id) <= max),
                    "{source}\n{id:?} exceeds {count:?} on {args:?}"
                );
            }
        }
        // Return the exact count of the outer loop in place of entering it.
        let Some(exact) = counts[0].exact.map(|exact| evolution.extend(exact, false, 64, None)) else { return };
        let entry = body.terminator(loops.preheader(body, outer).unwrap()).unwrap();
        let value = evolution.into_expander(cx, &loops, &dominators).expand(body, exact, entry).unwrap();
        body.operation_mut(entry).opcode = Opcode::Ret;
        body.set_operand(entry, 0, value);
        let is_whole = |it: &Run| it.end == End::Returned && it.path.contains(&loops.header(outer));
        for (args, before) in runs
            .iter()
            .filter(|(_, before)| is_whole(before) && body.name(before.path[before.path.len() - 1]) != b"skip")
        {
            if let Some(count) = run(cx, body, args, MAX_BLOCKS).trace.pop().flatten() {
                assert_eq!(count.low_u64(), laps(before, outer), "{source}\non {args:?}");
                checked += 1;
            }
        }
    });
    assert!(checked > seeds().count() / 2);
}
