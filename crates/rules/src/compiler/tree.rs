//! From patterns to one decision tree per operation.

use super::{Error, Rule, Shape};
use crate::table::{self, CLASSES, CONSTANT, MAX_NODES, OTHER, Step, Test, Variant};
use crate::{Op, Predicate, PredicateMap};

/// A test of a slot.
type Check = (u8, Test);

/// A trie of checks. Variants that begin alike share their first checks.
#[derive(Default)]
struct Trie {
    children: Vec<(Check, Trie)>,
}

impl Trie {
    fn insert(&mut self, checks: &[Check]) {
        let Some((first, rest)) = checks.split_first() else { return };
        let index = self.children.iter().position(|child| child.0 == *first).unwrap_or_else(|| {
            self.children.push((*first, Trie::default()));
            self.children.len() - 1
        });
        self.children[index].1.insert(rest);
    }

    /// Lays the trie out. Siblings that ask one slot for different classes become a switch.
    fn flatten(&self, layout: &mut Layout) -> Result<(), Error> {
        let mut slots: Vec<u8> = self.children.iter().map(|child| child.0.0).collect();
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            let siblings = self.children.iter().filter(|child| child.0.0 == slot);
            let (mut cases, mut plain): (Vec<_>, Vec<_>) = siblings.partition(|child| class(child.0.1).is_some());
            if cases.len() < 2 {
                plain.append(&mut cases);
            }
            plain.into_iter().try_for_each(|child| layout.subtree(child))?;
            if cases.is_empty() {
                continue;
            }
            cases.sort_by_key(|child| class(child.0.1));
            let (row, start) = (layout.jumps.len(), layout.steps.len());
            layout.jumps.push([0; CLASSES]);
            layout.steps.push(Step { slot, test: Test::Switch(narrow(row)?), below: 0 });
            let mut breaks = Vec::new();
            for case in cases.chunk_by(|a, b| class(a.0.1) == class(b.0.1)) {
                if layout.steps.len() > start + 1 {
                    breaks.push(layout.steps.len());
                    layout.steps.push(Step { slot, test: Test::Break, below: 0 });
                }
                layout.jumps[row][usize::from(class(case[0].0.1).unwrap_or(OTHER))] =
                    narrow(layout.steps.len() - start)?;
                case.iter().try_for_each(|child| layout.subtree(child))?;
            }
            breaks.into_iter().try_for_each(|at| layout.close(at))?;
            let end = narrow(layout.steps.len() - start)?;
            layout.jumps[row].iter_mut().filter(|jump| **jump == 0).for_each(|jump| *jump = end);
        }
        Ok(())
    }
}

/// The one class of values that can pass `test`.
fn class(test: Test) -> Option<u8> {
    match test {
        Test::Is { op, .. } => Some(op),
        Test::Constant | Test::Literal(_) => Some(CONSTANT),
        _ => None,
    }
}

fn narrow(count: usize) -> Result<u16, Error> {
    count.try_into().map_err(|_| Error::TooMany("steps"))
}

/// The trees as a matcher walks them.
#[derive(Default)]
pub(super) struct Layout {
    pub steps: Vec<Step>,
    pub jumps: Vec<[u16; CLASSES]>,
    /// Where each tree starts. A last entry ends the last tree.
    pub starts: Vec<usize>,
}

impl Layout {
    fn subtree(&mut self, &((slot, test), ref below): &(Check, Trie)) -> Result<(), Error> {
        let at = self.steps.len();
        self.steps.push(Step { slot, test, below: 0 });
        below.flatten(self)?;
        self.close(at)
    }

    /// Has the step `at` skip all that follows it so far.
    fn close(&mut self, at: usize) -> Result<(), Error> {
        self.steps[at].below = narrow(self.steps.len() - at - 1)?;
        Ok(())
    }
}

/// The trees of all operations, as they grow.
pub(super) struct Forest {
    tries: Vec<Trie>,
    /// The slots whose operands have slots, in the order in which they got them.
    expanded: Vec<u8>,
    pub variants: Vec<Variant>,
}

impl Forest {
    pub fn new() -> Self {
        Self { tries: (0..table::TREES).map(|_| Trie::default()).collect(), expanded: Vec::new(), variants: Vec::new() }
    }

