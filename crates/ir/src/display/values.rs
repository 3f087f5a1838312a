//! Operands, references to metadata, and debug records.

use super::Printer;
use crate::debug_info::{Vocabulary, dwarf};
use crate::{Attachment, Body, DebugRecord, Metadata, MetadataKind, Node, NodeId, NodeKind, Value, ValueKind};

/// Operands and metadata. An instruction, parameter or block must belong to the body that was entered.
impl<'a> Printer<'a> {
    pub(super) fn body(&self) -> &'a Body {
        self.body.expect("a local value needs an entered body")
    }

    /// The name or number of an instruction, parameter or block, without `%`.
    #[inline]
    pub fn local_name(&mut self, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        let number = match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(param) => self.params[param],
            ValueKind::Block(block) => self.blocks[block],
            _ => 0,
        };
        if let Some(number) = number.checked_sub(1) {
            return self.number(number);
        }
        match self.body().name(value) {
            [] => self.slot(None),
            name => self.name(name),
        }
    }

    /// An operand without its type: `%x`, `7`, `@f`.
    #[inline]
    pub fn value(&mut self, value: impl Into<Value>) -> &mut Self {
        self.operand(value.into())
    }

    /// An operand after its type: `i32 %x`, `label %exit`.
    #[inline]
    pub fn typed_value(&mut self, value: impl Into<Value>) -> &mut Self {
        self.typed_operand(value.into())
    }

    #[inline(always)]
    pub(super) fn operand(&mut self, value: Value) -> &mut Self {
        match value.as_inst().and_then(|inst| self.insts[inst].checked_sub(1)) {
            Some(number) => self.numbered(b'%', number),
            None => self.any_operand(value),
        }
    }

    fn any_operand(&mut self, value: Value) -> &mut Self {
        match value.kind() {
            ValueKind::Block(block) if self.blocks[block] > 0 => self.numbered(b'%', self.blocks[block] - 1),
            ValueKind::Inst(_) | ValueKind::Param(_) | ValueKind::Block(_) => self.text("%").local_name(value),
            ValueKind::Constant(constant) => self.constant(constant),
            ValueKind::Node(node) => self.node(node),
            ValueKind::String(text) => self.metadata(text.into()),
            ValueKind::Wrapped(handle) => match self.body().tracked(handle) {
                Some(inner) => self.as_metadata(inner),
                None => self.text("!{}"),
            },
        }
    }

    fn typed_operand(&mut self, value: Value) -> &mut Self {
        if let Some(inst) = value.as_inst() {
            return self.ty(self.body()[inst].ty).text(" ").operand(value);
        }
        let ty = match value.as_constant() {
            Some(constant) => self.cx.type_of(constant),
            None => self.body().type_of(self.cx, value),
        };
        self.ty(ty).text(" ").any_operand(value)
    }

    /// A value where metadata is expected.
    fn as_metadata(&mut self, value: Value) -> &mut Self {
        if value.is_local() || value.is_constant() { self.typed_operand(value) } else { self.operand(value) }
    }

    /// A field of a node: `!0`, `!"text"` or `i32 1`.
    #[inline]
    pub fn metadata(&mut self, metadata: Metadata) -> &mut Self {
        let cx = self.cx;
        match metadata.kind() {
            MetadataKind::Node(node) => self.node(node),
            MetadataKind::String(text) => self.text("!").quoted(cx.bytes(text)),
            MetadataKind::Constant(constant) => self.typed_constant(constant),
        }
    }

    /// A reference to a node: `!0`, or an expression in full.
    #[inline]
    pub fn node(&mut self, node: NodeId) -> &mut Self {
        match self.numbering.node_number(node) {
            Some(number) => self.numbered(b'!', number),
            None if self.cx[node].kind == NodeKind::Expression => self.expression(&self.cx[node]),
            None => self.slot(None),
        }
    }

    #[inline(never)]
    fn expression(&mut self, expression: &Node) -> &mut Self {
        if expression.fields().is_empty() {
            return self.text("!DIExpression()");
        }
        let cx = self.cx;
        let elements: smallvec::SmallVec<[u64; 16]> =
            expression.fields().iter().map(|&field| cx.as_number(field).unwrap_or(0)).collect();
        self.text("!DIExpression(");
        let (start, mut rest) = (self.out.len(), &elements[..]);
        while let Some(&operator) = rest.split_off_first() {
            let name = Vocabulary::Operator.name(operator);
            let Some((name, operands)) = name.zip(rest.split_off(..dwarf::operand_count(operator))) else {
                // Operators cannot be told from operands in a malformed expression.
                self.out.truncate(start);
                return self.list(", ", elements.iter().copied(), Self::number).text(")");
            };
            self.text(name);
            for (index, &operand) in operands.iter().enumerate() {
                match Vocabulary::Encoding.name(operand).filter(|_| operator == dwarf::DW_OP_LLVM_convert && index == 1)
                {
                    Some(encoding) => self.text(", ").text(encoding),
                    None => self.text(", ").number(operand),
                };
            }
            self.text_if(!rest.is_empty(), ", ");
        }
        self.text(")")
    }

    /// Each attachment as `!kind !N`, after `separator`.
    #[inline]
    pub fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        let cx = self.cx;
        for &(kind, node) in attachments {
            self.text(separator);
            match kind.fixed_index() {
                _ if kind == crate::AttachmentKind::TBAA => self.text("!tbaa"),
                Some(_) => self.text("!").text(kind.name(cx)),
                None => self.metadata_name(kind.name(cx)),
            };
            self.text(" ").node(node);
        }
        self
    }

    /// `#dbg_value(...)` or one of its kin.
    pub fn debug_record(&mut self, record: &DebugRecord) -> &mut Self {
        self.text("#").text(record.kind.name()).text("(");
        if let Some(expression) = record.expression {
            self.text_if(record.is_list, "!DIArgList(").list(", ", record.values.iter().copied(), Self::as_metadata);
            self.text_if(record.is_list, ")").text(", ").node(record.variable).text(", ").node(expression);
        } else {
            self.node(record.variable);
        }
        if let Some(assignment) = &record.assignment {
            self.text(", ").node(assignment.id).text(", ").as_metadata(assignment.address);
            self.text(", ").node(assignment.expression);
        }
        self.text(", ").node(record.location).text(")")
    }
}
