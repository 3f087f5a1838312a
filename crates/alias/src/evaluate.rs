//! `aa-eval`: asks about every pair of accesses in each function, and sums up the answers as LLVM does.

use std::io::Write;

use lapidary_dominators::DominatorTree;
use lapidary_ir::display::{Numbering, Printer};
use lapidary_ir::pass::{ModulePass, Preserved, Report};
use lapidary_ir::{AttrKind, Body, Call, Context, ModRef, Module, Opcode, Type, Value, parallel};
use lapidary_value_facts::{Conditions, Facts};
use rustc_hash::FxHashSet;

use crate::{Alias, AliasAnalysis, Extent, Location};

/// The answers, in the order of the summary: the option that lists them, and what they are called there.
const ANSWERS: [(&str, &str); 8] = [
    ("no-aliases", "no alias"),
    ("may-aliases", "may alias"),
    ("partial-aliases", "partial alias"),
    ("must-aliases", "must alias"),
    ("no-modref", "no mod/ref"),
    ("mod", "mod"),
    ("ref", "ref"),
    ("modref", "mod & ref"),
];

/// The pass. By default it prints only the summary. Its work is quadratic in the accesses of a function.
#[derive(Clone, Copy, Debug, Default)]
pub struct AaEval {
    listed: [bool; ANSWERS.len()],
}

impl AaEval {
    /// Also lists each query with the answer `name`: `no-aliases`, `may-aliases`, `partial-aliases`, `must-aliases`,
    /// `no-modref`, `mod`, `ref`, `modref`, or `all`. `None` for any other name.
    pub fn listing(mut self, name: &str) -> Option<Self> {
        match name {
            "all" => self.listed.fill(true),
            _ => self.listed[ANSWERS.iter().position(|&(option, _)| option == name)?] = true,
        }
        Some(self)
    }
}

impl ModulePass for AaEval {
    fn name(&self) -> &'static str {
        "aa-eval"
    }

    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved {
        let (cx, numbering) = (&module.cx, Numbering::of_module(module));
        let bodies: Vec<_> =
            module.bodies().filter(|body| !body.function_attributes(cx).has(cx, AttrKind::OptimizeNone)).collect();
        if bodies.is_empty() {
            return Preserved::All;
        }
        let results = parallel::map(bodies, |body| {
            let printer = Printer::new(cx, &numbering);
            let mut evaluation = Evaluation { cx, body, printer, listed: self.listed, counts: [0; ANSWERS.len()] };
            evaluation.run();
            (evaluation.printer.out, evaluation.counts)
        });
        let mut totals = [0; ANSWERS.len()];
        for (text, counts) in results {
            report.text.extend(text);
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        report.text.extend(summary(totals).bytes());
        Preserved::All
    }
}

fn summary(totals: [u64; ANSWERS.len()]) -> String {
    let mut text = String::from("===== Alias Analysis Evaluator Report =====\n");
    let halves = [
        (0, "Alias", "Pointer Alias", "Alias Analysis Evaluator Summary: No pointers!"),
        (4, "ModRef", "Mod/Ref", "Alias Analysis Mod/Ref Evaluator Summary: no mod/ref!"),
    ];
    for (first, queries, title, if_empty) in halves {
        let counts = &totals[first..first + 4];
        let sum: u64 = counts.iter().sum();
        if sum == 0 {
            text += &format!("  {if_empty}\n");
            continue;
        }
        text += &format!("  {sum} Total {queries} Queries Performed\n");
        for (count, (_, answer)) in counts.iter().zip(&ANSWERS[first..]) {
            text += &format!("  {count} {answer} responses ({}.{}%)\n", count * 100 / sum, count * 1000 / sum % 10);
        }
        let shares: Vec<_> = counts.iter().map(|count| format!("{}%", count * 100 / sum)).collect();
        text += &format!("  Alias Analysis Evaluator {title} Summary: {}\n", shares.join("/"));
    }
    text
}

/// A pointer that is loaded from or stored to, with how it is printed.
struct Pointer {
    location: Location,
    name: Vec<u8>,
    label: Vec<u8>,
}

struct Evaluation<'a> {
    cx: &'a Context,
    body: &'a Body,
    printer: Printer<'a>,
    listed: [bool; ANSWERS.len()],
    counts: [u64; ANSWERS.len()],
}

