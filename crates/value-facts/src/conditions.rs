//! Branches and assumptions, indexed by the values that they say something about.

use lapidary_ir::{BlockId, Body, Context, IdMap, InstId, Intrinsic, Opcode, ParamId, Value, ValueKind};

use crate::Facts;

/// The most conditions kept for one value.
const MAX_PER_VALUE: usize = 64;
/// How deep conjunctions and disjunctions are taken apart.
const MAX_NESTING: u32 = 4;
/// How far ahead an assumption may stand from the point that it informs.
const MAX_LOOKAHEAD: usize = 15;

/// For each value, the branches and assumptions that may constrain it.
///
/// An entry names an instruction, whose condition is read afresh by each query, so a stale entry is harmless.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    /// One more than the position of the value's newest entry.
    of_inst: IdMap<InstId, u32>,
    of_param: IdMap<ParamId, u32>,
    /// Each branch or assumption, and the entry before it.
    entries: Vec<(InstId, u32)>,
}

impl Conditions {
    /// The conditions of a whole function.
    pub fn new(cx: &Context, body: &Body) -> Self {
        let mut conditions = Self::default();
        body.all_insts().for_each(|inst| conditions.note(cx, body, inst));
        conditions
    }

    /// Forgets everything, keeping the allocations.
    pub fn clear(&mut self) {
        self.of_inst.clear();
        self.of_param.clear();
        self.entries.clear();
    }

    /// Takes note of `inst` if it is a conditional branch or an assumption, new or changed.
    #[inline]
    pub fn note(&mut self, cx: &Context, body: &Body, inst: InstId) {
        match body[inst].opcode {
            Opcode::CondBr => self.note_condition(&Facts::new(cx, body), inst, body.operand(inst, 0), 0),
            Opcode::Call if body.intrinsic(cx, inst) == Some(Intrinsic::Assume) => {
                self.note_condition(&Facts::new(cx, body), inst, body.operand(inst, 0), 0);
                let bundles = body.call(inst).into_iter().flat_map(|call| call.bundles());
                bundles.filter_map(|bundle| bundle.inputs.first()).for_each(|&subject| self.add(subject, inst));
            }
            _ => {}
        }
    }

    fn note_condition(&mut self, facts: &Facts, source: InstId, condition: Value, depth: u32) {
        // A comparison that nothing else uses is never asked about.
        if depth > 0 || !facts.body.has_one_use(condition) || facts.opcode_of(condition) != Some(Opcode::ICmp) {
            self.add(condition, source);
        }
        let Some(inst) = condition.as_inst() else { return };
        let operands = facts.body.operands(inst);
        match facts.body[inst].opcode {
            Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select if depth < MAX_NESTING => {
                operands.iter().for_each(|&part| self.note_condition(facts, source, part, depth + 1));
            }
            Opcode::ICmp | Opcode::FCmp | Opcode::Trunc => {
                let depth = if operands.last().is_some_and(|last| last.is_constant()) { 0 } else { 1 };
                operands.iter().for_each(|&subject| self.note_subject(facts, source, subject, depth));
            }
            Opcode::Call if facts.body.intrinsic(facts.cx, inst) == Some(Intrinsic::IsFpclass) => {
                self.note_subject(facts, source, operands[0], 0);
            }
            _ => {}
        }
    }

    /// Notes a compared value, and the operands that can be worked out from it.
    fn note_subject(&mut self, facts: &Facts, source: InstId, subject: Value, depth: u32) {
        use Opcode::*;
        self.add(subject, source);
        let Some(inst) = subject.as_inst().filter(|_| depth < 2) else { return };
        let operands = facts.body.operands(inst);
        let parts = match facts.body[inst].opcode {
            And | Or if depth == 0 => operands,
            And | Or | Xor | Add | Shl | LShr | AShr if operands[1].is_constant() => &operands[..1],
            Trunc | PtrToInt | BitCast | FNeg => operands,
            Call if matches!(facts.body.intrinsic(facts.cx, inst), Some(Intrinsic::Fabs | Intrinsic::Ctpop)) => {
                &operands[..1]
            }
            _ => &[],
        };
        parts.iter().for_each(|&part| self.note_subject(facts, source, part, depth + 1));
    }

    fn add(&mut self, value: Value, source: InstId) {
        if self.sources(value).enumerate().any(|(count, known)| known == source || count + 1 == MAX_PER_VALUE) {
            return;
        }
        let newest = match value.kind() {
            ValueKind::Inst(inst) => &mut self.of_inst[inst],
            ValueKind::Param(param) => &mut self.of_param[param],
            _ => return,
        };
        self.entries.push((source, *newest));
        *newest = self.entries.len() as u32;
    }

    #[inline]
    fn newest(&self, value: Value) -> u32 {
        match value.as_inst() {
            Some(inst) => self.of_inst[inst],
            None => value.as_param().map_or(0, |param| self.of_param[param]),
        }
    }

    /// The branches and assumptions that may constrain `value`; some may have been erased.
    #[inline]
    pub fn sources(&self, value: Value) -> impl Iterator<Item = InstId> {
        let entry = |link: u32| self.entries.get((link as usize).wrapping_sub(1));
        std::iter::successors(entry(self.newest(value)), move |&&(_, link)| entry(link)).map(|&(source, _)| source)
    }
}

impl<'a> Facts<'a> {
    /// Whether any branch or assumption mentions `value`.
    #[inline]
    pub(crate) fn is_constrained(&self, value: Value) -> bool {
        self.conditions.is_some_and(|conditions| conditions.newest(value) != 0)
    }

