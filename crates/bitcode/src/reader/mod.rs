//! The reader.
//!
//! It first finds the module's blocks, without decoding them. The tables are then read in the order in which they
//! depend on each other. Bodies take two parallel rounds: the first reads each one's constants and metadata, whose
//! nodes are then added to the context all at once, and the second reads the instructions.

mod attributes;
mod constants;
mod container;
mod function;
mod globals;
mod metadata;
mod nodes;
mod types;
mod values;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use lapidary_ir::{
    AttachmentKind, AttrList, BlockId, Context, GlobalId, Label, Module, Symbol, Type, parallel, upgrade,
};
use rustc_hash::FxHashMap;

use crate::bitstream::{Span, Stream};
use crate::codes::{block, record};
use crate::error::{Error, Fault, OrFault, Result, ensure};
use crate::limits;
use container::Outline;
pub use container::is_bitcode;
use metadata::{MetadataReader, MetadataTable};
use values::{Scope, ValueTable};

/// Reads the one module of a bitcode file, which may have Darwin's wrapper.
///
/// The module is upgraded but not verified. Its [`identifier`](Context::identifier) is left empty. A ThinLTO summary,
/// module hash and symbol table are skipped, since they would not hold once the module is changed.
pub fn read(bytes: &[u8]) -> std::result::Result<Module, Error> {
    let _span = tracing::info_span!("read bitcode").entered();
    let mut producer = None;
    let module = Outline::of(bytes, &mut producer).and_then(|outline| read_module(&outline));
    module.map_err(|fault| fault.into_error(producer))
}

/// What the module's blocks define for all that comes after them.
struct Tables<'a> {
    stream: &'a Stream<'a>,
    /// How many bytes are left of [`limits::EXPANSION`].
    allowance: AtomicU64,
    types: Vec<Type>,
    attributes: Vec<AttrList>,
    attachment_kinds: FxHashMap<u64, AttachmentKind>,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<Symbol>,
    /// The block of each `blockaddress`, and where the constant stands. The label is the block's number.
    taken_blocks: Mutex<Vec<(GlobalId, Label, u64)>>,
}

#[inline]
fn nth<T: Copy>(items: &[T], index: u64) -> Option<T> {
    items.get(usize::try_from(index).ok()?).copied()
}

/// For a field that is one more than an index, or zero for none.
#[inline]
fn optional_nth<T: Copy>(items: &[T], field: u64, message: &'static str) -> Result<Option<T>> {
    field.checked_sub(1).map(|index| nth(items, index).or_fault(message)).transpose()
}

impl Tables<'_> {
    /// Takes `bytes` off the allowance, before something of that size is made.
    fn spend(&self, bytes: u64) -> Result {
        let spent = self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        ensure(spent.is_ok(), "the module is too large for the size of its file")
    }

    #[inline]
    fn ty(&self, id: u64) -> Result<Type> {
        nth(&self.types, id).or_fault("a type is not defined")
    }

    #[inline]
    fn attribute_list(&self, field: u64) -> Result<AttrList> {
        Ok(optional_nth(&self.attributes, field, "an attribute list is not defined")?.unwrap_or_default())
    }

    /// The attribute list in `field`, for something of the function type `ty`. As in LLVM, what does not suit the
    /// types is dropped, since older versions were less strict.
    fn signature_attributes(&self, cx: &Context, field: u64, ty: Type) -> Result<AttrList> {
        let list = self.attribute_list(field)?;
        self.spend(list.sets(cx).len() as u64)?;
        Ok(list.suited_to(cx, ty))
    }

    #[inline]
    fn attachment_kind(&self, id: u64) -> Result<AttachmentKind> {
        self.attachment_kinds.get(&id).copied().or_fault("a kind of metadata attachment is not defined")
    }
}

fn read_symbols(cx: &Context, stream: &Stream, span: Option<Span>) -> Result<Vec<Symbol>> {
    let mut symbols = Vec::new();
    if let Some(span) = span {
        stream.each_record(span, |record| {
            symbols.push(cx.symbol(record.fields().bytes()));
            Ok(())
        })?;
    }
    Ok(symbols)
}

