//! Flags that what is known of the operands justifies.

use lapidary_ir::{Flags, InstId, Opcode};
use lapidary_value_facts::Overflow;

use crate::{Combiner, Folded, changed, replaced};

/// `add`, `xor` and `or` of values without common bits are `or disjoint`.
pub(crate) fn infer_disjoint(c: &mut Combiner, inst: InstId) -> Folded {
    let [a, b] = c.args(inst);
    if c[inst].flags.contains(Flags::DISJOINT) || !c.facts().have_no_common_bits(a, b) {
        return None;
    }
    if c[inst].opcode != Opcode::Or {
        return replaced("disjoint-or", c.binary_with(Opcode::Or, Flags::DISJOINT, a, b));
    }
    c.set_flags(inst, Flags::DISJOINT);
    changed("infer-flags")
}

pub(crate) fn infer_no_wrap(c: &mut Combiner, inst: InstId) -> Folded {
    let ([a, b], opcode, facts) = (c.args(inst), c[inst].opcode, c.facts());
    let mut flags = c[inst].flags;
    for (flag, signed) in [(Flags::NSW, true), (Flags::NUW, false)] {
        if !flags.contains(flag) && facts.overflow(opcode, signed, a, b) == Overflow::Never {
            flags |= flag;
        }
    }
    if flags == c[inst].flags {
        return None;
    }
    c.set_flags(inst, flags);
    changed("infer-flags")
}
