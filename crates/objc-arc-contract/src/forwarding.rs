//! Using the result of a runtime call in place of its argument, which then need not be saved across the call.
//!
//! The names of one object form a class. Each use of a name gets the nearest call of its class that dominates it, in
//! one sweep over the uses in dominator order, so a long chain of calls costs no more than its length.

use std::cmp::Ordering;

use lapidary_alias::identity_root;
use lapidary_dominators::DominatorTree;
use lapidary_ir::{AttrKind, BlockId, Body, Context, IdSet, InstId, Opcode, Type, Use, Value};
use rustc_hash::FxHashMap;

use crate::ArcKind;
use crate::kind::is_no_op;

/// The values that calls are given or return, grouped by the object that they name.
#[derive(Default)]
pub(crate) struct Classes {
    class_of: FxHashMap<Value, u32>,
    names: Vec<(Value, u32)>,
    calls: Vec<(InstId, u32)>,
    /// Each phi of the blocks looked at so far that has equals, with all of those.
    equal_phis: FxHashMap<InstId, usize>,
    phi_groups: Vec<Vec<InstId>>,
    grouped_blocks: IdSet<BlockId>,
}

/// A use of a name, or the point after a call if `operand` is `None`.
struct Event {
    class: u32,
    /// The preorder number of `block`.
    rank: usize,
    block: BlockId,
    /// `None` at the end of the block, where a phi's use is.
    at: Option<InstId>,
    operand: Option<Use>,
}

fn is_forwarder(cx: &Context, body: &Body, inst: InstId) -> bool {
    // A promise about the result alone could make it poison where the argument is not.
    let may_add_poison = || {
        let promised = body[inst].call_info().map(|info| info.attributes.result(cx)).unwrap_or_default();
        promised.has_any(cx, &[AttrKind::NonNull, AttrKind::Alignment]) && !promised.has(cx, AttrKind::NoUndef)
    };
    !body.is_erased(inst) && ArcKind::of(cx, body, inst).returns_argument() && !may_add_poison()
}

