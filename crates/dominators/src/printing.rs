//! The passes that print trees and frontiers, in the words of `opt`.

use lapidary_ir::display::{Numbering, Printer};
use lapidary_ir::pass::{Analyses, FunctionPass, Preserved, Report};
use lapidary_ir::{BlockId, Body, Context};

use crate::post_dominators::block_of;
use crate::{DominanceFrontiers, DominatorTree, PostDominatorTree};

/// Deeper levels are indented no further, so that the text of a long chain does not grow quadratically.
const DEEPEST_INDENT: usize = 1024;

/// A pass that prints one of the analyses for each function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrintDominators {
    /// `print<domtree>`
    Tree,
    /// `print<postdomtree>`
    PostTree,
    /// `print<domfrontier>`
    Frontiers,
}

impl FunctionPass for PrintDominators {
    fn name(&self) -> &'static str {
        match self {
            Self::Tree => "print<domtree>",
            Self::PostTree => "print<postdomtree>",
            Self::Frontiers => "print<domfrontier>",
        }
    }

    fn is_required(&self) -> bool {
        true
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let (numbering, name) = (Numbering::default(), cx.name_of(body.function()));
        let mut printer = Printer::new(cx, &numbering);
        printer.enter(body);
        match self {
            Self::Tree => {
                let tree = analyses.get::<DominatorTree>(cx, body);
                let nodes = tree.preorder().map(|block| (Some(block), tree.depth(block)));
                print_tree(&mut printer, "Dominator", name, nodes, &[body.entry()]);
            }
            Self::PostTree => {
                let post = analyses.get::<PostDominatorTree>(cx, body);
                let nodes = post.tree.subtree(0).map(|node| (block_of(node), post.tree.depth(node)));
                print_tree(&mut printer, "PostDominator", name, nodes, post.roots());
            }
            Self::Frontiers => {
                let frontiers = analyses.get::<DominanceFrontiers>(cx, body);
                printer.text("DominanceFrontier for function: ").text(name).text("\n");
                for block in analyses.get::<DominatorTree>(cx, body).preorder() {
                    printer.text("  DomFrontier for BB ").value(block).text(" is:\t");
                    printer.list("", frontiers.of(block), |printer, &join| printer.text(" ").value(join)).text("\n");
                }
            }
        }
        report.text.append(&mut printer.out);
        Preserved::All
    }
}

fn print_tree(
    printer: &mut Printer<'_>,
    kind: &str,
    function: &[u8],
    nodes: impl Iterator<Item = (Option<BlockId>, usize)>,
    roots: &[BlockId],
) {
    printer.text(kind).text("Tree for function: ").text(function).text("\n");
    printer.text("=============================--------------------------------\n");
    printer.text("Inorder ").text(kind).text(" Tree: DFSNumbers invalid: 0 slow queries.\n");
    for (block, depth) in nodes {
        printer.out.resize(printer.out.len() + 2 * (depth + 1).min(DEEPEST_INDENT), b' ');
        printer.text("[").number(depth as u64 + 1).text("] ");
        match block {
            Some(block) => printer.value(block),
            None => printer.text(" <<exit node>>"),
        };
        // `opt` prints the numbers of a search that it has not run.
        printer.text(" {4294967295,4294967295} [").number(depth as u64).text("]\n");
    }
    printer.text("Roots: ").list("", roots, |printer, &root| printer.value(root).text(" ")).text("\n");
}
