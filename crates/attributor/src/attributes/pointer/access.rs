//! `readnone`, `readonly` and `writeonly`

use lapidary_ir::{AttrKind, AttrSet, CaptureComponents, Context, InstId, MemoryKind, ModRef, Opcode, Type, Use};

use super::Captures;
use crate::attributes::Memory;
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// What the function may do through a parameter.
pub struct ParamAccess;

impl ParamAccess {
    /// What the call `inst` is assumed to do through its argument `index`.
    pub fn of_argument(query: &mut Query<'_>, function: &Function<'_>, inst: InstId, index: usize) -> ModRef {
        let (cx, call) = (function.cx, function.call(inst));
        if call.has_param_attribute(cx, index, AttrKind::ByVal) {
            return ModRef::Read;
        }
        let [at_call, of_callee] = call.param_attributes(cx, index).map(|set| stated(cx, set));
        let access = at_call & of_callee & Memory::of_call(query, function, inst).get(MemoryKind::Argument);
        match query.program.receiving_param(&call, index) {
            _ if access.is_none() => access,
            Some(param) if function.type_of(call.args[index]).is_pointer() => access & query.get::<Self>(param),
            _ => function.body.library_function(cx, inst).map_or(access, |known| access & known.argument_access(index)),
        }
    }

    fn of_use(query: &mut Query<'_>, function: &Function<'_>, Use { user, index }: Use) -> ModRef {
        let body = function.body;
        match (body[user].opcode, body.call(user)) {
            (_, Some(call)) if index < call.args.len() => Self::of_argument(query, function, user, index),
            (_, Some(_)) if index + 1 == body.operands(user).len() => ModRef::Read,
            (_, Some(call)) => call.memory_effects(function.cx).without(MemoryKind::Inaccessible).any(),
            _ if body[user].access().is_some_and(|access| access.volatile) => ModRef::ReadWrite,
            (Opcode::Load, _) => ModRef::Read,
            (Opcode::Store, _) => ModRef::Write,
            (Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg, _) => ModRef::ReadWrite,
            _ => ModRef::None,
        }
    }
}

impl AbstractAttribute for ParamAccess {
    const NAME: &'static str = "access";
    type Fact = ModRef;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.params_if_exact(Type::is_pointer)
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let attributes = program.attributes(position);
        let known = stated(program.cx, attributes);
        let is_consumed = attributes.has_any(program.cx, &[AttrKind::InAlloca, AttrKind::Preallocated]);
        if is_consumed { Start::Settled(known) } else { Start::Open(Self, known) }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> ModRef {
        let function = query.program.function(position.owner());
        let mut access = ModRef::None;
        let captured = Captures::walk(query, function, function.value_at(position), |query, operand, _| {
            let of_use = Self::of_use(query, function, operand);
            if access | of_use != access && !query.is_dead(function.id, operand.user) {
                access |= of_use;
            }
            access != ModRef::ReadWrite
        });
        // A copy that escapes may come back from anywhere.
        let [reads, writes] = [CaptureComponents::READ_PROVENANCE, CaptureComponents::PROVENANCE];
        access |= ModRef::new(captured.other.contains(reads), captured.other.contains(writes));
        access & query.get::<Memory>(Position::Function(function.id)).get(MemoryKind::Argument)
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, access: &ModRef) {
        let kinds = [
            (ModRef::None, AttrKind::ReadNone),
            (ModRef::Read, AttrKind::ReadOnly),
            (ModRef::Write, AttrKind::WriteOnly),
        ];
        for (meaning, kind) in kinds {
            if meaning == *access {
                manifest.add_attribute(position, kind)
            } else {
                manifest.remove_attribute(position, kind)
            }
        }
        if !access.writes() {
            manifest.remove_attribute(position, AttrKind::Writable);
        }
    }
}

fn stated(cx: &Context, attributes: AttrSet) -> ModRef {
    let lacks = |kind| !attributes.has_any(cx, &[kind, AttrKind::ReadNone]);
    ModRef::new(lacks(AttrKind::WriteOnly), lacks(AttrKind::ReadOnly))
}
