//! Deep nesting, and sizes that are merely declared.

use lapidary_text::{ErrorKind, limits};
use rstest::rstest;

use crate::{refusal, reprint};

fn nest(open: &str, core: &str, close: &str, depth: u32) -> String {
    [open.repeat(depth as usize), core.to_owned(), close.repeat(depth as usize)].concat()
}

#[rstest]
#[case::types("@g = external global ", "[1 x ", "i8", "]")]
#[case::structs("@g = external global ", "{ ", "i8", " }")]
#[case::constants("@g = global ptr ", "getelementptr (i8, ptr ", "@g", ", i8 1)")]
#[case::tuples("!n = !{!0} !0 = ", "!{", "", "}")]
#[case::debug_info("!n = !{!0} !0 = ", "!DINamespace(scope: ", "null", ")")]
#[case::summaries("^0 = gv: ", "(", "1", ")")]
fn nesting_is_limited(#[case] head: &str, #[case] open: &str, #[case] core: &str, #[case] close: &str) {
    let at_depth = |depth| head.to_owned() + &nest(open, core, close, depth);
    assert!(reprint(at_depth(limits::NESTING - 1)).len() > limits::NESTING as usize);
    let error = refusal(at_depth(100_000));
    assert!(matches!(error.kind(), ErrorKind::Limit { limit, .. } if *limit == u64::from(limits::NESTING)), "{error}");
}

#[rstest]
#[case("@g = global [4000000000 x i8] zeroinitializer", "[4000000000 x i8] zeroinitializer")]
#[case("@g = global <4000000000 x i8> splat (i8 1)", "splat (i8 1)")]
#[case("@g = global i8388608 -2", "i8388608 -2")]
#[case("!n = !{!4000000000} !4000000000 = !{}", "!0 = !{}")]
#[case("@4000000000 = global ptr @4000000000", "@0 = global ptr @0")]
#[case("%4000000000 = type {} @g = external global %4000000000", "%0 = type {}")]
#[case("declare void @f() #4000000000 attributes #4000000000 = { cold }", "attributes #0 = { cold }")]
#[case("define i8 @f() { %4000000000 = add i8 1, 1 ret i8 %4000000000 }", "ret i8 %1")]
fn a_declared_size_costs_nothing(#[case] text: &str, #[case] printed: &str) {
    assert!(reprint(text).contains(printed));
}

fn chain(count: u32, link: impl Fn(u32) -> String) -> String {
    (1..count).map(link).collect()
}

#[rstest]
#[case::width("@g = external global i8388609".into())]
#[case::address_space("@g = external global ptr addrspace(16777216)".into())]
#[case::alignment("@g = global i8 0, align 8589934592".into())]
#[case::splat("@g = global <4000000000 x ptr> splat (ptr @g)".into())]
#[case::digits(format!("@g = global i8 {}", "9".repeat(3_000_000)))]
#[case::attachments(format!("define void @f() {{ ret void{} }}", chain(2000, |kind| format!(", !k{kind} !{{}}"))))]
#[case::groups(format!("declare void @f() {} attributes #0 = {{ cold }}", "#0 ".repeat(100)))]
#[case::named_depth(format!("%t0 = type {{}}\n{}", chain(5000, |it| format!("%t{it} = type {{ %t{} }}\n", it - 1))))]
#[case::alias_size(format!("%t0 = type i8\n{}", chain(64, |it| format!("%t{it} = type [1 x {{ %t{0}, %t{0} }}]\n", it - 1))))]
fn past_a_limit_text_is_refused(#[case] text: String) {
    let error = refusal(text);
    assert!(matches!(error.kind(), ErrorKind::Limit { .. }), "{error}");
}

#[test]
fn long_chains_of_equal_nodes_are_merged_without_recursion() {
    const LENGTH: u32 = 30_000;
    let links =
        chain(LENGTH, |it| format!("!{} = !{{!{}}}\n!{} = !{{!{}}}\n", 2 * it - 2, 2 * it, 2 * it - 1, 2 * it + 1));
    let text = format!("!n = !{{!0, !1}}\n{links}!{} = !{{}}\n!{} = !{{}}\n", 2 * LENGTH - 2, 2 * LENGTH - 1);
    assert!(reprint(text).starts_with("\n!n = !{!0, !0}\n"));
}
