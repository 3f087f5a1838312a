//! The passes that draw the control-flow graph and the trees for Graphviz.

use std::fmt::Write;

use lapidary_ir::display::{Numbering, Printer, graphviz_string};
use lapidary_ir::pass::{ModulePass, OutputFile, Preserved, Report};
use lapidary_ir::{BlockId, Body, Context, IdMap, Module, Opcode, parallel};

use crate::post_dominators::block_of;
use crate::{DominatorTree, PostDominatorTree};

/// What a [`Dot`] pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graph {
    /// The control-flow graph.
    ControlFlow,
    /// The dominator tree.
    Dominators,
    /// The post-dominator tree.
    PostDominators,
}

/// A pass that reports one Graphviz file for each function, named as `opt` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dot {
    /// What to draw.
    pub graph: Graph,
    /// Whether a block shows just its name, and not its instructions.
    pub names_only: bool,
}

impl ModulePass for Dot {
    fn name(&self) -> &'static str {
        self.names().0
    }

    fn is_required(&self) -> bool {
        true
    }

    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved {
        let (cx, numbering) = (&module.cx, Numbering::of_module(module));
        report.files.extend(parallel::map(module.bodies(), |body| {
            let mut printer = Printer::new(cx, &numbering);
            let function = match cx.name_of(body.function()) {
                [] => printer.global(body.function()).take_string(),
                name => String::from_utf8_lossy(name).into(),
            };
            let content = self.draw(printer.enter(body), body, &function).into_bytes();
            OutputFile { name: format!("{}.{function}.dot", self.names().1), content }
        }));
        Preserved::All
    }
}

impl Dot {
    /// The name of the pass, the prefix of its files, and the title of its graphs.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match (self.graph, self.names_only) {
            (Graph::ControlFlow, false) => ("dot-cfg", "", "CFG"),
            (Graph::ControlFlow, true) => ("dot-cfg-only", "", "CFG"),
            (Graph::Dominators, false) => ("dot-dom", "dom", "Dominator tree"),
            (Graph::Dominators, true) => ("dot-dom-only", "domonly", "Dominator tree"),
            (Graph::PostDominators, false) => ("dot-post-dom", "postdom", "Post dominator tree"),
            (Graph::PostDominators, true) => ("dot-post-dom-only", "postdomonly", "Post dominator tree"),
        }
    }

    fn draw(self, printer: &mut Printer<'_>, body: &Body, function: &str) -> String {
        let title = graphviz_string(format!("{} for '{function}' function", self.names().2).as_bytes(), "");
        let mut text = format!("digraph {title} {{\n\tlabel={title};\n\n");
        let mut numbers = IdMap::filled(body.block_capacity(), 0);
        body.blocks().zip(1..).for_each(|(block, number)| numbers[block] = number);
        let cx = printer.cx();
        let mut node = |block: Option<BlockId>, edges: &mut dyn Iterator<Item = (BlockId, Option<String>)>| {
            let number: usize = block.map_or(0, |block| numbers[block]);
            let label = block.map_or("Post dominance root node".into(), |block| self.label(printer, body, block));
            let _ = writeln!(text, "\tNode0x{number:x} [shape=record,label=\"{{{label}}}\"];");
            for (next, label) in edges {
                let label = label.map_or(String::new(), |label| format!(" [label=\"{label}\"]"));
                let _ = writeln!(text, "\tNode0x{number:x} -> Node0x{:x}{label};", numbers[next]);
            }
        };
        match self.graph {
            Graph::ControlFlow => body.blocks().for_each(|block| node(Some(block), &mut edges_from(cx, body, block))),
            Graph::Dominators => {
                let tree = DominatorTree::new(body);
                tree.preorder()
                    .for_each(|block| node(Some(block), &mut tree.children(block).map(|child| (child, None))));
            }
            Graph::PostDominators => {
                let tree = PostDominatorTree::new(body).tree;
                for parent in tree.subtree(0) {
                    node(block_of(parent), &mut tree.children(parent).filter_map(block_of).map(|child| (child, None)));
                }
            }
        }
        text + "}\n"
    }

    /// The fields of a block's record.
    fn label(self, printer: &mut Printer<'_>, body: &Body, block: BlockId) -> String {
        let field = |printer: &mut Printer<'_>| {
            let quoted = graphviz_string(&std::mem::take(&mut printer.out), "{}<>|");
            quoted[1..quoted.len() - 1].to_owned()
        };
        if self.names_only {
            return field(printer.local_name(block));
        }
        let name = field(printer.local_name(block).text(":\n"));
        let code = field(printer.list("", body.insts(block), |printer, inst| printer.text("  ").inst(inst).text("\n")));
        format!("{name}|{code}")
    }
}

/// The successors of `block`, each with the condition under which it is taken.
fn edges_from(cx: &Context, body: &Body, block: BlockId) -> impl Iterator<Item = (BlockId, Option<String>)> {
    let end = body.terminator(block);
    let label = move |index: usize| {
        Some(match (body[end?].opcode, index) {
            (Opcode::CondBr, _) => if index == 0 { "T" } else { "F" }.into(),
            (Opcode::Invoke, 1) => "unwind".into(),
            (Opcode::Switch, 0) => "default".into(),
            (Opcode::Switch, _) => cx.as_int(body.operand(end?, 2 * index))?.to_string(),
            _ => return None,
        })
    };
    body.successors(block).enumerate().map(move |(index, next)| (next, label(index)))
}
