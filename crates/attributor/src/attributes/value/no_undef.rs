//! `noundef`

use lapidary_callsite::CallSite;
use lapidary_ir::{AttrKind, AttrSet, Attribute, Context, InstId, Opcode, Type, Value};
use lapidary_value_facts::{ConstantRange, Facts};

use super::{Demand, Flowing, ValueProperty};
use crate::{Function, Position, Program, Query, Site};

/// No bit of the value is undef or poison.
pub struct NoUndef;

impl ValueProperty for NoUndef {
    const NAME: &'static str = "noundef";
    type Fact = bool;

    fn applies_to(cx: &Context, ty: Type) -> bool {
        !ty.is_void() && cx.is_sized(ty)
    }

    fn stated(cx: &Context, attributes: AttrSet) -> bool {
        attributes.has(cx, AttrKind::NoUndef)
    }

    fn local(function: &Function<'_>, value: Value, at: InstId) -> bool {
        function.facts_at(at).is_well_defined(value)
    }

    fn attribute(_: &bool) -> Option<Attribute> {
        Some(AttrKind::NoUndef.into())
    }

    fn inputs(function: &Function<'_>, inst: InstId) -> usize {
        let opcode = function.body[inst].opcode;
        let is_pure = opcode.is_binary()
            || opcode.is_cast()
            || opcode.is_compare()
            || matches!(opcode, Opcode::Gep | Opcode::ExtractValue);
        let is_total = is_pure && !Facts::new(function.cx, function.body).can_create_undef_or_poison(inst, true);
        if is_total { function.body.operands(inst).len() } else { 0 }
    }

    fn transfer(query: &mut Query<'_>, function: &Function<'_>, inst: InstId, _: bool) -> bool {
        let body = function.body;
        !Facts::new(function.cx, body).has_poison_annotations(inst)
            && (body[inst].opcode != Opcode::Select
                || Flowing::<Self>::of(query, function, body.operand(inst, 0), inst))
    }

    fn admits(program: &Program<'_>, position: Position) -> bool {
        let (cx, own) = (program.cx, program.attributes(position));
        let adds_poison = |site: CallSite| {
            let mut at_call = program.attributes(Position::CallResult(site.caller, site.inst)).iter(cx);
            at_call.any(|it| it.kind().is_some_and(AttrKind::generates_poison) && !own.as_slice(cx).contains(it))
        };
        let is_poisoned =
            matches!(position, Position::Result(_)) && program.index.callers(position.owner()).any(adds_poison);
        // MemorySanitizer checks `noundef` values, and so needs declarations and definitions to agree.
        !is_poisoned && !program.function(position.owner()).has_attribute(AttrKind::SanitizeMemory)
    }

    /// An attribute that is already there may turn a good value into poison, which `noundef` would make undefined.
    fn crosses(program: &Program<'_>, position: Position, site: Option<&Site>, value: Value) -> bool {
        let (cx, own) = (program.cx, program.attributes(position));
        if let (Some(site), Position::Param(callee, index)) = (site, position) {
            let caller = program.function(site.caller);
            let Some((at, _)) = program.argument(site, callee, index) else { return false };
            let [at_call, of_broker] = caller.call(site.inst).param_attributes(cx, at);
            return [own, at_call, of_broker].into_iter().all(|set| satisfies(caller.facts_at(site.inst), value, set));
        }
        satisfies(Facts::new(cx, program.function(position.owner()).body), value, own)
    }

    fn demanded(_: &mut Query<'_>, _: &Function<'_>, demand: Demand) -> bool {
        demand.defined
    }
}

/// Whether `attributes` are certain to leave `value` as it is.
fn satisfies(facts: Facts<'_>, value: Value, attributes: AttrSet) -> bool {
    attributes.iter(facts.cx).all(|attribute| match attribute {
        Attribute::Flag(AttrKind::NonNull) => facts.is_non_zero(value),
        Attribute::Int(AttrKind::Alignment, bytes) => {
            facts.type_of(value).is_pointer() && facts.alignment(value) >= *bytes
        }
        Attribute::Range(range) => {
            ConstantRange::new(range.lower.clone(), range.upper.clone()).contains_range(&facts.range(value, false))
        }
        _ => !attribute.kind().is_some_and(AttrKind::generates_poison),
    })
}
