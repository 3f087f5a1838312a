//! The records of instructions, but for calls. They are checked only as far as needed to build them.

use lapidary_ir::{Access, Align, Alloca, Detail, Opcode, Operation, Type};

use super::FunctionReader;
use crate::bitstream::{Fields, decode_signed};
use crate::codes::alloca;
use crate::codes::inst::*;
use crate::error::{Fault, OrFault, Result, ensure, fail};
use crate::reader::constants::{binary_opcode, comparison};
use crate::reader::{nth, types};
use crate::vocabulary::{CASTS, DEBUG_RECORDS, ORDERINGS, RMW_OPS, decode_align, decode_flags};

#[inline]
fn flagged(opcode: Opcode, ty: Type, flags: u64) -> Operation {
    Operation { opcode, flags: decode_flags(opcode, flags), ty, detail: Detail::None }
}

#[inline]
fn align(field: u64) -> Result<Align> {
    decode_align(field)?.or_fault("an access to memory has no alignment")
}

impl FunctionReader<'_> {
    #[inline]
    pub(super) fn record(&mut self, code: u32, mut fields: Fields) -> Result {
        self.scratch.operands.clear();
        let fields = &mut fields;
        let operation = match code {
            CALL | INVOKE | CALL_BR => return self.call(code, fields),
            BUNDLE => return self.bundle(fields),
            _ if !self.bundles.is_empty() => return fail("an operand bundle belongs to no call"),
            LOCATION => return self.read_location(*fields),
            SAME_LOCATION => return self.apply_location(),
            BLOCK_ADDRESS_USERS => return Ok(()),
            DEBUG_VALUE..=DEBUG_DECLARE_VALUE => {
                return self.debug_record(code, DEBUG_RECORDS.decode(code.into())?, fields);
            }
            LOAD | ATOMIC_LOAD | STORE | ATOMIC_STORE | ALLOCA | FENCE | CMPXCHG | ATOMIC_RMW => {
                self.memory(code, fields)?
            }
            RET | BR | SWITCH | INDIRECT_BR | UNREACHABLE => Operation::new(self.branch(code, fields)?, Type::VOID),
            RESUME | LANDING_PAD..=CATCH_SWITCH => self.exception(code, fields)?,
            _ => self.computation(code, fields)?,
        };
        self.emit(operation).map(|_| ())
    }

    /// The type of a result, which must not be one that takes no number or has no values.
    #[inline]
    fn result_type(&self, fields: &mut Fields) -> Result<Type> {
        let ty = self.ty(fields.next()?)?;
        ensure(types::is_data(ty), "an instruction has an invalid type").map(|()| ty)
    }

    #[inline]
    fn computation(&mut self, code: u32, fields: &mut Fields) -> Result<Operation> {
        let cx = self.cx;
        if code == GEP {
            return self.gep(fields);
        } else if code == PHI {
            return self.phi(fields);
        } else if code == VA_ARG {
            let list = self.ty(fields.next()?)?;
            self.push_value(fields, list)?;
            return Ok(Operation::new(Opcode::VaArg, self.result_type(fields)?));
        }
        let ty = self.push_typed(fields)?;
        let lane = || cx.as_vector(ty).map(|vector| vector.element).or_fault("expected a vector");
        Ok(match code {
            BINARY => {
                self.push_value(fields, ty)?;
                flagged(binary_opcode(cx, ty, fields.next()?)?, ty, fields.or_zero())
            }
            COMPARE => {
                self.push_value(fields, ty)?;
                let (opcode, detail) = comparison(fields.next()?)?;
                flagged(opcode, cx.with_scalar_type(ty, Type::I1), fields.or_zero()).with_detail(detail)
            }
            CAST => {
                let to = self.result_type(fields)?;
                flagged(CASTS.decode(fields.next()?)?, to, fields.or_zero())
            }
            UNARY => {
                ensure(fields.next()? == 0, "unknown unary operation")?;
                flagged(Opcode::FNeg, ty, fields.or_zero())
            }
            FREEZE => Operation::new(Opcode::Freeze, ty),
            SELECT => {
                self.push_value(fields, ty)?;
                self.push_typed(fields)?;
                self.scratch.operands.rotate_right(1);
                flagged(Opcode::Select, ty, fields.or_zero())
            }
            EXTRACT_ELEMENT => {
                self.push_typed(fields)?;
                Operation::new(Opcode::ExtractElement, lane()?)
            }
            INSERT_ELEMENT => {
                self.push_value(fields, lane()?)?;
                self.push_typed(fields)?;
                Operation::new(Opcode::InsertElement, ty)
            }
            SHUFFLE => {
                self.push_value(fields, ty)?;
                Operation::new(Opcode::ShuffleVector, cx.with_scalar_type(self.push_typed(fields)?, lane()?))
            }
            EXTRACT_VALUE => Operation::new(Opcode::ExtractValue, self.push_indices(ty, *fields)?),
            INSERT_VALUE => {
                self.push_typed(fields)?;
                self.push_indices(ty, *fields)?;
                Operation::new(Opcode::InsertValue, ty)
            }
            _ => return fail(format!("unknown instruction record {code}")),
        })
    }

    /// Gives the type of the member that the indices select.
    fn push_indices(&mut self, aggregate: Type, indices: Fields) -> Result<Type> {
        let cx = self.cx;
        self.scratch.operands.extend(indices.0.iter().map(|&index| cx.int(Type::I32, (index as i32).into()).value()));
        let member = cx.member_type(aggregate, indices.0.iter().map(|&index| u64::from(index as u32)));
        member.or_fault("an index into an aggregate is out of bounds")
    }

    #[inline]
    fn gep(&mut self, fields: &mut Fields) -> Result<Operation> {
        let (flags, source) = (fields.next()?, self.ty(fields.next()?)?);
        let mut ty = self.push_typed(fields)?;
        while !fields.is_empty() {
            let index = self.push_typed(fields)?;
            if index.is_vector() && ty.is_pointer() {
                ty = self.cx.with_scalar_type(index, ty);
            }
        }
        Ok(flagged(Opcode::Gep, ty, flags).with_detail(Detail::Gep(source)))
    }

    fn phi(&mut self, fields: &mut Fields) -> Result<Operation> {
        let ty = self.result_type(fields)?;
        let (entries, flags) = fields.0.as_chunks();
        for &[value, block] in entries {
            let (id, block) = (self.absolute(decode_signed(value) as u64), self.block(block)?);
            let value = self.incoming_value(id, ty, block)?;
            self.scratch.operands.extend([value, block.into()]);
        }
        Ok(flagged(Opcode::Phi, ty, Fields(flags).or_zero()))
    }

    #[inline]
    fn branch(&mut self, code: u32, fields: &mut Fields) -> Result<Opcode> {
        Ok(match (code, fields.0) {
            (RET, []) => Opcode::Ret,
            (RET, _) => self.push_typed(fields).map(|_| Opcode::Ret)?,
            (BR, &[destination]) => self.push_block(destination).map(|()| Opcode::Br)?,
            (BR, _) => {
                let destinations = fields.take(2)?;
                self.push_value(fields, Type::I1)?;
                self.push_blocks(destinations)?;
                Opcode::CondBr
            }
            (SWITCH, _) => {
                let ty = self.ty(fields.next()?)?;
                self.push_value(fields, ty)?;
                self.push_block(fields.next()?)?;
                while let Some(case) = fields.optional() {
                    let case = self.scope().constant(case)?;
                    self.scratch.operands.push(case.into());
                    self.push_block(fields.next()?)?;
                }
                Opcode::Switch
            }
            (INDIRECT_BR, _) => {
                let ty = self.ty(fields.next()?)?;
                self.push_value(fields, ty)?;
                self.push_blocks(*fields)?;
                Opcode::IndirectBr
            }
            _ => Opcode::Unreachable,
        })
    }

    /// Adds the ordering and the scope that come next in `fields`.
    fn atomic(&self, access: Access, fields: &mut Fields) -> Result<Access> {
        let ordering = Some(ORDERINGS.decode(fields.next()?)?);
        let scope = nth(&self.shared.tables.sync_scopes, fields.next()?);
        let scope = scope.or_fault("a synchronization scope is not defined")?;
        Ok(Access { ordering, scope: Some(scope).filter(|&scope| !self.cx.bytes(scope).is_empty()), ..access })
    }

    #[inline]
    fn memory(&mut self, code: u32, fields: &mut Fields) -> Result<Operation> {
        let (opcode, ty) = match code {
            LOAD | ATOMIC_LOAD => {
                self.push_typed(fields)?;
                (Opcode::Load, self.result_type(fields)?)
            }
            STORE | ATOMIC_STORE => {
                self.push_typed(fields)?;
                self.push_typed(fields)?;
                self.scratch.operands.swap(0, 1);
                (Opcode::Store, Type::VOID)
            }
            ALLOCA => return self.alloca(fields),
            _ => return self.synchronization(code, fields),
        };
        let mut access = Access::plain(align(fields.next()?)?);
        access.volatile = fields.next()? != 0;
        if let ATOMIC_LOAD | ATOMIC_STORE = code {
            access = self.atomic(access, fields)?;
        }
        Ok(Operation::new(opcode, ty).with_detail(Detail::Access(access)))
    }

    fn synchronization(&mut self, code: u32, fields: &mut Fields) -> Result<Operation> {
        let access = |fields: &mut Fields| {
            let volatile = fields.next()? != 0;
            Ok::<_, Fault>(Access { volatile, ..Access::default() })
        };
        if code == FENCE {
            let detail = Detail::Access(self.atomic(Access::default(), fields)?);
            return Ok(Operation::new(Opcode::Fence, Type::VOID).with_detail(detail));
        }
        self.push_typed(fields)?;
        let ty = self.push_typed(fields)?;
        if code == ATOMIC_RMW {
            let (operator, access) = (RMW_OPS.decode(fields.next()?)?, self.atomic(access(fields)?, fields)?);
            let detail = Detail::AtomicRmw(operator, Access { align: align(fields.next()?)?, ..access });
            return Ok(Operation::new(Opcode::AtomicRmw, ty).with_detail(detail));
        }
        self.push_value(fields, ty)?;
        let access = self.atomic(access(fields)?, fields)?;
        let (failure, weak) = (ORDERINGS.decode(fields.next()?)?, fields.next()? != 0);
        let detail = Detail::CmpXchg { access: Access { align: align(fields.next()?)?, ..access }, failure, weak };
        Ok(Operation::new(Opcode::CmpXchg, self.cx.struct_type(&[ty, Type::I1], false)).with_detail(detail))
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<Operation> {
        let (ty, count_type) = (self.ty(fields.next()?)?, self.ty(fields.next()?)?);
        let (count, packed) = (self.value(fields.next()? as u32, count_type)?, fields.next()?);
        ensure(packed & alloca::HAS_TYPE != 0, "an `alloca` does not say what it allocates")?;
        self.scratch.operands.push(count);
        let detail = Detail::Alloca(Alloca {
            ty,
            align: align(packed & 31 | (packed >> 8 & 7) << 5)?,
            inalloca: packed & alloca::IN_ALLOCA != 0,
            swift_error: packed & alloca::SWIFT_ERROR != 0,
        });
        let space = fields.optional().unwrap_or_else(|| self.cx.data_layout().alloca_address_space().into());
        Ok(Operation::new(Opcode::Alloca, types::pointer(space)?).with_detail(detail))
    }

    fn exception(&mut self, code: u32, fields: &mut Fields) -> Result<Operation> {
        if code == RESUME {
            return self.push_typed(fields).map(|_| Operation::new(Opcode::Resume, Type::VOID));
        }
        if code == LANDING_PAD {
            let (ty, cleanup) = (self.result_type(fields)?, fields.next()? != 0);
            for _ in 0..fields.next()? {
                // The clause's type already says whether it is a filter.
                fields.next()?;
                self.push_typed(fields)?;
            }
            return Ok(Operation::new(Opcode::LandingPad, ty).with_detail(Detail::LandingPad { cleanup }));
        }
        self.push_value(fields, Type::TOKEN)?;
        match code {
            CLEANUP_RET => self.push_blocks(*fields).map(|()| Operation::new(Opcode::CleanupRet, Type::VOID)),
            CATCH_RET => self.push_blocks(*fields).map(|()| Operation::new(Opcode::CatchRet, Type::VOID)),
            CATCH_SWITCH => {
                let handlers = fields.next().and_then(|count| fields.take(count))?;
                let unwind = fields.optional();
                self.push_blocks(Fields(unwind.as_slice()))?;
                self.push_blocks(handlers)?;
                let detail = Detail::CatchSwitch { has_unwind: unwind.is_some() };
                Ok(Operation::new(Opcode::CatchSwitch, Type::TOKEN).with_detail(detail))
            }
            _ => {
                (0..fields.next()?).try_for_each(|_| self.push_typed(fields).map(|_| ()))?;
                Ok(Operation::new(if code == CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad }, Type::TOKEN))
            }
        }
    }
}
