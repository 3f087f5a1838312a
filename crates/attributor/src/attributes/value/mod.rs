//! What holds of a value wherever it flows.

mod alignment;
mod demands;
mod dereferenceable;
mod flowing;
mod never_freed;
mod no_fp_class;
mod no_undef;
mod non_null;
mod range;
mod returned;

pub use alignment::Alignment;
pub use demands::{Demand, Demands, ParamDemands};
pub use dereferenceable::Dereferenceable;
pub use flowing::{Flowing, ValueProperty};
pub use never_freed::NeverFreed;
pub use no_fp_class::NoFpClass;
pub use no_undef::NoUndef;
pub use non_null::NonNull;
pub use range::{Bounds, Range};
pub use returned::{Returned, Same};
