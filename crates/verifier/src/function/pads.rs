//! Exception handling: landing pads, and funclets with the edges that enter and leave them.

use std::ops::Range;

use lapidary_ir::Opcode::*;
use lapidary_ir::{AttrKind, BlockId, Detail, IdSet, InstId, Type, Value};
use rustc_hash::FxHashMap;

use super::Checker;
use crate::error::Check;
use crate::graph::find_cycle;
use crate::intrinsics::may_become_call;

/// A pad, or `None` for what lies outside all pads: the function as a parent, its caller as a destination.
type Scope = Option<InstId>;

/// For each scope that lies in the function, the times at which a walk over the tree of scopes enters and leaves it.
struct Nesting(FxHashMap<Scope, Range<usize>>);

impl Nesting {
    /// Takes each pad with its parent. A pad that is within itself is left out.
    fn new(pads: impl Iterator<Item = (Scope, InstId)>) -> Self {
        let mut children: FxHashMap<Scope, Vec<InstId>> = FxHashMap::default();
        pads.for_each(|(parent, pad)| children.entry(parent).or_default().push(pad));
        let (mut spans, mut stack, mut time) = (FxHashMap::default(), vec![(None, None)], 0);
        while let Some((scope, entered)) = stack.pop() {
            time += 1;
            if let Some(start) = entered {
                spans.insert(scope, start..time);
            } else {
                stack.push((scope, Some(time)));
                stack.extend(children.remove(&scope).into_iter().flatten().map(|child| (Some(child), None)));
            }
        }
        Self(spans)
    }

    /// Whether `inner` is `outer` or lies within it.
    fn encloses(&self, outer: Scope, inner: Scope) -> bool {
        self.0.get(&outer).zip(self.0.get(&inner)).is_some_and(|(outer, inner)| outer.contains(&inner.start))
    }
}

