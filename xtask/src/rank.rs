//! `cargo xtask rank`: what LLVM's instcombine still changes in our output, and what our own changes were.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, anyhow};
use lapidary::instcombine::{InstCombine, is_proved_rule};
use lapidary::ir::pass::{FunctionPass, Report};
use lapidary::ir::{Body, Context, InstId, Module, Value};

use crate::command;
use crate::corpus::Corpus;
use crate::tools::{OPT, output};

/// Ranks what opt-22's instcombine still changes after ours, on the corpus.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: Corpus,
    /// The file of each program.
    #[arg(long, value_name = "FILE", default_value = "ssa.ll")]
    stage: String,
    /// How many lines each ranking has.
    #[arg(long, value_name = "N", default_value_t = 30)]
    top: usize,
}

/// For each shape, how many instructions of it went, and the function that lost the most.
type Ranking = BTreeMap<String, (usize, (usize, String))>;

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let (mut ranking, mut report) = (Ranking::new(), Report::default());
        for program in self.corpus.programs()? {
            report.merge(compare(&program.join(&self.stage), &mut ranking)?);
        }
        println!("\nInstructions that {OPT} still removes or rewrites, by their operands:");
        let mut shapes: Vec<_> = ranking.into_iter().collect();
        shapes.sort_by_key(|shape| std::cmp::Reverse(shape.1.0));
        for (shape, (count, (_, example))) in shapes.into_iter().take(self.top) {
            println!("{count:8}  {shape}  in {example}");
        }
        println!("\nOur folds, by their firings:");
        let mut firings: Vec<_> = report.firings().into_iter().collect();
        firings.sort_by_key(|firing| std::cmp::Reverse(firing.1));
        firings.iter().take(self.top).for_each(|(name, count)| println!("{count:8}  {name}"));
        let total: u64 = firings.iter().map(|firing| firing.1).sum();
        let proved: u64 = firings.iter().filter(|firing| is_proved_rule(firing.0)).map(|firing| firing.1).sum();
        println!(
            "\n{proved} of {total} firings ({:.1}%) are of proved rules",
            100.0 * proved as f64 / total.max(1) as f64
        );
        Ok(())
    }
}

fn compare(path: &Path, ranking: &mut Ranking) -> Result<Report> {
    let read = |path: &Path| lapidary::text::parse_file(path).map_err(|error| anyhow!("{}: {error}", path.display()));
    let size = |module: &Module| module.bodies().map(|body| body.all_insts().count() as i64).sum::<i64>();
    let mut ours = read(path)?;
    let (before, report) = (size(&ours), InstCombine::default().run_on(&mut ours));
    let work = tempfile::tempdir()?;
    let [written, again] = ["ours.ll", "again.ll"].map(|name| work.path().join(name));
    std::fs::write(&written, lapidary::text::to_string(&ours))?;
    output(command!(OPT, "-S", "-passes=instcombine<no-verify-fixpoint>", &written, "-o", &again))?;
    let theirs = read(&again)?;
    let (removed, left) = (before - size(&ours), size(&ours) - size(&theirs));
    println!("{}: of {before} instructions we remove {removed}, then {OPT} {left}", path.display());
    for (mine, other) in ours.bodies().zip(theirs.bodies()) {
        let kept = shapes(&theirs.cx, other);
        for (shape, count) in shapes(&ours.cx, mine) {
            let gone = count.saturating_sub(kept.get(&shape).copied().unwrap_or(0));
            if gone > 0 {
                let (total, example) = ranking.entry(shape).or_default();
                *total += gone;
                if gone > example.0 {
                    *example =
                        (gone, format!("{} @{}", path.display(), ours.cx.name_of(mine.function()).escape_ascii()));
                }
            }
        }
    }
    Ok(report)
}

/// Counts the instructions of `body` by their operation and those of their first operands.
fn shapes(cx: &Context, body: &Body) -> HashMap<String, usize> {
    let operation = |inst: InstId| match (body.intrinsic(cx, inst), body[inst].int_predicate()) {
        (Some(intrinsic), _) => intrinsic.name(),
        (_, Some(predicate)) => predicate.name(),
        _ => body[inst].opcode.name(),
    };
    let operand = |value: &Value| value.as_inst().map_or(if value.is_constant() { "C" } else { "_" }, operation);
    let mut counts = HashMap::new();
    for inst in body.all_insts() {
        let operands: Vec<&str> = body.operands(inst).iter().take(3).map(operand).collect();
        *counts.entry(format!("{}({})", operation(inst), operands.join(", "))).or_default() += 1;
    }
    counts
}
