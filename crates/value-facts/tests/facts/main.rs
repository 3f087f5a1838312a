//! Facts against brute force.

mod lattices;
mod programs;
