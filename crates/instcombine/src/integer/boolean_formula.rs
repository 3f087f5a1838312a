//! A tree of logic on up to three conditions, selects included, replaced by a shorter one that is no more poisonous.
//!
//! Each condition is false, true or poison, so a formula is a table of 27 rows. The candidates are the formulas that
//! use each condition at most once, which also makes them safe for undef.

use std::sync::LazyLock;

use lapidary_ir::{InstId, Opcode, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

const MAX_NODES: usize = 10;
const ALL_ROWS: u32 = (1 << 27) - 1;

/// The rows in which a formula is true, and those in which it is poison.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Table {
    truth: u32,
    poison: u32,
}

impl Table {
    const FALSE: Self = Self { truth: 0, poison: 0 };
    const TRUE: Self = Self { truth: ALL_ROWS, poison: 0 };

    fn variable(index: usize) -> Self {
        let rows = |digit| (0..27).filter(|row| row / [1, 3, 9][index] % 3 == digit).map(|row: u32| 1 << row).sum();
        Self { truth: rows(1), poison: rows(2) }
    }

    fn rows_where(self, holds: bool) -> u32 {
        if holds { self.truth } else { ALL_ROWS & !self.truth & !self.poison }
    }

    fn apply(opcode: Opcode, operands: &[Self]) -> Self {
        let (a, b) = (operands[0], operands[1]);
        let (truth, poison) = match (opcode, operands.get(2)) {
            (_, Some(other)) => {
                (a.truth & b.truth | !a.truth & other.truth, a.poison | a.truth & b.poison | !a.truth & other.poison)
            }
            (Opcode::And, _) => (a.truth & b.truth, a.poison | b.poison),
            (Opcode::Or, _) => (a.truth | b.truth, a.poison | b.poison),
            _ => (a.truth ^ b.truth, a.poison | b.poison),
        };
        Self { truth: truth & !poison, poison }
    }
}

/// A constant, a variable, or an operation on earlier formulas.
#[derive(Clone)]
struct Formula {
    table: Table,
    opcode: Opcode,
    operands: SmallVec<[u16; 3]>,
    /// The set of its variables.
    variables: u8,
    size: u8,
}

/// One shortest formula for each table, in order of size. False and true come first, then the variables.
static FORMULAS: LazyLock<Vec<Formula>> = LazyLock::new(|| {
    let leaf = |table, variables| Formula { table, opcode: Opcode::Xor, operands: SmallVec::new(), variables, size: 0 };
    let mut all = vec![leaf(Table::FALSE, 0), leaf(Table::TRUE, 0)];
    all.extend((0..3).map(|index| leaf(Table::variable(index), 1 << index)));
    let mut seen: FxHashSet<Table> = all.iter().map(|formula| formula.table).collect();
    for size in 1..=3 {
        let known = all.len() as u16;
        let with = |variables: u8, limit: u8| -> Vec<u16> {
            (0..known)
                .filter(|&it| all[usize::from(it)].variables & variables == 0 && all[usize::from(it)].size <= limit)
                .collect()
        };
        let mut found = Vec::new();
        let mut consider = |opcode, operands: &[u16]| {
            let parts = || operands.iter().map(|&it| &all[usize::from(it)]);
            if parts().map(|part| part.size).sum::<u8>() + 1 == size {
                let table = Table::apply(opcode, &parts().map(|part| part.table).collect::<SmallVec<[_; 3]>>());
                let variables = parts().map(|part| part.variables).sum();
                found.extend(seen.insert(table).then(|| Formula {
                    table,
                    opcode,
                    operands: operands.into(),
                    variables,
                    size,
                }));
            }
        };
        for (a, first) in (0..known).zip(&all).skip(2) {
            for b in with(first.variables, size - 1 - first.size) {
                [Opcode::And, Opcode::Or, Opcode::Xor].into_iter().for_each(|opcode| consider(opcode, &[a, b]));
            }
        }
        for (a, first) in (0..known).zip(&all).skip(2) {
            for b in with(first.variables, size - 1 - first.size) {
                let second = &all[usize::from(b)];
                for other in with(first.variables | second.variables, size - 1 - first.size - second.size) {
                    // `a ? false : b` and `a ? b : true` are not canonical.
                    if b != 0 && other != 1 {
                        consider(Opcode::Select, &[a, b, other]);
                    }
                }
            }
        }
        all.extend(found);
    }
    all
});

