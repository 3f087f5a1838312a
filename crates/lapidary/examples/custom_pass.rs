//! A pass of your own, in a pipeline beside lapidary's.

use lapidary::ir::pass::{Analyses, Counter, FunctionPass, Preserved, Report};
use lapidary::ir::{Body, Context, Flags, InstId};
use lapidary::{Pass, Pipeline};

/// Makes floating-point arithmetic exact again.
struct DropFastMath;

const DROPPED: Counter = Counter::new("NumDropped", "Instructions that lost their fast-math flags");

impl FunctionPass for DropFastMath {
    fn name(&self) -> &'static str {
        "drop-fast-math"
    }

    fn run(&self, _: &Context, body: &mut Body, _: &mut Analyses, report: &mut Report) -> Preserved {
        let fast: Vec<InstId> = body.all_insts().filter(|&inst| body[inst].flags.intersects(Flags::FAST)).collect();
        for &inst in &fast {
            body.operation_mut(inst).flags.remove(Flags::FAST);
        }
        report.count(DROPPED, fast.len());
        if fast.is_empty() { Preserved::All } else { Preserved::Cfg }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = lapidary::read(
        b"define float @f(float %x) {
            %same = fmul fast float %x, 1.0
            %zero = fsub fast float %same, %x
            ret float %zero
          }",
    )?;
    lapidary::verifier::verify(&module)?;

    let mut pipeline: Pipeline = "instcombine,verify".parse()?;
    pipeline.passes.insert(0, Pass::function(DropFastMath));
    let reports = pipeline.run(&mut module)?;

    assert_eq!(reports[0].report.counter("NumDropped"), 2);
    print!("{}", lapidary::text::to_string(&module));
    Ok(())
}
