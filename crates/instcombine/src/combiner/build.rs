//! New instructions. They go before the one being visited, with its source location; constant operands are folded.

use lapidary_ir::{
    Builder, Detail, Flags, FloatPredicate, InstId, IntPredicate, Intrinsic, Opcode, Operation, Position, Type, Value,
};

use super::Combiner;

impl Combiner<'_> {
    /// Builds anything, unfolded, as in `c.build(|b| b.load(ty, address, align))`.
    pub fn build<T>(&mut self, build: impl FnOnce(&mut Builder) -> T) -> T {
        let (position, location) = self.cursor;
        let mut builder = Builder { cx: self.cx, body: self.body, position, location };
        let built = build(&mut builder);
        self.cursor.0 = builder.position;
        built
    }

    /// Runs `build` with new instructions going to `position`.
    pub fn building_at<T>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.cursor.0, position);
        let built = build(self);
        self.cursor.0 = before;
        built
    }

    /// Any operation, or the constant that it gives.
    pub fn insert(&mut self, operation: Operation, operands: &[Value]) -> Value {
        self.constant_result(&operation, operands)
            .unwrap_or_else(|| self.build(|b| b.insert(operation, operands)).into())
    }

    /// What `inst` does, with its flags and metadata, on other operands.
    pub fn rebuild(&mut self, inst: InstId, operands: &[Value]) -> Value {
        self.constant_result(&self[inst], operands).unwrap_or_else(|| {
            let (operation, attachments) = (*self[inst], self.attachments(inst));
            let copy = self.build(|b| b.insert(operation, operands));
            self.set_attachments(copy, attachments);
            copy.into()
        })
    }

    /// A binary operation without flags.
    pub fn binary(&mut self, opcode: Opcode, left: impl Into<Value>, right: impl Into<Value>) -> Value {
        self.binary_with(opcode, Flags::empty(), left, right)
    }

    /// A binary operation with those of `flags` that it can bear.
    pub fn binary_with(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        left: impl Into<Value>,
        right: impl Into<Value>,
    ) -> Value {
        let operands = [left.into(), right.into()];
        self.insert(Operation::new(opcode, self.type_of(operands[0])).with_flags(flags), &operands)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary(Opcode::Xor, value, self.int(self.type_of(value), -1))
    }

    pub fn neg(&mut self, value: Value) -> Value {
        self.binary(Opcode::Sub, self.int(self.type_of(value), 0), value)
    }

    /// A cast, or `value` if it has the type already.
    pub fn cast(&mut self, opcode: Opcode, value: impl Into<Value>, ty: Type) -> Value {
        self.cast_with(opcode, Flags::empty(), value, ty)
    }

    pub fn cast_with(&mut self, opcode: Opcode, flags: Flags, value: impl Into<Value>, ty: Type) -> Value {
        let value = value.into();
        if self.type_of(value) == ty {
            value
        } else {
            self.insert(Operation::new(opcode, ty).with_flags(flags), &[value])
        }
    }

    /// Extends or truncates an integer, as `ty` requires.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let extension = if signed { Opcode::SExt } else { Opcode::ZExt };
        let narrows = self.cx.scalar_width(ty) < self.cx.scalar_width(self.type_of(value));
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, ty)
    }

    /// The operation that compares values like `operand`.
    pub fn comparison(&self, detail: Detail, operand: Value) -> Operation {
        let opcode = if matches!(detail, Detail::ICmp(_)) { Opcode::ICmp } else { Opcode::FCmp };
        Operation::new(opcode, self.cx.with_scalar_type(self.type_of(operand), Type::I1)).with_detail(detail)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Value {
        let operands = [left.into(), right.into()];
        self.insert(self.comparison(Detail::ICmp(predicate), operands[0]), &operands)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, flags: Flags, left: Value, right: Value) -> Value {
        self.insert(self.comparison(Detail::FCmp(predicate), left).with_flags(flags), &[left, right])
    }

    pub fn select(&mut self, condition: Value, then: impl Into<Value>, other: impl Into<Value>) -> Value {
        let operands = [condition, then.into(), other.into()];
        self.insert(Operation::new(Opcode::Select, self.type_of(operands[1])), &operands)
    }

    /// `freeze`, or `value` if it is neither undef nor poison.
    pub fn freeze(&mut self, value: Value) -> Value {
        if self.facts().is_well_defined(value) {
            return value;
        }
        self.insert(Operation::new(Opcode::Freeze, self.type_of(value)), &[value])
    }

    /// A call of an intrinsic at its overloaded types.
    pub fn call_intrinsic(&mut self, intrinsic: Intrinsic, overloads: &[Type], args: &[Value]) -> Value {
        self.build(|b| b.intrinsic(intrinsic, overloads, args)).into()
    }
}
