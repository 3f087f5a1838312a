//! Questions that folds of every family ask.

use lapidary_ir::{ApInt, Constant, ConstantKind, InstId, IntPredicate, Opcode, Type, Value};
use lapidary_value_facts::Facts;

use super::Combiner;

impl Combiner<'_> {
    /// What is known at the instruction being visited.
    #[inline]
    pub fn facts(&self) -> Facts<'_> {
        Facts::new(self.cx, self.body).with_dominators(self.dominators).with_conditions(&self.conditions).at(self.root)
    }

    /// Runs `ask` with the facts that hold at `point`.
    pub fn asking_at<T>(&mut self, point: InstId, ask: impl FnOnce(&Self) -> T) -> T {
        let root = std::mem::replace(&mut self.root, point);
        let answer = ask(self);
        self.root = root;
        answer
    }

    #[inline]
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        self.body.type_of(self.cx, value)
    }

    /// The width of an integer or of the lanes of a vector of them; zero for any other value.
    #[inline]
    pub fn width(&self, value: impl Into<Value>) -> u32 {
        let ty = self.type_of(value);
        ty.int_width().or_else(|| self.cx.scalar_type(ty).int_width()).unwrap_or(0)
    }

    /// The first `N` operands of `inst`.
    #[inline]
    pub fn args<const N: usize>(&self, inst: InstId) -> [Value; N] {
        *self.operands(inst).first_chunk().expect("the opcode has so many operands")
    }

    /// The first `N` operands of `value`, if it is an instruction with `opcode`.
    #[inline]
    pub fn matches<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.operands(self.defined_by(value, opcode)?).first_chunk().copied()
    }

    /// The predicate and operands of an `icmp`.
    #[inline]
    pub fn as_icmp(&self, value: Value) -> Option<(IntPredicate, Value, Value)> {
        let inst = value.as_inst()?;
        self[inst].int_predicate().map(|predicate| (predicate, self.operand(inst, 0), self.operand(inst, 1)))
    }

    /// The `x` of `xor x, -1`.
    #[inline]
    pub fn as_not(&self, value: Value) -> Option<Value> {
        self.defined_by(value, Opcode::Xor).and_then(|_| self.facts().not_of(value))
    }

    /// The `x` of `sub 0, x`.
    #[inline]
    pub fn as_neg(&self, value: Value) -> Option<Value> {
        self.defined_by(value, Opcode::Sub).and_then(|_| self.facts().negation_of(value))
    }

    /// The number that a constant has in every lane that is not poison.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<ApInt> {
        self.facts().int_constant(value)
    }

    /// Whether [`Combiner::as_int`] gives `number`, truncated to its width.
    #[inline]
    pub fn is_int(&self, value: Value, number: i64) -> bool {
        match value.as_small_int() {
            Some((width, small)) => (small ^ number) << 64u32.saturating_sub(width) == 0,
            None => self.as_int(value).is_some_and(|int| int == ApInt::from_i64(int.width(), number)),
        }
    }

    /// Whether `value` is a constant made of plain numbers: no address, and no constant expression.
    pub fn is_immediate(&self, value: Value) -> bool {
        use ConstantKind::*;
        let is_plain = |constant| matches!(self.cx.constant(constant), Int(_) | Float(_) | Zero | Undef | Poison);
        value.as_small_int().is_some()
            || value.as_constant().is_some_and(|constant| match self.cx.constant(constant) {
                Aggregate(lanes) => lanes.iter().all(|&lane| is_plain(lane)),
                Splat(lane) => is_plain(lane),
                _ => is_plain(constant),
            })
    }

    /// `number` in an integer type, or in every lane of a vector of them.
    #[inline]
    pub fn int(&self, ty: Type, number: i64) -> Value {
        self.cx.int(ty, number).into()
    }

    /// `number` as a constant of `ty`, which is its own type or a vector of that.
    #[inline]
    pub fn constant(&self, ty: Type, number: ApInt) -> Value {
        let lane: Constant = self.cx.ap_int(number);
        if ty.is_vector() { self.cx.splat(ty, lane).into() } else { lane.into() }
    }

    /// Whether arithmetic may move from integers of one width to another: never to one that the target does worse.
    pub fn should_change_width(&self, from: u32, to: u32) -> bool {
        let is_legal = |width| width == 1 || self.cx.data_layout().is_legal_integer(width);
        let is_common = |width| matches!(width, 8 | 16 | 32);
        (to < from && is_common(to)) || is_legal(to) || (to <= from && !is_legal(from) && !is_common(from))
    }
}
