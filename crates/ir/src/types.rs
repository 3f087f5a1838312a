//! Types. Equal types have equal handles, and scalar types need no [`Context`].

use std::fmt;
use std::num::NonZeroU32;
use std::sync::OnceLock;

use crate::data_layout::StructLayout;
use crate::intern::{Interner, SharedVec};
use crate::value::{PAYLOAD_BITS, PAYLOAD_MASK};
use crate::{Context, FloatFormat, Symbol};

/// A type. Look inside with [`Context::kind_of`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(NonZeroU32);

const SIMPLE: u32 = 1;
const INT: u32 = 2;
const FLOAT: u32 = 3;
const POINTER: u32 = 4;
const VECTOR: u32 = 5;
const ARRAY: u32 = 6;
const LITERAL_STRUCT: u32 = 7;
const NAMED_STRUCT: u32 = 8;
const FUNCTION: u32 = 9;
const TARGET: u32 = 10;

const FLOAT_FORMATS: [FloatFormat; 7] = {
    use FloatFormat::*;
    [Half, BFloat, Single, Double, X87, Quad, PpcDouble]
};

impl Type {
    /// The widest integer type, in bits.
    pub const MAX_INT_WIDTH: u32 = 1 << 23;
    /// The highest address space.
    pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

    /// `void`
    pub const VOID: Self = Self::pack(SIMPLE, 0);
    /// `label`
    pub const LABEL: Self = Self::pack(SIMPLE, 1);
    /// `metadata`
    pub const METADATA: Self = Self::pack(SIMPLE, 2);
    /// `token`
    pub const TOKEN: Self = Self::pack(SIMPLE, 3);
    /// `x86_amx`
    pub const X86_AMX: Self = Self::pack(SIMPLE, 4);
    /// `i1`
    pub const I1: Self = Self::int(1);
    /// `i8`
    pub const I8: Self = Self::int(8);
    /// `i16`
    pub const I16: Self = Self::int(16);
    /// `i32`
    pub const I32: Self = Self::int(32);
    /// `i64`
    pub const I64: Self = Self::int(64);
    /// `i128`
    pub const I128: Self = Self::int(128);
    /// `half`
    pub const HALF: Self = Self::float(FloatFormat::Half);
    /// `float`
    pub const FLOAT: Self = Self::float(FloatFormat::Single);
    /// `double`
    pub const DOUBLE: Self = Self::float(FloatFormat::Double);
    /// `ptr`
    pub const PTR: Self = Self::pointer(0);

    #[inline]
    const fn pack(tag: u32, payload: u32) -> Self {
        Self(NonZeroU32::new(tag << PAYLOAD_BITS | payload).expect("tags are not zero"))
    }

    #[inline]
    const fn tag(self) -> u32 {
        self.0.get() >> PAYLOAD_BITS
    }

    #[inline]
    const fn payload(self) -> u32 {
        self.0.get() & PAYLOAD_MASK
    }

    /// The integer type of `width` bits. Panics unless that is from 1 to [`Type::MAX_INT_WIDTH`].
    #[inline]
    pub const fn int(width: u32) -> Self {
        assert!(width >= 1 && width <= Self::MAX_INT_WIDTH, "integer width out of range");
        Self::pack(INT, width)
    }

    /// The floating-point type of a format.
    pub const fn float(format: FloatFormat) -> Self {
        Self::pack(FLOAT, format as u32)
    }

    /// The pointer type of an address space. Panics past [`Type::MAX_ADDRESS_SPACE`].
    #[inline]
    pub const fn pointer(address_space: u32) -> Self {
        assert!(address_space <= Self::MAX_ADDRESS_SPACE, "address space out of range");
        Self::pack(POINTER, address_space)
    }

    /// The width of a scalar integer type.
    #[inline]
    pub const fn int_width(self) -> Option<u32> {
        if self.is_integer() { Some(self.payload()) } else { None }
    }

    /// The format of a scalar floating-point type.
    #[inline]
    pub const fn float_format(self) -> Option<FloatFormat> {
        if self.is_float() { Some(FLOAT_FORMATS[self.payload() as usize]) } else { None }
    }

    /// The address space of a scalar pointer type.
    #[inline]
    pub const fn address_space(self) -> Option<u32> {
        if self.is_pointer() { Some(self.payload()) } else { None }
    }

    /// Whether this is `void`.
    #[inline]
    pub const fn is_void(self) -> bool {
        self.0.get() == Self::VOID.0.get()
    }

