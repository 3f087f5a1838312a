//! A block of metadata, of the module or of a function.
//!
//! Nodes may refer to later ones and form cycles, so they cannot be interned one by one. They are gathered with the
//! ids that they would have if added to the context right away, and moved along if others are added first.

use lapidary_ir::{
    Attachment, Attachments, Context, GlobalId, Metadata, NamedMetadata, Node, NodeId, NodeKind, Symbol, Type, parallel,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::values::Scope;
use super::{Tables, nodes, nth};
use crate::bitstream::{Bits, Entry, Fields, Record, Span};
use crate::codes::metadata::*;
use crate::error::{Fault, OrFault, Result, ensure, fail};
use crate::node_layout::Layout;

const UNDEFINED: &str = "some metadata is not defined";

/// What a metadata number stands for.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Plain(Metadata),
    /// The value of this number and type, which is no constant.
    Local(u32, Type),
    /// A `DIArgList`, by its place in [`MetadataTable::lists`].
    List(u32),
}

/// The metadata that a module or one function defines.
#[derive(Default)]
pub(super) struct MetadataTable {
    items: Vec<Item>,
    lists: Vec<Box<[u64]>>,
}

/// The metadata in sight: that of the module, and then a function's own.
#[derive(Clone, Copy)]
pub(super) struct MetadataScope<'a> {
    pub outer: &'a MetadataTable,
    pub own: &'a MetadataTable,
}

impl<'a> MetadataScope<'a> {
    #[inline]
    fn locate(self, id: u64) -> (&'a MetadataTable, u64) {
        id.checked_sub(self.outer.items.len() as u64).map_or((self.outer, id), |index| (self.own, index))
    }

    #[inline]
    fn find(self, id: u64) -> Option<Item> {
        let (table, index) = self.locate(id);
        nth(&table.items, index)
    }

    #[inline]
    pub(super) fn get(self, id: u64) -> Result<Item> {
        self.find(id).or_fault(UNDEFINED)
    }

    #[inline]
    pub(super) fn plain(self, id: u64) -> Result<Metadata> {
        match self.get(id)? {
            Item::Plain(metadata) => Ok(metadata),
            _ => fail("a value of a function is used as an operand of a metadata node"),
        }
    }

    #[inline]
    pub(super) fn node(self, id: u64) -> Result<NodeId> {
        self.plain(id)?.as_node().or_fault("expected a metadata node")
    }

    /// The numbers of the members, if `id` is a `DIArgList`.
    pub(super) fn list(self, id: u64) -> Option<&'a [u64]> {
        let Some(Item::List(index)) = self.find(id) else { return None };
        Some(&self.locate(id).0.lists[index as usize])
    }

    /// Pairs of kind and node.
    #[inline]
    pub(super) fn attachments(self, tables: &Tables, fields: Fields) -> Result<SmallVec<[Attachment; 4]>> {
        let (pairs, []) = fields.0.as_chunks() else { return fail("an attachment has no node") };
        pairs.iter().map(|&[kind, node]| Ok((tables.attachment_kind(kind)?, self.node(node)?))).collect()
    }
}

/// What a block adds to the context.
#[derive(Default)]
pub(super) struct Found {
    /// The index that the first node was read under.
    first_node: usize,
    first_item: usize,
    pub nodes: Vec<Node>,
    named: Vec<NamedMetadata>,
    attached: Vec<(GlobalId, Attachments)>,
}

impl Found {
    /// Renumbers the nodes, here and in `table`, so that they can be added at index `first`.
    pub(super) fn move_to(&mut self, first: usize, table: &mut MetadataTable) {
        let shift = |metadata: &mut Metadata| {
            if let Some(offset) = metadata.as_node().and_then(|node| node.index().checked_sub(self.first_node)) {
                *metadata = NodeId::from_index(first + offset).into();
            }
        };
        self.nodes.iter_mut().flat_map(|node| node.fields_mut().iter_mut().flatten()).for_each(shift);
        for item in &mut table.items[self.first_item..] {
            if let Item::Plain(metadata) = item {
                shift(metadata);
            }
        }
    }

    /// Adds a module's block, which no other nodes have overtaken.
    pub(super) fn add_to(mut self, cx: &mut Context) {
        match cx.nodes_mut() {
            nodes if nodes.is_empty() => *nodes = self.nodes,
            nodes => nodes.append(&mut self.nodes),
        }
        cx.named_metadata.append(&mut self.named);
        for (global, attachments) in self.attached {
            cx[global].attachments = attachments;
        }
    }
}

/// A reference to metadata that is yet to come.
struct Forward {
    node: u32,
    field: u32,
    target: u64,
}

pub(super) struct MetadataReader<'a> {
    cx: &'a Context,
    tables: &'a Tables<'a>,
    values: Scope<'a>,
    outer: &'a MetadataTable,
    own: &'a mut MetadataTable,
    found: Found,
    forward: Vec<Forward>,
    fields: Vec<Option<Metadata>>,
    /// The name of the list of nodes that comes next.
    name: Option<Symbol>,
    /// Lists and attachments, which are resolved last: the record's name or nothing, its fields and its location.
    deferred: Vec<(Option<Symbol>, Vec<u64>, u64)>,
}

impl<'a> MetadataReader<'a> {
    pub(super) fn new(
        cx: &'a Context,
        tables: &'a Tables<'a>,
        values: Scope<'a>,
        outer: &'a MetadataTable,
        own: &'a mut MetadataTable,
    ) -> Self {
        let found = Found { first_node: cx.node_count(), first_item: own.items.len(), ..Found::default() };
        let (forward, fields, name, deferred) = Default::default();
        Self { cx, tables, values, outer, own, found, forward, fields, name, deferred }
    }

