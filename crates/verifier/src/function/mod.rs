//! A function's body: its blocks, its phis, and whether each operand is defined where it is used.

mod bundles;
mod calls;
mod convergence;
mod instructions;
mod pads;

use lapidary_dominators::DominatorTree;
use lapidary_ir::{
    AttrKind, BlockId, Body, Context, FunctionType, GlobalId, InstId, NodeId, Opcode, Type, Use, Value, ValueKind,
};
use smallvec::SmallVec;

use crate::error::{Check, Findings, Location};
use crate::memo::Memo;
use crate::{attributes, module};

/// The state of checking one function.
pub(crate) struct Checker<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) body: &'a Body,
    pub(crate) signature: &'a FunctionType,
    pub(crate) dominators: &'a DominatorTree,
    pub(crate) memo: &'a mut Memo,
    pub(crate) findings: &'a mut Findings,
    /// The function's `DISubprogram`.
    pub(crate) subprogram: Option<NodeId>,
    /// The variable that describes each source parameter, by its number.
    pub(crate) described_params: Vec<Option<NodeId>>,
    /// The type of the landing pads and `resume`s so far.
    exception_type: Option<Type>,
    /// The pads other than landing pads.
    funclets: Vec<InstId>,
    pub(crate) has_escaped_locals: bool,
    pub(crate) controls_convergence: bool,
}

pub(crate) fn check(cx: &Context, body: &Body, memo: &mut Memo, findings: &mut Findings) {
    let function = body.function();
    findings.note(Location::Global(function), module::check_global(cx, memo, function));
    let Some(signature) = cx.as_function(cx[function].value_type) else { return };
    if let Err((location, fault)) = check_outline(body, signature) {
        // Dominance means nothing without a control-flow graph.
        return findings.note(location, Err(fault.into()));
    }
    let mut checker = Checker {
        cx,
        body,
        signature,
        dominators: &DominatorTree::new(body),
        memo,
        findings,
        subprogram: crate::debug_info::subprogram_of(cx, function),
        described_params: Vec::new(),
        exception_type: None,
        funclets: Vec::new(),
        has_escaped_locals: false,
        controls_convergence: false,
    };
    let params = checker.check_params();
    checker.findings.note(Location::Global(function), params);
    let mut edges = Edges::default();
    for block in body.blocks() {
        checker.check_block(block, &mut edges);
    }
    // These take the instructions' operands on trust.
    if !checker.findings.has_errors() {
        checker.check_funclets();
        checker.check_convergence();
    }
}

fn check_outline(body: &Body, signature: &FunctionType) -> Result<(), (Location, &'static str)> {
    let function = body.function();
    if !body.params().iter().map(|&param| body[param].ty).eq(signature.params.iter().copied()) {
        return Err((Location::Global(function), "the parameters of the body do not fit the function's type"));
    }
    let entry = body.blocks().next().ok_or((Location::Global(function), "a definition needs a block"))?;
    for block in body.blocks() {
        let end =
            body.terminator(block).ok_or((Location::Block(function, block), "a block must end with a terminator"))?;
        for next in body.destinations(end) {
            if next == entry {
                return Err((Location::Inst(function, end), "nothing may branch to the entry block"));
            } else if !body.is_placed(next) {
                return Err((Location::Inst(function, end), "a destination is not in the function"));
            }
        }
    }
    if body.is_address_taken(entry) {
        return Err((Location::Block(function, entry), "`blockaddress` cannot name the entry block"));
    }
    Ok(())
}

/// Buffers for holding phis against the edges into their block.
#[derive(Default)]
struct Edges {
    predecessors: SmallVec<[BlockId; 16]>,
    entries: SmallVec<[(Value, BlockId); 16]>,
}

