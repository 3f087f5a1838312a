//! The module-level lines: target, types, comdats, variables, aliases, attribute groups and named metadata.

use lapidary_ir::display::{Numbering, Printer};
use lapidary_ir::{
    ComdatId, Global, GlobalId, GlobalKind, IdSet, Linkage, Sanitizers, Symbol, ThreadLocal, Variable, Visibility,
};

const SANITIZERS: [(Sanitizers, &str); 4] = [
    (Sanitizers::NO_ADDRESS, ", no_sanitize_address"),
    (Sanitizers::NO_HWADDRESS, ", no_sanitize_hwaddress"),
    (Sanitizers::MEMTAG, ", sanitize_memtag"),
    (Sanitizers::DYNAMIC_INIT, ", sanitize_address_dyninit"),
];

/// All that comes before the first variable.
pub(super) fn preamble(printer: &mut Printer, numbering: &Numbering) {
    let cx = printer.cx();
    if !cx.identifier.is_empty() && !cx.identifier.iter().any(|byte| b"\n\r".contains(byte)) {
        printer.text("; ModuleID = '").text(&cx.identifier).text("'\n");
    }
    let properties = [
        ("source_filename", &cx.source_filename[..]),
        ("target datalayout", cx.data_layout().as_str().as_bytes()),
        ("target triple", cx.triple.as_bytes()),
    ];
    for (name, value) in properties.into_iter().filter(|(_, value)| !value.is_empty()) {
        printer.text(name).text(" = ").quoted(value).text("\n");
    }

    printer.text_if(!cx.module_asm.is_empty(), "\n");
    for line in cx.module_asm.split_inclusive(|&byte| byte == b'\n') {
        printer.text("module asm ").quoted(line.strip_suffix(b"\n").unwrap_or(line)).text("\n");
    }

    printer.text_if(!numbering.structs().is_empty(), "\n");
    for (ty, record) in numbering.structs().iter().filter_map(|&ty| Some((ty, cx.as_struct(ty)?))) {
        printer.ty(ty).text(" = type ").struct_body(record).text("\n");
    }

    let mut printed = IdSet::<ComdatId>::default();
    let variables = cx.globals().filter(|&global| cx[global].as_variable().is_some());
    for id in cx.functions().chain(variables).filter_map(|global| cx[global].comdat).filter(|&id| printed.insert(id)) {
        printer.text("\n$").name(cx.bytes(cx[id].name)).text(" = comdat ").text(cx[id].selection.name()).text("\n");
    }
}

/// Linkage, preemption, visibility and DLL storage, each after a space.
pub(super) fn linkage(printer: &mut Printer, global: &Global) {
    let is_external_variable = global.as_variable().is_some() && global.is_declaration();
    let words = [
        (global.linkage != Linkage::External || is_external_variable).then(|| global.linkage.name()),
        (global.dso_local && !global.is_implicitly_dso_local()).then_some("dso_local"),
        (global.visibility != Visibility::Default).then(|| global.visibility.name()),
        global.dll_storage.map(|storage| storage.name()),
    ];
    printer.list("", words.into_iter().flatten(), |printer, word| printer.text(" ").text(word));
}

/// `label "value"`, if there is a value.
pub(super) fn labelled_string(printer: &mut Printer, separator: &str, label: &str, value: Option<Symbol>) {
    let cx = printer.cx();
    if let Some(value) = value.map(|value| cx.bytes(value)).filter(|value| !value.is_empty()) {
        printer.text(separator).text(label).text(" ").quoted(value);
    }
}

pub(super) fn section_and_partition(printer: &mut Printer, separator: &str, global: &Global) {
    labelled_string(printer, separator, "section", global.section);
    labelled_string(printer, separator, "partition", global.partition);
}

pub(super) fn comdat_and_alignment(printer: &mut Printer, separator: &str, global: &Global) {
    let cx = printer.cx();
    if let Some(name) = global.comdat.map(|comdat| cx[comdat].name) {
        printer.text(separator).text("comdat");
        if global.name() != Some(name) {
            printer.text("($").name(cx.bytes(name)).text(")");
        }
    }
    if let Some(align) = global.align {
        printer.text(separator).text("align ").number(align.bytes());
    }
}

/// The line of a variable, alias or ifunc.
pub(super) fn data(printer: &mut Printer, id: GlobalId) {
    let cx = printer.cx();
    let global = &cx[id];
    linkage(printer.global(id).text(" ="), global);
    if !matches!(global.kind, GlobalKind::IFunc(_)) {
        match global.thread_local {
            None => &mut *printer,
            Some(ThreadLocal::GeneralDynamic) => printer.text(" thread_local"),
            Some(model) => printer.text(" thread_local(").text(model.name()).text(")"),
        }
        .list("", global.unnamed_addr, |printer, unnamed| printer.text(" ").text(unnamed.name()));
    }
    match global.kind {
        GlobalKind::Variable(ref contents) => variable(printer, global, contents),
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
            let is_alias = matches!(global.kind, GlobalKind::Alias(_));
            printer.text(if is_alias { " alias " } else { " ifunc " }).ty(global.value_type).text(", ");
            if cx.as_expr(target).is_some() {
                printer.constant(target)
            } else {
                printer.typed_constant(target)
            };
            labelled_string(printer, ", ", "partition", global.partition);
            printer.attachments(", ", global.attachments.entries(cx));
        }
        GlobalKind::Function(_) => {}
    }
    printer.text("\n");
}

fn variable(printer: &mut Printer, global: &Global, variable: &Variable) {
    let cx = printer.cx();
    if global.address_space != 0 {
        printer.text(" ").address_space(global.address_space);
    }
    printer.text_if(variable.externally_initialized, " externally_initialized");
    printer.text(if variable.constant { " constant " } else { " global " }).ty(global.value_type);
    if let Some(initializer) = variable.initializer {
        printer.text(" ").constant(initializer);
    }
    section_and_partition(printer, ", ", global);
    if let Some(model) = variable.code_model {
        printer.text(", code_model ").quoted(model.name().as_bytes());
    }
    for (flag, text) in SANITIZERS {
        printer.text_if(variable.sanitizers.contains(flag), text);
    }
    comdat_and_alignment(printer, ", ", global);
    printer.attachments(", ", global.attachments.entries(cx)).attribute_group(variable.attributes);
}

pub(super) fn attribute_groups(printer: &mut Printer, numbering: &Numbering) {
    let cx = printer.cx();
    printer.text_if(!numbering.groups().is_empty(), "\n");
    for &group in numbering.groups() {
        printer.text("attributes").attribute_group(group).text(" = { ");
        printer.list(" ", group.iter(cx), Printer::attribute_in_group).text(" }\n");
    }
}

pub(super) fn named_metadata(printer: &mut Printer) {
    let cx = printer.cx();
    printer.text_if(!cx.named_metadata.is_empty(), "\n");
    for named in &cx.named_metadata {
        printer.metadata_name(cx.bytes(named.name)).text(" = !{");
        printer.list(", ", named.nodes.iter().copied(), Printer::node).text("}\n");
    }
}