    /// Adds every commuted form of `rule`. Constants stay on the right, where the optimizer puts them first.
    pub fn add(&mut self, index: u16, rule: &Rule) -> Result<(), Error> {
        let is_constant = |node: u8| matches!(rule.nodes[usize::from(node)].shape, Shape::Constant | Shape::Literal(_));
        let mut swaps = vec![0u32];
        for (node, op, operands) in rule.instructions() {
            if op.commutes() && !is_constant(operands[1]) {
                swaps = swaps.iter().flat_map(|&set| [set, set | 1 << node]).collect();
            }
        }
        let root = rule.instructions().next().expect("a pattern is an instruction").1;
        for swapped in swaps {
            let mut variant = Variant { rule: index, swapped, slots: [0; MAX_NODES] };
            let mut checks = self.checks(rule, &mut variant)?;
            checks.push((0, Test::Accept(self.variants.len().try_into().map_err(|_| Error::TooMany("variants"))?)));
            // The choice of tree settles the root's operation and predicate.
            let restriction = checks.extract_if(.., |check| matches!(check, (0, Test::Predicates(_)))).last();
            let admits = |predicate: &Predicate| !matches!(restriction, Some((_, Test::Predicates(set))) if set & predicate.bit() == 0);
            for predicate in Predicate::NAMED
                .map(|named| named.0)
                .into_iter()
                .filter(admits)
                .take(if root == Op::ICmp { 10 } else { 1 })
            {
                self.tries[table::tree(root, predicate)].insert(&checks[1..]);
            }
            self.variants.push(variant);
        }
        Ok(())
    }

    /// The checks of one variant, breadth first and shapes before details, so that variants share the most.
    fn checks(&mut self, rule: &Rule, variant: &mut Variant) -> Result<Vec<Check>, Error> {
        let (mut shapes, mut details, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        let mut queue = std::collections::VecDeque::from([(0u8, 0u8)]);
        while let Some((node, slot)) = queue.pop_front() {
            variant.slots[usize::from(node)] = slot;
            match &rule.nodes[usize::from(node)].shape {
                Shape::Any => {}
                Shape::Same(first) => repeats.push((slot, *first)),
                Shape::Constant => shapes.push((slot, Test::Constant)),
                Shape::Literal(number) => shapes.push((slot, Test::Literal(*number))),
                Shape::Instruction { op, operands, flags, predicates, one_use } => {
                    let first = self.operand_slots(slot)?;
                    shapes.push((slot, Test::Is { op: *op as u8, operands: first }));
                    let (mut operands, mut predicates) = (operands.clone(), *predicates);
                    if variant.swapped >> node & 1 == 1 {
                        operands.swap(0, 1);
                        let admitted = Predicate::NAMED.iter().filter(|named| predicates & named.0.bit() != 0);
                        predicates = admitted.map(|named| named.0.map(PredicateMap::Swap).bit()).sum();
                    }
                    queue.extend(operands.into_iter().zip(first..=u8::MAX));
                    let restricts = *op == Op::ICmp && (predicates.count_ones() as usize) < Predicate::NAMED.len();
                    details.extend(restricts.then_some((slot, Test::Predicates(predicates))));
                    details.extend((flags.0 != 0).then_some((slot, Test::Flags(*flags))));
                    details.extend(one_use.then_some((slot, Test::OneUse)));
                }
            }
        }
        let mut pairs: Vec<(u8, u8)> = (repeats.into_iter())
            .map(|(slot, first)| (slot, variant.slots[usize::from(first)]))
            .map(|(a, b)| (a.min(b), a.max(b)))
            .collect();
        pairs.sort_unstable();
        Ok(shapes.into_iter().chain(pairs.into_iter().map(|(a, b)| (a, Test::Same(b)))).chain(details).collect())
    }

    /// The first of the three slots for the operands of the instruction in `slot`.
    fn operand_slots(&mut self, slot: u8) -> Result<u8, Error> {
        let index = self.expanded.iter().position(|&known| known == slot).unwrap_or_else(|| {
            self.expanded.push(slot);
            self.expanded.len() - 1
        });
        u8::try_from(3 * index + 3).map(|last| last - 2).map_err(|_| Error::TooMany("positions in patterns"))
    }

    pub fn flatten(&self) -> Result<Layout, Error> {
        let mut layout = Layout { starts: vec![0], ..Layout::default() };
        for trie in &self.tries {
            trie.flatten(&mut layout)?;
            layout.starts.push(layout.steps.len());
        }
        Ok(layout)
    }
}
