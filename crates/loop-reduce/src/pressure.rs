//! How many registers a loop needs for all that is not an induction value, and what more or fewer of them cost.

use lapidary_ir::{InstId, Intrinsic, Opcode, Value};
use lapidary_loops::Expr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::study::Study;
use crate::uses::{Family, Group, Kind};

/// What a register costs while there are enough, when one too many is reloaded, and what freeing one then gains. The
/// gain is the smaller since a spilled value can often be read straight from memory.
const HELD: f32 = 0.03;
const SPILLED: f32 = 1.0;
const RELIEVED: f32 = 0.25;

pub struct Pressure {
    /// The registers left for induction variables and their invariants.
    pub spare: f32,
    /// The invariants that are in a register anyway.
    pub live: FxHashSet<Expr>,
    /// The instructions that one iteration runs.
    pub size: f32,
}

impl Pressure {
    /// What it costs to need `after` registers where the loop needed `before`.
    pub fn cost(&self, before: f32, after: f32) -> f32 {
        let excess = after.max(self.spare) - before.max(self.spare);
        HELD * (after - before) + excess * if excess > 0.0 { SPILLED } else { RELIEVED }
    }
}

/// How much of a register a value needs that is used with this weight. What is seldom used can be spilled.
pub fn share(weight: f32) -> f32 {
    (2.0 * weight).min(1.0)
}

impl Study<'_> {
    fn needs_register(&self, value: Value) -> bool {
        let ty = self.body.type_of(self.cx, value);
        value.is_local()
            && (ty.is_pointer() || ty.int_width().is_some_and(|width| width > 1))
            && self.body.defined_by(value, Opcode::Alloca).is_none()
    }

    fn is_real_call(&self, inst: InstId) -> bool {
        self.body[inst].opcode.is_call()
            && match self.body.intrinsic(self.cx, inst) {
                Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {
                    !self.body.operand(inst, 2).is_constant()
                }
                intrinsic => {
                    intrinsic.is_none()
                        && self.body.call(inst).is_some_and(|it| self.cx.as_inline_asm(it.callee).is_none())
                }
            }
    }

    pub fn pressure(&mut self, family: &Family, groups: &[Group]) -> Pressure {
        let body = self.body;
        let is_test = |inst: InstId| {
            body[inst].opcode == Opcode::ICmp
                && groups.iter().any(|group| matches!(group.kind, Kind::Test(test) if test.compare == inst))
        };
        let (mut invariants, mut shares) = (Vec::new(), FxHashMap::default());
        // The first and last place at which each value of the loop is live, along the blocks in order.
        let mut spans = FxHashMap::<Value, (u32, u32)>::default();
        let (mut calls, mut size, mut place) = (0.0, 0.0, 0);
        for inst in self.insts().filter(|&inst| !family.contains(inst) && !is_test(inst)) {
            let (block, opcode) = (body.block_of(inst), body[inst].opcode);
            let weight = self.weight(block);
            place += 1;
            size += weight;
            calls += if self.is_real_call(inst) { weight } else { 0.0 };
            // An address is mostly folded into its access.
            if self.needs_register(inst.into()) && !(opcode == Opcode::Gep && body.has_one_use(inst)) {
                let is_carried = opcode == Opcode::Phi && block == self.header;
                spans.insert(inst.into(), (place, if is_carried { u32::MAX } else { place }));
            }
            for &operand in body.operands(inst).iter().filter(|_| opcode != Opcode::Phi || block != self.header) {
                if let Some(span) = spans.get_mut(&operand) {
                    span.1 = span.1.max(place);
                } else if self.needs_register(operand) && !self.loops.defines(body, self.id, operand) {
                    *shares.entry(operand).or_insert_with(|| {
                        invariants.push(operand);
                        0.0
                    }) += weight;
                }
            }
        }
        let mut changes: Vec<(u32, i32)> = spans.values().flat_map(|&(first, last)| [(first, 1), (last, -1)]).collect();
        changes.sort_unstable();
        let (_, temporaries) = changes.iter().fold((0, 0), |(live, most), change| (live + change.1, most.max(live)));

        let frame_pointer = body.function_attributes(self.cx).string(self.cx, "frame-pointer");
        let reserved =
            f32::from(frame_pointer == Some(b"all") || (calls > 0.0 && frame_pointer.is_some_and(|it| it != b"none")));
        let held: f32 = invariants.iter().map(|invariant| share(shares[invariant])).sum();
        let mut spare = self.target.registers(false) as f32 - reserved - held - temporaries.max(1) as f32;
        if calls >= 0.25 {
            let carried = spans.values().filter(|span| span.1 == u32::MAX).count();
            spare = spare.min(self.target.registers(true) as f32 - reserved - held - carried as f32);
        }
        let live =
            invariants.into_iter().filter_map(|invariant| self.evolution.get_in(invariant, self.header)).collect();
        Pressure { spare, live, size }
    }
}
