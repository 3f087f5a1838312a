//! The shape that properties of values share: they flow from arguments to parameters, and from `ret`s to calls.

use lapidary_ir::{AttrKind, AttrSet, Attribute, BlockId, Context, GlobalId, InstId, Opcode, Type, Value};

use super::{Demand, Demands};
use crate::{AbstractAttribute, Function, Lattice, Manifest, Position, Program, Query, Site, Start};

/// A property of values that holds of a parameter, result, phi or select if it holds of all that flows in.
pub trait ValueProperty: Send + Sync + 'static {
    /// The name in allow-lists.
    const NAME: &'static str;

    /// What is deduced.
    type Fact: Lattice;

    /// Whether values of `ty` can have it.
    fn applies_to(cx: &Context, ty: Type) -> bool;

    /// What `attributes` say.
    fn stated(cx: &Context, attributes: AttrSet) -> Self::Fact;

    /// What `function` alone says of `value` when `at` runs.
    fn local(function: &Function<'_>, value: Value, at: InstId) -> Self::Fact;

    /// What follows for the parameter `param` from its other attributes.
    fn implied(_function: &Function<'_>, _param: Value) -> Self::Fact {
        Self::Fact::worst()
    }

    /// The attribute that says `fact`.
    fn attribute(fact: &Self::Fact) -> Option<Attribute>;

    /// How many leading operands of `inst`, which is no phi, select or call, the property flows in from.
    fn inputs(_function: &Function<'_>, _inst: InstId) -> usize {
        0
    }

    /// What holds of the result of `inst`, given what holds of all that flows in.
    fn transfer(_query: &mut Query<'_>, _function: &Function<'_>, _inst: InstId, fact: Self::Fact) -> Self::Fact {
        fact
    }

    /// Whether the property may be deduced for `position`, a parameter or a result, at all.
    fn admits(_program: &Program<'_>, _position: Position) -> bool {
        true
    }

    /// Whether the property survives as `value` enters `position`, a parameter at `site` or a result.
    fn crosses(_program: &Program<'_>, _position: Position, _site: Option<&Site>, _value: Value) -> bool {
        true
    }

    /// What follows for a parameter of `function` from what its uses demand.
    fn demanded(_query: &mut Query<'_>, _function: &Function<'_>, _demand: Demand) -> Self::Fact {
        Self::Fact::worst()
    }
}

/// The abstract attribute that deduces the property `P`.
pub struct Flowing<P: ValueProperty> {
    /// All that flows in, unless some of it is out of sight.
    inputs: Option<Vec<Input<P::Fact>>>,
}

struct Input<F> {
    /// Where the value flows in. It counts only if that is alive.
    function: GlobalId,
    at: InstId,
    /// For a phi, its block.
    toward: Option<BlockId>,
    /// What is known of it there.
    local: F,
    /// Where more may be deduced.
    source: Option<Position>,
}

impl<P: ValueProperty> Flowing<P> {
    /// What is assumed of `value` when `at` runs.
    pub fn of(query: &mut Query<'_>, function: &Function<'_>, value: Value, at: InstId) -> P::Fact {
        Self::evaluate(query, &Self::input(query.program, function, value, at))
    }

    fn evaluate(query: &mut Query<'_>, input: &Input<P::Fact>) -> P::Fact {
        match input.source {
            Some(source) => query.get::<Self>(source).both(&input.local, query.program.cx),
            None => input.local.clone(),
        }
    }

    fn input(program: &Program<'_>, function: &Function<'_>, value: Value, at: InstId) -> Input<P::Fact> {
        let local = P::local(function, value, at);
        let has_inputs = |inst| match function.body.call(inst) {
            Some(call) => program.exact_callee(&call).is_some(),
            None => matches!(function.body[inst].opcode, Opcode::Phi | Opcode::Select) || P::inputs(function, inst) > 0,
        };
        let is_deducible = local != P::Fact::best() && value.is_local() && value.as_inst().is_none_or(has_inputs);
        Input {
            function: function.id,
            at,
            toward: None,
            local,
            source: is_deducible.then(|| function.position_of(value)),
        }
    }

