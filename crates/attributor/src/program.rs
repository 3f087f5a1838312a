//! The module as a stage sees it: read-only, with a summary of each function made in parallel.

use std::sync::OnceLock;

use lapidary_callsite::{CallGraph, CallIndex, Callback, ReferenceKind, strongly_connected_components};
use lapidary_dominators::DominatorTree;
use lapidary_ir::{
    AttrKind, AttrList, AttrSet, BlockId, Body, Call, Context, GlobalId, IdMap, IdSet, InstId, Module, Opcode, Type,
    Value, parallel,
};
use lapidary_value_facts::{Conditions, Facts};

use crate::Position;
use crate::attributes::Outlook;

/// Attributes under which a pointer stands for the object that it points at, or for a register.
const PASSED_SPECIALLY: &[AttrKind] =
    &[AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError];

/// A module that cannot change while attributes refer to it.
pub struct Program<'a> {
    /// The module.
    pub module: &'a Module,
    /// Its context.
    pub cx: &'a Context,
    /// Who refers to whom.
    pub index: &'a CallIndex,
    functions: Vec<Option<Function<'a>>>,
    graph: CallGraph,
    components: OnceLock<IdMap<GlobalId, usize>>,
    pub(crate) may_recurse: OnceLock<IdSet<GlobalId>>,
}

/// A defined function. Its lists leave out blocks that no path from the entry leads to.
pub struct Function<'a> {
    /// The function.
    pub id: GlobalId,
    /// The module's context.
    pub cx: &'a Context,
    /// Its body.
    pub body: &'a Body,
    /// The blocks, in reverse postorder.
    pub blocks: Vec<BlockId>,
    /// The calls.
    pub calls: Vec<InstId>,
    /// The `ret` instructions.
    pub returns: Vec<InstId>,
    /// Whether it is `optnone`, `naked` or a coroutine that is not yet split. Nothing is deduced in or done to it.
    pub is_frozen: bool,
    /// Whether this body is the one that runs, and is not frozen. Only then may callers learn from it.
    pub is_exact: bool,
    /// Whether it is called, and only by [`Program::call_sites`].
    pub has_known_callers: bool,
    /// Where each block stands in `blocks`, counting from one; zero if it is not there.
    ranks: IdMap<BlockId, u32>,
    pub(crate) outlook: OnceLock<Outlook>,
    context: OnceLock<(DominatorTree, Conditions)>,
    cyclic: OnceLock<IdSet<BlockId>>,
}

/// A call of a function: a direct one, or that of a broker which calls it back.
#[derive(Clone, Debug)]
pub struct Site {
    /// The function that holds the call.
    pub caller: GlobalId,
    /// The call.
    pub inst: InstId,
    /// How the broker passes arguments on, unless the call is direct.
    pub callback: Option<Callback>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(module: &'a Module, index: &'a CallIndex) -> Self {
        let ids = (0..module.cx.global_capacity()).map(GlobalId::from_index);
        let functions = parallel::map(ids, |id| Some(Function::new(&module.cx, module.body(id)?, index)));
        let (graph, (components, may_recurse)) = (CallGraph::new(module, index), Default::default());
        Self { module, cx: &module.cx, index, functions, graph, components, may_recurse }
    }

