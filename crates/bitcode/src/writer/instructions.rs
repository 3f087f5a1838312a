//! The records of instructions.

use lapidary_ir::{Access, Call, Detail, InstId, Opcode, Operation, TailKind, Type, Value};

use super::function::FunctionWriter;
use super::survey::value_operands;
use crate::bitstream::encode_signed;
use crate::codes::inst::*;
use crate::codes::{alloca, call};
use crate::vocabulary::{CASTS, FIRST_INT_PREDICATE, ORDERINGS, RMW_OPS, encode_align, encode_binary, encode_flags};

/// The number of the scope that is the whole system.
const SYSTEM_SCOPE: u64 = 1;

/// Each of these appends to the record, and returns the writer for chaining.
impl FunctionWriter<'_> {
    #[inline(always)]
    fn field(&mut self, field: impl Into<u64>) -> &mut Self {
        self.scratch.fields.push(field.into());
        self
    }

    #[inline(always)]
    fn unless_zero(&mut self, field: u64) -> &mut Self {
        if field == 0 { self } else { self.field(field) }
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) -> &mut Self {
        self.field(self.numbering.ty(ty))
    }

    fn type_of(&mut self, value: Value) -> &mut Self {
        self.ty(self.body.type_of(self.numbering.cx, value))
    }

    /// The number of a value, or of a block.
    #[inline(always)]
    fn absolute(&mut self, value: Value) -> &mut Self {
        self.field(self.number(value))
    }

    /// How far back a value is, modulo 2<sup>32</sup>.
    #[inline(always)]
    fn value(&mut self, value: Value) -> &mut Self {
        self.field(self.next.wrapping_sub(self.number(value)) as u32)
    }

    /// A value, and its type if it is yet to come.
    #[inline(always)]
    fn typed(&mut self, value: Value) -> &mut Self {
        let number = self.number(value);
        self.field(self.next.wrapping_sub(number) as u32);
        if number < self.next { self } else { self.type_of(value) }
    }

    #[inline(always)]
    fn each(&mut self, values: &[Value], append: impl Fn(&mut Self, Value) -> &mut Self) -> &mut Self {
        values.iter().fold(self, |writer, &value| append(writer, value))
    }

    fn count(&mut self, values: &[Value]) -> &mut Self {
        self.field(values.len() as u64)
    }

    fn atomic(&mut self, access: Access) -> &mut Self {
        let scope = access.scope.map_or(SYSTEM_SCOPE, |scope| self.numbering.sync_scopes.number(scope));
        self.field(ORDERINGS.encode(access.ordering)).field(scope)
    }

    /// Ends the record of a load or a store, with the second code if it is atomic.
    #[inline(always)]
    fn finish_access(&mut self, access: Access, codes: [u32; 2]) {
        self.field(encode_align(access.align)).field(access.volatile);
        if access.ordering.is_some() { self.atomic(access).finish(codes[1]) } else { self.finish(codes[0]) }
    }

    /// Writes the record of `inst`. A malformed one is written as `unreachable`.
    pub(super) fn instruction(&mut self, inst: InstId) {
        use Opcode::*;
        let (body, cx) = (self.body, self.numbering.cx);
        let (Operation { opcode, flags, ty, detail }, operands) = (*body[inst], body.operands(inst));
        let flags = encode_flags(opcode, flags);
        match (opcode, detail, operands) {
            (Load, Detail::Access(access), &[address]) => {
                self.typed(address).ty(ty).finish_access(access, [LOAD, ATOMIC_LOAD]);
            }
            (Store, Detail::Access(access), &[value, address]) => {
                self.typed(address).typed(value).finish_access(access, [STORE, ATOMIC_STORE]);
            }
            (Gep, Detail::Gep(source), _) => self.field(flags).ty(source).each(operands, Self::typed).finish(GEP),
            (Br, _, &[destination]) => self.absolute(destination).finish(BR),
            (CondBr, _, &[condition, then, other]) => self.absolute(then).absolute(other).value(condition).finish(BR),
            (ICmp, Detail::ICmp(predicate), &[left, right]) => {
                let predicate = FIRST_INT_PREDICATE + predicate as u64;
                self.typed(left).value(right).field(predicate).unless_zero(flags).finish(COMPARE);
            }
            (FCmp, Detail::FCmp(predicate), &[left, right]) => {
                self.typed(left).value(right).field(predicate as u8).unless_zero(flags).finish(COMPARE);
            }
            (Call | Invoke | CallBr, ..) if let Some(call) = body.call(inst) => self.call(opcode, flags, &call),
            (Phi, ..) => {
                self.ty(ty);
                for &[value, block] in operands.as_chunks().0 {
                    self.field(encode_signed(self.next as i64 - self.number(value) as i64)).absolute(block);
                }
                self.unless_zero(flags).finish(PHI);
            }
            (Select, _, &[condition, then, other]) => {
                self.typed(then).value(other).typed(condition).unless_zero(flags).finish(SELECT);
            }
            (Ret, ..) => self.each(operands, Self::typed).finish(RET),
            (Switch, _, &[value, ref rest @ ..]) => {
                self.type_of(value).value(value).each(rest, Self::absolute).finish(SWITCH);
            }
            (IndirectBr, _, &[address, ref blocks @ ..]) => {
                self.type_of(address).value(address).each(blocks, Self::absolute).finish(INDIRECT_BR);
            }
            (Alloca, Detail::Alloca(it), &[count]) => {
                let (align, space) = (encode_align(it.align), ty.address_space().unwrap_or(0));
                let marks =
                    u64::from(it.inalloca) * alloca::IN_ALLOCA + u64::from(it.swift_error) * alloca::SWIFT_ERROR;
                self.ty(it.ty)
                    .type_of(count)
                    .absolute(count)
                    .field(align & 31 | align >> 5 << 8 | marks | alloca::HAS_TYPE);
                if space != cx.data_layout().alloca_address_space() {
                    self.field(space);
                }
                self.finish(ALLOCA);
            }
            (Fence, Detail::Access(access), _) => self.atomic(access).finish(FENCE),
            (AtomicRmw, Detail::AtomicRmw(operator, access), _) => {
                self.each(operands, Self::typed).field(RMW_OPS.encode(operator)).field(access.volatile);
                self.atomic(access).field(encode_align(access.align)).finish(ATOMIC_RMW);
            }
            (CmpXchg, Detail::CmpXchg { access, failure, weak }, &[address, expected, new]) => {
                self.typed(address).typed(expected).value(new).field(access.volatile).atomic(access);
                self.field(ORDERINGS.encode(failure)).field(weak).field(encode_align(access.align)).finish(CMPXCHG);
            }
            (FNeg, _, &[value]) => self.typed(value).field(0u8).unless_zero(flags).finish(UNARY),
            (Freeze, _, &[value]) => self.typed(value).finish(FREEZE),
            (VaArg, _, &[list]) => self.type_of(list).value(list).ty(ty).finish(VA_ARG),
            (ExtractElement, ..) => self.each(operands, Self::typed).finish(EXTRACT_ELEMENT),
            (InsertElement, _, &[vector, lane, index]) => {
                self.typed(vector).value(lane).typed(index).finish(INSERT_ELEMENT)
            }
            (ShuffleVector, _, &[left, right, mask]) => self.typed(left).value(right).typed(mask).finish(SHUFFLE),
            (ExtractValue | InsertValue, ..) => {
                let values = value_operands(body, inst);
                self.each(values, Self::typed);
                self.each(&operands[values.len()..], |writer, index| writer.field(cx.as_u64(index).unwrap_or(0)));
                self.finish(if opcode == ExtractValue { EXTRACT_VALUE } else { INSERT_VALUE });
            }
            (Resume, _, &[value]) => self.typed(value).finish(RESUME),
            (LandingPad, Detail::LandingPad { cleanup }, _) => {
                self.ty(ty).field(cleanup).count(operands);
                self.each(operands, |writer, clause| writer.field(body.type_of(cx, clause).is_array()).typed(clause));
                self.finish(LANDING_PAD);
            }
            (CleanupRet | CatchRet, _, &[pad, ref blocks @ ..]) => {
                self.value(pad).each(blocks, Self::absolute).finish(if opcode == CatchRet {
                    CATCH_RET
                } else {
                    CLEANUP_RET
                });
            }
            (CleanupPad | CatchPad, _, &[parent, ref args @ ..]) => {
                let code = if opcode == CatchPad { CATCH_PAD } else { CLEANUP_PAD };
                self.value(parent).count(args).each(args, Self::typed).finish(code);
            }
            (CatchSwitch, Detail::CatchSwitch { has_unwind }, &[parent, ref blocks @ ..]) => {
                let (unwind, handlers) = blocks.split_at(blocks.len().min(has_unwind.into()));
                self.value(parent).count(handlers).each(handlers, Self::absolute).each(unwind, Self::absolute);
                self.finish(CATCH_SWITCH);
            }
            (_, _, &[left, right]) if opcode.is_binary() => {
                self.typed(left).value(right).field(encode_binary(opcode)).unless_zero(flags).finish(BINARY);
            }
            (_, _, &[value]) if opcode.is_cast() => {
                self.typed(value).ty(ty).field(CASTS.encode(opcode)).unless_zero(flags).finish(CAST);
            }
            _ => self.finish(UNREACHABLE),
        }
    }

    fn call(&mut self, opcode: Opcode, flags: u64, call: &Call) {
        let (numbering, info) = (self.numbering, call.info);
        for bundle in call.bundles() {
            self.field(numbering.bundle_tags.number(bundle.tag));
            self.each(bundle.inputs, |writer, input| match input.is_local() || input.is_constant() {
                true => writer.typed(input),
                false => writer.field(call::METADATA_INPUT).value(input),
            });
            self.finish(BUNDLE);
        }
        let convention = u64::from(info.convention.0) & call::MAX_CONVENTION;
        self.field(numbering.attributes(info.attributes));
        let code = match (opcode, call.destinations) {
            (Opcode::Invoke, blocks) => {
                self.field(convention | call::INVOKE_HAS_TYPE).each(blocks, Self::absolute);
                INVOKE
            }
            (_, &[default, ref indirect @ ..]) => {
                self.field(convention << 1 | call::HAS_TYPE)
                    .absolute(default)
                    .count(indirect)
                    .each(indirect, Self::absolute);
                CALL_BR
            }
            _ => {
                let tail = match info.tail {
                    None => 0,
                    Some(TailKind::Tail) => call::TAIL,
                    Some(TailKind::MustTail) => call::TAIL | call::MUST_TAIL,
                    Some(TailKind::NoTail) => call::NO_TAIL,
                };
                let has_flags = u64::from(flags != 0) * call::HAS_FLAGS;
                self.field(convention << 1 | call::HAS_TYPE | tail | has_flags).unless_zero(flags);
                CALL
            }
        };
        let fixed = numbering.cx.as_function(info.function_type).map_or(0, |signature| signature.params.len());
        let (fixed, variadic) = call.args.split_at(fixed.min(call.args.len()));
        self.ty(info.function_type).typed(call.callee);
        self.each(fixed, |writer, arg| if arg.as_block().is_some() { writer.absolute(arg) } else { writer.value(arg) });
        self.each(variadic, Self::typed).finish(code);
    }
}
