//! The passes that show the call graph.

use lapidary_ir::pass::{ModulePass, OutputFile, Preserved, Report};
use lapidary_ir::{GlobalId, IdMap, IdSet, Module};

use crate::{CallGraph, CallIndex, Edge};

/// The pass `print-callgraph`. It prints what LLVM's prints, less the addresses.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintCallGraph;

impl ModulePass for PrintCallGraph {
    fn name(&self) -> &'static str {
        "print-callgraph"
    }

    fn is_required(&self) -> bool {
        true
    }

    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved {
        let graph = CallGraph::new(module, &CallIndex::new(module));
        let name = |function| String::from_utf8_lossy(module.cx.name_of(function));
        let mut functions = graph.functions().to_vec();
        let entries = functions.iter().filter(|&&function| graph.is_entry(function));
        let from_outside: Vec<_> = entries.map(|&function| Edge { callee: Some(function), inst: None }).collect();
        let mut uses = IdMap::<GlobalId, usize>::default();
        let edges = functions.iter().flat_map(|&function| graph.edges(function)).chain(&from_outside);
        edges.filter_map(|edge| edge.callee).for_each(|callee| uses[callee] += 1);

        let mut print = |title: String, uses: usize, edges: &[Edge]| {
            let mut text = format!("Call graph node {title}  #uses={uses}\n");
            for edge in edges {
                let site = if edge.inst.is_some() { "call" } else { "None" };
                let callee = edge.callee.map_or("external node".into(), |it| format!("function '{}'", name(it)));
                text += &format!("  CS<{site}> calls {callee}\n");
            }
            report.text.extend(text.bytes().chain(*b"\n"));
        };
        print("<<null function>>".into(), 0, &from_outside);
        functions.sort_by_key(|&function| module.cx.name_of(function));
        for function in functions {
            print(format!("for function: '{}'", name(function)), uses[function], graph.edges(function));
        }
        Preserved::All
    }
}

/// The pass `dot-callgraph`, which reports the file `MODULE.callgraph.dot` for Graphviz.
#[derive(Clone, Copy, Debug, Default)]
pub struct DotCallGraph;

impl ModulePass for DotCallGraph {
    fn name(&self) -> &'static str {
        "dot-callgraph"
    }

    fn is_required(&self) -> bool {
        true
    }

    fn run(&self, module: &mut Module, report: &mut Report) -> Preserved {
        let graph = CallGraph::new(module, &CallIndex::new(module));
        let mut numbers = IdMap::default();
        for (number, &function) in graph.functions().iter().enumerate() {
            numbers[function] = number;
        }
        let title = quoted(&[b"Call graph: ", &module.cx.identifier[..]].concat());
        let mut text = format!("digraph {title} {{\n\tlabel={title};\n\n");
        let mut drawn = IdSet::default();
        for (number, &function) in graph.functions().iter().enumerate() {
            text += &format!("\tNode{number} [shape=box,label={}];\n", quoted(module.cx.name_of(function)));
            for callee in graph.callees(function).filter(|&callee| drawn.insert(callee)) {
                text += &format!("\tNode{number} -> Node{};\n", numbers[callee]);
            }
            graph.callees(function).for_each(|callee| _ = drawn.remove(callee));
        }
        text += "}\n";
        let name = format!("{}.callgraph.dot", String::from_utf8_lossy(&module.cx.identifier));
        report.files.push(OutputFile { name, content: text.into_bytes() });
        Preserved::All
    }
}

/// `text` as a Graphviz string that shows as it is.
fn quoted(text: &[u8]) -> String {
    lapidary_ir::display::graphviz_string(text, "")
}
