//! Which instructions, edges and blocks can run, given that their function does.

use lapidary_ir::{
    AttachmentKind, AttrKind, BlockId, Body, Builder, Constant, Context, GlobalId, InstId, Opcode, Position as Place,
    Use, Value,
};
use smallvec::SmallVec;

use super::undefined::is_undefined;
use super::{ValueSet, Values};
use crate::attributes::{NoReturn, NoUnwind};
use crate::{AbstractAttribute, Doomed, Function, Lattice, Manifest, Position, Program, Query, Stage, Start};

/// How far control gets in a block, and where it goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    /// Zero if the block is dead, and greater the further control gets.
    progress: u32,
    /// The first instruction that does not run.
    stop: Option<InstId>,
    /// A [`bit`] for each label of the terminator that is taken.
    exits: u64,
}

/// The bit of [`Flow::exits`] for operand `index` of `terminator`. Labels far apart share one.
fn bit(body: &Body, terminator: InstId, index: usize) -> u64 {
    1 << (if body[terminator].opcode == Opcode::Switch { index / 2 } else { index } % 64)
}

impl Flow {
    /// Whether `inst`, an instruction of the block, runs.
    pub fn runs(&self, body: &Body, inst: InstId) -> bool {
        self.progress > 0 && self.stop.is_none_or(|stop| body.comes_before(inst, stop))
    }

    /// Whether control goes from the block, `from`, to its successor `to`.
    pub fn goes(&self, body: &Body, from: BlockId, to: BlockId) -> bool {
        let terminator = body.terminator(from).filter(|&it| self.exits != u64::MAX && body.operands(it).len() <= 128);
        terminator.map_or(self.exits != 0, |terminator| self.taken(body, terminator).any(|block| block == to))
    }

    fn taken(self, body: &Body, terminator: InstId) -> impl Iterator<Item = BlockId> {
        let operands = body.operands(terminator).iter().enumerate();
        operands
            .filter(move |&(index, _)| self.exits & bit(body, terminator, index) != 0)
            .filter_map(|it| it.1.as_block())
    }
}

impl Lattice for Flow {
    fn best() -> Self {
        Self { progress: 0, stop: None, exits: 0 }
    }

    fn worst() -> Self {
        Self { progress: u32::MAX, stop: None, exits: u64::MAX }
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        Self { exits: self.exits | other.exits, ..*if self.progress < other.progress { other } else { self } }
    }
}

/// The [`Flow`] of a block.
pub struct Liveness {
    /// Where control may stop: before an instruction, for certain or unless a callee returns.
    stops: SmallVec<[(InstId, Option<GlobalId>); 2]>,
}

impl AbstractAttribute for Liveness {
    const NAME: &'static str = "liveness";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    type Fact = Flow;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.blocks.iter().map(|&block| function.position_of(block)).collect()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let function = program.function(position.owner());
        let (body, mut stops) = (function.body, SmallVec::new());
        for inst in body.insts(block_at(position)) {
            if is_undefined(function, inst) {
                stops.push((inst, None));
                break;
            }
            let Some((call, next)) = body.call(inst).filter(|call| !call.is_must_tail()).zip(body.next_inst(inst))
            else {
                continue;
            };
            if call.has_function_attribute(function.cx, AttrKind::NoReturn) {
                stops.push((next, None));
                break;
            }
            stops.extend(program.exact_callee(&call).map(|callee| (next, Some(callee))));
        }
        Start::open(Self { stops })
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> Flow {
        let (function, block) = (query.program.function(position.owner()), block_at(position));
        let body = function.body;
        // Edges that close a cycle come last: a loop that is entered needs no word from its own blocks.
        let edges =
            |forward| body.uses(block).filter(move |it| function.is_before(body.block_of(it.user), block) == forward);
        let is_taken = |Use { user, index }| {
            let from = body.block_of(user);
            function.reaches(from) && query.get::<Self>(function.position_of(from)).exits & bit(body, user, index) != 0
        };
        if block != body.entry() && !edges(true).chain(edges(false)).any(is_taken) {
            return Flow::best();
        }
        for (&(stop, callee), progress) in self.stops.iter().zip(1..) {
            if callee.is_none_or(|callee| query.get::<NoReturn>(Position::Function(callee))) {
                return Flow { progress, stop: Some(stop), exits: 0 };
            }
        }
        Flow { exits: body.terminator(block).map_or(0, |it| exits(query, function, it)), ..Flow::worst() }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, flow: &Flow) {
        let (function, block) = (manifest.program.function(position.owner()), block_at(position));
        let Some(terminator) = function.body.terminator(block) else { return };
        let is_branch = matches!(function.body[terminator].opcode, Opcode::CondBr | Opcode::Switch);
        match flow.stop {
            _ if flow.progress == 0 => manifest.delete_after_manifest(Doomed::Block(function.id, block)),
            Some(stop) if function.body[stop].opcode == Opcode::Unreachable => {}
            Some(stop) => manifest.unreachable_after_manifest(function.id, stop),
            None if flow.exits == 0 && is_branch => manifest.unreachable_after_manifest(function.id, terminator),
            None if is_branch => prune_branch(manifest, function, terminator, *flow),
            None => prune_invoke(manifest, function, terminator, *flow),
        }
    }
}

