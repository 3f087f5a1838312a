//! ThinLTO summary entries.

use lapidary_ir::display::Printer;
use lapidary_ir::summary::SummaryValue;

/// The lines `^N = ...`, after a blank one.
pub(super) fn entries(printer: &mut Printer) {
    let entries = &printer.cx().summary.entries;
    printer.text_if(!entries.is_empty(), "\n");
    for entry in entries {
        value(printer.text("^").number(entry.id).text(" = ").text(&entry.kind).text(": "), &entry.value).text("\n");
    }
}

fn value<'p, 'a>(printer: &'p mut Printer<'a>, part: &SummaryValue) -> &'p mut Printer<'a> {
    match part {
        SummaryValue::Number(number) => printer.text(number.to_string()),
        SummaryValue::String(text) => printer.quoted(text),
        SummaryValue::Keyword(word) => printer.text(word),
        SummaryValue::Reference(id) => printer.text("^").number(*id),
        SummaryValue::Labelled(label, inner) => value(printer.text(label).text(": "), inner),
        SummaryValue::Qualified(word, inner) => value(printer.text(word).text(" "), inner),
        SummaryValue::List(parts) => printer.text("(").list(", ", parts, value).text(")"),
        SummaryValue::Range(parts) => printer.text("[").list(", ", parts, value).text("]"),
    }
}
