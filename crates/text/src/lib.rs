//! Reads and writes LLVM's textual IR.

mod writer;

pub use writer::{
    function_to_string, instruction_to_string, print_function, to_string, type_to_string, value_to_string, write,
};
