//! `cargo xtask prove`: has Z3 prove instcombine's rules, after checking that the prover deserves trust.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lapidary::ir::{ApInt, Flags, IntPredicate, Intrinsic, Opcode};
use lapidary::value_facts::fold;
use lapidary_rules::prover::{self, Sample, Verdict};
use lapidary_rules::{Op, Predicate, Rule, RuleSet};

use crate::tools::root;

/// Rules that each make a known mistake. The prover must refute every one.
const WRONG_RULES: &str = include_str!("../../testdata/wrong.rules");

/// Proves that each rewrite rule refines its source.
#[derive(clap::Args)]
pub struct Options {
    /// Only the rules whose file, line or text contains this.
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// The folder of the rules.
    #[arg(long, value_name = "FOLDER", default_value_os_t = root().join("crates/instcombine/rules"))]
    rules: PathBuf,
    /// Skip types wider than this.
    #[arg(long, value_name = "BITS", default_value_t = prover::Options::default().max_width)]
    max_width: u32,
    /// The work that Z3 may spend on one query, in its own units.
    #[arg(long, default_value_t = prover::Options::default().effort)]
    effort: u64,
    /// Ask again what earlier runs have answered.
    #[arg(long)]
    no_cache: bool,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let cache = root().join("target/proofs.txt");
        std::fs::create_dir_all(root().join("target"))?;
        let options = prover::Options {
            max_width: self.max_width,
            effort: self.effort,
            threads: std::thread::available_parallelism()?.get(),
            cache: (!self.no_cache).then_some(&cache),
        };
        let set = RuleSet::from_directory(&self.rules)?;
        let is_chosen = |rule: &&Rule| rule.place.contains(&self.filter) || rule.text.contains(&self.filter);
        let rules: Vec<&Rule> = set.rules().iter().filter(is_chosen).collect();
        ensure!(!rules.is_empty(), "no rule matches `{}`", self.filter);
        check_semantics()?;
        // Some of those mistakes show only at a wide type.
        check_wrong_rules(&prover::Options { max_width: prover::Options::default().max_width, ..options })?;

        let (mut narrow, mut failed) = (0, 0);
        for (Rule { place, text, .. }, verdict) in rules.iter().zip(prover::prove(&set, &rules, &options)?) {
            narrow += usize::from(matches!(verdict, Verdict::ProvedBelow(_)));
            failed += usize::from(matches!(verdict, Verdict::Unproved | Verdict::Refuted(_)));
            match verdict {
                Verdict::Proved => {}
                Verdict::ProvedBelow(width) => println!("{place}: proved at widths below {width}: {text}"),
                Verdict::Unproved => println!("{place}: FAILED, proved at no width: {text}"),
                Verdict::Refuted(counterexample) => println!("{place}: FAILED: {text}\n    for {counterexample}"),
            }
        }
        let (whole, width) = (rules.len() - narrow - failed, self.max_width);
        println!("{whole} proved up to {width} bits, {narrow} at narrower widths only, {failed} failed");
        ensure!(failed == 0, "not every rule is proved");
        Ok(())
    }
}

fn check_wrong_rules(options: &prover::Options) -> Result<()> {
    let mut set = RuleSet::new();
    set.read("wrong.rules", WRONG_RULES)?;
    let rules: Vec<&Rule> = set.rules().iter().collect();
    for (rule, verdict) in rules.iter().zip(prover::prove(&set, &rules, options)?) {
        ensure!(matches!(verdict, Verdict::Refuted(_)), "{}: the prover accepts `{}`", rule.place, rule.text);
    }
    println!("{} wrong rules refuted", rules.len());
    Ok(())
}

/// Holds the prover's meaning of each operation against the constant folder's, on edge cases and seeded numbers.
fn check_semantics() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = Vec::new();
    for &op in Op::ALL {
        for _ in 0..150 {
            let width = if op == Op::BSwap { 16 * random.u32(1..=4) } else { [1, 3, 4, 8, 32, 63][random.usize(..6)] };
            let flags = lapidary_rules::Flags(op.flags().0 & random.u8(..));
            let mut number = || {
                let edges = [0, 1, 2, u64::MAX, 1 << (width - 1), (1 << (width - 1)) - 1, width.into(), random.u64(..)];
                ApInt::new(width, edges[random.usize(..12).min(7)])
            };
            let operands = [number(), number(), number()];
            samples.extend(sample(op, flags, &operands[..op.arity()], random.usize(..10)));
        }
    }
    if let Some(sample) = prover::first_disagreement(&samples)? {
        bail!("the prover and the constant folder disagree on {sample:?}");
    }
    println!("{} samples agree with the constant folder", samples.len());
    Ok(())
}

/// What the constant folder makes of `op`. Selects and what exists only in rules have no sample.
fn sample(op: Op, flags: lapidary_rules::Flags, args: &[ApInt], predicate: usize) -> Option<Sample> {
    let mut operands: Vec<(u64, u32)> = args.iter().map(|arg| (arg.low_u64(), arg.width())).collect();
    let (mut width, ir_flags) = (args[0].width(), Flags::from_bits_retain(flags.0.into()));
    let result = if op == Op::ICmp {
        operands.push((Predicate::NAMED[predicate].0.0.into(), 4));
        width = 1;
        let is_poison = ir_flags.contains(Flags::SAMESIGN) && args[0].is_negative() != args[1].is_negative();
        (!is_poison).then(|| ApInt::from_bool(fold::int_compare(IntPredicate::ALL[predicate], &args[0], &args[1])))
    } else if op.is_intrinsic() {
        let intrinsic = Intrinsic::from_name(format!("llvm.{}", op.name().replace('_', ".")).as_bytes())?;
        let flag = (op.flags().0 != 0).then(|| ApInt::from_bool(flags.0 != 0));
        width = if matches!(op, Op::UCmp | Op::SCmp) { 8 } else { width };
        fold::int_intrinsic(intrinsic, width, &args.iter().cloned().chain(flag).collect::<Vec<_>>())?
    } else {
        let opcode = *Opcode::ALL.iter().find(|opcode| opcode.name() == op.name())?;
        if opcode.is_cast() {
            width = if op == Op::Trunc { Some(width / 2).filter(|&half| half > 0)? } else { width + 1 };
            let cx = lapidary::ir::Context::default();
            cx.as_int(fold::cast(&cx, opcode, ir_flags, cx.ap_int(args[0].clone()), lapidary::ir::Type::int(width))?)
        } else {
            opcode.is_int_binary().then(|| fold::int_binary(opcode, ir_flags, &args[0], &args[1]))?
        }
    };
    Some(Sample { op, flags, operands, width, result: result.map(|result| result.low_u64()) })
}