    /// The summary of `global`, if it is a defined function.
    #[inline]
    pub fn definition(&self, global: GlobalId) -> Option<&Function<'a>> {
        self.functions.get(global.index())?.as_ref()
    }

    /// The summary of `function`. Panics unless it is defined.
    #[inline]
    pub fn function(&self, function: GlobalId) -> &Function<'a> {
        self.definition(function).expect("the function has no body")
    }

    /// The function that `call` runs, if facts may be drawn from its body.
    #[inline]
    pub fn exact_callee(&self, call: &Call<'_>) -> Option<GlobalId> {
        call.function(self.cx).filter(|&callee| self.definition(callee).is_some_and(|it| it.is_exact))
    }

    /// The parameter of [`Program::exact_callee`] that is the very value of argument `index`.
    pub fn receiving_param(&self, call: &Call<'_>, index: usize) -> Option<Position> {
        let callee = self.function(self.exact_callee(call)?);
        let is_plain = !call.param_attributes(self.cx, index).iter().any(|set| set.has_any(self.cx, PASSED_SPECIALLY));
        (index < callee.body.params().len() && is_plain).then_some(Position::Param(callee.id, index as u32))
    }

    /// The calls of `function` that are in sight, dead or alive.
    pub fn call_sites(&self, function: GlobalId) -> impl Iterator<Item = Site> {
        self.index.references_to(function).iter().filter_map(|reference| {
            let (caller, operand) = (reference.holder, reference.operand()?);
            let callback = match reference.kind {
                ReferenceKind::Call => None,
                ReferenceKind::Callback => {
                    Callback::through(self.cx, &self.function(caller).call(operand.user), operand.index)
                }
                _ => return None,
            };
            Some(Site { caller, inst: operand.user, callback })
        })
    }

    /// The index and value of the argument that `site` passes as parameter `index` of `callee`, if it is known and is
    /// the very value that the callee sees.
    pub fn argument(&self, site: &Site, callee: GlobalId, index: u32) -> Option<(usize, Value)> {
        let (caller, callee) = (self.function(site.caller), self.function(callee));
        let call = caller.call(site.inst);
        let at = match &site.callback {
            Some(callback) => callback.argument(self.cx, &call, index as usize)?,
            None => index as usize,
        };
        let is_plain = !call.param_attributes(self.cx, at).iter().any(|set| set.has_any(self.cx, PASSED_SPECIALLY))
            && !callee.is_passed_specially(index);
        (is_plain && caller.type_of(call.args[at]) == callee.type_of(callee.param(index))).then(|| (at, call.args[at]))
    }

    /// The attributes that are written at `position`.
    pub fn attributes(&self, position: Position) -> AttrSet {
        let of_call = |inst| self.function(position.owner()).body.call(inst).map(|call| call.info.attributes);
        let list = position.inst().map_or(Some(self.cx[position.owner()].attributes()), of_call).unwrap_or_default();
        attributes_at(self.cx, list, position)
    }

    /// The type of the value at `position`; `void` for a function or call as a whole.
    pub fn type_at(&self, position: Position) -> Type {
        let function = || self.function(position.owner());
        match position {
            Position::Function(_) | Position::Call(..) => Type::VOID,
            Position::Result(_) => function().result_type(),
            Position::Param(_, index) => function().type_of(function().param(index)),
            Position::CallResult(_, inst) => function().body[inst].ty,
            Position::Argument(_, inst, index) => function().type_of(function().body.operand(inst, index as usize)),
            Position::Value(_, value) => {
                value.as_constant().map_or_else(|| function().type_of(value), |it| self.cx.type_of(it))
            }
        }
    }

    /// The call graph.
    pub fn call_graph(&self) -> &CallGraph {
        &self.graph
    }

    /// Whether the two functions are the same, or reach each other by known calls.
    pub fn are_mutually_recursive(&self, first: GlobalId, second: GlobalId) -> bool {
        let components = self.components.get_or_init(|| {
            let mut numbers = IdMap::default();
            for (number, component) in self.call_graph().bottom_up().into_iter().enumerate() {
                component.into_iter().for_each(|function| numbers[function] = number);
            }
            numbers
        });
        components[first] == components[second]
    }
}

/// The part of `list`, the attributes of a function or of a call, that `position` names.
pub(crate) fn attributes_at(cx: &Context, list: AttrList, position: Position) -> AttrSet {
    match position {
        Position::Function(_) | Position::Call(..) => list.function(cx),
        Position::Result(_) | Position::CallResult(..) => list.result(cx),
        Position::Param(_, index) | Position::Argument(_, _, index) => list.param(cx, index as usize),
        Position::Value(..) => AttrSet::EMPTY,
    }
}

impl<'a> Function<'a> {
    fn new(cx: &'a Context, body: &'a Body, index: &CallIndex) -> Self {
        let (id, blocks) = (body.function(), body.reverse_postorder());
        let mut ranks = IdMap::filled(body.block_capacity(), 0);
        blocks.iter().zip(1..).for_each(|(&block, rank)| ranks[block] = rank);
        let freezing = [AttrKind::OptimizeNone, AttrKind::Naked, AttrKind::PresplitCoroutine];
        let is_frozen = body.function_attributes(cx).has_any(cx, &freezing);
        let kinds = || index.references_to(id).iter().map(|it| it.kind).filter(|&it| it != ReferenceKind::BlockAddress);
        let terminators = blocks.iter().filter_map(|&block| body.terminator(block));
        Self {
            id,
            cx,
            body,
            calls: index.calls_in(id).iter().copied().filter(|&inst| ranks[body.block_of(inst)] > 0).collect(),
            returns: terminators.filter(|&inst| body[inst].opcode == Opcode::Ret).collect(),
            is_frozen,
            is_exact: !is_frozen && cx.has_exact_definition(id),
            has_known_callers: cx[id].linkage.is_local()
                && kinds().next().is_some()
                && kinds().all(|kind| matches!(kind, ReferenceKind::Call | ReferenceKind::Callback)),
            blocks,
            ranks,
            outlook: OnceLock::new(),
            context: OnceLock::new(),
            cyclic: OnceLock::new(),
        }
    }