    /// Whether this is a scalar integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.tag() == INT
    }

    /// Whether this is a scalar floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.tag() == FLOAT
    }

    /// Whether this is a scalar pointer.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.tag() == POINTER
    }

    /// Whether this is a vector, fixed or scalable.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.tag() == VECTOR
    }

    /// Whether this is an array.
    #[inline]
    pub const fn is_array(self) -> bool {
        self.tag() == ARRAY
    }

    /// Whether this is a struct, literal or named.
    #[inline]
    pub const fn is_struct(self) -> bool {
        self.tag() == LITERAL_STRUCT || self.is_named_struct()
    }

    /// Whether this is a struct with an identity of its own, such as `%pair` or `%0`.
    #[inline]
    pub const fn is_named_struct(self) -> bool {
        self.tag() == NAMED_STRUCT
    }

    /// Whether this is an array or a struct.
    #[inline]
    pub const fn is_aggregate(self) -> bool {
        self.is_array() || self.is_struct()
    }

    /// Whether this is a function type.
    #[inline]
    pub const fn is_function(self) -> bool {
        self.tag() == FUNCTION
    }

    /// Whether this is a target extension type.
    #[inline]
    pub const fn is_target(self) -> bool {
        self.tag() == TARGET
    }

    /// Whether the type is made of other types or has parameters, and so lives in a [`Context`].
    #[inline]
    pub const fn is_compound(self) -> bool {
        self.tag() >= VECTOR
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let payload = self.payload();
        match self.tag() {
            SIMPLE => f.write_str(["void", "label", "metadata", "token", "x86_amx"][payload as usize]),
            INT => write!(f, "i{payload}"),
            FLOAT => FLOAT_FORMATS[payload as usize].fmt(f),
            POINTER => write!(f, "ptr({payload})"),
            tag => {
                let kinds = ["vector", "array", "struct", "named", "function", "target"];
                write!(f, "{}#{payload}", kinds[(tag - VECTOR) as usize])
            }
        }
    }
}

/// `<4 x i32>` or `<vscale x 4 x i32>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    /// The type of a lane.
    pub element: Type,
    /// The number of lanes, or its minimum if scalable.
    pub length: u32,
    /// Whether the length is multiplied by `vscale`.
    pub scalable: bool,
}

/// `[4 x i32]`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The type of an element.
    pub element: Type,
    /// The number of elements.
    pub length: u64,
}

/// `{ i32, ptr }`, or what a name such as `%pair` stands for.
#[derive(Debug)]
pub struct StructType {
    /// The name, if the struct is named and not merely numbered.
    pub name: Option<Symbol>,
    shape: OnceLock<(Box<[Type]>, bool)>,
    pub(crate) layout: OnceLock<Option<StructLayout>>,
}

impl StructType {
    /// The types of the fields; none if opaque.
    #[inline]
    pub fn fields(&self) -> &[Type] {
        self.shape.get().map_or(&[], |(fields, _)| fields)
    }

    /// Whether the fields are laid out without padding.
    pub fn is_packed(&self) -> bool {
        self.shape.get().is_some_and(|&(_, packed)| packed)
    }

    /// Whether the struct has no body.
    pub fn is_opaque(&self) -> bool {
        self.shape.get().is_none()
    }
}

/// `i32 (ptr, ...)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The type of the result.
    pub result: Type,
    /// The types of the fixed parameters.
    pub params: smallvec::SmallVec<[Type; 4]>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

