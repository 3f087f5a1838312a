//! The IR through its public API.

mod constants;
mod editing;
mod handles;
mod module;

use lapidary_ir::{GlobalId, Module, Type};

/// A module with `i32 @f(i32, ptr)`, whose body is empty.
fn module_with_function() -> (Module, GlobalId) {
    let mut module = Module::new();
    let signature = module.cx.function_type(Type::I32, &[Type::I32, Type::PTR], false);
    let function = module.define_function("f", signature).unwrap();
    (module, function)
}

#[test]
fn handles_and_instructions_are_small() {
    use lapidary_ir::{BlockId, Constant, Inst, InstId, Metadata, Node, Value};
    let handles = [size_of::<Option<Value>>(), size_of::<Option<InstId>>(), size_of::<Option<BlockId>>()];
    assert_eq!(handles, [4; 3]);
    assert_eq!([size_of::<Option<Type>>(), size_of::<Option<Constant>>(), size_of::<Option<Metadata>>()], [4; 3]);
    assert!(size_of::<Inst>() <= 56, "{}", size_of::<Inst>());
    assert!(size_of::<Node>() <= 32, "{}", size_of::<Node>());
}
