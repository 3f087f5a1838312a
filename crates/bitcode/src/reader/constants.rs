//! A block of constants.
//!
//! A constant may refer to later ones. So one with operands is first noted as a [`Recipe`], and made when the block
//! ends.

use std::sync::PoisonError;

use lapidary_ir::{
    ApFloat, ApInt, Constant, ConstantExpr, Context, Detail, Flags, FloatFormat, FloatPredicate, InlineAsm,
    IntPredicate, Label, Opcode, Operation, Type, upgrade,
};
use smallvec::SmallVec;

use super::values::{Scope, Shape, ValueTable, is_obsolete, obsolete_mark};
use super::{Tables, nth, types};
use crate::bitstream::{Entry, Fields, Record, Span, decode_signed};
use crate::codes::constant::*;
use crate::error::{Fault, OrFault, Result, ensure, fail};
use crate::limits;
use crate::vocabulary::{CASTS, FIRST_INT_PREDICATE, FLOAT_BINARIES, INT_BINARIES, decode_flags};

const WRONG_TYPE: &str = "a constant does not suit its type";

#[derive(Clone, Copy)]
pub(super) enum Form {
    Aggregate,
    /// With its `inrange`.
    Expr(Operation, Option<(i64, i64)>),
    BlockAddress(Label),
    DsoLocalEquivalent,
    NoCfi,
    PtrAuth,
}

/// A constant whose operands are still numbers.
#[derive(Clone)]
pub(super) struct Recipe {
    pub ty: Type,
    pub form: Form,
    pub operands: SmallVec<[u64; 4]>,
    location: u64,
}

pub(super) fn binary_opcode(cx: &Context, ty: Type, code: u64) -> Result<Opcode> {
    if cx.scalar_type(ty).is_float() { FLOAT_BINARIES.decode(code) } else { INT_BINARIES.decode(code) }
}

#[inline]
pub(super) fn comparison(code: u64) -> Result<(Opcode, Detail)> {
    match code.checked_sub(FIRST_INT_PREDICATE) {
        Some(index) => nth(IntPredicate::ALL, index).map(|predicate| (Opcode::ICmp, Detail::ICmp(predicate))),
        None => nth(FloatPredicate::ALL, code).map(|predicate| (Opcode::FCmp, Detail::FCmp(predicate))),
    }
    .or_fault("unknown comparison predicate")
}

/// An integer of type `ty` from words that each have their sign in the lowest bit.
pub(super) fn wide_integer(tables: &Tables, ty: Type, words: Fields) -> Result<ApInt> {
    let width = ty.int_width().or_fault(WRONG_TYPE)?;
    tables.spend((width / 8).into())?;
    let words: SmallVec<[u64; 2]> = words.0.iter().map(|&word| decode_signed(word) as u64).collect();
    Ok(ApInt::from_words(width, &words))
}

/// The two bounds of a range of the integer type `ty`.
pub(super) fn read_range(tables: &Tables, ty: Type, fields: &mut Fields) -> Result<(ApInt, ApInt)> {
    let counts = if ty.int_width() > Some(64) { fields.next()? } else { 1 << 32 | 1 };
    let mut bound = |count| wide_integer(tables, ty, fields.take(count)?);
    Ok((bound(counts & u64::from(u32::MAX))?, bound(counts >> 32)?))
}

/// Adds the constants of the block at `span` to `own`.
pub(super) fn read(cx: &Context, tables: &Tables, span: Span, outer: &ValueTable, own: &mut ValueTable) -> Result {
    let first = Scope { outer, own }.len();
    let mut reader = ConstantReader { cx, tables, outer, own, ty: Type::I32, first, recipes: Vec::new() };
    let (mut block, mut record) = (tables.stream.open(span), Record::default());
    loop {
        match block.next(&mut record)? {
            Entry::Record => reader.record(&record, block.location()).map_err(|fault| fault.at(block.location()))?,
            Entry::Block(_) => {}
            Entry::End => return reader.finish(),
        }
    }
}

struct ConstantReader<'a> {
    cx: &'a Context,
    tables: &'a Tables<'a>,
    outer: &'a ValueTable,
    own: &'a mut ValueTable,
    /// The type of the constants that follow.
    ty: Type,
    /// The number of the block's first constant.
    first: u64,
    /// For each constant of the block, its recipe until it is made.
    recipes: Vec<Option<Box<Recipe>>>,
}

