//! Scalar evolution: integers and pointers as expressions in the iteration counts of the loops around them.
//!
//! What always holds: a value equals its expression *or is poison*. So wrap flags can be trusted when an expression is
//! derived, and the expression can always stand in for the value; the reverse needs the care that the expander takes.

mod ranges;
mod recurrences;
mod trip_count;
mod values;

use std::rc::Rc;

use lapidary_dominators::DominatorTree;
use lapidary_ir::{BlockId, Body, Context, Type, Value};
use lapidary_value_facts::{ConstantRange, Facts};
use rustc_hash::FxHashMap;

pub(crate) use recurrences::MAX_ORDER;
pub use recurrences::{Affine, Wrap};
pub use trip_count::{Exit, TripCount, all_cycles_are_bounded};

use crate::expander::Known;
use crate::{Atom, Expander, Expr, Exprs, LoopId, Loops};

/// How far the analysis recurses. A value further away is taken as it is.
const MAX_DEPTH: u32 = 40;
/// A value whose expression would have more atoms is taken as it is.
const MAX_SIZE: u32 = 24;

/// The expressions of one function's values, computed on demand.
pub struct ScalarEvolution<'a> {
    /// The expressions, and arithmetic on them.
    pub exprs: Exprs,
    cx: &'a Context,
    body: &'a Body,
    loops: &'a Loops,
    dominators: &'a DominatorTree,
    focus: Option<LoopId>,
    depth: u32,
    known: Known,
    wraps: FxHashMap<Value, Wrap>,
    ranges: FxHashMap<(Expr, Option<LoopId>), ConstantRange>,
    guards: FxHashMap<LoopId, Rc<[ranges::Guard]>>,
    trip_counts: FxHashMap<LoopId, Rc<TripCount>>,
}

impl<'a> ScalarEvolution<'a> {
    /// An analysis of the whole function.
    pub fn new(cx: &'a Context, body: &'a Body, loops: &'a Loops, dominators: &'a DominatorTree) -> Self {
        let (exprs, known, wraps, ranges, guards, trip_counts) = Default::default();
        Self { exprs, cx, body, loops, dominators, focus: None, depth: 0, known, wraps, ranges, guards, trip_counts }
    }

    /// Limits a new analysis to what rewriting the loop `id` needs. The phis of other loops, quotients and extremes are
    /// taken as they are, and expressions hold only from the loop's preheader on.
    #[must_use]
    pub fn focused_on(self, id: LoopId) -> Self {
        Self { focus: Some(id), ..self }
    }

    /// Ends the analysis, so that the body can change, and keeps what is needed to turn its expressions into code.
    pub fn into_expander<'b>(self, cx: &'b Context, loops: &'b Loops, dominators: &'b DominatorTree) -> Expander<'b> {
        Expander::new(cx, loops, dominators, self.exprs, self.known)
    }

    /// The width of the expressions for values of `ty`, if they have any.
    pub fn width_of(&self, ty: Type) -> Option<u32> {
        let layout = self.cx.data_layout();
        let is_plain =
            |&space: &u32| !layout.is_non_integral(space) && layout.index_bits(space) == layout.pointer_bits(space);
        let width =
            ty.int_width().or_else(|| ty.address_space().filter(is_plain).map(|space| layout.index_bits(space)));
        width.filter(|&width| width <= Expr::MAX_WIDTH)
    }

    /// The expression of `value`, if it is an integer of up to 64 bits or a plain pointer.
    pub fn get(&mut self, value: impl Into<Value>) -> Option<Expr> {
        let value = value.into();
        if let Some(&expr) = self.known.exprs.get(&value) {
            return Some(expr);
        }
        let opaque = self.opaque(value)?;
        let is_reachable = |inst: &_| self.dominators.is_reachable(self.body.block_of(*inst));
        let Some(inst) = value.as_inst().filter(is_reachable).filter(|_| self.depth < MAX_DEPTH) else {
            return Some(opaque);
        };
        // Whatever comes back to this value meanwhile takes it as it is, which is always true.
        self.known.exprs.insert(value, opaque);
        self.depth += 1;
        let expr = self.analyze(inst, opaque.width()).filter(|&expr| self.exprs.size(expr) <= MAX_SIZE);
        self.depth -= 1;
        expr.inspect(|&expr| self.known.define(value, expr)).or(Some(opaque))
    }

    /// The expression of `value` as `block` sees it: what comes out of a loop is taken as it is.
    pub fn get_in(&mut self, value: Value, block: BlockId) -> Option<Expr> {
        if self.has_left_its_loop(value, block) { self.opaque(value) } else { self.get(value) }
    }

    fn has_left_its_loop(&self, value: Value, block: BlockId) -> bool {
        self.loops.loop_of_value(self.body, value).is_some_and(|home| !self.loops.contains(home, block))
    }

    /// `value` as a constant or a variable.
    fn opaque(&mut self, value: Value) -> Option<Expr> {
        let ty = self.body.type_of(self.cx, value);
        let width = self.width_of(ty)?;
        Some(match self.cx.as_i64(value) {
            Some(constant) => Expr::int(width, constant),
            None if ty.is_pointer() => Expr::pointer(width, value),
            None => self.exprs.atom(Atom::Value(value, width), width),
        })
    }

    /// Whether `expr` is the same in all iterations of the loop.
    pub fn is_invariant(&self, expr: Expr, id: LoopId) -> bool {
        !self.exprs.any_atom(expr, &mut |atom| self.loops.varies(self.body, id, atom))
    }

    /// About how many instructions it takes to compute `expr` from the values analyzed so far.
    pub fn expansion_cost(&self, expr: Expr) -> u32 {
        self.known.cost(&self.exprs, expr)
    }

    /// The loop whose entry conditions hold wherever the expressions of `block` are used.
    fn scope_of(&self, block: BlockId) -> Option<LoopId> {
        self.focus.or(self.loops.loop_of(block))
    }

    /// Whether expressions for `block` may rest on flags. Around a focused loop they do not, so the values there can be
    /// reused.
    fn trusts_flags(&self, block: BlockId) -> bool {
        self.focus.is_none_or(|id| self.loops.contains(id, block))
    }

    fn facts(&self) -> Facts<'a> {
        Facts::new(self.cx, self.body)
    }
}

impl Loops {
    /// Whether `atom` itself, whatever its operands do, may change from one iteration of the loop to the next.
    pub(crate) fn varies(&self, body: &Body, id: LoopId, atom: Atom) -> bool {
        match atom {
            Atom::Value(value, _) => self.defines(body, id, value),
            Atom::Iteration(counted, _) => self.encloses(id, counted),
            _ => false,
        }
    }
}
