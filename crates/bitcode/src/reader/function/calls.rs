//! The records of `call`, `invoke` and `callbr`, and the operand bundles that come before them.

use std::collections::hash_map::Entry;

use lapidary_ir::upgrade::DebugIntrinsic;
use lapidary_ir::{BundleSpan, CallInfo, CallingConvention, Detail, Opcode, Operation, TailKind, Type};

use super::FunctionReader;
use crate::bitstream::Fields;
use crate::codes::call::*;
use crate::codes::inst;
use crate::error::{OrFault, Result, ensure};
use crate::reader::nth;
use crate::vocabulary::decode_flags;

impl FunctionReader<'_> {
    pub(super) fn bundle(&mut self, fields: &mut Fields) -> Result {
        let tag = nth(&self.shared.tables.bundle_tags, fields.next()?).or_fault("a bundle's tag is not defined")?;
        let before = self.bundle_inputs.len();
        while let Some(&first) = fields.0.first() {
            let input = if first == METADATA_INPUT {
                let relative = fields.take(2)?.0[1];
                self.metadata_operand(self.absolute(relative).into())?
            } else {
                self.typed_value(fields)?.0
            };
            self.bundle_inputs.push(input);
        }
        self.bundles.push(BundleSpan { tag, length: (self.bundle_inputs.len() - before) as u32 });
        Ok(())
    }

    pub(super) fn call(&mut self, code: u32, fields: &mut Fields) -> Result {
        let cx = self.cx;
        let (attributes, bits) = (fields.next()?, fields.next()?);
        let (mut flags, mut tail) = (0, None);
        let (opcode, convention, has_type, first, others) = match code {
            inst::INVOKE => (Opcode::Invoke, bits, bits & INVOKE_HAS_TYPE, fields.take(1)?, fields.take(1)?),
            inst::CALL_BR => {
                let (default, count) = (fields.take(1)?, fields.next()?);
                (Opcode::CallBr, bits >> 1, bits & HAS_TYPE, default, fields.take(count)?)
            }
            _ => {
                flags = if bits & HAS_FLAGS != 0 { fields.next()? } else { 0 };
                let kinds = [(NO_TAIL, TailKind::NoTail), (MUST_TAIL, TailKind::MustTail), (TAIL, TailKind::Tail)];
                tail = kinds.into_iter().find(|(bit, _)| bits & bit != 0).map(|(_, kind)| kind);
                (Opcode::Call, bits >> 1, bits & HAS_TYPE, Fields(&[]), Fields(&[]))
            }
        };
        ensure(has_type != 0, "a call does not state its type")?;
        let function_type = self.ty(fields.next()?)?;
        let signature = cx.as_function(function_type).or_fault("a call has no function type")?;
        let attributes = match self.scratch.call_attributes.entry((attributes, function_type)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                *new.insert(self.shared.tables.signature_attributes(cx, attributes, function_type)?)
            }
        };
        let (callee, _) = self.typed_value(fields)?;

        if signature.params.first() == Some(&Type::METADATA)
            && let Some(intrinsic) = callee.as_global().and_then(|callee| DebugIntrinsic::from_name(cx.name_of(callee)))
        {
            let is_plain = signature.result.is_void() && signature.params.iter().all(|&ty| ty == Type::METADATA);
            ensure(is_plain && opcode == Opcode::Call && self.bundles.is_empty(), "invalid call of a debug intrinsic")?;
            return self.debug_call(intrinsic, fields.take(signature.params.len() as u64)?);
        }
        for &ty in &signature.params {
            match ty {
                Type::LABEL => self.push_block(fields.next()?)?,
                Type::METADATA => {
                    let operand = self.metadata_operand(self.absolute(fields.next()?).into())?;
                    self.scratch.operands.push(operand);
                }
                _ => self.push_value(fields, ty)?,
            }
        }
        ensure(signature.variadic || fields.is_empty(), "a call has too many arguments")?;
        while !fields.is_empty() {
            self.push_typed(fields)?;
        }
        self.scratch.operands.append(&mut self.bundle_inputs);
        self.push_blocks(first)?;
        self.push_blocks(others)?;
        self.scratch.operands.push(callee);

        let convention = CallingConvention((convention & MAX_CONVENTION) as u16);
        let detail = Detail::Call(CallInfo { function_type, attributes, convention, tail });
        let call = self.emit(Operation { opcode, flags: decode_flags(opcode, flags), ty: signature.result, detail })?;
        if !self.bundles.is_empty() {
            self.body.set_bundle_spans(call, &std::mem::take(&mut self.bundles));
        }
        Ok(())
    }
}
