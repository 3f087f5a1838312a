//! Dominator trees, post-dominator trees and dominance frontiers.
//!
//! ```
//! use lapidary_dominators::{DominanceFrontiers, DominatorTree, PostDominatorTree};
//! use lapidary_ir::{Builder, Module, Type};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::VOID, &[Type::I1], false);
//! let function = module.define_function("maybe", signature)?;
//! let (cx, body) = module.edit(function).unwrap();
//! let condition = body.params()[0];
//! let [entry, then, join] = [(); 3].map(|()| body.append_block());
//! let mut build = Builder::new(cx, body, lapidary_ir::Position::End(entry));
//! build.cond_br(condition, then, join);
//! build.switch_to(then);
//! build.br(join);
//! build.switch_to(join);
//! build.ret_void();
//!
//! let dominators = DominatorTree::new(body);
//! assert_eq!(dominators.immediate_dominator(join), Some(entry));
//! assert!(dominators.edge_dominates(entry, then, then) && !dominators.edge_dominates(entry, join, join));
//! assert!(PostDominatorTree::new(body).post_dominates(join, entry));
//! assert_eq!(DominanceFrontiers::new(body, &dominators).of(then), [join]);
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```
//!
//! In a pass, take each from the cache: `analyses.get::<DominatorTree>(cx, body)`. They hold until a block or an edge
//! changes.

mod dominators;
mod dot;
mod frontiers;
mod lengauer_tarjan;
mod post_dominators;
mod printing;
mod tree;

pub use dominators::DominatorTree;
pub use dot::{Dot, Graph};
pub use frontiers::DominanceFrontiers;
pub use lapidary_ir::pass::{FunctionPass, ModulePass};
pub use post_dominators::PostDominatorTree;
pub use printing::PrintDominators;
