//! `DIExpression`s, and the fragments of variables that they describe.

#![allow(non_upper_case_globals, reason = "DWARF's names")]

use lapidary_ir::debug_info::dwarf::*;
use lapidary_ir::{Context, Metadata, Node, NodeKind};

use crate::constants::STEPS;
use crate::error::Check;

type Words<'a> = &'a [Option<Metadata>];

/// Each operator of an expression, with all the words after it.
fn operators<'a>(cx: &'a Context, expression: &'a Node) -> impl Iterator<Item = (u64, Words<'a>)> {
    let mut words = expression.fields();
    std::iter::from_fn(move || {
        let (&operator, rest) = words.split_first()?;
        let operator = cx.as_number(operator).unwrap_or(0);
        words = rest.get(operand_count(operator)..).unwrap_or_default();
        Some((operator, rest))
    })
}

fn word(cx: &Context, words: Words<'_>, index: usize) -> u64 {
    words.get(index).and_then(|&word| cx.as_number(word)).unwrap_or(0)
}

/// The operators that follow an opening `DW_OP_LLVM_arg, 0`, or all of them.
fn after_first_argument<'a>(cx: &'a Context, expression: &'a Node) -> impl Iterator<Item = (u64, Words<'a>)> {
    let words = expression.fields();
    operators(cx, expression).skip(usize::from(word(cx, words, 0) == DW_OP_LLVM_arg && word(cx, words, 1) == 0))
}

pub(super) fn is_entry_value(cx: &Context, expression: &Node) -> bool {
    after_first_argument(cx, expression).next().is_some_and(|(operator, _)| operator == DW_OP_LLVM_entry_value)
}

pub(super) fn check(cx: &Context, expression: &Node) -> Check {
    for (operator, rest) in operators(cx, expression) {
        ensure_debug!(rest.len() >= operand_count(operator), "an operator of a `DIExpression` lacks operands");
        match operator {
            // LLVM reads no further than a register.
            DW_OP_reg0..=DW_OP_breg31 => break,
            DW_OP_LLVM_entry_value => {
                let is_first =
                    after_first_argument(cx, expression).next().is_some_and(|first| first.1.len() == rest.len());
                ensure_debug!(
                    is_first && word(cx, rest, 0) == 1,
                    "`DW_OP_LLVM_entry_value` must come first and cover one operator"
                );
                break;
            }
            DW_OP_LLVM_fragment => ensure_debug!(rest.len() == 2, "`DW_OP_LLVM_fragment` must come last"),
            DW_OP_stack_value => {
                let is_last = rest.is_empty() || word(cx, rest, 0) == DW_OP_LLVM_fragment;
                ensure_debug!(is_last, "only a fragment can follow `DW_OP_stack_value`");
            }
            DW_OP_swap => ensure_debug!(expression.fields().len() > 1, "`DW_OP_swap` needs two values"),
            DW_OP_deref | DW_OP_constu..=DW_OP_dup | DW_OP_over | DW_OP_rot..=DW_OP_xor | DW_OP_eq..=DW_OP_ne => {}
            DW_OP_lit0 | DW_OP_regx | DW_OP_bregx | DW_OP_deref_size | DW_OP_push_object_address => {}
            _ => {
                let is_known = (DW_OP_LLVM_convert..=DW_OP_LLVM_extract_bits_zext).contains(&operator);
                ensure_debug!(is_known, "a `DIExpression` cannot hold the operator {operator:#x}");
            }
        }
    }
    Ok(())
}

/// The size in bits of a type, or of the first one with a size that it derives from.
fn size_of(cx: &Context, ty: Option<Metadata>) -> Option<u64> {
    let node_of = |field: Option<Metadata>| Some(&cx[field?.as_node()?]);
    let base = |ty: &&Node| node_of(field!(ty, DerivedType "baseType").filter(|_| ty.kind == NodeKind::DerivedType));
    let size = |ty: &Node| match ty.kind {
        NodeKind::DerivedType => field!(ty, DerivedType "size"),
        NodeKind::CompositeType => field!(ty, CompositeType "size"),
        _ => ty.get("size"),
    };
    std::iter::successors(node_of(ty), base).take(STEPS).find_map(|ty| cx.as_number(size(ty)).filter(|&bits| bits != 0))
}

/// Checks that a fragment in `expression` is a proper part of a variable of type `ty`.
pub(super) fn check_fragment(cx: &Context, expression: &Node, ty: Option<Metadata>) -> Check {
    if let Some((_, rest)) = operators(cx, expression).find(|&(operator, _)| operator == DW_OP_LLVM_fragment)
        && let Some(whole) = size_of(cx, ty)
    {
        let (offset, size) = (word(cx, rest, 0), word(cx, rest, 1));
        // LLVM compares in 32 bits.
        let end = (offset as u32).wrapping_add(size as u32);
        ensure_debug!(
            u64::from(end) <= whole && size != whole,
            "a fragment must be a part of its variable, and not all of it"
        );
    }
    Ok(())
}
