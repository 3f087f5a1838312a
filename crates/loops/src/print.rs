//! The passes `print<loops>` and `print<scalar-evolution>`.

use lapidary_dominators::DominatorTree;
use lapidary_ir::display::{Numbering, Printer};
use lapidary_ir::pass::{Analyses, FunctionPass, Preserved, Report};
use lapidary_ir::{Body, Context, InstId, IntPredicate, Type};

use crate::evolution::MAX_ORDER;
use crate::{Atom, Expr, LoopId, Loops, ScalarEvolution};

/// The pass `print<loops>`: lists each loop with its blocks, and marks headers, latches and exiting blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintLoops;

impl FunctionPass for PrintLoops {
    fn name(&self) -> &'static str {
        "print<loops>"
    }

    fn is_required(&self) -> bool {
        true
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let (loops, numbering) = (analyses.get::<Loops>(cx, body), Numbering::default());
        let mut out = Printer::new(cx, &numbering);
        out.enter(body).text("Loop info for function '").text(cx.name_of(body.function())).text("':\n");
        for id in loops.iter() {
            let (header, depth) = (loops.header(id), loops.depth(id));
            out.text("    ".repeat(depth - 1)).text("Loop at depth ").number(depth as u64).text(" containing: ");
            let mut blocks = loops.blocks(id).to_vec();
            blocks.sort_by_key(|&block| loops.rank(block));
            for block in blocks {
                out.text_if(block != header, ",").value(block).text_if(block == header, "<header>");
                out.text_if(body.successors(block).any(|to| to == header), "<latch>");
                out.text_if(body.successors(block).any(|to| !loops.contains(id, to)), "<exiting>");
            }
            out.text("\n");
        }
        report.text.append(&mut out.out);
        Preserved::All
    }
}

/// The pass `print<scalar-evolution>`: shows the expression of each value and the trip count of each loop.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintScalarEvolution;

impl FunctionPass for PrintScalarEvolution {
    fn name(&self) -> &'static str {
        "print<scalar-evolution>"
    }

    fn is_required(&self) -> bool {
        true
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let (loops, dominators) = (analyses.get::<Loops>(cx, body), analyses.get::<DominatorTree>(cx, body));
        let (numbering, evolution) = (Numbering::default(), ScalarEvolution::new(cx, body, &loops, &dominators));
        let mut listing = Listing { cx, body, loops: &loops, evolution, out: Printer::new(cx, &numbering) };
        listing.out.enter(body).text("Scalar evolution of function '").text(cx.name_of(body.function())).text("':\n");
        // In this order operands come first, so no chain is too long to follow.
        for inst in dominators.preorder().flat_map(|block| body.insts(block)) {
            listing.evolution.get(inst);
        }
        body.all_insts().for_each(|inst| listing.value(inst));
        loops.iter().for_each(|id| listing.trip_count(id));
        report.text.append(&mut listing.out.out);
        Preserved::All
    }
}

struct Listing<'a> {
    cx: &'a Context,
    body: &'a Body,
    loops: &'a Loops,
    evolution: ScalarEvolution<'a>,
    out: Printer<'a>,
}

