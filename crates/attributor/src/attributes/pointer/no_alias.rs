//! `noalias`

use lapidary_alias::{is_function_local, underlying_object, underlying_objects};
use lapidary_ir::{AttrKind, CaptureComponents, Opcode, Type, Value};

use super::Captures;
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Site, Start};

/// A result is new memory, or a parameter is the only way to its memory while the function runs.
pub struct NoAlias;

impl AbstractAttribute for NoAlias {
    const NAME: &'static str = "noalias";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let mut seeds = function.params_if_exact(|ty| ty.is_pointer() && function.has_known_callers);
        seeds.extend(
            (function.is_exact && function.result_type().is_pointer()).then_some(Position::Result(function.id)),
        );
        seeds
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Start::Open(Self, program.attributes(position).has(program.cx, AttrKind::NoAlias))
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let function = query.program.function(position.owner());
        match position {
            Position::Param(_, index) => {
                query.all_call_sites(function.id, |query, site| is_sole_way(query, site, function, index))
            }
            _ => query.all_returned_values(function.id, |query, value, _| {
                underlying_objects(function.cx, function.body, value).into_iter().all(|object| {
                    let is_call = object.as_inst().is_some_and(|inst| function.body[inst].opcode.is_call());
                    is_nothing(function, object) || (is_call && is_private(query, function, object))
                })
            }),
        }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::NoAlias);
    }
}

/// Whether `object` gives access to no memory at all.
fn is_nothing(function: &Function<'_>, object: Value) -> bool {
    let is_null = function.cx.is_zero(object) && function.type_of(object) == Type::PTR;
    function.cx.is_undef_or_poison(object) || (is_null && !function.has_attribute(AttrKind::NullPointerIsValid))
}

/// Whether `object` is memory of the function's own that only values derived from it can reach.
fn is_private(query: &mut Query<'_>, function: &Function<'_>, object: Value) -> bool {
    let call = object.as_inst().and_then(|inst| function.body.call(inst));
    let source = match call {
        Some(call) => query.program.exact_callee(&call).map(Position::Result),
        None => object.as_param().map(|param| function.position_of(param)),
    };
    (is_function_local(function.cx, function.body, object) || source.is_some_and(|it| query.get::<NoAlias>(it)))
        // As a floating value, since `captures` on a parameter allows copies that do not outlive the call.
        && !query.get::<Captures>(Position::Value(function.id, object)).other.intersects(CaptureComponents::PROVENANCE)
}

fn is_sole_way(query: &mut Query<'_>, site: &Site, callee: &Function<'_>, index: u32) -> bool {
    // A broker may run its callback on several threads at once.
    let argument = query.program.argument(site, callee.id, index).filter(|_| site.callback.is_none());
    let Some((at, pointer)) = argument else { return false };
    let caller = query.program.function(site.caller);
    let (cx, body, object) = (caller.cx, caller.body, underlying_object(caller.cx, caller.body, pointer));
    // The object is not captured, so no pointer to it comes from memory or from outside.
    let is_apart = |other: Value| {
        let is_source =
            other.as_inst().is_none_or(|inst| body[inst].opcode == Opcode::Load) || is_function_local(cx, body, other);
        other != object && is_source
    };
    let others = || {
        body.operands(site.inst)
            .iter()
            .enumerate()
            .filter(|&(it, &other)| it != at && caller.type_of(other).is_pointer())
    };
    is_nothing(caller, object)
        || (object.is_local()
            && is_private(query, caller, object)
            && others().all(|(_, &other)| underlying_objects(cx, body, other).into_iter().all(is_apart)))
}
