//! What the induction values of a loop cost as they stand, after a back end has folded what it can into addresses.

use lapidary_ir::{BlockId, InstId, Opcode, Use, Value};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::pressure::{Pressure, share};
use crate::study::Study;
use crate::target::Mode;
use crate::uses::{Family, Group, Kind, Point};

/// The cost of an indexed address over a plain one, which only breaks ties.
pub const INDEXED: f32 = 0.01;
/// How many instructions are folded into one address.
const MAX_FOLDED: usize = 6;

#[derive(Clone, Copy, Default)]
pub struct Baseline {
    pub cost: f32,
    pub registers: f32,
}

/// A value times a factor that takes an instruction, unless it is 1.
type Product = (Value, i64);

/// `Σ product × scale + offset`
#[derive(Clone, Default)]
struct Sum {
    parts: SmallVec<[(Product, i64); 3]>,
    offset: i64,
}

impl Sum {
    fn mode(&self) -> Option<Mode> {
        let (has_base, scale) = match self.parts[..] {
            [(_, scale)] => (false, scale),
            [(_, 1), (_, scale)] | [(_, scale), (_, 1)] => (true, scale),
            _ => return None,
        };
        Some(Mode { has_base, scale, offset: self.offset }.normalized())
    }
}

struct Estimate<'s, 'a> {
    study: &'s mut Study<'a>,
    family: &'s Family,
    pressure: &'s Pressure,
    counted: FxHashSet<Product>,
    pending: Vec<(Product, f32)>,
    total: Baseline,
}

impl Study<'_> {
    pub fn baseline(&mut self, family: &Family, groups: &[Group], pressure: &Pressure) -> Baseline {
        let mut points: Vec<(Kind, &Point)> =
            groups.iter().flat_map(|it| it.points.iter().map(|point| (it.kind, point))).collect();
        // What only rare uses need is sunk to them, so the frequent ones must claim theirs first.
        points.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
        let (counted, pending, total) = Default::default();
        let mut estimate = Estimate { study: self, family, pressure, counted, pending, total };
        family.phis.iter().for_each(|&phi| estimate.need((phi.into(), 1), 1.0));
        points.into_iter().for_each(|(kind, point)| estimate.point(kind, point));
        estimate.total
    }

    /// `(multiplier, scale)`: the part of `factor` that takes an instruction, and the part that an address can hold.
    pub fn split_factor(&self, factor: i64, bytes: u64) -> (i64, i64) {
        let is_legal = |scale| self.target.is_legal_address(Mode { has_base: true, scale, offset: 0 }, bytes);
        let scale = [16, 8, 4, 2].into_iter().find(|&scale| factor % scale == 0 && is_legal(scale)).unwrap_or(1);
        (factor / scale, scale)
    }

    /// What an access costs beyond itself.
    pub fn address_cost(&self, mode: Mode, bytes: u64) -> f32 {
        let is_legal = |mode: Mode| self.target.is_legal_address(mode.normalized(), bytes);
        if is_legal(mode) {
            if mode.normalized().scale == 0 { 0.0 } else { INDEXED }
        } else if is_legal(Mode { has_base: true, scale: 0, ..mode }) {
            self.target.sum_cost(Mode { offset: 0, ..mode })
        } else {
            self.target.sum_cost(mode)
        }
    }

    /// Whether reading a phi at `point`, which is past its increment, takes a copy. Within a block, a back end can
    /// mostly put the increment last.
    pub fn outlives_increment(&self, kind: Kind, increment: InstId, point: &Point) -> bool {
        self.body.block_of(increment) != self.body.block_of(point.before)
            || matches!(kind, Kind::Inside) && self.body[point.before].opcode.is_terminator()
    }

    /// What the uses at `point` cost if they are given an induction variable itself, which they must not overwrite.
    pub fn copy_cost(&self, kind: Kind, point: &Point) -> f32 {
        let consumes = |it: &Use| match self.body[it.user].opcode {
            Opcode::Phi => true,
            Opcode::Call | Opcode::Invoke => self.body.intrinsic(self.cx, it.user).is_none(),
            opcode => (opcode.is_shift() || opcode.is_division()) && it.index == 0 && self.target.overwrites_operands(),
        };
        f32::from(matches!(kind, Kind::Inside) && point.uses.iter().any(consumes))
    }

    /// The value that `phi` has in the next iteration.
    pub fn next_of(&self, phi: InstId) -> Option<InstId> {
        self.body.incoming(phi).find(|entry| self.loops.contains(self.id, entry.1))?.0.as_inst()
    }
}

