//! The canonical form of loops.

mod edges;
mod lcssa;
mod simplify;

pub use edges::{fold_forwarding_block, split_predecessors};
pub use lcssa::Lcssa;
pub use simplify::LoopSimplify;
