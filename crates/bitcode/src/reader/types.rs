//! The type table.

use lapidary_ir::{Context, Symbol, TargetType, Type, VectorType};
use rustc_hash::FxHashSet;

use super::nth;
use super::values::Shape;
use crate::bitstream::{Fields, Record, Span, Stream};
use crate::codes::types::*;
use crate::error::{OrFault, Result, ensure};
use crate::limits;
use crate::vocabulary::PLAIN_TYPES;

struct TypeReader<'a> {
    cx: &'a Context,
    types: Vec<Type>,
    shapes: Vec<Shape>,
    /// The shape of the type that is being read.
    shape: Shape,
    /// The name for the next struct or target type.
    name: Option<Symbol>,
    struct_names: FxHashSet<Symbol>,
}

pub(super) fn read(cx: &Context, stream: &Stream, span: Span) -> Result<Vec<Type>> {
    let (types, shapes, shape, name, struct_names) = Default::default();
    let mut reader = TypeReader { cx, types, shapes, shape, name, struct_names };
    stream.each_record(span, |record| reader.record(record))?;
    Ok(reader.types)
}

pub(super) fn pointer(address_space: u64) -> Result<Type> {
    ensure(address_space <= Type::MAX_ADDRESS_SPACE.into(), "an address space is too high")?;
    Ok(Type::pointer(address_space as u32))
}

pub(super) fn integer(width: u64) -> Result<Type> {
    ensure((1..=Type::MAX_INT_WIDTH.into()).contains(&width), "an integer type has an invalid width")?;
    Ok(Type::int(width as u32))
}

/// Whether a constant or an element of an aggregate can have this type, tokens aside.
pub(super) fn is_data(ty: Type) -> bool {
    !ty.is_function() && ![Type::VOID, Type::LABEL, Type::METADATA].contains(&ty)
}

fn is_element(ty: Type) -> bool {
    is_data(ty) && ty != Type::TOKEN
}

impl TypeReader<'_> {
    fn record(&mut self, record: &Record) -> Result {
        match record.code {
            COUNT => {}
            NAME => self.name = Some(self.cx.symbol(record.fields().bytes())),
            code => {
                self.shape = Shape::default();
                let ty = self.definition(code, record.fields())?;
                let shape = if ty.is_named_struct() { Shape::default() } else { self.shape };
                shape.check(limits::TYPE_SIZE)?;
                self.types.push(ty);
                self.shapes.push(shape);
            }
        }
        Ok(())
    }

    /// Without typed pointers no type can contain itself, so the parts of a type always come before it.
    fn part(&mut self, id: u64, is_valid: impl Fn(Type) -> bool) -> Result<Type> {
        let ty = nth(&self.types, id).or_fault("a type is used before it is defined")?;
        ensure(is_valid(ty), "a type cannot be part of this kind of type")?;
        self.shape.include(self.shapes[id as usize]);
        Ok(ty)
    }

    fn parts(&mut self, ids: Fields, is_valid: impl Fn(Type) -> bool) -> Result<Vec<Type>> {
        ids.0.iter().map(|&id| self.part(id, &is_valid)).collect()
    }

    fn named_struct(&mut self) -> Result<Type> {
        let name = self.name.take().filter(|&name| !self.cx.bytes(name).is_empty());
        ensure(name.is_none_or(|name| self.struct_names.insert(name)), "two structs have the same name")?;
        Ok(self.cx.create_named_struct(name))
    }

    fn definition(&mut self, code: u32, mut fields: Fields) -> Result<Type> {
        let cx = self.cx;
        Ok(match code {
            INTEGER => integer(fields.next()?)?,
            POINTER => pointer(fields.next()?)?,
            TYPED_POINTER => pointer(fields.0.get(1).copied().unwrap_or(0))?,
            X86_MMX => cx.vector_type(Type::I64, 1),
            OPAQUE => self.named_struct()?,
            ARRAY => {
                let length = fields.next()?;
                cx.array_type(self.part(fields.next()?, |ty| is_element(ty) && ty != Type::X86_AMX)?, length)
            }
            VECTOR => {
                let length = u32::try_from(fields.next()?).ok().filter(|&length| length > 0);
                let length = length.or_fault("a vector type has an invalid length")?;
                let is_lane = |ty: Type| ty.is_integer() || ty.is_float() || ty.is_pointer() || ty.is_target();
                let element = self.part(fields.next()?, is_lane)?;
                cx.intern_vector_type(VectorType { element, length, scalable: fields.or_zero() != 0 })
            }
            LITERAL_STRUCT => {
                let packed = fields.next()? != 0;
                cx.struct_type(&self.parts(fields, is_element)?, packed)
            }
            NAMED_STRUCT => {
                let (ty, packed) = (self.named_struct()?, fields.next()? != 0);
                cx.define_struct(ty, &self.parts(fields, is_element)?, packed);
                ty
            }
            FUNCTION => {
                let variadic = fields.next()? != 0;
                let result = self.part(fields.next()?, |ty| is_data(ty) || ty.is_void())?;
                cx.function_type(result, &self.parts(fields, |ty| !ty.is_void() && !ty.is_function())?, variadic)
            }
            TARGET => {
                let count = fields.next()?;
                let types = self.parts(fields.take(count)?, |_| true)?.into();
                let ints = fields.0.iter().map(|&int| u32::try_from(int).ok()).collect::<Option<_>>();
                let ints = ints.or_fault("a parameter of a target type is too large")?;
                cx.target_type(TargetType { name: self.name.take().unwrap_or_else(|| cx.symbol("")), types, ints })
            }
            _ => PLAIN_TYPES.decode(code.into())?,
        })
    }
}
