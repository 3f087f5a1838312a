//! Attributes of whole functions.

mod memory;
mod must_progress;
mod no_free;
mod no_recurse;
mod no_return;
mod no_sync;
mod no_unwind;
mod suspects;
mod will_return;

pub use memory::Memory;
pub use must_progress::MustProgress;
pub use no_free::NoFree;
pub use no_recurse::NoRecurse;
pub use no_return::NoReturn;
pub use no_sync::NoSync;
pub use no_unwind::NoUnwind;
pub use suspects::Suspects;
pub(crate) use suspects::has_opaque_bundle;
pub use will_return::WillReturn;