    /// The branches and assumptions about `value` that are in place, each with the point of the query.
    fn sources(&self, value: Value) -> impl Iterator<Item = (InstId, InstId)> {
        let point = self.point.or(value.as_inst()).filter(|&point| self.body.parent(point).is_some());
        let sources = self.conditions.zip(point).into_iter();
        sources
            .flat_map(move |(conditions, point)| conditions.sources(value).map(move |source| (source, point)))
            .filter(|&(source, _)| self.body.parent(source).is_some())
    }

    /// Visits the simple conditions that may concern `value`, each with its result at the point of the query.
    pub(crate) fn for_each_condition(&self, value: Value, mut visit: impl FnMut(Value, bool)) {
        let Some((conditions, point)) = self.conditions.zip(self.point.or(value.as_inst())) else { return };
        let Some(block) = self.body.parent(point) else { return };
        for source in conditions.sources(value) {
            let holds = match (self.body[source].opcode, self.body.parent(source)) {
                (Opcode::CondBr, Some(from)) => self.taken_side(source, from, block),
                (Opcode::Call, Some(_)) => self.is_assumed_at(source, point).then_some(true),
                _ => None,
            };
            if let Some(holds) = holds {
                self.for_each_part(self.body.operand(source, 0), holds, &mut visit);
            }
        }
    }

    /// The inputs after `value` of the assumption bundles with `tag` that hold at the point of the query.
    pub(crate) fn assumed_bundles(&self, value: Value, tag: &'static str) -> impl Iterator<Item = &'a [Value]> {
        self.sources(value)
            .filter(|&(source, point)| !self.body.bundle_spans(source).is_empty() && self.is_assumed_at(source, point))
            .filter_map(|(source, _)| self.body.call(source))
            .flat_map(|call| call.bundles())
            .filter(move |bundle| self.cx.bytes(bundle.tag) == tag.as_bytes())
            .filter_map(move |bundle| bundle.inputs.strip_prefix(&[value]))
    }

    /// Visits `condition` and the parts of it whose results follow from its being `holds`.
    pub(crate) fn for_each_part(&self, condition: Value, holds: bool, visit: &mut impl FnMut(Value, bool)) {
        self.visit_parts(condition, holds, 0, visit);
    }

    fn visit_parts(&self, condition: Value, holds: bool, depth: u32, visit: &mut impl FnMut(Value, bool)) {
        visit(condition, holds);
        if depth == MAX_NESTING || self.opcode_of(condition) == Some(Opcode::ICmp) {
            return;
        }
        if let Some(parts) = self.logic_operands(condition, holds) {
            parts.into_iter().for_each(|part| self.visit_parts(part, holds, depth + 1, visit));
        } else if let Some(inverse) = self.not_of(condition) {
            self.visit_parts(inverse, !holds, depth + 1, visit);
        }
    }

    /// The condition of `branch`, and its result when control goes to `to`.
    pub(crate) fn edge_condition(&self, branch: InstId, to: BlockId) -> Option<(Value, bool)> {
        let [condition, then, otherwise] = self.operands_of(branch.into(), Opcode::CondBr)?;
        (then != otherwise).then_some((condition, then == to))
    }

    /// The side of `branch` that control last took if it is in `block`.
    #[inline]
    fn taken_side(&self, branch: InstId, from: BlockId, block: BlockId) -> Option<bool> {
        let Some(dominators) = self.dominators else {
            return (from != block && self.body.single_predecessor(block) == Some(from))
                .then(|| self.body.operand(branch, 1) == block);
        };
        if from == block || !dominators.dominates(from, block) {
            return None;
        }
        let guards = |to: BlockId| dominators.edge_dominates(from, to, block);
        self.body.operands(branch)[1..].iter().position(|to| to.as_block().is_some_and(guards)).map(|side| side == 0)
    }

    /// Whether the block `first` has always been left, or is the same, when control is in `second`.
    pub(crate) fn block_dominates(&self, first: BlockId, second: BlockId) -> bool {
        match self.dominators {
            Some(dominators) => dominators.dominates(first, second),
            None => {
                first == second || first == self.body.entry() || self.body.unique_predecessor(second) == Some(first)
            }
        }
    }

    /// Whether `first` has always run when `second` does.
    pub fn runs_before(&self, first: InstId, second: InstId) -> bool {
        match (self.body.parent(first), self.body.parent(second)) {
            (Some(from), Some(to)) if from == to => self.body.comes_before(first, second),
            (Some(from), Some(to)) => self.block_dominates(from, to),
            _ => false,
        }
    }

    /// Whether `assume` runs whenever `point` does, before it or soon after.
    pub fn is_assumed_at(&self, assume: InstId, point: InstId) -> bool {
        if self.runs_before(assume, point) {
            return true;
        }
        if self.body.parent(assume) != self.body.parent(point) || assume == point {
            return false;
        }
        let mut ahead = std::iter::once(point).chain(self.body.insts_after(point)).take(MAX_LOOKAHEAD);
        let reached = ahead.find(|&inst| inst == assume || !self.body.always_continues(self.cx, inst)) == Some(assume);
        // An assumption that simplified its own condition would be lost.
        let only_user =
            |&inst: &InstId| self.body.sole_user(inst).filter(|_| !self.body.may_have_side_effects(self.cx, inst));
        reached
            && self.body.operand(assume, 0) != point
            && !std::iter::successors(Some(point), only_user).take(MAX_LOOKAHEAD).any(|user| user == assume)
    }
}
