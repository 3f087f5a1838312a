//! Writes to private memory that nothing reads.

use lapidary_alias::underlying_object;
use lapidary_ir::{Intrinsic, Opcode};

use super::{Access, Accessed, Accesses, Copies, DeadCall, Values};
use crate::attributes::Same;
use crate::{AbstractAttribute, Doomed, Function, Manifest, Position, Program, Query, Stage, Start};

/// Deletes the writes to an object that no remaining read overlaps. Its fact is the object's [`Accesses`].
pub struct DeadStores;

impl AbstractAttribute for DeadStores {
    const NAME: &'static str = "dead-stores";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    type Fact = Accessed;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let body = function.body;
        let objects = function.insts().filter_map(|inst| match body[inst].opcode {
            Opcode::Store => {
                Some(underlying_object(function.cx, body, body.operand(inst, 1))).filter(|it| it.is_constant())
            }
            Opcode::Alloca | Opcode::Call | Opcode::Invoke => Some(inst.into()),
            _ => None,
        });
        objects.filter_map(|object| Accesses::object(function, object)).collect()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let local = position.inst().and_then(|inst| Accesses::if_local(program.function(position.owner()), inst));
        local.map_or(Start::open(Self), |lists| Start::Settled(Accessed(lists.map(Into::into))))
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> Accessed {
        query.get::<Accesses>(position)
    }

    fn manifest(manifest: &mut Manifest<'_>, _: Position, accessed: &Accessed) {
        let Some(lists) = accessed.0.as_ref().filter(|lists| !lists.writes.is_empty()) else { return };
        let reads: Vec<_> = lists.reads.iter().filter(|read| remains(manifest, read)).collect();
        for write in lists.writes.iter().filter(|write| write.is_direct) {
            let function = manifest.program.function(write.function);
            let only_writes = function.body[write.inst].opcode == Opcode::Store
                || matches!(
                    function.body.intrinsic(function.cx, write.inst),
                    Some(Intrinsic::Memset | Intrinsic::Memcpy | Intrinsic::Memmove)
                );
            if only_writes && !function.is_frozen && !reads.iter().any(|read| read.overlaps(write.offset, write.size)) {
                manifest.delete_after_manifest(Doomed::Instruction(write.function, write.inst));
            }
        }
    }
}

/// Whether anything will still use what `read` finds once this stage is over.
fn remains(manifest: &Manifest<'_>, read: &Access) -> bool {
    let function = manifest.program.function(read.function);
    let (load, position) = (&function.body[read.inst], function.position_of(read.inst));
    let is_replaced = || {
        !function.body.is_used(read.inst)
            || matches!(manifest.settled::<Copies>(position), Same::As(_))
            || manifest.settled::<Values>(position).constant(function.cx, load.ty).is_some()
    };
    // A load that stays, even unused, may promise that what it finds is defined.
    let is_swept = manifest.settled::<DeadCall>(Position::Function(function.id));
    let goes = load.opcode == Opcode::Load && is_swept && is_replaced();
    !goes && !manifest.is_dead(read.function, read.inst)
}
