//! `memory(...)`

use lapidary_alias::{is_identified_object, is_null_valid, is_volatile_call, underlying_objects};
use lapidary_ir::{AttrKind, AttrSet, Detail, InstId, MemoryEffects, MemoryKind, ModRef, Opcode, Value};
use smallvec::SmallVec;

use super::has_opaque_bundle;
use crate::attributes::ParamAccess;
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

const ARGUMENTS: MemoryEffects = MemoryEffects::only(MemoryKind::Argument, ModRef::ReadWrite);
const HIDDEN: MemoryEffects = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::ReadWrite);
const OTHER: MemoryEffects = MemoryEffects::only(MemoryKind::Other, ModRef::ReadWrite);
const ELSEWHERE: MemoryEffects = OTHER.with(MemoryKind::Errno, ModRef::ReadWrite);

/// What the function may do to each kind of memory that its callers can see.
pub struct Memory {
    /// The effects of all but calls.
    own: MemoryEffects,
    /// Each call, with the kinds of memory that each of its arguments may point at.
    calls: Vec<(InstId, Pointers)>,
}

type Pointers = SmallVec<[(u32, MemoryEffects); 2]>;

impl Memory {
    /// What the call `inst` is assumed to do, in terms of its own arguments.
    pub fn of_call(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> MemoryEffects {
        let (cx, call) = (function.cx, function.call(inst));
        let stated = call.memory_effects(cx);
        if is_volatile_call(cx, &call) {
            return stated | HIDDEN;
        }
        if has_opaque_bundle(query.program, &call) {
            return stated;
        }
        match query.program.exact_callee(&call) {
            Some(callee) => stated & query.get::<Self>(Position::Function(callee)),
            None => function.body.library_function(cx, inst).map_or(stated, |known| stated & known.memory()),
        }
    }
}

impl AbstractAttribute for Memory {
    const NAME: &'static str = "memory";
    type Fact = MemoryEffects;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let (cx, function) = (program.cx, program.function(position.owner()));
        let known = program.attributes(position).memory(cx);
        if !function.is_exact {
            return Start::Settled(known);
        }
        let consumes = |set: &AttrSet| set.has_any(cx, &[AttrKind::InAlloca, AttrKind::Preallocated]);
        let consumes_arguments = cx[function.id].attributes().params(cx).iter().any(consumes);
        let mut own = if consumes_arguments { ARGUMENTS } else { MemoryEffects::NONE };
        function
            .insts()
            .filter(|&it| !function.body[it].opcode.is_call())
            .for_each(|it| own |= effects_of(function, it));
        let pointers = |inst| {
            let arguments = function.call(inst).args.iter().zip(0..);
            let pointers = arguments.filter(|&(&it, _)| cx.scalar_type(function.type_of(it)).is_pointer());
            pointers
                .map(|(&it, index)| (index, kinds_at(function, it)))
                .filter(|it| it.1 != MemoryEffects::NONE)
                .collect()
        };
        Start::Open(Self { own, calls: function.calls.iter().map(|&inst| (inst, pointers(inst))).collect() }, known)
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> MemoryEffects {
        let (function, mut all) = (query.program.function(position.owner()), self.own);
        for (inst, pointers) in &self.calls {
            if all == MemoryEffects::UNKNOWN {
                break;
            }
            let of_call = Self::of_call(query, function, *inst);
            // What is other memory to the callee may be what an argument of this function points at.
            let mut effects = of_call.with(MemoryKind::Argument, of_call.get(MemoryKind::Other));
            for &(index, kinds) in pointers {
                if (all | effects) & kinds != kinds {
                    effects |=
                        kinds & MemoryEffects::all(ParamAccess::of_argument(query, function, *inst, index as usize));
                }
            }
            if all | effects != all && !query.is_dead(function.id, *inst) {
                all |= effects;
            }
        }
        all
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, effects: &MemoryEffects) {
        manifest.add_attribute(position, *effects);
        if !effects.get(MemoryKind::Argument).writes() {
            for param in manifest.program.function(position.owner()).params_if_exact(|ty| ty.is_pointer()) {
                manifest.remove_attribute(param, AttrKind::Writable);
            }
        }
    }
}

fn effects_of(function: &Function<'_>, inst: InstId) -> MemoryEffects {
    let (cx, body) = (function.cx, function.body);
    let access = MemoryEffects::all(ModRef::new(body.may_read_memory(cx, inst), body.may_write_memory(cx, inst)));
    let Some(address) = body.address(inst) else { return access };
    // An ordered access publishes, or takes in, the writes to all other memory.
    let is_ordered = body[inst].access().and_then(|it| it.ordering).is_some_and(|ordering| ordering.synchronizes())
        || matches!(body[inst].detail, Detail::CmpXchg { failure, .. } if failure.synchronizes());
    if is_ordered || body[inst].opcode == Opcode::VaArg {
        return MemoryEffects::UNKNOWN;
    }
    let is_volatile = body[inst].access().is_some_and(|it| it.volatile);
    access & kinds_at(function, address) | if is_volatile { HIDDEN } else { MemoryEffects::NONE }
}

/// Any access to the kinds of memory that `pointer` may point at.
fn kinds_at(function: &Function<'_>, pointer: Value) -> MemoryEffects {
    let (cx, body) = (function.cx, function.body);
    let kinds = |object: Value| match object.as_global().and_then(|global| Some((global, cx[global].as_variable()?))) {
        Some((_, variable)) if variable.constant => MemoryEffects::NONE,
        Some((global, _)) if cx[global].linkage.is_local() && cx.name_of(global) != b"errno" => OTHER,
        _ if body.defined_by(object, Opcode::Alloca).is_some() || cx.is_undef_or_poison(object) => MemoryEffects::NONE,
        _ if cx.is_zero(object) && object == pointer && !is_null_valid(cx, body, object) => MemoryEffects::NONE,
        _ if object.as_param().is_some() => ARGUMENTS,
        _ if is_identified_object(cx, body, object) => ELSEWHERE,
        _ => ARGUMENTS | ELSEWHERE,
    };
    underlying_objects(cx, body, pointer).into_iter().map(kinds).fold(MemoryEffects::NONE, |all, one| all | one)
}
