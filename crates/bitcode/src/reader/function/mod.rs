//! A function's block.

mod annotations;
mod calls;
mod debug;
mod instructions;
mod obsolete;
mod operands;

use lapidary_ir::{
    Attachments, AttrList, BlockId, Body, BundleSpan, Context, GlobalId, InstId, Metadata, NodeId, Operation, ParamId,
    Position, RecordId, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::metadata::{Found, MetadataReader, MetadataScope, MetadataTable};
use super::values::{Scope, ValueTable};
use super::{Tables, constants};
use crate::bitstream::{Block, Entry, Record, Span};
use crate::codes::{block, inst};
use crate::error::{OrFault, Result, ensure, fail};

/// What all functions of a module see.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub tables: &'a Tables<'a>,
    pub values: &'a ValueTable,
    pub metadata: &'a MetadataTable,
}

/// What comes before a function's first instruction.
pub(super) struct Head<'a> {
    function: GlobalId,
    block_count: usize,
    values: ValueTable,
    metadata: MetadataTable,
    found: Option<Box<Found>>,
    /// Stands before the first instruction.
    rest: Block<'a>,
}

/// Adds the metadata nodes of all functions to the context.
pub(super) fn add_nodes<'a>(cx: &mut Context, mut heads: Vec<Head<'a>>) -> Vec<Head<'a>> {
    let nodes = cx.nodes_mut();
    nodes.reserve(heads.iter().flat_map(|head| &head.found).map(|found| found.nodes.len()).sum());
    for head in &mut heads {
        if let Some(mut found) = head.found.take() {
            found.move_to(nodes.len(), &mut head.metadata);
            nodes.append(&mut found.nodes);
        }
    }
    heads
}

/// Buffers and caches that a thread keeps from one function to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The operands of the instruction that is being read.
    operands: Vec<Value>,
    /// The instructions in the file's order; none for a call that became a debug record.
    insts: Vec<Option<InstId>>,
    fields: Vec<Option<Metadata>>,
    /// The lists of one attachment, by the number of its kind and its node.
    attachments: FxHashMap<(u64, NodeId), Attachments>,
    /// The attributes of calls, by the field that names them and the function type.
    call_attributes: FxHashMap<(u64, Type), AttrList>,
    name: Vec<u8>,
    name_hashes: FxHashSet<u64>,
}

/// What a location or a debug record that comes next belongs to.
#[derive(Clone, Copy)]
enum Latest {
    Nothing,
    Inst(InstId),
    /// A call of a debug intrinsic, and the record that it became.
    Record(Option<RecordId>),
}

struct FunctionReader<'a> {
    cx: &'a Context,
    shared: Shared<'a>,
    scratch: &'a mut Scratch,
    body: Body,
    values: ValueTable,
    metadata: MetadataScope<'a>,
    attachments: Attachments,
    block_count: usize,
    /// The index of the block that instructions go to.
    current: usize,
    latest: Latest,
    location: Option<NodeId>,
    forward: operands::Forward,
    bundles: SmallVec<[BundleSpan; 2]>,
    bundle_inputs: Vec<Value>,
    expansions: obsolete::Expansions,
}

