//! Creating instructions at a cursor, with result types and alignments worked out.

use smallvec::SmallVec;

use crate::{
    Access, Align, Alloca, BlockId, Body, Bundle, BundleSpan, CallInfo, Context, Detail, Flags, FloatPredicate,
    GlobalId, InstId, IntPredicate, Intrinsic, NodeId, Opcode, Operation, Position, Type, Value,
};

/// Inserts instructions one after another. It folds nothing, and leaves type errors to the verifier.
pub struct Builder<'a> {
    /// The module's shared part.
    pub cx: &'a Context,
    /// The body being built.
    pub body: &'a mut Body,
    /// Where the next instruction goes.
    pub position: Position,
    /// The `!dbg` that new instructions get.
    pub location: Option<NodeId>,
}

impl<'a> Builder<'a> {
    /// A builder at `position`, with the source location of the instruction that it names, if any.
    #[inline]
    pub fn new(cx: &'a Context, body: &'a mut Body, position: Position) -> Self {
        let location = match position {
            Position::Before(inst) | Position::After(inst) => body.location(inst),
            Position::Start(_) | Position::End(_) => None,
        };
        Self { cx, body, position, location }
    }

    /// A builder in a new block after all others.
    pub fn in_new_block(cx: &'a Context, body: &'a mut Body) -> Self {
        let block = body.append_block();
        Self::new(cx, body, Position::End(block))
    }

    /// Goes on at the end of `block`.
    pub fn switch_to(&mut self, block: BlockId) {
        self.position = Position::End(block);
    }

