//! Tests of the pass through its public interface. Its fixtures are in `testdata/loop-reduce`.

mod generator;
mod interpreter;
mod random;
