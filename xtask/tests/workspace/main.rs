//! Checks on the workspace as a whole.

mod fixtures;
mod layers;