impl Classes {
    pub fn new(cx: &Context, body: &Body, calls: &[InstId]) -> Self {
        let mut classes = Self::default();
        for &call in calls.iter().filter(|&&call| is_forwarder(cx, body, call)) {
            let class = classes.classify(cx, body, call.into());
            classes.calls.push((call, class));
        }
        // A cast of a name is a name.
        let mut next = 0;
        while let Some(&(name, class)) = classes.names.get(next) {
            next += 1;
            body.users(name).filter(|&user| body[user].opcode == Opcode::BitCast).for_each(|cast| {
                classes.add(cast.into(), class);
            });
        }
        classes
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    fn add(&mut self, name: Value, class: u32) {
        self.class_of.entry(name).or_insert_with(|| {
            self.names.push((name, class));
            class
        });
    }

    /// The class of `value`, which all that it is a copy of join.
    fn classify(&mut self, cx: &Context, body: &Body, mut value: Value) -> u32 {
        let first_new = self.names.len();
        let fresh = first_new as u32;
        let class = loop {
            if let Some(&class) = self.class_of.get(&value) {
                break class;
            }
            self.add(value, fresh);
            let Some(inst) = value.as_inst() else { break fresh };
            if body[inst].opcode == Opcode::Phi {
                self.phis_equal_to(cx, body, inst).into_iter().for_each(|phi| self.add(phi.into(), fresh));
            }
            let is_copy = is_no_op(cx, body, inst) || is_forwarder(cx, body, inst);
            match body.operands(inst).first() {
                Some(&source) if is_copy && source.is_local() && body.type_of(cx, source) == Type::PTR => {
                    value = source
                }
                _ => break fresh,
            }
        };
        for (name, assigned) in self.names[first_new..].iter_mut().filter(|_| class != fresh) {
            *assigned = class;
            self.class_of.insert(*name, class);
        }
        class
    }

    /// The phis that take the same objects as `phi` on every edge. Each group is handed out once.
    fn phis_equal_to(&mut self, cx: &Context, body: &Body, phi: InstId) -> Vec<InstId> {
        let block = body.block_of(phi);
        if self.grouped_blocks.insert(block) {
            let mut groups = FxHashMap::default();
            for phi in body.phis(block).filter(|&phi| body[phi].ty == Type::PTR) {
                let mut entries: Vec<_> =
                    body.incoming(phi).map(|(value, from)| (from.index(), identity_root(cx, body, value))).collect();
                entries.sort_by_key(|&(from, _)| from);
                let group = *groups.entry(entries).or_insert_with(|| {
                    self.phi_groups.push(Vec::new());
                    self.phi_groups.len() - 1
                });
                self.phi_groups[group].push(phi);
                self.equal_phis.insert(phi, group);
            }
        }
        self.equal_phis.get(&phi).map(|&group| std::mem::take(&mut self.phi_groups[group])).unwrap_or_default()
    }

    /// The uses of names and the calls, in reachable code: by class, and within one each after all that dominate it.
    fn events(&self, body: &Body, dominators: &DominatorTree) -> Vec<Event> {
        let event = |class, block, at, operand| {
            Some(Event { class, rank: dominators.preorder_index(block)?, block, at, operand })
        };
        let calls = self.calls.iter().filter_map(|&(call, class)| event(class, body.block_of(call), Some(call), None));
        let uses = self.names.iter().flat_map(|&(name, class)| body.uses(name).map(move |operand| (operand, class)));
        let uses = uses.filter(|(operand, _)| dominators.is_reachable(body.block_of(operand.user)));
        let uses = uses.filter_map(|(operand, class)| {
            let at = Some(operand.user).filter(|&user| body[user].opcode != Opcode::Phi);
            event(class, body.use_block(operand), at, Some(operand))
        });
        let mut events: Vec<Event> = calls.chain(uses).collect();
        events.sort_unstable_by(|a, b| {
            (a.class, a.rank).cmp(&(b.class, b.rank)).then_with(|| match (a.at, b.at) {
                (first, second) if first == second => {
                    let place = |event: &Event| event.operand.map_or((usize::MAX, 0), |it| (it.user.index(), it.index));
                    place(a).cmp(&place(b))
                }
                (Some(first), Some(second)) if body.comes_before(first, second) => Ordering::Less,
                (Some(_), None) => Ordering::Less,
                _ => Ordering::Greater,
            })
        });
        events
    }

    /// Rewrites the uses, but for those by `exempt`, and tells whether there were any.
    pub fn use_results(&self, cx: &Context, body: &mut Body, dominators: &DominatorTree, exempt: &[InstId]) -> bool {
        let exempt: IdSet<InstId> = exempt.iter().copied().collect();
        let (mut above, mut is_changed) = (Vec::<Event>::new(), false);
        for event in self.events(body, dominators) {
            while above.last().is_some_and(|it| it.class != event.class || !dominators.dominates(it.block, event.block))
            {
                above.pop();
            }
            let Some(Use { user, index }) = event.operand else {
                above.push(event);
                continue;
            };
            let name = body.operand(user, index);
            if let Some(call) = above.last().and_then(|call| call.at)
                && name != call
                && !exempt.contains(user)
                && !needs_the_slot_itself(cx, body, user, name)
            {
                body.set_operand(user, index, call);
                is_changed = true;
            }
        }
        is_changed
    }
}

/// Intrinsics such as `lifetime.end`, and `inalloca` arguments, must be given an `alloca` and no copy of its address.
fn needs_the_slot_itself(cx: &Context, body: &Body, user: InstId, name: Value) -> bool {
    let Some(alloca) = name.as_inst().and_then(|inst| body[inst].alloca()) else { return false };
    alloca.inalloca || body.intrinsic(cx, user).is_some() && ArcKind::of(cx, body, user) == ArcKind::Call
}
