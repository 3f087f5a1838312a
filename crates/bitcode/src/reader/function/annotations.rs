//! The blocks that follow a function's instructions: names, metadata attachments and the order of uses.

use std::hash::BuildHasher;

use lapidary_ir::{AttachmentKind, Attachments, Value, upgrade};
use rustc_hash::FxBuildHasher;

use super::FunctionReader;
use crate::bitstream::{Fields, Span};
use crate::codes::record;
use crate::error::{OrFault, Result, ensure, fail};
use crate::reader::nth;

impl FunctionReader<'_> {
    fn named_value(&self, is_block: bool, id: u64) -> Result<Value> {
        if is_block {
            return self.block(id).map(Value::from);
        }
        Ok(self.scope().get(id).or_fault("a value is not defined")?.0)
    }

    pub(super) fn read_names(&mut self, span: Span) -> Result {
        let mut hashes = std::mem::take(&mut self.scratch.name_hashes);
        let is_first = !self.body.has_names();
        self.shared.tables.stream.each_record(span, |entry| {
            ensure(matches!(entry.code, record::VALUE_NAME | record::BLOCK_NAME), "unknown record among the names")?;
            let mut fields = entry.fields();
            let value = self.named_value(entry.code == record::BLOCK_NAME, fields.next()?)?;
            let name = &mut self.scratch.name;
            name.clear();
            name.extend(fields.0.iter().map(|&field| field as u8));
            ensure(value.is_local() && !name.contains(&0), "invalid name of a value")?;
            if is_first && hashes.insert(FxBuildHasher.hash_one(&*name)) {
                self.body.set_name_unchecked(value, name);
            } else {
                self.body.set_name(value, &*name);
                hashes.insert(FxBuildHasher.hash_one(self.body.name(value)));
            }
            Ok(())
        })?;
        // Clearing takes time by capacity, so the set of a huge function is not kept.
        if hashes.capacity() <= 1 << 12 {
            hashes.clear();
            self.scratch.name_hashes = hashes;
        }
        Ok(())
    }

    pub(super) fn read_attachments(&mut self, span: Span) -> Result {
        let (cx, tables) = (self.cx, self.shared.tables);
        tables.stream.each_record(span, |entry| {
            ensure(entry.code == record::ATTACHMENT, "unknown record among the attachments")?;
            let mut fields = entry.fields();
            if fields.0.len().is_multiple_of(2) {
                self.attachments = Attachments::new(cx, self.metadata.attachments(tables, fields)?);
                return Ok(());
            }
            if let Some(inst) = nth(&self.scratch.insts, fields.next()?).or_fault("an instruction is not defined")? {
                let attachments = self.instruction_attachments(fields)?;
                self.body.set_attachments(inst, attachments);
            }
            Ok(())
        })
    }

    #[inline]
    fn instruction_attachments(&mut self, fields: Fields) -> Result<Attachments> {
        let key = if let [kind, node] = *fields.0 { Some((kind, self.metadata.node(node)?)) } else { None };
        if let Some(&known) = key.and_then(|key| self.scratch.attachments.get(&key)) {
            return Ok(known);
        }
        let entries = self.metadata.attachments(self.shared.tables, fields)?;
        if entries.iter().any(|&(kind, _)| kind == AttachmentKind::DBG) {
            return fail("a source location is stored as an attachment");
        }
        let attachments =
            Attachments::new(self.cx, entries.into_iter().map(|entry| upgrade::attachment(self.cx, entry)));
        self.scratch.attachments.extend(key.map(|key| (key, attachments)));
        Ok(attachments)
    }

    /// As in LLVM, an order that does not fit the uses is ignored: an upgrade may have changed them.
    pub(super) fn read_use_lists(&mut self, span: Span) -> Result {
        self.shared.tables.stream.each_record(span, |entry| {
            ensure(
                matches!(entry.code, record::VALUE_USES | record::BLOCK_USES),
                "unknown record among the use lists",
            )?;
            let (&id, places) = entry.fields.split_last().or_fault("a use list is empty")?;
            let value = self.named_value(entry.code == record::BLOCK_USES, id)?;
            if self.body.uses(value).nth(places.len()).is_none() {
                self.body.permute_uses(value, &places.iter().map(|&place| place as u32).collect::<Vec<_>>());
            }
            Ok(())
        })
    }
}
