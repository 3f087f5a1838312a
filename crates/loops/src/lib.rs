//! Loop nests, their canonical form, and how values evolve in them.

mod canonical;
mod evolution;
mod expander;
mod expr;
mod nest;
mod print;

pub use canonical::{Lcssa, LoopSimplify, fold_forwarding_block, split_predecessors};
pub use evolution::{Affine, Exit, ScalarEvolution, TripCount, Wrap, all_cycles_are_bounded};
pub use expander::{Expander, resize, scale};
pub use expr::{Atom, Expr, Exprs, Term};
pub use nest::{LoopId, Loops};
pub use print::{PrintLoops, PrintScalarEvolution};
