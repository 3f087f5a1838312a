//! A function's body: the walk over its blocks and instructions.

mod bundles;
mod calls;
mod convergence;
mod edges;
mod instructions;
mod operands;
mod pads;

pub(crate) use edges::Edges;
use lapidary_dominators::DominatorTree;
use lapidary_ir::{AttrKind, BlockId, Body, Context, FunctionType, GlobalId, InstId, NodeId, Opcode, Type, Value};
use operands::Site;

use crate::error::{Check, Findings, Location};
use crate::memo::Memo;
use crate::module;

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
    let mut edges = std::mem::take(&mut memo.edges);
    if let Err((location, fault)) = edges.check_outline(body, signature) {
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

    for block in body.blocks() {
        checker.check_block(block, &mut edges);
    }
    checker.memo.edges = edges;
    // These take the instructions' operands on trust.
    if !checker.findings.has_errors() {
        checker.check_funclets();
        checker.check_convergence();
    }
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
        let mut next = body.first_inst(block);
        if next.is_some_and(|first| body[first].opcode == Opcode::Phi) {
            edges.enter(block);
        }
        let mut are_phis_over = false;
        while let Some(inst) = next {
            next = body.next_inst(inst);
            let mut site = Site { inst, block, is_doubtful: !is_reachable };
            are_phis_over |= body[inst].opcode != Opcode::Phi;
            let verdict =
                if are_phis_over { self.check_instruction(&mut site) } else { self.check_phi(&mut site, edges) };
            let verdict = self.settle(&mut site).and(verdict);
            self.note(inst, verdict);
            if !body.attachments(inst).is_empty() {
                self.check_attachments(inst);
            }
            self.check_debug_info(inst);
        }
    }
}