    /// The instructions, each after those that dominate it.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks.iter().flat_map(|&block| self.body.insts(block))
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn reaches(&self, block: BlockId) -> bool {
        self.ranks[block] > 0
    }

    /// Whether `first` comes before `second` in [`Function::blocks`], as it does along any edge that closes no cycle.
    #[inline]
    pub fn is_before(&self, first: BlockId, second: BlockId) -> bool {
        self.ranks[first] < self.ranks[second]
    }

    /// The call `inst`. Panics if it is none.
    #[inline]
    pub fn call(&self, inst: InstId) -> Call<'a> {
        self.body.call(inst).expect("the instruction is no call")
    }

    /// Parameter `index`.
    #[inline]
    pub fn param(&self, index: u32) -> Value {
        self.body.params()[index as usize].into()
    }

    /// Whether parameter `index` is not simply the value that callers pass, as with `byval`.
    pub fn is_passed_specially(&self, index: u32) -> bool {
        self.cx[self.id].attributes().param(self.cx, index as usize).has_any(self.cx, PASSED_SPECIALLY)
    }

    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.cx, value)
    }

    /// The type of the result.
    pub fn result_type(&self) -> Type {
        self.cx.as_function(self.cx[self.id].value_type).map_or(Type::VOID, |signature| signature.result)
    }

    /// Whether the function attribute `kind` is written on it.
    pub fn has_attribute(&self, kind: AttrKind) -> bool {
        self.body.function_attributes(self.cx).has(self.cx, kind)
    }

    /// The position of a parameter, instruction or block.
    #[inline]
    pub fn position_of(&self, value: impl Into<Value>) -> Position {
        let value = value.into();
        match value.as_param().and_then(|param| self.body.param_index(param)) {
            Some(index) => Position::Param(self.id, index as u32),
            None => Position::Value(self.id, value),
        }
    }

    /// The parameter, instruction or block at `position`. Panics at any other kind of position.
    pub fn value_at(&self, position: Position) -> Value {
        match position {
            Position::Param(_, index) => self.param(index),
            Position::CallResult(_, inst) => inst.into(),
            Position::Argument(_, inst, index) => self.body.operand(inst, index as usize),
            Position::Value(_, value) => value,
            _ => panic!("no one value stands at {position:?}"),
        }
    }

    /// Its own position, if it is exact: the seeds of most function attributes.
    pub fn itself_if_exact(&self) -> Vec<Position> {
        Vec::from_iter(self.is_exact.then_some(Position::Function(self.id)))
    }

    /// The positions of the parameters whose type `accepts`, if it is exact.
    pub fn params_if_exact(&self, accepts: impl Fn(Type) -> bool) -> Vec<Position> {
        let params = self.body.params().iter().filter(|&&param| self.is_exact && accepts(self.body[param].ty));
        params.map(|&param| self.position_of(param)).collect()
    }

    fn context(&self) -> &(DominatorTree, Conditions) {
        self.context.get_or_init(|| (DominatorTree::new(self.body), Conditions::new(self.cx, self.body)))
    }

    /// The dominator tree.
    pub fn dominators(&self) -> &DominatorTree {
        &self.context().0
    }

    /// What the function alone says of its values when `inst` runs.
    pub fn facts_at(&self, inst: InstId) -> Facts<'_> {
        let (dominators, conditions) = self.context();
        Facts::new(self.cx, self.body).with_dominators(dominators).with_conditions(conditions).at(inst)
    }

    /// The blocks that can run again without a new call of the function.
    pub fn cyclic_blocks(&self) -> &IdSet<BlockId> {
        self.cyclic.get_or_init(|| {
            let successors = |index| {
                let block = BlockId::from_index(index);
                self.body.successors(block).filter(move |_| self.reaches(block)).map(BlockId::index)
            };
            let components = strongly_connected_components(self.body.block_capacity(), successors);
            let is_cycle =
                |members: &Vec<usize>| members.len() > 1 || successors(members[0]).any(|it| it == members[0]);
            components.into_iter().filter(is_cycle).flatten().map(BlockId::from_index).collect()
        })
    }
}
