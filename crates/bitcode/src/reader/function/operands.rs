//! Operands, which count back from the next value, and references to values that are yet to come.

use lapidary_ir::{Constant, InstId, ParamId, RecordId, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::FunctionReader;
use crate::bitstream::Fields;
use crate::error::{OrFault, Result, ensure, fail};
use crate::reader::metadata::Item;
use crate::reader::values::is_obsolete;

const UNDEFINED: &str = "a value is not defined";
const WRONG_TYPE: &str = "a value is used with the wrong type";

#[derive(Clone, Copy)]
struct Reference {
    id: u32,
    ty: Type,
    /// Whether the operand is `metadata` that wraps the value.
    wrapped: bool,
}

/// An instruction, the position of one of its operands, and what that refers to.
type Waiting = (InstId, u32, Reference);

/// The references to values that are yet to come. Until it is resolved, each is a parameter past the real ones.
#[derive(Default)]
pub(super) struct Forward {
    references: Vec<Reference>,
    /// How many of them earlier instructions have made.
    seen: usize,
    /// The operands of the instruction that is being made: their positions and what they refer to.
    latest: Vec<(usize, Reference)>,
    waiting: FxHashMap<u32, SmallVec<[Waiting; 1]>>,
    records: Vec<RecordId>,
}

impl Forward {
    fn reference(&self, value: Value, param_count: usize) -> Option<Reference> {
        self.references.get(value.as_param()?.index().checked_sub(param_count)?).copied()
    }

    /// Replaces the stand-ins among `operands` with a constant. If there were any, [`Forward::wait`] must follow.
    #[inline]
    pub(super) fn set_aside(&mut self, operands: &mut [Value], param_count: usize) -> bool {
        if self.seen == self.references.len() {
            return false;
        }
        self.seen = self.references.len();
        for (index, operand) in operands.iter_mut().enumerate() {
            if let Some(reference) = self.reference(*operand, param_count) {
                self.latest.push((index, reference));
                *operand = Constant::FALSE.into();
            }
        }
        true
    }

    pub(super) fn wait(&mut self, inst: InstId) {
        for (index, reference) in self.latest.drain(..) {
            self.waiting.entry(reference.id).or_default().push((inst, index as u32, reference));
        }
    }

    /// Notes a debug record that may hold stand-ins.
    #[inline]
    pub(super) fn note_record(&mut self, record: RecordId) {
        if self.seen != self.references.len() {
            self.records.push(record);
        }
    }
}

impl FunctionReader<'_> {
    #[inline]
    pub(super) fn absolute(&self, relative: u64) -> u32 {
        (self.scope().len() as u32).wrapping_sub(relative as u32)
    }

    fn stand_in(&mut self, id: u32, ty: Type, wrapped: bool) -> Value {
        self.forward.references.push(Reference { id, ty, wrapped });
        ParamId::from_index(self.body.params().len() + self.forward.references.len() - 1).into()
    }

    /// The value numbered `id`, which must have type `ty`.
    #[inline]
    pub(super) fn value(&mut self, id: u32, ty: Type) -> Result<Value> {
        match self.scope().get(id.into()) {
            Some((_, actual)) if actual != ty => fail(WRONG_TYPE),
            Some((value, _)) if is_obsolete(value) => self.expand(id.into(), self.current_block()?),
            Some((value, _)) => Ok(value),
            None => Ok(self.stand_in(id, ty, false)),
        }
    }

    /// A value that is followed by its type only if it is yet to come.
    #[inline(always)]
    pub(super) fn typed_value(&mut self, fields: &mut Fields) -> Result<(Value, Type)> {
        let id = self.absolute(fields.next()?);
        match self.scope().get(id.into()) {
            Some(entry) if !is_obsolete(entry.0) => Ok(entry),
            known => {
                let ty = known.map_or_else(|| self.ty(fields.next()?), |(_, ty)| Ok(ty))?;
                Ok((self.value(id, ty)?, ty))
            }
        }
    }

    /// Adds a [`typed_value`](Self::typed_value) to the operands, and gives its type.
    #[inline(always)]
    pub(super) fn push_typed(&mut self, fields: &mut Fields) -> Result<Type> {
        let (value, ty) = self.typed_value(fields)?;
        self.scratch.operands.push(value);
        Ok(ty)
    }

    /// Adds a value whose type is known to the operands.
    #[inline]
    pub(super) fn push_value(&mut self, fields: &mut Fields, ty: Type) -> Result {
        let value = self.value(self.absolute(fields.next()?), ty)?;
        self.scratch.operands.push(value);
        Ok(())
    }

    #[inline]
    pub(super) fn push_block(&mut self, id: u64) -> Result {
        let block = self.block(id)?;
        self.scratch.operands.push(block.into());
        Ok(())
    }

    pub(super) fn push_blocks(&mut self, ids: Fields) -> Result {
        ids.0.iter().try_for_each(|&id| self.push_block(id))
    }

    /// Metadata as a debug record holds it: a node, a string or a bare value.
    #[inline]
    pub(super) fn bare_metadata(&mut self, id: u64) -> Result<Value> {
        match self.metadata.get(id)? {
            Item::Plain(metadata) => Ok(metadata.into()),
            Item::Local(id, ty) => self.observed_value(id, ty),
            Item::List(_) => fail("a `DIArgList` is misplaced"),
        }
    }

    /// A value that metadata mentions. As in LLVM, that is no reason to compute an obsolete constant.
    pub(super) fn observed_value(&mut self, id: u32, ty: Type) -> Result<Value> {
        match self.scope().get(id.into()) {
            Some((value, ty)) if is_obsolete(value) => Ok(self.cx.poison(ty).into()),
            _ => self.value(id, ty),
        }
    }

    /// An operand of type `metadata`.
    pub(super) fn metadata_operand(&mut self, id: u64) -> Result<Value> {
        if let Item::Local(id, ty) = self.metadata.get(id)?
            && u64::from(id) >= self.scope().len()
        {
            return Ok(self.stand_in(id, ty, true));
        }
        let value = self.bare_metadata(id)?;
        Ok(if value.is_local() || value.is_constant() { self.body.track(value).into() } else { value })
    }

    /// Gives `inst` the next number, and hands it to the operands that wait for it.
    #[inline]
    pub(super) fn define(&mut self, inst: InstId, ty: Type) -> Result {
        let id = self.scope().len() as u32;
        self.values.push(inst.into(), ty);
        if self.forward.waiting.is_empty() {
            return Ok(());
        }
        // In reverse, which leaves the use list in the order that a file's use-list records start from.
        for (user, index, reference) in self.forward.waiting.remove(&id).unwrap_or_default().into_iter().rev() {
            ensure(reference.ty == ty, WRONG_TYPE)?;
            let value: Value = if reference.wrapped { self.body.track(inst).into() } else { inst.into() };
            self.body.set_operand(user, index as usize, value);
        }
        Ok(())
    }

    /// Resolves the stand-ins in debug records, and checks that no operand still waits.
    pub(super) fn resolve_late_references(&mut self) -> Result {
        ensure(self.forward.waiting.is_empty(), UNDEFINED)?;
        for id in std::mem::take(&mut self.forward.records) {
            let mut record = self.body[id].clone();
            for value in record.all_values_mut() {
                if let Some(reference) = self.forward.reference(*value, self.body.params().len()) {
                    *value = self.scope().get(reference.id.into()).or_fault(UNDEFINED)?.0;
                }
            }
            self.body.edit_record(id, |old| *old = record);
        }
        Ok(())
    }
}
