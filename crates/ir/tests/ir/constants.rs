use lapidary_ir::{ApInt, Constant, ConstantKind, Context, Type, parallel};

#[test]
fn an_integer_has_one_handle_however_it_is_made() {
    let cx = Context::default();
    for width in [1, 2, 7, 8, 27, 28, 29, 32, 64, 128, 200] {
        for value in [0, 1, -1, 127, 128, 255, (1 << 27) - 1, 1 << 27, -(1 << 27), -(1 << 27) - 1, i64::MIN, i64::MAX] {
            let number = ApInt::from_i64(width, value);
            let constant = cx.int(Type::int(width), value);
            assert_eq!(constant, cx.ap_int(number.clone()), "i{width} {value}");
            assert_eq!(cx.type_of(constant), Type::int(width));
            assert_eq!(cx.is_zero(constant), number.is_zero());
            assert_eq!(cx.as_int(constant), Some(number));
        }
    }
    assert_eq!(cx.int(Type::I1, 1), Constant::TRUE);
    assert_eq!(cx.zero(Type::PTR), Constant::NULL);
}

#[test]
fn aggregates_take_their_canonical_form() {
    let cx = Context::default();
    let [zero, seven] = [0, 7].map(|value| cx.int(Type::I8, value));
    let (array, vector) = (cx.array_type(Type::I8, 2), cx.vector_type(Type::I8, 2));
    assert_eq!(cx.aggregate(array, &[zero, zero]), cx.zero(array));
    assert_eq!(cx.aggregate(array, &[seven, zero]), cx.byte_array(&[7, 0]));
    assert_eq!(cx.aggregate(vector, &[seven, seven]), cx.int(vector, 7));
    assert_eq!(cx.aggregate(vector, &[cx.poison(Type::I8); 2]), cx.poison(vector));
    let mixed = cx.aggregate(vector, &[cx.undef(Type::I8), cx.poison(Type::I8)]);
    assert!(matches!(cx.constant(mixed), ConstantKind::Aggregate(_)));
    assert_eq!(cx.splat_lane(mixed), None);
    assert_eq!(cx.element(cx.byte_array(&[7, 0]), 0), Some(seven));
    assert_eq!(cx.element(cx.zero(array), 2), None);
}

#[test]
fn threads_agree_on_what_they_intern() {
    let cx = Context::default();
    let made = parallel::map(0..4000, |at| cx.int(cx.vector_type(Type::I64, 4), i64::MAX - at % 100));
    assert!(made.iter().zip(&made[100..]).all(|(a, b)| a == b));
    assert_ne!(made[0], made[1]);
}