impl<'a> Shared<'a> {
    pub(super) fn read_head(self, cx: &Context, function: GlobalId, span: Span) -> Result<Head<'a>> {
        let (block_count, values, metadata, found) = Default::default();
        let mut head = Head { function, block_count, values, metadata, found, rest: self.tables.stream.open(span) };
        self.fill_head(cx, &mut head).map_err(|fault| fault.at(head.rest.location()))?;
        Ok(head)
    }

    fn fill_head(self, cx: &Context, head: &mut Head<'a>) -> Result {
        /// About what a parameter takes in the tables here and in the body.
        const PARAM_SIZE: u64 = 32;
        let params = cx.as_function(cx[head.function].value_type).map_or(&[][..], |ty| &ty.params);
        self.tables.spend(params.len() as u64 * PARAM_SIZE)?;
        params.iter().enumerate().for_each(|(index, &ty)| head.values.push(ParamId::from_index(index).into(), ty));
        let mut record = Record::default();
        loop {
            match head.rest.next(&mut record)? {
                Entry::Record if record.code == inst::DECLARE_BLOCKS => {
                    // Each block ends in a record of at least two bits.
                    let count = record.fields().next()?;
                    ensure(count <= head.rest.remaining() / 2, "a function declares more blocks than it can hold")?;
                    head.block_count = count as usize;
                }
                Entry::Block(span) if span.id == block::CONSTANTS => {
                    constants::read(cx, self.tables, span, self.values, &mut head.values)?;
                }
                Entry::Block(span) if span.id == block::METADATA && head.found.is_none() => {
                    let values = Scope { outer: self.values, own: &head.values };
                    let reader = MetadataReader::new(cx, self.tables, values, self.metadata, &mut head.metadata);
                    head.found = Some(Box::new(reader.read(span)?));
                }
                _ => {
                    head.rest.unread();
                    return ensure(head.block_count > 0, "a function has no blocks");
                }
            }
        }
    }

    /// The body, and the metadata that is attached to the function.
    pub(super) fn read_body(self, cx: &Context, head: Head, scratch: &mut Scratch) -> Result<(Box<Body>, Attachments)> {
        /// Rather too many than too few, so that memory is seldom reserved in vain.
        const BITS_PER_INST: u64 = 80;
        let Head { function, block_count, values, metadata, mut rest, .. } = head;
        let insts = (rest.remaining() / BITS_PER_INST) as usize + 1;
        let mut body = Body::with_capacity(cx, function, block_count, insts, insts * 2);
        (0..block_count).for_each(|_| _ = body.append_block());
        scratch.insts.clear();
        let mut reader = FunctionReader {
            cx,
            shared: self,
            scratch,
            body,
            values,
            metadata: MetadataScope { outer: self.metadata, own: &metadata },
            attachments: Attachments::EMPTY,
            block_count,
            current: 0,
            latest: Latest::Nothing,
            location: None,
            forward: Default::default(),
            bundles: SmallVec::new(),
            bundle_inputs: Vec::new(),
            expansions: Default::default(),
        };
        reader.read(&mut rest).map_err(|fault| fault.at(rest.location()))?;
        reader.body.shrink_to_fit();
        Ok((Box::new(reader.body), reader.attachments))
    }
}

impl FunctionReader<'_> {
    fn read(&mut self, rest: &mut Block) -> Result {
        let mut record = Record::default();
        loop {
            match rest.next(&mut record)? {
                Entry::Record => self.record(record.code, record.fields())?,
                Entry::Block(span) => match span.id {
                    block::NAMES => self.read_names(span)?,
                    block::ATTACHMENTS => self.read_attachments(span)?,
                    block::USE_LISTS => self.read_use_lists(span)?,
                    block::CONSTANTS | block::METADATA => return fail("a block of constants or metadata is misplaced"),
                    _ => {}
                },
                Entry::End => break,
            }
        }
        ensure(self.current == self.block_count, "a function ends before its last block does")?;
        ensure(self.bundles.is_empty(), "an operand bundle belongs to no call")?;
        self.resolve_late_references()?;
        self.connect_edge_blocks();
        Ok(())
    }

    #[inline]
    fn scope(&self) -> Scope<'_> {
        Scope { outer: self.shared.values, own: &self.values }
    }

    #[inline]
    fn ty(&self, id: u64) -> Result<Type> {
        self.shared.tables.ty(id)
    }

    #[inline]
    fn block(&self, id: u64) -> Result<BlockId> {
        (id < self.block_count as u64).then(|| BlockId::from_index(id as usize)).or_fault("a block is not declared")
    }

    #[inline]
    fn current_block(&self) -> Result<BlockId> {
        self.block(self.current as u64)
    }

    /// Appends an instruction with the operands that have been gathered.
    #[inline]
    fn emit(&mut self, operation: Operation) -> Result<InstId> {
        let position = Position::End(self.current_block()?);
        let waiting = self.forward.set_aside(&mut self.scratch.operands, self.body.params().len());
        let inst = self.body.insert(position, operation, &self.scratch.operands);
        if waiting {
            self.forward.wait(inst);
        }
        self.scratch.insts.push(Some(inst));
        self.latest = Latest::Inst(inst);
        self.current += usize::from(operation.opcode.is_terminator());
        if !operation.ty.is_void() {
            self.define(inst, operation.ty)?;
        }
        Ok(inst)
    }
}
