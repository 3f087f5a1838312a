//! The operands and result of each kind of instruction.

use lapidary_ir::{
    Access, AtomicOrdering, AttrKind, ConstantKind, Detail, InstId, Opcode, Operation, RmwOp, Type, Value,
};
use smallvec::SmallVec;

use super::{Checker, Site};
use crate::attributes::can_be_local;
use crate::error::Check;

fn are_labels(values: &[Value]) -> bool {
    values.iter().all(|value| value.as_block().is_some())
}

impl Checker<'_> {
    /// Checks any instruction past the phis of its block.
    #[inline(always)]
    pub(super) fn check_instruction(&mut self, site: &mut Site) -> Check {
        use Opcode::*;
        let (cx, inst) = (self.cx, site.inst);
        let Operation { opcode, flags, ty, ref detail } = *self.body[inst];
        let name = || opcode.name();
        ensure!(opcode.allowed_flags().contains(flags), "`{}` cannot bear these flags", name());
        let result = match (opcode, self.body.operands(inst), detail) {
            (Load, &[address], &Detail::Access(access)) => {
                self.check_access(self.read(site, address), ty, access, AtomicOrdering::Release)?;
                ty
            }
            (Store, &[value, address], &Detail::Access(access)) => {
                self.check_access(self.read(site, address), self.read(site, value), access, AtomicOrdering::Acquire)?;
                Type::VOID
            }
            (Gep, &[base, ref indices @ ..], &Detail::Gep(source)) => {
                let is_scalable = || source.is_struct() && cx.struct_layout(source).is_some_and(|it| it.is_scalable());
                ensure!(cx.is_sized(source), "`getelementptr` must index a type that has a size");
                ensure!(!is_scalable(), "`getelementptr` cannot index a struct of scalable vectors");
                let base = self.read(site, base);
                cx.gep_type(source, base, indices.iter().map(|&index| (index, self.read(site, index))))?
            }
            (Call | Invoke | CallBr, ..) => return self.check_call(site),
            (Br, &[target], _) if are_labels(&[target]) => Type::VOID,
            (CondBr, &[condition, then, other], _) if are_labels(&[then, other]) => {
                ensure!(self.read(site, condition) == Type::I1, "the condition of a branch must be an `i1`");
                Type::VOID
            }
            (ICmp, &[left, right], Detail::ICmp(_)) | (FCmp, &[left, right], Detail::FCmp(_)) => {
                let operand = self.read(site, left);
                ensure!(self.read(site, right) == operand, "the operands of `{}` must have one type", name());
                let lane = cx.scalar_type(operand);
                let suits = if opcode == FCmp { lane.is_float() } else { lane.is_integer() || lane.is_pointer() };
                ensure!(suits, "`{}` cannot compare values of this type", name());
                cx.with_scalar_type(operand, Type::I1)
            }
            (_, &[left, right], _) if opcode.is_binary() => {
                let have_type = self.read(site, left) == ty && self.read(site, right) == ty;
                ensure!(have_type, "the operands of `{}` must have the type of its result", name());
                self.check_arithmetic(opcode, ty)?
            }
            (FNeg, &[value], _) => self.check_arithmetic(opcode, self.read(site, value))?,
            (_, &[value], _) if opcode.is_cast() => {
                ensure!(
                    cx.is_valid_cast(opcode, self.read(site, value), ty),
                    "`{}` cannot cast between these types",
                    name()
                );
                ty
            }
            (Ret, values @ ([] | [_]), _) => {
                let returned = values.first().map_or(Type::VOID, |&value| self.read(site, value));
                let fits = returned == self.signature.result && values.is_empty() == returned.is_void();
                ensure!(fits, "`ret` must return a value of the function's result type");
                Type::VOID
            }
            (Select, &[condition, then, other], _) => {
                let (condition, value) = (self.read(site, condition), self.read(site, then));
                let fits = condition == Type::I1 || condition == cx.with_scalar_type(value, Type::I1);
                ensure!(fits, "the condition of `select` must be an `i1`, or one for each lane");
                ensure!(self.read(site, other) == value, "the values of `select` must have one type");
                ensure!(value != Type::TOKEN, "`select` cannot choose between tokens");
                value
            }
            (Unreachable, [], _) => Type::VOID,
            (Phi, ..) => fail!("phis must stand at the start of their block"),
            _ => {
                site.is_doubtful = true;
                self.settle(site)?;
                self.check_uncommon(inst)?
            }
        };
        ensure!(ty == result && ty != Type::METADATA, "the result of `{}` does not have the type that it must", name());
        Ok(())
    }

    /// Checks an instruction, and gives the type that its result must have.
    #[inline(never)]
    fn check_uncommon(&mut self, inst: InstId) -> Check<Type> {
        use Opcode::*;
        let cx = self.cx;
        let Operation { opcode, ty, detail, .. } = *self.body[inst];
        Ok(match (opcode, self.body.operands(inst), detail) {
            (Alloca, &[count], Detail::Alloca(alloca)) => {
                self.check_alloca(inst, count, alloca)?;
                ty
            }
            (Switch, &[value, default, ref cases @ ..], _) if are_labels(&[default]) => {
                self.check_switch(value, cases)?
            }
            (IndirectBr, &[address, ref labels @ ..], _) if are_labels(labels) => {
                ensure!(self.type_of(address).is_pointer(), "`indirectbr` must jump to a pointer");
                Type::VOID
            }
            (Freeze, &[value], _) => self.type_of(value),
            (VaArg, [_], _) if !ty.is_void() => ty,
            (Fence, [], Detail::Access(access)) => {
                let orders = access.ordering.is_some_and(AtomicOrdering::synchronizes);
                ensure!(orders, "a fence must be `acquire`, `release`, `acq_rel` or `seq_cst`");
                Type::VOID
            }
            (CmpXchg, &[address, expected, new], Detail::CmpXchg { access, failure, .. }) => {
                let value = self.type_of(expected);
                ensure!(self.type_of(new) == value, "the values of `cmpxchg` must have one type");
                ensure!(value.is_integer() || value.is_pointer(), "`cmpxchg` works on integers and pointers");
                let can_fail =
                    matches!(failure, AtomicOrdering::Monotonic | AtomicOrdering::Acquire | AtomicOrdering::SeqCst);
                ensure!(can_fail, "a failing `cmpxchg` must be `monotonic`, `acquire` or `seq_cst`");
                self.check_update(address, value, access)?;
                cx.struct_type(&[value, Type::I1], false)
            }
            (AtomicRmw, &[address, value], Detail::AtomicRmw(operation, access)) => {
                let value = self.type_of(value);
                let suits = match operation {
                    RmwOp::Xchg => value.is_integer() || value.is_float() || value.is_pointer(),
                    _ if operation.name().starts_with('f') => cx.scalar_type(value).is_float(),
                    _ => value.is_integer(),
                };
                ensure!(suits, "`atomicrmw {}` cannot work on this type", operation.name());
                self.check_update(address, value, access)?;
                value
            }
            (ExtractElement, &[vector, index], _) => self.lane_at(vector, index)?,
            (InsertElement, &[vector, lane, index], _) => {
                ensure!(
                    self.lane_at(vector, index)? == self.type_of(lane),
                    "the new lane must have the vector's lane type"
                );
                self.type_of(vector)
            }
            (ShuffleVector, &[left, right, mask], _) => self.check_shuffle(left, right, mask)?,
            (ExtractValue, &[aggregate, ref indices @ ..], _) => self.member_at(aggregate, indices)?,
            (InsertValue, &[aggregate, member, ref indices @ ..], _) => {
                let fits = self.member_at(aggregate, indices)? == self.type_of(member);
                ensure!(fits, "the new member must have the type that the indices select");
                self.type_of(aggregate)
            }
            _ => self.check_exception_handling(inst)?,
        })
    }

    #[inline]
    fn check_arithmetic(&self, opcode: Opcode, ty: Type) -> Check<Type> {
        let lane = self.cx.scalar_type(ty);
        if opcode.is_int_binary() {
            ensure!(lane.is_integer(), "`{}` works on integers", opcode.name());
        } else {
            ensure!(lane.is_float(), "`{}` works on floating-point numbers", opcode.name());
        }
        Ok(ty)
    }

    /// Checks an access to a `value` at `address`, which can be neither `barred` nor `acq_rel`.
    #[inline]
    fn check_access(&self, address: Type, value: Type, access: Access, barred: AtomicOrdering) -> Check {
        ensure!(address.is_pointer(), "an address must be a pointer");
        ensure!(self.cx.is_sized(value), "only a type that has a size can be loaded or stored");
        let Some(ordering) = access.ordering else {
            ensure!(access.scope.is_none(), "only an atomic access has a `syncscope`");
            return Ok(());
        };
        ensure!(
            ordering != barred && ordering != AtomicOrdering::AcqRel,
            "this access cannot be `{}`",
            ordering.name()
        );
        self.check_atomic_type(value)
    }

    fn check_update(&self, address: Value, value: Type, access: Access) -> Check {
        ensure!(self.type_of(address).is_pointer(), "an address must be a pointer");
        let is_ordered = access.ordering.is_some_and(|ordering| ordering != AtomicOrdering::Unordered);
        ensure!(is_ordered, "an atomic update must be at least `monotonic`");
        self.check_atomic_type(value)
    }

    fn check_atomic_type(&self, ty: Type) -> Check {
        let lane = self.cx.scalar_type(ty);
        let is_plain = lane.is_integer() || lane.is_float() || lane.is_pointer();
        ensure!(is_plain, "an atomic access works on numbers, pointers and vectors of them");
        let is_whole = self.cx.size_in_bits(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
        ensure!(is_whole, "the size of an atomic access must be a power of two of bytes");
        Ok(())
    }

    fn check_alloca(&mut self, inst: InstId, count: Value, alloca: lapidary_ir::Alloca) -> Check {
        let cx = self.cx;
        let space = self.body[inst].ty.address_space().ok_or("the result of `alloca` must be a pointer")?;
        ensure!(cx.is_sized(alloca.ty), "`alloca` needs a type that has a size");
        if alloca.ty.is_compound() && !self.memo.local_types.contains(&alloca.ty) {
            ensure!(can_be_local(cx, alloca.ty), "the stack cannot hold this target type");
            self.memo.local_types.insert(alloca.ty);
        }
        ensure!(self.type_of(count).is_integer(), "the count of `alloca` must be an integer");
        let is_amd_gpu = cx.triple.starts_with("amdgcn") || cx.triple.starts_with("r600");
        ensure!(space == 5 || !is_amd_gpu, "on AMD GPUs the stack is in `addrspace(5)`");
        if alloca.swift_error {
            ensure!(
                alloca.ty.is_pointer() && cx.as_u64(count) == Some(1),
                "a `swifterror` slot holds just one pointer"
            );
            self.check_swift_error(inst.into())?;
        }
        Ok(())
    }

    pub(super) fn check_swift_error(&self, slot: Value) -> Check {
        let body = self.body;
        let is_allowed = body.uses(slot).all(|operand| match body[operand.user].opcode {
            Opcode::Load => true,
            Opcode::Store => operand.index == 1,
            Opcode::Call | Opcode::Invoke => body.call(operand.user).is_some_and(|call| {
                operand.index >= call.args.len()
                    || call.has_param_attribute(self.cx, operand.index, AttrKind::SwiftError)
            }),
            _ => false,
        });
        ensure!(is_allowed, "a `swifterror` slot can only be loaded, stored to, or passed as `swifterror`");
        Ok(())
    }

    fn check_switch(&self, value: Value, cases: &[Value]) -> Check<Type> {
        let ty = self.type_of(value);
        ensure!(ty.is_integer(), "`switch` must choose by an integer");
        let mut seen = SmallVec::<[u32; 32]>::new();
        for case in cases.chunks(2) {
            let is_number = self.type_of(case[0]) == ty && self.cx.as_int(case[0]).is_some();
            ensure!(
                is_number && case.len() == 2 && are_labels(&case[1..]),
                "a case must be an integer of the switch's type"
            );
            seen.push(case[0].to_bits());
        }
        seen.sort_unstable();
        ensure!(seen.windows(2).all(|pair| pair[0] != pair[1]), "`switch` has two cases for one value");
        Ok(Type::VOID)
    }

    fn lane_at(&self, vector: Value, index: Value) -> Check<Type> {
        ensure!(self.type_of(index).is_integer(), "the index of a lane must be an integer");
        Ok(self.cx.as_vector(self.type_of(vector)).ok_or("only a vector has lanes")?.element)
    }

    fn member_at(&self, aggregate: Value, indices: &[Value]) -> Check<Type> {
        let numbers = indices.iter().map(|&index| self.cx.as_u64(index).unwrap_or(u64::MAX));
        let member = self.cx.member_type(self.type_of(aggregate), numbers).filter(|_| !indices.is_empty());
        Ok(member.ok_or("the indices select no member of the aggregate")?)
    }

    fn check_shuffle(&self, left: Value, right: Value, mask: Value) -> Check<Type> {
        let (cx, mask_type) = (self.cx, self.type_of(mask));
        let input = cx.as_vector(self.type_of(left)).filter(|_| self.type_of(left) == self.type_of(right));
        let input = input.ok_or("`shufflevector` must shuffle two vectors of one type")?;
        let has_shape =
            cx.as_vector(mask_type).is_some_and(|it| it.element == Type::I32 && it.scalable == input.scalable);
        let is_lane =
            |lane| cx.is_undef_or_poison(lane) || cx.as_u64(lane).is_some_and(|at| at < 2 * u64::from(input.length));
        let selects = mask.as_constant().is_some_and(|mask| match cx.constant(mask) {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
            ConstantKind::Splat(lane) => !input.scalable && is_lane(lane),
            ConstantKind::Aggregate(lanes) => lanes.iter().copied().all(is_lane),
            _ => false,
        });
        ensure!(has_shape && selects, "the mask of `shufflevector` must be a constant vector of `i32` lane numbers");
        Ok(cx.with_scalar_type(mask_type, input.element))
    }
}
