//! Instructions that always equal an earlier value.

use lapidary_ir::{AttrKind, InstId, Opcode, Value};

use super::{Accesses, Outlook, Values, loads};
use crate::attributes::{Returned, Same};
use crate::{AbstractAttribute, Function, Lattice, Manifest, Position, Program, Query, Stage, Start};

/// How long a chain of copies is followed.
const MAX_STEPS: usize = 16;

/// The value, which dominates it, that a phi, select, load, call, comparison or cast always gives.
pub struct Copies;

impl Copies {
    /// The start of the chain of copies that is assumed to end in `value`; that may be `value` itself.
    pub fn original(query: &mut Query<'_>, function: &Function<'_>, mut value: Value) -> Same {
        for _ in 0..MAX_STEPS {
            let Some(inst) = value.as_inst().filter(|&inst| is_candidate(function, inst)) else { break };
            match query.get::<Self>(function.position_of(inst)) {
                Same::AsAny => return Same::AsAny,
                Same::As(original) => value = original,
                Same::AsNone => break,
            }
        }
        Same::As(value)
    }
}

impl AbstractAttribute for Copies {
    const NAME: &'static str = "copies";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    type Fact = Same;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.insts().filter(|&inst| is_candidate(function, inst)).map(|inst| function.position_of(inst)).collect()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let function = program.function(position.owner());
        let Some(inst) = position.inst().filter(|&inst| is_candidate(function, inst)) else { return Start::nothing() };
        if let Some(same) = Outlook::of(function).same[inst] {
            return Start::Settled(Same::As(same));
        }
        let same_type = |value: &Value| function.type_of(*value) == function.body[inst].ty;
        match (function.body[inst].opcode, function.body.call(inst)) {
            (Opcode::BitCast, _) => {
                Start::Settled(Some(function.body.operand(inst, 0)).filter(same_type).map_or(Same::AsNone, Same::As))
            }

            // The result of an ARC call carries ownership.
            (_, Some(call)) if call.intrinsic(function.cx).is_some() || !call.bundle_spans.is_empty() => {
                Start::nothing()
            }
            (_, Some(call)) => match call.returned_argument(function.cx).filter(same_type) {
                Some(argument) if !has_copied_argument(function, inst) => Start::Settled(Same::As(argument)),
                None if program.exact_callee(&call).is_some() => Start::open(Self),
                _ => Start::nothing(),
            },
            _ => Start::open(Self),
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> Same {
        let (function, Some(inst)) = (query.program.function(position.owner()), position.inst()) else {
            return Same::AsNone;
        };
        let (cx, body) = (function.cx, function.body);
        let mut all = Same::AsAny;
        match body[inst].opcode {
            Opcode::Load => loads::own_object(function, inst)
                .and_then(|origin| {
                    loads::stored_value(function, inst, origin, &*query.get::<Accesses>(origin.object).0?)
                })
                .map_or(Same::AsNone, Same::As),
            Opcode::Phi => {
                let block = body.block_of(inst);
                for (value, from) in body.incoming(inst) {
                    if all != Same::AsNone && value != inst && !query.is_edge_dead(function.id, from, block) {
                        let original = Self::original(query, function, value);
                        all = if original == Same::As(inst.into()) { all } else { all.either(&original, cx) };
                    }
                }
                match all {
                    Same::As(value) if !function.dominators().value_dominates_block(body, value, block) => Same::AsNone,
                    same => same,
                }
            }
            Opcode::Select => {
                let &[condition, then, other] = body.operands(inst) else { return Same::AsNone };
                let condition = Values::of(query, function, condition).constant(cx, function.type_of(condition));
                match condition.and_then(|condition| cx.as_u64(condition)) {
                    Some(outcome) => Same::As(if outcome != 0 { then } else { other }),
                    None if condition.is_some_and(|condition| cx.is_poison(condition)) => Same::AsAny,
                    None => Self::original(query, function, then).either(&Self::original(query, function, other), cx),
                }
            }
            _ => {
                let call = function.call(inst);
                let Some(callee) = query.program.exact_callee(&call) else { return Same::AsNone };
                match query.get::<Returned>(Position::Result(callee)) {
                    Same::As(param) => match query.program.function(callee).position_of(param) {
                        Position::Param(_, index) if !has_copied_argument(function, inst) => {
                            Same::As(call.args[index as usize])
                        }
                        _ => Same::AsNone,
                    },
                    same => same,
                }
            }
        }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, same: &Same) {
        if let (Same::As(original), Some(inst)) = (*same, position.inst())
            && !manifest.is_dead(position.owner(), inst)
        {
            manifest.replace_after_manifest(position.owner(), inst.into(), original);
        }
    }
}

fn is_candidate(function: &Function<'_>, inst: InstId) -> bool {
    let (body, outlook) = (function.body, Outlook::of(function));
    match body[inst].opcode {
        Opcode::Load => outlook.same[inst].is_some() || outlook.shared_loads.contains(inst),
        Opcode::ICmp | Opcode::FCmp => outlook.same[inst].is_some(),
        Opcode::Phi | Opcode::Select | Opcode::Call | Opcode::Invoke | Opcode::BitCast => body.is_used(inst),
        _ => false,
    }
}

/// A callee that returns a `byval` parameter returns the address of the copy.
fn has_copied_argument(function: &Function<'_>, inst: InstId) -> bool {
    let call = function.call(inst);
    (0..call.args.len()).any(|index| call.has_param_attribute(function.cx, index, AttrKind::ByVal))
}
