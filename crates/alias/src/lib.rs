//! Alias analysis, capture tracking and object provenance.

mod capture;
mod object;
pub use capture::{UseCapture, captures, captures_with, use_capture};
pub use object::{
    is_function_local, is_identified_object, is_null_valid, object_size, strip_casts, underlying_object,
    underlying_objects,
};
mod location;
pub use location::{Extent, Location, is_volatile_call};
