//! Instructions and calls whose results nothing needs.

use lapidary_ir::{InstId, Opcode};

use crate::attributes::{Memory, NoUnwind, WillReturn};
use crate::{AbstractAttribute, Doomed, Function, Manifest, Position, Program, Query, Stage, Start};

/// At a call: it has no effect but its result. At a function: what is unused in it may go.
pub struct DeadCall;

impl AbstractAttribute for DeadCall {
    const NAME: &'static str = "liveness";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let is_plain = |&inst: &InstId| {
            let call = function.call(inst);
            let is_defined = call.function(function.cx).is_some_and(|callee| !function.cx[callee].is_declaration());
            is_defined
                && function.body[inst].opcode == Opcode::Call
                && call.bundle_spans.is_empty()
                && !call.is_must_tail()
        };
        let calls = function.calls.iter().copied().filter(is_plain).map(|inst| Position::Call(function.id, inst));
        calls.chain([Position::Function(function.id)]).collect()
    }

    fn initialize(_: &Program<'_>, position: Position) -> Start<Self> {
        if position.inst().is_some() { Start::open(Self) } else { Start::Settled(true) }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let function = query.program.function(position.owner());
        position.inst().is_some_and(|inst| {
            NoUnwind::of_call(query, function, inst)
                && WillReturn::of_call(query, function, inst)
                && !Memory::of_call(query, function, inst).any().writes()
        })
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        let function = manifest.program.function(position.owner());
        if let Some(call) = position.inst() {
            return manifest.delete_if_unused_after_manifest(function.id, call);
        }
        manifest.delete_unused_after_manifest(function.id);
        for block in function.body.blocks().filter(|&block| !function.reaches(block)) {
            manifest.delete_after_manifest(Doomed::Block(function.id, block));
        }
    }
}