impl ConstantReader<'_> {
    fn record(&mut self, record: &Record, location: u64) -> Result {
        let (ty, mut fields) = (self.ty, record.fields());
        if record.code == SET_TYPE {
            self.ty = self.tables.ty(fields.next()?)?;
            return ensure(types::is_data(self.ty), "no constant can have this type");
        }
        if let Some(constant) = self.leaf(record.code, fields)? {
            ensure(self.cx.type_of(constant) == ty, WRONG_TYPE)?;
            self.own.push(constant.into(), ty);
            self.recipes.push(None);
        } else {
            let (form, operands) = self.compound(record.code, fields)?;
            self.own.push(obsolete_mark(), ty);
            self.recipes.push(Some(Box::new(Recipe { ty, form, operands, location })));
        }
        Ok(())
    }

    /// The constant, if `code` is of one without operands.
    fn leaf(&self, code: u32, mut fields: Fields) -> Result<Option<Constant>> {
        let (cx, ty, lane) = (self.cx, self.ty, self.cx.scalar_type(self.ty));
        let width = || {
            let width = lane.int_width().or_fault(WRONG_TYPE)?;
            if width > 128 { self.tables.spend((width / 8).into()).map(|()| width) } else { Ok(width) }
        };
        Ok(Some(match code {
            ZERO if lane.is_integer() => width().map(|_| cx.zero(ty))?,
            ZERO => cx.zero(ty),
            UNDEF => cx.undef(ty),
            POISON => cx.poison(ty),
            INTEGER => cx.splat(ty, cx.ap_int(ApInt::from_i64(width()?, decode_signed(fields.next()?)))),
            WIDE_INTEGER => cx.splat(ty, cx.ap_int(wide_integer(self.tables, lane, fields)?)),
            FLOAT => {
                let format = lane.float_format().or_fault(WRONG_TYPE)?;
                let (first, second) = (u128::from(fields.next()?), u128::from(fields.or_zero()));
                let bits =
                    if format == FloatFormat::X87 { first << 16 | second & 0xffff } else { second << 64 | first };
                cx.splat(ty, cx.float(ApFloat::from_bits(format, bits)))
            }
            STRING | C_STRING => {
                let mut bytes = fields.bytes();
                bytes.extend((code == C_STRING).then_some(0));
                cx.byte_array(&bytes)
            }
            DATA => self.data(fields.0)?,
            INLINE_ASM => {
                let (function_type, flags) = (self.tables.ty(fields.next()?)?, fields.next()?);
                ensure(function_type.is_function(), "inline assembly has no function type")?;
                let mut string =
                    || fields.next().and_then(|size| fields.take(size)).map(|text| cx.symbol(text.bytes()));
                let (text, constraints) = (string()?, string()?);
                let [side_effects, align_stack, intel_dialect, unwinds] = [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
                cx.inline_asm(InlineAsm {
                    function_type,
                    text,
                    constraints,
                    side_effects,
                    align_stack,
                    intel_dialect,
                    unwinds,
                })
            }
            _ => return Ok(None),
        }))
    }

    /// An array or vector of plain numbers.
    fn data(&self, elements: &[u64]) -> Result<Constant> {
        let (cx, ty) = (self.cx, self.ty);
        ensure(!ty.is_struct() && cx.element_count(ty) == Some(elements.len() as u64), WRONG_TYPE)?;
        let lane = cx.element_type(ty, 0).or_fault(WRONG_TYPE)?;
        let elements: Vec<Constant> = match (lane.int_width(), lane.float_format()) {
            (Some(width @ ..=64), _) => elements.iter().map(|&bits| cx.ap_int(ApInt::new(width, bits))).collect(),
            (_, Some(format)) => {
                elements.iter().map(|&bits| cx.float(ApFloat::from_bits(format, bits.into()))).collect()
            }
            _ => return fail(WRONG_TYPE),
        };
        Ok(cx.aggregate(ty, &elements))
    }

    fn compound(&self, code: u32, mut fields: Fields) -> Result<(Form, SmallVec<[u64; 4]>)> {
        let ty = self.ty;
        let plain = |opcode| Form::Expr(Operation::new(opcode, ty), None);
        // Some records state the types of their operands, which the operands know themselves.
        let (form, positions): (Form, &[usize]) = match (code, fields.0) {
            (AGGREGATE, ids) => return Ok((Form::Aggregate, ids.into())),
            (GEP | IN_RANGE_GEP | OLD_GEP | OLD_INBOUNDS_GEP | OLD_IN_RANGE_GEP, _) => {
                let form = self.gep(code, &mut fields)?;
                ensure(fields.0.len().is_multiple_of(2), "a `getelementptr` has an operand without a type")?;
                return Ok((form, fields.0.iter().skip(1).step_by(2).copied().collect()));
            }
            (BINARY, &[operator, _, _, ref flags @ ..]) => {
                let opcode = binary_opcode(self.cx, ty, operator)?;
                let flags = decode_flags(opcode, Fields(flags).or_zero());
                (Form::Expr(Operation::new(opcode, ty).with_flags(flags), None), &[1, 2])
            }
            (CAST, &[operator, _, _]) => (plain(CASTS.decode(operator)?), &[2]),
            (OLD_UNARY, [0, _, ..]) => (plain(Opcode::FNeg), &[1]),
            (OLD_SELECT, [_, _, _]) => (plain(Opcode::Select), &[0, 1, 2]),
            (EXTRACT_ELEMENT, [_, _, _, _]) => (plain(Opcode::ExtractElement), &[1, 3]),
            (INSERT_ELEMENT, [_, _, _, _]) => (plain(Opcode::InsertElement), &[0, 1, 3]),
            (SHUFFLE, [_, _, _]) => (plain(Opcode::ShuffleVector), &[0, 1, 2]),
            (RESIZING_SHUFFLE, [_, _, _, _]) => (plain(Opcode::ShuffleVector), &[1, 2, 3]),
            (OLD_COMPARE, &[_, _, _, predicate]) => {
                let (opcode, detail) = comparison(predicate)?;
                (Form::Expr(Operation::new(opcode, ty).with_detail(detail), None), &[1, 2])
            }
            (BLOCK_ADDRESS, &[_, _, block]) => {
                (Form::BlockAddress(Label(u32::try_from(block).unwrap_or(u32::MAX))), &[1])
            }
            (DSO_LOCAL_EQUIVALENT, [_, _]) => (Form::DsoLocalEquivalent, &[1]),
            (NO_CFI, [_, _]) => (Form::NoCfi, &[1]),
            (OLD_PTR_AUTH, [_, _, _, _]) => (Form::PtrAuth, &[0, 1, 2, 3]),
            (PTR_AUTH, [_, _, _, _, _]) => (Form::PtrAuth, &[0, 1, 2, 3, 4]),
            _ => return fail(format!("unknown or malformed constant record {code}")),
        };
        Ok((form, positions.iter().map(|&position| fields.0[position]).collect()))
    }

    /// Reads what comes before the operands. As in LLVM 22, an old `inrange`, which marked an index, is dropped.
    fn gep(&self, code: u32, fields: &mut Fields) -> Result<Form> {
        let source = self.tables.ty(fields.next()?)?;
        let flags = match code {
            OLD_GEP => Flags::empty(),
            OLD_INBOUNDS_GEP => Flags::INBOUNDS,
            OLD_IN_RANGE_GEP => decode_flags(Opcode::Gep, fields.next()? & 1),
            _ => decode_flags(Opcode::Gep, fields.next()?),
        };
        let mut in_range = None;
        if code == IN_RANGE_GEP {
            let (start, end) = read_range(self.tables, types::integer(fields.next()?)?, fields)?;
            in_range = Some(start.to_i64().zip(end.to_i64()).or_fault("an `inrange` is too large")?);
        }
        Ok(Form::Expr(
            Operation::new(Opcode::Gep, self.ty).with_flags(flags).with_detail(Detail::Gep(source)),
            in_range,
        ))
    }

    fn scope(&self) -> Scope<'_> {
        Scope { outer: self.outer, own: self.own }
    }

    fn take_recipe(&mut self, id: u64) -> Option<Box<Recipe>> {
        self.recipes.get_mut(usize::try_from(id.checked_sub(self.first)?).ok()?)?.take()
    }

    /// Makes each constant after its operands.
    fn finish(mut self) -> Result {
        let mut stack = Vec::new();
        for root in self.first..self.scope().len() {
            stack.extend(self.take_recipe(root).map(|recipe| (root, recipe, 0)));
            while let Some((id, recipe, done)) = stack.last_mut() {
                if let Some(&operand) = recipe.operands.get(*done) {
                    *done += 1;
                    stack.extend(self.take_recipe(operand).map(|recipe| (operand, recipe, 0)));
                } else {
                    self.define(*id, recipe).map_err(|fault| fault.at(recipe.location))?;
                    stack.pop();
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, id: u64, recipe: &Recipe) -> Result {
        let (scope, mut shape) = (self.scope(), Shape::default());
        let (mut constants, mut types) = (SmallVec::<[Constant; 8]>::new(), SmallVec::<[Type; 8]>::new());
        for &operand in &recipe.operands {
            let (value, ty) = scope.get(operand).or_fault("a constant is not defined")?;
            if is_obsolete(value) {
                scope.obsolete(operand).or_fault("a constant contains itself")?;
            } else {
                constants.push(scope.constant(operand)?);
            }
            types.push(ty);
            shape.include(scope.shape(operand));
        }
        shape.check(limits::CONSTANT_SIZE)?;
        let is_current = constants.len() == types.len() && self.is_current(recipe.form);
        self.check_types(recipe, &types)?;
        if is_current {
            let constant = self.make(recipe, &constants, &types)?;
            ensure(self.cx.type_of(constant) == recipe.ty, WRONG_TYPE)?;
            self.own.entries[id as usize - self.outer.entries.len()].0 = constant.into();
        } else {
            ensure(matches!(recipe.form, Form::Aggregate | Form::Expr(..)), "expected a constant")?;
            self.own.obsolete.insert(id, recipe.clone());
        }
        self.own.shapes.insert(id, shape);
        Ok(())
    }

    /// Whether LLVM 22 still has constants of this form.
    fn is_current(&self, form: Form) -> bool {
        use Opcode::*;
        let Form::Expr(operation, _) = form else { return true };
        match operation.opcode {
            Add | Sub | Xor | ExtractElement | InsertElement | ShuffleVector => true,
            Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast => true,
            _ => operation.source_type().is_some_and(|source| !self.cx.is_scalable(source)),
        }
    }

    /// Folding relies on types, and would hide a mismatch from the verifier.
    fn check_types(&self, recipe: &Recipe, types: &[Type]) -> Result {
        let (cx, ty) = (self.cx, recipe.ty);
        let lane = |vector: Type| cx.as_vector(vector).map(|vector| vector.element);
        let suits = match (recipe.form, types) {
            (Form::Aggregate, _) => {
                cx.element_count(ty) == Some(types.len() as u64)
                    && types.iter().zip(0..).all(|(&element, index)| cx.element_type(ty, index) == Some(element))
            }
            (Form::Expr(operation, _), _) => match (operation.opcode, types) {
                (opcode, &[from]) if opcode.is_cast() => cx.is_valid_cast(opcode, from, ty),
                (opcode, _) if opcode.is_int_binary() => types == [ty, ty] && cx.scalar_type(ty).is_integer(),
                (Opcode::ExtractElement, &[vector, index]) => lane(vector) == Some(ty) && index.is_integer(),
                (Opcode::InsertElement, &[vector, new, index]) => {
                    vector == ty && lane(ty) == Some(new) && index.is_integer()
                }
                (Opcode::ShuffleVector, &[left, right, mask]) => {
                    let result = lane(left).map(|lane| cx.with_scalar_type(mask, lane));
                    left == right && lane(mask) == Some(Type::I32) && result == Some(ty)
                }
                _ => !types.is_empty(),
            },
            _ => ty.is_pointer() && types.first() == Some(&ty),
        };
        ensure(suits, WRONG_TYPE)
    }

    fn make(&self, recipe: &Recipe, operands: &[Constant], types: &[Type]) -> Result<Constant> {
        let (cx, ty) = (self.cx, recipe.ty);
        let global = || operands[0].as_global().or_fault("expected a global");
        Ok(match recipe.form {
            Form::Aggregate => cx.aggregate(ty, operands),
            Form::Expr(Operation { opcode, flags, detail, .. }, in_range) => {
                let source_type = if let Detail::Gep(source) = detail { Some(source) } else { None };
                if let Some(source) = source_type {
                    let indices = operands.iter().map(|index| index.value()).zip(types.iter().copied()).skip(1);
                    ensure(cx.gep_type(source, types[0], indices).map_err(Fault::new)? == ty, WRONG_TYPE)?;
                }
                let expr = ConstantExpr { opcode, flags, operands: operands.into(), source_type, in_range };
                upgrade::constant_expression(cx, ty, expr)
            }
            Form::BlockAddress(label) => {
                let taken = (global()?, label, recipe.location);
                self.tables.taken_blocks.lock().unwrap_or_else(PoisonError::into_inner).push(taken);
                cx.block_address(ty, taken.0, label)
            }
            Form::DsoLocalEquivalent => cx.dso_local_equivalent(ty, global()?),
            Form::NoCfi => cx.no_cfi(ty, global()?),
            Form::PtrAuth => cx.ptr_auth(ty, std::array::from_fn(|at| *operands.get(at).unwrap_or(&Constant::NULL))),
        })
    }
}
