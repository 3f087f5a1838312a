//! Pointer parameters whose few scalars can be passed instead.

use lapidary_alias::underlying_object;
use lapidary_callsite::{ByValue, ParamChange, Rewrite};
use lapidary_ir::{Align, AttrKind, InstId, Opcode, Type, Value};
use lapidary_value_facts::Facts;

use crate::{AbstractAttribute, Function, Manifest, Position, Program, Stage, Start};

/// How many parameters may replace one.
const MAX_PARTS: usize = 3;

/// Callers can load what the parameter points at, and pass that.
///
/// The parts are the function's own loads and stores, so no byte changes its type on the way. It pays for `byval`,
/// which saves a copy, and where every caller passes a local, which may then stay in registers.
pub struct PassByValue;

impl AbstractAttribute for PassByValue {
    const NAME: &'static str = "pass-by-value";
    const STAGES: &'static [Stage] = &[Stage::Restructure];
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.params_if_exact(|ty| function.has_known_callers && ty == Type::PTR)
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Start::Settled(plan(program, position).is_some())
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        if let (Position::Param(function, index), Some(object)) = (position, plan(manifest.program, position)) {
            manifest.change_param_after_manifest(function, index, ParamChange::ByValue(object));
        }
    }
}

fn plan(program: &Program<'_>, position: Position) -> Option<ByValue> {
    let Position::Param(id, index) = position else { return None };
    let (cx, function, attributes) = (program.cx, program.function(id), program.attributes(position));
    let (body, copied) = (function.body, attributes.type_of(cx, AttrKind::ByVal));
    let stays_the_same =
        attributes.has(cx, AttrKind::NoAlias) || !body.function_attributes(cx).memory(cx).any().writes();
    let has_role = attributes.has_any(
        cx,
        &[
            AttrKind::StructRet,
            AttrKind::Nest,
            AttrKind::InReg,
            AttrKind::SwiftSelf,
            AttrKind::SwiftAsync,
            AttrKind::SwiftError,
        ],
    );
    ((copied.is_some() || stays_the_same) && !has_role && !cx.as_function(cx[id].value_type)?.variadic).then_some(())?;

    let accesses = accesses(function, function.param(index))?;
    let mut parts: Vec<_> = accesses.iter().map(|&(_, ty, offset)| (ty, offset)).collect();
    parts.sort_by_key(|part| part.1);
    parts.dedup();
    let end = |&(ty, offset): &(Type, u64)| Some(offset + cx.store_size(ty)?);
    let extent = end(parts.last()?)?;
    let are_apart = parts.windows(2).all(|pair| end(&pair[0]).is_some_and(|end| end <= pair[1].1));
    let readable = copied.map_or(Some(attributes.dereferenceable(cx)), |ty| cx.alloc_size(ty))?;
    let has_stores = accesses.iter().any(|access| body[access.0].opcode == Opcode::Store);
    (parts.len() <= MAX_PARTS && are_apart && extent <= readable && (copied.is_some() || !has_stores)).then_some(())?;
    Rewrite::is_possible(program.module, program.index, id).then_some(())?;

    let stated = attributes.alignment(cx).and_then(Align::from_bytes).unwrap_or_default();
    let mut source_align = Align::MAX;
    for site in program.index.callers(id) {
        let caller = program.function(site.caller);
        let (call, features) = (caller.call(site.inst), |it: &Function<'_>| {
            it.body.function_attributes(cx).string(cx, "target-features").map(<[u8]>::to_vec)
        });
        let pointer = call.args[index as usize];
        let is_local = caller.body.defined_by(underlying_object(cx, caller.body, pointer), Opcode::Alloca).is_some();
        let agrees = call
            .info
            .attributes
            .param(cx, index as usize)
            .type_of(cx, AttrKind::ByVal)
            .is_none_or(|ty| Some(ty) == copied);
        // Features decide which registers a value is passed in.
        ((is_local || copied.is_some()) && agrees && !caller.is_frozen && features(caller) == features(function))
            .then_some(())?;
        source_align = source_align.min(Align::from_bytes(Facts::new(cx, caller.body).alignment(pointer))?);
    }
    let part_at = |offset| parts.iter().position(|part| part.1 == offset);
    let reads = accesses
        .iter()
        .filter(|_| !has_stores)
        .filter_map(|&(load, _, offset)| Some((load, part_at(offset)?)))
        .collect();
    let align =
        accesses.iter().filter_map(|access| body[access.0].access()).fold(stated, |all, one| all.max(one.align));
    let ty = copied.unwrap_or_else(|| cx.array_type(Type::I8, extent));
    Some(ByValue { ty, align, source_align, parts, reads })
}

/// Each use of `param` with its type and offset, if all are plain loads and stores of scalars at constant offsets.
fn accesses(function: &Function<'_>, param: Value) -> Option<Vec<(InstId, Type, u64)>> {
    let (cx, body) = (function.cx, function.body);
    let (mut found, mut pending) = (Vec::new(), vec![(param, 0u64)]);
    while let Some((pointer, offset)) = pending.pop() {
        for operand in body.uses(pointer) {
            let inst = operand.user;
            let ty = match body[inst].opcode {
                Opcode::Load => body[inst].ty,
                Opcode::Store if operand.index == 1 => function.type_of(body.operand(inst, 0)),
                Opcode::Gep if body[inst].ty.is_pointer() => {
                    let step = body.gep_offset(cx, inst).filter(|step| step.scaled.is_empty())?;
                    pending.push((inst.into(), offset.checked_add_signed(step.constant).filter(|&it| it < 1 << 14)?));
                    continue;
                }
                _ => return None,
            };
            let is_scalar =
                ty.is_pointer() || ty == Type::FLOAT || ty == Type::DOUBLE || ty.int_width().is_some_and(|it| it <= 64);
            (is_scalar && body[inst].access()?.is_simple()).then_some(())?;
            found.push((inst, ty, offset));
        }
    }
    Some(found)
}
