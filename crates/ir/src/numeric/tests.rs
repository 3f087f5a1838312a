use super::{ApFloat, ApInt, FloatFormat, Rounding};

fn samples(width: u32) -> Vec<u128> {
    let mask = u128::MAX >> (128 - width);
    let seeds = [0, 1, 2, 5, 1 << 63, 1 << 64, mask >> 1, 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835];
    seeds.into_iter().flat_map(|seed: u128| [seed & mask, !seed & mask]).collect()
}

#[test]
fn integers_agree_with_native_arithmetic() {
    for width in [1, 2, 7, 32, 63, 64, 65, 100, 127, 128] {
        let unused = 128 - width;
        let signed = |value: u128| (value as i128) << unused >> unused;
        let int = |value: u128| ApInt::from_u128(width, value);
        for a in samples(width) {
            let x = int(a);
            assert_eq!((x.to_u128(), x.to_i128()), (Some(a), Some(signed(a))));
            assert_eq!(x.to_u64(), a.try_into().ok());
            assert_eq!((x.count_ones(), x.leading_zeros()), (a.count_ones(), a.leading_zeros() - unused));
            assert_eq!(x.trailing_zeros(), a.trailing_zeros().min(width));
            assert_eq!(x.reverse_bits(), int(a.reverse_bits() >> unused));
            assert_eq!(ApInt::from_words(width, &x.to_words()), x);
            assert_eq!(ApInt::parse_decimal(width, &x.to_string()).as_ref(), Some(&x));
            assert_eq!(ApInt::parse_hex(width, &format!("{x:x}")).as_ref(), Some(&x));
            assert_eq!(x.zext_or_trunc(300).shl(150).lshr(150).zext_or_trunc(width), x);
            for amount in [0, width / 2, width - 1] {
                assert_eq!((x.shl(amount), x.lshr(amount)), (int(a << amount), int(a >> amount)));
                assert_eq!(x.ashr(amount), int((signed(a) >> amount) as u128));
            }
            for b in samples(width) {
                let y = int(b);
                assert_eq!((x.ult(&y), x.slt(&y)), (a < b, signed(a) < signed(b)));
                assert_eq!((x.and(&y), x.or(&y), x.xor(&y)), (int(a & b), int(a | b), int(a ^ b)));
                assert_eq!((x.udiv(&y), x.urem(&y)), (a.checked_div(b).map(int), a.checked_rem(b).map(int)));
                assert_eq!(x.sdiv(&y), (b != 0).then(|| int(signed(a).wrapping_div(signed(b)) as u128)));
                let wraps = |exact: Option<u128>| exact.is_none_or(|value| value.leading_zeros() < unused);
                let wraps_signed = |exact: Option<i128>| exact.is_none_or(|value| signed(value as u128) != value);
                assert_eq!(x.uadd_overflow(&y), (int(a.wrapping_add(b)), wraps(a.checked_add(b))));
                assert_eq!(x.umul_overflow(&y), (int(a.wrapping_mul(b)), wraps(a.checked_mul(b))));
                assert_eq!(x.ssub_overflow(&y).1, wraps_signed(signed(a).checked_sub(signed(b))));
                assert_eq!(x.smul_overflow(&y).1, wraps_signed(signed(a).checked_mul(signed(b))));
            }
        }
    }
}

#[test]
fn wide_integers_wrap_and_stay_small() {
    let minus_one = ApInt::parse_decimal(1 << 23, "-1").unwrap();
    assert!(minus_one.is_all_ones() && minus_one.big.is_none());
    assert_eq!(minus_one.count_ones(), 1 << 23);
    assert_eq!(ApInt::signed_max(200).add_i64(1), ApInt::signed_min(200));
    assert!(ApInt::signed_min(200).is_signed_min());
    let digits = "123456789".repeat(700);
    assert_eq!(ApInt::parse_decimal(30_000, &digits).unwrap().to_string(), digits);
    let odd = ApInt::new(200, 12345);
    assert!(odd.multiplicative_inverse().unwrap().mul(&odd).is_one());
    assert_eq!(ApInt::parse_decimal(8, "+1"), None);
}

#[test]
fn floats_convert_between_all_formats() {
    use FloatFormat::*;
    for from in [Half, BFloat, Single, Double, X87, Quad, PpcDouble] {
        let value = ApFloat::parse(from, "-2.5").unwrap();
        assert_eq!((value * value - value).to_f64(), 8.75);
        assert_eq!(value.round_to_integral(Rounding::NearestEven).to_f64(), -2.0);
        assert_eq!(value.to_int(8, true), Some((ApInt::from_i64(8, -2), false)));
        assert_eq!(value.to_int(8, false), None);
        assert!((-value).is_exactly(2.5));
        for to in [Half, BFloat, Single, Double, X87, Quad, PpcDouble] {
            assert_eq!(value.convert(to), (ApFloat::from_f64(to, -2.5), true));
            assert!(ApFloat::nan(from).convert(to).0.is_nan());
        }
    }
    assert!(!ApFloat::from_f64(Double, 0.1).convert(Single).1);
    assert!(!ApFloat::from_bits(Single, 0x7f80_0001).quieted().is_signaling());
}

#[test]
fn floats_convert_to_and_from_wide_integers() {
    let huge = ApInt::one_bit(256, 200);
    let (float, exact) = ApFloat::from_int(FloatFormat::Double, &huge, false);
    assert!(exact && float.is_exactly(2f64.powi(200)));
    assert_eq!(float.to_int(256, true), Some((huge.clone(), true)));
    assert_eq!(float.to_int(201, true), None);
    assert_eq!(ApFloat::from_int(FloatFormat::Double, &huge.add_i64(1), false), (float, false));
    assert!(ApFloat::from_int(FloatFormat::Single, &huge, false).0.is_infinite());
}
