//! Function bodies: blocks, the frame around each instruction, debug records and use-list orders.

use lapidary_ir::{
    Assignment, Attachment, AttachmentKind, Attachments, BlockId, Constant, DebugRecord, GlobalId, ListedInst, NodeId,
    Opcode, RecordKind, Type, Value,
};
use smallvec::SmallVec;

use super::cursor::Name;
use super::draft::{Definition, UseListOrder};
use super::parser::Parser;
use crate::error::{Error, Result, Span};
use crate::limits;

/// The values of a debug record, and whether they are a `!DIArgList`.
pub(super) type DebugValues = (SmallVec<[Value; 2]>, bool);

impl Parser<'_> {
    /// Reads `{ ... }`. The parameters are already in the draft.
    pub(super) fn body(&mut self, function: GlobalId) -> Result<Definition> {
        if !self.input.eat(b'{') {
            return Err(self.input.expected("`{`").suggesting(self.input.word(), Self::attribute_words()));
        }
        if self.input.peek() == b'}' {
            return Err(self.input.invalid("a function's body needs at least one block"));
        }
        loop {
            self.block()?;
            // A definition can stand here only because the closing brace is missing.
            let ends_blocks = |word| self.input.at_keyword(word);
            if matches!(self.input.peek(), b'}' | b'@' | b'!' | 0)
                || matches!(self.input.peek(), b'u' | b'd')
                    && ["uselistorder", "define", "declare"].into_iter().any(ends_blocks)
            {
                break;
            }
        }
        while self.input.eat_keyword("uselistorder") {
            let start = self.input.offset();
            let ty = self.ty()?;
            let value = self.value(ty)?;
            let span = self.input.span_from(start);
            let places = self.use_list_places()?;
            self.cache.draft.orders.push(UseListOrder { value, places, span });
        }
        self.input.expect(b'}')?;
        self.finish_draft(function)
    }

    fn block(&mut self) -> Result<()> {
        let start = self.input.offset();
        let label = self.input.label()?;
        let block = BlockId::from_index(self.cache.draft.lists.block_ends.len());
        self.define_local(label, start, block.into(), Type::LABEL)?;
        while !self.statement()? {}
        let draft = &mut self.cache.draft;
        draft.lists.block_ends.push(draft.lists.insts.len() as u32);
        Ok(())
    }

    /// Reads a debug record or an instruction, and tells whether that ends the block.
    #[inline(always)]
    fn statement(&mut self) -> Result<bool> {
        let start = self.input.offset();
        let name = match self.input.peek() {
            b'#' => return self.debug_record().map(|()| false),
            b'%' => {
                let name = self.input.name()?;
                self.input.expect(b'=')?;
                Some(name)
            }
            _ => None,
        };
        let first_operand = self.cache.draft.lists.operands.len();
        let operation = self.instruction()?;
        let (attachments, location) =
            if self.input.peek() == b',' { self.trailing_attachments()? } else { (Attachments::EMPTY, None) };
        let inst = self.cache.draft.next_inst();
        if !operation.ty.is_void() {
            self.define_local(name, start, inst.into(), operation.ty)?;
        } else if name.is_some_and(|name| name != Name::NONE) {
            return Err(Error::invalid("this instruction has no result to name", self.input.token_span(start)));
        } else if operation.opcode == Opcode::Call && self.upgrade_debug_call(first_operand, location) {
            return Ok(false);
        }
        let draft = &mut self.cache.draft;
        if let Some((_, span)) = &draft.argument_list {
            return Err(Error::invalid("`!DIArgList` can only be the value of a debug record", span.clone()));
        }
        draft.lists.insts.push(ListedInst {
            operation,
            operands_end: draft.lists.operands.len() as u32,
            attachments,
            location,
        });
        if self.names.maps_source {
            draft.spans.push(self.input.span_from(start));
        }
        Ok(operation.opcode.is_terminator())
    }

    #[inline]
    fn trailing_attachments(&mut self) -> Result<(Attachments, Option<NodeId>)> {
        // Most instructions that have any metadata have just a location, an access tag, or both.
        let mut ahead = self.input;
        let location = ahead.eat_prefixed_number(", !dbg !").map(|number| self.names.nodes.get(number));
        let tag = ahead.eat_prefixed_number(", !tbaa !").map(|number| self.names.nodes.get(number));
        if ahead.peek() == b',' || location == Some(None) || tag == Some(None) {
            return self.any_attachments();
        }
        self.input = ahead;
        let attachments = tag.flatten().map(|tag| self.instruction_attachments(&[(AttachmentKind::TBAA, tag)]));
        Ok((attachments.unwrap_or(Attachments::EMPTY), location.flatten()))
    }

    fn any_attachments(&mut self) -> Result<(Attachments, Option<NodeId>)> {
        let (mut entries, mut location) = (SmallVec::<[Attachment; 8]>::new(), None);
        while self.input.eat(b',') {
            if !self.input.at_metadata_name() {
                return Err(self
                    .input
                    .expected("an attachment such as `!dbg !0`")
                    .suggesting(self.input.word(), ["align"]));
            }
            if entries.len() == limits::ATTACHMENTS as usize {
                let span = self.input.token_span(self.input.offset());
                return Err(Error::limit("the count of attachments", limits::ATTACHMENTS, span));
            }
            match self.attachment()? {
                (AttachmentKind::DBG, node) => location = Some(node),
                (kind, node) => match entries.iter_mut().find(|entry| entry.0 == kind) {
                    Some(entry) => entry.1 = node,
                    None => entries.push((kind, node)),
                },
            }
        }
        Ok((if entries.is_empty() { Attachments::EMPTY } else { self.instruction_attachments(&entries) }, location))
    }

    /// Reads a value of type `ty`.
    #[inline(always)]
    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.input.peek() == b'%' { self.local(ty) } else { Ok(self.constant(ty)?.into()) }
    }

    /// Reads what stands as metadata in a body: a node, a string, or any typed value.
    pub(super) fn metadata_or_value(&mut self) -> Result<Value> {
        if self.input.peek() == b'!' {
            return Ok(self.metadata()?.into());
        }
        let ty = self.wrapped_type()?;
        self.value(ty)
    }

    pub(super) fn debug_values(&mut self) -> Result<DebugValues> {
        let mut values = SmallVec::new();
        let is_list = self.input.eat_keyword("!DIArgList");
        if is_list {
            self.list(b'(', b')', |parser| {
                let ty = parser.wrapped_type()?;
                values.push(parser.value(ty)?);
                Ok(())
            })?;
        } else {
            values.push(self.metadata_or_value()?);
        }
        Ok((values, is_list))
    }

    fn node_after_comma(&mut self) -> Result<NodeId> {
        self.input.expect(b',')?;
        self.node()
    }

    fn debug_record(&mut self) -> Result<()> {
        self.input.advance(1);
        let Some(kind) = self.input.eat_word(RecordKind::from_name) else {
            let error = self.input.expected("a debug record such as `dbg_value`");
            return Err(error.suggesting(self.input.word(), RecordKind::ALL.iter().map(|kind| kind.name())));
        };
        self.input.expect(b'(')?;
        let ((values, is_list), variable, expression) = match kind {
            RecordKind::Label => (DebugValues::default(), self.node()?, None),
            _ => (self.debug_values()?, self.node_after_comma()?, Some(self.node_after_comma()?)),
        };
        let mut assignment = None;
        if kind == RecordKind::Assign {
            let id = self.node_after_comma()?;
            self.input.expect(b',')?;
            let address = self.metadata_or_value()?;
            assignment = Some(Box::new(Assignment { id, address, expression: self.node_after_comma()? }));
        }
        let location = self.node_after_comma()?;
        self.input.expect(b')')?;
        let draft = &mut self.cache.draft;
        let record = DebugRecord { kind, values, is_list, variable, expression, location, assignment };
        draft.records.push((draft.next_inst(), record));
        Ok(())
    }

    /// Reads `, { 1, 0, 2 }`.
    fn use_list_places(&mut self) -> Result<Vec<u32>> {
        self.input.expect(b',')?;
        let start = self.input.offset();
        let mut places = Vec::new();
        self.list(b'{', b'}', |parser| {
            places.push(parser.input.u32()?);
            Ok(())
        })?;
        let mut sorted = places.clone();
        sorted.sort_unstable();
        if !sorted.iter().copied().eq(0..places.len() as u32) {
            return Err(self.input.invalid_from(start, "a use-list order must hold each index from 0 up once"));
        }
        if sorted == places {
            return Err(self.input.invalid_from(start, "a use-list order must change the order"));
        }
        Ok(places)
    }

    /// Reads a use-list order at the top level.
    pub(super) fn module_use_list_order(&mut self) -> Result<ModuleOrder> {
        let start = self.input.offset();
        let subject = if self.input.eat_keyword("uselistorder") {
            Subject::Constant(self.typed_constant()?.1)
        } else if self.input.eat_keyword("uselistorder_bb") {
            let function = self.global()?;
            self.input.expect(b',')?;
            if self.input.peek() != b'%' || self.input.ahead(1).is_ascii_digit() {
                return Err(self.input.expected("the name of a block"));
            }
            Subject::Block(function, self.input.name()?.into_owned())
        } else {
            return Err(self.unexpected_definition());
        };
        let span = self.input.span_from(start);
        Ok(ModuleOrder { subject, places: self.use_list_places()?, span })
    }
}

/// A use-list order at the top level.
pub(super) struct ModuleOrder {
    pub subject: Subject,
    pub places: Vec<u32>,
    pub span: Span,
}

pub(super) enum Subject {
    Constant(Constant),
    Block(GlobalId, Name<'static>),
}
