//! Ties up the references that can be followed only when every function has been read.

use lapidary_ir::{BlockId, Constant, GlobalId, IdMap, Label, Module, Type, upgrade};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{ModuleOrder, Subject};
use super::cursor::Name;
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
pub(super) fn label_blocks(
    module: &mut Module,
    blocks: &mut BlockFinder,
    addresses: FxHashMap<(GlobalId, Name<'static>), (Label, Span)>,
) -> Result<()> {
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
pub(super) fn order_uses(module: &mut Module, blocks: &mut BlockFinder, orders: Vec<ModuleOrder>) -> Result<()> {
    let mut counts = None;
    for ModuleOrder { subject, places, span } in orders {
        let uses = match subject {
            Subject::Constant(constant) => match constant.as_global() {
                Some(global) => counts.get_or_insert_with(|| count_uses(module))[global],
                None => continue,
            },
            Subject::Block(function, name) => {
                let block = blocks.find(module, function, &name, &span)?;
                let Some((_, body)) = module.edit(function) else { continue };
                body.permute_uses(block, &places);
                body.uses(block).count() + usize::from(body.is_address_taken(block))
            }
        };
        // LLVM may count uses by constants that were folded away here, so only too many uses, or too few to order, is sure to be wrong.
        if uses < 2 || uses > places.len() {
            return Err(Error::invalid(format!("this has {uses} uses, not {}", places.len()), span));
        }
    }
    Ok(())
}

/// How many instructions, globals and constants use each global.
fn count_uses(module: &Module) -> IdMap<GlobalId, usize> {
    let cx = &module.cx;
    let in_bodies = module.bodies().flat_map(|body| body.all_insts().flat_map(|inst| body.operands(inst)));
    let mut pending: Vec<Constant> = in_bodies.filter_map(|operand| operand.as_constant()).collect();
    pending.extend(cx.globals().flat_map(|global| cx[global].operands()));
    let (mut counts, mut seen) = (IdMap::default(), FxHashSet::default());
    while let Some(constant) = pending.pop() {
        match constant.as_global() {
            Some(global) => counts[global] += 1,
            None if seen.insert(constant) => pending.extend(cx.constant_operands(constant)),
            None => {}
        }
    }
    counts
}

/// Lists the stand-ins for undeclared intrinsics with their names, in the order in which LLVM declares them.
pub(super) fn name_undeclared(
    module: &mut Module,
    undeclared: FxHashMap<(Vec<u8>, Type), (GlobalId, Span)>,
) -> Result<Vec<(GlobalId, Vec<u8>)>> {
    let mut undeclared: Vec<_> = undeclared.into_iter().map(|((name, ty), (id, span))| (name, span, ty, id)).collect();
    undeclared.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.start.cmp(&a.1.start)));
    let check =
        |(name, span, ty, id): (Vec<u8>, Span, Type, GlobalId)| match upgrade::check_intrinsic(&module.cx, &name, ty) {
            Ok(()) => Ok((id, name)),
            Err(fault) => Err(Error::invalid(format!("`{}` {fault}", Name::Text(name.into()).spelled('@')), span)),
        };
    undeclared.into_iter().map(check).collect()
}
