//! Constants and small sets of them, across calls, results and private memory.

use lapidary_ir::{AttrKind, Constant, Flags, InstId, MemoryEffects, MemoryKind, Opcode, Type, Value};
use lapidary_value_facts::{ConstantRange, Facts, fold, propagates_poison};
use smallvec::SmallVec;

use super::{Copies, Outlook, ValueSet, loads};
use crate::attributes::Same;
use crate::{AbstractAttribute, Function, Lattice, Manifest, Position, Program, Query, Stage, Start};

/// How many combinations of operands are folded for one instruction.
const MAX_COMBINATIONS: usize = 16;

/// What a parameter, result or instruction may be.
pub struct Values;

impl Values {
    /// What `value` is assumed to be.
    pub fn of(query: &mut Query<'_>, function: &Function<'_>, value: Value) -> ValueSet {
        let outlook = Outlook::of(function);
        let value = outlook.resolve(value);
        match (value.as_constant(), value.as_inst()) {
            (Some(constant), _) => ValueSet::single(function.cx, constant),
            (_, Some(inst)) if !outlook.promising.contains(inst) => ValueSet::Any,
            _ if value.is_local() => query.get::<Self>(function.position_of(value)),
            _ => ValueSet::Any,
        }
    }

    /// [`Values::of`], narrowed by the conditions under which `at` runs.
    fn at(query: &mut Query<'_>, function: &Function<'_>, value: Value, at: InstId) -> ValueSet {
        match Self::of(query, function, value) {
            ValueSet::Any if function.type_of(value).is_integer() => {
                ValueSet::within(function.cx, function.facts_at(at).range(value, false))
            }
            set => set,
        }
    }
}

