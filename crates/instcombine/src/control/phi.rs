//! Phis that are redundant: with one value, in a dead cycle, or the copy of another or of a branch's condition.

use lapidary_ir::{BlockId, InstId, Opcode, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Combiner, Folded, changed, replaced};

/// The most phis that are followed from one.
const MAX_WEB: usize = 16;
/// The most phis of a block that one is compared with.
const MAX_SIBLINGS: usize = 64;

/// A phi whose inputs are one value, itself, or undefined.
pub(crate) fn simplify(c: &mut Combiner, phi: InstId) -> Folded {
    let (mut common, mut has_undef) = (None, false);
    for (value, _) in c.incoming(phi) {
        if value.is_constant() && c.cx.is_undef_or_poison(value) {
            has_undef |= c.cx.is_undef(value);
        } else if value != phi && *common.get_or_insert(value) != value {
            return None;
        }
    }
    let value = common.unwrap_or_else(|| if has_undef { c.cx.undef(c[phi].ty) } else { c.cx.poison(c[phi].ty) }.into());
    let is_available = c.dominators.value_dominates_block(c, value, c.block_of(phi));
    if !is_available || (has_undef && common.is_some() && !c.facts().is_never_poison(value)) {
        return None;
    }
    replaced("phi-of-one-value", value)
}

/// A phi that only feeds itself, through other phis and operations without effects.
pub(crate) fn erase_dead_cycle(c: &mut Combiner, phi: InstId) -> Folded {
    let mut web: SmallVec<[InstId; MAX_WEB]> = smallvec![phi];
    let mut next = 0;
    while let Some(&member) = web.get(next) {
        for user in c.users(member) {
            let opcode = c[user].opcode;
            let is_pure = matches!(opcode, Opcode::Phi | Opcode::Gep | Opcode::Select)
                || opcode.is_binary()
                || opcode.is_cast()
                || opcode == Opcode::FNeg;
            if !web.contains(&user) {
                if !is_pure || web.len() == MAX_WEB {
                    return None;
                }
                web.push(user);
            }
        }
        next += 1;
    }
    replaced("dead-phi-cycle", c.cx.poison(c[phi].ty))
}

/// Phis that pass one value around among themselves.
pub(crate) fn collapse_web(c: &mut Combiner, phi: InstId) -> Folded {
    let mut web: SmallVec<[InstId; MAX_WEB]> = smallvec![phi];
    let (mut next, mut source) = (0, None);
    while let Some(&member) = web.get(next) {
        for (value, _) in c.incoming(member) {
            match c.defined_by(value, Opcode::Phi) {
                Some(other) if web.contains(&other) => {}
                // One that dominates the block is not in a cycle with it, so it may be the source.
                Some(other)
                    if web.len() < MAX_WEB && !c.dominators.value_dominates_block(c, value, c.block_of(phi)) =>
                {
                    web.push(other);
                }
                _ if *source.get_or_insert(value) == value => {}
                _ => return None,
            }
        }
        next += 1;
    }
    replaced("phi-web", source.filter(|&value| c.dominators.value_dominates_block(c, value, c.block_of(phi)))?)
}

/// Lists inputs in the order of the block's first phi, and merges phis that are then the same.
pub(crate) fn merge_duplicates(c: &mut Combiner, phi: InstId) -> Folded {
    let first =
        c.first_inst(c.block_of(phi)).filter(|&first| first != phi || c.phis(c.block_of(phi)).nth(1).is_some())?;
    let blocks = |phi| c.incoming(phi).map(|entry| entry.1);
    if !blocks(first).eq(blocks(phi)) && c.operands(first).len() == c.operands(phi).len() {
        let inputs: rustc_hash::FxHashMap<BlockId, Value> =
            c.incoming(phi).map(|(value, from)| (from, value)).collect();
        let entries: Option<Vec<[Value; 2]>> =
            blocks(first).map(|from| Some([*inputs.get(&from)?, from.into()])).collect();
        let operands = entries?.concat();
        c.edit(phi, |body| body.set_operands(phi, &operands));
        return changed("order-phi");
    }
    let is_twin = |&other: &InstId| other != phi && c.operands(other) == c.operands(phi) && *c[other] == *c[phi];
    replaced("duplicate-phi", c.phis(c.block_of(phi)).take(MAX_SIBLINGS).find(is_twin)?)
}

/// A phi of constants that only tells which way the dominating branch went.
pub(crate) fn recover_condition(c: &mut Combiner, phi: InstId) -> Folded {
    if !c[phi].ty.is_integer() || !c.incoming(phi).all(|(value, _)| value.is_constant()) {
        return None;
    }
    let block = c.block_of(phi);
    let decider = c.dominators.immediate_dominator(block)?;
    let branch = c.terminator(decider).filter(|&it| matches!(c[it].opcode, Opcode::CondBr | Opcode::Switch))?;
    let condition = Some(c.operand(branch, 0)).filter(|&it| c.type_of(it) == c[phi].ty)?;
    if c.operands(branch).len() > 2 * MAX_SIBLINGS {
        return None;
    }
    let follows = |number: lapidary_ir::ApInt, from: BlockId| {
        let arm = match c[branch].opcode {
            Opcode::CondBr => c.operand(branch, if number.is_one() { 1 } else { 2 }).as_block()?,
            _ => c.cases(branch).find(|case| c.cx.as_int(case.0).as_ref() == Some(&number))?.1,
        };
        let is_only_edge = c.destinations(branch).filter(|&to| to == arm).count() == 1;
        Some(is_only_edge && ((from, block) == (decider, arm) || c.dominators.edge_dominates(decider, arm, from)))
    };
    let all_follow = |inverted: bool| {
        c.incoming(phi).all(|(value, from)| {
            c.cx.as_int(value).and_then(|it| follows(if inverted { it.not() } else { it }, from)) == Some(true)
        })
    };
    if all_follow(false) {
        return replaced("phi-of-condition", condition);
    }
    let position = c.first_insertion_point(block).filter(|_| all_follow(true))?;
    replaced("phi-of-condition", c.building_at(position, |c| c.not(condition)))
}
