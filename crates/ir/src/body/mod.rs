//! A function's body: parameters, blocks, instructions and who uses what.
//!
//! What always holds:
//! - Ids are never reused. An erased instruction or block stays in its arena, marked as erased.
//! - Each operand that is an instruction, parameter or block is on that value's use list, but for a phi's blocks.
//! - Debug records and metadata are not uses, so debug info cannot change what a pass decides.
//!
//! Misuse, such as placing an erased instruction or passing an id of another body, panics or is caught by the verifier.

mod cfg;
mod edit;
mod handles;
mod layout;
mod lists;
mod names;
mod records;
mod uses;

use std::ops::{Deref, Index};

use rustc_hash::FxHashMap;

pub use handles::WeakHandle;
pub use layout::Position;
pub use lists::{BodyLists, ListedInst};
pub use records::{Assignment, DebugRecord, RecordKind};
pub use uses::Use;

use crate::ids::Arena;
use crate::{
    Attachments, AttrSet, BlockId, BundleSpan, Context, GlobalId, IdMap, InstId, Label, NodeId, Operation, ParamId,
    Type, Value, ValueKind,
};

/// An instruction. It reads as its [`Operation`]; its operands are [`Body::operands`].
#[derive(Clone, Debug)]
pub struct Inst {
    operation: Operation,
    first_operand: u32,
    operand_count: u32,
    first_use: uses::Slot,
    block: Option<BlockId>,
    previous: Option<InstId>,
    next: Option<InstId>,
    /// Rises along a block, with gaps. [`ERASED`] once erased.
    order: u32,
    attachments: Attachments,
}

const ERASED: u32 = u32::MAX;

impl Deref for Inst {
    type Target = Operation;

    #[inline]
    fn deref(&self) -> &Operation {
        &self.operation
    }
}

/// A parameter.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its type.
    pub ty: Type,
    /// `None` if it is not, or no longer, among the function's parameters.
    position: Option<u32>,
    first_use: uses::Slot,
}

#[derive(Clone, Debug, Default)]
struct Block {
    first: Option<InstId>,
    last: Option<InstId>,
    previous: Option<BlockId>,
    next: Option<BlockId>,
    first_use: uses::Slot,
    placed: bool,
    erased: bool,
    labelled: bool,
}

/// The definition of a function. Index it with an [`InstId`], [`ParamId`] or [`RecordId`](crate::RecordId).
#[derive(Clone, Debug)]
pub struct Body {
    function: GlobalId,
    insts: Arena<InstId, Inst>,
    blocks: Arena<BlockId, Block>,
    all_params: Arena<ParamId, Param>,
    params: Vec<ParamId>,
    first_block: Option<BlockId>,
    last_block: Option<BlockId>,
    /// The operands of all instructions; `links` runs beside it.
    operands: Vec<Value>,
    links: Vec<uses::Link>,
    bundles: FxHashMap<InstId, Box<[BundleSpan]>>,
    labels: FxHashMap<Label, BlockId>,
    locations: IdMap<InstId, Option<NodeId>>,
    names: names::Names,
    records: records::Records,
    tracked: handles::Tracked,
}

impl Body {
    /// A body without blocks, with the parameters of `function`'s type.
    pub fn new(cx: &Context, function: GlobalId) -> Self {
        Self::with_capacity(cx, function, 0, 0, 0)
    }

    /// [`Body::new`], with room for so many blocks, instructions and operands.
    pub fn with_capacity(cx: &Context, function: GlobalId, blocks: usize, insts: usize, operands: usize) -> Self {
        let types = cx.as_function(cx[function].value_type).map_or(&[][..], |ty| &ty.params);
        let mut all_params = Arena::with_capacity(types.len());
        let param = |(&ty, position)| all_params.alloc(Param { ty, position: Some(position), first_use: None });
        Self {
            function,
            insts: Arena::with_capacity(insts),
            blocks: Arena::with_capacity(blocks),
            params: types.iter().zip(0..).map(param).collect(),
            all_params,
            first_block: None,
            last_block: None,
            operands: Vec::with_capacity(operands),
            links: Vec::with_capacity(operands),
            bundles: FxHashMap::default(),
            labels: FxHashMap::default(),
            locations: IdMap::default(),
            names: names::Names::default(),
            records: records::Records::default(),
            tracked: handles::Tracked::default(),
        }
    }

    /// The function that this defines.
    #[inline]
    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// The function attributes of the function that this defines.
    #[inline]
    pub fn function_attributes(&self, cx: &Context) -> AttrSet {
        cx[self.function].attributes().function(cx)
    }

    /// The parameters, in order.
    #[inline]
    pub fn params(&self) -> &[ParamId] {
        &self.params
    }

