//! Constants. Each has one canonical form, so equal constants have equal handles.
//!
//! An aggregate of nothing but zeros, undefs or poisons is that one thing; an array of plain `i8`s is
//! [`ConstantKind::Bytes`]; a vector of one repeated lane is [`ConstantKind::Splat`].

use smallvec::SmallVec;

use crate::intern::Interner;
use crate::{ApFloat, ApInt, Constant, Context, Flags, GlobalId, Opcode, Symbol, Type, TypeKind, Value};

/// What a [`Constant`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum ConstantKind<'a> {
    /// A scalar integer.
    Int(ApInt),
    /// A scalar floating-point number.
    Float(ApFloat),
    /// `null`, `none` or `zeroinitializer`, by type. Scalar numbers are never this.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The elements of a struct, array or fixed vector.
    Aggregate(&'a [Constant]),
    /// An array of `i8`.
    Bytes(&'a [u8]),
    /// A vector, fixed or scalable, with this in every lane.
    Splat(Constant),
    /// The address of a global.
    Global(GlobalId),
    /// `blockaddress`. If no block bears the label any longer, it is `inttoptr (i32 1 to ptr)`.
    BlockAddress(GlobalId, Label),
    /// `dso_local_equivalent`
    DsoLocalEquivalent(GlobalId),
    /// `no_cfi`
    NoCfi(GlobalId),
    /// `ptrauth`: pointer, key, discriminator, address discriminator and deactivation symbol.
    PtrAuth(&'a [Constant; 5]),
    /// A constant expression.
    Expr(&'a ConstantExpr),
    /// Inline assembly, which can only be a callee.
    InlineAsm(&'a InlineAsm),
}

/// Ties a `blockaddress` to a block of its function: see [`Body::set_label`](crate::Body::set_label).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// An operation on constants that is left for the linker.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpr {
    /// The operation.
    pub opcode: Opcode,
    /// Its flags.
    pub flags: Flags,
    /// The operands, as the instruction has them.
    pub operands: SmallVec<[Constant; 4]>,
    /// The type that a `getelementptr` indexes.
    pub source_type: Option<Type>,
    /// The `inrange` of a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

impl ConstantExpr {
    /// An expression without flags.
    pub fn new(opcode: Opcode, operands: &[Constant]) -> Self {
        Self { opcode, flags: Flags::empty(), operands: operands.into(), source_type: None, in_range: None }
    }
}

/// `asm "text", "constraints"`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The type that it is called with.
    pub function_type: Type,
    /// The assembly template.
    pub text: Symbol,
    /// The constraint string.
    pub constraints: Symbol,
    /// `sideeffect`
    pub side_effects: bool,
    /// `alignstack`
    pub align_stack: bool,
    /// `inteldialect`
    pub intel_dialect: bool,
    /// `unwind`
    pub unwinds: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Stored {
    Int(ApInt),
    Float(ApFloat),
    Zero,
    Undef,
    Poison,
    Aggregate(Box<[Constant]>),
    Bytes(Box<[u8]>),
    Splat(Constant),
    BlockAddress(GlobalId, Label),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth([Constant; 5]),
    Expr(Box<ConstantExpr>),
    InlineAsm(InlineAsm),
}

pub(crate) struct ConstantTable(Interner<(Type, Stored)>);

impl Default for ConstantTable {
    fn default() -> Self {
        let table = Interner::default();
        // First, so that it is `Constant::NULL`.
        table.intern((Type::PTR, Stored::Zero));
        Self(table)
    }
}

impl ConstantTable {
    pub(crate) fn settle(&mut self) {
        self.0.settle();
    }
}

/// Making constants. Nothing here folds or checks types; the verifier does the latter.
impl Context {
    fn store(&self, ty: Type, constant: Stored) -> Constant {
        Constant::interned(self.constants.0.intern((ty, constant)))
    }

    /// The signed `value`, wrapped to the width of `ty`: an integer type, or a vector of one to fill every lane.
    #[inline]
    pub fn int(&self, ty: Type, value: i64) -> Constant {
        ty.int_width().and_then(|width| Constant::small_int(width, value)).unwrap_or_else(|| {
            let width = self.scalar_width(ty).expect("an integer constant needs an integer type");
            self.splat(ty, self.ap_int(ApInt::from_i64(width, value)))
        })
    }

    /// A scalar integer of the value's own width.
    #[inline]
    pub fn ap_int(&self, value: ApInt) -> Constant {
        let small = value.to_i64().and_then(|signed| Constant::small_int(value.width(), signed));
        small.unwrap_or_else(|| self.store(Type::int(value.width()), Stored::Int(value)))
    }

    /// A scalar floating-point number of the value's own format.
    pub fn float(&self, value: ApFloat) -> Constant {
        self.store(Type::float(value.format()), Stored::Float(value))
    }

    /// The value of `ty` whose bits are all zero; `none` for a token.
    pub fn zero(&self, ty: Type) -> Constant {
        match self.kind_of(ty) {
            TypeKind::Int(_) => self.int(ty, 0),
            TypeKind::Float(format) => self.float(ApFloat::from_bits(format, 0)),
            TypeKind::Pointer(0) => Constant::NULL,
            _ => self.store(ty, Stored::Zero),
        }
    }

    /// `undef`
    pub fn undef(&self, ty: Type) -> Constant {
        self.store(ty, Stored::Undef)
    }

    /// `poison`
    pub fn poison(&self, ty: Type) -> Constant {
        self.store(ty, Stored::Poison)
    }

    /// The whole of `ty` as zero, undef or poison, if `element` is one of those.
    fn uniform(&self, ty: Type, element: Constant) -> Option<Constant> {
        match self.constant(element) {
            ConstantKind::Undef => Some(self.undef(ty)),
            ConstantKind::Poison => Some(self.poison(ty)),
            _ => self.is_zero(element).then(|| self.zero(ty)),
        }
    }

    /// `lane` in every lane of the vector type `ty`, or `lane` itself if `ty` is no vector.
    #[inline]
    pub fn splat(&self, ty: Type, lane: Constant) -> Constant {
        if !ty.is_vector() {
            return lane;
        }
        self.uniform(ty, lane).unwrap_or_else(|| self.store(ty, Stored::Splat(lane)))
    }

    /// A struct, array or fixed vector of type `ty`.
    pub fn aggregate(&self, ty: Type, elements: &[Constant]) -> Constant {
        let all = |test: &dyn Fn(Constant) -> bool| elements.iter().all(|&element| test(element));
        if all(&|element| self.is_zero(element)) {
            return self.zero(ty);
        }
        if all(&|element| self.is_poison(element)) {
            return self.poison(ty);
        }
        if all(&|element| self.is_undef(element)) {
            return self.undef(ty);
        }
        if ty.is_vector() && all(&|element| element == elements[0]) {
            return self.splat(ty, elements[0]);
        }
        let byte = |element: &Constant| element.value().as_small_int().filter(|int| int.0 == 8).map(|int| int.1 as u8);
        if ty.is_array()
            && let Some(bytes) = elements.iter().map(byte).collect()
        {
            return self.store(ty, Stored::Bytes(bytes));
        }
        self.store(ty, Stored::Aggregate(elements.into()))
    }

    /// An array of `i8`.
    pub fn byte_array(&self, bytes: &[u8]) -> Constant {
        let ty = self.array_type(Type::I8, bytes.len() as u64);
        if bytes.iter().all(|&byte| byte == 0) { self.zero(ty) } else { self.store(ty, Stored::Bytes(bytes.into())) }
    }

    /// The address, of pointer type `ty`, of the block of `function` that bears `label`.
    pub fn block_address(&self, ty: Type, function: GlobalId, label: Label) -> Constant {
        self.store(ty, Stored::BlockAddress(function, label))
    }

    /// `dso_local_equivalent`, of pointer type `ty`.
    pub fn dso_local_equivalent(&self, ty: Type, function: GlobalId) -> Constant {
        self.store(ty, Stored::DsoLocalEquivalent(function))
    }

    /// `no_cfi`, of pointer type `ty`.
    pub fn no_cfi(&self, ty: Type, function: GlobalId) -> Constant {
        self.store(ty, Stored::NoCfi(function))
    }

    /// `ptrauth`, of pointer type `ty`, with the operands of [`ConstantKind::PtrAuth`].
    pub fn ptr_auth(&self, ty: Type, operands: [Constant; 5]) -> Constant {
        self.store(ty, Stored::PtrAuth(operands))
    }

    /// A constant expression whose result has type `ty`.
    pub fn expr(&self, ty: Type, expr: ConstantExpr) -> Constant {
        self.store(ty, Stored::Expr(Box::new(expr)))
    }

    /// Inline assembly to call.
    pub fn inline_asm(&self, asm: InlineAsm) -> Constant {
        self.store(Type::PTR, Stored::InlineAsm(asm))
    }

    /// `constant` with each of its [`Context::constant_operands`] passed through `map`.
    pub fn map_constant_operands(&self, constant: Constant, mut map: impl FnMut(Constant) -> Constant) -> Constant {
        let ty = self.type_of(constant);
        let mut on_global = |global: GlobalId, rebuild: &dyn Fn(GlobalId) -> Constant| {
            let replacement = map(global.into());
            replacement.as_global().map_or(replacement, rebuild)
        };
        match self.constant(constant) {
            ConstantKind::BlockAddress(function, label) => {
                on_global(function, &|function| self.block_address(ty, function, label))
            }
            ConstantKind::DsoLocalEquivalent(global) => on_global(global, &|new| self.dso_local_equivalent(ty, new)),
            ConstantKind::NoCfi(global) => on_global(global, &|new| self.no_cfi(ty, new)),
            ConstantKind::Aggregate(old) => self.aggregate(ty, &old.iter().copied().map(map).collect::<Vec<_>>()),
            ConstantKind::Splat(lane) => self.splat(ty, map(lane)),
            ConstantKind::PtrAuth(operands) => self.ptr_auth(ty, operands.map(map)),
            ConstantKind::Expr(expr) => {
                self.expr(ty, ConstantExpr { operands: expr.operands.iter().copied().map(map).collect(), ..*expr })
            }
            _ => constant,
        }
    }
}

/// Looking inside constants. The queries that take any [`Value`] answer no for one that is not constant.
impl Context {
    #[inline]
    fn stored(&self, value: Value) -> Option<&Stored> {
        Some(&self.constants.0.get(value.as_constant()?.stored_index()?).1)
    }

    /// A bound on [`Constant::stored_index`].
    pub fn constant_count(&self) -> usize {
        self.constants.0.len()
    }

    /// Every stored constant, used or not, each after its operands. The order varies from run to run.
    pub fn stored_constants(&self) -> impl Iterator<Item = Constant> + use<> {
        (0..self.constant_count() as u32).map(Constant::interned)
    }

    /// What `constant` is.
    #[inline]
    pub fn constant(&self, constant: Constant) -> ConstantKind<'_> {
        if let Some((width, value)) = constant.value().as_small_int() {
            return ConstantKind::Int(ApInt::from_i64(width, value));
        }
        match self.stored(constant.value()) {
            None => ConstantKind::Global(constant.as_global().expect("only globals are left")),
            Some(Stored::Int(value)) => ConstantKind::Int(value.clone()),
            Some(Stored::Float(value)) => ConstantKind::Float(*value),
            Some(Stored::Zero) => ConstantKind::Zero,
            Some(Stored::Undef) => ConstantKind::Undef,
            Some(Stored::Poison) => ConstantKind::Poison,
            Some(Stored::Aggregate(elements)) => ConstantKind::Aggregate(elements),
            Some(Stored::Bytes(bytes)) => ConstantKind::Bytes(bytes),
            Some(Stored::Splat(lane)) => ConstantKind::Splat(*lane),
            Some(Stored::BlockAddress(function, label)) => ConstantKind::BlockAddress(*function, *label),
            Some(Stored::DsoLocalEquivalent(global)) => ConstantKind::DsoLocalEquivalent(*global),
            Some(Stored::NoCfi(global)) => ConstantKind::NoCfi(*global),
            Some(Stored::PtrAuth(operands)) => ConstantKind::PtrAuth(operands),
            Some(Stored::Expr(expr)) => ConstantKind::Expr(expr),
            Some(Stored::InlineAsm(asm)) => ConstantKind::InlineAsm(asm),
        }
    }

    /// The type of `constant`.
    #[inline]
    pub fn type_of(&self, constant: Constant) -> Type {
        match (constant.value().as_small_int(), constant.stored_index()) {
            (Some((width, _)), _) => Type::int(width),
            (_, Some(index)) => self.constants.0.get(index).0,
            _ => self[constant.as_global().expect("only globals are left")].pointer_type(),
        }
    }

    /// The constants that `constant` is directly made of. A global has none: its initializer is not part of it.
    #[inline]
    pub fn constant_operands(&self, constant: Constant) -> impl DoubleEndedIterator<Item = Constant> {
        let (global, operands): (_, &[Constant]) = match self.stored(constant.value()) {
            Some(Stored::Aggregate(elements)) => (None, elements),
            Some(Stored::Splat(lane)) => (None, std::slice::from_ref(lane)),
            Some(Stored::PtrAuth(operands)) => (None, operands),
            Some(Stored::Expr(expr)) => (None, &expr.operands),
            Some(Stored::BlockAddress(global, _) | Stored::DsoLocalEquivalent(global) | Stored::NoCfi(global)) => {
                (Some(Constant::from(*global)), &[])
            }
            _ => (None, &[]),
        };
        global.into_iter().chain(operands.iter().copied())
    }

    /// The value of a scalar integer constant.
    #[inline]
    pub fn as_int(&self, value: impl Into<Value>) -> Option<ApInt> {
        let value = value.into();
        if let Some((width, small)) = value.as_small_int() {
            return Some(ApInt::from_i64(width, small));
        }
        if let Stored::Int(int) = self.stored(value)? { Some(int.clone()) } else { None }
    }

    /// The unsigned value of a scalar integer constant, if it fits.
    #[inline]
    pub fn as_u64(&self, value: impl Into<Value>) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    /// The signed value of a scalar integer constant, if it fits.
    #[inline]
    pub fn as_i64(&self, value: impl Into<Value>) -> Option<i64> {
        self.as_int(value)?.to_i64()
    }

    /// The value of a scalar floating-point constant.
    pub fn as_float(&self, value: impl Into<Value>) -> Option<ApFloat> {
        if let Stored::Float(float) = self.stored(value.into())? { Some(*float) } else { None }
    }

    /// The constant expression that `value` is.
    #[inline]
    pub fn as_expr(&self, value: impl Into<Value>) -> Option<&ConstantExpr> {
        if let Stored::Expr(expr) = self.stored(value.into())? { Some(expr) } else { None }
    }

    /// The inline assembly that `value` is.
    #[inline]
    pub fn as_inline_asm(&self, value: impl Into<Value>) -> Option<&InlineAsm> {
        if let Stored::InlineAsm(asm) = self.stored(value.into())? { Some(asm) } else { None }
    }

    /// What every lane of a constant vector holds, or a constant that is no vector itself.
    #[inline]
    pub fn splat_lane(&self, value: impl Into<Value>) -> Option<Constant> {
        let constant = value.into().as_constant()?;
        match self.stored(constant.value()) {
            Some(Stored::Splat(lane)) => Some(*lane),
            Some(stored) if self.type_of(constant).is_vector() => {
                matches!(stored, Stored::Zero | Stored::Undef | Stored::Poison).then(|| self.element(constant, 0))?
            }
            _ => Some(constant),
        }
    }

    /// The value of an integer constant, or of every lane of a vector of them.
    #[inline]
    pub fn as_splat_int(&self, value: impl Into<Value>) -> Option<ApInt> {
        self.as_int(self.splat_lane(value)?)
    }

    /// An element of a constant struct, array or vector, if it is in bounds and known.
    pub fn element(&self, aggregate: Constant, index: u64) -> Option<Constant> {
        let ty = self.type_of(aggregate);
        let count = self.as_vector(ty).map(|vector| vector.length.into()).or_else(|| self.element_count(ty))?;
        let element = self.element_type(ty, index).filter(|_| index < count)?;
        match self.stored(aggregate.value())? {
            Stored::Zero => Some(self.zero(element)),
            Stored::Undef => Some(self.undef(element)),
            Stored::Poison => Some(self.poison(element)),
            Stored::Aggregate(elements) => elements.get(index as usize).copied(),
            Stored::Bytes(bytes) => Some(self.int(Type::I8, (*bytes.get(index as usize)? as i8).into())),
            Stored::Splat(lane) => Some(*lane),
            _ => None,
        }
    }

    /// Whether every bit of `value` is zero: `0`, `+0.0`, `null`, `none` or `zeroinitializer`.
    #[inline]
    pub fn is_zero(&self, value: impl Into<Value>) -> bool {
        let value = value.into();
        match self.stored(value) {
            None => value.as_small_int().is_some_and(|(_, small)| small == 0),
            Some(Stored::Int(int)) => int.is_zero(),
            Some(Stored::Float(float)) => float.to_bits() == 0,
            Some(stored) => matches!(stored, Stored::Zero),
        }
    }

    /// Whether `value` is `undef` as a whole. Poison is not.
    #[inline]
    pub fn is_undef(&self, value: impl Into<Value>) -> bool {
        matches!(self.stored(value.into()), Some(Stored::Undef))
    }

    /// Whether `value` is `poison` as a whole.
    #[inline]
    pub fn is_poison(&self, value: impl Into<Value>) -> bool {
        matches!(self.stored(value.into()), Some(Stored::Poison))
    }

    /// Whether `value` is `undef` or `poison` as a whole.
    #[inline]
    pub fn is_undef_or_poison(&self, value: impl Into<Value>) -> bool {
        matches!(self.stored(value.into()), Some(Stored::Undef | Stored::Poison))
    }
}
