//! The writer: prints a module as `opt -S` does.
//!
//! The output is cut into jobs of similar size. A round of them is printed in parallel while the one before is
//! written out, so only a few megabytes of text exist at a time.

mod functions;
mod globals;
mod nodes;
mod summary;

use std::io;

use lapidary_ir::display::{Numbering, Printer};
use lapidary_ir::{Context, GlobalId, GlobalKind, InstId, Module, NodeId, Type, Value, parallel};

pub use functions::print_function;

/// About how many lines a job prints.
const JOB_LINES: usize = 1024;
const JOBS_PER_THREAD: usize = 8;

/// A stretch of the output.
#[derive(Clone, Copy)]
enum Job<'a> {
    Preamble,
    BlankLine,
    /// Variables, aliases or ifuncs.
    Data(&'a [GlobalId]),
    Functions(&'a [GlobalId]),
    GroupsAndNamedMetadata,
    Nodes(&'a [NodeId]),
    Summary,
}

impl Job<'_> {
    fn print<'a>(self, printer: &mut Printer<'a>, module: &'a Module, numbering: &Numbering) {
        match self {
            Job::Preamble => globals::preamble(printer, numbering),
            Job::BlankLine => printer.out.push(b'\n'),
            Job::Data(data) => data.iter().for_each(|&global| globals::data(printer, global)),
            Job::Functions(functions) => {
                functions.iter().for_each(|&id| print_function(printer.text("\n"), id, module.body(id)));
            }
            Job::GroupsAndNamedMetadata => {
                globals::attribute_groups(printer, numbering);
                globals::named_metadata(printer);
            }
            Job::Nodes(ids) => ids.iter().for_each(|&id| nodes::definition(printer, id)),
            Job::Summary => summary::entries(printer),
        }
    }
}

/// The variables, aliases, ifuncs and functions.
fn globals_by_kind(cx: &Context) -> [Vec<GlobalId>; 4] {
    let [mut variables, mut aliases, mut ifuncs, mut functions] = Default::default();
    for global in cx.globals() {
        let group: &mut Vec<_> = match cx[global].kind {
            GlobalKind::Variable(_) => &mut variables,
            GlobalKind::Alias(_) => &mut aliases,
            GlobalKind::IFunc(_) => &mut ifuncs,
            GlobalKind::Function(_) => &mut functions,
        };
        group.push(global);
    }
    [variables, aliases, ifuncs, functions]
}

fn plan<'a>(module: &Module, globals: &'a [Vec<GlobalId>; 4], numbering: &'a Numbering) -> Vec<Job<'a>> {
    let [data @ .., functions] = globals;
    let mut jobs = vec![Job::Preamble];
    for group in data.iter().filter(|group| !group.is_empty()) {
        jobs.push(Job::BlankLine);
        jobs.extend(group.chunks(JOB_LINES).map(Job::Data));
    }
    let mut lines = 0;
    let ends_job = |&function: &GlobalId| {
        lines = lines % JOB_LINES + 2 + module.body(function).map_or(0, |body| body.inst_capacity());
        lines >= JOB_LINES
    };
    jobs.extend(functions.split_inclusive(ends_job).map(Job::Functions));
    jobs.push(Job::GroupsAndNamedMetadata);
    jobs.extend((!numbering.nodes().is_empty()).then_some(Job::BlankLine));
    jobs.extend(numbering.nodes().chunks(JOB_LINES).map(Job::Nodes));
    jobs.push(Job::Summary);
    jobs
}

/// Writes `module` as text. The pieces are large, so `out` needs no buffer.
///
/// A ThinLTO summary is written as it was read. No pass keeps it true, so clear it if the module has changed.
pub fn write(module: &Module, mut out: impl io::Write) -> io::Result<()> {
    write_to(module, &mut out)
}

fn write_to(module: &Module, out: &mut dyn io::Write) -> io::Result<()> {
    let (numbering, globals) = (Numbering::of_module(module), globals_by_kind(&module.cx));
    let jobs = plan(module, &globals, &numbering);
    let print = |round: &[Job<'_>], buffers: &mut [Vec<u8>]| {
        let new_printer = || Printer::new(&module.cx, &numbering);
        parallel::map_with(round.iter().zip(buffers).collect(), new_printer, |printer, (job, buffer)| {
            std::mem::swap(&mut printer.out, buffer);
            job.print(printer, module, &numbering);
            std::mem::swap(&mut printer.out, buffer);
        });
    };
    let mut drain = |buffers: &mut [Vec<u8>]| {
        buffers.iter_mut().try_for_each(|buffer| out.write_all(buffer).map(|()| buffer.clear()))
    };
    let [mut printing, mut printed] = [(); 2].map(|()| vec![Vec::new(); parallel::threads() * JOBS_PER_THREAD]);
    for round in jobs.chunks(printing.len()) {
        parallel::alongside(|| print(round, &mut printing), || drain(&mut printed))?;
        std::mem::swap(&mut printing, &mut printed);
    }
    drain(&mut printed)?;
    out.flush()
}

/// The text of `module`.
pub fn to_string(module: &Module) -> String {
    let mut text = Vec::new();
    write_to(module, &mut text).expect("a vector takes any bytes");
    String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Numbers the whole module, so that the part reads as it does there.
fn part_to_string(
    module: &Module,
    function: GlobalId,
    print: impl for<'a> FnOnce(&mut Printer<'a>, &'a Module),
) -> String {
    let numbering = Numbering::of_module(module);
    let mut printer = Printer::new(&module.cx, &numbering);
    if let Some(body) = module.body(function) {
        printer.enter(body);
    }
    print(&mut printer, module);
    printer.take_string()
}

/// The declaration or definition of `function`. It takes a walk over the module: to print many parts, keep a
/// [`Printer`] and call [`print_function`].
pub fn function_to_string(module: &Module, function: GlobalId) -> String {
    part_to_string(module, function, |printer, module| print_function(printer, function, module.body(function)))
}

/// An instruction of `function`. It takes a walk over the module: to print many, keep a [`Printer`].
pub fn instruction_to_string(module: &Module, function: GlobalId, inst: InstId) -> String {
    part_to_string(module, function, |printer, _| _ = printer.inst(inst))
}

/// A value of `function`, after its type. It takes a walk over the module: to print many, keep a [`Printer`].
pub fn value_to_string(module: &Module, function: GlobalId, value: Value) -> String {
    part_to_string(module, function, |printer, _| _ = printer.typed_value(value))
}

/// A type. It takes a walk over the module, for the numbers of structs without names.
pub fn type_to_string(module: &Module, ty: Type) -> String {
    Printer::new(&module.cx, &Numbering::of_module(module)).ty(ty).take_string()
}
