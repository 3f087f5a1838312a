//! `dereferenceable`

use lapidary_alias::underlying_objects;
use lapidary_ir::{AttrKind, AttrSet, Attribute, Context, InstId, Opcode, Type, Value};
use lapidary_value_facts::{Facts, Gep, GepStep};

use super::{Demand, Flowing, NoUndef, ValueProperty};
use crate::attributes::{NoFree, NoSync};
use crate::{Function, Position, Program, Query, Site};

/// So many bytes can be read at the pointer.
///
/// LLVM takes that of a parameter to last as long as the call, and that of a result for ever. So it is deduced only
/// for memory that cannot be freed meanwhile.
pub struct Dereferenceable;

impl ValueProperty for Dereferenceable {
    const NAME: &'static str = "dereferenceable";
    type Fact = u64;

    fn applies_to(_: &Context, ty: Type) -> bool {
        ty.is_pointer()
    }

    fn stated(cx: &Context, attributes: AttrSet) -> u64 {
        attributes.dereferenceable(cx)
    }

    fn local(function: &Function<'_>, value: Value, _: InstId) -> u64 {
        let facts = Facts::new(function.cx, function.body);
        let (base, _) = facts.strip_constant_offsets(value, false);
        let is_static = |inst: InstId| {
            function.body[inst].opcode == Opcode::Alloca && function.body.block_of(inst) == function.body.entry()
        };
        if base.as_global().is_some() || base.as_inst().is_some_and(is_static) {
            facts.dereferenceable_bytes(value)
        } else {
            0
        }
    }

    fn attribute(&bytes: &u64) -> Option<Attribute> {
        (bytes < 1 << 48).then_some(Attribute::Int(AttrKind::Dereferenceable, bytes))
    }

    fn inputs(function: &Function<'_>, inst: InstId) -> usize {
        usize::from(forward_offset(function, inst).is_some())
    }

    fn transfer(query: &mut Query<'_>, function: &Function<'_>, inst: InstId, bytes: u64) -> u64 {
        match function.body[inst].opcode {
            Opcode::Phi => bytes,
            Opcode::Select if Flowing::<NoUndef>::of(query, function, function.body.operand(inst, 0), inst) => bytes,
            _ => forward_offset(function, inst).map_or(0, |offset| bytes.saturating_sub(offset)),
        }
    }

    fn admits(program: &Program<'_>, position: Position) -> bool {
        NoUndef::admits(program, position)
    }

    fn crosses(program: &Program<'_>, position: Position, site: Option<&Site>, value: Value) -> bool {
        let function = program.function(position.owner());
        let lasts = match site {
            Some(site) => site.callback.is_none(),
            None => underlying_objects(program.cx, function.body, value).iter().all(|it| it.as_global().is_some()),
        };
        // It implies `noundef`.
        lasts && NoUndef::crosses(program, position, site, value)
    }

    fn demanded(query: &mut Query<'_>, function: &Function<'_>, demand: Demand) -> u64 {
        let whole = Position::Function(function.id);
        if demand.bytes > 0 && query.get::<NoFree>(whole) && query.get::<NoSync>(whole) { demand.bytes } else { 0 }
    }
}

/// The offset of a `getelementptr` whose steps are all constant and forward, so that none of its flags can fail.
fn forward_offset(function: &Function<'_>, inst: InstId) -> Option<u64> {
    let gep = Gep::of(function.cx, Some(function.body), inst.into())?;
    let is_forward = gep.steps(function.cx).all(|step| matches!(step, GepStep::Offset(0..)));
    u64::try_from(gep.constant_offset(function.cx)?).ok().filter(|_| is_forward)
}
