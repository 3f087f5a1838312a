//! Dividing or multiplying by a power of two that is made by shifts is shifting by its logarithm.

use lapidary_ir::{ApInt, Flags, InstId, Intrinsic, Opcode, Value};

use crate::{Combiner, Folded, replaced};

const MAX_DEPTH: u32 = 6;

/// Builds the base-two logarithm of `value`. With `non_zero`, a shift need not prove that its bit survives.
fn logarithm(c: &mut Combiner, value: Value, non_zero: bool, depth: u32) -> Option<Value> {
    let ty = c.type_of(value);
    if let Some(number) = c.as_int(value) {
        return Some(c.constant(ty, ApInt::new(number.width(), number.exact_log2()?.into())));
    }
    let inst = value.as_inst().filter(|&inst| depth < MAX_DEPTH && (depth == 0 || c.has_one_use(inst)))?;
    let keeps_bit = non_zero || c[inst].flags.intersects(Flags::NUW | Flags::NSW | Flags::EXACT);
    let of =
        |c: &mut Combiner, index, non_zero| c.attempt(|c| logarithm(c, c.operand(inst, index), non_zero, depth + 1));
    match c[inst].opcode {
        Opcode::ZExt => of(c, 0, non_zero).map(|log| c.resize(log, ty, false)),
        Opcode::Trunc if keeps_bit && (non_zero || c[inst].flags.contains(Flags::NUW)) => {
            of(c, 0, non_zero).map(|log| c.resize(log, ty, false))
        }
        Opcode::Shl if keeps_bit || c.is_int(c.operand(inst, 0), 1) => {
            of(c, 0, non_zero).map(|log| c.binary(Opcode::Add, log, c.operand(inst, 1)))
        }
        Opcode::LShr if keeps_bit => of(c, 0, non_zero).map(|log| c.binary(Opcode::Sub, log, c.operand(inst, 1))),
        Opcode::And if non_zero => of(c, 0, true).or_else(|| of(c, 1, true)),
        Opcode::Select => {
            let (then, other) = (of(c, 1, non_zero)?, of(c, 2, non_zero)?);
            Some(c.select(c.operand(inst, 0), then, other))
        }
        _ => {
            let extreme = c.intrinsic(c.cx, inst).filter(|it| matches!(it, Intrinsic::Umin | Intrinsic::Umax))?;
            let logs = [of(c, 0, false)?, of(c, 1, false)?];
            Some(c.call_intrinsic(extreme, &[ty], &logs))
        }
    }
}

pub(crate) fn shift_instead(c: &mut Combiner, inst: InstId) -> Folded {
    let ([a, b], flags) = (c.args(inst), c[inst].flags);
    let divides = c[inst].opcode == Opcode::UDiv;
    [(a, b), (b, a)].into_iter().take(if divides { 1 } else { 2 }).find_map(|(value, power)| {
        power.as_inst().filter(|&power| divides || c.has_one_use(power))?;
        let amount = c.attempt(|c| logarithm(c, power, divides, 0))?;
        let opcode = if divides { Opcode::LShr } else { Opcode::Shl };
        replaced("shift-by-logarithm", c.binary_with(opcode, flags - Flags::NSW, value, amount))
    })
}
