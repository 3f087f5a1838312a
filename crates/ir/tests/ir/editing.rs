use lapidary_ir::{Body, Builder, Constant, Flags, InstId, Opcode, Operation, Position, Type, Use, Value};

use crate::module_with_function;

/// Holds the use lists and the order numbers against a recount.
fn check(body: &Body, expected_order: &[InstId]) {
    assert_eq!(body.all_insts().collect::<Vec<_>>(), expected_order);
    assert!(expected_order.windows(2).all(|pair| body.comes_before(pair[0], pair[1])));
    for &value in expected_order {
        let mut listed: Vec<_> = body.uses(value).map(|Use { user, index }| (user, index)).collect();
        let operands = expected_order.iter().flat_map(|&user| (0..).zip(body.operands(user)).map(move |it| (user, it)));
        let mut counted: Vec<_> = operands.filter(|(_, it)| *it.1 == value).map(|(user, it)| (user, it.0)).collect();
        listed.sort();
        counted.sort();
        assert_eq!(listed, counted);
    }
}

#[test]
fn random_edits_keep_use_lists_and_order_right() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut module, function) = module_with_function();
        let (cx, body) = module.edit(function).unwrap();
        let operation = Operation::new(Opcode::Add, Type::I32);
        let block = body.append_block();
        let mut order = vec![body.insert(Position::End(block), operation, &[])];
        for _ in 0..150 {
            let at = random.usize(..order.len());
            let (inst, other) = (order[at], order[random.usize(..order.len())]);
            let values: Vec<Value> =
                (0..random.usize(..4)).map(|_| order[random.usize(..order.len())].into()).collect();
            match random.u8(..9) {
                0 | 1 => order.insert(at, body.insert(Position::Before(inst), operation, &values)),
                2 => order.insert(at + 1, body.insert(Position::After(inst), operation, &values)),
                3 => body.push_operand(inst, other),
                4 => body.set_operands(inst, &values),
                5 => body.retain_operands(inst, |_| random.bool()),
                6 => body.replace_all_uses(inst, other),
                7 if order.len() > 1 => body.erase(cx, order.remove(at)),
                _ => {
                    body.place(inst, Position::Start(block));
                    order[..=at].rotate_right(1);
                }
            }
            check(body, &order);
        }
    }
}

#[test]
fn order_survives_many_insertions_at_one_spot() {
    let (mut module, function) = module_with_function();
    let (_, body) = module.edit(function).unwrap();
    let (block, operation) = (body.append_block(), Operation::new(Opcode::Add, Type::I32));
    let anchors: Vec<_> = (0..1000).map(|_| body.insert(Position::End(block), operation, &[])).collect();
    for position in [Position::After(anchors[10]), Position::Before(anchors[500]), Position::Start(block)] {
        (0..20_000).for_each(|_| _ = body.insert(position, operation, &[]));
    }
    let insts: Vec<_> = body.all_insts().collect();
    assert_eq!(insts.len(), 61_000);
    assert!(insts.windows(2).all(|pair| body.comes_before(pair[0], pair[1])));
}

#[test]
fn splitting_and_erasing_blocks_keep_phis_in_step() {
    let (mut module, function) = module_with_function();
    let (cx, body) = module.edit(function).unwrap();
    let [entry, side, exit] = [(); 3].map(|()| body.append_block());
    let (x, one) = (Value::from(body.params()[0]), Value::from(cx.int(Type::I32, 1)));
    let mut build = Builder::new(cx, body, Position::End(entry));
    let switch = build.switch(x, exit, &[(one, exit)]);
    build.switch_to(side);
    build.br(exit);
    build.switch_to(exit);
    let phi = build.phi(Type::I32, &[(x, entry), (one, side), (x, entry)]);
    build.ret(phi);

    let tail = body.split_block(switch);
    assert_eq!(body.incoming(phi).collect::<Vec<_>>(), [(x, tail), (one, side), (x, tail)]);
    let middle = body.split_edge(tail, exit).unwrap();
    assert_eq!(body.incoming(phi).collect::<Vec<_>>(), [(x, middle), (one, side)]);
    assert_eq!(body.predecessors(middle).collect::<Vec<_>>(), [tail, tail]);
    body.erase_blocks(cx, &[side, side]);
    assert_eq!(body.incoming(phi).collect::<Vec<_>>(), [(x, middle)]);
    assert_eq!(body.reverse_postorder(), [entry, tail, middle, exit]);
    assert_eq!(body.split_edge(entry, exit), None);
}

#[test]
fn erasing_a_used_value_leaves_poison() {
    let (mut module, function) = module_with_function();
    let (cx, body) = module.edit(function).unwrap();
    let [x, pointer] = body.params().try_into().unwrap();
    let mut build = Builder::in_new_block(cx, body);
    let sum = build.binary(Opcode::Add, Flags::empty(), x, x);
    let store = build.store(sum, pointer, Default::default());
    body.erase(cx, sum);
    body.erase(cx, sum);
    body.set_params(cx, vec![x]);
    assert_eq!(body.operands(store), [cx.poison(Type::I32), cx.poison(Type::PTR)]);
    assert!(!body.is_used(x));
}

#[test]
#[should_panic(expected = "an erased instruction cannot be placed")]
fn an_erased_instruction_stays_erased() {
    let (mut module, function) = module_with_function();
    let (cx, body) = module.edit(function).unwrap();
    let frozen = Builder::in_new_block(cx, body).unary(Opcode::Freeze, Flags::empty(), Constant::TRUE);
    body.erase(cx, frozen);
    body.place(frozen, Position::End(body.entry()));
}

#[test]
fn names_stay_distinct() {
    let (mut module, function) = module_with_function();
    let (_, body) = module.edit(function).unwrap();
    let ([x, y], block) = (body.params().try_into().unwrap(), body.append_block());
    body.set_name_unchecked(x, b"a");
    body.set_name_unchecked(y, b"a1");
    body.set_name(block, "a");
    assert_eq!(body.name(block), b"a2");
    body.move_name(x, block);
    assert_eq!([body.name(x), body.name(block)], [&b""[..], b"a"]);
}
