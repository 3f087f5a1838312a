//! Declarations and definitions of functions.

use lapidary_ir::display::Printer;
use lapidary_ir::{Body, Context, GlobalId, upgrade};

use super::globals::{comdat_and_alignment, labelled_string, linkage, section_and_partition};

fn is_unknown_intrinsic(cx: &Context, id: GlobalId) -> bool {
    cx[id].has_reserved_name() && cx[id].intrinsic().is_none() && !upgrade::belongs_to_target(cx.name_of(id))
}

/// Prints the function `id`: its definition if `body` is given, and otherwise a declaration.
pub fn print_function<'a>(printer: &mut Printer<'a>, id: GlobalId, body: Option<&'a Body>) {
    let cx = printer.cx();
    let global = &cx[id];
    let (Some(function), Some(signature)) = (global.as_function(), cx.as_function(global.value_type)) else { return };
    let attributes = function.attributes;

    let mut known = attributes.function(cx).iter(cx).filter(|attribute| attribute.kind().is_some()).peekable();
    if known.peek().is_some() {
        printer.text("; Function Attrs: ").list(" ", known, Printer::attribute).text("\n");
    }
    printer.text_if(is_unknown_intrinsic(cx, id), "; Unknown intrinsic\n");
    match body {
        Some(body) => printer.enter(body).text("define"),
        None => printer.text("declare").attachments(" ", global.attachments.entries(cx)),
    };
    linkage(printer, global);
    printer.convention(function.convention).attributes(attributes.result(cx));
    printer.text(" ").ty(signature.result).text(" ").global(id).text("(");
    printer.list(", ", signature.params.iter().enumerate(), |printer, (index, &ty)| {
        let param = body.and_then(|body| body.params().get(index));
        printer.ty(ty).attributes(attributes.param(cx, index));
        printer.list("", param, |printer, &param| printer.text(" ").value(param))
    });
    if signature.variadic {
        printer.text_if(!signature.params.is_empty(), ", ").text("...");
    }
    printer.text(")").list("", global.unnamed_addr, |printer, unnamed| printer.text(" ").text(unnamed.name()));
    printer.code_address_space(global.address_space).attribute_group(attributes.function(cx));
    section_and_partition(printer, " ", global);
    comdat_and_alignment(printer, " ", global);
    labelled_string(printer, " ", "gc", function.gc);
    let operands =
        [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)];
    for (label, operand) in operands {
        printer.list("", operand, |printer, operand| printer.text(label).typed_constant(operand));
    }
    if let Some(body) = body {
        printer.attachments(" ", global.attachments.entries(cx)).text(" {");
        printer.list("", body.blocks(), Printer::block).text("}");
    }
    printer.text("\n");
}
