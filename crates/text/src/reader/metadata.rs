//! Metadata nodes and attachments. The fields of debug-info nodes are read as their table describes them.

use lapidary_ir::debug_info::{Field, FieldClass, Vocabulary, dwarf, flags};
use lapidary_ir::{
    Attachment, AttachmentKind, Attachments, Constant, Metadata, NamedMetadata, Node, NodeId, NodeKind, Type, upgrade,
};

use super::parser::Parser;
use super::scan::packed;
use crate::error::{Error, Result};

const fn index_of(kind: NodeKind, name: &str) -> usize {
    kind.field_index(name).expect("the table has this field")
}

const MOST_FIELDS: usize = 25;

/// For each field of each kind, the window at `name:` and the mask of the bytes that count.
static LABELS: [[(u64, u64); MOST_FIELDS]; NodeKind::ALL.len()] = {
    let (mut labels, mut slot) = ([[(0, 0); MOST_FIELDS]; NodeKind::ALL.len()], 0);
    while slot < labels.len() * MOST_FIELDS {
        let (kind, index) = (slot / MOST_FIELDS, slot % MOST_FIELDS);
        let fields = NodeKind::ALL[kind].fields();
        assert!(fields.len() <= MOST_FIELDS);
        if index < fields.len() {
            let name = fields[index].name.as_bytes();
            labels[kind][index] = match name.len() {
                length @ ..8 => (packed(name) | (b':' as u64) << (8 * length), u64::MAX >> (56 - 8 * length)),
                _ => (packed(name), u64::MAX),
            };
        }
        slot += 1;
    }
    labels
};

/// For each kind, one bit for each field that is required.
static REQUIRED: [u64; NodeKind::ALL.len()] = {
    let (mut required, mut slot) = ([0; NodeKind::ALL.len()], 0);
    while slot < required.len() * MOST_FIELDS {
        let (kind, index) = (slot / MOST_FIELDS, slot % MOST_FIELDS);
        let fields = NodeKind::ALL[kind].fields();
        required[kind] |= ((index < fields.len() && fields[index].required) as u64) << index;
        slot += 1;
    }
    required
};

/// What the fields of one debug-info node have said so far, beyond their values.
struct Progress {
    /// One bit for each field that was given.
    seen: u64,
    /// The `spFlags` that the fields of LLVM 7 and earlier add up to.
    legacy_flags: u64,
}

