//! The handle through which every query goes.

use lapidary_dominators::DominatorTree;
use lapidary_ir::{AttachmentKind, AttrKind, AttrSet, Body, Context, InstId, NodeId, Type, Value, ValueKind};

use crate::Conditions;

/// How many definitions deep a query looks.
pub(crate) const MAX_DEPTH: u32 = 6;
/// The most entries of a phi that a query looks at.
pub(crate) const MAX_INCOMING: usize = 32;

/// Answers questions about the values of one function. It costs nothing to make.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    /// The module's context.
    pub cx: &'a Context,
    /// The function.
    pub body: &'a Body,
    pub(crate) dominators: Option<&'a DominatorTree>,
    pub(crate) conditions: Option<&'a Conditions>,
    pub(crate) point: Option<InstId>,
}

impl<'a> Facts<'a> {
    /// Facts that follow from definitions, attributes and metadata.
    #[inline]
    pub fn new(cx: &'a Context, body: &'a Body) -> Self {
        Self { cx, body, dominators: None, conditions: None, point: None }
    }

    /// Lets conditions reach beyond the block that they guard directly.
    #[inline]
    pub fn with_dominators(self, dominators: &'a DominatorTree) -> Self {
        Self { dominators: Some(dominators), ..self }
    }

    /// Also draws on branches and assumptions.
    #[inline]
    pub fn with_conditions(self, conditions: &'a Conditions) -> Self {
        Self { conditions: Some(conditions), ..self }
    }

    /// Answers need only be true whenever `inst` runs.
    #[inline]
    pub fn at(self, inst: InstId) -> Self {
        Self { point: Some(inst), ..self }
    }

    /// Answers must be true wherever the value is defined.
    #[inline]
    pub fn anywhere(self) -> Self {
        Self { point: None, ..self }
    }

    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.cx, value)
    }

    /// The bits in an integer, a pointer or a float, or in each lane of a vector of them; 0 for anything else.
    #[inline]
    pub fn width_of(&self, value: Value) -> u32 {
        self.width_of_type(self.type_of(value))
    }

    /// [`Facts::width_of`] a value of type `ty`.
    #[inline]
    pub fn width_of_type(&self, ty: Type) -> u32 {
        ty.int_width().unwrap_or_else(|| self.width_of_other_type(ty))
    }

    fn width_of_other_type(&self, ty: Type) -> u32 {
        let scalar = self.cx.scalar_type(ty);
        let pointer = || scalar.address_space().map(|space| self.cx.data_layout().pointer_bits(space));
        scalar.int_width().or_else(pointer).or_else(|| Some(scalar.float_format()?.bits())).unwrap_or(0)
    }

    /// The attributes of a parameter or of a call's result.
    #[inline]
    pub(crate) fn attributes(&self, value: Value) -> [AttrSet; 2] {
        match value.kind() {
            ValueKind::Param(param) => [self.body.param_attributes(self.cx, param), AttrSet::EMPTY],
            ValueKind::Inst(inst) if self.body[inst].opcode.is_call() => self.result_attributes(inst),
            _ => [AttrSet::EMPTY; 2],
        }
    }

    fn result_attributes(&self, call: InstId) -> [AttrSet; 2] {
        self.body.call(call).map_or([AttrSet::EMPTY; 2], |call| call.result_attributes(self.cx))
    }

    pub(crate) fn has_attribute(&self, value: Value, kinds: &[AttrKind]) -> bool {
        self.attributes(value).iter().any(|set| set.has_any(self.cx, kinds))
    }

    #[inline]
    pub(crate) fn attachment(&self, value: Value, kind: AttachmentKind) -> Option<NodeId> {
        self.body.attachments(value.as_inst()?).get(self.cx, kind)
    }

    /// The number in an attachment such as `!align`.
    pub(crate) fn attached_number(&self, value: Value, kind: AttachmentKind) -> Option<u64> {
        self.cx.as_u64(self.cx[self.attachment(value, kind)?].field(0)?.as_constant()?)
    }

    /// The entries of `phi` other than itself, each with the facts that hold as control leaves for the phi.
    pub(crate) fn incoming(&self, phi: InstId) -> Option<impl Iterator<Item = Incoming<'a>> + use<'a>> {
        let facts = *self;
        let entries = facts.body.incoming(phi).filter(move |&(value, _)| value != phi).map(move |(value, from)| {
            let point = facts.body.terminator(from);
            let guard = point.zip(facts.body.parent(phi)).and_then(|(branch, to)| facts.edge_condition(branch, to));
            Incoming { facts: Self { point, ..facts }, value, guard }
        });
        (facts.body.operands(phi).len() <= 2 * MAX_INCOMING).then_some(entries)
    }

    /// The two arms of a select, each with the condition under which it is chosen.
    pub(crate) fn arms(&self, operands: &[Value]) -> [Incoming<'a>; 2] {
        [(1, true), (2, false)].map(|(at, holds)| Incoming {
            facts: *self,
            value: operands[at],
            guard: Some((operands[0], holds)),
        })
    }
}

/// One of the values that a phi or select chooses among.
pub(crate) struct Incoming<'a> {
    pub facts: Facts<'a>,
    pub value: Value,
    /// A condition, and whether it holds, when this value is chosen.
    pub guard: Option<(Value, bool)>,
}
