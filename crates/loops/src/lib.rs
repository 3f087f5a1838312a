//! Loop nests, their canonical form, and how values evolve in them.
//!
//! ```
//! use lapidary_dominators::DominatorTree;
//! use lapidary_loops::{Loops, ScalarEvolution};
//!
//! let mut module = lapidary_text::parse(
//!     b"define void @f() {
//!       entry:
//!         br label %loop
//!       loop:
//!         %i = phi i32 [ 10, %entry ], [ %next, %loop ]
//!         %next = add i32 %i, 3
//!         %more = icmp ult i32 %next, 100
//!         br i1 %more, label %loop, label %exit
//!       exit:
//!         ret void
//!       }",
//! )?;
//! let (cx, body) = module.edit(module.cx.find_global("f").unwrap()).unwrap();
//! let dominators = DominatorTree::new(body);
//! let loops = Loops::new(body, &dominators);
//! let only = loops.iter().next().unwrap();
//!
//! let mut evolution = ScalarEvolution::new(cx, body, &loops, &dominators);
//! let i = evolution.get(body.first_inst(loops.header(only)).unwrap()).unwrap();
//! assert_eq!(evolution.affine(i, only).unwrap().step.as_constant(), Some(3));
//! assert_eq!(evolution.trip_count(only).exact.unwrap().as_constant(), Some(29));
//! # Ok::<(), lapidary_text::Error>(())
//! ```
//!
//! [`Loops`] finds the nests, and the passes [`LoopSimplify`] and [`Lcssa`] make them canonical. [`ScalarEvolution`]
//! gives values as [`Expr`]essions and counts trips, on loops in any form, and an [`Expander`] turns expressions back
//! into code.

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
pub use lapidary_ir::pass::FunctionPass;
pub use nest::{LoopId, Loops};
pub use print::{PrintLoops, PrintScalarEvolution};