impl Parser<'_> {
    /// Reads `!7 = [distinct] node`, which must be the first definition of the number and have the id `id`.
    pub(super) fn node_definition(&mut self, id: NodeId) -> Result<Node> {
        let start = self.input.offset();
        let Some(number) = self.input.eat_node_number() else { return Err(self.unexpected_definition()) };
        if self.names.nodes.get(number) != Some(id) {
            return Err(Error::redefined(format!("!{number}"), self.input.token_span(start)));
        }
        self.input.expect(b'=')?;
        let distinct = self.input.eat_keyword("distinct");
        let mut node = match self.printed_location() {
            Some(location) => location.distinct(distinct),
            None => self.node_content(distinct)?,
        };
        // A node that holds itself cannot be compared by content.
        node.distinct |= node.fields().contains(&Some(id.into()));
        Ok(node)
    }

    /// Reads a `!DILocation` that is written as LLVM prints the usual ones, which are half of all nodes.
    #[inline(always)]
    fn printed_location(&mut self) -> Option<Node> {
        let mut ahead = self.input;
        let number = |number: u32| Constant::small_int(64, number.into()).filter(|_| number != 0).map(Metadata::from);
        let line = ahead.eat_prefixed_number("!DILocation(line: ")?;
        let column = ahead.eat_prefixed_number(", column: ").unwrap_or(0);
        let scope = self.names.nodes.get(ahead.eat_prefixed_number(", scope: !")?)?;
        let inlined_at = match ahead.eat_prefixed_number(", inlinedAt: !") {
            Some(number) => Some(self.names.nodes.get(number)?.into()),
            None => None,
        };
        (ahead.eat(b')') && column <= u16::MAX.into()).then(|| {
            self.input = ahead;
            Node::new(NodeKind::Location, &[number(line), number(column), Some(scope.into()), inlined_at])
        })
    }

    /// Reads `!name = !{!0, !1}`.
    pub(super) fn named_metadata(&mut self) -> Result<NamedMetadata> {
        if !self.input.at_metadata_name() {
            return Err(self.unexpected_definition());
        }
        let name = self.input.metadata_name();
        self.input.expect(b'=')?;
        self.input.expect(b'!')?;
        let mut nodes = Vec::new();
        self.list(b'{', b'}', |parser| {
            let is_expression = parser.input.starts_with("!DIExpression");
            nodes.push(if is_expression { parser.node()? } else { parser.numbered_node()? });
            Ok(())
        })?;
        Ok(NamedMetadata { name: self.symbol(&name), nodes })
    }

    /// Reads `!kind node`.
    #[inline]
    pub(super) fn attachment(&mut self) -> Result<Attachment> {
        let start = self.input.offset();
        let name = self.input.metadata_name();
        let kind = match &*name {
            b"dbg" => AttachmentKind::DBG,
            b"tbaa" => AttachmentKind::TBAA,
            name => {
                let is_it = |kind: AttachmentKind| kind.name(self.cx) == name;
                self.cache.attachment_kinds.get(name, is_it, || {
                    let kind = AttachmentKind::named(self.cx, name);
                    if kind.fixed_index().is_none() {
                        self.names
                            .custom_kinds
                            .lock()
                            .entry(kind)
                            .and_modify(|it| *it = start.min(*it))
                            .or_insert(start);
                    }
                    kind
                })
            }
        };
        Ok((kind, self.node()?))
    }

    /// Interns the attachments of an instruction.
    #[inline]
    pub(super) fn instruction_attachments(&mut self, entries: &[Attachment]) -> Attachments {
        let cx = self.cx;
        let make = || Attachments::new(cx, entries.iter().map(|&entry| upgrade::attachment(cx, entry)));
        self.cache.attachments.get(entries, |known| known.entries(cx) == entries, make)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eat_numbered_node(&mut self) -> Result<Option<NodeId>> {
        let start = self.input.offset();
        let Some(number) = self.input.eat_node_number() else { return Ok(None) };
        match self.names.nodes.get(number) {
            Some(node) => Ok(Some(node)),
            None => Err(Error::undefined("metadata", format!("!{number}"), self.input.span_from(start))),
        }
    }

    fn numbered_node(&mut self) -> Result<NodeId> {
        self.eat_numbered_node()?.ok_or_else(|| self.input.expected("a numbered node such as `!0`"))
    }

    /// Reads `!7`, or a node that is written in place.
    #[inline]
    pub(super) fn node(&mut self) -> Result<NodeId> {
        match self.eat_numbered_node()? {
            Some(node) => Ok(node),
            None => self.inline_node(),
        }
    }

    fn inline_node(&mut self) -> Result<NodeId> {
        let start = self.input.offset();
        if let Some(empty) = self.cache.empty_expression.filter(|_| self.input.eat_bytes("!DIExpression()")) {
            return Ok(empty);
        }
        let node = self.nested(|parser| parser.node_content(false))?;
        let is_empty_expression = node.kind == NodeKind::Expression && node.fields().is_empty();
        let id = self.add_inline_node(node, start);
        if is_empty_expression {
            self.cache.empty_expression = Some(id);
        }
        Ok(id)
    }

    fn add_inline_node(&mut self, node: Node, start: usize) -> NodeId {
        let Some(pending) = &self.names.inline_nodes else {
            let is_it = |id| !node.distinct && self.cx[id] == node;
            return self.cache.nodes.get(&node, is_it, || self.cx.add_node(node.clone()));
        };
        let mut pending = pending.lock();
        let fresh = NodeId::from_index(self.names.nodes.count() + pending.len());
        let identity = if node.distinct { start } else { 0 };
        *pending.entry((node, identity)).or_insert(fresh)
    }

    /// Reads a node, a string or a typed constant.
    #[inline]
    pub(super) fn metadata(&mut self) -> Result<Metadata> {
        match self.eat_numbered_node()? {
            Some(node) => Ok(node.into()),
            None => self.unnumbered_metadata(),
        }
    }

    fn unnumbered_metadata(&mut self) -> Result<Metadata> {
        let mut ahead = self.input;
        if !ahead.eat(b'!') {
            let ty = self.wrapped_type()?;
            return Ok(self.constant(ty)?.into());
        }
        if ahead.peek() == b'"' {
            self.input = ahead;
            return Ok(self.string_symbol()?.into());
        }
        Ok(self.inline_node()?.into())
    }

    /// Reads the type of a value that stands as metadata.
    pub(super) fn wrapped_type(&mut self) -> Result<Type> {
        if self.input.at_keyword("metadata") {
            return Err(self.input.invalid("metadata needs no type here").with_help("remove `metadata`".to_owned()));
        }
        self.ty()
    }

    #[inline]
    fn metadata_or_null(&mut self) -> Result<Option<Metadata>> {
        if self.input.eat_keyword("null") { Ok(None) } else { self.metadata().map(Some) }
    }

    /// Reads `{a, null, b}` onto the stack of fields.
    fn push_elements(&mut self) -> Result<()> {
        self.list(b'{', b'}', |parser| {
            let element = parser.metadata_or_null()?;
            parser.cache.fields.push(element);
            Ok(())
        })
    }

    /// Reads `!{...}` or `!DIName(...)`.
    fn node_content(&mut self, distinct: bool) -> Result<Node> {
        let (start, first) = (self.input.offset(), self.cache.fields.len());
        let kind = self.node_kind()?;
        match kind {
            NodeKind::Tuple => self.push_elements()?,
            NodeKind::Expression => self.push_operators()?,
            _ => self.push_fields(kind, distinct, start)?,
        }
        let node = Node::new(kind, &self.cache.fields[first..]);
        self.cache.fields.truncate(first);
        // Types with an identifier are merged by that instead, as `opt` does.
        let identified = kind == NodeKind::CompositeType
            && node.field(const { index_of(NodeKind::CompositeType, "identifier") }).is_some();
        Ok(node.distinct(distinct || identified))
    }

    fn node_kind(&mut self) -> Result<NodeKind> {
        if !self.input.at_metadata_name() {
            if !self.input.eat(b'!') {
                return Err(self.input.expected("a metadata node"));
            }
            return Ok(NodeKind::Tuple);
        }
        let start = self.input;
        let name = self.input.metadata_name();
        NodeKind::from_name(&name).ok_or_else(|| match &*name {
            b"DIArgList" => start.invalid("`!DIArgList` can only be the value of a debug record"),
            name => start.expected("a metadata node").suggesting(name, NodeKind::ALL.iter().map(|kind| kind.name())),
        })
    }

    #[inline]
    fn number_field(&mut self, number: u64) -> Metadata {
        self.integer(64, number as i64).into()
    }

    fn push_operators(&mut self) -> Result<()> {
        self.list(b'(', b')', |parser| {
            let element = if parser.input.peek() == b'D' {
                let named = |word| Vocabulary::Operator.value(word).or_else(|| Vocabulary::Encoding.value(word));
                parser.input.eat_word(named).ok_or_else(|| parser.input.expected("a DWARF operator"))?
            } else {
                parser.input.u64()?
            };
            let element = parser.number_field(element);
            parser.cache.fields.push(Some(element));
            Ok(())
        })
    }

    /// Reads `(label: value, ...)` onto the stack of fields, in the table's order.
    fn push_fields(&mut self, kind: NodeKind, distinct: bool, start: usize) -> Result<()> {
        let (fields, first) = (kind.fields(), self.cache.fields.len());
        self.cache.fields.resize(first + fields.len() - usize::from(kind == NodeKind::Generic), None);
        let mut progress = Progress { seen: 0, legacy_flags: flags::subprogram::DEFINITION };
        let mut next = 0;
        self.list(b'(', b')', |parser| {
            let label = parser.input.offset();
            // Printed fields come in the table's order, so the search seldom goes far.
            let window = parser.input.window();
            let mut is_next = |&index: &usize| {
                let (label, mask) = LABELS[kind as usize][index];
                let name = fields[index].name;
                let found = window & mask == label && (mask != u64::MAX || parser.input.at_field_label(name));
                if found {
                    parser.input.advance(name.len() + 1);
                }
                found
            };
            let Some(index) = (next..fields.len()).find(&mut is_next).or_else(|| (0..next).find(is_next)) else {
                return parser.legacy_field(kind, &mut progress);
            };
            if progress.seen >> index & 1 == 1 {
                return Err(parser.input.invalid_from(label, "this field is given twice"));
            }
            (progress.seen, next) = (progress.seen | 1 << index, index + 1);
            if fields[index].class == FieldClass::Rest {
                return parser.push_elements();
            }
            let value = parser.field(&fields[index])?;
            parser.cache.fields[first + index] = value;
            Ok(())
        })?;
        if let Some(field) = fields.get((REQUIRED[kind as usize] & !progress.seen).trailing_zeros() as usize) {
            return Err(self.input.invalid_from(start, format!("`!{}` needs the field `{}`", kind.name(), field.name)));
        }
        match self.complete_fields(kind, distinct, first, &progress) {
            Some(message) => Err(self.input.invalid_from(start, message)),
            None => Ok(()),
        }
    }

    /// Reads one of the fields that `spFlags` replaced.
    #[cold]
    fn legacy_field(&mut self, kind: NodeKind, progress: &mut Progress) -> Result<()> {
        use flags::subprogram::{DEFINITION, LOCAL_TO_UNIT, OPTIMIZED, VIRTUALITY};
        let label = self.input.letters();
        let mask = match (kind, label) {
            (NodeKind::Subprogram, b"isLocal") => LOCAL_TO_UNIT,
            (NodeKind::Subprogram, b"isDefinition") => DEFINITION,
            (NodeKind::Subprogram, b"isOptimized") => OPTIMIZED,
            (NodeKind::Subprogram, b"virtuality") => VIRTUALITY,
            _ => {
                let error = self.input.expected(&format!("a field of `!{}`", kind.name()));
                return Err(error.suggesting(label, kind.fields().iter().map(|field| field.name)));
            }
        };
        self.input.advance(label.len());
        self.input.expect(b':')?;
        let bits = if mask == VIRTUALITY { self.named_number(Vocabulary::Virtuality)? } else { self.boolean()? * mask };
        progress.legacy_flags = progress.legacy_flags & !mask | bits;
        Ok(())
    }

    /// Applies the rules that tie fields together, and tells which one is broken.
    #[inline]
    fn complete_fields(
        &mut self,
        kind: NodeKind,
        distinct: bool,
        first: usize,
        progress: &Progress,
    ) -> Option<&'static str> {
        let given = |index: usize| progress.seen >> index & 1 == 1;
        let has = |name| given(index_of(kind, name));
        match kind {
            NodeKind::Subprogram => {
                const FLAGS: usize = index_of(NodeKind::Subprogram, "spFlags");
                if !given(FLAGS) && progress.legacy_flags != 0 {
                    self.cache.fields[first + FLAGS] = Some(self.number_field(progress.legacy_flags));
                }
                let bits = self.cx.as_number(self.cache.fields[first + FLAGS]).unwrap_or(0);
                (bits & flags::subprogram::DEFINITION != 0 && !distinct)
                    .then_some("a subprogram's definition must be `distinct`")
            }
            NodeKind::CompileUnit | NodeKind::AssignId if !distinct => Some("this kind of node must be `distinct`"),
            NodeKind::CompileUnit if has("language") == has("sourceLanguageName") => {
                Some("a compile unit needs either `language` or `sourceLanguageName`")
            }
            NodeKind::CompileUnit if has("sourceLanguageVersion") && !has("sourceLanguageName") => {
                Some("`sourceLanguageVersion` needs `sourceLanguageName`")
            }
            NodeKind::File if has("checksumkind") != has("checksum") => {
                Some("`checksumkind` and `checksum` go together")
            }
            NodeKind::Subrange
                if self.cache.fields[first].and_then(|count| self.cx.as_i64(count)).is_some_and(|it| it < -1) =>
            {
                Some("`count` must be at least -1")
            }
            NodeKind::Enumerator => {
                let [_, value, unsigned] = self.cache.fields[first..] else { return None };
                let is_negative =
                    value.and_then(|value| self.cx.as_int(value)).is_some_and(|value| value.is_negative());
                (unsigned.is_some() && is_negative).then_some("an unsigned enumerator cannot be negative")
            }
            NodeKind::DerivedType => {
                let authentication =
                    &mut self.cache.fields[first + const { index_of(NodeKind::DerivedType, "ptrAuthKey") }..];
                if authentication[0].is_none() {
                    authentication.fill(None);
                }
                None
            }
            _ => None,
        }
    }

    #[inline]
    fn field(&mut self, field: &Field) -> Result<Option<Metadata>> {
        let start = self.input.offset();
        let at_number = matches!(self.input.peek(), b'0'..=b'9' | b'-');
        let number = match field.class {
            FieldClass::Unsigned(max) => self.input.unsigned(max)?,
            FieldClass::UnsignedOrNode if at_number => self.input.u64()?,
            FieldClass::Signed(bits) => self.input.signed(bits)? as u64,
            FieldClass::SignedOrNode | FieldClass::Bound if at_number => self.input.signed(64)? as u64,
            FieldClass::Bool => self.boolean()?,
            FieldClass::Enum(vocabulary) => self.named_number(vocabulary)?,
            FieldClass::Flags(vocabulary) => {
                let mut bits = self.named_number(vocabulary)?;
                while self.input.eat(b'|') {
                    bits |= self.named_number(vocabulary)?;
                }
                bits
            }
            FieldClass::BigInteger => {
                let value = self.big_integer()?;
                let value = value.sext_or_trunc(value.significant_bits().next_multiple_of(64).min(Type::MAX_INT_WIDTH));
                return Ok((!value.is_zero()).then(|| self.cx.ap_int(value).into()));
            }
            FieldClass::ExpressionOrNode if at_number => {
                let elements = [dwarf::DW_OP_consts, self.input.signed(64)? as u64];
                let node = Node::new(NodeKind::Expression, &elements.map(|element| Some(self.number_field(element))));
                return Ok(Some(self.add_inline_node(node, start).into()));
            }
            FieldClass::String | FieldClass::OptionalString => {
                let text = self.input.string()?;
                if text.is_empty() && field.non_null {
                    return Err(self.input.invalid_from(start, format!("`{}` cannot be empty", field.name)));
                }
                return Ok((!text.is_empty() || field.class != FieldClass::String).then(|| self.symbol(&text).into()));
            }
            _ => {
                let value = self.metadata_or_null()?;
                if value.is_none() && field.non_null {
                    return Err(self.input.invalid_from(start, format!("`{}` cannot be null", field.name)));
                }
                return Ok(value);
            }
        };
        Ok(field.stores(number).then(|| self.number_field(number)))
    }

    fn boolean(&mut self) -> Result<u64> {
        let value = self.input.eat_keyword("true");
        if value || self.input.eat_keyword("false") {
            Ok(value.into())
        } else {
            Err(self.input.expected("`true` or `false`"))
        }
    }

    fn named_number(&mut self, vocabulary: Vocabulary) -> Result<u64> {
        if self.input.peek().is_ascii_digit() && vocabulary != Vocabulary::ChecksumKind {
            return self.input.unsigned(vocabulary.max());
        }
        self.input.eat_word(|word| vocabulary.value(word)).ok_or_else(|| {
            let values = (0..=0xffff).chain((16..32).map(|bit| 1 << bit));
            let names = || values.clone().filter_map(|value| vocabulary.name(value));
            let example = names().nth(1).unwrap_or_default();
            self.input.expected(&format!("a name such as `{example}`")).suggesting(self.input.word(), names())
        })
    }
}
