//! The attributes that change code, and those that serve them.

mod accesses;
mod copies;
mod dead_call;
mod dead_function;
mod dead_stores;
mod heap_to_stack;
mod indirect_call;
mod liveness;
mod loads;
mod origins;
mod outlook;
mod pass_by_value;
mod undefined;
mod value_set;
mod values;

pub use accesses::{Access, AccessLists, Accessed, Accesses};
pub use copies::Copies;
pub use dead_call::DeadCall;
pub use dead_function::DeadFunction;
pub use dead_stores::DeadStores;
pub use heap_to_stack::HeapToStack;
pub use indirect_call::IndirectCall;
pub use liveness::{Flow, Liveness};
pub use origins::{Origin, OriginSet, Origins};
pub(crate) use outlook::Outlook;
pub use pass_by_value::PassByValue;
pub use value_set::ValueSet;
pub use values::Values;
