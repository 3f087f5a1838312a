//! Reading rules: what expands to what, and what is refused.
#![cfg(feature = "compiler")]

use lapidary_rules::RuleSet;

fn read(text: &str) -> Result<RuleSet, String> {
    let mut set = RuleSet::new();
    set.read("test.rules", text).map(|()| set).map_err(|error| error.to_string())
}

fn texts(text: &str) -> Vec<String> {
    read(text).unwrap().rules().iter().map(|rule| rule.text.clone()).collect()
}

#[test]
fn alternatives_go_in_step_unless_their_braces_differ() {
    assert_eq!(texts("x {&,|} {-1,0} => x"), ["x & -1 => x", "x | 0 => x"]);
    assert_eq!(texts("{umin,umax}(x, x) {{&,|}} x => x").len(), 4);
}

#[test]
fn either_form_of_logic_is_three_rules() {
    assert_eq!(texts("(a == 0) and (b == 0) => (a | b) == 0").len(), 3);
    // The select that would hide `t` has no rule.
    assert_eq!(texts("(a != 0) and t@(a >u b) => t").len(), 2);
}

#[test]
fn layout_does_not_matter() {
    assert_eq!(texts("# note\r\n\r\n\tx  +\t0 => x # zero\r\n"), ["x + 0 => x"]);
}

#[test]
fn casts_order_the_widths_of_a_typing() {
    let set = read("zext(trunc(x)) => x").unwrap();
    assert_eq!(set.rules()[0].typings(&[1, 8]), [[8, 1, 8]]);
}

#[test]
fn mistakes_are_refused_with_their_line() {
    let cases = [
        ("x + 0 x", "expected `=>`"),
        ("x + 0 => y", "`y` is not bound"),
        ("x => x", "must be an instruction"),
        ("x &.nsw y => x", "has no flag `nsw`"),
        ("umin(x) => x", "takes 2 operands"),
        ("x {+,-} {0,1,2} => x", "differ in length"),
        ("x {+,- 0 => x", "not closed"),
        ("x Z y => true", "no predicate variable"),
        ("i1(x) + i8(y) => x", "both i"),
        ("x + y => x if x + y == 0", "cannot compute"),
        ("x == 0 => trunc(x) == 0", "type of a cast is unknown"),
        ("let SMIN = 0", "defined twice"),
    ];
    for (rule, complaint) in cases {
        let error = read(&format!("\n{rule}")).expect_err(rule);
        assert!(error.starts_with("test.rules:2: ") && error.contains(complaint), "{rule}: {error}");
    }
}