impl Estimate<'_, '_> {
    fn point(&mut self, kind: Kind, point: &Point) {
        let (body, cx, target) = (self.study.body, self.study.cx, self.study.target);
        let block = body.block_of(point.before);
        let mut values: SmallVec<[Value; 2]> = point.uses.iter().map(|it| body.operand(it.user, it.index)).collect();
        match kind {
            Kind::Address => {
                let is_legal = |mode| target.is_legal_address(mode, point.bytes);
                let sum =
                    self.fold(Sum { parts: smallvec![((values[0], 1), 1)], offset: 0 }, block, point.bytes, is_legal);
                self.total.cost +=
                    point.weight * sum.mode().map_or(0.0, |mode| self.study.address_cost(mode, point.bytes));
                return sum.parts.iter().for_each(|part| self.need(part.0, point.weight));
            }
            Kind::Test(test) => {
                values = body.operands(test.compare).into();
                let is_fresh_sum =
                    body.defined_by(values[0], Opcode::Add).is_some_and(|sum| body.block_of(sum) == block);
                let is_free =
                    target.tests_zero_for_free() && test.distance.is_some() && cx.is_zero(values[1]) && is_fresh_sum;
                self.total.cost += if is_free { 0.0 } else { point.weight };
            }
            Kind::Inside | Kind::Outside => {
                let source =
                    body.defined_by(values[0], Opcode::Trunc).map_or(values[0], |trunc| body.operand(trunc, 0));
                let is_variable =
                    source.as_inst().is_some_and(|it| self.family.phis.contains(&it) || self.is_increment(it));
                self.total.cost += if is_variable { point.weight * self.study.copy_cost(kind, point) } else { 0.0 };
            }
        }
        for value in values {
            self.need((value, 1), point.weight);
            if let Some(&phi) = self.family.phis.iter().find(|&&phi| value == phi)
                && let Some(next) = self.study.next_of(phi).filter(|&next| self.study.precedes(next, point.before))
                && self.study.outlives_increment(kind, next, point)
                && self.counted.insert((value, 0))
            {
                self.total.cost += 1.0;
            }
        }
    }

    /// Counts all that goes into `product`.
    fn need(&mut self, product: Product, weight: f32) {
        self.pending.push((product, weight));
        while let Some((product @ (value, factor), weight)) = self.pending.pop() {
            if !self.counted.insert(product) {
                continue;
            }
            match value.as_inst().filter(|_| self.family.contains(value)) {
                None => self.invariant(value, weight),
                Some(_) if factor != 1 => {
                    self.total.cost += weight * self.study.target.multiply_cost(Some(factor));
                    self.pending.push(((value, 1), weight));
                }
                Some(inst) => {
                    let weight = weight.min(self.study.weight(self.study.body.block_of(inst)));
                    self.total.cost += weight * self.instruction(inst, weight);
                }
            }
        }
    }

    fn invariant(&mut self, value: Value, weight: f32) {
        let study = &mut *self.study;
        let is_free = match study.cx.as_i64(value) {
            Some(constant) => study.target.is_legal_immediate(constant),
            None => {
                study.evolution.get_in(value, study.header).is_some_and(|expr| study.is_at_hand(expr, self.pressure))
            }
        };
        self.total.registers += if is_free { 0.0 } else { share(weight) };
    }