impl<'a> Evaluation<'a> {
    fn run(&mut self) {
        let (cx, body) = (self.cx, self.body);
        self.printer.enter(body);
        let (dominators, conditions) = (DominatorTree::new(body), Conditions::new(cx, body));
        let facts = Facts::new(cx, body).with_dominators(&dominators).with_conditions(&conditions);
        let analysis = AliasAnalysis::new(cx, body).with_facts(facts);
        let pointers = self.pointers();
        let calls: Vec<Call<'a>> = body.all_insts().filter_map(|inst| body.call(inst)).collect();
        let spell = |call: &Call<'_>| std::mem::take(&mut self.printer.inst(call.inst).out);
        let spelled: Vec<_> = calls.iter().map(spell).collect();
        if self.listed.contains(&true) {
            self.printer.out.extend([b"Function: ", cx.name_of(body.function())].concat());
            let _ = writeln!(self.printer.out, ": {} pointers, {} call sites", pointers.len(), calls.len());
        }
        for (index, later) in pointers.iter().enumerate() {
            for earlier in &pointers[..index] {
                self.tell_alias(analysis.alias(later.location, earlier.location), later, earlier);
            }
        }
        for (call, text) in calls.iter().zip(&spelled) {
            for pointer in &pointers {
                let answer = analysis.mod_ref(call.inst, pointer.location);
                self.tell_mod_ref(answer, &[b"  Ptr: ", &pointer.label, b"\t<->  ", text]);
            }
        }
        for (first, first_text) in calls.iter().zip(&spelled) {
            for (second, second_text) in calls.iter().zip(&spelled).filter(|(second, _)| second.inst != first.inst) {
                let answer = analysis.mod_ref_of_calls(first, second);
                self.tell_mod_ref(answer, &[b"   ", first_text, b" <->   ", second_text]);
            }
        }
    }

    fn pointers(&mut self) -> Vec<Pointer> {
        let (cx, body) = (self.cx, self.body);
        let accessed = body.all_insts().filter_map(|inst| match body[inst].opcode {
            Opcode::Load => Some((body.operand(inst, 0), body[inst].ty)),
            Opcode::Store => Some((body.operand(inst, 1), body.type_of(cx, body.operand(inst, 0)))),
            _ => None,
        });
        let describe = |(pointer, ty): (Value, Type)| {
            let name = std::mem::take(&mut self.printer.value(pointer).out);
            let mut label = std::mem::take(&mut self.printer.ty(ty).out);
            if let Some(space @ 1..) = body.type_of(cx, pointer).address_space() {
                let _ = write!(label, " addrspace({space})");
            }
            label.extend([b"* ", &name[..]].concat());
            Pointer { location: Location::new(pointer, Extent::of_type(cx, ty)), name, label }
        };
        let mut seen = FxHashSet::default();
        accessed.filter(|&access| seen.insert(access)).map(describe).collect()
    }

    /// Counts an answer, and tells whether it is to be listed.
    fn count(&mut self, answer: usize) -> bool {
        self.counts[answer] += 1;
        self.listed[answer]
    }

    fn tell_alias(&mut self, answer: Alias, first: &Pointer, second: &Pointer) {
        let (index, word) = match answer {
            Alias::No => (0, "NoAlias"),
            Alias::May => (1, "MayAlias"),
            Alias::Partial(_) => (2, "PartialAlias"),
            Alias::Must => (3, "MustAlias"),
        };
        if self.count(index) {
            let (answer, first, second) =
                if second.name < first.name { (answer.swapped(), second, first) } else { (answer, first, second) };
            let _ = match answer {
                Alias::Partial(Some(offset)) => write!(self.printer.out, "  {word} (off {offset}):\t"),
                _ => write!(self.printer.out, "  {word}:\t"),
            };
            self.printer.out.extend([&first.label[..], b", ", &second.label, b"\n"].concat());
        }
    }

    fn tell_mod_ref(&mut self, answer: ModRef, parts: &[&[u8]]) {
        let (index, word) = match answer {
            ModRef::None => (4, "  NoModRef:"),
            ModRef::Write => (5, "  Just Mod:"),
            ModRef::Read => (6, "  Just Ref:"),
            ModRef::ReadWrite => (7, "  Both ModRef:"),
        };
        if self.count(index) {
            self.printer.out.extend([word.as_bytes(), &parts.concat(), b"\n"].concat());
        }
    }
}
