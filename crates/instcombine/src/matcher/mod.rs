//! Runs the compiled rules: walks a decision tree, then tries the rules whose shape fits.

mod evaluate;
mod instantiate;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::LazyLock;

use lapidary_ir::{ConstantKind, InstId, Operation, Value};
use lapidary_rules::table::{self, Action, Step, Test, Variant};
use lapidary_rules::{Flags, Op, Predicate, PredicateMap};
use smallvec::SmallVec;

use crate::{Combiner, Folded, Mode, replaced};

mod tables {
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

static STEPS: &[[u8; Step::SIZE]] = include_bytes!(concat!(env!("OUT_DIR"), "/steps.bin")).as_chunks().0;
static JUMPS: &[[u8; 2]] = include_bytes!(concat!(env!("OUT_DIR"), "/jumps.bin")).as_chunks().0;
static VARIANTS: &[[u8; Variant::SIZE]] = include_bytes!(concat!(env!("OUT_DIR"), "/variants.bin")).as_chunks().0;
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| tables::TEXTS.lines().collect());

/// An operation that need not exist as an instruction, and the values below it that the walk has loaded.
struct Subject {
    root: Operation,
    /// Its flags and predicate as rules see them.
    flags: Flags,
    predicate: Predicate,
    values: [Value; 256],
    classes: [u8; 256],
}

/// A rule whose shape fits.
struct Match<'s> {
    subject: &'s Subject,
    variant: Variant,
    action: &'static Action,
    /// The number of lanes in which constants differ: one for scalars and splats.
    lanes: u64,
}

/// Rewrites `inst` by the first rule that applies.
pub(crate) fn apply_rules(c: &mut Combiner, inst: InstId) -> Folded {
    let end = if c.mode == Mode::Simplify { tables::SIMPLIFYING_VARIANTS } else { u16::MAX };
    rewrite(c, inst, |variant| variant < end).and_then(|(name, result)| replaced(name, result))
}

/// The name and the result of the first rule that applies, among the variants that `admits` accepts.
fn rewrite(c: &mut Combiner, inst: InstId, admits: impl Fn(u16) -> bool) -> Option<(&'static str, Value)> {
    let op = vocabulary::op_of(c, &c[inst], c.operands(inst))?;
    let mut subject = Subject::new(&c[inst], inst.into());
    let candidates = subject.walk(c, op, c.operands(inst), admits);
    let found = candidates.into_iter().find_map(|variant| subject.check(c, variant).filter(|it| it.pays(c)))?;
    Some((NAMES[usize::from(found.variant.rule)], found.instantiate(c)))
}

/// Whether rules know what `inst` does: it then works lane by lane, from its operands alone.
pub(crate) fn knows(c: &Combiner, inst: InstId) -> bool {
    vocabulary::op_of(c, &c[inst], c.operands(inst)).is_some()
}

/// A value that exists and that a rule puts in place of `operation` on `operands`.
pub(crate) fn simplify(c: &Combiner, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let op = vocabulary::op_of(c, operation, operands)?;
    // No simplification asks about the root's own value.
    let mut subject = Subject::new(operation, operands[0]);
    let candidates = subject.walk(c, op, operands, |variant| variant < tables::SIMPLIFYING_VARIANTS);
    let found = candidates.into_iter().find_map(|variant| subject.check(c, variant))?;
    Some(found.operand(c, found.action.result))
}

impl Subject {
    #[inline]
    fn new(root: &Operation, value: Value) -> Self {
        let predicate = vocabulary::predicate_of(root);
        Self { root: *root, flags: Flags(0), predicate, values: [value; 256], classes: [table::OTHER; 256] }
    }

    #[inline]
    fn load(&mut self, c: &Combiner, first: u8, operands: &[Value]) {
        for (slot, &value) in (usize::from(first)..256).zip(operands) {
            self.values[slot] = value;
            self.classes[slot] = match value.as_inst() {
                Some(inst) => vocabulary::op_of(c, &c[inst], c.operands(inst)).map_or(table::OTHER, |op| op as u8),
                None if value.is_constant() => table::CONSTANT,
                None => table::OTHER,
            };
        }
    }

    fn inst(&self, slot: u8) -> InstId {
        self.values[usize::from(slot)].as_inst().expect("an earlier step found an instruction")
    }