fn block_at(position: Position) -> BlockId {
    let block = if let Position::Value(_, value) = position { value.as_block() } else { None };
    block.expect("liveness is a fact about blocks")
}

fn exits(query: &mut Query<'_>, function: &Function<'_>, terminator: InstId) -> u64 {
    let (cx, body) = (function.cx, function.body);
    let (operands, bit) = (body.operands(terminator), |index| bit(body, terminator, index));
    let mut exits = u64::MAX;
    match body[terminator].opcode {
        Opcode::CondBr => {
            let condition = Values::of(query, function, operands[0]);
            if condition == ValueSet::Any {
                return exits;
            }
            for (index, outcome) in [(1, true), (2, false)] {
                if !condition.may_be(cx, Constant::bool(outcome)) {
                    exits &= !bit(index);
                }
            }
            exits = if exits & (bit(1) | bit(2)) == 0 { 0 } else { exits };
        }
        Opcode::Switch => {
            let values = Values::of(query, function, operands[0]);
            if values != ValueSet::Any {
                let cases = (2..operands.len()).step_by(2);
                let taken: Vec<_> =
                    cases.filter(|&at| operands[at].as_constant().is_none_or(|it| values.may_be(cx, it))).collect();
                let covers_all = values.count(cx) == Some(taken.len());
                exits = taken.into_iter().fold(if covers_all { 0 } else { bit(1) }, |exits, at| exits | bit(at + 1));
            }
        }
        Opcode::Invoke => {
            if NoReturn::of_call(query, function, terminator) {
                exits &= !bit(operands.len() - 3);
            }
            if !catches_faults(function) && NoUnwind::of_call(query, function, terminator) {
                exits &= !bit(operands.len() - 2);
            }
        }
        _ => {}
    }
    exits
}

/// Whether the function's handlers also see hardware faults, which `nounwind` does not rule out.
fn catches_faults(function: &Function<'_>) -> bool {
    let cx = function.cx;
    let personality = cx[function.id].as_function().and_then(|it| it.personality?.as_global());
    let name = personality.map_or(&[][..], |personality| cx.name_of(personality));
    matches!(name, b"__C_specific_handler" | b"_except_handler3" | b"_except_handler4")
        || (name == b"__CxxFrameHandler3" && cx.module_flag("eh-asynch").is_some())
}

fn prune_branch(manifest: &mut Manifest<'_>, function: &Function<'_>, branch: InstId, flow: Flow) {
    let mut taken = flow.taken(function.body, branch);
    let first = taken.next();
    if let Some(target) = first.filter(|&first| taken.all(|other| other == first)) {
        return manifest.edit_after_manifest(function.id, move |cx, body| {
            let loop_hints = body.attachments(branch).filter(cx, |kind| kind == AttachmentKind::LOOP);
            let jump = Builder::new(cx, body, Place::Before(branch)).br(target);
            body.set_attachments(jump, loop_hints);
            body.erase(cx, branch);
        });
    }
    let is_kept = move |body: &Body, index: usize| index < 2 || flow.exits & bit(body, branch, index) != 0;
    let kept: Vec<_> = (0..function.body.operands(branch).len()).map(|index| is_kept(function.body, index)).collect();
    if kept.contains(&false) {
        manifest.edit_after_manifest(function.id, move |cx, body| {
            body.retain_operands(branch, |index| kept[index]);
            body.set_attachments(branch, body.attachments(branch).without(cx, AttachmentKind::PROF));
        });
    }
}

/// Turns an `invoke` that never unwinds into a `call`.
fn prune_invoke(manifest: &mut Manifest<'_>, function: &Function<'_>, invoke: InstId, flow: Flow) {
    let count = function.body.operands(invoke).len();
    if function.body[invoke].opcode != Opcode::Invoke || flow.exits & bit(function.body, invoke, count - 2) != 0 {
        return;
    }
    manifest.edit_after_manifest(function.id, move |cx, body| {
        // Another edit may have got there first.
        let normal = body.operands(invoke).get(count - 3).copied();
        let Some(normal) = normal.and_then(Value::as_block) else { return };
        body.retain_operands(invoke, |index| index + 3 != count && index + 2 != count);
        body.operation_mut(invoke).opcode = Opcode::Call;
        body.set_attachments(invoke, body.attachments(invoke).without(cx, AttachmentKind::PROF));
        Builder::new(cx, body, Place::After(invoke)).br(normal);
    });
}
