//! A function's block: all but the records of its instructions.

use lapidary_ir::{
    Attachments, BlockId, Body, Constant, DebugRecord, IdMap, InstId, ParamId, RecordKind, Value, ValueKind,
};

use super::metadata::{push_attachments, push_node};
use super::numbering::Order;
use super::survey::{Need, unwrapped};
use super::{Abbreviations, Numbering, constants};
use crate::bitstream::Encoder;
use crate::codes::{block, inst, metadata, record};
use crate::node_layout::INSTRUCTION_LOCATION;
use crate::vocabulary::DEBUG_RECORDS;

/// Tables that a thread keeps from one function to the next.
#[derive(Default)]
pub(super) struct Scratch {
    insts: IdMap<InstId, u32>,
    params: IdMap<ParamId, u32>,
    pub blocks: IdMap<BlockId, u32>,
    /// The instructions in order, which spares later walks the linked lists.
    order: Vec<InstId>,
    named: Vec<InstId>,
    /// What is attached to the function, and to the instruction at each position.
    attached: Vec<(Option<u32>, Attachments)>,
    /// The record that is being put together.
    pub fields: Vec<u64>,
}

pub(super) struct FunctionWriter<'a> {
    pub numbering: &'a Numbering<'a>,
    abbreviations: &'a Abbreviations,
    pub body: &'a Body,
    pub scratch: &'a mut Scratch,
    pub out: Encoder<'a>,
    constants: Order<Constant>,
    first_constant: u64,
    /// The number of the next value.
    pub next: u64,
    /// The function's own metadata: the values that it wraps, and then the lists of values.
    wrapped: Order<Value>,
    lists: Order<&'a [Value]>,
}

/// The contents of the block of `body`.
pub(super) fn encode(
    numbering: &Numbering,
    abbreviations: &Abbreviations,
    body: &Body,
    needs: &[Need],
    scratch: &mut Scratch,
) -> Vec<u8> {
    let constants = numbering.constants_of(needs, |constant| numbering.constants.find(constant).is_some());
    let first_constant = numbering.value_count() + body.params().len() as u64;
    let mut writer = FunctionWriter {
        numbering,
        abbreviations,
        body,
        scratch,
        out: Encoder::detached(&abbreviations.function),
        next: first_constant + constants.len(),
        constants,
        first_constant,
        wrapped: Order::default(),
        lists: Order::default(),
    };
    writer.out.reserve(body.inst_capacity() * 8);
    writer.head();
    writer.instructions();
    writer.names();
    writer.attachments();
    writer.out.into_block()
}

#[inline]
fn constant_number(numbering: &Numbering, own: &Order<Constant>, first: u64, constant: Constant) -> u64 {
    let position = if constant.as_global().is_some() { None } else { own.find(constant) };
    position.map_or_else(|| numbering.value(constant), |position| first + position)
}

impl<'a> FunctionWriter<'a> {
    #[inline(always)]
    pub(super) fn number(&self, value: Value) -> u64 {
        match value.kind() {
            ValueKind::Inst(inst) => self.scratch.insts[inst].into(),
            ValueKind::Param(param) => self.scratch.params[param].into(),
            ValueKind::Block(block) => self.scratch.blocks[block].into(),
            ValueKind::Constant(constant) => {
                constant_number(self.numbering, &self.constants, self.first_constant, constant)
            }
            _ => self.metadata_number(unwrapped(self.numbering.cx, self.body, value)),
        }
    }

    /// The number as metadata of a node, a string or a bare value.
    fn metadata_number(&self, value: Value) -> u64 {
        match value.as_metadata() {
            Some(metadata) => self.numbering.metadata(metadata),
            None => self.numbering.metadata_count() + self.wrapped.number(value),
        }
    }

    /// Writes the fields that have been gathered.
    #[inline]
    pub(super) fn finish(&mut self, code: u32) {
        self.out.record(code, &self.scratch.fields);
        self.scratch.fields.clear();
    }

    /// The value of a `#dbg_value` that can be written as an operand would, given the number of the `next` value.
    fn plain_value(&self, record: &DebugRecord, next: u64) -> Option<u64> {
        let [value] = record.values[..] else { return None };
        let is_plain = record.kind == RecordKind::Value && !record.is_list && value.is_local();
        next.checked_sub(is_plain.then(|| self.number(value))?).filter(|&distance| distance > 0)
    }

    /// Numbers the values, and writes what comes before the instructions.
    fn head(&mut self) {
        let (body, numbering) = (self.body, self.numbering);
        for (&param, number) in body.params().iter().zip(numbering.value_count() as u32..) {
            self.scratch.params[param] = number;
        }
        let Scratch { insts, blocks, order, named, attached, .. } = &mut *self.scratch;
        order.clear();
        named.clear();
        attached.clear();
        attached.extend(Some((None, numbering.cx[body.function()].attachments)).filter(|own| !own.1.is_empty()));
        let (mut block_count, mut next, mut has_wrapped) = (0, self.next as u32, false);
        for block in body.blocks() {
            blocks[block] = block_count;
            block_count += 1;
            for inst in body.insts(block) {
                let (has_value, attachments) = (!body[inst].ty.is_void(), body.attachments(inst));
                insts[inst] = next;
                next += u32::from(has_value);
                if has_value && !body.name(inst).is_empty() {
                    named.push(inst);
                }
                if !attachments.is_empty() {
                    attached.push((Some(order.len() as u32), attachments));
                }
                order.push(inst);
                has_wrapped |= (body[inst].opcode.is_call() || body[inst].opcode.is_pad())
                    && body.operands(inst).iter().any(|operand| matches!(operand.kind(), ValueKind::Wrapped(_)));
            }
        }
        self.out.record(inst::DECLARE_BLOCKS, &[block_count.into()]);
        let number = |constant| constant_number(numbering, &self.constants, self.first_constant, constant);
        constants::write(&mut self.out, numbering, self.abbreviations, &self.constants, number);
        if has_wrapped || body.has_records() {
            self.gather_metadata();
            self.metadata();
        }
    }