    fn flags(&self, c: &Combiner, slot: u8) -> Flags {
        if slot == 0 {
            return self.flags;
        }
        let inst = self.inst(slot);
        vocabulary::flags_of(c, &c[inst], c.operands(inst))
    }

    #[inline]
    fn predicate(&self, c: &Combiner, slot: u8) -> Predicate {
        if slot == 0 { self.predicate } else { vocabulary::predicate_of(&c[self.inst(slot)]) }
    }

    /// The variants whose shape fits, best first.
    #[inline]
    fn walk(&mut self, c: &Combiner, op: Op, operands: &[Value], admits: impl Fn(u16) -> bool) -> SmallVec<[u16; 32]> {
        self.flags = vocabulary::flags_of(c, &self.root, operands);
        if op.commutes() && operands[0].is_constant() && !operands[1].is_constant() {
            self.predicate = self.predicate.map(PredicateMap::Swap);
            self.load(c, 1, &[operands[1], operands[0]]);
        } else {
            self.load(c, 1, &operands[..op.arity()]);
        }
        let tree = table::tree(op, self.predicate);
        let steps = &STEPS[tables::TREES[tree]..tables::TREES[tree + 1]];
        let (mut next, mut found) = (0, SmallVec::new());
        while let Some(&bytes) = steps.get(next) {
            let Step { slot, test, below } = Step::from_bytes(bytes);
            let value = self.values[usize::from(slot)];
            let passes = match test {
                Test::Switch(row) => {
                    let entry = usize::from(row) * table::CLASSES + usize::from(self.classes[usize::from(slot)]);
                    next += usize::from(u16::from_le_bytes(JUMPS[entry]));
                    continue;
                }
                Test::Break => false,
                Test::Is { op, operands } => {
                    let fits = self.classes[usize::from(slot)] == op;
                    if fits {
                        self.load(c, operands, &c.operands(self.inst(slot))[..Op::ALL[usize::from(op)].arity()]);
                    }
                    fits
                }
                Test::Constant => value.is_constant() && is_integer_constant(c, value),
                Test::Literal(0) if value.is_constant() && value.as_small_int().is_none() => is_null(c, value),
                Test::Literal(number) => value.is_constant() && c.is_int(value, number.into()),
                Test::Same(other) => value == self.values[usize::from(other)],
                Test::Predicates(set) => set & self.predicate(c, slot).bit() != 0,
                Test::Flags(flags) => self.flags(c, slot).contains(flags),
                Test::OneUse => c.has_one_use(value),
                Test::Accept(variant) => {
                    if admits(variant) {
                        found.push(variant);
                    }
                    true
                }
            };
            next += 1 + if passes { 0 } else { usize::from(below) };
        }
        if found.len() > 1 {
            found.sort_unstable();
        }
        found
    }

    /// The match of a variant whose shape fits, if its condition holds.
    #[inline]
    fn check(&self, c: &Combiner, variant: u16) -> Option<Match<'_>> {
        let variant = Variant::from_bytes(VARIANTS[usize::from(variant)]);
        let mut found = Match { subject: self, variant, action: &tables::RULES[usize::from(variant.rule)], lanes: 1 };
        if self.root.ty.is_vector() {
            for constant in variant.slots.iter().filter_map(|&slot| self.values[usize::from(slot)].as_constant()) {
                if let ConstantKind::Aggregate(lanes) = c.cx.constant(constant) {
                    found.lanes = lanes.len() as u64;
                    if found.action.needs_whole_constants && lanes.iter().any(|&lane| c.cx.is_poison(lane)) {
                        return None;
                    }
                }
            }
        }
        (found.action.condition == 0 || found.holds(c, found.action.condition)).then_some(found)
    }
}

/// Whether `value` is an integer, or a vector of integers and poison.
#[inline]
fn is_integer_constant(c: &Combiner, value: Value) -> bool {
    value.as_small_int().is_some()
        || c.cx.as_splat_int(value).is_some()
        || value.as_constant().is_some_and(|constant| match c.cx.constant(constant) {
            ConstantKind::Aggregate(lanes) if c.cx.type_of(constant).is_vector() => {
                lanes.iter().all(|&lane| c.cx.as_int(lane).is_some() || c.cx.is_poison(lane))
            }
            _ => false,
        })
}

fn is_null(c: &Combiner, value: Value) -> bool {
    c.is_int(value, 0) || (c.cx.is_zero(value) && c.cx.scalar_type(c.type_of(value)).is_pointer())
}
