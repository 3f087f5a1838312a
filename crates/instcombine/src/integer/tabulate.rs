//! Arithmetic that depends on nothing but one or two conditions, evaluated for each of their values.

use lapidary_ir::{ApInt, InstId, Opcode, Value};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

const MAX_DEPTH: u32 = 3;

/// A result for each setting of the conditions; the first is the low bit of the index.
type Results = [ApInt; 4];

#[derive(Default)]
struct Tabulation {
    conditions: SmallVec<[Value; 2]>,
    /// The instructions that go if the root does.
    dying: usize,
}

impl Tabulation {
    fn choose(&mut self, condition: Value, then: ApInt, other: ApInt) -> Option<Results> {
        if !self.conditions.contains(&condition) {
            (self.conditions.len() < 2).then(|| self.conditions.push(condition))?;
        }
        let bit = usize::from(self.conditions[0] != condition);
        Some(std::array::from_fn(|row| if row >> bit & 1 == 1 { then.clone() } else { other.clone() }))
    }

    fn evaluate(&mut self, c: &Combiner, value: Value, depth: u32, dies: bool) -> Option<Results> {
        let Some(inst) = value.as_inst() else {
            return c.as_int(value).map(|number| std::array::from_fn(|_| number.clone()));
        };
        let (operation, dies) = (&c[inst], depth == 0 || (dies && c.has_one_use(inst)));
        self.dying += usize::from(dies);
        match (operation.opcode, c.operands(inst)) {
            (opcode @ (Opcode::ZExt | Opcode::SExt), &[bit]) if c.width(bit) == 1 => {
                let one = ApInt::from_i64(c.width(inst), if opcode == Opcode::ZExt { 1 } else { -1 });
                self.choose(bit, one, ApInt::zero(c.width(inst)))
            }
            (Opcode::Select, &[condition, then, other])
                if c.cx.lanes(c.type_of(condition)) == c.cx.lanes(operation.ty) =>
            {
                self.choose(condition, c.as_int(then)?, c.as_int(other)?)
            }
            (opcode, &[a, b]) if depth < MAX_DEPTH && (opcode.is_int_binary() || opcode == Opcode::ICmp) => {
                let (a, b) = (self.evaluate(c, a, depth + 1, dies)?, self.evaluate(c, b, depth + 1, dies)?);
                let result = |row: usize| match operation.int_predicate() {
                    Some(predicate) => Some(ApInt::from_bool(fold::int_compare(predicate, &a[row], &b[row]))),
                    None => fold::int_binary(opcode, lapidary_ir::Flags::empty(), &a[row], &b[row]),
                };
                Some([result(0)?, result(1)?, result(2)?, result(3)?])
            }
            _ => None,
        }
    }
}

/// The function of two conditions that is true in the rows of `set`: an operation and which operands it inverts, or no
/// operation and which condition it is; and whether that gives the complement.
fn formula(set: u8) -> (Option<Opcode>, [bool; 2], bool) {
    match set {
        0b1010 | 0b0101 => (None, [true, false], set == 0b0101),
        0b1100 | 0b0011 => (None, [false, true], set == 0b0011),
        0b0110 | 0b1001 => (Some(Opcode::Xor), [false; 2], set == 0b1001),
        0b1110 | 0b0001 => (Some(Opcode::Or), [false; 2], set == 0b0001),
        _ => {
            let complemented = set.count_ones() == 3;
            let row = if complemented { set.trailing_ones() } else { set.trailing_zeros() };
            (Some(Opcode::And), [row & 1 == 0, row & 2 == 0], complemented)
        }
    }
}

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let mut table = Tabulation::default();
    let results = table.evaluate(c, inst.into(), 0, true)?;
    let (ty, &a, &b) = (c[inst].ty, table.conditions.first()?, table.conditions.last()?);
    let Some(special) = results.iter().find(|&result| *result != results[0]) else {
        return replaced("tabulate", c.constant(ty, results[0].clone()));
    };
    results.iter().all(|result| result == special || *result == results[0]).then_some(())?;
    let set = results.iter().rev().fold(0, |set, result| set << 1 | u8::from(result == special));
    let (opcode, marked, complemented) = formula(set);
    let (then, other) = if complemented { (&results[0], special) } else { (special, &results[0]) };
    let is_bare = c.width(inst) == 1 && then.is_one();
    let logic = opcode.map_or(0, |_| 1 + marked.iter().filter(|&&inverted| inverted).count());
    if logic + usize::from(!is_bare) > table.dying
        || (opcode.is_some() && table.dying == 1 && c[inst].opcode != Opcode::ICmp)
    {
        return None;
    }
    let condition = match opcode {
        Some(opcode) => {
            let [a, b] =
                [(a, marked[0]), (b, marked[1])].map(|(value, inverted)| if inverted { c.not(value) } else { value });
            c.binary(opcode, a, b)
        }
        None if marked[0] => a,
        None => b,
    };
    replaced("tabulate", c.select(condition, c.constant(ty, then.clone()), c.constant(ty, other.clone())))
}
