//! The attributes that come with the pass, one to a file. Any of them can be asked from an attribute of your own.

mod function;
mod pointer;
mod simplify;
mod value;

pub use function::*;
pub use pointer::*;
pub use simplify::*;
pub use value::*;

use crate::Attributor;

/// Adds them in the order of solving: what others rest on comes first.
pub(crate) fn register(pass: Attributor) -> Attributor {
    pass.with::<Liveness>()
        .with::<Values>()
        .with::<Copies>()
        .with::<Accesses>()
        .with::<DeadFunction>()
        .with::<Origins>()
        .with::<NoReturn>()
        .with::<NoUnwind>()
        .with::<Memory>()
        .with::<NoSync>()
        .with::<NoFree>()
        .with::<NoRecurse>()
        .with::<WillReturn>()
        .with::<MustProgress>()
        .with::<Captures>()
        .with::<ParamAccess>()
        .with::<ParamNoFree>()
        .with::<Returned>()
        .with::<NoAlias>()
        .with::<Demands>()
        .with::<Flowing<NeverFreed>>()
        .with::<Flowing<NonNull>>()
        .with::<Flowing<NoUndef>>()
        .with::<Flowing<Alignment>>()
        .with::<Flowing<Dereferenceable>>()
        .with::<Flowing<Range>>()
        .with::<Flowing<NoFpClass>>()
        .with::<DeadCall>()
        .with::<DeadStores>()
        .with::<HeapToStack>()
        .with::<IndirectCall>()
        .with::<PassByValue>()
}
