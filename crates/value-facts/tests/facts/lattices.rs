//! Known bits, ranges and float classes against brute force at small widths.

use lapidary_ir::{ApFloat, ApInt, Flags, FloatFormat, FloatPredicate, IntPredicate, Opcode};
use lapidary_value_facts::float::{class_of, classes_comparing};
use lapidary_value_facts::{ConstantRange, KnownBits, KnownFloat, Overflow, fold};

const WIDTH: u32 = 3;

fn numbers() -> impl Iterator<Item = ApInt> {
    (0..1 << WIDTH).map(|value| ApInt::new(WIDTH, value))
}

fn admits(bits: KnownBits, value: &ApInt) -> bool {
    !bits.both(KnownBits::of(value)).has_conflict()
}

/// Every consistent `KnownBits`, with the values that it admits.
fn all_bits() -> Vec<(KnownBits, Vec<ApInt>)> {
    let all = (0..1 << (2 * WIDTH)).map(|code| KnownBits::new(WIDTH, code, code >> WIDTH));
    all.filter(|bits| !bits.has_conflict())
        .map(|bits| (bits, numbers().filter(|n| admits(bits, n)).collect()))
        .collect()
}

/// Every range, with its members.
fn all_ranges() -> Vec<(ConstantRange, Vec<ApInt>)> {
    let mut all = vec![(ConstantRange::empty(WIDTH), vec![]), (ConstantRange::full(WIDTH), numbers().collect())];
    for lower in numbers() {
        for size in 1..1 << WIDTH {
            let members = (0..size).map(|step| lower.add_i64(step)).collect();
            all.push((ConstantRange::new(lower.clone(), lower.add_i64(size)), members));
        }
    }
    all
}

fn pairs<'a, T, U>(left: &'a [T], right: &'a [U]) -> impl Iterator<Item = (&'a T, &'a U)> {
    left.iter().flat_map(move |a| right.iter().map(move |b| (a, b)))
}

fn operations() -> Vec<(Opcode, Flags)> {
    use Opcode::*;
    let plain = [Add, Sub, Mul, Shl, UDiv, SDiv, URem, SRem, LShr, AShr, And, Or, Xor].map(|op| (op, Flags::empty()));
    let wrapping = [Add, Sub, Mul, Shl].into_iter().flat_map(|op| [(op, Flags::NUW), (op, Flags::NSW)]);
    plain.into_iter().chain(wrapping).chain([UDiv, SDiv, LShr, AShr].map(|op| (op, Flags::EXACT))).collect()
}

#[test]
fn known_bits_admit_every_result() {
    let all = all_bits();
    for ((a, xs), (b, ys)) in pairs(&all, &all) {
        for (opcode, flags) in operations() {
            let known = a.binary(opcode, flags, *b);
            for result in pairs(xs, ys).filter_map(|(x, y)| fold::int_binary(opcode, flags, x, y)) {
                assert!(admits(known, &result), "{opcode:?} {flags:?} {a:?}, {b:?} = {known:?} lacks {result}");
            }
        }
        for (x, y) in pairs(xs, ys) {
            assert!(admits(a.umax(*b), &x.umax(y)) && admits(a.umin(*b), &x.umin(y)));
            assert!(admits(a.smax(*b), &x.smax(y)) && admits(a.smin(*b), &x.smin(y)));
            assert!(admits(a.abs(false), &x.abs()) && admits(a.reverse_bits(), &x.reverse_bits()));
            assert!(admits(a.sext_or_trunc(128), &x.sext_or_trunc(128)));
            for &predicate in IntPredicate::ALL {
                assert_ne!(a.compare(predicate, *b), Some(!fold::int_compare(predicate, x, y)));
            }
        }
    }
}

#[test]
fn nothing_is_known_of_very_wide_integers() {
    let wide = KnownBits::of(&ApInt::new(200, 5));
    assert!(wide.is_unknown() && !wide.is_constant() && !wide.is_zero());
    assert!(wide.unsigned_max().is_all_ones() && wide.signed_min().is_signed_min());
    assert_eq!(wide.compare(IntPredicate::Ult, wide), None);
    for (opcode, flags) in operations() {
        assert!(wide.binary(opcode, flags, wide).is_unknown());
    }
}

