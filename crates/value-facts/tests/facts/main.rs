//! Facts against brute force.

mod lattices;
