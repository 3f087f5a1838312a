//! What an instruction does, apart from where it stands and what it takes.

mod call;
mod convention;
mod detail;
mod effects;
mod opcode;
mod predicate;

pub use call::{Bundle, BundleSpan, Call, CallInfo, TailKind};
pub use convention::CallingConvention;
pub use detail::{Access, Alloca, AtomicOrdering, Detail, Flags, Operation, RmwOp};
pub use opcode::Opcode;
pub use predicate::{FloatPredicate, IntPredicate};