    /// Any instruction.
    #[inline]
    pub fn insert(&mut self, operation: Operation, operands: &[Value]) -> InstId {
        let inst = self.body.insert(self.position, operation, operands);
        self.body.set_location(inst, self.location);
        if let Position::After(_) | Position::Start(_) = self.position {
            self.position = Position::After(inst);
        }
        inst
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.cx, value)
    }

    fn statement(&mut self, opcode: Opcode, operands: &[Value]) -> InstId {
        self.insert(Operation::new(opcode, Type::VOID), operands)
    }

    /// An instruction whose result has the type of its first operand.
    fn like_first(&mut self, opcode: Opcode, flags: Flags, operands: &[Value]) -> InstId {
        self.insert(Operation::new(opcode, self.type_of(operands[0])).with_flags(flags), operands)
    }

    /// `add`, `fmul`, `shl` or any other binary operation.
    pub fn binary(&mut self, opcode: Opcode, flags: Flags, left: impl Into<Value>, right: impl Into<Value>) -> InstId {
        self.like_first(opcode, flags, &[left.into(), right.into()])
    }

    /// `fneg` or `freeze`.
    pub fn unary(&mut self, opcode: Opcode, flags: Flags, value: impl Into<Value>) -> InstId {
        self.like_first(opcode, flags, &[value.into()])
    }

    /// `trunc`, `bitcast` or any other cast.
    pub fn cast(&mut self, opcode: Opcode, flags: Flags, value: impl Into<Value>, ty: Type) -> InstId {
        self.insert(Operation::new(opcode, ty).with_flags(flags), &[value.into()])
    }

    fn compare(&mut self, opcode: Opcode, detail: Detail, operands: [Value; 2]) -> InstId {
        let ty = self.cx.with_scalar_type(self.type_of(operands[0]), Type::I1);
        self.insert(Operation::new(opcode, ty).with_detail(detail), &operands)
    }

    /// `icmp`
    pub fn icmp(&mut self, predicate: IntPredicate, left: impl Into<Value>, right: impl Into<Value>) -> InstId {
        self.compare(Opcode::ICmp, Detail::ICmp(predicate), [left.into(), right.into()])
    }

    /// `fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: impl Into<Value>, right: impl Into<Value>) -> InstId {
        self.compare(Opcode::FCmp, Detail::FCmp(predicate), [left.into(), right.into()])
    }

    /// `select`
    pub fn select(&mut self, condition: impl Into<Value>, then: impl Into<Value>, other: impl Into<Value>) -> InstId {
        let operands = [condition.into(), then.into(), other.into()];
        self.insert(Operation::new(Opcode::Select, self.type_of(operands[1])), &operands)
    }

    /// `phi`. [`Body::add_incoming`] adds entries later.
    pub fn phi(&mut self, ty: Type, incoming: &[(Value, BlockId)]) -> InstId {
        let operands: SmallVec<[Value; 8]> = incoming.iter().flat_map(|&(value, from)| [value, from.into()]).collect();
        self.insert(Operation::new(Opcode::Phi, ty), &operands)
    }

    /// `alloca` of one `ty`, at its preferred alignment.
    pub fn alloca(&mut self, ty: Type) -> InstId {
        let alloca = Alloca { ty, align: self.cx.preferred_align(ty), inalloca: false, swift_error: false };
        let pointer = Type::pointer(self.cx.data_layout().alloca_address_space());
        let one = self.cx.int(Type::I32, 1).into();
        self.insert(Operation::new(Opcode::Alloca, pointer).with_detail(Detail::Alloca(alloca)), &[one])
    }

    /// A plain `load`.
    pub fn load(&mut self, ty: Type, address: impl Into<Value>, align: Align) -> InstId {
        let detail = Detail::Access(Access::plain(align));
        self.insert(Operation::new(Opcode::Load, ty).with_detail(detail), &[address.into()])
    }

    /// A plain `store`.
    pub fn store(&mut self, value: impl Into<Value>, address: impl Into<Value>, align: Align) -> InstId {
        let detail = Detail::Access(Access::plain(align));
        self.insert(Operation::new(Opcode::Store, Type::VOID).with_detail(detail), &[value.into(), address.into()])
    }

    /// `getelementptr`
    pub fn gep(&mut self, flags: Flags, source_type: Type, base: impl Into<Value>, indices: &[Value]) -> InstId {
        let operands: SmallVec<[Value; 4]> = [base.into()].into_iter().chain(indices.iter().copied()).collect();
        let pointer = self.type_of(operands[0]);
        let shape = operands.iter().map(|&operand| self.type_of(operand)).find(|ty| ty.is_vector());
        let ty = self.cx.with_scalar_type(shape.unwrap_or(pointer), self.cx.scalar_type(pointer));
        self.insert(Operation::new(Opcode::Gep, ty).with_flags(flags).with_detail(Detail::Gep(source_type)), &operands)
    }

    fn with_indices(&self, values: &[Value], indices: &[u32]) -> SmallVec<[Value; 4]> {
        let indices = indices.iter().map(|&index| self.cx.int(Type::I32, index.into()).into());
        values.iter().copied().chain(indices).collect()
    }

    /// `extractvalue`. Panics if the indices lead to no field.
    pub fn extract_value(&mut self, aggregate: impl Into<Value>, indices: &[u32]) -> InstId {
        let aggregate = aggregate.into();
        let ty = indices.iter().try_fold(self.type_of(aggregate), |ty, &index| self.cx.element_type(ty, index.into()));
        let operation = Operation::new(Opcode::ExtractValue, ty.expect("the indices lead to no field"));
        self.insert(operation, &self.with_indices(&[aggregate], indices))
    }

    /// `insertvalue`
    pub fn insert_value(&mut self, aggregate: impl Into<Value>, value: impl Into<Value>, indices: &[u32]) -> InstId {
        let operands = self.with_indices(&[aggregate.into(), value.into()], indices);
        self.like_first(Opcode::InsertValue, Flags::empty(), &operands)
    }

    /// `extractelement`
    pub fn extract_element(&mut self, vector: impl Into<Value>, index: impl Into<Value>) -> InstId {
        let operands = [vector.into(), index.into()];
        self.insert(Operation::new(Opcode::ExtractElement, self.cx.scalar_type(self.type_of(operands[0]))), &operands)
    }

    /// `insertelement`
    pub fn insert_element(&mut self, vector: impl Into<Value>, lane: impl Into<Value>, at: impl Into<Value>) -> InstId {
        self.like_first(Opcode::InsertElement, Flags::empty(), &[vector.into(), lane.into(), at.into()])
    }

    /// `shufflevector`, with a constant vector of `i32` as the mask.
    pub fn shuffle(&mut self, left: impl Into<Value>, right: impl Into<Value>, mask: impl Into<Value>) -> InstId {
        let operands = [left.into(), right.into(), mask.into()];
        let ty = self.cx.with_scalar_type(self.type_of(operands[2]), self.cx.scalar_type(self.type_of(operands[0])));
        self.insert(Operation::new(Opcode::ShuffleVector, ty), &operands)
    }

    /// A direct `call`, with the function's type and calling convention.
    pub fn call(&mut self, function: GlobalId, args: &[Value]) -> InstId {
        let callee = &self.cx[function];
        let convention = callee.as_function().map(|function| function.convention).unwrap_or_default();
        self.call_with(CallInfo { convention, ..CallInfo::new(callee.value_type) }, function.into(), args, &[], &[])
    }

    /// A `call` of an intrinsic, which is declared if need be, at its overloaded types.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, overloads: &[Type], args: &[Value]) -> InstId {
        self.call(self.cx.declare_intrinsic(intrinsic, overloads), args)
    }

    /// Any `call`, or an `invoke` if given its normal and unwind destinations. Panics without a function type.
    pub fn call_with(
        &mut self,
        info: CallInfo,
        callee: Value,
        args: &[Value],
        bundles: &[Bundle<'_>],
        destinations: &[BlockId],
    ) -> InstId {
        let mut operands = SmallVec::<[Value; 8]>::from_slice(args);
        operands.extend(bundles.iter().flat_map(|bundle| bundle.inputs).copied());
        operands.extend(destinations.iter().map(|&block| block.into()).chain([callee]));
        let opcode = if destinations.is_empty() { Opcode::Call } else { Opcode::Invoke };
        let ty = self.cx.as_function(info.function_type).expect("a call needs a function type").result;
        let call = self.insert(Operation::new(opcode, ty).with_detail(Detail::Call(info)), &operands);
        let span = |bundle: &Bundle<'_>| BundleSpan { tag: bundle.tag, length: bundle.inputs.len() as u32 };
        self.body.set_bundle_spans(call, &bundles.iter().map(span).collect::<Vec<_>>());
        call
    }

    /// `ret` with a value.
    pub fn ret(&mut self, value: impl Into<Value>) -> InstId {
        self.statement(Opcode::Ret, &[value.into()])
    }

    /// `ret void`
    pub fn ret_void(&mut self) -> InstId {
        self.statement(Opcode::Ret, &[])
    }

    /// An unconditional `br`.
    pub fn br(&mut self, target: BlockId) -> InstId {
        self.statement(Opcode::Br, &[target.into()])
    }

    /// A conditional `br`.
    pub fn cond_br(&mut self, condition: impl Into<Value>, then: BlockId, other: BlockId) -> InstId {
        self.statement(Opcode::CondBr, &[condition.into(), then.into(), other.into()])
    }

    /// `switch`
    pub fn switch(&mut self, value: impl Into<Value>, default: BlockId, cases: &[(Value, BlockId)]) -> InstId {
        let arms = [(value.into(), default)].into_iter().chain(cases.iter().copied());
        self.statement(Opcode::Switch, &arms.flat_map(|(value, block)| [value, block.into()]).collect::<Vec<_>>())
    }

    /// `unreachable`
    pub fn unreachable(&mut self) -> InstId {
        self.statement(Opcode::Unreachable, &[])
    }
}
