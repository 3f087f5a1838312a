use lapidary_ir::{AttrList, Builder, Global, GlobalKind, Module, NameTaken, Type, Variable, parallel};

use crate::module_with_function;

fn names(module: &Module) -> Vec<String> {
    module.cx.globals().map(|global| module.cx.name_of(global).escape_ascii().to_string()).collect()
}

#[test]
fn declarations_from_workers_are_ordered_by_name() {
    let (mut module, function) = module_with_function();
    let signature = module.cx[function].value_type;
    let declared =
        parallel::map(["c", "a", "f", "b", "a"], |name| module.cx.declare_function(name, signature, AttrList::EMPTY));
    assert_eq!((declared[1], declared[2]), (declared[4], function));
    assert_eq!(module.cx.find_global("a"), None);
    assert_eq!(names(&module), ["f", "a", "b", "c"]);
    module.cx.settle();
    assert_eq!(module.cx.find_global("a"), Some(declared[1]));
    assert_eq!(names(&module), ["f", "a", "b", "c"]);
    assert_eq!(module.cx.rename_global(function, "b"), Err(NameTaken(declared[3])));
}

#[test]
fn erasing_a_global_reaches_bodies_initializers_and_metadata() {
    let (mut module, function) = module_with_function();
    let doomed = module.define_function("doomed", module.cx[function].value_type).unwrap();
    let (inner, cx) = (module.cx.array_type(Type::PTR, 2), &module.cx);
    let outer = cx.array_type(inner, 1);
    let table =
        |module: &Module, first| module.cx.aggregate(outer, &[module.cx.aggregate(inner, &[first, function.into()])]);
    let variable = Variable { initializer: Some(table(&module, doomed.into())), ..Variable::default() };
    let variable = module.cx.add_global("table", Global::new(outer, GlobalKind::Variable(variable))).unwrap();
    let node = module.cx.tuple(&[Some(lapidary_ir::Constant::from(doomed).into())]);
    let (cx, body) = module.edit(function).unwrap();
    let ret = Builder::in_new_block(cx, body).ret(doomed);

    module.erase_globals(&[doomed, doomed]);
    let poison = module.cx.poison(Type::PTR);
    assert_eq!(names(&module), ["f", "table"]);
    assert_eq!(module.body(function).unwrap().operand(ret, 0), poison);
    assert_eq!(module.cx.definitive_initializer(variable), Some(table(&module, poison)));
    assert_eq!(module.cx[node].fields(), [None]);
}
