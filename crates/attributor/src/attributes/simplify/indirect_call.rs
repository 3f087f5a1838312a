//! Indirect calls whose callees are known.

use lapidary_alias::is_null_valid;
use lapidary_ir::{
    AttachmentKind, AttrKind, Body, Builder, Constant, Context, InstId, IntPredicate, Opcode, Position as Place,
};

use super::{DeadFunction, ValueSet, Values};
use crate::{AbstractAttribute, Function, Lattice, Manifest, Position, Program, Query, Stage, Start};

/// How many direct calls may replace an indirect one.
const MAX_CALLEES: usize = 3;

/// What an indirect call may call. A few known functions are tested for in turn, and called directly.
pub struct IndirectCall;

impl AbstractAttribute for IndirectCall {
    const NAME: &'static str = "indirect-calls";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    const NEEDS_MANIFEST: bool = true;
    type Fact = ValueSet;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        // Last first, so that splitting a block at each moves each instruction once.
        let calls = function.calls.iter().rev().map(|&inst| function.call(inst));
        let calls = calls.filter(|call| call.callee.is_local() && call.bundle_spans.is_empty());
        calls.map(|call| Position::Call(function.id, call.inst)).collect()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let (cx, body) = (program.cx, program.function(position.owner()).body);
        let listed = position.inst().and_then(|inst| body.attachments(inst).get(cx, AttachmentKind::CALLEES));
        let known = listed.filter(|&list| !cx[list].fields().is_empty()).map_or(ValueSet::Any, |list| {
            let callees = cx[list].fields().iter().map(|field| field.and_then(|it| it.as_constant()));
            callees.fold(ValueSet::best(), |all, it| {
                all.either(&it.map_or(ValueSet::Any, |it| ValueSet::single(cx, it)), cx)
            })
        });
        Start::Open(Self, known)
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> ValueSet {
        let function = query.program.function(position.owner());
        position.inst().map_or(ValueSet::Any, |inst| Values::of(query, function, function.call(inst).callee))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, set: &ValueSet) {
        let function = manifest.program.function(position.owner());
        let (cx, body) = (function.cx, function.body);
        let (ValueSet::Constants { members, .. }, Some(inst)) = (set, position.inst()) else { return };
        let call = function.call(inst);
        // Calling null is undefined.
        let is_null = |&callee: &Constant| callee == Constant::NULL && !is_null_valid(cx, body, call.callee);
        let callees: Vec<_> = members.iter().copied().filter(|callee| !is_null(callee)).collect();
        // Metadata may list a function whose callers were all taken to be known, or that is about to go.
        let fits = |&callee: &Constant| {
            let Some(id) = callee.as_global() else { return false };
            cx[id].value_type == call.info.function_type
                && cx.type_of(callee) == function.type_of(call.callee)
                && !cx[id].has_reserved_name()
                && !manifest.program.definition(id).is_some_and(|callee| callee.has_known_callers)
                && !manifest.settled::<DeadFunction>(Position::Function(id))
        };
        let can_split = || {
            let precedes_alloca = || {
                body.block_of(inst) == body.entry()
                    && body.insts_after(inst).take(256).any(|it| body[it].opcode == Opcode::Alloca)
            };
            body[inst].opcode == Opcode::Call
                && !call.is_must_tail()
                && !call.info.attributes.function(cx).has_any(cx, &[AttrKind::Convergent, AttrKind::NoDuplicate])
                && !precedes_alloca()
        };
        let is_wanted = callees.len() == 1 || ((2..=MAX_CALLEES).contains(&callees.len()) && can_split());
        if is_wanted && callees.iter().all(fits) && !manifest.is_dead(function.id, inst) {
            manifest.edit_after_manifest(function.id, move |cx, body| call_directly(cx, body, inst, &callees));
        }
    }
}

fn call_directly(cx: &Context, body: &mut Body, call: InstId, callees: &[Constant]) {
    let (Some((&last, others)), Some(at)) = (callees.split_last(), body.operands(call).len().checked_sub(1)) else {
        return;
    };
    let pointer = body.operand(call, at);
    body.set_operand(call, at, last);
    let describes_callees = [AttachmentKind::CALLEES, AttachmentKind::PROF, AttachmentKind::CALLEE_TYPE];
    body.set_attachments(call, body.attachments(call).filter(cx, |kind| !describes_callees.contains(&kind)));
    let Some(next) = body.next_inst(call).filter(|_| !others.is_empty()) else { return };

    let (join, ty) = (body.split_block(next), body[call].ty);
    let mut results = Vec::new();
    for &callee in others {
        let (test, rest) = (body.block_of(call), body.split_block(call));
        let direct = body.create_block();
        body.place_block(direct, Some(rest));
        let copy = body.duplicate(call);
        body.set_operand(copy, at, callee);
        body.place(copy, Place::End(direct));
        Builder::new(cx, body, Place::After(copy)).br(join);
        results.push((copy.into(), direct));
        let jump = body.terminator(test).expect("a split block ends in a branch");
        let mut build = Builder::new(cx, body, Place::Before(jump));
        let is_callee = build.icmp(IntPredicate::Eq, pointer, callee);
        build.cond_br(is_callee, direct, rest);
        body.erase(cx, jump);
    }
    if body.is_used(call) {
        let phi = Builder::new(cx, body, Place::Start(join)).phi(ty, &results);
        body.replace_all_uses(call, phi);
        body.add_incoming(phi, call, body.block_of(call));
    }
}
