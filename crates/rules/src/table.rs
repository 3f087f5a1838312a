//! What compiled rules look like to a matcher.
//!
//! Matching has two phases. A walk over [`Step`]s loads the operands below an instruction into numbered *slots* and
//! collects the [`Variant`]s whose shape fits. Each variant then says which slot holds each *node* of its rule's
//! pattern, and the rule's condition and result are [`Expr`]s over those nodes.
//!
//! Steps and variants are bytes for `include_bytes!`: there are tens of thousands, and as Rust they would take longer
//! to compile than the rest of the optimizer.

use crate::{Fact, Flags, Op, Predicate, PredicateMap};

/// The most nodes that a pattern has.
pub const MAX_NODES: usize = 26;

/// The class of a constant. That of an instruction is the discriminant of its [`Op`].
pub const CONSTANT: u8 = Op::ALL.len() as u8;
/// The class of any other value.
pub const OTHER: u8 = CONSTANT + 1;
/// The number of classes, and so the length of a row of the jump table. An entry is a distance from the switch.
pub const CLASSES: usize = OTHER as usize + 1;

/// The number of decision trees.
pub const TREES: usize = Op::ALL.len() + 16;

/// The decision tree for a root. Comparisons have one for each predicate.
#[inline]
pub const fn tree(op: Op, predicate: Predicate) -> usize {
    if matches!(op, Op::ICmp) { Op::ALL.len() + predicate.0 as usize } else { op as usize }
}

/// The index of an [`Expr`]. Zero stands for none.
pub type ExprId = u16;

/// The type of an expression. It has as many lanes as the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// That of a node of the pattern.
    Of(u8),
    /// An integer of this width.
    Bits(u8),
}

/// What an [`Expr`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The value at a node.
    Matched(u8),
    /// The integer constant at a node.
    MatchedConstant(u8),
    /// The predicate of the comparison at a node. Predicates are numbers of four bits.
    MatchedPredicate(u8),
    /// Whether the instruction at a node has these flags.
    HasFlags(u8, Flags),
    /// A number, extended or truncated to the type.
    Literal(i32),
    /// The width of the operand's type, or of its own if it has none.
    Width,
    /// Poison.
    Poison,
    /// A function of a predicate.
    Mapped(PredicateMap),
    /// An operation on constants, done while matching. It is total, as in SMT-LIB, and never poison.
    Fold(Op),
    /// A new instruction. A comparison's third operand is its predicate. Casts resize in either direction.
    Build(Op),
    /// Its first operand, a new instruction, with these flags if its second operand holds.
    Flagged(Flags),
    /// A question about values.
    Ask(Fact),
}

/// A part of a condition or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr(pub Kind, pub Ty, pub [ExprId; 3]);

impl Expr {
    /// Whether it is a number known while matching, rather than a value of the program.
    pub const fn is_constant(self) -> bool {
        !matches!(self.0, Kind::Matched(_) | Kind::Poison | Kind::Build(_) | Kind::Flagged(_))
    }
}

/// What a rule does once its pattern has matched.
#[derive(Clone, Copy, Debug)]
pub struct Action {
    /// What must hold, if anything.
    pub condition: ExprId,
    /// What replaces the root.
    pub result: ExprId,
    /// The nodes that are instructions, as a set. A node comes after its user.
    pub instructions: u32,
    /// The nodes that the result uses.
    pub kept: u32,
    /// Whether the rule may leave more instructions than it found.
    pub grows: bool,
    /// Whether the proof fails to cover vector constants with poison lanes.
    pub needs_whole_constants: bool,
}

/// A test of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Not a test: go to the step below that handles the slot's [class](CLASSES), by this row of the jump table.
    Switch(u16),
    /// Always fails. It ends a case of a switch, and skips the others.
    Break,
    /// It is the operation with this discriminant. Its operands go to the slots from `operands` on.
    Is {
        /// The discriminant of an [`Op`].
        op: u8,
        /// The first slot for its operands.
        operands: u8,
    },
    /// It is an integer constant, or a vector of them.
    Constant,
    /// It is this number in every lane, or null for zero.
    Literal(i16),
    /// It holds the same value as another slot.
    Same(u8),
    /// It compares by one of these predicates; see [`Predicate::bit`].
    Predicates(u16),
    /// It has these flags.
    Flags(Flags),
    /// It has one use.
    OneUse,
    /// Not a test: the variant with this index fits.
    Accept(u16),
}

/// A node of a decision tree laid out in preorder: on success go on to the next step, on failure skip its subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The slot to test. The root is in slot zero.
    pub slot: u8,
    /// The test.
    pub test: Test,
    /// The number of steps below this one.
    pub below: u16,
}

impl Step {
    /// The number of bytes of an encoded step.
    pub const SIZE: usize = 6;

    /// Encodes the step.
    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        let (tag, [a, b]) = match self.test {
            Test::Switch(row) => (0, row.to_le_bytes()),
            Test::Break => (9, [0; 2]),
            Test::Is { op, operands } => (1, [op, operands]),
            Test::Constant => (2, [0; 2]),
            Test::Literal(number) => (3, number.to_le_bytes()),
            Test::Same(other) => (4, [other, 0]),
            Test::Predicates(set) => (5, set.to_le_bytes()),
            Test::Flags(flags) => (6, [flags.0, 0]),
            Test::OneUse => (7, [0; 2]),
            Test::Accept(variant) => (8, variant.to_le_bytes()),
        };
        let [low, high] = self.below.to_le_bytes();
        [tag, self.slot, a, b, low, high]
    }

    /// Decodes a step.
    #[inline(always)]
    pub fn from_bytes([tag, slot, a, b, low, high]: [u8; Self::SIZE]) -> Self {
        let test = match tag {
            0 => Test::Switch(u16::from_le_bytes([a, b])),
            1 => Test::Is { op: a, operands: b },
            2 => Test::Constant,
            3 => Test::Literal(i16::from_le_bytes([a, b])),
            4 => Test::Same(a),
            5 => Test::Predicates(u16::from_le_bytes([a, b])),
            6 => Test::Flags(Flags(a)),
            7 => Test::OneUse,
            8 => Test::Accept(u16::from_le_bytes([a, b])),
            _ => Test::Break,
        };
        Self { slot, test, below: u16::from_le_bytes([low, high]) }
    }
}

/// One commuted form of a rule. Of those that fit, the one with the lowest index is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The index of the rule.
    pub rule: u16,
    /// The nodes whose operands are exchanged, as a set.
    pub swapped: u32,
    /// The slot of each node.
    pub slots: [u8; MAX_NODES],
}

impl Variant {
    /// The number of bytes of an encoded variant.
    pub const SIZE: usize = 6 + MAX_NODES;

    /// Encodes the variant.
    pub fn to_bytes(self) -> Vec<u8> {
        [&self.rule.to_le_bytes()[..], &self.swapped.to_le_bytes(), &self.slots].concat()
    }

    /// Decodes a variant.
    #[inline]
    pub fn from_bytes([a, b, c, d, e, f, slots @ ..]: [u8; Self::SIZE]) -> Self {
        Self { rule: u16::from_le_bytes([a, b]), swapped: u32::from_le_bytes([c, d, e, f]), slots }
    }

    /// The predicate that the rule sees at `node`, where the instruction has `actual`.
    pub fn predicate(&self, node: u8, actual: Predicate) -> Predicate {
        if self.swapped >> node & 1 == 1 { actual.map(PredicateMap::Swap) } else { actual }
    }
}
