//! A tree of bitwise operations on up to three values, replaced by the shortest formula with its truth table.

use std::sync::LazyLock;

use lapidary_ir::{InstId, Opcode, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

const MAX_NODES: usize = 12;
/// The truth tables of the three variables.
const VARIABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// A function as an operation on two simpler ones, each named by its truth table.
#[derive(Clone, Copy)]
struct Formula {
    operation: Option<(Opcode, u8, u8)>,
    size: u8,
    /// How often it uses each variable.
    uses: [u8; 3],
}

fn apply(opcode: Opcode, a: u8, b: u8) -> u8 {
    match opcode {
        Opcode::And => a & b,
        Opcode::Or => a | b,
        _ => a ^ b,
    }
}

/// A shortest formula for each truth table, found in order of size.
static FORMULAS: LazyLock<[Option<Formula>; 256]> = LazyLock::new(|| {
    let mut formulas = [None; 256];
    let mut by_size = vec![[&VARIABLES[..], &[0, 0xff]].concat()];
    for &table in &by_size[0] {
        let uses = VARIABLES.map(|variable| u8::from(variable == table));
        formulas[usize::from(table)] = Some(Formula { operation: None, size: 0, uses });
    }
    while formulas.iter().any(Option::is_none) {
        let (size, mut found) = (by_size.len(), Vec::new());
        for (left, right) in by_size.iter().rev().zip(&by_size).take(size.div_ceil(2)) {
            for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let [of_a, of_b] = [a, b].map(|table| formulas[usize::from(table)].map_or([0; 3], |it| it.uses));
                let uses = [0, 1, 2].map(|index| of_a[index] + of_b[index]);
                for opcode in [Opcode::And, Opcode::Or, Opcode::Xor] {
                    let table = apply(opcode, a, b);
                    let known = &mut formulas[usize::from(table)];
                    found.extend(known.is_none().then_some(table));
                    if known.is_none_or(|it| usize::from(it.size) == size && it.uses.iter().max() > uses.iter().max()) {
                        *known = Some(Formula { operation: Some((opcode, a, b)), size: size as u8, uses });
                    }
                }
            }
        }
        by_size.push(found);
    }
    formulas
});

#[derive(Default)]
struct Tree {
    leaves: SmallVec<[Value; 3]>,
    /// The operations, users after their operands, with their truth tables.
    nodes: SmallVec<[(InstId, u8); MAX_NODES]>,
    repeats: bool,
}

impl Tree {
    fn table(&mut self, c: &Combiner, value: Value, depth: u32) -> Option<u8> {
        let node = self.nodes.iter().find(|node| value == node.0).map(|node| node.1);
        if let Some(table) = node.or_else(|| self.leaves.iter().position(|&leaf| leaf == value).map(|at| VARIABLES[at]))
        {
            self.repeats = true;
            return Some(table);
        }
        if value.is_constant() {
            return c.is_int(value, -1).then_some(0xff);
        }
        let is_node = |&inst: &InstId| {
            c[inst].opcode.is_bitwise() && (c.operand(inst, 1).is_local() || c.as_not(inst.into()).is_some())
        };
        let Some(inst) = value.as_inst().filter(is_node).filter(|_| depth > 0) else {
            let table = *VARIABLES.get(self.leaves.len())?;
            self.leaves.push(value);
            return Some(table);
        };
        let [a, b] = c.args(inst);
        let table = apply(c[inst].opcode, self.table(c, a, depth - 1)?, self.table(c, b, depth - 1)?);
        self.nodes.push((inst, table));
        (self.nodes.len() <= MAX_NODES).then_some(table)
    }

    fn build(&self, c: &mut Combiner, table: u8, like: InstId) -> Value {
        match FORMULAS[usize::from(table)].and_then(|formula| formula.operation) {
            Some((opcode, a, b)) => {
                let (a, b) = (self.build(c, a, like), self.build(c, b, like));
                c.binary(opcode, a, b)
            }
            None => match VARIABLES.iter().position(|&variable| variable == table) {
                Some(index) => self.leaves[index],
                None => c.int(c[like].ty, -i64::from(table & 1)),
            },
        }
    }
}

/// How many of a tree's nodes nothing outside it keeps alive. Users come after their operands, so the root is last.
pub(super) fn dying(c: &Combiner, nodes: impl DoubleEndedIterator<Item = InstId>) -> usize {
    let mut dead = SmallVec::<[InstId; MAX_NODES]>::new();
    for inst in nodes.rev() {
        if dead.is_empty() || c.users(inst).all(|user| dead.contains(&user)) {
            dead.push(inst);
        }
    }
    dead.len()
}

pub(crate) fn minimize(c: &mut Combiner, inst: InstId) -> Folded {
    if !c.operands(inst).iter().any(|operand| operand.as_inst().is_some_and(|it| c[it].opcode.is_bitwise())) {
        return None;
    }
    (2..=5).rev().find_map(|depth| {
        let mut tree = Tree::default();
        let table = tree.table(c, inst.into(), depth).filter(|_| tree.repeats)?;
        let formula = FORMULAS[usize::from(table)]?;
        // Two uses of an undef value may differ.
        let may_use = |(index, &count): (usize, &u8)| match tree.leaves.get(index) {
            Some(&leaf) => count <= 1 || c.facts().is_never_undef(leaf),
            None => count == 0,
        };
        let dying = dying(c, tree.nodes.iter().map(|node| node.0));
        let is_flat = formula.size == 1 && dying == 1 && tree.nodes.len() > 1;
        if (usize::from(formula.size) >= dying && !is_flat) || !formula.uses.iter().enumerate().all(may_use) {
            return None;
        }
        replaced("shortest-formula", tree.build(c, table, inst))
    })
}
