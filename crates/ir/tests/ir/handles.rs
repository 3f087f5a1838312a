use lapidary_ir::{Align, Builder, Flags, Opcode, Type, Value, WeakHandle};

use crate::module_with_function;

#[test]
fn only_a_tracking_handle_follows_a_replacement() {
    let (mut module, function) = module_with_function();
    let (cx, body) = module.edit(function).unwrap();
    let x = body.params()[0];
    let mut build = Builder::in_new_block(cx, body);
    let [old, new] = [Opcode::Add, Opcode::Mul].map(|opcode| build.binary(opcode, Flags::empty(), x, x));
    build.ret(old);
    let (weak, tracking) = (WeakHandle::new(old), body.track(old));

    body.replace_all_uses(old, new);
    let made_later = body.track(old);
    assert_eq!([weak.get(body), body.tracked(made_later)], [Some(old.into()); 2]);
    assert_eq!(body.tracked(tracking), Some(new.into()));
    body.erase(cx, old);
    assert_eq!([weak.get(body), body.tracked(made_later)], [None; 2]);
    body.erase(cx, new);
    assert_eq!(body.tracked(tracking), None);
}

#[test]
fn deletion_cascades_and_tolerates_any_candidate() {
    let (mut module, function) = module_with_function();
    let (cx, body) = module.edit(function).unwrap();
    let [x, pointer] = body.params().try_into().unwrap();
    let mut build = Builder::in_new_block(cx, body);
    let kept = build.load(Type::I32, pointer, Align::ONE);
    let first = build.binary(Opcode::Add, Flags::empty(), kept, x);
    let last = (0..100_000).fold(first, |chain, _| build.binary(Opcode::Mul, Flags::empty(), chain, chain));
    let erased = build.unary(Opcode::Freeze, Flags::empty(), x);
    let store = build.store(kept, pointer, Align::ONE);
    body.erase(cx, erased);

    let candidates: [Value; 7] =
        [first.into(), last.into(), last.into(), erased.into(), store.into(), x.into(), first.into()];
    assert_eq!(body.delete_dead(cx, candidates), 100_001);
    assert_eq!(body.all_insts().collect::<Vec<_>>(), [kept, store]);
}