    fn inputs(program: &Program<'_>, position: Position) -> Option<Vec<Input<P::Fact>>> {
        let (cx, function) = (program.cx, program.function(position.owner()));
        let body = function.body;
        let useful = |input: Input<_>| (input.source.is_some() || input.local != P::Fact::worst()).then_some(input);
        let at_use = |value, at| useful(Self::input(program, function, value, at));
        let inst = match position {
            Position::Param(_, index) if function.has_known_callers => {
                let sites = program.call_sites(function.id).map(|site| (program.function(site.caller), site));
                let sites = sites.filter(|(caller, site)| caller.reaches(caller.body.block_of(site.inst)));
                let of_site = |(caller, site): (&Function<'_>, Site)| {
                    let (at, value) = program.argument(&site, function.id, index)?;
                    let mut input = Self::input(program, caller, value, site.inst);
                    input.local =
                        input.local.both(&P::stated(cx, caller.call(site.inst).info.attributes.param(cx, at)), cx);
                    useful(input).filter(|_| P::crosses(program, position, Some(&site), value))
                };
                return sites.map(of_site).collect();
            }
            Position::Result(_) if function.is_exact => {
                let crosses = |&value: &Value| P::crosses(program, position, None, value);
                return function
                    .returns
                    .iter()
                    .map(|&ret| at_use(Some(body.operand(ret, 0)).filter(crosses)?, ret))
                    .collect();
            }
            _ => position.inst()?,
        };
        match body[inst].opcode {
            Opcode::Phi => {
                let entries = body.incoming(inst).filter(|&(_, from)| function.reaches(from));
                let toward = Some(body.block_of(inst));
                entries.map(|(value, from)| Some(Input { toward, ..at_use(value, body.terminator(from)?)? })).collect()
            }
            Opcode::Select => body.operands(inst)[1..].iter().map(|&arm| at_use(arm, inst)).collect(),
            opcode if opcode.is_call() => {
                let source = Some(Position::Result(program.exact_callee(&function.call(inst))?));
                Some(vec![Input { function: function.id, at: inst, toward: None, local: P::Fact::worst(), source }])
            }
            _ => body.operands(inst)[..P::inputs(function, inst)].iter().map(|&it| at_use(it, inst)).collect(),
        }
    }

    fn of_inputs(&self, query: &mut Query<'_>, position: Position) -> P::Fact {
        let Some(inputs) = &self.inputs else { return P::Fact::worst() };
        let mut all = P::Fact::best();
        for input in inputs {
            let weaker = all.either(&Self::evaluate(query, input), query.program.cx);
            let is_dead = |query: &mut Query<'_>| match input.toward {
                Some(to) => query.is_edge_dead(
                    input.function,
                    query.program.function(input.function).body.block_of(input.at),
                    to,
                ),
                None => !matches!(position, Position::Value(..)) && query.is_dead(input.function, input.at),
            };
            if weaker != all && !is_dead(query) {
                all = weaker;
            }
            if all == P::Fact::worst() {
                break;
            }
        }
        all
    }
}

impl<P: ValueProperty> AbstractAttribute for Flowing<P> {
    const NAME: &'static str = P::NAME;
    type Fact = P::Fact;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let mut seeds = function.params_if_exact(|ty| P::applies_to(function.cx, ty));
        let has_result = function.is_exact && P::applies_to(function.cx, function.result_type());
        seeds.extend(has_result.then_some(Position::Result(function.id)));
        seeds
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let (cx, function, attributes) = (program.cx, program.function(position.owner()), program.attributes(position));
        if !P::applies_to(cx, program.type_at(position)) {
            return Start::nothing();
        }
        let mut known = P::stated(cx, attributes);
        if let Position::Param(_, index) = position {
            known = known.both(&P::implied(function, function.param(index)), cx);
            // `align` on such a parameter is a part of the calling convention.
            if function.is_passed_specially(index) || attributes.has(cx, AttrKind::ByRef) {
                return Start::Settled(known);
            }
        }
        if known == P::Fact::best() || (position.inst().is_none() && !P::admits(program, position)) {
            return Start::Settled(known);
        }
        match Self::inputs(program, position) {
            None if !matches!(position, Position::Param(..)) => Start::Settled(known),
            inputs => Start::Open(Self { inputs }, known),
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> P::Fact {
        let function = query.program.function(position.owner());
        let fact = self.of_inputs(query, position);
        match (position, position.inst()) {
            (Position::Param(_, index), _) if fact != P::Fact::best() => {
                let demand = Demands::of(query, function.id, index);
                fact.both(&P::demanded(query, function, demand), function.cx)
            }
            (_, Some(inst)) if fact != P::Fact::worst() => P::transfer(query, function, inst, fact),
            _ => fact,
        }
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, fact: &P::Fact) {
        if let Some(attribute) = P::attribute(fact) {
            manifest.add_attribute(position, attribute);
        }
    }
}
