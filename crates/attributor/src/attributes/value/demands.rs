//! What a function demands of its parameters: whatever breaks it is undefined behaviour on every path.

use std::sync::Arc;

use lapidary_ir::{Align, AttrKind, AttrSet, BlockId, Context, Flags, GlobalId, InstId, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::attributes::{NoUnwind, WillReturn};
use crate::{AbstractAttribute, Function, Lattice, Position, Program, Query, Stage, Start};

/// How many blocks and parameters are looked at.
const MAX_BLOCKS: usize = 256;
const MAX_PARAMS: usize = 32;
/// How many `getelementptr`s may lie between a use and its parameter.
const MAX_STEPS: usize = 8;

/// What is demanded of one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    /// It is neither undef nor poison.
    pub defined: bool,
    /// It is not null.
    pub non_null: bool,
    /// Its alignment.
    pub align: Align,
    /// How many bytes can be read at it.
    pub bytes: u64,
}

impl Demand {
    fn either(self, other: Self) -> Self {
        let (defined, non_null) = (self.defined && other.defined, self.non_null && other.non_null);
        Self { defined, non_null, align: self.align.min(other.align), bytes: self.bytes.min(other.bytes) }
    }

    fn both(self, other: Self) -> Self {
        let (defined, non_null) = (self.defined || other.defined, self.non_null || other.non_null);
        Self { defined, non_null, align: self.align.max(other.align), bytes: self.bytes.max(other.bytes) }
    }
}

/// The demands on the first parameters of a function. `None` demands the impossible: no path is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParamDemands(Option<Arc<[Demand]>>);

impl Lattice for ParamDemands {
    fn best() -> Self {
        Self(None)
    }

    fn worst() -> Self {
        Self(Some(Arc::default()))
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        let (Some(first), Some(second)) = (&self.0, &other.0) else { return Self(self.0.clone().or(other.0.clone())) };
        Self(Some(first.iter().zip(second.iter()).map(|(first, &second)| first.either(second)).collect()))
    }
}

/// What every call of a function demands of its parameters.
///
/// This is kept apart from what callers are found to pass. Otherwise a parameter would be `nonnull` because the
/// argument is, and the argument because the parameter is.
pub struct Demands;

impl Demands {
    /// What `function` is assumed to demand of parameter `index`.
    pub fn of(query: &mut Query<'_>, function: GlobalId, index: u32) -> Demand {
        let demands = query.get::<Self>(Position::Function(function));
        demands.0.and_then(|demands| demands.get(index as usize).copied()).unwrap_or_default()
    }
}

impl AbstractAttribute for Demands {
    const NAME: &'static str = "demands";
    const STAGES: &'static [Stage] = &[];
    type Fact = ParamDemands;

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        if program.function(position.owner()).is_exact { Start::open(Self) } else { Start::nothing() }
    }

    /// Searches depth first. A block demands what it uses, and what all its successors do if it is certain to end.
    fn update(&self, query: &mut Query<'_>, position: Position) -> ParamDemands {
        let function = query.program.function(position.owner());
        let (cx, body) = (function.cx, function.body);
        // `None` while the block is on the path.
        let mut found = FxHashMap::<BlockId, Option<ParamDemands>>::default();
        let (mut path, mut entering) = (Vec::new(), Some(body.entry()));
        loop {
            if let Some(block) = entering.take() {
                let (own, ends) = scan(query, function, block);
                found.insert(block, None);
                let later = if ends { ParamDemands::best() } else { ParamDemands::worst() };
                path.push((block, own, later, body.successors(block)));
            }
            let Some((block, own, later, successors)) = path.last_mut() else { return ParamDemands::worst() };
            let Some(next) = successors.next().filter(|_| *later != ParamDemands::worst()) else {
                let with_later = |later: &Arc<[Demand]>| {
                    own.iter()
                        .enumerate()
                        .map(|(at, own)| own.both(later.get(at).copied().unwrap_or_default()))
                        .collect()
                };
                let (block, all) = (*block, ParamDemands(later.0.as_ref().map(with_later)));
                path.pop();
                let Some((_, _, later, _)) = path.last_mut() else { return all };
                *later = later.either(&all, cx);
                found.insert(block, Some(all));
                continue;
            };
            match found.get(&next) {
                Some(Some(demands)) => *later = later.either(demands, cx),
                // A loop that is certain to end leaves by another edge some time.
                Some(None) if function.dominators().dominates(next, *block) && query.get::<WillReturn>(position) => {}
                None if found.len() < MAX_BLOCKS => entering = Some(next),
                _ => *later = ParamDemands::worst(),
            }
        }
    }
}

