//! Development tasks, run as `cargo xtask TASK`. Each module is one task, but for `tools`.

pub mod bench;
pub mod corpus;
pub mod difftest;
pub mod docs;
pub mod fixtures;
pub mod prove;
pub mod rank;
pub mod scaling;
pub mod stats;
pub mod tools;
