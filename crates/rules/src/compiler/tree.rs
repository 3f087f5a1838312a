//! From patterns to one decision tree per operation.

use super::{Error, Rule, Shape};
use crate::table::{MAX_NODES, Step, Test, Variant};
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

    /// Puts siblings that ask one slot for different operations behind one check, which most operands fail.
    fn guard(&mut self) {
        self.children.iter_mut().for_each(|child| child.1.guard());
        let asks = |child: &(Check, Trie), slot| matches!(child.0, (tested, Test::Is { .. }) if tested == slot);
        let slots: Vec<u8> = self.children.iter().map(|child| child.0.0).collect();
        for slot in slots {
            if self.children.iter().filter(|child| asks(child, slot)).count() > 2 {
                let children = self.children.extract_if(.., |child| asks(child, slot)).collect();
                self.children.push(((slot, Test::Instruction), Trie { children }));
            }
        }
    }

    fn flatten(&self, steps: &mut Vec<Step>) -> Result<(), Error> {
        for &((slot, test), ref subtree) in &self.children {
            let at = steps.len();
            steps.push(Step { slot, test, below: 0 });
            subtree.flatten(steps)?;
            steps[at].below = (steps.len() - at - 1).try_into().map_err(|_| Error::TooMany("steps"))?;
        }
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
        Self { tries: Op::ALL.iter().map(|_| Trie::default()).collect(), expanded: Vec::new(), variants: Vec::new() }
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
            self.tries[root as usize].insert(&checks);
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

    /// All steps, and where the tree of each operation starts; a last entry ends the last tree.
    pub fn flatten(&mut self) -> Result<(Vec<Step>, Vec<usize>), Error> {
        let (mut steps, mut starts) = (Vec::new(), vec![0]);
        for trie in &mut self.tries {
            trie.guard();
            trie.flatten(&mut steps)?;
            starts.push(steps.len());
        }
        Ok((steps, starts))
    }
}
