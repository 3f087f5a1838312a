//! Flags that what is known of the operands justifies.

use lapidary_ir::InstId;

use crate::{Combiner, Folded, finished};

pub(crate) fn infer_no_wrap(c: &mut Combiner, inst: InstId) -> Folded {
    let [a, b] = c.args(inst);
    let flags = c.facts().with_no_wrap(c[inst].opcode, c[inst].flags, a, b);
    if flags == c[inst].flags {
        return None;
    }
    c.set_flags(inst, flags);
    finished("infer-flags")
}
