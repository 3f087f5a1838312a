//! Folds of phis, branches and selects, and of code that cannot run.

pub(crate) mod phi;
pub(crate) mod reachability;
pub(crate) mod sink;
