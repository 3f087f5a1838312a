//! The string attributes that LLVM gives a meaning.

use lapidary_ir::{AllocKind, AttrSet, Attribute, Context, FunctionType};

use crate::error::Check;

fn entries(cx: &Context, set: AttrSet) -> impl Iterator<Item = (&[u8], &[u8])> {
    set.iter(cx).filter_map(|attribute| match *attribute {
        Attribute::String(key, value) => Some((cx.bytes(key), cx.bytes(value))),
        _ => None,
    })
}

fn expect(key: &[u8], holds: bool, expected: &str) -> Check {
    ensure!(holds, "the value of \"{}\" must be {expected}", key.escape_ascii());
    Ok(())
}

fn number(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn check_boolean(key: &[u8], value: &[u8]) -> Check {
    expect(key, matches!(value, b"" | b"true" | b"false"), "\"true\" or \"false\"")
}

pub(super) fn check_booleans(cx: &Context, set: AttrSet) -> Check {
    entries(cx, set).try_for_each(|(key, value)| match key {
        b"allow_direct_access_in_hot_patch_function"
        | b"less-precise-fpmad"
        | b"loader-replaceable"
        | b"marked_for_windows_hot_patching"
        | b"no-infs-fp-math"
        | b"no-inline-line-tables"
        | b"no-jump-tables"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"profile-sample-accurate"
        | b"use-sample-profile" => check_boolean(key, value),
        _ => Ok(()),
    })
}

/// The attributes of AArch64's matrix extension: a function has at most one of each row.
const MATRIX_STATES: [&[&str]; 3] = [
    &["pstate_sm_enabled", "pstate_sm_compatible"],
    &["new_za", "in_za", "inout_za", "out_za", "preserves_za", "za_state_agnostic"],
    &["new_zt0", "in_zt0", "inout_zt0", "out_zt0", "preserves_zt0", "za_state_agnostic"],
];

pub(super) fn check_function_set(cx: &Context, set: AttrSet) -> Check {
    for states in MATRIX_STATES {
        let keys = entries(cx, set).filter_map(|(key, _)| key.strip_prefix(b"aarch64_"));
        let mut present = keys.filter_map(|key| states.iter().find(|state| state.as_bytes() == key));
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            fail!("\"aarch64_{first}\" excludes \"aarch64_{second}\"");
        }
    }
    entries(cx, set).try_for_each(|(key, value)| match key {
        b"frame-pointer" => expect(
            key,
            matches!(value, b"all" | b"non-leaf" | b"non-leaf-no-reserve" | b"none" | b"reserved"),
            "\"all\", \"non-leaf\", \"non-leaf-no-reserve\", \"none\" or \"reserved\"",
        ),
        b"patchable-function-prefix" | b"patchable-function-entry" | b"warn-stack-size" => {
            expect(key, number(value).is_some(), "an unsigned 32-bit number")
        }
        b"patchable-function-entry-section" | b"alloc-variant-zeroed" => expect(key, !value.is_empty(), "a name"),
        b"sign-return-address" => {
            expect(key, matches!(value, b"all" | b"non-leaf" | b"none"), "\"all\", \"non-leaf\" or \"none\"")
        }
        b"sign-return-address-key" => {
            ensure!(set.string(cx, "sign-return-address").is_some(), "a signing key needs \"sign-return-address\"");
            expect(key, matches!(value, b"a_key" | b"b_key"), "\"a_key\" or \"b_key\"")
        }
        b"branch-target-enforcement" | b"branch-protection-pauth-lr" | b"guarded-control-stack" => {
            check_boolean(key, value)
        }
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            let is_mode =
                |mode: &[u8]| matches!(mode, b"" | b"ieee" | b"preserve-sign" | b"positive-zero" | b"dynamic");
            let modes = "one or two of \"ieee\", \"preserve-sign\", \"positive-zero\" and \"dynamic\"";
            expect(key, value.splitn(2, |&byte| byte == b',').all(is_mode), modes)
        }
        b"target-features" => {
            let are_signed = value.split(|&byte| byte == b',').all(|feature| matches!(feature, [b'+' | b'-', ..]));
            expect(key, value.is_empty() || are_signed, "a list of features that each start with `+` or `-`")
        }
        _ => Ok(()),
    })
}

/// The rules that depend on the function's type, or on other functions.
pub(super) fn check_against_type(cx: &Context, set: AttrSet, ty: &FunctionType) -> Check {
    entries(cx, set).try_for_each(|(key, value)| match key {
        b"alloc-variant-zeroed" => {
            let Some(variant) = cx.find_global(value).filter(|&it| cx[it].as_function().is_some()) else {
                return Ok(());
            };
            let theirs = cx[variant].attributes().function(cx);
            let family = set.string(cx, "alloc-family");
            let is_kin = family.is_none() || family == theirs.string(cx, "alloc-family");
            let is_twin = cx.as_function(cx[variant].value_type) == Some(ty);
            let zeroes = theirs.alloc_kind(cx).contains(AllocKind::ZEROED);
            expect(key, is_kin && is_twin && zeroes, "a zeroing function of the same type and \"alloc-family\"")
        }
        b"vector-function-abi-variant" => {
            let fits = vector_parameter_count(value) == Some(ty.params.len());
            expect(key, fits, "a name mangled by the vector function ABI, with a token for each parameter")
        }
        b"modular-format" => {
            let parts: Vec<_> = value.split(|&byte| byte == b',').collect();
            let positions = 1..=ty.params.len() + usize::from(ty.variadic);
            let fits = parts.len() >= 5 && number(parts[2]).is_some_and(|first| positions.contains(&(first as usize)));
            expect(key, fits, "five or more fields, of which the third is the position of an argument")
        }
        _ => Ok(()),
    })
}

/// How many parameters `_ZGV<isa><mask><lanes><parameters>_<name>` describes.
fn vector_parameter_count(name: &[u8]) -> Option<usize> {
    let name = name.strip_prefix(b"_ZGV")?;
    let [b'M' | b'N', b'x' | b'0'..=b'9', rest @ ..] = name.strip_prefix(b"_LLVM_").or(name.get(1..))? else {
        return None;
    };
    let end = rest.iter().position(|&byte| byte == b'_').filter(|&end| end + 1 < rest.len())?;
    let is_kind = |byte: &&u8| b"vulRLU".contains(byte);
    let is_modifier = |byte: &u8| byte.is_ascii_digit() || b"sna".contains(byte);
    let tokens = &rest[..end];
    let count = tokens.iter().filter(is_kind).count();
    (count > 0 && tokens.iter().all(|byte| is_kind(&byte) || is_modifier(byte))).then_some(count)
}
