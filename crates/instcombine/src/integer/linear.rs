//! Sums of multiples: a tree of additions, subtractions and scalings whose terms cancel or merge is built anew.

use lapidary_ir::{ApInt, Flags, InstId, Opcode, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

const MAX_DEPTH: u32 = 4;

struct Sum {
    terms: SmallVec<[(Value, ApInt); 8]>,
    constant: ApInt,
    /// The instructions that go if the root does.
    dying: usize,
    /// Whether a value came up twice.
    merged: bool,
    /// How many constants were added up.
    constants: usize,
}

impl Sum {
    /// Adds `factor * value`. `dies` says whether the user of `value` goes.
    fn add(&mut self, c: &Combiner, value: Value, factor: ApInt, depth: u32, dies: bool) {
        if let Some(number) = c.cx.as_splat_int(value) {
            self.constants += 1;
            self.constant = self.constant.add(&number.mul(&factor));
            return;
        }
        let dies = depth == 0 || (dies && c.has_one_use(value));
        if let Some(inst) = value.as_inst().filter(|&it| depth < MAX_DEPTH && (dies || depth < 2) && is_linear(c, it)) {
            let [a, b] = c.args(inst);
            let (of_a, of_b) = match (c[inst].opcode, c.cx.as_splat_int(b)) {
                (Opcode::Sub, _) => (factor.clone(), Some(factor.neg())),
                (Opcode::Xor, _) => (factor.neg(), Some(factor)),
                (Opcode::Mul, Some(number)) => (factor.mul(&number), None),
                (Opcode::Shl, Some(amount)) => (factor.shl(amount.limited(factor.width())), None),
                _ => (factor.clone(), Some(factor)),
            };
            self.dying += usize::from(dies);
            self.add(c, a, of_a, depth + 1, dies);
            of_b.into_iter().for_each(|factor| self.add(c, b, factor, depth + 1, dies));
        } else if let Some(term) = self.terms.iter_mut().find(|term| term.0 == value) {
            (term.1, self.merged) = (term.1.add(&factor), true);
        } else {
            self.terms.push((value, factor));
        }
    }
}

fn is_linear(c: &Combiner, inst: InstId) -> bool {
    match c[inst].opcode {
        Opcode::Add | Opcode::Sub => true,
        Opcode::Or => c[inst].flags.contains(Flags::DISJOINT),
        Opcode::Xor => c.cx.as_splat_int(c.operand(inst, 1)).is_some_and(|mask| mask.is_all_ones()),
        Opcode::Mul | Opcode::Shl => c.cx.as_splat_int(c.operand(inst, 1)).is_some(),
        _ => false,
    }
}

pub(crate) fn collect_terms(c: &mut Combiner, inst: InstId) -> Folded {
    let has_tree = c.operands(inst).iter().any(|operand| operand.as_inst().is_some_and(|it| is_linear(c, it)));
    if !has_tree {
        return None;
    }
    let (ty, width) = (c[inst].ty, c.width(inst));
    let mut sum = Sum { terms: SmallVec::new(), constant: ApInt::zero(width), dying: 0, merged: false, constants: 0 };
    sum.add(c, inst.into(), ApInt::one(width), 0, true);
    sum.terms.retain(|term| !term.1.is_zero());
    // Subtractions come last, so that they have something to subtract from.
    sum.terms.sort_by_key(|term| term.1.is_all_ones());
    let scalings = sum.terms.iter().filter(|term| !term.1.is_one() && !term.1.is_all_ones()).count();
    let starts_negative = sum.terms.first().is_some_and(|term| term.1.is_all_ones());
    let joins = (sum.terms.len() + usize::from(starts_negative || !sum.constant.is_zero())).saturating_sub(1);
    if !(sum.merged || sum.constants > 1) || scalings + joins >= sum.dying + usize::from(sum.dying == 1 && sum.merged) {
        return None;
    }
    let constant = c.constant(ty, sum.constant);
    let mut total = starts_negative.then_some(constant);
    for (value, factor) in sum.terms {
        let subtracts = factor.is_all_ones();
        let term =
            if subtracts || factor.is_one() { value } else { c.binary(Opcode::Mul, value, c.constant(ty, factor)) };
        total =
            Some(total.map_or(term, |total| c.binary(if subtracts { Opcode::Sub } else { Opcode::Add }, total, term)));
    }
    let result = match total {
        Some(total) if starts_negative || c.is_int(constant, 0) => total,
        Some(total) => c.binary(Opcode::Add, total, constant),
        None => constant,
    };
    replaced("collect-terms", result)
}