    /// Where `param` stands among the parameters, unless it was removed.
    #[inline]
    pub fn param_index(&self, param: ParamId) -> Option<usize> {
        self[param].position.map(|position| position as usize)
    }

    /// The attributes of `param`.
    #[inline]
    pub fn param_attributes(&self, cx: &Context, param: ParamId) -> AttrSet {
        self.param_index(param).map_or(AttrSet::EMPTY, |index| cx[self.function].attributes().param(cx, index))
    }

    /// A bound on the index of any [`InstId`], for side tables.
    #[inline]
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// A bound on the index of any [`BlockId`], for side tables.
    #[inline]
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// A bound on the index of any [`ParamId`], for side tables.
    #[inline]
    pub fn param_capacity(&self) -> usize {
        self.all_params.len()
    }

    /// The type of any value.
    #[inline]
    pub fn type_of(&self, cx: &Context, value: impl Into<Value>) -> Type {
        let value = value.into();
        // Small enough to inline, which the whole match is not.
        value.as_inst().map_or_else(|| self.type_by_kind(cx, value), |inst| self[inst].ty)
    }

    fn type_by_kind(&self, cx: &Context, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self[inst].ty,
            ValueKind::Constant(constant) => cx.type_of(constant),
            ValueKind::Param(param) => self[param].ty,
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Node(_) | ValueKind::String(_) | ValueKind::Wrapped(_) => Type::METADATA,
        }
    }

    /// The operands of `inst`, in the order that [`Opcode`](crate::Opcode) gives.
    #[inline]
    pub fn operands(&self, inst: InstId) -> &[Value] {
        let Inst { first_operand, operand_count, .. } = self[inst];
        &self.operands[first_operand as usize..][..operand_count as usize]
    }

    /// Operand `index` of `inst`.
    #[inline]
    pub fn operand(&self, inst: InstId, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// The instruction that defines `value`, if that has `opcode`.
    #[inline]
    pub fn defined_by(&self, value: Value, opcode: crate::Opcode) -> Option<InstId> {
        value.as_inst().filter(|&inst| self[inst].opcode == opcode)
    }

    /// The operation of `inst`, to change its flags, type or detail in place.
    #[inline]
    pub fn operation_mut(&mut self, inst: InstId) -> &mut Operation {
        &mut self.insts[inst].operation
    }

    /// The metadata attached to `inst`, but for its location.
    #[inline]
    pub fn attachments(&self, inst: InstId) -> Attachments {
        self[inst].attachments
    }

    /// Replaces the metadata attached to `inst`.
    #[inline]
    pub fn set_attachments(&mut self, inst: InstId, attachments: Attachments) {
        self.insts[inst].attachments = attachments;
    }

    /// The `!dbg` of `inst`.
    #[inline]
    pub fn location(&self, inst: InstId) -> Option<NodeId> {
        self.locations[inst]
    }

    /// Replaces the `!dbg` of `inst`.
    #[inline]
    pub fn set_location(&mut self, inst: InstId, location: Option<NodeId>) {
        if location != self.locations[inst] {
            self.locations[inst] = location;
        }
    }

    /// How the bundle inputs of the call `inst` divide into bundles.
    #[inline]
    pub fn bundle_spans(&self, inst: InstId) -> &[BundleSpan] {
        if self.bundles.is_empty() { &[] } else { self.bundles.get(&inst).map_or(&[], |spans| spans) }
    }

    /// Says how many of the operands after the arguments of the call `inst` belong to which bundle.
    pub fn set_bundle_spans(&mut self, inst: InstId, spans: &[BundleSpan]) {
        if !spans.is_empty() {
            self.bundles.insert(inst, spans.into());
        } else if !self.bundles.is_empty() {
            self.bundles.remove(&inst);
        }
    }

    /// Makes `block` the one that a `blockaddress` with `label` means.
    pub fn set_label(&mut self, block: BlockId, label: Label) {
        self.labels.insert(label, block);
        self.blocks[block].labelled = true;
    }

    /// The block that bears `label`, unless it was erased.
    pub fn labelled_block(&self, label: Label) -> Option<BlockId> {
        self.labels.get(&label).copied().filter(|&block| !self.is_erased(block))
    }

    /// Whether a `blockaddress` may refer to `block`.
    #[inline]
    pub fn is_address_taken(&self, block: BlockId) -> bool {
        self.blocks[block].labelled
    }

    /// Returns spare capacity to the allocator, where the arenas allow it.
    pub fn shrink_to_fit(&mut self) {
        self.operands.shrink_to_fit();
        self.links.shrink_to_fit();
        self.locations.shrink_to_fit();
        self.names.shrink_to_fit();
        self.records.shrink_to_fit();
    }
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst]
    }
}

impl Index<ParamId> for Body {
    type Output = Param;

    #[inline]
    fn index(&self, param: ParamId) -> &Param {
        &self.all_params[param]
    }
}
