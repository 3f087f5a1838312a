//! Convergence control tokens.

use lapidary_ir::Intrinsic::{
    ExperimentalConvergenceAnchor as Anchor, ExperimentalConvergenceEntry as Entry, ExperimentalConvergenceLoop as Loop,
};
use lapidary_ir::{AttrKind, BlockId, Call, IdMap, InstId, Value};

use super::Checker;
use crate::error::Check;

/// The tokens that may still be used at some point, as a stack: its top, with the rest in [`Regions::below`].
type Live = Option<InstId>;

#[derive(Default)]
struct Regions {
    below: IdMap<InstId, Live>,
    depth: IdMap<InstId, usize>,
}

impl Regions {
    fn stack(&self, top: Live) -> impl Iterator<Item = InstId> {
        std::iter::successors(top, |&token| self.below[token])
    }

    /// The tokens that are in both stacks.
    fn common(&self, mut first: Live, mut second: Live) -> Live {
        while first != second {
            let deeper = if self.depth[first?] > self.depth[second?] { &mut first } else { &mut second };
            *deeper = self.below[(*deeper)?];
        }
        first
    }
}

impl Checker<'_> {
    pub(super) fn is_convergence_control(&self, value: Value) -> bool {
        matches!(self.body.intrinsic(self.cx, value), Some(Anchor | Entry | Loop))
    }

    pub(super) fn check_convergence(&mut self) {
        if !self.controls_convergence {
            return;
        }
        let (cx, body) = (self.cx, self.body);
        let mut regions = Regions::default();
        let mut live_in: IdMap<BlockId, Option<Live>> = IdMap::default();
        for block in body.reverse_postorder() {
            let (mut live, mut is_first) = (live_in[block].flatten(), true);
            for call in body.insts(block).filter_map(|inst| body.call(inst)) {
                let token = call.bundle(cx, "convergencectrl").and_then(|inputs| inputs.first()?.as_inst());
                if let Err(fault) = self.check_convergent_call(&call, token.is_some(), is_first) {
                    return self.note(call.inst, Err(fault));
                }
                is_first &= !call.has_function_attribute(cx, AttrKind::Convergent);
                if let Some(token) = token {
                    live = regions.stack(live).find(|&it| it == token);
                    if live.is_none() {
                        return self.note(call.inst, Err("the regions of two convergence tokens overlap".into()));
                    }
                }
                if self.is_convergence_control(call.inst.into()) {
                    regions.depth[call.inst] = live.map_or(0, |top| regions.depth[top] + 1);
                    regions.below[call.inst] = live.replace(call.inst);
                }
            }
            for next in body.successors(block) {
                live_in[next] = Some(live_in[next].map_or(live, |known| regions.common(known, live)));
            }
        }
    }

    fn check_convergent_call(&self, call: &Call<'_>, has_token: bool, is_first: bool) -> Check {
        let (cx, body) = (self.cx, self.body);
        match call.intrinsic(cx) {
            Some(Entry) => {
                let is_convergent = body.function_attributes(cx).has(cx, AttrKind::Convergent);
                ensure!(is_convergent, "only a `convergent` function has an entry token");
                let is_at_start = is_first && body.block_of(call.inst) == body.entry();
                ensure!(is_at_start, "the entry token must be the first convergent operation of the entry block");
                ensure!(!has_token, "the entry token takes no \"convergencectrl\" bundle");
            }
            Some(Anchor) => ensure!(!has_token, "an anchor takes no \"convergencectrl\" bundle"),
            Some(Loop) => {
                ensure!(has_token, "a loop token needs a \"convergencectrl\" bundle");
                ensure!(is_first, "a loop token must be the first convergent operation of its block");
            }
            _ => {
                let is_convergent = call.has_function_attribute(cx, AttrKind::Convergent);
                ensure!(
                    has_token || !is_convergent,
                    "once a function controls convergence, each convergent call needs a token"
                );
            }
        }
        Ok(())
    }
}