    /// The cost of `inst` itself. Its operands are left pending.
    fn instruction(&mut self, inst: InstId, weight: f32) -> f32 {
        let (body, target) = (self.study.body, self.study.target);
        if self.family.phis.contains(&inst) {
            self.total.registers += 1.0;
            self.pending.extend(self.study.next_of(inst).map(|next| ((next.into(), 1), 1.0)));
            return self.study.once;
        }
        if let Some(sum) = self.as_sum(inst, 0) {
            let sum = self.fold(sum, body.block_of(inst), 0, |mode| target.sum_cost(mode) <= 1.0);
            self.pending.extend(sum.parts.iter().map(|part| (part.0, weight)));
            return sum.mode().map_or(sum.parts.len() as f32 - 1.0, |mode| target.sum_cost(mode));
        }
        let operands = body.operands(inst).iter().filter(|operand| operand.as_block().is_none());
        self.pending.extend(operands.map(|&operand| ((operand, 1), weight)));
        match body[inst].opcode {
            Opcode::Phi => 0.0,
            Opcode::ZExt => 0.5,
            Opcode::Mul => target.multiply_cost(None),
            Opcode::Sub | Opcode::Xor if !self.is_increment(inst) => target.multiply_cost(Some(-1)),
            _ => 1.0,
        }
    }

    fn is_increment(&self, inst: InstId) -> bool {
        self.family.phis.iter().any(|&phi| self.study.next_of(phi) == Some(inst))
    }

    /// Takes into `sum` the instructions behind its parts, while `fits` accepts the result.
    fn fold(&self, mut sum: Sum, block: BlockId, bytes: u64, fits: impl Fn(Mode) -> bool) -> Sum {
        let body = self.study.body;
        for _ in 0..MAX_FOLDED {
            let widened = (0..sum.parts.len()).find_map(|at| {
                let ((value, 1), scale) = sum.parts[at] else { return None };
                let inst =
                    value.as_inst().filter(|_| self.family.contains(value) && !self.counted.contains(&(value, 1)))?;
                let (inner, mut wider) = (self.as_sum(inst, bytes)?, sum.clone());
                wider.parts.remove(at);
                wider.parts.extend(inner.parts.iter().map(|&(product, own)| (product, own.wrapping_mul(scale))));
                wider.offset = wider.offset.wrapping_add(inner.offset.wrapping_mul(scale));
                // Only whole addresses are moved to the blocks of their accesses.
                let is_at_hand = body.block_of(inst) == block || inner.parts.iter().all(|part| part.0.1 == 1);
                (is_at_hand && wider.mode().is_some_and(&fits)).then_some(wider)
            });
            let Some(wider) = widened else { break };
            sum = wider;
        }
        sum
    }

    fn as_sum(&self, inst: InstId, bytes: u64) -> Option<Sum> {
        let (body, cx) = (self.study.body, self.study.cx);
        let (operands, mut sum) = (body.operands(inst), Sum::default());
        let mut add = |value: Value, factor: i64| match cx.as_i64(value) {
            Some(constant) => sum.offset = sum.offset.wrapping_add(constant.wrapping_mul(factor)),
            None => {
                let (multiplier, scale) = self.study.split_factor(factor, bytes);
                sum.parts.push(((value, multiplier), scale));
            }
        };
        match body[inst].opcode {
            Opcode::Add | Opcode::Or => operands.iter().for_each(|&operand| add(operand, 1)),
            Opcode::Mul => add(operands[0], cx.as_i64(operands[1])?),
            Opcode::Shl => add(operands[0], 1i64.checked_shl(cx.as_u64(operands[1])?.try_into().ok()?)?),
            Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::BitCast => add(operands[0], 1),
            Opcode::Gep => {
                let offset = body.gep_offset(cx, inst)?;
                add(operands[0], 1);
                offset.scaled.iter().for_each(|&(index, size)| add(index, size));
                sum.offset = sum.offset.wrapping_add(offset.constant);
            }
            _ => return None,
        }
        Some(sum)
    }
}
