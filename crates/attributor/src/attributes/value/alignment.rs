//! `align`

use lapidary_ir::{Align, AttrKind, AttrSet, Attribute, Context, InstId, Opcode, Type, Value};

use super::{Demand, ValueProperty};
use crate::{Function, Query};

/// The address is a multiple of so many bytes, unless it is poison. Zero stands for one.
pub struct Alignment;

fn fact(bytes: u64) -> u64 {
    if bytes > 1 { bytes } else { 0 }
}

impl ValueProperty for Alignment {
    const NAME: &'static str = "align";
    type Fact = u64;

    fn applies_to(_: &Context, ty: Type) -> bool {
        ty.is_pointer()
    }

    fn stated(cx: &Context, attributes: AttrSet) -> u64 {
        fact(attributes.alignment(cx).unwrap_or(1))
    }

    fn local(function: &Function<'_>, value: Value, at: InstId) -> u64 {
        fact(function.facts_at(at).alignment(value))
    }

    fn attribute(&bytes: &u64) -> Option<Attribute> {
        // Only null and what never exists have the greatest alignment.
        (bytes < Align::MAX.bytes()).then_some(Attribute::Int(AttrKind::Alignment, bytes))
    }

    fn inputs(function: &Function<'_>, inst: InstId) -> usize {
        usize::from(function.body[inst].opcode == Opcode::Gep)
    }

    fn transfer(_: &mut Query<'_>, function: &Function<'_>, inst: InstId, bytes: u64) -> u64 {
        if function.body[inst].opcode != Opcode::Gep {
            return bytes;
        }
        function.body.gep_offset(function.cx, inst).map_or(0, |offset| {
            let steps = offset.scaled.iter().fold(offset.constant, |bits, &(_, scale)| bits | scale);
            fact(bytes.min(Align::MAX.at_offset(steps as u64).bytes()))
        })
    }

    fn demanded(_: &mut Query<'_>, _: &Function<'_>, demand: Demand) -> u64 {
        fact(demand.align.bytes())
    }
}
