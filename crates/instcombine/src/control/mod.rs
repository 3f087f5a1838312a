//! Folds of phis, branches and selects, and of code that cannot run.

pub(crate) mod branch;
pub(crate) mod merge;
pub(crate) mod phi;
pub(crate) mod reachability;
pub(crate) mod select;
pub(crate) mod sink;
pub(crate) mod thread;
