//! Flags that what is known of the operands justifies.

use lapidary_ir::{Flags, InstId};
use lapidary_value_facts::Overflow;

use crate::{Combiner, Folded, finished};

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
    finished("infer-flags")
}
