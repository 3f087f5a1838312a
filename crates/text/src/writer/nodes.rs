//! Definitions of metadata nodes, driven by the table of their fields.

use lapidary_ir::debug_info::{Field, FieldClass, Shown, Vocabulary, dwarf};
use lapidary_ir::display::Printer;
use lapidary_ir::{Context, Metadata, Node, NodeId, NodeKind};

/// The line `!N = ...`.
pub(super) fn definition(printer: &mut Printer, id: NodeId) {
    let node = &printer.cx()[id];
    printer.node(id).text(" = ").text_if(node.distinct, "distinct ").text("!");
    if node.kind == NodeKind::Tuple {
        list(printer, node.fields());
    } else if let (NodeKind::Location, &[line, column, Some(scope), ref inlined_at @ ..]) = (node.kind, node.fields())
        && inlined_at.len() < 2
    {
        // Half of all nodes are these, so they do not go through the table.
        let cx = printer.cx();
        printer.text("DILocation(line: ").number(cx.as_number(line).unwrap_or(0));
        if let Some(column) = cx.as_number(column) {
            printer.text(", column: ").number(column);
        }
        printer.text(", scope: ").metadata(scope);
        if let &[Some(inlined_at)] = inlined_at {
            printer.text(", inlinedAt: ").metadata(inlined_at);
        }
        printer.text(")");
    } else {
        fields(printer.text(node.kind.name()), node);
    }
    printer.text("\n");
}

fn list(printer: &mut Printer, elements: &[Option<Metadata>]) {
    printer.text("{").list(", ", elements.iter().copied(), reference).text("}");
}

fn reference<'p, 'a>(printer: &'p mut Printer<'a>, field: Option<Metadata>) -> &'p mut Printer<'a> {
    match field {
        Some(field) => printer.metadata(field),
        None => printer.text("null"),
    }
}

fn number(cx: &Context, field: &Field, value: Option<Metadata>) -> i64 {
    match value.and_then(Metadata::as_constant) {
        Some(constant) => constant.value().as_small_int().map(|it| it.1).or_else(|| cx.as_i64(constant)),
        None => field.default,
    }
    .unwrap_or(0)
}

fn fields(printer: &mut Printer, node: &Node) {
    let (cx, table) = (printer.cx(), node.kind.fields());
    let start = printer.text("(").out.len();
    for (index, field) in table.iter().enumerate() {
        let value = node.field(index);
        let is_shown = match field.shown {
            _ if field.class == FieldClass::UnsignedOrNode && field.default.is_some() => {
                value.is_some_and(|size| !cx.is_zero(size))
            }
            _ if value.is_some() => true,
            Shown::Always => true,
            Shown::UnlessDefault => field.class == FieldClass::Rest && index < node.fields().len(),
            _ => node.kind.shows_default(index, |other| number(cx, &table[other], node.field(other))),
        };
        if !is_shown {
            continue;
        }
        printer.text_if(printer.out.len() > start, ", ").text(field.name).text(": ");
        match field.class {
            FieldClass::Rest => list(printer, node.fields().get(index..).unwrap_or_default()),
            _ => field_value(printer, field, value),
        }
    }
    printer.text(")");
}

fn field_value(printer: &mut Printer, field: &Field, value: Option<Metadata>) {
    use FieldClass::*;
    let cx = printer.cx();
    let number = || number(cx, field, value);
    let integer = || cx.as_int(value?);
    match field.class {
        String | OptionalString => printer.quoted(cx.as_string(value).unwrap_or_default()),
        Unsigned(_) => printer.number(number() as u64),
        Signed(_) => printer.signed(number()),
        Bool => printer.text(if number() == 0 { "false" } else { "true" }),
        Enum(vocabulary) => match vocabulary.name(number() as u64) {
            Some(name) => printer.text(name),
            None => printer.number(number() as u64),
        },
        Flags(vocabulary) => flags(printer, vocabulary, number() as u64),
        SignedOrNode | BigInteger if let Some(integer) = integer() => printer.integer(&integer),
        BigInteger => printer.signed(number()),
        UnsignedOrNode if let Some(integer) = cx.as_number(value) => printer.number(integer),
        ExpressionOrNode if let Some(integer) = signed_constant(cx, value) => printer.signed(integer),
        _ => reference(printer, value),
    };
}

fn flags<'p, 'a>(printer: &'p mut Printer<'a>, vocabulary: Vocabulary, bits: u64) -> &'p mut Printer<'a> {
    let start = printer.out.len();
    let rest = vocabulary.split_flags(bits, |name| _ = printer.text_if(printer.out.len() > start, " | ").text(name));
    if rest != 0 || printer.out.len() == start {
        printer.text_if(printer.out.len() > start, " | ").number(rest);
    }
    printer
}

/// The `N` of `!DIExpression(DW_OP_consts, N)`.
fn signed_constant(cx: &Context, value: Option<Metadata>) -> Option<i64> {
    let node = &cx[value?.as_node()?];
    let is_constant = node.kind == NodeKind::Expression
        && node.fields().len() <= 2
        && cx.as_number(node.field(0)) == Some(dwarf::DW_OP_consts);
    is_constant.then(|| cx.as_number(node.field(1)).unwrap_or(0) as i64)
}