impl Checker<'_> {
    /// The pad that starts the block `label`.
    pub(super) fn pad_of(&self, label: Value) -> Option<InstId> {
        self.body.first_non_phi(label.as_block()?).filter(|&first| self.body[first].opcode.is_pad())
    }

    fn is_funclet(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|pad| matches!(self.body[pad].opcode, CatchPad | CleanupPad))
    }

    fn parent_of(&self, pad: InstId) -> Scope {
        self.body.operands(pad).first()?.as_inst().filter(|_| self.body[pad].opcode != LandingPad)
    }

    /// The label that `inst` unwinds to, unless that is the caller.
    fn unwind_label(&self, inst: InstId) -> Option<Value> {
        let operands = self.body.operands(inst);
        match (self.body[inst].opcode, self.body[inst].detail) {
            (Invoke, _) => operands.iter().nth_back(1).copied(),
            (CleanupRet, _) | (_, Detail::CatchSwitch { has_unwind: true }) => operands.get(1).copied(),
            _ => None,
        }
    }

    fn unwind_pad(&self, inst: InstId) -> Scope {
        self.pad_of(self.unwind_label(inst)?)
    }

    /// Checks a pad or an instruction that leaves one, and gives the type that its result must have.
    pub(super) fn check_exception_handling(&mut self, inst: InstId) -> Check<Type> {
        let (cx, body) = (self.cx, self.body);
        let lapidary_ir::Operation { opcode, ty, detail, .. } = *body[inst];
        let name = opcode.name();
        if opcode.is_pad() || opcode == Resume {
            let has_personality = cx[self.function()].as_function().is_some_and(|it| it.personality.is_some());
            ensure!(has_personality, "`{name}` needs a function with a personality");
        }
        if opcode.is_pad() {
            let block = body.block_of(inst);
            ensure!(body.first_non_phi(block) == Some(inst), "`{name}` must be the first of its block, but for phis");
            ensure!(block != body.entry(), "`{name}` cannot stand in the entry block");
        }
        if let Some(label) = self.unwind_label(inst) {
            let is_funclet = self.pad_of(label).is_some_and(|pad| body[pad].opcode != LandingPad);
            ensure!(is_funclet, "`{name}` must unwind to a pad that is no landing pad");
        }
        let is_parent = |value| self.is_funclet(value) || self.type_of(value) == Type::TOKEN && cx.is_zero(value);
        match (opcode, body.operands(inst), detail) {
            (LandingPad, clauses, Detail::LandingPad { cleanup }) => {
                ensure!(cleanup || !clauses.is_empty(), "`landingpad` needs a clause or `cleanup`");
                let is_clause =
                    |&it: &Value| it.is_constant() && (self.type_of(it).is_pointer() || self.type_of(it).is_array());
                ensure!(
                    clauses.iter().all(is_clause),
                    "a clause must catch a constant pointer or filter by a constant array"
                );
                let block = body.block_of(inst);
                let is_unwound_to =
                    body.users(block).all(|user| body[user].opcode == Invoke && self.only_unwinds(user, block));
                ensure!(is_unwound_to, "a landing pad can only be reached by unwinding from `invoke`");
                return self.check_exception_type(ty);
            }
            (Resume, &[exception], _) => _ = self.check_exception_type(self.type_of(exception))?,
            (CleanupRet, &[pad] | &[pad, _], _) => {
                ensure!(body.defined_by(pad, CleanupPad).is_some(), "`cleanupret` must leave a `cleanuppad`");
            }
            (CatchRet, &[pad, label], _) if label.as_block().is_some() => {
                ensure!(body.defined_by(pad, CatchPad).is_some(), "`catchret` must leave a `catchpad`");
            }
            (CatchSwitch, &[parent, ref labels @ ..], Detail::CatchSwitch { has_unwind }) => {
                ensure!(is_parent(parent), "`catchswitch` must be within a funclet or `none`");
                let handlers = labels.get(usize::from(has_unwind)..).unwrap_or_default();
                let is_handler = |&label| self.pad_of(label).is_some_and(|pad| body[pad].opcode == CatchPad);
                ensure!(
                    !handlers.is_empty() && handlers.iter().all(is_handler),
                    "`catchswitch` needs `catchpad`s as handlers"
                );
            }
            (CatchPad, &[parent, ..], _) => {
                let switch = body.defined_by(parent, CatchSwitch).ok_or("`catchpad` must be within a `catchswitch`")?;
                let block = body.block_of(inst);
                let is_handler = body.users(block).all(|user| user == switch) && self.unwind_pad(switch) != Some(inst);
                ensure!(is_handler, "`catchpad` can only be reached as a handler of its `catchswitch`");
            }
            (CleanupPad, &[parent, ..], _) => {
                ensure!(is_parent(parent), "`cleanuppad` must be within a funclet or `none`")
            }
            _ => fail!("`{name}` does not have the operands that it must"),
        }
        if opcode.is_pad() {
            self.funclets.push(inst);
        }
        Ok(if opcode.is_pad() { Type::TOKEN } else { Type::VOID })
    }

    fn check_exception_type(&mut self, ty: Type) -> Check<Type> {
        let is_consistent = *self.exception_type.get_or_insert(ty) == ty;
        ensure!(is_consistent, "all `landingpad`s and `resume`s of a function must have one type");
        Ok(ty)
    }

    /// Whether the terminator `from` reaches `block` by unwinding, and in no other way.
    fn only_unwinds(&self, from: InstId, block: BlockId) -> bool {
        self.unwind_label(from) == Some(block.into())
            && self.body.destinations(from).filter(|&it| it == block).count() == 1
    }

    /// The rules that tie funclets to one another.
    pub(super) fn check_funclets(&mut self) {
        if self.funclets.is_empty() {
            return;
        }
        let pads = std::mem::take(&mut self.funclets);
        let nesting = Nesting::new(pads.iter().map(|&pad| (self.parent_of(pad), pad)));
        if let Some(&pad) = pads.iter().find(|&&pad| !nesting.encloses(None, Some(pad))) {
            return self.note(pad, Err("a pad cannot be within itself".into()));
        }
        let mut exits = FxHashMap::default();
        for &pad in &pads {
            let verdict = self.check_entries(pad, &nesting).and_then(|()| self.check_exits(pad, &mut exits));
            self.note(pad, verdict);
        }
        let sibling = |pad: InstId| {
            let target = if self.body[pad].opcode == CatchSwitch { self.unwind_pad(pad) } else { *exits.get(&pad)? };
            target.filter(|&target| self.parent_of(target) == self.parent_of(pad))
        };
        if let Some(pad) = find_cycle(pads.iter().copied(), sibling) {
            self.note(pad, Err("pads cannot unwind to one another in a cycle".into()));
        }
        self.check_runtime_calls();
    }

    fn check_entries(&self, pad: InstId, nesting: &Nesting) -> Check {
        let (cx, body) = (self.cx, self.body);
        let (block, parent) = (body.block_of(pad), self.parent_of(pad));
        for from in body.users(block).filter(|_| body[pad].opcode != CatchPad) {
            ensure!(self.only_unwinds(from, block), "a pad can only be reached by unwinding");
            let scope = match body.call(from) {
                Some(call) => {
                    let is_intrinsic = call.function(cx).is_some_and(|callee| cx[callee].has_reserved_name());
                    let stays_intrinsic = is_intrinsic && !call.intrinsic(cx).is_some_and(may_become_call);
                    if stays_intrinsic && call.has_function_attribute(cx, AttrKind::NoUnwind) {
                        continue;
                    }
                    call.bundle(cx, "funclet").and_then(|inputs| inputs.first()?.as_inst())
                }
                None if body[from].opcode == CleanupRet => {
                    ensure!(self.parent_of(from) != parent, "`cleanupret` must unwind out of its cleanup");
                    self.parent_of(from)
                }
                None => Some(from),
            };
            ensure!(!nesting.encloses(Some(pad), scope), "a pad cannot handle an exception from within itself");
            ensure!(nesting.encloses(parent, scope), "an unwind edge can enter only one pad");
        }
        Ok(())
    }

    /// Notes in `exits` where the edges that start right in `pad` lead, for each funclet that they leave.
    fn check_exits(&self, pad: InstId, exits: &mut FxHashMap<InstId, Scope>) -> Check {
        let body = self.body;
        for user in body.users(pad).filter(|_| body[pad].opcode != CatchSwitch) {
            let target = self.unwind_pad(user);
            match body[user].opcode {
                // A `catchswitch` cannot say that it never unwinds, so it may claim to unwind to the caller.
                CatchSwitch if target.is_none() => continue,
                Call | CleanupPad | CatchRet => continue,
                CleanupRet | CatchSwitch | Invoke => {}
                _ => fail!("the token of a funclet can only be used to nest in it, call from it or leave it"),
            }
            let stop = target.and_then(|target| self.parent_of(target));
            let mut scope = Some(pad);
            while let Some(left) = scope.filter(|_| scope != stop) {
                if let Some(known) = exits.insert(left, target) {
                    ensure!(known == target, "all edges that unwind out of a funclet must have one destination");
                    break;
                }
                scope = self.parent_of(left);
                if body[left].opcode == CatchPad {
                    let agrees = scope.is_some_and(|switch| self.unwind_pad(switch) == target);
                    ensure!(agrees, "a catch must unwind to where its `catchswitch` does");
                    break;
                }
            }
        }
        Ok(())
    }

    /// A call in a funclet is lost unless it names the funclet, so intrinsics that turn into calls must do so too.
    fn check_runtime_calls(&mut self) {
        let (cx, body) = (self.cx, self.body);
        let mut seen = [IdSet::default(), IdSet::default()];
        let mut pending = vec![(body.entry(), false)];
        while let Some((block, is_inside)) = pending.pop() {
            let is_inside = self.pad_of(block.into()).map_or(is_inside, |pad| self.is_funclet(pad.into()));
            if !seen[usize::from(is_inside)].insert(block) {
                continue;
            }
            for call in body.insts(block).filter(|_| is_inside).filter_map(|inst| body.call(inst)) {
                if call.intrinsic(cx).is_some_and(may_become_call) && call.bundle(cx, "funclet").is_none() {
                    self.note(call.inst, Err("in a funclet, this intrinsic needs a \"funclet\" bundle".into()));
                }
            }
            let catch_return = body.terminator(block).filter(|&end| body[end].opcode == CatchRet);
            let outer = |end| self.parent_of(self.parent_of(self.parent_of(end)?)?);
            let stays_inside = catch_return.map_or(is_inside, |end| outer(end).is_some());
            pending.extend(body.successors(block).map(|next| (next, stays_inside)));
        }
    }
}
