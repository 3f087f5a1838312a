//! Questions about all that is alive: instructions, calls and returned values.

use lapidary_ir::{BlockId, GlobalId, InstId, Value};

use super::Query;
use crate::attributes::{DeadFunction, Liveness};
use crate::{Position, Site};

impl Query<'_> {
    /// Whether `function` is assumed never to run.
    pub fn is_function_dead(&mut self, function: GlobalId) -> bool {
        self.program.cx[function].linkage.is_local() && self.get::<DeadFunction>(Position::Function(function))
    }

    /// Whether `inst` is assumed never to run, even if `function` does.
    pub fn is_dead(&mut self, function: GlobalId, inst: InstId) -> bool {
        let summary = self.program.function(function);
        let block = summary.body.block_of(inst);
        !summary.reaches(block)
            || !self.get::<Liveness>(Position::Value(function, block.into())).runs(summary.body, inst)
    }

    /// Whether control is assumed never to go from `from` to `to`.
    pub fn is_edge_dead(&mut self, function: GlobalId, from: BlockId, to: BlockId) -> bool {
        let summary = self.program.function(function);
        !summary.reaches(from)
            || !self.get::<Liveness>(Position::Value(function, from.into())).goes(summary.body, from, to)
    }

    /// Whether all callers of `function` are known, and `test` accepts each live call.
    pub fn all_call_sites(&mut self, function: GlobalId, mut test: impl FnMut(&mut Self, &Site) -> bool) -> bool {
        let program = self.program;
        program.definition(function).is_some_and(|it| it.has_known_callers)
            && program.call_sites(function).all(|site| {
                self.is_dead(site.caller, site.inst) || self.is_function_dead(site.caller) || test(self, &site)
            })
    }

    /// Whether `function` is exact, and `test` accepts the value of each live `ret`, which it is also given.
    pub fn all_returned_values(
        &mut self,
        function: GlobalId,
        mut test: impl FnMut(&mut Self, Value, InstId) -> bool,
    ) -> bool {
        self.program.definition(function).filter(|it| it.is_exact).is_some_and(|summary| {
            summary.returns.iter().all(|&ret| {
                let value = summary.body.operands(ret).first();
                value.is_none_or(|&value| self.is_dead(function, ret) || test(self, value, ret))
            })
        })
    }

    /// Whether `function` is exact, and `test` accepts each of its live instructions.
    ///
    /// An attribute that is updated often does better to keep a list of the instructions that matter to it.
    pub fn all_live_instructions(
        &mut self,
        function: GlobalId,
        mut test: impl FnMut(&mut Self, InstId) -> bool,
    ) -> bool {
        self.program
            .definition(function)
            .filter(|it| it.is_exact)
            .is_some_and(|summary| summary.insts().all(|inst| self.is_dead(function, inst) || test(self, inst)))
    }
}