#[test]
fn ranges_contain_every_result() {
    let all = all_ranges();
    for ((a, xs), (b, ys)) in pairs(&all, &all) {
        for (opcode, flags) in operations() {
            let range = a.binary(opcode, flags, b);
            for result in pairs(xs, ys).filter_map(|(x, y)| fold::int_binary(opcode, flags, x, y)) {
                assert!(range.contains(&result), "{opcode:?} {flags:?} {a:?}, {b:?} = {range:?} lacks {result}");
            }
        }
    }
    for (a, xs) in &all {
        for x in xs {
            assert!(a.abs(false).contains(&x.abs()) && admits(a.known_bits(), x));
            for width in [1, 2, 5] {
                assert!(a.zext_or_trunc(width).contains(&x.zext_or_trunc(width)));
                assert!(a.sext_or_trunc(width).contains(&x.sext_or_trunc(width)));
            }
        }
    }
}

#[test]
fn set_operations_are_exact_when_they_say_so() {
    let all = all_ranges();
    let mask = |range: &ConstantRange| numbers().fold(0, |mask, n| mask << 1 | u32::from(range.contains(&n)));
    let masks: Vec<u32> = all.iter().map(|(range, _)| mask(range)).collect();
    for ((a, xs), (b, _)) in pairs(&all, &all) {
        assert!(numbers().all(|n| a.contains(&n) == xs.contains(&n)));
        let (both, either) = (mask(a) & mask(b), mask(a) | mask(b));
        assert_eq!(a.exact_intersect(b).as_ref().map(mask), masks.contains(&both).then_some(both));
        assert_eq!(a.exact_union(b).as_ref().map(mask), masks.contains(&either).then_some(either));
        assert_eq!((mask(&a.intersect(b)) & both, mask(&a.union(b)) & either), (both, either));
        assert_eq!(a.contains_range(b), both == mask(b));
        let (predicate, bound, offset) = a.as_compare();
        assert!(numbers().all(|n| a.contains(&n) == fold::int_compare(predicate, &n.add(&offset), &bound)));
    }
}

#[test]
fn regions_solve_comparisons_and_overflow() {
    let all = all_ranges();
    for (b, ys) in &all {
        for (&predicate, x) in pairs(IntPredicate::ALL, &numbers().collect::<Vec<_>>()) {
            let mut results = ys.iter().map(|y| fold::int_compare(predicate, x, y));
            assert_eq!(ConstantRange::allowed_region(predicate, b).contains(x), results.clone().any(|holds| holds));
            assert_eq!(ConstantRange::satisfying_region(predicate, b).contains(x), results.all(|holds| holds));
        }
        for (&opcode, &signed) in pairs(&[Opcode::Add, Opcode::Sub, Opcode::Mul], &[false, true]) {
            let fits = |(x, y)| fold::int_binary(opcode, if signed { Flags::NSW } else { Flags::NUW }, x, y).is_some();
            let region = ConstantRange::no_wrap_region(opcode, b, signed);
            for (a, xs) in &all {
                assert_eq!(region.contains_range(a), pairs(xs, ys).all(fits), "{opcode:?} {signed} {a:?} {b:?}");
                match a.overflow(opcode, signed, b) {
                    Overflow::Never => assert!(pairs(xs, ys).all(fits)),
                    Overflow::AlwaysLow | Overflow::AlwaysHigh => assert!(!pairs(xs, ys).any(fits)),
                    Overflow::Maybe => {}
                }
            }
        }
    }
}

#[test]
fn float_classes_admit_every_result() {
    let edges = [0, 1, 2, 0x3ff, 0x400, 0x401, 0x3c00, 0x4000, 0x7bff, 0x7c00, 0x7e00];
    let values: Vec<_> =
        pairs(&edges, &[0, 0x8000]).map(|(a, b)| ApFloat::from_bits(FloatFormat::Half, a | b)).collect();
    for (&x, &y) in pairs(&values, &values) {
        let (a, b) = (KnownFloat::of(x), KnownFloat::of(y));
        let larger = if x.compare(y).is_some_and(|order| order.is_gt()) || y.is_nan() { x } else { y };
        let results = [
            (a.plus(b), x + y),
            (a.times(b), x * y),
            (a.over(b), x / y),
            (a.remainder(b), x % y),
            (a.max(b, false), larger),
        ];
        for (known, result) in results {
            assert!(known.may_be(class_of(result)), "{x:?}, {y:?}: {known:?} lacks {result:?}");
        }
        for &predicate in FloatPredicate::ALL {
            let side = usize::from(!predicate.holds(x.compare(y)));
            assert!(classes_comparing(predicate, y, false)[side].contains(class_of(x)));
        }
    }
}