    pub(super) fn read(mut self, span: Span) -> Result<Found> {
        let (mut block, mut record) = (self.tables.stream.open(span), Record::default());
        loop {
            match block.next(&mut record)? {
                Entry::Record => self.record(&record, block.location()).map_err(|fault| fault.at(block.location()))?,
                Entry::Block(_) => {}
                Entry::End => return self.finish().map_err(|fault| fault.at(block.location())),
            }
        }
    }

    fn record(&mut self, record: &Record, location: u64) -> Result {
        let mut fields = record.fields();
        match record.code {
            STRINGS => self.strings(fields.next()?, fields.next()?, record.blob)?,
            VALUE => {
                let (ty, id) = (self.tables.ty(fields.next()?)?, fields.next()?);
                self.own.items.push(match self.values.get(id).and_then(|(value, _)| value.as_constant()) {
                    Some(constant) => Item::Plain(constant.into()),
                    None => Item::Local(u32::try_from(id).ok().or_fault("a value is not defined")?, ty),
                });
            }
            ARG_LIST => {
                self.own.items.push(Item::List(self.own.lists.len() as u32));
                self.own.lists.push(fields.0.into());
            }
            NAME => self.name = Some(self.cx.symbol(fields.bytes())),
            NAMED_NODES => {
                let name = self.name.take().filter(|&name| !self.cx.bytes(name).is_empty());
                self.deferred.push((Some(name.or_fault("a list of metadata has no name")?), fields.0.into(), location));
            }
            GLOBAL_ATTACHMENT => self.deferred.push((None, fields.0.into(), location)),
            INDEX_OFFSET | INDEX => {}
            code => self.node(code, fields)?,
        }
        Ok(())
    }

    /// The blob holds the lengths as a bitstream and then, from byte `offset`, the characters.
    fn strings(&mut self, count: u64, offset: u64, blob: &[u8]) -> Result {
        const CORRUPT: &str = "the metadata strings are corrupt";
        const CHUNK: usize = 1 << 12;
        let split = usize::try_from(offset).ok().and_then(|offset| blob.split_at_checked(offset));
        let (lengths, mut characters) = split.or_fault(CORRUPT)?;
        ensure(count <= offset * 8 / 6, CORRUPT)?;
        let mut lengths = Bits::new(lengths);
        let next = |_| characters.split_off(..usize::try_from(lengths.vbr(6)).ok()?);
        let strings: Vec<&[u8]> = (0..count).map(next).collect::<Option<_>>().or_fault(CORRUPT)?;
        let cx = self.cx;
        let intern = |chunk: &[&[u8]]| chunk.iter().map(|text| Item::Plain(cx.symbol(text).into())).collect::<Vec<_>>();
        self.own.items.extend(parallel::map(strings.chunks(CHUNK), intern).into_iter().flatten());
        Ok(())
    }

    fn node(&mut self, code: u32, mut fields: Fields) -> Result {
        let (scope, position) = (MetadataScope { outer: self.outer, own: self.own }, self.found.nodes.len());
        let id = NodeId::from_index(self.found.first_node + position);
        let mut reference = |field: usize, target: u64| match scope.find(target) {
            Some(_) => scope.plain(target),
            None => {
                self.forward.push(Forward { node: position as u32, field: field as u32, target });
                Ok(id.into())
            }
        };
        self.fields.clear();
        let (kind, distinct) = if let TUPLE | DISTINCT_TUPLE = code {
            nodes::read_list(fields, &mut self.fields, &mut reference)?;
            (NodeKind::Tuple, code == DISTINCT_TUPLE)
        } else {
            let layout = Layout::of_code(code).ok_or_else(|| Fault::new(format!("unknown metadata record {code}")))?;
            let header = fields.next()?;
            nodes::read(self.cx, self.tables, layout, header, fields, &mut self.fields, &mut reference)?;
            // As in `opt`, a type with an identifier is distinct.
            const IDENTIFIER: usize = NodeKind::CompositeType.field_index("identifier").unwrap();
            let is_identified = layout.kind == NodeKind::CompositeType && self.fields[IDENTIFIER].is_some();
            (layout.kind, is_identified || header & 1 == 1 && layout.kind != NodeKind::Expression)
        };
        self.found.nodes.push(Node::new(kind, &self.fields).distinct(distinct));
        self.own.items.push(Item::Plain(id.into()));
        Ok(())
    }

    fn finish(mut self) -> Result<Found> {
        let scope = MetadataScope { outer: self.outer, own: self.own };
        for Forward { node, field, target } in self.forward {
            let (node, field) = (&mut self.found.nodes[node as usize], field as usize);
            match nodes::normalize(self.cx, node.kind, field, scope.plain(target)?)? {
                Some(value) => node.fields_mut()[field] = Some(value),
                None => node.set_field(field, None),
            }
        }
        let mut lists = FxHashMap::default();
        for (name, fields, location) in self.deferred {
            let (mut fields, named) = (Fields(&fields), &mut self.found.named);
            let mut resolve = || {
                if let Some(name) = name {
                    let position = *lists.entry(name).or_insert(named.len());
                    named.extend((position == named.len()).then(|| NamedMetadata { name, nodes: Vec::new() }));
                    return fields
                        .0
                        .iter()
                        .try_for_each(|&id| scope.node(id).map(|node| named[position].nodes.push(node)));
                }
                let global = self.values.constant(fields.next()?)?.as_global().or_fault("expected a global")?;
                self.found.attached.push((global, Attachments::new(self.cx, scope.attachments(self.tables, fields)?)));
                Ok(())
            };
            resolve().map_err(|fault| fault.at(location))?;
        }
        Ok(self.found)
    }
}