    fn gather_metadata(&mut self) {
        let body = self.body;
        for inst in body.all_insts() {
            for &operand in body.operands(inst) {
                if let ValueKind::Wrapped(handle) = operand.kind() {
                    body.tracked(handle).into_iter().for_each(|value| self.wrap(value));
                }
            }
            let next = self.number(inst.into()) + u64::from(!body[inst].ty.is_void());
            for record in body.records_before(inst).map(|record| &body[record]) {
                if self.plain_value(record, next).is_none() {
                    record.all_values().for_each(|value| self.wrap(value));
                }
                if record.is_list {
                    self.lists.insert(&record.values);
                }
            }
        }
    }

    fn wrap(&mut self, value: Value) {
        if value.is_local() {
            self.wrapped.insert(value);
        }
    }

    fn metadata(&mut self) {
        if self.wrapped.len() + self.lists.len() == 0 {
            return;
        }
        self.out.enter(block::METADATA, &[], &[]);
        for &value in &self.wrapped.items {
            let ty = self.numbering.ty(self.body.type_of(self.numbering.cx, value));
            self.out.record(metadata::VALUE, &[ty, self.number(value)]);
        }
        for list in &self.lists.items {
            self.out
                .record(metadata::ARG_LIST, &list.iter().map(|&value| self.metadata_number(value)).collect::<Vec<_>>());
        }
        self.out.leave();
    }

    fn instructions(&mut self) {
        let (body, numbering) = (self.body, self.numbering);
        let mut previous = None;
        for at in 0..self.scratch.order.len() {
            let inst = self.scratch.order[at];
            self.instruction(inst);
            self.next += u64::from(!body[inst].ty.is_void());
            match body.location(inst) {
                None => {}
                location if location == previous => self.finish(inst::SAME_LOCATION),
                Some(location) => {
                    previous = Some(location);
                    push_node(&mut self.scratch.fields, numbering, &INSTRUCTION_LOCATION, &numbering.cx[location]);
                    self.finish(inst::LOCATION);
                }
            }
            body.records_before(inst).for_each(|record| self.debug_record(&body[record]));
        }
        if let Some(users) = numbering.block_address_users.get(&body.function()) {
            self.scratch.fields.extend(users.items.iter().map(|&user| numbering.value(user.into())));
            self.finish(inst::BLOCK_ADDRESS_USERS);
        }
    }

    fn debug_record(&mut self, record: &'a DebugRecord) {
        let numbering = self.numbering;
        let nodes = [record.location, record.variable].into_iter().chain(record.expression);
        self.scratch.fields.extend(nodes.map(|node| numbering.node(node)));
        if let Some(distance) = self.plain_value(record, self.next) {
            self.scratch.fields.push(distance);
            return self.finish(inst::DEBUG_PLAIN_VALUE);
        }
        let value = match record.is_list {
            true => Some(numbering.metadata_count() + self.wrapped.len() + self.lists.number(&record.values)),
            false => record.values.first().map(|&value| self.metadata_number(value)),
        };
        self.scratch.fields.extend(value);
        if let Some(assignment) = &record.assignment {
            let address = self.metadata_number(assignment.address);
            self.scratch.fields.extend([numbering.node(assignment.id), numbering.node(assignment.expression), address]);
        }
        self.finish(DEBUG_RECORDS.encode(record.kind) as u32);
    }

    fn names(&mut self) {
        let body = self.body;
        if !body.has_names() {
            return;
        }
        self.out.enter(block::NAMES, &self.abbreviations.names, &[]);
        body.params().iter().for_each(|&param| self.name(record::VALUE_NAME, param.into()));
        body.blocks().for_each(|block| self.name(record::BLOCK_NAME, block.into()));
        for at in 0..self.scratch.named.len() {
            self.name(record::VALUE_NAME, self.scratch.named[at].into());
        }
        self.out.leave();
    }

    #[inline]
    fn name(&mut self, code: u32, value: Value) {
        let name = self.body.name(value);
        if !name.is_empty() {
            let number = self.number(value);
            self.scratch.fields.push(number);
            self.scratch.fields.extend(name.iter().map(|&byte| u64::from(byte)));
            self.finish(code);
        }
    }

    fn attachments(&mut self) {
        if self.scratch.attached.is_empty() {
            return;
        }
        self.out.enter(block::ATTACHMENTS, &self.abbreviations.attachments, &[]);
        for at in 0..self.scratch.attached.len() {
            let (position, attachments) = self.scratch.attached[at];
            self.scratch.fields.extend(position.map(u64::from));
            push_attachments(&mut self.scratch.fields, self.numbering, attachments);
            self.finish(record::ATTACHMENT);
        }
        self.out.leave();
    }
}