impl AbstractAttribute for Values {
    const NAME: &'static str = "values";
    const STAGES: &'static [Stage] = &[Stage::Simplify];
    const NEEDS_MANIFEST: bool = true;
    type Fact = ValueSet;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let mut seeds = function.params_if_exact(|_| function.has_known_callers);
        // An offset from a parameter is seldom constant, and costs nothing where it is.
        let is_offset =
            |inst: InstId| function.body[inst].opcode == Opcode::Gep && function.body.operand(inst, 0).is_local();
        let insts = Outlook::of(function).promising.iter().filter(|&inst| !is_offset(inst));
        seeds.extend(insts.map(|inst| function.position_of(inst)));
        seeds
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let (cx, function) = (program.cx, program.function(position.owner()));
        let Some(inst) = position.inst() else {
            let is_open = !matches!(position, Position::Param(..)) || function.has_known_callers;
            return if is_open && cx.is_sized(program.type_at(position)) {
                Start::open(Self)
            } else {
                Start::nothing()
            };
        };
        match function.body[inst].opcode {
            Opcode::Call | Opcode::Invoke if function.body[inst].ty.is_integer() => {
                Start::Open(Self, ValueSet::within(cx, Facts::new(cx, function.body).range(inst.into(), false)))
            }
            _ => Start::open(Self),
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> ValueSet {
        let (program, function) = (query.program, query.program.function(position.owner()));
        let mut all = ValueSet::best();
        let mut add = |set: ValueSet| {
            all = all.either(&set, program.cx);
            all != ValueSet::Any
        };
        let is_complete = match position {
            Position::Param(_, index) => program.call_sites(function.id).all(|site| {
                let caller = program.function(site.caller);
                // Only its own dead calls are left out. Waiting on every caller would tie all functions into one
                // cycle, and the next round finds their dead calls gone.
                if !caller.reaches(caller.body.block_of(site.inst))
                    || (caller.id == function.id && query.is_dead(caller.id, site.inst))
                {
                    return true;
                }
                // What a broker says of memory would not cover a global that its callback came to name directly.
                let may_pass = site.callback.is_none()
                    || caller.call(site.inst).memory_effects(program.cx) == MemoryEffects::UNKNOWN;
                let argument = program.argument(&site, function.id, index).filter(|_| may_pass);
                argument.is_some_and(|(_, value)| add(Self::at(query, caller, value, site.inst)))
            }),
            Position::Result(_) => {
                query.all_returned_values(function.id, |query, value, ret| add(Self::at(query, function, value, ret)))
            }
            _ => return position.inst().map_or(ValueSet::Any, |inst| of_instruction(query, function, inst)),
        };
        if is_complete { all } else { ValueSet::Any }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, set: &ValueSet) {
        let (program, function) = (manifest.program, manifest.program.function(position.owner()));
        let Some(constant) = set.constant(program.cx, program.type_at(position)) else { return };
        if matches!(position, Position::Result(_))
            || position.inst().is_some_and(|it| manifest.is_dead(function.id, it))
        {
            return;
        }
        manifest.replace_after_manifest(function.id, function.value_at(position), constant.into());
        let ty = program.cx.scalar_type(program.type_at(position));
        let may_be_address = !ty.is_integer() && !ty.is_float() && !program.cx.is_zero(constant);
        if matches!(position, Position::Param(..)) && may_be_address && !program.cx.is_undef_or_poison(constant) {
            widen_memory(manifest, function);
        }
    }
}

/// What `function` did through a parameter, it now does to a global by name.
fn widen_memory(manifest: &mut Manifest<'_>, function: &Function<'_>) {
    let program = manifest.program;
    let calls = program.index.callers(function.id).map(|site| Position::Call(site.caller, site.inst));
    for position in calls.chain([Position::Function(function.id)]) {
        let old = program.attributes(position).memory(program.cx);
        let through = |kind| MemoryEffects::only(kind, old.get(MemoryKind::Argument));
        match old | through(MemoryKind::Other) | through(MemoryKind::Errno) {
            MemoryEffects::UNKNOWN => manifest.remove_attribute(position, AttrKind::Memory),
            new => manifest.add_attribute(position, new),
        }
    }
}

fn of_instruction(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> ValueSet {
    let (cx, body) = (function.cx, function.body);
    let (operands, mut all) = (body.operands(inst), ValueSet::best());
    match body[inst].opcode {
        Opcode::Phi => {
            for (value, from) in body.incoming(inst) {
                if all != ValueSet::Any && !query.is_edge_dead(function.id, from, body.block_of(inst)) {
                    all = all.either(&Values::of(query, function, value), cx);
                }
            }
            all
        }
        Opcode::Select if function.type_of(operands[0]) == Type::I1 => {
            let condition = Values::of(query, function, operands[0]);
            let is_undef = matches!(&condition, ValueSet::Constants { members, undef: true } if members.is_empty());
            for (arm, outcome) in [(1, true), (2, false)] {
                if condition.may_be(cx, Constant::bool(outcome)) || (is_undef && outcome) {
                    all = all.either(&Values::of(query, function, operands[arm]), cx);
                }
            }
            all
        }
        // It may turn poison into anything, so a set says nothing. One constant that replaces it is a choice.
        Opcode::Freeze => match Values::of(query, function, operands[0]) {
            ValueSet::Constants { members, .. } if members.len() == 1 && cx.as_int(members[0]).is_some() => {
                ValueSet::single(cx, members[0])
            }
            _ => ValueSet::Any,
        },
        Opcode::Load => match query.get::<Copies>(function.position_of(inst)) {
            Same::As(original) => Values::of(query, function, original),
            _ => loads::values(query, function, inst),
        },
        Opcode::Call | Opcode::Invoke if body.intrinsic(cx, inst).is_none() => {
            if let Same::As(original) = query.get::<Copies>(function.position_of(inst)) {
                return Values::of(query, function, original);
            }
            let callee = query.program.exact_callee(&function.call(inst));
            callee.map_or(ValueSet::Any, |callee| query.get::<Values>(Position::Result(callee)))
        }
        _ => computed(query, function, inst),
    }
}

/// The results of an operation on the values of its operands.
fn computed(query: &mut Query<'_>, function: &Function<'_>, inst: InstId) -> ValueSet {
    let (cx, body) = (function.cx, function.body);
    let (operands, mut sets) = (body.operands(inst), SmallVec::<[ValueSet; 3]>::new());
    let has_ranges = function.type_of(operands[0]).is_integer() && body[inst].ty.is_integer();
    for &operand in operands {
        match Values::of(query, function, operand) {
            ValueSet::Any if !has_ranges => return ValueSet::Any,
            set => sets.push(set),
        }
    }
    if sets.contains(&ValueSet::best()) {
        // An operand is poison, or not yet known to be anything. Not every operation passes poison on.
        let propagates =
            |(index, set): (usize, &ValueSet)| *set == ValueSet::best() && propagates_poison(cx, body, inst, index);
        if sets.iter().enumerate().any(propagates) {
            return ValueSet::best();
        }
    }
    folded(function, inst, &sets)
        .or_else(|| has_ranges.then(|| ranged(function, inst, &sets)).flatten())
        .unwrap_or(ValueSet::Any)
}

fn folded(function: &Function<'_>, inst: InstId, sets: &[ValueSet]) -> Option<ValueSet> {
    let (cx, body) = (function.cx, function.body);
    let choices = |(set, &operand): (&ValueSet, &Value)| {
        let ty = function.type_of(operand);
        set.choices(cx, ty)
            .map(|choices| if choices.is_empty() { SmallVec::from_slice(&[cx.poison(ty)]) } else { choices })
    };
    let choices: SmallVec<[_; 3]> = sets.iter().zip(body.operands(inst)).map(choices).collect::<Option<_>>()?;
    let count = choices.iter().try_fold(1, |count, it| Some(count * it.len()).filter(|&it| it <= MAX_COMBINATIONS))?;
    (0..count).try_fold(ValueSet::best(), |all, mut number| {
        let mut pick = |choices: &[Constant]| {
            let choice = choices[number % choices.len()];
            number /= choices.len();
            choice
        };
        let operands: SmallVec<[_; 4]> = choices.iter().map(|choices| pick(choices)).collect();
        Some(all.either(&ValueSet::single(cx, fold::with_operands(cx, body, inst, &operands)?), cx))
    })
}

fn ranged(function: &Function<'_>, inst: InstId, sets: &[ValueSet]) -> Option<ValueSet> {
    let (cx, operation) = (function.cx, &function.body[inst]);
    let width = function.type_of(function.body.operand(inst, 0)).int_width()?;
    let range = |index: usize| sets[index].range(cx).unwrap_or_else(|| ConstantRange::full(width));
    let result = match operation.opcode {
        Opcode::ZExt | Opcode::Trunc => range(0).zext_or_trunc(operation.ty.int_width()?),
        Opcode::SExt => range(0).sext_or_trunc(operation.ty.int_width()?),
        _ if sets.iter().all(|set| *set == ValueSet::Any) => return None,
        Opcode::ICmp => {
            return Some(ValueSet::single(
                cx,
                Constant::bool(range(0).compare(operation.int_predicate()?, &range(1))?),
            ));
        }
        // Without flags: a range that only they narrow says little, and keeps changing in loops.
        opcode if opcode.is_int_binary() => range(0).binary(opcode, Flags::empty(), &range(1)),
        _ => return None,
    };
    Some(ValueSet::within(cx, result))
}
