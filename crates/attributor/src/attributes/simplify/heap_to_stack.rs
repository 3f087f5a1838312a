//! Small heap blocks that do not outlive their function.

use lapidary_alias::UseCapture;
use lapidary_callsite::clear_tail_markers;
use lapidary_ir::{
    Align, AllocKind, Alloca, Builder, CaptureComponents, Constant, Detail, InstId, Intrinsic, Opcode, Operation,
    Position as Place, Type, Use,
};

use crate::attributes::{Captures, ParamNoFree};
use crate::{AbstractAttribute, Doomed, Function, Manifest, Position, Program, Query, Stage, Start};

/// The largest block that moves, in bytes.
const MAX_SIZE: u64 = 128;
/// How many blocks move in one function, which bounds the growth of its frame.
const MAX_BLOCKS: usize = 16;
/// What programs may expect of any block that an allocator returns.
const HEAP_ALIGN: Align = Align::from_log2(4);

/// The block that a call allocates can live on the stack.
pub struct HeapToStack;

struct Block {
    size: u64,
    align: Align,
    is_zeroed: bool,
}

impl Block {
    fn of(function: &Function<'_>, inst: InstId) -> Option<Self> {
        let (cx, body) = (function.cx, function.body);
        let allocation = body.allocation(cx, inst).filter(|it| it.kind.contains(AllocKind::ALLOC))?;
        let size = allocation.constant_size(cx).filter(|size| (1..=MAX_SIZE).contains(size))?;
        let asked = allocation.align.map_or(Some(1), |align| cx.as_u64(align))?;
        let stated = function.call(inst).result_attributes(cx).map(|set| set.alignment(cx).unwrap_or(1));
        let align = stated
            .into_iter()
            .chain([asked])
            .try_fold(HEAP_ALIGN, |all, one| Some(all.max(Align::from_bytes(one)?)))?;
        let is_plain = allocation.kind.intersects(AllocKind::ZEROED | AllocKind::UNINITIALIZED)
            && align.bytes() <= MAX_SIZE
            && body[inst].ty == Type::pointer(cx.data_layout().alloca_address_space());
        is_plain.then_some(Self { size, align, is_zeroed: allocation.kind.contains(AllocKind::ZEROED) })
    }
}

impl AbstractAttribute for HeapToStack {
    const NAME: &'static str = "heap-to-stack";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let runs_once = |&inst: &InstId| !function.cyclic_blocks().contains(function.body.block_of(inst));
        let calls =
            function.calls.iter().copied().filter(|&inst| Block::of(function, inst).is_some()).filter(runs_once);
        let mut seeds: Vec<_> = calls.take(MAX_BLOCKS).map(|inst| Position::CallResult(function.id, inst)).collect();
        // A `musttail` call runs after the frame is gone.
        if !seeds.is_empty() && function.calls.iter().any(|&inst| function.call(inst).is_must_tail()) {
            seeds.clear();
        }
        seeds
    }

    fn initialize(_: &Program<'_>, _: Position) -> Start<Self> {
        Start::open(Self)
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        let (function, Some(inst)) = (query.program.function(position.owner()), position.inst()) else { return false };
        let captured = Captures::walk(query, function, inst.into(), |query, operand, capture| {
            if frees(function, inst, operand) {
                *capture = UseCapture::NONE;
                return true;
            }
            // An access may rely on more alignment than the allocator states.
            function.body[operand.user].access().is_none_or(|access| access.align <= HEAP_ALIGN)
                && ParamNoFree::of_use(query, function, operand)
        });
        !captured.any().intersects(CaptureComponents::PROVENANCE)
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        let function = manifest.program.function(position.owner());
        let Some(inst) = position.inst().filter(|&inst| !manifest.is_dead(function.id, inst)) else { return };
        let Some(Block { size, align, is_zeroed }) = Block::of(function, inst) else { return };
        manifest.edit_after_manifest(function.id, move |cx, body| {
            let (ty, entry) = (body[inst].ty, Place::Start(body.entry()));
            let detail = Alloca { ty: cx.array_type(Type::I8, size), align, inalloca: false, swift_error: false };
            let alloca = Operation::new(Opcode::Alloca, ty).with_detail(Detail::Alloca(detail));
            let slot = body.insert(entry, alloca, &[cx.int(Type::I32, 1).into()]);
            if is_zeroed {
                let [zero, size] = [cx.int(Type::I8, 0), cx.int(Type::I64, size as i64)];
                let arguments = [slot.into(), zero.into(), size.into(), Constant::FALSE.into()];
                Builder::new(cx, body, Place::Before(inst)).intrinsic(Intrinsic::Memset, &[ty, Type::I64], &arguments);
            }
            body.move_name(inst, slot);
            body.replace_all_uses(inst, slot);
            clear_tail_markers(body);
        });
        let frees = function.body.uses(inst).filter(|&operand| frees(function, inst, operand)).map(|it| it.user);
        for call in frees.chain([inst]) {
            manifest.delete_after_manifest(Doomed::Instruction(function.id, call));
        }
    }
}

/// Whether the user of `operand` frees the very block that `allocation` returns.
fn frees(function: &Function<'_>, allocation: InstId, operand: Use) -> bool {
    let (cx, body) = (function.cx, function.body);
    body.deallocation(cx, operand.user).zip(body.allocation(cx, allocation)).is_some_and(|(free, block)| {
        free.pointer == allocation
            && free.family == block.family
            && !free.family.is_empty()
            && !body.is_used(operand.user)
    })
}
