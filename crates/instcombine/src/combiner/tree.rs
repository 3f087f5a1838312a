//! Folds as functions from what [`Def`] matches to a [`Tree`] of what to build.
//!
//! Such a fold only reads, so it cannot leave half an edit behind, and `instsimplify` can run it too: it takes the
//! trees that are leaves.

use lapidary_ir::{
    ApFloat, ApInt, Constant, Detail, Flags, FloatPredicate, InstId, IntPredicate, Intrinsic, Opcode, Operation, Type,
    Value,
};
use lapidary_value_facts::fold;
use smallvec::SmallVec;

use super::{Combiner, Folded, Mode, replaced};

/// What defines a value, to match on.
#[derive(Clone, Copy)]
pub(crate) enum Def<'a> {
    /// An instruction other than a call of an intrinsic.
    Op(Opcode, &'a [Value]),
    /// A call of an intrinsic, with its arguments.
    Intr(Intrinsic, &'a [Value]),
    /// A floating-point constant, or a vector of one.
    Num(ApFloat),
    Other,
}

/// An expression to build. Literals take the type of their siblings; `+`, `-`, `*` and `/` suit integers and floats.
#[derive(Clone)]
pub(crate) enum Tree {
    Leaf(Value),
    Poison,
    Int(ApInt),
    Float(ApFloat),
    Node(Kind, Option<Flags>, Vec<Tree>),
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Op(Opcode),
    Cast(Opcode, Type),
    /// Extends, with the sign or not, or truncates.
    Resize(bool, Type),
    Compare(Detail),
    /// A call, whose result has the type of the first argument unless one is given.
    Call(Intrinsic, Option<Type>),
    /// What an instruction does, with its flags, on as many lanes as the operands have.
    Like(InstId),
    /// The one operand times itself.
    Square,
    /// A struct of this type.
    Struct(Type),
}

/// A fold that only reads, and the name under which it is counted.
pub(crate) type Rewrite = (&'static str, fn(&Combiner, InstId) -> Option<Tree>);

pub(crate) fn t(tree: impl Into<Tree>) -> Tree {
    tree.into()
}

/// Tries `fold` on two operands in both orders.
pub(crate) fn either_order<T>([a, b]: [Value; 2], fold: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
    fold(a, b).or_else(|| fold(b, a))
}

macro_rules! conversions {
    ($($from:ty: $make:expr;)*) => {$(
        impl From<$from> for Tree {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

conversions! {
    Value: Tree::Leaf;
    Constant: |constant: Constant| Tree::Leaf(constant.into());
    ApInt: Tree::Int;
    ApFloat: Tree::Float;
    i64: |number| Tree::Int(ApInt::from_i64(64, number));
    bool: |truth: bool| t(i64::from(truth));
    f64: |number| Tree::Float(ApFloat::from_f64(lapidary_ir::FloatFormat::Double, number));
}

macro_rules! operators {
    ($($trait:ident $method:ident $opcode:ident,)*) => {$(
        impl<T: Into<Tree>> std::ops::$trait<T> for Tree {
            type Output = Tree;

            fn $method(self, other: T) -> Tree {
                self.op(Opcode::$opcode, other)
            }
        }
    )*};
}

operators! { Add add Add, Sub sub Sub, Mul mul Mul, Div div FDiv, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr LShr, }

/// `fneg`
impl std::ops::Neg for Tree {
    type Output = Tree;

    fn neg(self) -> Tree {
        Tree::new(Kind::Op(Opcode::FNeg), [self])
    }
}

impl std::ops::Not for Tree {
    type Output = Tree;

    fn not(self) -> Tree {
        self ^ -1
    }
}

impl Tree {
    pub fn new<T: Into<Tree>>(kind: Kind, operands: impl IntoIterator<Item = T>) -> Tree {
        Tree::Node(kind, None, operands.into_iter().map(Into::into).collect())
    }

    pub fn like<T: Into<Tree>>(inst: InstId, operands: impl IntoIterator<Item = T>) -> Tree {
        Tree::new(Kind::Like(inst), operands)
    }

    pub fn op(self, opcode: Opcode, other: impl Into<Tree>) -> Tree {
        Tree::new(Kind::Op(opcode), [self, other.into()])
    }

    pub fn cast(self, opcode: Opcode, ty: Type) -> Tree {
        Tree::new(Kind::Cast(opcode, ty), [self])
    }

    pub fn bitcast(self, ty: Type) -> Tree {
        self.cast(Opcode::BitCast, ty)
    }

    pub fn resize(self, signed: bool, ty: Type) -> Tree {
        Tree::new(Kind::Resize(signed, ty), [self])
    }

    pub fn icmp(self, predicate: IntPredicate, other: impl Into<Tree>) -> Tree {
        Tree::new(Kind::Compare(Detail::ICmp(predicate)), [self, other.into()])
    }

    pub fn fcmp(self, predicate: FloatPredicate, other: impl Into<Tree>) -> Tree {
        Tree::new(Kind::Compare(Detail::FCmp(predicate)), [self, other.into()])
    }

    pub fn select(self, then: impl Into<Tree>, otherwise: impl Into<Tree>) -> Tree {
        Tree::new(Kind::Op(Opcode::Select), [self, then.into(), otherwise.into()])
    }

    pub fn call(self, intrinsic: Intrinsic) -> Tree {
        Tree::new(Kind::Call(intrinsic, None), [self])
    }

    pub fn call_with(self, intrinsic: Intrinsic, other: impl Into<Tree>) -> Tree {
        Tree::new(Kind::Call(intrinsic, None), [self, other.into()])
    }

    pub fn abs(self) -> Tree {
        self.call(Intrinsic::Fabs)
    }

    /// Gives the topmost operation these flags, in place of the fast-math flags of the instruction being replaced.
    pub fn flags(self, flags: Flags) -> Tree {
        if let Tree::Node(kind, _, operands) = self { Tree::Node(kind, Some(flags), operands) } else { self }
    }
}

impl Combiner<'_> {
    #[inline]
    pub fn def(&self, value: Value) -> Def<'_> {
        match value.as_inst() {
            Some(inst) if self[inst].opcode == Opcode::Call => {
                self.facts().intrinsic(value).map_or(Def::Other, |(id, args)| Def::Intr(id, args))
            }
            Some(inst) => Def::Op(self[inst].opcode, self.operands(inst)),
            None => self.facts().float_constant(value).map_or(Def::Other, Def::Num),
        }
    }

    /// [`Combiner::def`] of a value that would die with its one use; otherwise [`Def::Other`].
    #[inline]
    pub fn sole_def(&self, value: Value) -> Def<'_> {
        if value.is_constant() || self.has_one_use(value) { self.def(value) } else { Def::Other }
    }

    #[inline]
    pub fn flags(&self, value: impl Into<Value>) -> Flags {
        self.facts().flags_of(value.into())
    }

    /// Replaces `inst` by the first tree that one of `rewrites` gives.
    #[inline]
    pub fn rewrite(&mut self, inst: InstId, rewrites: &[Rewrite]) -> Folded {
        let allowed = |tree: &Tree| self.mode == Mode::Combine || !matches!(tree, Tree::Node(..));
        let (name, tree) = rewrites.iter().find_map(|&(name, fold)| Some((name, fold(self, inst).filter(allowed)?)))?;
        replaced(name, self.emit(tree, self[inst].ty, self[inst].flags & Flags::FAST))
    }

    /// Builds `tree`. A literal that nothing else gives a type gets `ty`.
    pub fn emit(&mut self, tree: Tree, ty: Type, fast_math: Flags) -> Value {
        let (kind, flags, operands) = match tree {
            Tree::Leaf(value) => return value,
            Tree::Poison => return self.cx.poison(ty).into(),
            Tree::Int(int) => {
                return self.constant(ty, int.sext_or_trunc(self.cx.scalar_width(ty).unwrap_or(int.width())));
            }
            Tree::Float(float) => {
                let format = self.cx.scalar_type(ty).float_format().unwrap_or(float.format());
                return self.cx.splat(ty, self.cx.float(float.convert(format).0)).into();
            }
            Tree::Node(kind, flags, operands) => (kind, flags, operands),
        };
        // What the flags promise of the result, they do not promise of the steps toward it.
        let unpromised =
            if fast_math.contains(Flags::REASSOC) { Flags::NINF } else { Flags::NINF | Flags::NNAN | Flags::NSZ };
        let (mut values, mut shared) = (SmallVec::<[Value; 4]>::from_elem(Constant::FALSE.into(), operands.len()), ty);
        let (literals, others): (Vec<_>, Vec<_>) = operands
            .into_iter()
            .enumerate()
            .partition(|(_, tree)| matches!(tree, Tree::Poison | Tree::Int(_) | Tree::Float(_)));
        for (index, operand) in others.into_iter().chain(literals) {
            let own =
                if let Kind::Struct(ty) = kind { self.cx.element_type(ty, index as u64).unwrap_or(ty) } else { shared };
            values[index] = self.emit(operand, own, fast_math - unpromised);
            if !matches!((kind, index), (Kind::Op(Opcode::Select), 0) | (Kind::Op(Opcode::ShuffleVector), 2)) {
                shared = self.type_of(values[index]);
            }
        }
        let (operation, values) = match kind {
            Kind::Op(opcode) => (self.plain_operation(opcode, &values), values),
            Kind::Square => (self.plain_operation(Opcode::Mul, &values), SmallVec::from_elem(values[0], 2)),
            Kind::Cast(_, ty) if ty == shared => return values[0],
            Kind::Cast(opcode, ty) => (Operation::new(opcode, ty), values),
            Kind::Resize(signed, ty) => return self.resize(values[0], ty, signed),
            Kind::Compare(detail) => (self.comparison(detail, values[0]), values),
            Kind::Call(intrinsic, ty) => {
                return self.emit_call(
                    intrinsic,
                    ty.unwrap_or(self.type_of(values[0])),
                    &values,
                    flags.unwrap_or(fast_math),
                );
            }
            Kind::Like(inst) => return self.emit_like(inst, &values, flags.unwrap_or(self[inst].flags)),
            Kind::Struct(ty) => return self.emit_struct(ty, &values),
        };
        self.emit_operation(operation, &values, flags.unwrap_or(fast_math))
    }

    fn plain_operation(&self, opcode: Opcode, operands: &[Value]) -> Operation {
        use Opcode::*;
        let ty = self.type_of(operands[usize::from(opcode == Select)]);
        match (opcode, self.cx.scalar_type(ty).is_float()) {
            (Add, true) => Operation::new(FAdd, ty),
            (Sub, true) => Operation::new(FSub, ty),
            (Mul, true) => Operation::new(FMul, ty),
            (ExtractElement, _) => Operation::new(opcode, self.cx.scalar_type(ty)),
            (ExtractValue, _) => Operation::new(
                opcode,
                self.cx.as_u64(operands[1]).and_then(|index| self.cx.element_type(ty, index)).unwrap_or(ty),
            ),
            (ShuffleVector, _) => {
                Operation::new(opcode, self.cx.with_scalar_type(self.type_of(operands[2]), self.cx.scalar_type(ty)))
            }
            _ => Operation::new(opcode, ty),
        }
    }

    fn emit_operation(&mut self, operation: Operation, operands: &[Value], flags: Flags) -> Value {
        let bears_flags = operation.opcode != Opcode::Select || self.cx.scalar_type(operation.ty).is_float();
        let operation = operation.with_flags(if bears_flags { flags } else { Flags::empty() });
        let constants: Option<fold::Lanes> = operands.iter().map(|operand| operand.as_constant()).collect();
        let is_exact = !self.cx.scalar_type(operation.ty).is_float() && operation.opcode != Opcode::FCmp
            || !self.facts().flushes_subnormals();
        let folded =
            constants.filter(|_| is_exact).and_then(|constants| fold::operation(self.cx, &operation, &constants));
        folded.map_or_else(|| self.build(|b| b.insert(operation, operands)).into(), Value::from)
    }

    fn emit_call(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value], flags: Flags) -> Value {
        let params: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let overloads = intrinsic.overloads(self.cx, self.cx.function_type(ty, &params, false));
        let call = self.build(|b| b.intrinsic(intrinsic, &overloads.expect("the arguments suit the intrinsic"), args));
        if self.cx.scalar_type(ty).is_float() {
            self.set_flags(call, flags & Flags::FAST);
        }
        call.into()
    }

    fn emit_like(&mut self, inst: InstId, operands: &[Value], flags: Flags) -> Value {
        let shape = operands.iter().map(|&operand| self.type_of(operand)).find(|ty| ty.is_vector()).unwrap_or(Type::I1);
        let keeps_type = self[inst].opcode.is_binary() || self[inst].opcode == Opcode::FNeg;
        let ty = if keeps_type {
            self.type_of(operands[0])
        } else {
            self.cx.with_scalar_type(shape, self.cx.scalar_type(self[inst].ty))
        };
        match self.intrinsic(self.cx, inst) {
            Some(intrinsic) => self.emit_call(intrinsic, ty, operands, flags),
            None => self.emit_operation(Operation { ty, ..*self[inst] }, operands, flags),
        }
    }

    fn emit_struct(&mut self, ty: Type, fields: &[Value]) -> Value {
        let fixed = |&field: &Value| field.as_constant().unwrap_or_else(|| self.cx.poison(self.type_of(field)));
        let start = self.cx.aggregate(ty, &fields.iter().map(fixed).collect::<fold::Lanes>()).into();
        let variable = fields.iter().zip(0..).filter(|(field, _)| !field.is_constant());
        variable.fold(start, |so_far, (&field, index)| self.build(|b| b.insert_value(so_far, field, &[index])).into())
    }
}