/// `target("name", i32, 1)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// The target's name for the type.
    pub name: Symbol,
    /// Its type parameters.
    pub types: Box<[Type]>,
    /// Its integer parameters.
    pub ints: Box<[u32]>,
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    /// `void`
    Void,
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_amx`
    X86Amx,
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point number.
    Float(FloatFormat),
    /// A pointer into this address space.
    Pointer(u32),
    /// A vector.
    Vector(VectorType),
    /// An array.
    Array(ArrayType),
    /// A struct, literal or named.
    Struct(&'a StructType),
    /// A function.
    Function(&'a FunctionType),
    /// A target extension type.
    Target(&'a TargetType),
}

#[derive(Default)]
pub(crate) struct TypeTables {
    vectors: Interner<VectorType>,
    arrays: Interner<ArrayType>,
    structs: SharedVec<StructType>,
    literal_structs: crate::intern::SharedIndex,
    functions: Interner<FunctionType>,
    targets: Interner<TargetType>,
}

impl TypeTables {
    pub(crate) fn settle(&mut self) {
        self.vectors.settle();
        self.arrays.settle();
        self.structs.settle();
        self.functions.settle();
        self.targets.settle();
    }

    pub(crate) fn forget_layouts(&mut self) {
        for ty in self.structs.settle() {
            ty.layout.take();
        }
    }
}

/// Making types.
impl Context {
    /// `<length x element>`
    pub fn vector_type(&self, element: Type, length: u32) -> Type {
        self.intern_vector_type(VectorType { element, length, scalable: false })
    }

    /// A vector type, fixed or scalable.
    pub fn intern_vector_type(&self, vector: VectorType) -> Type {
        Type::pack(VECTOR, self.types.vectors.intern(vector))
    }

    /// `element` if `shape` is a scalar; otherwise a vector of as many `element`s as `shape` has lanes.
    #[inline]
    pub fn with_scalar_type(&self, shape: Type, element: Type) -> Type {
        self.as_vector(shape).map_or(element, |vector| self.intern_vector_type(VectorType { element, ..vector }))
    }

    /// `[length x element]`
    pub fn array_type(&self, element: Type, length: u64) -> Type {
        Type::pack(ARRAY, self.types.arrays.intern(ArrayType { element, length }))
    }

    /// A literal struct.
    pub fn struct_type(&self, fields: &[Type], packed: bool) -> Type {
        let structs = &self.types.structs;
        let index = self.types.literal_structs.find_or_insert(
            &(fields, packed),
            |index| structs.get(index).fields() == fields && structs.get(index).is_packed() == packed,
            || structs.push(StructType { name: None, shape: (fields.into(), packed).into(), layout: OnceLock::new() }),
        );
        Type::pack(LITERAL_STRUCT, index)
    }

    /// A new opaque struct that equals no other. The caller keeps names distinct; one without is numbered in text.
    pub fn create_named_struct(&self, name: Option<Symbol>) -> Type {
        let opaque = StructType { name, shape: OnceLock::new(), layout: OnceLock::new() };
        Type::pack(NAMED_STRUCT, self.types.structs.push(opaque))
    }

    /// Gives an opaque struct its body, before anything asks for its size. False if `ty` is no opaque struct.
    pub fn define_struct(&self, ty: Type, fields: &[Type], packed: bool) -> bool {
        self.as_struct(ty).is_some_and(|named| named.shape.set((fields.into(), packed)).is_ok())
    }

    /// `result (params)`, with `...` if `variadic`.
    pub fn function_type(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        let params = smallvec::SmallVec::from_slice(params);
        Type::pack(FUNCTION, self.types.functions.intern(FunctionType { result, params, variadic }))
    }

    /// A target extension type.
    pub fn target_type(&self, target: TargetType) -> Type {
        Type::pack(TARGET, self.types.targets.intern(target))
    }
}

/// Looking inside types.
impl Context {
    /// What `ty` is.
    #[inline]
    pub fn kind_of(&self, ty: Type) -> TypeKind<'_> {
        let (types, payload) = (&self.types, ty.payload());
        match ty.tag() {
            INT => TypeKind::Int(payload),
            FLOAT => TypeKind::Float(FLOAT_FORMATS[payload as usize]),
            POINTER => TypeKind::Pointer(payload),
            VECTOR => TypeKind::Vector(*types.vectors.get(payload)),
            ARRAY => TypeKind::Array(*types.arrays.get(payload)),
            LITERAL_STRUCT | NAMED_STRUCT => TypeKind::Struct(types.structs.get(payload)),
            FUNCTION => TypeKind::Function(types.functions.get(payload)),
            TARGET => TypeKind::Target(types.targets.get(payload)),
            _ => [TypeKind::Void, TypeKind::Label, TypeKind::Metadata, TypeKind::Token, TypeKind::X86Amx]
                [payload as usize],
        }
    }

    /// The parts of a vector type.
    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<VectorType> {
        ty.is_vector().then(|| *self.types.vectors.get(ty.payload()))
    }

    /// The parts of an array type.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<ArrayType> {
        ty.is_array().then(|| *self.types.arrays.get(ty.payload()))
    }

    /// The parts of a struct type.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        ty.is_struct().then(|| self.types.structs.get(ty.payload()))
    }

    /// The parts of a function type.
    #[inline]
    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        ty.is_function().then(|| self.types.functions.get(ty.payload()))
    }

    /// The lane type of a vector; any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        self.as_vector(ty).map_or(ty, |vector| vector.element)
    }

    /// The width of an integer type, or of the lanes of a vector of integers.
    #[inline]
    pub fn scalar_width(&self, ty: Type) -> Option<u32> {
        self.scalar_type(ty).int_width()
    }

    /// The number of fields or elements of a struct, array or fixed vector.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match self.kind_of(ty) {
            TypeKind::Vector(vector) if !vector.scalable => Some(vector.length.into()),
            TypeKind::Array(array) => Some(array.length),
            TypeKind::Struct(record) => Some(record.fields().len() as u64),
            _ => None,
        }
    }

    /// The type of a struct's field, or of any element of an array or vector, in bounds or not.
    #[inline]
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self.kind_of(ty) {
            TypeKind::Vector(VectorType { element, .. }) | TypeKind::Array(ArrayType { element, .. }) => Some(element),
            TypeKind::Struct(record) => record.fields().get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The types that `ty` is directly made of; for a function type, its result and then its parameters.
    pub fn subtypes(&self, ty: Type) -> impl DoubleEndedIterator<Item = Type> {
        let (first, rest): (_, &[Type]) = match self.kind_of(ty) {
            TypeKind::Vector(vector) => (Some(vector.element), &[]),
            TypeKind::Array(array) => (Some(array.element), &[]),
            TypeKind::Struct(record) => (None, record.fields()),
            TypeKind::Function(function) => (Some(function.result), &function.params),
            TypeKind::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