/// What the instructions of `block` that are certain to run demand, and whether control is certain to leave it for a
/// successor, if it has any.
fn scan(query: &mut Query<'_>, function: &Function<'_>, block: BlockId) -> (Vec<Demand>, bool) {
    let (cx, body) = (function.cx, function.body);
    let mut demands = vec![Demand::default(); body.params().len().min(MAX_PARAMS)];
    for inst in body.insts(block) {
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            if let Some(way) = Way::to_param(function, operand).filter(|way| way.param < demands.len()) {
                demands[way.param] = demands[way.param].both(way.carry(of_operand(query, function, inst, index)));
            }
        }
        let continues = match body[inst].opcode {
            Opcode::Unreachable => true,
            Opcode::Call | Opcode::Invoke => {
                WillReturn::of_call(query, function, inst) && NoUnwind::of_call(query, function, inst)
            }
            _ => body.always_continues(cx, inst),
        };
        if !continues {
            return (demands, false);
        }
    }
    (demands, true)
}

fn of_operand(query: &mut Query<'_>, function: &Function<'_>, inst: InstId, index: usize) -> Demand {
    let (cx, body) = (function.cx, function.body);
    let (operands, defined) = (body.operands(inst), Demand { defined: true, ..Demand::default() });
    let non_null =
        function.type_of(operands[index]) == Type::PTR && !function.has_attribute(AttrKind::NullPointerIsValid);
    let stated = |sets: &[AttrSet]| {
        let bytes = sets.iter().map(|set| set.dereferenceable(cx)).max().unwrap_or(0);
        let align = sets.iter().filter_map(|set| Align::from_bytes(set.alignment(cx)?)).max().unwrap_or_default();
        let has = |kind| sets.iter().any(|set| set.has(cx, kind));
        // Without `noundef`, the other attributes only make poison.
        let is_strict = (has(AttrKind::NoUndef) || bytes > 0) && !has(AttrKind::ByVal);
        let non_null = has(AttrKind::NonNull) || (bytes > 0 && non_null);
        if is_strict { Demand { defined: true, non_null, align, bytes } } else { Demand::default() }
    };
    match (body[inst].opcode, body[inst].access(), body.call(inst)) {
        (opcode, Some(access), _) if index == usize::from(opcode == Opcode::Store) && !access.volatile => {
            let accessed = if opcode == Opcode::Load {
                body[inst].ty
            } else {
                function.type_of(operands[usize::from(opcode != Opcode::Store)])
            };
            let bytes = cx.store_size(accessed).unwrap_or(0);
            if bytes > 0 { Demand { defined: true, non_null, align: access.align, bytes } } else { Demand::default() }
        }
        (Opcode::CondBr | Opcode::Switch, ..) if index == 0 => defined,
        (Opcode::Ret, ..) => Demand { bytes: 0, ..stated(&[cx[function.id].attributes().result(cx)]) },
        (.., Some(_)) if index + 1 == operands.len() => Demand { non_null, ..defined },
        (.., Some(call)) if index < call.args.len() => {
            let deduced = match query.program.receiving_param(&call, index) {
                // A call that recurs would demand everything for the sole reason that it does.
                Some(Position::Param(callee, at)) if !query.program.are_mutually_recursive(function.id, callee) => {
                    Demands::of(query, callee, at)
                }
                _ => Demand::default(),
            };
            stated(&call.param_attributes(cx, index)).both(deduced)
        }
        _ => Demand::default(),
    }
}

/// How a value derives from a parameter.
struct Way {
    param: usize,
    offset: Option<i64>,
    /// Whether every step is `inbounds`, in an address space where no object lies at null.
    stays_in_object: bool,
}

impl Way {
    fn to_param(function: &Function<'_>, mut value: Value) -> Option<Self> {
        let body = function.body;
        let mut geps = SmallVec::<[InstId; MAX_STEPS]>::new();
        while let Some(gep) =
            body.defined_by(value, Opcode::Gep).filter(|&it| body[it].ty.is_pointer() && geps.len() < MAX_STEPS)
        {
            geps.push(gep);
            value = body.operand(gep, 0);
        }
        let param = body.param_index(value.as_param()?)?;
        let step = |gep| body.gep_offset(function.cx, gep).filter(|it| it.scaled.is_empty()).map(|it| it.constant);
        Some(Self {
            param,
            offset: geps.iter().try_fold(0i64, |sum, &gep| sum.checked_add(step(gep)?)),
            stays_in_object: geps
                .iter()
                .all(|&gep| body[gep].flags.contains(Flags::INBOUNDS) && body[gep].ty == Type::PTR)
                && !function.has_attribute(AttrKind::NullPointerIsValid),
        })
    }

    /// What `demand` on the value demands of the parameter.
    fn carry(&self, demand: Demand) -> Demand {
        let is_tied = self.stays_in_object || self.offset == Some(0);
        let forward = self.offset.and_then(|offset| u64::try_from(offset).ok()).filter(|_| is_tied && demand.bytes > 0);
        Demand {
            defined: demand.defined,
            non_null: demand.non_null && is_tied,
            align: self.offset.map_or(Align::ONE, |offset| demand.align.at_offset(offset as u64)),
            bytes: forward.map_or(0, |offset| offset.saturating_add(demand.bytes)),
        }
    }
}
