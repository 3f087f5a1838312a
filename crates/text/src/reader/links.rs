//! Ties up the references that can be followed only when every function has been read.

use lapidary_ir::{
    Attachment, AttachmentKind, Attachments, BlockId, Constant, Context, GlobalId, IdMap, InstId, Module, Type, Value,
    parallel, upgrade,
};
use rustc_hash::FxHashMap;

use super::body::{ModuleOrder, Subject};
use super::cursor::Name;
use super::names::{BlockAddresses, Undeclared};
use crate::error::{Error, Result, Span};

/// Finds blocks by the names that the text gave them.
#[derive(Default)]
pub(super) struct BlockFinder {
    /// For each function, the numbers of its blocks that have no name.
    pub numbers: IdMap<GlobalId, Box<[u32]>>,
    tables: FxHashMap<GlobalId, FxHashMap<Name<'static>, BlockId>>,
}

impl BlockFinder {
    fn find(&mut self, module: &Module, function: GlobalId, name: &Name<'static>, span: &Span) -> Result<BlockId> {
        let no_body = || Error::invalid("this names a block of a global that has no body", span.clone());
        let body = module.body(function).ok_or_else(no_body)?;
        let table = self.tables.entry(function).or_insert_with(|| {
            let mut numbers = self.numbers[function].iter().copied().map(Name::Number);
            let named = |block| match body.name(block) {
                [] => Some((numbers.next()?, block)),
                name => Some((Name::Text(name.to_vec().into()), block)),
            };
            body.blocks().filter_map(named).collect()
        });
        table.get(name).copied().ok_or_else(|| Error::undefined("block", name.spelled('%'), span.clone()))
    }
}

/// Labels the blocks that `blockaddress` constants name.
pub(super) fn label_blocks(module: &mut Module, blocks: &mut BlockFinder, addresses: BlockAddresses) -> Result<()> {
    let mut addresses: Vec<_> = addresses.into_iter().collect();
    addresses.sort_unstable_by_key(|(_, (_, span))| span.start);
    for ((function, name), (label, span)) in addresses {
        let block = blocks.find(module, function, &name, &span)?;
        if let Some((_, body)) = module.edit(function) {
            body.set_label(block, label);
        }
    }
    Ok(())
}

/// Applies the use-list orders of blocks. Constants have no use lists, so those of globals are only checked.
/// Definitions end at the offset `definitions_end`.
pub(super) fn order_uses(
    module: &mut Module,
    blocks: &mut BlockFinder,
    orders: Vec<ModuleOrder>,
    definitions_end: usize,
) -> Result<()> {
    let mut counts = None;
    for ModuleOrder { subject, places, span } in orders {
        let uses = match subject {
            Subject::Constant(constant) => constant
                .as_global()
                .filter(|_| span.start >= definitions_end)
                .and_then(|global| counts.get_or_insert_with(|| count_uses(module))[global]),
            Subject::Block(function, name) => {
                let block = blocks.find(module, function, &name, &span)?;
                module.edit(function).map(|(_, body)| {
                    body.permute_uses(block, &places);
                    body.uses(block).count() + usize::from(body.is_address_taken(block))
                })
            }
        };
        if let Some(uses) = uses.filter(|&uses| uses != places.len()) {
            return Err(Error::invalid(format!("this has {uses} uses, not {}", places.len()), span));
        }
    }
    Ok(())
}

/// How many instructions and globals use each global. Unknown where a constant does, since LLVM folds more of those.
fn count_uses(module: &Module) -> IdMap<GlobalId, Option<usize>> {
    let cx = &module.cx;
    let in_bodies = module.bodies().flat_map(|body| body.all_insts().flat_map(|inst| body.operands(inst)));
    let in_globals = cx.globals().flat_map(|global| cx[global].operands());
    let mut counts = IdMap::filled(cx.global_capacity(), Some(0));
    for global in in_bodies.copied().chain(in_globals.map(Constant::value)).filter_map(Value::as_global) {
        counts[global] = counts[global].map(|count| count + 1);
    }
    for global in cx.stored_constants().flat_map(|it| cx.constant_operands(it)).filter_map(Constant::as_global) {
        counts[global] = None;
    }
    counts
}

/// Puts attachments of custom kinds in LLVM's order, which is that of each kind's first mention.
pub(super) fn order_attachments(module: &mut Module, first_mentions: &FxHashMap<AttachmentKind, usize>) {
    if first_mentions.len() < 2 {
        return;
    }
    let ordered = |cx: &Context, list: Attachments| {
        let mention = |entry: &Attachment| first_mentions.get(&entry.0);
        if list.entries(cx).is_sorted_by_key(mention) {
            return list;
        }
        let mut entries = list.entries(cx).to_vec();
        entries.sort_by_key(mention);
        Attachments::new(cx, entries)
    };
    let (cx, mut bodies) = module.split();
    parallel::for_each_mut(&mut bodies, |body| {
        for inst in (0..body.inst_capacity()).map(InstId::from_index) {
            body.set_attachments(inst, ordered(cx, body.attachments(inst)));
        }
    });
    for global in cx.globals().collect::<Vec<_>>() {
        cx[global].attachments = ordered(cx, cx[global].attachments);
    }
}

/// Lists the stand-ins for undeclared intrinsics with their names, in the order in which LLVM declares them.
pub(super) fn name_undeclared(module: &Module, undeclared: Undeclared) -> Result<Vec<(GlobalId, Vec<u8>)>> {
    let mut undeclared: Vec<_> = undeclared.into_iter().map(|((name, ty), (id, span))| (name, span, ty, id)).collect();
    undeclared.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.start.cmp(&a.1.start)));
    let check =
        |(name, span, ty, id): (Vec<u8>, Span, Type, GlobalId)| match upgrade::check_intrinsic(&module.cx, &name, ty) {
            Ok(()) => Ok((id, name)),
            Err(fault) => Err(Error::invalid(format!("`{}` {fault}", Name::Text(name.into()).spelled('@')), span)),
        };
    undeclared.into_iter().map(check).collect()
}