impl Checker<'_> {
    pub(crate) fn function(&self) -> GlobalId {
        self.body.function()
    }

    #[inline]
    pub(crate) fn note(&mut self, inst: InstId, check: Check) {
        self.findings.note(Location::Inst(self.function(), inst), check);
    }

    #[inline]
    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.cx, value)
    }

    fn check_params(&self) -> Check {
        let (cx, body) = (self.cx, self.body);
        let is_naked = body.function_attributes(cx).has(cx, AttrKind::Naked);
        ensure!(
            !is_naked || !body.params().iter().any(|&it| body.is_used(it)),
            "a `naked` function cannot use its parameters"
        );
        let sets = body.params().iter().zip(cx[self.function()].attributes().params(cx));
        sets.filter(|(_, set)| set.has(cx, AttrKind::SwiftError))
            .try_for_each(|(&it, _)| self.check_swift_error(it.into()))
    }

    fn check_block(&mut self, block: BlockId, edges: &mut Edges) {
        let body = self.body;
        let is_reachable = self.dominators.is_reachable(block);
        let mut previous = None;
        for inst in body.insts(block) {
            let opcode = body[inst].opcode;
            let verdict = self.check_operands(inst, block, is_reachable).and_then(|()| {
                if opcode == Opcode::Phi {
                    if previous.is_none() {
                        edges.predecessors.clear();
                        edges.predecessors.extend(body.predecessors(block));
                        edges.predecessors.sort_unstable();
                    }
                    ensure!(previous.is_none_or(|it| it == Opcode::Phi), "phis must stand at the start of their block");
                    self.check_phi(inst, edges)
                } else {
                    let is_last = body.next_inst(inst).is_none();
                    ensure!(
                        is_last || !opcode.is_terminator(),
                        "a terminator must be the last instruction of its block"
                    );
                    self.check_instruction(inst)
                }
            });
            self.note(inst, verdict);
            if !body.attachments(inst).is_empty() {
                self.check_attachments(inst);
            }
            self.check_debug_info(inst);
            previous = Some(opcode);
        }
    }

    #[inline]
    fn check_operands(&mut self, user: InstId, block: BlockId, is_reachable: bool) -> Check {
        let body = self.body;
        let opcode = body[user].opcode;
        let mut operands = body.operands(user);
        if opcode.is_call() {
            // A callee may be an intrinsic or inline assembly, which nothing else may be.
            match operands.split_last() {
                Some((callee, rest)) if callee.is_constant() => operands = rest,
                _ => {}
            }
        }
        for (index, &operand) in operands.iter().enumerate() {
            match operand.kind() {
                ValueKind::Inst(definition) => {
                    let home = body.parent(definition);
                    if home == Some(block) && body.comes_before(definition, user) && opcode != Opcode::Phi {
                        continue;
                    }
                    ensure!(home.is_some_and(|home| body.is_placed(home)), "an operand is not in the function");
                    let is_phi = opcode == Opcode::Phi;
                    ensure!(!is_phi || index | 1 < operands.len(), "a phi must list pairs of a value and a block");
                    ensure!(is_phi || definition != user || !is_reachable, "only a phi can use its own result");
                    let dominates = self.dominators.dominates_use(body, definition, Use { user, index });
                    ensure!(dominates, "an operand is not defined on every path to this use");
                }
                ValueKind::Constant(constant) => {
                    if let Err(fault) = self.memo.constants.check(self.cx, constant)
                        && !self.is_attached_call(user, index)
                    {
                        return Err(fault);
                    }
                }
                ValueKind::Param(param) => ensure!(!body.is_erased(param), "a parameter is used after it was removed"),
                ValueKind::Block(label) => ensure!(body.is_placed(label), "a label is not in the function"),
                ValueKind::Node(_) | ValueKind::String(_) | ValueKind::Wrapped(_) => {}
            }
        }
        Ok(())
    }

    fn check_phi(&self, phi: InstId, edges: &mut Edges) -> Check {
        let (body, ty) = (self.body, self.body[phi].ty);
        ensure!(!ty.is_void() && !attributes::is_token_like(self.cx, ty), "a phi cannot have this type");
        edges.entries.clear();
        edges.entries.extend(body.incoming(phi));
        ensure!(2 * edges.entries.len() == body.operands(phi).len(), "a phi must list pairs of a value and a block");
        ensure!(
            edges.entries.iter().all(|entry| self.type_of(entry.0) == ty),
            "each value of a phi must have its type"
        );
        edges.entries.sort_unstable_by_key(|entry| entry.1);
        let are_same_blocks = edges.entries.iter().map(|entry| &entry.1).eq(&edges.predecessors);
        ensure!(are_same_blocks, "a phi must have one entry for each edge into its block");
        let agree = edges.entries.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0);
        ensure!(agree, "a phi must take the same value on all edges from one block");
        Ok(())
    }
}
