//! The pass `lcssa`.

use lapidary_dominators::DominatorTree;
use lapidary_ir::pass::{Analyses, Counter, FunctionPass, Preserved, Report};
use lapidary_ir::{BlockId, Body, Builder, Context, InstId, Position, Type, Use, Value};
use rustc_hash::FxHashMap;

use crate::{LoopId, Loops};

/// The pass `lcssa`: makes every value that is used outside its loop pass through a phi in an exit block.
///
/// Tokens cannot be in phis, and stay as they are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lcssa;

const CLOSED: Counter = Counter::new("NumLCSSA", "Values used outside their loop");

impl FunctionPass for Lcssa {
    fn name(&self) -> &'static str {
        "lcssa"
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let loops = analyses.get::<Loops>(cx, body);
        if loops.is_empty() {
            return Preserved::All;
        }
        let dominators = analyses.get::<DominatorTree>(cx, body);
        let mut pending: Vec<InstId> = body.all_insts().filter(|&inst| body[inst].ty != Type::TOKEN).collect();
        pending.reverse();
        let mut closer = Closer { cx, body, loops: &loops, dominators: &dominators, gateways: FxHashMap::default() };
        let mut closed = 0;
        while let Some(inst) = pending.pop() {
            // The new phis may be in other loops.
            let phis = closer.close(inst);
            closed += usize::from(!phis.is_empty());
            pending.extend(phis);
        }
        report.count(CLOSED, closed);
        if closed == 0 { Preserved::All } else { Preserved::Cfg }
    }
}

struct Closer<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    loops: &'a Loops,
    dominators: &'a DominatorTree,
    gateways: FxHashMap<(LoopId, BlockId), BlockId>,
}

impl Closer<'_> {
    /// The highest dominator of `block` that is past the loop. A value of the loop is the same in both.
    fn gateway(&mut self, id: LoopId, block: BlockId) -> BlockId {
        let (mut walked, mut gateway) = (Vec::new(), block);
        for above in self.dominators.ancestors(block).take_while(|&above| !self.loops.contains(id, above)) {
            if let Some(&known) = self.gateways.get(&(id, above)) {
                gateway = known;
                break;
            }
            walked.push(above);
            gateway = above;
        }
        self.gateways.extend(walked.into_iter().map(|block| ((id, block), gateway)));
        gateway
    }

    /// Reroutes the uses of `inst` outside its innermost loop, and returns the phis made for that.
    fn close(&mut self, inst: InstId) -> Vec<InstId> {
        let Some(id) = self.loops.loop_of(self.body.block_of(inst)) else { return Vec::new() };
        let is_outside = |block| !self.loops.contains(id, block) && self.dominators.is_reachable(block);
        let mut uses: Vec<Use> = self.body.uses(inst).filter(|&it| is_outside(self.body.use_block(it))).collect();
        let (mut phis, mut phi_in) = (Vec::new(), FxHashMap::default());
        while let Some(operand) = uses.pop() {
            let gateway = self.gateway(id, self.body.use_block(operand));
            let phi = *phi_in.entry(gateway).or_insert_with(|| {
                let phi = self.insert_phi(inst, gateway);
                let entries = self.body.incoming(phi).enumerate().filter(|(_, (_, from))| is_outside(*from));
                uses.extend(entries.map(|(at, _)| Use { user: phi, index: 2 * at }));
                phis.push(phi);
                phi
            });
            self.body.set_operand(operand.user, operand.index, phi);
        }
        phis
    }

    fn insert_phi(&mut self, inst: InstId, block: BlockId) -> InstId {
        let (ty, name) = (self.body[inst].ty, self.body.name(inst).to_vec());
        let incoming: Vec<(Value, BlockId)> = self.body.predecessors(block).map(|from| (inst.into(), from)).collect();
        let phi = Builder::new(self.cx, self.body, Position::Start(block)).phi(ty, &incoming);
        if !name.is_empty() {
            self.body.set_name(phi, [&name, &b".lcssa"[..]].concat());
        }
        phi
    }
}
