//! How many high bits of a value repeat its sign.

use lapidary_ir::{ConstantKind, Flags, InstId, Intrinsic, Opcode, Value};

use crate::Facts;
use crate::facts::MAX_DEPTH;

/// Sign bits.
impl Facts<'_> {
    /// How many high bits are known to equal the sign bit, itself included.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.sign_bits_below(value, 0)
    }

    /// The most bits that the signed value can need.
    pub fn significant_bits(&self, value: Value) -> u32 {
        self.width_of(value) + 1 - self.sign_bits(value)
    }

    fn sign_bits_below(&self, value: Value, depth: u32) -> u32 {
        if let Some(constant) = value.as_constant() {
            let of_lane = |&lane| self.cx.as_int(lane).map_or(1, |lane| lane.sign_bits());
            return match self.cx.constant(constant) {
                ConstantKind::Aggregate(lanes) => {
                    lanes.iter().filter(|&&lane| !self.cx.is_poison(lane)).map(of_lane).min().unwrap_or(1)
                }
                _ => self.int_constant(value).map_or(1, |int| int.sign_bits()),
            };
        }
        let inst = value.as_inst().filter(|_| depth < MAX_DEPTH);
        let structural = inst.and_then(|inst| self.sign_bits_of_inst(inst, depth + 1)).unwrap_or(1);
        if structural > 1 && depth > 0 {
            return structural;
        }
        let declared = self
            .declared_range(value)
            .map_or(1, |range| range.signed_min().sign_bits().min(range.signed_max().sign_bits()));
        structural.max(declared).max(self.known_bits_below(value, depth).min_sign_bits())
    }

    fn sign_bits_of_inst(&self, inst: InstId, depth: u32) -> Option<u32> {
        use Opcode::*;
        let (operands, width) = (self.body.operands(inst), self.width_of(inst.into()));
        let of = |value: Value| Some(self.sign_bits_below(value, depth)).filter(|&count| count > 1);
        let fewest =
            |values: &[Value]| values.iter().rev().try_fold(width, |fewest, &value| Some(fewest.min(of(value)?)));
        let amount = || Some(self.int_constant(operands[1])?.limited(width));
        let divisor = || self.int_constant(operands[1]).filter(|divisor| divisor.is_positive());
        let count = match self.body[inst].opcode {
            SExt => width - self.width_of(operands[0]) + of(operands[0]).unwrap_or(1),
            Trunc => of(operands[0])?.checked_sub(self.width_of(operands[0]) - width)?,
            AShr => of(operands[0]).unwrap_or(1) + amount().unwrap_or(0),
            Shl => {
                let amount = amount()?;
                match self.operands_of(operands[0], ZExt) {
                    // The zeros are all shifted out, so it might as well have been a sign extension.
                    Some([narrow]) if amount >= width - self.width_of(narrow) => {
                        (width - self.width_of(narrow) + of(narrow)?).checked_sub(amount)?
                    }
                    _ => of(operands[0])?.checked_sub(amount)?,
                }
            }
            SDiv => divisor()?.active_bits() - 1 + of(operands[0]).unwrap_or(1),
            SRem => {
                of(operands[0]).unwrap_or(1).max(divisor().map_or(1, |divisor| divisor.add_i64(-1).leading_zeros()))
            }
            And | Or | Xor => fewest(operands)?,
            Add | Sub => {
                let (opcode, constant) = (self.body[inst].opcode, |at: usize| self.int_constant(operands[at]));
                let decrement = (opcode == Add && constant(1).is_some_and(|step| step.is_all_ones())).then_some(0);
                let negation = (opcode == Sub && constant(0).is_some_and(|zero| zero.is_zero())).then_some(1);
                match decrement.or(negation).map(|at| self.known_bits_below(operands[at], depth)) {
                    Some(known) if known.max_active_bits() <= 1 => width,
                    Some(known) if known.is_non_negative() => known.min_sign_bits(),
                    _ => fewest(operands)? - 1,
                }
            }
            Mul => (of(operands[1])? + of(operands[0])?).checked_sub(width + 1)?,
            Select => fewest(&operands[1..])?,
            Phi if operands.len() <= 8 => self.incoming(inst)?.try_fold(width, |fewest, entry| {
                Some(fewest.min(entry.facts.sign_bits_below(entry.value, depth.max(MAX_DEPTH - 2))))
                    .filter(|&count| count > 1)
            })?,
            Call => match self.intrinsic(inst.into())? {
                (Intrinsic::Abs, args) => of(args[0])? - 1,
                (Intrinsic::Scmp | Intrinsic::Ucmp, _) => width - 1,
                (id @ (Intrinsic::Smin | Intrinsic::Smax), args) => {
                    let [low, high] = self.range_of_intrinsic(id, args, width, MAX_DEPTH - 1)?.bounds(true);
                    fewest(args).unwrap_or(1).max(low.sign_bits().min(high.sign_bits()))
                }
                (Intrinsic::Umin | Intrinsic::Umax, args) => fewest(args)?,
                _ => return None,
            },
            BitCast if self.cx.scalar_width(self.type_of(operands[0]))?.is_multiple_of(width) => {
                (of(operands[0])? == self.width_of(operands[0])).then_some(width)?
            }
            ZExt if self.body[inst].flags.contains(Flags::NNEG) => {
                width - self.width_of(operands[0]) + of(operands[0])?
            }
            _ => fewest(&self.lane_sources(inst)?)?,
        };
        Some(count.clamp(1, width.max(1)))
    }
}