fn read_tables<'a>(cx: &mut Context, outline: &'a Outline) -> Result<Tables<'a>> {
    let stream = &outline.stream;
    let mut tables = Tables {
        stream,
        allowance: (limits::EXPANSION + stream.bit_length() / 8 * limits::EXPANSION_PER_BYTE).into(),
        types: Vec::new(),
        attributes: Vec::new(),
        attachment_kinds: FxHashMap::default(),
        bundle_tags: read_symbols(cx, stream, outline.only(block::BUNDLE_TAGS)?)?,
        sync_scopes: read_symbols(cx, stream, outline.only(block::SYNC_SCOPES)?)?,
        taken_blocks: Mutex::default(),
    };
    if let Some(span) = outline.only(block::TYPES)? {
        tables.types = types::read(cx, stream, span)?;
    }
    tables.attributes = attributes::read(cx, &tables, outline)?;
    for span in outline.all(block::ATTACHMENT_KINDS) {
        stream.each_record(span, |entry| {
            ensure(entry.code == record::ATTACHMENT_KIND && entry.fields.len() > 1, "invalid kind of attachment")?;
            let mut fields = entry.fields();
            tables.attachment_kinds.insert(fields.next()?, AttachmentKind::named(cx, &fields.bytes()));
            Ok(())
        })?;
    }
    cx.settle();
    Ok(tables)
}

fn read_module(outline: &Outline) -> Result<Module> {
    let mut module = Module::new();
    let cx = &mut module.cx;
    let tables = read_tables(cx, outline)?;
    let (declared, mut values) = globals::read(cx, &tables, outline)?;
    let no_values = ValueTable::default();
    for span in outline.all(block::CONSTANTS) {
        constants::read(cx, &tables, span, &no_values, &mut values)?;
    }
    declared.resolve_operands(cx, &values)?;
    cx.settle();

    let (no_metadata, mut metadata) = (MetadataTable::default(), MetadataTable::default());
    for span in outline.all(block::METADATA) {
        let scope = Scope { outer: &no_values, own: &values };
        let found = MetadataReader::new(cx, &tables, scope, &no_metadata, &mut metadata).read(span)?;
        found.add_to(cx);
    }

    let spans: Vec<Span> = outline.all(block::FUNCTION).collect();
    if spans.len() != declared.definitions.len() {
        return Err(Fault::new("the bodies do not match the defined functions").at(outline.end()));
    }
    let shared = function::Shared { tables: &tables, values: &values, metadata: &metadata };
    let heads = parallel::map(declared.definitions.into_iter().zip(spans), |(id, span)| shared.read_head(cx, id, span));
    let heads = function::add_nodes(cx, heads.into_iter().collect::<Result<_>>()?);
    cx.settle();
    cx.unique_all_nodes();
    let read_body = |scratch: &mut _, head| shared.read_body(cx, head, scratch);
    for read in parallel::map_with(heads, function::Scratch::default, read_body) {
        let (body, attachments) = read?;
        module.cx[body.function()].attachments = attachments;
        module.set_body(body);
    }

    label_blocks(&mut module, tables.taken_blocks.into_inner().unwrap_or_else(PoisonError::into_inner))?;
    module.cx.settle();
    upgrade::bitcode_module(&mut module);
    module.cx.settle();
    Ok(module)
}

fn label_blocks(module: &mut Module, mut taken: Vec<(GlobalId, Label, u64)>) -> Result {
    taken.sort_unstable_by_key(|&(.., location)| location);
    for (function, label, location) in taken {
        let body = module.edit(function).map(|(_, body)| body);
        let body = body.filter(|body| (label.0 as usize) < body.block_capacity());
        let body = body.or_fault("a `blockaddress` names no block").map_err(|fault| fault.at(location))?;
        body.set_label(BlockId::from_index(label.0 as usize), label);
    }
    Ok(())
}
