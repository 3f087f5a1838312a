//! What an abstract attribute is.

use crate::{Function, Lattice, Manifest, Position, Program, Query};

/// One run to a fixpoint, after which the module is edited. Stages run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Replaces values and deletes dead code. It is repeated while that pays.
    Simplify,
    /// Adds attributes, and changes nothing else. `attributor-light` runs this stage alone.
    Describe,
    /// Changes signatures, going by the attributes that now stand in the module.
    Restructure,
}

/// How an attribute starts out.
pub enum Start<A: AbstractAttribute> {
    /// The fact is certain, and no update is needed.
    Settled(A::Fact),
    /// The best is assumed until updates show otherwise. The fact is what is known regardless.
    Open(A, A::Fact),
}

impl<A: AbstractAttribute> Start<A> {
    /// Open, with nothing known.
    pub fn open(attribute: A) -> Self {
        Self::Open(attribute, A::Fact::worst())
    }

    /// Settled, with nothing known.
    pub fn nothing() -> Self {
        Self::Settled(A::Fact::worst())
    }
}

/// A deduction. A value of the type is whatever one position needs to remember between updates.
///
/// All attributes assume the best of each other at once, which is sound for a claim that something never happens. A
/// claim that something does happen, such as `willreturn`, must not rest on itself.
pub trait AbstractAttribute: Sized + Send + Sync + 'static {
    /// The name in allow-lists.
    const NAME: &'static str;

    /// The stages that seed and manifest it. One without any only serves others, and is always allowed.
    const STAGES: &'static [Stage] = &[Stage::Describe];

    /// Whether its facts hold only once they are manifested, as when they choose a value for `undef`. Such an
    /// attribute says nothing outside its own stages; any other is deduced wherever it is asked for.
    const NEEDS_MANIFEST: bool = false;

    /// What is deduced.
    type Fact: Lattice;

    /// The positions in `function` to deduce it for even if nothing asks.
    fn seeds(_function: &Function<'_>) -> Vec<Position> {
        Vec::new()
    }

    /// Starts on `position`, which lies in no declaration and in no function that [is frozen](Function::is_frozen).
    fn initialize(program: &Program<'_>, position: Position) -> Start<Self>;

    /// What holds if the answers of `query` do. It runs again whenever one of those changes.
    fn update(&self, _query: &mut Query<'_>, _position: Position) -> Self::Fact {
        Self::Fact::worst()
    }

    /// Requests the edits that the settled `fact` allows. It is not called for a fact that says nothing.
    fn manifest(_manifest: &mut Manifest<'_>, _position: Position, _fact: &Self::Fact) {}
}
