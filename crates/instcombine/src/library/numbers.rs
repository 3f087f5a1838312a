//! Functions of integers and characters, and those that read an integer from a string.

use lapidary_ir::{Access, ApInt, Attachments, Constant, IntPredicate, Intrinsic, LibraryFunction::*, Opcode, Value};

use super::Site;
use crate::Combiner;

pub(super) fn fold(c: &mut Combiner, site: &Site) -> Option<Value> {
    let first = *site.args.first()?;
    let ty = c.type_of(first);
    let result = match site.function {
        Abs | Labs | Llabs if ty == site.ty => c.call_intrinsic(Intrinsic::Abs, &[ty], &[first, Constant::TRUE.into()]),
        Ilogb => c.int(site.ty, i64::from(c.cx.as_float(first).filter(|x| x.is_normal())?.frexp().1 - 1)),
        Toascii => c.binary(Opcode::And, first, c.int(ty, 0x7f)),
        Isascii => c.icmp(IntPredicate::Ult, first, c.int(ty, 0x80)),
        Isdigit => {
            let digit = c.binary(Opcode::Sub, first, c.int(ty, b'0'.into()));
            c.icmp(IntPredicate::Ult, digit, c.int(ty, 10))
        }
        Ffs | Ffsl | Ffsll => {
            let zeros = c.call_intrinsic(Intrinsic::Cttz, &[ty], &[first, Constant::TRUE.into()]);
            let place = c.binary(Opcode::Add, zeros, c.int(ty, 1));
            let (is_zero, place) = (c.icmp(IntPredicate::Eq, first, c.int(ty, 0)), c.resize(place, site.ty, false));
            c.select(is_zero, c.int(site.ty, 0), place)
        }
        Fls | Flsl | Flsll => {
            let zeros = c.call_intrinsic(Intrinsic::Ctlz, &[ty], &[first, Constant::FALSE.into()]);
            c.binary(Opcode::Sub, c.int(ty, c.width(first).into()), zeros)
        }
        Atoi | Atol | Atoll => c.constant(site.ty, parse(&c.constant_string(first)?, 10, c.width(site.inst), true)?),
        Strtol | Strtoll | Strtoul | Strtoull => {
            let (text, end, is_signed) =
                (c.constant_string(first)?, site.args[1], matches!(site.function, Strtol | Strtoll));
            let number = parse(&text, c.cx.as_u64(site.args[2])?.try_into().ok()?, c.width(site.inst), is_signed)?;
            if !c.cx.is_zero(end) {
                let rest = c.facts().is_non_zero(end).then(|| c.advance(first, c.size(text.len())))?;
                c.store(rest, end, Access::plain(c.cx.abi_align(ty)), Attachments::EMPTY);
            }
            c.constant(site.ty, number)
        }
        _ => return None,
    };
    Some(c.resize(result, site.ty, false))
}

/// The integer that all of `text` spells, if it is in range and every C library reads it so.
fn parse(text: &[u8], base: u32, width: u32, is_signed: bool) -> Option<ApInt> {
    let text = str::from_utf8(text).ok()?.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    let (is_negative, text) = (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text));
    let (base, digits) = match (base, text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))) {
        (0 | 16, Some(digits)) => (16, digits),
        (0, None) => (if text.starts_with('0') { 8 } else { 10 }, text),
        (2..=36, _) => (base, text),
        _ => return None,
    };
    let magnitude = u64::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with('+'))?;
    let limit = if is_signed { (1 << (width - 1)) - u128::from(!is_negative) } else { (1 << width) - 1 };
    let number = (u128::from(magnitude) <= limit).then(|| ApInt::new(width, magnitude))?;
    Some(if is_negative { number.neg() } else { number })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_numbers_in_range_are_read() {
        let parse = |text: &str, base, is_signed| super::parse(text.as_bytes(), base, 32, is_signed)?.to_i64();
        assert_eq!([parse(" -0x1f", 0, true), parse("017", 0, true), parse("z", 36, true)], [-31, 15, 35].map(Some));
        assert_eq!([parse("-2147483648", 10, true), parse("-1", 10, false)], [i32::MIN.into(), -1].map(Some));
        for text in ["2147483648", "", "-", "+-1", "++1", "12a", "0x", "0b1"] {
            assert_eq!(parse(text, 0, true), None, "{text}");
        }
    }
}