#[derive(Default)]
struct Tree {
    leaves: SmallVec<[Value; 3]>,
    /// The operations, users after their operands.
    nodes: SmallVec<[(InstId, Table); MAX_NODES]>,
    repeats: bool,
}

fn is_logic(c: &Combiner, inst: InstId) -> bool {
    c[inst].opcode.is_bitwise() || (c[inst].opcode == Opcode::Select && c.type_of(c.operand(inst, 0)) == c[inst].ty)
}

impl Tree {
    fn table(&mut self, c: &Combiner, value: Value, depth: u32) -> Option<Table> {
        let node = self.nodes.iter().find(|node| value == node.0).map(|node| node.1);
        if let Some(table) = node.or_else(|| self.leaves.iter().position(|&leaf| leaf == value).map(Table::variable)) {
            self.repeats = true;
            return Some(table);
        }
        if let Some(constant) = c.as_int(value) {
            return Some(if constant.is_one() { Table::TRUE } else { Table::FALSE });
        }
        let Some(inst) = value.as_inst().filter(|&inst| depth > 0 && is_logic(c, inst)) else {
            (self.leaves.len() < 3).then(|| self.leaves.push(value))?;
            return Some(Table::variable(self.leaves.len() - 1));
        };
        let operands: SmallVec<[Table; 3]> =
            c.operands(inst).iter().map(|&it| self.table(c, it, depth - 1)).collect::<Option<_>>()?;
        let table = Table::apply(c[inst].opcode, &operands);
        self.nodes.push((inst, table));
        (self.nodes.len() <= MAX_NODES).then_some(table)
    }

    /// For each pair of leaves, the set of the two and the rows that cannot happen as one implies the other.
    fn impossible_rows(&self, c: &Combiner) -> SmallVec<[(u8, u32); 3]> {
        let pairs = [(0, 1), (0, 2), (1, 2)].into_iter().filter(|pair| pair.1 < self.leaves.len());
        let excluded = |given: usize, other: usize, holds| {
            let result = c.facts().implied(self.leaves[given], holds, self.leaves[other]);
            result.map_or(0, |result| {
                Table::variable(given).rows_where(holds) & Table::variable(other).rows_where(!result)
            })
        };
        pairs
            .map(|(i, j)| (1 << i | 1 << j, excluded(i, j, true) | excluded(i, j, false)))
            .filter(|pair| pair.1 != 0)
            .collect()
    }

    fn build(&self, c: &mut Combiner, index: usize, like: InstId) -> Value {
        let Formula { opcode, operands, .. } = &FORMULAS[index];
        match operands.iter().map(|&operand| self.build(c, operand.into(), like)).collect::<SmallVec<[Value; 3]>>()[..]
        {
            [a, b] => c.binary(*opcode, a, b),
            [a, b, other] => c.select(a, b, other),
            _ if index < 2 => c.int(c[like].ty, index as i64),
            _ => self.leaves[index - 2],
        }
    }
}

pub(crate) fn minimize(c: &mut Combiner, inst: InstId) -> Folded {
    let has_tree = || c.operands(inst).iter().any(|operand| operand.as_inst().is_some_and(|it| is_logic(c, it)));
    if c.width(inst) != 1 || !is_logic(c, inst) || !has_tree() {
        return None;
    }
    let (tree, table) = (2..=4).rev().find_map(|depth| {
        let mut tree = Tree::default();
        tree.table(c, inst.into(), depth).map(|table| (tree, table))
    })?;
    let impossible = tree.impossible_rows(c);
    if !tree.repeats && impossible.is_empty() {
        return None;
    }
    let dying = super::truth_table::dying(c, tree.nodes.iter().map(|node| node.0));
    let refines = |formula: &Formula| {
        // With undef about, two related conditions may disagree after all: a formula may rely on that only if it drops one.
        let ignored = impossible
            .iter()
            .filter(|pair| formula.variables & pair.0 != pair.0)
            .fold(table.poison, |rows, pair| rows | pair.1);
        formula.variables >> tree.leaves.len() == 0
            && (formula.table.poison | (formula.table.truth ^ table.truth)) & !ignored == 0
    };
    let index = FORMULAS.iter().take_while(|formula| usize::from(formula.size) < dying).position(refines)?;
    replaced("shortest-condition", tree.build(c, index, inst))
}