impl Listing<'_> {
    fn value(&mut self, inst: InstId) {
        let Some(expr) = self.evolution.get(inst).filter(|_| self.body[inst].ty != Type::I1) else { return };
        self.out.text("  ").value(inst).text(" --> ");
        self.expr(expr);
        let scope = self.loops.loop_of(self.body.block_of(inst));
        let wrap = self.evolution.wrap(inst.into());
        self.out.text_if(wrap.no_unsigned, " no-unsigned-wrap").text_if(wrap.no_signed, " no-signed-wrap");
        if expr.base().is_none() && expr.as_constant().is_none() && !self.evolution.range(expr, scope).is_full() {
            let [signed, unsigned] = [true, false].map(|signed| self.evolution.bounds(expr, signed, scope));
            let (low, high) = if signed.1 - signed.0 < unsigned.1 - unsigned.0 { signed } else { unsigned };
            self.out.text_if(high - low < (1 << expr.width()) - 1, &format!(" in [{low}, {high}]"));
        }
        self.out.text("\n");
    }

    fn trip_count(&mut self, id: LoopId) {
        let count = self.evolution.trip_count(id);
        self.out.text("Loop ").value(self.loops.header(id)).text(": backedge-taken count is ");
        self.count(count.exact, count.max);
        for exit in count.exits.iter().filter(|_| count.exits.len() > 1 || count.exact.is_none()) {
            self.out.text("  exit count for ").value(exit.block).text(" is ");
            self.count(exit.exact, exit.max);
        }
    }

    fn count(&mut self, exact: Option<Expr>, max: Option<u64>) {
        match (exact, exact.and_then(Expr::as_unsigned)) {
            (_, Some(constant)) => _ = self.out.number(constant),
            (Some(expr), _) => self.expr(expr),
            _ => _ = self.out.text("unknown"),
        }
        if let Some(max) = max.filter(|&max| exact.and_then(Expr::as_unsigned) != Some(max)) {
            self.out.text(", at most ").number(max);
        }
        self.out.text("\n");
    }

    /// Writes `expr` as a chain of recurrences in its innermost loop, if it is one.
    fn expr(&mut self, expr: Expr) {
        let mut innermost = None;
        self.evolution.exprs.any_atom(expr, &mut |atom| {
            innermost = innermost.max(if let Atom::Iteration(id, _) = atom { Some(id) } else { None });
            false
        });
        let Some(id) = innermost else { return self.sum(expr) };
        let (mut start, mut steps) = (expr, Vec::new());
        for order in 1..=MAX_ORDER {
            let (rest, step) = self.evolution.exprs.collect(start, Atom::Iteration(id, order));
            start = rest;
            steps.push(step);
        }
        while steps.pop_if(|step| step.is_zero()).is_some() {}
        if steps.is_empty() || !steps.iter().chain([&start]).all(|&part| self.evolution.is_invariant(part, id)) {
            return self.sum(expr);
        }
        self.out.text("{");
        self.expr(start);
        for step in steps {
            self.out.text(",+,");
            self.expr(step);
        }
        self.out.text("}<").value(self.loops.header(id)).text(">");
    }

    fn sum(&mut self, expr: Expr) {
        let terms = self.evolution.exprs.terms(expr).to_vec();
        let mut is_first = expr.base().map(|base| self.out.value(base)).is_none();
        let mut sign = |out: &mut Printer<'_>, number: i64| {
            let signs = if std::mem::take(&mut is_first) { ["", "-"] } else { [" + ", " - "] };
            out.text(signs[usize::from(number < 0)]);
        };
        for &term in &terms {
            sign(&mut self.out, term.coefficient);
            if term.coefficient.unsigned_abs() != 1 {
                self.out.number(term.coefficient.unsigned_abs()).text(" * ");
            }
            for (at, atom) in self.evolution.exprs.factors(term).collect::<Vec<_>>().into_iter().rev().enumerate() {
                self.out.text_if(at > 0, " * ");
                self.atom(atom, expr.width());
            }
        }
        if expr.constant() != 0 || expr.is_zero() {
            sign(&mut self.out, expr.constant());
            self.out.number(expr.constant().unsigned_abs());
        }
    }

    fn atom(&mut self, atom: Atom, width: u32) {
        let (name, operands) = match atom {
            Atom::Value(value, own_width) => {
                let is_pointer = self.body.type_of(self.cx, value).is_pointer();
                let cast = if is_pointer { "ptrtoint(" } else { "trunc(" };
                let is_cast = is_pointer || own_width != width;
                self.out.text_if(is_cast, cast).value(value).text_if(is_cast, ")");
                return;
            }
            Atom::Iteration(id, order) => {
                self.out
                    .text("{")
                    .text("0,+,".repeat(order as usize))
                    .text("1}<")
                    .value(self.loops.header(id))
                    .text(">");
                return;
            }
            Atom::Extend(operand, signed) => (if signed { "sext" } else { "zext" }, vec![operand]),
            Atom::UDiv(a, b) => ("udiv", vec![a, b]),
            Atom::Extreme(IntPredicate::Sgt, a, b) => ("smax", vec![a, b]),
            Atom::Extreme(IntPredicate::Slt, a, b) => ("smin", vec![a, b]),
            Atom::Extreme(IntPredicate::Ugt, a, b) => ("umax", vec![a, b]),
            Atom::Extreme(_, a, b) => ("umin", vec![a, b]),
        };
        self.out.text(name).text("(");
        if operands[0].width() != width {
            self.out.ty(Type::int(operands[0].width())).text(" ");
        }
        for (at, operand) in operands.into_iter().enumerate() {
            self.out.text_if(at > 0, ", ");
            self.expr(operand);
        }
        self.out.text(")");
    }
}
